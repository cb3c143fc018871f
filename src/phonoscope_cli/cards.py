"""The card of a model that a command is about to save."""

from collections.abc import Callable
from pathlib import Path

from phonoscope_cli.console import tell


def card_writer(folder: Path) -> Callable[[], None]:
    """Made before saving, while an earlier model's card can still be told from a user's README."""
    from phonoscope.hub.cards import CARD_FILE, has_own_card, write_card

    is_free = has_own_card(folder) or not (folder / CARD_FILE).exists()
    if is_free:
        return lambda: write_card(folder, overwrite=True)
    return lambda: tell(f"Kept your {folder / CARD_FILE}. It was not written for the new model.")
