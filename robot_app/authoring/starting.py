"""Writes the starter folder."""

from importlib.resources import files
from pathlib import Path

from config.errors import InputError

STARTER_FILES = ("mission.yaml", "room.map", "mine.rap", "my_skills.py")


def write_starter(folder: Path) -> list[Path]:
    """Writes nothing if any of the files exists."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file; name a folder")
    paths = [folder / name for name in STARTER_FILES]
    for path in paths:
        if path.exists() or path.is_symlink():
            raise InputError(f"{path}: this file exists, so nothing was written; name a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        with path.open("xb") as file:
            file.write((files("robot_app.authoring") / "starter" / path.name).read_bytes())
    return paths
