"""The distance from a model to every window of an image."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from config.kernels import kernel
from models.ehd.inputs import BitsLike, Shift, as_bits, as_bytes, as_count, linear_tariff, shift_table
from models.ehd.kernels.arguments import Bits, Floats, Integers, Tariff, unless_papers
from models.ehd.kernels.blocks import Layout, lay_out, scan_image
from models.ehd.kernels.matching import fill_tableau, pair_linear
from models.ehd.kernels.scan import can_scan

_BYTE, _NUMBER = np.dtype(np.uint8), np.dtype(np.int32)
_SLAB_PIXELS = 2**17  # a much larger image is scanned in slabs, whose working room stays in the cache


class _Plan(NamedTuple):
    placements: tuple[int, int]
    steps: tuple[int, int]
    layout: Layout | None = None  # None: in slabs, or else one window at a time
    tariff: Tariff | None = None  # for `scan_image`
    slab_rows: int = 0  # of placements


def ehd_map(
    image_bits: BitsLike,
    model_bits: BitsLike,
    insert: float = 1,
    delete: float = 1,
    shift: Shift = 0.5,
    *,
    row_step: int = 1,
    column_step: int = 1,
    by_columns: bool = False,
) -> Floats:
    """Sums the distances from each model row to the image row under it, with the top left at each [y, x].

    There is one entry for each placement that fits. With steps, entry [y, x] is the placement at
    y x row_step, x x column_step. `by_columns` compares columns instead of rows.
    """
    image, model = as_bytes(image_bits, "image_bits", 2), as_bytes(model_bits, "model_bits", 2)
    linear_shift = None if callable(shift) else shift
    plan = _plan(image.shape, model.shape, insert, delete, linear_shift, row_step, column_step, by_columns)
    distances, steps = np.empty(plan.placements), plan.steps
    if plan.layout and _scan(image, model, by_columns, plan, distances):
        return distances
    image, model = as_bits(image_bits, "image_bits", 2), as_bits(model_bits, "model_bits", 2)
    if plan.layout or plan.slab_rows:  # with a layout, these were booleans that viewed bytes such as 255
        count = plan.slab_rows or len(distances)
        for top in range(0, len(distances), count):
            slab = image[top * steps[0] : (top + count - 1) * steps[0] + len(model)]
            part = _plan(
                slab.shape, model.shape, insert, delete, linear_shift, *steps, by_columns, is_slab=True
            )
            _scan(slab, model, by_columns, part, distances[top : top + count])
    elif by_columns:
        _map_by_windows(image.T.copy(), model.T.copy(), insert, delete, shift, steps[::-1], distances.T)
    else:
        _map_by_windows(image, model, insert, delete, shift, steps, distances)
    return distances


def _scan(image: Bits, model: Bits, by_columns: bool, plan: _Plan, distances: Floats) -> bool:
    assert plan.layout is not None
    table, pixel_room, number_room = plan.layout
    pixels, numbers = np.zeros(pixel_room, _BYTE), np.empty(number_room, _NUMBER)
    lines = model.T.copy() if by_columns else model
    return scan_image(image, lines, table, plan.tariff, pixels, numbers, distances)


@lru_cache(maxsize=4096, typed=True)
def _plan(
    image_shape: tuple[int, int],
    model_shape: tuple[int, int],
    insert: float,
    delete: float,
    shift: float | None,
    row_step: int,
    column_step: int,
    by_columns: bool,
    is_slab: bool = False,
) -> _Plan:
    (image_height, image_width), (height, width) = image_shape, model_shape
    if not height * width:
        raise ValueError(f"model_bits is empty: its shape is {model_shape}")
    row_step = min(as_count(row_step, "row_step", 1), image_height + 1)
    column_step = min(as_count(column_step, "column_step", 1), image_width + 1)
    rows = max((image_height - height) // row_step + 1, 0)
    columns = max((image_width - width) // column_step + 1, 0)
    placements, steps, length = (rows, columns), (row_step, column_step), height if by_columns else width
    tariff = linear_tariff(insert, delete, 0 if shift is None else shift, length)
    # A block takes as long for one window as for hundreds, and longer the further a shift can reach.
    if (
        shift is None
        or not can_scan(tariff, height * width, image_height * image_width)
        or (rows * columns <= max(tariff.reach - 4, 0) // 2 and not is_slab)
    ):
        return _Plan(placements, steps)
    slab_rows = 8 * max(_SLAB_PIXELS // (8 * image_width * row_step), -(-height // 4))
    if rows > 4 * slab_rows:
        return _Plan(placements, steps, slab_rows=slab_rows)
    layout = lay_out(image_shape, model_shape, placements, steps, by_columns)
    return _Plan(placements, steps, layout, unless_papers(tariff))


def _map_by_windows(
    image: Bits, model: Bits, insert: float, delete: float, shift: Shift, steps: tuple[int, int], out: Floats
) -> None:
    width, distances = model.shape[1], np.empty(out.shape)
    tariff = linear_tariff(insert, delete, 0 if callable(shift) else shift, width)
    shift_costs = shift_table(insert, delete, shift, width) if callable(shift) else None
    places, marks, cells = np.empty(4 * width, np.int64), np.empty(width, np.uint8), np.empty((width + 1, 3))
    _sum_rows(image, model, tariff, shift_costs, *steps, places, marks, cells, distances)
    out[:] = distances


@kernel
def _sum_rows(
    image: Bits,
    model: Bits,
    tariff: Tariff,
    shift_costs: Floats | None,
    row_step: int,
    column_step: int,
    places: Integers,
    marks: Bits,
    cells: Floats,
    distances: Floats,
) -> None:
    """`shift_costs`, if given, stand in for the tariff's. `places`, `marks` and `cells` are working room."""
    height, width = model.shape
    for y in range(distances.shape[0]):
        for x in range(distances.shape[1]):
            total, left = 0.0, x * column_step
            for row in range(height):
                bits, window = model[row], image[y * row_step + row][left : left + width]
                if shift_costs is None:
                    total += pair_linear(bits, window, tariff, places, marks)
                else:
                    sources, targets = 0, width
                    for place in range(width):
                        places[sources] = places[targets] = place
                        sources, targets = sources + bits[place], targets + window[place]
                    source, target = places[:sources], places[width:targets]
                    total += fill_tableau(
                        source, target, tariff.insert, tariff.delete, shift_costs, cells, marks[:0]
                    )
            distances[y, x] = total
