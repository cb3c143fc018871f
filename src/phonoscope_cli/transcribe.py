"""The `transcribe` and `align` commands."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from phonoscope_cli import options
from phonoscope_cli.console import complain, print_table, progress_bar, tell
from phonoscope_cli.options import Format, Notation

if TYPE_CHECKING:
    from phonoscope.archive import Destination, Report, Task


def transcribe(
    sources: options.Recordings,
    model: options.Model = None,
    output: options.OutputFolder = None,
    format: options.FormatOption = None,
    inventory: options.Inventory = None,
    language: options.Language = None,
    notation: options.NotationOption = Notation.ipa,
    plot: options.Plot = False,
    uncertain: options.Uncertain = 0,
    add_to: options.AddTo = None,
    channel: options.Channel = None,
    device: options.Device = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Find the phones in recordings, with their times."""
    settings = options.choice_of_phones(inventory, language, notation)
    destination = _destination(output, format, plot, overwrite, add_to)
    _run(sources, destination, model, device, uncertain, {"channel": channel}, settings)


def align(
    sources: options.Recordings,
    phones: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT",
            help="Phones between spaces, words between | marks. "
            "[default: the .txt of the same name as each recording]",
        ),
    ] = None,
    model: options.Model = None,
    output: options.OutputFolder = None,
    format: options.FormatOption = None,
    notation: options.NotationOption = Notation.ipa,
    plot: options.Plot = False,
    uncertain: options.Uncertain = 0,
    add_to: options.AddTo = None,
    channel: options.Channel = None,
    device: options.Device = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Find the times of phones that you already know."""
    destination = _destination(output, format, plot, overwrite, add_to)
    if phones is not None:
        from phonoscope.phonology import parse_transcript

        parse_transcript(phones, notation.value)  # one message, not one for each recording
    reading = {"channel": channel, "align": True, "typed": phones}
    _run(sources, destination, model, device, uncertain, reading, {"notation": notation.value})


def _destination(
    output: Path | None, format: Format | None, plot: bool, overwrite: bool, add_to: Path | None
) -> "Destination":
    if output is None and format not in (None, Format.json):
        raise typer.BadParameter(f"--format {format} needs --output. Only json can be printed.")
    if add_to and (output is None or format not in (None, Format.textgrid, Format.eaf)):
        raise typer.BadParameter("--add-to needs --output, and the format textgrid or eaf.")
    from phonoscope.archive import Destination

    return Destination.chosen(output, format and format.value, plot, overwrite, add_to)


def _run(
    sources: Sequence[Path],
    destination: "Destination",
    model: str | None,
    device: str | None,
    uncertain: int,
    reading: dict[str, Any],
    settings: dict[str, Any],
) -> None:
    from phonoscope.archive import Report, Task, Workers, find_jobs, prepare, process
    from phonoscope.loading import load_recognizer

    jobs = find_jobs(sources, **reading)
    destination.check(jobs)
    workers = Workers()
    share = workers.share(jobs)
    report, tasks = Report(uncertain), []
    with progress_bar("Checking", len(share), shown=workers.is_main) as bar:
        for job in share:
            if isinstance(task := prepare(job, destination), Task):
                tasks.append(task)
            elif task:
                complain(task)
                report.failed += 1
            else:
                report.skipped += 1
            bar.advance()
    if tasks:
        recognizer = load_recognizer(model, device=device or workers.device)
        seconds = sum(task.recording.duration for task in tasks)
        with progress_bar("Recognising", seconds, shown=workers.is_main) as bar:
            for task, result in process(
                recognizer, tasks, destination, progress=bar.advance, **settings
            ):
                if isinstance(result, Exception):
                    complain(result)
                    report.failed += 1
                    continue
                report.add(task, result)
                if destination.folder is None and not uncertain:
                    _print_result(task, result, destination.format, alone=len(jobs) == 1)
                if destination.folder is None and destination.plot:
                    tell(f"Drew {destination.picture(task.job)}")
    report = workers.finish(report)
    if workers.is_main:
        _print_report(report, destination.folder)
        if report.failed:
            raise typer.Exit(1)


def _print_result(task: "Task", result: dict[str, Any], format: str, *, alone: bool) -> None:
    name = task.recording.name
    if format == Format.json:
        print(json.dumps(result if alone else {"audio": name} | result, ensure_ascii=False))
        return
    for part in result.get("channels", [result]):
        _print_phones(f"{name}, channel {part['channel']}" if "channel" in part else name, part)
    if not alone:
        print()


def _print_phones(name: str, result: dict[str, Any]) -> None:
    print(f"{name}: {result['text'] or 'no speech found'}")
    rows = [
        [*(f"{time:.3f}" for time in chunk["timestamp"]), chunk["text"], f"{chunk['score']:.2f}"]
        for chunk in result["chunks"]
    ]
    if rows:
        print_table(["start", "end", "phone", "score"], rows)


def _print_report(report: "Report", folder: Path | None) -> None:
    if report.doubts:
        rows = [
            [f"{d.score:.2f}", d.phone, f"{d.start:.3f}", f"{d.end:.3f}", d.recording]
            for d in report.doubts
        ]
        print_table(["score", "phone", "start", "end", "recording"], rows)
    if folder and report.done:
        tell(f"Wrote {_count(report.done)} ({report.seconds / 60:.1f} min) to {folder}.")
    if report.skipped:
        tell(
            f"Skipped {_count(report.skipped)} whose output already exists in {folder}. "
            "Use --overwrite to replace it."
        )
    if report.failed and report.failed + report.done + report.skipped > 1:
        tell(f"{_count(report.failed)} failed: see above.")


def _count(number: int) -> str:
    return f"{number:,} recording{'' if number == 1 else 's'}"
