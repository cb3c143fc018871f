"""The phones of a corpus as they are written, each with its speaker, word and neighbours."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from phonoscope.annotation import SUFFIXES, Annotation, Segment, Tier, read_annotation
from phonoscope.annotation.phones import TOUCHING_SECONDS, phone_tiers
from phonoscope.annotation.segment import text_around
from phonoscope.annotation.tiers import PHONES, TEXT, TONES, WORDS
from phonoscope.annotation.trigraphs import expand_trigraphs
from phonoscope.audio import Recording, open_audio
from phonoscope.corpora.pairing import pair_files
from phonoscope.corpora.rivals import current_labels
from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import is_silence, normalize
from phonoscope.phonology.arpabet import looks_like_arpabet
from phonoscope.phonology.notations import is_readable
from phonoscope.recognition.references import refuse_overhang


@dataclass(frozen=True)
class Token:
    """`ipa` is empty if the label cannot be read. A neighbour is empty at a pause."""

    phone: Segment
    ipa: str
    word: str
    tone: str
    previous: str
    following: str


@dataclass(frozen=True)
class Speech:
    """One speaker's phones in one recording."""

    file: str
    speaker: str
    recording: Recording
    tokens: list[Token]


def read_speech(folder: Path, *, tier: str | int | None, notation: str) -> list[Speech]:
    """A speaker is named by the tier, as in `Ada - phones`, or else by the recording's folder."""

    def holds_phones(path: Path) -> bool:
        with suppress(PhonoscopeError):
            annotation = read_annotation(path)
            first, *_ = phone_tiers(path, annotation, tier=tier, notation=notation)
            # A draft's phones are older than its corrected text.
            return first.name != PHONES or all(each.name != TEXT for each in annotation.tiers)
        return False

    # A transcript beside a recording yields to its aligned copy. With no copy, its fault is named.
    suffixes, found = list(SUFFIXES.values()), []
    pairs = dict(
        pair_files(folder, suffixes).pairs + pair_files(folder, suffixes, holds_phones).pairs
    )
    for audio, paths in pairs.items():
        read = partial(_speakers, folder, audio, tier=tier, notation=notation)
        found += current_labels(audio, paths, read, lambda each: [t.phone for t in each.tokens])[1]
    if not any(each.tokens for each in found):
        raise PhonoscopeError(
            f"{folder} holds no labelled phones. Each recording needs a file of its name, such as "
            "a TextGrid, beside it or at the same place in a folder beside its own."
        )
    return found


def _speakers(
    folder: Path,
    audio: Path,
    path: Path,
    annotation: Annotation,
    *,
    tier: str | int | None,
    notation: str,
) -> list[Speech]:
    tiers, found = {each.name.casefold(): each for each in annotation.tiers}, []
    for phones in phone_tiers(path, annotation, tier=tier, notation=notation):
        named, _, name = phones.name.rpartition(" - ")
        words, tones = (
            tiers.get(phones.name.casefold().replace(PHONES, kind))
            if PHONES in name.casefold()
            else tiers.get(kind)
            for kind in (WORDS, TONES)
        )
        home = Path(os.path.abspath(audio)).parent.name  # noqa: PTH100 (keeps links)
        speaker = f"{home} {named}" if phones.channel else phones.speaker or named or home
        tokens = list(_tokens(phones, words, tones, notation))
        recording = open_audio(audio, channel=phones.channel)
        refuse_overhang(recording, max((each.phone.end for each in tokens), default=0))
        found.append(Speech(audio.relative_to(folder).as_posix(), speaker, recording, tokens))
    return found


def _tokens(phones: Tier, words: Tier | None, tones: Tier | None, notation: str) -> Iterator[Token]:
    if notation == "ipa" and looks_like_arpabet({e.text.strip() for e in phones.entries} - {""}):
        notation = "arpabet"
    spoken = [each for each in phones.entries if not is_silence(each.text, notation)]
    for index, phone in enumerate(spoken):
        text = expand_trigraphs(phone.text) if notation == "ipa" else phone.text
        before, after = spoken[max(0, index - 1) : index], spoken[index + 1 : index + 2]
        yield Token(
            phone,
            normalize(text, notation) if is_readable(text, notation) else "",
            text_around(phone, words.entries) if words else "",
            text_around(phone, tones.entries) if tones else "",
            "".join(each.text for each in before if phone.start - each.end < TOUCHING_SECONDS),
            "".join(each.text for each in after if each.start - phone.end < TOUCHING_SECONDS),
        )
