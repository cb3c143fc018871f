"""`phonoscope speak` and `phonoscope tts`: using, training and scoring voices."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from phonoscope_cli.cards import card_writer
from phonoscope_cli.console import Bar, print_json, print_table, progress_bar
from phonoscope_cli.options import Device, Json, Model, Overwrite, given

app = typer.Typer(help="Train and score voices.", no_args_is_help=True)


class Backend(StrEnum):
    parrot = "parrot"
    vits = "vits"


class TextEncoder(StrEnum):
    sparcle = "sparcle"
    characters = "characters"
    phonemes = "phonemes"


Corpus = Annotated[
    Path,
    typer.Argument(
        metavar="CORPUS",
        help="Recordings of any length with their texts or ELAN files, or a known corpus.",
    ),
]


def speak(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Or - to read standard input.")],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            dir_okay=False,
            help="A .wav file, or - to stream to standard output, a sentence at a time.",
        ),
    ],
    model: Model = None,
    voice: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_AUDIO", help="One of `tts voices`, or a recording to imitate."
        ),
    ] = None,
    speed: Annotated[float, typer.Option(help="2 speaks in half the time.")] = 1.0,
    lexicon: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A word on each line, then a respelling or /IPA/."),
    ] = None,
    device: Device = None,
    overwrite: Overwrite = False,
) -> None:
    """Say a text, of any length, into a WAV file."""
    is_streamed = str(output) == "-"
    if not is_streamed and output.suffix.lower() != ".wav":
        raise typer.BadParameter("the name must end in .wav", param_hint="--output")
    if is_streamed and sys.stdout.isatty():
        raise typer.BadParameter(
            "pipe the sound to a player, or name a file", param_hint="--output"
        )
    from phonoscope.files import refuse_existing
    from phonoscope.synthesis.output import send_speech, write_speech

    if not is_streamed:
        refuse_existing(output, overwrite=overwrite)
    text = _standard_input() if text == "-" else text
    sentences, rate = _spoken(text, model, device, lexicon, voice=voice, speed=speed)
    if is_streamed:
        send_speech(sys.stdout.buffer, sentences, rate)
    else:
        write_speech(output, sentences, rate, overwrite=overwrite)


def _standard_input() -> str:
    """Unicode whatever the platform's own encoding is, as text files are."""
    from phonoscope.errors import PhonoscopeError

    data = sys.stdin.buffer.read()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise PhonoscopeError("Standard input is not Unicode text. Send it as UTF-8.") from error


def _spoken(
    text: str, model: str | None, device: str | None, lexicon: Path | None, **options: Any
) -> tuple[Iterable[Any], int]:
    """By ONNX Runtime, unless a recording is to be imitated, or the model or device needs torch."""
    from phonoscope.loading import load_pipeline
    from phonoscope.synthesis.loading import find_voice

    quick = find_voice(model) if device in (None, "cpu") else None
    name = options["voice"] or ""
    if quick and (name in quick.voices or not (Path(name).suffix or Path(name).is_file())):
        return quick.stream(text, lexicon=lexicon, **options), quick.sampling_rate
    tts = load_pipeline("text-to-speech", model, device=device)
    return tts.model.stream(tts.tokenizer.normalize(text, lexicon), **options), tts.sampling_rate


def export(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A voice's folder or Hub id, or `default`.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="A new folder.")],
    overwrite: Overwrite = False,
) -> None:
    """Write a voice as ONNX, with a short program that speaks without torch."""
    from phonoscope.tts.assembly import DEFAULT
    from phonoscope.tts.export import EXAMPLE_FILE, export_voice

    export_voice(None if model == DEFAULT else model, output, overwrite=overwrite)
    print(f'Saved {output}. Try: python {output / EXAMPLE_FILE} "Hello there." hello.wav')


@app.command()
def voices(model: Model = None) -> None:
    """List a model's voices, the default first."""
    from phonoscope.loading import load_model
    from phonoscope.synthesis.loading import find_voice

    quick = find_voice(model)
    print("\n".join(quick.voices if quick else load_model("text-to-speech", model).config.voices))


@app.command()
def train(
    corpus: Corpus,
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="A new folder.")],
    minutes: Annotated[
        float | None, typer.Option(help="Learn text from only this much speech. [default: all]")
    ] = None,
    tier: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Learn only this tier of the ELAN files or TextGrids."),
    ] = None,
    start_from: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="MODEL", help="Adapt this model. [default: the bundled one]"
        ),
    ] = None,
    backend: Annotated[Backend | None, typer.Option(help="[default: parrot]")] = None,
    text_encoder: Annotated[TextEncoder | None, typer.Option(help="[default: sparcle]")] = None,
    unfreeze: Annotated[
        str | None,
        typer.Option(metavar="K|all", help="SPARCLE's last blocks to train. [default: 7]"),
    ] = None,
    timbre: Annotated[
        bool | None,
        typer.Option("--timbre/--no-timbre", help="Tell SPARCLE the voice. [default: on]"),
    ] = None,
    sparcle: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A pretrained encoder. [default: bundled]")
    ] = None,
    vocoder: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL|new", help="Whose units and vocoder to start from. [default: bundled]"
        ),
    ] = None,
    unit_backbone: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="The speech encoder for a new vocoder's units."),
    ] = None,
    unit_layer: Annotated[int | None, typer.Option(min=1, help="Its layer. [default: 3]")] = None,
    aligner: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A CTC model, in place of our own.")
    ] = None,
    language: Annotated[
        str, typer.Option(help="For spelling numbers, such as de. auto knows only English.")
    ] = "auto",
    steps: Annotated[int | None, typer.Option(min=1, help="For the text side.")] = None,
    vocoder_steps: Annotated[int | None, typer.Option(min=0, help="0 leaves it as it is.")] = None,
    batch_size: Annotated[int | None, typer.Option(min=1, help="For each process.")] = None,
    precision: Annotated[str, typer.Option(help="auto, no, bf16 or fp16.")] = "auto",
    seed: Annotated[int, typer.Option(min=0)] = 0,
    overwrite: Overwrite = False,
) -> None:
    """Train a voice, with its speaker's consent. Repeat the command to resume it."""
    if unfreeze not in (None, "all") and not str(unfreeze).isdecimal():
        raise typer.BadParameter("give a number of blocks, or all", param_hint="--unfreeze")
    from phonoscope.training import start_accelerator
    from phonoscope.tts.assembly import Design
    from phonoscope.tts.training import Effort, train_voice

    blocks: Any = int(unfreeze) if unfreeze and unfreeze != "all" else unfreeze
    design = Design(
        start_from=start_from,
        backend=backend and backend.value,
        text_encoder=text_encoder and text_encoder.value,
        unfreeze=blocks,
        timbre=timbre,
        sparcle=sparcle,
        vocoder=vocoder,
        unit_backbone=unit_backbone,
        unit_layer=unit_layer,
        language=language,
    )
    effort = Effort(
        minutes, steps, vocoder_steps, batch_size, seed, precision, **given(aligner=aligner)
    )
    write_card = card_writer(output)
    with _stage_bars() as progress:
        trained = train_voice(
            corpus, output, design, effort, tiers=tier or (), overwrite=overwrite, progress=progress
        )
    accelerator, names = start_accelerator(), trained.model.config.voices
    if accelerator.is_main_process:
        write_card()
        others = f" and {len(names) - 1} more" if names[1:] else ""
        print(
            f"Saved {output}, with the voice {names[0]}{others}, from {trained.utterances} "
            f"utterances ({trained.minutes:.1f} minutes)."
        )
    accelerator.end_training()


@contextmanager
def _stage_bars() -> Iterator[Callable[[str, int, int], None]]:
    bars: dict[str, Bar] = {}
    with ExitStack() as stack:

        def show(stage: str, done: int, total: int) -> None:
            if stage not in bars:
                stack.close()
                bars[stage] = stack.enter_context(progress_bar(stage))
            bars[stage](done, total)

        yield show


@app.command()
def evaluate(
    corpus: Corpus,
    model: Model = None,
    utterances: Annotated[
        int | None, typer.Option(min=1, help="[default: all of test-utterances.txt, or 100]")
    ] = None,
    recognizer: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A Whisper model. [default: whisper-small]")
    ] = None,
    verifier: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="An x-vector model. [default: resemblyzer]"),
    ] = None,
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Word error rate and speaker equal error rate, beside real speech and the ceiling."""
    from phonoscope.loading import load_pipeline
    from phonoscope.tts.evaluation.procedure import evaluate_voice

    tts = load_pipeline("text-to-speech", model, device=device)
    with progress_bar("Listening") as bar:
        scores = evaluate_voice(
            tts,
            corpus,
            utterances=utterances,
            verifier=verifier,
            progress=bar,
            **given(recognizer=recognizer),
        )
    if as_json:
        print_json(scores)
        return
    formats = {"wer": "{:.1%}", "eer": "{:.1%}", "similarity": "{:.3f}"}
    rows = {"model": scores, "ceiling": scores["ceiling"], "real speech": scores["real"]}
    print_table(
        [f"{scores['utterances']} utterances", "WER", "EER", "similarity"],
        [
            [name, *("-" if row[key] is None else f.format(row[key]) for key, f in formats.items())]
            for name, row in rows.items()
            if row
        ],
    )
