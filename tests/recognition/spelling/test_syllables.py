import random

import pytest

from phonoscope.recognition.spelling.syllables import in_parts, in_syllables, syllables_of


@pytest.mark.parametrize("text", ["ሰላም ለዓለም አዲስ", "ᐃᓄᒃᑎᑐᑦ", "ᏣᎳᎩ", "ひらかな カタカナ", "wó ta-t"])
def test_any_text_comes_back_from_its_parts(text):
    syllables, chance = syllables_of(text), random.Random(0)
    for _ in range(50):
        written = chance.choices(text, k=12)
        assert list(in_syllables(in_parts(written, syllables), syllables)) == written


def test_syllables_share_their_consonants_and_vowels():
    assert in_parts("ቱ ቲሱ", syllables_of("ቱቲሱ")) == ["t-", "-u", " ", "t-", "-i", "s-", "-u"]
    assert syllables_of("tu ту") == []


def test_parts_that_make_no_syllable_still_give_the_script():
    heard = ["-u", "t-", " ", "s-", "-i", "t-", "-u"]
    assert "".join(in_syllables(heard, syllables_of("ቱቲቲሱ"))) == "ቲ ሱቱ"
