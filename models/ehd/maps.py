"""The distance from a model to every window of an image."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.ehd.inputs import (
    Bits,
    BitsLike,
    Shift,
    Tariff,
    as_bits,
    as_count,
    as_model,
    linear_tariff,
    shift_table,
)
from models.ehd.lanes import LANE_BYTES, LANES, kernel, pointer
from models.ehd.matching import Floats, Integers, fill_tableau, pair_linear
from models.ehd.scan import accumulate, can_scan, pack, scan_block, to_distance, window_bits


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
    """[y, x] is the sum of the distances from each model row to the image row under it, top left at y, x.

    There is one entry for each placement that fits. With steps, entry [y, x] is the placement at
    y x row_step, x x column_step. `by_columns` compares columns instead of rows.
    """
    image, model = as_bits(image_bits, "image_bits", 2), as_model(model_bits, "model_bits")
    row_step, column_step = as_count(row_step, "row_step", 1), as_count(column_step, "column_step", 1)
    (image_height, image_width), (height, width) = image.shape, model.shape
    row_step, column_step = min(row_step, image_height + 1), min(column_step, image_width + 1)
    rows, columns = (image_height - height) // row_step + 1, (image_width - width) // column_step + 1
    distances = np.empty((max(rows, 0), max(columns, 0)))
    length = height if by_columns else width
    if not callable(shift):
        tariff = linear_tariff(insert, delete, shift, length)
        if not distances.size:
            return distances
        # A block takes as long for one window as for all of them.
        if can_scan(tariff, model.size) and distances.size > tariff.reach // 2:
            phases = min(row_step, height) * min(column_step, width)
            stride = -(-image_width // column_step)
            size = phases * -(-image_height // row_step) * stride + 16 * max(stride, LANE_BYTES) + LANES
            pixels = np.zeros(2 * size, np.uint8)
            numbers = np.empty(
                2 * LANES + model.size + height + width + image.size + 2 * image_width + 2, np.int32
            )
            _map_by_blocks(
                image, model, tariff, row_step, column_step, bool(by_columns), pixels, numbers, distances
            )
            return distances
    if by_columns:
        steps = {"row_step": column_step, "column_step": row_step}
        return ehd_map(image.T, model.T, insert, delete, shift, **steps, by_columns=False).T.copy()
    if callable(shift):
        costs = shift_table(insert, delete, shift, length)
        work = np.empty((2, width), np.int64), np.empty((width + 1, 3)), np.empty(0, np.uint8)
        _map_by_tableau(
            image, model, float(insert), float(delete), costs, row_step, column_step, *work, distances
        )
    else:
        stacks, unpaired = np.empty(4 * width, np.int64), np.empty(width, np.uint8)
        _map_by_windows(image, model, tariff, row_step, column_step, stacks, unpaired, distances)
    return distances


def dice_map(
    image: Bits, model: Bits, insert: float = 1, delete: float = 1, shift: Shift = 0.5, **layout: Any
) -> Floats:
    """The dice score of each placement of `ehd_map`, whose keywords `layout` holds."""
    distances = ehd_map(image, model, insert, delete, shift, **layout)
    image_bits = window_sums(image, model.shape, layout.get("row_step", 1), layout.get("column_step", 1))
    worst = float(delete) * int(model.sum()) + float(insert) * image_bits
    return np.maximum(1 - np.divide(distances, worst, out=np.ones_like(distances), where=worst > 0), 0)


def window_sums(image: Bits, shape: tuple[int, ...], row_step: int = 1, column_step: int = 1) -> Integers:
    """The number of bits in each window of that shape."""
    height, width = shape
    sums = np.zeros((image.shape[0] + 1, image.shape[1] + 1), np.int64)
    np.cumsum(image.cumsum(axis=1, dtype=np.int64), axis=0, out=sums[1:, 1:])
    bands = (sums[height:] - sums[:-height])[::row_step]
    return (bands[:, width:] - bands[:, :-width])[:, ::column_step]


@kernel
def _map_by_blocks(
    image: Bits,
    model: Bits,
    tariff: Tariff,
    row_step: int,
    column_step: int,
    by_columns: bool,
    pixels: Bits,
    numbers: NDArray[np.int32],
    distances: Floats,
) -> None:
    """`pixels`, which is zeroed, and `numbers` are working room."""
    (image_height, image_width), (height, width), (rows, columns) = image.shape, model.shape, distances.shape
    at_reach, past_reach, masks = pointer(numbers, 0), pointer(numbers, LANES), pointer(numbers, 2 * LANES)
    row_offsets = pointer(masks, model.size)
    column_offsets = pointer(row_offsets, height)
    sums = pointer(column_offsets, width)

    # Each phase of the steps becomes an image of its own, in which successive windows are neighbours.
    stride = -(-image_width // column_step)
    phase_size, column_phases = -(-image_height // row_step) * stride, min(column_step, width)
    for y in range(image_height):
        for phase in range(column_phases if y % row_step < height else 0):
            source = pointer(image, y * image_width + phase)
            copy = pointer(
                pixels, (y % row_step * column_phases + phase) * phase_size + y // row_step * stride
            )
            for x in range(-((phase - image_width) // column_step)):
                copy[x] = source[x * column_step]
    for x in range(width):
        column_offsets[x] = x % column_step * phase_size + x // column_step
    model_bits = 0
    for y in range(height):
        row_offsets[y] = y % row_step * column_phases * phase_size + y // row_step * stride
        for x in range(width):
            masks[x * height + y if by_columns else y * width + x] = -np.int32(model[y, x])
            model_bits += model[y, x]
    lines, length = (width, height) if by_columns else (height, width)
    line_offsets, bit_offsets = (column_offsets, row_offsets) if by_columns else (row_offsets, column_offsets)

    # Blocks are either runs that wrap round from row to row, or tiles of 8 rows: whichever are fewer.
    runs, across = -(-((rows - 1) * stride + columns) // LANES), -(-columns // LANE_BYTES)
    tiles = across * -(-rows // 8)
    spacing = stride if tiles < runs else LANE_BYTES
    packed = pointer(pixels, pixels.size // 2)
    pack(pointer(pixels, 0), pixels.size // 2 - 7 * max(stride, LANE_BYTES), spacing, packed)
    # With even costs the whole distance is all that matters.
    needs_bits = not tariff.breaks_even or tariff.insert != tariff.delete or tariff.reach & 1 == 1
    if needs_bits:
        accumulate(pointer(image, 0), image.size, image_width, sums)

    for block in range(min(tiles, runs)):
        start = block // across * 8 * stride + block % across * LANE_BYTES if tiles < runs else block * LANES
        pixel = pointer(packed, start)
        scan_block(pixel, masks, lines, length, line_offsets, bit_offsets, tariff.reach, at_reach)
        if not tariff.breaks_even:
            scan_block(pixel, masks, lines, length, line_offsets, bit_offsets, tariff.reach + 1, past_reach)
        for run in range(8):
            y, x = divmod(start + run * spacing, stride)
            lane, end = run * LANE_BYTES, (run + 1) * LANE_BYTES
            while lane < end and y < rows:
                out, corner = (
                    pointer(distances, y * columns + x),
                    y * row_step * image_width + x * column_step,
                )
                for index in range(min(columns - x, end - lane)):
                    image_bits = model_bits
                    if needs_bits:
                        image_bits = window_bits(
                            sums, corner + index * column_step, width, height * image_width
                        )
                    wholes = at_reach[lane + index], past_reach[lane + index]
                    out[index] = to_distance(tariff, model_bits, image_bits, wholes[0], wholes[1])
                lane, y, x = lane + stride - x, y + 1, 0


@kernel
def _map_by_windows(
    image: Bits,
    model: Bits,
    tariff: Tariff,
    row_step: int,
    column_step: int,
    stacks: Integers,
    unpaired: Bits,
    distances: Floats,
) -> None:
    height, width = model.shape
    for y in range(distances.shape[0]):
        for x in range(distances.shape[1]):
            total, left = 0.0, x * column_step
            for row in range(height):
                window = image[y * row_step + row][left : left + width]
                total += pair_linear(model[row], window, tariff, stacks, unpaired)
            distances[y, x] = total


@kernel
def _map_by_tableau(
    image: Bits,
    model: Bits,
    insert: float,
    delete: float,
    shift_costs: Floats,
    row_step: int,
    column_step: int,
    positions: Integers,
    cells: Floats,
    no_moves: Bits,
    distances: Floats,
) -> None:
    height, width = model.shape
    for y in range(distances.shape[0]):
        for x in range(distances.shape[1]):
            total = 0.0
            for row in range(height):
                sources = targets = 0
                for place in range(width):
                    positions[0, sources] = positions[1, targets] = place
                    sources += model[row, place]
                    targets += image[y * row_step + row, x * column_step + place]
                source, target = positions[0][:sources], positions[1][:targets]
                total += fill_tableau(source, target, insert, delete, shift_costs, cells, no_moves)
            distances[y, x] = total
