"""Which utterances are kept for testing, and which fit a budget of minutes."""

import random
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from phonoscope.audio import Seconds
from phonoscope.corpora.splits import split_of
from phonoscope.corpora.utterances import Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, read_text

TEST_LIST = "test-utterances.txt"


def listed_for_testing(corpus: PathLike, utterances: Sequence[Utterance]) -> list[Utterance]:
    """Those named in the corpus's `test-utterances.txt`, or else those in its `test` folder."""
    path = Path(corpus, TEST_LIST)
    if not path.exists():
        splits = {each: split_of(each.id) for each in utterances}
        is_split = "train" in splits.values()
        return [each for each, split in splits.items() if is_split and split == "test"]
    by_name = {each.id.casefold(): each for each in utterances}
    by_name |= {each.path.name.casefold(): each for each in utterances}
    names = [line.strip() for line in read_text(path).split("\n") if line.strip()]
    if unknown := [name for name in names if name.casefold() not in by_name]:
        raise PhonoscopeError(f"{path} lists {unknown[0]!r}, which is no utterance of the corpus.")
    return list(dict.fromkeys(by_name[name.casefold()] for name in names))


def without_sentences_of(
    tested: Sequence[Utterance], utterances: Sequence[Utterance]
) -> list[Utterance]:
    """Leave out the tested utterances, and the same words from any other speaker."""
    sentences = {wording(each) for each in tested}
    return [each for each in utterances if wording(each) not in sentences]


def wording(utterance: Utterance) -> str:
    return re.sub(r"[\W_]", "", utterance.text.casefold())


def within_budget(
    durations: Mapping[Utterance, Seconds], minutes: float | None, seed: int = 0
) -> set[Utterance]:
    """A random choice that lasts at most `minutes`. A larger budget holds each smaller one."""
    if minutes is None:
        return set(durations)
    available = sum(durations.values()) / 60
    if not minutes > 0:
        raise PhonoscopeError(f"The budget must be above 0 minutes, not {minutes:g}.")
    if minutes > available:
        raise PhonoscopeError(
            f"The budget of {minutes:g} minutes is larger than the corpus, which has "
            f"{available:.2f} minutes to train on. Leave out --minutes to use them all."
        )
    shuffled = sorted(durations, key=lambda each: each.id)
    random.Random(seed).shuffle(shuffled)
    chosen, left = set(), 60 * minutes
    for utterance in shuffled:
        if (left := left - durations[utterance]) >= 0:
            chosen.add(utterance)
    if not chosen:
        raise PhonoscopeError(f"The budget of {minutes:g} minutes holds no whole recording.")
    return chosen
