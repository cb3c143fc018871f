"""SPAM: timed phones read off a speech encoder's phonological activations."""

import logging

from transformers import AutoConfig, AutoModel, AutoProcessor
from transformers.pipelines import PIPELINE_REGISTRY

from phonoscope.files import BUNDLED
from phonoscope.spam.configuration_spam import SpamConfig
from phonoscope.spam.modeling_spam import SpamForPhoneSegmentation
from phonoscope.spam.pipeline import PhoneRecognitionPipeline
from phonoscope.spam.processing_spam import SpamProcessor

__all__ = ["PhoneRecognitionPipeline", "SpamConfig", "SpamForPhoneSegmentation", "SpamProcessor"]

AutoConfig.register(SpamConfig.model_type, SpamConfig)
AutoModel.register(SpamConfig, SpamForPhoneSegmentation)
AutoProcessor.register(SpamConfig, SpamProcessor)
PIPELINE_REGISTRY.register_pipeline(
    "phone-recognition",
    pipeline_class=PhoneRecognitionPipeline,
    pt_model=AutoModel,
    default={"model": (str(BUNDLED / "spam"), None)},
    type="audio",
)
# The stock warning, that a default model may change unannounced, is untrue of a bundled one.
logging.getLogger("transformers.pipelines").addFilter(
    lambda record: f"defaulted to {BUNDLED}" not in record.getMessage()
)
# With this attribute a saved pipeline holds a copy of our source, and demands trust_remote_code.
del PhoneRecognitionPipeline._registered_impl  # type: ignore[attr-defined]
