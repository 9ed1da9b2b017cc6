"""Reads a log's cycles, a chunk at a time, whether the log is finished, cut short or still growing."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

import msgspec
from foxglove_schemas_protobuf.CompressedImage_pb2 import CompressedImage
from google.protobuf.message import DecodeError
from mcap.opcode import Opcode

from config.errors import InputError
from config.geometry import Point, Pose
from drivers.source import Frame, Senses
from robot_app.session.log import format as fmt
from robot_app.session.log.records import Record, RecordFile

if TYPE_CHECKING:
    from drivers.base import Scan

Message = TypeVar("Message")


class Cycle(NamedTuple):
    """One logged cycle. Its bulkier parts stay encoded until `LogReader` is asked for them."""

    number: int
    input: fmt.Input
    raw_output: bytes
    raw_telemetry: bytes | None
    raw_image: bytes | None
    raw_scan: bytes | None


class LogReader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.chunks: list[Record] = []
        self._attachments: dict[str, bytes] = {}
        self._records = RecordFile(path)
        try:
            header = next(self._records.new_records(), None)
            if header is None or fmt.WRITER_NAME.encode() not in self._records.read(header.offset, 64):
                raise InputError(f"{path}: not a session log (run-robot did not write this MCAP file)")
            self.catch_up()
        except InputError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._records.close()

    def catch_up(self) -> None:
        """Finds what has been written since the last call."""
        for record in self._records.new_records():
            if record.opcode == Opcode.CHUNK:
                self.chunks.append(record)
            elif record.opcode == Opcode.ATTACHMENT:
                attachment = self._records.attachment(record)
                self._attachments[attachment.name] = attachment.data

    def verify(self) -> None:
        self._records.verify()

    @property
    def truncated(self) -> bool:
        return not self._records.finished

    @property
    def preamble(self) -> fmt.Preamble:
        return self._decode(self._attachment(fmt.PREAMBLE), fmt.Preamble)

    @property
    def models(self) -> bytes:
        return self._attachment(fmt.MODELS)

    @property
    def closing(self) -> fmt.Closing | None:
        data = self._attachments.get(fmt.CLOSING)
        return None if data is None else self._decode(data, fmt.Closing)

    def end_s(self) -> float:
        last = self.chunk(len(self.chunks) - 1) if self.chunks else []
        return last[-1].input.time_s if last else 0.0

    def cycles(self) -> Iterator[Cycle]:
        """Every cycle in order, holding one chunk in memory."""
        expected = 0
        for index, chunk in enumerate(self.chunks):
            for cycle in self.chunk(index):
                if cycle.number != expected:
                    raise self._records.corrupt(chunk.offset, f"cycle {expected} is missing")
                expected += 1
                yield cycle

    def chunk(self, index: int) -> list[Cycle]:
        if index > 0 and not self._records.topics:
            self.chunk(0)  # it names the channels
        cycles = []
        parts: dict[str | None, bytes] = {}
        for topic, number, payload in self._records.messages(self.chunks[index]):
            parts[topic] = payload
            if topic == fmt.OUTPUT:
                inputs = self._decode(parts.get(fmt.INPUT, b""), fmt.Input)
                optional = map(parts.get, (fmt.TELEMETRY, fmt.CAMERA, fmt.SCAN))
                cycles.append(Cycle(number, inputs, payload, *optional))
                parts = {}
        return cycles

    def output(self, cycle: Cycle) -> fmt.Output:
        return self._decode(cycle.raw_output, fmt.Output)

    def telemetry(self, cycle: Cycle) -> fmt.Seen | None:
        return None if cycle.raw_telemetry is None else self._decode(cycle.raw_telemetry, fmt.Seen)

    def jpeg(self, cycle: Cycle) -> bytes | None:
        try:
            return None if cycle.raw_image is None else CompressedImage.FromString(cycle.raw_image).data
        except DecodeError:
            raise self._bad_part(cycle, "frame") from None

    def scan(self, cycle: Cycle) -> "Scan | None":
        """The laser's new scan, if there was one, placed in the odometry's frame."""
        if cycle.raw_scan is None or (seen := self.telemetry(cycle)) is None:
            return None
        from robot_app.session.log.scans import from_message  # with NumPy, which `explain` does without

        try:
            return from_message(cycle.raw_scan, seen.laser_reach_m or 0.0)
        except DecodeError:
            raise self._bad_part(cycle, "scan") from None

    def scan_points(self, cycle: Cycle) -> list[Point] | None:
        """Where that scan's beams ended, on the map."""
        if (scan := self.scan(cycle)) is None or (seen := self.telemetry(cycle)) is None:
            return None
        from robot_app.session.log.scans import points_on_map

        ends = points_on_map(scan, Pose(*seen.pose), Pose(*seen.odometry or seen.pose))
        return [(x, y) for x, y in ends.tolist()]

    def senses(self, cycle: Cycle) -> Senses:
        logged, jpeg = cycle.input, self.jpeg(cycle)
        frame = None if jpeg is None or logged.frame_time_s is None else Frame(logged.frame_time_s, jpeg)
        return Senses(logged.time_s, logged.data, frame, tuple(logged.messages))

    def convert(self, plain: Any, kind: type[Message]) -> Message:
        """Checks plain data from this log against the type that it should have."""
        try:
            return msgspec.convert(plain, kind)
        except msgspec.ValidationError as error:
            raise self._malformed(kind, error) from None

    def _attachment(self, name: str) -> bytes:
        if name not in self._attachments:
            cause = (
                "was cut short before its first cycle" if self.truncated else f"is corrupt: it has no {name}"
            )
            raise InputError(f"{self.path}: the log {cause}")
        return self._attachments[name]

    def _decode(self, data: bytes, kind: type[Message]) -> Message:
        try:
            return msgspec.json.decode(data, type=kind)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            raise self._malformed(kind, error) from None

    def _bad_part(self, cycle: Cycle, part: str) -> InputError:
        return InputError(f"{self.path}: the log is corrupt: cycle {cycle.number} has a bad {part}")

    def _malformed(self, kind: type, error: Exception) -> InputError:
        return InputError(f"{self.path}: the log is corrupt: malformed {kind.__name__.lower()}: {error}")
