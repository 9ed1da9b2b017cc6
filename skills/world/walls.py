"""Tells the walls of a map from its furniture, which gets moved, swallows echoes, and may be open beneath."""

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from config.floor_map import FloorMap
from skills.grids.cells import Field
from skills.grids.field import CAP_M, discs, stamp

THICKEST_WALL_M, LARGEST_FURNITURE_M2 = 0.3, 6.0
SHORTEST_WALL_M = 0.5  # on a laser's map, less is a bin or the leg of a chair


def walls_field(floor_map: FloorMap, solid: Field) -> Field:
    """Distances to all that is solid but furniture: closed outlines that are tiny, or small and stout."""
    lines = np.array(floor_map.lines, float).reshape(-1, 4)
    corners, ends = np.unique(lines.reshape(-1, 2).round(3), axis=0, return_inverse=True)
    ends = ends.reshape(-1, 2)
    count, shapes = connected_components(coo_array((np.ones(len(ends)), ends.T), (len(corners),) * 2))
    is_closed = np.bincount(shapes, np.bincount(ends.ravel(), minlength=len(corners)) < 2, count) == 0
    is_furniture = np.zeros(count, bool)
    by_shape = np.split(corners[np.argsort(shapes, kind="stable")], np.cumsum(np.bincount(shapes))[:-1])
    for shape in np.flatnonzero(is_closed):
        sides_m = cv2.minAreaRect(by_shape[shape].astype(np.float32))[1]
        is_stout = min(sides_m) > THICKEST_WALL_M and sides_m[0] * sides_m[1] < LARGEST_FURNITURE_M2
        is_furniture[shape] = is_stout or max(sides_m) <= SHORTEST_WALL_M
    if is_furniture.all() or not is_furniture.any():
        return solid
    walls: Field = np.full_like(solid[0], CAP_M), *solid[1:]
    points = discs(np.array(floor_map.points, float).reshape(-1, 2), floor_map.point_size_m / 2)
    capsules = np.vstack([np.pad(lines[~is_furniture[shapes[ends[:, 0]]]], ((0, 0), (0, 1))), points])
    stamp(walls, capsules, (0, solid[0].shape[0], 0, solid[0].shape[1]))
    return walls
