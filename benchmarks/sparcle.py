"""What SPARCLE's vectors know of English words that were not in its training.

pip install scikit-learn  # for the plot
python -m benchmarks.sparcle LIBRISPEECH --plot docs/images/sparcle-space.png
"""

import argparse
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from benchmarks.spelling import dictionary, letter_phones
from phonoscope.corpora.librispeech import read_librispeech
from phonoscope.corpora.utterances import Utterance
from phonoscope.files import bundled
from phonoscope.sparcle import SparcleModel, SparcleTokenizer
from phonoscope.training import start_accelerator

WORDS = 3000


@dataclass(frozen=True)
class Words:
    """Words, and their letters and those letters' phones end to end."""

    words: list[str]
    letters: np.ndarray
    phones: np.ndarray


def choose_words(utterances: list[Utterance]) -> dict[str, Words]:
    """Samples of the training words, and of the dictionary's others."""
    said = {word for each in utterances for word in each.text.split()} & dictionary().keys()
    pools = {"seen": said, "dictionary": dictionary().keys() - said}
    groups = {name: random.Random(0).sample(sorted(pool), WORDS) for name, pool in pools.items()}
    labels = letter_phones([word for group in groups.values() for word in group])
    return {
        name: Words(
            group,
            np.array(list("".join(group))),
            np.array([phone for word in group for phone in labels[word]]),
        )
        for name, group in groups.items()
    }


@torch.no_grad()
def letter_vectors(model: SparcleModel, words: Words) -> torch.Tensor:
    tokenizer, vectors = SparcleTokenizer.english(), []
    vocabulary = tokenizer.get_vocab()
    for start in range(0, len(words.words), 128):
        rows = [[*map(vocabulary.get, word)] for word in words.words[start : start + 128]]
        ids = tokenizer.pad({"input_ids": rows}, return_tensors="pt").input_ids.to(model.device)
        english = (
            torch.full_like(ids[:, 0], model.language_id("en")) if model.config.languages else None
        )
        vectors.append(model(ids, language_ids=english).last_hidden_state[ids != 0].cpu())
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
    group, found = words["dictionary"], vectors["dictionary"]
    guesses = phones[probe(found).argmax(dim=1).cpu().numpy()]
    scores["dictionary words"] = len(group.words)
    scores["probe error, dictionary words"] = np.mean(guesses != group.phones)
    nearer_k = (found @ (k / k.norm() - s / s.norm()) > 0).cpu().numpy()
    hard, soft = ((group.letters == "C") & (group.phones == x) for x in "KS")
    scores["C said /k/, dictionary words"] = hard.sum()
    scores["C said /k/ nearer K, dictionary words"] = np.mean(nearer_k[hard])
    scores["C said /s/, dictionary words"] = soft.sum()
    scores["C said /s/ nearer S, dictionary words"] = np.mean(~nearer_k[soft])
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
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    words = choose_words(read_librispeech(arguments.corpus))
    encoder = SparcleModel.from_pretrained(arguments.model or bundled("sparcle"))
    for row, value in spelling_scores(encoder.to(start_accelerator().device), words).items():
        print(f"{row:50}", f"{value:9.1%}" if value <= 1 else f"{value:9.0f}")
    if arguments.plot:
        plot_space(encoder, words["dictionary"], arguments.plot)


if __name__ == "__main__":
    main()
