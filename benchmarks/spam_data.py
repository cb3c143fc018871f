"""The labelled corpora as the SPAM recipes and benchmarks split them."""

from dataclasses import dataclass, replace
from pathlib import Path

from phonoscope import load_textgrids, load_timit
from phonoscope.annotation import to_chunks
from phonoscope.phonology import without_tone
from phonoscope.recognition.evaluation import scores
from phonoscope.spam.clips import Clip, phones_of, read_clips
from phonoscope.spam.inference import recognizer_for

# Between them they mark length, aspiration, ejectives, nasalisation and affricates.
VALIDATION_LANGUAGES = ("ady", "aeb", "afn", "ben", "cbv", "ewe", "hil", "khm", "knn", "lug", "njm")
VALIDATION_SPEAKERS = ("fapb0", "mbma1")


@dataclass(frozen=True)
class Corpora:
    voxangeles: list[Clip]
    timit: list[Clip]

    @property
    def clips(self) -> list[Clip]:
        return self.voxangeles + self.timit

    def __add__(self, other: "Corpora") -> "Corpora":
        return Corpora(self.voxangeles + other.voxangeles, self.timit + other.timit)


def load_rows(data: Path, part: str) -> dict[str, list[dict]]:
    return {
        "voxangeles": list(load_textgrids(data / "voxangeles" / part)),
        "timit": list(load_timit(data / "timit" / part)),
    }


def load_split(data: Path) -> tuple[Corpora, Corpora]:
    """The `train` folders, as a part to fit on and other languages and speakers to validate on."""

    def part(held_out: bool) -> Corpora:
        chosen = ([row for row in each if _is_held_out(row) == held_out] for each in rows.values())
        return Corpora(*([*map(_toneless, read_clips(each))] for each in chosen))

    rows = load_rows(data, "train")
    return part(False), part(True)


def _toneless(clip: Clip) -> Clip:
    return replace(clip, phones=tuple(map(without_tone, clip.phones)))


def _is_held_out(row: dict) -> bool:
    return row["language"] in VALIDATION_LANGUAGES or row["speaker"] in VALIDATION_SPEAKERS


def language_of(clip: Clip) -> str:
    return clip.speaker.split()[0]


def inventories(clips: list[Clip]) -> dict[str, tuple[str, ...]]:
    languages = {language_of(clip) for clip in clips}
    return {x: tuple(phones_of([c for c in clips if language_of(c) == x])) for x in languages}


def hear(model, clips: list[Clip]) -> list:
    return list(recognizer_for(model, tuned=False).inference(clip.recording for clip in clips))


def decoded_scores(decoder, heard: list, clips: list[Clip]) -> dict[str, float]:
    found = [to_chunks(decoder.recognize(frame_scores).segments(None)) for frame_scores in heard]
    return scores(found, [clip.chunks for clip in clips])


def validate(model, corpora: Corpora) -> list[float]:
    """R-value and PFER on VoxAngeles, then on TIMIT."""
    decoder = recognizer_for(model, tuned=False).decoder
    both = (decoded_scores(decoder, hear(model, c), c) for c in (corpora.voxangeles, corpora.timit))
    return [each[name] for each in both for name in ("r_value", "pfer")]
