"""The `measure` command."""

from pathlib import Path
from typing import Annotated

import typer

from phonoscope_cli import options
from phonoscope_cli.console import progress_bar, tell
from phonoscope_cli.options import Notation


def measure(
    corpus: Annotated[Path, typer.Argument(metavar="CORPUS", exists=True, file_okay=False)],
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="A CSV file.")],
    points: Annotated[
        int, typer.Option(metavar="N", help="Also measure at N even steps through each phone.")
    ] = 0,
    plot: Annotated[
        bool, typer.Option("--plot", help="Also draw each speaker's vowels and tones.")
    ] = False,
    tier: options.Tier = None,
    notation: options.NotationOption = Notation.ipa,
    model: options.Model = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Make a table of each labelled phone's duration, pitch, formants and intensity."""
    if output.suffix.lower() != ".csv":
        raise typer.BadParameter("--output must end in .csv.")
    from phonoscope import measuring
    from phonoscope.files import refuse_existing

    refuse_existing(output, overwrite=overwrite)
    with progress_bar("Measuring") as bar:
        measured = measuring.measure(
            corpus, points=points, tier=tier, notation=notation.value, model=model, progress=bar
        )
    measured.save(output, overwrite=overwrite)
    tell(f"Wrote {len(measured.rows):,} phones to {output}.")
    if plot:
        from phonoscope.measuring.charts import save_charts

        for path in save_charts(measured, output, overwrite=overwrite):
            tell(f"Drew {path}")
