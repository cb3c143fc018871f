"""Write the bundled models' cards into hub_cards/, and NOTICE. Run it after changing a checkpoint.

python recipes/cards.py
"""

from pathlib import Path

from phonoscope.files import BUNDLED
from phonoscope.hub import model_card
from phonoscope.hub.notice import NOTICE_FILE, notice

ROOT = Path(__file__).parents[1]

for config in sorted(BUNDLED.glob("*/config.json")):
    card = ROOT / "hub_cards" / config.parent.name / "README.md"
    card.parent.mkdir(exist_ok=True)
    card.write_text(model_card(config.parent), encoding="utf-8")
    print(card)
(ROOT / NOTICE_FILE).write_text(notice(), encoding="utf-8")
