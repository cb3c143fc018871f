import pytest

from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import indistinguishable, parse_inventory

EXPECTED = {"p": "p", "ɡ": "g", "t͡ʃ": "tʃ", "aː": "a:"}


@pytest.mark.parametrize("source", [["p", "g", "tʃ", "a:", "ɡ", "˥"], "p g tʃ a:", "p, g, tʃ, a:"])
def test_spellings_are_kept_and_repeats_and_tones_are_not(source):
    assert parse_inventory(source) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "p\ng\ntʃ\na:",
        "p\r\n\r\n g \r\ntʃ\r\na:\r\n",
        "p;g;tʃ;a:;;",
        '"p","g"\n"tʃ","a:"',
        "/p/ /g/ [tʃ] /a:/",
        "# my language\np g  # stops\ntʃ a:",
        "Czech phonemes\n\nConsonants: p g tʃ\nVowels: a:",
        "Consonants,p,g,tʃ\nVowels a:",
        "#,phone\n1,p\n2,g\n# more, later\n3,tʃ\n4,a:",
        "note\tphone\n\tp\n\tg\nrare\ttʃ\n\ta:",
        "phone\np\ng\ntʃ\na:",
        'My title\nID,Phoneme,Example\n1,p,pat\n2,g,go\n3,tʃ,"church, chin"\n4,a:,father',
        "ipa\tclass\np\tstop\ng\tstop\n\t\ntʃ\taffricate\na:\tvowel",
        "phone,n\np,1\ng,2\ntʃ,3\na:,4",
    ],
)
def test_files_as_people_save_them(tmp_path, text, encoding):
    path = tmp_path / "inventory.txt"
    path.write_bytes(text.encode(encoding))
    assert parse_inventory(path) == parse_inventory(str(path)) == EXPECTED


def test_a_json_list(tmp_path):
    path = tmp_path / "inventory.json"
    path.write_text('["p", "g", "t\\u0283", "a:"]', encoding="ascii")
    assert parse_inventory(path) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [("p\nK", "list.txt: 'K'"), ("\n# nothing\n", "no phones"), ("p stop\nm nasal", "a word")],
)
def test_bad_files_are_named(tmp_path, text, message):
    (tmp_path / "list.txt").write_text(text, encoding="utf-8")
    with pytest.raises(PhonoscopeError, match=message):
        parse_inventory(tmp_path / "list.txt")


@pytest.mark.parametrize("source", ["missing.txt", "my folder/list.csv", "inventory", [], [1], 3])
def test_a_missing_file_is_never_read_as_phones(source):
    with pytest.raises(PhonoscopeError):
        parse_inventory(source)


def test_phones_with_the_same_features_are_grouped():
    assert indistinguishable(["r", "t", "ɾ", "ə", "ɜ", "r"]) == [["r", "ɾ"], ["ə", "ɜ"]]


def test_digraphs_are_not_taken_for_ipa():
    with pytest.raises(PhonoscopeError, match="Spelling is not IPA: 'ng', 'sh'"):
        parse_inventory(["a", "ng", "sh", "t"])
