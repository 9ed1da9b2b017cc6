"""The floor that the robot covers with its paddles open."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from config.floor_map import sides
from config.geometry import Point, Pose
from config.occupancy import distances_to_segments
from config.robot import RobotSettings

_SPACING_M = 0.01


class Footprint:
    def __init__(self, robot: RobotSettings) -> None:
        body, gripper = robot.body, robot.gripper
        half_m, paddle_m = body.width_m / 2, gripper.opening_m / 2 + gripper.paddle_thickness_m
        left = [
            (gripper.tip_m, paddle_m),
            (body.front_m, paddle_m),
            (body.front_m, half_m),
            (-body.rear_m, half_m),
        ]
        self.corners: list[Point] = left + [(x, -y) for x, y in reversed(left)]  # counter-clockwise
        self._boxes = ((-body.rear_m, body.front_m, half_m), (0.0, gripper.tip_m, paddle_m))
        ends = np.reshape(sides(self.corners), (-1, 2, 2))
        self._rim = np.concatenate(
            [np.linspace(a, b, int(np.hypot(*b - a) / _SPACING_M) + 2) for a, b in ends]
        )
        self.radius_m = float(np.hypot(*self._rim.T).max())

    def distance_m(self, forward_m: ArrayLike, left_m: ArrayLike) -> NDArray[np.float64]:
        """To points in the robot's frame; 0 for those under it."""
        gaps = [
            np.hypot(np.clip(forward_m, rear, front) - forward_m, np.maximum(np.abs(left_m) - half, 0))
            for rear, front, half in self._boxes
        ]
        return np.asarray(np.minimum(*gaps), np.float64)

    def clearance_m(self, pose: Pose, segments: NDArray[np.float64], at_most_m: float) -> float:
        """From the robot at `pose` to the nearest of [segment, (x1, y1, x2, y2)], to half a centimetre."""
        near = segments[distances_to_segments(pose[:2], segments)[0] < self.radius_m + at_most_m]
        turn, origin = np.exp(-1j * pose.heading_rad), complex(pose.x, pose.y)
        local = ((near.view(complex) - origin) * turn).view(float)
        to_rim = distances_to_segments(self._rim, local).min(initial=at_most_m)
        return float(self.distance_m(local[:, 0], local[:, 1]).min(initial=to_rim))
