"""A matrix product whose left factor is read where it lies, so that a convolution needs no unfolded copy."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from config.kernels import kernel
from models.cascade.windows import Floats
from models.ehd.simd import SIMD_BYTES, emit_repeat, instruction, pointer

Starts = NDArray[np.int64]
_ROWS, _COLUMNS = 8, SIMD_BYTES // 4  # of the block that is summed in registers


def gathered_product(
    values: Floats, rows: Starts, terms: Starts, right: Floats, is_layer: bool = False
) -> Floats:
    """Returns `values.flat[rows[:, None] + terms] @ right`.

    A layer has its bias as one more row of `right`, and is rectified.
    """
    width = right.shape[1]
    if width < _COLUMNS:
        wide = np.pad(right, ((0, 0), (0, _COLUMNS - width)))
        return gathered_product(values, rows, terms, wide, is_layer)[:, :width].copy()
    bias, floor = (right[-1], 0.0) if is_layer else (np.zeros(width, np.float32), -np.inf)
    out = np.empty((len(rows), width), np.float32)
    _multiply(values.ravel(), rows, terms, right, bias, floor, out)
    return out


@kernel
def _multiply(
    values: Floats, rows: Starts, terms: Starts, right: Floats, bias: Floats, floor: float, out: Floats
) -> None:
    """The last block of columns overlaps the one before, and that of rows repeats its last row."""
    width = right.shape[1]
    for first_column in range(0, width, _COLUMNS):
        column = min(first_column, width - _COLUMNS)
        for row in range(0, len(rows), _ROWS):
            left = pointer(values, 0), pointer(rows, row), len(rows) - row, pointer(terms, 0), len(terms)
            ends = pointer(bias, column), np.float32(floor), pointer(out, row * width + column)
            _sum_block(left, (pointer(right, column), width), ends)


@instruction
def _sum_block(typing: Any, left: Any, right: Any, ends: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (values, rows, row_count, terms, term_count), (weights, width), (bias, floor, out) = (
            cgutils.unpack_tuple(builder, each) for each in args
        )
        vector, fused = ir.VectorType(ir.FloatType(), _COLUMNS), ("contract",)

        def vector_at(data: Any, line: Any) -> Any:
            return builder.bitcast(builder.gep(data, [builder.mul(line, width)]), vector.as_pointer())

        last = builder.sub(row_count, width.type(1))
        lines = [
            builder.select(builder.icmp_signed("<", line, last), line, last)
            for line in map(width.type, range(_ROWS))
        ]
        starts = [builder.gep(values, [builder.load(builder.gep(rows, [line]))]) for line in lines]
        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in lines]
        with cgutils.for_range(builder, term_count) as loop:
            offset = builder.load(builder.gep(terms, [loop.index]))
            factors = builder.load(vector_at(weights, loop.index), align=4)
            for start, total in zip(starts, sums, strict=True):
                value = emit_repeat(builder, builder.load(builder.gep(start, [offset])), _COLUMNS)
                product = builder.fmul(value, factors, flags=fused)
                builder.store(builder.fadd(builder.load(total), product, flags=fused), total)
        biases = builder.load(vector_at(bias, width.type(0)), align=4)
        floors = emit_repeat(builder, floor, _COLUMNS)
        for line, total in zip(lines, sums, strict=True):
            result = builder.fadd(builder.load(total), biases)
            floored = builder.select(builder.fcmp_ordered(">", result, floors), result, floors)
            builder.store(floored, vector_at(out, line), align=4)
        return context.get_dummy_value()

    return types.none(left, right, ends), emit
