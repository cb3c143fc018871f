"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer


class Notation(StrEnum):
    ipa = "ipa"
    arpabet = "arpabet"
    xsampa = "xsampa"


class TranscriptNotation(StrEnum):
    ipa = "ipa"
    arpabet = "arpabet"
    xsampa = "xsampa"
    text = "text"


class Format(StrEnum):
    textgrid = "textgrid"
    json = "json"
    csv = "csv"
    eaf = "eaf"
    phn = "phn"


Model = Annotated[
    str | None,
    typer.Option("--model", metavar="MODEL", help="A folder or Hub id. [default: the bundled one]"),
]
Device = Annotated[
    str | None,
    typer.Option("--device", metavar="NAME", help="cpu, cuda, cuda:1 or mps. [default: the best]"),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace existing outputs.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Channel = Annotated[
    int | None,
    typer.Option(
        "--channel", min=1, metavar="N", help="Use one channel: 1 is left. [default: all]"
    ),
]
NotationOption = Annotated[
    Notation, typer.Option("--notation", case_sensitive=False, help="How your phones are written.")
]
Inventory = Annotated[
    Path | None,
    typer.Option("--inventory", exists=True, dir_okay=False, help="Hear only this file's phones."),
]
Language = Annotated[
    str | None,
    typer.Option(
        "--language", metavar="NAME", help="Hear only PHOIBLE's phones for this name or code."
    ),
]
Tier = Annotated[
    str | None,
    typer.Option("--tier", metavar="NAME", help="The name or number of the tier with the phones."),
]
Tiers = Annotated[
    list[str] | None,
    typer.Option(
        "--tier",
        metavar="NAME",
        help="A tier of utterances in the TextGrid or ELAN file beside each recording. Repeat it.",
    ),
]

Recordings = Annotated[
    list[Path],
    typer.Argument(
        metavar="AUDIO_OR_FOLDER", exists=True, readable=False, help="Subfolders are searched too."
    ),
]
OutputFolder = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        file_okay=False,
        help="Write one file per recording here. Those already there are kept, so a run resumes.",
    ),
]
FormatOption = Annotated[
    Format | None,
    typer.Option(
        "--format",
        case_sensitive=False,
        help="Of those files. [default: that of your tiers, or textgrid]",
    ),
]
Plot = Annotated[bool, typer.Option("--plot", help="Also draw each recording, as NAME.png.")]
Phones = Annotated[
    str | None,
    typer.Option("--phones", metavar="TEXT", help="Phones between spaces, words between | marks."),
]
Text = Annotated[
    str | None,
    typer.Option(
        "--text",
        metavar="TEXT",
        help="Words in ordinary spelling. "
        "[default: the .txt, .lab, TextGrid or ELAN file of each recording's name]",
    ),
]
NotationOfTranscripts = Annotated[
    TranscriptNotation | None,
    typer.Option(
        case_sensitive=False,
        help="Of the transcripts: text is ordinary spelling. [default: as they look]",
    ),
]
Dictionary = Annotated[
    Path | None,
    typer.Option(exists=True, dir_okay=False, help="Words and their phones, as for MFA."),
]
Spelling = Annotated[
    Path | None, typer.Option(exists=True, dir_okay=False, help="Letters and their phones.")
]
Tones = Annotated[bool, typer.Option("--tones", help="Add each vowel's pitch shape, as 55 or 214.")]
OneSpeaker = Annotated[
    bool, typer.Option("--one-speaker", help="For --tones: all the recordings are of one person.")
]
AddTo = Annotated[
    Path | None,
    typer.Option(
        "--add-to",
        exists=True,
        help="A TextGrid or ELAN file, or a folder of them: outputs are copies with new tiers.",
    ),
]
Uncertain = Annotated[
    int,
    typer.Option(
        "--uncertain", min=0, metavar="N", show_default=False, help="List the N least sure phones."
    ),
]


def choice_of_phones(
    inventory: Path | None, language: str | None, notation: Notation
) -> dict[str, Any]:
    """The pipeline's options for `--inventory`, `--language` and `--notation`."""
    if inventory and language is not None:
        raise typer.BadParameter("give --inventory or --language, not both.")
    return {"inventory": inventory, "language": language, "notation": notation.value}


def given(**options: Any) -> dict[str, Any]:
    """Those that the user set. The library has the defaults of the rest."""
    return {name: value for name, value in options.items() if value is not None}
