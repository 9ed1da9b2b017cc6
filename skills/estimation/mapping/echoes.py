"""Sonar echoes as beams, so that they can be mapped as a laser's are."""

import numpy as np

from config.geometry import Pose
from skills.estimation.mapping.evidence import NO_BEAMS, Beams, beams_from
from skills.estimation.mapping.wall_filter import SQUARE_RAD, face_of
from skills.grids.cells import CELL_M

HEARD_M = 3.0
CLEARED_M = 1.2  # further on, a ping may have glanced off a wall that runs beside it
PATCH_M = np.array([-CELL_M, 0.0, CELL_M])  # an echo stands for this much of a wall
_ACROSS_CONE = np.linspace(-0.8, 0.8, 5)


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
