"""Tells flat from upright by comparing a frame with an earlier one from another place.

Warped by the floor's homography, the earlier frame shows both edges of a flat patch where this one does.
The top of a thing is displaced against its foot. Only that difference counts, and so errors of pose, tilt and
timing, which displace both edges alike, do not.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import float32 as real
from numpy import uint64 as index

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, Point
from config.kernels import Floats, Grid, Matrices, Pixels, Planes, Series, inlined, typed_kernel
from models.images import Image
from skills.grids.floor_view import NOWHERE, FloorView, Viewpoint, project

LOWEST_THING_M = 0.022
KEYFRAMES = 48
KEYFRAME_STEP_M, KEYFRAME_TURN_RAD = 0.06, math.radians(12)
LEAST_PARALLAX_PX, BEST_PARALLAX_PX = 1.6, 3.0
MOST_MAGNIFIED = 1.8  # the ratio of the ranges from which two frames may be compared
NOISE_LEVELS = 1.5
CHROMA_WEIGHT = 0.35
GOOD_FIT, FAIR_FIT = 0.5, 0.7  # the share of the two edges' contrast that a match may leave unexplained
DECISIVE, MARGIN = 1.6, 0.1  # the other hypothesis must leave this many times as much, and this more
HALF_WIDTH_PX, HALF_HEIGHT_PX = 3, 3  # of the template round an edge
BLUR_PX = 0.8  # of a frame, as a standard deviation
MISREGISTRATION_PX = 7
SEARCH_PX = 11
UPRIGHT, UNKNOWN, FLAT = -1, 0, 1

_SHIFTS = 2 * SEARCH_PX + 2
_WINDOW = (3, _SHIFTS + 2 * HALF_HEIGHT_PX + 2, _SHIFTS + 2 * HALF_WIDTH_PX)

PlainPatch = tuple[int, int, int, float]


class Patch(NamedTuple):
    """Part of one column of a frame, between two edges."""

    column: int
    foot_row: int  # where it meets the floor, if it is a thing
    top_row: int
    least_height_m: float  # if it is a thing


@inlined
def _on_floor(to_floor: Floats, column: int, row: int) -> Point:
    return project(to_floor, column + 0.5, row + 0.5)


@inlined
def _parallax(homography: Floats, top: Point, baseline: Point, share: float) -> Point:
    """How far the warp displaces what seems to lie at `top`, but is this share of the lens's height up."""
    lever = share / (1 - share)
    here = project(homography, top[0], top[1])
    there = project(homography, top[0] + lever * baseline[0], top[1] + lever * baseline[1])
    return there[0] - here[0], there[1] - here[1]


@inlined
def _apart_m(a: Point, b: Point) -> float:
    return math.hypot(a[0] - b[0], a[1] - b[1])


@inlined
def _normal(image: Pixels, column: int, row: int) -> tuple[float, float, float]:
    """The structure tensor of an edge, scaled to a trace of 1."""
    xx, xy, yy = 1e-3, 0.0, 1e-3
    for y in range(row - 1, row + 2):
        for x in range(column - 2, column + 3):
            for channel in range(3):
                across = float(image[y, x + 1, channel]) - float(image[y, x - 1, channel])
                down = float(image[y + 1, x, channel]) - float(image[y - 1, x, channel])
                xx, xy, yy = xx + across * across, xy + across * down, yy + down * down
    return xx / (xx + yy), xy / (xx + yy), yy / (xx + yy)


@inlined
def _is_inside(homography: Floats, hidden_from_row: Series, spot: Point) -> bool:
    column, row = project(homography, spot[0], spot[1])
    return bool(6 < column < FRAME_WIDTH - 6 and 4 < row < hidden_from_row[int(column)] - 4)


@typed_kernel
def _choose(
    image: Pixels,
    view: Viewpoint,
    patch: PlainPatch,
    lens_height_m: float,
    lenses: Floats,
    homographies: Matrices,
    hidden: Floats,
) -> int:
    """The keyframe that shows the patch, with just enough parallax across its top edge; or -1."""
    (lens, homography, to_floor), (column, foot_row, top_row, least_m) = view, patch
    foot, top = _on_floor(to_floor, column, foot_row), _on_floor(to_floor, column, top_row)
    xx, xy, yy = _normal(image, column, top_row)
    range_m = _apart_m(foot, lens)
    best, least_cost = -1, math.inf
    for key in range(len(lenses)):
        ratio = _apart_m(foot, (lenses[key, 0], lenses[key, 1])) / range_m
        if not (
            0.7 < ratio < MOST_MAGNIFIED
            and _is_inside(homographies[key], hidden[key], top)
            and _is_inside(homographies[key], hidden[key], foot)
        ):
            continue
        baseline = lens[0] - lenses[key, 0], lens[1] - lenses[key, 1]
        x, y = _parallax(homography, top, baseline, least_m / lens_height_m)
        across_px = math.sqrt(xx * x * x + 2 * xy * x * y + yy * y * y)
        cost = abs(across_px - BEST_PARALLAX_PX) + abs(math.log(ratio))
        if across_px > LEAST_PARALLAX_PX and cost < least_cost and math.hypot(x, y) < 4 * SEARCH_PX:
            best, least_cost = key, cost
    return best


@inlined
def _desaturate(planes: Planes, y: int, x: int) -> None:
    """JPEG keeps colour at half the resolution, so it says less about where an edge is."""
    luma = real(0.114) * planes[0, y, x] + real(0.587) * planes[1, y, x] + real(0.299) * planes[2, y, x]
    for channel in range(3):
        planes[channel, y, x] = luma + real(CHROMA_WEIGHT) * (planes[channel, y, x] - luma)


@typed_kernel
def _warp(keyframe: Pixels, warp: Floats, column: int, row: int, reach: int, window: Planes) -> None:
    """The keyframe as it would look round a pixel of this frame, if all were floor."""
    for y in range(SEARCH_PX - reach, SEARCH_PX + reach + 2 * HALF_HEIGHT_PX + 1):
        for x in range(SEARCH_PX - reach, SEARCH_PX + reach + 2 * HALF_WIDTH_PX + 1):
            across, down = project(
                warp, column + x - SEARCH_PX - HALF_WIDTH_PX + 0.5, row + y - SEARCH_PX - HALF_HEIGHT_PX
            )
            across = min(max(across - 0.5, 0.0), FRAME_WIDTH - 1.001)
            down = min(max(down - 0.5, 0.0), FRAME_HEIGHT - 1.001)
            left, upper = index(across), index(down)
            right, lower, a, b = left + index(1), upper + index(1), real(across - left), real(down - upper)
            for channel in range(3):
                above = real(keyframe[upper, left, channel]), real(keyframe[upper, right, channel])
                below = real(keyframe[lower, left, channel]), real(keyframe[lower, right, channel])
                first, second = above[0] + a * (above[1] - above[0]), below[0] + a * (below[1] - below[0])
                window[channel, y, x] = first + b * (second - first)
            _desaturate(window, y, x)


@typed_kernel
def _cut(image: Pixels, column: int, row: int, magnification: float, template: Planes) -> None:
    """The pixels round an edge, as blurred as a keyframe is when its rows are magnified this much."""
    variance, total = BLUR_PX**2 * max(magnification**2 - 1, 0.01), 0.0
    template[:] = 0
    for offset in range(-int(2 * math.sqrt(variance) + 0.5), int(2 * math.sqrt(variance) + 0.5) + 1):
        weight = math.exp(-(offset**2) / 2 / variance)
        total += weight
        for y in range(2 * HALF_HEIGHT_PX + 1):
            line = image[min(max(row + offset + y - HALF_HEIGHT_PX, 0), FRAME_HEIGHT - 1)]
            for x in range(2 * HALF_WIDTH_PX + 1):
                for channel in range(3):
                    template[channel, y, x] += weight * line[column + x - HALF_WIDTH_PX, channel]
    for y, x in np.ndindex(template.shape[1:]):
        for channel in range(3):
            template[channel, y, x] /= total
        _desaturate(template, y, x)


@typed_kernel
def _match(template: Planes, reach: int, window: Planes, powers: Grid, costs: Grid) -> None:
    """For each shift, the share of an edge's contrast that the window leaves unexplained at any exposure."""
    power, contrast = 0.0, template.size * NOISE_LEVELS**2
    for channel in range(3):
        total = squares = 0.0
        for level in template[channel].flat:
            total, squares = total + level, squares + level * level
        power, contrast = power + squares, contrast + squares - total * total / template[channel].size
    for down in range(SEARCH_PX - reach, SEARCH_PX + reach + 1):
        products, norms = costs[down], powers[down]
        for across in range(len(products)):
            products[across], norms[across] = 0, 1
        for channel in range(3):
            for y in range(2 * HALF_HEIGHT_PX + 1):
                line = window[channel, down + y]
                for x in range(2 * HALF_WIDTH_PX + 1):
                    own = template[channel, y, x]
                    for across in range(len(products)):
                        other = line[index(across + x)]
                        products[across] += own * other
                        norms[across] += other * other
        for across in range(len(products)):
            products[across] = (power - products[across] ** 2 / norms[across]) / contrast


@typed_kernel
def _least_cost(foot: Grid, top: Grid, fading: float, parallax: Point) -> float:
    """Of the best registration, when the top is displaced this far against the foot.

    An error of tilt or of range shifts the top's row by only `fading` as much as the foot's.
    """
    least, reach = math.inf, MISREGISTRATION_PX
    for down in range(-reach, reach + 1):
        lower = fading * down + parallax[1]
        if abs(lower) < SEARCH_PX and abs(parallax[0]) < 2 * SEARCH_PX:
            feet, tops, aside = foot[SEARCH_PX + down], top[SEARCH_PX + round(lower)], round(parallax[0])
            for across in range(
                max(SEARCH_PX - reach, -aside), min(SEARCH_PX + reach, 2 * SEARCH_PX - aside) + 1
            ):
                least = min(least, feet[across] + tops[across + aside])
    return least


@typed_kernel
def _weigh(
    foot_costs: Grid,
    top_costs: Grid,
    view: Viewpoint,
    patch: PlainPatch,
    lens_height_m: float,
    baseline: Point,
    fading: float,
) -> tuple[float, float]:
    """How badly the patch fits as floor, and as a thing of any height that it could have."""
    (lens, homography, to_floor), (column, foot_row, top_row, least_m) = view, patch
    foot, top = _on_floor(to_floor, column, foot_row), _on_floor(to_floor, column, top_row)
    least = least_m / lens_height_m
    most = max(1 - _apart_m(foot, lens) / _apart_m(top, lens), least)
    flat = upright = math.inf
    for share in (-0.5, -0.2, 0.0, 0.2):  # a reflection lies below the floor
        parallax = _parallax(homography, top, baseline, share * least)
        flat = min(flat, _least_cost(foot_costs, top_costs, fading, parallax))
    for step in range(10):
        parallax = _parallax(homography, top, baseline, least + (most - least) * step / 8)
        upright = min(upright, _least_cost(foot_costs, top_costs, fading, parallax))
    return flat, upright


class Keyframes:
    """Recent frames from different places, or in different directions."""

    def __init__(self) -> None:
        self._images = np.zeros((KEYFRAMES, FRAME_HEIGHT, FRAME_WIDTH, 3), np.uint8)
        self._lenses = np.full((KEYFRAMES, 2), NOWHERE)
        self._homographies = np.zeros((KEYFRAMES, 3, 3))
        self._hidden = np.zeros((KEYFRAMES, FRAME_WIDTH))
        self._newest, self._bearing_rad = 0, 0.0
        self._template = np.zeros((3, 2 * HALF_HEIGHT_PX + 1, 2 * HALF_WIDTH_PX + 1), np.float32)
        self._window = np.ones(_WINDOW, np.float32)
        self._powers, self._foot_costs, self._top_costs = np.zeros((3, _SHIFTS, _SHIFTS), np.float32)

    def offer(self, image: Image, view: FloorView) -> None:
        bearing_rad = math.atan2(view.homography[2, 1], view.homography[2, 0])
        if (
            math.dist(view.lens, self._lenses[self._newest].tolist()) > KEYFRAME_STEP_M
            or abs(math.remainder(bearing_rad - self._bearing_rad, math.tau)) > KEYFRAME_TURN_RAD
        ):
            key = self._newest = (self._newest + 1) % KEYFRAMES
            self._images[key], self._lenses[key], self._bearing_rad = image, view.lens, bearing_rad
            self._homographies[key], self._hidden[key] = view.homography, view.hidden_from_row

    def judge(self, image: Image, view: FloorView, lens_height_m: float, patch: Patch) -> int | None:
        """FLAT, UPRIGHT or UNKNOWN; None if no keyframe could tell."""
        seen_from, plain = view[:3], (*patch,)
        key = _choose(image, seen_from, plain, lens_height_m, self._lenses, self._homographies, self._hidden)
        if key < 0:
            return None
        warp = self._homographies[key] @ view.to_floor
        lens = self._lenses[key].tolist()
        spots = [_on_floor(view.to_floor, patch.column, row) for row in patch[1:3]]
        at_foot, at_top = ((math.dist(spot, lens) / math.dist(spot, view.lens)) ** 2 for spot in spots)
        for row, magnification, reach, costs in (
            (patch.top_row, at_top, SEARCH_PX, self._top_costs),
            (patch.foot_row, at_foot, MISREGISTRATION_PX, self._foot_costs),
        ):
            _warp(self._images[key], warp, patch.column, row, reach, self._window)
            _cut(image, patch.column, row, magnification, self._template)
            _match(self._template, reach, self._window, self._powers, costs)
        baseline = view.lens[0] - lens[0], view.lens[1] - lens[1]
        fading = min(max((at_top - 1) / (at_foot - 1), 0.0), 1.0) if abs(at_foot - 1) > 0.1 else 1.0
        flat, upright = _weigh(
            self._foot_costs, self._top_costs, seen_from, plain, lens_height_m, baseline, fading
        )
        better, worse = sorted((flat, upright))
        if (flat > GOOD_FIT and upright > FAIR_FIT) or worse < DECISIVE * better + MARGIN:
            return UNKNOWN
        return FLAT if flat < upright else UPRIGHT
