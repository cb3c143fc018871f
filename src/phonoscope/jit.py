"""Compiling an inner loop."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    try:
        return njit(cache=True, nogil=True)(function)
    except RuntimeError:  # neither the installation nor the home folder can hold a cache
        return njit(nogil=True)(function)
