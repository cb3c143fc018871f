"""Finding an encoder on the Hub or on disk, and cutting it at a layer."""

import math
from pathlib import Path
from typing import Any

import torch
from torch import nn
from transformers import AutoConfig, AutoFeatureExtractor, PreTrainedConfig
from transformers.models.auto.modeling_auto import MODEL_MAPPING
from transformers.utils.hub import cached_file, extract_commit_hash

from phonoscope.backbone.encoders import Backbone, WaveformBackbone, WhisperBackbone
from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.clock import FRAME_SAMPLES

MODEL_TYPES = ("hubert", "wav2vec2", "wavlm", "whisper")


def load_backbone(
    name: str | Path, layer: int, revision: str | None = None, **hub_options: Any
) -> Backbone:
    """The first `layer` layers of an encoder, given by Hub id or folder.

    Only the last layer is read after the encoder's final LayerNorm, as its own users read it.
    """
    options = {"revision": revision, **hub_options}
    try:
        config_file = cached_file(name, "config.json", **options)
        options["revision"] = extract_commit_hash(config_file, None) or revision
        config = AutoConfig.from_pretrained(name, **options)
        _cut(config, str(name), layer)
        if config.model_type != "whisper":
            extractor = AutoFeatureExtractor.from_pretrained(name, **options)
            config.normalize_waveform = extractor.do_normalize
        encoder = _ignoring_leftovers(_encoder_class(config)).from_pretrained(
            name,
            config=config,
            dtype=torch.float32,
            key_mapping={r"^(model\.)?encoder\.": ""} if config.model_type == "whisper" else None,
            **options,
        )
    except PhonoscopeError:
        raise
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise PhonoscopeError(f"Cannot load the backbone {str(name)!r}: {reason}") from error
    encoder.__class__ = type(encoder).__base__  # which, unlike ours, can be pickled
    return _wrap(encoder, options["revision"])


def build_backbone(settings: dict[str, Any]) -> Backbone:
    """A backbone without weights, from the `encoder.config.to_dict()` of a loaded one."""
    config = AutoConfig.for_model(**settings)
    return _wrap(_encoder_class(config)(config), None)


def _cut(config: PreTrainedConfig, name: str, layer: int) -> None:
    if config.model_type not in MODEL_TYPES:
        raise PhonoscopeError(
            f"{name} is a {config.model_type} model; a backbone is one of {', '.join(MODEL_TYPES)}"
        )
    if math.prod(getattr(config, "conv_stride", [FRAME_SAMPLES])) != FRAME_SAMPLES:
        raise PhonoscopeError(f"{name} does not have frames of {FRAME_SAMPLES} samples")
    if not 1 <= layer <= config.num_hidden_layers:
        raise PhonoscopeError(f"{name} has layers 1 to {config.num_hidden_layers}, not {layer}")
    config.keeps_final_norm = layer == config.num_hidden_layers
    config.num_hidden_layers = layer
    config.mask_time_prob = config.mask_feature_prob = 0.0


def _encoder_class(config: PreTrainedConfig) -> Any:
    if config.model_type == "whisper":
        from transformers.models.whisper.modeling_whisper import WhisperEncoder

        return WhisperEncoder
    return MODEL_MAPPING[type(config)]


def _ignoring_leftovers(base: Any) -> Any:
    """The class, told to expect the weights that the cut leaves over, and so not to list them."""
    settings = {"_keys_to_ignore_on_load_unexpected": ["."], "__module__": base.__module__}
    return type(base.__name__, (base,), settings)


def _wrap(encoder: Any, revision: str | None) -> Backbone:
    config = encoder.config
    if config.model_type == "whisper":
        if not config.keeps_final_norm:
            encoder.layer_norm = nn.Identity()
        return WhisperBackbone(encoder, revision)
    if config.do_stable_layer_norm and not config.keeps_final_norm:
        encoder.encoder.layer_norm = nn.Identity()
    return WaveformBackbone(encoder, revision)
