import pytest

from phonoscope import PhonoscopeError
from phonoscope.text.alphabet import ENGLISH_LETTERS, IPA_LETTERS
from phonoscope.text.reading.english_words import from_dictionary
from phonoscope.text.reading.sentences import Sentence
from phonoscope.text.reading.writing import Writing

ENGLISH = Writing(ENGLISH_LETTERS + IPA_LETTERS)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("A [[ˈkwaɪɚ]].", "A kwˈaɪə˞."),
        ("A [choir](/k w aɪ ɚ/)'s song", "A kwˈaɪə˞z SONG"),
        ("A [choir](quire).", "A QUIRE."),
        ("[[ʃɪˈvɔːn]] [[ˈrɒ.bət]]", "ʃɪvˈɔn ɹˈɑbət"),
        ("[[K W AY1 ER0]]", "kwˈaɪə˞"),
    ],
)
def test_a_word_is_corrected_in_the_text(written, read):
    assert ENGLISH.normalize(written) == read


def test_other_languages_keep_their_phones_or_get_the_nearest():
    writing = Writing(ENGLISH.letters, None)
    assert writing.normalize("[[ˈt͡ʃaːr]] [[ɖʏ́]]") == "tʃˈaːr dy"


@pytest.mark.parametrize(
    "lines",
    [
        "Siobhan\tshivawn\nNew Delhi\t/ˈdɛli/",
        "\ufeff# names\r\nSiobhan = shivawn\r\n\r\nNew Delhi /ˈdɛli/  # the city\r\n",
        'word,pronunciation\n"Siobhan","shivawn"\nNew Delhi,ˈdɛli,\n',
        "siobhan shivawn\nnew delhi; D EH1 L IY0",
    ],
)
def test_a_lexicon_as_people_save_it(tmp_path, lines):
    (tmp_path / "words.txt").write_text(lines, "utf-8")
    read = ENGLISH.normalize("Siobhan's in New\nDelhi, Siobhans not.", tmp_path / "words.txt")
    assert read == "SHIVAWN'S IN dˈɛli, SIOBHANS NOT."


def test_an_entry_in_capitals_leaves_the_plain_word_and_the_text_outranks_the_lexicon():
    lexicon = {"SAP": "ess ay pee", "tree": "bush"}
    assert ENGLISH.normalize("SAP sap [tree](oak) Tree", lexicon) == "ESS AY PEE SAP OAK BUSH"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [("a b\nchoir", "line 2: 'choir' needs"), ("a /k$/", "line 1"), ("# none", "no entries")],
)
def test_a_bad_lexicon_is_named_with_its_line(tmp_path, lines, cause):
    (tmp_path / "words.txt").write_text(lines)
    with pytest.raises(PhonoscopeError, match=f"words.txt.*{cause}"):
        ENGLISH.normalize("a", tmp_path / "words.txt")


def test_a_model_without_ipa_says_so():
    with pytest.raises(PhonoscopeError, match="learned no IPA"):
        Writing().normalize("[[kæt]]")


@pytest.mark.parametrize(
    ("text", "index", "said"),
    [
        ("My stomach", 1, "stˈʌmək"),
        ("The blorfle", 1, "BLORFLE"),
        ("They lead us", 1, "lˈid"),
        ("A lead pipe", 1, "lˈɛd"),
        ("The wind blew", 1, "wˈɪnd"),
        ("Now wind it up", 1, "wˈaɪnd"),
        ("We live here", 1, "lˈɪv"),
        ("A live show", 1, "lˈaɪv"),
        ("I have read it", 2, "ɹˈɛd"),
        ("I will read it", 2, "ɹˈid"),
        ("She records the records", 1, "ɹɪkˈɔɹdz"),
        ("She records the records", 3, "ɹˈɛkə˞dz"),
    ],
)
def test_english_words_come_from_the_dictionary_by_their_context(text, index, said):
    assert from_dictionary(Sentence.parse(text.upper())).words[index] == said
