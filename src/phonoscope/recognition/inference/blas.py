"""Keeping NumPy to one thread. Its idle ones spin, on the cores that the network needs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_LOCK = threading.RLock()  # so that the program's own setting is what comes back


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _LOCK, _controller().limit(limits=1, user_api="blas"):
        yield


_controller = cache(ThreadpoolController)
