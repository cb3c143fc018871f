import numpy as np
import pytest
import soundfile
import torch
from transformers import pipeline

from phonoscope import PhonoscopeError, bundled
from phonoscope.acoustics.pitch import track_pitch
from phonoscope.audio import load_audio
from phonoscope.examples import SENTENCE
from phonoscope.metrics.wer import word_error_rate
from phonoscope.tts.evaluation.judges import Recognizer
from phonoscope.tts.evaluation.procedure import heard

TEXTS = [
    "My brother bought 3 green apples at the market.",
    "Is it going to rain?",
    "The children were playing in the garden, and their mother was reading a book.",
]


@pytest.fixture(scope="module")
def tts():
    return pipeline("text-to-speech", model=bundled("tts"))


def say(tts, text=TEXTS[0], **options):
    return tts(text, forward_params=options)["audio"]


def usual_pitch(waveform, rate=24_000):
    hertz = track_pitch(load_audio({"array": waveform, "sampling_rate": rate}))
    return np.median(hertz[hertz > 0])


def test_the_bundled_voice_is_understood(tts):
    recognition_model = Recognizer("openai/whisper-base")
    found = recognition_model([*map(heard, tts(TEXTS))])
    assert (
        word_error_rate(
            [*map(recognition_model.words, found)], [*map(recognition_model.words, TEXTS)]
        )
        < 0.15
    )


def test_a_batch_comes_back_trimmed_and_as_if_spoken_alone(tts):
    for together, text in zip(tts(TEXTS, batch_size=3), TEXTS, strict=True):
        alone = say(tts, text)
        assert together["sampling_rate"] == 24_000
        assert together["audio"].shape == alone.shape
        assert np.corrcoef(together["audio"], alone)[0, 1] > 0.999


def test_a_paragraph_is_its_sentences_with_rests_between(tts):
    seconds = len(say(tts, "\n".join(TEXTS * 4))) / 24_000
    assert seconds == pytest.approx(
        4 * sum(len(say(tts, t)) for t in TEXTS) / 24_000 + 11 / 4, abs=0.1
    )


def test_speed_changes_length_and_not_pitch(tts):
    usual, slow = say(tts), say(tts, speed=0.5)
    assert len(slow) == pytest.approx(2 * len(usual), rel=0.02)
    assert usual_pitch(slow) == pytest.approx(usual_pitch(usual), rel=0.03)


def test_a_name_chooses_the_voice(tts):
    assert usual_pitch(say(tts, voice="p226")) < 140 < usual_pitch(say(tts, voice="p239"))


@pytest.mark.parametrize("rate", [11_000, 16_000])
def test_a_reference_recording_lends_its_pitch(tts, rate):
    reference = {"array": load_audio(SENTENCE), "sampling_rate": rate}
    spoken = say(tts, voice=reference)
    assert usual_pitch(spoken) == pytest.approx(
        usual_pitch(load_audio(reference), 16_000), rel=0.15
    )
    vector = tts.model.embed_voice(reference).numpy()
    assert np.array_equal(say(tts, speaker_embeddings=vector), spoken)


def test_a_saved_pipeline_speaks_the_same(tts, tmp_path):
    tts.save_pretrained(tmp_path)
    again = pipeline("text-to-speech", model=str(tmp_path))
    assert say(again) == pytest.approx(say(tts), abs=1e-2)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (" ", {}, "empty"),
        ("?!", {}, "no letters"),
        ("Привет", {}, "alphabet has no"),
        ("a " * 100_001, {}, "at most 200000"),
        ("Hi", {"voice": "p999"}, "Unknown voice 'p999'.*p239"),
        ("Hi", {"voice": "missing.wav"}, "missing.wav"),
        ("Hi", {"voice": {"array": np.zeros(16_000), "sampling_rate": 16_000}}, "silent"),
        ("Hi", {"voice": {"array": np.ones(50), "sampling_rate": 16_000}}, "too short"),
        ("Hi", {"speaker_embeddings": np.ones(512)}, r"shape \[512\]"),
        ("Hi", {"speaker": "p239"}, "Unknown option 'speaker'"),
        ("Hi", {"lexicon": "words.txt"}, "preprocess_params"),
        ("Hi", {"speed": float("nan")}, "speed must be"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_explained(tts, text, options, cause):
    with pytest.raises(PhonoscopeError, match=cause):
        say(tts, text, **options)


def test_speak_writes_a_wav_and_replaces_none_unasked(tts, cli, tmp_path):
    output = tmp_path / "out.wav"
    assert cli("speak", TEXTS[1], "--output", output, "--voice", "p225").status == 0
    assert soundfile.read(output)[0] == pytest.approx(say(tts, TEXTS[1], voice="p225"), abs=1e-2)
    before = output.read_bytes()
    assert "already exists" in cli("speak", "Other words.", "--output", output).err
    assert output.read_bytes() == before
    assert cli("speak", "Other words.", "--output", output, "--overwrite").status == 0
    assert output.read_bytes() != before


def test_voices_are_listed(tts, cli):
    assert cli("tts", "voices").out.split() == tts.model.config.voices


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_a_voice_speaks_in_half_precision(tts, dtype):
    halved, expected = pipeline("text-to-speech", model=bundled("tts"), dtype=dtype), say(tts)
    assert np.array_equal(say(halved), expected)
    halved.model.to(dtype)
    assert usual_pitch(say(halved)) == pytest.approx(usual_pitch(expected), rel=0.05)
