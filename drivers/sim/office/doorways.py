"""The places where the floor narrows to about a door's width."""

import cv2
import numpy as np
from numpy.typing import NDArray

from config.mission import Rectangle
from config.occupancy import Grid

_HALF_WIDTH_M = (0.26, 0.65)
_STEP_CELLS = 2
_WIDEST_DOOR_M = 1.15
_BLOCKAGE_HALF_DEPTH_M = 0.15


def narrows(grid: Grid, clearance_m: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The cells midway between two solids that face each other across a gap that the robot just fits."""
    ridge = np.zeros_like(grid.occupied)
    for direction in np.array([(0, 1), (1, 0), (1, 1), (1, -1)]) * _STEP_CELLS:
        either_side = np.roll(clearance_m, direction, (0, 1)) + np.roll(clearance_m, -direction, (0, 1))
        # In a right-angled corner the clearance falls by only 1.41 steps, summed over both sides.
        ridge |= 2 * clearance_m - either_side > 1.46 * np.hypot(*direction) * grid.cell_m
    return ridge & (clearance_m > _HALF_WIDTH_M[0]) & (clearance_m < _HALF_WIDTH_M[1])


def doorways(walls: Grid, passable: NDArray[np.bool_]) -> list[Rectangle]:
    """For each gap in the walls with wider floor before and behind it, a box that shuts it."""
    clearance_m = walls.clearance_m()
    is_gap = passable & (clearance_m > _HALF_WIDTH_M[0]) & (clearance_m < _WIDEST_DOOR_M / 2)

    def either_side(distance_m: float, axis: int) -> NDArray[np.float32]:
        cells = round(distance_m / walls.cell_m)
        return np.stack([np.roll(clearance_m, cells, axis), np.roll(clearance_m, -cells, axis)]) - clearance_m

    boxes = []
    for through, across in ((0, 1), (1, 0)):
        is_door = (
            is_gap
            & (either_side(0.2, across) < -0.14).all(0)
            & (either_side(0.6, through) > 0.08).all(0)
            & (either_side(0.1, through) >= 0).all(0)
        )
        for column, row in (
            cv2.connectedComponentsWithStats(is_door.view(np.uint8))[3][1:].round().astype(int)
        ):
            x, y = walls.centres(row, column).tolist()
            north, east = np.roll((_BLOCKAGE_HALF_DEPTH_M, clearance_m[row, column]), through).tolist()
            boxes.append((round(x - east, 2), round(y - north, 2), round(x + east, 2), round(y + north, 2)))
    return boxes
