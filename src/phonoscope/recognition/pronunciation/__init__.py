"""Whether known phones were really said."""
