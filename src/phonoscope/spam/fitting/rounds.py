"""Making rounds of corrections add up, with no audio kept from the earlier ones."""

import torch

from phonoscope.spam.fitting.starting import with_phones
from phonoscope.spam.modeling_spam import SpamForPhoneSegmentation as Model

LEAST_SHARE = 0.25  # so that a few words still tell on a model that was fitted on hours


@torch.no_grad()
def add_round(model: Model, earlier: Model | None, phones: int) -> None:
    """Draw a model just trained on that many `phones` back towards the one that it started from.

    Training leaves it expecting only the new round's phones, so their frequencies are pooled.
    """
    known = _corrections(earlier, phones) if earlier else 0
    model.config.corrections = known + phones
    if not (earlier and known):
        return
    share = max(phones / (known + phones), LEAST_SHARE)
    start = with_phones(earlier, model.config.phones).to(model.device)
    for trained, before in zip(model.parameters(), start.parameters(), strict=True):
        trained.copy_(before.lerp(trained, share**0.5))
    ticks, before = model.heads.phone_vectors.ticks, start.heads.phone_vectors.ticks
    ticks.copy_((before / before.sum()).lerp(ticks, share))


def _corrections(earlier: Model, phones: int) -> int:
    """Format 1 kept no count. Its held-back scores show a round, taken to be as large as this."""
    was_fitted = any(name.startswith("held_back/") for name in earlier.config.scores)
    return earlier.config.corrections or phones * was_fitted
