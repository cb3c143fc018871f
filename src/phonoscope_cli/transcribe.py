"""The `transcribe` and `align` commands."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from phonoscope_cli import options
from phonoscope_cli.console import complain, progress_bar, tell
from phonoscope_cli.options import Format, Notation, TranscriptNotation
from phonoscope_cli.printing import print_report, print_result

if TYPE_CHECKING:
    from phonoscope.archive import Destination, Job, Task

_ONE_SPEAKER, _SECONDS_FOR_A_RANGE = "one speaker", 10


def transcribe(
    sources: options.Recordings,
    model: options.Model = None,
    output: options.OutputFolder = None,
    format: options.FormatOption = None,
    inventory: options.Inventory = None,
    language: options.Language = None,
    tier: options.Tiers = None,
    notation: options.NotationOption = Notation.ipa,
    tones: options.Tones = False,
    one_speaker: options.OneSpeaker = False,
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
    if language is not None:
        from phonoscope.phonology import language_inventory

        language_inventory(language)  # one message, not one for each recording
    jobs = _jobs(sources, destination, tier, channel=channel, tones=_tones(tones, one_speaker))
    _run(jobs, destination, model, device, uncertain, settings)


def align(
    sources: options.Recordings,
    phones: options.Phones = None,
    text: options.Text = None,
    tier: options.Tiers = None,
    notation: options.NotationOfTranscripts = None,
    dictionary: options.Dictionary = None,
    spelling: options.Spelling = None,
    language: Annotated[
        str | None, typer.Option(metavar="NAME", help="Read words as in this language.")
    ] = None,
    model: options.Model = None,
    output: options.OutputFolder = None,
    format: options.FormatOption = None,
    tones: options.Tones = False,
    one_speaker: options.OneSpeaker = False,
    plot: options.Plot = False,
    uncertain: options.Uncertain = 0,
    add_to: options.AddTo = None,
    channel: options.Channel = None,
    device: options.Device = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Find the times of the words and phones in transcripts."""
    if len(options.given(phones=phones, text=text, tier=tier or None)) > 1:
        raise typer.BadParameter("give only one of --phones, --text and --tier.")
    reading = options.given(dictionary=dictionary, spelling=spelling, language=language)
    is_text = text is not None or bool(reading)
    if is_text and (notation not in (None, TranscriptNotation.text) or phones is not None):
        raise typer.BadParameter(
            "--text, --dictionary, --spelling and --language are for ordinary spelling, not phones."
        )
    destination = _destination(output, format, plot, overwrite, add_to)
    from phonoscope.archive import are_in_spelling
    from phonoscope.recognition.request import Options

    typed = phones if text is None else text
    fields = {"channel": channel, "typed": typed, "tones": _tones(tones, one_speaker), **reading}
    jobs = _jobs(sources, destination, tier, align=True, **fields)
    if notation is None:
        is_text = is_text or (phones is None and are_in_spelling(jobs))
        notation = TranscriptNotation.text if is_text else TranscriptNotation.ipa
    settings = {"notation": notation.value, **reading}
    # One message, not one for each recording.
    _ = Options().updated(settings | {"phones": typed}).lexicon
    _run(jobs, destination, model, device, uncertain, settings)


def _tones(tones: bool, one_speaker: bool) -> str:
    if one_speaker and not tones:
        raise typer.BadParameter("--one-speaker is for --tones.")
    return _ONE_SPEAKER if one_speaker else "each recording" * tones


def _pitch_range(recognizer: Any, jobs: Sequence["Job"], tasks: Sequence["Task"]) -> Any:
    """The recogniser's `tones`. All jobs count, so that a resumed run finds the same range."""
    if jobs[0].tones == _ONE_SPEAKER:
        return recognizer.pitch_range([j.audio for j in jobs], channel=jobs[0].channel) or True
    if jobs[0].tones and min(task.recording.duration for task in tasks) < _SECONDS_FOR_A_RANGE:
        tell(
            "A short recording does not show its speaker's pitch range, so its tones' shapes count "
            "but not their heights. If all are of one person, add --one-speaker."
        )
    return bool(jobs[0].tones)


def _destination(
    output: Path | None, format: Format | None, plot: bool, overwrite: bool, add_to: Path | None
) -> "Destination":
    if output is None and format not in (None, Format.json):
        raise typer.BadParameter(f"--format {format} needs --output. Only json can be printed.")
    if add_to and (output is None or format not in (None, Format.textgrid, Format.eaf)):
        raise typer.BadParameter("--add-to needs --output, and the format textgrid or eaf.")
    from phonoscope.archive import Destination

    return Destination.chosen(output, format and format.value, plot, overwrite, add_to)


def _jobs(
    sources: Sequence[Path], destination: "Destination", tiers: list[str] | None, **fields: Any
) -> list["Job"]:
    from phonoscope.archive import find_jobs

    return find_jobs(sources, tiers=tuple(tiers or ()), format=destination.format, **fields)


def _run(
    jobs: Sequence["Job"],
    destination: "Destination",
    model: str | None,
    device: str | None,
    uncertain: int,
    settings: dict[str, Any],
) -> None:
    from phonoscope.archive import Report, Task, Workers, prepare, process
    from phonoscope.loading import load_recognizer

    destination.check(jobs)
    workers = Workers()
    share = workers.share(jobs)
    report, tasks, lexicon = Report(uncertain), [], None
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
            settings = settings | {
                "progress": bar.advance,
                "tones": _pitch_range(recognizer, jobs, tasks),
            }
            lexicon, results = process(recognizer, tasks, destination, **settings)
            for task, result in results:
                if isinstance(result, Exception):
                    complain(result)
                    report.add_failure(task, result)
                    continue
                report.add(task, result)
                if destination.folder is None and not uncertain:
                    as_json = destination.format == Format.json
                    print_result(task.recording.name, result, as_json=as_json, alone=len(jobs) == 1)
                if destination.folder is None and destination.plot:
                    tell(f"Drew {destination.picture(task.job)}")
    report = workers.finish(report)
    if workers.is_main:
        print_report(report, destination.folder, lexicon)
        if report.failed or report.unaligned:
            raise typer.Exit(1)
