import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from phonoscope import PhonoscopeError, fit, load_recognizer, load_transcripts
from phonoscope.annotation import Annotation, Segment, Tier, read_annotation, write_annotation
from phonoscope.audio import load_audio, write_wav
from phonoscope.corpora.untimed import load_corpus
from phonoscope.metrics import boundary_scores
from phonoscope.spam.inference import recognizer_for
from phonoscope.spam.spelling.pitch_features import PitchFeatures
from phonoscope.spam.spelling.utterances import Utterance, in_pieces, with_samples

pytestmark = pytest.mark.usefixtures("workspace")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PHONOSCOPE_CACHE", str(tmp_path / "cache"))


def joined(count):
    """The first sentences as one recording, and each one's text and times."""
    files = sorted(Path("speech").glob("*.wav"))[:count]
    sounds = [np.pad(load_audio(path), (0, 8000)) for path in files]
    edges = np.cumsum([0, *map(len, sounds)]) / 16_000
    texts = [path.with_suffix(".txt").read_text("utf-8").strip() for path in files]
    return np.concatenate(sounds), list(map(Segment, texts, edges, edges[1:]))


def test_an_elan_folder_teaches_its_spelling_and_its_tone_marks(cli, pipe):
    sound, said = joined(3)
    said = [Segment(each.text.replace("e", "é"), each.start, each.end) for each in said]
    write_wav("field/story.wav", sound)
    write_annotation("field/story.eaf", Annotation([Tier("Ada", said)], end=said[-1].end))
    done = cli("fit", "field", "--output", "mine", "--steps", 70)
    assert done.status == 0, done.err
    assert not Path("mine.training-state").exists()
    scores = json.loads(cli("evaluate", "field", "--model", "mine", "--json").out)
    assert max(scores["cer"], scores["tone_error_rate"], scores["wer"] / 2) < 0.2

    result = load_recognizer("mine")("field/story.wav")
    assert "é" in result["text"]
    assert len(result["words"]) == pytest.approx(sum(len(s.text.split()) for s in said), abs=3)
    assert boundary_scores([result["chunks"]], [pipe(sound)["chunks"]])["r_value"] > 0.8
    assert cli("transcribe", "field", "--model", "mine", "--format", "eaf", "-o", "out").status == 0
    assert [tier.name for tier in read_annotation("out/story.eaf").tiers] == [
        "draft text",
        "words",
        "phones",
    ]
    shutil.copy("field/story.wav", "out")
    (drafts,) = load_corpus("out")
    assert " ".join(drafts["text"]) == result["text"]
    assert load_recognizer("mine")(np.zeros(32_000)) == {"text": "", "chunks": []}
    assert "writes IPA" in cli("evaluate", "field").err


def test_phones_without_times_resume_and_a_wrong_transcript_is_named(tmp_path):
    Path("recordings/bad.txt").write_text("p a ? ? 9", "utf-8")
    shutil.copy("word.wav", "recordings/bad.wav")
    rows, state, seen = load_transcripts("recordings"), tmp_path / "state", []

    def interrupt(done, total):
        if total - done == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(rows, steps=102, state_file=state, progress=interrupt)
    fitted = fit(rows, steps=102, state_file=state, progress=lambda done, _: seen.append(done))
    assert len(seen) == 3  # the features, then two steps
    assert ["bad.wav" in problem for problem in fitted.spelling.problems] == [True]
    row = next(row for row in rows if "bad" not in row["id"])
    result = recognizer_for(fitted.model, tuned=False)(row["audio"])
    assert result["text"].split()[:4] == row["text"].replace("|", "").split()[:4]


def test_timed_labels_and_transcripts_are_told_apart_in_one_folder():
    first, second, *_ = sorted(Path("corrected").glob("*.TextGrid"))
    shutil.copy(first, "recordings")
    timed, untimed = load_corpus("recordings")
    assert (timed["id"], len(untimed), untimed[0]["id"]) == ([first.stem], 3, second.stem)
    for name in ("speech", "corrected"):  # labels in a folder beside the transcripts'
        shutil.copytree(name, f"both/{name}")
    assert len(load_corpus("both")[0]) == 4
    with pytest.raises(PhonoscopeError, match="no --method paper"):
        fit(untimed, method="paper")


def test_a_long_recording_with_one_text_is_cut_between_its_words(pipe):
    sound, said = joined(99)
    write_wav("long.wav", np.tile(sound, 2))
    text, problems = " ".join(each.text for each in said * 2), []
    whole = Utterance(Path("long.wav"), 0, 2 * said[-1].end, text, [["x"], ["y"]])
    pieces = list(in_pieces([whole], pipe.recognizer, "text", problems))
    assert sum(len(each.words) for each in pieces) == len(text.split())
    assert len(pieces) > 2
    assert max(each.end - each.start for each in pieces) < 11


@pytest.mark.parametrize("seed", range(4))
def test_overlapping_utterances_get_their_own_samples(seed):
    random = np.random.default_rng(seed)
    write_wav("noise.wav", random.uniform(-0.5, 0.5, 45 * 16_000).astype(np.float32))
    starts, whole = random.integers(0, 40, 6), load_audio("noise.wav")
    wanted = [Utterance(Path("noise.wav"), s, s + random.integers(1, 6), "", []) for s in starts]
    for each, samples in with_samples(wanted):
        np.testing.assert_array_equal(samples, whole[each.start * 16_000 : each.end * 16_000])


@pytest.mark.parametrize("hertz", [90, 140, 230])
def test_pitch_is_relative_to_the_speaker(hertz):
    phase = 2 * np.pi * np.cumsum(np.repeat([hertz, hertz * 2**0.4], 8000)) / 16_000
    voice = sum(np.sin(k * phase) / k for k in range(1, 9))
    raised = PitchFeatures()(torch.tensor(voice)[None], None)[0, :, 1]
    assert [raised[12], raised[38]] == pytest.approx([-1, 1], abs=0.25)
