"""From folders of transcribed speech to a saved SPARCLE encoder."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from accelerate.utils import send_to_device
from numpy.typing import NDArray

from phonoscope.checkpoint import refuse_foreign_files
from phonoscope.corpora.names import corpus_name
from phonoscope.corpora.splits import without_held_out
from phonoscope.corpora.utterances import Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, atomic_file, atomic_folder, refuse_existing
from phonoscope.sparcle.alignment import DEFAULT_ALIGNER, read_sentences
from phonoscope.sparcle.configuration_sparcle import SparcleConfig
from phonoscope.sparcle.contrastive import (
    Batch,
    ContrastivePair,
    contrastive_loss,
    retrieval_errors,
)
from phonoscope.sparcle.modeling_sparcle import SparcleModel
from phonoscope.sparcle.pretraining.batches import PhraseSampler, validation_batches
from phonoscope.sparcle.pretraining.extraction import TargetExtractor, TargetOptions
from phonoscope.sparcle.pretraining.targets import AcousticTargets
from phonoscope.sparcle.tokenization_sparcle import SparcleTokenizer
from phonoscope.text.alphabet import IPA_LETTERS
from phonoscope.text.english import looks_english
from phonoscope.text.numbers import is_english
from phonoscope.training.loop import Report, Schedule, Status, start_accelerator, train

STATE_FILE = "training-state.safetensors"
VALIDATION_SHARE = 0.05


@dataclass(frozen=True)
class Recipe:
    """How to pretrain.

    Attributes:
        preset: "small", "paper" or "context-free".
        overrides: Fields of `SparcleConfig` to set otherwise than the preset does.
        batch_characters: Room for characters in each process's batch. About 3/4 is filled.
        timbre_noise: The mean norm of the noise added to a unit timbre in training.
    """

    schedule: Schedule
    preset: str = "small"
    overrides: dict[str, float] = field(default_factory=dict)
    batch_characters: int = 4096
    timbre_noise: float = 0.7
    targets: TargetOptions = field(default_factory=TargetOptions)

    def __post_init__(self) -> None:
        SparcleConfig.preset(self.preset)
        if self.batch_characters < 1:
            raise PhonoscopeError(f"A batch cannot hold {self.batch_characters} characters.")

    @classmethod
    def usual(
        cls,
        *,
        preset: str = "small",
        steps: int = 3000,
        learning_rate: float | None = None,
        **settings: Any,
    ) -> Self:
        """With a schedule that suits the preset.

        `settings` are any other fields of this class, of `TargetOptions` or of `Schedule`.
        """
        own, targets = (
            {each.name: settings.pop(each.name) for each in fields(kind) if each.name in settings}
            for kind in (cls, TargetOptions)
        )
        rate = (3e-4 if preset == "paper" else 2e-3) if learning_rate is None else learning_rate
        schedule = Schedule(steps, rate, steps // 20, weight_decay=0.1, muon=True)
        schedule = replace(replace(schedule, save_every=100, validate_every=250), **settings)
        recipe = cls(schedule, preset, targets=TargetOptions(**targets))
        return replace(recipe, **own)

    @property
    def has_head(self) -> bool:
        """Whether the last block is kept out of the saved encoder."""
        return self.preset == "small" and "num_hidden_layers" not in self.overrides


@dataclass(frozen=True)
class Pretrained:
    pair: ContrastivePair
    report: Report
    characters_per_second: float  # On this process.


def pretrain(
    corpora: Sequence[PathLike],
    output: PathLike,
    recipe: Recipe,
    *,
    language: str | None = "auto",
    cache: PathLike | None = None,
    overwrite: bool = False,
    extracting: Callable[[int, int], None] | None = None,
    extracted: Callable[[AcousticTargets], None] | None = None,
    progress: Callable[[Status], None] | None = None,
) -> Pretrained:
    """Train an encoder and save it in `output`. The same call resumes a stopped run.

    The three callbacks run on the main process: while targets are made, once they are, and after
    each step.
    """
    output = Path(output)
    state_file = output / STATE_FILE
    refuse_foreign_files(output)
    # A kill during the first save leaves only a hidden, partial file.
    if not state_file.exists() and not (output.is_dir() and _only_partial_files(output)):
        refuse_existing(output, overwrite=overwrite)
    accelerator = start_accelerator()
    main = accelerator.is_main_process
    utterances = _read_corpora(corpora, language)
    tokenizer = SparcleTokenizer.from_texts((each.text for each in utterances), language)
    if recipe.targets.aligner == DEFAULT_ALIGNER:  # which hears phones, so IPA can be learned
        letters = IPA_LETTERS + "".join(
            each for each in tokenizer.letters if each not in IPA_LETTERS
        )
        tokenizer = SparcleTokenizer(letters, tokenizer.language, tokenizer.dotless_i)
    shards = TargetExtractor(tokenizer, recipe.targets, cache, accelerator.device).extract(
        utterances,
        rank=accelerator.process_index,
        processes=accelerator.num_processes,
        progress=extracting if main else None,
    )
    accelerator.wait_for_everyone()
    targets = AcousticTargets(shards)
    if main and extracted:
        extracted(targets)
    held = hold_back(targets.speakers[targets.is_spelled])[targets.is_spelled.cumsum() - 1]
    result = fit(
        targets,
        np.flatnonzero(~held),
        np.flatnonzero(held),
        len(tokenizer),
        recipe,
        state_file=state_file,
        overwrite=overwrite,
        progress=progress,
    )
    if main:
        result.pair.encoder.config.training_data = [*map(corpus_name, corpora)]
        with atomic_folder(output, overwrite=True) as staged:
            result.pair.save(staged, head=recipe.has_head)
            tokenizer.save_pretrained(staged)
        if targets.skipped:
            with atomic_file(output / "skipped.txt", overwrite=True) as listing:
                text = "\n".join(targets.skipped) + "\n"
                listing.write_text(text, encoding="utf-8", errors="surrogateescape")
        state_file.unlink()
    accelerator.wait_for_everyone()
    return result


def fit(
    targets: AcousticTargets,
    training: NDArray[np.integer],
    validation: NDArray[np.integer],
    vocab_size: int,
    recipe: Recipe,
    *,
    state_file: Path | None = None,
    overwrite: bool = False,
    progress: Callable[[Status], None] | None = None,
    initialize: Callable[[ContrastivePair], None] = lambda pair: None,
) -> Pretrained:
    """Train a new encoder on the utterances of `targets` with the numbers in `training`."""
    config = SparcleConfig.preset(
        recipe.preset,
        vocab_size=vocab_size,
        languages=targets.languages,
        timbre_encoder=recipe.targets.timbre_name,
        timbre_size=targets.timbres.shape[1],
        target_backbone=recipe.targets.backbone,
        target_layer=recipe.targets.layer,
        target_aligner=recipe.targets.aligner,
        **recipe.overrides,
    )
    torch.manual_seed(recipe.schedule.seed)
    pair = ContrastivePair(SparcleModel(config), targets.frame_size)
    initialize(pair)
    size, noise = recipe.batch_characters, recipe.timbre_noise
    sampler = PhraseSampler(
        targets, training, characters=size, timbre_dropout=config.timbre_dropout, timbre_noise=noise
    )
    unseen = validation_batches(targets, validation)
    characters_seen = 0

    def losses(batch: Batch) -> dict[str, torch.Tensor]:
        nonlocal characters_seen
        characters_seen += len(batch.sounded)
        characters, sounds = pair(batch)
        return {"loss": contrastive_loss(characters, sounds, config.contrastive_temperature)}

    def validate() -> dict[str, float]:
        found = [pair(send_to_device(batch, pair.encoder.device)) for batch in unseen]
        characters, sounds = (torch.cat(each) for each in zip(*found, strict=True))
        return {"retrieval_error": retrieval_errors(characters, sounds).float().mean().item()}

    facts = asdict(replace(recipe, targets=TargetOptions())) | {"schedule": None}
    facts["data"] = [[shard.folder.name for shard in targets.shards], training.tolist()]
    report = train(
        pair,
        sampler,
        losses,
        recipe.schedule,
        state_file=state_file,
        identity=hashlib.sha256(json.dumps(facts).encode()).hexdigest(),
        overwrite=overwrite,
        validate=validate,
        progress=progress,
    )
    pair.encoder.config.scores = {f"held_back/{k}": v for k, v in report.validation.items()}
    return Pretrained(pair, report, characters_seen / report.seconds if report.seconds else 0.0)


def hold_back(speakers: NDArray[np.str_]) -> NDArray[np.bool_]:
    """Which utterances validate: whole speakers where some can be spared, else a random few."""
    if len(speakers) < 2:
        raise PhonoscopeError("Pretraining needs at least two usable utterances.")
    generator = np.random.default_rng(0)
    names, counts = np.unique(speakers, return_counts=True)
    order = generator.permutation(len(names))
    spared = order[np.cumsum(counts[order]) <= VALIDATION_SHARE * len(speakers)]
    if counts[spared].sum() >= VALIDATION_SHARE / 2 * len(speakers):
        return np.isin(speakers, names[spared])
    return generator.permutation(len(speakers)) < max(1, VALIDATION_SHARE * len(speakers))


def _read_corpora(corpora: Sequence[PathLike], language: str | None) -> list[Utterance]:
    """Speakers of one name in two corpora are two people. A file given twice counts once.

    A corpus that names no language is in `language`, or in English, or else in one of its own.
    """
    found = {}
    for number, corpus in enumerate(corpora):
        utterances = without_held_out(read_sentences(corpus), lambda each: each.id)
        guessed = "en" if looks_english([each.text for each in utterances]) else corpus_name(corpus)
        unstated = guessed if language in ("auto", None) else str(language)
        for each in utterances:
            own = unstated if each.language == "und" else each.language
            speaker, own = f"{number}/{each.speaker}", "en" if is_english(own) else own
            found[each.path.resolve()] = replace(each, speaker=speaker, language=own)
    return list(found.values())


def _only_partial_files(folder: Path) -> bool:
    return all(entry.suffix == ".partial" for entry in folder.iterdir())
