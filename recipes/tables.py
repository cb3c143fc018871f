"""Copy PanPhon's features and pack Epitran's spelling rules, each with its licence.

    pip install panphon==0.22.2 epitran==1.35.3 && python recipes/tables.py

Neither package can be installed from wheels alone, so Phonoscope carries their tables.
"""

import csv
import json
import lzma
import re
import shutil
import unicodedata
from importlib.metadata import distribution
from pathlib import Path

from phonoscope.phonology.table import TABLE_FILE
from phonoscope.text.g2p.epitran import RULES_FILE

# Rules for Arabic and the like give no vowel where none is written, so letters do better.
MODE = re.compile(r"(?!ara|fas|urd|pbu|aii)[a-z]{3}-[A-Z][a-z]{3}(-bab)?")
DEFINITION = re.compile(r"(::\w+::)\s*=\s*(.+)")
RULE = re.compile(r"(\S+)\s*->\s*(\S+)\s*/\s*(\S*)\s*_\s*(\S*)")
TONE_LETTERS = re.compile("[˩˨˧˦˥]")


def copy_licence(package, folder):
    (licence,) = (file for file in distribution(package).files if file.name == "LICENSE.txt")
    shutil.copyfile(licence.locate(), folder / f"{package}.LICENSE")


def lines_of(path):
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    return unicodedata.normalize("NFD", text).split("\n")


def rewrites(path):
    """`a -> b / left _ right` as a pattern and its replacement. `0` is nothing, and `#` an edge."""
    classes, found = {}, []
    for line in filter(None, map(str.strip, lines_of(path))):
        if definition := DEFINITION.match(line):
            classes[definition[1]] = definition[2]
        elif not line.startswith("%"):
            while name := re.search(r"::\w+::", line):
                line = line.replace(name[0], classes[name[0]])
            source, target, left, right = RULE.match(line).groups()
            left, right = left.replace("#", "^"), right.replace("#", "$")
            pattern = f"(?P<left>{left})(?P<source>{source.replace('0', '')})(?P<right>{right})"
            target = target.replace("0", "").replace("\\", "\\\\")
            swapped = r"\g<sw2>\g<sw1>" if re.search("<sw1>.+<sw2>", source) else target
            found.append([pattern, rf"\g<left>{swapped}\g<right>"])
    return found


def spelling_rules(data, mode):
    _, *rows = filter(None, csv.reader(lines_of(data / "map" / f"{mode}.csv")))
    return {
        "ignored": [row[0] for row in csv.reader(lines_of(data / "strip" / f"{mode}.csv")) if row],
        "before": rewrites(data / "pre" / f"{mode}.txt"),
        "graphemes": {letters: TONE_LETTERS.sub("", ipa) for letters, ipa in rows},
        "after": rewrites(data / "post" / f"{mode}.txt"),
    }


def main():
    shutil.copyfile(distribution("panphon").locate_file("panphon/data/ipa_all.csv"), TABLE_FILE)
    copy_licence("panphon", TABLE_FILE.parent)
    data = Path(distribution("epitran").locate_file("epitran/data"))
    modes = sorted(path.stem for path in (data / "map").iterdir() if MODE.fullmatch(path.stem))
    packed = json.dumps({mode: spelling_rules(data, mode) for mode in modes}, ensure_ascii=False)
    RULES_FILE.write_bytes(lzma.compress(packed.encode()))
    copy_licence("epitran", RULES_FILE.parent)


if __name__ == "__main__":
    main()
