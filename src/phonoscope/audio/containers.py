"""MP3, m4a, WebM, the sound of video files and what libsndfile refuses, through PyAV."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition, Stream

from phonoscope.audio.source import Samples, Seconds, Source, truncated
from phonoscope.errors import PhonoscopeError
from phonoscope.files import explain_os_errors

# FFmpeg would also follow playlists to other files and hosts.
_FORMATS = "aac,amr,asf,avi,flac,matroska,mov,mp3,nistsphere,ogg,wav"
# In these a jump in the timestamps is a pause in the recording. In the rest it is damage.
_PAUSING_FORMATS = ("asf", "avi", "matroska", "mov")
# Encoders pad both ends, so headers and packets never agree exactly.
_PADDING: Seconds = 0.15
_LEAST_GAP: Seconds = 0.05  # less is a recorder's jitter
_LONGEST_OGG_PAGE = 65_307


def open_container(file: Path | bytes, name: str) -> Source:
    """Times are a player's: they count from the picture's start, and pauses are silence."""
    try:
        with _open(file, name) as container:
            if not container.streams.audio:
                raise PhonoscopeError(f"{name} has no audio track.")
            if not _track(container).codec_context:
                raise PhonoscopeError(
                    f"{name} is in an encoding that cannot be read, such as SPHERE's μ-law under "
                    "Shorten. Convert it to WAV first (for SPHERE, with the LDC's sph2pipe)."
                )
            if container.format.name == "ogg" and not _ends_its_stream(file):
                raise truncated(name, None, None)
            duration, lead = _measure(container, name), _lead(container)
        # Only a decoded frame tells the true rate and channels of AAC.
        with _open(file, name) as container:
            first = next(container.decode(_track(container)), None)
    except (av.FFmpegError, EOFError) as error:
        raise _not_audio(name) from error
    if first is None:
        raise _not_audio(name)
    rate, channels, duration = first.sample_rate, first.layout.nb_channels, lead + duration
    length = round(duration * rate)

    def read(size: int) -> Iterator[Samples]:
        done = 0
        try:
            with _open(file, name) as container:
                for block in _blocks(_timed_frames(container, duration), size):
                    if done < length:
                        yield block[: length - done]
                    done += len(block)
        except PhonoscopeError:
            raise
        except (av.FFmpegError, ValueError) as error:  # ValueError: the format changes midway
            raise truncated(name, done / rate, duration) from error
        if done < length - _PADDING * rate:
            raise truncated(name, done / rate, duration)
        if done < length:
            yield np.zeros((length - done, channels), np.float32)

    return Source(name, rate, channels, length, read)


def _stream(file: Path | bytes) -> IO[bytes]:
    return io.BytesIO(file) if isinstance(file, bytes) else file.open("rb")


@contextmanager
def _open(file: Path | bytes, name: str) -> Iterator[InputContainer]:
    with explain_os_errors("read", name):
        stream = _stream(file)
    options = {"format_whitelist": _FORMATS}
    with stream, av.open(stream, "r", container_options=options) as container:
        yield container


def _track(container: InputContainer) -> AudioStream:
    """The one that a player would choose."""
    return max(container.streams.audio, key=lambda each: Disposition.default in each.disposition)


def _start(stream: Stream) -> Seconds:
    return float(max(stream.start_time or 0, 0) * (stream.time_base or 0))


def _lead(container: InputContainer) -> Seconds:
    """How long the picture runs before the sound starts."""
    films = [v for v in container.streams.video if Disposition.attached_pic not in v.disposition]
    return max([0, *(_start(_track(container)) - _start(film) for film in films)])


def _ends_its_stream(file: Path | bytes) -> bool:
    """Whether an Ogg file's last page is whole, and is flagged as the last."""
    with _stream(file) as stream:
        stream.seek(max(0, stream.seek(0, io.SEEK_END) - _LONGEST_OGG_PAGE))
        page = stream.read().rpartition(b"OggS")[2]
    flags, body = page[1:2], 23 + sum(page[22:23])
    return bool(sum(flags) & 4) and len(page) >= body + sum(page[23:body])


def _measure(container: InputContainer, name: str) -> Seconds:
    """The duration by the packets' own clock: browsers write no header, and cut files lie."""
    stream, declared = _track(container), _declared_duration(container)
    if container.format.name == "nistsphere" and declared:  # Shorten's packets have no clock
        return declared
    last = None
    for packet in container.demux(stream):
        if packet.pts is not None:
            last = packet
    if last is None or last.pts is None or stream.time_base is None:
        raise _not_audio(name)
    found = float((last.pts + (last.duration or 0)) * stream.time_base) - _start(stream)
    if declared is None:
        return found
    if found < declared - _PADDING:
        raise truncated(name, found, declared)
    return declared if found - _PADDING < declared < found else found


def _declared_duration(container: InputContainer) -> Seconds | None:
    stream = _track(container)
    # Without the encoder's header, which also sets a start time, FFmpeg guesses from the bit rate.
    if container.format.name in ("aac", "amr", "asf", "mp3") and not stream.start_time:
        return None
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if container.duration and len(container.streams) == 1:
        return (container.duration - max(container.start_time or 0, 0)) / av.time_base
    return None


def _timed_frames(container: InputContainer, duration: Seconds) -> Iterator[av.AudioFrame]:
    """The track's frames, and silent ones wherever its timestamps skip ahead."""
    track, lead = _track(container), _lead(container)
    pauses = container.format.name.split(",")[0] in _PAUSING_FORMATS
    start, done = _start(track), 0
    for frame in container.decode(track):
        rate = frame.sample_rate
        time = lead + (frame.time - start if pauses and frame.time is not None else 0)
        gap = round(time * rate) - done
        if (gap > _LEAST_GAP * rate or (lead and not done)) and time < duration:
            yield from (_silence(frame, min(left, rate)) for left in range(gap, 0, -rate))
            done += max(gap, 0)
        done += frame.samples
        yield frame


def _silence(like: av.AudioFrame, samples: int) -> av.AudioFrame:
    frame = av.AudioFrame(like.format, like.layout, samples)
    frame.sample_rate = like.sample_rate
    for plane in frame.planes:
        plane.update((b"\x80" if like.format.bytes == 1 else b"\0") * plane.buffer_size)
    return frame


def _blocks(frames: Iterator[av.AudioFrame], size: int) -> Iterator[Samples]:
    queue = av.AudioFifo()
    to_float = av.AudioResampler(format="flt")

    def take(count: int) -> Iterator[Samples]:
        for frame in to_float.resample(queue.read(count)):
            yield frame.to_ndarray().reshape(frame.samples, -1).astype(np.float32, copy=False)

    for frame in frames:
        frame.pts = None
        queue.write(frame)
        while queue.samples >= size:
            yield from take(size)
    if queue.samples:
        yield from take(queue.samples)


def _not_audio(name: str) -> PhonoscopeError:
    return PhonoscopeError(
        f"{name} is not audio, or is truncated or damaged beyond reading. "
        "Known formats include WAV, FLAC, MP3, Ogg, AIFF, SPHERE, m4a and WebM."
    )
