"""What a back end is: the part that turns encoded text into sound."""

from torch import Tensor, nn


class Backend(nn.Module):
    """Built from a `SparcleTtsConfig`."""

    def synthesize(
        self, vectors: Tensor, mask: Tensor, profiles: Tensor, speed: float
    ) -> list[Tensor]:
        """One 16 kHz waveform, without padding, for each sentence.

        Args:
            vectors: `[batch, symbols, hidden_size]`, from the text encoder.
            mask: `[batch, symbols]`, false at padding.
            profiles: `[batch, PROFILE_SIZE]`, the voices.
            speed: 2 speaks in half the time that the config's `pace` analyses.
        """
        raise NotImplementedError
