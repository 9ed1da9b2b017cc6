"""Poses on the floor, and the pinhole camera that looks at it. Metres and radians throughout."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from config.robot import CameraSettings

FRAME_WIDTH, FRAME_HEIGHT = 160, 120
COVERAGE_CELL_M = 0.2  # the floor is searched, and shown as searched, in squares of this size
Point = tuple[float, float]
PlainPose = tuple[float, float, float]  # a `Pose` as kernels take it
Vector = tuple[float, float, float]
_new_tuple = tuple.__new__  # twice as quick as a named tuple's own constructor


def wrap_angle(angle_rad: float) -> float:
    return (angle_rad + math.pi) % math.tau - math.pi


class Pose(NamedTuple):
    """A frame whose x axis points along `heading_rad`, counter-clockwise from east."""

    x: float
    y: float
    heading_rad: float

    def to_world(self, forward_m: float, left_m: float) -> Point:
        x, y, heading_rad = self
        cos, sin = math.cos(heading_rad), math.sin(heading_rad)
        return x + cos * forward_m - sin * left_m, y + sin * forward_m + cos * left_m

    def to_local(self, x: float, y: float) -> Point:
        own_x, own_y, heading_rad = self
        cos, sin, east, north = math.cos(heading_rad), math.sin(heading_rad), x - own_x, y - own_y
        return cos * east + sin * north, cos * north - sin * east

    def compose(self, step: Pose) -> Pose:
        """Where `step`, given in this frame, ends."""
        x, y = self.to_world(step[0], step[1])
        return _new_tuple(Pose, (x, y, wrap_angle(self[2] + step[2])))

    def step_to(self, other: Pose) -> Pose:
        """`other`, seen from this frame."""
        x, y = self.to_local(other[0], other[1])
        return _new_tuple(Pose, (x, y, wrap_angle(other[2] - self[2])))


@dataclass(frozen=True)
class CameraView:
    """The camera at one pan (positive left) and tilt (positive up), in the robot's frame.

    Pixel coordinates are continuous, from the top-left corner of a 160x120 frame.
    """

    camera: CameraSettings
    pan_rad: float = 0.0
    tilt_rad: float = 0.0

    @cached_property
    def focal_px(self) -> Point:
        return (
            FRAME_WIDTH / 2 / math.tan(math.radians(self.camera.horizontal_fov_deg) / 2),
            FRAME_HEIGHT / 2 / math.tan(math.radians(self.camera.vertical_fov_deg) / 2),
        )

    @cached_property
    def axes(self) -> tuple[Vector, Vector, Vector]:
        """The image's right and down, and the optical axis, as (forward, left, up) vectors."""
        tilt_rad = self.tilt_rad + math.radians(self.camera.tilt_offset_deg)
        pan_rad = self.pan_rad + math.radians(self.camera.pan_offset_deg)
        cos_pan, sin_pan = math.cos(pan_rad), math.sin(pan_rad)
        cos_tilt, sin_tilt = math.cos(tilt_rad), math.sin(tilt_rad)
        return (
            (sin_pan, -cos_pan, 0.0),
            (cos_pan * sin_tilt, sin_pan * sin_tilt, -cos_tilt),
            (cos_pan * cos_tilt, sin_pan * cos_tilt, sin_tilt),
        )

    def floor_point(self, column: float, row: float) -> Point | None:
        """The (forward, left) spot of floor behind a pixel; None at or above the horizon."""
        across = (column - FRAME_WIDTH / 2) / self.focal_px[0]
        below = (row - FRAME_HEIGHT / 2) / self.focal_px[1]
        right, down, ahead = self.axes
        if (up := below * down[2] + ahead[2]) > -1e-6:
            return None
        forward = across * right[0] + below * down[0] + ahead[0]
        left = across * right[1] + below * down[1] + ahead[1]
        reach = self.camera.lens_height_m / -up
        return self.camera.lens_forward_m + reach * forward, reach * left

    def pixel(self, forward_m: float, left_m: float, up_m: float = 0.0) -> Point | None:
        """The (column, row) of a point, perhaps outside the frame; None behind the lens."""
        x, z = forward_m - self.camera.lens_forward_m, up_m - self.camera.lens_height_m
        right, down, ahead = self.axes
        depth = x * ahead[0] + left_m * ahead[1] + z * ahead[2]
        if depth < 1e-6:
            return None
        across_px, down_px = self.focal_px
        return (
            FRAME_WIDTH / 2 + across_px * (x * right[0] + left_m * right[1]) / depth,
            FRAME_HEIGHT / 2 + down_px * (x * down[0] + left_m * down[1] + z * down[2]) / depth,
        )

    def pixel_m(self, forward_m: float, left_m: float) -> float:
        """How much one pixel spans at a spot on the floor."""
        ahead, camera = self.axes[2], self.camera
        depth_m = (
            (forward_m - camera.lens_forward_m) * ahead[0]
            + left_m * ahead[1]
            - camera.lens_height_m * ahead[2]
        )
        return depth_m / self.focal_px[1]
