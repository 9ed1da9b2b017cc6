"""Takes mapped furniture off the plan round litter, or a robot, that is where the furniture should be."""

import math

import numpy as np

from config.geometry import Point
from config.kernels import Grid
from skills.estimation.mapper import ObstacleMapper
from skills.grids.cells import CELL_M, centre_of, slices, window_round
from skills.grids.field import stamp
from skills.world.floor_plan import FloorPlan

RADIUS_M = 0.5  # room for the robot's front, round litter that is 0.3 m inside an outline
OUTSIDE_M, HELD_S = 0.6, 1.0  # it closes once the robot is this far outside, and has stopped asking


class Opening:
    """Within it only the senses tell where furniture stands. Walls and forbidden places stay."""

    def __init__(self, plan: FloorPlan, mapper: ObstacleMapper) -> None:
        self._plan, self._mapper = plan, mapper
        self._spot: Point | None = None
        self._window, self._radius_m, self._asked_s = (0, 0, 0, 0), 0.0, 0.0
        self._as_mapped: list[Grid] = []

    def hold(self, spot: Point, now_s: float, radius_m: float = RADIUS_M) -> None:
        plan, self._asked_s = self._plan, now_s
        if plan.fixed is plan.solid or (self._spot and math.dist(spot, self._spot) < CELL_M):
            return
        self._close()
        self._spot, self._radius_m = spot, radius_m
        self._window = window_round(plan.solid, CELL_M, *spot, radius_m)
        cells, corner = slices(self._window), centre_of(plan.solid, CELL_M, self._window[0], self._window[2])
        self._as_mapped = [field[0][cells].copy() for field in (plan.solid, plan.off_limits)]
        north_m, east_m = CELL_M * np.indices(self._as_mapped[0].shape)
        to_rim_m = radius_m - np.hypot(corner[0] + east_m - spot[0], corner[1] + north_m - spot[1])
        room_m = np.minimum(plan.fixed[0][cells], to_rim_m, dtype=np.float32)
        plan.solid[0][cells] = np.maximum(self._as_mapped[0], room_m)
        fences = np.pad(np.array(plan.floor_map.fences(), float), ((0, 0), (0, 1)))
        stamp((room_m, *corner), fences, (0, room_m.shape[0], 0, room_m.shape[1]))
        plan.off_limits[0][cells] = np.maximum(self._as_mapped[1], room_m)
        self._mapper.redraw(self._window)

    def close_behind(self, robot: Point, now_s: float) -> None:
        is_outside = self._spot and math.dist(robot, self._spot) > self._radius_m + OUTSIDE_M
        if is_outside and now_s > self._asked_s + HELD_S:
            self._close()

    def _close(self) -> None:
        if self._spot:
            cells, self._spot = slices(self._window), None
            self._plan.solid[0][cells], self._plan.off_limits[0][cells] = self._as_mapped
            self._mapper.redraw(self._window)
