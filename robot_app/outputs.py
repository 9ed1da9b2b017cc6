"""Writing files without losing any.

An output replaces only a file whose contents show it to be an earlier output of the same kind. That protects
every input, by whatever name or link it is reached, without anyone having to list them.
"""

import io
import json
import os
import re
import stat
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from config.errors import InputError

if TYPE_CHECKING:
    from models.images import Image

# An empty file, as `mktemp` makes, holds nothing to lose. These are valid inputs even so.
_MEANINGFUL_WHEN_EMPTY = (".yaml", ".yml", ".rap", ".py", ".p")
_REPORT_KEYS = (
    {"outcome"},  # run
    {"mission_seconds", "delivered"},  # sim serve
    {"identical", "first_divergence"},  # replay, and diff of runs
    {"identical", "measures"},  # diff of campaigns
    {"missions", "outcomes"},  # campaign
    {"simulated", "metrics"},  # evaluate
    {"ap", "curves"},
    {"judged"},
)
_PAGE_HEAD = re.compile(rb"<!doctype html>.*'sha256-[\w+/=]+'.*<title>Pioneer console", re.DOTALL)
SUITE_NAME = "run-robot suite"
_HEAD_BYTES = 4096
_PICTURE_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}


class Kind(NamedTuple):
    name: str
    matches: Callable[[Path], bool]


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _is_report(path: Path) -> bool:
    if not _head(path).lstrip().startswith(b"{"):
        return False
    try:
        keys = json.loads(path.read_bytes()).keys()
    except (ValueError, RecursionError):
        return False
    is_part_of_campaign = "causes" in keys  # which reads it again to resume
    return any(keys >= telltale for telltale in _REPORT_KEYS) and not is_part_of_campaign


def picture_comment(name: str) -> str:
    """What marks a picture as our own."""
    return f"A {name} by three-tier-robot"


def _picture_kind(name: str) -> Kind:
    def matches(path: Path) -> bool:
        from PIL import Image as Pillow

        with (
            suppress(OSError, ValueError, Pillow.DecompressionBombError),
            warnings.catch_warnings(action="ignore"),
            Pillow.open(path, formats=("PNG", "JPEG")) as picture,
        ):
            return picture.info.get("comment") in (picture_comment(name), picture_comment(name).encode())
        return False

    return Kind(name, matches)


REPORT = Kind("report", _is_report)
PAGE = Kind("console page", lambda path: bool(_PAGE_HEAD.match(_head(path))))
JUNIT = Kind("JUnit report", lambda path: f'<testsuites name="{SUITE_NAME}"'.encode() in _head(path))
CONTACT_SHEET, DRAWING, PLOT = map(_picture_kind, ("contact sheet", "drawing of detections", "plot"))
MAP_PICTURE = _picture_kind("drawing of a map")


def prepare_output(path: Path | None, kind: Kind, others: Iterable[Path | None] = ()) -> None:
    """Finds whatever would stop the file being written before the work, not after it.

    `others` are the files that the command names, which may not exist yet.
    """
    if path is None or is_stream(path):
        return
    _refuse_loss(path, kind)
    if any(other and os.path.realpath(other) == os.path.realpath(path) for other in others):
        raise InputError(f"{path}: the {kind.name} would overwrite another of this command's files")
    with _naming(path, kind), _draft(path.resolve(), bytes(_HEAD_BYTES)):
        pass  # only writing shows a full disk or a quota


def prepare_picture(path: Path | None, kind: Kind, others: Iterable[Path | None] = ()) -> None:
    prepare_output(path, kind, others)
    if path:
        _picture_format(path)


def write_output(path: Path, kind: Kind, data: bytes) -> None:
    with _naming(path, kind):
        if is_stream(path):
            sys.stdout.flush()
            descriptor = _own_descriptor(path)
            with open(descriptor or path, "wb", closefd=not descriptor) as stream:
                stream.write(data)
        else:
            _refuse_loss(path, kind)
            write_whole(path.resolve(), data)


def write_report(path: Path | None, report: dict[str, Any]) -> None:
    if path is not None:
        write_output(path, REPORT, json.dumps(report, indent=1).encode() + b"\n")


def write_picture(path: Path, kind: Kind, image: "Image") -> None:
    from PIL import Image as Pillow
    from PIL.PngImagePlugin import PngInfo

    file_format = _picture_format(path)
    comment, notes, encoded = picture_comment(kind.name), PngInfo(), io.BytesIO()
    notes.add_text("comment", comment)
    with _naming(path, kind):
        picture = Pillow.fromarray(image[..., ::-1])
        picture.save(encoded, file_format, pnginfo=notes, compress_level=1, comment=comment, quality=95)
    write_output(path, kind, encoded.getvalue())


def write_whole(path: Path, data: bytes) -> None:
    """Nobody ever finds half of the file, even after a kill. Hard links keep the earlier contents."""
    with _draft(path, data) as draft:
        draft.replace(path)


def is_replaceable(path: Path, kind: Kind) -> bool:
    if not path.is_file():
        return not path.exists()
    if path.stat().st_size == 0:
        return path.resolve().suffix.casefold() not in _MEANINGFUL_WHEN_EMPTY
    return kind.matches(path)


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, /dev/null or our own output. Any other device may be a disk, or the robot."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return False
    return stat.S_ISFIFO(status.st_mode) or path.samefile(os.devnull) or bool(_own_descriptor(path))


def _picture_format(path: Path) -> str:
    if file_format := _PICTURE_FORMATS.get(path.suffix.lower()):
        return file_format
    raise InputError(f"{path}: the picture's name must end in .png or .jpg")


def _own_descriptor(path: Path) -> int | None:
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _refuse_loss(path: Path, kind: Kind) -> None:
    if path.exists() and not path.is_file():
        what = "a folder" if path.is_dir() else "a device"
        raise InputError(f"{path}: {what}; the {kind.name} needs the name of a file")
    if not is_replaceable(path, kind):
        cause = f"the {kind.name} would overwrite this file, which is not an earlier {kind.name}"
        raise InputError(f"{path}: {cause}; choose another name")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{path}: cannot be written: permission denied")


@contextmanager
def _draft(path: Path, data: bytes) -> Iterator[Path]:
    """A hidden file beside `path`, with the data on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _naming(path: Path, kind: Kind) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: the {kind.name} cannot be written: {error.strerror or error}") from None
