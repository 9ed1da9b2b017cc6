"""Decodes frames, finds the bare floor in them, and writes `World.camera`."""

import math
from itertools import pairwise

import cv2
import numpy as np

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView, Pose, wrap_angle
from config.kernels import Series
from drivers.base import Exposure
from drivers.jpeg import decode_jpeg
from drivers.state import ORIGIN, CameraMoment
from models.boxes import Box
from models.images import Image
from skills.estimation.blur import SHUTTER_S, Blur
from skills.estimation.calibration.calibrator import Calibrator
from skills.estimation.colours import GLARE_LEVEL
from skills.estimation.floor_line import FloorLine
from skills.grids.floor_view import floor_projections
from skills.world.body import CARRY_HEIGHT_M, PADDLE_TOP_M
from skills.world.camera import Blindness, Picture
from skills.world.litter import USUAL_HEIGHT_M, Silhouette
from skills.world.world import SILENT_S, World

DARK_LEVEL, LIT_LEVEL = 24, 30  # of 255: the light is too poor below the first, until it passes the second
GLANCE_S = 0.3  # a frame may be skipped only this soon after one that was examined
_COLUMNS = np.arange(FRAME_WIDTH) + 0.5


class CameraFeed:
    def __init__(self, world: World) -> None:
        self._world, self.calibrator = world, Calibrator(world)
        self._floor_line, self._blur = FloorLine(world.plan.solid), Blur()
        self.is_watched = False  # a skill has read the newest picture, and so wants the next
        self._last: Exposure | None = None
        self._last_moment = CameraMoment(ORIGIN, 0.0, 0.0, head_settled=False)
        self._bad_light: Blindness | None = None
        self._arrived_s = self._examined_s = 0.0

    def update(self, may_skip_frame: bool) -> None:
        world, camera = self._world, self._world.camera
        now_s, exposure, camera.is_new = world.observation.time_s, world.observation.exposure, False
        if not world.state.connected:
            self._arrived_s = now_s - camera.silent_s  # frames are of no use without the odometry
        elif exposure and not self._is_frozen(exposure, moment := self._moment(exposure)):
            self._arrived_s, self._last, self._last_moment = now_s, exposure, moment
            if not (may_skip_frame and not self.is_watched and now_s - self._examined_s < GLANCE_S):
                camera.picture, camera.is_new, self._examined_s = self._examine(exposure, moment), True, now_s
                self.is_watched = False
                if not self._bad_light:
                    self.calibrator.learn(camera.picture, exposure, moment.odometry)
        camera.silent_s = now_s - self._arrived_s
        is_silent = camera.silent_s > max(SILENT_S, 2.5 / world.settings.camera.frame_rate_hz)
        camera.blindness = "camera-lost" if is_silent and camera.is_fitted else self._fault

    @property
    def _fault(self) -> Blindness | None:
        return self._bad_light or ("head-stuck" if self.calibrator.is_head_stuck else None)

    def _is_frozen(self, exposure: Exposure, moment: CameraMoment) -> bool:
        """A camera that has lost its signal may go on sending its last picture, however it is moved."""
        return (
            self._last is not None
            and exposure.jpeg == self._last.jpeg
            and (exposure.time_s == self._last.time_s or moment[:3] != self._last_moment[:3])
        )

    def _exposed_s(self, exposure: Exposure) -> float:
        untold_s = self._world.camera.calibration.settings.latency_s - self._world.settings.camera.latency_s
        return exposure.time_s - untold_s

    def _moment(self, exposure: Exposure, later_s: float = 0.0) -> CameraMoment:
        head_speed = self._world.camera.calibration.head_speed
        return exposure.history.moment(self._exposed_s(exposure) + later_s, head_speed)

    def _timing_error_rad(self, exposure: Exposure, moment: CameraMoment) -> float:
        error_s = self._world.camera.calibration.latency_error_s
        others = [self._moment(exposure, each) for each in (-error_s, error_s) if each]
        return max((abs(wrap_angle(each.bearing_rad - moment.bearing_rad)) for each in others), default=0.0)

    def _examine(self, exposure: Exposure, moment: CameraMoment) -> Picture:
        world = self._world
        pose = world.pose.compose(world.state.odometry.step_to(moment.odometry))
        view = CameraView(world.camera.calibration.settings, moment.pan_rad, moment.tilt_rad)
        is_steady = moment.head_settled and abs(world.state.turn_rad_s) < 0.3
        image, hidden = decode_jpeg(exposure.jpeg), _hidden_from_row(world, view)
        exposed_s, error_rad = self._exposed_s(exposure), self._timing_error_rad(exposure, moment)
        picture = Picture(
            image, view, world.clock_s, exposed_s, pose, is_steady, hidden, timing_error_rad=error_rad
        )
        self._bad_light = _judge_light(image, was_dark=self._bad_light == "too-dark")
        if world.position.lost or self._fault:
            return picture
        homography, to_floor = floor_projections(pose, view)
        litter = [box for each in world.litter.last_seen if (box := _box_of(each, pose, view))]
        floor = self._floor_line.find(image, view, picture.lens, homography, to_floor, hidden, litter)
        swept_rad = wrap_angle(moment.bearing_rad - self._moment(exposure, -SHUTTER_S).bearing_rad)
        floor = floor._replace(is_blurred=self._blur.judge(image, swept_rad))
        return picture._replace(floor=floor, floor_level=self._floor_line.level)


def _judge_light(image: Image, was_dark: bool) -> Blindness | None:
    """A dark carpet is no trouble, as long as something in the picture is lit."""
    means, deviations = cv2.meanStdDev(image)
    channels = list(zip(means.ravel().tolist(), deviations.ravel().tolist(), strict=True))
    if max([mean + 2 * deviation for mean, deviation in channels]) < (LIT_LEVEL if was_dark else DARK_LEVEL):
        return "too-dark"
    return "too-bright" if min([mean - 2 * deviation for mean, deviation in channels]) > GLARE_LEVEL else None


def _box_of(silhouette: Silhouette, pose: Pose, view: CameraView) -> Box | None:
    """Where litter that the last frame showed is in this one, which is yet to be recognised."""
    spot = pose.to_local(*silhouette.foot)
    foot = view.pixel(*spot)
    if foot is None or not (0 <= foot[0] < FRAME_WIDTH and 0 <= foot[1] < FRAME_HEIGHT):
        return None
    width, height = (size_m / view.pixel_m(*spot) for size_m in silhouette[1:])
    return foot[0] - width / 2, foot[1] - height, width, height


def _hidden_from_row(world: World, view: CameraView) -> Series:
    """The robot's own paddles and load are no obstacle, and hide the floor behind them."""
    gripper = world.settings.gripper
    rows = np.full(FRAME_WIDTH, float(FRAME_HEIGHT))
    if not gripper.fitted:
        return rows
    lift_m = CARRY_HEIGHT_M if world.litter.load else 0.0
    boxes = [(gripper.tip_m + 0.005, gripper.opening_m / 2 + 0.03, PADDLE_TOP_M + lift_m)]
    if world.litter.load:
        sticks_out_m = 0.02 if world.state.switches.inner_beam_blocked else 0.05
        # Only what is narrow is tall.
        boxes.append((gripper.tip_m + sticks_out_m, 0.07, USUAL_HEIGHT_M + lift_m))
        if world.litter.load_top_m > USUAL_HEIGHT_M:
            boxes.append((gripper.tip_m + sticks_out_m, 0.045, world.litter.load_top_m + lift_m))
    for forward_m, half_m, up_m in boxes:
        rim = [
            (forward_m - 0.12, half_m),
            (forward_m, half_m),
            (forward_m, -half_m),
            (forward_m - 0.12, -half_m),
        ]
        for ends in pairwise(view.pixel(*corner, up_m) for corner in rim):
            if ends[0] and ends[1]:
                (left, left_row), (right, right_row) = sorted((ends[0], ends[1]))
                if right > 0 and left < FRAME_WIDTH and min(left_row, right_row) < FRAME_HEIGHT:
                    top = np.interp(_COLUMNS, (left, right), (left_row, right_row), math.inf, math.inf)
                    np.minimum(rows, top, out=rows)
    np.maximum(rows, 0, out=rows)
    return rows
