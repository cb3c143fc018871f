"""`phonoscope sparcle`: pretraining the character encoder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from phonoscope_cli.cards import card_writer
from phonoscope_cli.console import progress_bar, tell
from phonoscope_cli.options import Overwrite, given

if TYPE_CHECKING:
    from phonoscope.sparcle.pretraining.targets import AcousticTargets
    from phonoscope.training import Status

app = typer.Typer(help="Character vectors that know their sound.", no_args_is_help=True)


@app.command()
def pretrain(
    corpora: Annotated[
        list[Path],
        typer.Argument(
            metavar="CORPUS...",
            help="LibriSpeech, VCTK, Common Voice, or recordings with their texts.",
        ),
    ],
    output: Annotated[Path, typer.Option(help="Folder for the encoder and its tokenizer.")],
    preset: Annotated[
        str | None, typer.Option(help="small, paper or context-free. [default: small]")
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="[default: 3000]")] = None,
    batch_characters: Annotated[int | None, typer.Option(min=1, help="For each process.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="[default: by the preset]")] = None,
    backbone: Annotated[str | None, typer.Option(help="A speech encoder's id or folder.")] = None,
    layer: Annotated[int | None, typer.Option(help="The backbone's layer to match.")] = None,
    aligner: Annotated[str | None, typer.Option(help="A CTC model, in place of our own.")] = None,
    timbre: Annotated[str | None, typer.Option(help="spectral, or an x-vector model.")] = None,
    language: Annotated[
        str, typer.Option(help="For spelling numbers, such as en or de. auto knows only English.")
    ] = "auto",
    precision: Annotated[str | None, typer.Option(help="auto, no, bf16 or fp16.")] = None,
    save_every: Annotated[int | None, typer.Option(min=1, help="Steps.")] = None,
    validate_every: Annotated[int | None, typer.Option(min=1, help="Steps.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    cache: Annotated[
        Path | None, typer.Option(help="Folder for the frames: about 0.2 GB an hour of speech.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a SPARCLE encoder on transcribed speech. Repeat the command to resume it."""
    from phonoscope.sparcle import pretraining
    from phonoscope.training import start_accelerator

    settings = given(
        preset=preset, steps=steps, batch_characters=batch_characters, learning_rate=learning_rate,
        backbone=backbone, layer=layer, aligner=aligner, timbre=timbre, precision=precision,
        save_every=save_every, validate_every=validate_every, seed=seed,
    )  # fmt: skip
    recipe, write_card = pretraining.Recipe.usual(**settings), card_writer(output)
    with progress_bar("Aligning, then training") as bar:

        def show(status: "Status") -> None:
            bar(status.step, status.steps)
            if status.validation:
                loss = status.losses["loss"]
                tell(f"Step {status.step}: loss {loss:.3f}, {_score(status.validation)}")

        result = pretraining.pretrain(
            corpora,
            output,
            recipe,
            language=language,
            cache=cache,
            overwrite=overwrite,
            extracting=bar,
            extracted=_describe,
            progress=show,
        )
    accelerator, report = start_accelerator(), result.report
    if accelerator.is_main_process:
        write_card()
        if report.resumed_from:
            tell(f"Resumed from step {report.resumed_from}.")
        if report.seconds:
            tell(
                f"{result.characters_per_second * accelerator.num_processes:,.0f} characters a "
                f"second, {report.waiting_seconds / report.seconds:.1%} of it waiting for data."
            )
        print(f"Saved {output} after {report.steps} steps: {_score(report.validation)}.")
    accelerator.end_training()


def _score(validation: dict[str, float]) -> str:
    return f"held-back error {validation['retrieval_error']:.1%} among 100 sounds"


def _describe(targets: "AcousticTargets") -> None:
    tell(f"Aligned {targets.is_spelled.sum()} utterances and skipped {len(targets.skipped)}.")
    for line in targets.skipped[:10]:
        tell(f"  {line}")
    if targets.skipped[10:]:
        tell("  All will be listed in skipped.txt, beside the model.")
