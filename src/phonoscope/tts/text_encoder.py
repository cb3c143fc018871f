"""Sentences to one vector per symbol, by SPARCLE or by a table of characters or phonemes."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from anyascii import anyascii
from torch import Tensor, nn
from torch.nn import functional

from phonoscope.sparcle.configuration_sparcle import SparcleConfig
from phonoscope.sparcle.modeling_sparcle import SparcleModel
from phonoscope.synthesis.phrases import Reader
from phonoscope.text.reading.sentences import Gap
from phonoscope.tts.configuration_tts import SparcleTtsConfig
from phonoscope.tts.voices import PROFILE_SIZE

POSITION_SCALES = (2.0, 5.0, 12.0, 30.0)  # in symbols
EXTRA_LETTER_GAIN = 8  # Their vectors start at zero, and have few steps in which to grow.


def pad_rows(rows: Sequence[np.ndarray], length: int | None = None) -> Tensor:
    """Stack arrays of different lengths, with zeros after each."""
    shape = (len(rows), length or max(map(len, rows)), *rows[0].shape[1:])
    padded = np.zeros(shape, rows[0].dtype)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(padded)


class ExtraLetters(nn.Module):
    """Letters new to the encoder. Each is read as a known one, plus a vector of its own."""

    stand_ins: Tensor

    def __init__(self, known: int, count: int, width: int) -> None:
        super().__init__()
        self.known = known
        self.register_buffer("stand_ins", torch.zeros(count, dtype=torch.long))
        self.weight = nn.Parameter(torch.zeros(count, width))

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """The ids with stand-ins for the new letters, and `[batch, symbols, width]` to add."""
        extra, is_extra = (ids - self.known).clamp(min=0), ids >= self.known
        vectors = EXTRA_LETTER_GAIN * self.weight[extra] * is_extra[..., None]
        return torch.where(is_extra, self.stand_ins[extra], ids), vectors


class TextEncoder(nn.Module):
    """Every back end reads this. Only the source of each symbol's own vector differs by kind."""

    def __init__(self, config: SparcleTtsConfig) -> None:
        super().__init__()
        self.config, self.use_timbre = config, config.use_timbre
        width = config.hidden_size
        self.sparcle = None
        self.known = len(self.reader.ids) - len(config.extra_letters)
        if config.text_encoder == "sparcle":
            self.sparcle = SparcleModel(SparcleConfig.from_dict(dict(config.sparcle or {})))
            self.projection = nn.Linear(self.sparcle.config.hidden_size, width)
        else:
            self.table = nn.Embedding(self.known, width)
        self.gap_table = nn.Embedding(len(Gap), width)
        self.position = nn.Linear(4 * len(POSITION_SCALES) + 1, width)
        self.dropout = nn.Dropout(config.dropout)
        self.extra: ExtraLetters | None = None
        if config.extra_letters:
            self.extra = ExtraLetters(self.known, len(config.extra_letters), width)

    @property
    def reader(self) -> Reader:
        return _shared(Reader.of(vars(self.config)))

    @property
    def timbre_size(self) -> int:
        return self.sparcle.config.timbre_size if self.sparcle and self.use_timbre else 0

    def add_letters(self, letters: str) -> None:
        """Each starts out as the first letter of its romanization, or else as an apostrophe."""
        width = self.gap_table.embedding_dim
        old = self.extra or ExtraLetters(self.known, 0, width)
        known = {symbol: index for symbol, index in self.reader.ids.items() if index < self.known}
        stand_ins = [
            next(known[each] for each in f"{anyascii(letter).upper()}' " if each in known)
            for letter in letters
        ]
        self.config.extra_letters += letters
        self.extra = ExtraLetters(self.known, len(self.config.extra_letters), width)
        self.extra.stand_ins = torch.cat([old.stand_ins, torch.tensor(stand_ins)])
        self.extra.weight.data[: len(old.weight)] = old.weight.data

    def forward(
        self, ids: Tensor, gaps: Tensor, voices: Tensor, languages: Tensor | None = None
    ) -> Tensor:
        """[batch, symbols] twice, 0 at padding, and [batch, voice] -> [batch, symbols, width]."""
        mask = ids != 0
        ids, own = self.extra(ids) if self.extra else (ids, 0)
        if self.sparcle is None:
            vectors = self.table(ids)
        else:  # SPARCLE never saw a text start or end with a space.
            timbre = voices[:, PROFILE_SIZE:] if self.use_timbre else None
            if languages is None:
                languages = torch.full_like(ids[:, 0], self.config.language_id)
            inner = self.sparcle(ids[:, 1:-1], mask[:, 2:], timbre, language_ids=languages)[0]
            vectors = self.projection(functional.pad(inner, (0, 0, 1, 1)))
        places = _places(gaps, mask).to(self.position.weight.dtype)
        vectors = self.dropout(vectors + own) + self.gap_table(gaps) + self.position(places)
        return vectors * mask[..., None]


@lru_cache(8)
def _shared(reader: Reader) -> Reader:
    """One of equal readers, so that its table of symbols is made once."""
    return reader


def _places(gaps: Tensor, mask: Tensor) -> Tensor:
    """How near each symbol is to the ends of its clause and sentence, and whether that asks."""
    index = torch.arange(gaps.shape[1], device=gaps.device).expand_as(gaps)
    last = mask.sum(1, keepdim=True) - 1
    apart, is_gap = index[:, :, None] - index[:, None], (gaps > 0)[:, None]
    since = torch.where(is_gap & (apart >= 0), apart, index[..., None]).amin(2)
    until = torch.where(is_gap & (apart <= 0), -apart, (last - index)[..., None]).amin(2)
    distances = torch.stack([index, last - index, since, until], -1)
    nearness = [(-distances.abs() / scale).exp() for scale in POSITION_SCALES]
    asks = (gaps == int(Gap.QUESTION)).any(1, keepdim=True).expand_as(gaps)
    return torch.cat([*nearness, asks[..., None].float()], -1)
