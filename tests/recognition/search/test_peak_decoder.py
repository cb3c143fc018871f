import numpy as np
import pytest

from phonoscope import SpamConfig
from phonoscope.recognition.channels import channel_vectors
from phonoscope.recognition.frame_scores import FrameScores
from phonoscope.recognition.search.peak_decoder import PeakDecoder, settle_around_silence
from phonoscope.recognition.settings import Settings
from phonoscope.spam.paper.closed_form import Midpoints, fit_activation_map

CONFIG = SpamConfig(method="paper", phones=["a", "s", "m", "k", "u"])


@pytest.mark.parametrize("seed", range(10))
def test_planted_segments_are_recovered(seed):
    random = np.random.default_rng(seed)
    order = np.cumsum(random.integers(1, 5, 12)) % 5
    labels = ["", *(CONFIG.phones[number] for number in order), ""]
    lengths = random.integers(5, 10, len(labels))
    vectors = 4 * channel_vectors(labels, CONFIG.channels) - 2
    frame_scores = FrameScores(
        "planted",
        lengths.sum() * 0.02,
        activations=vectors.repeat(lengths, 0),
        previous_activations=np.roll(vectors, 1, 0).repeat(lengths, 0),
        filter_bank=random.normal(size=(len(labels), 40)).repeat(2 * lengths, 0),
    )
    found = PeakDecoder(Settings.from_config(vars(CONFIG), {})).recognize(frame_scores)
    assert found.labels == labels
    np.testing.assert_allclose(found.edges[1:], lengths.cumsum() * 0.02)


def test_peaks_collapse_at_the_edges_of_silence():
    silent = np.zeros(40, bool)
    silent[10:14] = silent[15:20] = silent[30:] = True
    found = settle_around_silence(np.array([4, 8, 11, 15, 19, 22, 26, 35]), silent)
    assert found.tolist() == [4, 8, 22, 26, 30]


def test_group_means_land_at_plus_and_minus_two():
    from phonoscope.recognition.channels import ALL_CHANNELS

    labels = ["", "a", "s", "z"] * 5
    frames = np.random.default_rng(0).normal(size=(len(labels), 16))
    active = channel_vectors(labels, ALL_CHANNELS) > 0
    fitted = fit_activation_map(Midpoints(frames, active, np.ones(len(labels), bool)))
    voiced = (frames @ fitted.weight.T + fitted.bias)[:, fitted.channels.index("voi+")]
    assert voiced[np.isin(labels, ["a", "z"])].mean() == pytest.approx(2)
    assert voiced[np.isin(labels, ["s"])].mean() == pytest.approx(-2)
    assert "nas+" not in fitted.channels
    assert "nas-" not in fitted.channels
