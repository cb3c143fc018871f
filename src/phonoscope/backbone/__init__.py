"""A frozen speech encoder cut at a layer, and the cache of what is extracted with it."""

from phonoscope.backbone.encoders import Backbone
from phonoscope.backbone.loading import build_backbone, load_backbone

__all__ = ["Backbone", "build_backbone", "load_backbone"]
