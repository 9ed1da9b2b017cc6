"""The obstacles round a robot that is lost, for which the map is of no use."""

from collections import deque

import numpy as np

from config.geometry import Point
from skills.estimation.floor_line import FloorLine
from skills.estimation.mapper import ObstacleMapper
from skills.grids.cells import CELL_M, Field
from skills.grids.field import CAP_M
from skills.grids.floor_view import floor_projections
from skills.world.obstacles import Obstacles
from skills.world.world import World

REACH_M = 10.0  # from where it began; the edge is an obstacle
NEAR_M, REMEMBERED_ECHOES, IN_LINE_M, HALF_WALL_M = 0.7, 4, 0.06, 0.7


class Surroundings:
    """They begin blank, in the frame of the pose, which follows the odometry alone meanwhile."""

    def __init__(self, world: World) -> None:
        side = round(2 * REACH_M / CELL_M)
        blank: Field = (
            np.full((side, side), CAP_M, np.float32),
            world.pose.x - REACH_M,
            world.pose.y - REACH_M,
        )
        self._world, self.obstacles = world, Obstacles(blank)
        self._mapper, self._floor_line = ObstacleMapper(blank, self.obstacles), FloorLine(blank)
        self._echoes: deque[Point] = deque(maxlen=REMEMBERED_ECHOES)

    def update(self) -> None:
        world, mapper = self._world, self._mapper
        mapper.hear(world.position._replace(error_m=0.0), world.observation.time_s)
        self._suppose_walls()
        mapper.stand_on(world.body.outline, world.pose)
        if world.camera.is_new and world.camera.can_see and (picture := world.camera.picture):
            homography, to_floor = floor_projections(picture.pose, picture.view)
            floor = self._floor_line.find(
                picture.image, picture.view, picture.lens, homography, to_floor, picture.hidden_from_row
            )
            mapper.see(floor._replace(is_blurred=not picture.is_steady), picture.exposed_s)
        mapper.refresh(world.pose[:2], set(), [], world.observation.time_s)

    def _suppose_walls(self) -> None:
        """A smooth wall falls silent when the robot turns a little towards it, so two echoes stand for it."""
        world = self._world
        for _, mount, range_m in world.position.echoes:
            if range_m < NEAR_M:
                sonar = world.pose.compose(mount)
                offsets = (sonar.to_local(*each) for each in self._echoes)
                if any(
                    abs(ahead_m - range_m) < IN_LINE_M and abs(left_m) < HALF_WALL_M
                    for ahead_m, left_m in offsets
                ):
                    lefts_m = np.arange(-HALF_WALL_M, HALF_WALL_M, CELL_M).tolist()
                    self._mapper.suppose([sonar.to_world(range_m + CELL_M, left_m) for left_m in lefts_m])
                self._echoes.append(sonar.to_world(range_m, 0))
