"""Segments as the pipeline's results."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from textwrap import shorten
from typing import Any

import numpy as np

from phonoscope.annotation import Chunk, Segment, to_chunks
from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.alignment.transcripts import Timed
from phonoscope.recognition.clock import FRAME_SECONDS
from phonoscope.recognition.frame_scores import FrameScores, sigmoid

Result = dict[str, Any]

SHORTEST_PAUSE_SECONDS = 0.2  # between one turn and the next


def phones_result(phones: Sequence[Segment]) -> Result:
    return {"text": " ".join(phone.text for phone in phones), "chunks": to_chunks(phones)}


def timed_result(timed: Timed, *, as_phones: bool = True) -> Result:
    """Unless `as_phones`, the text is that of the phrases, if there are any."""
    result = phones_result(timed.phones) | (
        {"words": to_chunks(timed.words)} if timed.words else {}
    )
    if timed.phrases:
        result["phrases"] = to_chunks(timed.phrases)
        result["text"] = result["text"] if as_phones else " ".join(p.text for p in timed.phrases)
    return result


def spelled_result(channels: Mapping[int, Timed], *, as_phones: bool) -> Result:
    spoken = {number: timed for number, timed in channels.items() if timed.phrases}
    each = [{"channel": n} | timed_result(t, as_phones=as_phones) for n, t in spoken.items()]
    result = timed_result(_timed_floor([*spoken.values()]), as_phones=as_phones)
    return result | ({"channels": each} if len(each) > 1 else {})


def text_result(timed: Timed) -> Result:
    found = phones_result(timed.phones) | {"words": to_chunks(timed.words)}
    return found | {"utterances": _utterances(timed), "unknown": timed.unknown}


def channels_result(channels: Mapping[int, Sequence[Segment]]) -> Result:
    """Each channel's own phones, and as `chunks` those of whoever holds the floor."""
    spoken = {number: phones for number, phones in channels.items() if phones}
    each = [{"channel": number} | phones_result(phones) for number, phones in spoken.items()]
    return phones_result(_floor(spoken.values())) | ({"channels": each} if len(each) > 1 else {})


def tiers_result(tiers: Sequence[tuple[str, Timed]], *, aligned: bool, as_phones: bool) -> Result:
    """Each tier's own phones and words, and beside them those of whoever holds the floor."""
    result = timed_result(_timed_floor([t for _, t in tiers]), as_phones=as_phones)
    result["tiers"] = [{"tier": n} | timed_result(t, as_phones=as_phones) for n, t in tiers]
    result["utterances"] = [u | {"tier": name} for name, t in tiers for u in _utterances(t)]
    return result | ({"unknown": [w for _, t in tiers for w in t.unknown]} if aligned else {})


def activations_result(scores: Sequence[FrameScores], channels: Sequence[str]) -> Result:
    """Of several channels of audio, each frame is that of the one that is least silent."""
    maps = np.stack([each.activations.reshape(-1, len(channels)) for each in scores])
    values = sigmoid(maps[maps[..., 0].argmin(0), np.arange(maps.shape[1])])
    times = np.minimum((np.arange(len(values)) + 0.5) * FRAME_SECONDS, scores[0].duration)
    return {"activations": {"values": values, "channels": list(channels), "times": times}}


def speakers_of(result: Mapping[str, Any]) -> list[Any]:
    """The part of a result for each of its tiers or channels, or else the whole."""
    return result.get("tiers") or result.get("channels") or [result]


def warn_of_misfits(name: str, result: Result) -> None:
    for utterance in result.get("utterances", ()):
        text, note = shorten(utterance["text"], 50, placeholder="..."), utterance["note"]
        if text and note:
            outcome = "may be misplaced" if utterance["aligned"] else "is left unaligned"
            where = "" if name in note else f" in {name}, at {utterance['timestamp'][0]:.2f} s"
            warnings.warn(f"{text!r} {outcome}{where}: {note.rstrip('.')}.", stacklevel=2)


def raised(outcome: Any) -> Any:
    """An item of a stream, unless it is an error."""
    if isinstance(outcome, PhonoscopeError):
        raise outcome
    return outcome


def _utterances(timed: Timed) -> list[Chunk]:
    chunks = to_chunks(each.segment for each in timed.utterances)
    return [
        chunk | {"aligned": each.is_aligned, "note": each.note}
        for chunk, each in zip(chunks, timed.utterances, strict=True)
    ]


def _timed_floor(speakers: Sequence[Timed]) -> Timed:
    phones, words = _floor(t.phones for t in speakers), _floor(t.words for t in speakers)
    return Timed(phones, words, phrases=_floor(t.phrases for t in speakers))


def _floor(speakers: Iterable[Sequence[Segment]]) -> list[Segment]:
    """Where turns overlap, the one that began first goes on."""
    floor: list[Segment] = []
    for turn in sorted((turn for each in speakers if each for turn in _turns(each)), key=_start):
        floor += [segment for segment in turn if not floor or segment.start >= floor[-1].end]
    return floor


def _turns(phones: Sequence[Segment]) -> Iterator[Sequence[Segment]]:
    first = 0
    for index in range(1, len(phones)):
        if phones[index].start - phones[index - 1].end >= SHORTEST_PAUSE_SECONDS:
            yield phones[first:index]
            first = index
    yield phones[first:]


def _start(turn: Sequence[Segment]) -> float:
    return turn[0].start
