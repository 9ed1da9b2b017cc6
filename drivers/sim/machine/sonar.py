"""Sonar cones against upright faces. Litter is too low to echo."""

import math
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from config.geometry import PlainPose, Pose, wrap_angle
from config.kernels import float_kernel
from drivers.sim.conditions import SonarConditions, happens

_NEAREST_M, _FURTHEST_M = 0.1, 5.0
_GLANCING_RAD = (math.radians(25), math.radians(60))  # a face further off square than this echoes elsewhere
_MIRROR_RAD, _LEAST_MIRROR_RAD = math.radians(14), math.radians(2)  # the same for a smooth one, and the axis
_EDGE_ECHO_M = 2.5  # corners and edges echo in all directions, but weakly
_SILENT_SHARE = 0.01
_NOISE_M, _NOISE_SHARE = 0.008, 0.005
_RAYS = 11
_LONG_BY = (1.2, 2.5)  # a factor on the range, when the echo comes back by way of another surface
_ECHOES, _ABSORBS, _LETS_THROUGH = range(3)  # what furniture does with one ping


@float_kernel
def _first_echo(
    faces: NDArray[np.float64],
    x: float,
    y: float,
    heading_rad: float,
    spread: float,
    glancing_rad: tuple[float, float],
    is_soft: NDArray[np.bool_],
    is_smooth: NDArray[np.bool_],
    softness: int,
    rays: NDArray[np.float64],
) -> float:
    """`spread` is the tangent of half the cone. Faces past the end of `is_soft` are hard and rough.

    `glancing_rad` is for rough faces and for smooth ones. `rays` is room for each ray's first hit, for the
    range that it reports, and for the face if that is smooth.
    """
    cos, sin = math.cos(heading_rad), math.sin(heading_rad)
    squarest = math.cos(glancing_rad[0]), math.cos(glancing_rad[1])
    for ray in range(_RAYS):
        rays[ray, 0] = rays[ray, 1] = _FURTHEST_M
        rays[ray, 2] = -1
    for index in range(len(faces)):
        east, north = faces[index, 0] - x, faces[index, 1] - y
        a_x, a_y = cos * east + sin * north, cos * north - sin * east
        east, north = faces[index, 2] - x, faces[index, 3] - y
        b_x, b_y = cos * east + sin * north, cos * north - sin * east
        is_aside = (min(a_y - spread * a_x, b_y - spread * b_x) > 0) | (
            max(a_y + spread * a_x, b_y + spread * b_x) < 0
        )
        if is_aside | (max(a_x, b_x) <= 0) | (min(a_x, b_x) > _FURTHEST_M):
            continue
        answer = softness if index < len(is_soft) and is_soft[index] else _ECHOES
        if answer == _LETS_THROUGH:
            continue
        length_m, mirrors = math.hypot(b_x - a_x, b_y - a_y), index < len(is_smooth) and is_smooth[index]
        for ray in range(_RAYS):
            slope = spread * (2 * ray / (_RAYS - 1) - 1)
            off_a, off_b, stretch = a_y - slope * a_x, b_y - slope * b_x, math.sqrt(1 + slope * slope)
            share = min(max(off_a / (off_a - off_b + 1e-12), 0.0), 1.0)
            ahead_m = a_x + share * (b_x - a_x)
            # Each ray stands for a thin wedge, so that a table leg between two of them is not missed.
            is_edge = min(abs(off_a), abs(off_b)) < ahead_m * spread / (_RAYS - 1)
            if (is_edge or 0 < share < 1) and 0 < ahead_m * stretch < rays[ray, 0]:
                is_square = abs(off_a - off_b) > squarest[int(mirrors)] * length_m * stretch
                echoes = answer == _ECHOES and (is_square or (is_edge and ahead_m < _EDGE_ECHO_M))
                rays[ray, 0], rays[ray, 1] = ahead_m * stretch, ahead_m * stretch if echoes else _FURTHEST_M
                rays[ray, 2] = index if mirrors else -1
    nearest_m = _FURTHEST_M
    for ray in range(_RAYS):
        nearest_m = min(nearest_m, rays[ray, 1])
    return nearest_m


class Sonar:
    """`is_soft` marks the furniture among the first faces that each ping is given."""

    def __init__(
        self, conditions: SonarConditions, is_soft: NDArray[np.bool_], rng: np.random.Generator
    ) -> None:
        self._conditions, self._is_soft, self._rng = conditions, is_soft, rng
        self._faults, mounting, finishes = rng.spawn(3)
        self._is_smooth = ~is_soft & (finishes.random(len(is_soft)) < conditions.smooth_share)
        self._mirror_rad = max(_MIRROR_RAD - math.radians(conditions.cone_deg / 2), _LEAST_MIRROR_RAD)
        self._spread = math.tan(math.radians(conditions.cone_deg / 2))
        most_rad = math.radians(conditions.aim_error_deg)
        self._aim_errors_rad: dict[PlainPose, float] = defaultdict(
            lambda: mounting.uniform(-most_rad, most_rad)
        )
        self._rays = np.empty((_RAYS, 3))

    def ping(self, faces: NDArray[np.float64], robot: Pose, mount: PlainPose) -> float | None:
        """The range in metres, or None without an echo."""
        conditions, rng, faults = self._conditions, self._rng, self._faults
        x, y = robot.to_world(mount[0], mount[1])
        heading_rad = wrap_angle(robot.heading_rad + mount[2]) + self._aim_errors_rad[mount]
        glancing_rad = _GLANCING_RAD[0] + (_GLANCING_RAD[1] - _GLANCING_RAD[0]) * rng.random()
        softness = _ECHOES
        if happens(conditions.soft_share, faults):
            softness = _ABSORBS if faults.random() < 0.5 else _LETS_THROUGH
        cone = self._spread, (glancing_rad, self._mirror_rad), self._is_soft, self._is_smooth, softness
        range_m = _first_echo(faces, x, y, heading_rad, *cone, self._rays)
        if range_m >= _FURTHEST_M and (mirror := int(self._rays[_RAYS // 2, 2])) >= 0:
            hit_m, (x1, y1, x2, y2) = float(self._rays[_RAYS // 2, 0]), faces[mirror].tolist()
            onward_rad = 2 * math.atan2(y2 - y1, x2 - x1) - heading_rad
            x, y = Pose(x, y, heading_rad).to_world(hit_m - 0.01, 0)
            range_m = hit_m + _first_echo(faces, x, y, onward_rad, *cone, self._rays)
        if happens(phantom_share := conditions.short_share + conditions.long_share, faults):
            if faults.random() * phantom_share < conditions.short_share:
                range_m = _NEAREST_M + (range_m - _NEAREST_M) * faults.random()
            else:
                range_m *= faults.uniform(*_LONG_BY)
        if range_m >= _FURTHEST_M or rng.random() < _SILENT_SHARE:
            return None
        range_m *= 1 + conditions.range_error
        return max(_NEAREST_M, range_m + (_NOISE_M + _NOISE_SHARE * range_m) * rng.standard_normal())
