"""Finds and reads RAP files."""

import os
from collections.abc import Iterable
from pathlib import Path

from raps.errors import RapError

Source = tuple[str, str]  # file name, text

SHIPPED_PREFIX = "<shipped>/"
SHIPPED_FOLDER = Path(__file__).resolve().parent / "library"
SHIPPED_NAMES = (SHIPPED_PREFIX, f"{SHIPPED_FOLDER}{os.sep}")  # how they start in a mission, and in an editor
MAX_FILE_BYTES = 4_000_000


def read_sources(user_paths: Iterable[Path | str] = ()) -> tuple[Source, ...]:
    """The shipped library, then the user's files and folders in the order given."""
    return (*shipped_sources(), *read_files(user_paths))


def read_files(paths: Iterable[Path | str]) -> tuple[Source, ...]:
    return tuple(map(_read, rap_files(paths)))


def shipped_sources() -> tuple[Source, ...]:
    """Their names hold no path, so that a log reads the same from any installation."""
    found = SHIPPED_FOLDER.glob("*.rap")
    return tuple(sorted((SHIPPED_PREFIX + each.name, each.read_text(encoding="utf-8")) for each in found))


def rap_files(paths: Iterable[Path | str]) -> list[Path]:
    """Each file once. A folder stands for the `.rap` files beneath it, by name, but for hidden ones."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        for file in _files_in(path) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _files_in(folder: Path) -> list[Path]:
    found = sorted(
        file
        for file in folder.rglob("*.[rR][aA][pP]")
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )
    if not found:
        raise RapError(f"{folder}: this folder holds no .rap file")
    return found


def _read(path: Path) -> Source:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise RapError(f"{path}:1:1: the file is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        return str(path), data.decode("utf-8-sig")
    except OSError as error:
        raise RapError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        lines = error.object[: error.start].split(b"\n")
        place = f"{path}:{len(lines)}:{len(lines[-1]) + 1}"
        raise RapError(f"{place}: this is not UTF-8 text; save the file as UTF-8") from error
