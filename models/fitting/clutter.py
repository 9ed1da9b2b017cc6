"""Invented backgrounds. A few photographs show too little of what is *not* the object."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from config.geometry import FRAME_WIDTH
from models.fitting.scenes import Scene
from models.images import Image, resized, shrunk

_Points = NDArray[np.float64]
_WIDTH, _HEIGHT = 320, 240
_MOST_PHOTOS = 500
_SCRAP_SOURCE_SIDES_PX = np.geomspace(72, 430, 16).astype(int).tolist()
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
_CIRCLE = np.array([(math.cos(turn), math.sin(turn)) for turn in np.arange(14) * math.tau / 14]) / 2


def invented_scenes(scenes: Sequence[Scene], count: int, rng: np.random.Generator) -> list[Scene]:
    """Returns scenes without objects: a third are clutter, and the rest are collages on that clutter."""
    photos = [_emptied(scene) for scene in scenes[:: 1 + len(scenes) // _MOST_PHOTOS]]
    side_px = FRAME_WIDTH if scenes[0].view else _WIDTH

    @lru_cache(maxsize=256)
    def scaled(photo: int, size: int) -> Image:
        return shrunk(photos[photo], _SCRAP_SOURCE_SIDES_PX[size])

    def any_source() -> Image:
        return scaled(*rng.integers((len(photos), len(_SCRAP_SOURCE_SIDES_PX))).tolist())

    invented = []
    for _ in range(math.ceil(count / 3)):
        backdrop = _clutter(photos, rng)
        images = backdrop, _collage(backdrop, any_source, rng), _collage(backdrop, any_source, rng)
        invented += [Scene(shrunk(image, side_px)) for image in images]
    return invented[:count]


def _clutter(photos: list[Image], rng: np.random.Generator) -> Image:
    """Draws overlapping shapes of every size, in the photographs' colours and in others, as a camera would.

    The sizes follow a power law, as in the dead leaves model of natural images.
    """
    size = np.array([2 * _WIDTH, 2 * _HEIGHT])
    palette = [_colour(photos, rng) for _ in range(round(4 * 10 ** rng.random()))]
    canvas = np.full((*size[::-1], 3), palette[0], np.uint8)
    slant_deg, vanishing = rng.normal(0, 8), rng.uniform(0, size)
    spans = np.sort(10 / rng.uniform(0.02, 1, round(400 ** rng.uniform(0.4, 1))))[::-1]
    has_depth = rng.random() < 0.5
    for span in (*rng.uniform(150, 500, rng.integers(6)), *spans):
        centre = rng.uniform(0, size)
        if has_depth:  # things crowd and shrink towards the vanishing point
            nearness = rng.uniform(0.1, 1)
            centre, span = vanishing + nearness * (centre - vanishing), span * (0.3 + nearness)
        angle_deg = slant_deg + 90 * rng.integers(2) if rng.random() < 0.7 else rng.uniform(0, 180)
        colour = palette[rng.integers(len(palette))] * rng.uniform(0.7, 1.2)
        for corners in _shapes(centre, span, angle_deg, vanishing, rng):
            cv2.fillPoly(canvas, [corners.astype(np.int32)], colour.tolist())
    return _photographed(resized(canvas, _WIDTH, _HEIGHT), rng)


def _shapes(
    centre: _Points, span: float, angle_deg: float, vanishing: _Points, rng: np.random.Generator
) -> list[_Points]:
    """Returns the corners of a bar, a panel, a receding face or a blob, or of a row of them."""
    kind, sides = rng.random(), span * np.exp(rng.normal(0, 0.5, 2))
    if kind < 0.35:
        sides = np.array([span * 4, rng.uniform(1, 3 + span / 4)])
    corners = _SQUARE
    if kind > 0.8:
        corners = _CIRCLE * (1 + rng.choice((0, 0.25)) * rng.standard_normal((len(_CIRCLE), 1)))
    axes = cv2.getRotationMatrix2D((0, 0), angle_deg, 1)[:, :2]
    corners = centre + (corners * sides) @ axes
    if 0.65 < kind <= 0.8:
        corners[2:] = corners[1::-1] + (vanishing - corners[1::-1]) * min(0.8, span / _WIDTH)
    step = axes[1] * sides[1] * rng.uniform(1.3, 4)
    return [corners + number * step for number in range(rng.integers(2, 7) if rng.random() < 0.15 else 1)]


def _photographed(drawing: Image, rng: np.random.Generator) -> Image:
    """Adds uneven light, grain, lamps and glints, and a lens's blur or a camera's sharpening."""
    image, (height, width) = drawing.astype(np.float32), drawing.shape[:2]
    grain, roughness = rng.uniform(0.4, 1.5), 0.4 * rng.random() ** 2
    light = np.ones((height, width), np.float32)
    for cells in (4, 16, 40, 100, 240):
        shade = rng.normal(
            1, rng.uniform(0, max(roughness, 0.6 / cells)) / cells**0.25, (round(cells * grain), cells)
        )
        light *= cv2.resize(shade.astype(np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
    lamps = np.zeros_like(light)
    for _ in range(rng.integers(12)):
        sides = tuple(width / 100 * 8 ** rng.random() * np.exp(rng.normal(0, 0.4, 2)))
        cv2.ellipse(
            lamps, (tuple(rng.uniform(0, (width, height))), sides, 0), rng.uniform(50, 300), cv2.FILLED
        )
    glow = cv2.GaussianBlur(lamps, (0, 0), rng.uniform(0.5, 2.5))
    soft = cv2.GaussianBlur(image * light[..., None] + glow[..., None], (0, 0), rng.uniform(0.3, 0.9))
    sharpened = soft + np.float32(rng.uniform(-0.3, 0.8)) * (soft - cv2.GaussianBlur(soft, (0, 0), 1.5))
    _, jpeg = cv2.imencode(
        ".jpg",
        np.clip(sharpened, 0, 255).astype(np.uint8),
        (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(70, 98))),
    )
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)


def _collage(backdrop: Image, any_source: Callable[[], Image], rng: np.random.Generator) -> Image:
    """Strews `backdrop` with shrunk and turned scraps of the photographs: real detail, newly arranged."""
    image = backdrop.copy()
    for _ in range(rng.integers(5, 60)):
        source = any_source()
        origin, centre = rng.uniform(0, source.shape[1::-1]), rng.uniform(0, (_WIDTH, _HEIGHT))
        move = cv2.getRotationMatrix2D(tuple(origin), 90 * rng.integers(4) + rng.normal(0, 12), 1)
        move[:, 2] = move[:, 2] + centre - origin
        sides = rng.uniform(8, 90) * np.exp(rng.normal(0, 0.5, 2))
        corners = cv2.boxPoints((tuple(centre), tuple(sides), rng.normal(0, 15))).astype(np.int32)
        first = corners.min(axis=0).clip(0)
        (left, top), (right, bottom) = first, corners.max(axis=0) + 1
        target = image[top:bottom, left:right]
        move[:, 2] -= first
        scrap = cv2.warpAffine(source, move, target.shape[1::-1], borderMode=cv2.BORDER_REFLECT)
        mask = cv2.fillConvexPoly(np.zeros(target.shape[:2], np.uint8), corners - first, 1)
        cv2.copyTo(cv2.convertScaleAbs(scrap, alpha=rng.uniform(0.4, 1.3)), mask, target)
    return image


def _emptied(scene: Scene) -> Image:
    """Returns the scene's picture, shrunk, with every object painted over in the colours beside it."""
    image = scene.image.copy()
    for x, y, width, height in (*(each.box for each in scene.examples), *scene.ignored, *scene.crowds):
        rows, left = slice(int(y), math.ceil(y + height)), int(x)
        image[rows, left : math.ceil(x + width)] = image[
            rows, min(max(left - 2, 0), image.shape[1] - 1), None
        ]
    return shrunk(image, _WIDTH)


def _colour(photos: list[Image], rng: np.random.Generator) -> NDArray[np.float64]:
    if rng.random() < 0.5:
        photo = photos[rng.integers(len(photos))]
        colour = photo[rng.integers(photo.shape[0]), rng.integers(photo.shape[1])] * rng.uniform(0.6, 1.2)
    else:
        colour = rng.uniform(10, 250) * np.exp(rng.normal(0, rng.choice((0.05, 0.15, 0.5)), 3))
    return np.asarray(np.clip(colour, 0, 255), np.float64)
