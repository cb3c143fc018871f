"""Putting together the model that training starts from, and giving it its voices."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from phonoscope.audio import load_audio
from phonoscope.checkpoint import CheckpointConfig, binding_license
from phonoscope.errors import PhonoscopeError
from phonoscope.files import bundled
from phonoscope.loading import load_model
from phonoscope.sparcle import SparcleModel, SparcleTokenizer
from phonoscope.sparcle.contrastive import load_with_head
from phonoscope.sparcle.timbre import average_timbre
from phonoscope.text.alphabet import ENGLISH_LETTERS
from phonoscope.text.numbers import is_english
from phonoscope.tts.configuration_tts import BACKENDS, TEXT_ENCODERS, SparcleTtsConfig
from phonoscope.tts.data.analysis import AnalyzedUtterance
from phonoscope.tts.modeling_tts import SparcleForTextToSpeech
from phonoscope.tts.parrot.backend import Parrot
from phonoscope.tts.voices import measure_profile

DEFAULT, NEW = "default", "new"
UNFROZEN_BLOCKS = 7
UTTERANCES_FOR_TIMBRE, UTTERANCES_FOR_PROFILE = 10, 200
VOCODER_FIELDS = (
    "sampling_rate", "denoises", "hidden_size", "decoder_layers",
    "unit_backbone", "unit_backbone_size", "unit_layer",
    "unit_count", "unit_size",
)  # fmt: skip


@dataclass(frozen=True)
class Design:
    """What the model is made of. None means the usual choice, or that of `start_from`.

    Attributes:
        start_from: A voice model to adapt: a folder, a Hub id, or "default" for the bundled one.
        unfreeze: How many of SPARCLE's last blocks learn, or "all".
        sparcle: The pretrained encoder, a folder or Hub id.
        vocoder: The voice model whose units and vocoder are the start, or "new" to learn them.
        unit_backbone: With a new vocoder, the speech encoder that units are clustered from.
        language: The one in which numbers are spelled. "auto" tells English from other languages.
    """

    start_from: str | None = None
    backend: str | None = None
    text_encoder: str | None = None
    unfreeze: int | Literal["all"] | None = None
    timbre: bool | None = None
    sparcle: str | None = None
    vocoder: str | None = None
    unit_backbone: str | None = None
    unit_layer: int | None = None
    language: str = "auto"

    def __post_init__(self) -> None:
        for name, known in (("backend", BACKENDS), ("text_encoder", TEXT_ENCODERS)):
            if (value := getattr(self, name)) not in (None, *known):
                raise PhonoscopeError(
                    f"Unknown {_flag(name)} {value!r}. Choose from {', '.join(known)}."
                )
        if self.start_from:
            self.refuse(("sparcle", "vocoder"), "--from, which brings its own")
        if self.backend == "vits":
            self.refuse(("vocoder",), "VITS, which has no separate vocoder")
        if self.vocoder != NEW:
            self.refuse(("unit_backbone", "unit_layer"), "a trained vocoder. Add --vocoder new")

    @property
    def source(self) -> str | None:
        """The model to adapt. That is the bundled one, unless other parts are asked for."""
        has_own_parts = self.sparcle or self.vocoder or self.timbre is False
        is_usual = self.backend in (None, "parrot") and self.text_encoder in (None, "sparcle")
        return self.start_from or (DEFAULT if is_usual and not has_own_parts else None)

    def refuse(self, names: Sequence[str], reason: str) -> None:
        if given := [name for name in names if getattr(self, name) is not None]:
            raise PhonoscopeError(f"{_flag(given[0])} does not go with {reason}.")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def assemble(
    design: Design, texts: Sequence[str]
) -> tuple[SparcleForTextToSpeech, SparcleTokenizer]:
    """A model with no voices of its own yet. It can read `texts`, whatever their alphabet."""
    model, tokenizer = _trained(design) if design.source else _fresh(design, texts)
    if (sparcle := model.text_encoder.sparcle) is None:
        design.refuse(("unfreeze", "sparcle"), f"the {model.config.text_encoder} text encoder")
    else:
        usual = min(UNFROZEN_BLOCKS, len(sparcle.blocks))
        sparcle.unfreeze_last(usual if design.unfreeze is None else design.unfreeze)
    if texts and model.config.text_encoder != "phonemes":
        tokenizer = _take_on_writing(model, tokenizer, texts, design.language)
    if sparcle and design.unfreeze != 0 and not model.config.is_english:
        sparcle.embedding.table.requires_grad_(True)
    return model, tokenizer


def _take_on_writing(
    model: SparcleForTextToSpeech, tokenizer: SparcleTokenizer, texts: Sequence[str], language: str
) -> SparcleTokenizer:
    """English does without its rare accents. Any other language keeps every letter."""
    was_english, config = is_english(tokenizer.language), model.config
    keeps_its_own = language == "auto" and not was_english
    corpus = SparcleTokenizer.from_texts(texts, tokenizer.language if keeps_its_own else language)
    config.is_english = is_english(corpus.language)
    new = "".join(letter for letter in corpus.letters if letter not in tokenizer.letters)
    if new and not (config.is_english and was_english):
        model.text_encoder.add_letters(new)
    dotless_i = corpus.dotless_i or (tokenizer.dotless_i and not config.is_english)
    letters, taught = config.letters + config.extra_letters, None
    if reads_ipa := tokenizer.writing.reads_ipa:  # It knows many scripts, and the voice but one.
        scripts = {*map(_script, corpus.letters + (tokenizer.taught or "") * (not was_english))}
        in_use = (each for each in letters if _script(each) in scripts and not each.islower())
        taught = ENGLISH_LETTERS if config.is_english else "".join(in_use)
    config.uses_dictionary = config.is_english and reads_ipa
    if (sparcle := model.text_encoder.sparcle) and not keeps_its_own:
        knows_english = config.is_english and "en" in sparcle.config.languages
        config.language_id = sparcle.language_id("en") if knows_english else 0
    return SparcleTokenizer(letters, corpus.language, dotless_i, taught)


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _load(name: str) -> SparcleForTextToSpeech:
    return load_model("text-to-speech", None if name == DEFAULT else name)


def _trained(design: Design) -> tuple[SparcleForTextToSpeech, SparcleTokenizer]:
    source = _load(design.start_from or DEFAULT)
    config = source.config
    fixed = {
        "backend": config.backend,
        "text_encoder": config.text_encoder,
        "timbre": config.use_timbre,
    }
    for name, value in fixed.items():
        if getattr(design, name) not in (None, value):
            raise PhonoscopeError(
                f"{design.start_from} was trained with {name.replace('_', ' ')} {value}, which "
                "adapting cannot change. Leave out that option, or --from."
            )
    config.intones, config.shortest_symbol = True, 0
    config.scores, config.pace, config.license = {}, 1.0, binding_license([config])
    return source, SparcleTokenizer.from_pretrained(str(source.name_or_path))


def _fresh(design: Design, texts: Sequence[str]) -> tuple[SparcleForTextToSpeech, SparcleTokenizer]:
    config = SparcleTtsConfig(
        backend=design.backend or BACKENDS[0],
        text_encoder=design.text_encoder or TEXT_ENCODERS[0],
        use_timbre=design.timbre is not False,
    )
    sources: list[CheckpointConfig] = []
    if config.text_encoder == "sparcle":
        sparcle, tokenizer = _load_sparcle(design.sparcle or bundled("sparcle"))
        config.sparcle = sparcle.config.to_diff_dict()
        sources.append(sparcle.config)
    else:
        tokenizer = SparcleTokenizer.from_texts(texts, design.language)
        if is_english(tokenizer.language):  # A small corpus may lack a Q or a Z.
            tokenizer = SparcleTokenizer("".join(sorted({*tokenizer.letters, *config.letters})))
    config.letters = tokenizer.letters

    vocoder = None
    if design.vocoder == NEW:
        config.unit_backbone = design.unit_backbone or config.unit_backbone
        config.unit_layer = design.unit_layer or config.unit_layer
    elif config.backend == "parrot":
        vocoder = _load(design.vocoder or DEFAULT)
        if not isinstance(vocoder.backend, Parrot):
            raise PhonoscopeError(
                f"{design.vocoder} is a VITS model, so it has no vocoder to lend."
            )
        config.update({name: getattr(vocoder.config, name) for name in VOCODER_FIELDS})
        sources.append(vocoder.config)
    config.training_data = list(dict.fromkeys(n for each in sources for n in each.training_data))
    config.license = binding_license(sources)

    model = SparcleForTextToSpeech(config)
    if model.text_encoder.sparcle:
        model.text_encoder.sparcle.load_state_dict(sparcle.state_dict())
    if vocoder:
        for name in ("codebook", "unit_decoder"):
            weights = vocoder.backend.get_submodule(name).state_dict()
            model.backend.get_submodule(name).load_state_dict(weights)
    return model, tokenizer


def _load_sparcle(name: str) -> tuple[SparcleModel, SparcleTokenizer]:
    try:
        kind = SparcleModel.config_class.get_config_dict(name)[0].get("model_type")
        if kind != "sparcle":
            raise PhonoscopeError(f"it is {f'a {kind} model' if kind else 'not a model folder'}.")
        return load_with_head(name), SparcleTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise PhonoscopeError(f"Cannot load {name} as a SPARCLE encoder: {error}") from error


def set_voices(
    model: SparcleForTextToSpeech, analyses: Sequence[AnalyzedUtterance]
) -> dict[str, Tensor]:
    """Replace the model's voices by those of `analyses`, the speaker heard longest first."""
    by_speaker = defaultdict(list)
    for analyzed in analyses:
        by_speaker[analyzed.utterance.speaker].append(analyzed)
    voices = {}
    for name in sorted(by_speaker, key=lambda name: -sum(t.seconds for t in by_speaker[name])):
        voices[name] = measure_profile(
            [t.frames for t in _spread(by_speaker[name], UTTERANCES_FOR_PROFILE)]
        )
        if encoder := model.timbre_encoder:
            heard = _spread(by_speaker[name], UTTERANCES_FOR_TIMBRE)
            timbre = average_timbre(
                [encoder(load_audio(analyzed.utterance.path)) for analyzed in heard]
            )
            voices[name] = torch.cat([voices[name], torch.from_numpy(timbre)])
    model.config.voices = list(voices)
    model.voice_vectors = torch.stack([*voices.values()])
    return voices


def _spread(analyses: Sequence[AnalyzedUtterance], most: int) -> Sequence[AnalyzedUtterance]:
    return analyses[:: -(-len(analyses) // most)]
