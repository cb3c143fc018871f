"""From transcripts without times to a model that writes as they are written."""

import hashlib
import itertools
import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch

from phonoscope.errors import PhonoscopeError
from phonoscope.metrics.spelling import spelling_scores
from phonoscope.recognition.alignment.letter_learning import MOST_SECONDS
from phonoscope.recognition.recognizer import Recognizer
from phonoscope.recognition.request import TEXT
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder
from phonoscope.recognition.spelling.language_model import count_grams
from phonoscope.recognition.spelling.speller import Speller
from phonoscope.recognition.spelling.syllables import in_parts, syllables_of
from phonoscope.recognition.spelling.writing import Writing, in_a_row, notation_of
from phonoscope.spam.inference import recognizer_for
from phonoscope.spam.modeling_spam import SpamForPhoneSegmentation as Model
from phonoscope.spam.spelling.features import SHARD_UTTERANCES, Features
from phonoscope.spam.spelling.head import SpellerHead
from phonoscope.spam.spelling.training import letter_scores, train_speller
from phonoscope.spam.spelling.utterances import (
    Row,
    Utterance,
    in_pieces,
    read_utterances,
    with_samples,
)
from phonoscope.training import Schedule, quickest_precision, start_accelerator

MOST_LETTERS = 1000
HELD_BACK_SHARE, MOST_HELD_BACK = 0.05, 100
MISMATCH = 0.5  # the error rate of characters, on an utterance that was learned from
STEPS_AT_A_SHARD = 40  # about as long as this many steps, for the progress bar


@dataclass(frozen=True)
class Learned:
    """`scores` are on `held_back` utterances. `problems` name those unusable or doubtful."""

    scores: dict[str, float]
    held_back: int
    problems: list[str]


def fit_speller(
    model: Model,
    rows: Sequence[Row],
    *,
    notation: str,
    steps: int | None,
    seed: int,
    state_file: Path | None,
    overwrite: bool,
    progress: Callable[[int, int], object] | None,
) -> Learned:
    """Give `model` a new speller. Nothing else in it changes, so its timings stay as they are."""
    model.speller = model.config.writing = None
    recognizer, notation, problems = (
        recognizer_for(model),
        notation_of([row["text"] for row in rows], notation),
        list[str](),
    )
    utterances = list(read_utterances(rows, notation, problems))
    utterances = list(in_pieces(utterances, recognizer, notation, problems))
    if not utterances:
        raise PhonoscopeError("\n  ".join(["No transcript can be used.", *problems[:10]]))
    writing = _writing(utterances, notation, recognizer)
    seconds = sum(each.end - each.start for each in utterances)
    usual = int(np.clip(60 * seconds**0.5, 200, 30_000))
    schedule = Schedule(steps or usual, 3e-3, 50, weight_decay=0.1, muon=True, save_every=100)
    schedule = replace(schedule, seed=seed, precision=quickest_precision())
    reading = STEPS_AT_A_SHARD * -(-len(utterances) // SHARD_UTTERANCES)
    show, read = progress or (lambda *_: None), itertools.count(STEPS_AT_A_SHARD, STEPS_AT_A_SHARD)
    with start_accelerator().main_process_first():
        features = Features(model, utterances, lambda: show(next(read), reading + schedule.steps))

    order = np.random.default_rng(seed).permutation(len(utterances)).tolist()
    held_back = order[: min(int(HELD_BACK_SHARE * len(order)), MOST_HELD_BACK)]
    numbers = {letter: number for number, letter in enumerate(writing.letters, 1)}
    spelled = (in_parts(in_a_row(each.words), writing.syllables) for each in utterances)
    texts = [[numbers[letter] for letter in each] for each in spelled]
    learned = {number: texts[number] for number in order[len(held_back) :]}
    grams = count_grams(texts)
    torch.manual_seed(seed)
    head = SpellerHead(writing := replace(writing, grams=len(grams)), model.config.hidden_size)
    head.grams.copy_(torch.from_numpy(grams))
    facts = [shard.folder.name for shard in features.shards], texts
    train_speller(
        head,
        features,
        learned,
        schedule,
        state_file=state_file,
        identity=hashlib.sha256(ascii(facts).encode()).hexdigest(),
        overwrite=overwrite,
        progress=lambda status: show(reading + status.step, reading + schedule.steps),
    )
    model.speller, model.config.writing = head.to(model.device), asdict(writing)

    speller = Speller(
        writing, count_grams(learned.values()), SegmentalDecoder(model.search_settings())
    )
    said = [_text(each.words) for each in utterances]
    heard = [_text(speller.words(letter_scores(head, features, n))) for n in range(len(said))]
    problems += [
        f"{each} does not match {each.text[:60]!r}: it sounds like {heard[n][:60]!r}."
        for n, each in enumerate(utterances)
        if n in learned and spelling_scores([heard[n]], [said[n]])["cer"] > MISMATCH
    ]
    pairs = ([side[number] for number in held_back] for side in (heard, said))
    scores = spelling_scores(*pairs) if held_back else {}
    return Learned(
        {k: v for k, v in scores.items() if writing.has_words or k != "wer"},
        len(held_back),
        problems,
    )


def _text(words: Sequence[Sequence[str]]) -> str:
    return " ".join(map("".join, words))


def _writing(utterances: Sequence[Utterance], notation: str, recognizer: Recognizer) -> Writing:
    written = [letter for each in utterances for letter in in_a_row(each.words)]
    syllables = syllables_of(written)
    letters = sorted({*in_parts(written, syllables)})
    if len(letters) > MOST_LETTERS:
        raise PhonoscopeError(
            f"The transcripts use {len(letters)} different characters, and the limit is "
            f"{MOST_LETTERS}. Write them in a romanisation, such as pinyin."
        )
    if notation != TEXT:
        return Writing(letters, True, has_words=any(len(each.words) > 1 for each in utterances))
    seconds = sum(each.end - each.start for each in utterances)
    sample = with_samples(utterances[:: 1 + int(4 * seconds // MOST_SECONDS)])
    with warnings.catch_warnings(action="ignore"):
        lexicon, _ = recognizer.align_corpus({"audio": x, "text": each.text} for each, x in sample)
    return Writing(
        letters, sounds=Writing.sounds_of(lexicon), codes=lexicon.codes, syllables=syllables
    )
