"""The floor line: in each column of a frame, where the first thing that stands on the floor begins.

The papers take the lowest edge pixel. That stops at carpet, seams, shadows and cords, so this goes by colour,
and passes over whatever is too flat to stop a wheel.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView
from skills.kernel import Pixels, Series, kernel

LOWEST_THING_M = 0.02
TINT = 0.045  # how far a colour may stray from the floor's, as a share of its brightness ...
TINT_LEVELS = 2.5  # ... plus this many grey levels of noise
DARKEST, BRIGHTEST = 0.68, 1.24  # against the floor just below
LEARNING_RATE = 0.1


@kernel
def _scan(
    image: Pixels, floor: Series, horizon_row: float, rows_per_row: float, hidden: Series, lines: Series
) -> None:
    power = floor[0] ** 2 + floor[1] ** 2 + floor[2] ** 2
    for column in range(FRAME_WIDTH):
        row = int(hidden[column]) - 1
        lines[column] = max(horizon_row + 1, 0.0)
        shade, first, strange = 1.0, 0, 0
        while row > horizon_row + 1 and row >= 0:
            blue, green, red = (
                float(image[row, column, 0]),
                float(image[row, column, 1]),
                float(image[row, column, 2]),
            )
            brightness = (blue * floor[0] + green * floor[1] + red * floor[2]) / power
            tint_squared = blue**2 + green**2 + red**2 - brightness**2 * power
            tolerance = TINT if max(blue, green, red) < 250 else 2 * TINT  # glare washes colours out
            if tint_squared > (tolerance * brightness) ** 2 * power + TINT_LEVELS**2 or not (
                DARKEST * shade < brightness < BRIGHTEST * shade
            ):
                first = first if strange else row
                strange += 2
                if strange >= 2 * max(3.0, rows_per_row * (first - horizon_row)):
                    lines[column] = first + 1
                    break
            else:
                strange = strange // 2 if strange > 2 else 0
                shade = min(max(shade + 0.06 * (brightness - shade), 0.75), 1.25)
            row -= 1


class FloorLine:
    """Learns the floor's colour as it goes, slowly, so that a thing which fills the view is not taken for floor."""

    def __init__(self) -> None:
        self._floor: Series | None = None

    def rows(self, image: NDArray[np.uint8], view: CameraView, hidden_from_row: Series) -> Series:
        """For each column, the row from which bare floor shows, down to `hidden_from_row`."""
        horizon_row = FRAME_HEIGHT / 2 + view.focal_px[1] * view.axes[2][2] / -view.axes[1][2]
        smooth = np.asarray(cv2.blur(image, (3, 2)), np.uint8)
        if self._floor is None:
            self._floor = np.median(smooth[-25:].reshape(-1, 3), axis=0) + 1
        lines = np.empty(FRAME_WIDTH)
        _scan(
            smooth,
            self._floor,
            horizon_row,
            LOWEST_THING_M / view.camera.lens_height_m,
            hidden_from_row,
            lines,
        )
        # A seam that runs away from the camera is tall in the picture, but narrow.
        lines = np.asarray(cv2.morphologyEx(lines[None], cv2.MORPH_OPEN, np.ones((1, 5), np.uint8))[0], float)
        row = int(hidden_from_row.min()) - 8
        bare = lines < row - 4
        if row > horizon_row + 20 and np.count_nonzero(bare) > FRAME_WIDTH / 4:
            self._floor += LEARNING_RATE * (smooth[row, bare].mean(axis=0) + 1 - self._floor)
        return lines
