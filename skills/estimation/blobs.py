"""Finds small patches that lie alone on even floor. One frame cannot tell them from a low, rounded thing."""

import cv2
import numpy as np
from numpy import float32 as real
from numpy import uint64 as index

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH
from config.kernels import Grid, Mask, Pixels, inlined, typed_kernel
from skills.estimation.colours import Colour, colour_at, compare, power_of, squared_distance
from skills.estimation.sides import Horizon

CONTRAST, CONTRAST_LEVELS = 0.2, 10.0  # as a share of the floor's brightness, plus noise
WIDEST_M, LOWEST_M, TALLEST_M = 0.22, 0.026, 0.14
LEAST_ROWS, FURTHEST_M = 4, 1.7
FILLED, ALONE = 0.42, 0.8  # the shares of its box that it fills, and of a ring round that which is floor
RING_PX = 3
OWN_SHARE = 0.35  # of its contrast with the floor: a colour this near to its own is more of it
GAP = np.ones((5, 3), np.uint8)  # part of a thing may have the floor's colour

Blob = tuple[int, int, int, int]  # left, top, width and height


@inlined
def _differs(pixel: Colour, floor: Colour) -> bool:
    return bool(
        squared_distance(pixel, floor) > real(CONTRAST**2) * power_of(floor) + real(CONTRAST_LEVELS**2)
    )


@inlined
def _flank_px(row: float, horizon: Horizon) -> int:
    """How far to each side of a thing's middle there is floor."""
    return min(int(0.85 * WIDEST_M * (row - horizon[0]) / horizon[1]) + 1, FRAME_WIDTH)


@typed_kernel
def _mark_unlike_flanks(image: Pixels, horizon: Horizon, first_row: int, line: Grid, mask: Mask) -> None:
    """`line` is room for each channel of a row whose end pixels are repeated, so that the loops vectorise."""
    blue, green, red = line[0], line[1], line[2]
    for row in range(first_row, FRAME_HEIGHT):
        flank = index(_flank_px(row, horizon))
        first, last = colour_at(image, row, 0), colour_at(image, row, FRAME_WIDTH - 1)
        for at in range(flank):
            beyond = at + flank + index(FRAME_WIDTH)
            blue[at], green[at], red[at] = first
            blue[beyond], green[beyond], red[beyond] = last
        for at in range(index(FRAME_WIDTH)):
            blue[at + flank], green[at + flank], red[at + flank] = colour_at(image, row, at)
        for left in range(index(FRAME_WIDTH)):
            here, right = left + flank, left + flank + flank
            pixel = blue[here], green[here], red[here]
            mask[row, left] = _differs(pixel, (blue[left], green[left], red[left])) & _differs(
                pixel, (blue[right], green[right], red[right])
            )


@inlined
def _is_other(image: Pixels, row: int, column: int, floor: Colour) -> bool:
    pixel = colour_at(image, row, column)
    return compare(pixel, floor)[1] and _differs(pixel, floor)


@inlined
def _ring(blob: Blob) -> tuple[int, int, int, int]:
    """Its left, top, right and bottom."""
    right = min(blob[0] + blob[2] + RING_PX, FRAME_WIDTH) - 1
    bottom = min(blob[1] + blob[3] + RING_PX, FRAME_HEIGHT) - 1
    return max(blob[0] - RING_PX, 0), max(blob[1] - RING_PX, 0), right, bottom


@inlined
def _middle_colour(image: Pixels, blob: Blob) -> tuple[Colour, real]:
    """Its mean, and the square of its spread."""
    x, y, width, height = blob
    blue = green = red = power = count = real(0)
    for row in range(y + height // 4, y + height - height // 4):
        for column in range(x + width // 4, x + width - width // 4):
            pixel = colour_at(image, row, column)
            blue, green, red = blue + pixel[0], green + pixel[1], red + pixel[2]
            power, count = power + power_of(pixel), count + real(1)
    mean = blue / count, green / count, red / count
    return mean, power / count - power_of(mean)


@typed_kernel
def _runs_on(image: Pixels, blob: Blob, horizon: Horizon) -> bool:
    """Whether it is only the tip of something of one colour, such as a shadow or a corner of tape."""
    (x, y, width, height), (left, top, right, bottom) = blob, _ring(blob)
    (own, spread), row, column = _middle_colour(image, blob), y + height // 2, x + width // 2
    flank = _flank_px(row, horizon)
    contrast = min(
        squared_distance(own, colour_at(image, row, max(column - flank, 0))),
        squared_distance(own, colour_at(image, row, min(column + flank, FRAME_WIDTH - 1))),
    )
    nearest = contrast
    for column in range(left, right + 1):
        nearest = min(nearest, squared_distance(own, colour_at(image, top, column)))
    for column in (left, right):
        is_cut_off = x - 1 <= column <= x + width  # by the frame's edge
        for row in range(top, top if is_cut_off else bottom):
            nearest = min(nearest, squared_distance(own, colour_at(image, row, column)))
    return bool(spread < contrast and nearest < OWN_SHARE**2 * contrast)


@typed_kernel
def _is_alone(image: Pixels, blob: Blob) -> bool:
    """Whether the ring round it has the tint of the floor above its corners, in sun or in shadow."""
    left, top, right, bottom = _ring(blob)
    for corner in (left, right):
        floor, unlike = colour_at(image, top, corner), 0
        for column in range(left, right + 1):
            unlike += _is_other(image, top, column, floor) + _is_other(image, bottom, column, floor)
        for row in range(top, bottom + 1):
            unlike += _is_other(image, row, left, floor) + _is_other(image, row, right, floor)
        if unlike < (1 - ALONE) * 2 * (right - left + bottom - top):
            return True
    return False


def find_blobs(image: Pixels, horizon: Horizon, focal_px: float) -> list[Blob]:
    """`image` is smoothed. What reaches its foot is left out, since that may be the gripper or its load."""
    (horizon_row, lens_height_m), mask = horizon, np.zeros((FRAME_HEIGHT, FRAME_WIDTH), np.uint8)
    first_row = min(max(int(horizon_row + 0.5 * focal_px * lens_height_m / FURTHEST_M), 0), FRAME_HEIGHT)
    _mark_unlike_flanks(image, horizon, first_row, np.empty((3, 3 * FRAME_WIDTH), real), mask)
    x, y, across, down = cv2.boundingRect(mask)
    if down < LEAST_ROWS:
        return []
    whole = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, GAP)[y : y + down, x : x + across]
    boxes = cv2.connectedComponentsWithStats(whole, ltype=cv2.CV_16U)[2][1:]
    blobs = []
    for left, top, width, height, area in boxes[boxes[:, cv2.CC_STAT_HEIGHT] >= LEAST_ROWS].tolist():
        left, top = left + x, top + y
        px_per_m = (top + height - horizon_row) / lens_height_m
        if (
            LOWEST_M < height / px_per_m < TALLEST_M
            and LOWEST_M < width / px_per_m < WIDEST_M
            and area > FILLED * width * height
            and top + height < FRAME_HEIGHT - 1
            and _is_alone(image, (left, top, width, height))
            and not _runs_on(image, (left, top, width, height), horizon)
        ):
            blobs.append((left, top, width, height))
    return blobs
