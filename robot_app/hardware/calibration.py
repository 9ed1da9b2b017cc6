"""The lens's height and the head's tilt offset, from where an object's base appears at known distances."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from config.geometry import CameraView
from config.robot import RobotSettings
from robot_app.hardware.spotting import Ask, Spotter
from robot_app.hardware.workbench import Workbench

DISTANCES_M = (0.3, 0.45, 0.7, 1.2, 2.0)  # from the paddle tips to the object's near side
_WORST_TRUSTED_ERROR_PX = 2.5  # a near can's shadow alone can cost 2


class Observation(NamedTuple):
    distance_m: float
    tilt_rad: float
    base_row: float


class Calibration(NamedTuple):
    lens_height_m: float
    tilt_offset_deg: float
    errors_px: list[float]  # of each observation, against the fit

    @property
    def is_trusted(self) -> bool:
        return max(map(abs, self.errors_px)) <= _WORST_TRUSTED_ERROR_PX


def guided_calibration(bench: Workbench, ask: Ask) -> Calibration:
    camera = bench.settings.camera
    # Near the middle of the picture, a lens's distortion and an error in its field of view matter least.
    tilts_rad = [
        -math.atan2(camera.lens_height_m, camera.lens_behind_tips_m + distance_m)
        for distance_m in DISTANCES_M
    ]
    spotter = Spotter(bench, ask, tilts_rad)
    observations = []
    for distance_m, tilt_rad in zip(DISTANCES_M, tilts_rad, strict=True):
        _, view, (_, top, _, height) = spotter.spot(
            f"Stand a colourful can straight ahead, its near side {distance_m:g} m from the paddle tips.",
            tilt_rad,
        )
        observations.append(Observation(distance_m, view.tilt_rad, top + height))
    return fit_camera(observations, bench.settings)


def fit_camera(observations: Sequence[Observation], settings: RobotSettings) -> Calibration:
    def errors_px(guess: Sequence[float]) -> list[float]:
        camera = settings.camera.model_copy(update={"lens_height_m": guess[0], "tilt_offset_deg": guess[1]})
        pixels = [
            CameraView(camera, 0.0, each.tilt_rad).pixel(settings.gripper.tip_m + each.distance_m, 0.0)
            for each in observations
        ]
        return [
            pixel[1] - each.base_row if pixel else 1e3
            for pixel, each in zip(pixels, observations, strict=True)
        ]

    start = np.array([settings.camera.lens_height_m, settings.camera.tilt_offset_deg])
    # The soft loss keeps one misplaced can from dragging the fit, so that it stands out in the errors.
    fit = least_squares(errors_px, start, bounds=([0.03, -45], [2, 45]), loss="soft_l1", f_scale=0.5)
    return Calibration(round(float(fit.x[0]), 3), round(float(fit.x[1]), 2), errors_px(fit.x))
