from pathlib import Path

import numpy as np
import torch

from phonoscope import SparcleTtsConfig
from phonoscope.corpora.utterances import Utterance
from phonoscope.tts.data.analysis import AnalyzedUtterance
from phonoscope.tts.data.spans import Span, cut, retime
from phonoscope.tts.frontend.sentences import Gap
from phonoscope.tts.frontend.text_encoder import Spelling, TextEncoder
from phonoscope.tts.units import Codebook, without_speaker_means


def analyzed_of(text, edges, latents):
    return AnalyzedUtterance(
        Utterance("1", Path(), "a", "eng", text), text, None, latents, torch.tensor(edges)
    )


def test_gaps_follow_the_pauses_heard_and_long_silence_is_cut_off():
    #         G   O   ,   _   O   N   _   U   P   .
    edges = [50, 53, 56, 56, 58, 61, 64, 80, 83, 86, 86]
    encoder = TextEncoder(SparcleTtsConfig(text_encoder="characters"))
    (span,) = cut(analyzed_of("GO, ON UP.", edges, torch.zeros(200, 0)), encoder)
    assert span.spelling.gaps[::3].tolist() == [Gap.STOP, Gap.NONE, Gap.PAUSE, Gap.STOP]
    assert span.edges.tolist() == [42, 50, 53, 56, 58, 61, 64, 80, 83, 86, 92]


def test_retiming_recovers_planted_durations():
    rng = np.random.default_rng(0)
    centroids = torch.from_numpy(rng.normal(size=(9, 96))).float()
    spans, planted = [], []
    for _ in range(60):
        ids, durations = rng.permutation(9), rng.integers(3, 8, 9)
        planted.append(np.append(0, durations.cumsum()))
        rough = planted[-1] + np.pad(rng.integers(-1, 2, 8), 1)
        analyzed = analyzed_of("", [], centroids[ids.repeat(durations)])
        spans.append(Span(analyzed, Spelling(ids, 0 * ids), rough))
    assert np.array_equal([span.edges for span in retime(spans)], planted)


def test_units_tell_sounds_apart_whoever_says_them():
    torch.manual_seed(0)
    sounds, said = 3 * torch.randn(4, 16), torch.arange(400) % 4
    speakers = [sounds[said] + 20 * torch.randn(16) + 0.1 * torch.randn(400, 16) for _ in "ab"]
    frames = without_speaker_means(speakers, ["a", "b"])
    codebook = Codebook(16, 8, 16)
    codebook.fit(frames[:1])
    first, second = (codebook.nearest(codebook(each)).tolist() for each in frames)
    meaning = dict(zip(first, said.tolist(), strict=True))
    assert [meaning[unit] for unit in second] == said.tolist()
