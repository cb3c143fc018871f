"""The phones that the text-only corpora should hold, from their spelling. Needs espeak-ng."""

import csv
import re
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from phonoscope.corpora.librispeech import read_librispeech
from phonoscope.corpora.vctk import read_vctk
from phonoscope.phonology import normalize, segments, without_tone
from phonoscope.phonology.notations import is_readable
from phonoscope.text.g2p.epitran import transliterate

LOWEST_EXPERT_SCORE = 1.4
# Common Voice's locales that espeak-ng reads well, and what its odd symbols stand for.
LOCALES = {
    "as": "r.=ɽ χ=x ɾ=ɹ",
    "ca": "ʑ=ʒ ɕ=ʃ dʑ=dʒ tɕ=tʃ ɐ=ə ʊ=u ʋ=b pː=p",
    "cy": "ø=ə ʌ=ə x=χ",
    "el": "r=ɾ",
    "eo": "",
    "es": "pː=p ɛ=e",
    "et": "s^=sʲ t^=tʲ d^=tʲ ɵ=ɤ ɵː=ɤː ʎ=lʲ ɲ=nʲ b=p d=t ɡ=k a=ɑ aː=ɑː ɛ=e ɪ=i ʊ=u",
    "fa": "a=æ eː=e uː=u iː=i oː=o aː=æ ɑː=ɑ r=ɾ",
    "fi": "a=ɑ aː=ɑː ɪ=i ɪː=iː v=ʋ",
    "fr": "ə-=ə e-=e a-=a y-=y",
    "hi": "r.=ɽ c=tʃ cʰ=tʃʰ ɟ=dʒ ɟʰ=dʒʰ cː=tʃː ʌ=ə aː=a eː=e iː=i oː=o uː=u ɛː=ɛ ɔː=ɔ ẽː=ẽ",
    "hu": "ɑ=ɒ",
    "it": "ss=sː ɪ=i ʊ=u",
    "ka": "p=pʼ t=tʼ k=kʼ q=qʼ ts=tsʼ c=tʃʼ tʃ=tʃʰ",
    "lv": "aːː=aː eːː=eː",
    "or": "r.=ɽ ɟ=dʒ ɟʰ=dʒʰ l̩=ɭ",
    "pa-IN": "r.=ɽ c=tʃ cʰ=tʃʰ ɟ=dʒ ɟʰ=dʒʰ cː=tʃː ʌ=ə ɖɖ=ɖː",
    "pl": "ɲʲ=ɲ ʃ=ʂ ʒ=ʐ tʃ=ʈʂ ɔː=ɔ",
    "pt": "æ=ɐ y=i r=ɾ",
    "ru": 'y=ɨ ɭ=l ɭʲ=lʲ ʌ=ə ɑ=a u"=u ʃ=ʂ ʒ=ʐ tʃʲ=tɕ ɪ^=ɪ',
    "sv-SE": "sx=ɧ",
    "ta": "ʌ=a ʉ=ɯ ʲ=j ɹ=ɾ",
}
VOICES = {"fr": "fr-fr", "pt": "pt-br"}

# Those that Epitran reads better, likewise.
EPITRAN_LOCALES = {
    "kab": ("kab-Latn", "b=β"),
    "ky": ("kir-Cyrl", "je=e"),
    "lg": ("lug-Latn", "ᵑ=ŋ ⁿ=n ᵐ=m ʷ=w"),
    "mn": ("mon-Cyrl-bab", ""),
    "rw": ("kin-Latn", "xj=ʃ ɟ=ʒ"),
    "th": ("tha-Thai", ""),
}
ABKHAZ = """а=a б=b в=v г=ɡ ӷ=ʁ ҕ=ʁ д=d е=e жь=ʒ жә=ʒʷ ж=ʐ з=z ӡә=dʑʷ ӡ=dz и=i к=kʼ қ=kʰ ҟ=qʼ л=l
м=m н=n о=o п=pʼ ԥ=pʰ ҧ=pʰ р=r с=s т=tʼ ҭ=tʰ у=u ф=f х=χ ҳ=ħ цә=tɕʷʰ ц=tsʰ ҵә=tɕʷʼ ҵ=tsʼ ч=tʃʰ
ҷ=tʃʼ ҽ=ʈʂʰ ҿ=ʈʂʼ шь=ʃ шә=ʃʷ ш=ʂ ы=ə ҩ=ɥ џь=dʒ џ=ɖʐ ь=ʲ ә=ʷ"""


class Utterance(NamedTuple):
    """`request` holds the options that align it, and is empty if its phones are not known."""

    path: Path
    speaker: str
    request: dict


def from_common_voice(folder: Path) -> Iterator[Utterance]:
    for table in sorted(folder.glob("*/validated.tsv")):
        locale, read = table.parent.name, _reader(table.parent.name)
        with table.open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                request = _request(read(row["sentence"]))
                yield Utterance(table.parent / "clips" / row["path"], locale, request)


def from_amharic(folder: Path) -> Iterator[Utterance]:
    for path in sorted(folder.glob("*.opus")):
        words = path.with_suffix(".txt").read_text(encoding="utf-8").split()
        yield Utterance(path, "am", _request([[transliterate(word, "amh-Ethi")] for word in words]))


def _reader(locale: str):
    """From a sentence to the symbols of each of its words."""
    if locale in LOCALES:
        meant = _pairs(LOCALES[locale])
        command = ["espeak-ng", "-q", "--ipa", "--sep=_", "-v", VOICES.get(locale, locale[:2])]
        return lambda sentence: [
            [meant.get(symbol, symbol) for symbol in re.findall("[^_ˈˌ]+", word)]
            for word in subprocess.check_output(command, input=sentence, encoding="utf-8").split()
        ]
    if locale == "ab":
        spell, meant = str.lower, _pairs(ABKHAZ)
    elif locale in EPITRAN_LOCALES:
        code, corrections = EPITRAN_LOCALES[locale]
        spell, meant = partial(transliterate, mode=code), _pairs(corrections)
    else:
        return lambda sentence: []
    pattern = re.compile("|".join(meant) or "(?!)")
    return lambda sentence: [
        [pattern.sub(lambda match: meant[match[0]], spell(word))]
        for word in re.findall("[^-\\s.,;:!?'\"«»]+", sentence)
    ]


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split())


def _request(words: list[list[str]]) -> dict:
    # espeak-ng writes a switch of language in brackets, which are not readable.
    if not words or not all(is_readable(symbol) for word in words for symbol in word):
        return {}
    return {"phones": [phone for word in words for phone in [*_segments(word), "|"]]}


def _segments(word: list[str]) -> list[str]:
    """Diphthongs as two phones and doubled consonants as one, as VoxAngeles has them."""
    phones: list[str] = []
    for phone in (part for symbol in word for part in segments(without_tone(symbol))):
        if phones and phones[-1] == phone:
            phones[-1] = normalize(phone + "ː")
        else:
            phones.append(phone)
    return phones


def from_librispeech(folder: Path) -> Iterator[Utterance]:
    for each in read_librispeech(folder):
        yield Utterance(each.path, each.speaker, {"text": each.text, "language": "eng"})


def from_vctk(folder: Path) -> Iterator[Utterance]:
    """With no phones, since the dictionary is American."""
    tested = (folder / "test-utterances.txt").read_text().split()
    for each in read_vctk(folder):
        if each.id not in tested:
            yield Utterance(each.path, each.speaker, {})


def from_speechocean(folder: Path) -> Iterator[Utterance]:
    """Phones are known where the experts heard every one as more right than wrong."""
    with (folder / "metadata.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            phones = [p if p == "|" else normalize(p, "arpabet") for p in row["phones"].split()]
            is_right = min(map(float, row["scores"].split())) >= LOWEST_EXPERT_SCORE
            request = {"phones": phones} if is_right else {}
            yield Utterance(folder / row["file_name"], row["speaker"], request)
