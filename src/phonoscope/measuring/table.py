"""One row a phone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from phonoscope.annotation import Segment
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, atomic_file
from phonoscope.loading import load_recognizer
from phonoscope.measuring import praat
from phonoscope.measuring.praat import QUANTITIES, Array, Settings
from phonoscope.measuring.tokens import Speech, Token, read_speech
from phonoscope.phonology.notations import check_notation
from phonoscope.recognition.channels import is_sonorant, is_vowel
from phonoscope.tables import render_table

MOST_POINTS = 50
SAMPLED_VOWELS = 60
CONTOUR = np.linspace(0.1, 0.9, 9)  # the places in a vowel at which its pitch is drawn


@dataclass(frozen=True)
class Measurements:
    """`rows` suit `pandas.DataFrame`, with None for what cannot be measured.

    `tokens` and `contours`, the pitch at the places of `CONTOUR`, have an entry for each row.
    """

    rows: list[dict[str, Any]]
    tokens: list[Token]
    contours: Array

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        text = render_table(list(self.rows[0]), (list(row.values()) for row in self.rows))
        with atomic_file(Path(path), overwrite=overwrite) as temporary:
            temporary.write_text(text, encoding="utf-8", newline="")


def measure(
    corpus: PathLike,
    *,
    points: int = 0,
    tier: str | int | None = None,
    notation: str = "ipa",
    model: PathLike | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Measurements:
    """Measure each phone at its midpoint, and at `points` more that are spread evenly through it.

    Where the labels have no scores, `model` gives them.
    """
    check_notation(notation)
    if not 0 <= points <= MOST_POINTS:
        raise PhonoscopeError(f"A phone is measured at 0 to {MOST_POINTS} points, not {points}.")
    speeches = read_speech(Path(corpus), tier=tier, notation=notation)
    places = np.arange(1, points + 1) / (points + 1)
    names = [
        name + suffix
        for suffix in ["", *(f"_{100 * p:.0f}" for p in places)]
        for name in QUANTITIES
    ]
    settings = {
        speaker: praat.settings_for(list(_vowels([s for s in speeches if s.speaker == speaker])))
        for speaker in {speech.speaker for speech in speeches}
    }
    rows, contours = [], []
    for number, (speech, scores) in enumerate(zip(speeches, _scores(speeches, model), strict=True)):
        values = _values(speech, np.concatenate([[0.5], places, CONTOUR]), settings[speech.speaker])
        contours.append(values[:, -len(CONTOUR) :, 0].copy())
        for token, score, own in zip(speech.tokens, scores, values.round(2), strict=True):
            measured = [None if np.isnan(each) else each for each in own.ravel().tolist()]
            row = _described(speech, token) | dict(zip(names, measured, strict=False))
            rows.append(row | {"score": score} | asdict(settings[speech.speaker]))
        if progress:
            progress(number + 1, len(speeches))
    return Measurements(rows, [t for each in speeches for t in each.tokens], np.vstack(contours))


def _described(speech: Speech, token: Token) -> dict[str, Any]:
    phone = token.phone
    times = {"start": phone.start, "end": phone.end, "duration": phone.end - phone.start}
    texts = {"word": token.word, "phone": phone.text.strip(), "tone": token.tone}
    texts |= {"previous_phone": token.previous, "next_phone": token.following}
    return (
        {"file": speech.file, "speaker": speech.speaker}
        | {name: text or None for name, text in texts.items()}
        | {name: round(time, 6) for name, time in times.items()}
    )


def _values(speech: Speech, places: Array, settings: Settings) -> Array:
    """`(tokens, places, QUANTITIES)`."""
    spans = np.reshape([(t.phone.start, t.phone.end) for t in speech.tokens], (-1, 2))
    times = spans[:, :1] + np.diff(spans) * places
    values, start = np.full((*times.shape, len(QUANTITIES)), np.nan), 0.0
    for sound, end in praat.sounds(speech.recording):
        inside, start = (start <= times) & (times < end), end
        values[inside] = praat.values_at(sound, times[inside], settings)
    # Praat finds formants in any noise. They mean something only in a voiced or resonant sound.
    resonates = np.array([is_sonorant(t.ipa) or is_vowel(t.ipa) for t in speech.tokens], bool)
    values[np.isnan(values[..., 0]) & ~resonates[:, None], 1:4] = np.nan
    return values


def _vowels(speeches: Sequence[Speech]) -> Iterator[tuple[str, Any]]:
    """An even sample of one speaker's vowels, or of all phones if no label can be read as one."""
    tokens = [token for speech in speeches for token in speech.tokens]
    tokens = [token for token in tokens if is_vowel(token.ipa)] or tokens
    chosen = set(map(id, tokens[:: 1 + len(tokens) // SAMPLED_VOWELS]))
    reach = praat.SHORTEST_SECONDS / 2
    for speech in speeches:
        waiting = [token.phone for token in speech.tokens if id(token) in chosen]
        for sound, end in praat.sounds(speech.recording) if waiting else ():
            while waiting and (middle := (waiting[0].start + waiting[0].end) / 2) < end:
                yield waiting.pop(0).text, sound.extract_part(middle - reach, middle + reach)


def _scores(speeches: Sequence[Speech], model: PathLike | None) -> Iterator[list[float | None]]:
    given = [[token.phone.score for token in speech.tokens] for speech in speeches]
    if all(None not in scores for scores in given):
        yield from given
        return
    labelled = (
        (s.recording, [Segment(t.ipa, t.phone.start, t.phone.end) for t in s.tokens])
        for s in speeches
    )
    for own, found in zip(given, load_recognizer(model).judge(labelled), strict=True):
        yield found if None in own else own
