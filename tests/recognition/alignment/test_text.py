"""Ordinary spelling, aligned to real speech."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from phonoscope import PhonoscopeError
from phonoscope.annotation import Segment, Tier
from phonoscope.audio import SAMPLE_RATE, load_audio
from phonoscope.examples import SENTENCE

TEXT = "She sells fresh fish on the beach."
SAMPLES = Path(__file__).parents[2] / "samples"
TAKES = json.loads((SAMPLES / "index.json").read_text("utf-8"))


def times(result):
    return {word["text"].lower(): word["timestamp"] for word in result["words"]}


def assert_near(found, expected, words, seconds=0.05):
    for word in words.split():
        assert found[word] == pytest.approx(expected[word], abs=seconds), word


@pytest.fixture(scope="module")
def right(pipe):
    """The times that the sentence's own phones give its words."""
    words = pipe(SENTENCE, phones=Path(SENTENCE).with_suffix(".txt").read_text("utf-8"))["words"]
    return {t: w["timestamp"] for t, w in zip(TEXT[:-1].lower().split(), words, strict=True)}


def test_words_keep_their_spelling_and_hold_their_phones(pipe, right):
    result = pipe(SENTENCE, text=TEXT, language="eng")
    assert [word["text"] for word in result["words"]] == TEXT[:-1].split()
    assert result["text"].startswith("ʃ i s ɛ l z f ɹ ɛ ʃ")
    assert_near(times(result), right, TEXT[:-1].lower(), 0.02)
    edges = {time for chunk in result["chunks"] for time in chunk["timestamp"]}
    assert {time for word in result["words"] for time in word["timestamp"]} <= edges
    assert pipe([{"audio": SENTENCE, "text": TEXT}], language="eng") == [result]


def test_a_data_sets_text_is_aligned_only_when_asked(pipe):
    row = {"audio": SENTENCE, "text": TEXT, "id": "1"}
    assert "words" not in pipe(row)
    assert len(pipe(row, notation="text")["words"]) == 7


@pytest.mark.parametrize("text", ["Shi selz fresh fish on dhe biich", "Ши селз фреш фиш он зе бич"])
def test_an_unknown_spelling_needs_nothing(pipe, right, text):
    found = [word["timestamp"] for word in pipe(SENTENCE, text=text)["words"]]
    assert np.array(found) == pytest.approx(np.array(list(right.values())), abs=0.06)


@pytest.mark.parametrize(
    "middle", ["<unk>", "42", "[in Greek]", "elephantine", "", "fresh [cough]"]
)
def test_an_odd_wrong_or_missing_word_does_not_shift_its_neighbours(pipe, right, middle):
    result = pipe(SENTENCE, text=TEXT.replace("fresh", middle), language="eng")
    assert_near(times(result), right, "she sells on beach", 0.06)
    assert times(result)["fish"][1] == pytest.approx(right["fish"][1], abs=0.05)
    assert "[cough]" not in times(result)


def test_a_word_that_was_not_said_takes_almost_no_time(pipe, right):
    result = pipe(SENTENCE, text=TEXT.replace("fish", "fish yesterday"), language="eng")
    assert np.diff(times(result)["yesterday"]) < 0.1 and result["words"][4]["score"] == 0
    assert_near(times(result), right, "she sells fresh beach")


def test_the_search_chooses_among_variants_and_writes_their_symbols(pipe, tmp_path):
    lines = ["she M AA1", "she SH IY1", "sells S EH1 L Z", "fish F IH1 SH", "fish K UW1 L"]
    (tmp_path / "words.dict").write_text("\n".join(lines))
    result = pipe(SENTENCE, text=TEXT, dictionary=tmp_path / "words.dict")
    assert result["text"] == "SH IY1 S EH1 L Z spn F IH1 SH spn spn spn"
    assert result["unknown"] == ["fresh", "on", "the", "beach"]


def test_letters_are_learned_from_a_corpus(pipe):
    spelled = {"audio": SENTENCE, "text": "xi celz frex fix on de biq"}
    lexicon, results = pipe.align_corpus([spelled] * 6)
    learned = {letter: each[0].phones[0].label for letter, each in lexicon.learned.table.items()}
    assert (learned["x"], learned["c"], learned["q"]) == ("ʃ", "s", "tʃ")
    assert next(results) == pipe(spelled, spelling=lexicon.learned)


def test_what_cannot_be_aligned_is_refused_by_name(pipe, sentence):
    for audio, text, cause in [
        (SENTENCE, " ... ", "holds no words"),
        (sentence[:800], TEXT, "too short"),
        (np.zeros(32000), TEXT, "does not fit"),
        (SENTENCE, "My grandmother wrote a long memorandum on all of it", "does not fit"),
    ]:
        with pytest.raises(PhonoscopeError, match=cause):
            pipe(audio, text=text)
    with pytest.raises(PhonoscopeError, match="Give phones or text, not both"):
        pipe(SENTENCE, text=TEXT, phones="a")


def test_a_long_reading_survives_an_opening_a_passage_and_slips(pipe, sentence):
    parts, expected, start = [sentence, sentence], [], 2 * len(sentence) / SAMPLE_RATE
    for take in TAKES * 3:
        parts.append(load_audio(SAMPLES / take["file"]))
        words = pipe(parts[-1], text=take["text"], language="eng")["words"]
        expected += [(word["text"], word["timestamp"][0] + start) for word in words]
        start += len(parts[-1]) / SAMPLE_RATE
    assert start > 40
    unread = [(word, None) for word in ("nobody", "ever", "read", "this", "paragraph") * 8]
    written = [*expected[:5], ("banana", None), *expected[6:20], *expected[21:40]]
    written += [*unread, *expected[40:]]
    with pytest.warns(UserWarning, match="these words are not heard"):
        result = pipe(np.concatenate(parts), text=" ".join(w for w, _ in written), language="eng")
    found = [(word["text"], word["timestamp"][0]) for word in result["words"]]
    hits = [any(w == v and abs(t - u) < 0.1 for v, u in found) for w, t in written if t]
    assert np.mean(hits) > 0.96
    assert found[0][1] == pytest.approx(expected[0][1], abs=0.1)
    assert all(a["timestamp"][1] <= b["timestamp"][0] for a, b in pairwise(result["chunks"]))


def test_nothing_leaves_its_utterance_and_a_bad_one_stops_no_other(pipe, right):
    ada = Tier("Ada", [Segment("She sells", 0.2534, 0.9), Segment("on the beach", 1.6, 9)])
    ben = [Segment("sells fresh fish", 0.41, 1.65), Segment("far too long", 1.7, 1.71)]
    ben += [Segment("...", 1.8, 1.9), Segment("late", 20, 21)]
    with pytest.warns(UserWarning, match="left unaligned") as caught:
        result = pipe(SENTENCE, tiers=[ada, Tier("Ben", ben)], language="eng")
    first, second = map(times, result["tiers"])
    assert (first["she"][0], first["sells"][1]) == (0.2534, 0.9)
    assert_near(first, right, "beach")
    assert list(second) == ["sells", "fresh", "fish"]
    assert_near(second, right, "fresh")
    assert [u["text"] for u in result["utterances"] if not u["aligned"]] == ["far too long", "late"]
    assert "Ben, 1.70 to 1.71 s" in str(caught[0].message)


def test_each_speaker_is_aligned_on_their_own_channel(pipe, sentence, right):
    other = load_audio(SAMPLES / TAKES[0]["file"])
    stereo = np.zeros((len(other) + 2 * SAMPLE_RATE, 2), np.float32)
    stereo[: len(sentence), 1], stereo[SAMPLE_RATE:-SAMPLE_RATE, 0] = sentence, 3 * other
    tiers = [Tier("Ada", [Segment(TEXT, 0, 2.5)])]
    result = pipe({"array": stereo.T, "sampling_rate": SAMPLE_RATE}, tiers=tiers, language="eng")
    assert_near(times(result), right, "fish on beach", 0.03)
