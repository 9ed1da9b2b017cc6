"""A numba type for a vector register's worth of bits, and the instructions that kernels use on it.

Only target-independent LLVM IR is emitted. A vector is 512 bits with AVX-512, and otherwise 256: one AVX2
register on x86, or two NEON registers on ARM.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

# Numba compiles for these features, and keeps a separate cache for each set of them.
_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
SIMD_BYTES = 64 if "+avx512bw" in _FEATURES else 32
SIMD_BITS = 8 * SIMD_BYTES

# These exist only inside kernels. A plane is a vector, which has &, | and ^, and + and - on each byte.
Pointer = Any
Plane = Any
BYTES = ir.VectorType(ir.IntType(8), SIMD_BYTES)
_WIDE = ir.VectorType(ir.IntType(32), SIMD_BYTES)


def instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast("Callable[..., Any]", intrinsic(definition))


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_vector = _VectorType("SimdVector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, BYTES))


def emit_repeat(builder: Any, value: Any, count: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, count)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), count)(None))


def _define_operator(symbol: Callable[..., Any], opcode: str) -> None:
    type_callable(symbol)(lambda typing: lambda left, right: _vector if left == right == _vector else None)
    lower_builtin(symbol, _VectorType, _VectorType)(
        lambda context, builder, signature, args: getattr(builder, opcode)(*args)
    )


_OPCODES = {
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.add: "add",
    operator.sub: "sub",
}
for _symbol, _opcode in _OPCODES.items():
    _define_operator(_symbol, _opcode)


def emit_spread(builder: Any, mask: Any) -> Any:
    return builder.bitcast(emit_repeat(builder, mask, SIMD_BYTES // 4), BYTES)


def emit_load(builder: Any, data: Any, start: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(data, [start]), BYTES.as_pointer()), align=1)


def emit_add_three(builder: Any, first: Any, second: Any, third: Any) -> tuple[Any, Any]:
    either = builder.xor(first, second)
    return builder.xor(either, third), builder.or_(builder.and_(first, second), builder.and_(either, third))


@instruction
def spread(typing: Any, mask: Any) -> Any:
    """Repeats an int32: 0 clears every bit, and -1 sets it."""
    return _vector(types.int32), lambda context, builder, signature, args: emit_spread(builder, *args)


@instruction
def has_bits(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.icmp_unsigned(
            "!=", builder.bitcast(args[0], ir.IntType(SIMD_BITS)), ir.IntType(SIMD_BITS)(0)
        )

    return types.boolean(_vector), emit


@instruction
def add_three(typing: Any, first: Any, second: Any, third: Any) -> Any:
    """Returns the sum and the carry of three bits, at each bit position."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_tuple(builder, signature.return_type, emit_add_three(builder, *args))

    return types.UniTuple(_vector, 2)(_vector, _vector, _vector), emit


@instruction
def at_most(typing: Any, values: Any, limit: Any) -> Any:
    """Lowers each byte to `limit`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        limits = emit_repeat(builder, args[1], SIMD_BYTES)
        return builder.select(builder.icmp_unsigned("<", args[0], limits), args[0], limits)

    return _vector(_vector, types.uint8), emit


@instruction
def pointer(typing: Any, array: Any, start: Any) -> Any:
    """Points into a contiguous array. Indexing it skips the test for negative indices, so loops vectorise."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_array = isinstance(array, types.Array)
        return builder.gep(
            context.make_array(array)(context, builder, args[0]).data if is_array else args[0], [args[1]]
        )

    return types.CPointer(array.dtype)(array, types.intp), emit


@instruction
def load(typing: Any, data: Any, start: Any) -> Any:
    """Loads a vector from `start`, behind a pointer to uint8."""
    return _vector(data, types.intp), lambda context, builder, signature, args: emit_load(builder, *args)


@instruction
def store(typing: Any, data: Any, start: Any, value: Any) -> Any:
    """Stores a vector at element `start`, behind a pointer."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], builder.bitcast(builder.gep(args[0], [args[1]]), BYTES.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.none(data, types.intp, _vector), emit


def _emit_aligned(builder: Any, room: Any) -> Any:
    padding = builder.and_(
        builder.neg(builder.ptrtoint(room, cgutils.intp_t)), cgutils.intp_t(SIMD_BYTES - 1)
    )
    return builder.gep(builder.bitcast(room, cgutils.voidptr_t), [padding])


@instruction
def aligned(typing: Any, room: Any) -> Any:
    """Moves a pointer on to the next address at which a vector does not straddle two cache lines."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(_emit_aligned(builder, args[0]), args[0].type)

    return room(room), emit


@instruction
def as_planes(typing: Any, room: Any) -> Any:
    """Points to SIMD vectors, from the first aligned address behind the pointer `room`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(_emit_aligned(builder, args[0]), BYTES.as_pointer())

    return types.CPointer(_vector)(room), emit


@instruction
def exchange_bits(typing: Any, lower: Any, upper: Any, gap: Any, mask: Any) -> Any:
    """In each byte, swaps the bits of `upper` under `mask` with those of `lower` that are `gap` higher."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # Whole words are shifted, since x86 cannot shift bytes. The mask drops what crosses between bytes.
        words = ir.VectorType(ir.IntType(32), SIMD_BYTES // 4)
        first, second, masks = (
            builder.bitcast(each, words) for each in (*args[:2], emit_repeat(builder, args[3], SIMD_BYTES))
        )
        gaps = emit_repeat(builder, args[2], words.count)
        changes = builder.and_(builder.xor(builder.lshr(first, gaps), second), masks)
        pair = builder.xor(first, builder.shl(changes, gaps)), builder.xor(second, changes)
        return context.make_tuple(
            builder, signature.return_type, [builder.bitcast(each, BYTES) for each in pair]
        )

    return types.UniTuple(_vector, 2)(_vector, _vector, types.int32, types.uint8), emit


@instruction
def set_words(typing: Any, totals: Any, low_bytes: Any, high_bytes: Any) -> Any:
    """Sets an int32 behind the pointer `totals` for each low byte and its high byte."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        low, high = (builder.zext(each, ir.VectorType(ir.IntType(16), SIMD_BYTES)) for each in args[1:])
        words = builder.or_(low, builder.shl(high, low.type([8] * SIMD_BYTES)))
        builder.store(builder.zext(words, _WIDE), builder.bitcast(args[0], _WIDE.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(totals, _vector, _vector), emit


@instruction
def add_bytes(typing: Any, totals: Any, digits: Any, exponent: Any) -> Any:
    """Adds each byte of `digits`, times 2**exponent, to one of the int32 behind the pointer `totals`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _add_wide(
            builder,
            args[0],
            builder.shl(builder.zext(args[1], _WIDE), emit_repeat(builder, args[2], SIMD_BYTES)),
        )
        return context.get_dummy_value()

    return types.none(totals, _vector, types.int32), emit


def _add_wide(builder: Any, totals: Any, values: Any) -> None:
    address = builder.bitcast(totals, _WIDE.as_pointer())
    builder.store(builder.add(builder.load(address, align=4), values), address, align=4)


def _load_wide(builder: Any, data: Any, start: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(data, [start]), _WIDE.as_pointer()), align=4)


@instruction
def add_running_sums(typing: Any, totals: Any, changes: Any, before: Any) -> Any:
    """Adds `before` and the bytes up to i, each -1, 0 or 1, to totals[i]. Returns the last such sum."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = args[1]
        for gap in (1 << power for power in range(SIMD_BYTES.bit_length() - 1)):
            earlier = [element - gap if element >= gap else SIMD_BYTES for element in range(SIMD_BYTES)]
            sums = builder.add(sums, builder.shuffle_vector(sums, BYTES(None), _WIDE(earlier)))
        wide = builder.add(builder.sext(sums, _WIDE), emit_repeat(builder, args[2], SIMD_BYTES))
        _add_wide(builder, args[0], wide)
        last = builder.extract_element(sums, ir.IntType(32)(SIMD_BYTES - 1))
        return builder.add(args[2], builder.sext(last, args[2].type))

    return types.int32(totals, _vector, types.int32), emit


@instruction
def subtract_corners(typing: Any, counts: Any, sums: Any, across: Any, down: Any) -> Any:
    """Sets counts[i] to sums[i] - sums[i + across] - sums[i + down] + sums[i + across + down]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        corners = args[2].type(0), builder.add(args[2], args[3]), args[2], args[3]
        first, last, right, below = (_load_wide(builder, args[1], corner) for corner in corners)
        inside = builder.sub(builder.add(first, last), builder.add(right, below))
        builder.store(inside, builder.bitcast(args[0], _WIDE.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(counts, sums, types.intp, types.intp), emit


@instruction
def on_or_above(typing: Any, heights: Any, places: Any, base: Any, gradient: Any) -> Any:
    """Bit i is whether heights[i] >= base + gradient x places[i], for int32, in float32 arithmetic."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        floats, start = ir.VectorType(ir.FloatType(), SIMD_BYTES), ir.IntType(32)(0)
        ys, xs = (builder.sitofp(_load_wide(builder, data, start), floats) for data in args[:2])
        bases, gradients = (emit_repeat(builder, value, SIMD_BYTES) for value in args[2:])
        is_above = builder.fcmp_ordered(">=", ys, builder.fadd(bases, builder.fmul(gradients, xs)))
        mask = builder.bitcast(is_above, ir.IntType(SIMD_BYTES))
        return builder.zext(mask, ir.IntType(64))

    return types.int64(heights, places, types.float32, types.float32), emit


@instruction
def trailing_zeros(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit


@instruction
def interpolate(typing: Any, out: Any, corner: Any, right: Any, below: Any, across: Any, down: Any) -> Any:
    """Blends four neighbouring colour pixels into float32. It reads and writes four channels, not three."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        out, corner, right, below, across, down = args
        pixel, colour = ir.VectorType(ir.IntType(8), 4), ir.VectorType(ir.FloatType(), 4)

        def colour_at(offset: Any) -> Any:
            address = builder.bitcast(builder.gep(corner, [offset]), pixel.as_pointer())
            return builder.uitofp(builder.load(address, align=1), colour)

        def between(first: Any, second: Any, share: Any) -> Any:
            return builder.fadd(
                first, builder.fmul(builder.fsub(second, first), emit_repeat(builder, share, 4))
            )

        upper = between(colour_at(right.type(0)), colour_at(right), across)
        lower = between(colour_at(below), colour_at(builder.add(below, right)), across)
        builder.store(between(upper, lower, down), builder.bitcast(out, colour.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(out, corner, types.intp, types.intp, types.float32, types.float32), emit
