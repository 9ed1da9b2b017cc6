"""Walks the records of an MCAP file that may be unfinished, cut short or damaged.

The `mcap` package seeks only in finished files, and cannot tell a cut from damage.
"""

import os
import struct
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

import zstandard
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Attachment, Channel, Chunk
from mcap.writer import MCAP0_MAGIC

from config.errors import InputError
from robot_app.session.log.format import MAX_RECORD_BYTES

_HEAD = struct.Struct("<BQ")  # opcode, length
_MESSAGE_HEAD = struct.Struct("<HI16x")  # channel, sequence, two times
_FOOTER_BYTES = _HEAD.size + 20
_OPCODES = frozenset(Opcode)
_UNREADABLE = (McapError, struct.error, ValueError, OverflowError, zstandard.ZstdError)


class Record(NamedTuple):
    opcode: int
    offset: int  # of its content
    length: int


class RecordFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.finished = False  # its footer has been reached
        self.topics: dict[int, str] = {}  # by channel, from the chunks read so far
        self._file: BinaryIO = path.open("rb")
        self._position = len(MCAP0_MAGIC)
        self._data_end: Record | None = None
        if self._file.read(len(MCAP0_MAGIC)) != MCAP0_MAGIC:
            self.close()
            raise InputError(f"{path}: not a session log (it is not an MCAP file)")

    def close(self) -> None:
        self._file.close()

    def corrupt(self, offset: int, cause: object) -> InputError:
        return InputError(f"{self.path}: the log is corrupt at byte {offset}: {cause}")

    def new_records(self) -> Iterator[Record]:
        """The whole records that earlier calls did not reach, without reading their content."""
        size = self._size()
        while not self.finished and self._position + _HEAD.size <= size:
            opcode, length = _HEAD.unpack(self.read(self._position, _HEAD.size))
            record = Record(opcode, self._position + _HEAD.size, length)
            end = record.offset + length + (len(MCAP0_MAGIC) if opcode == Opcode.FOOTER else 0)
            if opcode == length == 0 and not self._ends_with_magic(size):
                return  # a power cut leaves zeros where the last writes should be
            if opcode not in _OPCODES:
                raise self.corrupt(self._position, f"there is no record of type {opcode}")
            if length > MAX_RECORD_BYTES:
                raise self._too_large(self._position, length)
            if end > size:
                break
            self._position, self.finished = end, opcode == Opcode.FOOTER
            if opcode == Opcode.DATA_END:
                self._data_end = record
            yield record
        if not self.finished and self._ends_with_magic(size):
            raise self.corrupt(self._position, "a record runs past the end of a finished file")

    def read(self, offset: int, length: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(length)

    def attachment(self, record: Record) -> Attachment:
        content = self.read(record.offset, record.length)
        if zlib.crc32(content[:-4]).to_bytes(4, "little") != content[-4:]:
            raise self.corrupt(record.offset, "an attachment fails its checksum")
        try:
            attachment: Attachment = Attachment.read(ReadDataStream(BytesIO(content)))
        except _UNREADABLE:
            raise self.corrupt(record.offset, "an attachment cannot be read") from None
        return attachment

    def messages(self, record: Record) -> list[tuple[str | None, int, bytes]]:
        """The topic, sequence number and payload of each message in a chunk."""
        messages, position = [], 0
        try:
            data = self._unpack_chunk(record)
            while position < len(data):
                opcode, length = _HEAD.unpack_from(data, position)
                start = position + _HEAD.size
                position = start + length
                if opcode == Opcode.MESSAGE:
                    channel_id, sequence = _MESSAGE_HEAD.unpack_from(data, start)
                    payload = data[start + _MESSAGE_HEAD.size : position]
                    messages.append((self.topics.get(channel_id), sequence, payload))
                elif opcode == Opcode.CHANNEL:
                    channel = Channel.read(ReadDataStream(BytesIO(data[start:position])))
                    self.topics[channel.id] = channel.topic
        except _UNREADABLE:
            raise self.corrupt(record.offset, "a chunk cannot be unpacked") from None
        return messages

    def verify(self) -> None:
        """Checks a finished file's two checksums, which between them cover its indexes too."""
        if not self.finished:
            return
        if self._data_end is None or not self._ends_with_magic(self._position):
            raise self.corrupt(self._position, "its closing records are damaged")
        data_end, summary_end = self._data_end, self._position - len(MCAP0_MAGIC) - 4
        for start, end, stored_at in (
            (0, data_end.offset - _HEAD.size, data_end.offset),
            (data_end.offset + data_end.length, summary_end, summary_end),
        ):
            checksum = 0
            for offset in range(start, end, 2**20):
                checksum = zlib.crc32(self.read(offset, min(2**20, end - offset)), checksum)
            if int.from_bytes(self.read(stored_at, 4), "little") not in (0, checksum):
                raise InputError(
                    f"{self.path}: the log is corrupt: bytes {start} to {end} fail their checksum"
                )

    def _unpack_chunk(self, record: Record) -> bytes:
        chunk = Chunk.read(ReadDataStream(BytesIO(self.read(record.offset, record.length))))
        data: bytes = chunk.data
        if chunk.compression:
            size = max(chunk.uncompressed_size, zstandard.frame_content_size(data))
            if size > MAX_RECORD_BYTES:
                raise self._too_large(record.offset, size)
            data = zstandard.decompress(data, size)
        if chunk.uncompressed_crc not in (0, zlib.crc32(data)):
            raise self.corrupt(record.offset, "a chunk fails its checksum")
        return data

    def _too_large(self, offset: int, length: int) -> InputError:
        return self.corrupt(offset, f"a record of {length} bytes is past the limit of {MAX_RECORD_BYTES}")

    def _size(self) -> int:
        return os.fstat(self._file.fileno()).st_size

    def _ends_with_magic(self, size: int) -> bool:
        start = size - len(MCAP0_MAGIC)
        return start > _FOOTER_BYTES and self.read(start, len(MCAP0_MAGIC)) == MCAP0_MAGIC
