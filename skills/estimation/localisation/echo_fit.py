"""How much likelier sonar readings are at a pose than at one drawn at random.

The ratios were fitted to simulated drives through realistic offices and real buildings.
"""

import math
from collections.abc import Iterable
from typing import Annotated

import numba
import numpy as np
from numpy.typing import NDArray

from config.geometry import Pose
from config.kernels import Floats, Series, inlined, inner, typed_kernel
from skills.estimation.sonar_model import MAX_RANGE_M, cast
from skills.grids.cells import CELL_M, Field
from skills.grids.field import distance_at
from skills.world.position import Echo

# For each spot and bearing, millimetres to the nearest surface and the nearest wall in a cone, and to the
# wall on its axis; and whether that wall is square on. A spot's entries are 0 until it is first needed.
Cones = Annotated[NDArray[np.int16], numba.int16[:, :, :, ::1]]
FIRST, WALL, AXIS, IS_SQUARE = range(4)
PITCH_M, BEARINGS, RAYS_ASIDE, CAST_M = 0.2, 72, 2, MAX_RANGE_M + 1
# A real sonar hears a smooth wall only within about 14 degrees of square. Beyond that it hears nothing, or
# something further off by way of the wall.
SQUARE_SHARES = 0.975, 1.1  # of the axis, between which all rays to a square wall lie
_RAYS = np.exp(1j * np.arange(BEARINGS) * math.tau / BEARINGS)
FURNITURE_M = 0.15  # a surface so far before a wall is not that wall
CAST_WORK = 550  # for one spot, where one reading at one pose is 1

# For an echo from before the first surface, among furniture, beyond a wall, and beyond a square one.
SHORT_RATIO, AMONG_RATIO, MIRRORED_RATIO, LONG_RATIO = 0.38, 0.6, 0.55, 0.3
# What an echo adds that comes from just where the map says.
SQUARE_GAIN, OBLIQUE_GAIN, AXIS_GAIN, FURNITURE_GAIN = 45.0, 7.0, 3.0, 6.5
THROUGH_SHARE = 0.5  # of the pings that meet furniture
SPREAD_M, SPREAD_SHARE, OBLIQUE_SPREADS, FURNITURE_SPREAD_M = 0.017, 0.011, 2.2, 0.1
# Silence is telling only where a wall is square on, and less so from afar.
SILENT_RATIO, UNANSWERED_RATIO, UNANSWERED_PER_M = 1.1, 0.1, 0.05


@inner
def _cast_all_round(solid: Field, walls: Field, x: float, y: float, cones: NDArray[np.int16]) -> None:
    for ray in range(BEARINGS):
        cones[ray, FIRST] = cones[ray, WALL] = 1000 * CAST_M
    for ray in range(BEARINGS):
        cos, sin = _RAYS[ray].real, _RAYS[ray].imag
        first_m = wall_m = cast(solid, x, y, cos, sin, CAST_M)[0]
        if first_m < CAST_M and distance_at(walls, x + first_m * cos, y + first_m * sin) > FURNITURE_M / 2:
            wall_m = cast(walls, x, y, cos, sin, CAST_M)[0]
        cones[ray, AXIS] = 1000 * wall_m
        for aside in range(ray - RAYS_ASIDE, ray + RAYS_ASIDE + 1):
            cone = cones[aside % BEARINGS]
            cone[FIRST] = min(cone[FIRST], int(1000 * first_m))
            cone[WALL] = min(cone[WALL], int(1000 * wall_m))
    for ray in range(BEARINGS):
        cone = cones[ray]
        edge = max(cones[ray - RAYS_ASIDE, AXIS], cones[(ray + RAYS_ASIDE) % BEARINGS, AXIS])
        cone[IS_SQUARE] = cone[WALL] > SQUARE_SHARES[0] * cone[AXIS] and edge < SQUARE_SHARES[1] * cone[AXIS]


@inlined
def _bell(miss: float) -> float:
    """Nearly a Gaussian of height 1, and quicker."""
    return max(1 - miss * miss * (1 / 7), 0.0) ** 3


@inlined
def _ratio(cone: NDArray[np.int16], heard_m: float, reading: Series) -> float:
    first_m, wall_m, axis_m = 0.001 * cone[FIRST], 0.001 * cone[WALL], 0.001 * cone[AXIS]
    is_hidden = first_m < wall_m - FURNITURE_M
    must_answer = cone[IS_SQUARE] and not is_hidden
    if reading[5] > MAX_RANGE_M:
        is_missed = must_answer and wall_m < MAX_RANGE_M
        return UNANSWERED_RATIO + UNANSWERED_PER_M * wall_m if is_missed else SILENT_RATIO
    spread_m, square, oblique, loose = reading[6], reading[7], reading[8], reading[9]
    if cone[IS_SQUARE]:
        fit = SQUARE_GAIN * spread_m * square * _bell((heard_m - wall_m) * square)
    else:
        fit = OBLIQUE_GAIN * _bell((heard_m - wall_m) * oblique)
        fit += AXIS_GAIN * _bell((heard_m - axis_m) * oblique)
        fit *= OBLIQUE_SPREADS * spread_m * oblique
    if is_hidden:
        fit *= THROUGH_SHARE
        fit += FURNITURE_GAIN * FURNITURE_SPREAD_M * loose * _bell((heard_m - first_m) * loose)
    if heard_m < axis_m:
        return float(fit) + (SHORT_RATIO if heard_m < first_m else AMONG_RATIO)
    return float(fit) + (LONG_RATIO if must_answer else MIRRORED_RATIO)


@typed_kernel
def _weigh(
    solid: Field, walls: Field, cones: Cones, poses: Floats, readings: Floats, least: float, ratios: Series
) -> int:
    (_, west, south), work = solid, 0
    for index in range(len(poses)):
        heading_rad, ratio = poses[index, 2] % math.tau, 1.0
        cos, sin = math.cos(heading_rad), math.sin(heading_rad)
        for number in range(len(readings)):
            reading = readings[number]
            x = poses[index, 0] - west + cos * reading[0] - sin * reading[1]
            y = poses[index, 1] - south + sin * reading[0] + cos * reading[1]
            column = np.uint32(min(max(x * (1 / PITCH_M) + 0.5, 0.0), cones.shape[1] - 1.0))
            row = np.uint32(min(max(y * (1 / PITCH_M) + 0.5, 0.0), cones.shape[0] - 1.0))
            bearing = np.uint32((heading_rad + reading[2]) * (BEARINGS / math.tau) + 0.5) % np.uint32(
                BEARINGS
            )
            if not cones[row, column, bearing, AXIS]:
                _cast_all_round(
                    solid, walls, west + column * PITCH_M, south + row * PITCH_M, cones[row, column]
                )
                work += CAST_WORK
            heard_m = reading[5] + (x - column * PITCH_M) * (cos * reading[3] - sin * reading[4])
            heard_m += (y - row * PITCH_M) * (sin * reading[3] + cos * reading[4])
            ratio, work = ratio * _ratio(cones[row, column, bearing], heard_m, reading), work + 1
            if ratio < least:
                ratio = 0.0
                break
        ratios[index] = ratio
    return work


def as_rows(readings: Iterable[Echo], blur_m: float) -> Floats:
    """Readings as `EchoFit.weigh` takes them, for poses that may be `blur_m` from the best one near them."""
    rows = []
    for _, (x, y, heading_rad), range_m in readings:
        range_m = min(range_m, CAST_M)
        spread_m = SPREAD_M + SPREAD_SHARE * range_m
        spreads_m = spread_m, OBLIQUE_SPREADS * spread_m, FURNITURE_SPREAD_M
        sonar = x, y, heading_rad % math.tau, math.cos(heading_rad), math.sin(heading_rad)
        rows.append((*sonar, range_m, spread_m, *(1 / math.hypot(each, blur_m) for each in spreads_m)))
    return np.array(rows, float).reshape(-1, 10)


class EchoFit:
    def __init__(self, solid: Field, walls: Field) -> None:
        rows, columns = (int(cells * CELL_M / PITCH_M) + 1 for cells in solid[0].shape)
        self._solid, self._walls = solid, walls
        self._cones = np.zeros((rows, columns, BEARINGS, 4), np.int16)

    def weigh(self, poses: Floats, rows: Floats, least: float = 0.0) -> tuple[Series, int]:
        """The ratio for each pose, and the work that it took. One that sinks below `least` is given 0."""
        ratios = np.empty(len(poses))
        return ratios, _weigh(self._solid, self._walls, self._cones, poses, rows, least, ratios)

    def nats(self, pose: Pose, reading: Echo, error_m: float) -> float:
        """The logarithm of one reading's ratio."""
        return math.log(self.weigh(np.array([pose], float), as_rows([reading], error_m))[0].item())
