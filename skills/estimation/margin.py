"""How much further routes keep off forbidden places than off walls, since no sensor warns of those."""

import math

from skills.grids.cells import Field
from skills.grids.field import distance_at
from skills.world.body import ROUTE_MARGIN_M
from skills.world.position import Position

# In errors of the pose. The error varies, so a way that the robot came by may be too narrow on its return.
USUAL_ERRORS, EASED_ERRORS, EASED_S = 2.4, 1.5, 60.0
STEP_M = 0.025  # to spare replanning


class Margin:
    def __init__(self, forbidden: Field, swing_m: float) -> None:
        self._forbidden, self._swing_m = forbidden, swing_m
        self.widening_m = 0.0
        self._eased_until_s = -math.inf

    def ease(self, now_s: float) -> None:
        """There is no way with the usual margin, so for a while a narrower one will do."""
        self._eased_until_s = now_s + EASED_S

    def is_eased(self, now_s: float) -> bool:
        return now_s < self._eased_until_s

    def follow(self, position: Position, now_s: float) -> bool:
        """Returns whether it has changed. It never grows into the circle that the robot needs to turn in."""
        errors = EASED_ERRORS if self.is_eased(now_s) else USUAL_ERRORS
        wanted_m = max(errors * position.error_m - ROUTE_MARGIN_M + STEP_M, 0.0)
        spare_m = distance_at(self._forbidden, *position.pose[:2]) - self._swing_m - ROUTE_MARGIN_M
        wanted_m = min(wanted_m, max(spare_m, self.widening_m))
        if abs(wanted_m - self.widening_m) < STEP_M:
            return False
        self.widening_m = wanted_m
        return True
