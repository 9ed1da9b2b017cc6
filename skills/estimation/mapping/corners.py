"""Makes walls of what sonar and camera have found, which is blurred, and has gaps where they meet."""

import math

import cv2
import numpy as np

from config.kernels import Grid
from skills.estimation.mapping.evidence import SOLID_SHARE, Cells

LEAST_HITS, CREST_SHARE, LEG_CELLS = 0.8, 0.6, 5
SHORTEST_CELLS = 11  # of a wall
WIDEST_GAP_CELLS = 10  # the robot could not pass through such a gap, if it were real
_SQUARE = np.ones((3, 3), np.uint8)


def faces_among(hits: Grid, passes: Grid) -> Cells:
    """The crests of the hits, which are spread to both sides of a face. Legs and phantoms are left out."""
    smoothed = cv2.GaussianBlur(hits, (3, 3), 0.6)
    is_crest = smoothed > CREST_SHARE * cv2.dilate(smoothed, _SQUARE)
    sensed = is_crest & (smoothed > LEAST_HITS) & (smoothed > SOLID_SHARE * (smoothed + passes))
    _, labels, sizes, _ = cv2.connectedComponentsWithStats(cv2.dilate(sensed.view(np.uint8), _SQUARE))
    return np.asarray(sensed & (sizes[:, 2:4].max(axis=1) > LEG_CELLS + 2).take(labels))


def completed(solid: Cells, walls_rad: float) -> Cells:
    """Closes the gaps between echoes, and extends walls that would soon meet."""
    joined = cv2.morphologyEx(solid.view(np.uint8), cv2.MORPH_CLOSE, _SQUARE, iterations=2)
    if not joined.any():
        return solid
    rows, columns = np.nonzero(joined)
    turn = complex(math.cos(walls_rad), math.sin(walls_rad))
    spots = (columns + 1j * rows) / turn  # so that the walls run along rows and columns
    corner = complex(spots.real.min(), spots.imag.min()) - 2 * WIDEST_GAP_CELLS * (1 + 1j)
    across, up = np.rint([(spots - corner).real, (spots - corner).imag]).astype(int)
    square = np.zeros((up.max() + 2 * WIDEST_GAP_CELLS, across.max() + 2 * WIDEST_GAP_CELLS), np.uint8)
    square[up, across] = 1
    up, across = np.nonzero(_gaps(cv2.morphologyEx(square, cv2.MORPH_CLOSE, _SQUARE).view(bool)))
    spots = (across + 1j * up + corner) * turn
    rows, columns = np.rint([spots.imag, spots.real]).astype(int)
    joined[rows.clip(0, len(solid) - 1), columns.clip(0, len(solid[0]) - 1)] = 1
    return np.asarray(joined > 0)


def _gaps(solid: Cells) -> Cells:
    def along(axis: int, operation: int, cells: Cells, length: int) -> Cells:
        line = np.ones((length, 1) if axis else (1, length), np.uint8)
        return np.asarray(cv2.morphologyEx(cells.view(np.uint8), operation, line) > 0)

    walls = [along(axis, cv2.MORPH_OPEN, solid, SHORTEST_CELLS) for axis in (0, 1)]
    longer = [along(axis, cv2.MORPH_DILATE, walls[axis], 2 * WIDEST_GAP_CELLS + 1) for axis in (0, 1)]
    closed = [
        along(axis, cv2.MORPH_CLOSE, walls[axis] | longer[0] & longer[1], WIDEST_GAP_CELLS + 1)
        for axis in (0, 1)
    ]
    return (closed[0] | closed[1]) & ~solid
