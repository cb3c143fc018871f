"""The recogniser that the pipeline, the command line and the demo all call."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from phonoscope.annotation import Segment, to_chunks
from phonoscope.audio import Recording
from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import Transcript
from phonoscope.recognition.frame_scores import FrameScores
from phonoscope.recognition.inference.network import Network
from phonoscope.recognition.inference.streaming import Inference, Progress
from phonoscope.recognition.pronunciation.assessment import assess
from phonoscope.recognition.pronunciation.goodness import Goodness, score_pronunciation
from phonoscope.recognition.pronunciation.misfit import report_misfit
from phonoscope.recognition.request import Options, Request, make_request
from phonoscope.recognition.results import (
    Result,
    activations_result,
    channels_result,
    phones_result,
    raised,
)
from phonoscope.recognition.search.forced_alignment import Alignment, align_transcript
from phonoscope.recognition.search.hypothesis import Decoder
from phonoscope.recognition.search.peak_decoder import PeakDecoder
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder
from phonoscope.recognition.settings import Settings


class Recognizer:
    """Takes the inputs and options of `pipeline("phone-recognition")`, and gives its results.

    Attributes:
        options: Those that hold unless a call gives others.
    """

    def __init__(
        self, network: Network, settings: Settings, options: Options | None = None
    ) -> None:
        self.settings, self.options = settings, options or Options()
        self.inference = Inference(network, settings.method)
        is_paper = settings.method == "paper"
        self.decoder: Decoder = PeakDecoder(settings) if is_paper else SegmentalDecoder(settings)

    def __call__(self, audio: Any, **options: Any) -> Result:
        """The result for one input."""
        (result,) = self.stream([audio], **options)
        return raised(result)

    def stream(
        self,
        inputs: Iterable[Any],
        *,
        batch_size: int | None = None,
        progress: Progress | None = None,
        **options: Any,
    ) -> Iterator[Result | PhonoscopeError]:
        """A result for each input in order, or in its place the error that it caused.

        `progress` is told the seconds of audio just done. `batch_size` counts windows on a GPU.
        """
        if batch_size is not None and not (isinstance(batch_size, int) and batch_size > 0):
            raise PhonoscopeError(f"batch_size must be a whole number above 0, not {batch_size!r}.")
        common = self.options.updated(options)
        waiting: deque[Request | None] = deque()

        def recordings() -> Iterator[Recording | PhonoscopeError]:
            for audio in inputs:
                try:
                    request = make_request(audio, common)
                except PhonoscopeError as error:
                    waiting.append(None)
                    yield error
                else:
                    waiting.append(request)
                    yield from request.recordings

        def finish(first: FrameScores | PhonoscopeError) -> Result | PhonoscopeError:
            request = waiting.popleft()
            found = [first, *islice(scored, len(request.recordings) - 1 if request else 0)]
            try:
                return self.decode([*map(raised, found)], request)  # type: ignore[arg-type]
            except PhonoscopeError as error:
                return error

        scored = self.inference(recordings(), batch_size=batch_size, progress=progress)
        return _closing(map(finish, scored), scored)

    def assess(self, audio: Any, phones: str | list[str], **options: Any) -> Result:
        """For each expected phone, what was heard and which features differ.

        Chunks gain `heard` (empty if the phone was left out), `correct`, `features` and `comment`.
        `"insertions"` lists the phones that were said but not expected. With `inventory` or
        `language`, every contrast among those phones counts, however fine.
        """
        asked = self.options.updated({**options, "phones": "" if phones is None else phones})
        request = make_request(audio, asked)
        (scores,), asked = self.score(request), request.options
        assert asked.transcript
        judged = self._judged(scores, asked.transcript, asked.contrasts)
        result = assess(asked.transcript, *judged, asked.contrasts or {})
        return result | self._activations([scores], asked)

    def score(self, request: Request) -> list[FrameScores]:
        return [*map(raised, self.inference(request.recordings))]

    def decode(self, scores: Sequence[FrameScores], request: Request) -> Result:
        """`scores` are those of the request's recordings."""
        options = request.options
        if options.transcript:
            result = self._aligned(scores[0], options.transcript)
        elif speakers := request.speakers:
            channels = {
                number: [p for p in self._recognized(each, options) if owns(p.start, p.end)]
                for (number, owns), each in zip(speakers.items(), scores, strict=True)
            }
            result = channels_result(channels)
        else:
            result = phones_result(self._recognized(scores[0], options))
        return result | self._activations(scores, options)

    def _recognized(self, scores: FrameScores, options: Options) -> list[Segment]:
        if not len(scores.activations):
            return []
        spellings = options.inventory or {}
        hypothesis = self.decoder.recognize(
            scores, inventory=tuple(spellings) or None, boundaries=options.boundaries
        )
        return hypothesis.spelled(spellings).segments(self.settings.calibration)

    def _aligned(self, scores: FrameScores, transcript: Transcript) -> Result:
        alignment, goodness, heard = self._judged(scores, transcript)
        report_misfit(scores.name, alignment, goodness, heard)
        phones = goodness.phones(alignment, transcript.tokens)
        words = [
            Segment("".join(transcript.tokens[first:end]), phones[first].start, phones[end - 1].end)
            for first, end in transcript.words
        ]
        return phones_result(phones) | ({"words": to_chunks(words)} if words else {})

    def _judged(
        self, scores: FrameScores, transcript: Transcript, inventory: Iterable[str] | None = None
    ) -> tuple[Alignment, Goodness, list[Segment]]:
        """The transcript aligned and scored, and what free recognition hears beside it."""
        decoder, rivals = self.decoder, tuple(inventory or ()) or None
        if not isinstance(decoder, SegmentalDecoder):
            raise PhonoscopeError(
                "The paper's method cannot align or assess. Use the default model, or fit one "
                "with --method learned."
            )
        alignment = align_transcript(decoder, scores, transcript)
        heard = decoder.recognize(scores, inventory=rivals).segments(self.settings.calibration)
        return alignment, score_pronunciation(decoder, scores, alignment, rivals), heard

    def _activations(self, scores: Sequence[FrameScores], options: Options) -> Result:
        wanted = options.return_activations
        return activations_result(scores, self.settings.channels) if wanted else {}


def _closing(results: Iterator[Any], source: Any) -> Iterator[Any]:
    """Abandoning the results stops the threads of the generator that they come from."""
    try:
        yield from results
    finally:
        source.close()
