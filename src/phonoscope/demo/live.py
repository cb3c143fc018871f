"""Phones from the microphone, while the visitor is still speaking."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from phonoscope.demo import limits
from phonoscope.demo.languages import language_of_phones
from phonoscope.recognition.live import Listener
from phonoscope.recognition.recognizer import Recognizer

_MOST_SESSIONS = 16
_SECONDS_AT_ONCE = 1  # so that catching up does not hold up other visitors


@dataclass
class _Session:
    listener: Listener
    rate: int
    language: str
    heard: int = 0  # samples
    phones: list[str] = field(default_factory=list)


class LiveSessions:
    """Each answer says how much has been heard, and the page sends on from there.

    So a lost request, a repeated one and a forgotten session all mend themselves.
    """

    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = recognizer
        self._sessions: dict[str, _Session] = {}  # the most recently fed is last

    def feed(self, key: str, data: bytes, offset: int, rate: int, language: str) -> dict[str, Any]:
        """`data` is 16-bit mono audio, starting `offset` samples into the recording."""
        session = self._sessions.pop(key, None) or self._start(rate, language)
        self._sessions[key] = session
        if len(self._sessions) > _MOST_SESSIONS:
            self.forget(next(iter(self._sessions)))
        if offset == session.heard < limits.SECONDS * session.rate:
            samples = np.frombuffer(data, "<i2", len(data) // 2)[: _SECONDS_AT_ONCE * session.rate]
            session.phones += [chunk["text"] for chunk in session.listener.feed(samples)]
            session.heard += len(samples)
        return {"heard": session.heard, "phones": session.phones, "language": session.language}

    def forget(self, key: str) -> None:
        self._sessions.pop(key, None)

    def _start(self, rate: int, language: str) -> _Session:
        code, name = language_of_phones(language)
        return _Session(self._recognizer.listen(sampling_rate=rate, language=code), rate, name)
