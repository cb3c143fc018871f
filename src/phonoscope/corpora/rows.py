"""The columns that all corpora share."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonoscope.errors import PhonoscopeError

if TYPE_CHECKING:
    from datasets import Dataset


def build_dataset(rows: Sequence[Mapping[str, Any]], corpus: str | None = None) -> "Dataset":
    """A dataset of rows with `id`, `audio` (a path), `speaker`, `language` and `text`.

    It is built in memory, so no cache can serve stale rows, and its audio is left undecoded, so
    that neither torchcodec nor FFmpeg is needed. `corpus` is what a fitted model's card calls it.
    """
    import pyarrow
    from datasets import Audio, Dataset, DatasetInfo, Features, List, Value

    span = List(Value("float64"), length=2)
    kinds = {
        "audio": Audio(decode=False),
        "chunks": List({"text": Value("string"), "timestamp": span}),
        "span": span,
        "closures": List(span),
        "channel": Value("int64"),
    }
    features = Features({name: kinds.get(name, Value("string")) for name in rows[0]})
    columns = {name: [row[name] for row in rows] for name in features}
    columns["audio"] = [{"path": _as_text(Path(path).absolute())} for path in columns["audio"]]
    for name in ("id", "speaker", "language"):
        columns[name] = [_as_text(value) for value in columns[name]]
    table = pyarrow.table(columns, schema=features.arrow_schema)
    return Dataset(table, DatasetInfo(dataset_name=corpus))


def _as_text(name: str | Path) -> str:
    """Arrow holds only Unicode, but in an ASCII locale the other bytes of a name are escaped."""
    try:
        return os.fspath(name).encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeDecodeError:
        raise PhonoscopeError(f"The name {str(name)!a} is not Unicode: rename it") from None
