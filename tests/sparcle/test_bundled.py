from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from transformers import pipeline

from phonoscope import bundled


@pytest.fixture(scope="module")
def features():
    return pipeline("feature-extraction", model=bundled("sparcle"))


def vector(features, word, letter):
    return features(word, return_tensors=True)[0, word.index(letter)]


def test_it_is_stored_in_half_precision_but_runs_in_full(features):
    assert features.model.dtype == torch.float32


@pytest.mark.parametrize(
    ("word", "sound"),
    [("cactus", "k"), ("coconut", "k"), ("clarinet", "k"), ("cinema", "s"), ("celery", "s")],
)
def test_a_c_lies_nearest_the_letter_that_it_sounds_like(features, word, sound):
    examples = {"k": ["kind", "kept", "lake", "mark"], "s": ["sand", "soft", "last", "mist"]}
    nearness = {
        letter: torch.cosine_similarity(
            vector(features, word, "c"), sum(vector(features, w, letter) for w in words), dim=0
        )
        for letter, words in examples.items()
    }
    assert max(nearness, key=nearness.get) == sound


def test_the_longest_text_is_read_as_its_sentences_are(features):
    sentence = "the city cat sleeps in the sun. "
    long = features(sentence * 63, return_tensors=True)[0, 30 * len(sentence) :]
    short = features(sentence, return_tensors=True)[0]
    assert torch.cosine_similarity(long[4:25], short[4:25]).min() > 0.9


def test_it_reads_other_scripts_and_ipa_and_heeds_the_language(features):
    hard, soft, phone = (
        features(text, return_tensors=True)[0, 0] for text in ("кот", "сон", "[[kæt]]")
    )
    assert torch.cosine_similarity(phone, hard, dim=0) > torch.cosine_similarity(phone, soft, dim=0)
    model, ids = features.model, features.tokenizer("chat", return_tensors="pt").input_ids
    english, french = (
        model(ids, language_ids=torch.tensor([model.language_id(name)]))[0] for name in ("en", "fr")
    )
    assert not torch.allclose(english, french, atol=1e-2)
    assert "de" not in model.config.languages


def test_format_1_gives_what_it_gave():
    folder = Path(__file__).with_name("format_1")  # tiny and random, saved by release 0.2
    old = pipeline("feature-extraction", model=str(folder))
    found = old.model(
        **old.tokenizer("Hi there.", return_tensors="pt"), speaker_embeddings=torch.ones(32)
    )
    torch.testing.assert_close(found[0], load_file(folder / "hi_there.safetensors")["vectors"])
