import pickle
import threading
from itertools import pairwise
from pathlib import Path

import datasets
import numpy as np
import pytest
import soxr
from transformers import pipeline

from phonoscope import PhonoscopeError, bundled, load_textgrids, load_timit
from phonoscope.examples import SENTENCE, WORD
from phonoscope.metrics import boundary_scores, phone_scores
from phonoscope.recognition.evaluation import evaluate

RATE = 16_000


def labels(result):
    return [chunk["text"] for chunk in result["chunks"]]


def shifted(chunks, seconds):
    return [c | {"timestamp": tuple(t + seconds for t in c["timestamp"])} for c in chunks]


def test_the_default_hears_the_example():
    result = pipeline("phone-recognition")(SENTENCE)
    said = Path(SENTENCE).with_suffix(".txt").read_text("utf-8").replace("|", "").split()
    assert phone_scores([result["chunks"]], [[{"text": p} for p in said]])["pfer"] < 0.12
    assert labels(result)[:3] == ["ʃ", "i", "s"]
    assert result["text"] == " ".join(labels(result))


@pytest.mark.parametrize("seed", range(12))
def test_chunks_are_ordered_and_inside_any_excerpt(pipe, sentence, seed):
    random = np.random.default_rng(seed)
    start = random.integers(0, RATE)
    excerpt = sentence[start : start + int(10 ** random.uniform(2.5, 4.3))]
    chunks = pipe(excerpt)["chunks"]
    times = [0, *(time for chunk in chunks for time in chunk["timestamp"]), len(excerpt) / RATE]
    assert times == sorted(times)
    assert all(c["timestamp"][0] < c["timestamp"][1] and 0 <= c["score"] <= 1 for c in chunks)


def test_every_kind_of_input_and_batch_gives_one_result(pipe, sentence):
    expected, word = pipe(SENTENCE), pipe(WORD)
    column = datasets.Dataset.from_dict({"audio": [str(SENTENCE), str(WORD)]}).cast_column(
        "audio", datasets.Audio(decode=False)
    )
    with Path(SENTENCE).open("rb") as file:
        assert pipe([Path(SENTENCE).read_bytes(), file, WORD]) == [expected, expected, word]
    assert pipe(column["audio"], batch_size=2) == pipe(column) == [expected, word]
    assert list(pipe(path for path in (SENTENCE, WORD))) == [expected, word]
    assert labels(pipe({"array": sentence, "sampling_rate": RATE})) == labels(expected)
    assert pipe([]) == []


@pytest.mark.parametrize("change", ["44 kHz", "quiet", "float32"])
def test_rate_level_and_precision_barely_matter(pipe, sentence, change):
    if change == "float32":
        other = pipeline("phone-recognition", model=bundled("spam"), tuned=False)(sentence)
    elif change == "quiet":
        other = pipe(sentence * 1e-3)
    else:
        other = pipe({"raw": soxr.resample(sentence, RATE, 44_100), "sampling_rate": 44_100})
    assert boundary_scores([other["chunks"]], [pipe(sentence)["chunks"]])["r_value"] > 0.93


def test_no_phone_is_lost_or_doubled_at_seams(pipe, sentence):
    once = pipe(sentence)["chunks"]
    expected = [c for n in range(20) for c in shifted(once, n * len(sentence) / RATE)]
    told = []
    found = pipe(np.tile(sentence, 20), progress=told.append)["chunks"]
    assert boundary_scores([found], [expected])["r_value"] > 0.92
    assert len(found) == pytest.approx(len(expected), rel=0.05)
    assert sum(told) == pytest.approx(20 * len(sentence) / RATE, abs=0.03)


@pytest.mark.parametrize("kind", ["zeros", "hiss", "rumble", "hum", "too short"])
def test_no_speech_gives_no_phones(pipe, sentence, kind):
    noise = np.random.default_rng(0).normal(size=20 * RATE)
    audio = {
        "zeros": 0 * noise,
        "hiss": 0.01 * noise,
        "rumble": 1e-4 * noise.cumsum(),
        "hum": 0.1 * np.sin(2 * np.pi * 50 * np.arange(len(noise)) / RATE),
        "too short": sentence[8000:8200],
    }[kind]
    assert pipe(audio) == {"text": "", "chunks": []}


def test_an_inventory_limits_labels_and_keeps_its_spellings(pipe):
    found = labels(pipe(SENTENCE, inventory=["tʃ", "ʂʷ", "i", "a:", "l"]))
    assert set(found) <= {"tʃ", "ʂʷ", "i", "a:", "l"}
    assert len(found) > 12  # speech that fits badly is still not silence
    assert "ʂʷ" not in pipe.model.config.phones
    assert "ʂʷ" in found


def test_phones_with_the_same_features_are_named(pipe):
    with pytest.warns(UserWarning, match="r = ɾ"):
        pipe(WORD, inventory=["r", "ɾ", "a"])


def test_known_boundaries_are_kept_exactly(pipe):
    free = pipe(WORD)["chunks"]
    edges = [free[0]["timestamp"][0] + 0.0013, *(chunk["timestamp"][1] for chunk in free)]
    found = pipe(WORD, boundaries=edges)["chunks"]
    assert [chunk["timestamp"] for chunk in found] == list(pairwise(edges))
    assert found[-1]["text"] == free[-1]["text"]
    assert len(pipe(WORD, boundaries=[0.3, 0.301, 0.302, 0.4])["chunks"]) == 3
    assert len(pipe(SENTENCE, boundaries=[0, 0.1])["chunks"]) == 0


def test_activations_show_frication(pipe):
    result = pipe(SENTENCE, return_activations=True)
    activations = result["activations"]
    syllabic = activations["values"][:, activations["channels"].index("syl+")]
    in_sh, in_i = (
        np.interp(np.mean(chunk["timestamp"]), activations["times"], syllabic)
        for chunk in result["chunks"][:2]
    )
    assert in_sh < 0.2 < 0.6 < in_i


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"beam": 3}, "Unknown option 'beam'"),
        ({"inventory": ["a", "$"]}, r"\$"),
        ({"boundaries": [0.3, 0.2]}, "increasing"),
        ({"boundaries": [0.1, 99]}, "word.wav lasts"),
        ({"phones": "a", "boundaries": [0, 0.1]}, "not both"),
        ({"batch_size": 0}, "batch_size"),
    ],
)
def test_bad_options_are_named(pipe, options, message):
    with pytest.raises(PhonoscopeError, match=message):
        pipe(WORD, **options)


def test_a_stream_puts_each_error_in_its_place(pipe, tmp_path):
    inputs = [tmp_path / "absent.wav", WORD, np.full(RATE, np.nan), SENTENCE]
    absent, word, broken, sentence = pipe.stream(inputs)
    assert "absent.wav" in str(absent)
    assert "NaN" in str(broken)
    assert [word, sentence] == pipe([WORD, SENTENCE])


def test_an_abandoned_stream_leaves_no_thread(pipe, sentence):
    before = set(threading.enumerate())
    results = pipe.stream([WORD, *[np.tile(sentence, 200)] * 3])
    next(results)
    results.close()
    assert set(threading.enumerate()) <= before


def test_a_used_pipeline_can_be_sent_to_another_process(pipe):
    expected = pipe(WORD)
    assert pickle.loads(pickle.dumps(pipe))(WORD) == expected


@pytest.mark.parametrize(
    ("corpus", "load", "r_value", "pfer"),
    [("voxangeles", load_textgrids, 0.875, 0.105), ("timit", load_timit, 0.91, 0.076)],
)
def test_accuracy_on_real_speech(pipe, shared_data, corpus, load, r_value, pfer):
    scores = evaluate(pipe, load(shared_data / corpus / "test"))
    assert scores["r_value"] >= r_value
    assert scores["pfer"] <= pfer


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_a_model_loaded_in_half_precision_hears_much_the_same(pipe, dtype):
    halved = pipeline("phone-recognition", model=bundled("spam"), dtype=dtype, tuned=False)
    assert (
        boundary_scores([halved(SENTENCE)["chunks"]], [pipe(SENTENCE)["chunks"]])["r_value"] > 0.9
    )
