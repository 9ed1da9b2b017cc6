"""The papers' five views of each type of litter, taken through a real robot's camera."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from config.errors import InputError
from config.geometry import CameraView
from config.robot import RobotSettings
from models.fitting.building import from_frames
from models.fitting.fit import Progress, Schedule
from models.fitting.scenes import Example, Scene
from models.library import Library
from robot_app.hardware.spotting import Ask, Spotter, shows_a_can_at
from robot_app.hardware.workbench import Bench
from robot_app.recognition.studio_capture import PAPER_VIEWS


class Captured(NamedTuple):
    views: list[Scene]  # each shows one object, with its box and its place on the floor
    empty_floor: list[Scene]


def guided_capture(bench: Bench, types: Sequence[str], ask: Ask) -> Captured:
    """Only the camera head moves: a person places each object."""
    spotter = Spotter(bench, ask, [math.radians(tilt_deg) for _, tilt_deg in PAPER_VIEWS])
    views = [scene for kind in types for scene in _five_views(spotter, kind, bench.settings)]
    return Captured(views, [Scene(image, view=view) for image, view in spotter.empty.values()])


def fit_library(captured: Captured, progress: Progress, seed: int, effort: float = 1.0) -> Library:
    type_count = len(captured.views) // len(PAPER_VIEWS)
    return from_frames(*captured, Schedule.for_few_pictures(type_count, effort), progress, seed)


def _five_views(spotter: Spotter, kind: str, settings: RobotSettings) -> Iterator[Scene]:
    placed_m, tip_m = None, settings.gripper.tip_m
    for wanted_m, tilt_deg in PAPER_VIEWS:
        distance_m = _in_view_m(settings, wanted_m)
        instruction = (
            f"Stand the {kind} alone straight ahead, its centre {distance_m:g} m from {spotter.datum}."
        )
        image, view, box = spotter.spot(
            None if distance_m == placed_m else instruction, math.radians(tilt_deg)
        )
        placed_m = distance_m
        yield Scene(image, (Example(kind, box, (tip_m + distance_m, _left_m(view, box))),), view=view)


def _in_view_m(settings: RobotSettings, wanted_m: float) -> float:
    """The distance nearest to the wanted one at which the camera can show an object."""
    if not settings.camera.is_fixed:
        return wanted_m
    if shown_m := [each / 10 for each in range(3, 26) if shows_a_can_at(settings, each / 10)]:
        return min(shown_m, key=lambda distance_m: abs(distance_m - wanted_m))
    raise InputError("camera: by its height and tilt, it shows no floor within 2.5 m")


def _left_m(view: CameraView, box: tuple[float, float, float, float]) -> float:
    """A tape measure gives the distance well, but the picture tells better how far off the centre line."""
    spot = view.floor_point(box[0] + box[2] / 2, box[1] + box[3])
    return spot[1] if spot else 0.0
