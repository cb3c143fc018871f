"""Features extracted from recordings, kept on disk in shards.

A shard is named after everything that went into it. So a stopped extraction keeps its finished
shards, and a changed file redoes only its own.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from phonoscope.files import PathLike, atomic_folder, cache_folder

FORMAT_VERSION = 3


@dataclass(frozen=True)
class Shard:
    """A folder of named arrays, with an index that says what their rows are."""

    folder: Path

    @classmethod
    def of(cls, recordings: Iterable[Path], facts: object, cache: PathLike | None = None) -> Self:
        """`facts` are all else that the features depend on."""
        states = [(path.resolve(), path.exists() and path.stat()) for path in recordings]
        stamps = [(str(path), s and (s.st_size, s.st_mtime_ns)) for path, s in states]
        name = hashlib.sha256(ascii((FORMAT_VERSION, stamps, facts)).encode()).hexdigest()[:24]
        return cls(Path(cache or cache_folder("features"), name))

    def exists(self) -> bool:
        return self.folder.exists()

    def write(self, arrays: Mapping[str, np.ndarray], index: Mapping[str, Any]) -> None:
        with atomic_folder(self.folder, overwrite=True) as folder:
            for name, array in arrays.items():
                np.save(folder / f"{name}.npy", array)
            (folder / "index.json").write_text(json.dumps(index), encoding="utf-8")

    def index(self) -> dict[str, Any]:
        return json.loads((self.folder / "index.json").read_bytes())

    def array(self, name: str) -> np.ndarray:
        """It stays on disk until it is read."""
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))
