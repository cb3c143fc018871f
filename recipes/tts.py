"""Rebuild the bundled voice: about an hour and a half of one CPU core, half of it analysis.

    python -m recipes.tts LIBRISPEECH VCTK OUTPUT --stage vocoder
    python -m recipes.tts LIBRISPEECH VCTK OUTPUT --stage text

The first stage saves OUTPUT/vocoder, which the second needs. That saves OUTPUT/voice. Either
resumes if it is stopped.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import torch

from phonoscope.corpora.recordings import read_transcribed
from phonoscope.files import atomic_folder, refuse_existing
from phonoscope.training import start_accelerator
from phonoscope.tts.assembly import NEW, Design, assemble, set_voices
from phonoscope.tts.data.analysis import Analyzer
from phonoscope.tts.data.selection import listed_for_testing, without_sentences_of
from phonoscope.tts.data.spans import cut, retime
from phonoscope.tts.parrot.training import train_text_to_units, train_vocoder
from phonoscope.tts.runs import Run

VOCODER_STEPS, ADVERSARIAL_STEPS, TEXT_STEPS = 4500, 1000, 3600
VOCODER_BATCH_SIZE = 24
STUDIO_WEIGHT = 4  # VCTK is the cleaner corpus and has the default voice, so it is heard more.
SETTINGS = {
    "training_data": ["LibriSpeech", "VCTK"],
    "license": "cc-by-4.0",
    "pace": 0.85,  # The main speaker talks fast, and is better understood slower.
    "unit_share": 0.0,  # After hours of text, latents are clearer without the pull of units.
    "articulation": 1.2,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("librispeech", "vctk", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--stage", choices=["vocoder", "text"], required=True)
    parser.add_argument("--sparcle")
    parser.add_argument("--effort", type=float, default=1, help="Multiplies all step counts.")
    arguments = parser.parse_args()
    is_first, vocoder = arguments.stage == "vocoder", arguments.output / "vocoder"
    output = vocoder if is_first else arguments.output / "voice"
    refuse_existing(output, overwrite=False)

    def steps(usual: int) -> int:
        return max(1, round(usual * arguments.effort))

    def show(stage: str, done: int, total: int) -> None:
        if done % 200 == 0:
            print(f"{stage}: {done} of {total}", flush=True)

    studio = read_transcribed(arguments.vctk)
    tested = listed_for_testing(arguments.vctk, studio)
    books = without_sentences_of(tested, read_transcribed(arguments.librispeech))
    studio = without_sentences_of(tested, studio)

    torch.manual_seed(0)
    source = NEW if is_first else str(vocoder)
    model, tokenizer = assemble(Design(unfreeze=3, sparcle=arguments.sparcle, vocoder=source), [])
    codebook = model.backend.codebook
    analyzer = Analyzer(model.config, tokenizer, device=start_accelerator().device)
    if is_first:
        analyzer.fit(codebook, studio + books[::12], seed=0)
        codebook.half().float()  # As it will be saved, so that both stages share one analysis.
    studio_analyses = analyzer.analyses(studio, codebook)
    analyses = studio_analyses + analyzer.analyses(books, codebook)
    weighted = analyses + studio_analyses * (STUDIO_WEIGHT - 1)
    run = Run(weighted, [], set_voices(model, analyses), progress=show)

    if is_first:
        run = replace(run, batch_size=VOCODER_BATCH_SIZE, state_folder=arguments.output / "plain")
        plain = replace(run, vocoder_steps=steps(VOCODER_STEPS), fresh_vocoder=True)
        train_vocoder(model.backend, plain, adversarial=False)
        run = replace(run, state_folder=arguments.output / "adversarial")
        train_vocoder(model.backend, replace(run, vocoder_steps=steps(ADVERSARIAL_STEPS)))
    else:
        spans = retime(
            [span for analyzed in analyses for span in cut(analyzed, model.text_encoder)]
        )
        in_studio = set(studio_analyses)
        spans += [span for span in spans if span.analyzed in in_studio] * (STUDIO_WEIGHT - 1)
        for module in model.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p /= 2  # The usual rates are for minutes of speech.
        run = replace(run, spans=spans, steps=steps(TEXT_STEPS), state_folder=arguments.output)
        train_text_to_units(model, run)

    model.config.update(SETTINGS)
    with atomic_folder(output) as folder:
        halved = {name: tensor.half() for name, tensor in model.state_dict().items()}
        model.save_pretrained(folder, state_dict=halved)
        tokenizer.save_pretrained(folder)


if __name__ == "__main__":
    main()
