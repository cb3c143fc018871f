"""The `train`, `validation` and `test` folders of a corpus, by the names that `datasets` knows."""

import logging
from collections.abc import Callable, Sequence

logger = logging.getLogger(__name__)


SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
}


def split_of(id: str) -> str | None:
    """`id` is a recording's path within its corpus."""
    return next(filter(None, map(SPLITS.get, id.lower().split("/")[:-1])), None)


def without_held_out[Row](rows: Sequence[Row], id_of: Callable[[Row], str]) -> list[Row]:
    """What may be trained on: beside a `train` folder, nothing of `validation` or `test`."""
    splits = [split_of(id_of(row)) for row in rows]
    allowed = (None, "train") if "train" in splits else set(splits)
    kept = [row for row, split in zip(rows, splits, strict=True) if split in allowed]
    if count := len(rows) - len(kept):
        logger.warning("Not training on the %d recordings of test and validation folders.", count)
    return kept
