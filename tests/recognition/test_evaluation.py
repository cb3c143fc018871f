import numpy as np
import pytest

from phonoscope import PhonoscopeError
from phonoscope.examples import WORD
from phonoscope.recognition.evaluation import evaluate, margins, scores


def test_labels_that_outlast_their_recording_are_not_scored(pipe):
    row = {"audio": WORD, "language": "eng", "chunks": [{"text": "a", "timestamp": (59, 60)}]}
    with pytest.raises(PhonoscopeError, match=r"word\.wav lasts.*labels run to 60"):
        evaluate(pipe, [row])


def test_margins_cover_the_true_rate_about_19_times_in_20():
    random = np.random.default_rng(0)

    def word(texts):
        return [{"text": text, "timestamp": (n, n + 1)} for n, text in enumerate(texts)]

    references, covered, widths = [word("aaaaaa")] * 5, [], []
    for _ in range(100):
        found = [word(random.choice(["a", "s"], 6, p=[0.6, 0.4]).tolist()) for _ in references]
        widths.append(margins(found, references)["per"])
        covered.append(abs(scores(found, references)["per"] - 0.4) <= widths[-1])
    assert np.mean(covered) > 0.88
    assert np.mean(widths) < 0.3
