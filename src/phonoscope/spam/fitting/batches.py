"""Training examples shaped like real recordings: clips shifted, cropped and joined by pauses."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from phonoscope.audio import SAMPLE_RATE
from phonoscope.recognition.clock import FRAME_SAMPLES, TICK_SAMPLES
from phonoscope.spam.clips import Clip
from phonoscope.spam.fitting.held_vowels import with_held_vowel
from phonoscope.spam.objective.targets import Example, TargetMaker, Targets

# Lengths and speeds come from short lists, so that every FFT has a quick size.
UNIT_SAMPLES = 20 * FRAME_SAMPLES
EXAMPLE_UNITS = (3, 4, 7, 11, 16)
SPEEDS = (0.85, 0.9, 0.95, 1.0, 1.0, 1.05, 1.1, 1.15, 1.25)
QUIET_MARGIN_SAMPLES = 800  # next to speech, a margin still holds some of it
SPEECHLESS_SHARE = 0.07
HELD_VOWEL_SHARE = 0.06
UNEVEN_SHARE = 0.15
SOFTEST_DECIBELS = -40


@dataclass(frozen=True)
class Source:
    """Clips, and the share of examples made from them.

    Attributes:
        convention: 0 for labels that the model should imitate. Another number marks labels made
            another way, such as from a dictionary: they teach sounds, but not habits.
        marks_optional: Whether a speaker's labels that never use a mark, such as length, say
            nothing about it. Otherwise they say that it is absent.
    """

    clips: Sequence[Clip]
    share: float = 1.0
    convention: int = 0
    marks_optional: bool = False


class Batch(NamedTuple):
    """`sources` is audio before its change of speed. All else is on the clock after it."""

    sources: Tensor  # (batch, samples), with a spare unit for reverberation to die away in
    lengths: Tensor
    speakers: Tensor  # (batch,): indices of `BatchMaker.speakers`
    softest: Tensor  # (batch,): the gain of the softest clip
    targets: Targets


class BatchMaker:
    def __init__(self, sources: Sequence[Source], labels: Sequence[str], *, seconds: float) -> None:
        self.seconds, self.targets = seconds, TargetMaker(labels)
        self.numbers = {label: number for number, label in enumerate(labels)}
        self.speakers: list[tuple[list[Clip], Source]] = []
        chances = []
        for source in sources:
            speakers: dict[str, list[Clip]] = {}
            for clip in source.clips:
                speakers.setdefault(clip.speaker, []).append(clip)
            sizes = np.sqrt([sum(clip.duration for clip in each) for each in speakers.values()])
            chances += list(source.share * sizes / sizes.sum())
            self.speakers += [(clips, source) for clips in speakers.values()]
        self.chances = np.array(chances) / sum(chances)

    def __call__(self, random: np.random.Generator) -> Batch:
        units, speed = int(random.choice(EXAMPLE_UNITS)), float(random.choice(SPEEDS))
        count = max(1, round(self.seconds * SAMPLE_RATE / (units * UNIT_SAMPLES)))
        ticks = units * UNIT_SAMPLES // TICK_SAMPLES
        sources = np.zeros((count, round((units + 1) * UNIT_SAMPLES * speed)), np.float16)
        lengths, softest = np.zeros(count, np.int64), np.ones(count, np.float32)
        speakers, examples = random.choice(len(self.speakers), count, p=self.chances), []
        for row, speaker in enumerate(speakers):
            if random.random() < UNEVEN_SHARE:
                softest[row] = 10 ** (random.uniform(SOFTEST_DECIBELS, 0) / 20)
            canvas = sources[row, : round(units * UNIT_SAMPLES * speed)]
            clips, _ = self.speakers[speaker]
            numbers, spans, used = self._compose(canvas, clips, softest[row], random)
            lengths[row] = min(used / speed, units * UNIT_SAMPLES)
            heard = lengths[row] // TICK_SAMPLES
            examples.append(Example(numbers, spans / (speed * TICK_SAMPLES), heard))
        arrays = sources, lengths, speakers, softest
        return Batch._make([*map(torch.from_numpy, arrays), self.targets(examples, ticks, random)])

    def _compose(
        self,
        canvas: NDArray[np.float16],
        clips: list[Clip],
        soft: float,
        random: np.random.Generator,
    ) -> tuple[NDArray[np.int64], NDArray[np.float64], int]:
        """Fill the canvas. Returns label numbers, their spans in samples, and the samples used.

        Every other clip gets the gain `soft`, as when one speaker is far from the microphone.
        """
        numbers, spans = [np.zeros(0, np.int64)], [np.zeros((0, 2))]
        if random.random() < SPEECHLESS_SHARE:
            if random.random() < 0.6:
                _room_tone(canvas, clips[random.integers(len(clips))])
            return numbers[0], spans[0], len(canvas)
        position, is_excerpt = 0, random.random() < 0.4
        is_held, gains = random.random() < HELD_VOWEL_SHARE, cycle(random.permutation([1, soft]))
        while position < len(canvas):
            clip, entry = clips[random.integers(len(clips))], position
            if is_held:
                clip = with_held_vowel(clip, random)
            speech = clip.spans * SAMPLE_RATE
            start, end = 0, len(clip.samples)
            if random.random() < 0.5:
                start = int(random.random() * speech[0, 0])
            if random.random() < 0.4:
                end -= int(random.random() * (end - speech[-1, 1]))
            room = len(canvas) - position
            if not position and (is_excerpt or end - start > room) and random.random() < 0.6:
                start += int(random.random() * max(end - start - room, (end - start) / 2))
            elif position and end - start > room and not is_excerpt:
                break
            elif random.random() < (0.5 if position else 0.25):
                pause = canvas[position : position + int(room * 0.6 * random.random() ** 2)]
                if random.random() < 0.6:
                    _room_tone(pause, clip)
                position += len(pause)
            end = min(end, start + len(canvas) - position)
            canvas[position : position + end - start] = clip.samples[start:end]
            numbers.append(np.array([self.numbers[phone] for phone in clip.phones]))
            spans.append(speech.clip(start, end) + position - start)
            position += end - start
            canvas[entry:position] *= next(gains)
        return np.concatenate(numbers), np.concatenate(spans), max(position, FRAME_SAMPLES * 2)


def _room_tone(canvas: NDArray[np.float16], clip: Clip) -> None:
    """Fill the canvas with what the clip holds after its speech, mirrored to and fro."""
    tone = clip.samples[int(clip.spans[-1, 1] * SAMPLE_RATE) + 2 * QUIET_MARGIN_SAMPLES :]
    if len(tone) < QUIET_MARGIN_SAMPLES:
        tone = clip.samples[: max(0, int(clip.spans[0, 0] * SAMPLE_RATE) - QUIET_MARGIN_SAMPLES)]
    if len(tone) >= QUIET_MARGIN_SAMPLES:
        canvas[:] = np.resize(np.concatenate([tone, tone[::-1]]), len(canvas))
