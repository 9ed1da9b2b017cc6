"""Finds where the known floor ends, and the nearest spot from which to look at that."""

import math
from collections.abc import Generator
from typing import Any, NamedTuple

import cv2
import numpy as np

from config.geometry import Point
from config.kernels import Floats
from skills.estimation.mapping.charting import Charting
from skills.estimation.mapping.evidence import Cells, Occupancy
from skills.grids.cells import CELL_M, Window, cell_at, slices
from skills.grids.cost_field import CostField
from skills.world.world import World

STREAK_CELLS = 5  # less unknown floor than a square of this side lies between two beams
SHORTEST_CELLS = 6
BESIDE_A_WALL_M = 0.12
LOOK_FROM_M, PEER_FROM_M, WRITTEN_OFF_M, SAME_SPOT_M = 0.7, (1.2, 1.8), 0.9, 0.35
TURN_M_RAD = 0.8  # what turning costs, in metres
ELBOW_M, CRAMPED_COST = 0.15, 5  # each metre that a spot lacks of this much room to turn costs so many
_CROSS, _SQUARE = (cv2.getStructuringElement(shape, (3, 3)) for shape in (cv2.MORPH_CROSS, cv2.MORPH_RECT))


class Frontier(NamedTuple):
    viewpoint: Point
    target: Point
    within_m: float  # of the viewpoint is all that it is for


def _grown(seeds: Cells, through: Cells, distance_m: float) -> Cells:
    """All that is within about this distance of the seeds, by way of the cells `through`."""
    grown, mask = seeds.astype(np.uint8), (through | seeds).view(np.uint8)
    for step in range(round(distance_m / CELL_M)):
        grown = np.asarray(cv2.dilate(grown, _SQUARE if step % 2 else _CROSS), np.uint8) & mask
    return grown.view(bool)


def _window_of(world: World, occupancy: Occupancy) -> Window:
    (row, column), (rows, columns) = (
        cell_at(world.plan.solid, CELL_M, *occupancy.origin),
        occupancy.floor.shape,
    )
    return row, row + rows, column, column + columns


def _edge_of_known(occupancy: Occupancy, is_open: Cells) -> tuple[Cells, Cells]:
    """The open floor that is known, and those cells of it that border on the unknown."""
    unseen = (~(occupancy.solid | occupancy.floor)).view(np.uint8)
    unknown = cv2.morphologyEx(unseen, cv2.MORPH_OPEN, np.ones((STREAK_CELLS,) * 2, np.uint8))
    floor = is_open & (unknown == 0)
    return floor, floor & (cv2.dilate(unknown, _SQUARE) > 0)


def openings_left(world: World, occupancy: Occupancy) -> list[dict[str, Any]]:
    """The openings that lead off the known floor and are wide enough for the robot, the widest first."""
    room_m = world.plan.off_limits[0][slices(_window_of(world, occupancy))]
    _, edge = _edge_of_known(occupancy, room_m > world.body.passable_m)
    _, _, sizes, middles = cv2.connectedComponentsWithStats(edge.view(np.uint8))
    widths_m = np.hypot(*sizes[1:, 2:4].T) * CELL_M + 2 * world.body.passable_m
    spots = (middles[1:] * CELL_M + occupancy.origin).round(1).tolist()
    openings = [
        {"width_m": round(width_m, 1), "around": spot}
        for width_m, spot in zip(widths_m.tolist(), spots, strict=True)
    ]
    return sorted(openings, key=lambda opening: -opening["width_m"])


class Frontiers:
    """One look at the chart as it is. The cells are those of its window."""

    def __init__(
        self, world: World, charting: Charting, pass_within_m: float, looked_from: list[Point]
    ) -> None:
        """Floor counts as known only once the robot has passed near it, since a laser sees through glass."""
        self._world, self._origin = world, charting.occupancy.origin
        self._window = _window_of(world, charting.occupancy)
        self._open = world.plan.off_limits[0][slices(self._window)] > BESIDE_A_WALL_M
        self._floor, wanted = _edge_of_known(charting.occupancy, self._open)
        if pass_within_m < math.inf:
            wanted |= self._floor & ~_grown(self._cells_of(charting.chart.way), self._floor, pass_within_m)
        self._looked_from = self._cells_of(np.reshape(looked_from, (-1, 2)))
        wanted = wanted & ~_grown(self._looked_from, self._open, WRITTEN_OFF_M)
        _, labels, sizes, _ = cv2.connectedComponentsWithStats(wanted.view(np.uint8))
        self._wanted = wanted & (sizes[:, cv2.CC_STAT_AREA] >= SHORTEST_CELLS)[np.asarray(labels, np.intp)]

    def is_open(self, frontier: Frontier) -> bool:
        """Whether there is still something to see from there."""
        is_roomy = self._world.obstacles.room_m(*frontier.viewpoint) > self._world.body.passable_m
        return is_roomy and bool(len(self._wanted_near(frontier.viewpoint, frontier.within_m)))

    def nearest(self) -> Generator[None, None, Frontier | None]:
        """A way that only the map shows comes second: what is in it may be gone, or not real.

        A look from further off comes last. It may show that a doorway is wider than it was drawn.
        """
        world, pose = self._world, self._world.pose
        by_senses, by_map = (
            CostField.outward(field, pose[:2], world.body.passable_m)
            for field in (world.obstacles.field, world.plan.off_limits)
        )
        room_m = world.obstacles.field[0][slices(self._window)]
        is_allowed = (room_m > world.body.roomy_m) & ~_grown(self._looked_from, self._open, SAME_SPOT_M)
        roomy = self._wanted & (world.plan.off_limits[0][slices(self._window)] > world.body.passable_m)
        for costs, wanted, within_m in (
            (by_senses, self._wanted, LOOK_FROM_M),
            (by_map, self._wanted, LOOK_FROM_M),
            *((by_senses, roomy, within_m) for within_m in PEER_FROM_M),
        ):
            yield from costs.spread()
            # It is chosen well within reach, so that it stays so as the map changes.
            cells = _grown(wanted, self._floor, within_m - 3 * CELL_M) & is_allowed
            spots, cramped_m = (
                self._spots_of(cells),
                np.maximum(world.body.swing_m + ELBOW_M - room_m[cells], 0),
            )
            turns_rad = np.abs(np.angle((spots - pose[:2]) @ (1, 1j) * np.exp(-1j * pose.heading_rad)))
            costs_m = costs.at_each(spots) + TURN_M_RAD * turns_rad + CRAMPED_COST * cramped_m
            if costs_m.min(initial=math.inf) < math.inf:
                x, y = spots[costs_m.argmin()].round(2).tolist()
                if len(near := self._wanted_near((x, y), within_m)):
                    target_x, target_y = (
                        near[np.hypot(*(near - near.mean(axis=0)).T).argmin()].round(2).tolist()
                    )
                    return Frontier((x, y), (target_x, target_y), within_m)
        return None

    def _wanted_near(self, spot: Point, within_m: float) -> Floats:
        return self._spots_of(self._wanted & _grown(self._cells_of(np.array([spot])), self._floor, within_m))

    def _cells_of(self, spots: Floats) -> Cells:
        cells = np.zeros(self._open.shape, bool)
        columns, rows = np.rint((spots - self._origin) / CELL_M).astype(int).T
        cells[rows.clip(0, len(cells) - 1), columns.clip(0, len(cells[0]) - 1)] = True
        return cells

    def _spots_of(self, cells: Cells) -> Floats:
        return np.asarray(np.argwhere(cells)[:, ::-1] * CELL_M + self._origin, float)
