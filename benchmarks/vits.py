"""What the VITS back end reaches: on a few utterances that it trained on, or within a budget.

python -m benchmarks.vits VCTK --overfit 6 --steps 1200 --batch-size 4
python -m benchmarks.vits VCTK --minutes 10 --text-encoder sparcle --steps 1800
"""

import argparse
import json
from pathlib import Path

import torch
from transformers import pipeline

from phonoscope.audio import load_audio
from phonoscope.corpora.recordings import read_transcribed
from phonoscope.training import start_accelerator
from phonoscope.tts.assembly import Design, assemble, set_voices
from phonoscope.tts.data.analysis import Analyzer, readable
from phonoscope.tts.data.selection import listed_for_testing, within_budget, without_sentences_of
from phonoscope.tts.data.spans import cut
from phonoscope.tts.evaluation import judges
from phonoscope.tts.evaluation.procedure import Evaluator
from phonoscope.tts.runs import Run
from phonoscope.tts.vits.training import train_vits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--overfit", type=int, help="Learn and speak this many short utterances.")
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--text-encoder", default="characters")
    parser.add_argument("--steps", type=int)
    parser.add_argument("--batch-size", type=int)
    parser.add_argument("--verifier", help="Also measure the EER: resemblyzer or a Hub id.")
    arguments = parser.parse_args()
    verifier = judges.load_verifier(arguments.verifier) if arguments.verifier else None

    device, everything = start_accelerator().device, read_transcribed(arguments.corpus)
    tested = listed_for_testing(arguments.corpus, everything)
    allowed = without_sentences_of(tested, everything)
    torch.manual_seed(0)
    design = Design(backend="vits", text_encoder=arguments.text_encoder)
    model, tokenizer = assemble(design, [each.text for each in allowed])
    if arguments.overfit:
        short = [each for each in allowed if each.speaker == "p239" and 28 < len(each.text) < 40]
        learned = tested = short[: arguments.overfit]
    else:
        budget = within_budget(readable(allowed, tokenizer), arguments.minutes)
        learned = [each for each in allowed if each in budget]

    analyses = Analyzer(model.config, tokenizer, device=device).analyses(learned, None)
    spans = [span for analyzed in analyses for span in cut(analyzed, model.text_encoder.reader)]
    voices = set_voices(model, analyses)
    run = Run(analyses, spans, voices, steps=arguments.steps, batch_size=arguments.batch_size)
    report = train_vits(model, run)
    print(f"{report.steps} steps in {report.seconds:.0f} s")

    evaluator = Evaluator(tested, everything, judges.Recognizer(device=str(device)), verifier)
    pipe = pipeline("text-to-speech", model=model.eval(), tokenizer=tokenizer, device=device)
    print("VITS", json.dumps(evaluator.score(evaluator.speak(pipe))), flush=True)
    if arguments.overfit:
        print("real", json.dumps(evaluator.score([load_audio(each.path) for each in tested])))


if __name__ == "__main__":
    main()
