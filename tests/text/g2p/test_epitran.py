import random
import unicodedata
from unittest.mock import MagicMock

import pytest

from phonoscope.errors import PhonoscopeError
from phonoscope.text.g2p.epitran import rule_sets, transliterate
from phonoscope.text.numbers import spell_out


def test_every_language_is_read_as_epitran_reads_it(monkeypatch):
    epitran = pytest.importorskip("epitran.simple")
    monkeypatch.setattr("panphon.FeatureTable", MagicMock())  # slow to build, and not used for this
    rng = random.Random(0)
    for mode, rules in rule_sets().items():
        letters = [*rules["graphemes"], *rules["ignored"], *"한국어닭"]
        reference = epitran.SimpleEpitran(mode)
        for _ in range(20):
            word = unicodedata.normalize("NFC", "".join(rng.choices(letters, k=rng.randint(1, 8))))
            assert transliterate(word, mode) == reference.transliterate(word), (mode, word)


def test_numbers_are_never_read_in_a_language_whose_code_starts_alike():
    assert spell_out("21", "sr") == "dvadeset jedan"
    with pytest.raises(PhonoscopeError, match="kab"):
        spell_out("21", "kab")
