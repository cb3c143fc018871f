"""Reading the cached acoustic targets. Frames and characters stay on disk until a batch asks."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from phonoscope.backbone.cache import Shard
from phonoscope.errors import PhonoscopeError

OPEN_SHARDS = 100  # Each holds two file descriptors, and macOS allows 256.


class AcousticTargets:
    """The aligned utterances of some shards, by number.

    Attributes:
        ids, speakers, lengths, timbres: One entry for each utterance. Lengths count characters.
        skipped: For each utterance that could not be used, its file and the cause.
    """

    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards = list(shards)
        self._open = lru_cache(OPEN_SHARDS)(self._open_shard)
        indices = [shard.index() for shard in shards]
        self.ids, self.speakers, self.lengths = (
            np.array([value for index in indices for value in index[key]])
            for key in ("ids", "speakers", "lengths")
        )
        self.skipped: list[str] = sorted(line for index in indices for line in index["skipped"])
        if not len(self.ids):
            causes = "".join(f"\n  {line}" for line in self.skipped[:10])
            raise PhonoscopeError(f"None of {len(self.skipped)} utterances can be used.{causes}")
        self.timbres = np.concatenate([np.array(shard.array("timbres")) for shard in shards])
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
