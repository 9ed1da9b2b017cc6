"""Writes a log so that whatever has reached the file can be read, however the process ends."""

from contextlib import suppress
from math import cos, inf, sin
from pathlib import Path

from foxglove_schemas_protobuf.CompressedImage_pb2 import CompressedImage
from foxglove_schemas_protobuf.PoseInFrame_pb2 import PoseInFrame
from mcap.writer import Writer
from mcap_protobuf.schema import register_schema

from config.errors import InputError
from drivers.source import Frame
from robot_app.control.cycle import CycleInput, Telemetry
from robot_app.session.log import format as fmt

FLUSH_INTERVAL_S = 0.85  # so that the cycle which passes it still falls within the second


class LogWriteError(Exception):
    """The log cannot be continued, most likely because the disk is full."""


def refuse_existing(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(f"{path}: already exists, and a log is never overwritten; choose another name")


def _encode_frame(frame: Frame) -> bytes:
    # A protobuf message keeps every value that it has ever held, so each is used once.
    message = CompressedImage(frame_id="camera", format="jpeg", data=frame.jpeg)
    message.timestamp.seconds, message.timestamp.nanos = divmod(max(0, round(frame.time_s * 1e9)), 10**9)
    return message.SerializeToString()


def _encode_pose(time_ns: int, x: float, y: float, heading_rad: float) -> bytes:
    message = PoseInFrame(frame_id="map")
    message.timestamp.seconds, message.timestamp.nanos = divmod(time_ns, 10**9)
    position, orientation = message.pose.position, message.pose.orientation
    position.x, position.y = x, y
    orientation.z, orientation.w = sin(heading_rad / 2), cos(heading_rad / 2)
    return message.SerializeToString()


def _as_seen(telemetry: Telemetry, truth: fmt.Truth | None) -> fmt.Seen:
    fields = {name: value for name, value in telemetry._asdict().items() if name in fmt.Seen.__struct_fields__}
    return fmt.Seen(**fields, truth=truth)


class LogWriter:
    """Each chunk holds whole cycles, and goes to the file within a second of its first."""

    def __init__(self, path: Path, preamble: fmt.Preamble, models: bytes) -> None:
        self.path = path
        self.cycles = 0
        self._flush_due_s = inf
        self._intact = True  # False during a write, and for good after one that failed
        if len(models) > fmt.MAX_RECORD_BYTES - 1024:
            raise InputError(f"the model library is past a log's limit of {fmt.MAX_RECORD_BYTES >> 20} MB")
        refuse_existing(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("xb")
        # Chunks end only in `flush`, never by size, so that none ends inside a cycle.
        self._mcap = Writer(self._file, chunk_size=2**62, enable_data_crcs=True)
        try:
            self._begin(preamble, models)
        except OSError as error:
            self._release_file()
            path.unlink()
            raise InputError(f"{path}: the log cannot be written: {error.strerror}") from None

    def write(
        self,
        inputs: CycleInput,
        output: fmt.Output,
        telemetry: Telemetry | None,
        truth: fmt.Truth | None = None,
    ) -> None:
        """Adds one cycle. There is no telemetry for a cycle in which the controller raised."""
        time_s, data, frame, by_channel = inputs.senses
        time_ns = round(time_s * 1e9)
        messages = []
        if frame is not None:
            messages.append((fmt.CAMERA, _encode_frame(frame)))
        logged = fmt.Input(time_s, data, None if frame is None else frame.time_s, inputs.events, by_channel)
        messages.append((fmt.INPUT, fmt.encode(logged)))
        if telemetry is not None:
            messages.append((fmt.POSE, _encode_pose(time_ns, *telemetry.pose)))
            messages.append((fmt.TELEMETRY, fmt.encode(_as_seen(telemetry, truth))))
        messages.append((fmt.OUTPUT, fmt.encode(output)))

        self._intact = False
        for topic, message in messages:
            self._mcap.add_message(self._channels[topic], time_ns, message, time_ns, self.cycles)
        self._intact = True
        self.cycles += 1
        self._flush_due_s = min(self._flush_due_s, time_s + FLUSH_INTERVAL_S)
        if time_s >= self._flush_due_s:
            self.flush()

    def flush(self) -> None:
        self._intact = False
        try:
            self._mcap.flush()  # type: ignore[no-untyped-call]
        except OSError as error:
            raise self._cannot_write(error) from None
        self._intact = True
        self._flush_due_s = inf

    def close(self, closing: fmt.Closing) -> None:
        """Adds the report and the index. After a failed write it adds nothing: the log stays truncated."""
        try:
            if self._intact:
                self.flush()
                self._mcap.add_attachment(0, 0, fmt.CLOSING, "application/json", fmt.encode(closing))
                self._mcap.finish()  # type: ignore[no-untyped-call]
                self._file.flush()
        except OSError as error:
            raise self._cannot_write(error) from None
        finally:
            self._release_file()

    def _begin(self, preamble: fmt.Preamble, models: bytes) -> None:
        self._mcap.start(library=f"{fmt.WRITER_NAME} log format {preamble.format_version}")
        self._mcap.add_attachment(0, 0, fmt.PREAMBLE, "application/json", fmt.encode(preamble))
        self._mcap.add_attachment(0, 0, fmt.MODELS, "application/zip", models)
        self._channels = {
            topic: self._mcap.register_channel(topic, "protobuf", register_schema(self._mcap, schema))
            for topic, schema in ((fmt.CAMERA, CompressedImage), (fmt.POSE, PoseInFrame))
        }
        for topic in (fmt.INPUT, fmt.TELEMETRY, fmt.OUTPUT):
            self._channels[topic] = self._mcap.register_channel(topic, "json", schema_id=0)
        self._file.flush()

    def _cannot_write(self, error: OSError) -> LogWriteError:
        return LogWriteError(f"the log could not be written: {error.strerror}")

    def _release_file(self) -> None:
        with suppress(OSError):  # closing retries the write that has already been reported
            self._file.close()
