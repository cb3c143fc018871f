"""A pronunciation, phone by phone: its scores, substitutions, deletions and insertions."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import fmean
from typing import Any

import numpy as np

from phonoscope.annotation import Chunk, Segment, to_chunks
from phonoscope.metrics import edit_path
from phonoscope.phonology import describe_difference, segments
from phonoscope.recognition.alignment.forced import PAUSE, Alignment, align_transcript
from phonoscope.recognition.channels import SILENCE, is_vowel
from phonoscope.recognition.frame_scores import FrameScores, sigmoid
from phonoscope.recognition.pronunciation import scorer
from phonoscope.recognition.pronunciation.english import VARIANTS
from phonoscope.recognition.pronunciation.expected import Expected
from phonoscope.recognition.pronunciation.feedback import NOTHING_HEARD, OTHER_WORDS, feedback
from phonoscope.recognition.pronunciation.goodness import Goodness, score_pronunciation
from phonoscope.recognition.pronunciation.misfit import Mismatch
from phonoscope.recognition.search.segmental_decoder import SegmentalDecoder

# An extra phone is reported if it lasts this long, since glides and releases come and go.
SHORTEST_INSERTION_SECONDS = 0.05
LONGEST_DELETION_SECONDS = 0.035
SHORTEST_PAUSE_SECONDS = 0.25
# A struggling reader scores low too, but follows the sentence. One word is judged by its phones.
OTHER_WORDS_SCORE, OTHER_WORDS_RATE, FEWEST_PHONES_IN_A_SENTENCE = 0.62, 0.3, 7


def assess(
    decoder: SegmentalDecoder,
    scores: FrameScores,
    expected: Expected,
    spellings: Mapping[str, str],
    *,
    is_english: bool,
) -> dict[str, Any]:
    """`spellings` are the phones that may be heard, if not any, each as the caller writes it."""
    transcript = expected.transcript
    alignment = align_transcript(decoder, scores, transcript)
    heard = decoder.recognize(scores, inventory=tuple(spellings) or None)
    heard_phones = heard.segments(decoder.calibration)
    goodness, threshold = _goodness(decoder, scores, alignment, spellings, is_english=is_english)
    if not heard_phones:
        goodness = Goodness(0 * goodness.scores, [SILENCE] * len(goodness.rivals))
    homes = alignment.locate(heard_phones)
    is_absent = np.bincount(homes, minlength=len(alignment.labels)) == 0
    is_absent &= np.diff(alignment.edges) <= LONGEST_DELETION_SECONDS
    facts = zip(alignment.labels, goodness.scores, is_absent, goodness.rivals, strict=True)
    said = [
        x if score >= threshold else SILENCE if gone else rival for x, score, gone, rival in facts
    ]

    chunks = to_chunks(goodness.phones(alignment, transcript.tokens))
    spans = list(zip(expected.words, transcript.words, strict=True))
    owners = [word for word, (first, end) in spans for _ in range(first, end)] or [""] * len(chunks)
    for chunk, phone, word, part in zip(
        chunks, transcript.phones, owners, alignment.parts(), strict=True
    ):
        instead = "".join(said[part])
        if said[part] == alignment.labels[part]:
            chunk |= _finding(chunk["text"], True, [], "") | {"word": word, "feedback": ""}
            continue
        difference = describe_difference(instead, phone) if instead else ([], "left out")
        chunk |= _finding(spellings.get(instead, instead), False, *difference)
        chunk |= {"word": word, "feedback": feedback(word, phone, instead, is_english=is_english)}
    inserted = [
        replace(phone, text=spellings.get(phone.text, phone.text))
        for home, group in groupby(zip(homes, heard_phones, strict=True), key=itemgetter(0))
        for phone in _extra([phone for _, phone in group], alignment.labels[home])
        if phone.end - phone.start >= SHORTEST_INSERTION_SECONDS
    ]
    whole = _whole(" ".join(transcript.tokens), chunks)
    is_other = whole["score"] < OTHER_WORDS_SCORE and Mismatch.of(alignment).rate > OTHER_WORDS_RATE
    is_other &= len(chunks) >= FEWEST_PHONES_IN_A_SENTENCE
    return {
        "text": whole["text"],
        "score": whole["score"],
        "note": OTHER_WORDS * is_other if heard_phones else NOTHING_HEARD,
        "chunks": chunks,
        "words": [_whole(word, chunks[first:end]) for word, (first, end) in spans],
        "insertions": to_chunks(inserted),
    } | _fluency(chunks, sum(map(is_vowel, transcript.phones)))


def _goodness(
    decoder: SegmentalDecoder,
    scores: FrameScores,
    alignment: Alignment,
    spellings: Mapping[str, str],
    *,
    is_english: bool,
) -> tuple[Goodness, float]:
    """And the lowest score of a correct phone. A model without a scorer goes by its own odds."""
    variants = VARIANTS if is_english else {}
    plain = score_pronunciation(decoder, scores, alignment, tuple(spellings) or None, variants)
    if "threshold" not in decoder.trained:
        return plain, 0.5
    evidence, learned = scorer.gather(decoder, scores, alignment, variants), plain.scores.copy()
    learned[alignment.tokens != PAUSE] = sigmoid(scorer.logits(decoder.trained, evidence)).mean(0)
    if is_english:
        threshold = float(decoder.trained["threshold"])
        others = np.flatnonzero(alignment.tokens != PAUSE)[scorer.is_another_vowel(evidence)]
        learned[others] = learned[others].clip(max=threshold - 0.01)
        return replace(plain, scores=learned), threshold
    # In a language that it never heard, the recogniser's own odds are as good a judge.
    both = (learned + score_pronunciation(decoder, scores, alignment).scores) / 2
    if spellings:  # only the inventory knows which fine differences the language cares for
        both = np.minimum(both, 2 * plain.scores)
    return replace(plain, scores=both), 0.5


def _whole(text: str, chunks: list[Chunk]) -> Chunk:
    span = chunks[0]["timestamp"][0], chunks[-1]["timestamp"][1]
    score, correct = fmean(c["score"] for c in chunks), all(c["correct"] for c in chunks)
    return {"text": text, "timestamp": span, "score": round(score, 4), "correct": correct}


def _fluency(chunks: list[Chunk], syllables: int) -> dict[str, Any]:
    gaps = ((a["timestamp"][1], b["timestamp"][0]) for a, b in pairwise(chunks))
    seconds = chunks[-1]["timestamp"][1] - chunks[0]["timestamp"][0]
    return {
        "speaking_rate": round(syllables / seconds, 2),
        "pauses": [{"timestamp": gap} for gap in gaps if gap[1] - gap[0] >= SHORTEST_PAUSE_SECONDS],
    }


def _finding(heard: str, correct: bool, features: list[str], comment: str) -> Chunk:
    return {"heard": heard, "correct": correct, "features": features, "comment": comment}


def _extra(heard: list[Segment], expected: str) -> list[Segment]:
    """Of the phones heard within one aligned segment, those that its label does not account for."""
    if expected == SILENCE:
        return heard
    pairs = edit_path([phone.text for phone in heard], segments(expected))
    unpaired = (heard[i] for i, j in pairs if i is not None and j is None)
    return [phone for phone in unpaired if phone.text != expected]  # not a long phone heard as two
