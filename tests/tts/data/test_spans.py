from pathlib import Path

import torch

from phonoscope.corpora.utterances import Utterance
from phonoscope.sparcle.alignment.timed_text import HeardWord, TimedText
from phonoscope.synthesis.phrases import Reader
from phonoscope.text.alphabet import ENGLISH_LETTERS, IPA_LETTERS
from phonoscope.text.reading.sentences import Gap
from phonoscope.tts.data.analysis import AnalyzedUtterance
from phonoscope.tts.data.spans import cut
from phonoscope.tts.parrot.units import Codebook, without_speaker_means


def test_gaps_follow_the_pauses_heard_and_long_silence_is_cut_off():
    #         G   O   ,   _   O   N   _   U   P   .
    edges = [50, 53, 56, 56, 58, 61, 64, 80, 83, 86, 86]
    timed = TimedText("GO, ON UP.", edges, [HeardWord(0, 2, "ɡˈoʊ", [50, 52, 52, 54])])
    analyzed = AnalyzedUtterance(
        Utterance("1", Path(), "a", "en", ""), timed, None, torch.zeros(200, 0)
    )
    span, mixed = cut(analyzed, Reader("sparcle", ENGLISH_LETTERS + IPA_LETTERS), ipa_shares=[1])
    assert span.spelling.gaps[::3].tolist() == [Gap.STOP, Gap.NONE, Gap.PAUSE, Gap.STOP]
    assert span.edges.tolist() == [42, 50, 53, 56, 58, 61, 64, 80, 83, 86, 92]
    assert mixed.edges.tolist() == [42, 50, 52, 52, 54, *span.edges[3:]]
    assert (span.is_spelled, mixed.is_spelled) == (True, False)


def test_units_tell_sounds_apart_whoever_says_them():
    torch.manual_seed(0)
    sounds, said = 3 * torch.randn(4, 16), torch.arange(400) % 4
    speakers = [sounds[said] + 20 * torch.randn(16) + 0.1 * torch.randn(400, 16) for _ in "ab"]
    frames = without_speaker_means(speakers, ["a", "b"])
    codebook = Codebook(16, 8, 16)
    codebook.fit(frames[0], said, torch.randn(400, 3))
    first, second = (codebook.nearest(codebook(each)).tolist() for each in frames)
    meaning = dict(zip(first, said.tolist(), strict=True))
    assert [meaning[unit] for unit in second] == said.tolist()
