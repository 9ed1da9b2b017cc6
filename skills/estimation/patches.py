"""Picks the patches of a frame whose flatness is worth testing."""

import math

from config.geometry import FRAME_HEIGHT
from config.kernels import Floats, Pixels, Series, inlined, typed_kernel
from skills.estimation.colours import colour_at, is_like
from skills.estimation.parallax import HALF_HEIGHT_PX, LOWEST_THING_M
from skills.grids.floor_view import PlainView, project

SAME_SHADE = 1.2  # the ratio of brightnesses within one patch
EDGE, EDGE_LEVELS = 0.1, 5.0  # a step in colour, as a share of the brightness, plus noise
TESTED_WITHIN_M = 1.3  # further off, a low thing has too little parallax
DEEPEST_THING_M = 0.3  # of those that are so low that they show more top than side
STRIPED_THING_M = 0.07  # edges within this height of each other may belong to one thing
FIELDS = 5  # those of a `Patch`, and whether its foot shows


@typed_kernel
def _edge(image: Pixels, column: int, row: int) -> float:
    """The step in colour across a row. From 1 it is an edge."""
    step = power = 0.0
    for channel in range(3):
        above = float(image[max(row - 1, 0), column, channel])
        below = float(image[min(row + 1, FRAME_HEIGHT - 1), column, channel])
        step, power = step + (above - below) ** 2, power + max(above, below) ** 2
    return math.sqrt(step / (EDGE**2 * power + EDGE_LEVELS**2))


@typed_kernel
def _boundary(image: Pixels, column: int, row: int) -> float:
    """As `_edge`, but between broad bands, which a floor's grain and seams do not make; 0 off its crest."""
    edge = _edge(image, column, row)
    if edge < 0.8 or edge < _edge(image, column, row - 1) or edge <= _edge(image, column, row + 1):
        return 0.0
    step = power = 0.0
    for channel in range(3):
        above = below = 0.0
        for x in (column - 3, column, column + 3):
            for away in range(1, 4):
                above += image[max(row - away, 0), x, channel] / 9
                below += image[min(row + away, FRAME_HEIGHT - 1), x, channel] / 9
        step, power = step + (above - below) ** 2, power + max(above, below) ** 2
    return math.sqrt(step / (EDGE**2 * power + EDGE_LEVELS**2))


@typed_kernel
def _end(image: Pixels, column: int, seed: int, limit: int, way: int) -> int:
    """The row of the edge at which the seed's colour ends, up (-1) or down (1); `limit` if there is none."""
    row, colour = seed + way, colour_at(image, seed, column)
    while (limit - row) * way > 0 and (
        is_like(colour_at(image, row, column), colour, SAME_SHADE) and _boundary(image, column, row) < 1
    ):
        row += way
    while (limit - row) * way > 0 and _edge(image, column, row + way) > _edge(image, column, row):
        row += way
    return row if (limit - row) * way > 0 else limit


@inlined
def _range_m(view: PlainView, column: int, row: float) -> float:
    x, y = project(view[2], column + 0.5, row + 0.5)
    return math.hypot(x - view[0][0], y - view[0][1])


@inlined
def _describe(
    image: Pixels, view: PlainView, lens_height_m: float, column: int, from_row: int, found: Series
) -> bool:
    """Lists the patch that begins just above a row, if its top edge shows."""
    lowest = int(view[4][column]) - HALF_HEIGHT_PX - 2
    seed = from_row = min(from_row, lowest)
    while seed > max(from_row - 4, HALF_HEIGHT_PX + 2) and (
        seed == from_row or _edge(image, column, seed - 1) < _edge(image, column, seed)
    ):
        seed -= 1
    top, near = _end(image, column, seed, HALF_HEIGHT_PX, -1), _end(image, column, seed, lowest, 1)
    if top <= HALF_HEIGHT_PX or _range_m(view, column, top - 2) > 100:
        return False
    # The patch may be the top of a thing, whose foot is an edge further down ...
    least = max(1.0, 0.25 * _edge(image, column, near))
    foot, near_m = near, _range_m(view, column, near)
    for row in range(near + 2, lowest):
        if _range_m(view, column, row) < near_m * (1 - STRIPED_THING_M / lens_height_m):
            break
        foot = row if _boundary(image, column, row) > least else foot
    # ... or only its lowest stripe.
    foot_m = _range_m(view, column, foot)
    for row in range(top - 2, HALF_HEIGHT_PX, -1):
        is_tall = lens_height_m * (1 - foot_m / _range_m(view, column, top)) > 1.3 * LOWEST_THING_M
        if is_tall or lens_height_m * (1 - foot_m / _range_m(view, column, row)) > STRIPED_THING_M:
            break
        top = row if _boundary(image, column, row) > least else top
    found[0], found[1], found[2] = column, foot, top
    found[3] = max(
        LOWEST_THING_M, lens_height_m * (1 - (near_m + DEEPEST_THING_M) / _range_m(view, column, top))
    )
    found[4] = foot < lowest and _edge(image, column, foot) > 0.7
    return True


@typed_kernel
def list_patches(image: Pixels, view: PlainView, lens_height_m: float, turn: int, found: Floats) -> int:
    """Lists what edges begin on floor that passed for bare. Each turn takes other columns."""
    clear_from_row, hidden_from_row = view[3], view[4]
    count, columns = 0, len(clear_from_row) - 16
    for step in range(8):
        column = 8 + (turn * 37 + step * 55) % columns  # far apart, and all of them in time
        strongest, best_row = 1.0, -1
        for row in range(int(hidden_from_row[column]) - 8, int(clear_from_row[column]) + 3, -1):
            if _range_m(view, column, row) > TESTED_WITHIN_M:
                break
            boundary = _boundary(image, column, row)
            if boundary > strongest:
                strongest, best_row = boundary, row
                if (turn + step) % 2:
                    break
        if best_row >= 0 and count < len(found):
            count += _describe(image, view, lens_height_m, column, best_row, found[count])
    return count
