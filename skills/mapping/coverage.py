"""Which parts of the reachable floor have been searched for litter."""

import math

import cv2
import numpy as np
from scipy import ndimage

from config.geometry import COVERAGE_CELL_M, FRAME_WIDTH, Point
from skills.kernel import Floats, Grid, Series, inner, kernel
from skills.mapping.field import CELL_M, Field, distance_at, in_sight
from skills.mapping.floor_view import FloorView, PlainView, project
from skills.navigation.cost_field import NODE_M, CostField

SEARCH_M = 2.9  # from the lens: as far as recognition is dependable
BLIND_M = 0.55  # from the axle: floor nearer than this is under the camera's view
LOOK_M = 2.5  # how near to plan on being, with room for error
BEARINGS = 36
HIDDEN_FRAMES = 25  # for how long a cell that was found hidden is not worth turning the camera to


@inner
def _span(field: Field, owed: Grid, x: float, y: float, radius_m: float) -> tuple[int, int, int, int]:
    return (
        max(int((y - radius_m - field[2]) / COVERAGE_CELL_M), 0),
        min(int((y + radius_m - field[2]) / COVERAGE_CELL_M) + 2, owed.shape[0]),
        max(int((x - radius_m - field[1]) / COVERAGE_CELL_M), 0),
        min(int((x + radius_m - field[1]) / COVERAGE_CELL_M) + 2, owed.shape[1]),
    )


@kernel
def _search(solid: Field, owed: Grid, hidden_for: Grid, view: PlainView, finished: Floats) -> int:
    (lens_x, lens_y), homography, to_floor, clear_from_row, hidden_from_row = view
    first_row, end_row, first_column, end_column = _span(solid, owed, lens_x, lens_y, SEARCH_M)
    count = 0
    for row in range(first_row, end_row):
        for column in range(first_column, end_column):
            if owed[row, column] <= 0:
                continue
            hidden_for[row, column] -= 1
            x, y = solid[1] + column * COVERAGE_CELL_M, solid[2] + row * COVERAGE_CELL_M
            across, down = project(homography, x, y)
            range_m = math.sqrt((x - lens_x) ** 2 + (y - lens_y) ** 2)
            if (
                range_m > SEARCH_M
                or not 8 <= across < FRAME_WIDTH - 8
                or down > hidden_from_row[int(across)] - 4
            ):
                continue
            end_x, end_y = project(to_floor, across, clear_from_row[int(across)])
            clear_m = math.sqrt((end_x - lens_x) ** 2 + (end_y - lens_y) ** 2)
            if range_m > 1.1 * clear_m + 0.15 or not in_sight(solid, lens_x, lens_y, x, y):
                hidden_for[row, column] = HIDDEN_FRAMES
            else:
                owed[row, column] -= 0.5 if range_m < 2.4 else 0.34
                if owed[row, column] <= 0:
                    finished[count, 0], finished[count, 1] = x, y
                    count += 1
    return count


@kernel
def _unseen(
    field: Field,
    owed: Grid,
    hidden_for: Grid,
    x: float,
    y: float,
    radius_m: float,
    payment: float,
    by_bearing: Series,
) -> int:
    """Count the unsearched cells that show from here, into `by_bearing` too, and pay each this much."""
    first_row, end_row, first_column, end_column = _span(field, owed, x, y, radius_m)
    count = 0
    for row in range(first_row, end_row):
        for column in range(first_column, end_column):
            if owed[row, column] <= 0:
                continue
            cell_x, cell_y = field[1] + column * COVERAGE_CELL_M, field[2] + row * COVERAGE_CELL_M
            if not BLIND_M**2 < (cell_x - x) ** 2 + (cell_y - y) ** 2 < radius_m**2:
                continue
            if distance_at(field, cell_x, cell_y) > 0.06 and in_sight(field, x, y, cell_x, cell_y):
                count += 1
                owed[row, column] -= payment
                if len(by_bearing) and hidden_for[row, column] <= 0:
                    turns = math.atan2(cell_y - y, cell_x - x) / math.tau
                    by_bearing[int(turns * BEARINGS + BEARINGS + 0.5) % BEARINGS] += 1
    return count


@kernel
def _gains(
    field: Field, owed: Grid, hidden_for: Grid, spots: Floats, no_bearings: Series, gains: Series
) -> None:
    for index in range(len(spots)):
        gains[index] = _unseen(
            field, owed, hidden_for, spots[index, 0], spots[index, 1], LOOK_M - 0.2, 0.0, no_bearings
        )


class Coverage:
    """Each cell is owed one unit of looking, which two or three frames pay off."""

    def __init__(self, solid: Field, field: Field, from_home: CostField) -> None:
        self._solid, self._field = solid, field
        coarse, fine = round(COVERAGE_CELL_M / NODE_M), round(COVERAGE_CELL_M / CELL_M)
        open_floor = from_home.field[0][:: fine // coarse, :: fine // coarse] > 0.06
        # Grown from where the robot fits to where its gripper reaches, without crossing walls.
        reachable = ndimage.binary_dilation(np.isfinite(from_home.costs), iterations=4, mask=open_floor)
        self.owed: Grid = np.ascontiguousarray(reachable[::coarse, ::coarse], np.float32)
        self._finished = np.empty((int(2 * SEARCH_M / COVERAGE_CELL_M + 3) ** 2, 2))
        self._hidden_for = np.zeros_like(self.owed)
        self._reachable = self.owed > 0

    def search(self, view: FloorView) -> list[Point]:
        """Credit one frame. Returns the cells that it finished."""
        count = _search(self._solid, self.owed, self._hidden_for, (*view,), self._finished)
        return [(round(x, 2), round(y, 2)) for x, y in self._finished[:count].tolist()]

    def doubt(self, x: float, y: float) -> bool:
        """Something was glimpsed here, so look again. False if that was owed already."""
        row, column = self._cell(x, y)
        cell = self.owed[row : row + 1, column : column + 1]
        if not cell.size or cell.item() > 0 or not self._reachable[row, column]:
            return False
        cell[:] = 0.7
        return True

    def reopen(self, x: float, y: float, radius_m: float) -> None:
        """Search round here again."""
        cells = self._square(x, y, round(radius_m / COVERAGE_CELL_M))
        self.owed[cells] = self._reachable[cells]

    def stand_on(self, x: float, y: float) -> None:
        """There is no litter under the robot."""
        self.owed[self._square(x, y, 1)] = 0

    def unseen_by_bearing(self, x: float, y: float, radius_m: float) -> Series:
        by_bearing = np.zeros(BEARINGS)
        _unseen(self._field, self.owed, self._hidden_for, x, y, radius_m, 0.0, by_bearing)
        return by_bearing

    def unseen_bearing(self, x: float, y: float) -> float | None:
        """The direction of the most unsearched floor that surely shows from here."""
        by_bearing = self.unseen_by_bearing(x, y, LOOK_M)
        return int(by_bearing.argmax()) * math.tau / BEARINGS if by_bearing.any() else None

    def owed_area_m2(self, spots: Floats, radius_m: float) -> Series:
        """Unsearched floor in a square round each spot, walls disregarded."""
        side = 2 * round(radius_m / COVERAGE_CELL_M) + 1
        counts = cv2.boxFilter(
            (self.owed > 0).view(np.uint8),
            cv2.CV_32S,
            (side, side),
            normalize=False,
            borderType=cv2.BORDER_CONSTANT,
        )
        columns, rows = np.rint((spots - self._solid[1:]) / COVERAGE_CELL_M).astype(int).T
        return np.asarray(counts[rows, columns] * COVERAGE_CELL_M**2, float)

    def gains(self, spots: Floats) -> Series:
        """How many unsearched cells would surely show from each spot."""
        gains = np.empty(len(spots))
        _gains(self._field, self.owed, self._hidden_for, spots, np.empty(0), gains)
        return gains

    def has_gain(self, x: float, y: float) -> bool:
        return bool(self.gains(np.array([(x, y)]))[0])

    def write_off(self, x: float, y: float, share: float) -> None:
        """Stop counting on what should have shown from here and did not, so that a patrol always ends."""
        _unseen(self._field, self.owed, self._hidden_for, x, y, LOOK_M - 0.2, share, np.empty(0))

    def _cell(self, x: float, y: float) -> tuple[int, int]:
        return round((y - self._solid[2]) / COVERAGE_CELL_M), round((x - self._solid[1]) / COVERAGE_CELL_M)

    def _square(self, x: float, y: float, reach: int) -> tuple[slice, ...]:
        return tuple(slice(max(middle - reach, 0), max(middle + reach + 1, 0)) for middle in self._cell(x, y))
