"""A recording read at a voice's sampling rate, and measured as acoustic frames."""

import math
from typing import NamedTuple

import numpy as np
import soxr
import torch
from torch import Tensor

from phonoscope.acoustics.pitch import track_pitch
from phonoscope.audio import SAMPLE_RATE, AudioInput, Recording, Samples, Seconds, open_audio
from phonoscope.corpora.samples import own_rate_blocks
from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.clock import FRAME_SAMPLES
from phonoscope.tts.configuration_tts import SparcleTtsConfig
from phonoscope.tts.vocoder.analysis import analyze, denoised, levelled, widened

FEWEST_UNITS = 10


class Sound(NamedTuple):
    """A whole number of 20 ms units."""

    samples: Samples  # at the voice's rate and the standard level
    narrow: Samples  # at 16 kHz, as it was recorded
    hertz: Samples  # the pitch of each frame, 0 where the voice is off
    recorded_rate: int

    @property
    def units(self) -> int:
        return len(self.narrow) // FRAME_SAMPLES


def read_sound(audio: AudioInput | Recording, rate: int, longest: Seconds = math.inf) -> Sound:
    recording, blocks, count = open_audio(audio), [], 0
    own_rate = recording.source.rate
    for block in own_rate_blocks(recording):
        blocks.append(block)
        if (count := count + len(block)) >= longest * own_rate:
            break
    units = int(min(count, longest * own_rate)) * SAMPLE_RATE // own_rate // FRAME_SAMPLES
    if units < FEWEST_UNITS:
        raise PhonoscopeError("it is too short to show a voice.")
    whole = np.concatenate(blocks)
    narrow, samples = (
        soxr.resample(whole, own_rate, each)[: units * FRAME_SAMPLES * each // SAMPLE_RATE]
        for each in (SAMPLE_RATE, rate)
    )
    hertz = track_pitch(narrow).astype(np.float32)
    samples = levelled(torch.from_numpy(samples), torch.from_numpy(hertz)).numpy()
    return Sound(samples, narrow, hertz, own_rate)


def cleaned(waveforms: Tensor, config: SparcleTtsConfig) -> Tensor:
    return denoised(waveforms, config.sampling_rate) if config.denoises else waveforms


def measure(sound: Sound, config: SparcleTtsConfig) -> Tensor:
    """`[2 * units, FRAME_SIZE]`."""
    waveforms, rate = cleaned(torch.from_numpy(sound.samples)[None], config), config.sampling_rate
    frames = analyze(waveforms, torch.from_numpy(sound.hertz)[None], rate)[0]
    return widened(frames, rate, sound.recorded_rate)
