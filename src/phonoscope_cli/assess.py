"""The `assess` command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from phonoscope_cli import options
from phonoscope_cli.console import complain, print_json, print_table, progress_bar, tell
from phonoscope_cli.options import TranscriptNotation

if TYPE_CHECKING:
    from phonoscope.archive import Destination, Job
    from phonoscope.archive.pupils import Pupils


def assess(
    sources: options.Recordings,
    phones: options.Phones = None,
    text: options.Text = None,
    tier: options.Tiers = None,
    notation: options.NotationOfTranscripts = None,
    dictionary: options.Dictionary = None,
    spelling: options.Spelling = None,
    language: options.Language = None,
    inventory: options.Inventory = None,
    as_json: options.Json = False,
    model: options.Model = None,
    output: options.OutputFolder = None,
    format: options.FormatOption = None,
    channel: options.Channel = None,
    device: options.Device = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Score the pronunciation of one recording, or of a class with a folder for each pupil."""
    if len(options.given(phones=phones, text=text, tier=tier or None)) > 1:
        raise typer.BadParameter("give only one of --phones, --text and --tier.")
    if format and not output:
        raise typer.BadParameter(f"--format {format} needs --output.")
    settings = options.choice_of_phones(inventory, language, options.Notation.ipa)
    from phonoscope.archive import Destination, are_in_spelling, find_jobs
    from phonoscope.recognition.request import Options

    reading = options.given(dictionary=dictionary, spelling=spelling, language=language)
    fields = {"typed": phones if text is None else text, "tiers": tuple(tier or ()), **reading}
    jobs = find_jobs(sources, align=True, channel=channel, **fields)
    if notation is None:
        is_text = bool(text or dictionary or spelling) or (phones is None and are_in_spelling(jobs))
        notation = TranscriptNotation.text if is_text else TranscriptNotation.ipa
    settings |= {"notation": notation.value, "assess": True, **reading}
    Options().updated(settings | {"phones": fields["typed"]})  # one message, not one for each
    destination = Destination(output, format.value if format else "textgrid", overwrite=overwrite)
    _run(jobs, destination, model, device, settings, as_json=as_json)


def _run(
    jobs: list["Job"],
    destination: "Destination",
    model: str | None,
    device: str | None,
    settings: dict[str, Any],
    *,
    as_json: bool,
) -> None:
    from phonoscope.archive import Task, prepare, process
    from phonoscope.archive.pupils import PUPILS_FILE, SUBSTITUTIONS_FILE, Pupils, pupil_of
    from phonoscope.files import refuse_existing
    from phonoscope.loading import load_recognizer

    destination.check(jobs)
    folder, pupils = destination.folder, Pupils()
    for name in (PUPILS_FILE, SUBSTITUTIONS_FILE) if folder else ():
        refuse_existing(Path(folder or "", name), overwrite=destination.overwrite)
    # The tables need every recording, so none is skipped for having its output.
    prepared = [prepare(job, destination, again=True) for job in jobs]
    tasks = [each for each in prepared if isinstance(each, Task)]
    errors = [each for each in prepared if isinstance(each, Exception)]
    with progress_bar("Assessing", sum(task.recording.duration for task in tasks)) as bar:
        recognizer = load_recognizer(model, device=device)
        for task, result in process(
            recognizer, tasks, destination, progress=bar.advance, **settings
        )[1]:
            if isinstance(result, Exception):
                errors.append(result)
                continue
            pupils.add(pupil_of(task.job.relative), result)
            if len(jobs) == 1:
                (print_json if as_json else _print_assessment)(result)
            elif as_json:
                print(json.dumps({"audio": task.recording.name} | result, ensure_ascii=False))
            elif result["note"]:
                tell(f"{task.recording.name}: {result['note']}")
    for error in errors:
        complain(error)
    if len(jobs) > 1 and not as_json:
        _print_pupils(pupils)
    if folder and pupils.rows():
        pupils.save(folder, overwrite=destination.overwrite)
        tell(
            f"Wrote {PUPILS_FILE}, {SUBSTITUTIONS_FILE} and a file for each recording to {folder}."
        )
    if errors:
        raise typer.Exit(1)


def _print_pupils(pupils: "Pupils") -> None:
    header = ["pupil", "recordings", "not as asked", "score", "correct", "syllables/s", "pauses"]
    rows = [["-" if cell is None else str(cell) for cell in row.values()] for row in pupils.rows()]
    print_table([*header, "recurring"], rows)


def _print_assessment(result: dict[str, Any]) -> None:
    from phonoscope.recognition.pronunciation.feedback import summary

    print(summary(result))
    if result["note"]:
        return
    for chunk in result["chunks"]:
        if chunk["feedback"]:
            print(f"- {chunk['feedback']}")
    extra = [
        chunk | {"text": "-", "heard": chunk["text"], "correct": False, "comment": "inserted"}
        for chunk in result["insertions"]
    ]
    rows = [
        [
            *(f"{time:.3f}" for time in chunk["timestamp"]),
            chunk.get("word", ""),
            f"{chunk['score']:.2f}" if "word" in chunk else "",
            chunk["text"],
            chunk["heard"] or "-",
            "ok" if chunk["correct"] else chunk["comment"],
        ]
        for chunk in sorted([*result["chunks"], *extra], key=lambda chunk: chunk["timestamp"][0])
    ]
    print()
    print_table(["start", "end", "word", "score", "expected", "heard", "verdict"], rows)
    print(f"\nSyllables a second: {result['speaking_rate']:.1f}. Pauses: {len(result['pauses'])}.")
