"""The distance from one model to 256 windows at once, one bit of a vector register for each window.

This is `matching.pair_linear` with each stack of offers held as bit planes: plane k has the windows in which
an offer is worth k shifts. It finds the *whole distance* at a reach n, the distance at the costs
delete = ceil(n / 2), insert = floor(n / 2), shift = 1, by counting the offers worth more than those costs at
every place. Any other linear costs follow exactly from the whole distances at n and n + 1 (`to_distance`).

Images are flat. In a packed image, bit b of byte i is pixel i + b x spacing, so one load fetches the same
pixel of 8 runs of 32 neighbouring windows: a block.
"""

from typing import Any

from models.ehd.inputs import Tariff
from models.ehd.lanes import (
    LANE_BYTES,
    LANES,
    add_bytes,
    inner,
    load,
    on_stack,
    pointer,
    push_bit,
    spread,
    without,
)
from models.ehd.matching import price

Pointer = Any
MAX_REACH = 126
_RING = 128  # planes in a stack of offers
_BATCH = 512  # planes counted together: 16 kB, which stays in the first-level cache
_ROOM = _BATCH + 2 * _RING
_DIGITS = 32


def can_scan(tariff: Tariff, area: int) -> bool:
    return tariff.reach < MAX_REACH and area * (tariff.reach + 2) < 2**31


@inner
def pack(pixels: Pointer, size: int, spacing: int, packed: Pointer) -> None:
    """Fills `size` bytes, reading 7 x spacing beyond them."""
    for index in range(size):
        byte = 0
        for bit in range(8):
            byte |= pixels[index + bit * spacing] << bit
        packed[index] = byte


@inner
def accumulate(pixels: Pointer, size: int, stride: int, sums: Pointer) -> None:
    """Fills size + stride + 1 int32 of the table that `window_bits` reads. Overflow cancels there."""
    for index in range(stride):
        sums[index] = 0
    running = 0
    for index in range(size):
        sums[index + stride] = sums[index] + running
        running += pixels[index]
    sums[size + stride] = sums[size] + running


@inner
def window_bits(sums: Pointer, start: int, width: int, height_stride: int) -> int:
    below = start + height_stride
    return int((sums[below + width] - sums[below] - sums[start + width] + sums[start]) & 0x7FFFFFFF)


@inner
def to_distance(tariff: Tariff, model_bits: int, image_bits: int, at_reach: int, past_reach: int) -> float:
    """The distance at `tariff`, from the whole distances at its reach and (unless it breaks even) the next.

    One more pair always costs a whole number of places, so between two whole reaches the best pairing is
    the same, and the difference between their savings is its number of pairs.
    """
    whole_insert = tariff.reach >> 1
    whole_delete = tariff.reach - whole_insert
    if tariff.breaks_even:
        surcharge = (tariff.delete - tariff.shift * whole_delete) * (model_bits - image_bits)
        return max(tariff.shift * at_reach + surcharge, 0.0)
    pairs = (image_bits if tariff.reach & 1 else model_bits) + at_reach - past_reach
    deleted, inserted = model_bits - pairs, image_bits - pairs
    return price(tariff, deleted, inserted, at_reach - whole_delete * deleted - whole_insert * inserted)


@inner
def scan_block(
    packed: Pointer,
    masks: Pointer,
    lines: int,
    length: int,
    line_offsets: Pointer,
    bit_offsets: Pointer,
    reach: int,
    totals: Pointer,
) -> None:
    """Writes the block's 256 whole distances, as int32, to `totals`.

    The model is `lines` strings of `length` int32 masks, 0 or -1. Bit i of line j meets the pixel at
    line_offsets[j] + bit_offsets[i], which serves rows, columns and steps alike.
    """
    planes, digits = on_stack(_ROOM), on_stack(_DIGITS)
    for digit in range(_DIGITS):
        digits[digit] = spread(0)
    if reach == 4 and length < _BATCH:
        used = _scan_reach_four(packed, masks, lines, length, line_offsets, bit_offsets, planes, digits)
    else:
        used = _scan_any_reach(packed, masks, lines, length, line_offsets, bit_offsets, reach, planes, digits)
    for lane in range(LANES):
        totals[lane] = 0
    for low in range(0, used, 8):
        for bit in range(8):
            byte = spread(0)
            for digit in range(min(low + 8, used) - 1, low - 1, -1):
                byte = push_bit(byte, digits[digit], bit)
            add_bytes(pointer(totals, bit * LANE_BYTES), byte, low)


@inner
def _scan_reach_four(
    packed: Pointer,
    masks: Pointer,
    lines: int,
    length: int,
    line_offsets: Pointer,
    bit_offsets: Pointer,
    planes: Pointer,
    digits: Pointer,
) -> int:
    """The papers' costs, with all six planes in registers. Returns the number of digits in use."""
    ones = spread(0)
    waiting = most = 0
    for line in range(lines):
        if waiting + length > _BATCH:
            most += waiting
            _count(planes, waiting, pointer(digits, 1), most)
            waiting = 0
        pixels, line_masks = pointer(packed, line_offsets[line]), pointer(masks, line * length)
        model3 = model2 = model1 = image3 = image2 = image1 = fresh = spread(0)
        for place in range(length):
            model, image = spread(line_masks[place]), load(pixels, bit_offsets[place])
            model_only, image_only = without(model, image), without(image, model)
            model_past3, image_past3 = without(model_only, image3), without(image_only, model3)
            model_past2, image_past2 = without(model_past3, image2), without(image_past3, model2)
            model3, model2, model1, image3, image2, image1 = (
                without(model_past2, image1),
                without(model3, image_only) | (model_past2 & image1),
                without(model2, image_past3) | (model_past3 & image2),
                without(image_past2, model1),
                without(image3, model_only) | (image_past2 & model1),
                without(image2, model_past3) | (image_past3 & model2),
            )
            fresh, aged = model3 | image3, model2 | image2
            either = fresh ^ aged
            planes[waiting + place] = (fresh & aged) | (either & ones)
            ones = ones ^ either
        # An offer made at the last place would have been counted once more.
        planes[waiting + length] = ones & fresh
        ones = ones ^ fresh
        waiting += length + 1
    digits[0] = ones
    return 1 + _count(planes, waiting, pointer(digits, 1), most + waiting)


@inner
def _scan_any_reach(
    packed: Pointer,
    masks: Pointer,
    lines: int,
    length: int,
    line_offsets: Pointer,
    bit_offsets: Pointer,
    reach: int,
    planes: Pointer,
    digits: Pointer,
) -> int:
    """The same with the planes in two rings, indexed by the place at which an offer runs out."""
    model_offers, image_offers = on_stack(_RING), on_stack(_RING)
    wrap, half, is_odd = _RING - 1, reach >> 1, reach & 1
    waiting = most = 0
    for line in range(lines if reach else 0):
        pixels, line_masks = pointer(packed, line_offsets[line]), pointer(masks, line * length)
        for worth in range(reach + 1):
            model_offers[worth] = image_offers[worth] = spread(0)
        for place in range(length + reach - half - 1):
            if waiting > _BATCH:
                most += waiting
                _count(planes, waiting, digits, most)
                waiting = 0
            model_offers[(place + reach + 1) & wrap] = image_offers[(place + reach + 1) & wrap] = spread(0)
            if place < length:
                mask = line_masks[place]
                own, other = (model_offers, image_offers) if mask else (image_offers, model_offers)
                seeking = load(pixels, bit_offsets[place]) ^ spread(mask)
                for worth in range(reach - 1, 0, -1):
                    taken_at, left_at = (place + worth) & wrap, (place + reach - worth) & wrap
                    offers = other[taken_at]
                    other[taken_at] = without(offers, seeking)
                    own[left_at] = own[left_at] | (offers & seeking)
                    seeking = without(seeking, offers)
                own[(place + reach) & wrap] = seeking
            for ending in range(place + half + 1, place + reach + 1):
                planes[waiting] = model_offers[ending & wrap] | image_offers[(ending + is_odd) & wrap]
                waiting += 1
    return _count(planes, waiting, digits, most + waiting)


@inner
def _count(planes: Pointer, waiting: int, digits: Pointer, most: int) -> int:
    """Adds planes to each lane's binary counter, which will not pass `most`. Returns the digits in use."""
    digit = 0
    while most >> digit:
        total = digits[digit]
        planes[waiting] = spread(0)
        waiting = (waiting + 1) >> 1
        for pair in range(waiting):
            first, second = planes[2 * pair], planes[2 * pair + 1]
            either = first ^ second
            planes[pair] = (first & second) | (either & total)
            total = total ^ either
        digits[digit] = total
        digit += 1
    return digit
