"""From ordinary spelling to phones: dictionaries, spelling tables, rules and guesses."""

from phonoscope.text.g2p.dictionary import Dictionary
from phonoscope.text.g2p.lexicon import Lexicon
from phonoscope.text.g2p.pronunciations import SPOKEN_NOISE, Part, Phone, Variant, Word
from phonoscope.text.g2p.spelling import Spelling

__all__ = ["SPOKEN_NOISE", "Dictionary", "Lexicon", "Part", "Phone", "Spelling", "Variant", "Word"]
