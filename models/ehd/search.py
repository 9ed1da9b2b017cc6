"""The best placements of many models in one image, by the dice score."""

import math
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np

from models.ehd.inputs import Bits, BitsLike, Shift, as_bits, as_count, as_model, linear_tariff
from models.ehd.lanes import LANE_BYTES, LANES
from models.ehd.maps import dice_map
from models.ehd.matching import Floats, Integers
from models.ehd.pruning import Selection, keep_best, search_blocks
from models.ehd.scan import can_scan


class Match(NamedTuple):
    model: int  # its index in the list
    x: int  # the top left corner
    y: int
    score: float


class Matches(NamedTuple):
    """Parallel arrays, best first. Ties go by model, y, x."""

    model: Integers
    x: Integers
    y: Integers
    score: Floats


def ehd_search(
    image_bits: BitsLike,
    models: Iterable[BitsLike],
    top: int | None = 5,
    threshold: float = 0.6,
    insert: float = 1,
    delete: float = 1,
    shift: Shift = 0.5,
) -> list[Match]:
    """The `top` placements (None: all) that score `threshold` or more, best first; ties go by model, y, x.

    The score is 1 - distance / (delete x model bits + insert x window bits), and 0 when there are no bits.
    The search is exact and suppresses no neighbours.
    """
    image, prepared = as_bits(image_bits, "image_bits", 2), PreparedModels(models)
    if not isinstance(threshold, Real) or math.isnan(threshold):
        raise ValueError(f"threshold must be a number, not {threshold!r}")
    placements = len(prepared.bitmaps) * image.size
    top = placements if top is None else min(as_count(top, "top", 0), placements)
    found = prepared.search(image, top=top, threshold=threshold, insert=insert, delete=delete, shift=shift)
    return [Match(*match) for match in zip(*(column.tolist() for column in found), strict=True)]


class PreparedModels:
    """Bitmaps packed once, to be searched for in many images."""

    def __init__(self, models: Iterable[BitsLike]) -> None:
        self.bitmaps: Sequence[Bits] = [
            as_model(bits, f"models[{index}]") for index, bits in enumerate(models)
        ]
        self._masks = -np.concatenate([np.empty(0, np.uint8), *self.bitmaps], axis=None, dtype=np.int32)
        self._shapes = np.array([bits.shape for bits in self.bitmaps], np.int64).reshape(-1, 2)
        self._widest = max((bits.shape[1] for bits in self.bitmaps), default=1)
        self._largest = max((bits.size for bits in self.bitmaps), default=1)
        self._all_rows = np.tile([0, 2**62], (len(self.bitmaps), 1))

    def search(
        self,
        image: Bits,
        *,
        top: int,
        threshold: float,
        rows: Integers | None = None,
        peaks: bool = False,
        per_model: int | None = None,
        insert: float = 1,
        delete: float = 1,
        shift: Shift = 0.5,
    ) -> Matches:
        """As `ehd_search`, in one kernel call. `image` is contiguous uint8, 0 or 1, and is not checked.

        rows[m] is the first and last y (of its top) at which model m is tried. They are clipped to the image,
        and last < first leaves the model out. `peaks` keeps only placements that none of their 8 neighbours
        beats, and `per_model` at most that many of each model.
        """
        rows = self._all_rows if rows is None else np.ascontiguousarray(rows, np.int64)
        if rows.shape != self._shapes.shape:
            raise ValueError(f"rows must have the shape {self._shapes.shape}, not {rows.shape}")
        per_model = top if per_model is None else min(per_model, top)
        tariff = None if callable(shift) else linear_tariff(insert, delete, shift, self._widest)
        height, width = image.shape
        selection = Selection(float(threshold), top, per_model, bool(peaks))
        best = np.empty((top + per_model, 2))
        if not (per_model and image.size and self.bitmaps):
            count = 0
        elif tariff is not None and can_scan(tariff, self._largest):
            # More tiles than runs can be skipped, but in a narrow band runs waste fewer lanes.
            spacing = width if rows is self._all_rows and width >= LANE_BYTES else LANE_BYTES
            size = image.size + 8 * spacing + width + LANES
            pixels = np.zeros(3 * size + 7 * spacing + 3 * LANE_BYTES, np.uint8)
            pixels[: image.size] = image.ravel()
            numbers = np.empty(4 * LANES + 2 * height + 2 * width + size + 1, np.int32)
            work = pixels, numbers, np.zeros(image.size + 2 * width + 2), np.empty(image.size + 1, np.int64)
            layout = height, width, spacing, size
            count = search_blocks(*layout, self._masks, self._shapes, rows, tariff, selection, *work, best)
        else:
            count = self._search_maps(image, rows, (insert, delete, shift), selection, best)
        scores, ranks = best[:count, 0], best[:count, 1].astype(np.int64)
        order = np.lexsort((ranks, -scores))
        model, place = np.divmod(ranks[order], image.size)
        y, x = np.divmod(place, width)
        return Matches(model, x, y, scores[order])

    def _search_maps(
        self,
        image: Bits,
        rows: Integers,
        costs: tuple[float, float, Shift],
        selection: Selection,
        best: Floats,
    ) -> int:
        """For the costs that cannot be scanned in blocks."""
        (height, width), count = image.shape, 0
        for index, (model, (first, last)) in enumerate(zip(self.bitmaps, rows.tolist(), strict=True)):
            first, last = max(first, 0), min(last, height - len(model))
            if first > last or model.shape[1] > width:
                continue
            band = image[first : last + len(model)]
            found = dice_map(band, model, *costs)
            y, x = np.nonzero(found >= selection.threshold)
            places, scores = (first + y) * width + x, np.zeros(image.size + 2 * width + 2)
            scores[places + width + 1] = found[y, x]
            count = keep_best(places, len(places), scores, width, index * image.size, selection, best, count)
        return count
