"""Maps what is not on the map, from the floor line, ranges, bumps and known litter: `World.obstacles`."""

from collections.abc import Sequence

import numpy as np

from config.geometry import PlainPose, Point, Pose
from config.kernels import Floats, Grid, Layers, typed_kernel
from skills.estimation.hearing import Hearing
from skills.estimation.scanning import Scanning
from skills.estimation.seeing import SIGHT_M, Seeing, is_near
from skills.estimation.trail import HALF_WIDTH_M, Trail
from skills.grids.cells import CELL_M, Field, Window, cell_at, centre_of, slices, window_round
from skills.grids.field import CAP_M, discs, stamp
from skills.grids.floor_view import FloorView
from skills.grids.footprint import gap
from skills.world.obstacles import (
    CELL_RADIUS_M,
    CLEAR,
    HEARD,
    LITTER_RADIUS_M,
    MOST,
    SCANNED,
    SEEN,
    STAMPED,
    SURE,
    SUSPENDED,
    TALL,
    TALL_TARGET_RADIUS_M,
    TARGET_RADIUS_M,
    UNDERFOOT,
    Obstacles,
)
from skills.world.position import Position

NEARBY_M = SIGHT_M + 0.3
SUSPENDED_BEYOND_M = 0.75
FADE_PERIOD_S = 4.0


@typed_kernel
def _settle(
    field: Field, layers: Layers, window: Window, robot: Point, targets: Floats, changes: Floats
) -> int:
    """Update the STAMPED layer. Lists x, y and the new state of each cell that changed, and counts them."""
    count = 0
    for row in range(window[0], window[1]):
        for column in range(window[2], window[3]):
            is_ranged = max(layers[HEARD, row, column], layers[SCANNED, row, column]) >= SURE
            blocked = is_ranged or layers[SEEN, row, column] >= SURE
            if blocked or layers[STAMPED, row, column]:
                x, y = centre_of(field, CELL_M, row, column)
                if layers[SUSPENDED, row, column] and not is_ranged:
                    blocked &= (x - robot[0]) ** 2 + (y - robot[1]) ** 2 < SUSPENDED_BEYOND_M**2
                is_tall = layers[TALL, row, column] or layers[SCANNED, row, column]
                blocked &= not is_near(targets, x, y, TALL_TARGET_RADIUS_M if is_tall else TARGET_RADIUS_M)
                if blocked != layers[STAMPED, row, column]:
                    layers[STAMPED, row, column] = blocked
                    changes[count, 0], changes[count, 1], changes[count, 2] = x, y, blocked
                    count += 1
    return count


@typed_kernel
def _stand_on(field: Field, layers: Layers, inspected_s: Grid, outline: Floats, pose: PlainPose) -> None:
    first_row, end_row, first_column, end_column = window_round(
        field, CELL_M, pose[0], pose[1], outline[0, 2]
    )
    for row in range(first_row, end_row):
        for column in range(first_column, end_column):
            if layers[CLEAR, row, column] < UNDERFOOT:
                gap_m = gap(outline, pose, centre_of(field, CELL_M, row, column))
                if gap_m < CELL_M / 2:
                    inspected_s[row, column] = max(inspected_s[row, column], 0)
                if gap_m < -CELL_M / 2:
                    layers[SEEN, row, column], layers[CLEAR, row, column] = 0, UNDERFOOT


def _suspend(layers: Layers) -> None:
    np.minimum(layers[SEEN], SURE, out=layers[SEEN])
    layers[SUSPENDED] = layers[SEEN] > 0
    layers[[HEARD, SCANNED, STAMPED]] = 0


class ObstacleMapper:
    def __init__(
        self, solid: Field, obstacles: Obstacles, forbidden: Field | None = None, fixed: Field | None = None
    ) -> None:
        self._off_limits, self._forbidden, self._widening_m = obstacles.on_map, forbidden, 0.0
        if forbidden:
            obstacles.on_map = self._off_limits[0].copy(), *self._off_limits[1:]
        self._solid, self._obstacles = solid, obstacles
        self._field, self._layers = obstacles.field, obstacles.layers
        self._changes = np.empty((int(2 * NEARBY_M / CELL_M + 4) ** 2, 3))
        self._seeing, self._hearing = Seeing(solid, fixed or solid, obstacles), Hearing(solid, obstacles)
        self._scanning, self._faded_s = Scanning(solid, obstacles), 0.0
        self._trail = Trail(obstacles)

    def see(
        self, view: FloorView, now_s: float, litter: Sequence[Point] = (), vagueness: float = 0.0
    ) -> None:
        """`litter` is where the items are that the tracker is sure of.

        A thing may be nearer than it seems by `vagueness` times the square of its range.
        """
        self._seeing.see(view, now_s, litter, vagueness)

    def hear(self, position: Position, now_s: float) -> None:
        """Take in the range readings of this cycle."""
        self._hearing.hear(position, now_s)
        if position.scan:
            self._scanning.scan(position, position.scan, now_s)

    def suppose(self, spots: Sequence[Point]) -> None:
        """Something tall is likely to be at these spots, until a sense shows otherwise."""
        for spot in spots:
            self._layers[HEARD, *cell_at(self._field, CELL_M, *spot)] = SURE + 1

    def feel(self, x: float, y: float, bumped_s: float) -> None:
        """The robot ran into something here."""
        (row, column), self._obstacles.bumped_s = cell_at(self._field, CELL_M, x, y), bumped_s
        self._layers[[SEEN, CLEAR], row, column] = MOST, 0

    def stand_on(self, outline: Floats, pose: Pose) -> None:
        """Nothing lies under the robot."""
        _stand_on(self._field, self._layers, self._obstacles.inspected_s, outline, (*pose,))
        self._trail.stand_on(pose.x, pose.y)

    def widen_forbidden(self, widening_m: float) -> None:
        self._widening_m = widening_m
        self.redraw((0, self._field[0].shape[0], 0, self._field[0].shape[1]))

    def redraw(self, window: Window) -> None:
        """The map, or the margin round its forbidden places, has changed within this window."""
        if self._forbidden:
            cells = slices(window)
            widened = self._forbidden[0][cells] - np.float32(self._widening_m)
            np.minimum(self._off_limits[0][cells], widened, out=self._obstacles.on_map[0][cells])
        self._rebuild(window)

    def erase(self, x: float, y: float, radius_m: float = TARGET_RADIUS_M - CELL_RADIUS_M) -> None:
        """Whatever low was seen here has been taken away."""
        cells = slices(window_round(self._field, CELL_M, x, y, radius_m))
        self._layers[SEEN][cells] *= self._layers[TALL][cells]

    def doubt(self, x: float, y: float, radius_m: float) -> None:
        """What seems to pin the robot here may be an error of range, so it must be seen afresh."""
        self._layers[SEEN][slices(window_round(self._field, CELL_M, x, y, radius_m))] = 0

    def trust_trail(self, robot: Point) -> list[Point]:
        return self._trail.trust(robot, NEARBY_M)

    def suspend(self) -> None:
        """People move and doors open: let routes lead through all that is not on the map.

        What the camera saw blocks again as the robot nears it, unless the camera has shown it to be gone.
        """
        self._seeing.grow_curious()
        _suspend(self._layers)
        rows, columns = self._field[0].shape
        self._rebuild((0, rows, 0, columns))

    def refresh(self, robot: Point, litter: set[Point], targets: list[Point], now_s: float) -> None:
        """Apply the evidence round the robot. What the gripper may touch, at `targets`, is no obstacle."""
        window = window_round(self._field, CELL_M, *robot, NEARBY_M)
        if now_s - self._faded_s >= FADE_PERIOD_S:
            self._faded_s = now_s
            ranged = self._layers[HEARD : SCANNED + 1, *slices(window)]
            ranged -= ranged > 0
            self._reopen_trail(robot, now_s)
        count = _settle(
            self._field, self._layers, window, robot, np.array(targets, float).reshape(-1, 2), self._changes
        )
        if not count and litter == self._obstacles.litter:
            return
        changes = self._changes[:count]
        gone = [*changes[changes[:, 2] == 0, :2].tolist(), *sorted(self._obstacles.litter - litter)]
        added = np.array(sorted(litter - self._obstacles.litter)).reshape(-1, 2)
        self._obstacles.litter = litter
        rows, columns = self._field[0].shape
        arrivals = np.vstack(
            [discs(changes[changes[:, 2] == 1, :2], CELL_RADIUS_M), discs(added, LITTER_RADIUS_M)]
        )
        stamp(self._field, arrivals, (0, rows, 0, columns))
        self._obstacles.version += 1
        if gone:
            windows = [window_round(self._field, CELL_M, x, y, CAP_M + LITTER_RADIUS_M) for x, y in gone]
            first_rows, end_rows, first_columns, end_columns = zip(*windows, strict=True)
            self._rebuild((min(first_rows), max(end_rows), min(first_columns), max(end_columns)))

    def _reopen_trail(self, robot: Point, now_s: float) -> None:
        for spot in self._trail.long_shut(robot, NEARBY_M, now_s):
            layers = self._layers[:, *slices(window_round(self._field, CELL_M, *spot, HALF_WIDTH_M))]
            if layers[STAMPED].any():
                _suspend(layers)
                self._rebuild(window_round(self._field, CELL_M, *spot, HALF_WIDTH_M + CAP_M + CELL_M))

    def _rebuild(self, window: Window) -> None:
        self._field[0][slices(window)] = self._obstacles.drawn(window)[0]
        self._obstacles.version += 1
