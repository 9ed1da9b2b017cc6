"""Reading the text files that people write."""

import re
from pathlib import Path

from config.errors import InputError

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")


def read_text(path: Path, limit_mb: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limit_mb * 2**20 + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > limit_mb * 2**20:
        raise InputError(f"{path}: larger than the limit of {limit_mb} MB")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None
    if found := _CONTROL.search(text):
        line = text.count("\n", 0, found.start()) + 1
        what = "a terminal's colour code" if found[0] == "\x1b" else "a control character"
        raise InputError(f"{path}:{line}: it holds {what} (U+{ord(found[0]):04X}); save plain UTF-8 text")
    return text
