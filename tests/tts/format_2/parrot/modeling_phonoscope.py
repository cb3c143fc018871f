from phonoscope import SparcleForTextToSpeech, SparcleTtsConfig  # noqa: F401
