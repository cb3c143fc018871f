"""Model-made phone labels for the corpora that have only text.

python -m recipes.spam_labels DATA WORK [--aligner MODEL]
"""

import argparse
import json
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from phonoscope import PhonoscopeError, load_recognizer
from phonoscope.audio import load_audio
from phonoscope.files import atomic_file
from phonoscope.spam.clips import Clip

CORPORA = {
    "commonvoice": ("from_common_voice", "commonvoice/train"),
    "amharic": ("from_amharic", "amharic/train"),
    "speechocean": ("from_speechocean", "speechocean/train"),
    "vctk": ("from_vctk", "vctk"),
    "librispeech": ("from_librispeech", "librispeech"),
}
LOWEST_MEAN_SCORE = 0.7
UNSAID_SECONDS, UNSAID_SCORE = 0.028, 0.7  # a phone squeezed under both was not pronounced


def label(recognizer, path: Path, request: dict) -> tuple[list[dict], bool]:
    """The chunks, and whether they follow the text. If not, they only show where speech is."""
    samples = load_audio(path)
    try:
        chunks = recognizer(samples, **request)["chunks"] if request else []
    except PhonoscopeError:
        chunks = []
    if chunks and np.mean([chunk["score"] for chunk in chunks]) >= LOWEST_MEAN_SCORE:
        return _said(chunks), True
    return recognizer(samples)["chunks"], False


def _said(chunks: list[dict]) -> list[dict]:
    kept: list[dict] = []
    for chunk in chunks:
        start, end = chunk["timestamp"]
        if end - start >= UNSAID_SECONDS or chunk["score"] >= UNSAID_SCORE:
            kept.append(chunk)
        elif kept and kept[-1]["timestamp"][1] == start:
            kept[-1]["timestamp"] = kept[-1]["timestamp"][0], end
    return kept


def read_labelled(data: Path, work: Path, corpus: str) -> tuple[list[Clip], list[Clip]]:
    """The clips whose labels follow their text, and the rest. Their samples stay on disk."""
    rows = json.loads((work / f"{corpus}.json").read_bytes())
    joined, sizes = work / f"{corpus}.samples.npy", work / f"{corpus}.sizes.npy"
    if not sizes.exists():
        with ThreadPoolExecutor() as readers:
            decoded = list(readers.map(lambda row: _scaled(data / row["path"]), rows))
        np.save(joined, np.concatenate(decoded))
        np.save(sizes, [len(each) for each in decoded])
    samples = np.split(np.asarray(np.load(joined, mmap_mode="r")), np.load(sizes).cumsum()[:-1])
    clips: tuple[list[Clip], list[Clip]] = [], []
    for row, each in zip(rows, samples, strict=True):
        clip = Clip(each, tuple(row["phones"]), np.array(row["spans"]), row["speaker"])
        clips[not row["follows_text"]].append(clip)
    return clips


def _scaled(path: Path) -> np.ndarray:
    samples = load_audio(path)
    return (samples / np.abs(samples).max()).astype(np.float16)


def main():
    from recipes import spam_phones  # training needs none of its libraries

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--aligner")
    options = parser.parse_args()
    recognizer = load_recognizer(options.aligner)
    warnings.simplefilter("ignore")  # of stretches that fit badly
    for corpus, (reader, folder) in CORPORA.items():
        if (output := options.work / f"{corpus}.json").exists():
            continue
        rows = []
        for path, speaker, request in getattr(spam_phones, reader)(options.data / folder):
            chunks, follows_text = label(recognizer, path, request)
            if chunks:
                row = {"path": path.relative_to(options.data).as_posix(), "speaker": speaker}
                row |= {"phones": [chunk["text"] for chunk in chunks], "follows_text": follows_text}
                rows.append(row | {"spans": [chunk["timestamp"] for chunk in chunks]})
        with atomic_file(output) as temporary:
            temporary.write_text(json.dumps(rows))
        print(corpus, len(rows), sum(row["follows_text"] for row in rows), flush=True)


if __name__ == "__main__":
    main()
