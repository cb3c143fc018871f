"""Results and tallies of `transcribe` and `align`, as they are printed."""

import json
from bisect import bisect_right
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonoscope_cli.console import print_table, tell

if TYPE_CHECKING:
    from phonoscope.archive import Report
    from phonoscope.text.g2p import Lexicon

_WORDS_SHOWN = 8


def print_result(name: str, result: dict[str, Any], *, as_json: bool, alone: bool) -> None:
    from phonoscope.recognition.results import speakers_of

    if as_json:
        print(json.dumps(result if alone else {"audio": name} | result, ensure_ascii=False))
        return
    for part in speakers_of(result):
        whose = "".join(f", {key} {part[key]}" for key in ("channel", "tier") if key in part)
        _print_phones(
            name + whose,
            part,
            with_words=bool({"utterances", "phrases"} & {*result}) and "words" in part,
        )
    if not alone:
        print()


def print_report(report: "Report", folder: Path | None, lexicon: "Lexicon | None") -> None:
    if report.doubts:
        rows = [
            [f"{d.score:.2f}", d.phone, f"{d.start:.3f}", f"{d.end:.3f}", d.recording]
            for d in report.doubts
        ]
        print_table(["score", "phone", "start", "end", "recording"], rows)
    if folder and report.done:
        tell(f"Wrote {_count(report.done)} ({report.seconds / 60:.1f} min) to {folder}.")
    if tiers := sorted({each.tier for each in report.fits} - {""}):
        tell(f"The utterances were those of {_listed(tiers)}.")
    if report.unknown:
        words = [word for word, _ in report.unknown.most_common()]
        tell(f"{_count(len(words), 'unknown word')}, timed by a guess: {_listed(words)}.")
    if folder and (report.fits or (lexicon and report.refused)):
        _save(report, folder, lexicon)
    if report.skipped:
        tell(
            f"Skipped {_count(report.skipped)} whose output already exists in {folder}. "
            "Use --overwrite to replace it."
        )
    if report.unaligned:
        tell(f"{_count(report.unaligned, 'utterance')} left unaligned: see above.")
    if report.failed and report.failed + report.done + report.skipped > 1:
        tell(f"{_count(report.failed)} failed: see above.")


def _save(report: "Report", folder: Path, lexicon: "Lexicon | None") -> None:
    from phonoscope.archive.report import SPELLING_FILE, UTTERANCES_FILE

    learned = lexicon.learned if lexicon else None
    saved = report.save(folder, learned)
    tell(f"{saved / UTTERANCES_FILE} lists the utterances, from the worst fit down.")
    if learned:
        tell(
            f"The letters' sounds were learned from the recordings. To correct them, edit "
            f"{saved / SPELLING_FILE} and pass it as --spelling."
        )


def _print_phones(name: str, result: dict[str, Any], *, with_words: bool) -> None:
    print(f"{name}: {result['text'] or 'no speech found'}")
    tones = {chunk["timestamp"][0]: chunk["text"] for chunk in result.get("tones", ())}
    header = ["start", "end", "phone", "score", *["tone"] * bool(tones), *["word"] * with_words]
    rows = []
    for chunk in result["chunks"]:
        start, end = chunk["timestamp"]
        rows.append([f"{start:.3f}", f"{end:.3f}", chunk["text"], f"{chunk['score']:.2f}"])
        rows[-1] += [tones.get(start, "")] * bool(tones)
        if with_words:
            words = result["words"]
            word = words[bisect_right(words, start, key=lambda each: each["timestamp"][0]) - 1]
            rows[-1].append(word["text"] if word["timestamp"][0] == start else "")
    if rows:
        print_table(header, rows)


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:_WORDS_SHOWN])) + ", ..." * (len(names) > _WORDS_SHOWN)


def _count(number: int, thing: str = "recording") -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
