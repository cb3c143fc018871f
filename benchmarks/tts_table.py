"""The SPARCLE paper's table: text encoders by budget, then unfrozen depth and timbre.

    python benchmarks/tts_table.py DATA/vctk

Every row has the bundled units and vocoder, which never learn from text, and the same steps,
batches and seed. Only the text-to-unit model is trained, from nothing but its text encoder.
It analyses about an hour of one CPU core. `--rows` picks some by number, to share out the work.
"""

import argparse
import json
import random
from dataclasses import dataclass
from pathlib import Path

import torch
from transformers import pipeline

from phonoscope import SparcleTokenizer, bundled
from phonoscope.audio import load_audio
from phonoscope.corpora.recordings import read_transcribed
from phonoscope.training import start_accelerator
from phonoscope.tts.assembly import Design, assemble, set_voices
from phonoscope.tts.data.analysis import Analyzer
from phonoscope.tts.data.selection import listed_for_testing, within_budget, without_sentences_of
from phonoscope.tts.data.spans import cut
from phonoscope.tts.evaluation import judges
from phonoscope.tts.evaluation.procedure import Evaluator
from phonoscope.tts.parrot.training import train_parrot
from phonoscope.tts.runs import Run

STEPS = 300


@dataclass(frozen=True)
class Row:
    text_encoder: str
    minutes: int | None
    unfreeze: int | str | None = None
    timbre: bool | None = None

    def __str__(self) -> str:
        details = [f"{self.minutes or 'all'} min"]
        details += [f"unfreeze {self.unfreeze}"] * (self.unfreeze is not None)
        details += ["no timbre"] * (self.timbre is False)
        return ", ".join([self.text_encoder, *details])


ROWS = [
    *(
        Row(encoder, minutes, 7 if encoder == "sparcle" else None)
        for minutes in (10, 30, None)
        for encoder in ("sparcle", "characters", "phonemes")
    ),
    *(Row("sparcle", 10, blocks) for blocks in (0, 1, 3, "all")),
    Row("sparcle", 10, 7, timbre=False),
]


def train_row(row: Row, analyses, steps: int, seed: int):
    torch.manual_seed(seed)
    parts = {"text_encoder": row.text_encoder, "unfreeze": row.unfreeze, "timbre": row.timbre}
    model, tokenizer = assemble(
        Design(vocoder=bundled("tts"), **parts), [analyzed.utterance.text for analyzed in analyses]
    )
    budget = within_budget(
        {analyzed.utterance: analyzed.seconds for analyzed in analyses}, row.minutes, seed
    )
    spans = [
        p
        for analyzed in analyses
        if analyzed.utterance in budget
        for p in cut(analyzed, model.text_encoder.reader, language_id=model.config.language_id)
    ]
    voices = set_voices(model, analyses)
    train_parrot(model, Run(analyses, spans, voices, steps=steps, vocoder_steps=0, seed=seed))
    model.config.uses_dictionary = False
    return model.eval(), tokenizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--rows", type=int, nargs="+", choices=range(len(ROWS)))
    parser.add_argument("--seed", type=int, default=0, help="Also chooses the budget's speech.")
    parser.add_argument("--utterances", type=int, help="Test a sample, which is quicker.")
    parser.add_argument("--recognizer", default=judges.DEFAULT_RECOGNIZER)
    parser.add_argument("--verifier", default=judges.RESEMBLYZER)
    arguments = parser.parse_args()

    device, tokenizer = start_accelerator().device, SparcleTokenizer.english()
    utterances = read_transcribed(arguments.corpus)
    listed = listed_for_testing(arguments.corpus, utterances)
    tested = random.Random(0).sample(listed, len(listed))[: arguments.utterances]
    recognizer = judges.Recognizer(arguments.recognizer, "en", str(device))
    evaluator = Evaluator(tested, utterances, recognizer, judges.load_verifier(arguments.verifier))

    def report(name: object, spoken) -> None:
        print(json.dumps({"row": str(name)} | evaluator.score(spoken)), flush=True)

    voice = pipeline("text-to-speech", model=bundled("tts"), device=device)
    if not arguments.rows:
        report("real speech", [load_audio(each.path) for each in tested])
        report("ceiling", evaluator.resynthesize(voice))
    analyzer = Analyzer(voice.model.config, tokenizer, device=device)
    analyses = analyzer.analyses(
        without_sentences_of(listed, utterances), voice.model.backend.codebook
    )
    for number in arguments.rows or range(len(ROWS)):
        row = ROWS[number]
        model, tokenizer = train_row(row, analyses, arguments.steps, arguments.seed)
        model.config.pace = voice.model.config.pace
        report(row, evaluator.speak(pipeline("text-to-speech", model=model, tokenizer=tokenizer)))


if __name__ == "__main__":
    main()
