from phonoscope import SparcleConfig, SparcleModel  # noqa: F401
