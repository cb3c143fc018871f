import parselmouth
import pytest
from parselmouth.praat import call

from phonoscope.annotation import (
    Segment,
    read_annotation,
    read_labels,
    write_annotation,
    write_labels,
)
from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import normalize

PHONES = [(0, 0.1, ""), (0.1, 0.2, "ʃ"), (0.2, 0.4, "a:"), (0.4, 1, "sil")]
EXPECTED = [Segment("ʃ", 0.1, 0.2), Segment("aː", 0.2, 0.4)]
RESULT = {"chunks": [{"text": "ʒ", "timestamp": (0.25, 0.5), "score": 0.5}]}


def short_grid(*tiers):
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, 1, "<exists>"]
    lines.append(len(tiers))
    for name, entries in tiers:
        kind = "TextTier" if entries and len(entries[0]) == 2 else "IntervalTier"
        lines += [f'"{kind}"', f'"{name}"', 0, 1, len(entries)]
        for *times, text in entries:
            lines += [*times, '"' + text.replace('"', '""') + '"']
    return "\n".join(map(str, lines)) + "\n"


def read_textgrid(path, **options):
    return read_labels(path, **options).phones


@pytest.fixture
def save(tmp_path):
    def save(*tiers, edit=str, encoding="utf-8"):
        path = tmp_path / "mine.TextGrid"
        path.write_bytes(edit(short_grid(*tiers)).encode(encoding))
        return path

    return save


def praat_tiers(path):
    grid = parselmouth.read(str(path))
    tiers = {}
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        item = "interval" if call(grid, "Is interval tier", tier) else "point"
        numbers = range(1, call(grid, f"Get number of {item}s", tier) + 1)
        labels = [call(grid, f"Get label of {item}", tier, number) for number in numbers]
        tiers[call(grid, "Get tier name", tier)] = labels
    return grid.xmax, tiers


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n\n", " ! 1 comment\n"])
def test_encodings_and_line_ends(save, encoding, newline):
    path = save(("phones", PHONES), edit=lambda t: t.replace("\n", newline), encoding=encoding)
    assert read_textgrid(path) == EXPECTED


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
def test_what_praat_saves(save, tmp_path, command):
    path = save(("notes", [(0.5, 'say "1"\n! 2')]), ("Phone", PHONES))
    call(parselmouth.read(str(path)), command, str(tmp_path / "praat.TextGrid"))
    assert read_textgrid(tmp_path / "praat.TextGrid") == EXPECTED


def test_a_binary_grid_says_how_to_save_it(save, tmp_path):
    grid = parselmouth.read(str(save(("phones", PHONES))))
    call(grid, "Save as binary file", str(tmp_path / "b.TextGrid"))
    with pytest.raises(PhonoscopeError, match="Save as text file"):
        read_textgrid(tmp_path / "b.TextGrid")


def test_no_cut_goes_unnoticed(save):
    for length in range(len(short_grid(("phones", PHONES))) - 1):
        with pytest.raises(PhonoscopeError, match=r"mine\.TextGrid"):
            read_textgrid(save(("phones", PHONES), edit=lambda text, n=length: text[:n]))


@pytest.mark.parametrize("names", [["words", "Ann - phones"], ["phonemes", "phones"], ["x", "MAU"]])
def test_the_phone_tier_is_found(save, names):
    assert read_textgrid(save((names[0], [(0, 1, "o")]), (names[1], PHONES))) == EXPECTED


def test_a_lone_tier_is_used_only_if_it_holds_phones(save):
    assert read_textgrid(save(("Mary", PHONES))) == EXPECTED
    with pytest.raises(PhonoscopeError, match="1 'Mary'"):
        read_textgrid(save(("Mary", [(0, 1, "hello")])))


def test_tiers_with_one_name_are_chosen_by_number(save):
    path = save(("phones", [(0, 1, "o")]), ("phones", PHONES))
    for tier in (None, "phones"):
        with pytest.raises(PhonoscopeError, match=r"same name.*--tier 1"):
            read_textgrid(path, tier=tier)
    assert read_textgrid(path, tier=2) == read_textgrid(path, tier="2") == EXPECTED


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([(0, 0.5, "a"), (0.4, 1, "b")], "0.400 s: 'b' overlaps"),
        ([(0.5, 0.5, "a")], "ends at 0.500"),
        ([(-1, 0.5, "a")], "before the recording"),
        ([(0, 0.5, "a"), (0.5, 1, "b*")], r"mine.TextGrid at 0.500 s: 'b\*'"),
    ],
)
def test_doubtful_labels_are_named(save, entries, message):
    with pytest.raises(PhonoscopeError, match=message):
        read_textgrid(save(("phones", entries)))


def test_rounding_errors_are_read_as_touching(save):
    first, second = read_textgrid(save(("phones", [("-0", 0.50000001, "a"), (0.5, 1, "b")])))
    assert first.end == second.start


@pytest.mark.parametrize(
    ("result", "duration", "tiers"),
    [
        (RESULT, 2.0, {"phones": ["", "ʒ", ""]}),
        ({"chunks": []}, 2.0, {"phones": [""]}),
        ({"chunks": []}, 0.0, {"phones": [""]}),
        (
            RESULT | {"words": [{"text": '"ʒ" !\n1', "timestamp": (0.25, 0.5)}]},
            0.5,
            {"phones": ["", "ʒ"], "words": ["", '"ʒ" !\n1']},
        ),
    ],
)
def test_praat_opens_what_we_write(tmp_path, result, duration, tiers):
    write_labels(tmp_path / "a.TextGrid", result, format="textgrid", duration=duration)
    assert praat_tiers(tmp_path / "a.TextGrid") == (pytest.approx(duration, abs=0.001), tiers)


def test_a_tier_is_added_to_a_copy(save, tmp_path):
    mine = save(("phones", PHONES), ("tones", [(0.3, 'H"')]), encoding="utf-16")
    before, copy = mine.read_bytes(), tmp_path / "copy.TextGrid"
    write_labels(copy, RESULT, format="textgrid", duration=1.5, add_to=mine)
    tiers = {"phones": ["", "ʃ", "a:", "sil", ""], "tones": ['H"'], "phones 2": ["", "ʒ", ""]}
    assert praat_tiers(copy) == (1.5, tiers)
    assert read_textgrid(copy, tier="phones") == EXPECTED
    with pytest.raises(PhonoscopeError, match="several phone tiers"):  # either may be corrected
        read_textgrid(copy)
    assert mine.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "notation", "count", "first"),
    [
        ("mary", "ipa", 14, "m ə r i"),
        ("mary_with_negative_zero", "ipa", 14, "m ə r i"),
        ("utf8", "ipa", 9, "ʔ a n a"),
        *[(name, "xsampa", 46, "j aː c i") for name in ("H_short", "H_UTF16", "H_problem")],
        *[("long_format", notation, 86, "ɹ aɪ t ð") for notation in ("ipa", "arpabet")],
    ],
)
def test_public_grids_are_read(shared_inputs, tmp_path, name, notation, count, first):
    path = shared_inputs / "textgrids" / f"{name}.TextGrid"
    phones = read_textgrid(path, notation=notation)
    assert (len(phones), [phone.text for phone in phones[:4]]) == (count, first.split())

    write_labels(tmp_path / "a.TextGrid", RESULT, format="textgrid", duration=1, add_to=path)
    assert read_textgrid(tmp_path / "a.TextGrid", tier="phone", notation=notation) == phones
    assert praat_tiers(tmp_path / "a.TextGrid")[1]["phones"] == ["", "ʒ", ""]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("H_short", 'notation="xsampa"'),
        ("bobby_phones_elan", r"bobby_phones_elan.TextGrid at 0.521 s: 'PT'"),
        ("bobby_words_with_newlines", "word.*phrase"),
        ("all_tiers_have_the_same_name", "same name.*number"),
    ],
)
def test_public_grids_are_explained(shared_inputs, name, message):
    with pytest.raises(PhonoscopeError, match=message):
        read_textgrid(shared_inputs / "textgrids" / f"{name}.TextGrid")


def test_timit_converted_to_a_grid_is_not_mistaken_for_ipa(save):
    entries = [(0, 0.1, "sh"), (0.1, 0.2, "iy"), (0.2, 0.3, "tcl"), (0.3, 1, "t")]
    phones = read_textgrid(save(("phones", entries)))
    assert phones == [Segment("ʃ", 0, 0.1), Segment("i", 0.1, 0.2), Segment("t", 0.2, 1)]
    with pytest.raises(PhonoscopeError, match="'pt' is not an ARPAbet"):
        read_textgrid(save(("phones", [*entries[:3], (0.3, 1, "pt")])))


@pytest.mark.parametrize(
    "command", ["Save as text file", "Save as short text file", "Save as chronological text file"]
)
def test_every_text_form_that_praat_writes_is_read_whole(save, tmp_path, command):
    mine = save(("phones", PHONES), ("tones", [(0.3, 'H"')]), ("Ada", [(0, 1, "¿qué?\n2")]))
    call(parselmouth.read(str(mine)), command, str(tmp_path / "praat.TextGrid"))
    annotation = read_annotation(tmp_path / "praat.TextGrid")
    assert annotation == read_annotation(mine)
    write_annotation(tmp_path / "ours.TextGrid", annotation)
    assert praat_tiers(tmp_path / "ours.TextGrid") == praat_tiers(mine)


@pytest.mark.parametrize("encoding", ["latin-1", "mac-roman"])
def test_praats_older_encodings_are_read(save, encoding):
    phones = [(0, 0.2, "ç"), (0.2, 0.4, "æ"), (0.4, 1, "ø")]
    path = save(("phones", phones), ("words", [(0, 1, "déjà früh")]), encoding=encoding)
    labels = read_labels(path)
    assert [phone.text for phone in labels.phones] == [normalize(each[2]) for each in phones]
    assert labels.words[0].text == "déjà früh"


def test_trigraphs_are_read_as_praat_reads_them(save):
    labels = [r"\sw", r"\ng", r"t\^h", r"a\:f", r"\ct\~^", r"t\li\sh", r"\?g", r"\rt", r"\t."]
    path = save(("phones", [(n / 10, (n + 1) / 10, text) for n, text in enumerate(labels)]))
    grid = parselmouth.read(str(path))
    call(grid, "Convert to Unicode")
    meant = [call(grid, "Get label of interval", 1, n + 1) for n in range(len(labels))]
    assert [phone.text for phone in read_textgrid(path)] == [*map(normalize, meant)]
