"""The error that users can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class PhonoscopeError(ValueError):
    """Bad input. The message names the file or value and the cause, and reads well on its own."""


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Start the message of any error in the block with the file that it is about."""
    try:
        yield
    except PhonoscopeError as error:
        raise type(error)(f"{name}: {error}") from error
