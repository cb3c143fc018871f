"""What a back end's trainer is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from phonoscope.training import Schedule, Status, fastest_dtype, start_accelerator
from phonoscope.tts.data.analysis import AnalyzedUtterance
from phonoscope.tts.data.spans import Span
from phonoscope.tts.modeling_tts import SparcleForTextToSpeech

SPARCLE_RATE_SHARE = 0.1
LETTER_RATE = 0.011

Progress = Callable[[str, int, int], None]  # stage, done, total


@dataclass(frozen=True)
class Run:
    """
    Attributes:
        analyses: All the audio. Its text must not be learned from.
        spans: The transcribed speech that the budget allows.
        voices: Each speaker's voice vector.
        weights: How much more often than others some speakers are heard.
        steps: For whatever learns from text. None leaves it to the back end, as for the next two.
        vocoder_steps: For whatever learns from audio alone.
        adapting: The text side is already trained, so it learns gently.
        fresh_vocoder: The vocoder starts from nothing.
        state_folder: Where each stage keeps the state that it resumes from.
        identity: Describes data and options, so that another run's state is not resumed.
    """

    analyses: Sequence[AnalyzedUtterance]
    spans: Sequence[Span]
    voices: Mapping[str, Tensor]
    weights: Mapping[str, float] = field(default_factory=dict)
    steps: int | None = None
    vocoder_steps: int | None = None
    batch_size: int | None = None
    adapting: bool = False
    fresh_vocoder: bool = False
    seed: int = 0
    precision: str = "auto"
    state_folder: Path | None = None
    identity: str = ""
    overwrite: bool = False
    progress: Progress = lambda stage, done, total: None

    def schedule(self, steps: int, rate: float, **settings: Any) -> Schedule:
        device = start_accelerator().device
        is_quicker_mixed = device.type == "cpu" and fastest_dtype(device) == torch.bfloat16
        return Schedule(
            steps,
            rate,
            warmup_steps=min(200, steps // 10),
            muon=True,
            save_every=min(max(100, steps // 10), 500),
            seed=self.seed,
            precision="bf16" if self.precision == "auto" and is_quicker_mixed else self.precision,
            **settings,
        )

    def weight(self, analyzed: AnalyzedUtterance) -> float:
        return self.weights.get(analyzed.utterance.speaker, 1.0)

    def loop_options(self, stage: str) -> dict[str, Any]:
        """Keyword arguments for `phonoscope.training.train`."""

        def report(status: Status) -> None:
            self.progress(f"Training the {stage}", status.step, status.steps)

        name = f"{stage.replace(' ', '-')}.safetensors"
        return {
            "state_file": self.state_folder / name if self.state_folder else None,
            "identity": self.identity,
            "overwrite": self.overwrite,
            "progress": report,
        }


def parameter_groups(
    model: SparcleForTextToSpeech,
    trained: nn.Module,
    rate: float,
    share: float = SPARCLE_RATE_SHARE,
) -> list[dict[str, Any]]:
    """The parameters of `trained`. SPARCLE's learn slowly, lest they lose what they know.

    Outside English its letters learn fast: a rare one, such as Ü, starts too like its bare form.
    """
    encoder = model.text_encoder.sparcle
    sparcle = set(encoder.parameters() if encoder else [])
    letters = {encoder.embedding.table.weight} if encoder and not model.config.is_english else set()
    learning = [weight for weight in trained.parameters() if weight.requires_grad]
    groups = [
        {"params": [weight for weight in learning if weight not in sparcle], "lr": rate},
        {"params": [w for w in learning if w in sparcle - letters], "lr": rate * share},
        {"params": [w for w in learning if w in letters], "lr": LETTER_RATE, "weight_decay": 0},
    ]
    return [group for group in groups if group["params"]]
