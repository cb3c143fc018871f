"""A voice as one ONNX graph, from symbols to samples."""

import copy
import io
import json
import shutil
import warnings
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from phonoscope.errors import PhonoscopeError
from phonoscope.files import PathLike, atomic_file, atomic_folder, refuse_existing
from phonoscope.loading import load_pipeline
from phonoscope.synthesis import voice
from phonoscope.tts.modeling_tts import SparcleForTextToSpeech

EXAMPLE_FILE = "speak.py"


def export_voice(model: PathLike | None, output: PathLike, *, overwrite: bool = False) -> None:
    """A folder that speaks without torch: the graph, its settings, and an example program."""
    refuse_existing(output, overwrite=overwrite)
    if Path(output, "config.json").exists():
        raise PhonoscopeError(f"{output} is a model's folder. Export to another.")
    pipe = load_pipeline("text-to-speech", model, device="cpu")
    config, vectors = pipe.model.config, pipe.model.voice_vectors.numpy()
    if config.backend != "parrot":
        raise PhonoscopeError(f"{model} is a VITS model. Only the parrot back end is exported.")
    settings = voice.settings_of(vars(config), vars(pipe.tokenizer), vectors)
    settings["symbols"] = pipe.model.text_encoder.reader.ids
    settings |= {"license": config.license, "training_data": config.training_data}
    with atomic_folder(output, overwrite=overwrite) as folder:
        (folder / voice.GRAPH_FILE).write_bytes(_stamped(_traced(pipe.model), {}))
        (folder / voice.SETTINGS_FILE).write_text(json.dumps(settings), encoding="utf-8")
        example = files("phonoscope.synthesis") / "example.py"
        (folder / EXAMPLE_FILE).write_bytes(example.read_bytes())
        if (card := Path(pipe.model.name_or_path, "README.md")).is_file():
            shutil.copyfile(card, folder / card.name)


def save_graph(model: SparcleForTextToSpeech, folder: Path) -> None:
    """A graph without weights, beside the checkpoint that `model` has just saved."""
    if model.config.backend != "parrot":
        return
    graph, saved = _traced(model), model.state_dict().keys()
    for weight in graph.graph.initializer:
        if weight.name in saved:
            weight.ClearField("raw_data")
            weight.data_location = onnx.TensorProto.EXTERNAL
            weight.external_data.add(key="location", value=voice.placeholder(weight.name).decode())
    config = json.loads((folder / "config.json").read_bytes())
    with atomic_file(folder / voice.GRAPH_FILE, overwrite=True) as temporary:
        temporary.write_bytes(_stamped(graph, config))


class _Exported(nn.Module):
    """The model's parts, under the names that they are saved with."""

    def __init__(self, model: SparcleForTextToSpeech) -> None:
        super().__init__()
        self.text_encoder, self.backend = model.text_encoder, model.backend

    def forward(self, *inputs: Tensor) -> Tensor:
        return SparcleForTextToSpeech.speak(self, *inputs)  # type: ignore[arg-type]


def _traced(model: SparcleForTextToSpeech) -> onnx.ModelProto:
    model = copy.deepcopy(model).cpu().float().eval()
    ids, gaps = torch.tensor([[1, 12, 13, 1, 14, 1], [2, 0, 0, 1, 0, 2]])
    inputs = (
        ids,
        gaps,
        torch.zeros(6),
        torch.tensor(0.0),
        model.voice_vectors[0],
        torch.tensor(1.0),
    )
    lengths = {name: {0: "symbols"} for name in voice.INPUTS[:3]} | {"audio": {0: "samples"}}
    with io.BytesIO() as file, warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            _Exported(model).eval(),
            inputs,
            file,  # type: ignore[arg-type]
            input_names=list(voice.INPUTS),
            output_names=["audio"],
            dynamic_axes=lengths,
            opset_version=20,
            do_constant_folding=False,  # so that weights keep their names
            keep_initializers_as_inputs=True,  # so that equal weights are not merged
            dynamo=False,
        )
        graph = onnx.load_from_string(file.getvalue())
    del graph.graph.input[len(inputs) :]
    return graph


def _stamped(graph: onnx.ModelProto, config: Mapping[str, Any]) -> bytes:
    """Protocol buffers merge when joined, so the checksum is one more entry of the metadata."""
    stamp = onnx.StringStringEntryProto(key="checksum", value=" " * voice.CHECKSUM_SIZE)
    data = graph.SerializeToString() + onnx.ModelProto(metadata_props=[stamp]).SerializeToString()
    return data[: -voice.CHECKSUM_SIZE] + voice.checksum(data, config)
