import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import (
    FEATURE_NAMES,
    UnknownPhoneError,
    describe_difference,
    features,
    is_silence,
    normalize,
    segments,
    table_segments,
)
from phonoscope.phonology.symbols import MARKS, PROSODY, RESPELLINGS, STAND_INS, TIE
from phonoscope.phonology.table import TABLE_FILE, table, table_features


def nfd(text):
    return unicodedata.normalize("NFD", text)


def differing(first, second):
    rows = zip(FEATURE_NAMES, features(first)[0], features(second)[0], strict=True)
    return {name for name, one, other in rows if one != other}


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("g", "ɡ"),
        ("\u00e3", "a\u0303"),
        ("\u00e7", "c\u0327"),
        ("a:", "aː"),
        ("aː\u0303", "a\u0303ː"),
        ("tːʰ", "tʰː"),
        *[(typed, "t͡ʃ") for typed in ("tʃ", "t͜ʃ", "ʧ", "t̠ʃ", "č")],
        ("gb", "ɡ͡b"),
        ("ndʒ", "nd͡ʒ"),
        ("a͡ɪ", "aɪ"),
        ("w͡a", "w͡a"),
        ("t͡ɬ':", "t͡ɬʼː"),
        *[(typed, "kʷʼ") for typed in ("k’ʷ", "kʷʼ")],
        *[(typed, "kʷʰ") for typed in ("kʰʷ", "kʷʰ")],
        *[(typed, "a") for typed in ("ˈa", "'a", "a.", " a\u200b")],
        *[(kept, kept) for kept in ("á", "ā", "a˧˥", "a35", "a⁵⁵", "a˦ˀ˥", "a⁵¹⁻⁵³")],
        ("ŋ̊", "ŋ̥"),
        ("ɝ", "ɜ˞"),
        *[(kept, kept) for kept in ("ᵐb", "bᵐ", "x̣ʷ", "s̄", "h̩͡ŋ", "ʔ˭", "d̪̤ʱ", "ˀa", "aːʊ", "ʡ")],
        ("ə \u036c", "ə\u036c"),
        ("\u04d5ː", "æː"),
    ],
)
def test_ipa_as_people_type_it(typed, canonical):
    assert normalize(typed) == nfd(canonical)


@pytest.mark.parametrize(
    ("label", "named"),
    [
        ("S", "U\\+0053"),
        ("a?", "QUESTION MARK"),
        ("ş", "CEDILLA"),
        ("ř", "CARON"),
        ("ś", "ACUTE"),
        ("a b", "space"),
        ("ː", "needs a letter"),
        ("t͡", "tie bar"),
        ("ˈ", "no letter"),
        ("", "no letter"),
        ("a" * 10_000, "too long"),
    ],
)
def test_what_is_not_understood_is_named(label, named):
    with pytest.raises(UnknownPhoneError, match=named):
        normalize(label)


@pytest.mark.parametrize(
    ("notation", "labels", "phones"),
    [
        ("arpabet", "HH AH0 L OW1 ah1 ER0 ER1 JH ax-h q AY1_B", "h ə l oʊ ʌ ə˞ ɜ˞ d͡ʒ ə̥ ʔ aɪ"),
        (
            "xsampa",
            r"a: t_S tS r\` @ k_h n= E~ t_> g_< ?\ P\ |\|\ ",
            "aː t͡ʃ t͡ʃ ɻ ə kʰ n̩ ɛ̃ tʼ ɠ ʕ r̝ ǁ",
        ),
    ],
)
def test_other_notations(notation, labels, phones):
    assert [normalize(label, notation) for label in labels.split()] == nfd(phones).split()


def test_an_unknown_notation_lists_the_known_ones():
    with pytest.raises(PhonoscopeError, match="ipa, arpabet, xsampa"):
        normalize("a", "sampa")


def test_silence_labels():
    assert all(map(is_silence, ["", " ", "sil", "SP", "h#", "<p:>", "{pause}", "<eps>", "_"]))
    assert not any(map(is_silence, ["s", "h", "{", "ns"]))
    assert is_silence("ns", "arpabet")


def test_runs_split_as_in_panphon():
    assert segments("aɪ") == ("a", "ɪ")
    assert segments("ŋm") == ("ŋ", "m")
    assert segments("ntsʰ") == ("n", "t͡sʰ")
    assert features("w͡a").tolist() == [*features("w").tolist(), *features("a").tolist()]


@pytest.mark.parametrize(
    ("label", "plain", "changed"),
    [
        ("m'", "m", {"cg"}),
        ("d̠ˤ", "d", {"lo"}),
        ("ⁿd", "d", {"nas"}),
        ("bʱ", "b", {"sg"}),
        ("ɓ̥", "ɓ", {"voi"}),
        ("t͡θ", "θ", {"cont", "delrel"}),
        ("k̚", "k", set()),
        ("ʢ", "ʕ", set()),
    ],
)
def test_features_are_composed_where_the_table_has_no_row(label, plain, changed):
    assert normalize(label) not in table()
    assert differing(label, plain) == changed


def test_our_marks_mean_what_panphons_do():
    marked = [phone for phone in table() if phone[-1] in MARKS and phone[:-1] in table()]
    agree = [table_features(p[:-1]) | MARKS[p[-1]] == table_features(p) for p in marked]
    assert len(agree) > 5000
    assert agree.count(False) <= 1  # one vowel of the table is lax even with the ATR mark


def test_every_listed_phone_is_one_canonical_segment():
    phones = {*map(normalize, table())}
    assert len(phones) > 5000
    assert [phone for phone in phones if segments(phone) != (phone,)] == []


def test_the_table_is_panphons_own():
    source = Path(pytest.importorskip("panphon").__file__).parent / "data" / "ipa_all.csv"
    assert TABLE_FILE.read_text("utf-8") == source.read_text("utf-8")


SYMBOLS = [*"tdsʃʒkpaeiwmnǃç͡1", TIE, *MARKS, *sorted(PROSODY), *RESPELLINGS, *STAND_INS]
LABELS = st.lists(st.sampled_from(SYMBOLS[:17]) | st.sampled_from(SYMBOLS), max_size=6).map("".join)


@settings(derandomize=True, max_examples=1500, deadline=None)
@given(LABELS | st.text(max_size=4))
def test_a_label_is_refused_or_has_one_stable_form(label):
    try:
        phone = normalize(label)
    except UnknownPhoneError:
        return
    assert normalize(phone) == phone == normalize(unicodedata.normalize("NFC", label))
    assert features(phone).shape == (len(segments(phone)), 24)
    assert features(phone).tolist() == features(label).tolist()
    assert table_segments(phone)
    assert describe_difference(phone, "ɮ")[1]


@pytest.mark.parametrize(
    ("heard", "expected", "names", "words"),
    [
        ("z", "s", ["voi"], "voiced, should be voiceless"),
        ("s", "ʃ", ["ant", "distr"], "alveolar, should be postalveolar"),
        ("t", "s", ["cont"], "a stop, should be a fricative"),
        ("p", "pʰ", ["sg"], "unaspirated, should be aspirated"),
        ("i", "iː", ["long"], "short, should be long"),
        ("r", "ɾ", [], "a trill, should be a tap"),
        ("e", "eɪ", ["hi", "tense"], "e, should be eɪ"),
        ("tʃ", "t͡ʃ", [], ""),
    ],
)
def test_differences_in_plain_words(heard, expected, names, words):
    found = describe_difference(heard, expected)
    assert found[1] == words
    assert set(names) <= set(found[0]) and bool(names) == bool(found[0])


@pytest.mark.parametrize(("typed", "meant"), [("k_x", "k͡x"), ("a_1", "a¹"), ("a_H", "a˦")])
def test_xsampas_underscore_ties_and_marks_tone(typed, meant):
    assert normalize(typed, "xsampa") == nfd(meant)
