"""What a back end is: the part that turns encoded text into sound."""

from typing import NamedTuple

from torch import Tensor, nn


class Delivery(NamedTuple):
    """`rise` and `emphasis` are a `Phrase`'s. At a `speed` of 2 it takes half the time."""

    rise: Tensor
    emphasis: Tensor
    speed: Tensor


class Backend(nn.Module):
    """Built from a `SparcleTtsConfig`."""

    def synthesize(self, vectors: Tensor, profile: Tensor, delivery: Delivery) -> Tensor:
        """`[samples]` of one sentence.

        Args:
            vectors: `[1, symbols, hidden_size]`, from the text encoder.
            profile: `[1, PROFILE_SIZE]`, the voice.
        """
        raise NotImplementedError
