"""Localisers for a robot that has no map. Their frame is that of its home, where it starts."""

import math
from collections.abc import Sequence

import numpy as np

from config.geometry import Pose
from drivers.base import Scan
from drivers.state import ORIGIN
from skills.estimation.localiser import Localiser
from skills.estimation.mapping.slam import Fix, Slam
from skills.estimation.mapping.wall_filter import (
    USUAL_HALF_CONE_RAD,
    Sighting,
    WallFilter,
    find_wall_direction,
)
from skills.world.floor_plan import FloorPlan
from skills.world.position import Echo

LASER_ERROR_M = 0.03
SQUARE_LASER_M = 1.0  # the configured mounting counts for this much straight driving
STRAIGHT_RAD_M = 0.3
BY_ODOMETRY = -1  # the keyframe of the first fixes by sonar, which is home
FIRST_CYCLES = 30  # of standing still, which are kept
FIRST_TURN_RAD, FIRST_DRIVE_M = 1.5, 0.8  # after either, the echoes show which way the walls run


class MappingLocaliser(Localiser):
    """What is sensed is filed under a `Fix`, whose pose may be corrected later."""

    def __init__(self, plan: FloorPlan, start: Pose, seed: int) -> None:
        super().__init__(plan, start, seed)
        self.home = start
        self.half_cone_rad = USUAL_HALF_CONE_RAD  # of the sonars
        self.walls_rad: float | None = None  # the direction that most walls have, or are square to

    @property
    def fix(self) -> Fix | None:
        """The present one, or None if the robot is not ready to map."""
        raise NotImplementedError

    def pose_of(self, fix: Fix) -> Pose:
        raise NotImplementedError

    def sight(self, sighting: Sighting) -> None:
        """Called after `update`, for each face that the camera has seen."""

    def finish(self, from_home: Sequence[Sighting]) -> None:
        """Makes the corrections that there was no time for, or that waited for the camera's tilt."""


class LaserMapping(MappingLocaliser):
    """A laser that is a degree askew would turn the whole map, so that is measured from the way it drives."""

    def __init__(self, plan: FloorPlan, start: Pose, seed: int) -> None:
        super().__init__(plan, start, seed)
        self._slam, self._moved = Slam(ORIGIN), ORIGIN
        self._driven, self._normals, self._counted = complex(SQUARE_LASER_M), 0j, 0
        self._frame = start  # the graph's
        self.error_m = LASER_ERROR_M

    @property
    def fix(self) -> Fix | None:
        latest = self._slam.fix
        return latest._replace(step=latest.step.compose(self._moved)) if self._slam.keyframes else None

    def pose_of(self, fix: Fix) -> Pose:
        return self._frame.compose(self._slam.pose_of(fix))

    def update(self, step: Pose, echoes: Sequence[Echo]) -> None:
        self._moved, self.pose = self._moved.compose(step), self.pose.compose(step)

    def see(self, scan: Scan) -> None:
        fix, self._moved = self._slam.add(self._moved, scan), ORIGIN
        if fix.keyframe == self._counted:
            self._counted += 1
            self._learn_from(fix.keyframe)
        self.pose = self.pose_of(fix)

    def finish(self, from_home: Sequence[Sighting]) -> None:
        self._slam.finish()

    def _learn_from(self, newest: int) -> None:
        graph, surfels = self._slam.keyframes.graph, self._slam.keyframes.views[newest].surfels
        x, y, turn_rad = graph[max(newest - 1, 0)].step_to(graph[newest])
        if abs(turn_rad) < STRAIGHT_RAD_M * abs(x):
            self._driven += math.copysign(1, x) * complex(x, y) * np.exp(-0.5j * turn_rad)
        self._frame = self.home.compose(Pose(0.0, 0.0, -float(np.angle(self._driven))))
        self._normals += (surfels.view(complex)[:, 1] ** 4).sum() * np.exp(4j * graph[newest].heading_rad)
        self.walls_rad = self._frame.heading_rad + float(np.angle(self._normals)) / 4


class SonarMapping(MappingLocaliser):
    """It follows the odometry until it has heard which way the walls run, and then goes over that again."""

    def __init__(self, plan: FloorPlan, start: Pose, seed: int) -> None:
        super().__init__(plan, start, seed)
        self._filter: WallFilter | None = None
        self._first: list[tuple[Pose, Sequence[Echo]]] = []
        self._turned_rad = self._driven_m = 0.0

    @property
    def fix(self) -> Fix | None:
        return self._filter.fix if self._filter else Fix(BY_ODOMETRY, self.home.step_to(self.pose))

    def pose_of(self, fix: Fix) -> Pose:
        if not self._filter or fix.keyframe == BY_ODOMETRY:
            return self.home.compose(fix.step)
        return self.home.compose(Pose(0.0, 0.0, self._filter.home_rad).step_to(self._filter.pose_of(fix)))

    def wheel_errors(self) -> tuple[float, float] | None:
        return self._filter.wheel_errors if self._filter else None

    def update(self, step: Pose, echoes: Sequence[Echo]) -> None:
        if self._filter:
            self._filter.update(step, echoes)
        else:
            self._begin(step, echoes)
        if self._filter:
            self.half_cone_rad = self._filter.half_cone_rad
            self.pose, self.error_m = self.pose_of(self._filter.fix), self._filter.error_m
            self.walls_rad = self.home.heading_rad - self._filter.home_rad

    def sight(self, sighting: Sighting) -> None:
        if self._filter:
            self._filter.see(sighting)

    def finish(self, from_home: Sequence[Sighting]) -> None:
        if self._filter:
            for sighting in from_home:
                self._filter.see_from_home(sighting)
            self.update(ORIGIN, ())

    def _begin(self, step: Pose, echoes: Sequence[Echo]) -> None:
        if step != ORIGIN or self._turned_rad or len(self._first) < FIRST_CYCLES:
            self._first.append((step, echoes))
        self.pose = self.pose.compose(step)
        self._turned_rad, self._driven_m = (
            self._turned_rad + abs(step.heading_rad),
            self._driven_m + abs(step.x),
        )
        if self._turned_rad > FIRST_TURN_RAD or self._driven_m > FIRST_DRIVE_M:
            self._filter = WallFilter(-find_wall_direction(self._first))
            for each in self._first:
                self._filter.update(*each)
