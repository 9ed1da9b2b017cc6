"""What every kind of recording is read into."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from config.errors import InputError
from config.geometry import Pose
from drivers.base import Scan

MOST_SCANS = 1_000_000
CUT_OFF = "It is cut off, and was read as far as it goes."


class Sweep(NamedTuple):
    time_s: float  # the scan's own stamp
    odometry: Pose | None  # of the robot's centre, if the recording has any
    scan: Scan  # fired from a pose in the robot's frame


class Recording(NamedTuple):
    sweeps: Callable[[], Iterator[Sweep]]  # in the recorded order; each call starts again
    notes: list[str]  # what the user should know of how it was read; reading the sweeps may add some
    is_mounting_known: bool = True
    odometry_frame: Pose = Pose(0.0, 0.0, 0.0)  # on the map that is to be made


def refuse_over(name: str, count: float, limit: int, things: str) -> None:
    """Each reader counts before it decodes, so that a refusal is quick."""
    if count > limit:
        raise InputError(f"{name}: it has more than the limit of {limit:,} {things}")
