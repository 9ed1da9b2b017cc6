"""A sensor's place among the static transforms, in the terms of the robot's settings."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from config.geometry import CameraView, Pose
from config.robot import CameraSettings
from drivers.ros2.transforms import Matrix

_STEEPEST_LASER_DEG = 10.0
_OPTICAL_AXES = np.array([(0, 0, 1), (-1, 0, 0), (0, -1, 0)], float)  # in a frame with x forward and z up


class LaserMounting(NamedTuple):
    pose: Pose
    is_upside_down: bool = False
    tilt_deg: float = 0.0

    @property
    def is_level(self) -> bool:
        return self.tilt_deg <= _STEEPEST_LASER_DEG

    @property
    def at(self) -> tuple[float, float, float]:
        """As a robot file has it."""
        return _tidy(self.pose.x), _tidy(self.pose.y), _tidy(math.degrees(self.pose.heading_rad))


class CameraMounting(NamedTuple):
    forward_m: float
    left_m: float
    height_m: float
    pan_deg: float
    tilt_deg: float
    upright: NDArray[np.float64]  # as `Rectifier` takes it


def laser_mounting(matrix: Matrix) -> LaserMounting:
    pose = Pose(float(matrix[0, 3]), float(matrix[1, 3]), math.atan2(matrix[1, 0], matrix[0, 0]))
    return LaserMounting(pose, bool(matrix[2, 2] < 0), math.degrees(math.acos(min(abs(matrix[2, 2]), 1.0))))


def camera_mounting(matrix: Matrix) -> CameraMounting:
    axes = matrix[:3, :3]
    # Images should name an optical frame, whose z is the line of sight. Simulators often name the body's.
    if axes[2, 2] > math.sin(math.radians(40)) or (axes[0, 0] > 0.9 and axes[2, 2] < -0.9):
        axes = axes @ _OPTICAL_AXES
    forward, left, up = axes[:, 2]
    pan_rad, tilt_rad = math.atan2(left, forward), math.atan2(up, math.hypot(forward, left))
    level_axes = np.array(CameraView(CameraSettings(), pan_rad, tilt_rad).axes)
    x, y, z, pan_deg, tilt_deg = map(_tidy, (*matrix[:3, 3], math.degrees(pan_rad), math.degrees(tilt_rad)))
    return CameraMounting(x, y, z, pan_deg, tilt_deg, level_axes @ axes)


def _tidy(value: float) -> float:
    return round(float(value), 4) + 0.0  # adding 0 drops the sign of -0
