"""The map that a robot is making: all that it has sensed, drawn from where it now thinks that it was."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from config.geometry import Pose
from config.kernels import Floats
from skills.estimation.mapping.corners import completed, faces_among
from skills.estimation.mapping.echoes import PATCH_M
from skills.estimation.mapping.evidence import Beams, Cells, Evidence, Occupancy, occupancy_along
from skills.estimation.mapping.localisers import MappingLocaliser
from skills.estimation.mapping.slam import Fix
from skills.grids.cells import CELL_M, Field, Window, centre_of, slices, window_round
from skills.grids.field import CAP_M

# The camera's beams are filed twice: as evidence of faces, and, cut short at mapped ones, of floor.
LASER, SONAR, CAMERA, SHOWN = SENSES = range(4)
CHECKED, REDRAWN = 12, 6  # readings in a cycle
SHIFTED_M, LEVER_M = 0.03, 3.0  # a reading is drawn again once what is so far from it has moved so much
CAMERA_WEIGHT = 0.35  # of a line of sight, in echoes
OVERSHOOT_M = 0.25  # the end of a line of sight may be this far out, so that it erases no thin wall
COMPANY_CELLS = 9
_CRACK = np.ones((3, 3), np.uint8)


@dataclass
class _Reading:
    fix: Fix
    drawn_at: Pose
    beams: list[Beams]  # for each sense, in the frame of the fix


class Chart:
    def __init__(self, like: Field, localiser: MappingLocaliser) -> None:
        self._grid, self._localiser = like, localiser
        self._evidence = [Evidence(like[0].shape, like[1:]) for _ in SENSES]
        self._evidence[CAMERA].before_end_m = OVERSHOOT_M
        self._readings: list[_Reading] = []
        self._next_checked = 0
        self.way: Floats = np.array([localiser.home[:2]])  # home, and then the spot of each reading
        self.window: Window = window_round(like, CELL_M, *localiser.home[:2], 3 * CAP_M)  # all that is drawn

    def add(self, fix: Fix, beams: list[Beams]) -> None:
        self._readings.append(_Reading(fix, self._localiser.pose_of(fix), beams))
        self.way = np.vstack([self.way, self._readings[-1].drawn_at[:2]])
        self._draw(self._readings[-1], 1.0)

    def correct(self, checked: int = CHECKED, redrawn: int = REDRAWN) -> None:
        """Moves some of the readings whose poses have been corrected."""
        for _ in range(min(checked, len(self._readings))):
            self._next_checked = (self._next_checked + 1) % len(self._readings)
            reading = self._readings[self._next_checked]
            pose = self._localiser.pose_of(reading.fix)
            x, y, turn_rad = reading.drawn_at.step_to(pose)
            if math.hypot(x, y, LEVER_M * turn_rad) > SHIFTED_M:
                self._draw(reading, -1.0)
                reading.drawn_at, self.way[1 + self._next_checked] = pose, pose[:2]
                self._draw(reading, 1.0)
                if not (redrawn := redrawn - 1):
                    return

    def finish(self) -> None:
        self.correct(len(self._readings), len(self._readings))

    def scanned(self) -> Cells:
        """The cells of `window` that the laser shows to be solid."""
        return self._evidence[LASER].solid(slices(self.window))

    def heard(self) -> NDArray[np.float32]:
        """How much more often each cell echoed than pings went through it, but for lone echoes: phantoms."""
        sonar, cells = self._evidence[SONAR], slices(self.window)
        echoes = np.maximum(sonar.hits[0][cells] - sonar.passes[0][cells], 0)
        around = cv2.boxFilter(echoes, -1, (COMPANY_CELLS, COMPANY_CELLS), normalize=False)
        return np.asarray(echoes * (around > len(PATCH_M)))

    def occupancy(self, has_camera: bool) -> Occupancy:
        """Of `window`. Floor is what a beam has surely crossed, and the cracks between such beams."""
        (laser, sonar, camera, shown), cells = self._evidence, slices(self.window)
        hits = sonar.hits[0][cells] + CAMERA_WEIGHT * camera.hits[0][cells]
        passes = sonar.passes[0][cells] + CAMERA_WEIGHT * camera.passes[0][cells]
        sensed = faces_among(hits, passes)
        solid = completed(sensed, self._localiser.walls_rad or 0.0) | self.scanned()
        origin = centre_of(self._grid, CELL_M, self.window[0], self.window[2])
        # A ping that glances off a wall seems to have gone through it, so the camera is the better judge.
        passed = laser.passes[0][cells] + (shown if has_camera else sonar).passes[0][cells] > 0
        crossed = cv2.morphologyEx((passed | solid).view(np.uint8), cv2.MORPH_CLOSE, _CRACK)
        return occupancy_along(self.way, solid, crossed > 0, origin)

    def _draw(self, reading: _Reading, amount: float) -> None:
        placed = [beams.placed(reading.drawn_at) for beams in reading.beams]
        for evidence, beams in zip(self._evidence, placed, strict=True):
            evidence.add(beams, amount)
        ends = np.vstack([reading.drawn_at[:2], *(part[:, 2:] for beams in placed for part in beams)])
        corners = [
            window_round(self._grid, CELL_M, x, y, 2 * CAP_M) for x, y in (ends.min(axis=0), ends.max(axis=0))
        ]
        first_rows, end_rows, first_columns, end_columns = zip(self.window, *corners, strict=True)
        self.window = min(first_rows), max(end_rows), min(first_columns), max(end_columns)
