from pathlib import Path

import pytest

from phonoscope import PhonoscopeError
from phonoscope.corpora.utterances import Utterance
from phonoscope.tts.data.selection import listed_for_testing, within_budget, without_sentences_of

TEXTS = {"a_1": "Call Stella.", "a_2": "Ask her.", "b_1": "CALL  STELLA", "b_2": "Six spoons."}
CORPUS = [Utterance(name, Path(f"{name}.wav"), name[0], "eng", TEXTS[name]) for name in TEXTS]


@pytest.mark.parametrize(
    "listing", [b"a_1\n", b"\xef\xbb\xbfA_1 \r\n\r\n", "a_1.wav".encode("utf-16")]
)
def test_a_tested_sentence_is_kept_from_every_speaker(tmp_path, listing):
    (tmp_path / "test-utterances.txt").write_bytes(listing)
    kept = without_sentences_of(listed_for_testing(tmp_path, CORPUS), CORPUS)
    assert [each.id for each in kept] == ["a_2", "b_2"]


def test_a_mistyped_test_utterance_is_not_trained_on_in_silence(tmp_path):
    (tmp_path / "test-utterances.txt").write_text("a_11\n")
    with pytest.raises(PhonoscopeError, match="a_11"):
        listed_for_testing(tmp_path, CORPUS)


def test_budgets_are_kept_and_nested():
    durations = dict(zip(CORPUS, [20, 25, 30, 35], strict=True))
    small, large = within_budget(durations, 0.7), within_budget(durations, 1.5)
    assert small < large
    assert 55 <= sum(durations[each] for each in large) <= 90


@pytest.mark.parametrize(
    ("minutes", "cause"),
    [(2.1, "larger than the corpus.* 2.00"), (0, "above 0"), (0.1, "no whole")],
)
def test_impossible_budgets_are_explained(minutes, cause):
    with pytest.raises(PhonoscopeError, match=cause):
        within_budget(dict.fromkeys(CORPUS, 30), minutes)
