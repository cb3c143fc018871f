"""Running windows through the model in torch: as it is on a CPU, in half precision on a GPU."""

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from phonoscope.audio import Samples
from phonoscope.recognition.clock import FRAME_SAMPLES
from phonoscope.recognition.frame_scores import Outputs, keep_frames
from phonoscope.spam.modeling_spam import SpamForPhoneSegmentation

# Not cuDNN's, which plans anew for each length.
ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class TorchNetwork:
    def __init__(self, model: SpamForPhoneSegmentation, *, tuned: bool) -> None:
        self.device = model.device
        # On a CPU, batches gain little and would change the last bits of a result.
        self.batches = self.device.type != "cpu"
        self.threads = 1
        halved = tuned and self.batches and model.config.method == "learned"
        self.model = model.merged().to(torch.float16 if halved else torch.float32)

    @torch.inference_mode()
    def __call__(self, windows: list[Samples]) -> list[Outputs]:
        sizes = [len(window) for window in windows]
        padded = np.zeros((len(windows), max(sizes)), np.float32)
        for row, window in zip(padded, windows, strict=True):
            row[: len(window)] = window
        lengths = None if min(sizes) == max(sizes) else torch.tensor(sizes, device=self.device)
        with sdpa_kernel(ATTENTION):
            output = self.model(torch.from_numpy(padded).to(self.device), lengths=lengths)
        arrays = {name: tensor.float().cpu().numpy() for name, tensor in output.items()}
        return [
            keep_frames({name: each[row] for name, each in arrays.items()}, slice(0, frames))
            for row, frames in enumerate(size // FRAME_SAMPLES for size in sizes)
        ]
