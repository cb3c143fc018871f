"""The shape of a text-to-speech model, and the voices that it knows."""

from typing import Any

from phonoscope.checkpoint import CheckpointConfig
from phonoscope.text.alphabet import ENGLISH_LETTERS
from phonoscope.tts.parrot.units import DEFAULT_BACKBONE, DEFAULT_LAYER

VOICE_RATE = 24_000
BACKENDS = ("parrot", "vits")
TEXT_ENCODERS = ("sparcle", "characters", "phonemes")


class SparcleTtsConfig(CheckpointConfig):
    """
    Args:
        voices: Names of the training speakers. The first is the default.
        letters: The text encoder's own alphabet.
        extra_letters: Those that a corpus added. The tokenizer's alphabet is the two joined.
        is_english: Whether initials are said by their English names.
        sparcle: The SPARCLE encoder's configuration, if that is the text encoder.
        use_timbre: Whether SPARCLE is told the voice. The back end always is.
        language_id: Which of SPARCLE's language vectors it reads with.
        uses_dictionary: Whether English words are read from CMUdict, and not from their letters.
        intones: Whether questions are made to rise, and exclamations to stand out.
        denoises: Whether recordings lose their steady noise before they are analysed.
        shortest_symbol: In latent frames. With 0, a space or a silent letter may take no time.
        unit_temperature: 0 takes the likeliest unit, and 1 the average of the likely ones.
        unit_share: How far the predicted latent is drawn towards that unit. 1 speaks units alone.
        articulation: Stretches the predicted latents, which as averages are fainter than speech's.
        sharpening: Deepens the peaks and valleys of the spectrum, for the same reason.
        intonation: Widens the predicted pitch contour.
        pace: The speed that `speed=1` stands for.
        vits: Settings of the VITS back end.
    """

    model_type = "sparcle-tts"
    latest_format_version = 3

    def __init__(
        self,
        backend: str = "parrot",
        text_encoder: str = "sparcle",
        voices: list[str] | None = None,
        letters: str = ENGLISH_LETTERS,
        extra_letters: str = "",
        is_english: bool = True,
        sparcle: dict[str, Any] | None = None,
        use_timbre: bool = True,
        language_id: int = 0,
        uses_dictionary: bool = False,
        sampling_rate: int = VOICE_RATE,
        intones: bool = True,
        denoises: bool = True,
        shortest_symbol: int = 0,
        hidden_size: int = 256,
        dropout: float = 0.2,
        text_layers: int = 4,
        frame_layers: int = 5,
        decoder_layers: int = 7,
        unit_backbone: str = DEFAULT_BACKBONE,
        unit_backbone_size: int = 512,
        unit_layer: int = DEFAULT_LAYER,
        unit_count: int = 1000,
        unit_size: int = 96,
        unit_temperature: float = 0.7,
        unit_share: float = 0.3,
        articulation: float = 1.1,
        sharpening: float = 0.3,
        intonation: float = 1.1,
        pace: float = 1.0,
        vits: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        self.backend = backend
        self.text_encoder = text_encoder
        self.voices = voices or []
        self.letters = letters
        self.extra_letters = extra_letters
        self.is_english = is_english
        self.sparcle = sparcle
        self.use_timbre = use_timbre
        self.language_id = language_id
        self.uses_dictionary = uses_dictionary
        self.sampling_rate = sampling_rate
        self.intones = intones
        self.denoises = denoises
        self.shortest_symbol = shortest_symbol
        self.hidden_size = hidden_size
        self.dropout = dropout
        self.text_layers = text_layers
        self.frame_layers = frame_layers
        self.decoder_layers = decoder_layers
        self.unit_backbone = unit_backbone
        self.unit_backbone_size = unit_backbone_size
        self.unit_layer = unit_layer
        self.unit_count = unit_count
        self.unit_size = unit_size
        self.unit_temperature = unit_temperature
        self.unit_share = unit_share
        self.articulation = articulation
        self.sharpening = sharpening
        self.intonation = intonation
        self.pace = pace
        self.vits = vits
        super().__init__(**kwargs)
        if self.format_version < 3:
            self.intones = self.denoises = False
            self.shortest_symbol = 1
        if self.format_version == 1:  # It predicted no latents, and spoke units as they were.
            self.unit_share, self.articulation, self.sharpening = 1.0, 1.0, 0.0
            self.is_english = letters == ENGLISH_LETTERS
