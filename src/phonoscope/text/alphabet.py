"""The symbols that every text model reads, in the order of their ids."""

import string
from collections.abc import Iterable

PAD, SPACE = "<pad>", " "
MARKS = '.,?!;:-"()'
ENGLISH_LETTERS = "'" + string.ascii_uppercase
# Small letters are IPA, since spelling is read in capitals. These are the symbols with some data.
IPA_LETTERS = "abdefhijklmnopqrstuvwxyzæðøŋɑɔɕəɛɜɡɣɤɨɪɬɯɲɹɾʁʃʊʌʎʒʔβθʰːˈˌ˞\u0303"


def symbol_ids(letters: Iterable[str] = ENGLISH_LETTERS) -> dict[str, int]:
    """Padding is 0, and the space and the marks have the same ids in any alphabet."""
    return {symbol: index for index, symbol in enumerate([PAD, SPACE, *MARKS, *letters])}
