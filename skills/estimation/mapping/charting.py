"""Files what the robot senses in a chart, and writes that into `World.plan`.

All that is not known to be floor is off limits, so the governor lets the body sweep nothing else.
"""

import math

import numpy as np
from numpy.typing import NDArray

from config.geometry import Pose
from config.occupancy import Grid
from drivers.state import ORIGIN
from skills.estimation.mapper import ObstacleMapper
from skills.estimation.mapping.chart import Chart
from skills.estimation.mapping.evidence import Cells, Occupancy
from skills.estimation.mapping.finishing import finished
from skills.estimation.mapping.gathering import Gathering
from skills.estimation.mapping.localisers import MappingLocaliser
from skills.estimation.mapping.slam import Fix
from skills.grids.cells import CELL_M, slices, window_round
from skills.grids.field import CAP_M
from skills.world.world import World

READING_S, AT_REST_S = 0.5, 4.0  # a reading spans the first; a robot that stands takes one in the second
SAME_PLACE_M, SAME_PLACE_RAD, FIRST_AT_REST = 0.05, 0.05, 4  # so many readings are taken on stopping
NEARBY_M, SHOW_S = 2.5, 3.0  # beyond that distance, the obstacles follow the map less often


class Charting:
    def __init__(self, world: World, localiser: MappingLocaliser, mapper: ObstacleMapper) -> None:
        self._world, self._localiser, self._mapper = world, localiser, mapper
        self.chart = Chart(world.plan.solid, localiser)
        self._fixes: list[tuple[float, Fix]] = []  # the robot's trajectory
        self._forbidden_m = world.plan.off_limits[0].copy()
        self._scanned_m = np.full_like(self._forbidden_m, CAP_M), *world.plan.solid[1:]
        self._heard = np.zeros_like(self._forbidden_m), *world.plan.solid[1:]
        self._gathering = Gathering(world, localiser, self._heard, self._scanned_m)
        self._filed_at, self._filed_s, self._rests = ORIGIN, -math.inf, 0
        self._shown_s = -math.inf
        world.plan.off_limits[0][:] = 0
        self.occupancy = self._redraw()
        mapper.redraw((0, self._forbidden_m.shape[0], 0, self._forbidden_m.shape[1]))

    def update(self) -> None:
        world, now_s = self._world, self._world.observation.time_s
        self._gathering.update()
        if fix := self._localiser.fix:
            if world.position.scan or not world.has_laser:
                self._fixes.append((now_s, fix))
            if now_s - self._filed_s > READING_S - 1e-3:
                self._file(fix)
                self.occupancy = self._redraw()
                self._mapper.redraw(window_round(world.plan.solid, CELL_M, *world.pose[:2], NEARBY_M))
        self.chart.correct()
        if now_s - self._shown_s > SHOW_S:
            self._shown_s = now_s
            self._mapper.redraw(self.chart.window)
            world.plan.walls = Grid(self.occupancy.solid, self.occupancy.origin, CELL_M).outlines()

    def finish(self) -> tuple[Occupancy, list[tuple[float, Pose]]]:
        """The map and the trajectory, with every correction made."""
        self._localiser.finish(self._gathering.sightings_from_home())
        self.chart.finish()
        floor_map, passable_m = self._world.plan.floor_map, self._world.body.passable_m
        occupancy = finished(self._redraw(), self.chart.scanned(), self.chart.way, floor_map, passable_m)
        trajectory = [(time_s, self._localiser.pose_of(fix)) for time_s, fix in self._fixes]
        return occupancy, trajectory

    def _file(self, fix: Fix) -> None:
        world, odometry = self._world, self._world.state.odometry
        viewpoint = odometry.compose(Pose(0.0, 0.0, world.camera.head_rad[0]))
        x, y, turn_rad = self._filed_at.step_to(viewpoint)
        self._rests = (
            self._rests + 1 if math.hypot(x, y) < SAME_PLACE_M and abs(turn_rad) < SAME_PLACE_RAD else 0
        )
        beams, self._filed_s = self._gathering.take(), world.observation.time_s
        if self._rests < FIRST_AT_REST or not self._rests % round(AT_REST_S / READING_S):
            self.chart.add(fix, beams)
            self._filed_at = viewpoint

    def _redraw(self) -> Occupancy:
        self.window = self.chart.window  # that of `occupancy` and `room_m`
        plan, cells = self._world.plan, slices(self.window)
        solid, floor, origin = occupancy = self.chart.occupancy(self._world.camera.is_fitted)

        def distances_m(to: Cells) -> NDArray[np.float32]:
            return np.asarray(np.minimum(Grid(to, origin, CELL_M).clearance_m() - CELL_M / 5, CAP_M))

        plan.solid[0][cells] = distances_m(solid)
        plan.off_limits[0][cells] = np.minimum(distances_m(~floor), self._forbidden_m[cells])
        self.room_m = np.minimum(plan.solid[0][cells], self._forbidden_m[cells])  # if the unknown is open
        self._heard[0][cells] = self.chart.heard()
        if self._world.has_laser:
            self._scanned_m[0][cells] = distances_m(self.chart.scanned())
        return occupancy
