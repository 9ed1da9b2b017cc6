"""Where the robot believes itself to be."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from config.geometry import Pose
from drivers.base import Scan


class Echo(NamedTuple):
    sensor: int
    mount: Pose  # where the sensor was when it fired, in the robot's present frame
    range_m: float


def ends_of(scan: Scan, within_m: float = np.inf) -> NDArray[np.float64]:
    """The x and y of each return, in the frame that the laser's pose is given in."""
    (x, y, heading_rad), answered = scan.fired_from, scan.ranges_m < within_m
    ends = scan.ranges_m[answered] * np.exp(1j * (heading_rad + scan.bearings_rad[answered])) + complex(x, y)
    return np.column_stack([ends.real, ends.imag])


class Position(NamedTuple):
    pose: Pose
    pose_soon: Pose  # when a command that is sent now takes effect
    error_m: float  # one standard deviation
    lost: bool
    echoes: tuple[Echo, ...] = ()  # those of this cycle
    scan: Scan | None = None  # this cycle's, in the robot's present frame; NaN where it hit the robot itself
    may_roam: bool = False  # it is lost, and may drive about; the obstacles are then its surroundings alone

    @property
    def forbidden_margin_m(self) -> float:
        """How far the robot may really be from `pose`. No sensor warns of a forbidden area."""
        return 3 * self.error_m
