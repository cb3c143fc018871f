"""The learned method's decoder, which finds segments with their labels, then judges each whole."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from phonoscope.recognition.channels import SILENCE
from phonoscope.recognition.clock import TICK_SECONDS
from phonoscope.recognition.frame_scores import Array, FrameScores
from phonoscope.recognition.search.hypothesis import Hypothesis, Times, inside
from phonoscope.recognition.search.paths import Timing, segment
from phonoscope.recognition.search.relabelling import Candidates, all_phones, relabel
from phonoscope.recognition.search.segment_cues import PAUSE, VOWEL, correction, probes, timing_cues
from phonoscope.recognition.search.vocabulary import Vocabularies, Vocabulary
from phonoscope.recognition.settings import Settings

Ticks = NDArray[np.integer]

WEAKEST_BOUNDARY = -5.0  # lower peaks are never worth a cut
CERTAIN = 1e4
NEIGHBOURS = 4
SEARCHED_LABELS = 160  # the commonest find the boundaries, and the second pass has all the rest
STEPS_AT_ONCE = 2048  # some minutes, so that memory does not grow with steps times labels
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
        unheard: The odds of a phone never fitted, beside those of its letter and marks. With 0,
            only fitted phones are written, and the search tells them all apart.
        bonuses: Earned by a label with each of `metrics.contrasts.CONTRASTS`, in free recognition.
        inventory_bonuses: The same, among phones that the user names.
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
    unheard: float = 0.0
    bonuses: Mapping[str, float] = field(default_factory=dict)
    inventory_bonuses: Mapping[str, float] = field(default_factory=dict)
    inventory_floor: float = 0.05
    aligned_tick: float = 0.12
    aligned_duration: float = 1.2
    worst_mismatch: float = 7.0
    filler_mismatch: float = 2.5


class SegmentalDecoder:
    def __init__(self, settings: Settings) -> None:
        self.weights, self.calibration = Weights(**settings.decoding), settings.calibration
        self.vocabularies = Vocabularies(settings)
        self.trained = settings.phone_weights
        self._judges_segments = "to_embedding.weight" in settings.phone_weights
        self._choices = lru_cache(16)(self._choose_among)

    def recognize(
        self,
        frame_scores: FrameScores,
        *,
        inventory: tuple[str, ...] | None = None,
        boundaries: Times | None = None,
    ) -> Hypothesis:
        logits, offset = frame_scores.boundary_logits, 0
        if boundaries is None:
            cuts = np.concatenate([[0], _peaks(frame_scores), [len(logits)]])
            sums, sizes = np.add.reduceat(frame_scores.embeddings, cuts[:-1]), np.diff(cuts)
            edges = cut_times(frame_scores, cuts)
            openings = logits.take(cuts, mode="clip")
            earned = openings + self.weights.boundary_bonus
        else:
            edges, offset = boundaries, round(boundaries[0] / TICK_SECONDS)
            sums, sizes = pool(frame_scores, edges)
            cuts = np.concatenate([[0], np.cumsum(sizes)])
            openings = np.zeros(len(cuts), np.float32)
            earned = openings + CERTAIN

        vocabulary, candidates = self._choices(inventory or ())
        labels, kept, cues = [], [], []
        for part in _blocks(earned):
            scores = self._scores(vocabulary, sums[part], sizes[part], is_free=not inventory)
            if boundaries is not None:
                too_short = sizes[part] < SHORTEST_MARKED_SILENCE
                scores[:, 0] -= MARKED_SILENCE_PENALTY * sizes[part] + CERTAIN * too_short
            around = slice(part.start, part.stop + 1)
            timing = Timing(
                cuts[around], earned[around], self.weights.duration * vocabulary.durations
            )
            units, starts = self._search(vocabulary, scores, timing)
            steps = np.append(starts + part.start, part.stop)
            ticks, kinds = np.diff(cuts[steps]), vocabulary.kinds[units]
            means = np.add.reduceat(sums[part], starts) / ticks[:, None].astype(np.float32)
            means = self._corrected(means, frame_scores.embeddings, cuts[steps] + offset, kinds)
            names, sureness = relabel(candidates, means)
            labels += [name if unit else SILENCE for name, unit in zip(names, units, strict=True)]
            weakest_edge = np.minimum(openings[steps[:-1]], openings[steps[1:]]).clip(-3, 3)
            kept.append(steps[:-1])
            odds, evenness, frequency = sureness.T
            found = odds, evenness, weakest_edge, np.log(ticks), kinds == VOWEL, frequency
            cues.append(np.column_stack([*found, _running_speech(kinds)]))
        return Hypothesis(labels, edges[np.concatenate([*kept, [len(sizes)]])], np.vstack(cues))

    def _choose_among(self, inventory: tuple[str, ...]) -> tuple[Vocabulary, Candidates]:
        """The labels of the search, and those of the second pass."""
        weights, vocabularies = self.weights, self.vocabularies
        if inventory:
            vocabulary = vocabularies.vocabulary(inventory)
            priors = vocabulary.log_priors(weights.inventory_floor)
            return vocabulary, Candidates.of(vocabulary, priors, weights.inventory_bonuses)
        fitted = vocabularies.fitted
        if not weights.unheard:
            priors = weights.prior_power * fitted.log_priors()
            return fitted, Candidates.of(fitted, priors, weights.bonuses)
        candidates = all_phones(
            vocabularies,
            power=weights.prior_power,
            unheard=weights.unheard,
            bonuses=weights.bonuses,
        )
        common = np.sort(np.argsort(-fitted.shares[1:])[:SEARCHED_LABELS]) + 1
        return vocabularies.vocabulary([fitted.labels[each] for each in common]), candidates

    def _search(self, vocabulary: Vocabulary, scores: Array, timing: Timing) -> tuple[Ticks, Ticks]:
        """Each segment's label, and its first step."""
        scores *= self.weights.tick
        path = segment(scores, timing=timing)
        # A long phone can earn more as two; that takes a clear boundary to be believed.
        same = vocabulary.letters[path.units] if self.weights.unheard else path.units
        is_new = np.diff(same, prepend=-1) != 0
        is_new |= timing.boundaries[path.starts] > self.weights.repeat_boundary
        return path.units[is_new], path.starts[is_new]

    def _corrected(self, means: Array, embeddings: Array, cuts: Ticks, kinds: Ticks) -> Array:
        if not self._judges_segments:
            return means
        probed = embeddings[probes(cuts, len(embeddings))]
        return means + correction(self.trained, means, probed, timing_cues(cuts, kinds))

    def _scores(self, vocabulary: Vocabulary, sums: Array, sizes: Ticks, *, is_free: bool) -> Array:
        """`(steps, labels)` log probabilities, each row up to a constant."""
        if is_free:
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


def _running_speech(kinds: Ticks) -> np.ndarray:
    """The share of phones among the segments nearby. A lone one is more often wrong."""
    window = np.ones(2 * NEIGHBOURS + 1)
    return np.convolve(kinds != PAUSE, window / len(window))[NEIGHBOURS:-NEIGHBOURS]
