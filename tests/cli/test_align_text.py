import csv
import shutil
from pathlib import Path

import parselmouth
import pympi
import pytest

from phonoscope.annotation import Annotation, Segment, Tier, read_annotation, write_annotation
from phonoscope.examples import SENTENCE

TEXT = "She sells fresh fish on the beach."
TIERS = [
    Tier(
        "Ada", [Segment("Shi selz", 0.15, 0.95), Segment("=on dhe biich", 1.62, 2.4)], speaker="A"
    ),
    Tier("Ben", [Segment("selz fresh fish", 0.43, 1.63)]),
    Tier("notes", [Segment("a dog barks", 0, 1)]),
]


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus/ada").mkdir(parents=True)
    return Path(shutil.copy(SENTENCE, "corpus/ada/one.wav"))


def labels(path):
    tiers = read_annotation(path).tiers
    return {tier.name: [entry.text for entry in tier.entries if entry.text] for tier in tiers}


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def test_a_corpus_laid_out_for_mfa_gives_mfas_tiers_and_a_report(cli, corpus):
    corpus.with_suffix(".lab").write_text(TEXT.replace("beach", "beatch"), "utf-16")
    shutil.copy(corpus, "corpus/ada/two.wav")
    Path("corpus/ada/two.lab").write_text("She tells of the red fish in the bay")
    done = cli("align", "corpus", "--output", "out")
    assert "1 unknown word, timed by a guess: 'beatch'" in done.err
    found = labels("out/ada/one.TextGrid")
    assert list(found) == ["words", "phones"] and found["words"][:2] == ["She", "sells"]
    worst, best = (row for row in rows("out/report/utterances.csv") if row["text"])
    assert worst["recording"].endswith("two.wav") and float(worst["fit"]) < float(best["fit"])
    assert rows("out/report/unknown-words.csv") == [{"word": "beatch", "count": "1"}]


def test_an_elan_file_gains_dependent_tiers_in_a_copy(cli, corpus):
    write_annotation(original := corpus.with_suffix(".eaf"), Annotation(TIERS), audio=corpus)
    before = original.read_bytes()
    assert cli("align", "corpus", "--output", "out").status == 0
    assert original.read_bytes() == before
    document = pympi.Eaf("out/ada/one.eaf")
    assert document.get_annotation_data_for_tier("notes") == [(0, 1000, "a dog barks")]
    for child, parent in [("Ada - words", "Ada"), ("Ada - phones", "Ada - words")]:
        about = document.get_parameters_for_tier(child)
        assert (about["PARENT_REF"], about["PARTICIPANT"]) == (parent, "A")
        holders = document.get_annotation_data_for_tier(parent)
        for start, end, _ in document.get_annotation_data_for_tier(child):
            assert any(first <= start < end <= last for first, last, _ in holders)
    assert labels("out/ada/one.eaf")["Ben - words"] == ["selz", "fresh", "fish"]
    assert "notes - words" not in document.tiers


def test_the_learned_letters_can_be_corrected_and_are_never_replaced(cli, corpus):
    write_annotation(corpus.with_suffix(".TextGrid"), Annotation(TIERS, 0, 2.5))
    cli("align", "corpus", "--output", "out")
    table = Path("out/report/spelling.txt")
    lines = [line for line in table.read_text("utf-8").splitlines() if not line.startswith("sh\t")]
    table.write_text(corrected := "\n".join([*lines, "sh ɕ"]), "utf-8")
    stale = cli("align", "corpus", "--output", "out", "--spelling", table)
    assert stale.status == 1 and "another spelling table" in stale.err
    assert cli("align", "corpus", "-o", "out", "--spelling", table, "--overwrite").status == 0
    found = labels("out/ada/one.TextGrid")
    assert list(found)[3:] == ["Ada - words", "Ada - phones", "Ben - words", "Ben - phones"]
    assert found["Ada - phones"][0] == "ɕ" and table.read_text("utf-8") == corrected
    assert (
        parselmouth.praat.call(parselmouth.read("out/ada/one.TextGrid"), "Get number of tiers") == 7
    )


@pytest.mark.filterwarnings("ignore:.*left unaligned")
def test_a_bad_utterance_is_reported_first_and_the_others_are_written(cli, corpus):
    tier = Tier("Ada", [Segment("=2+2 far too long", 0, 0.02), Segment(TEXT, 0.1, 2.5)])
    write_annotation(corpus.with_suffix(".TextGrid"), Annotation([tier], 0, 2.5))
    done = cli("align", "corpus", "--output", "out", "--language", "eng")
    assert done.status == 1 and "1 utterance left unaligned" in done.err
    assert len(labels("out/ada/one.TextGrid")["Ada - words"]) == 7
    first = rows("out/report/utterances.csv")[0]
    assert first["text"] == "'=2+2 far too long" and "too short" in first["note"]


def test_transcribing_keeps_to_a_tier(cli, corpus):
    write_annotation(corpus.with_suffix(".eaf"), Annotation(TIERS))
    assert cli("transcribe", "corpus", "--tier", "Ben", "--output", "out").status == 0
    *theirs, added = read_annotation("out/ada/one.eaf").tiers
    assert (len(theirs), added.name, added.parent) == (3, "Ben - phones", "Ben")
    assert len(added.entries) > 7 and 0.43 <= added.entries[0].start < added.entries[-1].end <= 1.63


def test_the_users_own_file_is_never_the_output(cli, corpus):
    write_annotation(original := corpus.with_suffix(".TextGrid"), Annotation(TIERS, 0, 2.5))
    before = original.read_bytes()
    assert "added to copies" in cli("align", "corpus", "--output", "corpus", "--overwrite").err
    assert original.read_bytes() == before
    write_annotation(corpus.with_suffix(".eaf"), Annotation(TIERS))
    assert "has both" in cli("align", "corpus").err
    assert cli("align", "corpus", "--format", "eaf", "--output", "out").status == 0


def test_typed_text_is_printed_with_its_words_and_is_not_mixed_with_phones(cli, corpus):
    lines = cli("align", corpus, "--text", TEXT).out.splitlines()
    assert lines[1].split()[-1] == "word" and lines[2].split()[2::2] == ["ʃ", "She"]
    assert cli("align", corpus, "--phones", "a", "--language", "eng").status == 2
    assert "--text" in cli("align", corpus, "--phones", "hello there").err


def test_field_recordings_align_from_their_spelling_alone(cli, shared_data, tmp_path):
    abui = shared_data / "abui"
    options = ["--spelling", abui / "letter_to_sound.txt"]
    onsets = []
    for name, given in (("table", options), ("learned", [])):
        assert cli("align", abui, "--output", tmp_path / name, *given).status == 0
        files = sorted((tmp_path / name).glob("*.eaf"))
        onsets.append([w.start for path in files for w in read_annotation(path).tiers[1].entries])
    assert len(onsets[0]) == 29
    assert sum(abs(a - b) < 0.05 for a, b in zip(*onsets, strict=True)) >= 26
