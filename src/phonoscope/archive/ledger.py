"""What each output in a folder was made from, so that an old one is not taken for current.

It is one hidden file of JSON lines, which processes only append to. It holds digests, and no
path or word of the sources.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import xxhash

from phonoscope.archive.jobs import Sources
from phonoscope.files import explain_os_errors, file_digest

LEDGER_FILE = ".phonoscope"


@dataclass(frozen=True)
class Entry:
    """
    Attributes:
        stamp: Of the sources' places, sizes and dates. While it holds, none need be read.
        digests: Of the contents of each source.
        tiers: Those that we wrote.
        copied: Of the tiers that came from the file that ours were added to.
    """

    output: str
    stamp: str
    digests: dict[str, str]
    tiers: list[str]
    copied: str


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / LEDGER_FILE

    def entry(self, output: Path) -> Entry | None:
        return self._entries.get(self._name(output))

    def change(self, output: Path, sources: Sources) -> str | None:
        """Why an existing output is not of these sources, if it is not."""
        with explain_os_errors("read", sources.files["recording"]):
            if (entry := self.entry(output)) is None:  # another's file, known only by its date
                date = output.stat().st_mtime
                newer = (path for path in sources.files.values() if path.stat().st_mtime > date)
                return next((f"{path} is newer" for path in newer), None)
            if entry.stamp == _stamp(sources):
                return None
        digests = _digests(sources)
        roles = [
            role for role in digests | entry.digests if digests.get(role) != entry.digests.get(role)
        ]
        if not roles:
            return None
        now = (
            f"than {sources.files[roles[0]]} now is"
            if roles[0] in sources.files
            else "than is given"
        )
        return f"it was made from another {roles[0]} {now}"

    def record(self, output: Path, sources: Sources, tiers: list[str], copied: str) -> None:
        with explain_os_errors("write", self.path), self.path.open("ab", buffering=0) as file:
            entry = Entry(self._name(output), _stamp(sources), _digests(sources), tiers, copied)
            file.write(f"\n{json.dumps(asdict(entry))}".encode())

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        entries = {}
        with explain_os_errors("read", self.path):
            lines = self.path.read_bytes().splitlines() if self.path.exists() else []
        for line in lines:
            with suppress(ValueError, TypeError):  # cut short by a crash
                entry = Entry(**json.loads(line))
                entries[entry.output] = entry
        return entries

    def _name(self, output: Path) -> str:
        return output.relative_to(self.folder).as_posix()


def _stamp(sources: Sources) -> str:
    states = [(path.resolve(), path.stat()) for path in sources.files.values()]
    facts = [(str(path), each.st_size, each.st_mtime_ns, each.st_ctime_ns) for path, each in states]
    return text_digest(ascii((facts, sources.texts)))


def _digests(sources: Sources) -> dict[str, str]:
    files = {role: file_digest(path) for role, path in sources.files.items()}
    return files | {role: text_digest(text) for role, text in sources.texts.items()}


def text_digest(text: str) -> str:
    return xxhash.xxh3_128_hexdigest(text.encode("utf-8", "surrogateescape"))
