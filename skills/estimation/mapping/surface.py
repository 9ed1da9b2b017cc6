"""The surfels of a few scans, merged and indexed, and the alignment of another scan with them."""

import math
from typing import NamedTuple

import numpy as np

from config.geometry import PlainPose, Pose
from config.kernels import Floats, Ints, Series, inner, typed_kernel

BUCKET_M = 0.25  # also the furthest that a surfel looks for its partner
MERGED_M = 0.04
NOISE_M = 0.04  # of one pair; more than a laser's own, since neighbours share their errors
_ALIKE = math.cos(math.radians(50))  # so the two faces of a thin wall are never confused
_BLOB_WEIGHT = 0.3
_ROUNDS = 20
_FIRST_TOLERANCE_M, _LAST_TOLERANCE_M = 0.12, 0.03
_ON_SURFACE_M = 0.07

# Surfels, each with its weight; the first in each bucket; the next after each; origin x and y; columns.
Index = tuple[Floats, Ints, Ints, float, float, int]


class Guess(NamedTuple):
    pose: Pose
    error_m: float  # one standard deviation
    error_rad: float

    @property
    def information(self) -> Floats:
        return np.diag([self.error_m**-2, self.error_m**-2, self.error_rad**-2])


class Alignment(NamedTuple):
    pose: Pose
    information: Floats  # of x, y and heading in the scan's own frame, from the scan alone
    overlap: float  # the share of its surfels that lie on the surface


@inner
def _nearest(index: Index, x: float, y: float, normal_x: float, normal_y: float, reach_m: float) -> int:
    """The nearest surfel that does not face another way, or -1."""
    surfels, firsts, nexts, west, south, columns = index
    best, least = -1, reach_m * reach_m
    first_column, last_column = int((x - reach_m - west) / BUCKET_M), int((x + reach_m - west) / BUCKET_M)
    first_row, last_row = int((y - reach_m - south) / BUCKET_M), int((y + reach_m - south) / BUCKET_M)
    if first_column < 0 or first_row < 0 or last_column >= columns or (last_row + 1) * columns > len(firsts):
        return best
    for row in range(first_row, last_row + 1):
        for column in range(first_column, last_column + 1):
            other = firsts[row * columns + column]
            while other >= 0:
                apart = (surfels[other, 0] - x) ** 2 + (surfels[other, 1] - y) ** 2
                if apart < least:
                    likeness = surfels[other, 2] * normal_x + surfels[other, 3] * normal_y
                    if likeness > _ALIKE or likeness == 0:
                        best, least = other, apart
                other = nexts[other]
    return best


@typed_kernel
def _merge(index: Index, given: Floats) -> None:
    surfels, firsts, nexts, west, south, columns = index
    count = 0
    for each in range(len(given)):
        x, y = given[each, 0], given[each, 1]
        same = _nearest(index, x, y, given[each, 2], given[each, 3], MERGED_M)
        if same < 0:
            same, count = count, count + 1
            bucket = int((y - south) / BUCKET_M) * columns + int((x - west) / BUCKET_M)
            nexts[same] = firsts[bucket]
            firsts[bucket] = same
        surfels[same, 4] += 1
        for part in range(4):
            surfels[same, part] += (given[each, part] - surfels[same, part]) / surfels[same, 4]
        length = max(math.hypot(surfels[same, 2], surfels[same, 3]), 1e-9)
        surfels[same, 2] /= length
        surfels[same, 3] /= length


@inner
def _add_pair(
    sums: Series, arm_x: float, arm_y: float, x: float, y: float, gap_m: float, weight: float
) -> None:
    """Adds a gap along the direction x, y to the upper triangle of the Hessian, and to the gradient."""
    turn = y * arm_x - x * arm_y
    for place, term in enumerate((x * x, x * y, x * turn, y * y, y * turn, turn * turn)):
        sums[place] += weight * term
    sums[6] += weight * gap_m * x
    sums[7] += weight * gap_m * y
    sums[8] += weight * gap_m * turn


@inner
def _pair_up(index: Index, scan: Floats, pose: PlainPose, tolerance_m: float, sums: Series) -> int:
    """Sums the normal equations, and counts the surfels that lie on the surface."""
    surfels, cos, sin, count = index[0], math.cos(pose[2]), math.sin(pose[2]), 0
    for place in range(len(sums)):
        sums[place] = 0.0
    for each in range(len(scan)):
        arm_x, arm_y = cos * scan[each, 0] - sin * scan[each, 1], sin * scan[each, 0] + cos * scan[each, 1]
        x, y = cos * scan[each, 2] - sin * scan[each, 3], sin * scan[each, 2] + cos * scan[each, 3]
        other = _nearest(index, pose[0] + arm_x, pose[1] + arm_y, x, y, BUCKET_M)
        if other < 0:
            continue
        east, north = pose[0] + arm_x - surfels[other, 0], pose[1] + arm_y - surfels[other, 1]
        x, y = x + surfels[other, 2], y + surfels[other, 3]
        length = math.sqrt(x * x + y * y)
        gap_m = (east * x + north * y) / length if length else math.sqrt(east * east + north * north)
        weight = 1 / (NOISE_M**2 * (1 + (gap_m / tolerance_m) ** 2))
        count += abs(gap_m) < _ON_SURFACE_M
        if length:
            _add_pair(sums, arm_x, arm_y, x / length, y / length, gap_m, weight)
        else:
            _add_pair(sums, arm_x, arm_y, 1.0, 0.0, east, _BLOB_WEIGHT * weight)
            _add_pair(sums, arm_x, arm_y, 0.0, 1.0, north, _BLOB_WEIGHT * weight)
    return count


@typed_kernel
def _align(
    index: Index, scan: Floats, guess: PlainPose, error_m: float, error_rad: float, sums: Series
) -> tuple[float, float, float, int]:
    """Gauss-Newton steps on the distances from points to lines, which grow less tolerant of outliers."""
    x, y, heading_rad = guess
    tolerance_m, count, pull, twist = _FIRST_TOLERANCE_M, 0, 1 / error_m**2, 1 / error_rad**2
    for _ in range(_ROUNDS):
        count = _pair_up(index, scan, (x, y, heading_rad), tolerance_m, sums)
        a, b, c, d, e, f = sums[0] + pull, sums[1], sums[2], sums[3] + pull, sums[4], sums[5] + twist
        p, q = sums[6] + pull * (x - guess[0]), sums[7] + pull * (y - guess[1])
        r = sums[8] + twist * (heading_rad - guess[2])
        xx, xy, xt, yy, yt, tt = (
            d * f - e * e,
            c * e - b * f,
            b * e - c * d,
            a * f - c * c,
            b * c - a * e,
            a * d - b * b,
        )
        scale = 1 / (a * xx + b * xy + c * xt)
        east, north = scale * (xx * p + xy * q + xt * r), scale * (xy * p + yy * q + yt * r)
        turn_rad = scale * (xt * p + yt * q + tt * r)
        x, y, heading_rad = x - east, y - north, heading_rad - turn_rad
        if tolerance_m == _LAST_TOLERANCE_M and abs(east) + abs(north) + 3 * abs(turn_rad) < 1e-3:
            break
        tolerance_m = max(tolerance_m / 2, _LAST_TOLERANCE_M)
    return x, y, heading_rad, count


class Surface:
    def __init__(self, surfels: Floats) -> None:
        spots = surfels[:, :2].T.copy()
        west, south = (spots.min(axis=1, initial=0.0) - 3 * BUCKET_M).tolist()
        columns, rows = ((spots.max(axis=1, initial=0.0) - (west, south)) / BUCKET_M + 4).astype(int).tolist()
        firsts, nexts = np.full(rows * columns, -1), np.empty(len(surfels), np.int64)
        self._index: Index = np.zeros((len(surfels), 5)), firsts, nexts, west, south, columns
        _merge(self._index, surfels)

    @property
    def surfels(self) -> Floats:
        merged = self._index[0]
        return merged[merged[:, 4] > 0, :4]

    def align(self, scan: Floats, guess: Guess) -> Alignment:
        """Finds the pose near the guess at which a scan's surfels lie on the surface."""
        sums = np.empty(9)
        x, y, heading_rad, count = _align(
            self._index, scan, (*guess.pose,), guess.error_m, guess.error_rad, sums
        )
        cos, sin = math.cos(heading_rad), math.sin(heading_rad)
        turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        hessian = sums.take([[0, 1, 2], [1, 3, 4], [2, 4, 5]])
        return Alignment(Pose(x, y, heading_rad), turn.T @ hessian @ turn, count / max(len(scan), 1))
