"""Finds the camera's tilt, pan and height, from where the feet of mapped walls show in its frames.

Every level edge in a frame votes for the mountings that would put it at the foot of the wall behind it. Walls
agree, at every range and heading. Rugs, shadows, people and moved furniture do not.
The floor's flow votes too.
"""

import math

import numpy as np

from config.geometry import CameraView, PlainPose, Point
from config.kernels import Floats, Series, Singles, inlined, typed_kernel
from config.robot import CameraSettings
from skills.estimation.calibration.belief import marginals
from skills.estimation.calibration.flow import FloorFlow
from skills.estimation.calibration.panorama import Volume, bearings_across, unwrap
from skills.grids.cells import Field
from skills.grids.field import distance_at
from skills.world.camera import Picture

TILT_STEP_RAD, TILT_STEPS = math.radians(0.1), 60  # each way
TILTS_RAD = np.arange(-TILT_STEPS, TILT_STEPS + 1, dtype=np.float64) * TILT_STEP_RAD
PANS_RAD = np.radians(np.linspace(-4, 4, 13))
# The top of a skirting board looks like the foot of a wall from a lower lens, and has the same horizon.
HEIGHTS_M = np.arange(-18, 5, dtype=np.float64) * 0.01
LENS_HEIGHTS, LOWEST_SKIRTING_STEPS = 9, 5  # the lens itself is at one of the last heights
NEGLIGIBLE_TILT_RAD, NEGLIGIBLE_PAN_RAD, NEGLIGIBLE_HEIGHT_M = math.radians(0.25), math.radians(0.8), 0.005
USUAL_ERROR_RAD, USUAL_ERROR_M = math.radians(1.5), 0.01
NEAREST_M, FURTHEST_M = 1.0, 8.0
BEARINGS = 16
ELEVATION_STEP_RAD = math.radians(0.2)
FAINTEST_EDGE, CLEAR_EDGE = 8.0, 20.0  # grey levels
VOTE_WEIGHT, FLOW_WEIGHT = 0.8, 12.0  # in log odds, of a column and of a pair of frames
MEMORY_FRAMES = 300


@inlined
def _range_to_wall(solid: Field, x: float, y: float, heading_rad: float) -> float:
    cos, sin, along_m, last_m = math.cos(heading_rad), math.sin(heading_rad), 0.0, 0.0
    while along_m < FURTHEST_M:
        free_m = distance_at(solid, x + along_m * cos, y + along_m * sin)
        if free_m < 0.04:  # the field is rounded off from here on, so go on as the last step did
            return along_m + free_m / max(1 - free_m / max(last_m, 0.04), 0.2)
        along_m, last_m = along_m + free_m, free_m
    return math.inf


@inlined
def _edge_at(panorama: Volume, across: int, up: int) -> float:
    power = 0.0
    for channel in range(3):
        power += (panorama[across, up + 2, channel] - panorama[across, up - 2, channel]) ** 2
    return math.sqrt(power)


@inlined
def _mark_edges(panorama: Volume, across: int, scale: float, spread: float, profile: Singles) -> None:
    """Fills `profile`, which has `scale` steps for each row, with a bump at each edge of one column."""
    for index in range(len(profile)):
        profile[index] = 0
    total, below, edge = 0.0, math.nan, math.nan
    for up in range(1, panorama.shape[1] - 3):
        above = _edge_at(panorama, across, up + 1)
        if edge > FAINTEST_EDGE and edge > below and edge >= above:
            centre = scale * (up + (above - below) / (2 * (2 * edge - below - above)))
            weight = edge**2 / (edge**2 + CLEAR_EDGE**2)
            total += weight
            for index in range(max(int(centre - 3 * spread), 0), min(int(centre + 3 * spread), len(profile))):
                bump = weight * math.exp(-0.5 * ((index - centre) / spread) ** 2)
                profile[index] = max(profile[index], bump)
        below, edge = edge, above
    for index in range(len(profile)):  # among many edges, to hit one proves little
        profile[index] /= max(1.0, total / 4)


@typed_kernel
def _measure_walls(solid: Field, lens: PlainPose, bearings_rad: Series, ranges_m: Floats) -> None:
    for across in range(len(bearings_rad)):
        for pan in range(len(PANS_RAD)):
            heading_rad = lens[2] + bearings_rad[across] + PANS_RAD[pan]
            ranges_m[across, pan] = _range_to_wall(solid, lens[0], lens[1], heading_rad)


@typed_kernel
def _vote(
    panorama: Volume,
    bearings_rad: Series,
    ranges_m: Floats,
    lens: Point,
    error_m: float,
    profile: Singles,
    votes: Volume,
) -> int:
    """`lens` is its height, and the elevation of the panorama's top row. Returns how many columns voted."""
    height_m, top_rad = lens
    voters = 0
    for across in range(len(bearings_rad)):
        range_m = ranges_m[across, len(PANS_RAD) // 2]
        step_rad = TILT_STEP_RAD * math.cos(bearings_rad[across])  # a tilt lifts the frame's sides less
        foot = int((top_rad + math.atan(height_m / range_m)) / ELEVATION_STEP_RAD)
        if math.isnan(_edge_at(panorama, across, min(foot, panorama.shape[1] - 3))):
            continue
        spread_rad = math.hypot(0.003, height_m * error_m / (range_m**2 + height_m**2))
        _mark_edges(panorama, across, ELEVATION_STEP_RAD / step_rad, spread_rad / step_rad, profile)
        voters += 1
        for pan in range(len(PANS_RAD)):
            for height in range(len(HEIGHTS_M)):
                depression_rad = math.atan((height_m + HEIGHTS_M[height]) / ranges_m[across, pan])
                first = int((top_rad + depression_rad) / step_rad + 0.5) - TILT_STEPS
                if 0 <= first < len(profile) - len(TILTS_RAD):
                    for tilt in range(len(TILTS_RAD)):
                        votes[height, pan, tilt] += profile[np.uint32(first + tilt)]
    return voters


class MountingEstimator:
    def __init__(self, camera: CameraSettings, solid: Field) -> None:
        self._camera, self._solid = camera, solid
        self._nearest_m = max(NEAREST_M, 3 * camera.lens_height_m)
        top_rad = TILTS_RAD[-1] + math.radians(1)
        bottom_rad = -top_rad - math.atan((camera.lens_height_m + HEIGHTS_M[-1]) / self._nearest_m)
        self._elevations_rad = np.arange(top_rad, bottom_rad, -ELEVATION_STEP_RAD)
        self._profile = np.zeros(2 * round((top_rad - bottom_rad) / TILT_STEP_RAD), np.float32)
        self._votes = np.zeros((len(HEIGHTS_M), len(PANS_RAD), len(TILTS_RAD)), np.float32)
        self._prior = -0.5 * (
            (HEIGHTS_M[-LENS_HEIGHTS:, None, None] / USUAL_ERROR_M) ** 2
            + (PANS_RAD[:, None] ** 2 + TILTS_RAD**2) / USUAL_ERROR_RAD**2
        ).astype(np.float32)
        self._flow = FloorFlow(camera, HEIGHTS_M[-LENS_HEIGHTS:], TILTS_RAD)
        self.frames = self._pairs = 0  # that have voted
        self._conclude()

    def see(self, picture: Picture, error_m: float) -> None:
        """`error_m` is that of the picture's pose."""
        view = CameraView(self._camera, picture.view.pan_rad, picture.view.tilt_rad)  # as configured
        heading_rad = picture.pose.heading_rad + view.pan_rad + math.radians(self._camera.pan_offset_deg)
        bearings_rad, ranges_m = bearings_across(view, BEARINGS), np.empty((BEARINGS, len(PANS_RAD)))
        _measure_walls(self._solid, (*picture.lens, heading_rad), bearings_rad, ranges_m)
        usable = (ranges_m.min(axis=1) > self._nearest_m) & (ranges_m.max(axis=1) < math.inf)
        if not usable.any():
            return
        bearings_rad, ranges_m = bearings_rad[usable], ranges_m[usable]
        panorama = unwrap(picture.image, view, picture.hidden_from_row, bearings_rad, self._elevations_rad)
        lens = self._camera.lens_height_m, self._elevations_rad[0]
        if _vote(panorama, bearings_rad, ranges_m, lens, error_m, self._profile, self._votes):
            self._votes *= 1 - 1 / MEMORY_FRAMES
            self.frames += 1
            self._conclude()

    def see_floor(self, picture: Picture, may_work: bool) -> bool:
        """Call it with every picture. Returns whether it has learnt from this one."""
        if has_voted := self._flow.see(picture, may_work):
            self._flow.votes *= 1 - 1 / MEMORY_FRAMES
            self._pairs += 1
            self._conclude()
        return has_voted

    def _conclude(self) -> None:
        scores, lowest = self._votes[-LENS_HEIGHTS:].copy(), len(HEIGHTS_M) - LENS_HEIGHTS
        skirting = self._votes[: lowest - LOWEST_SKIRTING_STEPS].max(axis=0)
        for height, score in enumerate(scores, lowest):
            score += np.maximum(skirting, self._votes[height - LOWEST_SKIRTING_STEPS], out=skirting)
        # Votes share the errors of the pose and the map. So weighed, chance agreement never grows into proof.
        scores *= VOTE_WEIGHT / math.sqrt(min(self.frames + 1, MEMORY_FRAMES))
        scores += FLOW_WEIGHT / math.sqrt(min(self._pairs + 4, MEMORY_FRAMES)) * self._flow.votes[:, None]
        self.height_m, self.pan_rad, self.tilt_rad = marginals(
            self._prior + scores,
            (HEIGHTS_M[-LENS_HEIGHTS:], NEGLIGIBLE_HEIGHT_M),
            (PANS_RAD, NEGLIGIBLE_PAN_RAD),
            (TILTS_RAD, NEGLIGIBLE_TILT_RAD),
        )
