"""A tier of pitch shapes beside a result's phones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from phonoscope.acoustics.tones import PitchRange, chao_shape, pitch_of, pitch_range
from phonoscope.annotation import Segment, from_chunks, to_chunks
from phonoscope.audio import Recording, open_audio
from phonoscope.phonology import is_silence, normalize
from phonoscope.phonology.notations import is_readable
from phonoscope.recognition.channels import is_sonorant, is_vowel
from phonoscope.recognition.clock import TICK_SECONDS
from phonoscope.recognition.results import Result, speakers_of


def with_tones(
    result: Result, recording: Recording, given: PitchRange | None, notation: str
) -> Result:
    """Each tier or channel is a speaker, whose range is found from its own vowels unless given."""
    tracks = {}
    for part in speakers_of(result):
        if (channel := part.get("channel")) not in tracks:
            tracks[channel] = pitch_of(open_audio(recording, channel=channel))
        track, rimes = tracks[channel], list(_rimes(from_chunks(part["chunks"]), notation))
        own = (track[round(r.start / TICK_SECONDS) : round(r.end / TICK_SECONDS)] for r in rimes)
        speaker = given or pitch_range(own)
        shaped = (
            replace(r, text=chao_shape(track, r.start, r.end, speaker)) for r in rimes if speaker
        )
        part["tones"] = to_chunks(each for each in shaped if each.text)
    return result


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
