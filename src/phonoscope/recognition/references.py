"""A corpus's row as a recording and the phones that it should be heard as."""

from collections.abc import Mapping
from typing import Any

from phonoscope.annotation import Chunk
from phonoscope.audio import Recording, open_audio
from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import is_silence

OVERHANG_SECONDS = 0.1


def read_reference(row: Mapping[str, Any]) -> tuple[Recording, list[Chunk]]:
    if "chunks" not in row:
        raise PhonoscopeError("This needs timed phones, but the corpus has no `chunks`.")
    recording = open_audio(row["audio"], channel=row.get("channel"))
    chunks = [chunk for chunk in row["chunks"] if not is_silence(chunk["text"])]
    refuse_overhang(recording, chunks[-1]["timestamp"][1] if chunks else 0)
    return recording, chunks


def refuse_overhang(recording: Recording, end: float) -> None:
    """Labels that outlast their recording are of another one."""
    if end > recording.duration + OVERHANG_SECONDS:
        raise PhonoscopeError(
            f"{recording.name} lasts {recording.duration:.2f} s, but its labels run to {end:.2f} s."
        )
