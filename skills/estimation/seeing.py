"""Turns each floor line into evidence of things, and of bare floor."""

import math
from collections.abc import Sequence

import numpy as np

from config.geometry import FRAME_WIDTH, Point
from config.kernels import Floats, Grid, Layers, Series, inlined, typed_kernel
from skills.grids.cells import CELL_M, Field, cell_at, centre_of, window_round
from skills.grids.field import distance_at, in_sight
from skills.grids.floor_view import NOWHERE, FloorView, PlainView, project
from skills.world.obstacles import (
    CLEAR,
    HEARD,
    HIT,
    MOST,
    SEEN,
    SURE,
    SUSPENDED,
    TALL,
    TALL_TARGET_RADIUS_M,
    TARGET_RADIUS_M,
    UNDERFOOT,
    Obstacles,
)

SIGHT_M = 1.6  # beyond this, one row of pixels spans more floor than a cell does
GLIMPSE_M = 2.2  # up to here, a thing asks for a look from nearer
# Beyond these, in a sharp frame and in a blurred one, a low thing may be too small to show.
CLEARING_M, BLURRED_CLEARING_M = 1.75, 1.45
TRUSTED_M, NEW_VIEW_M = 1.2, 0.04  # floor seen this near, from places this far apart, is surely bare
APART_M = 0.3  # nearer to a known thing, a sighting may be of that
BLUR_ROWS, CURIOUS_FRAMES = 3, 100
DOUBTED_M = 0.4  # so far behind what may be a thing, a frame erases nothing
DEPTHS_M = (0.02, 0.06)  # only the near side of a thing shows, but the robot may pass its far side

Evidence = tuple[Layers, Grid]  # and when each cell was last inspected


@inlined
def is_near(spots: Floats, x: float, y: float, radius_m: float) -> bool:
    found = False
    for index in range(len(spots)):
        found |= (x - spots[index, 0]) ** 2 + (y - spots[index, 1]) ** 2 <= radius_m**2
    return found


@inlined
def _is_mapped(solid: Field, fixed: Field, x: float, y: float, range_m: float) -> bool:
    """A wall is where the map says. Furniture may not be, so it has no more slack than the camera needs."""
    slack_m = 0.04 + 0.06 * range_m
    furniture_slack_m = min(slack_m, 0.035 + 0.04 * range_m**4)
    return distance_at(fixed, x, y) < slack_m or distance_at(solid, x, y) < furniture_slack_m


@inlined
def _hit(layers: Layers, row: int, column: int, is_tall: bool, weight: int, has_moved: bool) -> None:
    """A mark or a reflection looks upright from one line only, so floor that was bare resists.

    What is tall is seldom either, and only floor that the robot has driven over resists that.
    """
    if is_tall:
        clear = layers[CLEAR, row, column]
        layers[CLEAR, row, column] = min(clear, UNDERFOOT) if clear > MOST else 0
    if layers[CLEAR, row, column]:
        layers[CLEAR, row, column] = max(layers[CLEAR, row, column] - HIT * has_moved, 0)
        layers[SEEN, row, column] = max(layers[SEEN, row, column], 1)  # which asks for another look
    else:
        layers[TALL, row, column] = is_tall or layers[TALL, row, column] * layers[SEEN, row, column] > 0
        layers[SEEN, row, column] = min(layers[SEEN, row, column] + weight, MOST)


@typed_kernel
def _mark_things(
    fields: tuple[Field, Field, Field],
    evidence: Evidence,
    view: PlainView,
    tall_to_row: Series,
    litter: Floats,
    has_moved: bool,
    is_curious: bool,
    vagueness: float,
    now_s: float,
) -> bool:
    """Returns whether something tall has come to where the floor was bare."""
    (solid, fixed, known), (layers, inspected_s) = fields, evidence
    stamp_s, has_come = np.float32(now_s), False
    (lens_x, lens_y), _, to_floor, clear_from_row, hidden_from_row = view
    for pixel in range(FRAME_WIDTH):
        x, y = project(to_floor, pixel + 0.5, clear_from_row[pixel])
        range_m = math.sqrt((x - lens_x) ** 2 + (y - lens_y) ** 2)
        if range_m > GLIMPSE_M or _is_mapped(solid, fixed, x, y, range_m):
            continue
        # A thing whose foot is hidden is here or nearer. That guess is no match for floor seen to be clear.
        row, column = cell_at(solid, CELL_M, x, y)
        is_known_clear = inspected_s[row, column] > 0 and not layers[SEEN, row, column]
        is_foot_hidden = clear_from_row[pixel] >= hidden_from_row[pixel] - 5
        if is_foot_hidden and (is_known_clear or not in_sight(solid, lens_x, lens_y, x, y)):
            continue
        beside = clear_from_row[max(pixel - 1, 0)], clear_from_row[min(pixel + 1, FRAME_WIDTH - 1)]
        if min(beside) + BLUR_ROWS < clear_from_row[pixel] < max(beside) - BLUR_ROWS:
            continue  # half on an upright edge, so it seems to stand somewhere behind it
        is_tall = tall_to_row[pixel] >= clear_from_row[pixel] - BLUR_ROWS
        if is_near(litter, x, y, TALL_TARGET_RADIUS_M if is_tall else TARGET_RADIUS_M):
            continue  # the tracker knows better where that is
        if range_m > SIGHT_M:
            if not is_tall:
                layers[SEEN, row, column] = max(layers[SEEN, row, column], 1)
            continue
        weight = SURE if is_tall and range_m < SIGHT_M / 2 else HIT
        for depth_m in (*DEPTHS_M, DEPTHS_M[0] - min(vagueness * range_m, 0.2) * range_m):
            beyond = depth_m / range_m
            row, column = cell_at(solid, CELL_M, x + beyond * (x - lens_x), y + beyond * (y - lens_y))
            if inspected_s[row, column] != stamp_s:
                inspected_s[row, column] = stamp_s
                has_come |= is_tall and layers[CLEAR, row, column] >= MOST and known[0][row, column] > APART_M
                _hit(layers, row, column, is_tall, weight, has_moved)
                layers[SUSPENDED, row, column] = is_curious and not layers[TALL, row, column]
    return has_come


@typed_kernel
def _mark_floor(
    solid: Field,
    evidence: Evidence,
    view: PlainView,
    doubtful_to_row: Series,
    is_blurred: bool,
    has_moved: bool,
    now_s: float,
) -> None:
    (layers, inspected_s), stamp_s = evidence, np.float32(now_s)
    (lens_x, lens_y), homography, to_floor, clear_from_row, hidden_from_row = view
    clearing_m = BLURRED_CLEARING_M if is_blurred else CLEARING_M
    window = window_round(solid, CELL_M, lens_x, lens_y, clearing_m)
    for row in range(window[0], window[1]):
        for column in range(window[2], window[3]):
            x, y = centre_of(solid, CELL_M, row, column)
            across, down = project(homography, x, y)
            squared_m2 = (x - lens_x) ** 2 + (y - lens_y) ** 2
            if (
                inspected_s[row, column] == stamp_s
                or squared_m2 > clearing_m**2
                or not 0 <= across < FRAME_WIDTH
            ):
                continue
            if clear_from_row[int(across)] + 1 < down < hidden_from_row[int(across)]:
                inspected_s[row, column] = stamp_s
                doubt_row = doubtful_to_row[int(across)]
                if down < doubt_row:
                    doubt_x, doubt_y = project(to_floor, across, doubt_row)
                    may_fill_it = doubt_row >= hidden_from_row[int(across)] - 5 and layers[TALL, row, column]
                    if may_fill_it or (x - doubt_x) ** 2 + (y - doubt_y) ** 2 < DOUBTED_M**2:
                        continue
                erased = (not is_blurred) if layers[TALL, row, column] else HIT  # a thin leg is easily missed
                layers[SEEN, row, column] = max(layers[SEEN, row, column] - erased, 0)
                if has_moved and not (is_blurred or layers[SEEN, row, column]) and squared_m2 < TRUSTED_M**2:
                    layers[CLEAR, row, column] += layers[CLEAR, row, column] < MOST
                # Floor that seems to run to the horizon may be a box of the floor's colour.
                if project(to_floor, across, clear_from_row[int(across)] - 3)[0] != NOWHERE:
                    layers[HEARD, row, column] = max(layers[HEARD, row, column] - HIT, 0)


class Seeing:
    def __init__(self, solid: Field, fixed: Field, obstacles: Obstacles) -> None:
        self._solid, self._fixed, self._obstacles = solid, fixed, obstacles
        self._lens, self._curious_frames = (math.inf, math.inf), 0

    def grow_curious(self) -> None:
        """For a while, low things block only from near, where parallax can show them to be flat."""
        self._curious_frames = CURIOUS_FRAMES

    def see(self, view: FloorView, now_s: float, litter: Sequence[Point], vagueness: float) -> None:
        solid, obstacles, spots = self._solid, self._obstacles, np.array(litter, float).reshape(-1, 2)
        evidence = obstacles.layers, obstacles.inspected_s
        if has_moved := math.dist(view.lens, self._lens) > NEW_VIEW_M:
            self._lens = view.lens
        if _mark_things(
            (solid, self._fixed, obstacles.field),
            evidence,
            view.plain,
            view.tall_to_row,
            spots,
            has_moved,
            self._curious_frames > 0,
            vagueness,
            now_s,
        ):
            obstacles.surprised_s = max(obstacles.surprised_s, now_s)
        self._curious_frames -= 1
        _mark_floor(solid, evidence, view.plain, view.doubtful_to_row, view.is_blurred, has_moved, now_s)
