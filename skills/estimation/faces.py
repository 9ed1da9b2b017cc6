"""Finds what is taller than the lens, in a straightened frame.

Whatever shows at the horizon stands on the floor, so its colour can be followed down to its foot.
"""

import math

import numpy as np
from numpy import float32 as real

from config.geometry import FRAME_HEIGHT
from config.kernels import Floats, Pixels, Series, inlined, typed_kernel
from skills.estimation.colours import GLARE_LEVEL, Colour, is_like, pixel_at, squared_distance
from skills.estimation.sides import Horizon

FEET, DOUBTS, TALL = range(3)
FACE_SHADE = 1.25  # the ratio of brightnesses within one face
EVEN_SHARE, WELL_BEFORE = 0.05, 1.4  # the second is a ratio of ranges
PLINTH_M, PLINTH_SHADE = 0.1, 0.7  # its height, and its brightness against the face and the floor
HALF_FACE_PX = 3  # a face is at least twice this wide, and a leg two pixels
FLANK_PX, LEG_ROWS = 12, 8  # a leg is compared with what lies this far to each side, over its lowest rows
NOISE_LEVELS, LEG_LEVELS = 8.0, 11.0


@inlined
def _last_like(channels: Pixels, column: int, first_row: int, end_row: int, horizon_row: float) -> int:
    """The row that a pixel's colour reaches down to, past thin lines."""
    colour, last = pixel_at(channels, first_row, column), first_row
    for row in range(first_row + 1, end_row):
        if is_like(pixel_at(channels, row, column), colour, FACE_SHADE):
            last = row
        elif row - last >= max(2.0, 0.2 * (row - horizon_row)):
            break
    return last


@inlined
def _mean_colour(channels: Pixels, first_row: int, column: int, rows: int) -> Colour:
    blue = green = red = real(0)
    for row in range(first_row, first_row + rows):
        pixel = pixel_at(channels, min(row, FRAME_HEIGHT - 1), column)
        blue, green, red = blue + pixel[0], green + pixel[1], red + pixel[2]
    return real(blue / rows), real(green / rows), real(red / rows)


@inlined
def _is_even(channels: Pixels, column: int, first_row: int, last_row: int) -> bool:
    """Whether these rows show not even a faint edge. Glare could hide one."""
    for row in range(first_row, min(last_row, FRAME_HEIGHT - 7)):
        upper, lower = _mean_colour(channels, row, column, 3), _mean_colour(channels, row + 4, column, 3)
        step = math.sqrt(squared_distance(upper, lower))
        if step > NOISE_LEVELS + EVEN_SHARE * max(upper) or max(upper) >= GLARE_LEVEL:
            return False
    return True


@inlined
def _level(channels: Pixels, row: int, column: int) -> float:
    return float(max(pixel_at(channels, min(row, FRAME_HEIGHT - 1), column)))


@typed_kernel
def _find_faces(channels: Pixels, horizon: Horizon, hidden: Series, walls: Series, found: Floats) -> None:
    """A face may stand on a dark plinth. One that ends in no edge may be a wall of the floor's colour."""
    horizon_row, lens_height_m = horizon
    first_row = min(max(int(horizon_row), 0), FRAME_HEIGHT - 1)
    for column in range(len(hidden)):
        foot = _last_like(channels, column, first_row, int(hidden[column]), horizon_row)
        above, below = max(foot - 2, 0), min(foot + 2, FRAME_HEIGHT - 1)
        has_edge = not is_like(
            pixel_at(channels, below, column), pixel_at(channels, above, column), FACE_SHADE
        )
        # Well before a mapped wall, a face must hide that wall's foot, or it is floor of the same colour.
        if has_edge and foot - horizon_row > WELL_BEFORE * (walls[column] - horizon_row):
            has_edge = _is_even(channels, column, first_row, min(int(walls[column]), foot - 7))
        dark = _level(channels, below, column) / PLINTH_SHADE
        if dark < _level(channels, above, column):
            end_row = min(
                horizon_row + (foot - horizon_row) / max(1 - PLINTH_M / lens_height_m, 0.3), hidden[column]
            )
            for row in range(below + 1, int(end_row)):
                if _level(channels, row, column) > dark:
                    foot = row - 1
                    break
        found[FEET, column] = found[TALL, column] = (foot + 1) * has_edge
        found[DOUBTS, column] = foot + 1


@inlined
def _apart(channels: Pixels, row: int, column: int, colour: Colour) -> float:
    pixel = pixel_at(channels, row, min(max(column, 0), channels.shape[2] - 1))
    return math.sqrt(squared_distance(pixel, colour))


@typed_kernel
def _find_legs(channels: Pixels, horizon_row: float, hidden: Series, feet: Series) -> None:
    """A leg of nearly the floor's colour goes on while it is more like its top than like its flanks."""
    first_row = min(max(int(horizon_row), 0), FRAME_HEIGHT - 1)
    for column in range(len(hidden)):
        colour, foot, stood_out = _mean_colour(channels, first_row, column, 4), first_row, 0.0
        for row in range(first_row + 1, int(hidden[column])):
            flanks = min(
                _apart(channels, row, column - FLANK_PX, colour),
                _apart(channels, row, column + FLANK_PX, colour),
            )
            apart = _apart(channels, row, column, colour)
            if apart < max(NOISE_LEVELS, min(flanks / 2, 0.3 * float(max(colour)))):
                foot, stood_out = (
                    row,
                    stood_out + (min(flanks - apart, 2 * LEG_LEVELS) - stood_out) / LEG_ROWS,
                )
            elif row - foot > 2:
                break
        feet[column] = (foot + 1) * (stood_out > LEG_LEVELS)


@typed_kernel
def _keep_wide(faces: Floats, legs: Series, found: Floats) -> None:
    for kind in range(len(found)):
        for column in range(len(legs)):
            face = math.inf
            for each in range(max(column - HALF_FACE_PX, 0), min(column + HALF_FACE_PX + 1, len(legs))):
                face = min(face, faces[kind, each])
            found[kind, column] = max(face, min(legs[max(column - 1, 0)], legs[column]))


def find_tall_things(
    channels: Pixels, horizon: Horizon, hidden_from_row: Series, wall_rows: Series
) -> Floats:
    """Its first rows are those of `find_sides`, and the last is the foot again."""
    width = len(hidden_from_row)
    faces, legs, found = np.empty((3, width)), np.empty(width), np.empty((3, width))
    _find_faces(channels, horizon, hidden_from_row, wall_rows, faces)
    _find_legs(channels, horizon[0], hidden_from_row, legs)
    _keep_wide(faces, legs, found)
    return found
