"""The weights of `recognition.pronunciation.scorer`. Only `read` runs within the network."""

import torch
from torch import Tensor, nn

from phonoscope.recognition.pronunciation.scorer import CUES, MEMBERS, WIDTH
from phonoscope.recognition.settings import TRAITS


class PronunciationScorer(nn.Module):
    def __init__(self, hidden_size: int, embedding_size: int) -> None:
        super().__init__()
        self.read = nn.Linear(2 * hidden_size, MEMBERS * WIDTH)
        self.phones = _PhoneWeights(embedding_size)


class _PhoneWeights(nn.Module):
    threshold: Tensor  # the lowest score of a correct phone

    def __init__(self, embedding_size: int) -> None:
        super().__init__()
        size, expected = MEMBERS * WIDTH, TRAITS + embedding_size
        self.sound_gate, self.change_gate, self.heard_gate, self.from_expected = (
            nn.Linear(expected, size) for _ in range(4)
        )
        self.from_heard, self.from_cues = nn.Linear(embedding_size, size), nn.Linear(CUES, size)
        self.mixes = nn.Parameter(0.05 * torch.randn(4, MEMBERS, WIDTH, WIDTH))
        self.verdicts = nn.Parameter(0.05 * torch.randn(MEMBERS, WIDTH, 1))
        self.leanings = nn.Parameter(torch.full((MEMBERS, 1), 2.0))
        self.register_buffer("threshold", torch.tensor(0.5))
