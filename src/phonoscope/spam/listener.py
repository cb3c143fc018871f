"""Recordings in, evidence out, with reading and computing overlapped and memory kept flat."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from phonoscope.audio import Recording, Seconds
from phonoscope.backbone import FRAME_SECONDS
from phonoscope.backbone.encoders import WhisperBackbone
from phonoscope.backbone.windows import windows
from phonoscope.errors import PhonoscopeError
from phonoscope.spam.evidence import Evidence, Outputs, Stitcher
from phonoscope.spam.modeling_spam import SpamForPhoneSegmentation
from phonoscope.spam.torch_runner import TorchRunner
from phonoscope.spam.window_queue import Runner, WindowQueue

# Frames in a window, and frames dropped on each side of a seam. Learned heads are trained on
# such windows; the paper's method sees a whole utterance.
WINDOWS = {"learned": (320, 20), "paper": (1000, 75)}
MOST_EXPORTED_PARAMETERS = 400_000_000  # an ONNX file holds 2 GB
GPU_BATCH_SIZE = 256
GPU_READERS = 4
SECONDS_AHEAD_PER_WINDOW = 10

Progress = Callable[[Seconds], object]
Reading = tuple[Stitcher, deque[tuple[Future[Outputs], slice]]]  # and the windows still running


class Listener:
    """A snapshot of a model, ready to run. `tuned` is int8 on a CPU and float16 on a GPU."""

    def __init__(self, model: SpamForPhoneSegmentation, *, tuned: bool = True) -> None:
        self.frames, self.margin = WINDOWS[model.config.method]
        exportable = (
            model.config.method == "learned"
            and isinstance(model.backbone, WhisperBackbone)
            and model.num_parameters() < MOST_EXPORTED_PARAMETERS
        )
        self.runner: Runner
        if tuned and exportable and model.device.type == "cpu":
            from phonoscope.spam.onnx_runner import OnnxRunner

            self.runner = OnnxRunner(model)
        else:
            self.runner = TorchRunner(model, tuned=tuned)

    def hear(
        self,
        recordings: Iterable[Recording | PhonoscopeError],
        *,
        batch_size: int | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Evidence | PhonoscopeError]:
        """Evidence for each recording, in order. Errors, given or found, take their input's place.

        `progress` is told each finished window's seconds, perhaps from another thread.
        """
        size = (batch_size or GPU_BATCH_SIZE) if self.runner.batches else 1
        queue = WindowQueue(self.runner, size)
        readers = ThreadPoolExecutor(GPU_READERS if self.runner.batches else self.runner.threads)
        started: deque[tuple[Recording, Future[Reading]] | PhonoscopeError] = deque()
        ahead = 0.0

        def finish_oldest() -> Evidence | PhonoscopeError:
            nonlocal ahead
            if isinstance(oldest := started.popleft(), PhonoscopeError):
                return oldest
            recording, reading = oldest
            ahead -= recording.duration
            try:
                stitcher, running = reading.result()
            except PhonoscopeError as error:
                return error
            for future, kept in running:
                _stitch(stitcher, future, kept, progress)
            return stitcher.evidence(recording.name, recording.duration)

        try:
            for recording in recordings:
                if isinstance(recording, PhonoscopeError):
                    started.append(recording)
                    continue
                started.append((recording, readers.submit(self._read, recording, queue, progress)))
                ahead += recording.duration
                while started and ahead > queue.capacity * SECONDS_AHEAD_PER_WINDOW:
                    yield finish_oldest()
            while started:
                yield finish_oldest()
        finally:
            queue.close()
            readers.shutdown(cancel_futures=True)

    def _read(self, recording: Recording, queue: WindowQueue, progress: Progress | None) -> Reading:
        stitcher = Stitcher()
        running: deque[tuple[Future[Outputs], slice]] = deque()
        for window in windows(recording.blocks(), frames=self.frames, margin=self.margin):
            if len(running) >= queue.capacity:
                _stitch(stitcher, *running.popleft(), progress)
            running.append((queue.submit(window.samples), window.kept))
        return stitcher, running


def _stitch(
    stitcher: Stitcher, future: Future[Outputs], kept: slice, progress: Progress | None
) -> None:
    stitcher.add(future.result(), kept)
    if progress:
        progress((kept.stop - kept.start) * FRAME_SECONDS)
