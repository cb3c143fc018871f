import subprocess
import sys

import pytest

from phonoscope import PhonoscopeError
from phonoscope.text.g2p import Lexicon, Spelling
from phonoscope.text.g2p.loading import lexicon_for, load_dictionary, load_spelling
from phonoscope.text.g2p.pronunciations import in_sequence

TABLE = [("ng", "ŋ"), ("n", "n"), ("g", "ɡ"), ("a", "a"), ("aa", "aː"), ("x", "k s"), ("h", "∅")]


@pytest.fixture
def saved(tmp_path):
    def saved(text, encoding="utf-8"):
        (path := tmp_path / "file.txt").write_text(text, encoding, newline="")
        return path

    return saved


def variants(lexicon, text):
    (word,) = lexicon.words(text)
    return [" ".join(p.label for p in each.phones) for each in in_sequence(word.parts, 500)]


def said(lexicon, text):
    return variants(lexicon, text)[0]


@pytest.mark.parametrize(
    ("title", "line", "encoding"),
    [
        ("", "{} {}\n", "utf-8"),
        ("# Consonants\r\n\r\n", "{}\t{}  # a remark\r\n", "utf-16"),
        ("Letter,IPA\n", '"{}","{}"\n,\n', "utf-8-sig"),
        ("Phoneme;Grapheme;Example\n", "{1};{0};as in something\n", "utf-8"),
        ("Our letters and their sounds\n", ",{},{}\n", "utf-8"),
        ("Abui;\r", "{};{};\r", "utf-8"),
    ],
)
def test_a_table_as_people_save_it_reads_by_longest_match(saved, title, line, encoding):
    path = saved(title + "".join(line.format(*row) for row in TABLE), encoding)
    lexicon = Lexicon(spelling=load_spelling(path))
    assert set(lexicon.spelling.table) == set(dict(TABLE))
    assert variants(lexicon, "Ngáanahxa") == ["ŋ aː n a k s a"]


def test_capitals_and_accents_count_where_a_table_lists_them(saved):
    lexicon = Lexicon(spelling=load_spelling(saved("n n\nN ŋ\ne e\nẹ ɛ\n' ʔ")))
    assert said(lexicon, "Nẹ́nÉ’e") == "ŋ ɛ n e ʔ e"


def test_a_letter_that_the_table_lacks_is_guessed_and_its_word_listed(saved):
    lexicon = Lexicon(spelling=load_spelling(saved("a ɑ")))
    assert said(lexicon, "ama") == "ɑ m ɑ"
    assert [word.is_unknown for word in lexicon.words("ama a-a")] == [True, False]


def test_symbols_that_are_not_ipa_are_kept_and_sound_as_their_letters_may(saved):
    table = load_spelling(saved("c C\nng ŋ\ná A:\nsh sh")).table
    (c,), (a,), (sh,) = (table[letter][0].phones for letter in ("c", "a\u0301", "sh"))
    assert (c.label, a.label, sh.label) == ("C", "A:", "sh")
    assert "t͡ʃ" in c.sounds and "ɑː" in a.sounds and "ʃ" in sh.sounds


def test_a_saved_table_reads_back(saved, tmp_path):
    spelling = load_spelling(saved("c 0.75 k\nc 0.25 tʃ\né e\nh ∅"))
    spelling.save(tmp_path / "copy.txt")
    assert Spelling.read(tmp_path / "copy.txt").table == spelling.table
    assert [each.probability for each in spelling.table["c"]] == [0.75, 0.25]


def test_a_line_without_phones_is_named(saved):
    with pytest.raises(PhonoscopeError, match=r"file.txt, line 2: 'b' has no phones"):
        load_spelling(saved("a a\nb\n"))
    with pytest.raises(PhonoscopeError, match="line 2: 'checked' is no phone"):
        load_spelling(saved("a,a\nb,b,checked\n"))
    with pytest.raises(PhonoscopeError, match="has no entries"):
        load_dictionary(saved("# nothing\n"))


@pytest.mark.parametrize(
    "text",
    [
        ";;; CMUdict\nREAD  R IY1 D\nREAD(2)  R EH1 D\nTHE  DH AH0\n",
        "<unk>\tspn\nread\t0.2\t0.1\t1.0\t1.1\tR EH1 D\nread\t1\t0.1\t1.0\t1.1\tR IY1 D\n",
    ],
)
def test_dictionaries_of_cmudict_and_mfa_give_variants_in_their_own_symbols(saved, text):
    lexicon = Lexicon(load_dictionary(saved(text)))
    assert variants(lexicon, "Read") == ["R IY1 D", "R EH1 D"]
    assert lexicon.words("read")[0].parts[0].variants[0].phones[0].sounds == ("ɹ",)
    assert said(lexicon, "read-read") == "R IY1 D R IY1 D"
    (unknown,) = lexicon.words("book")
    assert unknown.parts and unknown.is_unknown and not unknown.is_labelled


def test_the_first_source_that_has_a_word_reads_it(saved):
    dictionary = load_dictionary(saved("cat m j a u"))
    lexicon = lexicon_for(dictionary, load_spelling(saved("a ɐ\nt ʈ\nc q")), "English")
    assert [said(lexicon, word) for word in ("cat", "act", "dog")] == ["m j a u", "ɐ q ʈ", "d ɔ ɡ"]


def test_a_changed_file_is_read_again(saved):
    assert said(Lexicon(load_dictionary(saved("a i"))), "a") == "i"
    assert said(Lexicon(load_dictionary(saved("a u"))), "a") == "u"


def test_english_has_variants_numbers_and_guesses():
    english = lexicon_for(None, None, "en-GB")
    assert {"ð ə", "ð i"} <= set(variants(english, "The"))
    assert said(english, "don’t") == "d oʊ n t"
    assert said(english, "21") == "t w ɛ n t i w ʌ n"
    assert said(english, "blorkish") == "b l ɔ ɹ k ɪ ʃ"
    assert [word.is_unknown for word in english.words("café blorkish")] == [False, True]


def test_english_is_assumed_only_where_it_is_plain():
    assert Lexicon().for_texts(["The cat sat on the mat."]).is_english
    assert not Lexicon().for_texts(["ce to spiti is tin kardìa"]).is_english


def test_a_languages_rules_read_its_script_and_letters_read_the_rest():
    spanish = lexicon_for(None, None, "Spanish")
    assert said(spanish, "Chiquillo") == "t͡ʃ i k i ʝ o"
    assert said(spanish, "8") == "o t͡ʃ o"
    assert spanish.words("мама")[0].is_unknown and said(spanish, "мама") == "m a m a"
    assert lexicon_for(None, None, "abz").is_guessing
    with pytest.raises(PhonoscopeError, match="No language is called 'Qwxzy'"):
        lexicon_for(None, None, "Qwxzy")


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("città", "tʃ i tː a"),
        ("ŋɔɛ", "ŋ ɔ ɛ"),
        ("Шум", "ʃ u m"),
        ("कमल", "k a m a l"),
        ("ሰላም", "s ə l a m"),
        ("한국", "h a n ɡ u k"),
        ("さくら", "s a k u ɾ a"),
        ("เม", "m e"),
    ],
)
def test_letters_of_any_script_allow_what_they_really_say(word, phones):
    assert phones in variants(Lexicon(), word)


def test_using_rules_leaves_the_programs_logging_alone():
    program = (
        "import logging; from phonoscope.text.g2p.rules import by_rule;"
        "by_rule('hola', 'spa-Latn'); logging.getLogger('mine').warning('still heard')"
    )
    assert (
        "still heard"
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    )
