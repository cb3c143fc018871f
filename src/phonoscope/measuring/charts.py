"""Each speaker's vowel chart and tone contours."""

import os
import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse

from phonoscope.files import PathLike, atomic_file, refuse_existing
from phonoscope.measuring.table import CONTOUR, Measurements
from phonoscope.measuring.tokens import Token
from phonoscope.phonology import without_tone
from phonoscope.plot.figure import FONT
from phonoscope.recognition.channels import is_vowel

MOST_VOWELS, MOST_TONES = 20, 10
FEWEST_FOR_AN_ELLIPSE = 5
_TEXT: dict[str, Any] = {"family": FONT, "parse_math": False}

Groups = dict[str, list[np.ndarray]]


def save_charts(measured: Measurements, table: PathLike, *, overwrite: bool = False) -> list[Path]:
    """Beside `table.csv`, a `table.SPEAKER.png` for each speaker."""
    charts, taken = {}, set[str]()
    for speaker, figure in draw_charts(measured):
        name = re.sub(r"[^\w-]+", "_", speaker)[:60]
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        charts[path := Path(table).with_suffix(f".{name}.png")] = figure
        refuse_existing(path, overwrite=overwrite)
    for path, figure in charts.items():
        with atomic_file(path, overwrite=overwrite) as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")
            figure.savefig(file, format="png")
    return list(charts)


def draw_charts(measured: Measurements) -> Iterator[tuple[str, Figure]]:
    speakers: dict[str, tuple[Groups, Groups]] = {}
    for row, token, contour in zip(measured.rows, measured.tokens, measured.contours, strict=True):
        vowels, tones = speakers.setdefault(row["speaker"], (defaultdict(list), defaultdict(list)))
        if is_vowel(token.ipa) and row["f1"] and row["f2"]:
            vowels[without_tone(token.ipa)].append(np.array([row["f2"], row["f1"]]))
        if is_vowel(token.ipa) and not np.isnan(contour).any():
            tones[_tone(token)].append(contour)
    for speaker, (vowels, tones) in speakers.items():
        figure = Figure(figsize=(12, 5.5), dpi=110, layout="constrained")
        figure.suptitle(os.fsencode(speaker).decode("utf-8", "replace"), **_TEXT)
        left, right = figure.subplots(1, 2, width_ratios=(3, 2))
        _draw_vowels(left, _commonest(vowels, MOST_VOWELS))
        _draw_tones(right, _commonest(tones, MOST_TONES))
        yield speaker, figure


def _tone(token: Token) -> str:
    """The label's own tone marks, or else what the tier of tones says."""
    marks = "".join(x for x in token.ipa if x not in without_tone(token.ipa))
    carrier = "◌" * bool(marks and unicodedata.combining(marks[0]))
    return carrier + marks or token.tone or "unmarked"


def _commonest(groups: Groups, most: int) -> dict[str, np.ndarray]:
    kept = sorted(groups, key=lambda name: -len(groups[name]))[:most]
    return {name: np.array(groups[name]) for name in sorted(kept)}


def _draw_vowels(axes: Axes, vowels: dict[str, np.ndarray]) -> None:
    for number, (vowel, points) in enumerate(vowels.items()):
        colour, (f2, f1) = f"C{number}", np.median(points, axis=0)
        axes.scatter(points[:, 0], points[:, 1], s=7, color=colour, alpha=0.3, linewidths=0)
        if len(points) >= FEWEST_FOR_AN_ELLIPSE:
            variances, directions = np.linalg.eigh(np.cov(points.T))
            angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
            sizes = 2 * np.sqrt(variances.clip(min=0))
            axes.add_patch(Ellipse((f2, f1), *sizes, angle=angle, fill=False, color=colour))
        label = unicodedata.normalize("NFC", vowel)
        axes.text(f2, f1, label, size=20, color=colour, ha="center", va="center", **_TEXT)
    axes.set(title="Vowels: medians and one standard deviation", xlabel="F2 (Hz)", ylabel="F1 (Hz)")
    if vowels:  # high to low, and without the few that Praat mistook
        low, high = np.quantile(np.vstack([*vowels.values()]), (0.01, 0.99), axis=0)
        axes.set(xlim=(1.08 * high[0], 0.85 * low[0]), ylim=(1.1 * high[1], 0.85 * low[1]))


def _draw_tones(axes: Axes, tones: dict[str, np.ndarray]) -> None:
    for tone, contours in tones.items():
        low, middle, high = np.quantile(contours, (0.25, 0.5, 0.75), axis=0)
        (line,) = axes.plot(100 * CONTOUR, middle, linewidth=2)
        axes.fill_between(100 * CONTOUR, low, high, color=line.get_color(), alpha=0.12, linewidth=0)
        axes.text(91, middle[-1], f"{tone} ({len(contours)})", color=line.get_color(), **_TEXT)
    axes.set(title="Tones: medians and quartiles", xlabel="% of the vowel", ylabel="F0 (Hz)")
    axes.set(xlim=(5, 122), xticks=range(10, 100, 20))
