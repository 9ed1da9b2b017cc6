"""Files that commands write at their end."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from config.errors import InputError

# A slip such as `--report mission.yaml` must not cost the user a file.
_INPUT_SUFFIXES = (".mcap", ".yaml", ".yml", ".map", ".rap", ".py", ".p")


def prepare_output(path: Path | None, option: str, others: Iterable[Path | None] = ()) -> None:
    """Finds whatever would stop the file being written before the work, not after it."""
    if path is None:
        return
    if path.is_dir():
        raise InputError(f"{path}: a folder; {option} needs the name of a file")
    is_input = path.exists() and path.suffix.casefold() in _INPUT_SUFFIXES
    if is_input or any(other and other.resolve() == path.resolve() for other in others):
        raise InputError(f"{path}: {option} would overwrite this file; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"{path}: cannot be written: permission denied")


def write_report(path: Path | None, report: dict[str, Any]) -> None:
    if path is not None:
        try:
            path.write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
        except OSError as error:
            raise InputError(f"{path}: the report could not be written: {error.strerror}") from None
