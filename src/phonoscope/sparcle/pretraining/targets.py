"""The cached acoustic targets. Frames and characters stay on disk until a batch asks."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonoscope.backbone.cache import Shard
from phonoscope.corpora.utterances import Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.sparcle.alignment import TimedText

OPEN_SHARDS = 100  # Each holds two file descriptors, and macOS allows 256.
IPA_SHARES = (0.3, 0.7)  # of the words, in each further copy of an utterance


class Target(NamedTuple):
    utterance: Utterance
    timed: TimedText
    frames: NDArray[np.float16]
    timbre: NDArray[np.float32]


def write_targets(
    shard: Shard, targets: Sequence[Target], vocabulary: Mapping[str, int], skipped: list[str]
) -> None:
    rng, frames_so_far = np.random.default_rng(0), 0
    rows: list[tuple[Target, TimedText]] = []
    frames, characters = [], [np.empty((0, 2), np.int32)]
    for target in targets:
        timed = target.timed
        frames.append(target.frames[timed.edges[0] : timed.edges[-1]])
        mixed = [timed.mixed(share, vocabulary, rng) for share in IPA_SHARES if timed.heard]
        for copy in (timed, *mixed):
            ids = [*(vocabulary[character] for character in copy.text), 0]
            edges = np.minimum(np.subtract(copy.edges, timed.edges[0]), len(frames[-1]))
            characters.append(np.stack([ids, edges + frames_so_far], axis=1))
            rows.append((target, copy))
        frames_so_far += len(frames[-1])
    index: dict[str, Any] = {
        "ids": [target.utterance.id for target, _ in rows],
        "speakers": [target.utterance.speaker for target, _ in rows],
        "languages": [target.utterance.language for target, _ in rows],
        "lengths": [len(copy.text) for _, copy in rows],
        "is_spelled": [copy is target.timed for target, copy in rows],
        "skipped": skipped,
    }
    arrays = {
        "frames": np.concatenate(frames) if frames else np.empty(0),
        "characters": np.concatenate(characters, dtype=np.int32),
        "timbres": np.array([target.timbre for target, _ in rows], np.float32),
    }
    shard.write(arrays, index)


class AcousticTargets:
    """The aligned utterances of some shards, by number.

    Attributes:
        ids, speakers, lengths, timbres, language_ids: One entry for each utterance. Lengths
            count characters.
        is_spelled: False for the further copies of an utterance, which have words in IPA.
        languages: What `language_ids` count, from 1.
        skipped: For each utterance that could not be used, its file and the cause.
    """

    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards = list(shards)
        self._open = lru_cache(OPEN_SHARDS)(self._open_shard)
        indices = [shard.index() for shard in shards]
        self.ids, self.speakers, self.lengths, self.is_spelled, languages = (
            np.array([value for index in indices for value in index[key]])
            for key in ("ids", "speakers", "lengths", "is_spelled", "languages")
        )
        self.skipped: list[str] = sorted(line for index in indices for line in index["skipped"])
        if not len(self.ids):
            causes = "".join(f"\n  {line}" for line in self.skipped[:10])
            raise PhonoscopeError(f"None of {len(self.skipped)} utterances can be used.{causes}")
        self.languages: list[str] = np.unique(languages).tolist()
        self.language_ids = 1 + np.searchsorted(self.languages, languages)
        self.timbres = np.array(
            [row for shard in shards for row in np.array(shard.array("timbres"))]
        )
        self._shard_of = np.repeat(range(len(shards)), [len(index["ids"]) for index in indices])
        self._first_rows = np.concatenate(
            [np.cumsum([0] + [n + 1 for n in index["lengths"]])[:-1] for index in indices]
        )
        self.frame_size: int = self.read(0)[2].shape[1]

    def __len__(self) -> int:
        return len(self.ids)

    def read(self, number: int) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float16]]:
        """Token ids, edges and frames. Token i owns `frames[edges[i] : edges[i + 1]]`."""
        characters, frames = self._open(self._shard_of[number])
        first = self._first_rows[number]
        rows = characters[first : first + self.lengths[number] + 1]
        return rows[:-1, 0], rows[:, 1], frames

    def _open_shard(self, number: int) -> tuple[NDArray[np.int32], NDArray[np.float16]]:
        shard = self.shards[number]
        return shard.array("characters"), shard.array("frames")
