"""Timed IPA phones from speech, and speech from characters."""

import os
from importlib import import_module
from typing import Any

from phonoscope.errors import PhonoscopeError
from phonoscope.files import bundled
from phonoscope.registration import register_with_transformers

# ONNX Runtime reads this as it is imported. Otherwise it stores a device id and reports its use.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
register_with_transformers()

# Each name's module is imported on first use, so that recognition alone never pays for torch.
_MODULES = {
    "SpamConfig": "spam",
    "SpamForPhoneSegmentation": "spam",
    "SpamProcessor": "spam",
    "SparcleConfig": "sparcle",
    "SparcleModel": "sparcle",
    "SparcleTokenizer": "sparcle",
    "SparcleForTextToSpeech": "tts",
    "SparcleTtsConfig": "tts",
    "fit": "spam.fitting",
    "measure": "measuring",
    "load_recognizer": "loading",
    "load_voice": "synthesis.loading",
    "load_timit": "corpora.labelled",
    "load_textgrids": "corpora.labelled",
    "load_labelled": "corpora.labelled",
    "load_transcripts": "corpora.untimed",
    "load_vctk": "corpora.vctk",
    "load_librispeech": "corpora.librispeech",
    "RValue": "metrics.evaluate_metrics",
    "Pfer": "metrics.evaluate_metrics",
}

__all__ = ["PhonoscopeError", "bundled"]
__all__.extend(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_MODULES])
