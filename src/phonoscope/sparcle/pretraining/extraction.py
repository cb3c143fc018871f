"""Acoustic targets: each utterance's encoder frames and character edges, cached on disk."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray

from phonoscope.audio import SAMPLE_RATE, Samples, open_audio
from phonoscope.backbone import Backbone, load_backbone
from phonoscope.backbone.cache import Shard
from phonoscope.corpora.utterances import Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike
from phonoscope.recognition.clock import FRAME_SAMPLES, frame_count
from phonoscope.sparcle.aligner import DEFAULT_ALIGNER, CharacterAligner
from phonoscope.sparcle.timbre import TimbreEncoder, Vector, load_timbre_encoder
from phonoscope.sparcle.tokenization_sparcle import SparcleTokenizer
from phonoscope.training.loop import fastest_dtype

SHARD_UTTERANCES = 128
LONGEST_UTTERANCE_SECONDS = 120
BACKBONE_FRAMES = 1500  # The most that Whisper reads at once.
MOST_PADDING = 0.1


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


@dataclass(frozen=True)
class _Clip:
    utterance: Utterance
    text: str
    waveform: Samples
    timbre: Vector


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
    def aligner(self) -> CharacterAligner:
        return CharacterAligner(self.options.aligner, self.device)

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
        ordered = sorted(utterances, key=lambda each: (len(each.text), each.path))
        groups = [
            ordered[start : start + SHARD_UTTERANCES]
            for start in range(0, len(ordered), SHARD_UTTERANCES)
        ]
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
        said = [(each.id, each.speaker, each.text) for each in group]
        return Shard.of((each.path for each in group), (writing, models, said), self.cache)

    def _write_shard(self, group: Sequence[Utterance], shard: Shard) -> Iterator[int]:
        """Yields the number of utterances done so far."""
        timbre_encoder, aligner = self.timbre_encoder, self.aligner
        with ThreadPoolExecutor(4) as readers:
            read = list(readers.map(lambda each: self._read(each, timbre_encoder), group))
        skipped = [each for each in read if isinstance(each, str)]
        vocabulary = self.tokenizer.get_vocab()
        kept: list[_Clip] = []
        frames: list[NDArray[np.float16]] = []
        characters = [np.empty((0, 2), np.int32)]
        frames_so_far = 0
        for batch in self._batches([each for each in read if isinstance(each, _Clip)]):
            outputs = self._encode([clip.waveform for clip in batch])
            for clip, scores, encoded in zip(batch, *outputs, strict=True):
                try:
                    edges = aligner.edges(scores, clip.text)
                except PhonoscopeError as error:
                    skipped.append(f"{clip.utterance.path}: {error}")
                    continue
                ids = np.array([*(vocabulary[character] for character in clip.text), 0])
                characters.append(np.stack([ids, edges - edges[0] + frames_so_far], axis=1))
                frames.append(encoded[edges[0] : edges[-1]])
                frames_so_far += len(frames[-1])
                kept.append(clip)
            yield len(kept) + len(skipped)
        index = {
            "ids": [clip.utterance.id for clip in kept],
            "speakers": [clip.utterance.speaker for clip in kept],
            "lengths": [len(clip.text) for clip in kept],
            "skipped": skipped,
        }
        timbres = np.reshape([clip.timbre for clip in kept], (-1, timbre_encoder.size))
        arrays = {
            "frames": np.concatenate(frames) if frames else np.empty(0),
            "characters": np.concatenate(characters, dtype=np.int32),
            "timbres": timbres.astype(np.float32),
        }
        shard.write(arrays, index)

    def _read(self, utterance: Utterance, timbre_encoder: TimbreEncoder) -> _Clip | str:
        """The clip, or why it cannot be used."""
        try:
            text = self.tokenizer.normalize(utterance.text)
            recording = open_audio(utterance.path)
            if recording.duration > LONGEST_UTTERANCE_SECONDS:
                raise PhonoscopeError(
                    f"It is over {LONGEST_UTTERANCE_SECONDS} s long. Cut it into sentences."
                )
            waveform = recording.load()
            return _Clip(utterance, text, waveform, timbre_encoder(waveform))
        except PhonoscopeError as error:
            named = str(utterance.path) in str(error)
            return str(error) if named else f"{utterance.path}: {error}"

    def _batches(self, clips: list[_Clip]) -> Iterator[list[_Clip]]:
        """Clips of nearly one length. A CPU gains nothing from batches, so it takes them singly."""
        budget = 0 if self.device.type == "cpu" else 240 * SAMPLE_RATE
        batch: list[_Clip] = []
        for clip in sorted(clips, key=lambda each: -len(each.waveform)):
            longest = len(batch[0].waveform) if batch else 0
            too_short = len(clip.waveform) < longest * (1 - MOST_PADDING)
            if too_short or longest * (len(batch) + 1) > budget:
                yield batch
                batch = []
            batch.append(clip)
        if batch:
            yield batch

    @torch.inference_mode()
    def _encode(
        self, waveforms: list[Samples]
    ) -> tuple[list[NDArray[np.float32]], NDArray[np.float16]]:
        """The aligner's scores, and `[clips, frames, width]`. One pass gives both, if it can."""
        scores, states = self.aligner.listen(waveforms)
        options = self.options
        if options.backbone == options.aligner and 0 < options.layer < len(states):
            frames = states[options.layer]
        else:  # Shorter clips are repeated to fill the batch, as in the aligner.
            count = frame_count(max(map(len, waveforms)))
            filled = np.stack([np.resize(each, count * FRAME_SAMPLES) for each in waveforms])
            batch = torch.from_numpy(filled).to(self.device).unflatten(1, (count, FRAME_SAMPLES))
            pieces = batch.tensor_split(-(-count // BACKBONE_FRAMES), dim=1)
            dtype = fastest_dtype(self.device)
            with torch.autocast(self.device.type, dtype, enabled=dtype != torch.float32):
                frames = torch.cat([self.backbone(piece.flatten(1)) for piece in pieces], dim=1)
        # Normalized, because raw activations of some encoders overflow float16.
        normalized = torch.nn.functional.layer_norm(frames.float(), frames.shape[-1:])
        return scores, normalized.half().cpu().numpy()
