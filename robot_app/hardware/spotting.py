"""Finding the object that a person has put down, by comparing with a picture of the empty floor."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from config.geometry import FRAME_HEIGHT, CameraView
from config.robot import RobotSettings
from models.boxes import Box
from models.images import Image
from robot_app.hardware.workbench import Bench

Ask = Callable[[str], None]  # shows an instruction, and returns once the person has carried it out
FRAMES_AVERAGED = 3
_LEAST_CONTRAST = 0.16  # in the logarithm of brightness
_DARKEST_SHADOW, _SHADOW_TINT = -0.9, 0.14
_BLACK_LEVEL, _NOISE_LEVELS = 16, 10
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_LEAST_PIXELS = 8
_LARGEST_SHARE = 0.4  # of the picture: more is a person, or a robot that was moved
_CAN_HEIGHT_M, _BORDER_PX = 0.13, 4


def shows_a_can_at(settings: RobotSettings, distance_m: float) -> bool:
    """Whether a fixed camera shows the whole of one that far ahead of the robot."""
    view = CameraView(settings.camera, 0.0, math.radians(settings.camera.fixed_tilt_deg))
    ends = [view.pixel(settings.gripper.tip_m + distance_m, 0.0, up_m) for up_m in (0.0, _CAN_HEIGHT_M)]
    return all(end and _BORDER_PX < end[1] < FRAME_HEIGHT - _BORDER_PX for end in ends)


def find_change(empty: Image, image: Image) -> Box | None:
    """The box round the largest thing that is new, without its shadow. None unless all of it shows."""
    change = np.log((image.astype(np.float32) + _BLACK_LEVEL) / (empty.astype(np.float32) + _BLACK_LEVEL))
    drift = np.median(change, axis=(0, 1))  # of the camera's exposure and white balance
    change -= drift
    levels = (image.astype(np.float32) + _BLACK_LEVEL) / np.exp(drift) - _BLACK_LEVEL
    # Noise looks bold in dark colours, and the head never returns to quite the same pixel.
    darkest, lightest = cv2.erode(empty, _NEIGHBOURS), cv2.dilate(empty, _NEIGHBOURS)
    is_explained = np.maximum(darkest - levels, levels - lightest).max(axis=2) < _NOISE_LEVELS
    brightness = change.mean(axis=2)
    is_shadow = (brightness > _DARKEST_SHADOW) & (brightness < 0) & (np.ptp(change, axis=2) < _SHADOW_TINT)
    contrast = np.abs(change).max(axis=2) * ~(is_shadow | is_explained)
    is_new = contrast > _LEAST_CONTRAST
    joined = cv2.morphologyEx(is_new.astype(np.uint8), cv2.MORPH_CLOSE, _NEIGHBOURS)
    _, blobs, statistics, _ = cv2.connectedComponentsWithStats(joined)
    areas = statistics[1:, cv2.CC_STAT_AREA]
    if not len(areas) or not _LEAST_PIXELS <= areas.max() <= _LARGEST_SHARE * is_new.size:
        return None
    is_object = is_new & (blobs == 1 + areas.argmax())
    # Blur spreads a bold object's colour past its outline, which lies where the contrast has halved.
    is_object &= contrast > min(np.median(contrast[is_object]) / 2, 2 * _LEAST_CONTRAST)
    x, y, width, height = cv2.boundingRect(is_object.astype(np.uint8))
    if min(x, y) == 0 or x + width == image.shape[1] or y + height == image.shape[0]:
        return None
    return float(x), float(y), float(width), float(height)


class Spotter:
    """Photographs the empty floor at each tilt first."""

    def __init__(self, bench: Bench, ask: Ask, tilts_rad: list[float]) -> None:
        self._bench, self._ask = bench, ask
        self.datum = "the paddle tips" if bench.settings.gripper.fitted else "the robot's front"
        ask("Clear the floor for 2.5 m in front of the robot, and stand behind it.")
        self.empty = {tilt: bench.photograph(0.0, tilt, FRAMES_AVERAGED) for tilt in dict.fromkeys(tilts_rad)}

    def spot(self, instruction: str | None, tilt_rad: float) -> tuple[Image, CameraView, Box]:
        """Asks again until the object is found. No instruction: it should be in place already."""
        if instruction:
            self._ask(instruction)
        while True:
            image, view = self._bench.photograph(0.0, tilt_rad, FRAMES_AVERAGED)
            if box := find_change(self.empty[tilt_rad][0], image):
                return image, view, box
            self._ask(
                "I cannot make out one whole object. It must be in view, differ in colour from the floor, "
                "and be all that has changed. Put that right."
            )
