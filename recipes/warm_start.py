"""Starting from the English weights of release 0.2.0, which saves hours on a CPU.

Those read 27 letters, take their latents from wav2vec2, and stop at 8 kHz. Linear maps carry each
layer at those edges over to the new alphabet, latents and envelope.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from anyascii import anyascii
from torch import Tensor, nn

from phonoscope.audio import SAMPLE_RATE
from phonoscope.sparcle import SparcleTokenizer
from phonoscope.sparcle.contrastive import ContrastivePair
from phonoscope.tts import SparcleForTextToSpeech
from phonoscope.tts.configuration_tts import VOICE_RATE
from phonoscope.tts.data.analysis import AnalyzedUtterance, Analyzer
from phonoscope.tts.layers import Style
from phonoscope.tts.parrot.backend import FRAMES_PER_UNIT, UnitDecoder
from phonoscope.tts.parrot.units import without_speaker_means
from phonoscope.tts.vocoder.frames import ENVELOPE, FRAME_SIZE, envelope_hertz

SAMPLE_UTTERANCES = 160


@torch.no_grad()
def start_sparcle(pair: ContrastivePair, tokenizer: SparcleTokenizer, released: Path) -> None:
    """A new symbol starts as the mean of the letters of its romanization, and a little noise."""
    weights = ContrastivePair.load(released / "sparcle").state_dict()
    old, known = weights.pop("encoder.embedding.table.weight"), SparcleTokenizer().get_vocab()
    pair.load_state_dict(weights, strict=False)
    table = pair.encoder.get_input_embeddings().weight
    for symbol, row in tokenizer.get_vocab().items():
        letters = (
            [symbol] if symbol in known else [x for x in anyascii(symbol).upper() if x in known]
        )
        mean = old[[known[each] for each in letters or "'"]].mean(0)
        table[row] = mean + 0.3 * table[row] * (symbol not in known)


class Released:
    """The released voice, and the maps between its latents and those of `analyses`."""

    def __init__(self, released: Path, analyses: Sequence[AnalyzedUtterance]) -> None:
        self.model = SparcleForTextToSpeech.from_pretrained(released / "tts")
        english = [each for each in analyses if each.utterance.language == "en"]
        sample = [
            each for each in english if each.utterance.speaker in ("kathleen", "p239", "p225")
        ]
        sample = sample[:: 1 + len(sample) // SAMPLE_UTTERANCES]
        analyzer = Analyzer(self.model.config, SparcleTokenizer())
        states = [analyzer.listen(each.utterance)[1] for each in sample]
        states = without_speaker_means(states, [each.utterance.speaker for each in sample])
        old = self.model.backend.codebook(torch.cat(states))
        new = torch.cat([each.latents for each in sample]).float()
        self.to_new, self.to_old = (
            torch.linalg.lstsq(a, b).solution for a, b in ((old, new), (new, old))
        )

    @torch.no_grad()
    def start_text(self, model: SparcleForTextToSpeech) -> None:
        kept = self.model.text_encoder.state_dict().items()
        model.text_encoder.load_state_dict(
            {k: v for k, v in kept if "sparcle" not in k}, strict=False
        )
        network, old = model.backend.text_to_units, self.model.backend.text_to_units
        network.load_state_dict(old.state_dict())
        _map_output(network.point, self.to_new.T)
        _map_output(network.sound, self.to_new.T)
        network.unit_bias.zero_()
        _map_style(network.style[0])

    @torch.no_grad()
    def start_decoder(self, decoder: UnitDecoder) -> None:
        decoder.load_state_dict(self.model.backend.unit_decoder.state_dict())
        decoder.units.weight.copy_(decoder.units.weight @ self.to_old.T)
        widening = _regridding(SAMPLE_RATE, VOICE_RATE)
        _map_output(decoder.frames, torch.block_diag(*[widening] * FRAMES_PER_UNIT))
        _map_style(decoder.style)


def _regridding(source: int, target: int) -> Tensor:
    """`[FRAME_SIZE, FRAME_SIZE]`, from a frame at the `source` rate to one at the `target`."""
    matrix, wanted, given = torch.eye(FRAME_SIZE), envelope_hertz(target), envelope_hertz(source)
    columns = [np.interp(wanted, given, row) for row in np.eye(len(given))]
    matrix[ENVELOPE, ENVELOPE] = torch.from_numpy(np.array(columns).T).float()
    return matrix


def _map_output(layer: nn.Linear, matrix: Tensor) -> None:
    layer.weight.copy_(matrix @ layer.weight)
    layer.bias.copy_(matrix @ layer.bias)


def _map_style(style: Style) -> None:
    layer, matrix = style.layers[0], torch.block_diag(*[_regridding(VOICE_RATE, SAMPLE_RATE)] * 2)
    layer.bias += layer.weight @ ((matrix @ style.centre - style.centre) / style.scale)
    layer.weight.copy_(layer.weight @ matrix)
