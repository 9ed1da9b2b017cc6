"""Finds the feet of walls and furniture in a frame, with no map to say where they should be.

Whatever shows at the horizon stands on the floor, so it is followed down to its first edge. That is often
only the top of a skirting board or a plinth, so a straight edge a little further down is the foot.
"""

import math
from typing import NamedTuple

import numpy as np

from config.geometry import CameraView
from config.kernels import Flags, Floats, Series, inlined, typed_kernel
from models.images import Image
from skills.estimation.calibration.panorama import Volume, bearings_across, unwrap

BEARINGS = 48
SLOPE_STEP, STEEPEST = 1 / 170, 0.85  # of a line of sight, downwards; the step is about a pixel
TALLEST_SKIRTING_M = 0.11
EDGE_LEVELS, EDGE_SHARE = 6.0, 0.05  # the faintest edge: in grey levels, and of the brightness
THIN_SHARE = 0.15  # of the way from the horizon: a line that is no thicker is drawn on a face
RUN, BENT_STEPS = 5, 1.2  # an edge is straight over so many bearings, to within so many steps
HORIZON = 12  # its row
_SLOPES = np.arange(-HORIZON, STEEPEST / SLOPE_STEP) * SLOPE_STEP


class Feet(NamedTuple):
    """For each bearing from the optical axis."""

    bearings_rad: Series
    slopes: Series  # of the line of sight down to the foot; NaN if the frame shows none
    is_straight: Flags  # the foot is part of a straight edge
    has_base: Flags  # it is that of a skirting board or a plinth; if not, it may be the top of one


def most_exaggeration(lens_height_m: float) -> float:
    """How many times too far off a wall can seem, if the top of its skirting board is taken for its foot."""
    return 1 / max(1 - TALLEST_SKIRTING_M / lens_height_m, 0.3)


def find_feet(image: Image, view: CameraView, hidden_from_row: Series) -> Feet:
    bearings_rad = bearings_across(view, 2 * BEARINGS)
    pairs = unwrap(image, view, hidden_from_row, bearings_rad, -np.arctan(_SLOPES))
    rows = np.full((2, BEARINGS), np.nan)
    widest = most_exaggeration(view.camera.lens_height_m)
    _find_edges((pairs[::2] + pairs[1::2]) / 2, widest, np.zeros(len(_SLOPES)), rows)
    has_base = _is_straight(rows[1])
    return Feet(
        (bearings_rad[::2] + bearings_rad[1::2]) / 2,
        _SLOPES[0] + SLOPE_STEP * np.where(has_base, rows[1], rows[0]),
        has_base | _is_straight(rows[0]),
        has_base,
    )


def _is_straight(rows: Series) -> Flags:
    is_bent = ~(np.abs(np.diff(rows, 2)) < BENT_STEPS)
    is_middle = np.convolve(is_bent, np.ones(RUN - 2), "valid") == 0
    return np.asarray(np.convolve(is_middle, np.ones(RUN)) > 0)


@inlined
def _contrast(panorama: Volume, across: int, upper: int, lower: int) -> float:
    """Between two rows up from `upper` and two down from `lower`. The faintest edge has 1."""
    power = level = 0.0
    for channel in range(3):
        above = panorama[across, upper, channel] + panorama[across, upper - 1, channel]
        below = panorama[across, lower, channel] + panorama[across, lower + 1, channel]
        power, level = power + (above - below) ** 2, max(level, above, below)
    return math.sqrt(power) / (2 * EDGE_LEVELS + EDGE_SHARE * level)


@inlined
def _edge_at(contrasts: Series, row: int) -> float:
    """The row of an edge, to a fraction; or 0 if there is none here."""
    before, here, after = contrasts[row - 1], contrasts[row], contrasts[row + 1]
    if here < 1 or here <= before or here < after:
        return 0.0
    return float(row + (after - before) / (2 * (2 * here - before - after)))


@typed_kernel
def _find_edges(panorama: Volume, widest: float, contrasts: Series, rows: Floats) -> None:
    """Writes the rows of the first edge, and of the next if it is within `widest` times that slope."""
    for across in range(len(panorama)):
        top = 0
        while top < HORIZON and math.isnan(panorama[across, top, 0]):
            top += 1
        end = top
        while end < len(contrasts) and not math.isnan(panorama[across, end, 0]):
            end += 1
        for row in range(HORIZON + 1, end - 2):
            contrasts[row] = _contrast(panorama, across, row - 1, row + 1)
        row, first = HORIZON + 2, 0.0
        while row < end - 3 and (first == 0 or row - HORIZON < widest * (first - HORIZON)):
            edge = _edge_at(contrasts, row)
            if edge > 0 and first == 0:
                beyond = min(row + 2 + int(THIN_SHARE * (row - HORIZON)), end - 2)
                # A face goes on past a thin line, and past a handle that lies on the horizon.
                above = _contrast(panorama, across, top + 1, beyond)
                if min(_contrast(panorama, across, row - 2, beyond), above) > 1:
                    rows[0, across] = first = edge
            elif edge > first + 1.5:
                rows[1, across] = edge
                break
            row += 1
