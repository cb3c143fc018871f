"""Models that score speech, and play no part in training."""

import hashlib
import io
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AttentionInterface, WhisperForConditionalGeneration, WhisperProcessor
from transformers.audio_utils import mel_filter_bank
from transformers.integrations.sdpa_attention import sdpa_attention_forward

from phonoscope.audio import SAMPLE_RATE, Samples
from phonoscope.errors import PhonoscopeError
from phonoscope.sparcle.timbre import XVectorTimbre
from phonoscope.training import fastest_dtype

DEFAULT_RECOGNIZER = "openai/whisper-small"
RESEMBLYZER = "resemblyzer"
DECODING = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
BY_HEAD = "phonoscope_by_head"

Verifier = Callable[[Samples], np.ndarray]  # to a unit vector


def _attend_by_head(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Any, **options: Any
) -> tuple[Tensor, None]:
    """In bfloat16 on a CPU, plain products that fit the cache are twice as quick as SDPA."""
    if module.is_causal or mask is not None:
        return sdpa_attention_forward(module, query, key, value, mask, **options)
    size = 1 if query.shape[2] > 1 else len(query) * query.shape[1]
    parts = (each.flatten(0, 1).split(size) for each in (query * options["scaling"], key, value))
    heads = [(q @ k.mT).softmax(-1) @ v for q, k, v in zip(*parts, strict=True)]
    return torch.cat(heads).view(query.shape).transpose(1, 2), None


AttentionInterface.register(BY_HEAD, _attend_by_head)


class Recognizer:
    """Whisper, greedy, on one utterance at a time as far as context goes."""

    def __init__(
        self, name: str = DEFAULT_RECOGNIZER, language: str | None = "en", device: str = "cpu"
    ) -> None:
        dtype = fastest_dtype(torch.device(device))
        try:
            self.processor = WhisperProcessor.from_pretrained(name)
            self.model: Any = WhisperForConditionalGeneration.from_pretrained(name, dtype=dtype)
        except (OSError, ValueError) as error:
            raise PhonoscopeError(f"Cannot load {name} as a Whisper model: {error}") from error
        self.model.to(device)
        if dtype == torch.bfloat16:
            self.model.set_attn_implementation(BY_HEAD)
        self.language = language
        self.batch_size = 8 if self.model.device.type == "cpu" else 64

    def words(self, text: str) -> list[str]:
        """Without case and punctuation; in English, numbers and spellings are unified too."""
        tokenizer = self.processor.tokenizer
        return (tokenizer.normalize if self.language == "en" else tokenizer.basic_normalize)(
            text
        ).split()

    def __call__(
        self, waveforms: Sequence[Samples], advance: Callable[[int], None] = lambda count: None
    ) -> list[str]:
        multilingual = getattr(self.model.generation_config, "is_multilingual", False)
        options = {"language": self.language, "task": "transcribe"} if multilingual else {}
        texts = []
        for first in range(0, len(waveforms), self.batch_size):
            batch = list(waveforms[first : first + self.batch_size])
            inputs = self.processor.feature_extractor(
                batch,
                sampling_rate=SAMPLE_RATE,
                return_tensors="pt",
                return_attention_mask=True,
                device=str(self.model.device),
            ).to(self.model.device, self.model.dtype)
            # On babble Whisper can repeat itself without end. Nobody says ten tokens a second.
            most = min(400, 10 + 10 * max(map(len, batch)) // SAMPLE_RATE)
            tokens = self.model.generate(**inputs, **options, num_beams=1, max_length=most)
            for row, waveform in zip(tokens, batch, strict=True):
                allowed = row[: 10 + 10 * len(waveform) // SAMPLE_RATE]
                texts.append(self.processor.decode(allowed, **DECODING).strip())
            advance(len(batch))
        return texts


class Resemblyzer(nn.Module):
    """Resemblyzer's encoder. Only its weights are read, since its code needs obsolete packages."""

    DIGEST = "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e"
    WINDOW, STEP = 160, 80  # frames of 10 ms
    RUMBLE_BINS = 2  # of 40 Hz. A room's rumble would make its pauses count as speech.

    def __init__(self) -> None:
        super().__init__()
        if (package := find_spec("resemblyzer")) is None or package.origin is None:
            raise PhonoscopeError("That verifier needs `pip install --no-deps resemblyzer`.")
        self.lstm = nn.LSTM(40, 256, 3, batch_first=True)
        self.linear = nn.Linear(256, 256)
        # The file is a pickle too old for torch's safe reader, so only the known one is opened.
        data = Path(package.origin).with_name("pretrained.pt").read_bytes()
        if hashlib.sha256(data).hexdigest() != self.DIGEST:
            raise PhonoscopeError("That verifier needs Resemblyzer's weights as of version 0.1.4.")
        saved = torch.load(io.BytesIO(data), "cpu", weights_only=False)
        self.load_state_dict({name: saved["model_state"][name] for name in self.state_dict()})
        filters = mel_filter_bank(201, 40, 0, 8000, SAMPLE_RATE, norm="slaney", mel_scale="slaney")
        self.filters = torch.from_numpy(filters).float()

    @torch.inference_mode()
    def forward(self, waveform: Samples) -> np.ndarray:
        spectra = torch.stft(
            torch.as_tensor(waveform), 400, 160, window=torch.hann_window(400), return_complex=True
        )
        power = spectra.abs().square().T
        power[:, : self.RUMBLE_BINS] = 0
        loudness = nn.functional.max_pool1d(power.sum(1)[None], 9, 1, 4)[0]
        power = power[loudness >= loudness.max() / 1000]  # It was trained without pauses,
        mel = power @ self.filters * (30 / (power.sum(1).mean() + 1e-12))  # and at -30 dB.
        firsts = [*range(0, len(mel) - self.WINDOW, self.STEP), max(0, len(mel) - self.WINDOW)]
        windows = torch.stack([mel[first : first + self.WINDOW] for first in firsts])
        vectors = nn.functional.normalize(self.linear(self.lstm(windows)[1][0][-1]).relu())
        return nn.functional.normalize(vectors.mean(0), dim=0).numpy()


def load_verifier(name: str) -> Verifier:
    """The name is "resemblyzer", or the Hub id or folder of an x-vector model."""
    if name == RESEMBLYZER:
        return Resemblyzer()
    try:
        return XVectorTimbre(name)
    except PhonoscopeError as error:
        cause = str(error.__cause__).strip().splitlines()[0]
        raise PhonoscopeError(f"Cannot load the speaker verifier {name}: {cause}") from error
