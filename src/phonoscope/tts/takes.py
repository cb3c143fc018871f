"""Recordings measured once for training: acoustic frames, points and character times."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from phonoscope.audio import SAMPLE_RATE, Seconds, load_audio, open_audio
from phonoscope.backbone import FRAME_SAMPLES, Backbone, load_backbone
from phonoscope.corpora.utterances import MOST_NAMED, Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.files import atomic_file, cache_folder
from phonoscope.sparcle.aligner import DEFAULT_ALIGNER, CharacterAligner
from phonoscope.sparcle.tokenization_sparcle import SparcleTokenizer
from phonoscope.training import fastest_dtype
from phonoscope.tts import units
from phonoscope.tts.configuration_tts import SparcleTtsConfig
from phonoscope.tts.source_filter import analyze
from phonoscope.tts.voices import measure_profile

logger = logging.getLogger(__name__)

CACHE_VERSION = 2
LONGEST_RECORDING: Seconds = 90
GROUP_SIZE = 500  # Recordings of one speaker whose encoder frames are held at a time.
MOST_RECORDINGS_FOR_CODEBOOK = 2000


@dataclass(frozen=True, eq=False)
class Take:
    """One recording. A unit lasts 20 ms, which is two frames.

    Attributes:
        text: The transcript, normalized.
        points: `[units, unit_size]`, or of width 0 if the back end has no units.
        edges: Character i of `text` lasts from unit `edges[i]` to `edges[i + 1]`.
    """

    utterance: Utterance
    text: str
    frames: Tensor
    points: Tensor
    edges: Tensor

    @property
    def seconds(self) -> Seconds:
        return len(self.points) * FRAME_SAMPLES / SAMPLE_RATE

    def waveform(self) -> Tensor:
        return read_waveform(self.utterance)


def read_waveform(utterance: Utterance) -> Tensor:
    """A whole number of units."""
    samples = torch.from_numpy(load_audio(utterance.path))
    return samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES]


class Analyzer:
    """Makes takes. Results are cached on disk, so the large models load only for new recordings."""

    def __init__(
        self,
        config: SparcleTtsConfig,
        tokenizer: SparcleTokenizer,
        *,
        aligner: str = DEFAULT_ALIGNER,
        device: torch.device | str = "cpu",
    ) -> None:
        self.config, self.tokenizer = config, tokenizer
        self.aligner_name, self.device = aligner, device

    @cached_property
    def backbone(self) -> Backbone:
        backbone = load_backbone(self.config.unit_backbone, self.config.unit_layer)
        return backbone.to(self.device, fastest_dtype(torch.device(self.device)))

    @cached_property
    def aligner(self) -> CharacterAligner:
        return CharacterAligner(self.aligner_name, self.device)

    def listen(self, waveform: Tensor) -> tuple[np.ndarray, Tensor]:
        """The aligner's scores and the frames for units, from one pass if one model gives both."""
        (scores,), states = self.aligner.listen([waveform.numpy()])
        layer = self.config.unit_layer
        if self.aligner_name == self.config.unit_backbone and layer < len(states) - 1:
            return scores, units.normalized(states[layer][0, : len(scores)]).cpu()
        return scores, units.encode(self.backbone, waveform).cpu()

    def encode(self, waveforms: Sequence[Tensor], speakers: Sequence[str]) -> list[Tensor]:
        frames = [units.encode(self.backbone, waveform).cpu() for waveform in waveforms]
        return units.without_speaker_means(frames, speakers)

    def fit(self, codebook: units.Codebook, utterances: Sequence[Utterance], seed: int) -> None:
        sample = utterances[:: 1 + len(utterances) // MOST_RECORDINGS_FOR_CODEBOOK]
        frames = self.encode([read_waveform(u) for u in sample], [u.speaker for u in sample])
        codebook.fit(frames, seed=seed)

    def takes(
        self,
        utterances: Sequence[Utterance],
        codebook: units.Codebook | None,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> list[Take]:
        """Those that can be aligned; the rest are logged. Points need a codebook."""
        found: list[Take] = []
        problems: list[str] = []
        done = iter(range(1, len(utterances) + 1))
        for group in _groups(utterances):
            texts = [self.tokenizer.normalize(utterance.text) for utterance in group]
            path = cache_folder("takes") / f"{self._key(group, texts, codebook)}.safetensors"
            if not path.exists():
                tensors = self._measure(
                    group, texts, codebook, lambda: progress(next(done), len(utterances))
                )
                with atomic_file(path, overwrite=True) as temporary:
                    save_file(tensors, temporary)
            tensors = load_file(path)
            for index, (utterance, text) in enumerate(zip(group, texts, strict=True)):
                if (problem := tensors.get(f"{index}/problem")) is not None:
                    problems.append(f"{utterance.path}: {problem.numpy().tobytes().decode()}")
                else:
                    arrays = (tensors[f"{index}/{name}"] for name in ("frames", "points", "edges"))
                    found.append(Take(utterance, text, *arrays))
        report_left_out(problems, len(found))
        return found

    def _measure(
        self,
        group: Sequence[Utterance],
        texts: Sequence[str],
        codebook: units.Codebook | None,
        advance: Callable[[], None],
    ) -> dict[str, Tensor]:
        tensors, encoded = {}, {}
        for index, (utterance, text) in enumerate(zip(group, texts, strict=True)):
            try:
                waveform = read_waveform(utterance)
                frames = analyze(waveform)
                measure_profile([frames])
                scores, states = self.listen(waveform)
                edges = self.aligner.edges(scores, text)
            except PhonoscopeError as error:
                tensors[f"{index}/problem"] = torch.tensor(list(str(error).encode())).byte()
            else:
                tensors[f"{index}/frames"] = frames.half()
                tensors[f"{index}/edges"] = torch.from_numpy(edges)
                tensors[f"{index}/points"] = torch.zeros(len(frames) // 2, 0)
                if codebook:
                    encoded[index] = states
            advance()
        centred = units.without_speaker_means([*encoded.values()], [""] * len(encoded))
        for index, each in zip(encoded, centred, strict=True):
            tensors[f"{index}/points"] = codebook(each).half().cpu()  # type: ignore[misc]
        return tensors

    def _key(
        self, group: Sequence[Utterance], texts: Sequence[str], codebook: units.Codebook | None
    ) -> str:
        files = [(each.path.resolve(), each.path.stat()) for each in group]
        stamps = [(str(path), stat.st_size, stat.st_mtime_ns) for path, stat in files]
        models = self.aligner_name, self.config.unit_backbone, self.config.unit_layer
        digest = hashlib.sha256(ascii((CACHE_VERSION, stamps, texts, models)).encode())
        if codebook:
            digest.update(codebook.centroids.cpu().numpy().tobytes())
        return digest.hexdigest()[:32]


def readable(
    utterances: Sequence[Utterance], tokenizer: SparcleTokenizer
) -> dict[Utterance, Seconds]:
    """The duration of each utterance whose text and audio can be read; the rest are logged."""
    found, problems = {}, []
    for utterance in utterances:
        try:
            tokenizer.normalize(utterance.text)
            seconds = open_audio(utterance.path).duration
        except PhonoscopeError as error:
            named = str(utterance.path) in str(error)
            problems.append(str(error) if named else f"{utterance.path}: {error}")
            continue
        if 0.2 <= seconds <= LONGEST_RECORDING:
            found[utterance] = seconds
        else:
            problems.append(
                f"{utterance.path} lasts {seconds:.1f} s, and a recording must last 0.2 to "
                f"{LONGEST_RECORDING} s. Record a sentence or a paragraph in each."
            )
    report_left_out(problems, len(found))
    return found


def report_left_out(problems: Sequence[str], kept: int) -> None:
    listed = "".join(f"\n  {problem}" for problem in problems[:MOST_NAMED])
    if not kept:
        raise PhonoscopeError(f"No recording can be used.{listed}")
    if problems:
        logger.warning(
            "Left out %d of %d recordings:%s", len(problems), len(problems) + kept, listed
        )


def _groups(utterances: Sequence[Utterance]) -> Iterator[list[Utterance]]:
    by_speaker = defaultdict(list)
    for utterance in utterances:
        by_speaker[utterance.speaker].append(utterance)
    for spoken in by_speaker.values():
        count = -(-len(spoken) // GROUP_SIZE)
        yield from (spoken[first::count] for first in range(count))
