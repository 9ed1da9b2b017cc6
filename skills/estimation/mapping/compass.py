"""The camera as a compass: the slant of a wall's foot in a frame says which way the wall runs."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from skills.estimation.mapping.feet import BENT_STEPS, SLOPE_STEP, Feet
from skills.estimation.mapping.wall_filter import Sighting

SHORTEST_BEARINGS = 14
SLOPE_ERROR, LENS_ERROR_RAD = 0.001, math.radians(1.2)


class Line(NamedTuple):
    """A straight piece of the feet in a frame."""

    axis_rad: float  # the camera's, from the robot's heading at the exposure
    axis_error_rad: float
    tilt_rad: float  # the correction of the tilt that it was found with
    normal: complex  # from that axis to the face; its length is the lens's height over the distance
    spread: float  # of the tangents of its bearings

    def sighting(self, tilt_rad: float, tilt_error_rad: float) -> Sighting:
        """By what is known of the tilt now."""
        normal = self.normal + self.tilt_rad - tilt_rad
        per_roll, per_tilt = normal.real / abs(normal) ** 2, normal.imag / abs(normal) ** 2
        error_rad = math.hypot(
            LENS_ERROR_RAD,
            self.axis_error_rad,
            per_roll * SLOPE_ERROR / self.spread,
            per_tilt * tilt_error_rad,
        )
        return Sighting(self.axis_rad + cmath.phase(normal), error_rad, per_roll)


def straight_pieces(feet: Feet) -> list[tuple[complex, float]]:
    """The normal and spread of each. A piece that bends is split where it is furthest from its chord."""
    pieces = np.flatnonzero(np.diff(feet.is_straight, prepend=False, append=False)).reshape(-1, 2).tolist()
    across, down, found = np.tan(feet.bearings_rad), feet.slopes / np.cos(feet.bearings_rad), []
    while pieces:
        first, end = pieces.pop()
        if end - first < SHORTEST_BEARINGS:
            continue
        x, y = across[first:end], down[first:end]
        astray = np.abs(y - np.interp(x, x[[0, -1]], y[[0, -1]]))
        if astray.max() > BENT_STEPS * SLOPE_STEP:
            corner = first + int(astray.argmax())
            pieces += [[first, corner], [corner + 1, end]]
        else:
            gradient = (x - x.mean()) @ y / (len(x) * x.var())
            found.append((complex(y.mean() - gradient * x.mean(), gradient), float(x.std())))
    return found
