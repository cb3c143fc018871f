"""What the phone symbols of a user's dictionary or spelling table stand for."""

from collections.abc import Iterable

from phonoscope.phonology import normalize
from phonoscope.phonology.arpabet import looks_like_arpabet
from phonoscope.phonology.notations import is_readable, is_silence
from phonoscope.text.g2p.entries import Entry, plain
from phonoscope.text.g2p.letters import guess, latin_graphemes
from phonoscope.text.g2p.pronunciations import Part, Phone, Variant, Variants, in_sequence, merged

_MOST_GUESSES = 4


class Symbols:
    """IPA, ARPAbet or X-SAMPA. Symbols of the user's own invention are read as letters."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        used = {symbol for entry in entries for symbol in entry.symbols if not is_silence(symbol)}
        self._notation = "arpabet" if looks_like_arpabet(used) else "ipa"
        self._is_standard = all(is_readable(symbol, self._notation) for symbol in used)
        self._phones: dict[str, Phone] = {}

    def variants(self, entries: Iterable[Entry]) -> Variants:
        return merged(
            Variant(
                tuple(self._phone(s) for s in each.symbols if not is_silence(s)), each.probability
            )
            for each in entries
        )

    def _phone(self, symbol: str) -> Phone:
        if symbol not in self._phones:
            self._phones[symbol] = Phone(symbol, tuple(dict.fromkeys(self._sounds(symbol))))
        return self._phones[symbol]

    def _sounds(self, symbol: str) -> list[str]:
        notations = [n for n in (self._notation, "xsampa") if is_readable(symbol, n)]
        sounds = [normalize(symbol, notation) for notation in notations[:1]]
        # Plain letters, such as sh or y, are valid IPA even where they are not meant as IPA.
        is_plain = symbol.isascii() and symbol.isalpha() and self._notation == "ipa"
        is_doubtful = is_plain and (len(symbol) > 1 or not self._is_standard)
        if self._notation in notations and not is_doubtful:
            return sounds
        parts = [Part(each, guess(each)) for each in latin_graphemes().split(plain(symbol))]
        guesses = (each.phones for each in in_sequence(parts, _MOST_GUESSES) if each.phones)
        return sounds + [normalize("".join(phone.label for phone in each)) for each in guesses]
