"""Camera frames as beams that end at the feet of walls and furniture.

The camera shows where a wall ends, which the sonar cannot. But its ranges are only as good as its tilt and
height are known, so those are learnt from the faces that the sonar has heard too.
"""

import math
from collections import deque

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from config.geometry import CameraView
from config.kernels import Series
from config.robot import CameraSettings
from skills.estimation.calibration.belief import marginals
from skills.estimation.calibration.mounting import TILTS_RAD, USUAL_ERROR_M, USUAL_ERROR_RAD
from skills.estimation.mapping.compass import Line, straight_pieces
from skills.estimation.mapping.evidence import Beams, beams_from
from skills.estimation.mapping.feet import RUN, SLOPE_STEP, Feet, find_feet, most_exaggeration
from skills.estimation.mapping.wall_filter import Sighting
from skills.grids.cells import CELL_M, Field
from skills.world.camera import Picture

SEEN_M = 2.2  # how far a frame maps
WORST_ERROR_M = 0.15  # of a foot that is mapped
LEAST_TILT_ERROR_RAD = math.radians(0.2)
SWINGING_ERROR_RAD = math.radians(1.3)  # of a camera's bearing
HEIGHTS_M = np.arange(-6, 7) * 0.005
REMEMBERED_FACES, SURE_SHARE, ALIKE = 40, 0.85, 1.2  # ranges within the last ratio are of one foot
_STEPS_M = np.arange(4 * CELL_M, 3.0, CELL_M / 1.5)
_WALL_STEPS = 7  # over which one wall's echoes are spread
Spots = NDArray[np.complex128]


class FrameReader:
    def __init__(self, camera: CameraSettings, heard: Field) -> None:
        """`heard` counts the sonar's echoes."""
        self._camera, self._heard = camera, heard
        self._prior = -0.5 * ((TILTS_RAD[:, None] / USUAL_ERROR_RAD) ** 2 + (HEIGHTS_M / USUAL_ERROR_M) ** 2)
        self._votes, self._voters = np.zeros_like(self._prior), 0
        self._tilt_rad, self._height_m = marginals(self._prior, (TILTS_RAD, 0.0), (HEIGHTS_M, 0.0))
        # Where a skirting board has the floor's colour, its top passes for the foot. So feet with no base
        # are taken to be that much nearer than they seem, until the sonar has borne enough of them out.
        self._most = most_exaggeration(camera.lens_height_m)
        self._exaggerations = deque([self._most] * (REMEMBERED_FACES // 8), REMEMBERED_FACES)

    def read(self, picture: Picture) -> tuple[Beams, list[Line]]:
        """Beams with no sure end reach only as far as the floor is surely bare."""
        tilt_deg = self._camera.tilt_offset_deg + math.degrees(self._tilt_rad.mean)
        camera = self._camera.model_copy(update={"tilt_offset_deg": tilt_deg})
        view = CameraView(camera, picture.view.pan_rad, picture.view.tilt_rad)
        feet = find_feet(picture.image, view, picture.hidden_from_row)
        pan_rad = view.pan_rad + math.radians(picture.view.camera.pan_offset_deg)
        lens = complex(*picture.lens)
        directions = np.exp(1j * (picture.pose.heading_rad + pan_rad + feet.bearings_rad))
        height_m = camera.lens_height_m + self._height_m.mean
        error_rad = self._tilt_error_rad
        exaggeration = max(sorted(self._exaggerations)[int(SURE_SHARE * len(self._exaggerations))], 1)
        ranges_m, heard_m = height_m / feet.slopes, _ranges_to(self._heard, lens, directions)
        is_foot = feet.has_base | feet.is_straight & (exaggeration < ALIKE)
        is_sure = is_foot & (ranges_m < min(SEEN_M, math.sqrt(WORST_ERROR_M * height_m / error_rad)))
        steepest = np.where(is_foot, 1, np.where(feet.is_straight, exaggeration, self._most)) * feet.slopes
        bare_m = np.nan_to_num(np.minimum(height_m / (steepest + 2 * error_rad), SEEN_M))
        # A rough face has edges all over it, of which the lowest is the likeliest to be its foot.
        bare_m = np.where(is_foot, bare_m, ndimage.minimum_filter1d(bare_m, RUN))
        beams = Beams(
            beams_from(lens, lens + (directions * ranges_m)[is_sure]),
            beams_from(lens, lens + (directions * bare_m)[~is_sure]),
        )
        axis_error_rad = picture.timing_error_rad + (0 if picture.is_steady else SWINGING_ERROR_RAD)
        lines = [
            Line(view.pan_rad, axis_error_rad, self._tilt_rad.mean, *each) for each in straight_pieces(feet)
        ]
        self._learn(feet, ranges_m, heard_m)
        return beams, lines

    def sighting_of(self, line: Line) -> Sighting:
        return line.sighting(self._tilt_rad.mean, self._tilt_error_rad)

    @property
    def _tilt_error_rad(self) -> float:
        return max(self._tilt_rad.deviation, LEAST_TILT_ERROR_RAD)

    def _learn(self, feet: Feet, ranges_m: Series, heard_m: Series) -> None:
        ratios = ranges_m / heard_m
        is_heard = feet.is_straight & (ratios > 1 / self._most) & (ratios < ALIKE * self._most)
        if np.count_nonzero(is_baseless := is_heard & ~feet.has_base) >= RUN:
            self._exaggerations.append(float(np.median(ratios[is_baseless])))
        if len(chosen := np.flatnonzero(is_heard)[::2]) < RUN // 2:
            return
        heard_m, height_m = heard_m[chosen], self._camera.lens_height_m
        expected = (height_m + HEIGHTS_M[:, None]) / heard_m
        misses = feet.slopes[chosen] - expected - (TILTS_RAD - self._tilt_rad.mean)[:, None, None]
        spreads = np.hypot(SLOPE_STEP / 2, height_m * CELL_M / heard_m**2)
        self._votes += (1 / (1 + (misses / spreads) ** 2 / 2)).sum(axis=2) / max(len(chosen), RUN)
        self._voters += 1
        # Frames share their errors, so many prove less than their number says.
        odds = self._prior + 3 * self._votes / math.sqrt(self._voters)
        self._tilt_rad, self._height_m = marginals(odds, (TILTS_RAD, 0.0), (HEIGHTS_M, 0.0))


def _ranges_to(echoes: Field, start: complex, directions: Spots) -> Series:
    """To the middle of the first echoes in each direction, or infinity."""
    cells, west, south = echoes
    steps = (start - complex(west, south) + directions[:, None] * _STEPS_M) / CELL_M + (0.5 + 0.5j)
    met = cells.take(steps.imag.astype(int) * len(cells[0]) + steps.real.astype(int), mode="clip")
    met *= np.arange(len(_STEPS_M)) < (met > 0).argmax(axis=1)[:, None] + _WALL_STEPS
    counts = met.sum(axis=1)
    return np.where(counts > 0, met @ _STEPS_M / np.maximum(counts, 1e-9), np.inf)
