"""The `fit` and `evaluate` commands."""

from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from phonoscope_cli import options
from phonoscope_cli.cards import card_writer
from phonoscope_cli.console import print_json, print_table, progress_bar, tell
from phonoscope_cli.options import TranscriptNotation

_SCORES = {
    "r_value": "R-value",
    "precision": "precision",
    "recall": "recall",
    "pfer": "PFER",
    "per": "PER",
}
_TEXT_SCORES = {"cer": "characters", "wer": "words", "tone_error_rate": "tones"}
_CONFUSIONS_SHOWN = 10
_Tiers = Annotated[
    list[str] | None,
    typer.Option("--tier", metavar="NAME", help="The tier of phones, or each one of utterances."),
]
_Notation = Annotated[
    TranscriptNotation,
    typer.Option(case_sensitive=False, help="Of the labels: text is ordinary spelling."),
]


class Method(StrEnum):
    learned = "learned"
    paper = "paper"


def fit(
    corpora: Annotated[list[Path], typer.Argument(metavar="CORPUS", exists=True, file_okay=False)],
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="For the model.")],
    start_from: Annotated[
        str | None,
        typer.Option("--from", metavar="MODEL", help="Adapt this folder or Hub id, or 'default'."),
    ] = None,
    method: Annotated[
        Method, typer.Option(help="Trained heads, or the published method.")
    ] = Method.learned,
    backbone: Annotated[
        str | None, typer.Option(metavar="ID", help="A wav2vec2, WavLM, HuBERT or Whisper model.")
    ] = None,
    layer: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The backbone's layer to read.")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="[default: by the corpus's size]")
    ] = None,
    unfreeze: Annotated[
        int, typer.Option(metavar="N", min=0, help="Backbone layers to tune as well.")
    ] = 0,
    seed: Annotated[int, typer.Option(metavar="N", min=0)] = 0,
    tier: _Tiers = None,
    notation: _Notation = TranscriptNotation.ipa,
    self_contained: Annotated[
        bool, typer.Option("--self-contained", help="Save the backbone too, for use offline.")
    ] = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Fit a model on timed phones, or on transcripts in IPA or any spelling."""
    from phonoscope.checkpoint import refuse_foreign_files
    from phonoscope.corpora.untimed import load_corpus
    from phonoscope.files import atomic_folder, refuse_existing
    from phonoscope.spam import fitting
    from phonoscope.training import start_accelerator

    refuse_foreign_files(output)
    refuse_existing(output, overwrite=overwrite)
    write_card = card_writer(output)
    reading: dict[str, Any] = {"tiers": tier or (), "notation": notation.value}
    datasets = [each for corpus in corpora for each in load_corpus(corpus, **reading)]
    is_main = start_accelerator().is_main_process
    state_file = output.absolute().with_name(f"{output.absolute().name}.training-state")
    # Opened first, so that an unwritable output is found before the training.
    saving = atomic_folder(output, overwrite=overwrite) if is_main else nullcontext()
    with saving as folder, progress_bar("Fitting", shown=is_main) as bar:
        fitted = fitting.fit(
            datasets,
            start_from=start_from,
            method=method.value,
            backbone=backbone,
            layer=layer,
            steps=steps,
            unfreeze=unfreeze,
            seed=seed,
            notation=notation.value,
            state_file=state_file,
            overwrite=overwrite,
            progress=bar,
        )
        if folder is None:
            return
        fitted.model.save_pretrained(folder, self_contained=self_contained)
    write_card()
    stages = {"before": fitted.before, "after": fitted.after}
    if scores := {stage: values for stage, values in stages.items() if values}:
        _print_scores(f"{fitted.held_back} held back", scores, fitted.margins)
        tell("± is a 95% interval. More labelled recordings narrow it.")
    if learned := fitted.spelling:
        state_file.unlink(missing_ok=True)
        if learned.problems:
            tell("\n  ".join(["Check these transcripts:", *learned.problems]))
        if learned.scores:
            _print_text_scores(f"{learned.held_back} held back", learned.scores)
    tell(f"Saved the model in {output}.")


def evaluate(
    corpus: Annotated[Path, typer.Argument(metavar="CORPUS", exists=True, file_okay=False)],
    model: options.Model = None,
    as_json: options.Json = False,
    tier: _Tiers = None,
    notation: _Notation = TranscriptNotation.ipa,
    device: options.Device = None,
) -> None:
    """Score a model against your timed phones or your transcripts."""
    from phonoscope.corpora.untimed import load_corpus
    from phonoscope.loading import load_recognizer
    from phonoscope.recognition import evaluation
    from phonoscope.recognition.spelling.evaluation import evaluate_text

    dataset, *_ = datasets = load_corpus(corpus, tiers=tier or (), notation=notation.value)
    recognizer, scores = load_recognizer(model, device=device), dict[str, Any]()
    is_timed = "chunks" in dataset.features
    with progress_bar("Evaluating") as bar:
        if is_timed:
            scores |= evaluation.evaluate(recognizer, dataset, progress=bar)
        if not is_timed or (len(datasets) > 1 and recognizer.settings.writing):
            scores |= evaluate_text(recognizer, datasets[-1], notation=notation.value, progress=bar)
    if as_json:
        print_json(scores)
        return
    if "cer" in scores:
        _print_text_scores(f"all {len(datasets[-1]):,} utterances", scores)
    if not is_timed:
        return
    languages = scores["languages"] if len(scores["languages"]) > 1 else {}
    _print_scores("%", {**languages, f"all {len(dataset):,} recordings": scores}, {})
    if contrasts := scores["contrasts"]:
        print()
        rows = [
            [
                name,
                *(f"{100 * each[key]:.1f}" for key in ("precision", "recall")),
                str(each["count"]),
            ]
            for name, each in contrasts.items()
        ]
        print_table(["contrast", "precision", "recall", "labelled"], rows)
    if confusions := scores["confusions"][:_CONFUSIONS_SHOWN]:
        print()
        rows = [[label or "-", heard or "-", str(count)] for label, heard, count in confusions]
        print_table(["label", "heard", "times"], rows)


def _print_text_scores(title: str, scores: dict[str, Any]) -> None:
    names = [name for name in _TEXT_SCORES if name in scores]
    row = [title, *(f"{100 * scores[name]:.1f}" for name in names)]
    print_table(["% wrong", *map(_TEXT_SCORES.__getitem__, names)], [row])


def _print_scores(
    title: str, scores: dict[str, dict[str, Any]], margins: dict[str, dict[str, float]]
) -> None:
    def cell(name: str, key: str) -> str:
        margin = f" ± {100 * margins[name][key]:.1f}" if name in margins else ""
        return f"{100 * scores[name][key]:.1f}{margin}"

    rows = [[name, *(cell(name, key) for key in _SCORES)] for name in scores]
    print_table([title, *_SCORES.values()], rows)
