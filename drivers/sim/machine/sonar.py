"""Sonar cones against upright faces. Litter is too low to echo."""

import math

import numpy as np
from numpy.typing import NDArray

from config.geometry import Pose
from config.kernels import float_kernel

_HALF_CONE_RAD = math.radians(12.5)
_NEAREST_M, _FURTHEST_M = 0.1, 5.0
_GLANCING_RAD = (math.radians(25), math.radians(60))  # a face further off square than this echoes elsewhere
_EDGE_ECHO_M = 2.5  # corners and edges echo in all directions, but weakly
_SILENT_SHARE = 0.01
_NOISE_M, _NOISE_SHARE = 0.008, 0.005
_RAYS = 11


@float_kernel
def _first_echo(
    faces: NDArray[np.float64],
    x: float,
    y: float,
    heading_rad: float,
    glancing_rad: float,
    rays: NDArray[np.float64],
) -> float:
    """`rays` is room for each ray's first hit, and for the range that it reports."""
    cos, sin, spread = math.cos(heading_rad), math.sin(heading_rad), math.tan(_HALF_CONE_RAD)
    squarest = math.cos(glancing_rad)
    for ray in range(_RAYS):
        rays[ray, 0] = rays[ray, 1] = _FURTHEST_M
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
        length_m = math.hypot(b_x - a_x, b_y - a_y)
        for ray in range(_RAYS):
            slope = spread * (2 * ray / (_RAYS - 1) - 1)
            off_a, off_b, stretch = a_y - slope * a_x, b_y - slope * b_x, math.sqrt(1 + slope * slope)
            share = min(max(off_a / (off_a - off_b + 1e-12), 0.0), 1.0)
            ahead_m = a_x + share * (b_x - a_x)
            # Each ray stands for a thin wedge, so that a table leg between two of them is not missed.
            is_edge = min(abs(off_a), abs(off_b)) < ahead_m * spread / (_RAYS - 1)
            if (is_edge or 0 < share < 1) and 0 < ahead_m * stretch < rays[ray, 0]:
                is_square = abs(off_a - off_b) > squarest * length_m * stretch
                echoes = is_square or (is_edge and ahead_m < _EDGE_ECHO_M)
                rays[ray, 0], rays[ray, 1] = ahead_m * stretch, ahead_m * stretch if echoes else _FURTHEST_M
    nearest_m = _FURTHEST_M
    for ray in range(_RAYS):
        nearest_m = min(nearest_m, rays[ray, 1])
    return nearest_m


def ping(faces: NDArray[np.float64], transducer: Pose, rng: np.random.Generator) -> float | None:
    """The range in metres, or None without an echo."""
    glancing_rad = _GLANCING_RAD[0] + (_GLANCING_RAD[1] - _GLANCING_RAD[0]) * rng.random()
    range_m = _first_echo(faces, *transducer, glancing_rad, np.empty((_RAYS, 2)))
    if range_m >= _FURTHEST_M or rng.random() < _SILENT_SHARE:
        return None
    return max(_NEAREST_M, range_m + (_NOISE_M + _NOISE_SHARE * range_m) * rng.standard_normal())
