"""Chooses the frames to learn from, and writes `World.camera.calibration`."""

import math

from config.geometry import Pose, wrap_angle
from drivers.base import Exposure
from skills.estimation.calibration.mounting import MountingEstimator
from skills.estimation.calibration.timing import TimingEstimator
from skills.world.camera import Calibration, Picture
from skills.world.world import World

EAGER_FRAMES = 40  # each estimator takes this many as they come, and then one now and again
TIMING_EVERY_S, MOUNTING_EVERY_S = 10.0, 2.0
NEW_PLACE_M, NEW_HEADING_RAD = 0.25, math.radians(12)  # the same view again has the same errors
WORST_POSE_M, WORST_BEARING_RAD = 0.25, math.radians(3)
UPSETTING_TILT_DEG, UPSETTING_LATENCY_S = 0.8, 0.08


class _Ration:
    def __init__(self, every_s: float) -> None:
        self._every_s, self._used, self._used_s = every_s, 0, 0.0

    def allows(self, now_s: float) -> bool:
        return self._used < EAGER_FRAMES or now_s - self._used_s > self._every_s

    def use(self, now_s: float) -> None:
        self._used, self._used_s = self._used + 1, now_s


class Calibrator:
    def __init__(self, world: World) -> None:
        self._world = world
        self._timing = TimingEstimator(world.settings.camera)
        self._mounting = MountingEstimator(world.settings.camera, world.plan.solid)
        self._timing_ration, self._mounting_ration = _Ration(TIMING_EVERY_S), _Ration(MOUNTING_EVERY_S)
        self._flow_ration = _Ration(MOUNTING_EVERY_S)
        self._viewpoint = Pose(math.inf, math.inf, 0.0)  # of the last frame that showed the mounting
        self._trusted, self._was_head_stuck = world.settings.camera, False
        self._publish()

    @property
    def is_head_stuck(self) -> bool:
        return self._timing.obedience.is_stuck

    def take_upset(self) -> bool:
        """True once, when the calibration has changed so much that earlier frames were misread."""
        calibration, trusted = self._world.camera.calibration, self._trusted
        found, doubt_deg = calibration.settings, math.degrees(calibration.tilt_error_rad)
        is_upset = (
            (self.is_head_stuck and not self._was_head_stuck)
            or abs(found.tilt_offset_deg - trusted.tilt_offset_deg) > UPSETTING_TILT_DEG + doubt_deg
            or abs(found.latency_s - trusted.latency_s) > UPSETTING_LATENCY_S
        )
        self._was_head_stuck = self.is_head_stuck
        if is_upset:
            self._trusted = found
        return is_upset

    def learn(self, picture: Picture, exposure: Exposure, odometry: Pose) -> None:
        """`odometry` is that of the picture's moment."""
        now_s, position = exposure.time_s, self._world.position
        may_work = self._timing_ration.allows(now_s) or self._timing.obedience.is_in_doubt
        if self._timing.see(picture, exposure, odometry, may_work=may_work):
            self._timing_ration.use(now_s)
            self._publish()
        if self._mounting.see_floor(picture, self._flow_ration.allows(now_s)):
            self._flow_ration.use(now_s)
            self._publish()
        if (
            self._mounting_ration.allows(now_s)
            and not (position.lost or self.is_head_stuck)
            and position.error_m < WORST_POSE_M
            and picture.timing_error_rad < WORST_BEARING_RAD
            and self._is_new_view(picture)
        ):
            self._mounting.see(picture, position.error_m)
            self._mounting_ration.use(now_s)
            self._publish()

    def _is_new_view(self, picture: Picture) -> bool:
        viewpoint = Pose(*picture.lens, picture.pose.heading_rad + picture.view.pan_rad)
        is_new = (
            math.dist(viewpoint[:2], self._viewpoint[:2]) > NEW_PLACE_M
            or abs(wrap_angle(viewpoint.heading_rad - self._viewpoint.heading_rad)) > NEW_HEADING_RAD
        )
        if is_new:
            self._viewpoint = viewpoint
        return is_new

    def _publish(self) -> None:
        camera, timing, mounting = self._world.settings.camera, self._timing, self._mounting
        corrected = {
            "tilt_offset_deg": camera.tilt_offset_deg + round(math.degrees(mounting.tilt_rad.correction), 1),
            "pan_offset_deg": camera.pan_offset_deg + round(math.degrees(mounting.pan_rad.correction), 1),
            "lens_height_m": max(camera.lens_height_m + round(mounting.height_m.correction, 3), 0.03),
            "latency_s": camera.latency_s + round(timing.latency_s.correction, 3),
        }
        self._world.camera.calibration = Calibration(
            camera.model_copy(update=corrected),
            1 + round(timing.head_speed.correction, 2),
            mounting.tilt_rad.error,
            mounting.pan_rad.error,
            timing.latency_s.error,
            mounting.frames,
            timing.pairs,
        )
