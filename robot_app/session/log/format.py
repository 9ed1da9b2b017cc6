"""What a log holds. Readers ignore topics and fields that they do not know, so add but never rename."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

FORMAT_VERSION = 1
WRITER_NAME = "run-robot"  # opens the `library` field of the MCAP header
MAX_RECORD_BYTES = 256 * 2**20

# Attachments: the first two open a log, the third closes it.
PREAMBLE, MODELS, CLOSING = "session.json", "models.zip", "closing.json"
# `OUTPUT` completes a cycle. `views.py` has further topics, which only other viewers read.
INPUT, TELEMETRY, OUTPUT = "/input", "/telemetry", "/output"
CAMERA, POSE, SCAN = "/camera", "/pose", "/scan"

Point = tuple[float, float]
Box = tuple[float, float, float, float]


class SkillFile(Struct):
    """A user's skill file. Its code is never stored."""

    name: str
    sha256: str


class Fork(Struct):
    """Where a forked session came from."""

    log: str
    seconds: float  # on that log's clock, which an exact fork shares; an estimate's own starts here
    estimate: bool = False
    why: str = ""  # it is an estimate, or left that log before the moment that was asked for
    under_way: tuple[str, ...] = ()  # tasks of edited RAPs that had chosen their method already


class Preamble(Struct, kw_only=True):
    format_version: int
    versions: dict[str, str] = {}  # this release, the platform and the libraries that results depend on
    started: str = ""
    started_ns: int = 0  # a message's own time is this, since 1970, plus the session's
    robot: str = "sim"
    seed: int = 0
    mission: dict[str, Any]  # plain data, so that other releases can show it
    rap_sources: tuple[tuple[str, str], ...] = ()
    skill_files: tuple[SkillFile, ...] = ()
    types: tuple[str, ...] = ()  # those that the model library knows
    simulation: dict[str, Any] | None = None  # the simulator's settings, for a fork to stage them again
    world: dict[str, Any] | None = None  # the simulator's own mission, if the controller got another
    fork: Fork | None = None


class Closing(Struct):
    report: dict[str, Any]
    traceback: str = ""


class Input(Struct, omit_defaults=True):
    time_s: float
    data: bytes = b""
    frame_time_s: float | None = None
    events: Sequence[tuple[str, dict[str, Any] | None]] = ()  # as `OperatorEvent`
    messages: Sequence[tuple[str, bytes]] = ()


class Output(Struct, omit_defaults=True):
    data: bytes = b""
    facts: Sequence[tuple[bool, Any, str]] = ()  # asserted, fact, owner
    trace: Sequence[tuple[float, str, int, dict[str, Any]]] = ()  # as `raps.trace.TraceEvent`
    ending: str | None = None
    reason: str = ""


class Match(Struct, array_like=True):
    type: str
    score: float
    box: Box
    model: str
    distance_m: float | None = None
    floor_position: Point | None = None


class Truth(Struct, omit_defaults=True):
    """The simulator's own knowledge, for the console's overlay and for forks."""

    pose: tuple[float, float, float]
    things: list[tuple[str, float, float]] | None = None  # kind, x, y; None: as before
    obstacles: list[Box] | None = None
    camera: Any = None  # its state after this cycle's frame, so that a fork need not render that again


class Seen(Struct, omit_defaults=True):
    """The controller's telemetry. Replay does not compare it."""

    pose: tuple[float, float, float]
    position_error_m: float | None = None
    command: Point = (0.0, 0.0)
    held_by: str | None = None
    sonar: list[tuple[int, float, float]] = []
    path: list[Point] | None = None
    newly_covered: list[Point] = []
    detections: list[Match] | None = None
    head_rad: Point = (0.0, 0.0)
    odometry: tuple[float, float, float] | None = None
    laser_reach_m: float | None = None  # in a cycle that has a scan
    walls: list[Box] | None = None  # the segments of the map that the robot is making; None: as before
    truth: Truth | None = None


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's own, and whatever else a user's skill asserts as text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


encode = msgspec.json.Encoder(enc_hook=_plain).encode
