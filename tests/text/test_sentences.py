import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phonoscope import PhonoscopeError, SparcleTokenizer
from phonoscope.text.reading.initials import with_letter_names
from phonoscope.text.reading.phonemes import PHONEMES, pronounce
from phonoscope.text.reading.sentences import MOST_CHARACTERS, Gap, Sentence

SIGNS = {Gap.NONE: " ", Gap.PAUSE: ",", Gap.STOP: ".", Gap.QUESTION: "?"}


def phrasing(text):
    whole = Sentence.parse(SparcleTokenizer().normalize(text), has_initials=False)
    parts = [whole.part(*span) for span in whole.spans()]
    return [
        "".join(word + SIGNS[gap] for word, gap in zip(part.words, part.gaps[1:], strict=True))
        for part in parts
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hello", ["HELLO."]),
        ("Yes; but why? No idea!", ["YES,BUT WHY?", "NO IDEA."]),
        ("A well-known “fact” (sadly) — see?", ["A WELL KNOWN FACT,SADLY,SEE?"]),
        ("Dr. J. Smith paid $2.", ["DOCTOR J SMITH PAID TWO DOLLARS."]),
        ("Plan B. Call me.", ["PLAN B.", "CALL ME."]),
        ("So do I. He won't.", ["SO DO I.", "HE WON'T."]),
    ],
)
def test_punctuation_becomes_phrasing(text, expected):
    assert phrasing(text) == expected


def test_initials_are_said_by_name():
    said = with_letter_names(Sentence.parse("HMM, THE GYM'S TV?"))
    assert said.words == ("HMM", "THE", "GYM'S", "TEA", "VEE")
    assert said.gaps == (Gap.STOP, Gap.PAUSE, Gap.NONE, Gap.NONE, Gap.NONE, Gap.QUESTION)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("The U.S.A. and the UK's", "THE YOU ESS EIGH AND THE YOU KAY'S"),
        ("At 9am, or 9 p.m.", "AT NINE EIGH EM OR NINE PEA EM"),
        ("Am I a fan of NASA?", "AM I A FAN OF NASA"),
        ("Tell us it is OK", "TELL US IT IS OH KAY"),
    ],
)
def test_initials_are_told_from_words(text, said):
    assert with_letter_names(Sentence.parse(SparcleTokenizer().normalize(text))).words == tuple(
        said.split()
    )


def test_a_long_sentence_is_parted_at_its_commas():
    clause = "the quick brown fox jumps over the lazy dog and runs off into the woods"
    assert phrasing(f"{clause}, {clause}.") == [f"{clause.upper()},", f"{clause.upper()}."]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 200), st.sampled_from([" ", ", ", ". ", "-"])), min_size=1)
)
def test_parts_hold_every_letter_and_fit(words):
    parts = phrasing("".join("a" * length + mark for length, mark in words))
    assert "".join(parts).count("A") == sum(length for length, _ in words)
    assert max(map(len, parts)) <= MOST_CHARACTERS


def test_words_outside_the_dictionary_are_read_from_their_parts():
    assert pronounce("KNIGHT") == ["N", "AY1", "T"]
    assert pronounce("KNIGHTFISH") == pronounce("KNIGHT") + pronounce("FISH")
    assert set(pronounce("QXZJY'")) <= set(PHONEMES)
    with pytest.raises(PhonoscopeError, match="English only"):
        pronounce("ДА")
