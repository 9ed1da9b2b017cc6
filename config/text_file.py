"""Reading the text files that people write."""

from pathlib import Path

from config.errors import InputError


def read_text(path: Path, limit_mb: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limit_mb * 2**20 + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > limit_mb * 2**20:
        raise InputError(f"{path}: larger than the limit of {limit_mb} MB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None
