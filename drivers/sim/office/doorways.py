"""The places where the floor narrows to about a door's width."""

import cv2
import numpy as np
from numpy.typing import NDArray

from config.mission import Rectangle
from config.occupancy import Grid

_HALF_WIDTH_M = (0.26, 0.65)
_STEP_CELLS = 2
_DEEPEST_DOOR_M = 0.7
_BLOCKAGE_HALF_DEPTH_M = 0.15


def narrows(grid: Grid, clearance_m: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The cells midway between two solids that face each other across a gap that the robot just fits."""
    ridge = np.zeros_like(grid.occupied)
    for direction in np.array([(0, 1), (1, 0), (1, 1), (1, -1)]) * _STEP_CELLS:
        either_side = np.roll(clearance_m, direction, (0, 1)) + np.roll(clearance_m, -direction, (0, 1))
        # In a right-angled corner the clearance falls by only 1.41 steps, summed over both sides.
        ridge |= 2 * clearance_m - either_side > 1.46 * np.hypot(*direction) * grid.cell_m
    return ridge & (clearance_m > _HALF_WIDTH_M[0]) & (clearance_m < _HALF_WIDTH_M[1])


def doorways(grid: Grid, clearance_m: NDArray[np.float32], narrow: NDArray[np.bool_]) -> list[Rectangle]:
    """For each short narrow stretch, a box that shuts it."""
    _, _, extents, middles = cv2.connectedComponentsWithStats(narrow.view(np.uint8))
    boxes = []
    for (_, _, width, height, _), (column, row) in zip(
        extents[1:], middles[1:].round().astype(int), strict=True
    ):
        if max(width, height) * grid.cell_m <= _DEEPEST_DOOR_M:
            x, y = grid.centres(row, column).tolist()
            across_m = float(clearance_m[row, column]) - 0.03
            east, north = (
                (_BLOCKAGE_HALF_DEPTH_M, across_m) if width > height else (across_m, _BLOCKAGE_HALF_DEPTH_M)
            )
            boxes.append((x - east, y - north, x + east, y + north))
    return boxes
