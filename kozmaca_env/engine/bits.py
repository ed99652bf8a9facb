"""Operations on 64-bit card sets. The intrinsics are LLVM's portable ones."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from kozmaca_env.base.cards import ONE_SUIT, RANKS, SEATS
from kozmaca_env.engine.jit import hot, inner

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


size: Any = _ones
lowest: Any = _trailing_zeros


@inner
def highest(cards: int) -> int:
    """The highest member, or -1 for the empty set."""
    return 63 - _leading_zeros(cards)  # type: ignore[call-arg]


@hot
def nth(cards: int, place: int) -> int:
    """The member with `place` members below it."""
    member = 0
    for halving in range(6):  # a loop of random length would be mispredicted
        width = 32 >> halving
        below = size((cards >> member) & ((1 << width) - 1))
        member += only_if(place >= below, width)
        place -= only_if(place >= below, below)
    return member


@inner
def only_if(condition: bool, number: int) -> int:
    """`number` or 0, without a branch for the processor to mispredict."""
    return number & -int(condition)


@inner
def or_else(cards: int, others: int) -> int:
    """`cards`, or `others` if that is empty."""
    return cards | only_if(cards == 0, others)


@inner
def round_table(seat: int) -> int:
    """`seat % SEATS`, in one instruction. As an index it also needs no check of its sign."""
    return seat & (SEATS - 1)


@inner
def suit_set(suit: int) -> int:
    return ONE_SUIT << (RANKS * suit)


@inner
def suit_of(card: int) -> int:
    return card * 20 >> 8  # card // RANKS for the 52 cards, without a signed division


@inner
def above(card: int) -> int:
    """The higher cards of the same suit."""
    return suit_set(suit_of(card)) & (-2 << card)
