"""Batches of phrases, each character with its frames."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from phonoscope.sparcle.contrastive import Batch
from phonoscope.sparcle.pretraining.targets import AcousticTargets
from phonoscope.text import alphabet

SPACE = alphabet.symbol_ids()[alphabet.SPACE]
MARK_IDS = np.array([alphabet.symbol_ids()[mark] for mark in alphabet.MARKS])
MARK_ODDS = np.array([{".": 8, ",": 8, "?": 2}.get(mark, 1) for mark in alphabet.MARKS])
PHRASE_LENGTHS = (32, 64, 128)
PAUSE_FRAMES = 10
LANGUAGE_DROPOUT = 0.2
VALIDATION_PHRASES, VALIDATION_BATCH = 96, 16


class Phrase(NamedTuple):
    """Characters `start` to `end` of an utterance."""

    utterance: int
    start: int
    end: int


class PhraseSampler:
    """Random runs of whole words. Cutting sentences anew each time slows their memorization.

    A phrase's timbre comes from any recording of its speaker, as a user's reference will, and
    gets noise of norm `timbre_noise`, so that a few speakers are not simply told apart by name.
    """

    def __init__(
        self,
        targets: AcousticTargets,
        utterances: NDArray[np.integer],
        *,
        characters: int,
        timbre_dropout: float,
        timbre_noise: float,
    ) -> None:
        self.targets, self.characters = targets, characters
        self.timbre_dropout, self.timbre_noise = timbre_dropout, timbre_noise
        self.utterances = utterances[np.argsort(targets.speakers[utterances], kind="stable")]
        self.ends = np.cumsum(targets.lengths[self.utterances])
        speakers = targets.speakers[self.utterances]
        self.peers = [np.searchsorted(speakers, speakers, side) for side in ("left", "right")]

    def __call__(self, generator: np.random.Generator) -> Batch:
        longest = int(generator.choice(PHRASE_LENGTHS))
        count = max(2, self.characters // longest)
        chosen = np.searchsorted(self.ends, generator.integers(self.ends[-1], size=count), "right")
        shortest = 2 if longest == PHRASE_LENGTHS[0] else longest * 7 // 8
        lengths = generator.integers(shortest, longest, count)
        cuts = zip(self.utterances[chosen], generator.random(count), lengths.tolist(), strict=True)
        phrases = [self._cut(*cut) for cut in cuts]

        references = generator.integers(self.peers[0][chosen], self.peers[1][chosen])
        timbres = self.targets.timbres[self.utterances[references]]
        spread = self.timbre_noise / np.sqrt(timbres.shape[1]) * generator.uniform(0, 2, (count, 1))
        timbres = timbres + spread * generator.normal(size=timbres.shape)
        timbres[generator.random(count) < self.timbre_dropout] = 0
        return collate(self.targets, phrases, timbres, generator)

    def _cut(self, utterance: int, place: float, length: int) -> Phrase:
        ids = self.targets.read(utterance)[0]
        spaces = (ids == SPACE).tobytes()
        start = max(0, int(place * len(ids)) - length // 2)
        end = min(len(ids), start + length)
        # Widened to whole words, unless the script has no spaces nearby.
        reach = PHRASE_LENGTHS[0]
        before = spaces.rfind(1, max(0, start - reach), start + 1)
        after = spaces.find(1, max(end, before + 2), end + reach)
        start = before + 1 if before >= 0 else 0 if start <= reach else start
        end = after if after >= 0 else len(ids) if len(ids) - end <= reach else end
        return Phrase(utterance, start, end)


def validation_batches(targets: AcousticTargets, utterances: NDArray[np.integer]) -> list[Batch]:
    """The starts of some utterances, with no timbre. No sound is there twice to tie."""
    utterances = utterances[targets.is_spelled[utterances]]
    chosen = np.random.default_rng(0).permutation(utterances)[:VALIDATION_PHRASES]
    phrases = [Phrase(each, 0, min(targets.lengths[each], PHRASE_LENGTHS[-1])) for each in chosen]
    groups = [phrases[i : i + VALIDATION_BATCH] for i in range(0, len(phrases), VALIDATION_BATCH)]
    size = targets.timbres.shape[1]
    return [collate(targets, group, np.zeros((len(group), size))) for group in groups]


def collate(
    targets: AcousticTargets,
    phrases: Sequence[Phrase],
    timbres: NDArray[np.floating],
    generator: np.random.Generator | None = None,
) -> Batch:
    """With a `generator`, marks are strewn in, since corpora such as LibriSpeech have none."""
    texts, spans, sounds = [], [], []
    for utterance, start, end in phrases:
        tokens, edges, frames = targets.read(utterance)
        texts.append(tokens[start:end])
        spans.append(edges[start + 1 : end + 1] - edges[start:end])
        sounds.append(frames[edges[start] : edges[end]])
    ids, counts = np.concatenate(texts), np.concatenate(spans)
    rows = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    languages = targets.language_ids[[phrase.utterance for phrase in phrases]]
    if generator:
        languages = languages * (generator.random(len(phrases)) >= LANGUAGE_DROPOUT)
        ids, counts, rows = _strew_marks(ids, counts, rows, generator)

    lengths = np.bincount(rows)
    filled = np.arange(lengths.max()) < lengths[:, None]
    input_ids = np.zeros(filled.shape, np.int64)
    input_ids[filled] = ids
    pinned = torch.cuda.is_initialized()
    joined = torch.empty(counts.sum(), targets.frame_size, dtype=torch.float16, pin_memory=pinned)
    np.concatenate(sounds, out=joined.numpy())
    heard = counts > 0
    return Batch(
        input_ids=torch.from_numpy(input_ids),
        timbres=torch.tensor(timbres, dtype=torch.float32),
        sounded=torch.from_numpy(np.flatnonzero(filled)[heard]),
        frames=joined,
        owners=torch.from_numpy(np.repeat(np.arange(heard.sum()), counts[heard])),
        languages=torch.from_numpy(languages),
    )


def _strew_marks(
    ids: NDArray[np.int32],
    counts: NDArray[np.int32],
    rows: NDArray[np.int64],
    generator: np.random.Generator,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]:
    """Marks go mostly before pauses and at ends, and a few join words or open a phrase."""
    ends_row = np.append(rows[1:] != rows[:-1], True)
    before_space = np.roll(ids == SPACE, -1)
    before_pause = before_space & np.roll(counts >= PAUSE_FRAMES, -1)
    odds = np.select([ends_row, before_pause, before_space, ids == SPACE], [0.5, 0.5, 0.02, 0.01])
    after = np.flatnonzero((generator.random(len(ids)) < odds) & ~np.isin(ids, MARK_IDS))
    opened = np.flatnonzero(np.roll(ends_row, 1) & (generator.random(len(ids)) < 0.05))
    places, owners = np.append(after + 1, opened), rows[np.append(after, opened)]
    marks = generator.choice(MARK_IDS, len(places), p=MARK_ODDS / MARK_ODDS.sum())
    joins = (ids == SPACE) & (counts < PAUSE_FRAMES) & (generator.random(len(ids)) < 0.02)
    ids = np.where(joins, alphabet.symbol_ids()["-"], ids)
    return (
        np.insert(ids, places, marks),
        np.insert(counts, places, 0),
        np.insert(rows, places, owners),
    )
