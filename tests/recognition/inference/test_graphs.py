import shutil
from pathlib import Path

import pytest

from phonoscope import bundled, load_recognizer
from phonoscope.examples import WORD
from phonoscope.recognition.inference import graphs
from phonoscope.recognition.stored import open_recognizer


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PHONOSCOPE_CACHE", str(tmp_path / "cache"))
    return Path(shutil.copytree(bundled("spam"), tmp_path / "model"))


def damage(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 4096] = bytes(4096)
    path.write_bytes(data)


def test_the_bundled_graph_is_what_todays_code_makes_of_the_bundled_weights(pipe, folder):
    assert graphs.is_current(folder / graphs.GRAPH_FILE)
    (folder / graphs.GRAPH_FILE).unlink()
    exported, stored = load_recognizer(folder, device="cpu")(WORD), pipe(WORD)
    assert exported["text"] == stored["text"]
    for found, expected in zip(exported["chunks"], stored["chunks"], strict=True):
        assert found["timestamp"] == pytest.approx(expected["timestamp"], abs=0.002)


def test_a_damaged_or_stale_graph_is_never_run(folder, tmp_path, monkeypatch):
    damage(folder / graphs.GRAPH_FILE)
    assert open_recognizer(folder) is None
    expected = load_recognizer(folder, device="cpu")(WORD)
    assert open_recognizer(folder)(WORD) == expected != {"text": "", "chunks": []}
    with monkeypatch.context() as patch:
        patch.setattr(graphs, "_code_digest", lambda: "edited")
        assert open_recognizer(folder) is None
    for path in (tmp_path / "cache").rglob("*.onnx"):
        damage(path)
    assert load_recognizer(folder, device="cpu")(WORD) == expected


def test_a_graph_is_not_used_for_weights_that_were_changed(folder):
    damage(folder / graphs.WEIGHTS_FILE)
    assert open_recognizer(folder) is None
