"""The floor line: in each column of a frame, where the first thing that stands on the floor begins.

The papers take the lowest edge pixel. That stops at carpet, seams, shadows and cords, so this goes by colour,
and passes over whatever is too flat or too thin to stop a wheel.
"""

from collections import deque
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView, Point
from config.kernels import Floats, Pixels, Series, inlined, typed_kernel
from skills.mapping.field import Field, distance_at, in_sight
from skills.mapping.floor_view import project

LOWEST_THING_M = 0.022
NARROWEST_THING_PX = 4
TINT = 0.045  # how far a colour may stray from the floor's, as a share of its brightness ...
TINT_LEVELS = 2.5  # ... plus this many grey levels of noise
DARKEST, BRIGHTEST = 0.68, 1.24  # against the floor just below
GLARE_LEVEL = 248
SAMPLE_PITCH_PX = 16
REMEMBERED_FRAMES = 41
SAMPLE_EVERY = 4  # frames, once enough are remembered


@inlined
def _compare(pixel: tuple[float, float, float], floor: Series) -> tuple[float, bool]:
    """A pixel's brightness against the floor, and whether its tint differs. Clipped channels say little."""
    along = power = 1e-6
    for channel in range(3):
        if pixel[channel] < GLARE_LEVEL:
            along += pixel[channel] * floor[channel]
            power += floor[channel] ** 2
    brightness = along / power if power > 1 else 255 / min(floor[0], floor[1], floor[2])
    tint_squared = level_squared = 0.0
    for channel in range(3):
        expected = min(brightness * floor[channel], 255.0)
        tint_squared += (pixel[channel] - expected) ** 2
        level_squared += expected**2
    return brightness, tint_squared > TINT**2 * level_squared + TINT_LEVELS**2


@typed_kernel
def _scan(
    image: Pixels,
    floor: Series,
    horizon_row: float,
    rows_per_row: float,
    hidden: Series,
    widths: Series,
    lines: Series,
) -> None:
    is_pale = max(floor[0], floor[1], floor[2]) > 0.8 * GLARE_LEVEL
    top_row = max(int(horizon_row) + 2, 0)
    for column in range(FRAME_WIDTH):
        line, shade, base, height = 0, 1.0, 0, 0
        for row in range(int(hidden[column]) - 1, top_row - 1, -1):
            pixel = float(image[row, column, 0]), float(image[row, column, 1]), float(image[row, column, 2])
            brightness, is_tinted = _compare(pixel, floor)
            # Glare hides how much brighter than the floor a pixel is.
            brightest = 1.6 if max(pixel) >= GLARE_LEVEL and is_pale else BRIGHTEST * shade
            if is_tinted or not DARKEST * shade < brightness < brightest:
                widths[row] += 1
            else:
                widths[row] = 0
                shade = min(max(shade + 0.06 * (brightness - shade), 0.75), 1.25)
            if widths[row] < min(NARROWEST_THING_PX, column + 1):
                height //= 2  # a speck of the floor's colour does not end a thing
                continue
            base = base if height else row
            height += 1
            if not line and height >= max(3.0, rows_per_row * (base - horizon_row)):
                line = base + 1
        lines[column] = top_row
        for covered in range(max(column + 1 - NARROWEST_THING_PX, 0), column + 1):
            lines[covered] = max(lines[covered], line)


@typed_kernel
def _sample(
    image: Pixels, solid: Field, lens: Point, to_floor: Floats, hidden: Series, colours: Floats
) -> int:
    """Pixels that the map says are open floor."""
    count = 0
    for column in range(SAMPLE_PITCH_PX // 2, FRAME_WIDTH, SAMPLE_PITCH_PX):
        for row in range(SAMPLE_PITCH_PX // 2, int(hidden[column]), SAMPLE_PITCH_PX):
            x, y = project(to_floor, column, row)
            if (
                distance_at(solid, x, y) > 0.2
                and (x - lens[0]) ** 2 + (y - lens[1]) ** 2 < 4
                and in_sight(solid, lens[0], lens[1], x, y)
            ):
                for channel in range(3):
                    colours[channel, count] = image[row, column, channel]
                count += 1
    return count


class FloorLine:
    """The floor's colour is the median of many frames, so that a thing which fills one is not floor."""

    def __init__(self, solid: Field) -> None:
        self._solid = solid
        self._seen: deque[list[float]] = deque(maxlen=REMEMBERED_FRAMES)
        self._colours = np.empty((3, FRAME_WIDTH * FRAME_HEIGHT // SAMPLE_PITCH_PX**2 + FRAME_WIDTH))
        self._floor: Series | None = None
        self._frames = 0

    @property
    def level(self) -> float:
        """The floor's brightest channel; 0 until it has been seen."""
        return 0.0 if self._floor is None else max(self._floor.tolist())

    def rows(
        self,
        image: NDArray[np.uint8],
        view: CameraView,
        lens: Point,
        to_floor: Floats,
        hidden_from_row: Series,
    ) -> Series:
        """For each column, the row from which bare floor shows, down to `hidden_from_row`."""
        smooth = np.asarray(cv2.blur(image, (3, 2)), np.uint8)
        self._frames += 1
        if len(self._seen) < REMEMBERED_FRAMES or self._frames % SAMPLE_EVERY == 0:
            count = _sample(smooth, self._solid, lens, to_floor, hidden_from_row, self._colours)
            samples = self._colours[:, :count]
            true_to_colour = samples[:, samples.max(axis=0, initial=0) < GLARE_LEVEL]
            if true_to_colour.shape[1] >= 5 or (count >= 10 and self._floor is None):
                usable = true_to_colour if true_to_colour.shape[1] >= 5 else samples
                self._seen.append([median(channel) for channel in usable.tolist()])
                self._floor = np.array([median(channel) + 0.5 for channel in zip(*self._seen, strict=True)])
        lines = hidden_from_row.copy()
        if self._floor is not None:
            horizon_row = FRAME_HEIGHT / 2 + view.focal_px[1] * view.axes[2][2] / -view.axes[1][2]
            rows_per_row = LOWEST_THING_M / view.camera.lens_height_m
            _scan(
                smooth, self._floor, horizon_row, rows_per_row, hidden_from_row, np.zeros(FRAME_HEIGHT), lines
            )
        return lines
