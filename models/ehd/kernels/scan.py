"""The distance from one model to hundreds of windows at once, one bit of a vector register for each window.

This is `matching.pair_linear` with each stack of offers held as bit planes: a plane has the windows in which
an offer is worth so many shifts. It finds the *saving* at a reach n: over all pairs of bits, n less the
places between them. Any linear costs follow exactly from the savings at n and n + 1 (`to_distance`). Along a
run of equal model bits only one side makes offers, so the work goes by runs and 1-bits, not by area.

Images are flat. In a packed image, bit b of byte i is pixel i + b x spacing, so one load fetches the same
pixel of 8 stretches of neighbouring windows, each as long as a vector has bytes: a block. Counts are
planes too, one for each binary digit.
"""

from config.kernels import inlined, inner
from models.ehd.kernels.arguments import Tariff
from models.ehd.kernels.matching import price
from models.ehd.kernels.unrolled import LONGEST_UNROLLED, PAPER_REACH, shift_in_registers
from models.ehd.simd import (
    SIMD_BYTES,
    Plane,
    Pointer,
    add_bytes,
    add_three,
    as_planes,
    exchange_bits,
    has_bits,
    load,
    pointer,
    set_words,
    spread,
    store,
)

MAX_REACH = 126
_BATCH = 16_384 // SIMD_BYTES  # planes counted together: 16 kB, which stays in the first-level cache
_DIGITS = 32
_LINES, _LENGTH, _BITS, _SIZE, _FURTHEST, _HEADING = range(6)  # what a script starts with


def can_scan(tariff: Tariff, area: int, image_size: int) -> bool:
    """Tells whether the scan's counts and offsets fit in 32 bits."""
    return tariff.reach < MAX_REACH and area * (tariff.reach + 2) < 2**31 and image_size < 2**28


def script_room(area: int) -> int:
    """Returns how many int32 hold a model's script and the lists and planes of `scan_block` behind it."""
    planes = 2 * _DIGITS + 2 * area + 3 * MAX_REACH + _BATCH + 24
    return _HEADING + 7 * area + 4 + planes * SIMD_BYTES // 4


@inner
def pack(pixels: Pointer, size: int, spacing: int, packed: Pointer) -> None:
    """Fills `size` bytes and the rest of the last vector, reading 7 x spacing beyond them."""
    bits, last = spread(0), (size - 1) // SIMD_BYTES * SIMD_BYTES
    for start in range(last, -1, -SIMD_BYTES):
        # Where the stretches are neighbours, all but one of the bits are in the vector just packed.
        for bit in range(0 if spacing == SIMD_BYTES and start < last else 7, -1, -1):
            bits = bits + bits + load(pixels, start + bit * spacing)
        store(packed, start, bits)


@inner
def write_script(
    model: Pointer, lines: int, length: int, line_offsets: Pointer, bit_offsets: Pointer, script: Pointer
) -> int:
    """Describes a model for `scan_block`, and returns its number of 1-bits.

    Bit i of line j meets the pixel at line_offsets[j] + bit_offsets[i], which serves rows, columns and steps
    alike. After its heading, a script holds where each line's record starts; the offset of each 1-bit; and
    the records: a line's offset, the 1-bits before it, its first bit as a mask, and where each run ends.
    """
    ones, at = pointer(script, _HEADING + lines), _HEADING + lines + lines * length + 3
    bits = 0
    for line in range(lines):
        before, script[_HEADING + line] = model[0], at
        script[at], script[at + 1], script[at + 2] = line_offsets[line], bits, -1 * before
        at += 3
        for place in range(length):
            bit = model[place]
            ones[bits], script[at] = line_offsets[line] + bit_offsets[place], place
            bits, at, before = bits + bit, at + (bit ^ before), bit
        script[at], at, model = length, at + 1, pointer(model, length)
    ones[bits] = ones[bits + 1] = ones[bits + 2] = 0
    script[_LINES], script[_LENGTH], script[_BITS], script[_SIZE], script[_FURTHEST] = (
        lines,
        length,
        bits,
        at,
        0,
    )
    for place in range(length):
        if bit_offsets[place] > script[_FURTHEST]:
            script[_FURTHEST] = bit_offsets[place]
    return bits


@inner
def to_distance(
    tariff: Tariff, model_bits: float, image_bits: float, saved: float, saved_next: float
) -> float:
    """Returns the distance at `tariff`, from the savings at its reach and, if need be, at the next.

    One more pair always costs a whole number of places, so between two whole reaches the best pairing is
    the same, and the difference between their savings is its number of pairs.
    """
    if tariff.breaks_even:  # in whole shifts first, so that a perfect match is exactly 0
        whole_insert = tariff.reach >> 1
        whole_delete = tariff.reach - whole_insert
        surcharge = (tariff.delete - tariff.shift * whole_delete) * (model_bits - image_bits)
        distance = tariff.shift * (whole_delete * model_bits + whole_insert * image_bits - saved) + surcharge
        return distance if distance > 0 else 0.0
    pairs = saved_next - saved
    return price(tariff, model_bits - pairs, image_bits - pairs, tariff.reach * pairs - saved)


@inner
def scan_block(
    packed: Pointer,
    script: Pointer,
    bit_offsets: Pointer,
    tariff: Tariff | None,
    savings: Pointer,
    spacing: int,
    next_at: int,
) -> None:
    """Writes the block's savings as 8 stretches of int32 that start `spacing` apart.

    Those at the next reach, if `to_distance` needs them, start at `next_at`. A `tariff` of None is the
    papers' costs, without compiling the scan for others.
    """
    model_bits, live = script[_BITS], pointer(script, script[_SIZE])
    overlaps = as_planes(pointer(live, script[_LINES]))
    digits, planes = pointer(overlaps, _DIGITS), pointer(overlaps, 2 * _DIGITS)
    lines, first_one, end_one = _list_live_lines(packed, script, live)
    if tariff is None:
        reach = last = PAPER_REACH
    else:
        reach, last = tariff.reach, tariff.reach + 1 - tariff.breaks_even
    most, used = last * model_bits, 0
    while most >> used:
        overlaps[used] = spread(0)
        used += 1
    ones = pointer(script, _HEADING + script[_LINES] + first_one)
    _count_overlaps(packed, ones, end_one - first_one, planes, overlaps)
    while reach <= last:
        for digit in range(used):
            digits[digit] = spread(0)
        scan = packed, script, live, lines, script[_LENGTH], bit_offsets, planes, digits
        if tariff is None:
            waiting, low = shift_in_registers(None, *scan)
        elif reach <= LONGEST_UNROLLED:
            waiting, low = shift_in_registers(reach, *scan)
        else:
            waiting, low = _shift_in_memory(reach, most, *scan)
        _count(planes, waiting, pointer(digits, low), most >> low)
        for power in range(used):  # bits that meet without a shift save the whole reach
            if reach >> power & 1:
                carry = spread(0)
                for digit in range(power, used):
                    digits[digit], carry = add_three(digits[digit], overlaps[digit - power], carry)
        _write_counts(digits, used, savings, spacing)
        reach, savings = reach + 1, pointer(savings, next_at)


@inner
def _list_live_lines(packed: Pointer, script: Pointer, live: Pointer) -> tuple[int, int, int]:
    """A line that meets only blank pixels saves nothing, so this lists the records of the others.

    Returns how many there are, and the range of their 1-bits.
    """
    is_scattered = script[_FURTHEST] >= script[_LENGTH]  # over too many pixels to look at them all
    count = after = 0
    for line in range(script[_LINES]):
        live[count] = script[_HEADING + line]
        pixels = pointer(packed, script[live[count]])
        seen, offset = spread(-1 * is_scattered) | load(pixels, 0), 0 if is_scattered else script[_FURTHEST]
        while offset > 0:
            seen, offset = seen | load(pixels, offset), offset - SIMD_BYTES
        is_live = has_bits(seen)
        count, after = count + is_live, line + 1 if is_live else after
    end = script[script[_HEADING + after] + 1] if after < script[_LINES] else script[_BITS]
    return count, script[live[0] + 1] if count else end, end


@inner
def _count_overlaps(packed: Pointer, ones: Pointer, count: int, planes: Pointer, digits: Pointer) -> None:
    """Counts the 1-bits that coincide with the model's, four pixels at a time after the odd ones."""
    odd = count & 3
    units, twos = add_three(
        load(packed, ones[0]) & spread((0 - odd) >> 2),
        load(packed, ones[1]) & spread((1 - odd) >> 2),
        load(packed, ones[2]) & spread((2 - odd) >> 2),
    )
    for group in range(count >> 2):
        four = pointer(ones, odd + 4 * group)
        units, first = add_three(load(packed, four[0]), load(packed, four[1]), units)
        units, second = add_three(load(packed, four[2]), load(packed, four[3]), units)
        twos, planes[group] = add_three(first, second, twos)
    digits[0], digits[1] = units, twos
    _count(planes, count >> 2, pointer(digits, 2), count >> 2)


@inner
def _shift_in_memory(
    reach: int,
    most: int,
    packed: Pointer,
    script: Pointer,
    live: Pointer,
    lines: int,
    length: int,
    bit_offsets: Pointer,
    planes: Pointer,
    digits: Pointer,
) -> tuple[int, int]:
    """Adds the worth of the offers taken to `digits`, and returns as `shift_in_registers` does.

    Each side's offers are indexed by the place at which they will be worth nothing, so they age in place.
    They are tried four at a time, which gives the two low digits of the worth, and a plane for each four.
    """
    span, waiting = length + reach + 4, 0
    units = twos = spread(0)
    for line in range(lines):
        record = pointer(script, live[line])
        pixels, mask, runs = pointer(packed, record[0]), record[2], pointer(record, 3)
        own, other = pointer(planes, _BATCH + MAX_REACH + 4), pointer(planes, _BATCH + MAX_REACH + 4 + span)
        for index in range(-4, 2 * span):
            own[index] = spread(0)
        start = last_offer = 0
        while start < length:
            for place in range(start, runs[0]):
                seeking = mismatches = load(pixels, bit_offsets[place]) ^ spread(mask)
                ones_bit = twos_bit = spread(0)
                for worth in range((last_offer - place) & ~3, -1, -4):
                    offers, leavings = pointer(other, place + worth), pointer(own, place + reach - worth)
                    three, seeking = _take(offers, leavings, 3, seeking)
                    two, seeking = _take(offers, leavings, 2, seeking)
                    one, seeking = _take(offers, leavings, 1, seeking)
                    ones_bit, twos_bit = ones_bit | three | one, twos_bit | three | two
                    if worth:
                        _, seeking = _take(offers, leavings, 0, seeking)
                        planes[waiting] = mismatches ^ seeking  # those that took this much or more
                        waiting += 1
                own[place + reach] = seeking
                units, carry = units ^ ones_bit, units & ones_bit
                twos, planes[waiting] = add_three(twos, twos_bit, carry)
                waiting += 1
                if waiting > _BATCH:
                    _count(planes, waiting, pointer(digits, 2), most >> 2)
                    waiting = 0
            start, last_offer = runs[0], runs[0] - 1 + reach
            own, other, mask, runs = other, own, ~mask, pointer(runs, 1)
    digits[0], digits[1] = units, twos
    return waiting, 2


@inlined
def _take(offers: Pointer, leavings: Pointer, worth: int, seeking: Plane) -> tuple[Plane, Plane]:
    """The seeking windows take the offer of this worth. Returns those that did, and those that still seek."""
    offered = offers[worth]
    taken = offered & seeking
    offers[worth], leavings[-worth] = offered ^ taken, leavings[-worth] | taken
    return taken, seeking ^ taken


@inner
def _count(planes: Pointer, waiting: int, digits: Pointer, most: int) -> None:
    """Adds planes to each window's count, which will not pass `most`."""
    digit = 0
    while most >> digit:
        total = digits[digit]
        planes[waiting] = spread(0)
        waiting = (waiting + 1) >> 1
        for pair in range(waiting):
            total, planes[pair] = add_three(planes[2 * pair], planes[2 * pair + 1], total)
        digits[digit] = total
        digit += 1


@inner
def _write_counts(digits: Pointer, used: int, counts: Pointer, spacing: int) -> None:
    """Turns the planes of binary digits into numbers, and spoils them."""
    for digit in range(used, max(16, (used + 7) & ~7)):
        digits[digit] = spread(0)
    for digit in range(0, used, 8):
        _transpose(pointer(digits, digit))
    for bit in range(8):
        stretch = pointer(counts, bit * spacing)
        set_words(stretch, digits[bit], digits[8 + bit])
        for digit in range(16, used, 8):
            add_bytes(stretch, digits[digit + bit], digit)


@inner
def _transpose(planes: Pointer) -> None:
    """In each byte of eight planes, bit b of plane p becomes bit p of plane b."""
    for gap, mask in ((4, 0x0F), (2, 0x33), (1, 0x55)):
        for plane in range(8):
            if not plane & gap:
                planes[plane], planes[plane + gap] = exchange_bits(
                    planes[plane], planes[plane + gap], gap, mask
                )
