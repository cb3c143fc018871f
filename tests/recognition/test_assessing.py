import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

from phonoscope import PhonoscopeError
from phonoscope.annotation import read_annotation
from phonoscope.audio import write_wav
from phonoscope.examples import SENTENCE, TEXTS
from phonoscope.phonology.advice import advice

SAID = TEXTS[SENTENCE]


def wrong(result):
    return [(c["word"], c["text"], c["heard"]) for c in result["chunks"] if not c["correct"]]


def test_a_sentence_read_rightly_passes_with_its_words_and_pace(pipe):
    result = pipe.assess(SENTENCE, text=SAID, language="eng")
    assert (wrong(result), result["note"], result["pauses"]) == ([], "", [])
    assert [word["text"] for word in result["words"]] == SAID.rstrip(".").split()
    assert result["score"] > 0.85
    assert 2.5 < result["speaking_rate"] < 5


def test_near_vowels_count_and_the_learner_is_told_what_to_change(pipe, tmp_path):
    (tmp_path / "words.dict").write_text("she SH IH1\nsells S AE1 L Z\n")
    result = pipe.assess(SENTENCE, text=SAID, language="eng", dictionary=tmp_path / "words.dict")
    assert wrong(result) == [("She", "IH1", "i"), ("sells", "AE1", "ɛ")]
    assert [word["correct"] for word in result["words"]].count(False) == 2
    assert result["chunks"][3]["feedback"] == (
        "In “sells”, the sound /æ/ (as in “cat”) came out as /ɛ/ (as in “bed”). "
        "Open your mouth more."
    )


def test_either_way_of_typing_english_is_right(pipe):
    assert (
        wrong(pipe.assess(SENTENCE, "ʃ iː | s e l z | f r e ʃ | f ɪ ʃ | ɒ n | ð ə | b iː tʃ")) == []
    )


def test_silence_and_another_sentence_are_told_so(pipe):
    silent = pipe.assess(np.zeros(32_000), text=SAID)
    assert (silent["score"], silent["note"][:9]) == (0, "No speech")
    assert (
        "not sound like" in pipe.assess(SENTENCE, text="My uncle bought a warm brown rug")["note"]
    )
    with pytest.raises(PhonoscopeError, match="its text or its phones"):
        pipe.assess(SENTENCE)


@pytest.mark.parametrize(
    ("heard", "expected", "words"),
    [
        ("s", "θ", "at your upper teeth"),
        ("z", "s", "no voice"),
        ("ɛ", "æ", "open your mouth"),
        ("i", "y", "round your lips"),
        ("ɛ", "eɪ", "glide from e to ɪ"),
        ("p", "pʰ", "puff of air"),
    ],
)
def test_advice_leads_from_what_was_said_to_what_was_wanted(heard, expected, words):
    assert words in advice(heard, expected)
    assert advice(expected, heard) not in ("", advice(heard, expected))


def test_a_class_gets_a_table_by_pupil_and_keeps_its_tiers(cli, workspace):
    lisped = SAID.replace("sells", "shells")
    for pupil, texts in {"first": [SAID, SAID, SAID], "=second": [lisped, lisped]}.items():
        Path("class", pupil).mkdir(parents=True)
        for number, text in enumerate(texts):
            shutil.copy(SENTENCE, f"class/{pupil}/{number}.wav")
            Path(f"class/{pupil}/{number}.txt").write_text(text)
    write_wav("class/first/2.wav", np.zeros(32_000, np.float32), overwrite=True)
    done = cli("assess", "class", "--output", "marks")
    assert done.status == 0, done.err
    assert "2.wav: No speech" in done.err
    pupils, habits = (
        list(csv.DictReader(Path("marks", name).read_text("utf-8-sig").splitlines()))
        for name in ("pupils.csv", "substitutions.csv")
    )
    assert [(x["pupil"], x["not_as_asked"], x["recurring"]) for x in pupils] == [
        *[("'=second", "0", "ʃ→s ×2"), ("first", "1", "")]
    ]
    assert [(x["expected"], x["heard"], x["words"]) for x in habits] == [("ʃ", "s", "shells")]
    words, _, verdicts = read_annotation("marks/=second/0.TextGrid").tiers
    assert "shells" in [entry.text for entry in words.entries]
    assert sum(entry.text.startswith("s: ") for entry in verdicts.entries) == 1
    assert "pupils.csv" in cli("assess", "class", "--output", "marks").err
