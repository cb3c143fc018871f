"""Timing transcripts with Phonoscope's own recogniser, or with a CTC model of characters."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from phonoscope.audio import load_audio
from phonoscope.corpora.utterances import Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.loading import load_recognizer
from phonoscope.recognition.clock import FRAME_SECONDS
from phonoscope.sparcle.alignment.ctc import CharacterAligner
from phonoscope.sparcle.alignment.letters import letter_places
from phonoscope.sparcle.alignment.timed_text import HeardWord, TimedText
from phonoscope.text.alphabet import MARKS
from phonoscope.text.g2p import SPOKEN_NOISE
from phonoscope.text.g2p.cmudict import listed
from phonoscope.text.reading.ipa_words import STRESSES, ipa_symbols, stressed_phones
from phonoscope.training import start_accelerator

DEFAULT_ALIGNER = "phonoscope"
Aligned = TimedText | PhonoscopeError


def align_utterances(
    utterances: Sequence[Utterance],
    texts: Sequence[str],
    *,
    is_english: bool,
    aligner: str = DEFAULT_ALIGNER,
) -> Iterator[Aligned]:
    """For each utterance and its normalized text, the times or why there are none.

    The texts are in one language. Unless that is English, the sounds of its letters are learned
    from these utterances together. Only the default aligner hears phones.
    """
    if aligner != DEFAULT_ALIGNER:
        yield from _by_ctc(CharacterAligner(aligner, start_accelerator().device), utterances, texts)
        return
    inputs = (
        {"audio": each.path, "text": _bare(text)}
        for each, text in zip(utterances, texts, strict=True)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # What does not fit is reported with its file, later.
        language = "eng" if is_english else None
        _, results = load_recognizer().align_corpus(inputs, language=language)
        for text, result in zip(texts, results, strict=True):
            try:
                is_refused = isinstance(result, PhonoscopeError)
                yield result if is_refused else timed_text(text, result, is_english=is_english)  # type: ignore[misc,arg-type]
            except PhonoscopeError as error:
                yield error


def timed_text(text: str, result: Mapping[str, Any], *, is_english: bool) -> TimedText:
    """From the recogniser's `result` for `text`."""
    for part in result["utterances"]:
        if part["note"] or not part["text"]:
            raise PhonoscopeError(f"The transcript does not match the audio: {part['note']}.")
    starts, heard = np.full(len(text) + 1, np.nan), []
    bare, chunks, end = _bare(text), iter(result["chunks"]), 0
    for word in result["words"]:
        start = bare.index(word["text"], end)
        end = start + len(word["text"])
        phones = _until(chunks, word["timestamp"][1])
        labels = tuple(phone["text"] for phone in phones)
        times = [phone["timestamp"][0] for phone in phones] + [word["timestamp"][1]]
        places = np.linspace(0, len(labels), end - start + 1)
        if SPOKEN_NOISE not in labels:
            places[:-1] = letter_places(text[start:end], labels)
            symbols = _english(word["text"], labels) if is_english else [*map(ipa_symbols, labels)]
            if symbols:
                heard.append(HeardWord(start, end, "".join(symbols), _starts(symbols, times)))
        starts[start : end + 1] = np.interp(places, range(len(times)), times)
    for index in range(1, len(starts)):
        if np.isnan(starts[index]):
            starts[index] = starts[index - 1]
    first = result["words"][0]["timestamp"][0]
    return TimedText(text, _frames(np.nan_to_num(starts, nan=first)), heard)


def _bare(text: str) -> str:
    """As long as `text`, without the marks that the recogniser takes for a transcriber's notes."""
    spaced = re.sub(f"[{re.escape(MARKS)}]", " ", text)
    return "".join(each.lower()[0] for each in spaced)


def _until(chunks: Iterator[Any], end: float) -> list[Any]:
    taken = []
    for chunk in chunks:
        taken.append(chunk)
        if chunk["timestamp"][1] >= end:
            break
    return taken


def _english(word: str, labels: Sequence[str]) -> list[str]:
    """The dictionary's pronunciation that was heard, for its stress. Empty if it has none."""
    for variant in map(stressed_phones, listed(word)):
        if [each.lstrip(STRESSES) for each in variant] == [*map(ipa_symbols, labels)]:
            return variant
    return []


def _starts(symbols: Sequence[str], times: Sequence[float]) -> list[int]:
    """A phone's symbols split its time evenly, and a stress mark takes none."""
    places = []
    for number, phone in enumerate(symbols):
        size = len(phone.lstrip(STRESSES))
        places += [number + max(0, index) / size for index in range(size - len(phone), size)]
    return _frames(np.interp(places, range(len(times)), times))


def _frames(seconds: np.ndarray) -> list[int]:
    return np.round(seconds / FRAME_SECONDS).astype(int).tolist()


def _by_ctc(
    aligner: CharacterAligner, utterances: Iterable[Utterance], texts: Iterable[str]
) -> Iterator[Aligned]:
    for utterance, text in zip(utterances, texts, strict=True):
        try:
            yield TimedText(text, aligner.align(load_audio(utterance.path), text).tolist())
        except PhonoscopeError as error:
            yield error
