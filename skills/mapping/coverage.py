"""Which parts of the reachable floor have been searched for litter."""

import math

import cv2
import numpy as np
from scipy import ndimage

from config.geometry import COVERAGE_CELL_M, FRAME_WIDTH, Point
from config.kernels import Floats, Grid, Ints, Series, inlined, typed_kernel
from skills.mapping.field import CELL_M, Field, distance_at, in_sight
from skills.mapping.floor_view import FloorView, PlainView, project
from skills.navigation.cost_field import NODE_M, CostField

# How far from the lens recognition is dependable, by the floor's grey level: dark cans lying on a dark floor,
# and paper on a glaring one, show only from nearer.
FLOOR_LEVELS, SEARCH_RANGES_M = (70, 105, 210, 240), (2.9, 3.5, 3.5, 2.5)
SLACK_M = 0.15  # for the lens being off the axle, and as much again for stopping off a viewpoint
BLIND_M = 0.55  # from the axle: floor nearer than this is under the camera's view
CLOSE_LOOK_M = 1.5  # from here, whatever hides a cell is mapped as an obstacle
BOX_DEPTH_M = 0.45
BOX_HALF_WIDTH = 0.12  # as a share of the frame, at one metre
BEARINGS = 36
URGENCY = 30
# A cell that was found hidden is not worth turning the camera to for this long, or this far.
HIDDEN_FRAMES, HIDDEN_M = 25, 0.5


@inlined
def _span(field: Field, owed: Grid, x: float, y: float, radius_m: float) -> tuple[int, int, int, int]:
    return (
        max(int((y - radius_m - field[2]) / COVERAGE_CELL_M), 0),
        min(int((y + radius_m - field[2]) / COVERAGE_CELL_M) + 2, owed.shape[0]),
        max(int((x - radius_m - field[1]) / COVERAGE_CELL_M), 0),
        min(int((x + radius_m - field[1]) / COVERAGE_CELL_M) + 2, owed.shape[1]),
    )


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
    hidden_for: Grid,
    view: PlainView,
    search_m: float,
    aged: float,
    finished: Floats,
) -> int:
    (lens_x, lens_y), homography, _, _, hidden_from_row = view
    first_row, end_row, first_column, end_column = _span(solid, owed, lens_x, lens_y, search_m)
    count = 0
    for row in range(first_row, end_row):
        for column in range(first_column, end_column):
            if owed[row, column] <= 0:
                continue
            hidden_for[row, column] -= aged
            x, y = solid[1] + column * COVERAGE_CELL_M, solid[2] + row * COVERAGE_CELL_M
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
                    finished[count, 0], finished[count, 1] = x, y
                    count += 1
    return count


@typed_kernel
def _shown(
    field: Field, wanted: Grid, within_m: Grid, x: float, y: float, radius_m: float, cells: Ints
) -> int:
    """Lists the cells that show from here, among those where `wanted` is positive, and counts them."""
    first_row, end_row, first_column, end_column = _span(field, wanted, x, y, radius_m)
    count = 0
    for row in range(first_row, end_row):
        for column in range(first_column, end_column):
            if wanted[row, column] <= 0:
                continue
            cell_x, cell_y = field[1] + column * COVERAGE_CELL_M, field[2] + row * COVERAGE_CELL_M
            reach_m = min(radius_m, float(within_m[row, column]))
            if (
                BLIND_M**2 < (cell_x - x) ** 2 + (cell_y - y) ** 2 < reach_m**2
                and distance_at(field, cell_x, cell_y) > 0.06
                and in_sight(field, x, y, cell_x, cell_y)
            ):
                cells[count] = row * wanted.shape[1] + column
                count += 1
    return count


class Coverage:
    """Each cell is owed one unit of looking, which two or three frames pay off."""

    def __init__(self, solid: Field, field: Field, from_home: CostField) -> None:
        self._solid, self._field = solid, field
        coarse, fine = round(COVERAGE_CELL_M / NODE_M), round(COVERAGE_CELL_M / CELL_M)
        open_floor = from_home.field[0][:: fine // coarse, :: fine // coarse] > 0.06
        # Grown from where the robot fits to where its gripper reaches, without crossing walls.
        reachable = ndimage.binary_dilation(np.isfinite(from_home.costs), iterations=4, mask=open_floor)
        self.owed: Grid = np.ascontiguousarray(reachable[::coarse, ::coarse], np.float32)
        self._finished = np.empty((int(2 * max(SEARCH_RANGES_M) / COVERAGE_CELL_M + 3) ** 2, 2))
        self._hidden_for = np.zeros_like(self.owed)
        self._reachable = self.owed.copy()
        self._within_m = np.full_like(self.owed, np.inf)  # less, for cells that failed to show from afar
        self.reopenings = 0
        self._lens = (0.0, 0.0)
        self._search_m = SEARCH_RANGES_M[0]
        self._urgency = np.ones(self.owed.size)
        self._urgent: Ints = np.empty(0, np.int64)

    @property
    def searched_share(self) -> float:
        return 1 - np.count_nonzero(self.owed > 0) / max(int(np.count_nonzero(self._reachable)), 1)

    def search(self, view: FloorView, floor_level: float) -> list[Point]:
        """Credit one frame. Returns the cells that it finished."""
        search_m = float(np.interp(floor_level, FLOOR_LEVELS, SEARCH_RANGES_M))
        if abs(search_m - self._search_m) > SLACK_M:  # plans rest on it, so it moves in steps
            self._search_m = search_m
        aged, self._lens = 1 + HIDDEN_FRAMES * math.dist(view.lens, self._lens) / HIDDEN_M, view.lens
        count = _search(
            self._solid, self.owed, self._hidden_for, (*view,), self._search_m, aged, self._finished
        )
        return [(round(x, 2), round(y, 2)) for x, y in self._finished[:count].tolist()]

    def doubt(self, x: float, y: float) -> bool:
        """Something was glimpsed here, so look again. False if that was owed already."""
        row, column = self._cell(x, y)
        cell = self.owed[row : row + 1, column : column + 1]
        if not cell.size or cell.item() > 0 or not self._reachable[row, column]:
            return False
        cell[:] = 0.7
        self.reopenings += 1
        return True

    def reopen(self, x: float, y: float, radius_m: float) -> None:
        """Search round here again."""
        cells = self._square(x, y, round(radius_m / COVERAGE_CELL_M))
        self.owed[cells] = self._reachable[cells]
        self.reopenings += 1

    def stand_on(self, x: float, y: float) -> None:
        """There is no litter under the robot."""
        self.owed[self._square(x, y, 1)] = 0

    def look_afresh(self, x: float, y: float) -> None:
        """What was hidden a moment ago may show from here."""
        self._hidden_for[self._square(x, y, round(self._search_m / COVERAGE_CELL_M))] = 0

    def make_urgent(self, cells: Ints) -> None:
        """These cells, and no others, would need a trip of their own if they were not seen now."""
        self._urgency[self._urgent], self._urgent = 1, cells
        self._urgency[cells] = URGENCY

    def unseen_by_bearing(self, x: float, y: float) -> Series:
        """The worth of the unsearched floor that shows from here, in each direction."""
        cells = self._shown(self.owed, x, y, self._search_m - SLACK_M)
        if not len(cells):
            return np.zeros(BEARINGS)
        cells = cells[self._hidden_for.take(cells) <= 0]
        east_m, north_m = (self.centres(cells) - (x, y)).T
        bins = np.rint(np.arctan2(north_m, east_m) * (BEARINGS / math.tau)).astype(int)
        return np.asarray(np.bincount(bins % BEARINGS, self._urgency[cells], BEARINGS), float)

    def unseen_bearing(self, x: float, y: float) -> float | None:
        """The direction of the unsearched floor that is most worth a look from here."""
        by_bearing = self.unseen_by_bearing(x, y)
        return int(by_bearing.argmax()) * math.tau / BEARINGS if by_bearing.any() else None

    def owed_area_m2(self, spots: Floats) -> Series:
        """Unsearched floor in a square round each spot, as far as the camera sees, walls disregarded."""
        side = 2 * round(self._search_m / COVERAGE_CELL_M) + 1
        counts = cv2.boxFilter(
            (self.owed > 0).view(np.uint8),
            cv2.CV_32S,
            (side, side),
            normalize=False,
            borderType=cv2.BORDER_CONSTANT,
        )
        columns, rows = np.rint((spots - self._solid[1:]) / COVERAGE_CELL_M).astype(int).T
        return np.asarray(counts[rows, columns] * COVERAGE_CELL_M**2, float)

    def cells_shown_from(self, x: float, y: float) -> Ints:
        """Indices into the flattened grid, searched or not, with room to stop a little off the spot."""
        return self._shown(self._reachable, x, y, self._search_m - 2 * SLACK_M)

    def write_off(self, x: float, y: float, *, looked: bool) -> Ints:
        """Stop counting on what should have shown from here and did not, so that a patrol always ends.

        It gets one more chance. After a look, far cells, which it returns, are left for a close one instead.
        """
        cells = self._shown(self.owed, x, y, self._search_m - 2 * SLACK_M)
        is_far = looked & (np.hypot(*(self.centres(cells) - (x, y)).T) > CLOSE_LOOK_M)
        self._within_m.put(cells[is_far], CLOSE_LOOK_M)
        self.owed.ravel()[cells[~is_far]] -= 0.5
        return np.asarray(cells[is_far], np.int64)

    def centres(self, cells: Ints) -> Floats:
        rows, columns = np.divmod(cells, self.owed.shape[1])
        return np.asarray(np.column_stack([columns, rows]) * COVERAGE_CELL_M + self._solid[1:], float)

    def _shown(self, wanted: Grid, x: float, y: float, radius_m: float) -> Ints:
        cells = np.empty(len(self._finished), np.int64)
        return cells[: _shown(self._field, wanted, self._within_m, x, y, radius_m, cells)]

    def _cell(self, x: float, y: float) -> tuple[int, int]:
        return round((y - self._solid[2]) / COVERAGE_CELL_M), round((x - self._solid[1]) / COVERAGE_CELL_M)

    def _square(self, x: float, y: float, reach: int) -> tuple[slice, ...]:
        return tuple(slice(max(middle - reach, 0), max(middle + reach + 1, 0)) for middle in self._cell(x, y))
