"""Acoustic targets: each utterance's encoder frames and character edges, cached on disk."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
import torch
from numpy.typing import NDArray

from phonoscope.audio import Samples, load_audio, open_audio
from phonoscope.backbone import Backbone, load_backbone
from phonoscope.backbone.cache import Shard
from phonoscope.corpora.utterances import Utterance, with_path
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike
from phonoscope.recognition.clock import FRAME_SAMPLES, frame_count
from phonoscope.sparcle.alignment import DEFAULT_ALIGNER, align_utterances
from phonoscope.sparcle.pretraining.targets import Target, write_targets
from phonoscope.sparcle.timbre import TimbreEncoder, load_timbre_encoder
from phonoscope.sparcle.tokenization_sparcle import SparcleTokenizer
from phonoscope.text.numbers import is_english
from phonoscope.training.loop import fastest_dtype

SHARD_UTTERANCES = 128
LONGEST_UTTERANCE_SECONDS = 120
BACKBONE_FRAMES = 1500  # The most that Whisper reads at once.


@dataclass(frozen=True)
class TargetOptions:
    """Hub ids or folders. `timbre` may also be "spectral", or an encoder of your own."""

    backbone: str = "openai/whisper-base"
    layer: int = 3
    aligner: str = DEFAULT_ALIGNER
    timbre: str | TimbreEncoder = "spectral"

    @property
    def timbre_name(self) -> str:
        return self.timbre if isinstance(self.timbre, str) else self.timbre.name


class TargetExtractor:
    """Loads its models only if a shard is missing from `cache`."""

    def __init__(
        self,
        tokenizer: SparcleTokenizer,
        options: TargetOptions,
        cache: PathLike | None = None,
        device: torch.device | str = "cpu",
    ) -> None:
        self.tokenizer, self.options, self.cache = tokenizer, options, cache
        self.device = torch.device(device)

    @cached_property
    def backbone(self) -> Backbone:
        return load_backbone(self.options.backbone, self.options.layer).to(self.device)

    @cached_property
    def timbre_encoder(self) -> TimbreEncoder:
        timbre = self.options.timbre
        return load_timbre_encoder(timbre) if isinstance(timbre, str) else timbre

    def extract(
        self,
        utterances: Sequence[Utterance],
        *,
        rank: int = 0,
        processes: int = 1,
        progress: Callable[[int, int], None] | None = None,
    ) -> list[Shard]:
        """Make this process's share of the shards. Returns all of them."""
        ordered = sorted(utterances, key=lambda each: (each.language, each.path))
        languages = [[*own] for _, own in groupby(ordered, key=lambda each: each.language)]
        counts = [-(-len(own) // SHARD_UTTERANCES) for own in languages]
        groups = [own[i::n] for own, n in zip(languages, counts, strict=True) for i in range(n)]
        shards = [self._shard(group) for group in groups]
        mine = list(zip(groups, shards, strict=True))[rank::processes]
        done, total = 0, sum(len(group) for group, _ in mine)
        for group, shard in mine:
            for count in () if shard.exists() else self._write_shard(group, shard):
                if progress:
                    progress(done + count, total)
            done += len(group)
        return shards

    def _shard(self, group: Sequence[Utterance]) -> Shard:
        options, tokenizer = self.options, self.tokenizer
        writing = tokenizer.letters, tokenizer.language, tokenizer.dotless_i
        models = options.backbone, options.layer, options.aligner, options.timbre_name
        said = [(each.id, each.speaker, each.language, each.text) for each in group]
        return Shard.of((each.path for each in group), (writing, models, said), self.cache)

    def _write_shard(self, group: Sequence[Utterance], shard: Shard) -> Iterator[int]:
        """Yields the number of utterances done so far."""
        texts, targets, skipped = {}, [], []
        for each in group:
            try:
                if open_audio(each.path).duration > LONGEST_UTTERANCE_SECONDS:
                    raise PhonoscopeError(
                        f"It is over {LONGEST_UTTERANCE_SECONDS} s long. Cut it into sentences."
                    )
                texts[each] = self.tokenizer.normalize(each.text)
            except PhonoscopeError as error:
                skipped.append(with_path(each, error))
        timbre_encoder, english = self.timbre_encoder, is_english(group[0].language)
        aligned = align_utterances(
            [*texts], [*texts.values()], is_english=english, aligner=self.options.aligner
        )
        for each, timed in zip(texts, aligned, strict=True):
            try:
                waveform = load_audio(each.path)
                timbre = timbre_encoder(waveform)
                if isinstance(timed, PhonoscopeError):
                    raise timed
            except PhonoscopeError as error:
                skipped.append(with_path(each, error))
            else:
                targets.append(Target(each, timed, encode(self.backbone, waveform), timbre))
            yield len(targets) + len(skipped)
        write_targets(shard, targets, self.tokenizer.get_vocab(), skipped)


@torch.inference_mode()
def encode(backbone: Backbone, waveform: Samples) -> NDArray[np.float16]:
    """`[frames, width]`."""
    device, count = next(backbone.parameters()).device, frame_count(len(waveform))
    samples = torch.from_numpy(np.pad(waveform, (0, -len(waveform) % FRAME_SAMPLES))).to(device)
    pieces = samples.view(1, count, -1).tensor_split(-(-count // BACKBONE_FRAMES), dim=1)
    dtype = fastest_dtype(device)
    with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
        frames = torch.cat([backbone(piece.flatten(1))[0] for piece in pieces])
    # Normalized, because raw activations of some encoders overflow float16.
    return torch.nn.functional.layer_norm(frames.float(), frames.shape[-1:]).half().cpu().numpy()
