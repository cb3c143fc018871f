"""The `phonoscope` command. Each command imports the library only when it runs."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings

import typer

from phonoscope_cli import assess, demo, fit, live, measure, push, sparcle, transcribe, tts
from phonoscope_cli.console import complain, tell
from phonoscope_cli.wildcards import expand_wildcards

app = typer.Typer(
    help="Timed IPA phones from speech in any language, and voices from minutes of speech.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(transcribe.transcribe)
app.command()(transcribe.align)
app.command()(live.live)
app.command()(assess.assess)
app.command()(measure.measure)
app.command()(fit.fit)
app.command()(fit.evaluate)
app.add_typer(sparcle.app, name="sparcle")
app.add_typer(tts.app, name="tts")
app.command()(tts.speak)
app.command()(tts.export)
app.command()(demo.demo)
app.command()(push.push)


def main() -> None:
    # IPA in arguments and file names needs Python's UTF-8 mode.
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys._xoptions:
        os.execv(sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]])
    for stream in (sys.stdin, sys.stdout, sys.stderr):  # on Windows, pipes are not UTF-8
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    # Importing torch and transformers makes many lasting objects. Searching them for garbage, again
    # and again and once more at exit, would be much of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(_skip_last_collection)
    warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
    # Unwind when a scheduler stops us, so that temporary files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    run(sys.argv[1:])


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # which would print pages about leaks. Training loads it.
        gc.freeze()


def run(arguments: list[str]) -> None:
    """Run one command and exit. Bad input gets a message and status 1, bad usage status 2."""
    try:
        command = typer.main.get_command(app)
        command(expand_wildcards(command, arguments), prog_name="phonoscope")
    except Exception as error:
        from phonoscope.errors import PhonoscopeError

        if not isinstance(error, PhonoscopeError | OSError):
            raise
        complain(error)
        sys.exit(1)
