"""Rebuild the bundled voice as WORK/voice, after `recipes.speech` and `recipes.sparcle`.

    for stage in latents decoder text finish; do
        python -m recipes.tts $stage DATA WORK RELEASED
    done

It starts from the 16 kHz voice in RELEASED, the `checkpoints` folder of release 0.2.0, and takes
about three hours of one core. Each stage resumes, and `decoder` and `text` may run at once.
"""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import nn

from phonoscope.backbone.cache import Shard
from phonoscope.files import atomic_file, atomic_folder
from phonoscope.sparcle import SparcleTokenizer
from phonoscope.text.alphabet import ENGLISH_LETTERS
from phonoscope.training import Schedule, quickest_precision
from phonoscope.tts import SparcleForTextToSpeech, SparcleTtsConfig
from phonoscope.tts.assembly import NEW, Design, assemble
from phonoscope.tts.data.analysis import AnalyzedUtterance, fit_codebook, store_analyses
from phonoscope.tts.data.spans import Span, cut
from phonoscope.tts.export import save_graph
from phonoscope.tts.parrot.backend import Parrot
from phonoscope.tts.parrot.objectives import DecoderObjective, TextObjective
from phonoscope.tts.parrot.training import as_predicted, decoder_batches, text_batches
from phonoscope.tts.runs import Run, parameter_groups
from phonoscope.tts.stepping import Draw, train_objective
from phonoscope.tts.vocoder.frames import ENVELOPE, envelope_hertz
from recipes import speech
from recipes.speech import MAIN_VOICE, is_held_back
from recipes.warm_start import Released

# Steps, the peak learning rate, and how much more than others the main voice is heard.
STAGES = {"decoder": (2500, 1.2e-3, 6), "text": (1600, 1.2e-3, 3), "finish": (600, 6e-4, 8)}
STUDIO_WEIGHT = 2  # VCTK has little speech, but is clean.
# Of the words, in each further copy of an utterance. English is spoken from a dictionary.
IPA_SHARES = {"en": (0.5, 0.8, 0.95), "other": (0.0, 0.0, 0.6)}
UNFROZEN_BLOCKS, SPARCLE_RATE_SHARE = 4, 0.3
ADVERSARIAL_WEIGHT = 0.05
# Decibels at each frequency, for the main voice, whose recordings are dull.
EQUALIZER = {300: -2, 3000: 4, 7000: 8, 10_000: 0}
SETTINGS = {
    "training_data": speech.CREDITS,
    "license": "cc-by-4.0",
    "uses_dictionary": True,
    "unit_share": 0.0,  # After hours of text, latents are clearer without the pull of units.
}


class Stages:
    def __init__(self, data: Path, work: Path, released: Path) -> None:
        self.work, self.released = work, released
        self.aligned = speech.load_alignments(data, work)
        torch.manual_seed(0)

    def latents(self) -> None:
        codebook = Parrot(SparcleTtsConfig()).codebook
        analyses = self.read(speech.shards(self.work, "frames"))
        foreign = [each for each in analyses if each.utterance.language != "en"]
        fit_codebook(codebook, foreign[::3] + analyses[::9])
        self.save("codebook", codebook.half().float())  # As the voice will hold it.
        analyses = [replace(each, latents=codebook(each.latents).half()) for each in analyses]
        store_analyses(Shard(self.work / "latents"), [*self.aligned], analyses, [])

    def decoder(self) -> None:
        backend = Parrot(SparcleTtsConfig())
        Released(self.released, self.analyses).start_decoder(backend.unit_decoder)
        objective = DecoderObjective(backend, ADVERSARIAL_WEIGHT)
        self.train("decoder", objective, decoder_batches(self.run("decoder", self.analyses)))
        self.save("decoder", objective)

    def text(self) -> None:
        model, _ = self.model()
        Released(self.released, self.analyses).start_text(model)
        for module in model.modules():
            if isinstance(module, nn.Dropout):
                module.p /= 4  # The usual rates are for minutes of speech.
        objective = TextObjective(model.text_encoder, model.backend)
        parts = [parameter_groups(model, objective, STAGES["text"][1], SPARCLE_RATE_SHARE)]
        run = self.run("text", self.analyses, self.spans(model, self.analyses))
        self.train("text", objective, text_batches(run), parts=parts)
        self.save("text", objective)

    def finish(self) -> None:
        """The decoder learns to speak the latents that the text gives, and the voice is saved."""
        model, tokenizer = self.model()
        self.load("text", TextObjective(model.text_encoder, model.backend))
        self.load("decoder", objective := DecoderObjective(model.backend, ADVERSARIAL_WEIGHT))
        english = [each for each in self.analyses if each.utterance.language == "en"]
        sample = [a for a in english if a.utterance.speaker == MAIN_VOICE] + english[::2]
        predicted = as_predicted(model, self.run("finish", sample, self.spans(model, sample)))
        run = self.run("finish", self.analyses[::3] + predicted * 2)
        self.train("finish", objective, decoder_batches(run))

        seconds: Counter[str] = Counter()
        for each in english:
            seconds[each.utterance.speaker] += each.seconds
        names = sorted(seconds, key=lambda name: (name != MAIN_VOICE, -seconds[name]))
        model.voice_vectors = torch.stack([self.voices[name] for name in names])
        gains = np.interp(
            envelope_hertz(model.config.sampling_rate), *zip(*EQUALIZER.items(), strict=True)
        )
        model.voice_vectors[0, ENVELOPE] += torch.from_numpy(gains * np.log(10) / 10)
        model.config.update(SETTINGS | {"voices": names})
        with atomic_folder(self.work / "voice") as folder:
            model.save_pretrained(folder, state_dict=_halved(model))
            SparcleTokenizer(tokenizer.letters, taught=ENGLISH_LETTERS).save_pretrained(folder)
            save_graph(model, folder)

    def model(self) -> tuple[SparcleForTextToSpeech, SparcleTokenizer]:
        design = Design(sparcle=str(self.work / "sparcle"), unfreeze=UNFROZEN_BLOCKS, vocoder=NEW)
        model, tokenizer = assemble(design, [])
        model.config.language_id = model.text_encoder.sparcle.language_id("en")
        self.load("codebook", model.backend.codebook)
        return model, tokenizer

    def read(self, shards: list[Shard]) -> list[AnalyzedUtterance]:
        found = speech.load_analyses(self.aligned, shards)
        return [each for each in found if not is_held_back(each.utterance)]

    @cached_property
    def analyses(self) -> list[AnalyzedUtterance]:
        return self.read([Shard(self.work / "latents")])

    @cached_property
    def voices(self) -> dict[str, torch.Tensor]:
        found = [shard.index() for shard in speech.shards(self.work, "voices")]
        return {name: torch.tensor(vector) for each in found for name, vector in each.items()}

    def spans(self, model: SparcleForTextToSpeech, analyses: list[AnalyzedUtterance]) -> list[Span]:
        encoder, spans = model.text_encoder, []
        for each in analyses:
            shares = IPA_SHARES.get(each.utterance.language, IPA_SHARES["other"])
            language = encoder.sparcle.language_id(each.utterance.language)
            spans += cut(each, encoder.reader, ipa_shares=shares, language_id=language)
        return spans

    def run(self, stage: str, analyses: list[AnalyzedUtterance], spans: Any = ()) -> Run:
        studio = {a.utterance.speaker for a in analyses if a.utterance.id.startswith("vctk")}
        weights = dict.fromkeys(studio, STUDIO_WEIGHT) | {MAIN_VOICE: STAGES[stage][2]}
        return Run(analyses, spans, self.voices, weights)

    def train(self, stage: str, objective: nn.Module, draw: Draw, **options: Any) -> None:
        steps, rate, _ = STAGES[stage]
        betas = (0.9 if stage == "text" else 0.8, 0.98)  # Less momentum suits a critic.
        schedule = Schedule(
            steps, rate, 30, 0.05, betas, muon=True, save_every=200, precision=quickest_precision()
        )
        state = self.work / f"{stage}.state"
        train_objective(
            objective, draw, schedule, state_file=state, progress=speech.report, **options
        )

    def save(self, name: str, module: nn.Module) -> None:
        with atomic_file(self.work / f"{name}.safetensors", overwrite=True) as file:
            save_file(_halved(module), file)

    def load(self, name: str, module: nn.Module) -> None:
        module.load_state_dict(load_file(self.work / f"{name}.safetensors"))


def _halved(module: nn.Module) -> dict[str, torch.Tensor]:
    return {name: each.half().cpu().contiguous() for name, each in module.state_dict().items()}


def main() -> None:
    parser = speech.arguments_parser(__doc__, ["latents", *STAGES])
    parser.add_argument("released", type=Path)
    arguments = parser.parse_args()
    getattr(Stages(arguments.data, arguments.work, arguments.released), arguments.stage)()


if __name__ == "__main__":
    main()
