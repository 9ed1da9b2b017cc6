"""Arithmetic on arrays of boxes, each row being (centre x, centre y, width, height) in pixels."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]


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
    return shared / (areas(first)[:, None] + areas(second) - shared)


def unrivalled(rivals: NDArray[np.bool_], limit: int) -> list[int]:
    """Greedy suppression: up to `limit` rows, in order, of which no two are `rivals`."""
    kept: list[int] = []
    beaten = np.zeros(len(rivals), np.bool_)
    for index in range(len(rivals)):
        if not beaten[index]:
            kept.append(index)
            if len(kept) == limit:
                break
            beaten |= rivals[index]
    return kept
