"""A backbone, its activation map, and the heads of either method."""

import copy
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput, cached_file

from phonoscope.backbone import Backbone, build_backbone, load_backbone
from phonoscope.backbone.encoders import WhisperBackbone
from phonoscope.backbone.padding import frame_mask, pad_to_frames, tick_mask
from phonoscope.backbone.spectrogram import Spectrogram
from phonoscope.checkpoint import CompleteModel
from phonoscope.recognition.clock import frame_count
from phonoscope.recognition.inference.graphs import GRAPH_FILE, WEIGHTS_FILE
from phonoscope.recognition.settings import SEARCH_MODULES, Settings
from phonoscope.recognition.spelling.writing import Writing
from phonoscope.spam.adapters import Adapters
from phonoscope.spam.configuration_spam import SpamConfig
from phonoscope.spam.export import save_graph
from phonoscope.spam.learned_heads import LearnedHeads
from phonoscope.spam.objective.batch_loss import batch_loss
from phonoscope.spam.paper.heads import PaperHeads
from phonoscope.spam.pronunciation_scorer import PronunciationScorer
from phonoscope.spam.spelling.head import SpellerHead, read_states

HUB_OPTIONS = ("cache_dir", "local_files_only", "token")
MOST_EXPORTED_PARAMETERS = 400_000_000  # an ONNX file holds 2 GB
PADDING_LOGIT = -100  # as a Trainer pads its predictions


@dataclass
class SpamOutput(ModelOutput):
    """Frames are 20 ms and ticks are 10 ms. Tick t starts at t / 100 seconds.

    Args:
        loss: If labels were given.
        activations: `(batch, frames, channels)`, the activation map before its sigmoid.
        embeddings: `(batch, ticks, size)`, to be compared with phone vectors. `learned` only.
        boundary_logits: `(batch, ticks)`, for a boundary at each tick's start. `learned` only.
        previous_activations: `(batch, frames, channels)`, as predicted. `paper` only.
        filter_bank: `(batch, ticks, 40)`. `paper` only.
        letter_scores: `(batch, frames, letters)`, CTC's log probabilities, if there is a speller.
        pronunciation: `(batch, frames, size)`, what a trained scorer reads, if there is one.
    """

    loss: Tensor | None = None
    activations: Tensor | None = None
    embeddings: Tensor | None = None
    boundary_logits: Tensor | None = None
    previous_activations: Tensor | None = None
    filter_bank: Tensor | None = None
    letter_scores: Tensor | None = None
    pronunciation: Tensor | None = None


class SpamForPhoneSegmentation(CompleteModel):
    """Frame scores for phones and their boundaries. `pipeline("phone-recognition")` decodes it.

    A checkpoint holds the heads and names its backbone, unless it was saved self-contained.
    """

    config_class = SpamConfig
    config: SpamConfig
    main_input_name = "input_values"
    input_modalities = "audio"
    accepts_loss_kwargs = False
    backbone: Backbone
    graph_file: Path | None = None  # of the checkpoint that it was loaded from

    def __init__(self, config: SpamConfig) -> None:
        super().__init__(config)
        self.activation_map = nn.Linear(config.hidden_size, len(config.channels))
        self.spectrogram = Spectrogram(local_level=config.local_level)
        self.heads: Any = (
            LearnedHeads(config, self.spectrogram.bands)
            if config.method == "learned"
            else PaperHeads(config)
        )
        self.speller = self.scorer = None
        if config.has_scorer:
            self.scorer = PronunciationScorer(config.hidden_size, config.embedding_size)
        if config.writing:
            self.speller = SpellerHead(Writing(**config.writing), config.hidden_size)
        self.adapters = None
        if config.adapter_rank:
            self.adapters = Adapters(
                layers=config.layer, width=config.hidden_size, rank=config.adapter_rank
            )
        if config.encoder_settings:
            self.backbone = build_backbone(config.encoder_settings)
        self.post_init()

    def forward(
        self,
        input_values: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        *,
        lengths: Tensor | None = None,
        convention: Tensor | None = None,
    ) -> SpamOutput:
        """`SpamProcessor` makes the first three arguments.

        Args:
            input_values: `(batch, samples)` at 16 kHz and any level.
            attention_mask: `(batch, samples)`, 0 in the padding after each item.
            labels: Phones, with times or without. With them the output has a `loss`.
            lengths: In place of a mask, `(batch,)` samples, past which `input_values` is zero.
            convention: See `LearnedHeads`. For training only.
        """
        if attention_mask is not None:
            input_values, lengths = input_values * attention_mask, attention_mask.long().sum(1)
        output = self._scores(input_values, lengths, convention)
        if labels is None:
            return output
        sizes = [input_values.shape[1]] * len(labels) if lengths is None else lengths.tolist()
        return SpamOutput(batch_loss(self, output, sizes, labels), **output)

    def _scores(
        self, input_values: Tensor, lengths: Tensor | None, convention: Tensor | None
    ) -> SpamOutput:
        waveforms = pad_to_frames(input_values)
        mask = frame_mask(lengths, frame_count(input_values.shape[1]))
        spectrogram = self.spectrogram(waveforms, mask)
        hidden_states = self.hidden_states(waveforms, spectrogram, lengths)
        activations = self.activation_map(hidden_states[-1])
        if self.config.method == "paper":
            previous, bank = self.heads(hidden_states[-1], waveforms)
            return SpamOutput(None, activations, previous_activations=previous, filter_bank=bank)
        spectrogram = spectrogram.to(activations.dtype)
        embeddings, boundaries = self.heads(
            hidden_states, activations, spectrogram, mask, convention
        )
        if (ticks := tick_mask(mask)) is not None:
            boundaries = boundaries.masked_fill(~ticks[..., 0], PADDING_LOGIT)
        letters = None
        quality = self.scorer.read(read_states(hidden_states)) if self.scorer else None
        if self.speller:
            pitch = self.speller.pitch(waveforms, mask)
            letters = self.speller(read_states(hidden_states), pitch, mask)
        return SpamOutput(
            None, activations, embeddings, boundaries, letter_scores=letters, pronunciation=quality
        )

    def hidden_states(
        self, waveforms: Tensor, spectrogram: Tensor, lengths: Tensor | None = None
    ) -> list[Tensor]:
        """The backbone's, as the adapters correct them."""
        with self.adapters.applied(self.backbone) if self.adapters else nullcontext():
            if not self._shares_spectrogram():
                return self.backbone.hidden_states(waveforms, lengths)
            mask = frame_mask(lengths, frame_count(waveforms.shape[1]))
            return self.backbone.encode(spectrogram, mask)  # type: ignore[operator]

    def search_settings(self) -> Settings:
        """A snapshot of what the search needs."""
        weights = {
            name: each.to("cpu", torch.float32, copy=True).numpy()
            for name, each in self.state_dict().items()
            if name.startswith(SEARCH_MODULES)
        }
        return Settings.from_config(vars(self.config), weights)

    def _shares_spectrogram(self) -> bool:
        return (
            isinstance(self.backbone, WhisperBackbone)
            and self.backbone.spectrogram.bands == self.spectrogram.bands
        )

    @property
    def is_exportable(self) -> bool:
        return (
            self.config.method == "learned"
            and isinstance(self.backbone, WhisperBackbone)
            and self.num_parameters() < MOST_EXPORTED_PARAMETERS
        )

    def merged(self) -> Self:
        """A copy for inference, with the adapters folded into its backbone."""
        twin = copy.deepcopy(self).eval().requires_grad_(False)
        if twin.adapters:
            twin.adapters.merge_into(twin.backbone)
            twin.adapters, twin.config.adapter_rank = None, 0
        return twin

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        # Half precision is how weights are stored, never how a CPU should compute.
        if kwargs.get("dtype", "auto") in ("auto", None):
            kwargs["dtype"] = "float32"
        return super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)

    def _finish_loading(self, options: dict[str, Any]) -> None:
        config = self.config
        hub_options = {key: options[key] for key in HUB_OPTIONS if key in options}
        if not config.encoder_settings:
            backbone = load_backbone(
                config.backbone, config.layer, config.backbone_revision, **hub_options
            )
            self.backbone = backbone.to(self.device, self.dtype)
        self.backbone.requires_grad_(False)
        place = {key: options[key] for key in ("revision", "subfolder") if key in options}
        with suppress(OSError):  # checkpoints of format 1 have none
            self.graph_file = Path(
                cached_file(str(self.name_or_path), GRAPH_FILE, **place, **hub_options) or ""
            )

    def save_pretrained(  # type: ignore[override]
        self, save_directory: str | Path, *, self_contained: bool = False, **kwargs: Any
    ) -> None:
        """With `self_contained`, the backbone is saved too, and nothing is downloaded to load.

        The ONNX graph is written beside the weights, which takes a few seconds.
        """
        settings = self.config.encoder_settings
        given = kwargs.pop("state_dict", None)
        weights = given or self.state_dict()
        if self_contained:
            self.keep_backbone()
        if not self.config.encoder_settings:
            weights = {name: w for name, w in weights.items() if not name.startswith("backbone.")}
        try:
            super().save_pretrained(save_directory, state_dict=weights, **kwargs)
        finally:
            self.config.encoder_settings = settings
        is_own = not given and kwargs.get("is_main_process", True) and not kwargs.get("variant")
        if is_own and self.is_exportable and Path(save_directory, WEIGHTS_FILE).exists():
            save_graph(self, Path(save_directory))

    def keep_backbone(self) -> None:
        """Make the backbone part of the checkpoint, as it must be once its weights change."""
        settings = self.backbone.encoder.config.to_dict()
        self.config.encoder_settings = {k: v for k, v in settings.items() if k != "_name_or_path"}
