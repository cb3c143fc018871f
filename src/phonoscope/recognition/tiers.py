"""Working inside the utterances of a label file's tiers, one speaker a tier."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from phonoscope.annotation import Segment, Tier
from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.alignment.transcripts import Timed, Utterance
from phonoscope.recognition.clock import FRAME_SECONDS, TICK_SECONDS
from phonoscope.recognition.frame_scores import FrameScores
from phonoscope.recognition.request import Request
from phonoscope.recognition.search.hypothesis import TIME_DIGITS

_ROUNDING = 1e-6
_SAMPLED_SECONDS = 0.2


def scores_for(tier: Tier, scores: Sequence[FrameScores], request: Request) -> FrameScores:
    """Where speakers have a channel each, those of the one that says most in its utterances."""
    if not request.speakers:
        return scores[0]
    spans = [(max(e.start, 0), min(e.end, scores[0].duration)) for e in tier.entries if e.text]
    times = [time for span in spans for time in np.arange(*span, _SAMPLED_SECONDS).tolist()]
    frames = (np.array(times) / FRAME_SECONDS).astype(int)
    said = []
    for owns, each in zip(request.speakers.values(), scores, strict=True):
        is_speech = each.activations[:, 0].take(frames, mode="clip") < 0
        said.append(sum(owns(time, time) for time in compress(times, is_speech)))
    return scores[said.index(max(said))]


def excerpts(tier: Tier, scores: FrameScores) -> Iterator[tuple[Segment, FrameScores, float]]:
    """Each utterance, the scores of the ticks wholly inside it, and the time of the first."""
    for entry in sorted(tier.entries, key=lambda entry: entry.start):
        if entry.text.strip():
            first = math.ceil(max(entry.start, 0) / TICK_SECONDS - _ROUNDING)
            end = math.floor(min(entry.end, scores.duration) / TICK_SECONDS + _ROUNDING)
            name = f"{scores.name} ({tier.name}, {entry.start:.2f} to {entry.end:.2f} s)"
            yield entry, scores.excerpt(first, max(first, end), name), first * TICK_SECONDS


def time_tier(tier: Tier, scores: FrameScores, work: Callable[[FrameScores, str], Timed]) -> Timed:
    """An utterance that `work` refuses is noted, and the others go on."""
    timed = Timed()
    for entry, excerpt, offset in excerpts(tier, scores):
        try:
            if entry.start >= scores.duration:
                raise PhonoscopeError(f"{excerpt.name} lies after the recording's end.")
            found = work(excerpt, entry.text)
        except PhonoscopeError as error:
            timed.utterances.append(Utterance(replace(entry, score=0.0), str(error), False))
            continue
        # What reaches an edge of the excerpt reaches that of the utterance.
        ends = (excerpt.duration, round(excerpt.duration, TIME_DIGITS))
        edges = {0.0: max(entry.start, 0)} | dict.fromkeys(ends, min(entry.end, scores.duration))
        timed.add(found, edges, offset)
    return timed
