"""A recogniser straight from a checkpoint's folder, where its graph is already made."""

import json
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from phonoscope.recognition.inference.graphs import (
    GRAPH_FILE,
    WEIGHTS_FILE,
    checkpoint_fingerprint,
    find_graph,
)
from phonoscope.recognition.inference.network import OnnxNetwork
from phonoscope.recognition.recognizer import Recognizer
from phonoscope.recognition.settings import LATEST_FORMAT_VERSION, SEARCH_MODULES, Settings


def open_recognizer(folder: Path) -> Recognizer | None:
    """None if the checkpoint needs torch, whether to export it, to run it or to find its fault."""
    try:
        config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"] != "spam" or config["format_version"] > LATEST_FORMAT_VERSION:
            return None
        graph = find_graph(folder / GRAPH_FILE, checkpoint_fingerprint(folder, config))
        with safe_open(folder / WEIGHTS_FILE, "numpy") as file:
            weights = {
                name: file.get_tensor(name).astype(np.float32)
                for name in file.keys()  # noqa: SIM118
                if name.startswith(SEARCH_MODULES)
            }
        settings = Settings.from_config(config, weights)
    except (OSError, ValueError, KeyError, TypeError, SafetensorError):
        return None
    return Recognizer(OnnxNetwork(graph), settings) if graph else None
