"""The search kernel: skips the blocks in which no window can score enough, and keeps the best of the rest."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.ehd.inputs import Bits, Tariff
from models.ehd.lanes import LANE_BYTES, LANES, add_bytes, at_most, inner, kernel, load, pointer, spread, zero
from models.ehd.matching import Floats, Integers
from models.ehd.scan import Pointer, accumulate, pack, scan_block, to_distance, window_bits

_SLACK = 1e-9  # keeps rounding in a bound from discarding a window that is exactly at the threshold


class Selection(NamedTuple):
    threshold: float
    top: int
    per_model: int
    peaks: bool


@kernel
def search_blocks(
    image_height: int,
    stride: int,
    spacing: int,
    size: int,
    all_masks: NDArray[np.int32],
    shapes: Integers,
    rows: Integers,
    tariff: Tariff,
    selection: Selection,
    pixels: Bits,
    numbers: NDArray[np.int32],
    scores: Floats,
    places: Integers,
    best: Floats,
) -> int:
    """Fills `best` as `keep_best` does. `pixels` starts with the flat image; all else is working room."""
    packed = pointer(pixels, size + 7 * spacing + LANE_BYTES)
    running, run_spacing = pointer(packed, size + LANE_BYTES), zero() + LANE_BYTES
    at_reach, past_reach = pointer(numbers, 0), pointer(numbers, LANES)
    image_bits, most_pairs = pointer(numbers, 2 * LANES), pointer(numbers, 3 * LANES)
    row_bits = pointer(numbers, 4 * LANES)
    row_offsets = pointer(row_bits, image_height)
    column_offsets = pointer(row_offsets, image_height)
    sums = pointer(column_offsets, stride)
    pack(pointer(pixels, 0), size, spacing, packed)
    accumulate(pointer(pixels, 0), size, stride, sums)
    for index in range(size):
        running[index] = sums[index + stride] - sums[index]
    for y in range(image_height):
        row_offsets[y] = y * stride
    for x in range(stride):
        column_offsets[x] = x

    count = area = zero()
    masks = pointer(all_masks, 0)
    for model in range(len(shapes)):
        height, width = shapes[model, 0], shapes[model, 1]
        masks, area = pointer(masks, area), height * width
        first, last, columns = (
            max(rows[model, 0], 0),
            min(rows[model, 1], image_height - height),
            stride - width + 1,
        )
        if first > last or columns < 1:
            continue
        model_bits = 0
        for y in range(height):
            bits = 0
            for x in range(width):
                bits -= masks[y * width + x]
            row_bits[y] = bits
            model_bits += bits
        floor = best[0, 0] if count == selection.top else selection.threshold
        deleting_all, end, found = tariff.delete * model_bits, last * stride + columns, zero()
        for band in range(first * stride, end, 8 * spacing):
            for start in range(band, band + (columns if spacing == stride else 1), LANE_BYTES):
                for run in range(8):
                    corner, run_bits = start + run * spacing, pointer(image_bits, run * LANE_BYTES)
                    for index in range(LANE_BYTES):
                        run_bits[index] = window_bits(sums, corner + index, width, height * stride)
                if width < 256:
                    counts = pointer(running, start)
                    _bound_pairs(counts, spacing, stride, row_bits, height, width, most_pairs)
                else:
                    for lane in range(LANES):
                        most_pairs[lane] = min(image_bits[lane], model_bits)
                hopeful = 0
                for lane in range(LANES):
                    needed = (floor - _SLACK) * (deleting_all + tariff.insert * image_bits[lane])
                    hopeful |= (tariff.insert + tariff.delete) * most_pairs[lane] >= needed
                if not hopeful:
                    continue
                for reach in range(tariff.reach, tariff.reach + 2 - tariff.breaks_even):
                    totals = at_reach if reach == tariff.reach else past_reach
                    block = pointer(packed, start)
                    scan_block(
                        block, masks, height, width, row_offsets, column_offsets, reach, totals, run_spacing
                    )
                for lane in range(LANES):
                    distance = to_distance(
                        tariff, model_bits, image_bits[lane], at_reach[lane], past_reach[lane]
                    )
                    worst = deleting_all + tariff.insert * image_bits[lane]
                    if worst - distance < (floor - _SLACK) * worst:
                        continue
                    score = max(1 - distance / worst, 0.0) if worst else 0.0
                    place = start + (lane >> 5) * spacing + (lane & 31)
                    # The last tile of a row reaches into the first tile of the next.
                    is_repeated = spacing == stride and start - band + (lane & 31) >= stride
                    if score >= floor and place < end and place % stride < columns and not is_repeated:
                        scores[place + stride + 1], places[found] = score, place
                        found += 1
        count = keep_best(
            places, found, scores, stride, model * image_height * stride, selection, best, count
        )
    return count


@inner
def _bound_pairs(
    running: Pointer,
    spacing: int,
    stride: int,
    row_bits: Pointer,
    height: int,
    width: int,
    most_pairs: Pointer,
) -> None:
    """No row has more pairs than the model or the window has bits in it. `running` sums bits mod 256."""
    for lane in range(LANES):
        most_pairs[lane] = 0
    first = 0
    while first < height:
        end, room = first, 255
        while end < height and row_bits[end] <= room:
            room -= row_bits[end]
            end += 1
        for run in range(0, 8, 2):
            upper = lower = spread(0)
            for row in range(first, end):
                left = run * spacing + row * stride
                upper = upper + at_most(load(running, left + width) - load(running, left), row_bits[row])
                left += spacing
                lower = lower + at_most(load(running, left + width) - load(running, left), row_bits[row])
            add_bytes(pointer(most_pairs, run * LANE_BYTES), upper, 0)
            add_bytes(pointer(most_pairs, (run + 1) * LANE_BYTES), lower, 0)
        first = end


@kernel
def keep_best(
    places: Integers,
    found: int,
    scores: Floats,
    stride: int,
    first_rank: int,
    selection: Selection,
    best: Floats,
    count: int,
) -> int:
    """Merges one model's candidates into `best`, and returns how many it then holds.

    `scores` is the flat image of their scores, after a margin of stride + 1 zeros; it is zeroed again.
    `best` is two heaps of (score, rank among ties): the `top` of all models, then room for this model's.
    """
    overall, own, own_count = pointer(best, 0), pointer(best, 2 * selection.top), zero()
    score_at = pointer(scores, stride + 1)
    for index in range(found):
        place = places[index]
        if not selection.peaks or _is_peak(pointer(score_at, place), place % stride, stride):
            own_count = _offer(
                own, own_count, selection.per_model, score_at[place], float(first_rank + place)
            )
    for index in range(found):
        score_at[places[index]] = 0.0
    for index in range(own_count):
        count = _offer(overall, count, selection.top, own[2 * index], own[2 * index + 1])
    return count


@inner
def _is_peak(score: Pointer, x: int, stride: int) -> bool:
    """Of equal neighbours, the first counts."""
    for across in range(-1 if x else 0, 2 if x + 1 < stride else 1):
        if score[across - stride] >= score[0] or score[across + stride] > score[0]:
            return False
        if score[across] > score[0] or (across < 0 and score[across] == score[0]):
            return False
    return True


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
