"""Notices a head that does not obey: it is told to pan, and the picture turns only as the robot does."""

import math

import numpy as np

from config.kernels import Series

TELLING_PAN_RAD = math.radians(4)
STUCK_AFTER_RAD = math.radians(120)  # more than the head pans during the longest latency
FREED_AFTER_PAIRS = 3


class Obedience:
    def __init__(self) -> None:
        self.is_stuck = False
        self._ignored_rad = 0.0  # of the pans that it was told to make, since it last made one
        self._obeyed_pairs = 0

    @property
    def is_in_doubt(self) -> bool:
        return self._ignored_rad > 0

    def judge(self, seen_rad: float, spread_rad: float, body_rad: Series, told_rad: float) -> None:
        """Weigh one pair of frames. `body_rad` is the robot's own turn between them, at each latency."""
        if np.abs(body_rad - seen_rad).min() > 2 * spread_rad:  # only the head can have turned it so
            self._obeyed_pairs += 1
            if not self.is_stuck or self._obeyed_pairs >= FREED_AFTER_PAIRS:
                self.is_stuck, self._ignored_rad = False, 0.0
        elif abs(told_rad) > TELLING_PAN_RAD:
            self._ignored_rad, self._obeyed_pairs = self._ignored_rad + abs(told_rad), 0
            self.is_stuck = self._ignored_rad > STUCK_AFTER_RAD
