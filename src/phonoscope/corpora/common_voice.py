"""Common Voice: a folder for each language, with `clips` and tables of who says what."""

from pathlib import Path

from phonoscope.corpora.utterances import Utterance, usable
from phonoscope.errors import PhonoscopeError
from phonoscope.files import find_files
from phonoscope.tables import read_table

TABLES = ("validated.tsv", "train.tsv")  # the first that a folder has
COLUMNS = ("client_id", "path", "sentence")
SPEAKER_DIGITS = 12  # of a client's id, which has 128


def common_voice_tables(folder: Path) -> list[Path]:
    """One for each language below `folder`."""
    found = [path for path in find_files(folder, {".tsv"}) if (path.parent / "clips").is_dir()]
    chosen = {p.parent: p for name in reversed(TABLES) for p in found if p.name.lower() == name}
    return sorted(chosen.values())


def read_common_voice(folder: Path, recordings: list[Path]) -> list[Utterance]:
    """A clip is found whatever its suffix, since people convert the MP3s and keep the table."""
    clips = {(path.parent.parent, path.stem): path for path in recordings}
    found, problems = [], []
    for path in common_voice_tables(folder):
        table = read_table(path, lambda row: set(COLUMNS) <= set(row))
        if table is None:
            raise PhonoscopeError(f"{path} needs a header with {', '.join(COLUMNS)}.")
        (_, header), *rows = table.rows.items()
        for number, row in rows:
            cells = dict.fromkeys(COLUMNS, "") | dict(zip(header, row, strict=False))
            if not (clip := clips.get((path.parent, Path(cells["path"]).stem))):
                problems.append(f"{path}, line {number}: there is no clip {cells['path']!r}")
                continue
            name = clip.relative_to(folder).with_suffix("").as_posix()
            language = cells.get("locale") or path.resolve().parent.name
            speaker, text = cells["client_id"][:SPEAKER_DIGITS], " ".join(cells["sentence"].split())
            problems += [] if text else [f"{path}, line {number}: the sentence is empty"]
            found.append(Utterance(name, clip, speaker, language, text))
    return usable(folder, found, problems)
