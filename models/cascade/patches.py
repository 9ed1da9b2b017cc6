"""Cuts small square patches out of images, at any position, scale and rotation."""

import math
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from config.kernels import float_kernel
from models.cascade.windows import Floats
from models.ehd.simd import interpolate, pointer
from models.images import Image

LEVELS = 7
_MOST_PIXELS_PER_STEP = 1.5  # beyond this a patch would alias, so it is cut from the next level


class Pyramids:
    """Holds colour images, each also at half its size, a quarter, and so on."""

    def __init__(self, images: Sequence[Image]) -> None:
        layout, start = [], 0
        for image in images:
            height, width = image.shape[:2]
            for _ in range(LEVELS):
                layout.append((start, width, height))
                start, width, height = start + 3 * width * height, width // 2 or 1, height // 2 or 1
        self._levels, self._layout = layout, np.array(layout, np.int64)
        self._pixels = np.zeros(start + 1, np.uint8)  # `interpolate` reads one byte more
        for index, image in enumerate(images):
            larger = self.level(index, 0)
            larger[:] = image
            for halvings in range(1, LEVELS):
                smaller = self.level(index, halvings)
                height, width, _ = smaller.shape
                # An odd last row or column is dropped, to keep the levels aligned.
                cv2.resize(larger[: 2 * height, : 2 * width], (width, height), smaller, 0, 0, cv2.INTER_AREA)
                larger = smaller

    def level(self, image: int, halvings: int) -> Image:
        start, width, height = self._levels[image * LEVELS + halvings]
        return self._pixels[start : start + 3 * width * height].reshape(height, width, 3)

    def cut(self, placements: Floats, side: int) -> Floats:
        """Returns pixels as [patch, row, column, 3]. Beyond an image, its border is repeated.

        A placement is (image, centre x, centre y, x and y across the patch, x and y down it, blur),
        in the image's pixels. A blur of 2 halves the detail.
        """
        values = np.empty(len(placements) * side * side * 3 + 1, np.float32)
        corners, shares = np.empty(side * side, np.int32), np.empty((2, side * side), np.float32)
        _cut(self._pixels, self._layout, placements, *_grid(side), corners, shares, values)
        return values[:-1].reshape(len(placements), side, side, 3)


@cache
def _grid(side: int) -> tuple[int, Floats, Floats]:
    """Returns the side, and how far down and across from a patch's middle each of its pixels is."""
    rows, columns = np.indices((side, side), np.float32).reshape(2, -1) - np.float32((side - 1) / 2)
    return side, rows, columns


def upright(windows: Floats, context: float, image: int = 0) -> Floats:
    """Returns placements that show each square window with its surroundings, `context` times as wide."""
    placements = np.zeros((len(windows), 8), np.float32)
    placements[:, 0] = image
    placements[:, 1:3] = windows[:, :2]
    placements[:, 3] = placements[:, 6] = windows[:, 2] * context
    placements[:, 7] = 1
    return placements


def standardise(patches: Floats) -> Floats:
    """Evens out each patch's brightness and contrast, in place, leaving a trace of both."""
    _standardise(patches.reshape(len(patches), math.prod(patches.shape[1:])))
    return patches


@float_kernel
def _cut(
    pixels: Image,
    layout: NDArray[np.int64],
    placements: Floats,
    side: int,
    rows: Floats,
    columns: Floats,
    corners: NDArray[np.int32],
    shares: Floats,
    out: Floats,
) -> None:
    """`corners` and `shares` are working room. Filling them first lets that loop use vector instructions."""
    real = np.float32
    for patch in range(len(placements)):
        across_x, across_y = placements[patch, 3], placements[patch, 4]
        down_x, down_y = placements[patch, 5], placements[patch, 6]
        step = np.sqrt(abs(across_x * down_y - across_y * down_x)) * placements[patch, 7] / side
        level, scale = int(placements[patch, 0]) * LEVELS, real(1)
        for _ in range(LEVELS - 1):
            if step * scale > _MOST_PIXELS_PER_STEP:
                level += 1
                scale *= real(0.5)
        start, width, height = layout[level, 0], layout[level, 1], layout[level, 2]
        last_x, last_y = real(max(width - 1.001, 0.0)), real(max(height - 1.001, 0.0))
        right, below, pace = 3 if width > 1 else 0, 3 * width if height > 1 else 0, scale / real(side)
        centre_x = placements[patch, 1] * scale - real(0.5)
        centre_y = placements[patch, 2] * scale - real(0.5)
        for index in range(len(corners)):
            down, across = rows[index] * pace, columns[index] * pace
            x = min(max(centre_x + across * across_x + down * down_x, real(0)), last_x)
            y = min(max(centre_y + across * across_y + down * down_y, real(0)), last_y)
            left, top = np.int32(x), np.int32(y)
            corners[index] = top * np.int32(below) + left * 3
            shares[0, index], shares[1, index] = x - real(left), y - real(top)
        image, values = pointer(pixels, start), pointer(out, 3 * patch * len(corners))
        for index in range(len(corners)):
            corner, colour = pointer(image, corners[index]), pointer(values, 3 * index)
            interpolate(colour, corner, right, below, shares[0, index], shares[1, index])


@float_kernel
def _standardise(patches: Floats) -> None:
    real, count = np.float32, patches.shape[1]
    for patch in range(len(patches)):
        total, squares = real(0), real(0)
        for index in range(count):
            total += patches[patch, index]
            squares += patches[patch, index] * patches[patch, index]
        mean = total / real(count)
        spread = np.sqrt(max(squares / real(count) - mean * mean, real(0)))
        gain = real(1.5) / (spread + real(16))
        offset = (mean - real(128)) / real(256) - mean * gain
        for index in range(count):
            patches[patch, index] = patches[patch, index] * gain + offset
