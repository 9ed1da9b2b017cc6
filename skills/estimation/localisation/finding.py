"""What the ways of finding a lost robot have in common."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property

import numpy as np
from scipy.ndimage import label, maximum_filter

from config.geometry import Pose
from config.kernels import Floats
from drivers.base import Scan
from skills.estimation.localisation.echo_fit import PITCH_M, EchoFit
from skills.grids.cells import CELL_M, Field, centres_of
from skills.grids.field import distance_at
from skills.world.floor_plan import FloorPlan
from skills.world.interior import find_interior
from skills.world.position import Echo

Estimate = tuple[Pose, Floats]  # with its covariance
ROOM_M = 0.15  # no robot is nearer to a wall
UNDER_M = 1.0  # how far a robot can get in under furniture


class Trust(Enum):
    """In the last estimate."""

    UNCHECKED = auto()
    CONTRADICTED = auto()
    NONE = auto()


class Finding:
    """One search, from being lost to being found."""

    may_roam = False  # wherever the robot is, it is far from what is forbidden, of which no sensor warns
    guess: Pose | None = None  # the likeliest pose so far
    is_elsewhere = False  # some other place fits better than the last estimate
    is_hemmed_in = False  # it kept the last estimate unchecked, since things close by hide the walls

    def update(self, step: Pose, echoes: Sequence[Echo]) -> Estimate | None:
        """Does one cycle's work. Returns the pose, once it is found."""
        raise NotImplementedError

    def see(self, scan: Scan) -> None:
        """Called after `update`, as that of a `Localiser` is."""


class Premises:
    """The map, as a localiser reads it."""

    def __init__(self, plan: FloorPlan) -> None:
        self._plan, self.solid, self.forbidden = plan, plan.solid, plan.forbidden
        self.walls = plan.fixed
        self.echo_fit = EchoFit(self.solid, self.walls)

    @cached_property
    def _floor(self) -> Field:
        return find_interior(self._plan).astype(np.float32), *self.solid[1:]

    @cached_property
    def near_floor(self) -> Field:
        """It is 1 wherever a robot may be, and 0 elsewhere."""
        spaces, count = label(np.minimum(self.walls[0], (self.forbidden or self.walls)[0]) > ROOM_M)
        has_floor = np.bincount(spaces[self._floor[0] > 0], minlength=count + 1) > 0
        has_floor[0] = False
        is_near = maximum_filter(self._floor[0], round(2 * UNDER_M / CELL_M))
        return is_near * has_floor[spaces], *self.solid[1:]

    @cached_property
    def spots(self) -> Floats:
        """The x and y of a lattice over that."""
        stride = round(PITCH_M / CELL_M)
        return centres_of(self.solid, PITCH_M, *np.nonzero(self.near_floor[0][::stride, ::stride]))

    def is_floor(self, pose: Pose) -> bool:
        return distance_at(self._floor, pose.x, pose.y) > 0.5
