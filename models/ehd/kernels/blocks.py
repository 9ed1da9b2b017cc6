"""Covers all placements of one model with blocks, and scans them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from config.kernels import kernel
from models.ehd.kernels.arguments import Bits, Floats, Tariff
from models.ehd.kernels.scan import pack, scan_block, script_room, to_distance, write_script
from models.ehd.simd import SIMD_BITS, SIMD_BYTES, add_running_sums, aligned, load, pointer

_SETTINGS = 14


class Layout(NamedTuple):
    """Holds all that depends only on sizes. It is worked out once, as it takes longer than a small scan."""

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

    # Blocks are either stretches that wrap round from row to row, or tiles of 8 rows: whichever are fewer.
    end, across = (rows - 1) * stride + columns, -(-columns // SIMD_BYTES)
    spacing = stride
    if across * -(-rows // 8) >= -(-end // SIMD_BITS):
        spacing, across = SIMD_BYTES, 1
    covered = end + (8 * spacing + across * SIMD_BYTES)
    packed_size = end + across * SIMD_BYTES + max(row_offsets) + max(column_offsets)
    # The pixels are a blank row, the image, its phases unless they are the image, and those packed.
    phases_at = image_width * (1 if steps == (1, 1) else 1 + image_height)
    packed_at = (
        phases_at + max(row_phases * column_phases * phase_size, packed_size) + 7 * spacing + SIMD_BYTES
    )

    lines, bits = (column_offsets, row_offsets) if by_columns else (row_offsets, column_offsets)
    phasing = (*steps, row_phases, column_phases, stride, phase_size)
    blocking = (spacing, across, covered, phases_at, packed_at, packed_size)
    table = [*phasing, *blocking, width, height, *lines, *bits]
    numbers = 2 * covered + image_width + 2 * SIMD_BYTES + script_room(height * width)
    return Layout(np.array(table, np.int64), packed_at + packed_size + 2 * SIMD_BYTES, numbers)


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
    flat_model, flat_image = pointer(model, 0), pointer(pixels, image_width)
    phases, packed = pointer(pixels, table[9]), aligned(pointer(pixels, table[10]))
    given, union = pointer(image, 0), np.uint8(0)
    for index in range(image.size):
        flat_image[index], union = given[index], np.uint8(union | given[index])
    for index in range(model.size):
        union = np.uint8(union | flat_model[index])
    if union > 1:
        return False

    if row_step * column_step > 1:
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
    pack(phases, table[11], spacing, packed)

    line_offsets, bit_offsets = pointer(table, _SETTINGS), pointer(table, _SETTINGS + lines)
    savings = aligned(pointer(numbers, 0))
    sums = pointer(aligned(pointer(savings, 2 * covered + 1)), -1)
    script = pointer(sums, image_width + SIMD_BYTES)
    model_bits = float(write_script(flat_model, lines, length, line_offsets, bit_offsets, script))
    for band in range(0, (rows - 1) * stride + columns, 8 * spacing):
        for start in range(band, band + across * SIMD_BYTES, SIMD_BYTES):
            block, totals = pointer(packed, start), pointer(savings, start)
            scan_block(block, script, bit_offsets, tariff, totals, spacing, covered)

    # sums[x] counts the bits left of column x, in the rows of the windows in hand.
    width, height, bottom = table[12], table[13], 0
    for x in range(image_width + 1):
        sums[x] = 0
    for y in range(rows):
        while bottom < y * row_step + height:
            entering, before = pointer(flat_image, bottom * image_width), np.int32(0)
            leaving = pointer(flat_image, (bottom - height if bottom >= height else -1) * image_width)
            for x in range(0, image_width, SIMD_BYTES):
                before = add_running_sums(pointer(sums, x + 1), load(entering, x) - load(leaving, x), before)
            bottom += 1
        out, saved = pointer(distances, y * columns), pointer(savings, y * stride)
        for x in range(columns):
            bits = np.int32(sums[x * column_step + width] - sums[x * column_step])
            if tariff is None:
                out[x] = model_bits + 0.5 * np.int32(2 * bits - saved[x])
            else:
                out[x] = to_distance(
                    tariff, model_bits, float(bits), float(saved[x]), float(saved[x + covered])
                )
    return True
