"""Scans as surfels: short pieces of surface, each a row of x, y and a unit normal that faces the sensor.

A surfel with no clear direction, such as a chair's leg, has a normal of zero.
"""

import math

import numpy as np

from config.geometry import Pose
from config.kernels import Floats, typed_kernel
from drivers.base import Scan

SPACING_M = 0.05
FURTHEST_M = 25.0
_SURFACE_M, _WIDEST_GAP_M = 0.15, 0.7  # neighbours this near give the normal; the next beam's may be further
_ROUGHEST_M, _LEAST_ELONGATION = 0.03, 3.0
_GRAZING = math.cos(math.radians(87))  # beams that straddle an edge make false surfaces along themselves


@typed_kernel
def _fit(ends: Floats, surfels: Floats) -> int:
    """Takes a scan's returns in order, in the sensor's frame. Fills in surfels, and counts them."""
    count, first, total = 0, 0, len(ends)
    while first < total:
        end, x, y = first, 0.0, 0.0
        while (
            end < total
            and math.hypot(ends[end, 0] - ends[first, 0], ends[end, 1] - ends[first, 1]) < SPACING_M
        ):
            x, y, end = x + ends[end, 0], y + ends[end, 1], end + 1
        x, y = x / (end - first), y / (end - first)
        low, high = first, end
        while low > 0 and math.hypot(ends[low - 1, 0] - x, ends[low - 1, 1] - y) < _SURFACE_M:
            low -= 1
        while high < total and math.hypot(ends[high, 0] - x, ends[high, 1] - y) < _SURFACE_M:
            high += 1
        if high - low < 3 and low > 0 and high < total:
            before_m = math.hypot(ends[low - 1, 0] - x, ends[low - 1, 1] - y)
            if max(before_m, math.hypot(ends[high, 0] - x, ends[high, 1] - y)) < _WIDEST_GAP_M:
                low, high = low - 1, high + 1
        mean_x = mean_y = xx = xy = yy = 0.0
        share = 1 / (high - low)
        for index in range(low, high):
            east, north = ends[index, 0] - x, ends[index, 1] - y
            mean_x, mean_y = mean_x + share * east, mean_y + share * north
            xx, xy, yy = xx + share * east * east, xy + share * east * north, yy + share * north * north
        xx, xy, yy = xx - mean_x**2, xy - mean_x * mean_y, yy - mean_y**2
        middle, spread = (xx + yy) / 2, math.hypot((xx - yy) / 2, xy)
        across = middle - spread
        normal_x = normal_y = 0.0
        facing = 1.0
        if high - low >= 3 and across < min(_ROUGHEST_M**2, (middle + spread) / _LEAST_ELONGATION**2):
            angle_rad = math.atan2(2 * xy, xx - yy) / 2
            facing = (math.sin(angle_rad) * x - math.cos(angle_rad) * y) / math.hypot(x, y)
            sign = 1.0 if facing > 0 else -1.0
            normal_x, normal_y = -sign * math.sin(angle_rad), sign * math.cos(angle_rad)
        if abs(facing) > _GRAZING:
            surfels[count, 0], surfels[count, 1] = x, y
            surfels[count, 2], surfels[count, 3] = normal_x, normal_y
            count += 1
        first = end
    return count


def surfels_of(scan: Scan) -> Floats:
    """They are in the frame in which `scan.fired_from` is given."""
    returned = scan.ranges_m < FURTHEST_M
    bearings_rad, ranges_m = scan.bearings_rad[returned], scan.ranges_m[returned]
    surfels = np.empty((len(ranges_m), 4))
    count = _fit(np.column_stack([ranges_m * np.cos(bearings_rad), ranges_m * np.sin(bearings_rad)]), surfels)
    return placed(surfels[:count], scan.fired_from)


def placed(surfels: Floats, pose: Pose) -> Floats:
    """Takes surfels out of a frame at `pose`."""
    moved = surfels.view(complex) * complex(math.cos(pose[2]), math.sin(pose[2]))
    moved[:, 0] += complex(pose[0], pose[1])
    return np.asarray(moved.view(float))
