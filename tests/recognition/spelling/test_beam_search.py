from itertools import groupby, product

import numpy as np
import pytest
from scipy.special import log_softmax

from phonoscope.recognition.spelling import beam_search
from phonoscope.recognition.spelling.beam_search import best_letters
from phonoscope.recognition.spelling.language_model import ORDER, START, LanguageModel, count_grams


def language(*texts, letters=4):
    return LanguageModel(count_grams(texts), letters)


@pytest.mark.parametrize("seed", range(10))
def test_the_search_finds_what_summing_every_path_finds(seed, monkeypatch):
    monkeypatch.setattr(beam_search, "BEAM", 500)
    random = np.random.default_rng(seed)
    scores = log_softmax(random.normal(size=(5, 3)), axis=1)
    model, totals = language(random.integers(1, 3, 20).tolist(), letters=3), {}
    for path in product(range(3), repeat=5):
        text = tuple(letter for letter, _ in groupby(path) if letter)
        totals[text] = totals.get(text, 0) + np.exp(scores[range(5), path].sum())

    def fused(text):
        padded = (START,) * (ORDER - 1) + text
        logs = [model.log_chances(padded[n : n + ORDER - 1])[x] for n, x in enumerate(text)]
        bonus = beam_search.LETTER_BONUS * len(text)
        return np.log(totals[text]) + beam_search.LANGUAGE_WEIGHT * sum(logs) + bonus

    assert tuple(best_letters(scores, model)) == max(totals, key=fused)


@pytest.mark.parametrize("seed", range(5))
def test_chances_add_up_to_one_after_any_letters(seed):
    random = np.random.default_rng(seed)
    model = language(*random.integers(1, 4, (6, 30)).tolist())
    context = tuple(random.integers(1, 4, ORDER - 1).tolist())
    assert np.exp(model.log_chances(context)).sum() == pytest.approx(1)


def test_a_known_word_settles_a_doubtful_letter():
    scores = np.log([[0.01, 0.97, 0.01, 0.01], [0.02, 0.02, 0.5, 0.46]])
    assert best_letters(scores, language([1, 3], [1, 3])) == [1, 3]
    assert best_letters(scores, language([1, 2], [1, 2])) == [1, 2]
