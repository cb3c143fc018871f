"""The learned method's decoder, which chooses boundaries and labels together."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from phonoscope.recognition.channels import is_vowel
from phonoscope.recognition.clock import TICK_SECONDS
from phonoscope.recognition.frame_scores import Array, FrameScores
from phonoscope.recognition.search.hypothesis import Hypothesis, Times, inside
from phonoscope.recognition.search.paths import Timing, segment
from phonoscope.recognition.search.vocabulary import Vocabularies, Vocabulary
from phonoscope.recognition.settings import Settings

Ticks = NDArray[np.integer]

WEAKEST_BOUNDARY = -5.0  # lower peaks are never worth a cut
CERTAIN = 1e4
NEIGHBOURS = 4
STEPS_AT_ONCE = 4096  # some minutes, so that memory does not grow with steps times labels
# Someone who marks a segment expects a phone in it, unless it is plainly a pause.
MARKED_SILENCE_PENALTY = 4.0
SHORTEST_MARKED_SILENCE = 5  # ticks


@dataclass(frozen=True)
class Weights:
    """How the search trades its sources of evidence. A boundary's logit counts once.

    Attributes:
        tick: Of a tick's log probability. Neighbouring ticks repeat one another, so it is small.
        duration: Of a segment's duration score.
        boundary_bonus: Earned by every boundary. Raise it for more phones.
        repeat_boundary: What a boundary must earn to stand between two of the same label.
        prior_power: Of the phones' frequencies, in free recognition. Above 1 favours common ones.
        inventory_floor: Added to the prior of each phone that the user names.
        aligned_tick: As `tick`, when the phones are known.
        aligned_duration: As `duration`, when the phones are known.
        worst_mismatch: How far below the best label a known phone can score on a tick, roughly.
        filler_mismatch: How far below it a filler scores, which stands for any speech.
    """

    tick: float = 0.1
    duration: float = 0.5
    boundary_bonus: float = 0.0
    repeat_boundary: float = 1.0
    prior_power: float = 1.0
    inventory_floor: float = 0.05
    aligned_tick: float = 0.12
    aligned_duration: float = 1.2
    worst_mismatch: float = 7.0
    filler_mismatch: float = 2.5


class SegmentalDecoder:
    def __init__(self, settings: Settings) -> None:
        self.weights, self.calibration = Weights(**settings.decoding), settings.calibration
        self.vocabularies = Vocabularies(settings)
        self._free = self.vocabularies.fitted.sharpened(self.weights.prior_power)
        self._inventory = lru_cache(16)(self.vocabularies.vocabulary)

    def recognize(
        self,
        frame_scores: FrameScores,
        *,
        inventory: tuple[str, ...] | None = None,
        boundaries: Times | None = None,
    ) -> Hypothesis:
        logits = frame_scores.boundary_logits
        if boundaries is None:
            cuts = np.concatenate([[0], _peaks(frame_scores), [len(logits)]])
            sums, sizes = np.add.reduceat(frame_scores.embeddings, cuts[:-1]), np.diff(cuts)
            edges = cut_times(frame_scores, cuts)
            openings = logits.take(cuts, mode="clip")
            earned = openings + self.weights.boundary_bonus
        else:
            edges = boundaries
            sums, sizes = pool(frame_scores, edges)
            cuts = np.concatenate([[0], np.cumsum(sizes)])
            openings = np.zeros(len(cuts), np.float32)
            earned = openings + CERTAIN

        vocabulary = self._inventory(inventory) if inventory else self._free
        found = []
        for part in _blocks(earned):
            scores = self._scores(vocabulary, sums[part], sizes[part])
            if boundaries is not None:
                too_short = sizes[part] < SHORTEST_MARKED_SILENCE
                scores[:, 0] -= MARKED_SILENCE_PENALTY * sizes[part] + CERTAIN * too_short
            around = slice(part.start, part.stop + 1)
            timing = Timing(
                cuts[around], earned[around], self.weights.duration * vocabulary.durations
            )
            units, starts, *confidence = self._search(scores, timing)
            found.append((units, starts + part.start, *confidence))
        units, starts, *confidence = map(np.concatenate, zip(*found, strict=True))
        kept = np.append(starts, len(sizes))
        ticks = np.diff(cuts[kept])
        weakest_edge = np.minimum(openings[kept[:-1]], openings[kept[1:]]).clip(-3, 3)
        cues = [*confidence, weakest_edge, np.log(ticks), *_kind(vocabulary, units)]
        labels = [vocabulary.labels[unit] for unit in units]
        return Hypothesis(labels, edges[kept], np.stack(cues, axis=1))

    def _search(self, scores: Array, timing: Timing) -> tuple[np.ndarray, ...]:
        """Each segment's label, its first step, and `_confidence` in it."""
        scores *= self.weights.tick
        path = segment(scores, timing=timing)
        # A long phone can earn more as two; that takes a clear boundary to be believed.
        is_new = np.diff(path.units, prepend=-1) != 0
        is_new |= timing.boundaries[path.starts] > self.weights.repeat_boundary
        units, starts = path.units[is_new], path.starts[is_new]
        ticks = np.diff(timing.cuts[np.append(starts, len(scores))])
        means = np.add.reduceat(scores, starts)
        means /= (self.weights.tick * ticks[:, None]).astype(np.float32)
        return units, starts, *_confidence(means, units)

    def _scores(self, vocabulary: Vocabulary, sums: Array, sizes: Ticks) -> Array:
        """`(steps, labels)` log probabilities, each row up to a constant."""
        if vocabulary is self._free:
            return log_scores(vocabulary, sums, sizes)
        scores = log_scores(vocabulary, sums, sizes, floor=self.weights.inventory_floor)
        # Speech that the inventory fits badly is still speech, so all phones vote against silence.
        free = log_scores(self.vocabularies.fitted, sums, sizes)
        scores[:, 0] = scores[:, 1:].max(1) + free[:, 0] - free[:, 1:].max(1)
        return scores


def log_scores(vocabulary: Vocabulary, sums: Array, sizes: Ticks, *, floor: float = 0.0) -> Array:
    """`(rows, labels)` likelihoods and priors of embeddings summed over `sizes` ticks."""
    weights = np.vstack([vocabulary.vectors, vocabulary.log_priors(floor)])
    return np.hstack([sums, sizes[:, None]], dtype=np.float32, casting="unsafe") @ weights


def pool(frame_scores: FrameScores, edges: Times) -> tuple[Array, Ticks]:
    """The sum of the embeddings between successive times, and their number, at least one."""
    count = len(frame_scores.embeddings)
    ticks = np.rint(edges / TICK_SECONDS).astype(int).clip(max=count)
    starts = ticks[:-1].clip(max=count - 1)
    end = max(ticks[-1], starts[-1] + 1)
    sizes = np.diff(starts, append=end).clip(min=1)
    return np.add.reduceat(frame_scores.embeddings[:end], starts), sizes


def cut_times(frame_scores: FrameScores, cuts: Ticks) -> Times:
    """Seconds, with each cut at a peak of the boundary logits moved to the top of its parabola."""
    before, at, after = (
        frame_scores.boundary_logits.take(cuts + i, mode="clip") for i in (-1, 0, 1)
    )
    is_peak = (at > before) & (at > after)
    shift = 0.5 * (before - after) / np.where(is_peak, before - 2 * at + after, np.inf)
    return inside((cuts + shift.clip(-0.45, 0.45)) * TICK_SECONDS, frame_scores.duration)


def whole_ticks(frame_scores: FrameScores) -> int:
    """How many ticks lie wholly inside the recording."""
    return min(len(frame_scores.boundary_logits), int(frame_scores.duration / TICK_SECONDS + 1e-6))


def _blocks(earned: Array) -> Iterator[slice]:
    """Runs of steps that meet at the surest boundaries, where the best path would cut anyway."""
    start, steps = 0, len(earned) - 1
    while steps - start > STEPS_AT_ONCE:
        middle = start + STEPS_AT_ONCE // 2
        end = middle + int(earned[middle : start + STEPS_AT_ONCE].argmax())
        yield slice(start, end)
        start = end
    yield slice(start, steps)


def _peaks(frame_scores: FrameScores) -> Ticks:
    logits = frame_scores.boundary_logits[: whole_ticks(frame_scores)]
    middle = logits[1:-1]
    peaks = (middle > logits[:-2]) & (middle >= logits[2:]) & (middle > WEAKEST_BOUNDARY)
    return np.flatnonzero(peaks) + 1


def _kind(vocabulary: Vocabulary, chosen: Ticks) -> tuple[np.ndarray, ...]:
    """Vowels, rare phones and phones outside running speech are wrong more often than they seem."""
    vowels = np.array([is_vowel(vocabulary.labels[unit]) for unit in chosen])
    spoken = np.convolve(chosen != 0, np.ones(2 * NEIGHBOURS + 1))[NEIGHBOURS:-NEIGHBOURS]
    return vowels, np.log(vocabulary.shares[chosen] + 1e-4), spoken / (2 * NEIGHBOURS + 1)


def _confidence(means: Array, chosen: Ticks) -> tuple[Array, Array]:
    """The log odds of each chosen label, and how evenly the labels share the probability."""
    means -= means.max(1, keepdims=True)
    shares = np.exp(means, out=means)
    shares /= shares.sum(1, keepdims=True)
    own = shares[np.arange(len(chosen)), chosen].clip(1e-4, 1 - 1e-4)
    return np.log(own / (1 - own)), np.einsum("ij,ij->i", shares, shares)
