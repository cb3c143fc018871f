import warnings
from pathlib import Path

import numpy as np
import pytest

from phonoscope import PhonoscopeError, load_textgrids
from phonoscope.examples import SENTENCE, WORD

SAID = Path(SENTENCE).with_suffix(".txt").read_text("utf-8").strip()
PHONES = SAID.replace("|", "").split()


def onsets(result):
    return np.array([chunk["timestamp"][0] for chunk in result["chunks"]])


def test_each_token_gets_one_chunk_spelled_as_given(pipe):
    result = pipe([{"audio": WORD, "phones": "ɦʷ ə | ˈl o͡ɯ"}])[0]
    assert [chunk["text"] for chunk in result["chunks"]] == ["ɦʷ", "ə", "ˈl", "o͡ɯ"]
    assert [word["text"] for word in result["words"]] == ["ɦʷə", "ˈlo͡ɯ"]
    assert result["words"][1]["timestamp"][0] == result["chunks"][2]["timestamp"][0]
    np.testing.assert_allclose(onsets(result), onsets(pipe(WORD, phones="h ə l oʊ")), atol=0.04)


def test_minutes_with_pauses_align_as_the_sentence_does(pipe, sentence):
    block = np.append(sentence, np.zeros(12_345, np.float32))
    found = onsets(pipe(np.tile(block, 40), phones=" | ".join([SAID] * 40))).reshape(40, -1)
    planted = onsets(pipe(sentence, phones=SAID)) + np.arange(40)[:, None] * len(block) / 16_000
    assert np.mean(np.abs(found - planted) <= 0.02) > 0.93


@pytest.mark.parametrize(
    ("phones", "message"),
    [
        ("m u n ɡ a r a d u w a m a r u b u k a", "does not fit"),
        ("ʃ i s ɛ l z", "more is said"),
        ("a " * 1000, "too short for its transcript of 1000"),
    ],
)
def test_a_transcript_of_other_speech_is_refused(pipe, phones, message):
    with pytest.raises(PhonoscopeError, match=message):
        pipe(SENTENCE, phones=phones)


def test_phones_are_not_forced_onto_silence(pipe):
    with pytest.raises(PhonoscopeError, match="does not fit"):
        pipe(np.zeros(32_000), phones="h ə l oʊ")


def test_one_unwritten_sentence_among_many_is_a_warning(pipe, sentence):
    with pytest.warns(UserWarning, match="more is said"):
        result = pipe(np.tile(sentence, 20), phones=" | ".join([SAID] * 19))
    assert len(result["chunks"]) == 19 * len(PHONES)


def test_a_token_may_be_a_whole_word(pipe):
    words = [word.replace(" ", "") for word in SAID.split("|")]
    expected = [word["timestamp"][0] for word in pipe(SENTENCE, phones=SAID)["words"]]
    np.testing.assert_allclose(onsets(pipe(SENTENCE, phones=words)), expected, atol=0.02)
    assert pipe.assess(SENTENCE, ["mi", *words[1:]])["chunks"][0]["heard"] == "ʃi"


def test_an_unwritten_first_word_is_a_warning(pipe):
    with pytest.warns(UserWarning, match="from 0.00 to .* more is said"):
        pipe(SENTENCE, phones=PHONES[3:])


def test_a_good_pronunciation_passes(pipe):
    result = pipe.assess(SENTENCE, SAID)
    flagged = {chunk["text"] for chunk in result["chunks"] if not chunk["correct"]}
    assert flagged <= {"ɑ", "n", "ð", "ə"}  # the model mishears the unstressed "on the"
    assert result["insertions"] == []


def test_a_substitution_is_described(pipe):
    chunk = pipe.assess(SENTENCE, ["ʃ", "i", "z", *PHONES[3:]])["chunks"][2]
    assert (chunk["correct"], chunk["heard"], chunk["features"]) == (False, "s", ["voi"])
    assert chunk["comment"] == "voiceless, should be voiced"


def test_a_deletion_and_an_insertion_are_found(pipe):
    deleted = pipe.assess(SENTENCE, ["ʃ", "m", *PHONES[1:]])["chunks"][1]
    assert (deleted["correct"], deleted["heard"]) == (False, "")
    inserted = pipe.assess(SENTENCE, PHONES[1:])["insertions"]
    assert inserted[0]["text"] == "ʃ"
    inserted = pipe.assess(SENTENCE, PHONES[:-1])["insertions"]
    assert inserted[-1]["text"] == "t͡ʃ"


def test_an_inventory_makes_near_vowels_count(pipe):
    expected = ["ʃ", "ɪ", *PHONES[2:]]
    chunk = pipe.assess(SENTENCE, expected, inventory=sorted(set(PHONES)))["chunks"][1]
    assert (chunk["correct"], chunk["heard"]) == (False, "i")


def test_another_words_transcript_is_seldom_aligned_in_silence(pipe, shared_data):
    rows = list(load_textgrids(shared_data / "voxangeles" / "test"))[::3]
    said = [[chunk["text"] for chunk in row["chunks"]] for row in rows]

    def is_flagged(row, phones):
        with warnings.catch_warnings(record=True, action="always") as caught:
            (result,) = pipe.stream([row], phones=phones)
        return bool(caught) or isinstance(result, PhonoscopeError)

    assert np.mean([*map(is_flagged, rows, said)]) < 0.08
    assert np.mean([*map(is_flagged, rows, said[3:] + said[:3])]) > 0.78
