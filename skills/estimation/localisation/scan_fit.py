"""How a laser's returns pull a pose towards the map, and how well they agree with it."""

import math

from config.geometry import PlainPose, Point
from config.kernels import Floats, Series, inlined, typed_kernel
from skills.estimation.sonar_model import MOVED_M, cast, is_on_surface
from skills.grids.cells import Field
from skills.grids.field import distance_at

NOISE_M, NOISE_SHARE = 0.02, 0.004  # of a return against the map, as one standard deviation
APART_M = 0.15  # so that one desk close by does not outvote the walls
SHORT_OF_M, PROBE_M = 0.15, 0.03  # the field has a crease at a thin wall, so it is read in front of that
ALIGNED_COSINE = 0.9  # between a surface in the scan and the one on the map that it is taken for
INDEPENDENT_SHARE = 0.15  # neighbouring returns, and those of the last scan, share the map's errors
WIDTH = 2.0  # a return that misses by this many standard deviations has a quarter of its weight
SLACK_M, SLACK_SHARE, THROUGH_M = 0.06, 0.01, 0.2
FURNITURE_SCORE, GLASS_SCORE, UNMAPPED_SCORE = 1.0, 0.3, -0.5


@typed_kernel
def thin_out(ends: Floats) -> int:
    """Moves returns that are well apart to the front, and counts them."""
    count = 0
    for index in range(len(ends)):
        x, y = ends[index, 0], ends[index, 1]
        if not count or (x - ends[count - 1, 0]) ** 2 + (y - ends[count - 1, 1]) ** 2 >= APART_M**2:
            ends[count, 0], ends[count, 1] = x, y
            count += 1
    return count


@inlined
def _turned(pose: PlainPose, forward: float, left: float) -> Point:
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    return cos * forward - sin * left, sin * forward + cos * left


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
    A return pulls square to the line through its neighbours. The map's own normals are too rough: along a
    corridor they would seem to show how far the robot has come.
    """
    information[:], gradient[:] = 0.0, 0.0
    from_x, from_y = _turned(pose, laser[0], laser[1])
    for index in range(1, len(ends) - 1):
        east_m, north_m = _turned(pose, ends[index, 0] - laser[0], ends[index, 1] - laser[1])
        normal_x, normal_y = _turned(
            pose, ends[index - 1, 1] - ends[index + 1, 1], ends[index + 1, 0] - ends[index - 1, 0]
        )
        scale = math.copysign(1 / math.hypot(normal_x, normal_y), -normal_x * east_m - normal_y * north_m)
        normal_x, normal_y = normal_x * scale, normal_y * scale
        aside_x, aside_y = from_x + east_m * (1 + stretch), from_y + north_m * (1 + stretch)
        x, y = pose[0] + aside_x + SHORT_OF_M * normal_x, pose[1] + aside_y + SHORT_OF_M * normal_y
        rise_m = distance_at(field, x + PROBE_M * normal_x, y + PROBE_M * normal_y)
        fall_m = distance_at(field, x - PROBE_M * normal_x, y - PROBE_M * normal_y)
        slope = (rise_m - fall_m) / (2 * PROBE_M)  # negative if even this spot is behind the wall
        if not abs(slope) > ALIGNED_COSINE:
            continue
        miss_m = math.copysign((rise_m + fall_m) / 2, slope) - SHORT_OF_M
        lever_m = normal_y * aside_x - normal_x * aside_y
        noise_m2 = (NOISE_M + NOISE_SHARE * math.hypot(east_m, north_m)) ** 2
        expected_m2 = noise_m2 + spreads[0] ** 2 + (spreads[1] * lever_m) ** 2
        weight = INDEPENDENT_SHARE / noise_m2 / (1 + miss_m**2 / (WIDTH**2 * expected_m2)) ** 2
        jacobian = normal_x, normal_y, lever_m, normal_x * east_m + normal_y * north_m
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
) -> float:
    """A sum over the returns. One from a wall is worth 1, and one from behind a wall -1.

    Glass and open desks let beams through, but those too end on something that is mapped.
    """
    (from_x, from_y), total = _turned(pose, laser[0], laser[1]), 0.0
    from_x, from_y = from_x + pose[0], from_y + pose[1]
    for index in range(len(ends)):
        east_m, north_m = _turned(pose, ends[index, 0] - laser[0], ends[index, 1] - laser[1])
        x, y = from_x + (1 + stretch) * east_m, from_y + (1 + stretch) * north_m
        is_behind_a_wall = _is_through(walls, from_x, from_y, x, y)
        if is_on_surface(walls, x, y, SLACK_M + SLACK_SHARE * math.hypot(east_m, north_m)):
            total += GLASS_SCORE if is_behind_a_wall else 1.0
        elif is_on_surface(solid, x, y, MOVED_M) and distance_at(solid, x, y) < distance_at(walls, x, y):
            total += 0.0 if is_behind_a_wall else FURNITURE_SCORE
        else:
            total += -1.0 if is_behind_a_wall else UNMAPPED_SCORE
    return total
