"""The first stage: windows whose edges lie near a typical outline, by the Extended Hamming Distance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from models.cascade.patches import LEVELS, Pyramids
from models.cascade.windows import Floats
from models.ehd import ehd_map
from models.images import Image

Bits = NDArray[np.uint8]
OBJECT_PX = 8  # each band is rescaled until the objects sought in it are this large
OUTLINE_PX = 10
SIZE_RATIO = 2**0.5  # between neighbouring bands
_STEP_PX = 2
_FAINTEST_EDGE = 5
_EDGE_OVER_TEXTURE = 0.75
_TEXTURE_PX = 13
_LEAST_SCORE = 0.2
_OUTSHONE = np.float32(0.1)
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Band(NamedTuple):
    """The rows in which objects of one size may have their centres."""

    size_px: float
    top: float
    bottom: float


def sizes_between(smallest_px: float, largest_px: float) -> list[float]:
    count = 1 + max(0, math.floor(math.log(largest_px / smallest_px, SIZE_RATIO)))
    return [smallest_px * SIZE_RATIO**index for index in range(count)]


def salient_edges(image: Image) -> Bits:
    """Changes of colour that stand out from the texture round them."""
    change = cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    blue, green, red = cv2.split(change)
    strength = cv2.max(cv2.max(blue, green), red)
    texture = cv2.blur(strength, (_TEXTURE_PX, _TEXTURE_PX))
    least = cv2.convertScaleAbs(texture, alpha=_EDGE_OVER_TEXTURE, beta=_FAINTEST_EDGE)
    return np.greater(strength, least).view(np.uint8)


def propose(
    pyramids: Pyramids, image: int, sheets: Sequence[Sequence[Band]], outline: Bits, limit: int
) -> Floats:
    """The `limit` best windows, best first. The bands of a sheet are searched side by side, in one pass."""
    found = [_peaks(pyramids, image, bands, outline, limit) for bands in sheets if bands]
    if not found:
        return np.empty((0, 4), np.float32)
    peaks = np.concatenate(found)
    return peaks[np.argsort(-peaks[:, 4], kind="stable")[:limit], :4]


def _peaks(pyramids: Pyramids, image: int, bands: Sequence[Band], outline: Bits, limit: int) -> Floats:
    """Rows of a window and its score, which is marked down if a neighbour's is higher."""
    sheet, layout = _sheet(pyramids, image, bands)
    scores = _dice_scores(salient_edges(sheet), outline)
    scores -= _OUTSHONE * (cv2.dilate(scores, _NEIGHBOURS) > scores)
    spare = min(2 * limit, scores.size)  # some of the best will lie between two bands
    least = max(_LEAST_SCORE, np.partition(scores.ravel(), -spare)[-spare])
    rows, columns = np.divmod(np.flatnonzero(scores >= least), scores.shape[1])
    left, last_column, last_row, pixel, top = layout[
        np.searchsorted(layout[1:, 0], columns * _STEP_PX, "right")
    ].T
    across, down = columns * _STEP_PX - left, rows * _STEP_PX
    peaks = np.empty((len(rows), 5), np.float32)
    peaks[:, 0] = across * pixel
    peaks[:, 1] = down * pixel + top
    peaks[:, 2] = peaks[:, 3] = OBJECT_PX * pixel
    peaks[:, 4] = scores[rows, columns]
    return peaks[(across <= last_column) & (down <= last_row)]


def _sheet(pyramids: Pyramids, image: int, bands: Sequence[Band]) -> tuple[Image, Floats]:
    """The rescaled bands side by side; and for each, where it lies and how to get back to the image."""
    width = pyramids.level(image, 0).shape[1]
    rows = max(math.ceil((band.bottom - band.top) * OBJECT_PX / band.size_px) for band in bands)
    strips, layout, left = [], [], 0
    for size_px, top, bottom in bands:
        pixel = size_px / OBJECT_PX
        halvings = min(max(0, round(math.log2(pixel) - 0.01)), LEVELS - 1)
        scale, margin = 0.5**halvings, (OUTLINE_PX - 1) / 2 * pixel
        columns = math.ceil(width / pixel)
        to_source = [
            [pixel * scale, 0, -margin * scale - 0.5],
            [0, pixel * scale, (top - margin) * scale - 0.5],
        ]
        strips.append(
            cv2.warpAffine(
                pyramids.level(image, halvings),
                np.array(to_source),
                (columns + OUTLINE_PX, rows + OUTLINE_PX),
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            )
        )
        layout.append((left, columns, (bottom - top) / pixel + _STEP_PX, pixel, top))
        left += columns + OUTLINE_PX
    return np.concatenate(strips, axis=1), np.array(layout, np.float32)


def _dice_scores(edges: Bits, outline: Bits) -> Floats:
    window_bits = cv2.boxFilter(edges, cv2.CV_32F, outline.shape, anchor=(0, 0), normalize=False)
    bits = window_bits[: 1 - OUTLINE_PX : _STEP_PX, : 1 - OUTLINE_PX : _STEP_PX] + np.float32(
        np.count_nonzero(outline)
    )
    distances = ehd_map(edges, outline, row_step=_STEP_PX, column_step=_STEP_PX)
    return 1 - distances.astype(np.float32) / bits
