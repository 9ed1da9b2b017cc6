"""The distance from one model to 256 windows at once, one bit of a vector register for each window.

This is `matching.pair_linear` with each stack of offers held as bit planes: plane k has the windows in which
an offer is worth k shifts. It finds the *whole distance* at a reach n, the distance at the costs
delete = ceil(n / 2), insert = floor(n / 2), shift = 1, by counting the offers worth more than those costs at
every place. Any other linear costs follow exactly from the whole distances at n and n + 1 (`to_distance`).

Images are flat. In a packed image, bit b of byte i is pixel i + b x spacing, so one load fetches the same
pixel of 8 runs of 32 neighbouring windows: a block.
"""

from typing import Any

from models.ehd.kernels.arguments import Tariff
from models.ehd.kernels.matching import price
from models.ehd.lanes import (
    LANE_BYTES,
    add_bytes,
    inner,
    load,
    on_stack,
    pointer,
    push_bit,
    spread,
    store,
    without,
    zero,
)

Pointer = Any
MAX_REACH = 126
_OFFERS = 512  # planes, for both stacks to slide along
_BATCH = 512  # planes counted together: 16 kB, which stays in the first-level cache
_ROOM = _BATCH + MAX_REACH
_DIGITS = 32
FAST_LENGTH = _BATCH - 1


def can_scan(tariff: Tariff, area: int) -> bool:
    return tariff.reach < MAX_REACH and area * (tariff.reach + 2) < 2**31


@inner
def pack(pixels: Pointer, size: int, spacing: int, packed: Pointer) -> None:
    """Fills `size` bytes and up to 31 more, reading 7 x spacing beyond them."""
    for start in range(0, size, LANE_BYTES):
        bits = spread(0)
        for bit in range(7, -1, -1):
            bits = bits + bits + load(pixels, start + bit * spacing)
        store(packed, start, bits)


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
    reach: int | None,
    totals: Pointer,
    spacing: int,
) -> None:
    """Writes the block's whole distances to `totals`, as 8 runs of 32 int32 that start `spacing` apart.

    The model is `lines` strings of `length` int32 masks, 0 or -1. Bit i of line j meets the pixel at
    line_offsets[j] + bit_offsets[i], which serves rows, columns and steps alike. A `reach` of None is 4,
    for lines of up to FAST_LENGTH, without compiling the scan for other reaches.
    """
    planes, digits = on_stack(_ROOM), on_stack(_DIGITS)
    for digit in range(_DIGITS):
        digits[digit] = spread(0)
    if reach is None:  # noqa: SIM114  (numba drops the other branches only after this bare test)
        used = _scan_reach_four(packed, masks, lines, length, line_offsets, bit_offsets, planes, digits)
    elif reach == 4 and length <= FAST_LENGTH:
        used = _scan_reach_four(packed, masks, lines, length, line_offsets, bit_offsets, planes, digits)
    else:
        used = _scan_any_reach(packed, masks, lines, length, line_offsets, bit_offsets, reach, planes, digits)
    for bit in range(8):
        run = pointer(totals, bit * spacing)
        for lane in range(0, LANE_BYTES, LANE_BYTES // 4):
            store(run, lane, spread(0))
        byte = spread(0)
        for digit in range(used - 1, -1, -1):
            byte = push_bit(byte, digits[digit], bit)
            if not digit & 7:
                add_bytes(run, byte, digit)
                byte = spread(0)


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
    """The papers' costs, with the planes in registers. Returns the number of digits in use.

    Along a run of equal model bits only one side makes offers, and the other side's are gone after three
    places. So the first three places of a run each have their own logic, and the rest need none. A name ends
    with the plane's worth at the next place. An offer that outlives one place counts 2, and goes straight to
    `carries`; one that was worth 3 for one place only, or starts at 2, is `single`.
    """
    ones = spread(0)
    waiting = most = zero()
    for line in range(lines):
        if waiting + length > _BATCH:
            most += waiting
            _count(planes, waiting, pointer(digits, 1), most)
            waiting = 0
        pixels, line_masks = pointer(packed, line_offsets[line]), pointer(masks, line * length)
        carries, place = pointer(planes, waiting), 0
        other3 = other2 = other1 = own2 = spread(0)
        while place < length:
            mask = line_masks[place]
            model = spread(mask)

            seeking = load(pixels, bit_offsets[place]) ^ model
            past3 = without(seeking, other3)
            past2 = without(past3, other2)
            first3, first2, kept2 = without(past2, other1), past2 & other1, without(other3, seeking)
            single = first2 | (other3 & seeking)
            carries[place], ones = kept2 | (ones & single), ones ^ single
            place += 1
            if place == length or line_masks[place] != mask:
                other3, other2, other1, own2 = first3, first2, own2 | (past3 & other2), kept2
                continue

            kept1, own2 = without(other2, past3), spread(0)
            seeking = load(pixels, bit_offsets[place]) ^ model
            past2 = without(seeking, kept2)
            second3, single = without(past2, kept1), past2 & kept1
            second2 = first3 | single
            carries[place], ones = first3 | (ones & single), ones ^ single
            place += 1
            if place == length or line_masks[place] != mask:
                other3, other2, other1 = second3, second2, first2 | (seeking & kept2)
                continue

            kept1 = without(kept2, seeking)
            seeking = load(pixels, bit_offsets[place]) ^ model
            single = seeking & kept1
            other3, other2, other1 = without(seeking, kept1), second3 | single, second2
            carries[place], ones = second3 | (ones & single), ones ^ single
            place += 1

            while place < length and line_masks[place] == mask:
                carries[place] = other3
                other3, other2, other1 = load(pixels, bit_offsets[place]) ^ model, other3, other2
                place += 1
        carries[length] = other3  # nothing is left to take this offer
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
    """The same with the planes in memory, where moving a pointer on ages every offer at once."""
    store_of_offers = on_stack(_OFFERS)
    half, is_odd = reach >> 1, reach & 1
    waiting = most = zero()
    for line in range(lines if reach else 0):
        pixels, line_masks = pointer(packed, line_offsets[line]), pointer(masks, line * length)
        if reach <= 2 and length <= FAST_LENGTH:
            if waiting + length > _BATCH:
                most += waiting
                _count(planes, waiting, digits, most)
                waiting = 0
            _scan_short_line(pixels, line_masks, length, bit_offsets, reach, pointer(planes, waiting))
            waiting += length
            continue
        # offers[2k] is the image's plane of worth k, and offers[2k + 1] the model's.
        offers, room = store_of_offers, _OFFERS // 2 - reach - 2
        for index in range(2 * reach + 2):
            offers[index] = spread(0)
        for place in range(length + reach - half - 1):
            if waiting > _BATCH:
                most += waiting
                _count(planes, waiting, digits, most)
                waiting = 0
            if not room:
                for index in range(2 * reach + 2):
                    store_of_offers[index] = offers[index]
                offers, room = store_of_offers, _OFFERS // 2 - reach - 2
            offers[2 * reach + 2] = offers[2 * reach + 3] = spread(0)
            if place < length:
                mask = line_masks[place]
                seeking = load(pixels, bit_offsets[place]) ^ spread(mask)
                own, other = pointer(offers, 2 - mask), pointer(offers, 2 * reach - 1 + mask)
                for _ in range(reach - 1):
                    taken = other[0] & seeking
                    other[0], own[0], seeking = other[0] ^ taken, own[0] | taken, seeking ^ taken
                    own, other = pointer(own, 2), pointer(other, -2)
                own[0] = seeking
            for worth in range(half + 1, reach + 1):
                planes[waiting] = offers[2 * worth + 1] | offers[2 * (worth + is_odd)]
                waiting += 1
            offers, room = pointer(offers, 2), room - 1
    return _count(planes, waiting, digits, most + waiting)


@inner
def _scan_short_line(
    pixels: Pointer, masks: Pointer, length: int, bit_offsets: Pointer, reach: int, planes: Pointer
) -> None:
    """At reach 1, which is the classic distance, offers are worthless; at reach 2 they last one place."""
    model_offers = image_offers = spread(0)
    for place in range(length):
        model, image = spread(masks[place]), load(pixels, bit_offsets[place])
        if reach == 1:
            planes[place] = without(model, image)
        else:
            model_offers, image_offers = (
                without(model, image | image_offers),
                without(image, model | model_offers),
            )
            planes[place] = model_offers | image_offers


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
