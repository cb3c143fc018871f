import numpy as np
import pytest

from phonoscope.audio import load_audio
from phonoscope.errors import PhonoscopeError
from phonoscope.sparcle.alignment.ctc import CharacterAligner


@pytest.fixture(scope="module")
def aligner():
    return CharacterAligner("facebook/wav2vec2-base-960h")


def test_planted_spikes_are_recovered(aligner):
    frames = "__A_L_LL_ __I_N______ _"
    scores = np.full((len(frames), 32), -20, np.float32)
    for row, letter in zip(scores, frames, strict=True):
        row[aligner.ids.get(letter, aligner.blank)] = 0
    assert aligner.edges(scores, '"ALL, IN.').tolist() == [2, 2, 4, 6, 9, 9, 12, 14, 20, 20]


def test_a_pause_belongs_to_the_space_and_the_margins_to_nobody(aligner, takes):
    (first, one), (second, two) = takes[:2]
    quiet = np.random.default_rng(0).normal(0, 1e-4, 16_000).astype(np.float32)
    sound = np.concatenate([quiet, load_audio(first), quiet, load_audio(second), quiet])
    edges = aligner.align(sound, f"{one} {two}".upper())
    assert edges[0] >= 48
    assert edges[-1] <= len(sound) // 320 - 45
    assert np.diff(edges).argmax() == len(one)


def test_batching_moves_no_edge_by_more_than_a_frame(aligner, takes):
    sound, text = load_audio(takes[0][0]), takes[0][1].upper()
    scores = aligner.log_probabilities([sound, np.pad(sound, 1500)])[0]
    assert np.abs(aligner.edges(scores, text) - aligner.align(sound, text)).max() <= 1


@pytest.mark.parametrize(
    ("text", "message"), [("MUCH WORRY FROM BOB", "does not match"), ("AB " * 99, "too short")]
)
def test_a_wrong_transcript_is_refused(aligner, takes, text, message):
    with pytest.raises(PhonoscopeError, match=message):
        aligner.align(load_audio(takes[0][0]), text)
