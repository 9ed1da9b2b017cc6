"""The search kernel: skips the blocks in which no window can score enough, and keeps the best of the rest."""

import numpy as np
from numpy.typing import NDArray

from config.kernels import inner, kernel
from models.ehd.kernels.arguments import Bits, Floats, Integers, Tariff, unless_papers
from models.ehd.kernels.scan import pack, scan_block, script_room, to_distance, write_script
from models.ehd.simd import (
    SIMD_BITS,
    SIMD_BYTES,
    Pointer,
    add_bytes,
    at_most,
    load,
    on_or_above,
    pointer,
    spread,
    store,
    subtract_corners,
    trailing_zeros,
)

_SLACK = 1 - 1e-5  # keeps rounding in the bound from discarding a window that is exactly at the threshold
_WIDEST_WHOLE, _PIECE = 96, 48  # a wider model's rows are bounded in pieces, which is tighter


def search_tiles(image: Bits, models: list[Bits], tariff: Tariff, threshold: float, top: int) -> Floats:
    """Returns the best `top` placements, unordered, as rows of (score, model x image size + position)."""
    height, width = image.shape
    size = image.size + 9 * width + SIMD_BITS
    pixels = np.zeros(3 * size + 7 * width + 3 * SIMD_BYTES, np.uint8)
    pixels[: image.size] = image.ravel()
    bits, shapes = np.concatenate(models, axis=None), np.array([model.shape for model in models], np.int64)
    area = max(model.size for model in models)
    numbers = np.empty(4 * SIMD_BITS + height + 2 * width + size + 1 + 3 * area + script_room(area), np.int32)
    best = np.empty((top, 2))
    scanned = unless_papers(tariff)
    count = _search(height, width, size, bits, shapes, tariff, scanned, threshold, pixels, numbers, best)
    return best[:count]


@kernel
def _search(
    image_height: int,
    stride: int,
    size: int,
    all_bits: Bits,
    shapes: Integers,
    tariff: Tariff,
    scanned: Tariff | None,
    threshold: float,
    pixels: Bits,
    numbers: NDArray[np.int32],
    best: Floats,
) -> int:
    """A block is a tile of 8 rows of windows. `pixels` starts with the flat image; the rest is room."""
    packed = pointer(pixels, size + 7 * stride + SIMD_BYTES)
    running = pointer(packed, size + SIMD_BYTES)
    savings, image_bits = pointer(numbers, 0), pointer(numbers, 2 * SIMD_BITS)
    most_pairs, row_offsets = pointer(numbers, 3 * SIMD_BITS), pointer(numbers, 4 * SIMD_BITS)
    column_offsets = pointer(row_offsets, image_height)
    sums = pointer(column_offsets, stride)
    pieces = pointer(sums, size + stride + 1)
    pack(pointer(pixels, 0), size, stride, packed)
    _accumulate(pointer(pixels, 0), size, stride, sums, running)
    for y in range(image_height):
        row_offsets[y] = y * stride
    for x in range(stride):
        column_offsets[x] = x

    count = area = 0
    model, heap, floor = pointer(all_bits, 0), pointer(best, 0), max(threshold, 0.0)
    both_costs = (tariff.insert + tariff.delete) or np.inf
    # What a window saves on deleting and inserting everything, in pairs, is a blend of its two savings.
    of_next = 0.0 if tariff.breaks_even else 1 - tariff.reach * tariff.shift / both_costs
    of_first = tariff.shift / both_costs - of_next
    for index in range(len(shapes)):
        height, width = shapes[index, 0], shapes[index, 1]
        model, area = pointer(model, area), height * width
        rows, columns = image_height - height + 1, stride - width + 1
        if rows < 1 or columns < 1:
            continue
        piece_count = _cut_into_pieces(model, height, width, stride, tariff.reach, pieces)
        script = pointer(pieces, 3 * piece_count)
        model_bits = write_script(model, height, width, row_offsets, column_offsets, script)
        for top in range(0, rows, 8):
            for left in range(0, columns, SIMD_BYTES):
                start = top * stride + left
                # Even with free shifts, the floor takes base + gradient x the window's bits in pairs.
                base = floor * _SLACK * model_bits * (tariff.delete / both_costs)
                gradient = floor * _SLACK * (tariff.insert / both_costs)
                inside, tile_rows = ~(-2 << min(columns - left, SIMD_BYTES) - 1), min(rows - top, 8)
                for row in range(tile_rows):
                    bits = pointer(image_bits, row * SIMD_BYTES)
                    subtract_corners(bits, pointer(sums, start + row * stride), width, height * stride)
                if not _may_reach(image_bits, image_bits, tile_rows, base, gradient) & inside:
                    continue
                _bound_pairs(pointer(running, start), stride, pieces, piece_count, most_pairs)
                if not _may_reach(most_pairs, image_bits, tile_rows, base, gradient) & inside:
                    continue
                block = pointer(packed, start)
                scan_block(block, script, column_offsets, scanned, savings, SIMD_BYTES, SIMD_BITS)
                for element in range(SIMD_BITS):  # now in quarters of a pair, rounded up
                    most_pairs[element] = np.int32(
                        4 * (of_first * savings[element] + of_next * savings[SIMD_BITS + element]) + 1
                    )
                for row in range(tile_rows):
                    bits, pairs = pointer(image_bits, row * SIMD_BYTES), pointer(most_pairs, row * SIMD_BYTES)
                    hopeful = on_or_above(pairs, bits, 4 * base, 4 * gradient) & inside
                    while hopeful:
                        x = trailing_zeros(hopeful)
                        hopeful, element = hopeful & (hopeful - 1), row * SIMD_BYTES + x
                        saved, saved_next = float(savings[element]), float(savings[SIMD_BITS + element])
                        distance = to_distance(tariff, float(model_bits), float(bits[x]), saved, saved_next)
                        worst = tariff.delete * model_bits + tariff.insert * bits[x]
                        score = max(1 - distance / worst, 0.0) if worst else 0.0
                        if score >= floor:
                            rank = (index * image_height + top + row) * stride + left + x
                            count = _offer(heap, count, len(best), score, float(rank))
                            floor = heap[0] if count == len(best) else floor
    return int(count)


@inner
def _may_reach(most_pairs: Pointer, image_bits: Pointer, rows: int, base: float, gradient: float) -> int:
    """Bit x tells whether, in some row of the tile, window x has bits and pairs enough."""
    hopeful = 0
    for row in range(rows):
        pairs, bits = pointer(most_pairs, row * SIMD_BYTES), pointer(image_bits, row * SIMD_BYTES)
        hopeful |= on_or_above(pairs, bits, base, gradient) & on_or_above(bits, bits, base, gradient)
    return hopeful


@inner
def _accumulate(pixels: Pointer, size: int, stride: int, sums: Pointer, running: Pointer) -> None:
    """`running` counts the bits before each pixel; `sums` adds that up down the columns. Overflow cancels."""
    for index in range(stride):
        sums[index] = 0
    bits = 0
    for index in range(size):
        sums[index + stride], running[index] = sums[index] + bits, bits
        bits += pixels[index]
    sums[size + stride] = sums[size] + bits


@inner
def _cut_into_pieces(
    model: Pointer, height: int, width: int, stride: int, reach: int, pieces: Pointer
) -> int:
    """Lists each piece of a row that has bits: the start and end of the pixels in reach, and its bits.

    No piece reaches more pixels than a byte can count.
    """
    step, count = width if width <= _WIDEST_WHOLE else min(_PIECE, 255 - 2 * reach), 0
    for y in range(height):
        for left in range(0, width, step):
            bits = 0
            for x in range(left, min(left + step, width)):
                bits += model[y * width + x]
            if bits:
                pieces[3 * count] = y * stride + max(left - reach, 0)
                pieces[3 * count + 1] = y * stride + min(left + step + reach, width)
                pieces[3 * count + 2] = bits
                count += 1
    return count


@inner
def _bound_pairs(running: Pointer, stride: int, pieces: Pointer, count: int, most_pairs: Pointer) -> None:
    """No piece has more pairs than it has bits, or than the window has near it."""
    for element in range(0, SIMD_BITS, SIMD_BYTES // 4):
        store(most_pairs, element, spread(0))
    first = 0
    while first < count:
        end, room = first, 255
        while end < count and pieces[3 * end + 2] <= room:
            room -= pieces[3 * end + 2]
            end += 1
        for row in range(0, 8, 4):
            one = two = three = four = spread(0)
            pixels = pointer(running, row * stride)
            for index in range(first, end):
                piece = pointer(pieces, 3 * index)
                lefts, rights, most = pointer(pixels, piece[0]), pointer(pixels, piece[1]), piece[2]
                one = one + at_most(load(rights, 0) - load(lefts, 0), most)
                two = two + at_most(load(rights, stride) - load(lefts, stride), most)
                three = three + at_most(load(rights, 2 * stride) - load(lefts, 2 * stride), most)
                four = four + at_most(load(rights, 3 * stride) - load(lefts, 3 * stride), most)
            add_bytes(pointer(most_pairs, row * SIMD_BYTES), one, 0)
            add_bytes(pointer(most_pairs, (row + 1) * SIMD_BYTES), two, 0)
            add_bytes(pointer(most_pairs, (row + 2) * SIMD_BYTES), three, 0)
            add_bytes(pointer(most_pairs, (row + 3) * SIMD_BYTES), four, 0)
        first = end


@inner
def _offer(heap: Pointer, count: int, capacity: int, score: float, rank: float) -> int:
    """The heap's root is its worst entry, which a better one replaces once the heap is full."""
    if count < capacity:
        slot, count = count, count + 1
        while slot and _beats(heap, (slot - 1) >> 1, score, rank):
            parent = (slot - 1) >> 1
            heap[2 * slot], heap[2 * slot + 1], slot = heap[2 * parent], heap[2 * parent + 1], parent
    else:
        slot = count - capacity
        if _beats(heap, slot, score, rank):
            return count
        while 2 * slot + 1 < count:
            child = 2 * slot + 1
            child += child + 1 < count and _beats(heap, child, heap[2 * child + 2], heap[2 * child + 3])
            if _beats(heap, child, score, rank):
                break
            heap[2 * slot], heap[2 * slot + 1], slot = heap[2 * child], heap[2 * child + 1], child
    heap[2 * slot], heap[2 * slot + 1] = score, rank
    return count


@inner
def _beats(heap: Pointer, slot: int, score: float, rank: float) -> bool:
    return bool(heap[2 * slot] > score or (heap[2 * slot] == score and heap[2 * slot + 1] < rank))
