"""Redraw the manual's picture with the bundled model: python recipes/picture.py"""

from pathlib import Path

from transformers import pipeline

from phonoscope.examples import SENTENCE
from phonoscope.plot import save_plot

result = pipeline("phone-recognition")(SENTENCE, return_activations=True)
save_plot(Path(__file__).parents[1] / "docs/images/sentence.png", SENTENCE, result, overwrite=True)
