"""Recordings measured once for training: acoustic frames, latents and character times."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from phonoscope.audio import SAMPLE_RATE, Seconds, load_audio, open_audio
from phonoscope.backbone import Backbone, load_backbone
from phonoscope.backbone.cache import Shard
from phonoscope.corpora.utterances import MOST_NAMED, Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.clock import FRAME_SAMPLES
from phonoscope.sparcle.aligner import DEFAULT_ALIGNER, CharacterAligner
from phonoscope.sparcle.tokenization_sparcle import SparcleTokenizer
from phonoscope.training import fastest_dtype
from phonoscope.tts import units
from phonoscope.tts.configuration_tts import SparcleTtsConfig
from phonoscope.tts.source_filter import analyze
from phonoscope.tts.voices import measure_profile

logger = logging.getLogger(__name__)

LONGEST_RECORDING: Seconds = 90
GROUP_SIZE = 500  # Recordings of one speaker whose encoder frames are held at a time.
MOST_RECORDINGS_FOR_CODEBOOK = 2000
STORED = ("frames", "latents", "edges")


@dataclass(frozen=True, eq=False)
class AnalyzedUtterance:
    """One recording. A unit lasts 20 ms, which is two frames.

    Attributes:
        text: The transcript, normalized.
        latents: `[units, unit_size]`, or of width 0 if the back end has no units.
        edges: Character i of `text` lasts from unit `edges[i]` to `edges[i + 1]`.
    """

    utterance: Utterance
    text: str
    frames: Tensor
    latents: Tensor
    edges: Tensor

    @property
    def seconds(self) -> Seconds:
        return len(self.latents) * FRAME_SAMPLES / SAMPLE_RATE

    def waveform(self) -> Tensor:
        return read_waveform(self.utterance)


def read_waveform(utterance: Utterance) -> Tensor:
    """A whole number of units."""
    samples = torch.from_numpy(load_audio(utterance.path))
    return samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES]


class Analyzer:
    """Its results are cached on disk, so the large models load only for new recordings."""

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

    def analyses(
        self,
        utterances: Sequence[Utterance],
        codebook: units.Codebook | None,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> list[AnalyzedUtterance]:
        """Those that can be aligned; the rest are logged. Latents need a codebook."""
        found: list[AnalyzedUtterance] = []
        problems: list[str] = []
        done = iter(range(1, len(utterances) + 1))
        for group in _groups(utterances):
            texts = [self.tokenizer.normalize(utterance.text) for utterance in group]
            shard = self._shard(group, texts, codebook)
            if not shard.exists():
                measured = self._measure(
                    group, texts, codebook, lambda: progress(next(done), len(utterances))
                )
                _store(shard, *measured)
            index = shard.index()
            problems += index["problems"]
            columns = (torch.tensor(shard.array(n)).split(index[n]) for n in STORED)
            for number, *arrays in zip(index["kept"], *columns, strict=True):
                found.append(AnalyzedUtterance(group[number], texts[number], *arrays))
        report_left_out(problems, len(found))
        return found

    def _measure(
        self,
        group: Sequence[Utterance],
        texts: Sequence[str],
        codebook: units.Codebook | None,
        advance: Callable[[], None],
    ) -> tuple[dict[int, dict[str, Tensor]], list[str]]:
        """What is `STORED` of each usable utterance, by its number, and why the rest are not."""
        measured, encoded, problems = {}, {}, []
        for number, (utterance, text) in enumerate(zip(group, texts, strict=True)):
            try:
                waveform = read_waveform(utterance)
                frames = analyze(waveform)
                measure_profile([frames])
                scores, states = self.listen(waveform)
                edges = self.aligner.edges(scores, text)
            except PhonoscopeError as error:
                problems.append(f"{utterance.path}: {error}")
            else:
                arrays = frames.half(), torch.zeros(len(frames) // 2, 0), torch.from_numpy(edges)
                measured[number] = dict(zip(STORED, arrays, strict=True))
                if codebook:
                    encoded[number] = states
            advance()
        centred = units.without_speaker_means([*encoded.values()], [""] * len(encoded))
        for number, each in zip(encoded, centred, strict=True):
            measured[number]["latents"] = codebook(each).half().cpu()  # type: ignore[misc]
        return measured, problems

    def _shard(
        self, group: Sequence[Utterance], texts: Sequence[str], codebook: units.Codebook | None
    ) -> Shard:
        models = self.aligner_name, self.config.unit_backbone, self.config.unit_layer
        centroids = codebook and codebook.centroids.cpu().numpy().tobytes()
        return Shard.of((each.path for each in group), (texts, models, centroids))


def _store(shard: Shard, measured: dict[int, dict[str, Tensor]], problems: list[str]) -> None:
    columns = {name: [each[name] for each in measured.values()] for name in STORED}
    sizes = {name: [*map(len, column)] for name, column in columns.items()}
    arrays = {name: torch.cat(each or [torch.zeros(0)]).numpy() for name, each in columns.items()}
    shard.write(arrays, {"kept": list(measured), "problems": problems} | sizes)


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
