"""Writes a log so that whatever has reached the file can be read, however the process ends."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from mcap.writer import Writer
from mcap_protobuf.schema import register_schema

from config.errors import InputError
from config.mission import Mission
from drivers.source import Frame
from robot_app.control.cycle import CycleInput, Telemetry
from robot_app.session.log import format as fmt
from robot_app.session.log.views import SCHEMAS, Views, picture, stamped

FLUSH_INTERVAL_S = 0.85  # so that the cycle which passes it still falls within the second


class LogWriteError(Exception):
    """The log cannot be continued, most likely because the disk is full."""


def refuse_existing(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(f"{path}: already exists, and a log is never overwritten; choose another name")


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """A hidden name for a log to begin under. The log gets `path` when the block ends, or else is removed."""
    draft = path.with_name(f".draft-{os.urandom(8).hex()}")
    try:
        yield draft
        refuse_existing(path)
        draft.rename(path)
    except InputError as error:
        raise InputError(str(error).replace(draft.name, path.name)) from None
    finally:
        draft.unlink(missing_ok=True)


def _as_seen(telemetry: Telemetry, truth: fmt.Truth | None) -> fmt.Seen:
    shared: tuple[Any, ...] = telemetry[:-2]  # both begin with the same fields, up to the odometry
    seen = fmt.Seen(*shared)
    seen.laser_reach_m = telemetry.scan and telemetry.scan.reach_m
    seen.walls, seen.truth = telemetry.walls, truth
    return seen


class _Cycle(NamedTuple):
    """One that waits for its chunk. The views of ten cycles take half as long if they are made together."""

    number: int
    time_s: float
    frame: Frame | None
    telemetry: Telemetry | None
    output: fmt.Output
    encoded: tuple[bytes, bytes | None, bytes]  # its input, telemetry and output


class LogWriter:
    """Each chunk holds whole cycles, and goes to the file within a second of its first.

    Without a `mission`, it leaves out the topics that are only for other viewers.
    """

    def __init__(
        self, path: Path, preamble: fmt.Preamble, models: bytes, mission: Mission | None = None
    ) -> None:
        self.path = path
        self._views = Views(mission) if mission else None
        self._started_ns = preamble.started_ns = time.time_ns()
        self.cycles = 0
        self._waiting: list[_Cycle] = []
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
            self.release_file()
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
        logged = fmt.Input(time_s, data, None if frame is None else frame.time_s, inputs.events, by_channel)
        seen = None if telemetry is None else fmt.encode(_as_seen(telemetry, truth))
        encoded = fmt.encode(logged), seen, fmt.encode(output)
        self._waiting.append(_Cycle(self.cycles, time_s, frame, telemetry, output, encoded))
        self.cycles += 1
        self._flush_due_s = min(self._flush_due_s, time_s + FLUSH_INTERVAL_S)
        if time_s >= self._flush_due_s:
            self.flush()

    def flush(self) -> None:
        cycles = [
            (cycle.number, self._time_ns(cycle.time_s), self._messages(cycle)) for cycle in self._waiting
        ]
        self._intact, self._waiting = False, []
        for number, time_ns, messages in cycles:
            for topic, message in messages:
                self._mcap.add_message(self._channels[topic], time_ns, message, time_ns, number)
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
                self._attach(fmt.CLOSING, "application/json", fmt.encode(closing))
                self._mcap.finish()  # type: ignore[no-untyped-call]
                self._file.flush()
        except OSError as error:
            raise self._cannot_write(error) from None
        finally:
            self.release_file()

    def _time_ns(self, time_s: float) -> int:
        return self._started_ns + round(time_s * 1e9)

    def _messages(self, cycle: _Cycle) -> list[tuple[str, bytes]]:
        _, time_s, frame, telemetry, output, (encoded_input, seen, encoded_output) = cycle
        messages, time_ns = [(fmt.INPUT, encoded_input)], self._time_ns(time_s)
        if frame is not None:
            messages.append((fmt.CAMERA, stamped(picture(frame), self._time_ns(frame.time_s))))
        if seen is not None:
            messages.append((fmt.TELEMETRY, seen))
        if telemetry is not None and self._views:
            views = self._views.cycle(time_s, telemetry, output)
            messages += [(topic, stamped(message, time_ns)) for topic, message in views]
        return [*messages, (fmt.OUTPUT, encoded_output)]

    def _begin(self, preamble: fmt.Preamble, models: bytes) -> None:
        self._mcap.start(library=f"{fmt.WRITER_NAME} log format {preamble.format_version}")
        self._attach(fmt.PREAMBLE, "application/json", fmt.encode(preamble))
        self._attach(fmt.MODELS, "application/zip", models)
        schemas = {schema: register_schema(self._mcap, schema) for schema in dict.fromkeys(SCHEMAS.values())}
        self._channels = {
            topic: self._mcap.register_channel(topic, "protobuf", schemas[schema])
            for topic, schema in SCHEMAS.items()
        }
        for topic in (fmt.INPUT, fmt.TELEMETRY, fmt.OUTPUT):
            self._channels[topic] = self._mcap.register_channel(topic, "json", schema_id=0)
        self._file.flush()

    def _attach(self, name: str, media_type: str, data: bytes) -> None:
        self._mcap.add_attachment(self._started_ns, self._started_ns, name, media_type, data)

    def _cannot_write(self, error: OSError) -> LogWriteError:
        return LogWriteError(f"the log could not be written: {error.strerror}")

    def release_file(self) -> None:
        with suppress(OSError):  # closing retries the write that has already been reported
            self._file.close()
