"""What goes into the controller and what comes out. A session log records exactly these."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from config.floor_map import Segment
    from config.geometry import Point, Pose
    from config.mission import Mission
    from drivers.base import Scan
    from drivers.source import Senses
    from memory import FactChange
    from models.detection import Detection
    from models.library import Library
    from raps.trace import TraceEvent

MAX_TEXT = 2000  # characters, in a task, fact, answer or query from the operator

Ending = Literal["completed", "time-limit", "stopped", "fault"]
EventKind = Literal[
    "pause",
    "emergency-stop",
    "resume",
    "stop",
    "reload",
    "task",
    "fact",
    "forget",
    "answer",
    "drive",
    "hand-back",
    "input",
    "verdict",
    "skip",
    "reload-refused",
    "breakpoints",
]


@dataclass(frozen=True)
class Setup:
    mission: Mission
    rap_sources: tuple[tuple[str, str], ...]  # (file name, text), shipped first; later RAPs replace earlier
    library: Library
    user_classes: tuple[type, ...] = ()  # skills, and perhaps a localiser and a detector
    seed: int = 0


class OperatorEvent(NamedTuple):
    """`pause` and `emergency-stop` hold the robot and the mission until `resume`; `stop` ends the session.

    A `pause` with {"question": ...} is the judge's own hold, and a `resume` with {"by": "judge"} lifts that
    one alone. A `resume` with {"stops": N} lifts the operator's hold alone, and only if N is still
    `Holds.stops`. A `resume` with no details lifts both.

    No other event lifts a hold:

    | kind                     | details                                                                   |
    |--------------------------|---------------------------------------------------------------------------|
    | `reload`                 | sources [[file name, text], ...]                                          |
    | `task`, `fact`, `forget` | text, such as `(go-to 2 2)`                                               |
    | `answer`                 | text; and question, its number, if the answer is meant for that one alone |
    | `drive`                  | speed in m/s, turn in degrees a second. It lasts for `KEY_LASTS_S`.       |
    | `hand-back`              | none: the task has the wheels again                                       |
    | `input`                  | skill, and the value that its `poll_outside` gave, or error               |

    A `verdict`, `skip`, `reload-refused` or `breakpoints` is only logged.
    """

    kind: EventKind
    details: dict[str, Any] | None = None


class CycleInput(NamedTuple):
    senses: Senses
    events: tuple[OperatorEvent, ...] = ()


class Telemetry(NamedTuple):
    """What a person watching wants to see, in the map's frame."""

    pose: Pose
    position_error_m: float  # one standard deviation, by the robot's own estimate
    command: tuple[float, float]  # m/s and rad/s, after the governor
    held_by: str | None  # why the governor overrode the skills, if it did
    sonar: list[tuple[int, float, float]]  # this cycle's echoes: sonar, x, y
    path: list[Point] | None  # None: as before
    newly_covered: list[Point]  # centres of floor cells, `COVERAGE_CELL_M` across
    detections: list[Detection] | None  # None: no frame was examined in this cycle
    head_rad: tuple[float, float]  # pan and tilt
    odometry: Pose | None = None  # in its own frame
    scan: Scan | None = None  # in the odometry's frame; None: no new one
    walls: list[Segment] | None = None  # of a map that is being made; None: as before


class CycleOutput(NamedTuple):
    data: bytes  # P2OS bytes for the robot
    fact_changes: list[FactChange]
    trace: list[TraceEvent]
    telemetry: Telemetry
    ending: Ending | None = None  # set once the session is over and the robot is at rest
    reason: str = ""  # why, unless it completed
