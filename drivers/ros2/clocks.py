"""When a stamped message was measured, on our own clock. Stamps may be simulated, or another computer's."""

import math
from collections import deque

import numpy as np

_KNOTS = 64
_FASTEST_CLOCK, _JUMP_S = 5.0, 1.0
_EARLIEST_S = 0.3  # a message may be a little newer than the newest odometry
_RECENT, _FIRST = 30, 10  # messages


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
    """One topic's stamps. If its first messages are mostly early or stale, it has a clock of its own."""

    def __init__(self, robot: RobotClock, stale_s: float) -> None:
        self.usual_age_s = 0.0  # of its prompter messages, by their stamps
        self.skew_s = 0.0  # how far its own clock is behind the robot's; 0 if they are the same
        self._robot, self._stale_s = robot, stale_s
        self._jumps, self._stamp_s = robot.jumps, -math.inf
        self._ages_s: deque[float] = deque(maxlen=_RECENT)

    def measured_s(self, stamp_s: float, now_s: float) -> float | None:
        """Return None for a message that is repeated or out of step, so that it counts as silence."""
        if not stamp_s:
            return now_s
        if stamp_s == self._stamp_s:
            return None
        if stamp_s < self._stamp_s or self._jumps != self._robot.jumps:
            self._ages_s.clear()
        self._jumps, self._stamp_s = self._robot.jumps, stamp_s
        self._ages_s.append(age_s := now_s - self._robot.time_at(stamp_s))
        self.usual_age_s = sorted(self._ages_s)[len(self._ages_s) // 4]
        if len(self._ages_s) <= _FIRST or self.skew_s:
            self.skew_s = 0.0 if self._is_in_step(self.usual_age_s) else self.usual_age_s
        age_s -= self.skew_s
        return now_s - age_s if self._is_in_step(age_s) else None

    def _is_in_step(self, age_s: float) -> bool:
        return -_EARLIEST_S <= age_s <= self._stale_s
