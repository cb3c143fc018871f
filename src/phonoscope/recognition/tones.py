"""A tier of pitch shapes beside a result's phones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from phonoscope.acoustics.pitch import Array
from phonoscope.acoustics.tones import PitchRange, chao_shape, pitch_of, pitch_range
from phonoscope.annotation import Segment, from_chunks, to_chunks
from phonoscope.audio import Recording, open_audio
from phonoscope.phonology import is_silence, normalize
from phonoscope.phonology.notations import is_readable
from phonoscope.recognition.channels import is_sonorant, is_vowel
from phonoscope.recognition.clock import TICK_SECONDS
from phonoscope.recognition.results import Result, speakers_of

FADING_TICKS = 10  # a voice goes on for up to this long after the end of a word is heard
SMOOTH_RATIO = 1.15  # from one tick's pitch to the next's


def with_tones(
    result: Result, recording: Recording, given: PitchRange | None, notation: str
) -> Result:
    """Each tier or channel is a speaker, whose range is found from its own vowels unless given."""
    for part in speakers_of(result):
        rimes = rime_pitches(part, open_audio(recording, channel=part.get("channel")), notation)
        speaker = given or pitch_range(rimes.values())
        shaped = (
            replace(r, text=chao_shape(hertz, speaker)) for r, hertz in rimes.items() if speaker
        )
        part["tones"] = to_chunks(each for each in shaped if each.text)
    return result


def rime_pitches(
    result: Result, recording: Recording, notation: str = "ipa"
) -> dict[Segment, Array]:
    phones, found = from_chunks(result["chunks"]), {}
    starts = {phone.start for phone in phones}
    rimes = {
        rime: (round(rime.start / TICK_SECONDS), round(rime.end / TICK_SECONDS))
        for rime in _rimes(phones, notation)
    }
    wanted = np.zeros(int(recording.duration / TICK_SECONDS), bool)
    for first, end in rimes.values():
        wanted[max(0, first - FADING_TICKS // 2) : end + FADING_TICKS] = True
    track = pitch_of(recording, wanted)
    for rime, (first, end) in rimes.items():
        fading = track[max(end - 1, 0) : end + FADING_TICKS * (rime.end not in starts)]
        goes_on = (fading[1:] < SMOOTH_RATIO * fading[:-1]) & (
            SMOOTH_RATIO * fading[1:] > fading[:-1]
        )
        found[rime] = track[first : end + int(goes_on.cumprod().sum())]
    return found


def _rimes(phones: Sequence[Segment], notation: str) -> Iterator[Segment]:
    """Each run of vowels, with the voiced sonorants that close its syllable, as in `aŋ`."""
    labels = [
        normalize(p.text, notation)
        if is_readable(p.text, notation) and not is_silence(p.text)
        else ""
        for p in phones
    ]
    rime: Segment | None = None
    for index, (phone, label) in enumerate(zip(phones, labels, strict=True)):
        following = phones[index + 1 : index + 2]
        opens = any(p.start == phone.end for p in following) and is_vowel(labels[index + 1])
        carries = is_vowel(label) or (is_sonorant(label) and not opens)
        if rime and not (carries and phone.start == rime.end):
            yield rime
            rime = None
        if rime or is_vowel(label):
            rime = Segment("", (rime or phone).start, phone.end)
    if rime:
        yield rime
