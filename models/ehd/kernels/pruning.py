"""The search kernel: skips the blocks in which no window can score enough, and keeps the best of the rest."""

import numpy as np
from numpy.typing import NDArray

from models.ehd.kernels.arguments import Bits, Floats, Integers, Tariff
from models.ehd.kernels.scan import Pointer, accumulate, pack, scan_block, to_distance
from models.ehd.lanes import (
    LANE_BYTES,
    LANES,
    add_bytes,
    at_most,
    inner,
    kernel,
    load,
    on_or_above,
    pointer,
    spread,
    store,
    subtract_corners,
    trailing_zeros,
    zero,
)

_SLACK = 1 - 1e-5  # keeps rounding in the bound from discarding a window that is exactly at the threshold


def search_tiles(image: Bits, models: list[Bits], tariff: Tariff, threshold: float, top: int) -> Floats:
    """Rows of (score, model x image size + flat position) for the best `top` placements, in no order."""
    height, width = image.shape
    size = image.size + 9 * width + LANES
    pixels = np.zeros(3 * size + 7 * width + 3 * LANE_BYTES, np.uint8)
    pixels[: image.size] = image.ravel()
    masks = np.concatenate(models, axis=None, dtype=np.int32)
    shapes = np.array([model.shape for model in models], np.int64)
    numbers, best = np.empty(4 * LANES + 2 * height + 2 * width + size + 1, np.int32), np.empty((top, 2))
    count = _search(height, width, size, np.negative(masks), shapes, tariff, threshold, pixels, numbers, best)
    return best[:count]


@kernel
def _search(
    image_height: int,
    stride: int,
    size: int,
    all_masks: NDArray[np.int32],
    shapes: Integers,
    tariff: Tariff,
    threshold: float,
    pixels: Bits,
    numbers: NDArray[np.int32],
    best: Floats,
) -> int:
    """A block is a tile of 8 rows of 32 windows. `pixels` starts with the flat image; the rest is room."""
    packed = pointer(pixels, size + 7 * stride + LANE_BYTES)
    running = pointer(packed, size + LANE_BYTES)
    at_reach, past_reach = pointer(numbers, 0), pointer(numbers, LANES)
    image_bits, most_pairs = pointer(numbers, 2 * LANES), pointer(numbers, 3 * LANES)
    row_bits = pointer(numbers, 4 * LANES)
    row_offsets = pointer(row_bits, image_height)
    column_offsets = pointer(row_offsets, image_height)
    sums = pointer(column_offsets, stride)
    pack(pointer(pixels, 0), size, stride, packed)
    accumulate(pointer(pixels, 0), size, stride, sums)
    for index in range(size):
        running[index] = sums[index + stride] - sums[index]
    for y in range(image_height):
        row_offsets[y] = y * stride
    for x in range(stride):
        column_offsets[x] = x

    count, area, run_length = zero(), zero(), zero() + LANE_BYTES
    masks, heap, floor = pointer(all_masks, 0), pointer(best, 0), max(threshold, 0.0)
    both_costs = (tariff.insert + tariff.delete) or np.inf
    for model in range(len(shapes)):
        height, width = shapes[model, 0], shapes[model, 1]
        masks, area = pointer(masks, area), height * width
        rows, columns, model_bits = image_height - height + 1, stride - width + 1, zero()
        if rows < 1 or columns < 1:
            continue
        for y in range(height):
            row_bits[y] = 0
            for x in range(width):
                row_bits[y] -= masks[y * width + x]
            model_bits += row_bits[y]
        for top in range(0, rows, 8):
            for left in range(0, columns, LANE_BYTES):
                start = top * stride + left
                _bound_pairs(pointer(running, start), stride, row_bits, height, width, most_pairs)
                # To reach the floor, even with free shifts, takes base + slope x the window's bits in pairs.
                base = floor * _SLACK * model_bits * (tariff.delete / both_costs)
                slope = floor * _SLACK * (tariff.insert / both_costs)
                inside, hopeful = (1 << min(columns - left, LANE_BYTES)) - 1, 0
                for run in range(min(rows - top, 8)):
                    bits, pairs = pointer(image_bits, run * LANE_BYTES), pointer(most_pairs, run * LANE_BYTES)
                    subtract_corners(bits, pointer(sums, start + run * stride), width, height * stride)
                    hopeful |= on_or_above(pairs, bits, base, slope) & on_or_above(bits, bits, base, slope)
                if not hopeful & inside:
                    continue
                block = pointer(packed, start)
                for reach in range(tariff.reach, tariff.reach + 2 - tariff.breaks_even):
                    totals = at_reach if reach == tariff.reach else past_reach
                    scan_block(
                        block, masks, height, width, row_offsets, column_offsets, reach, totals, run_length
                    )
                for run in range(min(rows - top, 8)):
                    bits, pairs = pointer(image_bits, run * LANE_BYTES), pointer(most_pairs, run * LANE_BYTES)
                    hopeful = on_or_above(pairs, bits, base, slope) & inside
                    while hopeful:
                        x = trailing_zeros(hopeful)
                        hopeful, lane = hopeful & (hopeful - 1), run * LANE_BYTES + x
                        distance = to_distance(tariff, model_bits, bits[x], at_reach[lane], past_reach[lane])
                        worst = tariff.delete * model_bits + tariff.insert * bits[x]
                        score = max(1 - distance / worst, 0.0) if worst else 0.0
                        if score >= floor:
                            rank = (model * image_height + top + run) * stride + left + x
                            count = _offer(heap, count, len(best), score, float(rank))
                            floor = heap[0] if count == len(best) else floor
    return int(count)


@inner
def _bound_pairs(
    running: Pointer, stride: int, row_bits: Pointer, height: int, width: int, most_pairs: Pointer
) -> None:
    """No row has more pairs than the model or the window has bits in it. `running` sums bits mod 256."""
    first = known = 0
    if width > 255:  # too wide for bytes, so only the model's own bits limit it
        for row in range(height):
            known += row_bits[row]
        first = height
    for lane in range(0, LANES, LANE_BYTES // 4):
        store(most_pairs, lane, spread(known))
    while first < height:
        end, room = first, 255
        while end < height and row_bits[end] <= room:
            room -= row_bits[end]
            end += 1
        for run in range(0, 8, 4):
            one = two = three = four = spread(0)
            for row in range(first, end):
                lefts = pointer(running, (run + row) * stride)
                rights, most = pointer(lefts, width), row_bits[row]
                one = one + at_most(load(rights, 0) - load(lefts, 0), most)
                two = two + at_most(load(rights, stride) - load(lefts, stride), most)
                three = three + at_most(load(rights, 2 * stride) - load(lefts, 2 * stride), most)
                four = four + at_most(load(rights, 3 * stride) - load(lefts, 3 * stride), most)
            add_bytes(pointer(most_pairs, run * LANE_BYTES), one, 0)
            add_bytes(pointer(most_pairs, (run + 1) * LANE_BYTES), two, 0)
            add_bytes(pointer(most_pairs, (run + 2) * LANE_BYTES), three, 0)
            add_bytes(pointer(most_pairs, (run + 3) * LANE_BYTES), four, 0)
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
