"""Writing many array elements at once, in LLVM's portable vector operations."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from kozmaca_env.engine.jit import hot

_LINE_BYTES = 64
_LINE = _LINE_BYTES // 4  # the float32 values in a cache line


def _pieces(width: int) -> Iterator[tuple[int, int]]:
    """(first, lanes) for vectors that make up `width`. LLVM takes odd-sized ones apart."""
    first = 0
    while first < width:
        lanes = min(_LINE, 1 << (width - first).bit_length() - 1)
        yield first, lanes
        first += lanes


def _vector_at(builder: Any, data: Any, first: int, lanes: int, item: Any) -> Any:
    place = builder.gep(data, [ir.IntType(64)(first)])
    return builder.bitcast(place, ir.VectorType(item, lanes).as_pointer())


@intrinsic(prefer_literal=True)
def _spread(_: Any, out: Any, start: Any, bits: Any, width: Any) -> Any:
    if not isinstance(width, types.IntegerLiteral) or out.layout != "C":
        return None

    def build(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        item = context.get_data_type(out.dtype)
        data = builder.gep(context.make_array(out)(context, builder, args[0]).data, [args[1]])
        for first, lanes in _pieces(width.literal_value):
            part = builder.trunc(builder.lshr(args[2], args[2].type(first)), ir.IntType(lanes))
            flags = builder.bitcast(part, ir.VectorType(ir.IntType(1), lanes))
            vector = ir.VectorType(item, lanes)
            values = builder.select(flags, vector([1] * lanes), vector(None))
            builder.store(values, _vector_at(builder, data, first, lanes, item), align=1)
        return context.get_dummy_value()

    return types.void(out, types.int64, types.int64, width), build


@intrinsic
def _scale(_: Any, out: Any, start: Any, counts: Any, factor: Any) -> Any:
    if out.dtype != types.float32 or out.layout != "C" or counts.dtype != types.int8:
        return None

    def build(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        data = builder.gep(context.make_array(out)(context, builder, args[0]).data, [args[1]])
        source = context.make_array(counts)(context, builder, args[2]).data
        for first, lanes in _pieces(counts.shape[0]):
            vector = ir.VectorType(ir.FloatType(), lanes)
            factors = vector(None)
            for lane in range(lanes):
                factors = builder.insert_element(factors, args[3], ir.IntType(32)(lane))
            small = builder.load(_vector_at(builder, source, first, lanes, ir.IntType(8)), align=1)
            values = builder.fmul(builder.sitofp(small, vector), factors)
            builder.store(values, _vector_at(builder, data, first, lanes, ir.FloatType()), align=1)
        return context.get_dummy_value()

    return types.void(out, types.int64, counts, types.float32), build


@intrinsic
def _copy_line(_: Any, out: Any, start: Any, source: Any, first: Any) -> Any:
    def build(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        def line(array: Any, value: Any, place: Any) -> Any:
            data = builder.gep(context.make_array(array)(context, builder, value).data, [place])
            return _vector_at(builder, data, 0, _LINE, ir.FloatType())

        values = builder.load(line(source, args[2], args[3]), align=1)
        store = builder.store(values, line(out, args[0], args[1]), align=_LINE_BYTES)
        store.set_metadata("nontemporal", builder.module.add_metadata([ir.IntType(32)(1)]))
        return context.get_dummy_value()

    return types.void(out, types.int64, source, types.int64), build


@hot
def copy_past_cache(out: np.ndarray, start: int, source: np.ndarray, count: int) -> None:
    """Copy `count` float32 values to position `start`, without first reading that memory.

    Such stores must fill whole cache lines. Taking back the GIL makes them visible to all threads.
    """
    address: Any = np.int64(out.ctypes.data)
    head = min(count, -(address // 4 + start) % _LINE)
    tail = count - (count - head) % _LINE
    for place in range(head):
        out[start + place] = source[place]
    for place in range(head, tail, _LINE):
        _copy_line(out, start + place, source, place)  # type: ignore[call-arg]
    for place in range(tail, count):
        out[start + place] = source[place]


# spread(out, start, bits, width) writes the low `width` bits as 0s and 1s from flat position
# `start` of a contiguous array, in a few vector stores. `width` must be a constant.
spread: Any = _spread
# scale(out, start, counts, factor) likewise writes an int8 field of a table, times a factor.
scale: Any = _scale
