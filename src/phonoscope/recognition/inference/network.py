"""The interface to a network, and the ONNX Runtime session that is the usual one."""

import os
from typing import Protocol

from phonoscope.audio import Samples
from phonoscope.recognition.frame_scores import Outputs

INPUT = "samples"


class Network(Protocol):
    """
    Attributes:
        batches: Whether it gains from being given several windows at once.
        threads: How many calls may usefully run at the same time.
    """

    batches: bool
    threads: int

    def __call__(self, windows: list[Samples]) -> list[Outputs]: ...


class OnnxNetwork:
    """Each window runs alone on one core, so neither batching nor threads change a result."""

    batches = False

    def __init__(self, graph: bytes, *, threads: int | None = None) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # in case the program imported it before us
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would plan anew for each length
        self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._names = [output.name for output in self.session.get_outputs()]
        self.threads = threads or _usable_cores()

    def __call__(self, windows: list[Samples]) -> list[Outputs]:
        results = (self.session.run(None, {INPUT: window[None]}) for window in windows)
        return [
            {name: batch[0] for name, batch in zip(self._names, result, strict=True)}
            for result in results
        ]


def _usable_cores() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (int(asked) if asked.isdecimal() else 0) or allowed or 1
