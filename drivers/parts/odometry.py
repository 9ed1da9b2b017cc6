"""One continuous track from the robot's wrapping, resetting counters."""

import math

from config.geometry import Pose, wrap_angle
from config.robot import WireUnits
from drivers.p2os.status import Status
from drivers.parts.track import Track
from drivers.state import ORIGIN

# Firmwares wrap at 4096, 32768 or 65536; the shortest difference modulo 4096 suits them all.
_WRAP = 4096
_FASTEST_M_S, _FASTEST_RAD_S = 2.5, math.radians(500)
_SHORTEST_INTERVAL_S = 0.1


class Odometer(Track):
    def __init__(self) -> None:
        super().__init__()
        self.breaks = 0
        self._counts: tuple[int, int] | None = None
        self._reported = ORIGIN  # unwrapped, in the robot's own frame
        self._frame = ORIGIN  # the robot's frame in ours
        self._has_jumped = False

    def rebase(self) -> None:
        """The counters have started afresh: carry on from the present pose."""
        self.breaks += self._counts is not None
        self._counts = None

    def update(self, time_s: float, status: Status, units: WireUnits) -> bool:
        """False for an impossible jump: damage that passed the checksum. Two in a row are a reset."""
        heading_rad = status.heading * units.angle_rad
        if self._counts is not None:
            metres = units.distance_mm / 1000
            step_x = ((status.x - self._counts[0] + _WRAP // 2) % _WRAP - _WRAP // 2) * metres
            step_y = ((status.y - self._counts[1] + _WRAP // 2) % _WRAP - _WRAP // 2) * metres
            interval_s = max(time_s - self._history[-1][0], _SHORTEST_INTERVAL_S)
            x, y, last_heading_rad = self._reported
            if (
                math.hypot(step_x, step_y) <= _FASTEST_M_S * interval_s
                and abs(wrap_angle(heading_rad - last_heading_rad)) <= _FASTEST_RAD_S * interval_s
            ):
                self._reported = Pose(x + step_x, y + step_y, heading_rad)
                self.pose = self._frame.compose(self._reported)
            elif self._has_jumped:
                self.rebase()
            else:
                self._has_jumped = True
                return False
        if self._counts is None:
            self._reported = Pose(0.0, 0.0, heading_rad)
            self._frame = self.pose._replace(heading_rad=self.pose.heading_rad - heading_rad)
        self._counts, self._has_jumped = (status.x, status.y), False
        speed_m_s = (status.left_speed + status.right_speed) * units.speed_mm_s / 2000
        if status.turn_ddeg_s is None:
            turn_rad_s = (
                (status.right_speed - status.left_speed) / 2 * units.speed_mm_s * units.turn_rad_per_mm
            )
        else:
            turn_rad_s = math.radians(status.turn_ddeg_s / 10)
        self.record(time_s, self.pose, speed_m_s, turn_rad_s)
        return True
