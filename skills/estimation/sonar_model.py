"""What a sonar should hear at a place on the map."""

import math

from config.geometry import PlainPose
from config.kernels import inlined, inner
from skills.grids.cells import Field
from skills.grids.field import distance_at

HALF_CONE_RAD = math.radians(13)  # of a usual sonar
MAX_RANGE_M = 4.5
RAYS = 5
TOUCH_M = 0.05  # nearer than this to a thin wall, an interpolated field is unreliable
GLANCING_COSINE = 0.6
HEMMED_IN_M, HEMMED_IN_SHARE = 1.3, 0.85  # things that stand this near all round may hide the mapped walls
MOVED_M = 0.35  # furniture may stand this far from its mapped place


@inlined
def cast(field: Field, x: float, y: float, cos: float, sin: float, limit_m: float) -> tuple[float, float]:
    """The range along one ray, and the cosine of the angle at which it strikes."""
    along_m, free_m = 0.0, distance_at(field, x, y)
    while along_m < limit_m:
        stride_m = max(free_m - 0.03, 0.04)
        along_m += stride_m
        before_m, free_m = free_m, distance_at(field, x + along_m * cos, y + along_m * sin)
        if free_m < TOUCH_M:
            cosine = min((before_m - free_m) / stride_m, 1.0)
            if cosine > 0.25 or free_m < 0.03:
                return along_m + free_m / max(cosine, 0.25), cosine
    return limit_m, 1.0


@inlined
def _on_map(pose: PlainPose, mount: PlainPose) -> PlainPose:
    x, y, heading_rad = pose
    cos, sin = math.cos(heading_rad), math.sin(heading_rad)
    return x + cos * mount[0] - sin * mount[1], y + sin * mount[0] + cos * mount[1], heading_rad + mount[2]


@inner
def ranges_in_cone(
    field: Field, pose: PlainPose, mount: PlainPose, half_cone_rad: float, limit_m: float
) -> tuple[float, float]:
    """The nearest surface in the cone, and the nearest that faces the sonar well enough to answer."""
    x, y, heading_rad = _on_map(pose, mount)
    nearest_m = facing_m = limit_m
    for ray in range(RAYS):
        angle_rad = heading_rad + half_cone_rad * (2 * ray / (RAYS - 1) - 1)
        range_m, cosine = cast(field, x, y, math.cos(angle_rad), math.sin(angle_rad), facing_m)
        nearest_m = min(nearest_m, range_m)
        if cosine > GLANCING_COSINE:
            facing_m = min(facing_m, range_m)
    return nearest_m, facing_m


@inlined
def expected_ranges(field: Field, pose: PlainPose, mount: PlainPose, limit_m: float) -> tuple[float, float]:
    """Those of a usual sonar's cone."""
    return ranges_in_cone(field, pose, mount, HALF_CONE_RAD, limit_m)


@inlined
def is_on_surface(field: Field, x: float, y: float, slack_m: float) -> bool:
    return 0 < distance_at(field, x, y) < slack_m  # it is 0 off the map
