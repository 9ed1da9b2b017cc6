"""Echoes and camera frames as beams, so that they can be mapped as a laser's are."""

import math

import numpy as np

from config.geometry import FRAME_WIDTH, Pose
from config.kernels import Floats, Series
from skills.estimation.mapping.evidence import Beams
from skills.estimation.mapping.wall_filter import face_of
from skills.grids.floor_view import FloorView

HEARD_M, SQUARE_RAD = 2.5, math.radians(28)
PATCH_M = np.array([-0.1, -0.05, 0.0, 0.05, 0.1])  # an echo stands for this much of a wall
SEEN_M, BEFORE_FOOT = 2.0, 0.85  # floor is taken to be bare for this share of the way to a thing's foot
_COLUMNS = np.arange(2, FRAME_WIDTH, 4)
Offsets = np.typing.NDArray[np.complex128]
NO_BEAMS = np.empty((0, 4))


def beams_of_echo(sonar: Pose, range_m: float, walls_rad: float, half_cone_rad: float) -> Floats:
    """Only a sonar that is nearly square to the building's walls says where in its cone the echo was."""
    face = face_of(Pose(0.0, 0.0, sonar.heading_rad - walls_rad), range_m, half_cone_rad)
    if range_m > HEARD_M or abs(face.off_axis_rad) > SQUARE_RAD:
        return NO_BEAMS
    start, normal = complex(sonar.x, sonar.y), np.exp(1j * (sonar.heading_rad - face.off_axis_rad))
    ends = start + normal * (face.offset_m + 1j * (face.along_m + PATCH_M))
    return np.column_stack([np.full_like(ends, start), ends]).view(float)


def beams_of_frame(floor: FloorView) -> Beams:
    """They end at the feet of what is taller than the lens. Litter is too low to be mapped."""
    lens = complex(*floor.lens)

    def from_lens(rows: Series) -> Offsets:
        x, y, depth = floor.to_floor @ np.array([_COLUMNS + 0.5, rows[_COLUMNS], np.ones(len(_COLUMNS))])
        return np.asarray((x + 1j * y - lens * depth) / np.maximum(depth, 1e-6))

    def beams(offsets: Offsets) -> Floats:
        return np.column_stack([np.full_like(offsets, lens), lens + offsets]).view(float)

    feet, bare = (
        from_lens(floor.tall_to_row),
        from_lens(np.maximum(floor.clear_from_row, floor.doubtful_to_row)),
    )
    shows_foot = (np.abs(feet) < SEEN_M) & (floor.tall_to_row < floor.hidden_from_row - 3)[_COLUMNS]
    bare = bare[~shows_foot]
    return Beams(beams(feet[shows_foot]), beams(bare * np.minimum(BEFORE_FOOT, SEEN_M / np.abs(bare))))
