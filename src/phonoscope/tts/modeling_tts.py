"""The model that `pipeline("text-to-speech")` runs."""

import copy
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import GenerationConfig, GenerationMixin

from phonoscope.audio import SAMPLE_RATE, AudioInput, Samples, open_audio
from phonoscope.checkpoint import CompleteModel
from phonoscope.errors import PhonoscopeError
from phonoscope.sparcle.timbre import LONGEST_REFERENCE, TimbreEncoder, load_timbre_encoder
from phonoscope.synthesis.phrases import Phrase, check_speed, rest_samples
from phonoscope.text.alphabet import PAD, symbol_ids
from phonoscope.tts.backend import Backend, Delivery
from phonoscope.tts.configuration_tts import SparcleTtsConfig
from phonoscope.tts.data.sounds import measure, read_sound
from phonoscope.tts.parrot.backend import Parrot
from phonoscope.tts.text_encoder import TextEncoder
from phonoscope.tts.voices import PROFILE_SIZE, measure_profile

MOST_CHARACTERS = 200_000  # About four hours of speech, which is held in memory.
# The pipeline adds settings that are meant for language models.
PIPELINE_ARGUMENTS = {"generation_config", *GenerationConfig().to_dict()}


class SparcleForTextToSpeech(CompleteModel, GenerationMixin):
    """A text encoder, a back end, and the voice vector of each training speaker."""

    config_class = SparcleTtsConfig
    config: SparcleTtsConfig
    auto_classes: ClassVar[tuple[str, ...]] = ("AutoModel", "AutoModelForTextToWaveform")
    voice_vectors: Tensor

    def __init__(self, config: SparcleTtsConfig) -> None:
        super().__init__(config)
        self.text_encoder = TextEncoder(config)
        self.backend = _build_backend(config)
        size = PROFILE_SIZE + self.text_encoder.timbre_size
        self.register_buffer("voice_vectors", torch.zeros(len(config.voices), size))
        self.post_init()
        if config.format_version == 1:
            self._keys_to_ignore_on_load_missing = {r"text_to_units\.point\."}

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        # Half precision would put the pitch out of tune, and save only a few megabytes.
        kwargs = {name: value for name, value in kwargs.items() if name != "torch_dtype"}
        kwargs["dtype"] = "float32"
        return super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)

    def _finish_loading(self, options: dict[str, Any]) -> None:
        if self.config.format_version == 1 and isinstance(self.backend, Parrot):
            for weight in self.backend.text_to_units.point.parameters():
                nn.init.zeros_(weight)
        self.config.format_version = self.config.latest_format_version

    @cached_property
    def timbre_encoder(self) -> TimbreEncoder | None:
        sparcle = self.text_encoder.sparcle
        if sparcle is None or not self.config.use_timbre:
            return None
        return load_timbre_encoder(sparcle.config.timbre_encoder)

    def embed_voice(self, voice: AudioInput | None = None) -> Tensor:
        """The vector of a training speaker's name, or of a reference recording."""
        known = self.config.voices
        if voice is None or (isinstance(voice, str) and voice in known):
            return self.voice_vectors[0 if voice is None else known.index(voice)]
        if isinstance(voice, str) and not (Path(voice).suffix or os.path.exists(voice)):  # noqa: PTH110
            raise PhonoscopeError(
                f"Unknown voice {voice!r}. Give a recording, or one of: {', '.join(known)}."
            )
        recording, longest = open_audio(voice), LONGEST_REFERENCE / SAMPLE_RATE
        try:
            sound, encoder = (
                read_sound(recording, self.config.sampling_rate, longest),
                self.timbre_encoder,
            )
            timbre = [torch.from_numpy(encoder(sound.narrow))] if encoder else []
            profile = measure_profile([measure(sound, self.config)])
        except PhonoscopeError as error:
            raise PhonoscopeError(f"Cannot take a voice from {recording.name}: {error}") from error
        return torch.cat([profile, *timbre]).to(self.voice_vectors)

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor | None = None, **options: Any
    ) -> Any:
        return self.generate(input_ids, attention_mask, **options)

    @torch.no_grad()
    def generate(  # type: ignore[override]
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        *,
        voice: AudioInput | None = None,
        speaker_embeddings: Any = None,
        speed: float = 1.0,
        **others: Any,
    ) -> dict[str, list[Tensor]]:
        """`{"audio": [one waveform for each text]}`.

        Args:
            input_ids: `[batch, characters]`, from the tokenizer.
            voice: A name from `config.voices`, or a reference recording.
            speaker_embeddings: In place of `voice`, results of `embed_voice`: one, or one a text.
            speed: 2 speaks in half the time.
        """
        if "lexicon" in others:
            raise PhonoscopeError("A lexicon is the tokenizer's: put it in preprocess_params.")
        if unknown := set(others) - PIPELINE_ARGUMENTS:
            raise PhonoscopeError(
                f"Unknown option {min(unknown)!r}. Choose from voice, speaker_embeddings, speed."
            )
        check_speed(speed)
        if input_ids.shape[1] > MOST_CHARACTERS:
            raise PhonoscopeError(
                f"The text has {input_ids.shape[1]} characters. "
                f"Speak at most {MOST_CHARACTERS} at a time."
            )
        voices = self._voices(voice, speaker_embeddings, len(input_ids)).float()
        model = self if self.dtype == torch.float32 else copy.deepcopy(self).float()
        kept = input_ids if attention_mask is None else input_ids * attention_mask
        alphabet = list(symbol_ids(self.config.letters + self.config.extra_letters))
        written = ("".join(alphabet[each] for each in row) for row in kept.tolist())
        reader, audio = self.text_encoder.reader, []
        for text, vector in zip(written, voices, strict=True):
            phrases = reader.phrases(text.replace(PAD, ""))
            audio.append(
                torch.cat([model._after_its_rest(each, vector, speed) for each in phrases])
            )
        return {"audio": audio}

    @torch.no_grad()
    def stream(
        self, text: str, *, voice: AudioInput | None = None, speed: float = 1.0
    ) -> Iterator[Samples]:
        """Samples for each sentence in turn. `text` is what the tokenizer's `normalize` gives."""
        check_speed(speed)
        vector = self.embed_voice(voice)
        for phrase in self.text_encoder.reader.phrases(text):
            yield self._after_its_rest(phrase, vector, speed).cpu().numpy()

    def speak(
        self,
        ids: Tensor,
        gaps: Tensor,
        rise: Tensor,
        emphasis: Tensor,
        voice: Tensor,
        speed: Tensor,
    ) -> Tensor:
        """`[samples]` of one `Phrase`. This is what an exported graph does."""
        vectors = self.text_encoder(ids[None], gaps[None], voice[None])
        delivery = Delivery(rise, emphasis, speed)
        return self.backend.synthesize(vectors, voice[None, :PROFILE_SIZE], delivery).clamp(-1, 1)

    def _after_its_rest(self, phrase: Phrase, voice: Tensor, speed: float) -> Tensor:
        ids, gaps = (torch.from_numpy(each).to(voice.device) for each in phrase.spelling)
        rise, emphasis, pace = map(voice.new_tensor, (phrase.rise, phrase.emphasis, float(speed)))
        samples = self.speak(ids, gaps, rise, emphasis, voice, pace)
        return functional.pad(samples, (rest_samples(phrase, self.config.sampling_rate, speed), 0))

    def _voices(self, voice: AudioInput | None, embeddings: Any, batch: int) -> Tensor:
        if embeddings is None:
            return self.embed_voice(voice).expand(batch, -1)
        vectors, size = (
            torch.as_tensor(embeddings).to(self.voice_vectors),
            self.voice_vectors.shape[1],
        )
        if voice is not None:
            raise PhonoscopeError("Give either voice or speaker_embeddings, not both.")
        if vectors.shape not in {(size,), (1, size), (batch, size)} or not vectors.isfinite().all():
            raise PhonoscopeError(
                f"speaker_embeddings has shape {list(vectors.shape)}, but this model takes "
                f"{size} finite values for each text, from its embed_voice method."
            )
        return vectors.expand(batch, size)


def _build_backend(config: SparcleTtsConfig) -> Backend:
    if config.backend == "vits":
        from phonoscope.tts.vits.backend import Vits

        return Vits(config)
    return Parrot(config)
