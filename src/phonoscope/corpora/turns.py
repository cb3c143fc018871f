"""The utterances that an ELAN file or a TextGrid marks in a recording."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from phonoscope.annotation import read_utterances
from phonoscope.corpora.utterances import Utterance
from phonoscope.text.g2p.tokens import tokens

LABEL_SUFFIXES = (".eaf", ".textgrid")
LONGEST_OVERLAP = 0.2  # seconds; turns are marked with a margin


def read_turns(
    labels: Path, recording: Utterance, tiers: Sequence[str], problems: list[str]
) -> list[Utterance]:
    """Those that a voice can learn from: with nobody else speaking, and no transcriber's note."""
    found = read_utterances(labels, tiers, audio=recording.path)
    entries = [(tier, each) for tier in found for each in tier.entries if each.text.strip()]
    turns = []
    for tier, entry in entries:
        where = f"{labels}, {tier.name} at {entry.start:.1f} s"
        others = (other for owner, other in entries if owner is not tier)
        if any(min(o.end, entry.end) - max(o.start, entry.start) > LONGEST_OVERLAP for o in others):
            problems.append(f"{where}: another tier speaks at the same time")
        elif note := next((each for each in tokens(entry.text) if each.is_note), None):
            problems.append(f"{where}: {note.text} stands for sound that is not written out")
        else:
            turn = replace(
                recording,
                id=f"{recording.id} {entry.start:.2f}",
                speaker=tier.speaker or (tier.name if found[1:] else recording.speaker),
                text=" ".join(entry.text.split()),
                span=(entry.start, entry.end),
            )
            turns.append(turn)
    return turns
