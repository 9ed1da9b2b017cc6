"""A `LaserScan` as a `Scan`: without its erroneous beams, and as if all were fired at one instant."""

import math

import numpy as np
from numpy.typing import NDArray

from config.geometry import Pose
from config.robot import RobotSettings
from drivers.base import MotionHistory, Scan
from drivers.ros2.messages import Message, stamp_s

MOST_BEAMS = 10_000
_LONGEST_SWEEP_S = 0.5

Series = NDArray[np.float64]


def read_beams(scan: Message) -> tuple[Series, Series] | None:
    """The bearings and ranges, or None if no beam is usable. As in REP 117, an erroneous range is NaN."""
    numbers = scan.angle_min, scan.angle_increment, scan.range_min
    if not (2 <= len(scan.ranges) <= MOST_BEAMS and all(map(math.isfinite, numbers))):
        return None
    with np.errstate(invalid="ignore"):  # widening a signalling NaN warns
        ranges_m = scan.ranges.astype(np.float64)
    is_too_near, is_zero = ranges_m == -math.inf, ranges_m == 0
    ranges_m[(ranges_m < scan.range_min) | (ranges_m <= 0)] = math.nan
    ranges_m[ranges_m >= scan.range_max] = math.inf
    ranges_m[is_too_near] = max(scan.range_min, 0.0)
    if np.isnan(ranges_m).all() or not (scan.range_max > 0 and scan.angle_increment):
        return None
    ranges_m[is_zero] = math.inf  # older drivers, TurtleBot3's among them, say so when nothing answers
    return scan.angle_min + scan.angle_increment * np.arange(len(ranges_m)), ranges_m


def sweep_s(scan: Message) -> float:
    """The time from the first beam to the last."""
    seconds = float(scan.time_increment * (len(scan.ranges) - 1))
    return seconds if 0 < seconds <= _LONGEST_SWEEP_S else 0.0


class ScanReader:
    def __init__(self, settings: RobotSettings) -> None:
        assert settings.laser is not None
        x, y, heading_deg = settings.laser.at
        self._mount, self._reach_m = Pose(x, y, math.radians(heading_deg)), settings.laser.reach_m

    def read(self, scan: Message, history: MotionHistory) -> Scan | None:
        """The stamp is on the session's clock."""
        if (beams := read_beams(scan)) is None:
            return None
        bearings_rad, ranges_m = beams
        reach_m = min(scan.range_max, self._reach_m)
        ranges_m[ranges_m >= reach_m] = math.inf
        kept = np.flatnonzero(~np.isnan(ranges_m))
        if len(kept) < 2:
            return None
        first, last = (
            history.moment(stamp_s(scan) + later_s).odometry.compose(self._mount)
            for later_s in (0.0, sweep_s(scan))
        )
        shares = 1 - kept / (len(ranges_m) - 1)
        bearings_rad, ranges_m = bearings_rad[kept], ranges_m[kept]
        if first != last:
            bearings_rad, ranges_m = deskew(bearings_rad, ranges_m, last.step_to(first), shares)
        order = np.argsort(bearings_rad, kind="stable")
        return Scan(last, bearings_rad[order], ranges_m[order], reach_m)


def deskew(bearings_rad: Series, ranges_m: Series, start: Pose, shares: Series) -> tuple[Series, Series]:
    """Each beam was fired that share of the way back to `start`, and is now seen from the sweep's end."""
    bearings_rad = bearings_rad + shares * start.heading_rad
    has_echo = np.isfinite(ranges_m)
    along_beam = shares * complex(start.x, start.y) * np.exp(-1j * bearings_rad)
    echoes = np.where(has_echo, ranges_m, 0.0) + along_beam
    return bearings_rad + has_echo * np.angle(echoes), np.where(has_echo, np.abs(echoes), math.inf)
