"""`phonoscope sparcle`: pretraining the character encoder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from phonoscope_cli.console import progress_bar, tell
from phonoscope_cli.options import Overwrite

if TYPE_CHECKING:
    from phonoscope.sparcle.targets import AcousticTargets
    from phonoscope.training import Status

app = typer.Typer(help="Character vectors that know their sound.", no_args_is_help=True)

WHISPER, WAV2VEC2 = "openai/whisper-base", "facebook/wav2vec2-base-960h"


@app.command()
def pretrain(
    corpora: Annotated[
        list[Path],
        typer.Argument(
            metavar="CORPUS...",
            help="LibriSpeech, VCTK, or recordings with a .txt each or a metadata.csv.",
        ),
    ],
    output: Annotated[Path, typer.Option(help="Folder for the encoder and its tokenizer.")],
    preset: Annotated[str, typer.Option(help="small, paper or context-free.")] = "small",
    steps: Annotated[int, typer.Option(min=1)] = 3000,
    batch_characters: Annotated[int, typer.Option(min=1, help="For each process.")] = 4096,
    learning_rate: Annotated[
        float | None, typer.Option(help="By default 0.002, or 0.0003 for the paper's size.")
    ] = None,
    backbone: Annotated[str, typer.Option(help="The speech encoder: Hub id or folder.")] = WHISPER,
    layer: Annotated[int, typer.Option(help="The backbone's layer to match.")] = 3,
    aligner: Annotated[str, typer.Option(help="A CTC model over characters.")] = WAV2VEC2,
    timbre: Annotated[str, typer.Option(help="spectral, or an x-vector model.")] = "spectral",
    language: Annotated[
        str, typer.Option(help="For spelling numbers, such as en or de. auto knows only English.")
    ] = "auto",
    precision: Annotated[str, typer.Option(help="auto (mixed on GPUs), no, bf16, fp16.")] = "auto",
    save_every: Annotated[int, typer.Option(min=1, help="Steps.")] = 100,
    validate_every: Annotated[int, typer.Option(min=1, help="Steps.")] = 250,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    cache: Annotated[
        Path | None, typer.Option(help="Folder for the frames: about 0.2 GB an hour of speech.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a SPARCLE encoder on transcribed speech. Repeat the command to resume it."""
    from phonoscope.hub import write_card
    from phonoscope.sparcle import pretraining
    from phonoscope.sparcle.extraction import TargetOptions
    from phonoscope.training import Schedule, start_accelerator

    if learning_rate is None:
        learning_rate = 3e-4 if preset == "paper" else 2e-3
    schedule = Schedule(
        steps,
        learning_rate,
        warmup_steps=steps // 20,
        weight_decay=0.1,
        muon=True,
        save_every=save_every,
        validate_every=validate_every,
        seed=seed,
        precision=precision,
    )
    targets = TargetOptions(backbone, layer, aligner, timbre)
    recipe = pretraining.Recipe(schedule, preset, {}, batch_characters, targets=targets)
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
        write_card(output)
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
    tell(f"Aligned {len(targets)} utterances and skipped {len(targets.skipped)}.")
    for line in targets.skipped[:10]:
        tell(f"  {line}")
    if targets.skipped[10:]:
        tell("  All will be listed in skipped.txt, beside the model.")
