"""`pipeline("phone-recognition")`."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from transformers import Pipeline

from phonoscope.annotation import Chunk
from phonoscope.audio import SAMPLE_RATE
from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.frame_scores import FrameScores
from phonoscope.recognition.live import Listener
from phonoscope.recognition.recognizer import Recognizer
from phonoscope.recognition.request import Options, Request, make_request
from phonoscope.recognition.results import Result, raised
from phonoscope.spam.inference import recognizer_for
from phonoscope.spam.modeling_spam import SpamForPhoneSegmentation
from phonoscope.text.g2p import Lexicon

WARM_UP_SAMPLES = 1600


class PhoneRecognitionPipeline(Pipeline):
    """Timed phones from audio: `{"text": ..., "chunks": [{"text", "timestamp", "score"}, ...]}`.

    Options, for the constructor or for a call:
        inventory: Choose among exactly these phones: a list, or a file.
        language: The same, with PHOIBLE's inventory for an ISO code, Glottocode or name.
        phones: Find the times of these phones. `|` between words adds `"words"`.
        text: Find the times of these words, in ordinary spelling, and of their phones.
        dictionary, spelling: Files that say how words or letters are pronounced. With `text`, so
            does `language`. Without any, the letters' sounds are learned from the recording.
        tiers: Align each utterance of these tiers, from `annotation.read_utterances`.
        within: Transcribe only inside the utterances of these tiers.
        boundaries: Label the segments between these times.
        notation: How phones and tiers are written: ipa, arpabet, xsampa, or text for spelling.
        channel: Listen to this channel alone, counted from 1.
        tones: Add `"tones"`, each vowel's pitch shape. True, or the speaker's range in hertz.
        return_activations: Add `"activations"`, with `values`, `channels` and `times`.

    It runs a snapshot of the model, taken when it is built: int8 on a CPU and float16 on a GPU, or
    plain float32 if constructed with `tuned=False`.
    """

    _load_tokenizer = _load_processor = _load_feature_extractor = False  # type: ignore[assignment]
    _load_image_processor = _load_video_processor = False  # type: ignore[assignment]
    model: SpamForPhoneSegmentation

    def __init__(self, model: Any, *, tuned: bool = True, **kwargs: Any) -> None:
        if not isinstance(model, SpamForPhoneSegmentation):
            raise PhonoscopeError(
                f"Phone recognition needs a SPAM model, not {type(model).__name__}."
            )
        self.tuned = tuned
        kwargs.pop("local_files_only", None)  # `pipeline` has used it, but passes it on
        super().__init__(model.eval(), **kwargs)
        # Exporting and compiling happen now, so that the first call is as quick as any other.
        recognizer = self.recognizer
        scores = recognizer.score(make_request(np.zeros(WARM_UP_SAMPLES), Options()))
        recognizer.decoder.recognize(scores[0])

    @cached_property
    def recognizer(self) -> Recognizer:
        options = self._preprocess_params["options"]
        return recognizer_for(self.model, tuned=self.tuned, options=options)

    def __getstate__(self) -> dict[str, Any]:
        """Without the runtime, so that `datasets.map` can hash a pipeline and share it out."""
        return {name: value for name, value in vars(self).items() if name != "recognizer"}

    def __call__(self, inputs: Any, *, num_workers: int | None = None, **options: Any) -> Any:  # type: ignore[override]
        """A result for one input, a list for a collection, and an iterator for an iterator."""
        if is_one_input(inputs):
            return self([inputs], **options)[0]
        results = map(raised, self.stream(inputs, **options))
        return results if isinstance(inputs, Iterator) else list(results)

    def stream(self, inputs: Iterable[Any], **options: Any) -> Iterator[Result | PhonoscopeError]:
        """See `Recognizer.stream`."""
        return self.recognizer.stream(inputs, **{"batch_size": self._batch_size} | options)

    def align_corpus(self, inputs: Iterable[Any], **options: Any) -> tuple[Lexicon, Iterator[Any]]:
        """See `Recognizer.align_corpus`."""
        return self.recognizer.align_corpus(inputs, **{"batch_size": self._batch_size} | options)

    def live(
        self, blocks: Iterable[Any], sampling_rate: int = SAMPLE_RATE, **options: Any
    ) -> Iterator[Chunk]:
        """See `Recognizer.live`."""
        return self.recognizer.live(blocks, sampling_rate, **options)

    def listen(self, sampling_rate: int = SAMPLE_RATE, **options: Any) -> Listener:
        """See `Recognizer.listen`."""
        return self.recognizer.listen(sampling_rate, **options)

    def pitch_range(self, inputs: Iterable[Any], **options: Any) -> tuple[float, float] | None:
        """See `Recognizer.pitch_range`."""
        return self.recognizer.pitch_range(inputs, **options)

    def assess(self, audio: Any, phones: str | list[str] | None = None, **options: Any) -> Any:
        """See `Recognizer.assess`."""
        return self.recognizer.assess(audio, phones, **options)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], ...]:
        return {"options": Options().updated(options)}, {}, {}

    def preprocess(self, audio: Any, *, options: Options) -> Request:  # type: ignore[override]
        return make_request(audio, options)

    def _forward(self, request: Request) -> tuple[list[FrameScores], Request]:  # type: ignore[override]
        return self.recognizer.score(request), request

    def postprocess(self, scored: tuple[list[FrameScores], Request]) -> Result:  # type: ignore[override]
        return self.recognizer.decode(*scored)


def is_one_input(inputs: Any) -> bool:
    single = str | bytes | bytearray | memoryview | os.PathLike | Mapping | io.IOBase
    if isinstance(inputs, single) or hasattr(inputs, "read") or hasattr(inputs, "get_all_samples"):
        return True
    if isinstance(inputs, list | tuple):
        return bool(inputs) and isinstance(inputs[0], Real)
    if hasattr(inputs, "dtype"):  # an array of samples, unless it is a column of paths
        return getattr(inputs.dtype, "kind", "f") not in "OUS"
    return not isinstance(inputs, Iterable) and not hasattr(inputs, "__getitem__")
