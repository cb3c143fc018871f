"""The `assess` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from phonoscope_cli import options
from phonoscope_cli.console import print_json, print_table
from phonoscope_cli.options import Notation


def assess(
    audio: Annotated[Path, typer.Argument(metavar="AUDIO", exists=True, dir_okay=False)],
    phones: Annotated[
        str, typer.Option(metavar="TEXT", help="What should be said: phones between spaces.")
    ],
    as_json: options.Json = False,
    model: options.Model = None,
    inventory: options.Inventory = None,
    language: options.Language = None,
    notation: options.NotationOption = Notation.ipa,
    channel: options.Channel = None,
    device: options.Device = None,
) -> None:
    """Compare a pronunciation with the phones expected."""
    settings = options.choice_of_phones(inventory, language, notation)
    from phonoscope.audio import open_audio
    from phonoscope.loading import load_recognizer

    recording = open_audio(audio, channel=channel)
    result = load_recognizer(model, device=device).assess(recording, phones, **settings)
    if as_json:
        print_json(result)
    else:
        _print_assessment(result)


def _print_assessment(result: dict[str, Any]) -> None:
    expected = result["chunks"]
    extra = [
        chunk | {"text": "-", "heard": chunk["text"], "correct": False, "comment": "inserted"}
        for chunk in result["insertions"]
    ]
    rows = [
        [
            *(f"{time:.3f}" for time in chunk["timestamp"]),
            chunk["text"],
            chunk["heard"] or "-",
            "ok" if chunk["correct"] else chunk["comment"],
        ]
        for chunk in sorted([*expected, *extra], key=lambda chunk: chunk["timestamp"][0])
    ]
    print_table(["start", "end", "expected", "heard", "verdict"], rows)
    correct = sum(chunk["correct"] for chunk in expected)
    print(f"\n{correct} of {len(expected)} phones as expected, {len(extra)} inserted.")
