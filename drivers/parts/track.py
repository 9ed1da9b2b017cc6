"""Where the odometry put the robot in the last few seconds."""

import math
from collections import deque

import numpy as np
from numpy.typing import NDArray

from config.geometry import Pose, wrap_angle
from drivers.state import ORIGIN

_HISTORY_LENGTH = 128
_LONGEST_EXTRAPOLATION_S = 0.4


class Track:
    def __init__(self) -> None:
        self.pose = ORIGIN
        self.speed_m_s = self.turn_rad_s = 0.0
        self._history: deque[tuple[float, Pose]] = deque(maxlen=_HISTORY_LENGTH)

    def record(self, time_s: float, pose: Pose, speed_m_s: float, turn_rad_s: float) -> None:
        self.pose, self.speed_m_s, self.turn_rad_s = pose, speed_m_s, turn_rad_s
        self._history.append((time_s, pose))

    def headings_at(self, times_s: NDArray[np.float64]) -> NDArray[np.float64]:
        """As `pose_at` gives them, but unwrapped."""
        first_s, last_s = float(times_s.min()), float(times_s.max())
        knots_s, headings_rad = [first_s], [self.pose_at(first_s).heading_rad]
        between = [knot for knot in self._history if first_s < knot[0] < last_s]
        for time_s, (_, _, heading_rad) in (*between, (last_s, self.pose_at(last_s))):
            knots_s.append(time_s)
            headings_rad.append(heading_rad + math.tau * round((headings_rad[-1] - heading_rad) / math.tau))
        return np.asarray(np.interp(times_s, knots_s, headings_rad))

    def pose_at(self, time_s: float) -> Pose:
        """Interpolated over the last dozen seconds, and extrapolated a little past the newest report."""
        if not self._history:
            return self.pose
        later_s, later = self._history[-1]
        if time_s >= later_s:
            ahead_s = min(time_s - later_s, _LONGEST_EXTRAPOLATION_S)
            chord_m, half_turn_rad = self.speed_m_s * ahead_s, self.turn_rad_s * ahead_s / 2
            if not chord_m and not half_turn_rad:
                return later
            return later.compose(
                Pose(chord_m * math.cos(half_turn_rad), chord_m * math.sin(half_turn_rad), 2 * half_turn_rad)
            )
        for earlier_s, earlier in reversed(self._history):
            if earlier_s <= time_s:
                share = (time_s - earlier_s) / (later_s - earlier_s)
                return Pose(
                    earlier.x + share * (later.x - earlier.x),
                    earlier.y + share * (later.y - earlier.y),
                    wrap_angle(
                        earlier.heading_rad + share * wrap_angle(later.heading_rad - earlier.heading_rad)
                    ),
                )
            later_s, later = earlier_s, earlier
        return later
