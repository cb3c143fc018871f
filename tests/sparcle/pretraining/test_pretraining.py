import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from transformers import pipeline

from phonoscope.audio import load_audio
from phonoscope.backbone.cache import Shard
from phonoscope.corpora.utterances import Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.sparcle import SparcleTokenizer
from phonoscope.sparcle.pretraining.batches import MARK_IDS, PhraseSampler
from phonoscope.sparcle.pretraining.extraction import TargetExtractor, TargetOptions
from phonoscope.sparcle.pretraining.procedure import STATE_FILE, Recipe, fit, hold_back, pretrain
from phonoscope.sparcle.pretraining.targets import AcousticTargets
from phonoscope.training.loop import Schedule

# The sample sentences, respelled in Cyrillic.
RESPELLED = ["Зе кэт слипс ин зе сан.", "Ви тук а лонг вок.", "Плиз шат зе биг гейт.",
             "Май джэм нидз файв лемонз.", "Ю кэн чуз а ред хэт.",
             "Сик фог хид зе боутс."]  # fmt: skip
TINY = Recipe(Schedule(4), overrides={"num_hidden_layers": 1}, batch_characters=128)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, takes):
    folder = tmp_path_factory.mktemp("corpus")
    for (path, _), text in zip(takes, RESPELLED, strict=False):
        shutil.copy(path, folder)
        (folder / f"{path.stem}.txt").write_text(text, encoding="utf-8")
    (folder / "broken.wav").write_text("not audio")
    (folder / "broken.txt").write_text("Кэт", encoding="utf-8")
    shutil.copy(takes[0][0], folder / "wrong.opus")
    (folder / "wrong.txt").write_text("Бур мод фог руф бод", encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def trained(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    pretrain([corpus], folder / "model", TINY, cache=folder / "cache")
    return folder


def command(corpus, trained, output):
    options = ["--steps=16", "--save-every=2", "--batch-characters=64", f"--cache={trained}/cache"]
    return ["-m", "phonoscope_cli", "sparcle", "pretrain", corpus, "--output", output, *options]


def test_another_script_trains_and_loads_in_the_stock_pipeline(trained):
    features = pipeline("feature-extraction", model=str(trained / "model"))
    assert np.shape(features("Биг кэт!")) == (1, 8, 256)
    with pytest.raises(PhonoscopeError, match="LATIN"):
        features("cat")


def test_bad_utterances_are_named_and_do_not_end_the_run(trained):
    broken, wrong = (trained / "model" / "skipped.txt").read_text(encoding="utf-8").splitlines()
    assert "broken.wav" in broken
    assert "wrong.opus" in wrong and "transcript does not" in wrong


def test_a_model_is_replaced_only_when_asked_and_its_targets_are_reused(
    corpus, trained, tmp_path, monkeypatch
):
    monkeypatch.delattr(TargetExtractor, "_write_shard")
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(PhonoscopeError, match="already exists"):
        pretrain([corpus], tmp_path, TINY, cache=trained / "cache")
    pretrain([corpus], tmp_path, TINY, cache=trained / "cache", overwrite=True)
    assert {"notes.txt", "model.safetensors"} <= {path.name for path in tmp_path.iterdir()}


def test_an_edited_transcript_is_not_served_from_the_cache(corpus, trained):
    transcript, output = corpus / "wrong.txt", trained / "edited"
    before = transcript.read_bytes()
    transcript.write_text(RESPELLED[0], encoding="utf-8")
    try:
        pretrain([corpus], output, TINY, cache=trained / "cache")
    finally:
        transcript.write_bytes(before)
    assert "wrong.opus" not in (output / "skipped.txt").read_text(encoding="utf-8")


def test_a_ctc_model_can_align_and_the_frames_are_the_backbones(takes, tmp_path):
    (path, text), options = takes[0], TargetOptions(layer=2, aligner="facebook/wav2vec2-base-960h")
    extractor = TargetExtractor(SparcleTokenizer.english(), options, tmp_path)
    targets = AcousticTargets(extractor.extract([Utterance("1", path, "a", "eng", text)]))
    stored = torch.tensor(targets.read(0)[2]).float()
    direct = extractor.backbone(torch.from_numpy(load_audio(path))[None])[0]
    direct = torch.nn.functional.layer_norm(direct, direct.shape[1:])
    shifts = direct.unfold(0, len(stored), 1).mT  # the stored frames start at the first letter
    assert torch.cosine_similarity(stored, shifts, dim=-1).mean(1).max() > 0.97


def test_a_killed_run_resumes_to_the_same_weights(corpus, trained, tmp_path):
    whole, killed = (
        [sys.executable, *command(corpus, trained, tmp_path / name)] for name in ("whole", "killed")
    )
    subprocess.run(whole, check=True)
    with subprocess.Popen(killed) as process:
        while process.poll() is None and not (tmp_path / "killed" / STATE_FILE).exists():
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "killed" / "model.safetensors").exists()
    assert "Resumed from step" in subprocess.run(killed, capture_output=True, text=True).stderr
    weights = {path.read_bytes() for path in tmp_path.glob("*/model.safetensors")}
    assert len(weights) == 1
    assert not (tmp_path / "killed" / STATE_FILE).exists()


def test_two_processes_make_one_model(corpus, trained, tmp_path, two_processes):
    launch = [*two_processes, *command(corpus, trained, tmp_path), "--steps=3"]
    printed = subprocess.check_output(launch, env=os.environ | {"PYTHONUTF8": "1"}, timeout=300)
    assert printed.count(b"Saved") == 1
    assert (tmp_path / "model.safetensors").exists()


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """A made-up language in Greek letters, where the next letter decides a letter's sound."""
    generator, shard = np.random.default_rng(0), Shard(tmp_path_factory.mktemp("shard"))
    words = [["".join(generator.choice(list("αβγδεζηθ"), 4)) for _ in range(5)] for _ in range(100)]
    texts = [" ".join(each) for each in words]
    tokenizer = SparcleTokenizer.from_texts(texts)
    ids = np.pad(tokenizer(texts)["input_ids"], [(0, 0), (0, 1)])
    sounds = generator.normal(size=(len(tokenizer), len(tokenizer), 16))
    frames = sounds[ids, np.roll(ids, -1, axis=1)].reshape(-1, 16).repeat(2, axis=0)
    arrays = {
        "frames": frames.astype(np.float16),
        "characters": np.stack([ids.ravel(), 2 * np.arange(ids.size)], axis=1),
        "timbres": np.ones((100, 4), np.float32),
    }
    each = {"speakers": "a", "languages": "el", "lengths": 24, "is_spelled": True}
    shard.write(arrays, {"ids": texts, "skipped": []} | {k: [v] * 100 for k, v in each.items()})
    return AcousticTargets([shard]), len(tokenizer)


def test_context_is_learned_where_the_baseline_cannot(planted):
    targets, vocab_size = planted
    errors = {}
    for preset, blocks in (("small", 1), ("context-free", 0)):
        overrides = {"hidden_size": 32, "num_hidden_layers": blocks, "embedding_size": 32}
        recipe = Recipe(Schedule(200, 1e-2, 10), preset, overrides, batch_characters=768)
        result = fit(targets, np.arange(80), np.arange(80, 100), vocab_size, recipe)
        errors[preset] = result.report.validation["retrieval_error"]
    assert errors["small"] < errors["context-free"] - 0.1


def test_batches_keep_each_character_with_its_frames_among_strewn_marks(planted):
    sampler = PhraseSampler(
        planted[0], np.arange(100), characters=8192, timbre_dropout=0.5, timbre_noise=0.5
    )
    batch = sampler(np.random.default_rng(0))
    ids = batch.input_ids.flatten()[batch.sounded]
    assert np.isin(batch.input_ids, MARK_IDS).any()
    assert 0.3 < batch.timbres.any(dim=1).float().mean() < 0.7
    is_letter = (ids > MARK_IDS.max())[batch.owners]
    sounds, kinds = batch.frames[is_letter].float().unique(dim=0, return_inverse=True)
    assert len(torch.stack([kinds, ids[batch.owners][is_letter]]).unique(dim=1).T) == len(sounds)


def test_whole_speakers_are_held_back_when_there_are_enough():
    many = np.repeat(np.arange(40), 10).astype(str)
    held = hold_back(many)
    assert held.sum() == 20
    assert not set(many[held]) & set(many[~held])
    assert hold_back(np.array(["a"] * 10)).sum() == 1
