"""What the speller reads of each utterance, worked out once and kept on disk."""

from collections.abc import Callable, Sequence

import numpy as np
import soxr
import torch

from phonoscope.audio import SAMPLE_RATE, Samples
from phonoscope.backbone.cache import Shard
from phonoscope.backbone.padding import pad_to_frames
from phonoscope.spam.export import weights_key
from phonoscope.spam.modeling_spam import SpamForPhoneSegmentation as Model
from phonoscope.spam.spelling.head import read_states
from phonoscope.spam.spelling.pitch_features import PitchFeatures
from phonoscope.spam.spelling.utterances import Utterance, with_samples
from phonoscope.training import fastest_dtype

SHARD_UTTERANCES = 100
SPEEDS = (1.0, 0.9, 1.1)  # each changes the tempo, the pitch and the size of the speaker


class Features:
    """`features[number, speed]` is `(frames, states and pitch)`. Memory holds none of them."""

    def __init__(
        self, model: Model, utterances: Sequence[Utterance], advance: Callable[[], object]
    ) -> None:
        self.shards: list[Shard] = []
        self._places: list[tuple[int, list[list[int]]]] = []
        merged = model.merged()
        key = weights_key(merged, merged.backbone.state_dict())
        for first in range(0, len(utterances), SHARD_UTTERANCES):
            group = utterances[first : first + SHARD_UTTERANCES]
            facts = key, SPEEDS, [(each.start, each.end) for each in group]
            shard = Shard.of((each.path for each in group), facts)
            if not shard.exists():
                _write(shard, merged, group)
            self._places += [(len(self.shards), spans) for spans in shard.index()["spans"]]
            self.shards.append(shard)
            advance()
        self.frames = np.array([spans[0][1] - spans[0][0] for _, spans in self._places])

    def __getitem__(self, key: tuple[int, int]) -> np.ndarray:
        shard, spans = self._places[key[0]]
        return np.array(self.shards[shard].array("features")[slice(*spans[key[1]])])


def _write(shard: Shard, model: Model, group: Sequence[Utterance]) -> None:
    found = {each: [_heard(model, x, speed) for speed in SPEEDS] for each, x in with_samples(group)}
    arrays = [array for each in group for array in found[each]]
    edges = np.cumsum([0, *map(len, arrays)])
    spans = np.column_stack([edges[:-1], edges[1:]]).reshape(len(group), len(SPEEDS), 2)
    shard.write({"features": np.concatenate(arrays)}, {"spans": spans.tolist()})


@torch.inference_mode()
def _heard(model: Model, samples: Samples, speed: float) -> np.ndarray:
    faster = soxr.resample(samples, SAMPLE_RATE * speed, SAMPLE_RATE)
    waveforms = pad_to_frames(torch.from_numpy(faster)[None]).to(model.device)
    dtype = fastest_dtype(model.device)
    with torch.autocast(model.device.type, dtype, enabled=dtype != torch.float32):
        states = read_states(model.hidden_states(waveforms, model.spectrogram(waveforms)))
    return torch.cat([states, PitchFeatures()(waveforms, None)], -1)[0].half().cpu().numpy()
