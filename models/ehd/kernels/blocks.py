"""Covers all placements of one model with blocks, and scans them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.ehd.kernels.arguments import Bits, Floats, Tariff
from models.ehd.kernels.scan import accumulate, pack, scan_block, to_distance, window_bits
from models.ehd.lanes import LANE_BYTES, LANES, kernel, pointer

_SETTINGS = 13


class Layout(NamedTuple):
    """All that depends only on sizes, worked out once: it takes longer than a small scan."""

    table: NDArray[np.int64]  # the settings that `scan_image` unpacks, then the line and bit offsets
    pixel_room: int
    number_room: int


def lay_out(
    image_shape: tuple[int, ...],
    model_shape: tuple[int, ...],
    placements: tuple[int, int],
    steps: tuple[int, int],
    by_columns: bool,
) -> Layout:
    (image_height, image_width), (height, width) = image_shape, model_shape
    (rows, columns), (row_step, column_step) = placements, steps
    # Each phase of the steps becomes an image of its own, in which successive windows are neighbours.
    stride, row_phases, column_phases = -(-image_width // column_step), *map(min, steps, model_shape)
    phase_size = -(-image_height // row_step) * stride
    row_offsets = [y % row_step * column_phases * phase_size + y // row_step * stride for y in range(height)]
    column_offsets = [x % column_step * phase_size + x // column_step for x in range(width)]

    # Blocks are either runs that wrap round from row to row, or tiles of 8 rows: whichever are fewer.
    end, across = (rows - 1) * stride + columns, -(-columns // LANE_BYTES)
    spacing = stride
    if across * -(-rows // 8) >= -(-end // LANES):
        spacing, across = LANE_BYTES, 1
    covered = end + (8 * spacing + across * LANE_BYTES)
    packed_size = end + across * LANE_BYTES + max(row_offsets) + max(column_offsets)
    packed_at = max(row_phases * column_phases * phase_size, packed_size) + 7 * spacing + LANE_BYTES

    lines, bits = (column_offsets, row_offsets) if by_columns else (row_offsets, column_offsets)
    settings = (*steps, row_phases, column_phases, stride, phase_size)
    table = [*settings, spacing, across, covered, packed_at, packed_size, width, height, *lines, *bits]
    numbers = height * width + 2 * covered + (image_height + 1) * image_width + 1
    return Layout(np.array(table, np.int64), packed_at + packed_size + LANE_BYTES, numbers)


@kernel
def scan_image(
    image: Bits,
    model: Bits,
    table: NDArray[np.int64],
    tariff: Tariff | None,
    pixels: Bits,
    numbers: NDArray[np.int32],
    distances: Floats,
) -> bool:
    """Fills `distances`, or returns False if a value is neither 0 nor 1.

    The model's rows are the lines to compare. A `tariff` of None is the papers' costs, whose leaner kernel is
    the only one that a mission compiles. `pixels`, which is zeroed, and `numbers` are working room.
    """
    row_step, column_step, row_phases, column_phases = table[0], table[1], table[2], table[3]
    stride, phase_size, spacing, across, covered = table[4], table[5], table[6], table[7], table[8]
    (image_height, image_width), (lines, length), (rows, columns) = image.shape, model.shape, distances.shape
    flat_image, flat_model, masks = pointer(image, 0), pointer(model, 0), pointer(numbers, 0)
    phases, packed = pointer(pixels, 0), pointer(pixels, table[9])

    union = np.uint8(0)
    for index in range(model.size):
        masks[index] = -np.int32(flat_model[index])
        union = np.uint8(union | flat_model[index])
    for index in range(image.size):
        union = np.uint8(union | flat_image[index])
    if union > 1:
        return False

    if row_step == column_step == 1:
        for index in range(image.size):
            phases[index] = flat_image[index]
    else:
        for phase in range(row_phases * column_phases):
            y, x = divmod(phase, column_phases)
            copy, count = pointer(phases, phase * phase_size), (image_width - x - 1) // column_step + 1
            while y < image_height:
                source = pointer(flat_image, y * image_width + x)
                if column_step == 2:  # a constant step vectorises
                    for index in range(count):
                        copy[index] = source[2 * index]
                else:
                    for index in range(count):
                        copy[index] = source[column_step * index]
                copy, y = pointer(copy, stride), y + row_step
    pack(phases, table[10], spacing, packed)

    line_offsets, bit_offsets = pointer(table, _SETTINGS), pointer(table, _SETTINGS + lines)
    at_reach, past_reach = pointer(masks, model.size), pointer(masks, model.size + covered)
    for band in range(0, (rows - 1) * stride + columns, 8 * spacing):
        for start in range(band, band + across * LANE_BYTES, LANE_BYTES):
            block, totals = pointer(packed, start), pointer(at_reach, start)
            if tariff is None:
                scan_block(block, masks, lines, length, line_offsets, bit_offsets, None, totals, spacing)
            else:
                for reach in range(tariff.reach, tariff.reach + 2 - tariff.breaks_even):
                    scan_block(block, masks, lines, length, line_offsets, bit_offsets, reach, totals, spacing)
                    totals = pointer(past_reach, start)

    if tariff is None:
        for y in range(rows):
            out, wholes = pointer(distances, y * columns), pointer(at_reach, y * stride)
            for x in range(columns):
                out[x] = 0.5 * wholes[x]
    else:
        sums, model_bits = pointer(past_reach, covered), 0
        accumulate(flat_image, image.size, image_width, sums)
        for index in range(model.size):
            model_bits += flat_model[index]
        width, height_stride = table[11], table[12] * image_width
        for y in range(rows):
            out, first = pointer(distances, y * columns), y * stride
            for x in range(columns):
                bits = window_bits(sums, y * row_step * image_width + x * column_step, width, height_stride)
                out[x] = to_distance(tariff, model_bits, bits, at_reach[first + x], past_reach[first + x])
    return True
