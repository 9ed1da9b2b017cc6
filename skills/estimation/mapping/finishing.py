"""Makes a chart into a map for missions, which sense small things themselves but cannot unlearn a wall."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from config.floor_map import FloorMap
from config.kernels import Floats
from config.occupancy import Grid
from skills.estimation.mapping.evidence import Cells, Occupancy
from skills.grids.cells import CELL_M

SCRAP_M = 1.0  # the length of what stands alone and hides nothing, such as the echoes of a chair's legs
SPECK_M2 = 0.5
FENCE_M = 0.08  # on each side of a forbidden line; thinner grey would be read as a gap between beams
CRACK_M, WALL_M = 0.16, 0.16  # half of a crack's width; and how far from the floor anything is drawn
_SQUARE = np.ones((3, 3), bool)


def finished(chart: Occupancy, scanned: Cells, way: Floats, given: FloorMap, passable_m: float) -> Occupancy:
    """What a laser has `scanned` is kept, and what is `given` as forbidden is left unexplored."""
    solid, floor, origin = chart

    def distances_m(to: Cells) -> NDArray[np.float32]:
        return Grid(to, origin, CELL_M).clearance_m()

    floor = floor | _scraps(solid & ~scanned, ~(solid | floor) | scanned)
    solid = solid & ~floor
    unexplored, _ = ndimage.label(~(solid | floor))
    floor |= ~solid & (np.bincount(unexplored.ravel()) * CELL_M**2 < SPECK_M2)[unexplored]
    forbidden = Grid(np.zeros_like(floor), origin, CELL_M)
    for polygon in (*given.forbidden_areas, *np.reshape(given.forbidden_lines, (-1, 2, 2))):
        forbidden.fill(polygon)
    is_fenced = forbidden.clearance_m() <= FENCE_M
    floor &= ~is_fenced
    # Stray beams leave floor behind walls, which at most a crack joins to the rest.
    wide, _ = ndimage.label(distances_m(~floor) > CRACK_M)
    driven = np.isin(wide, np.setdiff1d(wide[forbidden.cells(way)], [0]))
    floor &= ndimage.binary_dilation(driven, _SQUARE, round(2 * CRACK_M / CELL_M), mask=floor)
    # Where the floor ends and the robot could not go on, something stands, though no beam ended on it.
    rim = ndimage.binary_dilation(floor, _SQUARE) & ~(floor | solid | is_fenced)
    roomy, _ = ndimage.label(distances_m(solid | is_fenced) > passable_m)
    leads_on = rim & np.isin(roomy, np.setdiff1d(roomy[forbidden.cells(way)], [0]))
    solid |= rim & (distances_m(leads_on) > passable_m)
    return Occupancy(solid & (distances_m(floor) < WALL_M), floor, origin)


def _scraps(solid: Cells, backing: Cells) -> Cells:
    """The short pieces that touch no `backing`."""
    pieces, _ = ndimage.label(ndimage.binary_dilation(solid, _SQUARE), _SQUARE)
    is_scrap = [False] + [
        max(pieces[box].shape) * CELL_M < SCRAP_M and not (backing[box] & (pieces[box] == number)).any()
        for number, box in enumerate(ndimage.find_objects(pieces), 1)
    ]
    return np.asarray(solid & np.array(is_scrap)[pieces])
