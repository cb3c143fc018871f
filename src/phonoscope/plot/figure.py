"""One page: a few rows, each a stretch of the recording under its four panels."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from phonoscope.annotation import Chunk, to_chunks
from phonoscope.annotation.tiers import WORDS, tiers_of
from phonoscope.audio import SAMPLE_RATE, Samples, Seconds
from phonoscope.plot import panels

FONT = "DejaVu Sans"  # ships with matplotlib, and covers the IPA

# Inches
_PANEL_WIDTH, _LEFT, _RIGHT, _TITLE, _AXIS = 12.5, 1.3, 0.2, 0.45, 0.55
_WAVEFORM, _SPECTROGRAM, _PHONES, _WORDS, _FEATURE, _LETTER = 0.6, 1.6, 0.55, 0.3, 0.11, 0.125
_LEGEND = "Features: red +, blue \N{MINUS SIGN}.   Amber: doubtful phones."


@dataclass(frozen=True)
class Row:
    """`samples` begin at `start`, and fall short of `end` in the last row of a long recording."""

    samples: Samples
    start: Seconds
    end: Seconds


def draw_page(rows: Sequence[Row], result: Mapping[str, Any], title: str) -> Figure:
    tiers = {tier.name: to_chunks(tier.entries) for tier in tiers_of(result)}
    heights = {"waveform": _WAVEFORM, "spectrogram": _SPECTROGRAM}
    heights |= {name: _WORDS if name == WORDS else _PHONES for name in tiers}
    if "activations" in result:
        features = panels.feature_map(result["activations"], 0, 0)
        heights["activations"] = _FEATURE * len(features.names)
    width = _LEFT + _PANEL_WIDTH + _RIGHT
    height = _TITLE + len(rows) * (sum(heights.values()) + _AXIS)
    figure = Figure(figsize=(width, height), dpi=110, facecolor="white")
    line = 1 - 0.3 / height
    figure.text(_LEFT / width, line, title, size=12, family=FONT, parse_math=False)
    figure.text(1 - _RIGHT / width, line, _LEGEND, size=9, ha="right", color="0.35")
    top = height - _TITLE
    for row in rows:
        for name, size in heights.items():
            top -= size
            box = (_LEFT / width, top / height, _PANEL_WIDTH / width, size / height)
            axes = figure.add_axes(box, xticks=[], yticks=[])
            _draw_panel(axes, name, row, tiers, result)
            axes.set_xlim(row.start, row.end)
        axes.xaxis.set_major_locator(MaxNLocator(12, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(lambda time, _: f"{round(time, 4):.10g} s")
        axes.tick_params(axis="x", labelsize=9)
        top -= _AXIS
    return figure


def _draw_panel(
    axes: Axes, name: str, row: Row, tiers: Mapping[str, list[Chunk]], result: Mapping[str, Any]
) -> None:
    chunks = _visible(tiers.get(name, result["chunks"]), row)
    if name in tiers:
        _draw_tier(axes, chunks, row, staggered=name != WORDS)
        axes.set_yticks([0.5], [name], size=8)
        axes.tick_params(axis="y", length=0)
        return
    if name == "waveform":
        _draw_waveform(axes, row)
    elif name == "spectrogram":
        _draw_spectrogram(axes, row)
    else:
        _draw_features(axes, panels.feature_map(result[name], row.start, row.end))
    edges = sorted({time for chunk in chunks for time in chunk["timestamp"]})
    axes.vlines(edges, 0, 1, color="#2a6f97", lw=0.5, transform=axes.get_xaxis_transform())


def _visible(chunks: Sequence[Mapping[str, Any]], row: Row) -> list[Mapping[str, Any]]:
    first = bisect_right(chunks, row.start, key=lambda chunk: chunk["timestamp"][1])
    last = bisect_left(chunks, row.end, key=lambda chunk: chunk["timestamp"][0])
    return list(chunks[first:last])


def _draw_waveform(axes: Axes, row: Row) -> None:
    times = row.start + np.arange(len(row.samples)) / SAMPLE_RATE
    axes.plot(times, row.samples, color="0.15", lw=0.4)
    peak = 1.05 * float(np.abs(row.samples).max(initial=0)) or 1
    axes.set_ylim(-peak, peak)


def _draw_spectrogram(axes: Axes, row: Row) -> None:
    end = row.start + max(len(row.samples), 1) / SAMPLE_RATE
    axes.imshow(
        panels.spectrogram(row.samples),
        cmap=panels.SPECTROGRAM_COLOURS,
        vmin=0,
        vmax=1,
        extent=(row.start, end, 0, SAMPLE_RATE / 2000),
        origin="lower",
        aspect="auto",
        interpolation="bilinear",
        interpolation_stage="data",
    )
    axes.set_yticks([2, 4, 6], ["2 kHz", "4 kHz", "6 kHz"], size=8)


def _draw_features(axes: Axes, features: panels.FeatureMap) -> None:
    count = len(features.names)
    axes.imshow(
        features.values,
        cmap=panels.FEATURE_COLOURS,
        vmin=-1,
        vmax=1,
        extent=(features.start, features.end, count - 0.5, -0.5),
        aspect="auto",
        interpolation="nearest",
    )
    axes.set_yticks(range(count), features.names, size=7)
    axes.tick_params(axis="y", length=0)


def _draw_tier(
    axes: Axes, chunks: Sequence[Mapping[str, Any]], row: Row, *, staggered: bool
) -> None:
    spans = [np.clip(chunk["timestamp"], row.start, row.end) for chunk in chunks]
    boxes = [[(start, 0), (start, 1), (end, 1), (end, 0)] for start, end in spans]
    colours = ["#ffe2a8" if panels.is_doubtful(chunk) else "#e6f0f7" for chunk in chunks]
    axes.add_collection(PolyCollection(boxes, facecolors=colours, edgecolors="#2a6f97", lw=0.5))
    axes.set_ylim(0, 1)
    letter = _LETTER * (row.end - row.start) / _PANEL_WIDTH
    centres = np.array([span.mean() for span in spans])
    widths = letter * np.array([_letters(chunk["text"]) for chunk in chunks])
    levels = _levels(centres, widths) if staggered else [0.5] * len(chunks)
    for chunk, centre, level in zip(chunks, centres, levels, strict=True):
        axes.annotate(
            chunk["text"],
            (centre, level),
            xytext=(0, -4),
            textcoords="offset points",
            ha="center",
            size=13 if staggered else 10,
            family=FONT,
            parse_math=False,
        )


def _letters(text: str) -> int:
    return sum(not unicodedata.combining(character) for character in text)


def _levels(centres: np.ndarray, widths: np.ndarray) -> list[float]:
    """Heights for labels: those that would touch a neighbour go alternately high and low."""
    levels = [0.5] * len(centres)
    for index in np.flatnonzero(np.diff(centres) < (widths[1:] + widths[:-1]) / 2):
        if levels[index] == 0.5:
            levels[index] = 0.75
        levels[index + 1] = 1 - levels[index]
    return levels
