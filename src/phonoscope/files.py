"""Finding files, reading text, and writing so that nothing is half-written or replaced unasked."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import xxhash

from phonoscope.errors import PhonoscopeError

PathLike = str | os.PathLike[str]

BUNDLED = Path(__file__).parent / "checkpoints"
MAX_TEXT_BYTES = 256 * 2**20
# At the top of a drive, and unreadable or full of deleted files.
_SYSTEM_FOLDERS = ("lost+found", "System Volume Information", "$RECYCLE.BIN")


class NotUnicodeError(PhonoscopeError):
    """A text file in some older encoding, or no text at all."""


def bundled(name: str) -> str:
    """The path of a bundled checkpoint: `"spam"`, `"sparcle"` or `"tts"`."""
    known = sorted(path.name for path in BUNDLED.iterdir())
    if name not in known:
        raise PhonoscopeError(
            f"Nothing called {name!r} is bundled. Choose from {', '.join(known)}."
        )
    return str(BUNDLED / name)


@contextmanager
def explain_os_errors(action: str, name: PathLike) -> Iterator[None]:
    """Turn a missing file, a full disk and the like into "Cannot `action` `name`: cause"."""
    try:
        yield
    except OSError as error:
        raise PhonoscopeError(f"Cannot {action} {name}: {error.strerror or error}.") from error


def read_text(path: PathLike) -> str:
    """The text of a UTF-8, UTF-16 or UTF-32 file, with every line ending as a line feed."""
    with explain_os_errors("read", path):
        if Path(path).stat().st_size > MAX_TEXT_BYTES:
            raise PhonoscopeError(f"{path} is over the {MAX_TEXT_BYTES >> 20} MB limit for text.")
        data = Path(path).read_bytes()
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise NotUnicodeError(
            f"{path} is not Unicode text (line {line}). Save it with the encoding UTF-8."
        ) from error
    return with_line_feeds(text)


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def file_digest(path: PathLike) -> str:
    with explain_os_errors("read", path), Path(path).open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()  # type: ignore[arg-type]


def find_files(folder: PathLike, suffixes: Container[str]) -> list[Path]:
    """Every file below `folder` with one of the lower-case `suffixes`, in any case, sorted.

    Hidden files, such as macOS's `._take1.wav`, are left out.
    """
    if not Path(folder).is_dir():
        cause = "is not a folder" if Path(folder).exists() else "does not exist"
        raise PhonoscopeError(f"{folder} {cause}.")
    found: list[Path] = []
    pending, visited = [Path(folder)], set()
    while pending:
        current = pending.pop()
        if (real := current.resolve()) in visited:  # links can form a loop
            continue
        visited.add(real)
        with explain_os_errors("read", current), os.scandir(current) as entries:
            for entry in entries:
                if entry.name.startswith(".") or entry.name in _SYSTEM_FOLDERS:
                    continue
                path = current / entry.name
                if entry.is_dir():
                    pending.append(path)
                elif path.suffix.lower() in suffixes:
                    found.append(path)
    return sorted(found)


def refuse_existing(path: PathLike, *, overwrite: bool) -> None:
    """Raise if writing `path` would replace something unasked. An empty folder is free."""
    path = Path(path)
    with explain_os_errors("write", path):
        taken = any(path.iterdir()) if path.is_dir() else path.exists()
    if taken and not overwrite:
        raise PhonoscopeError(f"{path} already exists. Choose another name, or use --overwrite.")


@contextmanager
def atomic_file(path: PathLike, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` if the block succeeds.

    It ends in `.partial`, so that one left by a power cut is never taken for a result.
    """
    path = Path(path)
    with _staged(path, overwrite=overwrite) as temporary:
        yield temporary
        refuse_existing(path, overwrite=overwrite)
        temporary.replace(path)


@contextmanager
def atomic_folder(path: PathLike, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield an empty temporary folder whose contents move to `path` if the block succeeds.

    Overwriting replaces entries of the same name only: other files in the folder are kept.
    """
    path = Path(path).resolve()
    with _staged(path, overwrite=overwrite) as temporary:
        temporary.mkdir()
        yield temporary
        refuse_existing(path, overwrite=overwrite)
        if not path.exists():
            temporary.rename(path)
            return
        for entry in list(temporary.iterdir()):
            if entry.is_dir():
                _remove(path / entry.name)
            shutil.move(entry, path / entry.name)


def cache_folder(name: str) -> Path:
    """A folder for things that can be rebuilt, under $PHONOSCOPE_CACHE or the Hugging Face home."""
    from huggingface_hub.constants import HF_HOME

    folder = Path(os.environ.get("PHONOSCOPE_CACHE") or Path(HF_HOME, "phonoscope"), name)
    with explain_os_errors("create the cache folder", folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def _staged(path: Path, *, overwrite: bool) -> Iterator[Path]:
    refuse_existing(path, overwrite=overwrite)
    temporary = path.parent / f".{secrets.token_hex(8)}.partial"
    try:
        with explain_os_errors("write", path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield temporary
    finally:
        with suppress(OSError):
            _remove(temporary)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
