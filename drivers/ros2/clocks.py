"""When a stamped message was measured, on our own clock. Stamps may be simulated, or another computer's."""

import math
from collections import deque

import numpy as np

_KNOTS = 64
_FASTEST_CLOCK, _JUMP_S = 5.0, 1.0
_EARLIEST_S = 0.3  # a message may be a little newer than the newest odometry
_DRIFT = 2e-4  # the most that two computers' clocks part in a second


class RobotClock:
    """The odometry's stamps beside our own times, which pairs each sensor with the pose of its moment."""

    def __init__(self) -> None:
        self.jumps = 0
        self._knots: deque[tuple[float, float]] = deque(maxlen=_KNOTS)

    def tick(self, stamp_s: float, now_s: float) -> bool:
        """Return False for a stamp that stands still, since a repeated message is no news."""
        stamp_s = stamp_s or now_s
        if self._knots:
            last_stamp_s, last_s = self._knots[-1]
            if stamp_s == last_stamp_s:
                return False
            if not 0 < stamp_s - last_stamp_s < _FASTEST_CLOCK * (now_s - last_s) + _JUMP_S:
                self.jumps += 1
                self._knots.clear()
        self._knots.append((stamp_s, now_s))
        return True

    def stamp_at(self, time_s: float) -> float:
        stamp_s, last_s = self._knots[-1]
        return stamp_s + time_s - last_s

    def time_at(self, stamp_s: float) -> float:
        stamps_s, times_s = zip(*self._knots, strict=True)
        within_s = min(max(stamp_s, stamps_s[0]), stamps_s[-1])
        return float(np.interp(within_s, stamps_s, times_s) + stamp_s - within_s)


class SensorClock:
    """One topic's stamps. If even its promptest message is early or stale, it has a clock of its own."""

    def __init__(self, robot: RobotClock, stale_s: float) -> None:
        self.least_age_s = math.inf
        self._robot, self._stale_s = robot, stale_s
        self._jumps, self._stamp_s, self._heard_s = robot.jumps, -math.inf, 0.0

    @property
    def skew_s(self) -> float:
        """How far its own clock is behind the robot's; 0 if they are the same."""
        is_shared = -_EARLIEST_S <= self.least_age_s <= self._stale_s or self.least_age_s == math.inf
        return 0.0 if is_shared else self.least_age_s

    def measured_s(self, stamp_s: float, now_s: float) -> float | None:
        """Return None for a message that is repeated or stale, so that it counts as silence."""
        if not stamp_s:
            return now_s
        if stamp_s == self._stamp_s:
            return None
        if stamp_s < self._stamp_s or self._jumps != self._robot.jumps:
            self.least_age_s = math.inf
        age_s = now_s - self._robot.time_at(stamp_s)
        self.least_age_s = min(age_s, self.least_age_s + _DRIFT * (now_s - self._heard_s))
        self._jumps, self._stamp_s, self._heard_s = self._robot.jumps, stamp_s, now_s
        age_s -= self.skew_s
        return now_s - age_s if age_s <= self._stale_s else None
