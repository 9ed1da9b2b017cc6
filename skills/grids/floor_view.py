"""Which floor one camera frame shows, in the map's frame."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView, Point, Pose
from config.kernels import Floats, Series, typed_kernel

NOWHERE = -1e6
THING_M = 0.12  # from the middle of a small thing to where it seems to begin
Viewpoint = tuple[Point, Floats, Floats]  # the first three fields of a `FloorView`
PlainView = tuple[Point, Floats, Floats, Series, Series]  # a `FloorView` as kernels take it


class FloorView(NamedTuple):
    lens: Point
    homography: Floats  # from x, y, 1 on the floor to column, row, 1, times depth
    to_floor: Floats  # its inverse
    clear_from_row: Series  # in each column, bare floor shows from this row down ...
    hidden_from_row: Series  # ... to this one, where the frame ends or the gripper and its load begin
    doubtful_to_row: Series  # above this row, a thing may have passed for floor
    tall_to_row: Series  # the foot of the nearest thing that is too tall to be litter
    is_blurred: bool = False  # the camera was turning, which may smear a thin thing away

    @property
    def plain(self) -> PlainView:
        return self[:5]

    def shows(self, x: float, y: float, inset_px: float) -> bool:
        """Whether a spot lies this far inside the usable frame, with nothing well in front of it."""
        column, row = project(self.homography, x, y)
        if (
            not inset_px <= column < FRAME_WIDTH - inset_px
            or row > self.hidden_from_row[int(column)] - inset_px
        ):
            return False
        first_thing = project(self.to_floor, column, self.clear_from_row[int(column)])
        return math.dist(self.lens, first_thing) > 0.93 * math.dist(self.lens, (x, y)) - 0.08

    def stop_at(self, first_column: float, last_column: float, row: float) -> None:
        """Something stands in these columns, with its foot in this row."""
        span = self.clear_from_row[max(int(first_column), 0) : max(int(last_column) + 1, 0)]
        np.maximum(span, row, out=span)

    def has_thing_at(self, x: float, y: float) -> bool:
        """Whether the bare floor ends at about this spot."""
        column = project(self.homography, x, y)[0]
        if not 0 <= column < FRAME_WIDTH:
            return False
        row = self.clear_from_row[max(int(column) - 4, 0) : int(column) + 5].max()
        return math.dist(project(self.to_floor, column, row), (x, y)) < THING_M


def floor_homography(pose: Pose, view: CameraView) -> Floats:
    right, down, ahead = view.axes
    focal_x, focal_y = view.focal_px
    origin_forward_m, origin_left_m = pose.to_local(0, 0)
    east, north = Pose(0, 0, pose.heading_rad).to_local(1, 0), Pose(0, 0, pose.heading_rad).to_local(0, 1)
    from_lens = [
        (east[0], north[0], origin_forward_m - view.camera.lens_forward_m),
        (east[1], north[1], origin_left_m),
        (0, 0, -view.camera.lens_height_m),
    ]
    intrinsics = np.array([(focal_x, 0, FRAME_WIDTH / 2), (0, focal_y, FRAME_HEIGHT / 2), (0, 0, 1)])
    homography: Floats = intrinsics @ np.array((right, down, ahead)) @ np.array(from_lens)
    return homography


def floor_projections(pose: Pose, view: CameraView) -> tuple[Floats, Floats]:
    """From the floor to the frame, and back."""
    homography = floor_homography(pose, view)
    return homography, np.asarray(cv2.invert(homography)[1], float)


@typed_kernel
def project(homography: Floats, first: float, second: float) -> Point:
    """Maps a point by a homography. What is behind the lens, or above the horizon, lands far away."""
    depth = homography[2, 0] * first + homography[2, 1] * second + homography[2, 2]
    if depth < 1e-6:
        return NOWHERE, NOWHERE
    return (
        (homography[0, 0] * first + homography[0, 1] * second + homography[0, 2]) / depth,
        (homography[1, 0] * first + homography[1, 1] * second + homography[1, 2]) / depth,
    )
