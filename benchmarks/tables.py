"""Results as Markdown."""


def print_table(header: list[str], rows: list[list]) -> None:
    """Floats are fractions, and are printed in percent."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        cells = (f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
