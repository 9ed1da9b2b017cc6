"""Finds the camera's latency and the head's speed, from how far the picture turns between two frames.

Each pair of a latency and a speed predicts that turn, from the odometry and from what the head was told.
"""

import math
from typing import NamedTuple

import numpy as np

from config.geometry import CameraView, Pose
from config.kernels import Grid, Series, typed_kernel
from config.robot import CameraSettings
from drivers.base import Exposure
from skills.estimation.calibration.belief import marginals
from skills.estimation.calibration.obedience import Obedience
from skills.estimation.calibration.panorama import bearings_across, unwrap
from skills.world.camera import Picture

LONGEST_LATENCY_S, LATENCY_STEP_S, USUAL_LATENCY_S = 1.0, 0.01, 0.15
HEAD_SPEEDS = np.linspace(0.75, 1.1, 15)  # as shares of the rated one
ZOOMS = np.linspace(0.92, 1.08, 5, dtype=np.float32)  # a wrong field of view must not pass for a slow head
NEGLIGIBLE_S, NEGLIGIBLE_SPEED = 0.015, 0.03
MEMORY_PAIRS = 100
TELLING_RAD = math.radians(2)  # a pair is examined only if the latency matters this much to its turn
SCENE_DEPTH_M = 2.5
BEARINGS, LEAST_OVERLAP = 96, 28
BAND_RAD = np.radians(np.arange(-10.0, 4.1, 1.0))  # round the horizon, where driving moves things least
LEAST_CORRELATION, LEAST_LEAD = 0.3, 1.5  # the lead is a factor on the next best match


class _Frame(NamedTuple):
    picture: Picture
    stamp_s: float
    lens: Pose  # in the odometry's frame, facing as the camera does


@typed_kernel
def _correlate(before: Grid, after: Grid, correlations: Series) -> None:
    """It tries each shift along the first axis, from the most negative, over the part that the two share."""
    reach = len(correlations) // 2
    for index in range(len(correlations)):
        shift = index - reach
        product, before_power, after_power = 0.0, 0.0, 0.0
        for column in range(max(0, -shift), min(len(after), len(after) - shift)):
            for row in range(after.shape[1]):
                old, new = before[column + shift, row], after[column, row]
                product += old * new
                before_power += old * old
                after_power += new * new
        correlations[index] = product / math.sqrt(before_power * after_power + 1e-9)


def _upright_edges(picture: Picture, bearings_rad: Series) -> Grid:
    """Strong edges count little more than faint ones, so that no single one decides a match."""
    band = unwrap(picture.image, picture.view, picture.hidden_from_row, bearings_rad, BAND_RAD)
    grey = band[..., 0] + band[..., 1] + band[..., 2]
    edges: Grid = np.tanh((grey[2:] - grey[:-2]) / 60)
    edges[np.isnan(edges)] = 0
    return edges


def turn_between(before: Picture, after: Picture) -> float | None:
    """How far the camera has turned left, by the pictures alone. None unless one match stands out."""
    bearings_rad = bearings_across(after.view, BEARINGS)
    reach = BEARINGS - LEAST_OVERLAP
    correlations = np.empty(2 * reach + 1)
    _correlate(_upright_edges(before, bearings_rad), _upright_edges(after, bearings_rad), correlations)
    best = int(correlations.argmax())
    if not 0 < best < 2 * reach:
        return None
    left, peak, right = correlations[best - 1 : best + 2].tolist()
    correlations[max(best - 4, 0) : best + 5] = 0
    if peak < max(LEAST_CORRELATION, LEAST_LEAD * correlations.max()):
        return None
    shift = best - reach + (right - left) / (2 * (2 * peak - left - right))
    return float(shift * (bearings_rad[1] - bearings_rad[0]))


class TimingEstimator:
    def __init__(self, camera: CameraSettings) -> None:
        soonest = -round(camera.latency_s / LATENCY_STEP_S - 0.49)
        self._latencies_s = np.arange(soonest, round(LONGEST_LATENCY_S / LATENCY_STEP_S) + 1) * LATENCY_STEP_S
        self._prior = -0.5 * (
            (self._latencies_s[:, None, None] / USUAL_LATENCY_S) ** 2
            + ((HEAD_SPEEDS[:, None] - 1) / 0.08) ** 2
            + ((ZOOMS - 1) / 0.03) ** 2
        ).astype(np.float32)
        self._evidence = np.zeros_like(self._prior)
        self._last: _Frame | None = None
        self.obedience = Obedience()
        self.pairs = 0  # that have matched
        self._conclude()

    def see(self, picture: Picture, exposure: Exposure, odometry: Pose, *, may_work: bool) -> bool:
        """Returns whether it has examined the picture, rather than only kept it for the next."""
        lens = odometry.compose(Pose(picture.view.camera.lens_forward_m, 0, picture.view.pan_rad))
        last, self._last = self._last, _Frame(picture, exposure.time_s, lens)
        if not (may_work and last and _shows_band(last.picture.view) and _shows_band(picture.view)):
            return False
        times_s = np.array([[last.stamp_s], [exposure.time_s]]) - self._latencies_s
        headings_rad = exposure.history.headings_at(times_s)

        def turns_rad(head_speed: float) -> Series:
            before, after = headings_rad + exposure.history.pans_at(times_s, head_speed)
            return np.asarray(after - before)

        if np.ptp(turns_rad(1.0)) < TELLING_RAD:
            return False
        if (seen_rad := turn_between(last.picture, picture)) is not None:
            step = last.lens.step_to(lens)
            parallax_rad = step.y / SCENE_DEPTH_M
            spread_rad = 0.008 + 0.03 * abs(seen_rad) + abs(parallax_rad) + 0.2 * abs(step.x) / SCENE_DEPTH_M
            body_rad = headings_rad[1] - headings_rad[0] + parallax_rad
            self.obedience.judge(
                seen_rad, spread_rad, body_rad, picture.view.pan_rad - last.picture.view.pan_rad
            )
            if self.obedience.is_stuck:
                return True
            expected_rad = np.array([turns_rad(speed) for speed in HEAD_SPEEDS.tolist()], np.float32).T
            misses = (expected_rad[..., None] + parallax_rad - seen_rad * ZOOMS) / spread_rad
            self._evidence *= 1 - 1 / MEMORY_PAIRS
            self._evidence += np.log(0.02 + 1 / (1 + misses**2 / 3) ** 2)  # a match may be false
            self.pairs += 1
            self._conclude()
        return True

    def _conclude(self) -> None:
        self.latency_s, self.head_speed = marginals(
            self._prior + self._evidence,
            (self._latencies_s, NEGLIGIBLE_S),
            (HEAD_SPEEDS - 1, NEGLIGIBLE_SPEED),
        )


def _shows_band(view: CameraView) -> bool:
    """At least its lower half."""
    top_rad = math.asin(view.axes[2][2]) + math.radians(view.camera.vertical_fov_deg / 2)
    return bool(top_rad > BAND_RAD[len(BAND_RAD) // 2])
