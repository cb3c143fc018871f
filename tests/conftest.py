import json
import os
import shutil
import socket
from pathlib import Path
from types import SimpleNamespace

import pytest

from phonoscope import bundled
from phonoscope.audio import load_audio, write_wav
from phonoscope.examples import SENTENCE, WORD

# The Hub client's sockets overflow on a timeout of years, which some mirrors' settings ask for.
if int(os.environ.get("HF_HUB_ETAG_TIMEOUT", 0)) > 600:
    os.environ["HF_HUB_ETAG_TIMEOUT"] = "600"
SHARED = Path(os.environ.get("PHONOSCOPE_SHARED", Path(__file__).parents[2] / "shared"))


def shared_folder(name):
    if not (SHARED / name).is_dir():
        pytest.skip(f"needs the public {name} in {SHARED / name}, which are not redistributed")
    return SHARED / name


@pytest.fixture(scope="session")
def shared_data():
    return shared_folder("data")


@pytest.fixture(scope="session")
def shared_inputs():
    return shared_folder("inputs")


@pytest.fixture
def cli(capsys):
    """Run a command in this process: `cli("evaluate", folder)` has `.status`, `.out` and `.err`."""
    from phonoscope_cli.main import run

    def cli(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return cli


@pytest.fixture(scope="session")
def sample_files(tmp_path_factory):
    from phonoscope_cli.main import app

    folder = tmp_path_factory.mktemp("samples")
    for path in map(Path, (SENTENCE, WORD)):
        shutil.copy(path, folder)
        shutil.copy(path.with_suffix(".txt"), folder)
    (folder / "inventory.txt").write_text("p t k b f s z ʃ h m n l ɹ\ni ɛ ə a o u\n", "utf-8")
    samples = Path(__file__).parent / "samples"
    for number, take in enumerate(json.loads((samples / "index.json").read_text("utf-8"))):
        texts = {"speech": take["text"], "recordings": take["phones"], "corrected": None}
        for name in texts if number < 4 else ["speech"]:
            path = (folder / name / take["file"]).with_suffix(".wav")
            write_wav(path, load_audio(samples / take["file"]))
            if texts[name]:
                path.with_suffix(".txt").write_text(f"{texts[name]}\n", "utf-8")
    aligning = ["align", str(folder / "recordings"), "--output", str(folder / "corrected")]
    app(aligning, standalone_mode=False)
    return folder


@pytest.fixture
def workspace(sample_files, tmp_path, monkeypatch):
    """A current folder holding the files that the docs' examples name.

    `sentence.wav`, `word.wav` and `recordings/` come with phones in `.txt`, `speech/` with words
    in `.txt`, and `corrected/` with TextGrids. There is also an `inventory.txt`.
    """
    shutil.copytree(sample_files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="session")
def pipe():
    from transformers import pipeline

    return pipeline("phone-recognition", model=bundled("spam"), device="cpu")


@pytest.fixture(scope="session")
def sentence():
    """ "She sells fresh fish on the beach." """
    return load_audio(SENTENCE)
