"""Recordings measured once for training: acoustic frames, latents and character times."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from phonoscope.audio import Seconds, open_audio
from phonoscope.backbone import Backbone, load_backbone
from phonoscope.backbone.cache import Shard
from phonoscope.corpora.utterances import MOST_NAMED, Utterance, with_path
from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.clock import FRAME_SECONDS
from phonoscope.sparcle.alignment import DEFAULT_ALIGNER, TimedText, align_utterances
from phonoscope.sparcle.pretraining.extraction import encode
from phonoscope.sparcle.tokenization_sparcle import SparcleTokenizer
from phonoscope.tts.configuration_tts import SparcleTtsConfig
from phonoscope.tts.data.sounds import measure, read_sound
from phonoscope.tts.parrot import units
from phonoscope.tts.voices import FRAME_SCALE, measure_profile

logger = logging.getLogger(__name__)

LONGEST_RECORDING: Seconds = 90
GROUP_SIZE = 500  # Recordings of one speaker whose encoder frames are held at a time.
MOST_RECORDINGS_FOR_CODEBOOK = 2000


@dataclass(frozen=True, eq=False)
class AnalyzedUtterance:
    """One recording. A unit lasts 20 ms, which is two frames.

    Attributes:
        latents: `[units, unit_size]`, or of width 0 if the back end has no units.
    """

    utterance: Utterance
    timed: TimedText
    frames: Tensor
    latents: Tensor

    @property
    def seconds(self) -> Seconds:
        return len(self.latents) * FRAME_SECONDS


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
        self.aligner, self.device = aligner, torch.device(device)

    @cached_property
    def backbone(self) -> Backbone:
        return load_backbone(self.config.unit_backbone, self.config.unit_layer).to(self.device)

    def listen(self, utterance: Utterance, *, encodes: bool = True) -> tuple[Tensor, Tensor]:
        """Its acoustic frames, and the frozen encoder's."""
        sound = read_sound(utterance.path, self.config.sampling_rate)
        frames = measure(sound, self.config).half()
        measure_profile([frames])
        if not encodes:
            return frames, torch.zeros(sound.units, 0)
        return frames, torch.from_numpy(encode(self.backbone, sound.narrow))

    def fit(self, codebook: units.Codebook, utterances: Sequence[Utterance], seed: int) -> None:
        sample = utterances[:: 1 + len(utterances) // MOST_RECORDINGS_FOR_CODEBOOK]
        found = [each for group in _groups(sample) for each in self._measure(group, True)[0]]
        report_left_out([], len(found))
        fit_codebook(codebook, found, seed)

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
            shard = self._shard(group, codebook)
            if not shard.exists():
                kept, unusable = self._measure(
                    group, codebook is not None, lambda: progress(next(done), len(utterances))
                )
                if codebook:
                    kept = [replace(a, latents=codebook(a.latents).half().cpu()) for a in kept]
                store_analyses(shard, group, kept, unusable)
            found += stored_analyses(shard, group)
            problems += shard.index()["problems"]
        report_left_out(problems, len(found))
        return found

    def _measure(
        self, group: Sequence[Utterance], encodes: bool, advance: Callable[[], None] = lambda: None
    ) -> tuple[list[AnalyzedUtterance], list[str]]:
        """The usable ones, with the encoder's frames for latents, and why the rest are not."""
        texts = [self.tokenizer.normalize(utterance.text) for utterance in group]
        aligned = align_utterances(
            group, texts, is_english=self.config.is_english, aligner=self.aligner
        )
        found, problems = [], []
        for utterance, timed in zip(group, aligned, strict=True):
            try:
                if isinstance(timed, PhonoscopeError):
                    raise timed
                heard = self.listen(utterance, encodes=encodes)
                found.append(AnalyzedUtterance(utterance, timed, *heard))
            except PhonoscopeError as error:
                problems.append(with_path(utterance, error))
            advance()
        return centred(found), problems

    def _shard(self, group: Sequence[Utterance], codebook: units.Codebook | None) -> Shard:
        config, texts = self.config, [self.tokenizer.normalize(each.text) for each in group]
        models = self.aligner, config.unit_backbone, config.unit_layer
        sound = config.sampling_rate, config.denoises, config.is_english
        centroids = codebook and codebook.centroids.cpu().numpy().tobytes()
        return Shard.of((each.path for each in group), (texts, models, sound, centroids))


def centred(analyses: Sequence[AnalyzedUtterance]) -> list[AnalyzedUtterance]:
    speakers = [each.utterance.speaker for each in analyses]
    latents = units.without_speaker_means([each.latents for each in analyses], speakers)
    return [replace(a, latents=each) for a, each in zip(analyses, latents, strict=True)]


def fit_codebook(
    codebook: units.Codebook, analyses: Sequence[AnalyzedUtterance], seed: int = 0
) -> None:
    """The `latents` of `analyses` are still the encoder's frames, centred."""
    codebook.fit(
        torch.cat([each.latents for each in analyses]),
        torch.cat([_diphones(each) for each in analyses]),
        torch.cat([(a.frames - a.frames.mean(0))[1::2] / FRAME_SCALE for a in analyses]),
        seed=seed,
    )


def _diphones(analyzed: AnalyzedUtterance) -> Tensor:
    """For each unit, one number for its symbol and the neighbour that it is nearer to."""
    every = {symbol for word in analyzed.timed.heard for symbol in word.symbols}
    text, edges, _ = analyzed.timed.mixed(1, every, np.random.default_rng(0))
    sounded = np.flatnonzero(np.diff(edges))
    symbols = np.pad([ord(text[each]) for each in sounded], 2, constant_values=ord(" "))
    bounds = [-1, *np.take(edges, sounded), edges[-1], len(analyzed.latents) + 1]
    places = np.interp(np.arange(len(analyzed.latents)) + 0.5, bounds, np.arange(len(bounds)) + 1)
    own, is_late = places.astype(int), places % 1 >= 0.5
    other = symbols[np.minimum(own + 2 * is_late - 1, len(symbols) - 1)]
    return torch.from_numpy((symbols[own] << 22) + (other << 1) + is_late)


def store_analyses(
    shard: Shard, group: Sequence[Utterance], kept: Sequence[AnalyzedUtterance], problems: list[str]
) -> None:
    numbers = {utterance: number for number, utterance in enumerate(group)}
    arrays = {
        name: torch.cat([getattr(each, name) for each in kept] or [torch.zeros(0)]).numpy()
        for name in ("frames", "latents")
    }
    rows = [(numbers[each.utterance], len(each.latents), each.timed) for each in kept]
    shard.write(arrays, {"kept": rows, "problems": problems})


def stored_analyses(shard: Shard, group: Sequence[Utterance]) -> list[AnalyzedUtterance]:
    rows = shard.index()["kept"]
    frames = torch.tensor(shard.array("frames")).split([2 * size for _, size, _ in rows] or 1)
    latents = torch.tensor(shard.array("latents")).split([size for _, size, _ in rows] or 1)
    return [
        AnalyzedUtterance(group[number], TimedText.from_json(timed), *arrays)
        for (number, _, timed), *arrays in zip(rows, frames, latents, strict=False)
    ]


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
            problems.append(with_path(utterance, error))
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
