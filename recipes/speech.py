"""The speech that the bundled SPARCLE encoder and voice learn from, aligned and measured once.

    python -m recipes.speech align DATA WORK
    python -m recipes.speech extract DATA WORK --part 0 &
    python -m recipes.speech extract DATA WORK --part 1

No German is among the corpora. Then come `recipes.sparcle` and `recipes.tts`.
"""

import argparse
import json
import lzma
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import torch
from tqdm import tqdm

from phonoscope.backbone import load_backbone
from phonoscope.backbone.cache import Shard
from phonoscope.corpora.recordings import read_transcribed
from phonoscope.corpora.utterances import Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.files import atomic_file
from phonoscope.sparcle import SparcleTokenizer
from phonoscope.sparcle.alignment import TimedText, align_utterances
from phonoscope.sparcle.pretraining.extraction import encode
from phonoscope.sparcle.pretraining.targets import Target, write_targets
from phonoscope.sparcle.timbre import SpectralTimbre, average_timbre
from phonoscope.text.alphabet import ENGLISH_LETTERS, IPA_LETTERS, MARKS
from phonoscope.text.normalization import is_letter, normalize
from phonoscope.training import Status, start_accelerator
from phonoscope.tts import SparcleTtsConfig
from phonoscope.tts.data.analysis import AnalyzedUtterance, centred, store_analyses, stored_analyses
from phonoscope.tts.data.selection import listed_for_testing, without_sentences_of
from phonoscope.tts.data.sounds import measure, read_sound
from phonoscope.tts.voices import measure_profile

# Each folder and its language. Common Voice names its own.
CORPORA = {
    "voices/english": "en",
    "vctk": "en",
    "librispeech": "en",
    "speechocean/train": "en-learner",
    "amharic/train": "am",
    "commonvoice/train": None,
}
CREDITS = ["Kathleen", "VCTK", "LibriSpeech", "speechocean762", "ALFFA Amharic", "Common Voice"]
MAIN_VOICE, HELD_BACK_EVERY = "kathleen", 14  # 50 of her sentences are never trained on.
ALIGNMENTS = "alignments.json.xz"
PARTS = 2  # of the extraction, one for each core

Aligned = dict[Utterance, TimedText]


def utterances_of(data: Path) -> Iterator[Utterance]:
    """Ids are paths within `data`. The sentences of VCTK's test list are left out."""
    tested = listed_for_testing(data / "vctk", read_transcribed(data / "vctk"))
    for folder, language in CORPORA.items():
        for each in without_sentences_of(tested, read_transcribed(data / folder)):
            own = language or each.language
            speaker = each.speaker if own == "en" else f"{own}/{each.speaker}"
            speaker = MAIN_VOICE if folder == "voices/english" else speaker
            yield Utterance(
                each.path.relative_to(data).as_posix(), each.path, speaker, own, each.text
            )


def is_held_back(utterance: Utterance) -> bool:
    return utterance.speaker == MAIN_VOICE and int(utterance.path.stem) % HELD_BACK_EVERY == 0


def align(data: Path, work: Path) -> None:
    texts: dict[str, dict[Utterance, str]] = defaultdict(dict)
    for each in utterances_of(data):
        with suppress(PhonoscopeError):  # It has a number, in a language that is not English.
            language = "en" if each.language.startswith("en") else None
            texts[each.language][each] = normalize(each.text, language)
    aligned = {}
    for language, own in texts.items():
        found = align_utterances([*own], [*own.values()], is_english=language.startswith("en"))
        aligned |= {u: t for u, t in zip(own, found, strict=True) if isinstance(t, TimedText)}
    save_alignments(aligned, work)


def save_alignments(aligned: Aligned, work: Path) -> None:
    rows = [
        (each.id, each.speaker, each.language, each.text, timed)
        for each, timed in aligned.items()
        if all(is_letter(character) or character in f"{MARKS} " for character in timed.text)
    ]
    with atomic_file(work / ALIGNMENTS) as file:
        file.write_bytes(lzma.compress(json.dumps(rows).encode(), preset=1))


def load_alignments(data: Path, work: Path) -> Aligned:
    rows = json.loads(lzma.decompress((work / ALIGNMENTS).read_bytes()))
    return {
        Utterance(name, data / name, *facts): TimedText.from_json(timed)
        for name, *facts, timed in rows
    }


def tokenizer_of(aligned: Aligned) -> SparcleTokenizer:
    written = set(
        filter(is_letter, {letter for timed in aligned.values() for letter in timed.text})
    )
    others = sorted(written - {*ENGLISH_LETTERS, *IPA_LETTERS})
    return SparcleTokenizer(ENGLISH_LETTERS + IPA_LETTERS + "".join(others))


def extract(data: Path, work: Path, part: int) -> None:
    """SPARCLE's targets, acoustic frames and voice vectors, for a share of the speakers."""
    aligned, config, timbre_encoder = (
        load_alignments(data, work),
        SparcleTtsConfig(),
        SpectralTimbre(),
    )
    backbone = load_backbone(config.unit_backbone, config.unit_layer)
    backbone.to(start_accelerator().device)
    targets, analyses = [], []
    for each in tqdm(_share(aligned, part), mininterval=60):
        sound = read_sound(each.path, config.sampling_rate)
        states = encode(backbone, sound.narrow)
        targets.append(Target(each, aligned[each], states, timbre_encoder(sound.narrow)))
        if each.language != "en-learner":  # No voice should sound like a beginner.
            with suppress(PhonoscopeError):  # It is whispered, or silent.
                measure_profile([frames := measure(sound, config).half()])
                analyses.append(
                    AnalyzedUtterance(each, aligned[each], frames, torch.tensor(states))
                )
    write_targets(Shard(work / f"targets-{part}"), targets, tokenizer_of(aligned).get_vocab(), [])
    Shard(work / f"voices-{part}").write({}, _voice_vectors(analyses, targets))
    store_analyses(Shard(work / f"frames-{part}"), [*aligned], centred(analyses), [])


def _share(aligned: Aligned, part: int) -> list[Utterance]:
    """Whole speakers, the longest first, each to the part that has least so far."""
    lengths: dict[str, int] = defaultdict(int)
    for each, timed in aligned.items():
        lengths[each.speaker] += timed.edges[-1]
    loads, owners = [0] * PARTS, {}
    for speaker in sorted(lengths, key=lambda name: (-lengths[name], name)):
        owners[speaker] = loads.index(min(loads))
        loads[owners[speaker]] += lengths[speaker]
    return [each for each in aligned if owners[each.speaker] == part]


def _voice_vectors(
    analyses: Sequence[AnalyzedUtterance], targets: Sequence[Target]
) -> dict[str, list[float]]:
    frames, timbres = defaultdict(list), defaultdict(list)
    for analyzed in analyses:
        frames[analyzed.utterance.speaker].append(analyzed.frames)
    for target in targets:
        timbres[target.utterance.speaker].append(target.timbre)
    return {
        name: [*measure_profile(own).tolist(), *average_timbre(timbres[name]).tolist()]
        for name, own in frames.items()
    }


def shards(work: Path, name: str) -> list[Shard]:
    """Those that `extract` writes."""
    return [Shard(work / f"{name}-{part}") for part in range(PARTS)]


def load_analyses(aligned: Aligned, found: Sequence[Shard]) -> list[AnalyzedUtterance]:
    return [each for shard in found for each in stored_analyses(shard, [*aligned])]


def report(status: Status) -> None:
    if status.step % 50 == 0 or status.validation:
        losses = {name: round(loss, 3) for name, loss in status.losses.items()}
        print(time.strftime("%X"), status.step, losses, status.validation or "", flush=True)


def arguments_parser(description: str | None, stages: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    if stages:
        parser.add_argument("stage", choices=stages)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    return parser


def main() -> None:
    parser = arguments_parser(__doc__, ["align", "extract"])
    parser.add_argument("--part", type=int, choices=range(PARTS), default=0)
    arguments = parser.parse_args()
    if arguments.stage == "align":
        align(arguments.data, arguments.work)
    else:
        extract(arguments.data, arguments.work, arguments.part)


if __name__ == "__main__":
    main()
