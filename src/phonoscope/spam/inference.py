"""A recogniser for a torch model: on its ONNX graph where that is quickest, or else on itself."""

import torch

from phonoscope.recognition.inference.network import Network, OnnxNetwork
from phonoscope.recognition.recognizer import Recognizer
from phonoscope.recognition.request import Options
from phonoscope.spam.export import graph_of
from phonoscope.spam.modeling_spam import SpamForPhoneSegmentation
from phonoscope.spam.torch_network import TorchNetwork


def recognizer_for(
    model: SpamForPhoneSegmentation, *, tuned: bool = True, options: Options | None = None
) -> Recognizer:
    """A snapshot of the model. `tuned` is int8 on a CPU and float16 on a GPU."""
    network: Network
    if tuned and model.is_exportable and model.device.type == "cpu":
        network = OnnxNetwork(graph_of(model), threads=torch.get_num_threads())
    else:
        network = TorchNetwork(model, tuned=tuned)
    return Recognizer(network, model.search_settings(), options)
