"""Weighs range readings against a lattice of poses: spots round a centre, each at every heading.

A pose's likelihood is a ratio: how much likelier the readings are there than in an unmapped room.
"""

import math
from typing import Annotated

import numba
import numpy as np
from numpy.typing import NDArray

from config.geometry import Point, Pose
from config.kernels import Floats, Ints, Series, inlined, typed_kernel
from skills.estimation.sonar_model import (
    FLAT_SHARE,
    GLANCING_COSINE,
    MAX_RANGE_M,
    SQUARE_SHARE,
    SURE_ECHO_M,
    cast,
    is_on_surface,
)
from skills.grids.cells import CELL_M, Field
from skills.grids.field import distance_at

Rays = Annotated[NDArray[np.int16], numba.int16[:, :, :, ::1]]
Numbers = Annotated[NDArray[np.int64], numba.int64[:, ::1]]

PITCH_M, HEADINGS = 0.15, 36
PITCH_RAD = math.tau / HEADINGS
RAY_PITCH_M, RAY_BEARINGS = 0.1, 72  # each ray is cast once, and serves many poses
RAYS_ASIDE = 2  # of a sensor's axis
HOPELESS_RATIO, NEAR_M = 1e-8, 0.45  # of the best likelihood; no pose so near to the centre is given up
WORK_PER_CYCLE, CAST_WORK = 300_000, 10  # weighing one reading at one pose is 1
VEERED_SHARE = 0.1  # of a pose's weight, which goes to each neighbouring heading when it is carried

# The likelihoods of a reading that the first surface does not explain, and the gain for one that it does.
SHORT_RATIO, BEHIND_RATIO, MIRRORED_RATIO, LONG_RATIO, FIT_RATIO_M = 0.6, 0.8, 0.45, 0.2, 0.45
SPREAD_M, SPREAD_SHARE = 0.045, 0.015  # of a reading, given that the truth lies between poses
MISSING_RATIO = 0.3  # of silence where a wall should answer
THROUGH_SHARE, MOVED_M = 0.45, 0.06  # of readings that meet furniture; and what it adds to their spread


def no_rays(field: Field) -> Rays:
    """Room for the millimetres to the first surface and to the first wall.

    The second is 0 until the ray is cast, and negative where it glances off.
    """
    rows, columns = (int(cells * CELL_M / RAY_PITCH_M) + 1 for cells in field[0].shape)
    return np.zeros((rows, columns, RAY_BEARINGS, 2), np.int16)


def at_every_heading(heading_rad: float, mount: Pose, range_m: float) -> Floats:
    """Rows of the sensor's offset east and north, its nearest ray, its direction, and the range."""
    turns = np.exp(1j * (heading_rad + np.arange(HEADINGS) * PITCH_RAD))
    offsets, directions = turns * complex(mount.x, mount.y), turns * np.exp(1j * mount.heading_rad)
    rays = np.round(np.angle(directions) * RAY_BEARINGS / math.tau) % RAY_BEARINGS
    return np.column_stack(
        [
            offsets.real,
            offsets.imag,
            rays,
            directions.real,
            directions.imag,
            np.full(HEADINGS, min(range_m, 2 * MAX_RANGE_M)),
        ]
    )


@inlined
def _bell(miss: float) -> float:
    """Nearly a Gaussian of height 1, with longer tails, and quicker."""
    root = 1 / (1 + miss * miss / 8)
    return (root * root) ** 2


@inlined
def _cast_both(fields: tuple[Field, Field], x: float, y: float, angle_rad: float) -> tuple[int, int]:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    first_m = cast(fields[0], x, y, cos, sin, MAX_RANGE_M + 1)[0]
    wall_m, cosine = cast(fields[1], x, y, cos, sin, MAX_RANGE_M + 1)
    return int(1000 * first_m), int(max(1000 * wall_m, 1)) * (1 if cosine > GLANCING_COSINE else -1)


@inlined
def _fit(heard_m: float, first_m: float, wall_m: float, sharpness: float, moved_sharpness: float) -> float:
    """The density of a reading along a ray. Furniture may have been moved, or may let it through."""
    at_wall = sharpness * _bell((heard_m - wall_m) * sharpness)
    if first_m > wall_m - PITCH_M:
        return at_wall
    at_furniture = moved_sharpness * _bell((heard_m - first_m) * moved_sharpness)
    return THROUGH_SHARE * at_wall + (1 - THROUGH_SHARE) * at_furniture


@inlined
def _weigh_reading(
    fields: tuple[Field, Field], rays: Rays, reading: Series, x: float, y: float
) -> tuple[float, int]:
    """The likelihood of a reading from a spot, and the work that it took.

    The cone is not known: the nearest ray answers if it is wide, and any one of them if it is narrow.
    """
    x, y, axis, cos, sin, range_m = (
        x + reading[0],
        y + reading[1],
        int(reading[2]),
        reading[3],
        reading[4],
        reading[5],
    )
    _, west, south = fields[0]
    column = min(max(int((x - west) / RAY_PITCH_M + 0.5), 0), rays.shape[1] - 1)
    row = min(max(int((y - south) / RAY_PITCH_M + 0.5), 0), rays.shape[0] - 1)
    from_x, from_y = west + column * RAY_PITCH_M, south + row * RAY_PITCH_M
    heard_m, spread_m = range_m + (x - from_x) * cos + (y - from_y) * sin, SPREAD_M + SPREAD_SHARE * range_m
    sharpness, moved_sharpness = 1 / spread_m, 1 / (spread_m + MOVED_M)
    first_m, wall_m, facing_m, axis_m, any_ray, work = math.inf, math.inf, math.inf, math.inf, 0.0, 1
    furthest_m = 0.0
    for ray in range(axis - RAYS_ASIDE, axis + RAYS_ASIDE + 1):
        both = rays[
            np.uint32(row), np.uint32(column), np.uint32(ray + RAY_BEARINGS) % np.uint32(RAY_BEARINGS)
        ]
        if both[1] == 0:
            both[0], both[1] = _cast_both(fields, from_x, from_y, ray * math.tau / RAY_BEARINGS)
            work += CAST_WORK
        to_first_m, to_wall_m = 0.001 * both[0], 0.001 * abs(both[1])
        first_m, wall_m = min(first_m, to_first_m), min(wall_m, to_wall_m)
        furthest_m = max(furthest_m, to_wall_m)
        axis_m = to_wall_m if ray == axis else axis_m
        facing_m = min(facing_m, to_wall_m if both[1] > 0 else math.inf)
        any_ray += _fit(heard_m, to_first_m, to_wall_m, sharpness, moved_sharpness)
    is_square = first_m > SQUARE_SHARE * axis_m and furthest_m < FLAT_SHARE * axis_m
    if range_m > MAX_RANGE_M:  # silence
        return MISSING_RATIO if is_square and axis_m < SURE_ECHO_M else 1.0, work
    fit = (any_ray / (2 * RAYS_ASIDE + 1) + _fit(heard_m, first_m, wall_m, sharpness, moved_sharpness)) / 2
    if heard_m < facing_m:
        stray = SHORT_RATIO
    elif is_on_surface(fields[0], x + range_m * cos, y + range_m * sin, PITCH_M):
        stray = BEHIND_RATIO
    else:
        stray = LONG_RATIO if is_square else MIRRORED_RATIO
    return stray + FIT_RATIO_M * fit, work


@typed_kernel
def weigh(
    fields: tuple[Field, Field],
    rays: Rays,
    centre: Point,
    spots: Floats,
    likelihoods: Floats,
    weighed: Ints,
    readings: Floats,
    best: Series,
) -> bool:
    """Brings the nearest spots up to date with the readings. False if the cycle's work ran out first.

    `fields` are to all that is solid, and to the walls.
    `spots` has rows of east, north and distance from the centre. `weighed` counts the readings that each has
    had. `readings` has a row for each at each heading, and `best` is the highest likelihood before each.
    """
    count, work = len(readings) // HEADINGS, 0
    for spot in range(len(spots)):
        if weighed[spot] == count:
            continue
        x, y = centre[0] + spots[spot, 0], centre[1] + spots[spot, 1]
        for heading in range(HEADINGS):
            likelihood = likelihoods[spot, heading]
            for reading in range(weighed[spot], count if likelihood else 0):
                if likelihood < HOPELESS_RATIO * best[reading] and spots[spot, 2] > NEAR_M:
                    likelihood = 0.0
                    break
                best[reading] = max(best[reading], likelihood)
                ratio, cost = _weigh_reading(fields, rays, readings[reading * HEADINGS + heading], x, y)
                likelihood, work = likelihood * ratio, work + cost
            likelihoods[spot, heading] = likelihood
        weighed[spot] = count
        if work > WORK_PER_CYCLE:
            return False
    return True


@typed_kernel
def carry(
    spots: Floats,
    numbers: Numbers,
    corner: Point,
    weights: Floats,
    step: Point,
    least: float,
    carried: Floats,
) -> None:
    """Moves each weight above `least` by a step, which is east and north at the first heading.

    `numbers` is a grid of the spots' indices, or -1, whose first row and column lie at `corner`.
    """
    for spot in range(len(spots)):
        for heading in range(HEADINGS):
            if weights[spot, heading] <= least:
                continue
            cos, sin = math.cos(heading * PITCH_RAD), math.sin(heading * PITCH_RAD)
            across = (spots[spot, 0] + cos * step[0] - sin * step[1] - corner[0]) / PITCH_M
            up = (spots[spot, 1] + sin * step[0] + cos * step[1] - corner[1]) / PITCH_M
            for row in range(max(int(up - 0.5), 0), min(int(up + 2.5), numbers.shape[0])):
                for column in range(max(int(across - 0.5), 0), min(int(across + 2.5), numbers.shape[1])):
                    share = max(1.5 - abs(row - up), 0.0) * max(1.5 - abs(column - across), 0.0)
                    for turn in range(-1, 2 if numbers[row, column] >= 0 else -1):
                        carried[numbers[row, column], (heading + turn) % HEADINGS] += (
                            weights[spot, heading] * share * (VEERED_SHARE if turn else 1.0)
                        )


@typed_kernel
def distances_to(field: Field, centre: Point, spots: Floats, distances_m: Series) -> None:
    for spot in range(len(spots)):
        distances_m[spot] = distance_at(field, centre[0] + spots[spot, 0], centre[1] + spots[spot, 1])
