import io
import json
import shutil
import subprocess
import sys
import wave

import numpy as np
import pytest
import soundfile
from transformers import pipeline

from phonoscope import PhonoscopeError, bundled, load_voice
from phonoscope.acoustics.pitch import track_pitch
from phonoscope.audio import load_audio
from phonoscope.synthesis.output import send_speech

TEXT = "My brother bought 3 green apples! Is it going to rain?"
WITHOUT_TORCH = "import sys; sys.modules['torch'] = sys.modules['transformers'] = None\n"


@pytest.fixture(scope="module")
def voice():
    return load_voice()


def semitones(voice, text):
    hertz = track_pitch(load_audio({"array": voice(text), "sampling_rate": voice.sampling_rate}))
    return 12 * np.log2(hertz[hertz > 0])


def test_the_graph_says_what_the_pipeline_says(voice):
    tts, options = pipeline("text-to-speech", model=bundled("tts")), {"voice": "p225", "speed": 0.8}
    lexicon = {"apples": "/pɛɹz/"}
    said = tts(TEXT, forward_params=options, preprocess_params={"lexicon": lexicon})["audio"]
    assert np.corrcoef(voice(TEXT, lexicon=lexicon, **options), said)[0, 1] > 0.99
    assert len(voice(TEXT, **options)) != len(said)


def test_a_text_is_checked_at_once_and_then_streamed_by_sentence(voice):
    assert len(list(voice.stream(TEXT))) == 2
    with pytest.raises(PhonoscopeError, match="alphabet has no"):
        voice.stream(f"{TEXT} Привет")
    with pytest.raises(PhonoscopeError, match="Unknown voice 'p999'"):
        voice.stream(TEXT, voice="p999")


def test_a_stream_is_a_wav_that_is_sent_before_it_ends(voice):
    sent, sizes = io.BytesIO(), []
    send_speech(sent, (sizes.append(sent.tell()) or s for s in voice.stream(TEXT)), 24_000)
    assert 0 == sizes[0] < sizes[1] < sent.tell()
    with wave.open(io.BytesIO(sent.getvalue())) as wav:
        samples = np.frombuffer(wav.readframes(10**7), "<i2") / 32767
    assert samples == pytest.approx(voice(TEXT), abs=1e-4)


def test_a_paragraph_gets_a_longer_rest(voice):
    longer = len(voice("One day.\n\nThe end.")) - len(voice("One day. The end."))
    assert longer / voice.sampling_rate == pytest.approx(0.45, abs=0.01)


@pytest.mark.parametrize(
    ("text", "rises"),
    [("Are you coming home?", True), ("You are coming home.", False), ("Why are you home?", False)],
)
def test_only_a_yes_no_question_rises(voice, text, rises):
    contour = semitones(voice, text)
    assert (np.median(contour[-8:]) - np.median(contour) > 2) == rises


def test_an_exclamation_is_higher(voice):
    lively, calm = (np.median(semitones(voice, f"We won the game{mark}")) for mark in "!.")
    assert lively > calm + 1


def test_speak_needs_no_torch_and_takes_a_lexicon(voice, tmp_path):
    (tmp_path / "words.txt").write_text("apples\t/pɛɹz/\n", "utf-8")
    program = [sys.executable, "-c", WITHOUT_TORCH + "from phonoscope_cli.main import main; main()"]
    options = ["--output", tmp_path / "a.wav", "--lexicon", tmp_path / "words.txt"]
    subprocess.run([*program, "speak", "-", *options], input=TEXT.encode("utf-16"), check=True)
    said = voice(TEXT.replace("apples", "[[pɛɹz]]"))
    assert soundfile.read(tmp_path / "a.wav")[0] == pytest.approx(said, abs=1e-3)


def test_an_exported_voice_speaks_alone(voice, cli, tmp_path):
    folder = tmp_path / "exported"
    assert cli("export", "default", "--output", folder).status == 0
    assert "already exists" in cli("export", "default", "--output", folder).err
    assert load_voice(folder)(TEXT) == pytest.approx(voice(TEXT), abs=1e-3)

    alone = WITHOUT_TORCH + "sys.modules['phonoscope'] = None; del sys.argv[0]\n"
    alone += "import runpy; runpy.run_path(sys.argv[0])"
    arguments = [folder / "speak.py", "That, and that.", tmp_path / "a.wav"]
    subprocess.run([sys.executable, "-c", alone, *arguments], check=True)
    said = voice("That, and that.")  # These words are read from their letters by both.
    assert soundfile.read(tmp_path / "a.wav")[0][: len(said)] == pytest.approx(said, abs=1e-3)

    (folder / "voice.onnx").write_bytes((folder / "voice.onnx").read_bytes()[:-100])
    with pytest.raises(PhonoscopeError, match="damaged"):
        load_voice(folder)


def test_a_graph_of_other_settings_is_never_run(voice, cli, tmp_path):
    config = shutil.copytree(bundled("tts"), tmp_path / "voice") / "config.json"
    settings = json.loads(config.read_bytes())
    config.write_text(json.dumps(settings | {"pace": settings["pace"] / 2}))
    with pytest.raises(PhonoscopeError, match="no ONNX graph"):
        load_voice(config.parent)
    assert cli("speak", "Hello.", "--model", config.parent, "-o", tmp_path / "a.wav").status == 0
    assert soundfile.info(tmp_path / "a.wav").frames > 1.8 * len(voice("Hello."))
