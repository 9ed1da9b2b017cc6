"""Distance fields: metres from each spot to the nearest obstacle, exact at grid nodes and capped."""

import math

import numpy as np

from config.floor_map import FloorMap
from config.geometry import Point
from config.kernels import Floats, typed_kernel
from skills.grids.cells import CELL_M, Field, Window

CAP_M = 0.8
BORDER_M = 0.2


@typed_kernel
def distance_at(field: Field, x: float, y: float) -> float:
    """The distance is interpolated, and is 0 outside the grid."""
    grid = field[0]
    across, up = (x - field[1]) * (1 / CELL_M), (y - field[2]) * (1 / CELL_M)
    if not (0 <= across < grid.shape[1] - 1 and 0 <= up < grid.shape[0] - 1):
        return 0.0
    column, row = np.uint32(across), np.uint32(up)
    across -= float(column)
    up -= float(row)
    low = grid[row, column] + across * (grid[row, column + 1] - grid[row, column])
    high = grid[row + 1, column] + across * (grid[row + 1, column + 1] - grid[row + 1, column])
    return float(low + up * (high - low))


@typed_kernel
def clear_share(field: Field, from_x: float, from_y: float, x: float, y: float) -> float:
    """How much of the line between two spots is open. What is at the far one does not count."""
    length_m = math.sqrt((x - from_x) ** 2 + (y - from_y) ** 2)
    along_m = 0.0
    while along_m < length_m - 0.1:
        share = along_m / length_m
        free_m = distance_at(field, from_x + share * (x - from_x), from_y + share * (y - from_y))
        if free_m < 0.03:
            return share
        along_m += free_m
    return 1.0


@typed_kernel
def in_sight(field: Field, from_x: float, from_y: float, x: float, y: float) -> bool:
    return clear_share(field, from_x, from_y, x, y) == 1


@typed_kernel
def stamp(field: Field, capsules: Floats, window: Window) -> None:
    """Add obstacles, each a row of x1, y1, x2, y2, radius, within the window."""
    grid, origin_x, origin_y = field
    for index in range(len(capsules)):
        x, y = capsules[index, 0] - origin_x, capsules[index, 1] - origin_y
        run, rise = capsules[index, 2] - capsules[index, 0], capsules[index, 3] - capsules[index, 1]
        radius_m = capsules[index, 4]
        reach_m = CAP_M + radius_m
        scale = 1 / (run * run + rise * rise + 1e-12)
        first_row = max(window[0], int((y + min(rise, 0.0) - reach_m) / CELL_M))
        end_row = min(window[1], int((y + max(rise, 0.0) + reach_m) / CELL_M) + 1)
        first_column = max(window[2], int((x + min(run, 0.0) - reach_m) / CELL_M))
        end_column = min(window[3], int((x + max(run, 0.0) + reach_m) / CELL_M) + 1)
        for row in range(first_row, end_row):
            for column in range(first_column, end_column):
                east, north = column * CELL_M - x, row * CELL_M - y
                share = min(1.0, max(0.0, (east * run + north * rise) * scale))
                gap_m = math.sqrt((east - share * run) ** 2 + (north - share * rise) ** 2) - radius_m
                grid[row, column] = min(grid[row, column], gap_m)


def discs(centres: Floats, radius_m: float) -> Floats:
    return np.column_stack([centres, centres, np.full(len(centres), radius_m)])


def map_fields(floor_map: FloorMap, also_spanning: list[Point]) -> tuple[Field, Field]:
    """The first field is to what is solid. The second adds forbidden places and the map's edge."""
    lines = np.array(floor_map.lines, float).reshape(-1, 4)
    points = np.array(floor_map.points, float).reshape(-1, 2)
    corners = np.vstack(
        [lines.reshape(-1, 2), points, also_spanning, np.reshape(floor_map.uncharted or (), (-1, 2))]
    )
    (west, south), (east, north) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    shape = [int((span_m + 2 * BORDER_M) / CELL_M) + 2 for span_m in (north - south, east - west)]
    whole = (0, shape[0], 0, shape[1])

    solid = (np.full(shape, CAP_M, np.float32), west - BORDER_M, south - BORDER_M)
    stamp(
        solid, np.vstack([np.pad(lines, ((0, 0), (0, 1))), discs(points, floor_map.point_size_m / 2)]), whole
    )

    edge = ((west, south), (east, south), (east, north), (west, north))
    fences = list(floor_map.forbidden_lines)
    for polygon in (*floor_map.forbidden_areas, edge):
        fences += [(*polygon[index - 1], *corner) for index, corner in enumerate(polygon)]
    off_limits = (solid[0].copy(), solid[1], solid[2])
    stamp(off_limits, np.pad(np.array(fences, float), ((0, 0), (0, 1))), whole)
    return solid, off_limits
