"""Things that are not on the map: what the camera sees on the floor, sonar echoes, and known litter."""

import math

import numpy as np

from config.geometry import FRAME_WIDTH, Point, Pose
from config.kernels import Floats, Grid, Layers, typed_kernel
from skills.localisation.sonar_model import HALF_CONE_RAD, expected_ranges
from skills.mapping.field import CAP_M, CELL_M, Field, Window, discs, distance_at, stamp, window_round
from skills.mapping.floor_view import NOWHERE, FloorView, PlainView, project

SIGHT_M = 1.6  # beyond this, one row of pixels spans more floor than a cell does
CLEARING_M = 2.0  # beyond this, a low thing is too few rows tall to be sure that there is none
BLUR_ROWS = 3
DEPTHS_M = (0.02, 0.06)  # only the near side of a thing shows, but the robot may pass its far side
NEARBY_M = SIGHT_M + 0.3
DOUBT_BEYOND_M = 0.75
HEARING_M = 1.3
LITTER_RADIUS_M = 0.06
CELL_RADIUS_M = 0.03
TARGET_RADIUS_M = 0.13
FADE_PERIOD_S = 4.0
TAIL_M = 0.36
NEVER_S = -1e9

# Layers. Sonar passes over low things, so what it hears must not erase what the camera saw.
SEEN, HEARD, STAMPED, DOUBTED = range(4)
HIT, SURE, MOST = 2, 3, 6


@typed_kernel
def _cell(field: Field, x: float, y: float) -> tuple[int, int]:
    rows, columns = field[0].shape
    return (
        min(max(int((y - field[2]) / CELL_M + 0.5), 0), rows - 1),
        min(max(int((x - field[1]) / CELL_M + 0.5), 0), columns - 1),
    )


@typed_kernel
def _see(
    solid: Field,
    layers: Layers,
    inspected_s: Grid,
    view: PlainView,
    window: Window,
    now_s: float,
) -> None:
    (lens_x, lens_y), homography, to_floor, clear_from_row, hidden_from_row = view
    stamp_s = np.float32(now_s)
    for pixel in range(FRAME_WIDTH):
        x, y = project(to_floor, pixel + 0.5, clear_from_row[pixel])
        range_m = math.sqrt((x - lens_x) ** 2 + (y - lens_y) ** 2)
        if range_m > SIGHT_M or clear_from_row[pixel] >= hidden_from_row[pixel] - 5:
            continue
        if distance_at(solid, x, y) < 0.08 + 0.05 * range_m:
            continue
        beside = clear_from_row[max(pixel - 1, 0)], clear_from_row[min(pixel + 1, FRAME_WIDTH - 1)]
        if min(beside) + BLUR_ROWS < clear_from_row[pixel] < max(beside) - BLUR_ROWS:
            continue  # half on an upright edge, so it seems to stand somewhere behind it
        for depth_m in DEPTHS_M:
            beyond = depth_m / range_m
            row, column = _cell(solid, x + beyond * (x - lens_x), y + beyond * (y - lens_y))
            if inspected_s[row, column] != stamp_s:
                inspected_s[row, column] = stamp_s
                layers[SEEN, row, column] = min(layers[SEEN, row, column] + HIT, MOST)
                layers[DOUBTED, row, column] = 0
    for row in range(window[0], window[1]):
        for column in range(window[2], window[3]):
            x, y = solid[1] + column * CELL_M, solid[2] + row * CELL_M
            across, down = project(homography, x, y)
            too_far = (x - lens_x) ** 2 + (y - lens_y) ** 2 > CLEARING_M**2
            if too_far or not 0 <= across < FRAME_WIDTH or inspected_s[row, column] == stamp_s:
                continue
            if clear_from_row[int(across)] + 1 < down < hidden_from_row[int(across)]:
                inspected_s[row, column] = stamp_s
                layers[SEEN, row, column] = max(layers[SEEN, row, column] - HIT, 0)
                # Floor that seems to run to the horizon may be a box of the floor's colour.
                if project(to_floor, across, clear_from_row[int(across)] - 3)[0] != NOWHERE:
                    layers[HEARD, row, column] = max(layers[HEARD, row, column] - HIT, 0)


@typed_kernel
def _hear(
    solid: Field, known: Field, layers: Layers, x: float, y: float, heading_rad: float, range_m: float
) -> bool:
    rays = 9
    explained = (
        range_m > HEARING_M or range_m > expected_ranges(solid, x, y, heading_rad, range_m + 0.3)[0] - 0.25
    )
    for ray in range(rays):
        angle_rad = heading_rad + HALF_CONE_RAD * (2 * ray / (rays - 1) - 1)
        cos, sin = math.cos(angle_rad), math.sin(angle_rad)
        explained = explained or distance_at(known, x + cos * range_m, y + sin * range_m) < 0.08
        for step in range(int(min(range_m - 0.1, HEARING_M) / CELL_M) if ray % 2 else 0):
            row, column = _cell(solid, x + cos * step * CELL_M, y + sin * step * CELL_M)
            layers[HEARD, row, column] = max(layers[HEARD, row, column] - 1, 0)
    for ray in range(0 if explained else rays):
        angle_rad = heading_rad + HALF_CONE_RAD * (2 * ray / (rays - 1) - 1)
        row, column = _cell(
            solid, x + math.cos(angle_rad) * (range_m + 0.03), y + math.sin(angle_rad) * (range_m + 0.03)
        )
        layers[HEARD, row, column] = min(max(layers[HEARD, row, column], 1) + 1, MOST)
    return not explained


@typed_kernel
def _settle(
    field: Field, layers: Layers, window: Window, robot: Point, targets: Floats, changes: Floats
) -> int:
    """Update the STAMPED layer. Lists x, y and the new state of each cell that changed, and counts them."""
    count = 0
    for row in range(window[0], window[1]):
        for column in range(window[2], window[3]):
            blocked = layers[SEEN, row, column] >= SURE or layers[HEARD, row, column] >= SURE
            if blocked or layers[STAMPED, row, column]:
                x, y = field[1] + column * CELL_M, field[2] + row * CELL_M
                if layers[DOUBTED, row, column] and layers[HEARD, row, column] < SURE:
                    blocked &= (x - robot[0]) ** 2 + (y - robot[1]) ** 2 < DOUBT_BEYOND_M**2
                for index in range(len(targets)):
                    blocked &= (x - targets[index, 0]) ** 2 + (
                        y - targets[index, 1]
                    ) ** 2 > TARGET_RADIUS_M**2
                if blocked != layers[STAMPED, row, column]:
                    layers[STAMPED, row, column] = blocked
                    changes[count, 0], changes[count, 1], changes[count, 2] = x, y, blocked
                    count += 1
    return count


@typed_kernel
def is_known_behind(field: Field, inspected_s: Grid, x: float, y: float, heading_rad: float) -> bool:
    """Whether the floor just behind the tail has been seen or stood on. The camera cannot look there."""
    cos, sin = math.cos(heading_rad), math.sin(heading_rad)
    for step in range(-4, 5):
        row, column = _cell(
            field, x - TAIL_M * cos - step * CELL_M * sin, y - TAIL_M * sin + step * CELL_M * cos
        )
        if inspected_s[row, column] < 0 and field[0][row, column] > 0.15:
            return False
    return True


@typed_kernel
def _least_known(
    field: Field,
    layers: Layers,
    inspected_s: Grid,
    spot: Point,
    radius_m: float,
    robot: Point,
    blind_m: float,
) -> tuple[float, float, float]:
    least = math.inf, spot[0], spot[1]
    first_row, first_column = _cell(field, spot[0] - radius_m, spot[1] - radius_m)
    last_row, last_column = _cell(field, spot[0] + radius_m, spot[1] + radius_m)
    for row in range(first_row, last_row + 1):
        for column in range(first_column, last_column + 1):
            x, y = field[1] + column * CELL_M, field[2] + row * CELL_M
            shown_s = (
                NEVER_S if layers[SEEN, row, column] else float(inspected_s[row, column])
            )  # a glimpse is no answer
            if (
                shown_s < least[0]
                and field[0][row, column] > 0.15
                and (x - spot[0]) ** 2 + (y - spot[1]) ** 2 < radius_m**2
                and (x - robot[0]) ** 2 + (y - robot[1]) ** 2 > blind_m**2
            ):
                least = shown_s, x, y
    return least


class Obstacles:
    """Keeps `field`: distances to everything that the robot must not touch."""

    def __init__(self, solid: Field, off_limits: Field) -> None:
        self.solid, self.off_limits = solid, off_limits
        self.field: Field = (off_limits[0].copy(), off_limits[1], off_limits[2])
        self.version = 0
        self._layers = np.zeros((4, *solid[0].shape), np.int8)
        self.inspected_s = np.full(solid[0].shape, NEVER_S, np.float32)
        self._litter: set[Point] = set()
        self._changes = np.empty((int(2 * NEARBY_M / CELL_M + 4) ** 2, 3))
        self._faded_s = 0.0

    def see(self, view: FloorView, now_s: float) -> None:
        window = window_round(self.field, *view.lens, CLEARING_M)
        _see(self.solid, self._layers, self.inspected_s, (*view,), window, now_s)

    def hear(self, sonar: Pose, range_m: float) -> bool:
        """True if the echo is near, and nothing that is known explains it."""
        return _hear(self.solid, self.field, self._layers, *sonar, range_m)

    def feel(self, x: float, y: float) -> None:
        """The robot ran into something here."""
        self._layers[SEEN][_cell(self.field, x, y)] = MOST

    def stand_on(self, x: float, y: float) -> None:
        """Nothing lies under the robot."""
        under = self.inspected_s[self._slices(window_round(self.field, x, y, 0.2))]
        np.maximum(under, 0, out=under)

    def room_on_map_m(self, x: float, y: float) -> float:
        return distance_at(self.off_limits, x, y)

    def off_the_map_m(self, x: float, y: float) -> float:
        grid, west, south = self.solid
        north, east = south + grid.shape[0] * CELL_M, west + grid.shape[1] * CELL_M
        return max(west - x, x - east, south - y, y - north, 0.0)

    def least_known(
        self, spot: Point, radius_m: float, robot: Point, blind_m: float
    ) -> tuple[float, float, float]:
        """Of the open floor round a spot, what the camera showed longest ago: when, x and y."""
        return _least_known(self.field, self._layers, self.inspected_s, spot, radius_m, robot, blind_m)

    def erase(self, x: float, y: float, radius_m: float = TARGET_RADIUS_M - CELL_M) -> None:
        """What was seen here has been taken away."""
        self._layers[SEEN][self._slices(window_round(self.field, x, y, radius_m))] = 0

    def doubt(self) -> None:
        """People move and doors open: let routes lead through all that is not on the map.

        What the camera saw blocks again as the robot nears it, unless the camera has shown it to be gone.
        """
        seen = self._layers[SEEN]
        np.minimum(seen, SURE, out=seen)
        self._layers[DOUBTED] = seen > 0
        self._layers[HEARD] = self._layers[STAMPED] = 0
        rows, columns = seen.shape
        self._rebuild((0, rows, 0, columns))

    def refresh(
        self, centre: Point, robot: Point, litter: set[Point], targets: list[Point], now_s: float
    ) -> None:
        """Apply the evidence round a spot. What the gripper may touch, at `targets`, is no obstacle."""
        window = window_round(self.field, *centre, NEARBY_M)
        if now_s - self._faded_s >= FADE_PERIOD_S:
            self._faded_s = now_s
            heard = self._layers[HEARD][self._slices(window)]
            heard -= heard > 0
        count = _settle(
            self.field, self._layers, window, robot, np.array(targets, float).reshape(-1, 2), self._changes
        )
        if not count and litter == self._litter:
            return
        changes = self._changes[:count]
        gone = [*changes[changes[:, 2] == 0, :2].tolist(), *sorted(self._litter - litter)]
        added = np.array(sorted(litter - self._litter)).reshape(-1, 2)
        self._litter = litter
        rows, columns = self.field[0].shape
        arrivals = np.vstack(
            [discs(changes[changes[:, 2] == 1, :2], CELL_RADIUS_M), discs(added, LITTER_RADIUS_M)]
        )
        stamp(self.field, arrivals, (0, rows, 0, columns))
        self.version += 1
        if gone:
            windows = [window_round(self.field, x, y, CAP_M + LITTER_RADIUS_M) for x, y in gone]
            first_rows, end_rows, first_columns, end_columns = zip(*windows, strict=True)
            self._rebuild((min(first_rows), max(end_rows), min(first_columns), max(end_columns)))

    def _rebuild(self, window: Window) -> None:
        self.field[0][self._slices(window)] = self.off_limits[0][self._slices(window)]
        reach = round(CAP_M / CELL_M) + 1
        first_row, first_column = max(window[0] - reach, 0), max(window[2] - reach, 0)
        rows, columns = np.nonzero(
            self._layers[STAMPED, first_row : window[1] + reach, first_column : window[3] + reach]
        )
        cells = np.column_stack([columns + first_column, rows + first_row]) * CELL_M + self.field[1:]
        litter = np.array(sorted(self._litter)).reshape(-1, 2)
        stamp(self.field, np.vstack([discs(cells, CELL_RADIUS_M), discs(litter, LITTER_RADIUS_M)]), window)
        self.version += 1

    @staticmethod
    def _slices(window: Window) -> tuple[slice, slice]:
        return slice(window[0], window[1]), slice(window[2], window[3])
