"""The pronunciation scorer, from experts' scores of learners and from planted errors."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from benchmarks.spam_data import language_of, load_split
from phonoscope.audio import SAMPLE_RATE, load_audio, open_audio
from phonoscope.corpora.librispeech import read_librispeech
from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import Transcript, features, parse_transcript
from phonoscope.recognition.alignment.forced import PAUSE, align_transcript
from phonoscope.recognition.channels import is_vowel
from phonoscope.recognition.pronunciation.english import VARIANTS, could_be_english
from phonoscope.recognition.pronunciation.scorer import Evidence, gather, logits
from phonoscope.spam.inference import recognizer_for
from phonoscope.spam.pronunciation_scorer import PronunciationScorer
from phonoscope.text.g2p.cmudict import english_variants
from phonoscope.training import Schedule, train

SCHEDULE = Schedule(1200, 2e-3, weight_decay=0.1)
BATCH = {"learners": 26, "planted learners": 2, "english": 5, "world": 16}  # utterances
PLANTED_SHARE, DROPOUT, NAMING_WEIGHT = 0.08, 0.4, 0.3
SPEEDS, PLANTINGS = (1, 0.9, 1.1), 3
NEARNESS = (3, 12)  # in halves of a feature
HELD_BACK_EVERY = 6  # of the learners
# TIMIT's labels as a dictionary has them.
CANONICAL = {"ɾ": "t", "ɾ̃": "n", "ɨ": "ɪ", "ʉ": "u", "ɦ": "h", "ə̥": "ə", "n̩": "n", "l̩": "l"}


class Said(NamedTuple):
    audio: object
    transcript: Transcript
    targets: np.ndarray  # for each phone, from 0 for wrong to 1 for right
    language: str
    is_held_back: bool = False


class Example(NamedTuple):
    evidence: Evidence
    targets: np.ndarray


def learners(folder: Path) -> Iterator[Said]:
    with (folder / "metadata.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    held_back = sorted({row["speaker"] for row in rows})[::HELD_BACK_EVERY]
    for row in rows:
        transcript, scores = parse_transcript(row["phones"], "arpabet"), row["scores"].split()
        targets = np.array(scores, float) / 2
        yield Said(
            folder / row["file_name"], transcript, targets, "eng", row["speaker"] in held_back
        )


def natives(clips, language: str | None = None) -> Iterator[Said]:
    for clip in clips:
        phones = [CANONICAL.get(p, p) if language else p for p in clip.phones]
        transcript = Transcript(phones, phones, [])
        yield Said(clip.recording, transcript, np.ones(len(phones)), language or language_of(clip))


def readers(folder: Path) -> Iterator[Said]:
    """Short sentences, with a dictionary's phones."""
    for each in [each for each in read_librispeech(folder) if len(each.text) < 80]:
        if all(words := [english_variants(word) for word in each.text.split()]):
            phones = [phone.label for variants in words for phone in variants[0].phones]
            yield Said(each.path, Transcript(phones, phones, []), np.ones(len(phones)), "eng")


def planted(said: Said, inventory: list[str], random: np.random.Generator) -> Said:
    """Some phones are asked for that were not said, and the nearer ones more often."""
    phones, targets = list(said.transcript.phones), said.targets.copy()
    vectors = np.array([features(phone).mean(0) for phone in inventory])
    shares = PLANTED_SHARE * (1 + np.array([*map(is_vowel, phones)]))  # vowels are the hard ones
    for place in np.flatnonzero((random.random(len(phones)) < shares) & (targets > 0.8)):
        odds = np.exp(
            -np.abs(vectors - features(phones[place]).mean(0)).sum(1) / random.choice(NEARNESS)
        )
        same = [{x, *VARIANTS.get(x, ())} if said.language == "eng" else {x} for x in inventory]
        odds *= [phones[place] not in each for each in same]
        phones[place], targets[place] = str(random.choice(inventory, p=odds / odds.sum())), 0
    return said._replace(
        transcript=Transcript(phones, phones, said.transcript.words), targets=targets
    )


def examples(model, data: Path) -> dict[str, list[Example]]:
    """Their sound is the backbone's own states, since the scorer's reading of them is linear."""
    model.scorer = PronunciationScorer(model.config.hidden_size, model.config.embedding_size)
    model.scorer.read = nn.Identity()
    recognizer, random = recognizer_for(model), np.random.default_rng(0)
    timed, validation = load_split(data)
    groups = {
        "learners": [*learners(data / "speechocean" / "train")],
        "english": [
            *natives((timed + validation).timit * 3, "eng"),
            *readers(data / "librispeech" / "dev-clean"),
        ],
        # The recogniser has not learned the validation languages, so they count most.
        "world": [*natives(validation.voxangeles * 2 + timed.voxangeles[::3])],
    }
    inventories: dict[str, set[str]] = {}
    for said in (said for group in groups.values() for said in group):
        inventories.setdefault(said.language, set()).update(said.transcript.phones)
    found: dict[str, list[Example]] = defaultdict(list)
    for name, group in groups.items():
        for speed in SPEEDS if name == "learners" else (1,):
            sounds = (
                {"array": load_audio(s.audio), "sampling_rate": round(speed * SAMPLE_RATE)}
                for s in group
            )
            heard = recognizer.inference(map(open_audio, sounds), for_assessing=True)
            for said, scores in zip(group, heard, strict=True):
                inventory = sorted(inventories[said.language])
                if name != "learners":
                    uses = [(name, planted(said, inventory, random)) for _ in range(PLANTINGS)]
                elif said.is_held_back:
                    uses = [("held back" if speed == 1 else "held back, other speeds", said)]
                else:
                    uses = [
                        (name, said),
                        *[("planted learners", planted(said, inventory, random))] * (speed == 1),
                    ]
                for use, each in uses:
                    with suppress(PhonoscopeError):  # too short for its phones
                        found[use].append(example(recognizer.decoder, scores, each))
    return found


def example(decoder, scores, said: Said) -> Example:
    alignment = align_transcript(decoder, scores, said.transcript)
    *values, around = gather(
        decoder, scores, alignment, VARIANTS if could_be_english(said.transcript.phones) else {}
    )
    evidence = Evidence(*(each.astype(np.float16) for each in values), around)
    return Example(evidence, said.targets[alignment.tokens[alignment.tokens != PAUSE]])


def joined(chosen: list[Example]) -> tuple[Evidence, torch.Tensor]:
    starts = np.cumsum([0, *(len(each.targets) for each in chosen)])
    moved = [
        x.evidence._replace(around=x.evidence.around + n)
        for x, n in zip(chosen, starts, strict=False)
    ]
    *values, around = (torch.from_numpy(np.concatenate(each)) for each in zip(*moved, strict=True))
    targets = torch.from_numpy(np.concatenate([each.targets for each in chosen])).float()
    return Evidence(*(each.float() for each in values), around), targets


def judged(scorer: PronunciationScorer, evidence: Evidence) -> tuple[torch.Tensor, torch.Tensor]:
    """The logits, and the sound as the scorer reads it."""
    kept = functional.dropout(torch.ones_like(evidence.sound), DROPOUT, scorer.training)
    sound, change = (
        scorer.read(evidence.sound * kept),
        (evidence.change * kept) @ scorer.read.weight.T,
    )
    read = evidence._replace(
        sound=functional.dropout(sound, DROPOUT, scorer.training), change=change
    )
    return logits(dict(scorer.phones.named_parameters()), read), sound


def fit_scorer(found: dict[str, list[Example]], hidden_size: int, size: int) -> PronunciationScorer:
    """It also names the expected phone where that was said, which teaches it sounds."""
    torch.manual_seed(0)
    scorer = PronunciationScorer(hidden_size, size)
    naming = nn.Linear(scorer.read.out_features, scorer.phones.from_expected.in_features)

    def draw(random: np.random.Generator) -> tuple:
        return joined(
            [found[x][i] for x, n in BATCH.items() for i in random.choice(len(found[x]), n)]
        )

    def losses(batch: tuple) -> dict:
        (evidence, targets), (said, sound) = batch, judged(scorer, batch[0])
        kinds, own = evidence.expected.unique(dim=0, return_inverse=True)
        named = functional.cross_entropy(naming(sound) @ kinds.T / 4, own, reduction="none")
        return {
            "scores": functional.binary_cross_entropy_with_logits(said, targets.expand_as(said)),
            "naming": NAMING_WEIGHT * (named * targets.square()).mean(),
        }

    train(nn.ModuleList([scorer, naming]), draw, losses, SCHEDULE)
    evidence, targets = joined(found["held back"])
    with torch.no_grad():
        scores, is_wrong = judged(scorer.eval(), evidence)[0].sigmoid().mean(0), targets < 0.5

    def f1(threshold: float) -> float:
        return float(
            2
            * (is_wrong & (scores < threshold)).sum()
            / (is_wrong.sum() + (scores < threshold).sum())
        )

    scorer.phones.threshold.fill_(best := max(np.arange(0.4, 0.75, 0.025), key=f1))
    print(
        "Held back: correlation, F1, threshold", np.corrcoef(scores, targets)[0, 1], f1(best), best
    )
    return scorer


def final_scorer(found: dict[str, list[Example]], *sizes: int) -> PronunciationScorer:
    """Trained again with the held-back learners, once they have given the threshold."""
    threshold = fit_scorer(found, *sizes).phones.threshold
    everyone = found["learners"] + found["held back"] + found["held back, other speeds"]
    scorer = fit_scorer(found | {"learners": everyone}, *sizes)
    scorer.phones.threshold = threshold
    return scorer


def add_scorer(model, data: Path) -> None:
    config = model.config
    model.scorer = final_scorer(examples(model, data), config.hidden_size, config.embedding_size)
    config.has_scorer = True
