import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phonoscope.text.g2p import Lexicon
from phonoscope.text.g2p.tokens import tokens


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ìcha na agoràso.", "Ìcha na agoràso"),
        ("“Well—don’t,” she said...then left", "Well don’t she said then left"),
        ("'Go on,' he said", "Go on he said"),
        ("'ala p' òrkete", "'ala p' òrkete"),
        ("a well-known, 1,000-fold rise -- $5!", "a well-known 1,000-fold rise $5"),
        ("¿Qué? … ¡Sí!", "Qué Sí"),
        ("one,two\r\n\r\nthree\u00a0four", "one two three four"),
        ("ሰላም፡ነው።", "ሰላም ነው"),
        ("今天天气很好。你好", "今 天 天 气 很 好 你好"),
        ("th[e] end", "th[e] end"),
    ],
)
def test_words_keep_their_spelling_less_the_marks_around_them(text, words):
    assert [token.text for token in tokens(text)] == words.split()


def test_notes_and_asides_are_told_from_words():
    found = list(tokens("so [long laugh], <unk> xxx (you know) ((door)) it ???"))
    notes = ["[long laugh]", "<unk>", "xxx", "((door))", "???"]
    assert [token.text for token in found if token.is_note] == notes
    assert [token.text for token in found if token.is_aside] == ["you", "know"]


def test_marks_that_a_spelling_uses_as_letters_stay():
    assert [token.text for token in tokens("!ui ma?, a:", "!?:")] == ["!ui", "ma?", "a:"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(max_size=30), st.sampled_from([(), ("eng",)]))
def test_any_text_gives_words_that_are_in_it_and_can_be_said(text, codes):
    for word in Lexicon(codes=codes).words(text):
        assert word.text in text
        assert all(part.variants for part in word.parts)
