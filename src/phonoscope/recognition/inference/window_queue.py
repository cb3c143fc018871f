"""Workers that run windows through a model as they arrive."""

import math
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

from phonoscope.audio import Samples
from phonoscope.recognition.frame_scores import Outputs
from phonoscope.recognition.inference.network import Network


class WindowQueue:
    """Windows from any recording. A free worker takes those waiting, in batches of like length."""

    def __init__(self, network: Network, batch_size: int) -> None:
        self.network, self.batch_size = network, batch_size
        self.taken_at_once = 2 * batch_size if network.batches else 1
        self.capacity = 2 * self.taken_at_once * network.threads
        self.waiting: deque[tuple[Samples, Future[Outputs]]] = deque()
        self.lock = threading.Lock()
        self.workers = ThreadPoolExecutor(network.threads)

    def submit(self, samples: Samples) -> Future[Outputs]:
        future: Future[Outputs] = Future()
        with self.lock:
            self.workers.submit(self._work)  # raises once closed, which stops the reader
            self.waiting.append((samples, future))
        return future

    def close(self) -> None:
        with self.lock:
            self.workers.shutdown(wait=False, cancel_futures=True)
            while self.waiting:
                self.waiting.pop()[1].cancel()
        self.workers.shutdown()

    def _work(self) -> None:
        with self.lock:
            count = min(len(self.waiting), self.taken_at_once)
            taken = [self.waiting.popleft() for _ in range(count)]
        taken.sort(key=lambda item: len(item[0]))
        for number in range(math.ceil(count / self.batch_size)):
            batch = taken[number * self.batch_size : (number + 1) * self.batch_size]
            try:
                results = self.network([samples for samples, _ in batch])
            except Exception as error:
                for _, future in batch:
                    future.set_exception(error)
            else:
                for (_, future), result in zip(batch, results, strict=True):
                    future.set_result(result)
