import numpy as np
import pytest
import torch
from transformers import AutoModel, pipeline

from phonoscope import PhonoscopeError, fit, load_textgrids, load_timit
from phonoscope.recognition.evaluation import evaluate
from phonoscope.recognition.search.hypothesis import Hypothesis
from phonoscope.spam.clips import Clip, read_clips
from phonoscope.spam.fitting import augmentation, batches
from phonoscope.spam.fitting.augmentation import augment
from phonoscope.spam.fitting.batches import BatchMaker, Source
from phonoscope.spam.fitting.calibration import calibrate


@pytest.fixture(scope="module")
def corrected(sample_files):
    return list(load_textgrids(sample_files / "corrected"))


def test_adapting_learns_a_labs_spelling_and_leaves_the_original(pipe, corrected):
    def respelled(chunk):
        return chunk | {"text": {"s": "s̪", "ə": "ɐ"}.get(chunk["text"], chunk["text"])}

    rows = [row | {"chunks": [respelled(chunk) for chunk in row["chunks"]]} for row in corrected]
    result = fit(rows, start_from=pipe.model)
    adapted = pipeline("phone-recognition", model=result.model, tuned=False)
    assert {"s̪", "ɐ"} <= set(adapted(rows[0]["audio"])["text"].split())
    assert evaluate(adapted, rows)["per"] < evaluate(pipe, rows)["per"] / 2
    assert (result.held_back, result.after) == (0, None)  # one clip's score would mean nothing
    assert "s̪" not in pipe.model.config.phones


def test_unfrozen_layers_are_saved_and_the_rest_stay(pipe, corrected, tmp_path):
    fit(corrected[:1], start_from=pipe.model, steps=2, unfreeze=1).model.save_pretrained(tmp_path)
    tuned, original = AutoModel.from_pretrained(tmp_path).backbone, pipe.model.backbone
    assert not torch.equal(tuned.layers[-1].fc1.weight, original.layers[-1].fc1.weight)
    assert torch.equal(tuned.layers[-2].fc1.weight, original.layers[-2].fc1.weight)


@pytest.mark.parametrize(
    ("options", "r_value"), [({"method": "paper"}, 0.7), ({"steps": 40}, 0.75)]
)
def test_a_fit_from_nothing_works_on_other_speakers(shared_data, options, r_value):
    rows = list(load_timit(shared_data / "timit" / "train"))
    model = fit(rows[:40], layer=3, **options).model
    scores = evaluate(pipeline("phone-recognition", model=model, tuned=False), rows[-10:])
    assert scores["r_value"] > r_value
    assert scores["pfer"] < 0.35
    assert ("closure+" in model.config.channels) == ("method" in options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start_from": "default", "method": "paper"}, "Only the learned"),
        ({"start_from": "default", "layer": 1}, "keeps its backbone"),
        ({"unfreeze": 9}, "Cannot unfreeze 9"),
        ({"method": "other"}, "Unknown method"),
    ],
)
def test_contradictory_options_are_refused(corrected, options, message):
    with pytest.raises(PhonoscopeError, match=message):
        fit(corrected, **options)


def test_labels_of_a_longer_recording_are_refused(corrected):
    with pytest.raises(PhonoscopeError, match="labels run to 60"):
        fit([corrected[0] | {"chunks": [{"text": "a", "timestamp": (59, 60)}]}])


def test_a_long_recording_is_cut_at_pauses_and_skipped_speech_is_left_out():
    audio = np.random.default_rng(0).normal(size=60 * 16_000)
    chunks = [{"text": "a", "timestamp": (start, start + 0.5)} for start in (1, 2, 50)]
    clips = list(read_clips([{"audio": audio, "chunks": chunks}]))
    assert [clip.duration for clip in clips] == [1.75, 1.75, 2.5]
    assert [clip.spans.tolist() for clip in clips] == [[[1, 1.5]], [[0.25, 0.75]], [[1, 1.5]]]


@pytest.mark.parametrize("seed", range(8))
def test_labels_follow_the_sound_through_joining_and_augmentation(seed, monkeypatch):
    monkeypatch.setattr(batches, "UNEVEN_SHARE", 0)
    for louder_than_speech in ("_thump", "_clap", "_wind", "_tone"):
        monkeypatch.setattr(augmentation, louder_than_speech, lambda *_: 0)
    time = np.arange(16_000) / 16_000
    tone = np.sin(2 * np.pi * 1000 * time) * ((time >= 0.3) & (time < 0.6))
    clip = Clip(tone.astype(np.float16), ("a",), np.array([[0.3, 0.6]]))
    torch.manual_seed(seed)
    batch = BatchMaker([Source([clip])], ["", "a"], seconds=30)(np.random.default_rng(seed))
    power = augment(batch).unflatten(1, (-1, 160)).square().mean(-1)
    loud = power > 0.1 * power.amax(1, keepdim=True)
    spoken = batch.targets.labels.any(1)
    assert (loud == batch.targets.labels.bool())[spoken].float().mean() > 0.95


def test_calibration_recovers_planted_odds():
    random = np.random.default_rng(0)
    cues = random.normal(size=(3000, 2))
    right = random.random(3000) < 1 / (1 + np.exp(-(cues @ [1.5, -1] + 0.5)))
    edges = np.arange(3001.0)
    clip = Clip(np.zeros(0), ("a",) * 3000, np.stack([edges[:-1], edges[1:]], 1))
    found = calibrate([Hypothesis(np.where(right, "a", "b").tolist(), edges, cues)], [clip])
    np.testing.assert_allclose(found, [1.5, -1, 0.5], atol=0.15)


def test_a_fitted_model_keeps_its_licence_and_names_its_data(pipe, sample_files):
    config = fit(
        load_textgrids(sample_files / "corrected"), start_from="default", steps=1
    ).model.config
    assert config.license == pipe.model.config.license == "cc-by-nc-sa-4.0"
    assert config.training_data == [*pipe.model.config.training_data, "corrected"]


def test_pauses_among_chunks_are_no_phones():
    chunks = [
        {"text": text, "timestamp": (n / 4, n / 4 + 0.25)} for n, text in enumerate(["a", "sp"])
    ]
    (clip,) = read_clips([{"audio": np.sin(np.arange(16_000)), "chunks": chunks}])
    assert clip.phones == ("a",)


def test_a_second_round_keeps_what_the_first_taught(pipe, shared_data):
    first, second = (
        list(load_textgrids(shared_data / "voxangeles" / "train" / name).shuffle(0))[:50]
        for name in ("lug", "ady")
    )
    once = fit(first[:20], start_from=pipe.model, steps=20).model
    twice = fit(second[:20], start_from=once, steps=20).model
    plain = [pipeline("phone-recognition", model=m, tuned=False) for m in (once, twice)]
    before, after_one, after_two = (evaluate(each, first[20:])["per"] for each in (pipe, *plain))
    assert after_two < (before + after_one) / 2 < before
    assert evaluate(plain[1], second[20:])["per"] < evaluate(pipe, second[20:])["per"]
