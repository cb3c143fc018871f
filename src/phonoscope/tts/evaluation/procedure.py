"""How intelligible a voice is and how like its speaker, beside real speech and the ceiling."""

import logging
import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch

from phonoscope.audio import Samples, load_audio
from phonoscope.corpora.utterances import Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike
from phonoscope.metrics.eer import equal_error_rate
from phonoscope.metrics.wer import word_error_rate
from phonoscope.sparcle.alignment import read_sentences
from phonoscope.tts.data.analysis import Analyzer, readable, report_left_out
from phonoscope.tts.data.selection import TEST_LIST, listed_for_testing, wording
from phonoscope.tts.evaluation import judges
from phonoscope.tts.parrot.backend import Parrot
from phonoscope.tts.parrot.units import without_speaker_means
from phonoscope.tts.voices import PROFILE_SIZE

logger = logging.getLogger(__name__)

USUAL_UTTERANCES = 100
REFERENCES_PER_SPEAKER = 10
LONGEST_TESTED = 25  # seconds; Whisper hears 30 at a time

Scores = dict[str, float | None]


def heard(spoken: Mapping[str, Any]) -> Samples:
    """A result of the pipeline at the 16 kHz of the judges."""
    return load_audio({"array": spoken["audio"], "sampling_rate": spoken["sampling_rate"]})


class Evaluator:
    """The judges and the material: `tested` is spoken, and compared with real `corpus` speech."""

    def __init__(
        self,
        tested: Sequence[Utterance],
        corpus: Sequence[Utterance],
        recognizer: judges.Recognizer,
        verifier: judges.Verifier | None,
    ) -> None:
        self.tested, self.recognizer, self.verifier = tested, recognizer, verifier
        by_speaker = defaultdict(list)
        for utterance in sorted(corpus, key=set(tested).__contains__):
            by_speaker[utterance.speaker].append(utterance)
        self.references = [u for us in by_speaker.values() for u in us[:REFERENCES_PER_SPEAKER]]
        self.enrolled = [verifier(load_audio(u.path)) for u in self.references] if verifier else []

    def voice_of(self, utterance: Utterance, known: Sequence[str]) -> Any:
        """The speaker's name if the model knows it, or else another recording of them."""
        if utterance.speaker in known:
            return utterance.speaker
        others = (u for u in self.references if u.speaker == utterance.speaker and u != utterance)
        return next(others, utterance).path

    def speak(self, pipe: Any) -> list[Samples]:
        voices = [self.voice_of(each, pipe.model.config.voices) for each in self.tested]
        vectors = {voice: pipe.model.embed_voice(voice) for voice in set(voices)}
        return [
            heard(pipe(each.text, forward_params={"speaker_embeddings": vectors[voice]}))
            for each, voice in zip(self.tested, voices, strict=True)
        ]

    @torch.no_grad()
    def resynthesize(self, pipe: Any) -> list[Samples]:
        """The real recordings through the model's units and vocoder."""
        model, backend = pipe.model, pipe.model.backend
        analyzer = Analyzer(model.config, pipe.tokenizer, device=model.device)
        frames, states = zip(*map(analyzer.listen, self.tested), strict=True)
        encoded = without_speaker_means(states, [each.speaker for each in self.tested])
        spoken = []
        for utterance, own, centred in zip(self.tested, frames, encoded, strict=True):
            voice = model.embed_voice(self.voice_of(utterance, model.config.voices))
            made = backend.resynthesize(
                backend.codebook(centred), own.to(voice), voice[:PROFILE_SIZE]
            )
            spoken.append(heard({"audio": made.cpu().numpy(), "sampling_rate": pipe.sampling_rate}))
        return spoken

    def score(
        self, spoken: Sequence[Samples], advance: Callable[[int], None] = lambda count: None
    ) -> Scores:
        """`wer`, `eer` and `similarity`. A corpus of one speaker has no `eer`."""
        found = [self.recognizer.words(text) for text in self.recognizer(spoken, advance)]
        wanted = [self.recognizer.words(each.text) for each in self.tested]
        return {"wer": word_error_rate(found, wanted)} | self.likeness(spoken)

    def likeness(self, spoken: Sequence[Samples]) -> Scores:
        if self.verifier is None:
            return {"eer": None, "similarity": None}
        cosines = np.inner([self.verifier(each) for each in spoken], self.enrolled)

        def agree(key: Callable[[Utterance], str]) -> np.ndarray:
            return np.array([*map(key, self.tested)])[:, None] == [*map(key, self.references)]

        same_speaker, same_words = agree(lambda each: each.speaker), agree(wording)
        genuine, impostor = (
            cosines[same_speaker & ~same_words],
            cosines[~same_speaker & ~same_words],
        )
        return {
            "eer": equal_error_rate(genuine, impostor) if genuine.size and impostor.size else None,
            "similarity": float(genuine.mean()) if genuine.size else None,
        }


def evaluate_voice(
    pipe: Any,
    corpus: PathLike,
    *,
    utterances: int | None = None,
    recognizer: str = judges.DEFAULT_RECOGNIZER,
    verifier: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """The model's scores as fractions, with those of `real` speech and of the `ceiling`.

    It speaks the corpus's `test-utterances.txt`, or without one a fixed sample of the corpus.
    """
    everything = read_sentences(corpus)
    listed = listed_for_testing(corpus, everything)
    if not listed:
        logger.warning(
            "%s has no %s, so the model may have trained on what is tested.", corpus, TEST_LIST
        )
    durations = readable(everything, pipe.tokenizer)
    candidates = [each for each in listed or everything if each in durations]
    short = [each for each in candidates if durations[each] <= LONGEST_TESTED]
    long = [
        f"{u.path} lasts over {LONGEST_TESTED} s"
        for u in candidates
        if durations[u] > LONGEST_TESTED
    ]
    report_left_out(long, len(short))
    if utterances is not None and utterances < 1:
        raise PhonoscopeError(f"At least 1 utterance must be tested, not {utterances}.")
    count = min(len(short), utterances or len(listed) or USUAL_UTTERANCES)
    tested = random.Random(0).sample(short, count)

    verifier, verify = _load_verifier(verifier)
    recognition_model = judges.Recognizer(recognizer, pipe.tokenizer.language, str(pipe.device))
    evaluator = Evaluator(tested, list(durations), recognition_model, verify)
    spoken = {"model": evaluator.speak(pipe), "real": [load_audio(each.path) for each in tested]}
    if isinstance(pipe.model.backend, Parrot):
        spoken["ceiling"] = evaluator.resynthesize(pipe)
    done = 0

    def advance(judged: int) -> None:
        nonlocal done
        done += judged
        progress(done, count * len(spoken))

    scores = {name: evaluator.score(waveforms, advance) for name, waveforms in spoken.items()}
    return (
        scores.pop("model") | {"utterances": count, "verifier": verifier, "ceiling": None} | scores
    )


def _load_verifier(named: str | None) -> tuple[str | None, judges.Verifier | None]:
    name = named or judges.RESEMBLYZER
    try:
        return name, judges.load_verifier(name)
    except PhonoscopeError as error:
        if named:
            raise
        logger.warning("No EER without `pip install --no-deps resemblyzer`. %s", error)
        return None, None
