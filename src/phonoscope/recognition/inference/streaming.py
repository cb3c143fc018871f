"""Recordings in, frame scores out, with reading and computing overlapped and memory kept flat."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from phonoscope.audio import SAMPLE_RATE, Recording, Samples, Seconds
from phonoscope.errors import PhonoscopeError
from phonoscope.recognition.clock import FRAME_SECONDS
from phonoscope.recognition.frame_scores import FrameScores, Outputs, Stitcher
from phonoscope.recognition.inference.network import Network
from phonoscope.recognition.inference.window_queue import WindowQueue
from phonoscope.recognition.inference.windows import windows

# Frames in a window, and frames dropped on each side of a seam. Learned heads are trained on
# such windows; the paper's method sees a whole utterance.
WINDOWS = {"learned": (320, 20), "paper": (1000, 75)}
GPU_BATCH_SIZE = 256
GPU_READERS = 4
SECONDS_AHEAD_PER_WINDOW = 10

Progress = Callable[[Seconds], object]
Reading = tuple[Stitcher, deque[tuple[Future[Outputs], slice]]]  # and the windows still running


class Inference:
    """A network, run over the windows that suit its method."""

    def __init__(self, network: Network, method: str) -> None:
        self.network = network
        self.frames, self.margin = WINDOWS[method]

    def __call__(
        self,
        recordings: Iterable[Recording | PhonoscopeError],
        *,
        batch_size: int | None = None,
        progress: Progress | None = None,
        for_assessing: bool = False,
    ) -> Generator[FrameScores | PhonoscopeError, None, None]:
        """Scores for each recording, in order. Errors, given or found, take their input's place.

        `progress` is told each finished window's seconds, perhaps from another thread.
        """
        size = (batch_size or GPU_BATCH_SIZE) if self.network.batches else 1
        queue = WindowQueue(self.network, size)
        readers = ThreadPoolExecutor(GPU_READERS if self.network.batches else self.network.threads)
        started: deque[tuple[Recording, Future[Reading]] | PhonoscopeError] = deque()
        ahead = 0.0

        def finish_oldest() -> FrameScores | PhonoscopeError:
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
            return stitcher.joined(recording.name, recording.duration)

        try:
            for recording in recordings:
                if isinstance(recording, PhonoscopeError):
                    started.append(recording)
                    continue
                stitcher = Stitcher(for_assessing=for_assessing)
                started.append(
                    (recording, readers.submit(self._read, recording, stitcher, queue, progress))
                )
                ahead += recording.duration
                while started and ahead > queue.capacity * SECONDS_AHEAD_PER_WINDOW:
                    yield finish_oldest()
            while started:
                yield finish_oldest()
        finally:
            queue.close()
            readers.shutdown(cancel_futures=True)

    def window(self, samples: Samples) -> FrameScores:
        """Scores for audio no longer than a window, in this thread."""
        (whole,) = windows([samples], frames=self.frames, margin=self.margin)
        return FrameScores(
            "Live audio", len(samples) / SAMPLE_RATE, **self.network([whole.samples])[0]
        )

    def _read(
        self,
        recording: Recording,
        stitcher: Stitcher,
        queue: WindowQueue,
        progress: Progress | None,
    ) -> Reading:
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
