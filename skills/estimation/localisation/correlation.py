"""Proposes poses for a cloud of laser returns, by sliding it over the whole map at every heading."""

import math
from collections.abc import Generator

import cv2
import numpy as np

from config.geometry import Pose
from config.kernels import Floats, Grid, Singles, typed_kernel
from skills.grids.cells import CELL_M, Field

STRIDE, HEADINGS = 3, 90
PITCH_M, PITCH_RAD = STRIDE * CELL_M, math.tau / HEADINGS
BLUR_M, MOST_RETURNS, REACH_M = 0.2, 80, 12.0
ONE_PLACE_CELLS, SECTORS = 7, 8  # of the rivals in one sector of headings, only the best nearby is kept
WORK_PER_CYCLE = 25e6  # one return at one pose is 1


@typed_kernel
def _slide(
    nearness: Grid, ends: Floats, heading_rad: float, row_sums: Singles, best: Grid, headings: Grid
) -> None:
    """Keeps in `best` the highest sum of `nearness` over the returns, and in `headings` where that was."""
    (rows, columns), cos, sin = nearness.shape, math.cos(heading_rad), math.sin(heading_rad)
    for row in range(rows):
        row_sums[:] = 0
        for index in range(len(ends)):
            right = round((cos * ends[index, 0] - sin * ends[index, 1]) / PITCH_M)
            up = row + round((sin * ends[index, 0] + cos * ends[index, 1]) / PITCH_M)
            if 0 <= up < rows and abs(right) < columns:
                sums, values = row_sums[max(-right, 0) :], nearness[up, max(right, 0) :]
                for column in range(columns - abs(right)):
                    sums[column] += values[column]
        for column in range(columns):
            if row_sums[column] > best[row, column]:
                best[row, column], headings[row, column] = row_sums[column], heading_rad


def propose(solid: Field, ends: Floats, count: int) -> Generator[None, None, list[Pose]]:
    """The poses at which most returns lie on something, best first. It pauses after a cycle's work."""
    ends = ends[np.hypot(*ends.T) < REACH_M]
    ends = ends[np.sort(np.unique((ends / PITCH_M / 2).round(), axis=0, return_index=True)[1])]
    ends = np.ascontiguousarray(ends[:: 1 + len(ends) // MOST_RETURNS])
    nearness = np.exp(-0.5 * np.square(solid[0][::STRIDE, ::STRIDE] / np.float32(BLUR_M)))
    row_sums, work, peaks = np.empty(nearness.shape[1], np.float32), 0.0, []
    for sector in np.array_split(np.arange(HEADINGS) * PITCH_RAD, SECTORS):
        best, headings = np.zeros((2, *nearness.shape), np.float32)
        for heading_rad in sector.tolist():
            _slide(nearness, ends, heading_rad, row_sums, best, headings)
            if (work := work + nearness.size * len(ends)) > WORK_PER_CYCLE:
                work = 0.0
                yield
        is_peak = (best == cv2.dilate(best, np.ones((ONE_PLACE_CELLS, ONE_PLACE_CELLS)))) & (best > 0)
        cells = np.argwhere(is_peak)[np.argsort(-best[is_peak], kind="stable")[:count]]
        peaks += [
            (-best.item(row, column), column, row, headings.item(row, column))
            for row, column in cells.tolist()
        ]
    return [
        Pose(solid[1] + column * PITCH_M, solid[2] + row * PITCH_M, heading_rad)
        for _, column, row, heading_rad in sorted(peaks)[:count]
    ]
