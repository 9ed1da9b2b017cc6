"""A few scans taken together, in which another is looked for over a whole window of poses."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from config.geometry import PlainPose, Point, Pose
from config.kernels import Floats, Planes, Series, typed_kernel
from skills.estimation.mapping.rays import add_along
from skills.estimation.mapping.surface import Alignment, Guess, Surface
from skills.estimation.mapping.surfels import placed
from skills.grids.cells import Field

PITCH_M = 0.1
# What a surfel scores where it falls. Unseen floor is not far behind, or standing still would always win.
ON_SURFACE, UNSEEN, SEEN_THROUGH = 1.0, 0.4, -1.0
_PROBES = 80
_MOST_STEPS = 25  # each way; a wider window is searched on a coarser grid
_PEAKS, _PEAK_STEPS, _RIVAL_LEAD = 3, 3, 0.15


class View(NamedTuple):
    """What a scan showed, and from where."""

    surfels: Floats
    sensor: Point


class Match(NamedTuple):
    alignment: Alignment
    conflict: float  # the share of the surfels that lie where the other scans saw through

    @property
    def fit(self) -> float:
        overlap = self.alignment.overlap
        return ON_SURFACE * overlap + SEEN_THROUGH * self.conflict + UNSEEN * (1 - overlap - self.conflict)


@typed_kernel
def _correlate(
    gains: Field, pitch_m: float, probes: Floats, at: PlainPose, turns_rad: Series, sums: Planes
) -> None:
    """For each turn, and each shift by whole cells, sums the gains under the probes."""
    cells, west, south = gains
    side = sums.shape[1]
    for turn in range(len(turns_rad)):
        cos, sin = math.cos(at[2] + turns_rad[turn]), math.sin(at[2] + turns_rad[turn])
        for probe in range(len(probes)):
            x, y = probes[probe, 0], probes[probe, 1]
            left = math.floor((at[0] + cos * x - sin * y - west) / pitch_m + 0.5) - side // 2
            low = math.floor((at[1] + sin * x + cos * y - south) / pitch_m + 0.5) - side // 2
            first, end = max(-left, 0), min(side, cells.shape[1] - left)
            for row in range(max(-low, 0), min(side, cells.shape[0] - low)):
                for column in range(first, end):
                    sums[turn, np.uint64(row), np.uint64(column)] += cells[
                        np.uint64(low + row), np.uint64(left + column)
                    ]


class LocalMap:
    def __init__(self, views: Sequence[View]) -> None:
        """The views are in one frame, whose origin is near them."""
        surfels = np.vstack([view.surfels for view in views])
        sensors = np.repeat([view.sensor for view in views], [len(view.surfels) for view in views], axis=0)
        self.surface, self._gains = Surface(surfels), _gains(sensors, surfels)

    def match(self, scan: Floats, guess: Guess) -> Match:
        alignment = self.surface.align(scan, guess)
        cells, west, south = self._gains
        spots = placed(scan, alignment.pose)[:, :2] - (west, south)
        columns, rows = (spots / PITCH_M + 0.5).astype(int).T
        gains = cells[rows.clip(0, cells.shape[0] - 1), columns.clip(0, cells.shape[1] - 1)]
        return Match(
            alignment, np.count_nonzero(gains == np.float32(SEEN_THROUGH - UNSEEN)) / max(len(scan), 1)
        )

    def peaks(self, scan: Floats, around: Pose, within_m: float, within_rad: float) -> Iterator[Guess]:
        """The pose in the window at which the scan fits best, and any others that are nearly as good."""
        coarseness = math.ceil(within_m / (_MOST_STEPS * PITCH_M))
        pitch_m, (cells, west, south) = coarseness * PITCH_M, self._gains
        if coarseness > 1:
            widened = cv2.dilate(cells, np.ones((coarseness, coarseness), np.uint8))
            cells = np.ascontiguousarray(widened[::coarseness, ::coarseness], np.float32)
        probes = np.ascontiguousarray(scan[:: len(scan) // _PROBES + 1])
        step_rad = pitch_m / max(1.5 * float(np.hypot(probes[:, 0], probes[:, 1]).mean()), 2.0)
        turns, steps = math.ceil(within_rad / step_rad), math.ceil(within_m / pitch_m)
        sums = np.zeros((2 * turns + 1, 2 * steps + 1, 2 * steps + 1), np.float32)
        _correlate(
            (cells, west, south),
            pitch_m,
            probes,
            (*around,),
            step_rad * np.arange(-turns, turns + 1, dtype=float),
            sums,
        )
        least = sums.max() - _RIVAL_LEAD * len(probes)
        for _ in range(_PEAKS):
            turn, row, column = peak = np.unravel_index(sums.argmax(), sums.shape)
            if sums[peak] < least:
                return
            shift = pitch_m * (column - steps), pitch_m * (row - steps), step_rad * (turn - turns)
            yield Guess(Pose(*np.add(around, shift).tolist()), 2 * pitch_m, 4 * step_rad)
            sums[tuple(slice(max(at - _PEAK_STEPS, 0), at + _PEAK_STEPS + 1) for at in peak)] = -np.inf


def _gains(sensors: Floats, surfels: Floats) -> Field:
    """What a surfel scores in each cell, over what it would on unseen floor. The rim is unseen."""
    spots = surfels[:, :2].T.copy()
    corner = spots.min(axis=1, initial=0.0) - 4 * PITCH_M
    columns, rows = ((spots.max(axis=1, initial=0.0) - corner) / PITCH_M + 5).astype(int)
    passes: Field = (np.zeros((rows, columns), np.float32), float(corner[0]), float(corner[1]))
    # Rays are aimed in front of the surface, since a grazing one would run through the wall's own cells.
    add_along(
        passes, PITCH_M, np.hstack([sensors, surfels[:, :2] + 1.5 * PITCH_M * surfels[:, 2:]]), PITCH_M, 1.0
    )
    hit = np.zeros((rows, columns), np.uint8)
    hit[tuple(((spots - corner[:, None]) / PITCH_M + 0.5).astype(int)[::-1])] = 1
    beside = cv2.dilate(hit, np.ones((3, 3), np.uint8))
    half = (ON_SURFACE - UNSEEN) / 2
    table = np.array([0, half, 2 * half, SEEN_THROUGH - UNSEEN, half, 2 * half], np.float32)
    return table.take(hit + beside.view(np.uint8) + 3 * (passes[0] > 0).view(np.uint8)), passes[1], passes[2]
