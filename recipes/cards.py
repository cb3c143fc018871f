"""Write the bundled models' cards into hub_cards/. Run it after changing a checkpoint.

python recipes/cards.py
"""

from pathlib import Path

from phonoscope.files import BUNDLED
from phonoscope.hub import model_card

for config in sorted(BUNDLED.glob("*/config.json")):
    card = Path(__file__).parents[1] / "hub_cards" / config.parent.name / "README.md"
    card.parent.mkdir(exist_ok=True)
    card.write_text(model_card(config.parent), encoding="utf-8")
    print(card)
