"""Picks the sonar readings that are news, so that they can be weighed as if they were independent."""

import math
from collections.abc import Iterable

from config.geometry import Pose
from drivers.state import ORIGIN
from skills.world.position import Echo

SPOT_M, SECTOR_RAD = 0.3, math.tau / 8
SILENCE_AT_M = 1.0
THING_M, ECHOES_A_THING = 0.6, 2  # or one unmapped box, heard from all sides, would outvote the room
REMEMBERED = 600


class FreshEchoes:
    """A spot counts when it answers for the second time, which a phantom seldom does, and then no more."""

    def __init__(self) -> None:
        self._odometry, self._counts = ORIGIN, dict[tuple[float, ...], int]()

    def pick(self, step: Pose, readings: Iterable[Echo]) -> tuple[list[Echo], list[Echo]]:
        """Those of new things, and those of new spots on things that have answered enough."""
        self._odometry, fresh, further = self._odometry.compose(step), list[Echo](), list[Echo]()
        for reading in readings:
            sonar, is_silent = self._odometry.compose(reading.mount), reading.range_m == math.inf
            x, y = sonar.to_world(SILENCE_AT_M if is_silent else reading.range_m, 0)
            if self._count((x // SPOT_M, y // SPOT_M, sonar.heading_rad // SECTOR_RAD, is_silent)) == 2:
                is_new = self._count((x // THING_M, y // THING_M, is_silent)) <= ECHOES_A_THING
                (fresh if is_new else further).append(reading)
        return fresh, further

    def _count(self, key: tuple[float, ...]) -> int:
        """How often it has come. What has not come for longest is forgotten."""
        count = self._counts[key] = self._counts.pop(key, 0) + 1
        if len(self._counts) > REMEMBERED:
            del self._counts[next(iter(self._counts))]
        return count
