"""Turns laser returns that the map does not explain into evidence of things, and notices what moves."""

import math
from collections import deque

import numpy as np

from config.geometry import PlainPose, Pose
from config.kernels import Floats, Layers, Series, inlined, typed_kernel
from drivers.base import Scan
from skills.grids.cells import CELL_M, Field, cell_at, centre_of, window_round
from skills.grids.field import distance_at
from skills.world.obstacles import HIT, MOST, SCANNED, SURE, Obstacles
from skills.world.position import Position, ends_of

SCANNING_M = 1.9  # the obstacles are kept up to date this far round the robot
SECTORS = 180
PASSED_M = 0.1  # a beam that ends this far behind a spot shows it to be empty
MAPPED_M = 0.06  # a return this near to a mapped surface, beyond the position's error, is of that
NEAR_M, MOVING_RETURNS, EARLIER_SCANS = 1.4, 3, 5


@typed_kernel
def _by_sector(bearings_rad: Series, ranges_m: Series, reach_m: float, sectors: Series) -> None:
    """Fills `sectors` with the nearest return in each, or with NaN where no beam went."""
    sectors[:] = math.nan
    for beam in range(len(bearings_rad)):
        sector, range_m = math.floor(bearings_rad[beam] * SECTORS / math.tau) % SECTORS, ranges_m[beam]
        if not (math.isnan(range_m) or sectors[sector] < range_m):
            sectors[sector] = min(range_m, reach_m)


@inlined
def _is_passed(sectors: Series, laser: PlainPose, x: float, y: float) -> bool:
    """Whether every beam through a cell at this spot went on well beyond it."""
    range_m = math.hypot(x - laser[0], y - laser[1])
    middle = (math.atan2(y - laser[1], x - laser[0]) - laser[2]) * SECTORS / math.tau
    aside = CELL_M / max(range_m, CELL_M) * SECTORS / math.tau
    is_passed = True
    for sector in range(math.floor(middle - aside), math.floor(middle + aside) + 1):
        is_passed &= sectors[sector % SECTORS] > range_m + PASSED_M
    return is_passed


@typed_kernel
def _mark(
    solid: Field, layers: Layers, sectors: Series, laser: PlainPose, ends: Floats, slack_m: float
) -> None:
    first_row, end_row, first_column, end_column = window_round(solid, CELL_M, laser[0], laser[1], SCANNING_M)
    for row in range(first_row, end_row):
        for column in range(first_column, end_column):
            if layers[SCANNED, row, column] and _is_passed(
                sectors, laser, *centre_of(solid, CELL_M, row, column)
            ):
                layers[SCANNED, row, column] = max(layers[SCANNED, row, column] - SURE, 0)
    for index in range(len(ends)):
        x, y = ends[index, 0], ends[index, 1]
        range_m = math.hypot(x - laser[0], y - laser[1])
        if range_m < SCANNING_M and distance_at(solid, x, y) > slack_m + 0.02 * range_m:
            beyond = CELL_M / 2 / range_m  # the cell is stamped as a disc, whose near side is the surface
            row, column = cell_at(solid, CELL_M, x + beyond * (x - laser[0]), y + beyond * (y - laser[1]))
            layers[SCANNED, row, column] = min(layers[SCANNED, row, column] + HIT, MOST)


@typed_kernel
def _nearest_arrival(earlier: Series, earlier_laser: PlainPose, ends: Floats) -> int:
    """The nearest return from where an earlier scan found nothing, or -1 unless there are several."""
    count, nearest, nearest_m = 0, -1, NEAR_M
    for index in range(len(ends)):
        range_m = math.hypot(ends[index, 0], ends[index, 1])
        if range_m < NEAR_M and _is_passed(earlier, earlier_laser, ends[index, 0], ends[index, 1]):
            count += 1
            if range_m < nearest_m:
                nearest, nearest_m = index, range_m
    return nearest if count >= MOVING_RETURNS else -1


class Scanning:
    def __init__(self, solid: Field, obstacles: Obstacles) -> None:
        self._solid, self._obstacles = solid, obstacles
        self._earlier = deque[tuple[Pose, Series]](maxlen=EARLIER_SCANS)  # the laser's pose, and sectors

    def scan(self, position: Position, scan: Scan, now_s: float) -> None:
        pose, obstacles, sectors = position.pose, self._obstacles, np.empty(SECTORS)
        laser = pose.compose(scan.fired_from)
        _by_sector(scan.bearings_rad, scan.ranges_m, scan.reach_m, sectors)
        on_map = ends_of(scan._replace(fired_from=laser))
        _mark(self._solid, obstacles.layers, sectors, (*laser,), on_map, MAPPED_M + position.error_m)
        if self._earlier:
            earlier_laser, earlier = self._earlier[0]
            index = _nearest_arrival(earlier, (*pose.step_to(earlier_laser),), ends_of(scan))
            if index >= 0:
                obstacles.surprised_s, obstacles.surprised_at = now_s, (*on_map[index].tolist(),)
        self._earlier.append((laser, sectors))
