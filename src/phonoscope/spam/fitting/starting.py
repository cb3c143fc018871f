"""Models ready for training: new ones fitted in closed form, and earlier ones given new phones."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import torch

from phonoscope.backbone import load_backbone
from phonoscope.phonology import segments
from phonoscope.spam.clips import Clip, phones_of
from phonoscope.spam.configuration_spam import SpamConfig
from phonoscope.spam.modeling_spam import SpamForPhoneSegmentation
from phonoscope.spam.paper import closed_form
from phonoscope.spam.phone_vectors import PhoneVectors
from phonoscope.training import start_accelerator

CLIPS_FOR_A_START = 300  # learned heads go on to train the map, so it need only be near
SEGMENT_SIZE = 128


def new_model(
    clips: Sequence[Clip], *, progress: Callable[[], object] | None = None, **settings: Any
) -> SpamForPhoneSegmentation:
    """With `method="paper"` it is finished. `settings` are those of `SpamConfig`."""
    config = SpamConfig(**settings)
    is_paper = config.method == "paper"
    config.local_level = not is_paper
    config.segment_size = settings.get("segment_size", 0 if is_paper else SEGMENT_SIZE)
    backbone = load_backbone(config.backbone, config.layer, config.backbone_revision)
    backbone.to(start_accelerator().device)
    parts = []
    for clip in clips if is_paper else clips[:: max(1, len(clips) // CLIPS_FOR_A_START)]:
        parts.append(closed_form.read_midpoints(backbone, clip, split_stops=is_paper))
        if progress:
            progress()
    midpoints = closed_form.join(parts)
    activation_map = closed_form.fit_activation_map(midpoints)

    config.backbone_revision, config.hidden_size = backbone.revision, backbone.hidden_size
    config.channels = activation_map.channels
    config.phones = config.phones or [
        phone for phone in phones_of(clips) if not is_paper or len(segments(phone)) == 1
    ]
    model = SpamForPhoneSegmentation(config)
    model.backbone = backbone
    with torch.no_grad():
        model.activation_map.weight.copy_(torch.from_numpy(activation_map.weight))
        model.activation_map.bias.copy_(torch.from_numpy(activation_map.bias))
        if is_paper:
            previous = closed_form.fit_previous_map(midpoints, activation_map)
            model.heads.previous.weight.copy_(torch.from_numpy(previous))
    if model.adapters:
        model.adapters.clear()
    return model.to(start_accelerator().device).eval()


def with_phones(model: SpamForPhoneSegmentation, phones: Sequence[str]) -> SpamForPhoneSegmentation:
    """A copy that also has `phones`, each starting from the vector that its features give it."""
    twin = copy.deepcopy(model)
    twin.config.phones = sorted({*model.config.phones, *phones})
    vectors = PhoneVectors(twin.config.phones, twin.config.embedding_size).to(model.device)
    vectors.take_over(model.heads.phone_vectors)
    twin.heads.phone_vectors = vectors
    return twin
