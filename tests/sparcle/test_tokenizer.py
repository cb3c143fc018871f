import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

from phonoscope.errors import PhonoscopeError
from phonoscope.sparcle import SparcleTokenizer

ENGLISH = SparcleTokenizer.english()


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("  Hello,\n\twor\u00adld! ", "HELLO, WORLD!"),
        ("“Don’t,” she said—‘it’s late’…", '"DON\'T," SHE SAID - "IT\'S LATE"...'),
        ("café nai\u0308ve Ørsted Straße ﬁn", "CAFE NAIVE ORSTED STRASSE FIN"),
        ("[well-known]", "(WELL-KNOWN)"),
        ("1,200.5%", "ONE THOUSAND TWO HUNDRED POINT FIVE PERCENT"),
        ("$3.50, £1 or €2m", "THREE DOLLARS FIFTY CENTS, ONE POUND OR TWO MILLION EUROS"),
        ("21st of 1984", "TWENTY FIRST OF NINETEEN EIGHTY FOUR"),
        ("the 1990s", "THE NINETEEN NINETIES"),
        ("3:05 or 4:00", "THREE OH FIVE OR FOUR O'CLOCK"),
        ("-4°C", "MINUS FOUR DEGREES CELSIUS"),
        ("2½ & 3/4", "TWO AND ONE HALF AND THREE QUARTERS"),
        ("007, .5, mp3", "ZERO ZERO SEVEN, POINT FIVE, MP THREE"),
        ("Dr. Who, Ms. Day, 5 ms ago", "DOCTOR WHO, MIZ DAY, FIVE MILLISECONDS AGO"),
        ("St. John's, No. 5 Elm St.", "SAINT JOHN'S, NUMBER FIVE ELM STREET."),
        ("1km vs. 2.5 kg etc.", "ONE KILOMETER VERSUS TWO POINT FIVE KILOGRAMS ET CETERA."),
        ("e.g. 555-1234", "FOR EXAMPLE FIVE FIVE FIVE, ONE TWO THREE FOUR"),
        ("<pad>", "LESS THAN PAD GREATER THAN"),
    ],
)
def test_text_as_people_write_it(written, read):
    assert ENGLISH.normalize(written) == read
    assert ENGLISH.convert_ids_to_tokens(ENGLISH(written)["input_ids"]) == list(read)


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "empty"), (" \n", "empty"), ("?!", "no letters"), ("да", "CYRILLIC"), ("hi 😀", "FACE")],
)
def test_nothing_is_dropped_in_silence(text, message):
    with pytest.raises(PhonoscopeError, match=message):
        ENGLISH(text)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.text() | st.text("0123456789$.,:/-'s %é"))
def test_any_text_is_refused_or_read_stably(text):
    read = None
    with contextlib.suppress(PhonoscopeError):
        read = ENGLISH.normalize(text)
    if read is not None:
        assert set(read) <= ENGLISH.get_vocab().keys()
        assert len(ENGLISH(text)["input_ids"]) == len(read)


def test_the_alphabet_comes_from_the_corpus_and_survives_saving(tmp_path):
    SparcleTokenizer.from_texts(["два ёжа", "नमस्ते।"], "ru").save_pretrained(tmp_path)
    tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    assert tokenizer.decode(tokenizer("2 Ёжа, नमस्ते।")["input_ids"]) == "ДВА ЁЖА, नमस्ते."
    with pytest.raises(PhonoscopeError, match="LATIN"):
        tokenizer("two")


@pytest.mark.parametrize("text", ["два ёжа", "saya punya dua kucing " * 30])
def test_numbers_are_not_read_in_english_for_another_language(text):
    with pytest.raises(PhonoscopeError, match="language is not set"):
        SparcleTokenizer.from_texts([text]).normalize(f"2 {text}")


def test_turkish_keeps_its_two_is_apart_when_saved(tmp_path):
    SparcleTokenizer.from_texts(["Işık kırmızı, İzmir iyi."]).save_pretrained(tmp_path)
    tokenizer = SparcleTokenizer.from_pretrained(tmp_path)
    assert [*map(tokenizer.normalize, ["kır", "kir", "Iı", "İi"])] == ["KIR", "KİR", "II", "İİ"]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Habari za asubuhi. Watoto wanacheza nje ya nyumba.", None),
        ("Saya pergi ke pasar pagi ini.", None),
        ("Het is vandaag mooi weer en wij gaan samen naar het strand toe.", None),
        ("Please call Stella. Ask her to bring these things with her from the store.", "en"),
    ],
)
def test_a_few_sentences_are_not_presumed_english(text, language):
    assert SparcleTokenizer.from_texts([text] * 5).language == language
