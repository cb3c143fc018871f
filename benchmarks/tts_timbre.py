"""What timbre tells SPARCLE, on speakers and languages that it never heard.

    python -m benchmarks.tts_timbre DATA/commonvoice/test

It is the error in finding a letter's own sound among 100, with no timbre, the right speaker's
(from another recording) or a wrong one's. The other 99 are anyone's, or that speaker's own.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from phonoscope import SparcleTokenizer, bundled
from phonoscope.corpora.recordings import read_transcribed
from phonoscope.sparcle.contrastive import ContrastivePair, retrieval_errors
from phonoscope.sparcle.pretraining.batches import SPACE, Phrase, collate
from phonoscope.sparcle.pretraining.extraction import TargetExtractor, TargetOptions
from phonoscope.sparcle.pretraining.targets import AcousticTargets

FEWEST_UTTERANCES, MOST_UTTERANCES, CANDIDATES = 3, 6, 100


@torch.no_grad()
def letter_vectors(
    pair: ContrastivePair, targets: AcousticTargets, number: int, timbre
) -> torch.Tensor:
    """`[2, letters, width]`: those of the text and those of the sound."""
    batch = collate(targets, [Phrase(number, 0, targets.lengths[number])], timbre[None])
    is_letter = batch.input_ids.flatten()[batch.sounded] != SPACE
    return torch.stack(pair(batch._replace(languages=None)))[:, is_letter]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", type=Path, default=bundled("sparcle"))
    arguments = parser.parse_args()
    pair = ContrastivePair.load(arguments.model)
    everything = [
        replace(u, speaker=f"{u.language}/{u.speaker}") for u in read_transcribed(arguments.corpus)
    ]
    counts = Counter(each.speaker for each in everything)
    own = (
        [u for u in everything if u.speaker == name]
        for name in counts
        if counts[name] >= FEWEST_UTTERANCES
    )
    config = pair.encoder.config
    options = TargetOptions(
        config.target_backbone, config.target_layer, timbre=config.timbre_encoder
    )
    tokenizer = SparcleTokenizer(SparcleTokenizer.from_pretrained(arguments.model).letters, None)
    shards = TargetExtractor(tokenizer, options).extract(
        [u for each in own for u in each[:MOST_UTTERANCES]]
    )
    targets, rng = AcousticTargets(shards), np.random.default_rng(0)

    chosen = np.flatnonzero(targets.is_spelled)
    names = targets.speakers[chosen]
    same = names[:, None] == names
    right, wrong = (
        targets.timbres[[rng.choice(chosen[row] if row.any() else chosen) for row in allowed]]
        for allowed in (same & ~np.eye(len(chosen), dtype=bool), ~same)
    )
    print(f"{len(chosen)} utterances of {len(set(names))} speakers")
    for condition, timbres in {"no": 0 * right, "right": right, "wrong": wrong}.items():
        found = [letter_vectors(pair, targets, *each) for each in zip(chosen, timbres, strict=True)]
        speakers = [
            torch.cat([f for f, n in zip(found, names, strict=True) if n == name], 1)
            for name in sorted(set(names))
        ]
        speakers = [each for each in speakers if each.shape[1] >= CANDIDATES]
        anyone = retrieval_errors(*torch.cat(speakers, 1)).float().mean()
        alone = torch.cat([retrieval_errors(*each) for each in speakers]).float().mean()
        print(f"{condition} timbre: {anyone:.1%} among anyone's, {alone:.1%} among the speaker's")


if __name__ == "__main__":
    main()
