"""A class's assessments, gathered by pupil."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from phonoscope.files import atomic_file
from phonoscope.phonology import normalize
from phonoscope.phonology.advice import advice
from phonoscope.phonology.notations import is_readable
from phonoscope.tables import render_table

PUPILS_FILE, SUBSTITUTIONS_FILE = "pupils.csv", "substitutions.csv"
FEWEST_REPEATS, MOST_EXAMPLES = 2, 5

Row = dict[str, Any]


def pupil_of(relative: Path) -> str:
    """The folder that holds the recording, or else the recording's own name."""
    return relative.parent.as_posix() if relative.parent.parts else relative.stem


class Pupils:
    """Recordings of silence or of another sentence are counted, and left out of the scores."""

    def __init__(self) -> None:
        self._results: dict[str, list[Mapping[str, Any]]] = defaultdict(list)

    def add(self, pupil: str, result: Mapping[str, Any]) -> None:
        self._results[pupil].append(result)

    def rows(self) -> list[Row]:
        rows = []
        for pupil, results in sorted(self._results.items()):
            said = [result for result in results if not result["note"]]
            chunks = [chunk for result in said for chunk in result["chunks"]]
            means = {
                "score": [chunk["score"] for chunk in chunks],
                "correct": [chunk["correct"] for chunk in chunks],
                "speaking_rate": [result["speaking_rate"] for result in said],
                "pauses": [len(result["pauses"]) for result in said],
            }
            habits = (
                f"{r['expected']}→{r['heard'] or '∅'} ×{r['times']}"
                for r in self._habits(pupil)[:3]
            )
            rows.append(
                {
                    "pupil": pupil,
                    "recordings": len(results),
                    "not_as_asked": len(results) - len(said),
                }
                | {name: round(fmean(x), 2) if x else None for name, x in means.items()}
                | {"recurring": ", ".join(habits)}
            )
        return rows

    def substitutions(self) -> list[Row]:
        return [row for pupil in sorted(self._results) for row in self._habits(pupil)]

    def save(self, folder: Path, *, overwrite: bool) -> None:
        titles = ["pupil", "expected", "heard", "times", "out_of", "words", "advice"]
        rows = self.rows()
        for name, header, table in (
            (PUPILS_FILE, list(rows[0]), rows),
            (SUBSTITUTIONS_FILE, titles, self.substitutions()),
        ):
            with atomic_file(folder / name, overwrite=overwrite) as temporary:
                text = render_table(header, ([row[title] for title in header] for row in table))
                temporary.write_text(text, encoding="utf-8", newline="")

    def _habits(self, pupil: str) -> list[Row]:
        chunks = [
            c for result in self._results[pupil] if not result["note"] for c in result["chunks"]
        ]
        tries, slips = Counter(chunk["text"] for chunk in chunks), defaultdict(list)
        for chunk in chunks:
            if not chunk["correct"]:
                slips[chunk["text"], chunk["heard"]].append(chunk["word"])
        return [
            {"pupil": pupil, "expected": expected, "heard": heard, "times": len(words)}
            | {
                "out_of": tries[expected],
                "words": " ".join([*dict.fromkeys(words)][:MOST_EXAMPLES]),
            }
            | {"advice": _advice(heard, expected)}
            for (expected, heard), words in sorted(slips.items(), key=lambda each: -len(each[1]))
            if len(words) >= FEWEST_REPEATS
        ]


def _advice(heard: str, expected: str) -> str:
    is_ipa = heard and is_readable(heard) and is_readable(expected)
    return advice(normalize(heard), normalize(expected)) if is_ipa else ""
