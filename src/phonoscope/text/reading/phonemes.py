"""CMUdict pronunciations, for the text encoder that SPARCLE is meant to make unnecessary."""

from phonoscope.errors import PhonoscopeError
from phonoscope.text.g2p.cmudict import listed

SHORTEST_PART = 3
VOWELS = "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW".split()  # noqa: SIM905
CONSONANTS = "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH".split()  # noqa: SIM905
PHONEMES = [*CONSONANTS, *(vowel + stress for vowel in VOWELS for stress in "01")]
LETTER_SOUNDS = {letter: [letter] for letter in "BDFGKLMNPRSTVWZ"} | {
    "A": ["AH0"], "C": ["K"], "E": ["EH0"], "H": ["HH"], "I": ["IH0"], "J": ["JH"], "O": ["OW0"],
    "Q": ["K"], "U": ["AH0"], "X": ["K", "S"], "Y": ["IY0"], "'": [],
}  # fmt: skip


def pronounce(word: str) -> list[str]:
    """A word that the dictionary lacks is read as the longest words found in it, and letters."""
    if unknown := set(word) - set(LETTER_SOUNDS):
        raise PhonoscopeError(f"The phoneme encoder reads English only, not {min(unknown)!r}.")
    phonemes: list[str] = []
    rest = word
    while rest:
        sizes = [len(rest)] * (rest == word) + list(range(len(rest), SHORTEST_PART - 1, -1))
        size = next((size for size in sizes if listed(rest[:size].lower())), 0)
        phonemes += listed(rest[:size].lower())[0] if size else LETTER_SOUNDS[rest[0]]
        rest = rest[size or 1 :]
    return [phoneme.replace("2", "1") for phoneme in phonemes] or ["AH0"]
