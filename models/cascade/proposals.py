"""The first stage: windows whose edges lie near a typical outline, by the Extended Hamming Distance."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from models.cascade.patches import Pyramids
from models.cascade.sheets import OUTLINE_PX, STEP_PX, Sheet
from models.cascade.windows import Floats
from models.ehd import ehd_map
from models.images import Image

Bits = NDArray[np.uint8]
_FAINTEST_EDGE = 5
_EDGE_OVER_TEXTURE = 0.75
_TEXTURE_PX = 13
_LEAST_SCORE = 0.35
_OUTSHONE = np.float32(0.1)
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def salient_edges(image: Image) -> Bits:
    """Changes of colour that stand out from the texture round them."""
    change = cv2.morphologyEx(image, cv2.MORPH_GRADIENT, _NEIGHBOURS[:2, :2])
    blue, green, red = cv2.split(change)
    strength = cv2.max(cv2.max(blue, green), red)
    texture = cv2.blur(strength, (_TEXTURE_PX, _TEXTURE_PX))
    least = cv2.convertScaleAbs(texture, alpha=_EDGE_OVER_TEXTURE, beta=_FAINTEST_EDGE)
    return np.greater(strength, least).view(np.uint8)


def propose(pyramids: Pyramids, image: int, sheets: Sequence[Sheet], outline: Bits, limit: int) -> Floats:
    """The `limit` best windows, best first."""
    windows, scores = [np.empty((0, 4), np.float32)], [np.empty(0, np.float32)]
    for sheet in sheets:
        cells = _dice_scores(salient_edges(sheet.drawn(pyramids, image)), outline)
        cells *= sheet.in_band
        # A cell beside a better one is probably the same object, so it waits its turn.
        cells -= _OUTSHONE * (cv2.dilate(cells, _NEIGHBOURS) > cells)
        good = np.flatnonzero(cells > _LEAST_SCORE)
        windows.append(sheet.windows.take(good, axis=0))
        scores.append(cells.take(good))
    return np.concatenate(windows).take(np.argsort(-np.concatenate(scores), kind="stable")[:limit], axis=0)


def _dice_scores(edges: Bits, outline: Bits) -> Floats:
    window_bits = cv2.boxFilter(edges, cv2.CV_32F, outline.shape, anchor=(0, 0), normalize=False)
    bits = window_bits[: 1 - OUTLINE_PX : STEP_PX, : 1 - OUTLINE_PX : STEP_PX] + np.float32(
        np.count_nonzero(outline)
    )
    distances = ehd_map(edges, outline, row_step=STEP_PX, column_step=STEP_PX)
    return 1 - distances.astype(np.float32) / bits
