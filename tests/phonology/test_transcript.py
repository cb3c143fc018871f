import pytest

from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import parse_transcript
from phonoscope.phonology.transcript import is_ordinary_spelling


@pytest.mark.parametrize(
    "text",
    [
        "g u: | tʃ aɪ",
        "g u:|tʃ aɪ",
        "# g u: # tʃ aɪ #",
        "/g u:/ | [tʃ aɪ]",
        "\ufeffg\tu:\r\n|\r\n\r\ntʃ\u00a0aɪ\n",
        "g, u: || sil ˈ tʃ, aɪ",
        ["g", "u:", "|", "tʃ", "aɪ"],
    ],
)
def test_a_transcript_reads_the_same_however_it_is_typed(text):
    transcript = parse_transcript(text)
    assert transcript.tokens == ["g", "u:", "tʃ", "aɪ"]
    assert transcript.phones == ["ɡ", "uː", "t͡ʃ", "aɪ"]
    assert transcript.words == [(0, 2), (2, 4)]


def test_without_word_marks_there_are_no_words():
    assert parse_transcript("a b\nc").words == []


def test_arpabet_is_recognised_and_timits_silence_is_no_word_mark():
    transcript = parse_transcript("h# HH AH0 L OW1 h#")
    assert (transcript.phones, transcript.words) == (["h", "ə", "l", "oʊ"], [])


def test_an_xsampa_click_is_no_word_mark():
    transcript = parse_transcript("|\\ a | S", "xsampa")
    assert (transcript.phones, transcript.words) == (["ǀ", "a", "ʃ"], [(0, 2), (2, 3)])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a S @", "Phone 2 .*'S'.*--notation xsampa"),
        (" | sil ", "no phones"),
        (["a", 1], "list of strings"),
        (None, "list of strings"),
    ],
)
def test_bad_transcripts_are_explained(text, message):
    with pytest.raises(PhonoscopeError, match=message):
        parse_transcript(text)


@pytest.mark.parametrize(
    ("text", "phones"),
    [("y eh s", "j ɛ s"), ("h# r ow", "ɹ oʊ"), ("r ow", "r ow")],
)
def test_lower_case_arpabet_is_told_from_ipa(text, phones):
    assert parse_transcript(text).phones == phones.split()


@pytest.mark.parametrize(
    ("text", "tokens", "words"),
    [
        ("həˈloʊ", "h ə ˈl oʊ", [(0, 4)]),
        ("/tʃaɪnə ŋ͡ma/", "tʃ aɪ n ə ŋ͡m a", [(0, 4), (4, 6)]),
        ("tʃ aɪ ŋ͡m a", "tʃ aɪ ŋ͡m a", []),
        ("m ā sp m á !", "m ā m á", []),
        ("| m a |", "m a", [(0, 2)]),
        ("m a ⁵¹⁻⁵³", "m a⁵¹⁻⁵³", []),
    ],
)
def test_ipa_is_divided_as_its_writer_meant(text, tokens, words):
    transcript = parse_transcript(text)
    assert (transcript.tokens, transcript.words) == (tokens.split(), words)


@pytest.mark.parametrize("text", ["hello there", "Hello, there!", "sh aa ng", "th y a"])
def test_spelling_is_not_taken_for_phones(text):
    with pytest.raises(PhonoscopeError, match=r"[Ss]pelling"):
        parse_transcript(text)


def test_a_sentence_full_of_figures_is_spelling_and_phones_with_a_slip_are_not():
    assert is_ordinary_spelling("Mark is at 43 ℃, 94 µm, № 99")
    assert not is_ordinary_spelling("M ɑ ɹ k ɪ z æ t")
