"""Finds where the known floor ends, and the nearest spot from which to look at that."""

import math
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from config.geometry import Point
from config.kernels import Floats
from config.occupancy import Grid
from skills.estimation.mapping.charting import Charting
from skills.estimation.mapping.evidence import Cells, Occupancy
from skills.grids.cells import CELL_M, slices
from skills.grids.cost_field import CostField
from skills.grids.field import in_sight
from skills.world.world import World

STREAK_CELLS = 5  # less unknown floor than a square of this side lies between two beams
SHORTEST_CELLS = 6
BESIDE_A_WALL_M = 0.12
LOOK_FROM_M, PEER_FROM_M = 0.7, 1.6  # it would rather look from the first distance, and may from the second
WRITTEN_OFF_M, SAME_SPOT_M = 0.6, 0.3  # round a target that was tried, and round its viewpoint
TRIES_AT_AN_OPENING = 3  # that is wide enough to lead on; any other edge has one
ELBOW_M = 0.15  # the room to spare for turning at a viewpoint
# In metres of driving: the cost of a radian's turn, of a metre too far off, and of a metre too little room.
TURN_COST, PEER_COST, CRAMPED_COST = 0.8, 6, 5
_CROSS, _SQUARE = (cv2.getStructuringElement(shape, (3, 3)) for shape in (cv2.MORPH_CROSS, cv2.MORPH_RECT))


class Frontier(NamedTuple):
    viewpoint: Point
    target: Point


def _distances_m(seeds: Cells, through: Cells, furthest_m: float) -> NDArray[np.float32]:
    """Roughly, by way of the cells `through`. Beyond `furthest_m` they are infinite."""
    grown, mask = seeds.astype(np.uint8), (through | seeds).view(np.uint8)
    steps_inside, steps = grown.copy(), round(furthest_m / CELL_M)
    for step in range(steps):
        grown = np.asarray(cv2.dilate(grown, _SQUARE if step % 2 else _CROSS), np.uint8) & mask
        steps_inside += grown
    return np.where(grown, (steps + 1 - steps_inside) * np.float32(CELL_M), np.float32(np.inf))


def _grown(seeds: Cells, through: Cells, distance_m: float) -> Cells:
    return np.isfinite(_distances_m(seeds, through, distance_m))


def _edge_of_known(occupancy: Occupancy, is_open: Cells) -> tuple[Cells, Cells]:
    """The open floor that is known, and those cells of it that border on the unknown."""
    unseen = (~(occupancy.solid | occupancy.floor)).view(np.uint8)
    unknown = cv2.morphologyEx(unseen, cv2.MORPH_OPEN, np.ones((STREAK_CELLS,) * 2, np.uint8))
    floor = is_open & (unknown == 0)
    return floor, floor & (cv2.dilate(unknown, _SQUARE) > 0)


def openings_left(world: World, charting: Charting, occupancy: Occupancy) -> list[dict[str, Any]]:
    """The openings that lead off the known floor and are wide enough for the robot, the widest first."""
    _, edge = _edge_of_known(occupancy, charting.room_m > world.body.passable_m)
    _, _, sizes, middles = cv2.connectedComponentsWithStats(edge.view(np.uint8))
    widths_m = np.hypot(*sizes[1:, 2:4].T) * CELL_M + 2 * world.body.passable_m
    spots = (middles[1:] * CELL_M + occupancy.origin).round(1).tolist()
    openings = [
        {"width_m": round(width_m, 1), "around": spot}
        for width_m, spot in zip(widths_m.tolist(), spots, strict=True)
    ]
    return sorted(openings, key=lambda opening: -opening["width_m"])


class Frontiers:
    """One look at the chart as it is. The cells are those of its occupancy."""

    def __init__(
        self, world: World, charting: Charting, pass_within_m: float, tried: Sequence[Frontier]
    ) -> None:
        """Floor counts as known only once the robot has passed near it, since a laser sees through glass."""
        self._world, self._cells, self._tried = world, slices(charting.window), tried
        self._grid = Grid(charting.occupancy.floor, charting.occupancy.origin, CELL_M)
        is_open = charting.room_m > BESIDE_A_WALL_M
        self._floor, wanted = _edge_of_known(charting.occupancy, is_open)
        if pass_within_m < math.inf:
            wanted |= self._floor & ~_grown(self._cells_of(charting.chart.way), self._floor, pass_within_m)
        tries = np.zeros(wanted.shape, np.uint8)
        for each in tried:
            cells, near = self._round(each.target, is_open, WRITTEN_OFF_M)
            tries[cells] += near
        wanted &= tries < np.where(charting.room_m > world.body.passable_m, TRIES_AT_AN_OPENING, 1)
        _, labels, sizes, _ = cv2.connectedComponentsWithStats(wanted.view(np.uint8))
        self._wanted = wanted & (sizes[:, cv2.CC_STAT_AREA] >= SHORTEST_CELLS)[np.asarray(labels, np.intp)]

    def is_open(self, frontier: Frontier) -> bool:
        """Whether there is still something to see from there."""
        is_roomy = self._world.obstacles.room_m(*frontier.viewpoint) > self._world.body.passable_m
        return is_roomy and bool(len(self._wanted_near(frontier.target, WRITTEN_OFF_M / 2)))

    def nearest(self) -> Generator[None, None, Frontier | None]:
        """A way that only the map shows comes second: what is in it may be gone, or not real."""
        world, pose = self._world, self._world.pose
        room_m = world.obstacles.field[0][self._cells]
        off_m = _distances_m(self._wanted, self._floor, PEER_FROM_M)
        was_tried = _grown(self._cells_of([each.viewpoint for each in self._tried]), self._floor, SAME_SPOT_M)
        cells = np.isfinite(off_m) & (room_m > world.body.roomy_m) & ~was_tried
        spots = self._grid.centres(*np.nonzero(cells))
        extra_m = (
            TURN_COST * np.abs(np.angle((spots - pose[:2]) @ (1, 1j) * np.exp(-1j * pose.heading_rad)))
            + PEER_COST * np.maximum(off_m[cells] - LOOK_FROM_M, 0)
            + CRAMPED_COST * np.maximum(world.body.swing_m + ELBOW_M - room_m[cells], 0)
        )
        for field in (world.obstacles.field, world.plan.off_limits):
            costs = CostField.outward(field, pose[:2], world.body.passable_m)
            yield from costs.spread()
            costs_m = costs.at_each(spots) + extra_m
            if costs_m.min(initial=math.inf) < math.inf:
                x, y = spots[best := costs_m.argmin()].round(2).tolist()
                return Frontier((x, y), self._target_from((x, y), float(off_m[cells][best])))
        return None

    def _target_from(self, spot: Point, off_m: float) -> Point:
        """The middle of what is wanted near a spot; of what is in sight of it, if any is."""
        near = self._wanted_near(spot, off_m + WRITTEN_OFF_M / 2)
        shown = [each for each in near.tolist() if in_sight(self._world.plan.solid, *spot, *each)]
        near = np.array(shown) if shown else near
        x, y = near[np.hypot(*(near - near.mean(axis=0)).T).argmin()].round(2).tolist()
        return x, y

    def _wanted_near(self, spot: Point, within_m: float) -> Floats:
        cells, near = self._round(spot, self._floor, within_m)
        rows, columns = np.nonzero(self._wanted[cells] & near)
        return self._grid.centres(rows + cells[0].start, columns + cells[1].start)

    def _round(self, spot: Point, through: Cells, within_m: float) -> tuple[tuple[slice, slice], Cells]:
        """A square round a spot, and those of its cells that are so near by way of the cells `through`."""
        (row, column), reach = map(int, self._grid.cells(spot)), round(within_m / CELL_M)
        cells = np.s_[max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1]
        seed = np.zeros_like(through[cells])
        seed[min(row, reach), min(column, reach)] = True
        return cells, _grown(seed, through[cells], within_m)

    def _cells_of(self, spots: ArrayLike) -> Cells:
        cells = np.zeros_like(self._floor)
        cells[self._grid.cells(np.reshape(spots, (-1, 2)))] = True
        return cells
