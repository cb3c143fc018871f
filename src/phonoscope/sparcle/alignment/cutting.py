"""Long recordings cut into a file for each sentence, which is what training reads."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from phonoscope.audio import Seconds, open_audio, write_wav
from phonoscope.backbone.cache import Shard
from phonoscope.corpora.recordings import read_transcribed
from phonoscope.corpora.samples import own_rate_blocks
from phonoscope.corpora.utterances import Utterance, usable, with_path
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, atomic_folder, cache_folder
from phonoscope.loading import load_recognizer

LONGEST_WHOLE: Seconds = 60
LONGEST_SENTENCE: Seconds = 20
PAUSE_AFTER_A_STOP, PAUSE_ALONE, MARGIN = 0.08, 1.0, 0.25
_STOP = re.compile(r"[.?!…。？！।።۔։]")

Word = Mapping[str, Any]  # one of the recogniser's


def read_sentences(corpus: PathLike, tiers: Sequence[str] = ()) -> list[Utterance]:
    """As `read_transcribed`, but each utterance is a short file. New files are in the cache."""
    found: list[Utterance] = []
    problems: list[str] = []
    for _, group in groupby(read_transcribed(corpus, tiers), key=lambda each: each.path):
        own = list(group)
        try:
            if own[0].span is None and _is_long(own[0]):
                own = _sentences(own[0], problems)
            found += _in_files(own) if own and own[0].span else own
        except PhonoscopeError as error:
            problems.append(with_path(own[0], error))
    return usable(corpus, found, problems)


def _is_long(utterance: Utterance) -> bool:
    """Opening every file of a large corpus would be slow, and a long one has a long text."""
    return (
        len(utterance.text) > LONGEST_WHOLE and open_audio(utterance.path).duration > LONGEST_WHOLE
    )


def _sentences(whole: Utterance, problems: list[str]) -> list[Utterance]:
    shard = Shard.of([whole.path], ("sentences", whole.text))
    if not shard.exists():
        with warnings.catch_warnings(action="ignore"):
            result = load_recognizer()(whole.path, text=whole.text)
        shard.write({}, {name: result[name] for name in ("words", "utterances")})
    result, duration = shard.index(), open_audio(whole.path).duration
    strays = [part["timestamp"] for part in result["utterances"] if not part["text"]]
    problems += [
        f"{whole.path}, {a:.1f} to {b:.1f} s: speech that is not in the text" for a, b in strays
    ]
    sentences = []
    for words, text, span in _split(whole.text, result["words"], strays, duration):
        if len(re.findall(r"\w+", text)) > len(
            re.findall(r"\w+", " ".join(w["text"] for w in words))
        ):
            problems.append(f"{whole.path}, at {span[0]:.1f} s: not all of {text[:50]!r} is heard")
        else:
            sentences.append(replace(whole, id=f"{whole.id} {span[0]:.2f}", text=text, span=span))
    return sentences


def _split(
    text: str, words: Sequence[Word], strays: Sequence[Sequence[Seconds]], duration: Seconds
) -> Iterator[tuple[Sequence[Word], str, tuple[Seconds, Seconds]]]:
    """At pauses after a full stop, at long ones, and at the longest within a long sentence."""
    places, cursor = [], 0
    for word in words:
        found = re.compile(rf"(?<!\w){re.escape(word['text'])}(?!\w)").search(text, cursor)
        start = found.start() if found else text.index(word["text"], cursor)
        places.append((start, cursor := start + len(word["text"])))
    starts, ends = np.array([word["timestamp"] for word in words]).T
    pauses = starts[1:] - ends[:-1]
    between = [text[a[1] : b[0]] for a, b in pairwise(places)]
    is_cut = (pauses >= PAUSE_ALONE) | [
        bool(_STOP.search(marks)) and (pause >= PAUSE_AFTER_A_STOP or marks.count(" ") > 2)
        for marks, pause in zip(between, pauses, strict=True)
    ]
    for stray, _ in strays:
        is_cut |= (ends[:-1] <= stray) & (stray < starts[1:])
    cuts = [0, *(np.flatnonzero(is_cut) + 1), len(words)]
    pending = [*pairwise(cuts)][::-1]
    while pending:
        first, end = pending.pop()
        if ends[end - 1] - starts[first] > LONGEST_SENTENCE and end - first > 1:
            middle = first + 1 + int(pauses[first : end - 1].argmax())
            pending += [(middle, end), (first, middle)]
            continue
        earliest = max(
            [
                (ends[first - 1] + starts[first]) / 2 if first else 0,
                *(b for _, b in strays if b <= starts[first]),
            ]
        )
        latest = min(
            [
                (ends[end - 1] + starts[end]) / 2 if end < len(words) else duration,
                *(a for a, _ in strays if a >= ends[end - 1]),
            ]
        )
        marks = re.match(r"\s?[^\w\s]*", text[places[end - 1][1] :])
        said = text[places[first][0] : places[end - 1][1]] + (marks[0] if marks else "")
        span = max(earliest, starts[first] - MARGIN), min(latest, ends[end - 1] + MARGIN)
        yield words[first:end], said.strip(), (round(float(span[0]), 2), round(float(span[1]), 2))


def _in_files(spans: Sequence[Utterance]) -> list[Utterance]:
    """They are parts of one recording, which is read once and never held whole."""
    path, times = spans[0].path, sorted({each.span for each in spans if each.span})
    folder = Shard.of([path], times, cache_folder("sentences")).folder

    def name(span: Any) -> str:
        return f"{path.stem[:100]} from {span[0]:.2f} to {span[1]:.2f} s.wav"

    if not folder.exists():
        recording = open_audio(path)
        rate, blocks = recording.source.rate, own_rate_blocks(recording)
        held, offset = np.zeros(0, np.float32), 0
        with atomic_folder(folder, overwrite=True) as staged:
            for span in times:
                first, end = (round(time * rate) for time in span)
                while offset + len(held) < end and (block := next(blocks, None)) is not None:
                    dropped = min(len(held), first - offset)
                    held, offset = np.concatenate([held[dropped:], block]), offset + dropped
                samples = held[first - offset : end - offset]
                write_wav(staged / name(span), samples, rate, overwrite=True)
    return [replace(each, path=folder / name(each.span), span=None) for each in spans]
