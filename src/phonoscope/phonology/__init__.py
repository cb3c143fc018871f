"""Phones as people write them, turned into canonical IPA and PanPhon's features."""

from phonoscope.phonology.differences import describe_difference
from phonoscope.phonology.inventory import indistinguishable, parse_inventory
from phonoscope.phonology.ipa import UnknownPhoneError, segments, table_segments, without_tone
from phonoscope.phonology.notations import NOTATIONS, is_silence, normalize
from phonoscope.phonology.phoible import language_codes, language_inventory
from phonoscope.phonology.table import FEATURE_NAMES
from phonoscope.phonology.transcript import Transcript, parse_transcript
from phonoscope.phonology.vectors import features

__all__ = [
    "FEATURE_NAMES",
    "NOTATIONS",
    "Transcript",
    "UnknownPhoneError",
    "describe_difference",
    "features",
    "indistinguishable",
    "is_silence",
    "language_codes",
    "language_inventory",
    "normalize",
    "parse_inventory",
    "parse_transcript",
    "segments",
    "table_segments",
    "without_tone",
]
