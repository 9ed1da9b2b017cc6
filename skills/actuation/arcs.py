"""What the robot would meet on an arc, which is given in metres and radians."""

import math

from config.geometry import PlainPose, Point
from config.kernels import Floats, Grid, inlined, typed_kernel
from skills.grids.cells import CELL_M, Field, centre_of, window_round
from skills.grids.footprint import clearance, gap
from skills.world.obstacles import is_unseen

Arc = tuple[float, float]
TOLERANCE_M = 0.0005


@inlined
def _along(pose: PlainPose, arc: Arc, share: float) -> PlainPose:
    half_rad = arc[1] * share / 2
    chord_m = arc[0] * share * (math.sin(half_rad) / half_rad if half_rad else 1.0)
    return (
        pose[0] + chord_m * math.cos(pose[2] + half_rad),
        pose[1] + chord_m * math.sin(pose[2] + half_rad),
        pose[2] + 2 * half_rad,
    )


@inlined
def _steps(arc: Arc) -> tuple[int, float]:
    """How many poses to test, and the share of the arc between two.

    A short arc is stretched, or many tiny moves, each nearly harmless, would add up to contact.
    """
    length = max(abs(arc[0]) / 0.04, abs(arc[1]) / 0.1)
    return int(length) + 1, max(1.0, 1 / length) / (int(length) + 1)


@typed_kernel
def keeps_clear(
    field: Field, circles: Floats, pose: PlainPose, arc: Arc, margin_m: float, retreat: float
) -> bool:
    """Whether the arc keeps the margin. From inside it, each metre must gain `retreat` metres of room."""
    (steps, share), now_m = _steps(arc), clearance(field, circles, *pose)
    for step in range(1, steps + 1):
        least_m = min(margin_m, now_m - TOLERANCE_M + retreat * abs(arc[0]) * share * step)
        if clearance(field, circles, *_along(pose, arc, share * step)) < least_m:
            return False
    return True


@typed_kernel
def avoids_spots(spots: Floats, circles: Floats, pose: PlainPose, arc: Arc, margin_m: float) -> bool:
    """Whether the arc keeps the margin from each spot, or comes no nearer to the nearest."""
    (steps, share), least_m = _steps(arc), margin_m
    for index in range(len(spots)):
        least_m = min(least_m, gap(circles, pose, (spots[index, 0], spots[index, 1])) - TOLERANCE_M)
    for step in range(1, steps + 1):
        for index in range(len(spots)):
            if gap(circles, _along(pose, arc, share * step), (spots[index, 0], spots[index, 1])) < least_m:
                return False
    return True


@inlined
def _from_chord_m(start: PlainPose, end: PlainPose, spot: Point) -> float:
    run, rise, east, north = end[0] - start[0], end[1] - start[1], spot[0] - start[0], spot[1] - start[1]
    share = min(max((east * run + north * rise) / (run * run + rise * rise + 1e-12), 0.0), 1.0)
    return math.sqrt((east - share * run) ** 2 + (north - share * rise) ** 2)


@typed_kernel
def list_unseen(
    field: Field,
    inspected_s: Grid,
    circles: Floats,
    pose: PlainPose,
    arc: Arc,
    margin_m: float,
    found: Floats,
) -> int:
    """Lists the unseen cells that the arc nears within the margin, and counts them."""
    (steps, share), count, middle = _steps(arc), 0, _along(pose, arc, 0.5)
    radius_m = abs(arc[0]) / 2 + circles[0, 2] + margin_m
    end, whole = _along(pose, arc, share * steps), share * steps
    bulge_m = abs(arc[0]) * whole * min(abs(arc[1]) * whole / 8, 0.5)
    reach_m = circles[0, 2] + margin_m + bulge_m
    first_row, end_row, first_column, end_column = window_round(field, CELL_M, middle[0], middle[1], radius_m)
    for row in range(first_row, end_row):
        for column in range(first_column, end_column):
            if count < len(found) and is_unseen(field, inspected_s, row, column):
                spot: Point = centre_of(field, CELL_M, row, column)
                if _from_chord_m(pose, end, spot) > reach_m:
                    continue
                nearest_m = min(margin_m, gap(circles, pose, spot) - TOLERANCE_M)
                for step in range(steps, 0, -1):
                    if gap(circles, _along(pose, arc, share * step), spot) < nearest_m:
                        found[count, 0], found[count, 1] = spot
                        count += 1
                        break
    return count
