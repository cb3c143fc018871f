import dataclasses
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import pipeline

from phonoscope import SparcleConfig, SparcleForTextToSpeech, SparcleTokenizer
from phonoscope.corpora.utterances import Utterance
from phonoscope.sparcle.alignment import TimedText
from phonoscope.tts.assembly import set_voices
from phonoscope.tts.configuration_tts import SparcleTtsConfig
from phonoscope.tts.data.analysis import AnalyzedUtterance
from phonoscope.tts.data.sounds import measure, read_sound
from phonoscope.tts.data.spans import cut
from phonoscope.tts.runs import Run
from phonoscope.tts.vits.objective import VitsObjective, search_alignment
from phonoscope.tts.vits.training import batches, train_vits

TEXT = "THE CAT SLEEPS IN THE SUN."
UTTERANCE = Utterance("1", Path(__file__).parents[2] / "samples" / "take1.opus", "a", "eng", TEXT)
SMALL = {"width": 32, "latent_size": 16, "flows": 2, "decoder_width": 64, "decoder_layers": 2}


def begin(text_encoder="characters", **options):
    """A small model, and a run over one recording whose letters are spread evenly."""
    torch.manual_seed(0)
    sparcle = SparcleConfig(hidden_size=32, num_hidden_layers=1).to_diff_dict()
    model = SparcleForTextToSpeech(
        SparcleTtsConfig(
            backend="vits", text_encoder=text_encoder, sparcle=sparcle, vits=SMALL, text_layers=1
        )
    )
    frames = measure(read_sound(UTTERANCE.path, 24_000), model.config)
    latents = torch.zeros(len(frames) // 2, 0)
    analyzed = AnalyzedUtterance(
        UTTERANCE,
        TimedText(TEXT, torch.linspace(2, len(latents) - 2, 27).int().tolist()),
        frames,
        latents,
    )
    spans = list(cut(analyzed, model.text_encoder.reader))
    return model, Run([analyzed], spans, set_voices(model, [analyzed]), batch_size=1, **options)


def test_the_search_recovers_planted_durations_from_an_even_guess():
    torch.manual_seed(0)
    mean, planted = 3 * torch.randn(1, 5, 8), torch.tensor([0, 1, 1, 1, 1, 2, 3, 3, 0, 0])
    edges, written = torch.tensor([[0, 2, 4, 6, 8, 0]]), torch.arange(5)[None] < 4
    latents = mean[:, planted] + 0.3 * torch.randn(1, 10, 8)
    found = search_alignment(latents, mean, 0 * mean, edges, written, torch.tensor([8]))
    assert found[0].tolist() == planted.tolist()


def test_training_lowers_the_losses_of_sound_and_of_text():
    model, run = begin(steps=80)
    objective = VitsObjective(model.text_encoder, model.backend)
    batch = batches(model.config, run)(np.random.default_rng(0))
    before = list(objective(batch))[-1]
    train_vits(model, run)
    after = list(objective(batch))[-1]
    for name in ("mel", "divergence", "duration"):
        assert after[name] < 0.85 * before[name], name


@pytest.mark.parametrize("text_encoder", ["sparcle", "characters", "phonemes"])
def test_a_saved_model_speaks_the_same_alone_and_in_a_batch(text_encoder, tmp_path):
    model, run = begin(text_encoder, steps=2)
    train_vits(model, run)
    tokenizer = SparcleTokenizer.english()
    alone = model.eval().generate(**tokenizer("A cat.", return_tensors="pt"))["audio"][0]
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    short, long = pipeline("text-to-speech", model=str(tmp_path))(["A cat.", TEXT], batch_size=2)
    np.testing.assert_allclose(short["audio"], alone.numpy(), atol=1e-4)
    assert len(long["audio"]) > len(short["audio"])


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    def interrupt(stage, done, total):
        if done == 4:
            raise KeyboardInterrupt

    schedule = Run.schedule
    monkeypatch.setattr(
        Run, "schedule", lambda *a, **k: dataclasses.replace(schedule(*a, **k), save_every=3)
    )
    whole, run = begin(steps=7)
    train_vits(whole, run)
    run = dataclasses.replace(run, state_folder=tmp_path)
    with pytest.raises(KeyboardInterrupt):
        train_vits(begin()[0], dataclasses.replace(run, progress=interrupt))
    resumed = begin()[0]
    assert train_vits(resumed, run).resumed_from == 3
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)
