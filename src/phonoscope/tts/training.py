"""From a folder of transcribed recordings to a saved voice model."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch

from phonoscope.checkpoint import refuse_foreign_files
from phonoscope.corpora.names import corpus_name
from phonoscope.corpora.splits import without_held_out
from phonoscope.corpora.utterances import Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, atomic_folder, explain_os_errors, refuse_existing
from phonoscope.sparcle.alignment import DEFAULT_ALIGNER, read_sentences
from phonoscope.training import Schedule, start_accelerator
from phonoscope.tts.assembly import NEW, Design, assemble, set_voices
from phonoscope.tts.data.analysis import AnalyzedUtterance, Analyzer, readable
from phonoscope.tts.data.selection import listed_for_testing, within_budget, without_sentences_of
from phonoscope.tts.data.spans import cut
from phonoscope.tts.export import save_graph
from phonoscope.tts.modeling_tts import SparcleForTextToSpeech
from phonoscope.tts.parrot.backend import Parrot
from phonoscope.tts.parrot.training import train_parrot
from phonoscope.tts.parrot.units import Codebook
from phonoscope.tts.runs import Progress, Run

STATE_FOLDER = "training-state"
# Of the words, in each further copy of an utterance: without a dictionary, and with one.
IPA_SHARES = {False: (0.0, 0.0, 0.5), True: (0.5, 0.8, 0.95)}
MOST_HOURS = 100  # Utterances are held in memory: 91 MB an hour.


@dataclass(frozen=True)
class Effort:
    """How much to train, and on how much. None leaves the choice to the back end.

    Attributes:
        minutes: The budget of transcribed speech. The vocoder hears all the audio regardless.
        steps: For the text side.
        vocoder_steps: 0 leaves the vocoder as it is.
    """

    minutes: float | None = None
    steps: int | None = None
    vocoder_steps: int | None = None
    batch_size: int | None = None
    seed: int = 0
    precision: str = "auto"
    aligner: str = DEFAULT_ALIGNER

    def __post_init__(self) -> None:
        Schedule(1 if self.steps is None else self.steps, seed=self.seed, precision=self.precision)


@dataclass(frozen=True)
class Trained:
    model: SparcleForTextToSpeech
    utterances: int
    minutes: float


def train_voice(
    corpus: PathLike,
    output: PathLike,
    design: Design = Design(),  # noqa: B008
    effort: Effort = Effort(),
    *,
    tiers: Sequence[str] = (),
    overwrite: bool = False,
    progress: Progress = lambda stage, done, total: None,
) -> Trained:
    """Train and save a model. After an interruption, the same call carries on where it stopped."""
    output = Path(output)
    refuse_foreign_files(output)
    if not output.is_dir() or [path.name for path in output.iterdir()] != [STATE_FOLDER]:
        refuse_existing(output, overwrite=overwrite)
    if design.vocoder == NEW and effort.vocoder_steps == 0:
        raise PhonoscopeError("A new vocoder cannot speak after 0 steps.")
    accelerator = start_accelerator()
    with accelerator.main_process_first():
        utterances = read_sentences(corpus, tiers)
    tested = listed_for_testing(corpus, utterances)
    utterances = without_sentences_of(tested, without_held_out(utterances, lambda each: each.id))
    torch.manual_seed(effort.seed)
    model, tokenizer = assemble(design, [each.text for each in utterances])
    durations = readable(utterances, tokenizer)
    if (hours := sum(durations.values()) / 3600) > MOST_HOURS:
        raise PhonoscopeError(f"{corpus} lasts {hours:.0f} hours, and the limit is {MOST_HOURS}.")
    budget = within_budget(durations, effort.minutes, effort.seed)

    analyzer = Analyzer(model.config, tokenizer, aligner=effort.aligner, device=accelerator.device)
    with accelerator.main_process_first():
        analyses = _analyses(model, analyzer, list(durations), design, effort, progress)
    del analyzer
    learned = [analyzed for analyzed in analyses if analyzed.utterance in budget]
    shares = IPA_SHARES[model.config.uses_dictionary] if tokenizer.writing.reads_ipa else ()
    reader, language = model.text_encoder.reader, model.config.language_id
    spans = [s for a in learned for s in cut(a, reader, ipa_shares=shares, language_id=language)]
    if not spans:
        raise PhonoscopeError(f"No recording of {corpus} within the budget could be aligned.")
    described = (design, effort, [(a.utterance.id, a.timed.text, a.seconds) for a in analyses])
    run = Run(
        analyses,
        spans,
        set_voices(model, analyses),
        steps=effort.steps,
        vocoder_steps=effort.vocoder_steps,
        batch_size=effort.batch_size,
        adapting=design.source is not None,
        fresh_vocoder=design.vocoder == NEW,
        seed=effort.seed,
        precision=effort.precision,
        state_folder=output / STATE_FOLDER,
        identity=hashlib.sha256(ascii(described).encode()).hexdigest(),
        overwrite=overwrite,
        progress=progress,
    )
    with explain_os_errors("write", output):  # Fail now, not at the first save.
        (output / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
    if model.config.backend == "vits":
        from phonoscope.tts.vits.training import train_vits

        train_vits(model, run)
    else:
        train_parrot(model, run)

    model.config.training_data = [*model.config.training_data, corpus_name(corpus)]
    if accelerator.is_main_process:
        with atomic_folder(output, overwrite=True) as folder:
            model.save_pretrained(folder)
            tokenizer.save_pretrained(folder)
            save_graph(model, folder)
        shutil.rmtree(output / STATE_FOLDER)
    return Trained(
        model.cpu().eval(), len(learned), sum(analyzed.seconds for analyzed in learned) / 60
    )


def _analyses(
    model: SparcleForTextToSpeech,
    analyzer: Analyzer,
    utterances: Sequence[Utterance],
    design: Design,
    effort: Effort,
    progress: Progress,
) -> list[AnalyzedUtterance]:
    backend, config = model.backend, model.config
    if isinstance(backend, Parrot) and design.vocoder == NEW:
        config.unit_backbone_size = analyzer.backbone.hidden_size
        backend.codebook = Codebook(config.unit_backbone_size, config.unit_size, config.unit_count)
        analyzer.fit(backend.codebook, utterances, effort.seed)
    codebook = backend.codebook if isinstance(backend, Parrot) else None
    return analyzer.analyses(utterances, codebook, partial(progress, "Analysing the recordings"))
