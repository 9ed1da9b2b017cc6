"""Things that are not on the map: what the camera sees on the floor, range readings, and known litter."""

import math
from collections.abc import Collection

import numpy as np

from config.geometry import Point
from config.kernels import Grid, Layers, inlined, typed_kernel
from skills.grids.cells import CELL_M, Field, Window, cell_at, centre_of, centres_of, slices, window_round
from skills.grids.cost_field import STRIDE
from skills.grids.field import CAP_M, discs, distance_at, stamp
from skills.grids.floor_view import NOWHERE
from skills.world.litter import Item

LITTER_RADIUS_M = 0.06
CELL_RADIUS_M = 0.03
# What is seen this near to litter is taken to be part of it; the second is for what is tall, such as a leg.
TARGET_RADIUS_M, TALL_TARGET_RADIUS_M = 0.13, 0.06
BESIDE_A_THING_M = 0.15  # the floor line stops short of things, so nearer floor may never show
NEVER_S = -1e9

# Layers. Each sense misses things, so none may erase what another found: sonar and laser pass over what is
# low, the laser passes through glass, and the sonar can miss a leg.
SEEN, HEARD, SCANNED, STAMPED, SUSPENDED, TALL, CLEAR, LAYERS = range(8)
HIT, SURE, MOST = 2, 3, 6  # evidence: of one sighting, enough to block a cell, and the most that is kept
UNDERFOOT, RETRACED = MOST + 2, 100  # evidence of bare floor: it was driven over; and it is to be again


@inlined
def is_unseen(field: Field, inspected_s: Grid, row: int, column: int) -> bool:
    """Whether a cell is open floor that has been neither seen nor stood on."""
    return bool(inspected_s[row, column] < 0 and field[0][row, column] > BESIDE_A_THING_M)


@typed_kernel
def is_known_behind(
    field: Field, inspected_s: Grid, tail: Point, x: float, y: float, heading_rad: float
) -> bool:
    """Whether the floor just behind the tail has been seen or stood on. The camera cannot look there.

    `tail` is the body's length behind the axle, and its half width.
    """
    behind_m, steps = tail[0] + 0.06, int(tail[1] / CELL_M)
    cos, sin = math.cos(heading_rad), math.sin(heading_rad)
    for step in range(-steps, steps + 1):
        row, column = cell_at(
            field, CELL_M, x - behind_m * cos - step * CELL_M * sin, y - behind_m * sin + step * CELL_M * cos
        )
        if is_unseen(field, inspected_s, row, column):
            return False
    return True


@typed_kernel
def _least_known(
    field: Field,
    layers: Layers,
    inspected_s: Grid,
    spot: Point,
    radius_m: float,
    robot: Point,
    blind_m: float,
) -> tuple[float, float, float]:
    least = math.inf, spot[0], spot[1]
    first_row, end_row, first_column, end_column = window_round(field, CELL_M, spot[0], spot[1], radius_m)
    for row in range(first_row, end_row):
        for column in range(first_column, end_column):
            x, y = centre_of(field, CELL_M, row, column)
            # A glimpse is no answer.
            shown_s = NEVER_S if layers[SEEN, row, column] else float(inspected_s[row, column])
            if (
                shown_s < least[0]
                and field[0][row, column] > BESIDE_A_THING_M
                and (x - spot[0]) ** 2 + (y - spot[1]) ** 2 < radius_m**2
                and (x - robot[0]) ** 2 + (y - robot[1]) ** 2 > blind_m**2
            ):
                least = shown_s, x, y
    return least


class Obstacles:
    def __init__(self, off_limits: Field) -> None:
        # Distances to everything that the robot must not touch, on the map or not.
        self.field: Field = (off_limits[0].copy(), off_limits[1], off_limits[2])
        self.on_map = off_limits  # the part of it that does not come from the senses
        self.litter: set[Point] = set()  # the litter that it includes
        self.version = 0  # counts the changes to `field`
        self.layers = np.zeros((LAYERS, *off_limits[0].shape), np.int8)  # the evidence for each cell
        self.inspected_s = np.full(off_limits[0].shape, NEVER_S, np.float32)  # when the camera last showed it
        self.bumped_s = -math.inf  # the mission time at which the front last ran into something
        self.surprised_s = -math.inf  # when something unknown was last heard near the robot's way
        self.surprised_at: Point = (NOWHERE, NOWHERE)  # and where
        self.startled_s = -math.inf  # the same for one echo ahead, which may be a phantom

    def room_m(self, x: float, y: float) -> float:
        return distance_at(self.field, x, y)

    def least_known(
        self, spot: Point, radius_m: float, robot: Point, blind_m: float
    ) -> tuple[float, float, float]:
        """Returns when, and where, the camera last showed the stalest open floor round a spot."""
        return _least_known(self.field, self.layers, self.inspected_s, spot, radius_m, robot, blind_m)

    def drawn(self, window: Window, without: Collection[Item] = ()) -> Field:
        """A window of `field`, worked out afresh, in which the given litter is no obstacle."""
        part = self.on_map[0][slices(window)].copy(), *centre_of(self.field, CELL_M, window[0], window[2])
        reach = round(CAP_M / CELL_M) + 1
        first_row, first_column = max(window[0] - reach, 0), max(window[2] - reach, 0)
        rows, columns = np.nonzero(
            self.layers[STAMPED, first_row : window[1] + reach, first_column : window[3] + reach]
        )
        cells = centres_of(self.field, CELL_M, rows + first_row, columns + first_column)
        is_tall = self.layers[:, rows + first_row, columns + first_column][[TALL, SCANNED]].any(axis=0)
        radii_m = np.where(is_tall, TALL_TARGET_RADIUS_M, TARGET_RADIUS_M)
        for item in without:
            is_apart = np.hypot(*(cells - item.position).T) > radii_m
            cells, radii_m = cells[is_apart], radii_m[is_apart]
        litter = np.array(sorted(self.litter - {item.marked_at for item in without})).reshape(-1, 2)
        capsules = np.vstack([discs(cells, CELL_RADIUS_M), discs(litter, LITTER_RADIUS_M)])
        stamp(part, capsules, (0, part[0].shape[0], 0, part[0].shape[1]))
        return part

    def round_about(self, spot: Point, radius_m: float, without: Collection[Item]) -> Field:
        """Draws the window round a spot, so that it lies on the lattice of the cost fields."""
        first_row, end_row, first_column, end_column = window_round(self.field, CELL_M, *spot, radius_m)
        window = first_row - first_row % STRIDE, end_row, first_column - first_column % STRIDE, end_column
        return self.drawn(window, without)
