"""Assembles a library from photographs, or from a calibrated camera's frames."""

import math
from collections.abc import Sequence

from config.errors import InputError
from config.geometry import FRAME_HEIGHT, FRAME_WIDTH
from models.coco import Box, Photo, PhotoSet
from models.edges import edge_bitmap
from models.fitting.fit import Progress, Schedule, fit_cascade
from models.fitting.scenes import Example, Scene
from models.images import shrunk
from models.library import Library, Model

VIEWS_PER_TYPE = 10
_WORKING_SIDES_PX = (320, 960)
_SMALL_OBJECT_PX = 14  # the working size keeps all but the smallest examples at least this large
_BASE_ROW_SPREAD = 2


def from_photos(photos: PhotoSet, effort: float, progress: Progress, seed: int = 0) -> Library:
    """A library of the types that have boxes. `effort` scales the time spent fitting."""
    labelled = {label.type for photo in photos.photos for label in photo.labels if not label.crowd}
    types = tuple(kind for kind in photos.types if kind in labelled)
    scenes = []
    for photo in photos.photos:
        scenes.append(_scene(photo))
        progress("Reading photographs", len(scenes) / len(photos.photos))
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
    views: Sequence[Scene], others: Sequence[Scene], schedule: Schedule, progress: Progress, seed: int = 0
) -> Library:
    """A calibrated library. Each of `views` shows one object straight ahead, and is kept as a model."""
    models = [_calibrated_model(scene) for scene in views]
    types = tuple(dict.fromkeys(model.type for model in models))
    return Library(
        types, tuple(models), FRAME_WIDTH, fit_cascade([*views, *others], types, schedule, progress, seed)
    )


def _scene(photo: Photo) -> Scene:
    image = photo.read()
    height, width = image.shape[:2]
    examples, crowds = [], []
    for label in photo.labels:
        x, y, box_width, box_height = label.box
        left, top = max(x, 0), max(y, 0)
        box = (left, top, min(x + box_width, width) - left, min(y + box_height, height) - top)
        if min(box[2:]) < 1 and not label.crowd:
            raise InputError(
                f"{photo.path}: less than a pixel of the {label.type} box {list(label.box)} shows"
            )
        if label.crowd:
            crowds.append(box)
        else:
            examples.append(Example(label.type, box))
    return _shrunk(Scene(image, tuple(examples), crowds=tuple(crowds)), _WORKING_SIDES_PX[1])


def _working_side_px(scenes: Sequence[Scene]) -> int:
    shares = sorted(max(each.box[2:]) / max(scene.image.shape) for scene in scenes for each in scene.examples)
    wanted_px = round(_SMALL_OBJECT_PX / shares[len(shares) // 20] / 32) * 32
    return min(max(wanted_px, _WORKING_SIDES_PX[0]), max(max(scene.image.shape) for scene in scenes))


def _shrunk(scene: Scene, side_px: int) -> Scene:
    image = shrunk(scene.image, side_px)
    across, down = image.shape[1] / scene.image.shape[1], image.shape[0] / scene.image.shape[0]

    def scaled(box: Box) -> Box:
        return box[0] * across, box[1] * down, box[2] * across, box[3] * down

    examples = tuple(each._replace(box=scaled(each.box)) for each in scene.examples)
    return Scene(image, examples, crowds=tuple(map(scaled, scene.crowds)))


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
