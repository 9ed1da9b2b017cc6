"""Assembles a library from photographs, or from a calibrated camera's frames."""

import math
from collections.abc import Sequence
from pathlib import Path

from config.errors import InputError
from config.geometry import FRAME_HEIGHT, FRAME_WIDTH
from models.boxes import clipped, scaled
from models.coco import Photo, read_coco
from models.edges import edge_bitmap
from models.fitting.fit import Progress, Schedule, fit_cascade
from models.fitting.scenes import Example, Scene
from models.images import read_header, shrunk
from models.library import Library, Model

MOST_PHOTOS, MOST_TYPES = 2000, 100
VIEWS_PER_TYPE = 10
_FAULTS_LISTED = 10
_WORKING_SIDES_PX = (320, 960)
_PIXELS_IN_ALL = 140_000_000  # a large set is kept smaller, so that it fits in memory
_SMALL_OBJECT_PX = 14  # the working size keeps all but the smallest examples at least this large
_BASE_ROW_SPREAD = 2


def from_photos(coco: Path, effort: float, progress: Progress, seed: int = 0) -> Library:
    """Builds a library of the categories that have boxes. `effort` scales the time spent fitting."""
    labelled = read_coco(coco)
    photos, types = labelled.photos, labelled.boxed_types(coco)
    if len(photos) > MOST_PHOTOS or len(types) > MOST_TYPES:
        raise InputError(
            f"{coco}: {len(photos)} photographs of {len(types)} classes; "
            f"the limits are {MOST_PHOTOS} and {MOST_TYPES}"
        )
    scenes = _scenes(photos, progress)
    side_px = _working_side_px(scenes)
    scenes = [_shrunk(scene, side_px) for scene in scenes]
    models = []
    for kind in types:
        examples = [(scene, each) for scene in scenes for each in scene.examples if each.type == kind]
        for number, (scene, example) in enumerate(examples[:VIEWS_PER_TYPE], 1):
            models.append(_model(f"{kind}-{number}", scene, example))
    cascade = fit_cascade(scenes, types, Schedule.for_few_pictures(len(types), effort), progress, seed)
    return Library(types, tuple(models), side_px, cascade)


def from_frames(
    views: Sequence[Scene],
    others: Sequence[Scene],
    schedule: Schedule,
    progress: Progress,
    seed: int = 0,
    held_out: Sequence[Scene] = (),
    base: Library | None = None,
) -> Library:
    """Builds a calibrated library. Each of `views` shows one object straight ahead, and becomes a model.

    Given a `base`, the result is that library with the views' types added.
    """
    models = [*(base.models if base else ()), *map(_calibrated_model, views)]
    types = tuple(dict.fromkeys([*(base.types if base else ()), *(model.type for model in models)]))
    cascade = fit_cascade(
        [*views, *others], types, schedule, progress, seed, held_out, base.cascade if base else None
    )
    return Library(types, tuple(models), FRAME_WIDTH, cascade)


def _scenes(photos: Sequence[Photo], progress: Progress) -> list[Scene]:
    """Reads the photographs, and reports all their faults together so that one round of mending will do."""
    scenes, faults = [], []
    side_px = min(_WORKING_SIDES_PX[1], round(math.sqrt(_PIXELS_IN_ALL / 0.75 / len(photos))))
    for index, photo in enumerate(photos):
        try:
            image = shrunk(photo.read(side_px), side_px)
            width, height, _ = read_header(photo.path)
        except InputError as error:
            faults.append(str(error))
            continue
        boxes = [(label, clipped(label.box, width, height)) for label in photo.labels]
        examples = tuple(Example(label.type, box) for label, box in boxes if not label.crowd)
        crowds = tuple(box for label, box in boxes if label.crowd)
        scenes.append(_rescaled(Scene(image, examples, crowds=crowds), width, height))
        progress("Reading photographs", (index + 1) / len(photos))
    if faults:
        unlisted = len(faults) - _FAULTS_LISTED
        raise InputError("\n".join(faults[:_FAULTS_LISTED] + [f"and {unlisted} more"] * (unlisted > 0)))
    return scenes


def _working_side_px(scenes: Sequence[Scene]) -> int:
    shares = sorted(max(each.box[2:]) / max(scene.image.shape) for scene in scenes for each in scene.examples)
    wanted_px = round(_SMALL_OBJECT_PX / shares[len(shares) // 20] / 32) * 32
    return min(max(wanted_px, _WORKING_SIDES_PX[0]), max(max(scene.image.shape) for scene in scenes))


def _shrunk(scene: Scene, side_px: int) -> Scene:
    height, width = scene.image.shape[:2]
    return _rescaled(scene._replace(image=shrunk(scene.image, side_px)), width, height)


def _rescaled(scene: Scene, width: int, height: int) -> Scene:
    """Rescales boxes that were drawn on a picture of that size to the picture that `scene` has."""
    across, down = scene.image.shape[1] / width, scene.image.shape[0] / height
    examples = tuple(each._replace(box=scaled(each.box, across, down)) for each in scene.examples)
    return Scene(scene.image, examples, crowds=tuple(scaled(box, across, down) for box in scene.crowds))


def _model(name: str, scene: Scene, example: Example) -> Model:
    x, y, width, height = example.box
    crop = slice(math.floor(y), math.ceil(y + height)), slice(math.floor(x), math.ceil(x + width))
    return Model(name, example.type, scene.image[crop].copy(), edge_bitmap(scene.image)[crop].copy())


def _calibrated_model(scene: Scene) -> Model:
    (example,), view = scene.examples, scene.view
    assert view is not None and example.floor_position is not None
    tips_m = view.camera.lens_forward_m + view.camera.lens_behind_tips_m
    distance_m, tilt_deg = round(example.floor_position[0] - tips_m, 2), round(math.degrees(view.tilt_rad))
    model = _model(
        f"{example.type}-{distance_m:g}m" + (f"-tilt{tilt_deg}" if tilt_deg else ""), scene, example
    )
    base_row = FRAME_HEIGHT - math.ceil(example.box[1] + example.box[3])
    spread = max(_BASE_ROW_SPREAD, len(model.edges) // 8)
    rows = (max(base_row - spread, 0), base_row + spread + 1)
    return Model(model.name, model.type, model.image, model.edges, distance_m, tilt_deg, rows)
