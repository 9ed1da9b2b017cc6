"""Credits the floor that each frame showed to the recogniser, and writes `World.coverage`."""

import math
from collections import Counter

import numpy as np

from config.geometry import COVERAGE_CELL_M, FRAME_WIDTH, Point
from config.kernels import Flags, Floats, Grid, inlined, typed_kernel
from skills.grids.cells import Field, centre_of, slices, window_round
from skills.grids.field import in_sight
from skills.grids.floor_view import FloorView, PlainView, project
from skills.world.coverage import (
    CLOSE_LOOK_M,
    FLOOR_LEVELS,
    MOST_CELLS_IN_RANGE,
    SEARCH_RANGES_M,
    SLACK_M,
    Coverage,
)
from skills.world.litter import Item

SECOND_LOOKS = 6  # how often one glimpse may reopen searched floor
USUAL_FIELD_OF_VIEW_DEG = 48.8  # that of the lens for which the ranges hold
BLURRED_SEARCH_M = 1.2  # further off, a blurred frame smears litter beyond recognition
BOX_DEPTH_M = 0.45
BOX_HALF_WIDTH = 0.12  # as a share of the frame, at one metre
# A cell that was found hidden is not worth turning the camera to for this long, or this far.
HIDDEN_FRAMES, HIDDEN_M = 25, 0.5


@inlined
def _clear_m(view: PlainView, across: float) -> float:
    """How far bare floor shows in a column of the frame."""
    if not 0 <= across < FRAME_WIDTH:
        return math.inf
    (lens_x, lens_y), _, to_floor, clear_from_row, _ = view
    x, y = project(to_floor, across, clear_from_row[int(across)])
    return math.sqrt((x - lens_x) ** 2 + (y - lens_y) ** 2)


@typed_kernel
def _search(
    solid: Field,
    owed: Grid,
    unsearched: Flags,
    hidden_for: Grid,
    view: PlainView,
    search_m: float,
    aged: float,
    finished: Floats,
) -> int:
    (lens_x, lens_y), homography, _, _, hidden_from_row = view
    first_row, end_row, first_column, end_column = window_round(
        (owed, solid[1], solid[2]), COVERAGE_CELL_M, lens_x, lens_y, search_m
    )
    count = 0
    for row in range(first_row, end_row):
        for column in range(first_column, end_column):
            if not unsearched[row, column]:
                continue
            hidden_for[row, column] -= aged
            x, y = centre_of(solid, COVERAGE_CELL_M, row, column)
            across, down = project(homography, x, y)
            range_m = math.sqrt((x - lens_x) ** 2 + (y - lens_y) ** 2)
            if (
                range_m > search_m
                or not 8 <= across < FRAME_WIDTH - 8
                or down > hidden_from_row[int(across)] - 4
            ):
                continue
            clear_m = _clear_m(view, across)
            shows = range_m < 1.1 * clear_m + 0.15
            if not shows and range_m < clear_m + BOX_DEPTH_M:
                # Just behind the middle of a broad face is inside the thing, which needs no searching.
                aside_px = BOX_HALF_WIDTH * FRAME_WIDTH / range_m
                shows = max(_clear_m(view, across - aside_px), _clear_m(view, across + aside_px)) < range_m
            if not (shows and in_sight(solid, lens_x, lens_y, x, y)):
                hidden_for[row, column] = HIDDEN_FRAMES
            else:
                owed[row, column] -= 0.5 if range_m < 2.4 else 0.34
                if owed[row, column] <= 0:
                    unsearched[row, column] = False
                    finished[count, 0], finished[count, 1] = x, y
                    count += 1
    return count


class FloorSearch:
    def __init__(
        self, solid: Field, coverage: Coverage, field_of_view_deg: float = USUAL_FIELD_OF_VIEW_DEG
    ) -> None:
        # A wider lens resolves litter only from nearer.
        self._zoom = min(
            math.tan(math.radians(USUAL_FIELD_OF_VIEW_DEG / 2))
            / math.tan(math.radians(field_of_view_deg / 2)),
            1.0,
        )
        self._solid, self._coverage = solid, coverage
        self._finished = np.empty((MOST_CELLS_IN_RANGE, 2))
        self._lens = (0.0, 0.0)
        self._second_looks: Counter[str] = Counter()

    def begin_afresh(self) -> None:
        """Litter may have fallen anywhere since the last search."""
        coverage = self._coverage
        coverage.owed[:] = coverage.unsearched[:] = coverage.searchable
        coverage.hidden_for[:], coverage.within_m[:] = 0, np.inf
        coverage.reopenings += 1
        self._second_looks.clear()

    def begin_cycle(self) -> None:
        self._coverage.newly_searched = []

    def search(self, view: FloorView, floor_level: float) -> None:
        """Credit one frame."""
        search_m = self._zoom * float(np.interp(floor_level, FLOOR_LEVELS, SEARCH_RANGES_M))
        if abs(search_m - self._coverage.search_m) > SLACK_M:  # plans rest on it, so it moves in steps
            self._coverage.search_m = search_m
        aged, self._lens = 1 + HIDDEN_FRAMES * math.dist(view.lens, self._lens) / HIDDEN_M, view.lens
        count = _search(
            self._solid,
            self._coverage.owed,
            self._coverage.unsearched,
            self._coverage.hidden_for,
            view.plain,
            min(self._coverage.search_m, BLURRED_SEARCH_M if view.is_blurred else math.inf),
            aged,
            self._finished,
        )
        self._coverage.newly_searched = [
            (round(x, 2), round(y, 2)) for x, y in self._finished[:count].tolist()
        ]

    def look_again(self, glimpse: Item) -> None:
        """Something was glimpsed, and floor that has been searched is worth another look for it."""
        coverage, cell = self._coverage, self._square(glimpse.position, 0.0)
        if (
            self._second_looks[glimpse.id] < SECOND_LOOKS
            and (coverage.searchable[cell] > 0).any()
            and (coverage.owed[cell] <= 0).all()
        ):
            coverage.owed[cell], coverage.unsearched[cell] = 0.7, True
            coverage.reopenings += 1
            self._second_looks[glimpse.id] += 1

    def reopen(self, spot: Point, radius_m: float) -> None:
        """Search round here again."""
        coverage, cells = self._coverage, self._square(spot, radius_m)
        coverage.owed[cells] = coverage.unsearched[cells] = coverage.searchable[cells]
        coverage.reopenings += 1

    def stand_on(self, spot: Point, radius_m: float) -> None:
        """There is no litter under the robot."""
        cells = self._square(spot, radius_m)
        self._coverage.owed[cells] = self._coverage.unsearched[cells] = 0

    def look_afresh(self, spot: Point) -> None:
        """What was hidden a moment ago may show from here."""
        self._coverage.hidden_for[self._square(spot, self._coverage.search_m)] = 0

    def write_off(self, spot: Point, *, looked: bool) -> None:
        """Stop counting on what should have shown from here and did not, so that a patrol always ends.

        It gets one more chance. After a look, far cells are left for a close one instead.
        """
        coverage = self._coverage
        cells = coverage.shown(coverage.owed, *spot, coverage.search_m - 2 * SLACK_M)
        is_far = looked & (np.hypot(*(coverage.centres(cells) - spot).T) > CLOSE_LOOK_M)
        coverage.within_m.put(cells[is_far], CLOSE_LOOK_M)
        coverage.owed.ravel()[cells[~is_far]] -= 0.5

    def _square(self, spot: Point, radius_m: float) -> tuple[slice, slice]:
        return slices(window_round(self._coverage.grid, COVERAGE_CELL_M, *spot, radius_m))
