"""Opens a recording of any kind, which it tells by the contents."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import zstandard

from config.errors import InputError
from robot_app.mapping.recording import CUT_OFF, Recording
from robot_app.session.log.format import WRITER_NAME

MOST_UNPACKED_GB = 4
_PACKINGS: dict[bytes, Callable[[Path], Any]] = {
    b"\xfd7zXZ\0": lzma.LZMAFile,
    b"\x1f\x8b": gzip.GzipFile,
    b"BZh": bz2.BZ2File,
    b"\x28\xb5\x2f\xfd": zstandard.open,  # as `ros2 bag record --compression-mode file` leaves it
}
_NOT_RECORDINGS = {
    rb"PK\x03\x04|.{257}ustar": "an archive; unpack it, and name the bag or log that it holds",
    rb"version https://git-lfs": "a pointer of Git LFS; fetch the recording itself with `git lfs pull`",
}
_BAG_SUFFIXES = {b"#ROSBAG": ".bag", b"\x89MCAP": ".mcap", b"SQLite format 3": ".db3"}


@contextmanager
def open_recording(path: Path, laser: str | None) -> Iterator[Recording]:
    """`laser` chooses among several: a topic, or a kind of CARMEN line."""
    name = str(path)
    with TemporaryDirectory() as scratch:
        is_whole = True
        if path.name == "metadata.yaml" and path.is_file():
            path = path.parent
        if path.is_dir():
            if not (path / "metadata.yaml").is_file():
                cause = "it has no metadata.yaml; name a bag's own folder, or one .bag, .mcap or .db3 file"
                raise InputError(f"{name}: this folder is no ROS 2 bag: {cause}")
        elif path.exists() and not path.is_file():
            raise InputError(f"{name}: a pipe or a device; a recording is read twice, so it must be a file")
        elif any(map(_head(path).startswith, _PACKINGS)):
            is_whole = _unpack(path, Path(scratch, "unpacked"))
            path = Path(scratch, "unpacked")
        try:
            recording = _read(path, name, laser, Path(scratch))
        except InputError as error:
            raise (
                error if is_whole else InputError(f"{error}\n{name}: it is cut off in its packing")
            ) from None
        recording.notes.extend([CUT_OFF] * (not is_whole))
        yield recording


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(512)


def _unpack(path: Path, unpacked: Path) -> bool:
    """Returns whether the file was whole."""
    packing = next(each for magic, each in _PACKINGS.items() if _head(path).startswith(magic))
    with packing(path) as source, unpacked.open("wb") as target:
        while target.tell() <= MOST_UNPACKED_GB * 2**30:
            try:
                data = source.read1(2**20)
            except EOFError:
                return False
            except (lzma.LZMAError, zlib.error, zstandard.ZstdError, OSError) as error:
                raise InputError(f"{path}: it is damaged, and cannot be unpacked: {error}") from None
            if not data:
                return True
            target.write(data)
    raise InputError(
        f"{path}: it unpacks to more than the limit of {MOST_UNPACKED_GB} GB; unpack it yourself"
    )


def _read(path: Path, name: str, laser: str | None, scratch: Path) -> Recording:
    """Each reader is slow to import."""
    head = b"" if path.is_dir() else _head(path)
    suffix = next((each for magic, each in _BAG_SUFFIXES.items() if head.startswith(magic)), None)
    if suffix == ".mcap" and WRITER_NAME.encode() in head[:80]:
        from robot_app.mapping.own_logs import read_own_log

        return read_own_log(path, name, laser)
    if suffix or path.is_dir():
        from robot_app.mapping.bags import read_bag

        link = scratch / f"recording{suffix or ''}"  # rosbags goes by the name
        link.symlink_to(path.resolve())
        return read_bag(link, name, laser)
    if not head:
        raise InputError(f"{name}: it is empty, so it has no laser scans")
    for pattern, what in _NOT_RECORDINGS.items():
        if re.match(pattern, head, re.DOTALL):
            raise InputError(f"{name}: this is {what}")
    from robot_app.mapping.carmen import read_carmen

    return read_carmen(path, name, laser)
