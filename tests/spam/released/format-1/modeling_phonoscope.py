from phonoscope import SpamConfig, SpamForPhoneSegmentation  # noqa: F401
