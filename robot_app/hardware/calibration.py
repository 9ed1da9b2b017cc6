"""The lens's height and the head's tilt offset, from where an object's base appears at known distances."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from config.errors import InputError
from config.geometry import CameraView
from config.robot import RobotSettings
from robot_app.hardware.spotting import Ask, Spotter, shows_a_can_at
from robot_app.hardware.workbench import Bench

DISTANCES_M = (0.3, 0.45, 0.7, 1.2, 2.0)  # from the paddle tips, or the front, to the object's near side
_FEWEST_DISTANCES = 3
_WORST_TRUSTED_ERROR_PX = 2.5  # a near can's shadow alone can cost 2


class Observation(NamedTuple):
    distance_m: float
    tilt_rad: float
    base_row: float


class Calibration(NamedTuple):
    lens_height_m: float
    tilt_offset_deg: float
    distances_m: list[float]
    errors_px: list[float]  # at each of them, against the fit

    @property
    def is_trusted(self) -> bool:
        return max(map(abs, self.errors_px)) <= _WORST_TRUSTED_ERROR_PX


def guided_calibration(bench: Bench, ask: Ask) -> Calibration:
    camera, distances_m = bench.settings.camera, _distances_in_view_m(bench.settings)
    # Near the middle of the picture, a lens's distortion and an error in its field of view matter least.
    tilts_rad = [
        -math.atan2(camera.lens_height_m, camera.lens_behind_tips_m + distance_m)
        for distance_m in distances_m
    ]
    spotter = Spotter(bench, ask, tilts_rad)
    observations = []
    for distance_m, tilt_rad in zip(distances_m, tilts_rad, strict=True):
        _, view, (_, top, _, height) = spotter.spot(
            f"Stand a colourful can straight ahead, its near side {distance_m:g} m from {spotter.datum}.",
            tilt_rad,
        )
        observations.append(Observation(distance_m, view.tilt_rad, top + height))
    return fit_camera(observations, bench.settings)


def _distances_in_view_m(settings: RobotSettings) -> list[float]:
    if not settings.camera.is_fixed:
        return list(DISTANCES_M)
    distances_m = [each for each in DISTANCES_M if shows_a_can_at(settings, each)]
    if len(distances_m) < _FEWEST_DISTANCES:
        raise InputError("camera: by its height and tilt, it shows too little of the floor from 0.3 to 2 m")
    return distances_m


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
    distances_m = [each.distance_m for each in observations]
    return Calibration(round(float(fit.x[0]), 3), round(float(fit.x[1]), 2), distances_m, errors_px(fit.x))
