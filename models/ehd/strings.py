"""The distance between two bit strings, its edit script, and the precision and recall that it generalises."""

import gc
from collections.abc import Iterator
from itertools import repeat
from typing import Any, Literal, NamedTuple

import numpy as np

from models.ehd.inputs import BitsLike, Shift, as_bits, linear_tariff, shift_table
from models.ehd.kernels.arguments import Bits, Integers
from models.ehd.kernels.matching import fill_tableau, pair_by_tableau, pair_linear


class Edit(NamedTuple):
    operation: Literal["insert", "delete", "shift"]
    source: int | None  # bit positions, from 0
    target: int | None
    cost: float


class PrecisionRecall(NamedTuple):
    precision: float
    recall: float


def ehd(
    source: BitsLike, target: BitsLike, insert: float = 1, delete: float = 1, shift: Shift = 0.5
) -> float:
    """Returns the least cost of turning `source` into `target` by inserting, deleting and shifting 1-bits.

    `shift` is the cost per place (`math.inf` gives the classic Hamming distance), or a non-decreasing
    function of the number of places. Unequal lengths raise ValueError.
    """
    source, target = _as_pair(source, target)
    if not callable(shift):
        return _pair_linear(source, target, insert, delete, shift)[0]
    costs = shift_table(insert, delete, shift, source.size)
    sources, targets = np.flatnonzero(source), np.flatnonzero(target)
    row, no_moves = np.empty((targets.size + 1, 3)), np.empty(0, np.uint8)
    return fill_tableau(sources, targets, float(insert), float(delete), costs, row, no_moves)


def ehd_script(
    source: BitsLike, target: BitsLike, insert: float = 1, delete: float = 1, shift: Shift = 0.5
) -> list[Edit]:
    """Returns a cheapest list of edits, left to right. No shifts cross, and unmoved bits are left out."""
    source, target = _as_pair(source, target)
    if callable(shift):
        sources, targets = np.flatnonzero(source), np.flatnonzero(target)
        costs = shift_table(insert, delete, shift, source.size)
        starts, ends = pair_by_tableau(sources, targets, float(insert), float(delete), costs)
    else:
        unpaired = _pair_linear(source, target, insert, delete, shift)[1]
        starts, ends = np.flatnonzero(source > unpaired), np.flatnonzero(target > unpaired)
    is_moved = starts != ends
    lengths = np.abs(ends - starts)[is_moved]
    if callable(shift):
        shift_costs = [float(shift(places)) for places in lengths.tolist()]
    else:
        shift_costs = (float(shift) * lengths).tolist()
    deleted, inserted = _without(source, starts), _without(target, ends)
    starts, ends = starts[is_moved], ends[is_moved]
    kinds = (
        zip(repeat("delete"), deleted.tolist(), repeat(None), repeat(float(delete))),
        zip(repeat("insert"), repeat(None), inserted.tolist(), repeat(float(insert))),
        zip(repeat("shift"), starts.tolist(), ends.tolist(), shift_costs),
    )
    # A stable sort merges the three ordered runs in linear time.
    order = np.argsort(np.concatenate((deleted, inserted, starts)), kind="stable")
    turns = np.repeat(np.arange(3), (len(deleted), len(inserted), len(starts)))[order].tolist()
    return _as_edits(map(next, map(kinds.__getitem__, turns)))


def _without(bits: Bits, places: Integers) -> Integers:
    """Returns the places of the other 1-bits."""
    others = bits.astype(np.bool_)
    others[places] = False
    return np.flatnonzero(others)


def _as_edits(rows: Iterator[tuple[Any, ...]]) -> list[Edit]:
    """The collector is paused, since it would search the growing list for garbage again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return list(map(tuple.__new__, repeat(Edit), rows))
    finally:
        if was_enabled:
            gc.enable()


def precision_recall(source: BitsLike, target: BitsLike, shift: Shift = 0.5) -> PrecisionRecall:
    """Returns the shares of the source's and the target's 1-bits that agree, or 0 where there are none.

    A near miss counts as 1 minus the cost of its shift, so `shift=math.inf` gives the classic measures.
    """
    source, target = _as_pair(source, target)
    source_bits, target_bits = int(source.sum()), int(target.sum())
    agreed = source_bits - ehd(source, target, insert=0, delete=1, shift=shift)
    return PrecisionRecall(agreed / max(source_bits, 1), agreed / max(target_bits, 1))


def _as_pair(source: BitsLike, target: BitsLike) -> tuple[Bits, Bits]:
    source, target = as_bits(source, "source", 1), as_bits(target, "target", 1)
    if source.size != target.size:
        raise ValueError(
            f"source has {source.size} bits and target has {target.size}; they must be equally long"
        )
    return source, target


def _pair_linear(
    source: Bits, target: Bits, insert: float, delete: float, shift: float
) -> tuple[float, Bits]:
    tariff = linear_tariff(insert, delete, shift, source.size)
    unpaired = np.empty(source.size, np.uint8)
    return pair_linear(source, target, tariff, np.empty(4 * source.size, np.int64), unpaired), unpaired
