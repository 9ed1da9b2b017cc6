"""Finds the camera's tilt and height from how fast the floor's grain flows past, which needs no map.

Far walls show the horizon well, but say little about the ranges at which the robot meets things.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView, Pose
from config.kernels import Floats, Grid, Series, typed_kernel
from config.robot import CameraSettings
from models.images import Image
from skills.grids.floor_view import FloorView
from skills.world.camera import Picture

LEAST_STEP_M, MOST_STEP_M, MOST_TURN_RAD = 0.05, 0.25, 0.3
FURTHEST_M, FEWEST_SPOTS = 1.4, 6
WINDOW_PX, INSET_PX = (21, 11), 7
FAINTEST_GRAIN = 4e-4  # as OpenCV measures it
NOISE_PX, SLIP_SHARE = 0.25, 0.04
_SPOTS = np.array(
    [(column, row) for row in range(20, FRAME_HEIGHT - INSET_PX, 9) for column in range(24, FRAME_WIDTH, 28)],
    np.float32,
)
_FROM_MIDDLES = np.array([(1, 0, 0.5), (0, 1, 0.5), (0, 0, 1)])  # OpenCV counts from a pixel's middle


@typed_kernel
def _vote(spots: Floats, heights_m: Series, tilts_rad: Series, focal_px: float, votes: Grid) -> None:
    """Each spot is its dip below level before and after, and how far the lens has neared it."""
    for spot in range(len(spots)):
        before_rad, after_rad, neared_m = spots[spot, 0], spots[spot, 1], spots[spot, 2]
        noise_rad = NOISE_PX / focal_px + SLIP_SHARE * abs(after_rad - before_rad)
        for tilt in range(len(tilts_rad)):
            before, after = math.tan(before_rad - tilts_rad[tilt]), math.tan(after_rad - tilts_rad[tilt])
            for height in range(len(heights_m)):
                expected = before / max(1 - before * neared_m / heights_m[height], 0.1)
                miss = (expected - after) / (1 + after * after) / noise_rad
                votes[height, tilt] += 1 / (1 + miss * miss) / len(spots)


class FloorFlow:
    """`heights_m` and `tilts_rad` are the corrections that it weighs."""

    def __init__(self, camera: CameraSettings, heights_m: Series, tilts_rad: Series) -> None:
        self._camera, self._heights_m, self._tilts_rad = camera, camera.lens_height_m + heights_m, tilts_rad
        self._last: Picture | None = None
        self.votes = np.zeros((len(heights_m), len(tilts_rad)), np.float32)  # each pair of frames has one

    def see(self, picture: Picture, may_work: bool) -> bool:
        """Call it with every picture. Returns whether this one and the last have voted."""
        last, self._last = self._last, picture
        if not (may_work and last and last.floor and picture.floor):
            return False
        lenses, tilt_rad = (_lens_pose(last), _lens_pose(picture)), picture.view.tilt_rad
        step = lenses[0].step_to(lenses[1])
        is_onward = LEAST_STEP_M < step.x < MOST_STEP_M and abs(step.heading_rad) < MOST_TURN_RAD
        if not is_onward or last.view.tilt_rad != tilt_rad:
            return False
        on_floor = cv2.perspectiveTransform(_SPOTS[None], picture.floor.to_floor)[0]
        was_m, now_m = ((on_floor - lens[:2]) @ (math.cos(lens[2]), math.sin(lens[2])) for lens in lenses)
        rows = np.flatnonzero(_is_bare(picture.floor, _SPOTS) & (now_m > 0) & (now_m < FURTHEST_M))
        if len(rows) < FEWEST_SPOTS:
            return False
        expected = last.floor.homography @ picture.floor.to_floor
        origins, is_found = _trace_back(picture.image, last.image, expected, _SPOTS[rows])
        is_found &= _is_bare(last.floor, origins)
        if np.count_nonzero(is_found) < FEWEST_SPOTS:
            return False
        focal_px = CameraView(self._camera).focal_px[1]
        below_px = np.column_stack([origins[:, 1], _SPOTS[rows, 1]]) - FRAME_HEIGHT / 2
        dips_rad = np.arctan(below_px / focal_px) - tilt_rad - math.radians(self._camera.tilt_offset_deg)
        spots = np.column_stack([dips_rad, (was_m - now_m)[rows]])[is_found]
        _vote(spots, self._heights_m, self._tilts_rad, focal_px, self.votes)
        return True


def _trace_back(
    image: Image, earlier: Image, expected: Floats, spots: Grid
) -> tuple[Grid, NDArray[np.bool_]]:
    """Where the spots were, and whether each was found. The floor grows quickly, so it is warped first."""
    grey, earlier_grey = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (image, earlier))
    warp = np.linalg.solve(_FROM_MIDDLES, expected @ _FROM_MIDDLES)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpPerspective(earlier_grey, warp, grey.shape[::-1], None, flags, cv2.BORDER_REPLICATE)
    floor = slice(int(spots[0, 1]), None)
    warped = cv2.convertScaleAbs(warped, alpha=cv2.mean(grey[floor])[0] / max(cv2.mean(warped[floor])[0], 1))
    found, is_found, _ = cv2.calcOpticalFlowPyrLK(
        grey, warped, spots - 0.5, spots.copy(), winSize=WINDOW_PX, maxLevel=1, minEigThreshold=FAINTEST_GRAIN
    )
    origins = cv2.perspectiveTransform(found[None] + 0.5, expected)[0]
    return np.asarray(origins, np.float32), is_found.ravel() > 0


def _is_bare(floor: FloorView, pixels: Grid) -> NDArray[np.bool_]:
    columns, rows = pixels.T
    within = columns.clip(0, FRAME_WIDTH - 1).astype(int)
    is_inside = (columns > INSET_PX) & (columns < FRAME_WIDTH - INSET_PX)
    is_below = rows > floor.clear_from_row[within] + INSET_PX
    return np.asarray(is_inside & is_below & (rows < floor.hidden_from_row[within] - INSET_PX))


def _lens_pose(picture: Picture) -> Pose:
    pan_rad = picture.view.pan_rad + math.radians(picture.view.camera.pan_offset_deg)
    return Pose(*picture.lens, picture.pose.heading_rad + pan_rad)
