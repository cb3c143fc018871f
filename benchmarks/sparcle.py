"""What SPARCLE's vectors know, on speakers, sentences and words left out of training.

python -m recipes.sparcle LIBRISPEECH baseline --preset context-free
python -m benchmarks.sparcle LIBRISPEECH --baseline baseline --plot docs/images/sparcle-space.png
"""

import argparse
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from accelerate.utils import send_to_device
from torch.nn import functional

from benchmarks.spelling import dictionary, letter_phones
from phonoscope.corpora.librispeech import read_librispeech
from phonoscope.corpora.utterances import Utterance
from phonoscope.files import bundled, cache_folder
from phonoscope.sparcle import SparcleModel, SparcleTokenizer
from phonoscope.sparcle.contrastive import ContrastivePair, retrieval_errors
from phonoscope.sparcle.pretraining.batches import SPACE, Phrase, collate
from phonoscope.sparcle.pretraining.extraction import TargetExtractor, TargetOptions
from phonoscope.sparcle.pretraining.targets import AcousticTargets
from phonoscope.training import start_accelerator
from recipes.sparcle import short_sample
from recipes.timbre import TEST_SPEAKERS, VALIDATION_SPEAKERS

DICTIONARY_WORDS = 3000
CONTEXT_WORDS = 2


@dataclass(frozen=True)
class Words:
    """Words, each within a phrase, and their letters and those letters' phones end to end."""

    phrases: list[tuple[str, slice]]
    letters: np.ndarray
    phones: np.ndarray


def choose_words(utterances: list[Utterance], speakers: tuple[str, ...]) -> dict[str, Words]:
    """Training words; the other words that `speakers` said; and other words of the dictionary."""

    def in_context(chosen: list[Utterance]) -> dict[str, tuple[str, slice]]:
        found = {}
        for utterance in chosen:
            words = utterance.text.split()
            for i, word in enumerate(words):
                before = "".join(f"{each} " for each in words[max(0, i - CONTEXT_WORDS) : i])
                phrase = before + " ".join(words[i : i + 1 + CONTEXT_WORDS])
                found.setdefault(word, (phrase, slice(len(before), len(before) + len(word))))
        return {word: place for word, place in found.items() if word in dictionary()}

    left_out = VALIDATION_SPEAKERS + TEST_SPEAKERS
    seen = in_context([each for each in utterances if each.speaker not in left_out])
    said = in_context([each for each in utterances if each.speaker in speakers])
    others = random.Random(0).sample(sorted(dictionary().keys() - seen.keys()), DICTIONARY_WORDS)
    groups = {
        "seen": seen,
        "spoken": {word: place for word, place in said.items() if word not in seen},
        "dictionary": {word: (word, slice(0, len(word))) for word in others},
    }
    labels = letter_phones([*in_context(utterances), *others])
    return {
        name: Words(
            list(group.values()),
            np.array(list("".join(group))),
            np.array([phone for word in group for phone in labels[word]]),
        )
        for name, group in groups.items()
    }


@torch.no_grad()
def letter_vectors(model: SparcleModel, words: Words) -> torch.Tensor:
    tokenizer, vectors = SparcleTokenizer.english(), []
    for start in range(0, len(words.phrases), 128):
        texts, places = zip(*words.phrases[start : start + 128], strict=True)
        inputs = tokenizer(list(texts), padding=True, return_tensors="pt").to(model.device)
        hidden = model(**inputs).last_hidden_state.cpu()
        vectors += [row[place] for row, place in zip(hidden, places, strict=True)]
    return torch.cat(vectors)


def spelling_scores(model: SparcleModel, words: dict[str, Words]) -> dict[str, float]:
    """The linear probe and the two sounds of C. Both are set up on training words alone."""
    vectors = {name: letter_vectors(model, each).to(model.device) for name, each in words.items()}
    seen = words["seen"]
    phones, numbers = np.unique(seen.phones, return_inverse=True)
    probe = _fit_probe(vectors["seen"], torch.from_numpy(numbers).to(model.device))
    k, s = (
        functional.normalize(vectors["seen"][(seen.letters == x) & (seen.phones == x)]).mean(dim=0)
        for x in "KS"
    )
    scores = {}
    for name in ("spoken", "dictionary"):
        group, found = words[name], vectors[name]
        guesses = phones[probe(found).argmax(dim=1).cpu().numpy()]
        scores[f"{name} words"] = len(group.phrases)
        scores[f"probe error, {name} words"] = np.mean(guesses != group.phones)
        nearer_k = (found @ (k / k.norm() - s / s.norm()) > 0).cpu().numpy()
        hard, soft = ((group.letters == "C") & (group.phones == x) for x in "KS")
        scores[f"C said /k/, {name} words"] = hard.sum()
        scores[f"C said /k/ nearer K, {name} words"] = np.mean(nearer_k[hard])
        scores[f"C said /s/, {name} words"] = soft.sum()
        scores[f"C said /s/ nearer S, {name} words"] = np.mean(~nearer_k[soft])
    return {name: float(value) for name, value in scores.items()}


def _fit_probe(vectors: torch.Tensor, labels: torch.Tensor) -> torch.nn.Linear:
    probe = torch.nn.Linear(vectors.shape[1], int(labels.max()) + 1, device=vectors.device)
    for weight in probe.parameters():
        torch.nn.init.zeros_(weight)
    optimizer = torch.optim.LBFGS(
        probe.parameters(), max_iter=100, history_size=10, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = functional.cross_entropy(probe(vectors), labels)
        value = value + 1e-4 * probe.weight.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    return probe


@torch.no_grad()
def retrieval_scores(
    pair: ContrastivePair, targets: AcousticTargets, speakers: tuple[str, ...]
) -> dict[str, float]:
    """Finding a letter's sound among 100. A reference is always another recording."""
    generator = np.random.default_rng(0)
    chosen = np.flatnonzero(np.isin(targets.speakers, speakers))
    names = targets.speakers[chosen]
    same = names[:, None] == names
    right, wrong = (
        targets.timbres[[generator.choice(chosen[row]) for row in allowed]]
        for allowed in (same & ~np.eye(len(chosen), dtype=bool), ~same)
    )
    scores = {}
    for condition, timbres in {"no": 0 * right, "right": right, "wrong": wrong}.items():
        found = []
        for start in range(0, len(chosen), 32):
            phrases = [
                Phrase(each, 0, targets.lengths[each]) for each in chosen[start : start + 32]
            ]
            batch = collate(targets, phrases, timbres[start : start + 32])
            letters = batch.input_ids.flatten()[batch.sounded] != SPACE
            vectors = torch.stack(pair(send_to_device(batch, pair.encoder.device))).cpu()
            found.append(vectors[:, letters])
        vectors = torch.cat(found, dim=1)
        scores[f"retrieval error, {condition} timbre"] = retrieval_errors(*vectors).float().mean()
    scores["letters"] = vectors.shape[1]
    return {name: float(value) for name, value in scores.items()}


def plot_space(model: SparcleModel, words: Words, path: Path) -> None:
    """Letters of unseen words, drawn as themselves and coloured by the phone that they spell."""
    from matplotlib import pyplot
    from sklearn.manifold import TSNE

    panels = {
        "Consonants": {"K": "k", "S": "s", "Z": "z", "SH": "ʃ", "F": "f", "P": "p", "T": "t",
                       "G": "ɡ", "JH": "dʒ"},
        "Vowels": {"IY": "i", "IH": "ɪ", "EY": "eɪ", "EH": "ɛ", "AE": "æ", "AA": "ɑ", "OW": "oʊ",
                   "UW": "u", "AY": "aɪ"},
    }  # fmt: skip
    vectors, generator = letter_vectors(model, words).numpy(), np.random.default_rng(0)
    figure, axes = pyplot.subplots(1, 2, figsize=(12, 6.2), layout="constrained")
    for axis, (title, phones) in zip(axes, panels.items(), strict=True):
        groups = [generator.permutation(np.flatnonzero(words.phones == x))[:70] for x in phones]
        points = TSNE(metric="cosine", random_state=0).fit_transform(
            vectors[np.concatenate(groups)]
        )
        axis.update_datalim(points)
        places = iter(points)
        for number, (group, symbol) in enumerate(zip(groups, phones.values(), strict=True)):
            colour = f"C{number}"
            axis.scatter([], [], color=colour, label=f"/{symbol}/")
            for index in group:
                axis.text(*next(places), words.letters[index], color=colour, ha="center", size=9)
        axis.set(title=title, xticks=[], yticks=[])
        axis.autoscale_view()
        axis.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=9, frameon=False,
                    handletextpad=0, columnspacing=0.6)  # fmt: skip
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", type=Path, help="By default the bundled encoder.")
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--text-only", action="store_true", help="Skip retrieval, and so audio.")
    parser.add_argument("--validation", action="store_true", help="Use the speakers for tuning.")
    arguments = parser.parse_args()
    speakers = VALIDATION_SPEAKERS if arguments.validation else TEST_SPEAKERS
    device, utterances = start_accelerator().device, read_librispeech(arguments.corpus)
    words = choose_words(utterances, speakers)
    folders = {
        "SPARCLE": arguments.model or Path(bundled("sparcle")),
        "baseline": arguments.baseline,
    }
    pairs = {name: ContrastivePair.load(path).to(device) for name, path in folders.items() if path}
    encoders = {name: SparcleModel.from_pretrained(folders[name]).to(device) for name in pairs}
    scores = {name: spelling_scores(encoder, words) for name, encoder in encoders.items()}
    if not arguments.text_only:
        config = pairs["SPARCLE"].encoder.config
        options = TargetOptions(
            config.target_backbone,
            config.target_layer,
            config.target_aligner,
            config.timbre_encoder,
        )
        cache = cache_folder("sparcle-targets")
        extractor = TargetExtractor(SparcleTokenizer.english(), options, cache, device)
        targets = AcousticTargets(extractor.extract(short_sample(utterances, speakers)))
        for name, pair in pairs.items():
            scores[name] |= retrieval_scores(pair, targets, speakers)
    print(" " * 50, *(f"{name:>9}" for name in scores))
    for row in scores["SPARCLE"]:
        values = [column[row] for column in scores.values()]
        print(f"{row:50}", *(f"{v:9.1%}" if max(values) <= 1 else f"{v:9.0f}" for v in values))
    if arguments.plot:
        plot_space(encoders["SPARCLE"], words["spoken"], arguments.plot)


if __name__ == "__main__":
    main()
