"""How a laser's returns pull a pose towards the map."""

import math

from config.geometry import PlainPose, Point
from config.kernels import Floats, Series, inlined, typed_kernel
from skills.estimation.sonar_model import MOVED_M, cast, is_on_surface
from skills.grids.cells import Field
from skills.grids.field import distance_at

NOISE_M, NOISE_SHARE = 0.02, 0.004  # of a return against the map, as one standard deviation
APART_M = 0.15  # so that one desk close by does not outvote the walls
SHORT_OF_M, PROBE_M = 0.15, 0.02  # the field has a crease at a thin wall, so it is read in front of that
INDEPENDENT_SHARE = 0.15  # neighbouring returns, and those of the last scan, share the map's errors
WIDTH = 2.0  # a return that misses by this many standard deviations has a quarter of its weight
SLACK_M, SLACK_SHARE, THROUGH_M = 0.06, 0.01, 0.2
FURNITURE_SCORE, GLASS_SCORE, UNMAPPED_SCORE = 1.0, 0.3, -0.5


@typed_kernel
def pull_of_scan(
    field: Field,
    pose: PlainPose,
    stretch: float,
    spreads: Point,
    laser: Point,
    ends: Floats,
    information: Floats,
    gradient: Series,
) -> None:
    """Fills the normal equations for x, y, heading and `stretch`, the share by which ranges fall short.

    `laser` and `ends` are in the robot's frame. `spreads` are those of the position and of the heading.
    """
    information[:], gradient[:] = 0.0, 0.0
    cos, sin, last = math.cos(pose[2]), math.sin(pose[2]), (math.inf, math.inf)
    from_x, from_y = cos * laser[0] - sin * laser[1], sin * laser[0] + cos * laser[1]
    for index in range(len(ends)):
        forward_m, left_m = ends[index, 0] - laser[0], ends[index, 1] - laser[1]
        if (forward_m - last[0]) ** 2 + (left_m - last[1]) ** 2 < APART_M**2:
            continue
        last, range_m = (forward_m, left_m), math.sqrt(forward_m**2 + left_m**2)
        east, north = (cos * forward_m - sin * left_m) / range_m, (sin * forward_m + cos * left_m) / range_m
        mapped_m = range_m * (1 + stretch)
        x = pose[0] + from_x + east * (mapped_m - SHORT_OF_M)
        y = pose[1] + from_y + north * (mapped_m - SHORT_OF_M)
        free_m = distance_at(field, x, y)
        normal_x = (distance_at(field, x + PROBE_M, y) - distance_at(field, x - PROBE_M, y)) / (2 * PROBE_M)
        normal_y = (distance_at(field, x, y + PROBE_M) - distance_at(field, x, y - PROBE_M)) / (2 * PROBE_M)
        if not 0.8 < normal_x**2 + normal_y**2 < 1.2:  # on a crease, or far from all that is mapped
            continue
        facing = normal_x * east + normal_y * north
        miss_m = free_m + SHORT_OF_M * facing
        lever_m = normal_y * (from_x + east * mapped_m) - normal_x * (from_y + north * mapped_m)
        noise_m2 = (NOISE_M + NOISE_SHARE * range_m) ** 2
        expected_m2 = noise_m2 + spreads[0] ** 2 + (spreads[1] * lever_m) ** 2
        share = 1 / (1 + miss_m**2 / (WIDTH**2 * expected_m2)) ** 2
        jacobian, weight = (
            (normal_x, normal_y, lever_m, facing * range_m),
            INDEPENDENT_SHARE * share / noise_m2,
        )
        for row in range(4):
            gradient[row] += weight * jacobian[row] * miss_m
            for column in range(4):
                information[row, column] += weight * jacobian[row] * jacobian[column]


@inlined
def _is_through(field: Field, from_x: float, from_y: float, x: float, y: float) -> bool:
    """Whether the beam crosses a surface well short of its end. One that grazes a wall does not."""
    range_m = math.hypot(x - from_x, y - from_y)
    hit_m, cosine = cast(field, from_x, from_y, (x - from_x) / range_m, (y - from_y) / range_m, range_m)
    return (range_m - hit_m) * cosine > THROUGH_M


@typed_kernel
def agreement(
    solid: Field, walls: Field, pose: PlainPose, stretch: float, laser: Point, ends: Floats
) -> tuple[float, int]:
    """A sum over returns, and their number. One from a wall is worth 1, and one from behind a wall -1.

    Glass and open desks let beams through, but those too end on something that is mapped.
    """
    cos, sin, total, count, last = math.cos(pose[2]), math.sin(pose[2]), 0.0, 0, (math.inf, math.inf)
    from_x, from_y = pose[0] + cos * laser[0] - sin * laser[1], pose[1] + sin * laser[0] + cos * laser[1]
    for index in range(len(ends)):
        forward_m, left_m = ends[index, 0] - laser[0], ends[index, 1] - laser[1]
        if (forward_m - last[0]) ** 2 + (left_m - last[1]) ** 2 < APART_M**2:
            continue
        x = from_x + (1 + stretch) * (cos * forward_m - sin * left_m)
        y = from_y + (1 + stretch) * (sin * forward_m + cos * left_m)
        last, count, slack_m = (
            (forward_m, left_m),
            count + 1,
            SLACK_M + SLACK_SHARE * math.hypot(forward_m, left_m),
        )
        is_behind_a_wall = _is_through(walls, from_x, from_y, x, y)
        if is_on_surface(walls, x, y, slack_m):
            total += GLASS_SCORE if is_behind_a_wall else 1.0
        elif is_on_surface(solid, x, y, MOVED_M) and distance_at(solid, x, y) < distance_at(walls, x, y):
            total += 0.0 if is_behind_a_wall else FURNITURE_SCORE
        else:
            total += -1.0 if is_behind_a_wall else UNMAPPED_SCORE
    return total, count
