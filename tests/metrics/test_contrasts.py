import pytest

from phonoscope.metrics import contrast_scores


def chunks(text, shift=0.0):
    return [
        {"text": p, "timestamp": (n + shift, n + 1 + shift)} for n, p in enumerate(text.split())
    ]


def test_each_labelled_phone_meets_the_chunk_that_overlaps_it_most():
    found = contrast_scores([chunks("tʰ aː kʰ a ts sil", 0.3)], [chunks("tʰ a k ã t͡ʃʼ aː")])
    assert found["aspiration"] == {
        "precision": 0.5,
        "recall": 1,
        "f1": pytest.approx(2 / 3),
        "count": 1,
    }
    assert found["affricates"]["f1"] == 1
    assert found["length"]["f1"] == found["ejectives"]["f1"] == found["nasalisation"]["f1"] == 0


def test_a_missed_phone_counts_and_an_unmarked_contrast_is_left_out():
    assert contrast_scores([[]], [chunks("aː t")]) == {
        "length": {"precision": 0, "recall": 0, "f1": 0, "count": 1}
    }
    assert contrast_scores([], []) == {}
