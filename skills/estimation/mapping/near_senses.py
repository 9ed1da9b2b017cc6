"""Echoes and camera frames as beams, so that they can be mapped as a laser's are.

The two make up for each other. A sonar says how far a wall is, and not where it ends. The camera shows where
it ends, and not how far it is: what it takes for the wall's foot is often the top of the skirting board.
"""

import math
from collections import deque
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from config.geometry import FRAME_WIDTH, Pose
from config.kernels import Series
from skills.estimation.mapping.evidence import NO_BEAMS, Beams, beams_from
from skills.estimation.mapping.wall_filter import face_of
from skills.grids.cells import CELL_M, Field
from skills.grids.floor_view import FloorView

HEARD_M, SQUARE_RAD = 2.5, math.radians(14)  # a smooth wall mirrors a ping that meets it less squarely
CLEARED_M = 1.2  # further on, a ping may have glanced off a wall that runs beside it
TILT_PER_M = 0.12  # what an error of the tilt may take from the inverse of a range
PATCH_M = np.array([-CELL_M, 0.0, CELL_M])  # an echo stands for this much of a wall
# How far the camera maps a face that the sonar has heard, and one that it has not.
SEEN_M, UNHEARD_M = 2.5, 1.3
LEAST_EXAGGERATION, MOST_EXAGGERATION = 0.75, 2.6  # the range that a face seems to have, over the true one
REMEMBERED_FACES = 90
FOOTLESS_M = 6.0  # floor that seems to run further than this may be a wall of its colour
STRAIGHT_PX, FEWEST_COLUMNS, FEWEST_HEARD = 1.3, 5, 3
ASKEW_RAD, ON_LINE_M = math.radians(25), 0.08
_COLUMNS = np.arange(1, FRAME_WIDTH, 3)
_ACROSS_CONE = np.linspace(-0.8, 0.8, 5)
_STEPS_M = np.arange(4 * CELL_M, SEEN_M, CELL_M / 1.5)
Spots = NDArray[np.complex128]


def beams_of_echo(sonar: Pose, range_m: float, walls_rad: float, half_cone_rad: float) -> Beams | None:
    """Only a sonar that is nearly square to the building's walls says where in its cone the echo was."""
    face = face_of(Pose(0.0, 0.0, sonar.heading_rad - walls_rad), min(range_m, HEARD_M), half_cone_rad)
    if abs(face.off_axis_rad) > SQUARE_RAD:
        return None
    start, normal = complex(sonar.x, sonar.y), np.exp(1j * (sonar.heading_rad - face.off_axis_rad))
    cone = np.exp(1j * (sonar.heading_rad + half_cone_rad * _ACROSS_CONE))
    clear = beams_from(start, start + cone * min(max(0.95 * face.offset_m - CELL_M, 0.0), CLEARED_M))
    ends = start + normal * (face.offset_m + 1j * (face.along_m + PATCH_M))
    return Beams(beams_from(ends, ends) if range_m < HEARD_M else NO_BEAMS, clear)


class FrameReader:
    """It learns how much further off than they are the walls of this building seem."""

    def __init__(self, heard: Field) -> None:
        """`heard` is 1 where the sonar has found something."""
        self._heard = heard
        self._exaggerations = deque([MOST_EXAGGERATION] * REMEMBERED_FACES, REMEMBERED_FACES)

    def beams(self, floor: FloorView, walls_rad: float, may_guess: bool) -> Beams:
        """They end at what is taller than the lens. If it may guess, also at near faces that did not echo."""
        lens, rows = complex(*floor.lens), floor.tall_to_row[_COLUMNS]
        feet = _from_lens(floor, rows)
        seeming_m, directions = np.abs(feet), feet / np.abs(feet)
        heard_m = _ranges_to(self._heard, lens, directions)
        ranges_m = self._ranges_to_faces(rows, feet, heard_m, walls_rad)
        shows_foot = rows < floor.hidden_from_row[_COLUMNS] - 3
        is_sure = shows_foot & (ranges_m < SEEN_M)
        is_guessed = may_guess & shows_foot & ~is_sure & (seeming_m < np.minimum(heard_m, UNHEARD_M))
        sure = beams_from(lens, lens + directions[is_sure] * ranges_m[is_sure])
        guessed = beams_from(lens + feet[is_guessed], lens + feet[is_guessed])  # they show no floor
        bare_m = np.abs(_from_lens(floor, np.maximum(rows, floor.doubtful_to_row[_COLUMNS])))
        bare_m /= self._greatest_exaggeration()
        bare = directions * np.minimum(1 / (1 / bare_m + TILT_PER_M), SEEN_M)
        return Beams(
            np.vstack([sure, guessed]), beams_from(lens, lens + bare[~is_sure & (bare_m < FOOTLESS_M)])
        )

    def _ranges_to_faces(self, rows: Series, feet: Spots, heard_m: Series, walls_rad: float) -> Series:
        ranges_m = np.full(len(rows), np.inf)
        corners = cv2.approxPolyDP(np.column_stack([_COLUMNS, rows]).astype(np.float32), STRAIGHT_PX, False)
        for first, last in pairwise(np.searchsorted(_COLUMNS, corners[:, 0, 0]).tolist()):
            face = slice(first, last + 1)
            found = (
                _ranges_to_face(feet[face], heard_m[face], walls_rad)
                if last - first >= FEWEST_COLUMNS
                else None
            )
            if found is not None:
                ranges_m[face] = found
                self._exaggerations.append(float(np.abs(feet[face]).min() / found.min()))
        return ranges_m

    def _greatest_exaggeration(self) -> float:
        """It leaves out a few freaks, and adds a margin."""
        return min(1.2 * max(sorted(self._exaggerations)[-REMEMBERED_FACES // 15], 1), MOST_EXAGGERATION)


def _from_lens(floor: FloorView, rows: Series) -> Spots:
    """The floor at these rows of the chosen columns. At the horizon and above, it is far away."""
    x, y, depth = floor.to_floor @ np.array([_COLUMNS + 0.5, rows, np.ones(len(_COLUMNS))])
    return np.asarray((x + 1j * y - complex(*floor.lens) * depth) / np.maximum(depth, 1e-6))


def _ranges_to(marks: Field, start: complex, directions: Spots) -> Series:
    cells, west, south = marks
    steps = (start - complex(west, south) + directions[:, None] * _STEPS_M) / CELL_M + (0.5 + 0.5j)
    met = cells.take(steps.imag.astype(int) * len(cells[0]) + steps.real.astype(int), mode="clip") > 0
    return np.where(met.any(axis=1), _STEPS_M[met.argmax(axis=1)] + CELL_M / 2, np.inf)


def _ranges_to_face(feet: Spots, heard_m: Series, walls_rad: float) -> Series | None:
    """Moves a straight piece of the floor line onto the face that the sonar heard in part of it."""
    seeming_m = np.abs(feet)
    askew = np.angle((feet[-1] - feet[0]) * np.exp(-1j * walls_rad))
    quarters = round(askew / (math.pi / 2))
    if abs(askew - quarters * math.pi / 2) > ASKEW_RAD:
        return None
    facing = np.abs((feet / seeming_m * np.exp(-1j * (walls_rad + quarters * math.pi / 2))).imag) + 1e-6
    is_plausible = (seeming_m < 1.25 * MOST_EXAGGERATION * heard_m) & (
        seeming_m > LEAST_EXAGGERATION * heard_m
    )
    depths_m = (heard_m * facing)[is_plausible]
    if len(depths_m) < FEWEST_HEARD:
        return None
    depth_m = np.sort(depths_m)[len(depths_m) // 2]
    agreeing = np.count_nonzero(np.abs(depths_m - depth_m) < ON_LINE_M)
    return np.asarray(depth_m / facing) if agreeing >= max(FEWEST_HEARD, len(depths_m) / 2) else None
