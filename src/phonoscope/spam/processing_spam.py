"""What `AutoProcessor` loads: audio and phones in, a padded batch out, and outputs to chunks."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from transformers import BatchFeature

from phonoscope.annotation import Chunk, to_chunks
from phonoscope.audio import SAMPLE_RATE, open_audio
from phonoscope.errors import PhonoscopeError
from phonoscope.metrics import phone_scores
from phonoscope.phonology import is_silence, normalize, parse_transcript
from phonoscope.recognition.clock import FRAME_SAMPLES, TICK_SECONDS
from phonoscope.recognition.evaluation import scores
from phonoscope.recognition.frame_scores import FrameScores
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder
from phonoscope.spam.modeling_spam import PADDING_LOGIT, SpamForPhoneSegmentation
from phonoscope.spam.objective.labels import UNTIMED, decode_labels, encode_labels
from phonoscope.spam.pipeline import is_one_input

LONGEST_SECONDS = 30  # Whisper's limit. The pipeline cuts longer audio into windows.


class SpamProcessor:
    """It has no settings, so it saves no file, and every SPAM checkpoint has one."""

    model_input_names = ("input_values", "attention_mask")

    def __call__(
        self,
        audio: Any,
        *,
        sampling_rate: int = SAMPLE_RATE,
        phones: Any = None,
        chunks: Any = None,
        notation: str = "ipa",
        padding: bool | str = True,
        return_tensors: str | None = "pt",
    ) -> BatchFeature:
        """
        Args:
            audio: A list of whatever the pipeline takes, or one such input.
            sampling_rate: Of bare arrays.
            phones: For each recording, its phones without times, as the pipeline takes them.
            chunks: For each recording, its timed phones. Where it has None, `phones` is used.
        """
        if padding not in (True, "longest"):
            raise PhonoscopeError(f"A batch is padded to its longest item, not by {padding!r}.")
        if is_one_input(audio):
            audio, phones, chunks = [audio], phones and [phones], chunks and [chunks]
        if not (waveforms := [_waveform(each, sampling_rate) for each in audio]):
            raise PhonoscopeError("A batch needs at least one recording.")
        lengths = np.array([len(each) for each in waveforms])
        mask = np.arange(lengths.max()) < lengths[:, None]
        batch = {"input_values": np.zeros(mask.shape, np.float32), "attention_mask": mask * 1}
        batch["input_values"][mask] = np.concatenate(waveforms)
        if phones is not None or chunks is not None:
            columns = [[None] * len(mask) if each is None else each for each in (phones, chunks)]
            if isinstance(phones, str) or any(len(each) != len(mask) for each in columns):
                raise PhonoscopeError(f"Give phones or chunks for each of {len(mask)} recordings.")
            batch["labels"] = encode_labels(
                [_labels(*x, notation=notation) for x in zip(*columns, strict=True)]
            )
        return BatchFeature(batch, tensor_type=return_tensors)

    def collate(self, rows: Sequence[Mapping[str, Any]]) -> BatchFeature:
        """A `Trainer`'s `data_collator`, for rows with `audio` and `chunks` or `phones`."""
        if any("audio" not in row for row in rows):
            raise PhonoscopeError(
                "The rows have no audio. In TrainingArguments, set remove_unused_columns=False."
            )
        audio, phones, chunks = (
            [row.get(k) for row in rows] for k in ("audio", "phones", "chunks")
        )
        return self(audio, phones=phones, chunks=chunks)

    def decode(self, model: SpamForPhoneSegmentation, outputs: Any) -> list[list[Chunk]]:
        """The chunks of each item, from `model`'s output or from a `Trainer`'s predictions."""
        if isinstance(outputs, Mapping):
            outputs = [
                each.detach().float().cpu() for name, each in outputs.items() if name != "loss"
            ]
        decoder, found = SegmentalDecoder(model.search_settings()), []
        for embeddings, boundaries in zip(*map(np.asarray, outputs[1:3]), strict=True):
            ticks = int((boundaries > PADDING_LOGIT).sum())
            heard = FrameScores(
                "The batch",
                ticks * TICK_SECONDS,
                embeddings=embeddings[:ticks],
                boundary_logits=boundaries[:ticks],
            )
            found.append(to_chunks(decoder.recognize(heard).segments(decoder.calibration)))
        return found

    def compute_metrics(self, model: SpamForPhoneSegmentation, prediction: Any) -> dict[str, float]:
        """PFER and PER, and the boundary scores if all labels have times."""
        references = decode_labels(prediction.label_ids)
        is_timed = all(chunk["timestamp"] != UNTIMED for row in references for chunk in row)
        score = scores if is_timed else phone_scores
        return score(self.decode(model, prediction.predictions), references)

    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Self:
        return cls()

    def save_pretrained(self, save_directory: str | Path, **kwargs: Any) -> None:
        """Nothing: the model's config is what names this class."""

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = None) -> None:
        """Nothing: transformers would copy our source into the next saved folder."""


def _waveform(audio: Any, rate: int) -> np.ndarray:
    is_bare = hasattr(audio, "__array__") or isinstance(audio, list | tuple)
    recording = open_audio({"array": audio, "sampling_rate": rate} if is_bare else audio)
    if not 2 * FRAME_SAMPLES / SAMPLE_RATE <= recording.duration <= LONGEST_SECONDS:
        raise PhonoscopeError(
            f"{recording.name} lasts {recording.duration:.2f} s, and an item of a batch must last "
            f"0.04 to {LONGEST_SECONDS} s. `fit` and the pipeline take any length."
        )
    return recording.load()


def _labels(phones: Any, chunks: Any, *, notation: str) -> list[Chunk]:
    if chunks is not None:
        spoken = (chunk for chunk in chunks if not is_silence(chunk["text"], notation))
        return [dict(chunk, text=normalize(chunk["text"], notation)) for chunk in spoken]
    if phones is None:
        raise PhonoscopeError("A recording of the batch has neither phones nor chunks.")
    return [{"text": x, "timestamp": UNTIMED} for x in parse_transcript(phones, notation).phones]
