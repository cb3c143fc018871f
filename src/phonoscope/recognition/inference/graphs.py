"""Finding a model's ONNX graph, in its checkpoint or in the cache, and trusting it.

A graph's file ends in stamps. Each names a fingerprint of the weights that the graph was made from,
and holds a checksum of all before it. So neither a stale graph nor a damaged one is ever run.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import xxhash

from phonoscope.errors import PhonoscopeError
from phonoscope.files import atomic_file, cache_folder, file_digest

GRAPH_FILE, WEIGHTS_FILE = "model.onnx", "model.safetensors"
CHECKSUM_SIZE = 32
_STAMPS_SIZE = 1024
_SHAPING_FIELDS = ("method", "layer", "local_level", "backbone_revision")
_DEFINING_FOLDERS = ("backbone", "spam")


def fingerprint(config: Mapping[str, Any], weights: Iterable[Any]) -> str:
    """Of the settings that shape a graph, and of buffers that stand for its weights."""
    shaping = [config.get(name) or None for name in _SHAPING_FIELDS]
    digest = xxhash.xxh3_128(json.dumps(shaping).encode())
    for each in weights:
        digest.update(each)
    return digest.hexdigest()


def checkpoint_fingerprint(folder: Path, config: Mapping[str, Any]) -> str:
    return fingerprint(config, [file_digest(folder / WEIGHTS_FILE).encode()])


def checksum(data: bytes) -> bytes:
    """What the last `CHECKSUM_SIZE` bytes of a graph's file should be."""
    return xxhash.xxh3_128_hexdigest(memoryview(data)[:-CHECKSUM_SIZE]).encode()


def is_stamped(graph: bytes, key: str) -> bool:
    return key.encode() in graph[-_STAMPS_SIZE:]


def is_current(graph: Path) -> bool:
    """Whether the file is whole, and is of the weights beside it."""
    folder = graph.parent
    if not (folder / WEIGHTS_FILE).is_file():
        return False
    config = json.loads((folder / "config.json").read_bytes())
    return _read(graph, checkpoint_fingerprint(folder, config)) is not None


def find_graph(stored: Path | None, key: str) -> bytes | None:
    """The graph of the weights with this fingerprint: the `stored` one, or else a cached one."""
    with suppress(PhonoscopeError):  # there may be nowhere to keep a cache
        return (stored and _read(stored, key)) or _read(_cached(key), key)
    return None


def cache_graph(graph: bytes, key: str) -> None:
    with suppress(PhonoscopeError), atomic_file(_cached(key), overwrite=True) as temporary:
        temporary.write_bytes(graph)


def _read(path: Path, key: str) -> bytes | None:
    with suppress(OSError):
        data = path.read_bytes()
        if is_stamped(data, key) and data[-CHECKSUM_SIZE:] == checksum(data):
            return data
    return None


def _cached(key: str) -> Path:
    return cache_folder("graphs") / f"{key}-{_code_digest()}.onnx"


@cache
def _code_digest() -> str:
    package = Path(__file__).parents[2]
    sources = sorted(path for name in _DEFINING_FOLDERS for path in (package / name).glob("*.py"))
    return xxhash.xxh3_64_hexdigest(b"".join(path.read_bytes() for path in sources))
