"""The settings of a SPAM checkpoint."""

from typing import Any

from phonoscope.checkpoint import CheckpointConfig
from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.channels import FEATURE_CHANNELS, SILENCE_CHANNEL
from phonoscope.recognition.settings import LATEST_FORMAT_VERSION

# Each method's default backbone. The paper's method is erratic on Whisper's layers.
BACKBONES = {"learned": "openai/whisper-base", "paper": "facebook/wav2vec2-base-960h"}
DEFAULT_LAYER = 4


class SpamConfig(CheckpointConfig):
    """
    Args:
        method: `"learned"` for trained heads, or `"paper"` for the published method.
        backbone: The encoder's Hub id or folder.
        backbone_revision: The Hub commit of the encoder that the heads were fitted on.
        layer: How many of the encoder's layers are run.
        hidden_size: The width of the encoder's frames.
        encoder_settings: The cut encoder's config, if its weights are in this checkpoint.
        channels: The channels of the activation map.
        phones: The phones seen in fitting, which free recognition chooses among.
        head_size: The width of the learned heads.
        head_blocks: How many blocks they have at the encoder's frame rate.
        embedding_size: The width of the space that 10 ms ticks and phones are compared in.
        segment_size: The width of the network that judges whole segments, or 0 for none.
        adapter_rank: The rank of the learned corrections to the encoder's layers, or 0 for none.
        local_level: Whether the spectrogram follows the level of the speech nearby. Otherwise, as
            in format 1, each window is scaled by its peak.
        corrections: How many labelled phones `fit` has taught it, in all its rounds.
        has_scorer: Whether it has a trained scorer of pronunciation.
        writing: The fields of `Writing`, if it was fitted on transcripts and has a speller.
        decoding: Overrides of `segmental_decoder.Weights`.
        calibration: The weights that turn a segment's cues into its `score`, then a bias.
    """

    model_type = "spam"
    latest_format_version = LATEST_FORMAT_VERSION

    def __init__(
        self,
        method: str = "learned",
        backbone: str | None = None,
        backbone_revision: str | None = None,
        layer: int = DEFAULT_LAYER,
        hidden_size: int = 512,
        encoder_settings: dict[str, Any] | None = None,
        channels: list[str] | None = None,
        phones: list[str] | None = None,
        head_size: int = 192,
        head_blocks: int = 4,
        embedding_size: int = 64,
        segment_size: int = 0,
        adapter_rank: int = 0,
        local_level: bool = False,
        corrections: int = 0,
        has_scorer: bool = False,
        writing: dict[str, Any] | None = None,
        decoding: dict[str, Any] | None = None,
        calibration: list[float] | None = None,
        **kwargs: Any,
    ) -> None:
        if method not in BACKBONES:
            raise PhonoscopeError(f"Unknown method {method!r}. Choose from {', '.join(BACKBONES)}.")
        self.method = method
        self.backbone = backbone or BACKBONES[method]
        self.backbone_revision = backbone_revision
        self.layer = layer
        self.hidden_size = hidden_size
        self.encoder_settings = encoder_settings
        self.channels = channels or [SILENCE_CHANNEL, *FEATURE_CHANNELS]
        self.phones = phones or []
        self.head_size = head_size
        self.head_blocks = head_blocks
        self.embedding_size = embedding_size
        self.segment_size = segment_size
        self.adapter_rank = adapter_rank
        self.local_level = local_level
        self.corrections = corrections
        self.has_scorer = has_scorer
        self.writing = writing
        self.decoding = decoding or {}
        self.calibration = calibration
        super().__init__(**kwargs)
