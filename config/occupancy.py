"""Floor plans as grids of cells, and grids as outlines."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from config.floor_map import FloorMap, Segment, sides
from config.geometry import Point

_BORDER_CELLS = 2


class Grid(NamedTuple):
    occupied: NDArray[np.bool_]  # [row = y, column = x]
    origin: Point  # the centre of cell [0, 0]
    cell_m: float

    def cells(self, points: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows and columns of [..., xy] points; the nearest edge cell for those outside."""
        steps = np.rint((np.asarray(points) - self.origin) / self.cell_m)
        inside = np.clip(steps, 0, np.subtract(self.occupied.shape[::-1], 1)).astype(np.intp)
        return inside[..., 1], inside[..., 0]

    def centres(self, rows: ArrayLike, columns: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(np.stack([columns, rows], -1) * self.cell_m + self.origin, np.float64)

    def draw(self, segments: Sequence[Segment]) -> None:
        rows, columns = self.cells(np.reshape(segments, (-1, 2, 2)))
        cv2.polylines(
            self.occupied.view(np.uint8), list(np.dstack([columns, rows]).astype(np.int32)), False, 1
        )

    def fill(self, polygon: ArrayLike) -> None:
        corners = np.rint((np.asarray(polygon) - self.origin) / self.cell_m).clip(-(2**20), 2**20)
        cv2.fillPoly(self.occupied.view(np.uint8), [corners.astype(np.int32)], 1)

    def clearance_m(self) -> NDArray[np.float32]:
        """From each cell to the nearest occupied one."""
        cells = cv2.distanceTransform((~self.occupied).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
        return np.asarray(cells * self.cell_m, np.float32)

    def lattice(
        self, nodes: NDArray[np.bool_], steps: Sequence[tuple[int, int]]
    ) -> tuple[NDArray[np.float64], Any]:
        """The centres of the `nodes` cells, and a sparse graph of the metres between those a step apart.

        Each step is in rows and columns, and is taken both ways.
        """
        from scipy.sparse import coo_array  # slow to import, and reading a mission does not need it

        rows, columns = np.nonzero(nodes)
        spots, pad = self.centres(rows, columns), np.abs(steps).max()
        numbers = np.pad(
            np.where(nodes, nodes.cumsum().reshape(nodes.shape) - 1, -1), pad, constant_values=-1
        )
        moves = [*steps, *np.negative(steps)]
        targets = np.concatenate([numbers[rows + pad + up, columns + pad + across] for up, across in moves])
        sources, targets = np.tile(np.arange(len(spots)), len(moves))[targets >= 0], targets[targets >= 0]
        lengths_m = np.hypot(*(spots[sources] - spots[targets]).T)
        return spots, coo_array((lengths_m, (sources, targets)), (len(spots),) * 2).tocsr()

    def outlines(self) -> list[Segment]:
        """Few straight segments that follow the edges of the occupied cells to within a cell."""
        halves = cv2.resize(self.occupied.view(np.uint8), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
        segments = []
        for contour in cv2.findContours(halves, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            corners = cv2.approxPolyDP(contour, 1.5, True)
            corners = (corners if len(corners) > 2 or len(contour) > 4 else contour)[:, 0] / 2 - 0.25
            segments += sides(self.centres(corners[:, 1], corners[:, 0]).round(4).tolist())
        return [segment for segment in segments if segment[:2] != segment[2:]]


def as_array(rows: Iterable[Sequence[float]], width: int) -> NDArray[np.float64]:
    """Several times as fast as `np.array`, on the half a million points of a scanned floor."""
    return np.fromiter(chain.from_iterable(rows), np.float64).reshape(-1, width)


def empty_grid(bounds: Sequence[float], cell_m: float) -> Grid:
    west, south, east, north = bounds
    shape = [round(span_m / cell_m) + 2 * _BORDER_CELLS + 1 for span_m in (north - south, east - west)]
    return Grid(
        np.zeros(shape, bool), (west - _BORDER_CELLS * cell_m, south - _BORDER_CELLS * cell_m), cell_m
    )


def rasterise(floor_map: FloorMap, cell_m: float, forbidden: bool) -> Grid:
    """The cells that lines and points fall in; with `forbidden`, also all that the robot must keep off."""
    grid = empty_grid(floor_map.bounds(), cell_m)
    grid.draw(floor_map.lines)
    grid.occupied[grid.cells(as_array(floor_map.points, 2))] = True
    if forbidden:
        for polygon in (*floor_map.forbidden_areas, *np.reshape(floor_map.fences(), (-1, 2, 2))):
            grid.fill(polygon)
    return grid


def why_off_the_floor(floor_map: FloorMap, point: Point) -> str | None:
    """Says so if a point is in a forbidden area or, on a picture, in what is solid or unexplored."""
    if any(_is_enclosed(point, sides(area)) for area in floor_map.forbidden_areas):
        return "is inside a forbidden area"
    if floor_map.is_picture and _is_enclosed(point, floor_map.lines):
        return (
            "is inside a wall or furniture: the map is dark there; if its floor is dark, it needs `negate: 1`"
        )
    if (
        floor_map.is_picture
        and floor_map.forbidden_lines
        and not _is_enclosed(point, floor_map.forbidden_lines)
    ):
        return "is in an unexplored area: the map is grey or transparent there"
    return None


def _is_enclosed(point: Point, outlines: Iterable[Segment]) -> bool:
    """The outlines are closed and may have holes: a ray from inside crosses an odd number of segments."""
    x1, y1, x2, y2 = (as_array(outlines, 4) - np.tile(point, 2)).T
    crosses_eastwards = ((y1 > 0) != (y2 > 0)) & ((x1 * y2 - x2 * y1 > 0) == (y2 > y1))
    return bool(np.count_nonzero(crosses_eastwards) % 2)


def distances_to_segments(points: ArrayLike, segments: ArrayLike) -> NDArray[np.float64]:
    """[point, segment]"""
    ends = np.reshape(segments, (-1, 4)).astype(float, "C").view(complex)
    offsets, along = (
        np.reshape(points, (-1, 2)).astype(float, "C").view(complex) - ends[:, 0],
        ends[:, 1] - ends[:, 0],
    )
    shares = np.clip((offsets * along.conj()).real / (np.abs(along) ** 2 + 1e-12), 0, 1)
    return np.asarray(np.abs(offsets - shares * along), np.float64)
