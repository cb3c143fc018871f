"""The recogniser that the pipeline, the command line and the demo all call."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, islice, tee
from numbers import Real
from typing import Any

from phonoscope.acoustics.tones import PitchRange, pitch_range
from phonoscope.annotation import Chunk, Segment
from phonoscope.audio import SAMPLE_RATE, Recording, Samples
from phonoscope.errors import PhonoscopeError, naming
from phonoscope.phonology import parse_transcript
from phonoscope.recognition.alignment.letter_learning import MOST_SECONDS, learn_letters
from phonoscope.recognition.alignment.transcripts import Timed, time_phones, time_text
from phonoscope.recognition.frame_scores import FrameScores
from phonoscope.recognition.inference.blas import one_blas_thread
from phonoscope.recognition.inference.network import Network
from phonoscope.recognition.inference.streaming import Inference
from phonoscope.recognition.live import Listener
from phonoscope.recognition.pronunciation.assessment import assess
from phonoscope.recognition.pronunciation.english import could_be_english
from phonoscope.recognition.pronunciation.expected import Expected
from phonoscope.recognition.pronunciation.goodness import score_labelled
from phonoscope.recognition.request import TEXT, Options, Request, make_request
from phonoscope.recognition.results import (
    Result,
    activations_result,
    channels_result,
    phones_result,
    raised,
    spelled_result,
    text_result,
    tiers_result,
    timed_result,
    warn_of_misfits,
)
from phonoscope.recognition.search.hypothesis import Decoder
from phonoscope.recognition.search.peak_decoder import PeakDecoder
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder
from phonoscope.recognition.settings import Settings
from phonoscope.recognition.spelling.speller import Speller
from phonoscope.recognition.tiers import excerpts, scores_for, time_tier
from phonoscope.recognition.tones import rime_pitches, with_tones
from phonoscope.text.g2p import Lexicon

Outcome = Result | PhonoscopeError
Scored = tuple[list[FrameScores], Request] | PhonoscopeError

LIVE_OPTIONS = ("inventory", "language", "notation")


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
        self._speller = None
        if settings.writing:
            grams = settings.phone_weights["grams"]
            self._speller = Speller(settings.writing, grams, self._aligner)

    def __call__(self, audio: Any, **options: Any) -> Result:
        """The result for one input."""
        (result,) = self.stream([audio], **options)
        return raised(result)

    def stream(self, inputs: Iterable[Any], **options: Any) -> Iterator[Outcome]:
        """A result for each input in order, or in its place the error that it caused.

        Beside the options, `progress` is told the seconds of audio just done, and `batch_size`
        counts windows on a GPU.
        """
        scored = self._scored(inputs, **options)
        return self._decoded(scored, scored)

    def align_corpus(
        self, inputs: Iterable[Any], **options: Any
    ) -> tuple[Lexicon, Iterator[Outcome]]:
        """As `stream`, for texts in one spelling, whose letters are learned from them together.

        The lexicon's `learned` is the table that was learned, if one was needed.
        """
        options = {**options, "notation": TEXT}
        lexicon = self._options(**options).lexicon
        scored, head, seconds = self._scored(inputs, **options), deque[Scored](), 0.0
        utterances: list[tuple[FrameScores, str]] = []
        while lexicon.is_guessing and seconds < MOST_SECONDS and (each := next(scored, None)):
            head.append(each)
            if not isinstance(each, PhonoscopeError):
                utterances += _utterances(*each)
                seconds += each[1].recording.duration
        lexicon = self._learned(lexicon, utterances)
        waiting = (head.popleft() for _ in range(len(head)))
        return lexicon, self._decoded(chain(waiting, scored), scored, lexicon)

    def assess(self, audio: Any, phones: str | list[str] | None = None, **options: Any) -> Any:
        """How well `phones`, or the `text`, were pronounced. A list of inputs gives a list.

        The result, its `words` and its `chunks` each have a `score`. Chunks also have `correct`,
        `heard` (empty if the phone was left out), `features`, `comment`, `word` and `feedback`.
        """
        options |= {"phones": phones, "assess": True}
        if isinstance(audio, list) and audio and not isinstance(audio[0], Real):
            return [*map(raised, self.stream(audio, **options))]
        return self(audio, **options)

    def pitch_range(self, inputs: Iterable[Any], **options: Any) -> PitchRange | None:
        """For `tones=`, from recordings that are all of one speaker. Bad ones are passed over."""
        tracks: list[Any] = []
        for each in self._scored(inputs, **options):
            if not isinstance(each, PhonoscopeError):
                scores, request = each
                result = phones_result(self._recognized(scores[0], Options()))
                tracks += rime_pitches(result, request.recordings[0]).values()
        return pitch_range(tracks)

    def judge(
        self, labelled: Iterable[tuple[Recording, Sequence[Segment]]]
    ) -> Iterator[list[float | None]]:
        """For phones with times, the probability that each was said, or None if it has no label."""
        recordings, phones = tee(labelled)
        heard = self.inference(recording for recording, _ in recordings)
        for scores, (_, own) in zip(heard, phones, strict=True):
            with one_blas_thread():
                found = score_labelled(self._aligner, raised(scores), own)
            yield found

    def live(
        self, blocks: Iterable[Any], sampling_rate: int = SAMPLE_RATE, **options: Any
    ) -> Iterator[Chunk]:
        """Each chunk once, as soon as it is final, from arrays of samples as they arrive."""
        listener = self.listen(sampling_rate, **options)

        def chunks() -> Iterator[Chunk]:
            for block in blocks:
                yield from listener.feed(block)
            yield from listener.finish()

        return chunks()

    def listen(self, sampling_rate: int = SAMPLE_RATE, **options: Any) -> Listener:
        """`live`, for a caller that is handed the blocks. It takes an inventory or a language."""
        if others := [name for name in options if name not in LIVE_OPTIONS]:
            raise PhonoscopeError(f"Live input takes {', '.join(LIVE_OPTIONS)}, not {others[0]!r}.")
        asked = self.options.updated(options)
        asked = Options(inventory=asked.inventory, language=asked.language)
        asked.phones(allophones=True)  # an unknown language is refused before anyone speaks

        def recognize(samples: Samples) -> list[Segment]:
            return self._recognized(self.inference.window(samples - samples.mean()), asked)

        return Listener(recognize, sampling_rate)

    def score(self, request: Request) -> list[FrameScores]:
        return [
            *map(raised, self.inference(request.recordings, for_assessing=request.options.assess))
        ]

    @one_blas_thread()
    def decode(
        self, scores: Sequence[FrameScores], request: Request, lexicon: Lexicon | None = None
    ) -> Result:
        """`scores` are the request's recordings'. Without a `lexicon`, they alone make one."""
        options = request.options
        if options.is_text and lexicon is None:
            lexicon = self._learned(options.lexicon, _utterances(scores, request))
        if options.assess:
            result = self._assessed(scores[0], options, lexicon)
        elif tiers := options.tiers or options.within:
            work = partial(self._utterance, options=options, lexicon=lexicon)
            found = [(t.name, time_tier(t, scores_for(t, scores, request), work)) for t in tiers]
            result = tiers_result(found, aligned=bool(options.tiers), as_phones=self._writes_phones)
        elif options.text is not None and lexicon:
            result = text_result(time_text(self._aligner, scores[0], options.text, lexicon))
        elif options.transcript:
            result = timed_result(time_phones(self._aligner, scores[0], options.transcript))
        elif speller := self._speller_for(options):
            heard = zip(
                request.speakers or [0], request.speakers.values() or [None], scores, strict=True
            )
            spelled = {number: speller.transcribe(each, owns) for number, owns, each in heard}
            result = spelled_result(spelled, as_phones=self._writes_phones)
        elif speakers := request.speakers:
            channels = {
                number: [p for p in self._recognized(each, options) if owns(p.start, p.end)]
                for (number, owns), each in zip(speakers.items(), scores, strict=True)
            }
            result = channels_result(channels)
        else:
            result = phones_result(self._recognized(scores[0], options))
        warn_of_misfits(request.recording.name, result)
        if options.tones:
            given = None if options.tones is True else options.tones
            written = options.notation if options.notation != TEXT else "ipa"
            result = with_tones(result, request.recording, given, written)
        return result | self._activations(scores, options)

    @property
    def _writes_phones(self) -> bool:
        return not self.settings.writing or self.settings.writing.is_phonetic

    @property
    def _aligner(self) -> SegmentalDecoder:
        if not isinstance(self.decoder, SegmentalDecoder):
            raise PhonoscopeError(
                "The paper's method cannot align or assess. Use the default model, or fit one "
                "with --method learned."
            )
        return self.decoder

    def _speller_for(self, options: Options) -> Speller | None:
        """Whoever names phones or their boundaries wants phones."""
        wants_phones = options.inventory or options.language or options.boundaries is not None
        return None if wants_phones else self._speller

    def _options(self, *, batch_size: Any = None, progress: Any = None, **given: Any) -> Options:
        if batch_size is not None and not (isinstance(batch_size, int) and batch_size > 0):
            raise PhonoscopeError(f"batch_size must be a whole number above 0, not {batch_size!r}.")
        return self.options.updated(given)

    def _scored(self, inputs: Iterable[Any], **options: Any) -> Generator[Scored, None, None]:
        common = self._options(**options)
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

        def paired(scores: Generator[Any, None, None]) -> Generator[Scored, None, None]:
            with closing(scores):  # abandoning the results stops the threads that make them
                for first in scores:
                    request = waiting.popleft()
                    found = [first, *islice(scores, len(request.recordings) - 1 if request else 0)]
                    errors = (each for each in found if isinstance(each, PhonoscopeError))
                    yield next(errors, (found, request))  # type: ignore[misc]

        running = {name: options.get(name) for name in ("batch_size", "progress")}
        return paired(self.inference(recordings(), for_assessing=common.assess, **running))

    def _decoded(
        self, scored: Iterable[Scored], source: Any, lexicon: Lexicon | None = None
    ) -> Iterator[Outcome]:
        with closing(source):
            for each in scored:
                try:
                    scores, request = raised(each)
                    outcome: Outcome = self.decode(scores, request, lexicon)
                except PhonoscopeError as error:
                    outcome = error
                yield outcome

    def _learned(self, lexicon: Lexicon, utterances: list[tuple[FrameScores, str]]) -> Lexicon:
        decoder, lexicon = self._aligner, lexicon.for_texts([text for _, text in utterances])
        return learn_letters(decoder, lexicon, utterances) if lexicon.is_guessing else lexicon

    def _assessed(self, scores: FrameScores, options: Options, lexicon: Lexicon | None) -> Result:
        if options.tiers:  # what they say is one reading
            entries = sorted((e for t in options.tiers for e in t.entries), key=lambda e: e.start)
            said = (" " if lexicon else " | ").join(e.text for e in entries if e.text.strip())
            options = replace(options, tiers=None).updated({"text" if lexicon else "phones": said})
        if options.text is not None and lexicon:
            expected = Expected.of_text(self._aligner, scores, options.text, lexicon)
            rivals, is_english = options.inventory or {}, lexicon.is_english
        elif transcript := options.transcript:
            expected, rivals = Expected.of_phones(transcript), options.phones(allophones=False)
            is_english = could_be_english([*transcript.phones, *(options.inventory or ())])
            is_english = options.lexicon.is_english if options.language else is_english
        else:
            raise PhonoscopeError(f"To assess {scores.name}, give its text or its phones.")
        return assess(self._aligner, scores, expected, rivals, is_english=is_english)

    def _utterance(
        self, scores: FrameScores, text: str, *, options: Options, lexicon: Lexicon | None
    ) -> Timed:
        if options.within and (speller := self._speller_for(options)):
            return speller.transcribe(scores)
        if options.within:
            return Timed(self._recognized(scores, options))
        if lexicon:
            is_spoken = bool(lexicon.words(text))  # not so for a row of dots
            return time_text(self._aligner, scores, text, lexicon) if is_spoken else Timed()
        with naming(scores.name):
            transcript = parse_transcript(text, options.notation)
        return time_phones(self._aligner, scores, transcript)

    @one_blas_thread()
    def _recognized(self, scores: FrameScores, options: Options) -> list[Segment]:
        spellings = options.phones(allophones=True)
        if not len(scores.activations):
            return []
        hypothesis = self.decoder.recognize(
            scores, inventory=tuple(spellings) or None, boundaries=options.boundaries
        )
        return hypothesis.spelled(spellings).segments(self.settings.calibration)

    def _activations(self, scores: Sequence[FrameScores], options: Options) -> Result:
        wanted = options.return_activations
        return activations_result(scores, self.settings.channels) if wanted else {}


def _utterances(scores: Sequence[FrameScores], request: Request) -> list[tuple[FrameScores, str]]:
    options = request.options
    return [
        (excerpt, entry.text)
        for tier in options.tiers or ()
        for entry, excerpt, _ in excerpts(tier, scores_for(tier, scores, request))
    ] + ([] if options.text is None else [(scores[0], options.text)])
