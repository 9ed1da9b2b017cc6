"""What the ways of finding a lost robot have in common."""

from collections.abc import Sequence
from enum import Enum
from functools import cached_property

import numpy as np
from scipy.ndimage import maximum_filter

from config.geometry import Pose
from config.kernels import Floats
from drivers.base import Scan
from skills.grids.cells import CELL_M, Field
from skills.grids.field import distance_at
from skills.world.floor_plan import FloorPlan
from skills.world.interior import find_interior
from skills.world.position import Echo
from skills.world.walls import walls_field

Estimate = tuple[Pose, Floats]  # with its covariance
GUARDED_M = (
    2.2  # no sensor warns of a forbidden place, so a lost robot that may be this near to one stays put
)
UNDER_M = 1.0  # how far a robot can get in under furniture


class Trust(float, Enum):
    """In the last estimate, as a factor on its prior probability."""

    UNCHECKED = 1.0
    CONTRADICTED = 0.1
    NONE = 0.0


class Finding:
    """One search, from being lost to being found."""

    may_roam = False  # wherever the robot is, it is far from what is forbidden

    def update(self, step: Pose, echoes: Sequence[Echo]) -> Estimate | None:
        """Does one cycle's work. Returns the pose, once it is found."""
        raise NotImplementedError

    def see(self, scan: Scan) -> None:
        """Called after `update`, as that of a `Localiser` is."""


class Premises:
    """The map, as a localiser reads it."""

    def __init__(self, plan: FloorPlan) -> None:
        self._plan, self.solid, self.forbidden = plan, plan.solid, plan.forbidden
        self.walls = walls_field(plan.floor_map, plan.solid)

    @cached_property
    def _floor(self) -> Field:
        return find_interior(self._plan).astype(np.float32), *self.solid[1:]

    @cached_property
    def near_floor(self) -> Field:
        """It is 1 wherever a robot may be, and 0 elsewhere."""
        return maximum_filter(self._floor[0], round(2 * UNDER_M / CELL_M)), *self.solid[1:]

    def is_floor(self, pose: Pose) -> bool:
        return distance_at(self._floor, pose.x, pose.y) > 0.5
