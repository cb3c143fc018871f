"""The page, with its examples, languages, voices and limits filled in."""

from html import escape
from pathlib import Path
from string import Template

from phonoscope.demo import limits
from phonoscope.demo.languages import SUGGESTED
from phonoscope.examples import SENTENCE, TEXTS, WORD
from phonoscope.files import read_text

PAGE = Path(__file__).with_name("page")


def home_page(voices: dict[str, str]) -> str:
    mistaken = TEXTS[SENTENCE].replace("She sells", "See shells")
    examples = [
        _example(f"“{TEXTS[WORD]}”", WORD),
        _example(f"“{TEXTS[SENTENCE]}”", SENTENCE),
        _example("Align that sentence", SENTENCE, "align", TEXTS[SENTENCE]),
        _example("Assess it as “See shells…”", SENTENCE, "assess", mistaken),
    ]
    return Template(read_text(PAGE / "index.html")).substitute(
        examples="".join(examples),
        languages=_options({name: f"{name}, {code}" for name, code in SUGGESTED.items()}),
        voices=_options(voices),
        seconds=limits.SECONDS,
        megabytes=limits.MEGABYTES,
        characters=limits.SPOKEN_CHARACTERS,
    )


def _example(label: str, path: str, task: str = "transcribe", transcript: str = "") -> str:
    says = f"This example says “{TEXTS[path]}” A dictionary gives: {_phones(path)}"
    data = {"file": Path(path).name, "task": task, "transcript": transcript, "says": says}
    attributes = " ".join(f'data-{name}="{escape(value)}"' for name, value in data.items())
    return f'<button type="button" {attributes}>{escape(label)}</button>'


def _phones(path: str) -> str:
    return read_text(Path(path).with_suffix(".txt")).strip()


def _options(labels: dict[str, str]) -> str:
    return "".join(
        f'<option value="{escape(value)}">{escape(label)}</option>'
        for value, label in labels.items()
    )
