"""The torch model as an int8 ONNX graph."""

import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from phonoscope.audio import SAMPLE_RATE
from phonoscope.files import atomic_file
from phonoscope.recognition.inference import graphs
from phonoscope.recognition.inference.network import INPUT

if TYPE_CHECKING:
    from phonoscope.spam.modeling_spam import SpamForPhoneSegmentation as Model

# Power spans too wide a range for 8 bits, and the rest are too small to gain from it.
KEPT_IN_FLOAT = (
    "/spectrogram/",
    "/activation_map/",
    "/boundary/",
    "/read_spectrogram/",
    "/pitch/",
    "/read_pitch/",
)


def graph_of(model: "Model") -> bytes:
    """From the model's checkpoint or the cache, if its weights are still those, or else anew."""
    key = weights_key(model, model.state_dict())
    if (graph := graphs.find_graph(model.graph_file, key)) is None:
        graphs.cache_graph(graph := _stamped(export(model), key), key)
    return graph


def weights_key(model: "Model", state: Mapping[str, Tensor]) -> str:
    """A fingerprint of some of the model's weights."""
    weights = (
        state[name].to("cpu", torch.float32).contiguous().numpy().data for name in sorted(state)
    )
    return graphs.fingerprint(vars(model.config), weights)


def save_graph(model: "Model", folder: Path) -> None:
    """Beside the weights that `model` has just saved."""
    with atomic_file(folder / graphs.GRAPH_FILE, overwrite=True) as temporary:
        temporary.write_bytes(_graph_for(model, folder)[0])


def cache_graph(model: "Model", folder: Path) -> None:
    """For the checkpoint that `model` was just loaded from, which lacks one."""
    graphs.cache_graph(*_graph_for(model, folder))


def export(model: "Model") -> bytes:
    import onnx
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.quantization.quant_utils import add_pre_process_metadata

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        plain, quantized = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        exported, silence = _Exported(model).eval(), torch.zeros(1, SAMPLE_RATE)
        torch.onnx.export(
            exported,
            (silence,),
            plain,
            input_names=[INPUT],
            output_names=list(exported.model(silence)),
            dynamic_axes={INPUT: {1: "samples"}},
            opset_version=20,
            dynamo=False,  # the newer exporter takes ten times as long
        )
        graph = onnx.load(plain)
        add_pre_process_metadata(graph)  # the session optimises it; this spares users a warning
        kept = [n.name for n in graph.graph.node if any(part in n.name for part in KEPT_IN_FLOAT)]
        quantize_dynamic(
            graph, quantized, ["MatMul"], per_channel=True, reduce_range=True, nodes_to_exclude=kept
        )
        return quantized.read_bytes()


class _Exported(nn.Module):
    def __init__(self, model: "Model") -> None:
        super().__init__()
        self.model = model.merged().cpu().float()

    def forward(self, samples: Tensor) -> tuple[Tensor, ...]:
        return self.model(samples).to_tuple()


def _graph_for(model: "Model", folder: Path) -> tuple[bytes, str]:
    key = graphs.checkpoint_fingerprint(folder, vars(model.config))
    return _stamped(graph_of(model), key), key


def _stamped(graph: bytes, key: str) -> bytes:
    """Protocol buffers merge when joined, so a stamp is one more entry of the graph's metadata."""
    from onnx import ModelProto, StringStringEntryProto

    if graphs.is_stamped(graph, key):
        return graph
    stamp = StringStringEntryProto(key=f"phonoscope.{key}", value=" " * graphs.CHECKSUM_SIZE)
    joined = graph + ModelProto(metadata_props=[stamp]).SerializeToString()
    return joined[: -graphs.CHECKSUM_SIZE] + graphs.checksum(joined)
