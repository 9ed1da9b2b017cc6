"""Counts how often beams ended in each cell and passed through it, which tells walls from floor."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from config.geometry import Point, Pose
from config.kernels import Floats
from drivers.base import Scan
from skills.estimation.mapping.rays import add_along
from skills.estimation.mapping.surfels import FURTHEST_M
from skills.grids.cells import CELL_M, Field

SOLID_SHARE = 0.25  # of the beams that reach a cell, those that must end in it
SHORT_RANGE_M = 10.0  # indoors, a laser that reaches further and hears nothing has met glass or black
_TRUSTED_REACH = 0.7
BEFORE_END_M = 1.5 * CELL_M
_UNDERFOOT_M = 0.2
_ROUND_START_M = 0.5  # the robot stood here, though it may never have looked behind itself
NO_BEAMS = np.empty((0, 4))
Cells = NDArray[np.bool_]


class Occupancy(NamedTuple):
    """What is neither solid nor floor is unexplored. Row 0 is the southernmost."""

    solid: Cells
    floor: Cells
    origin: Point  # the centre of cell [0, 0]


class Beams(NamedTuple):
    """Each is x1, y1, x2, y2 in the robot's frame."""

    returned: Floats
    unanswered: Floats  # as far as they are trusted

    def placed(self, pose: Pose) -> "Beams":
        turn, shift = np.exp(1j * pose.heading_rad), complex(pose.x, pose.y)
        return Beams(*((each.view(complex) * turn + shift).view(float) for each in self))


def beams_from(starts: ArrayLike, ends: NDArray[np.complex128]) -> Floats:
    beams = np.empty((len(ends), 2), complex)
    beams[:, 0], beams[:, 1] = starts, ends
    return beams.view(float)


def beams_of(scan: Scan) -> Beams:
    """One silent beam among others that return says nothing."""
    (x, y, heading_rad), ranges_m = scan.fired_from, scan.ranges_m
    is_silent = ranges_m == np.inf
    is_open = is_silent & np.roll(is_silent, 1) & np.roll(is_silent, -1) & (scan.reach_m < SHORT_RANGE_M)
    lengths_m = np.where(
        is_silent, min(_TRUSTED_REACH * scan.reach_m, FURTHEST_M), np.minimum(ranges_m, FURTHEST_M)
    )
    ends = complex(x, y) + lengths_m * np.exp(1j * (heading_rad + scan.bearings_rad))
    beams = beams_from(complex(x, y), ends)
    return Beams(beams[ranges_m < FURTHEST_M], beams[is_open | ~is_silent & (ranges_m >= FURTHEST_M)])


class Evidence:
    def __init__(self, shape: Sequence[int], origin: Point) -> None:
        self.before_end_m = BEFORE_END_M  # a beam counts as passing up to so far short of its end
        self.hits: Field = (np.zeros(shape, np.float32), *origin)
        self.passes: Field = (np.zeros(shape, np.float32), *origin)

    def add(self, beams: Beams, amount: float = 1.0) -> None:
        """The beams are in the grid's frame. An amount of -1 takes them back."""
        add_along(self.passes, CELL_M, np.vstack(beams), self.before_end_m, amount)
        add_along(self.hits, CELL_M, np.tile(beams.returned[:, 2:], 2), 0.0, amount)

    def solid(self, cells: tuple[slice, slice] = np.s_[:, :], least_hits: int = 1) -> Cells:
        hits = self.hits[0][cells]
        return np.asarray((hits >= least_hits) & (hits > SOLID_SHARE * (hits + self.passes[0][cells])))


def occupancy_along(way: Floats, solid: Cells, passed: Cells, origin: Point) -> Occupancy:
    """`way` is the x and y of the robot's centre over time. What it drove over is floor."""
    driven = np.zeros(solid.shape, np.uint8)
    cells = np.rint((np.vstack([way[:1], way]) - origin) / CELL_M).astype(np.int32)
    cv2.polylines(driven, [cells], False, 1, 2 * round(_UNDERFOOT_M / CELL_M) - 1)
    solid = solid & (driven == 0)
    cv2.circle(driven, cells[0].tolist(), round(_ROUND_START_M / CELL_M), 1, cv2.FILLED)
    return Occupancy(solid, (passed | (driven > 0)) & ~solid, origin)
