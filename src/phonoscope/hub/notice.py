"""The credits and licences of all that the package carries, for the wheel and the demo's Space."""

from pathlib import Path
from textwrap import fill

from phonoscope.files import BUNDLED
from phonoscope.hub.cards import read_config
from phonoscope.hub.credits import credits_of, license_of

NOTICE_FILE = "NOTICE"

_OPENING = """Phonoscope

The code is under the Apache License 2.0: see LICENSE. The models and data that come with it have
their own terms. Paths are within the package."""
_TERMS = {
    "cc-by-4.0": "CC BY 4.0, https://creativecommons.org/licenses/by/4.0/",
    "cc-by-nc-sa-4.0": (
        "CC BY-NC-SA 4.0, for non-commercial use only, "
        "https://creativecommons.org/licenses/by-nc-sa/4.0/"
    ),
}
_DATA = {
    "phonology/data/ipa_all.csv": (
        "PanPhon's table of features, unchanged: Mortensen, Littell, Bharadwaj, Goyal, Dyer and "
        "Levin. MIT: see panphon.LICENSE beside it."
    ),
    "text/g2p/data/epitran.json.xz": (
        "Epitran's spelling rules, repacked: Mortensen, Dalmia and Littell. MIT: see "
        "epitran.LICENSE beside it."
    ),
    "text/g2p/data/cmudict.tsv.xz, english-rules.tsv.xz": (
        "The CMU Pronouncing Dictionary, and rules learned from it: Carnegie Mellon University. "
        "BSD 2-Clause: see cmudict.LICENSE beside them."
    ),
    "examples": (
        "Spoken by Piper's voice en_US-ljspeech-medium, which learned from the public-domain "
        "LJ Speech corpus."
    ),
}


def notice() -> str:
    models = (config.parent for config in sorted(BUNDLED.glob("*/config.json")))
    entries = {f"checkpoints/{folder.name}": _model(folder) for folder in models}
    entries |= {path: [text] for path, text in _DATA.items()}
    sections = ("\n".join([path, *map(_indented, lines)]) for path, lines in entries.items())
    return "\n\n".join([_OPENING, *sections]) + "\n"


def _model(folder: Path) -> list[str]:
    config = read_config(folder)
    license = license_of(config) or "not stated"
    credits = (f"- {source.credit}" for source in credits_of(config))
    return [f"Licence of the weights: {_TERMS.get(license, license)}", "Learned from:", *credits]


def _indented(line: str) -> str:
    return fill(line, 100, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)
