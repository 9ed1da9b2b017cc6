"""Arithmetic on arrays of boxes, each row being (centre x, centre y, width, height) in pixels."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from config.kernels import float_kernel

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
_SAME_BOX = 0.45  # intersection over union
_INSIDE = 0.65  # intersection over the smaller box


def centred(corner_boxes: ArrayLike) -> Floats:
    """Boxes from rows of (left, top, width, height)."""
    boxes = np.array(corner_boxes, np.float32).reshape(-1, 4)
    boxes[:, :2] += boxes[:, 2:] / 2
    return boxes


def sizes(boxes: Floats) -> Floats:
    return np.maximum(boxes[:, 2], boxes[:, 3])


def squared(boxes: Floats) -> Floats:
    """The smallest square window round each box."""
    windows = boxes[:, :4].copy()
    windows[:, 2] = windows[:, 3] = sizes(boxes)
    return windows


def shared_areas(first: Floats, second: Floats) -> Floats:
    """[i, j]: the area that first[i] and second[j] both cover."""
    one, other = first[:, None], second[None]
    reach = (one[..., 2:4] + other[..., 2:4]) / 2 - np.abs(one[..., :2] - other[..., :2])
    sides = np.maximum(np.minimum(reach, np.minimum(one[..., 2:4], other[..., 2:4])), 0)
    return np.asarray(sides[..., 0] * sides[..., 1], np.float32)


def areas(boxes: Floats) -> Floats:
    return boxes[:, 2] * boxes[:, 3]


def overlaps(first: Floats, second: Floats) -> Floats:
    """[i, j]: the intersection over union of first[i] and second[j]."""
    shared = shared_areas(first, second)
    return np.divide(shared, areas(first)[:, None] + areas(second) - shared, dtype=np.float32)


def distinct(boxes: Floats, merits: Floats, least_merit: float, limit: int, nested: bool) -> Indices:
    """The best boxes' rows, best first, without repeats; one `nested` in a better box is a repeat too."""
    rows = np.empty(limit, np.intp)
    return rows[: _suppress(boxes, merits.copy(), least_merit, nested, rows)]


@float_kernel
def _suppress(boxes: Floats, merits: Floats, least_merit: float, nested: bool, rows: Indices) -> int:
    for count in range(len(rows)):
        best, most = -1, least_merit
        for row in range(len(merits)):
            if merits[row] > most:
                best, most = row, merits[row]
        if best < 0:
            return count
        rows[count] = best
        for row in range(len(merits)):
            shared = 1.0
            for axis in range(2):
                one, other = boxes[best, axis + 2], boxes[row, axis + 2]
                reach = (one + other) / 2 - abs(boxes[best, axis] - boxes[row, axis])
                shared *= max(min(reach, one, other), 0.0)
            one, other = boxes[best, 2] * boxes[best, 3], boxes[row, 2] * boxes[row, 3]
            if shared >= _SAME_BOX * (one + other - shared) or (
                nested and shared > _INSIDE * min(one, other)
            ):
                merits[row] = least_merit
    return len(rows)
