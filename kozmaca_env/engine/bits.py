"""Operations on 64-bit card sets. The intrinsics are LLVM's portable ones."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from kozmaca_env.cards import ONE_SUIT, RANKS
from kozmaca_env.engine.jit import inner

_NOT_POISON_AT_ZERO = ir.Constant(ir.IntType(1), 0)


@intrinsic
def _ones(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, sig, args: builder.ctpop(args[0])


@intrinsic
def _trailing_zeros(_: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.cttz(args[0], _NOT_POISON_AT_ZERO)

    return types.int64(types.int64), build


@intrinsic
def _leading_zeros(_: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.ctlz(args[0], _NOT_POISON_AT_ZERO)

    return types.int64(types.int64), build


@intrinsic(prefer_literal=True)
def _spread(_: Any, out: Any, start: Any, bits: Any, width: Any) -> Any:
    if not isinstance(width, types.IntegerLiteral) or out.layout != "C":
        return None
    used, lanes = width.literal_value, 64

    def build(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        item = context.get_value_type(out.dtype)
        flags = builder.bitcast(args[2], ir.VectorType(ir.IntType(1), lanes))
        widen = builder.uitofp if isinstance(out.dtype, types.Float) else builder.zext
        values = widen(flags, ir.VectorType(item, lanes))
        first = ir.Constant(ir.VectorType(ir.IntType(32), used), list(range(used)))
        values = builder.shuffle_vector(values, values, first)
        data = context.make_array(out)(context, builder, args[0]).data
        place = builder.bitcast(builder.gep(data, [args[1]]), values.type.as_pointer())
        builder.store(values, place, align=1)
        return context.get_dummy_value()

    return types.void(out, types.int64, types.int64, width), build


# spread(out, start, bits, width) writes the low `width` bits as 0s and 1s from flat position
# `start` of a contiguous array, in a few vector stores. `width` must be a constant.
spread: Any = _spread
size: Any = _ones
lowest: Any = _trailing_zeros


@inner
def highest(cards: int) -> int:
    """The highest member, or -1 for the empty set."""
    return 63 - _leading_zeros(cards)  # type: ignore[call-arg]


@inner
def nth(cards: int, place: int) -> int:
    """The member with `place` members below it."""
    for _ in range(place):
        cards &= cards - 1
    return lowest(cards)


@inner
def suit_set(suit: int) -> int:
    return ONE_SUIT << (RANKS * suit)


@inner
def above(card: int) -> int:
    """The higher cards of the same suit."""
    return suit_set(card // RANKS) & (-2 << card)
