"""Wide loads and bit tricks that numba lacks, in portable LLVM IR.

A mask has one bit for each of `LANES` bytes, the first byte lowest. Every access is checked
against its array under NUMBA_BOUNDSCHECK=1, so buffers need `SLACK` spare bytes at the end.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ngramcount.kernels.compile import Bytes, helper

LANES = 64
SLACK = 2 * LANES
_SHORT_COPY = 16

_BYTE = ir.IntType(8)
_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_BYTE, LANES)


class _Emitter:
    def __init__(self, context: Any, builder: Any) -> None:
        self.context = context
        self.builder = builder

    def address(self, array: Any, index: Any, value_type: Any, width: int) -> Any:
        if self.context.enable_boundscheck:
            for edge in (index, self.builder.add(index, _WORD(width - 1))):
                cgutils.do_boundscheck(self.context, self.builder, edge, array.nitems)
        return self.builder.bitcast(self.builder.gep(array.data, [index]), value_type.as_pointer())

    def load(self, array: Any, index: Any, value_type: Any = _VECTOR, width: int = LANES) -> Any:
        return self.builder.load(self.address(array, index, value_type, width), align=1)

    def spread(self, number: Any, vector: Any = _VECTOR) -> Any:
        index = ir.IntType(32)
        lane = self.builder.trunc(number, vector.element)
        one = self.builder.insert_element(vector(None), lane, index(0))
        return self.builder.shuffle_vector(one, one, ir.VectorType(index, vector.count)(None))

    def mask(self, operator: str, left: Any, right: Any) -> Any:
        return self.builder.bitcast(self.builder.icmp_unsigned(operator, left, right), _WORD)


def _instruction(emit: Callable[..., Any]) -> Callable[..., int]:
    """Make `emit(emitter, *operands)` callable from kernels, on arrays and 64-bit integers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (kinds,), (packed,) = signature.args, arguments
        operands = [
            context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else context.cast(builder, value, kind, types.int64)
            for kind, value in zip(kinds, cgutils.unpack_tuple(builder, packed), strict=True)
        ]
        return emit(_Emitter(context, builder), *operands)

    def typer(_typing_context: Any, *kinds: Any) -> Any:
        return types.int64(types.StarArgTuple.from_types(kinds)), generate

    typer.__name__ = emit.__name__
    compiled: Callable[..., int] = intrinsic(typer)
    return compiled


@_instruction
def equal_mask(emitter: _Emitter, data: Any, at: Any, byte: Any) -> Any:
    return emitter.mask("==", emitter.load(data, at), emitter.spread(byte))


@_instruction
def above_mask(emitter: _Emitter, data: Any, at: Any, byte: Any) -> Any:
    return emitter.mask(">", emitter.load(data, at), emitter.spread(byte))


@_instruction
def differ_mask(emitter: _Emitter, data: Any, at: Any, other: Any, other_at: Any) -> Any:
    return emitter.mask("!=", emitter.load(data, at), emitter.load(other, other_at))


@_instruction
def load_word(emitter: _Emitter, data: Any, at: Any) -> Any:
    """Eight bytes, the first one lowest."""
    return emitter.load(data, at, _WORD, 8)


@_instruction
def count_below(emitter: _Emitter, numbers: Any, at: Any, limit: Any) -> Any:
    """How many of the eight 64-bit numbers here are below the limit."""
    eight, builder = ir.VectorType(_WORD, 8), emitter.builder
    below = builder.icmp_signed(
        "<", emitter.load(numbers, at, eight, 8), emitter.spread(limit, eight)
    )
    return builder.ctpop(builder.zext(builder.bitcast(below, _BYTE), _WORD))


@_instruction
def _copy_short(emitter: _Emitter, target: Any, to: Any, source: Any, at: Any) -> Any:
    chunk = ir.VectorType(_BYTE, _SHORT_COPY)
    value = emitter.load(source, at, chunk, _SHORT_COPY)
    emitter.builder.store(value, emitter.address(target, to, chunk, _SHORT_COPY), align=1)
    return to


@_instruction
def prefetch(emitter: _Emitter, array: Any, at: Any) -> Any:
    """Ask for this element to be cached. It is only a hint, so any index will do."""
    builder, flag = emitter.builder, ir.IntType(32)
    address = builder.bitcast(builder.gep(array.data, [at]), _BYTE.as_pointer())
    signature = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
    hint = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    builder.call(hint, [address, flag(0), flag(3), flag(1)])
    return at


@_instruction
def trailing_zeros(emitter: _Emitter, word: Any) -> Any:
    return emitter.builder.cttz(word, ir.IntType(1)(0))


@_instruction
def leading_zeros(emitter: _Emitter, word: Any) -> Any:
    return emitter.builder.ctlz(word, ir.IntType(1)(0))


@_instruction
def count_ones(emitter: _Emitter, word: Any) -> Any:
    return emitter.builder.ctpop(word)


@_instruction
def swap_bytes(emitter: _Emitter, word: Any) -> Any:
    return emitter.builder.bswap(word)


@helper
def low_bits(count: int) -> int:
    """A mask of the first `count` lanes, or of all."""
    return -1 if count >= LANES else ~(-1 << count)


@helper
def find(data: Bytes, at: int, byte: int) -> int:
    """Where the byte next occurs. The caller knows that it does."""
    while True:
        found = equal_mask(data, at, byte)
        if found:
            return at + trailing_zeros(found)
        at += LANES


@helper
def same_bytes(data: Bytes, at: int, other: Bytes, other_at: int, length: int) -> bool:
    """Stops at the first difference, so it reads no further than the shorter line."""
    while length > LANES:
        if differ_mask(data, at, other, other_at):
            return False
        at += LANES
        other_at += LANES
        length -= LANES
    return trailing_zeros(differ_mask(data, at, other, other_at)) >= length


@helper
def copy(target: Bytes, to: int, source: Bytes, start: int, end: int) -> int:
    """Copy in whole chunks, which may spill into the slack. Returns the end in the target."""
    done = 0
    while True:
        _copy_short(target, to + done, source, start + done)
        done += _SHORT_COPY
        if done >= end - start:
            return to + end - start
