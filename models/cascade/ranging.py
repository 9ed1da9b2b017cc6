"""What a calibrated camera adds: where objects of a known size can appear, and how far away they are."""

import math
from functools import lru_cache
from typing import NamedTuple

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView, Point
from models.cascade.sheets import SMALLEST_PX, Band, Sheet, sizes_between

_SIZE_TOLERANCE = 0.12  # of its logarithm, for errors in the box and in the lens's height
_TILT_TOLERANCE_RAD = math.radians(2)
_PENALTY_PER_LOG_SIZE = 25.0


class Sighting(NamedTuple):
    floor_position: Point
    distance_m: float  # from the paddle tips
    size_m: float  # the box's longer side at that distance
    tilt_share: float  # the tilt's tolerance, over the angle by which the foot is below the horizon


def floor_sheets(view: CameraView, smallest_m: float, largest_m: float) -> tuple[Sheet, ...]:
    """Returns the sheets to search. Litter looks larger in proportion to its depth below the horizon."""
    _, down, ahead = view.axes
    slant = max(-down[2], 0.01)
    horizon = FRAME_HEIGHT / 2 + view.focal_px[1] * ahead[2] / slant
    highest, lowest = (
        (view.camera.lens_height_m / size_m - 0.5) / slant for size_m in (largest_m, smallest_m)
    )
    return _floor_sheets(2 * round(horizon / 2), round(highest, 1), round(lowest, 1))


@lru_cache(maxsize=128)
def _floor_sheets(horizon: int, highest: float, lowest: float) -> tuple[Sheet, ...]:
    bands = []
    for size_px in sizes_between(SMALLEST_PX, FRAME_HEIGHT):
        top, bottom = max(horizon + highest * size_px, 0.0), min(horizon + lowest * size_px, FRAME_HEIGHT)
        if top <= bottom:
            bands.append(Band(size_px, top, bottom))
    return (Sheet(bands, FRAME_WIDTH),) if bands else ()


def sighting(view: CameraView, foot: Point, size_px: float) -> Sighting | None:
    """Locates an object whose centre stands over the pixel `foot`, or returns None if that is no floor."""
    position = view.floor_point(*foot)
    if position is None:
        return None
    camera = view.camera
    forward_m, left_m = position[0] - camera.lens_forward_m, position[1]
    distance_m = math.hypot(forward_m - camera.lens_behind_tips_m, left_m)
    dip_rad = math.atan2(camera.lens_height_m, math.hypot(forward_m, left_m))
    return Sighting(position, distance_m, size_px * view.pixel_m(*position), _TILT_TOLERANCE_RAD / dip_rad)


def size_penalty(seen: Sighting, least_m: float, most_m: float, is_whole: bool) -> float:
    """Returns how much to take off the log odds of a type for an object of the wrong size."""
    too_small = math.log(least_m * max(1 - seen.tilt_share, 0.01) / seen.size_m) if is_whole else 0.0
    too_large = math.log(seen.size_m / (1 + seen.tilt_share) / most_m)
    return _PENALTY_PER_LOG_SIZE * max(0.0, max(too_small, too_large) - _SIZE_TOLERANCE)
