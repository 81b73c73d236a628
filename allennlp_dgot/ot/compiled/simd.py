"""Explicit vectors of 64 bytes for numba, which LLVM maps onto the registers that a CPU has.

Sentences are so short that automatic vectorisation spends its time in prologues and remainders,
and it cannot vectorise `exp` at all. Vectors support `+ - * /`, with each other and with scalars.
Only `load_within` and `store_within` mind the end of a row.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

VECTOR_BYTES = 64
# Lets a product and a sum fuse. Unlike fast-math, it keeps NaN and the order of sums.
_FUSE = ("contract",)
_ALIGNMENT = ir.IntType(32)(4)


class _Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.lanes = VECTOR_BYTES * 8 // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _shuffle(builder: Any, value: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.VectorType(ir.IntType(32), len(lanes))(lanes))


def _as_vector(context: Any, builder: Any, value: Any, given: Any, vector: _Vector) -> Any:
    if given == vector:
        return value
    scalar = context.cast(builder, value, given, vector.dtype)
    empty = context.get_value_type(vector)(None)
    first_lane = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return _shuffle(builder, first_lane, [0] * vector.lanes)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], index_type, types.intp)
    vector = context.get_value_type(_Vector(array_type.dtype))
    return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())


@intrinsic
def load(_typing: Any, array: Any, start: Any) -> Any:
    """The vector at `start` in a row whose elements are adjacent."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _Vector(array.dtype)(array, start), generate


@intrinsic
def store(_typing: Any, array: Any, start: Any, value: Any) -> Any:
    """Write a vector, or a scalar repeated, at `start` in a row whose elements are adjacent."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = _as_vector(context, builder, arguments[2], value, _Vector(array.dtype))
        builder.store(vector, _address(context, builder, signature, arguments), align=4)

    return types.void(array, start, value), generate


def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """How many elements of the row lie at or after the start."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    start = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.sub(builder.extract_value(array.shape, 0), start)


def _first_lanes(builder: Any, count: Any, lanes: int) -> Any:
    numbers = ir.VectorType(ir.IntType(32), lanes)
    count = builder.trunc(count, numbers.element)
    repeated = builder.insert_element(numbers(None), count, numbers.element(0))
    return builder.icmp_signed(
        "<", numbers(list(range(lanes))), _shuffle(builder, repeated, [0] * lanes)
    )


def _call_masked(builder: Any, name: str, vector: _Vector, result: Any, *operands: Any) -> Any:
    name = f"llvm.masked.{name}.v{vector.lanes}f{vector.dtype.bitwidth}.p0"
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), operands)


@intrinsic
def load_within(_typing: Any, array: Any, start: Any) -> Any:
    """`load`, with zeros past the end of the row."""
    vector = _Vector(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        left = _length(context, builder, signature, arguments)
        zeros = context.get_value_type(vector)(None)
        result = cgutils.alloca_once(builder, zeros.type)
        # Masks are slow on some CPUs, so whole vectors go without.
        with builder.if_else(builder.icmp_signed(">=", left, left.type(vector.lanes))) as branches:
            with branches[0]:
                builder.store(builder.load(address, align=4), result)
            with branches[1]:
                operands = address, _ALIGNMENT, _first_lanes(builder, left, vector.lanes), zeros
                builder.store(_call_masked(builder, "load", vector, zeros.type, *operands), result)
        return builder.load(result)

    return vector(array, start), generate


@intrinsic
def store_within(_typing: Any, array: Any, start: Any, value: Any) -> Any:
    """`store`, up to the end of the row."""
    vector = _Vector(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        left = _length(context, builder, signature, arguments)
        lanes = _as_vector(context, builder, arguments[2], value, vector)
        with builder.if_else(builder.icmp_signed(">=", left, left.type(vector.lanes))) as branches:
            with branches[0]:
                builder.store(lanes, address, align=4)
            with branches[1]:
                operands = lanes, address, _ALIGNMENT, _first_lanes(builder, left, vector.lanes)
                _call_masked(builder, "store", vector, ir.VoidType(), *operands)

    return types.void(array, start, value), generate


@intrinsic
def filled(_typing: Any, array: Any, value: Any) -> Any:
    """A vector of the array's element type with `value` in every lane."""
    vector = _Vector(array.dtype)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _as_vector(context, builder, arguments[1], value, vector)

    return vector(array, value), generate


def _vector_among(operands: tuple) -> Any:
    return next((operand for operand in operands if isinstance(operand, _Vector)), None)


def _lanewise(emit: Callable) -> Callable:
    """Code for an operation on vectors, of whose operands all but one may be scalars."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs, vector = zip(arguments, signature.args, strict=True), signature.return_type
        return emit(builder, *(_as_vector(context, builder, *pair, vector) for pair in pairs))

    return generate


def _define_operator(instruction: str, *operators: Callable) -> None:
    generate = _lanewise(lambda builder, x, y: getattr(builder, instruction)(x, y, flags=_FUSE))
    for each in operators:
        type_callable(each)(lambda _context: lambda x, y: _vector_among((x, y)))
        for operands in (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector):
            lower_builtin(each, *operands)(generate)


_define_operator("fadd", operator.add, operator.iadd)
_define_operator("fsub", operator.sub, operator.isub)
_define_operator("fmul", operator.mul, operator.imul)
_define_operator("fdiv", operator.truediv)


def _emit_if_less(builder: Any, x: Any, y: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", x, y), then, otherwise)


@intrinsic
def if_less(_typing: Any, x: Any, y: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then if x < y else otherwise`."""
    operands = x, y, then, otherwise
    return _vector_among(operands)(*operands), _lanewise(_emit_if_less)


@intrinsic
def total(_typing: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        value = arguments[0]
        while half := value.type.count // 2:
            low = _shuffle(builder, value, list(range(half)))
            value = builder.fadd(low, _shuffle(builder, value, list(range(half, 2 * half))))
        return builder.extract_element(value, ir.IntType(32)(0))

    return vector.dtype(vector), generate


@intrinsic
def exp(_typing: Any, vector: Any) -> Any:
    """e^x as 2^n e^r with |r| <= log(2) / 2. It saturates instead of reaching 0 or infinity."""
    bits = vector.dtype.bitwidth
    mantissa, limit, degree = {32: (23, 80.0, 7), 64: (52, 700.0, 13)}[bits]

    def emit(builder: Any, x: Any) -> Any:
        def constant(value: float) -> Any:
            return x.type([value] * vector.lanes)

        def multiply_add(u: Any, v: Any, w: Any) -> Any:
            return builder.fadd(builder.fmul(u, v, flags=_FUSE), w, flags=_FUSE)

        x = _emit_if_less(builder, x, constant(-limit), constant(-limit), x)
        x = _emit_if_less(builder, constant(limit), x, constant(limit), x)
        # Adding this rounds to a whole number, which is left in the lowest bits.
        rounder = constant(1.5 * 2**mantissa)
        rounded = multiply_add(x, constant(1 / math.log(2)), rounder)
        r = multiply_add(builder.fsub(rounded, rounder), constant(-math.log(2)), x)
        series = constant(1 / math.factorial(degree))
        for power in reversed(range(degree)):
            series = multiply_add(series, r, constant(1 / math.factorial(power)))
        integers = ir.VectorType(ir.IntType(bits), vector.lanes)
        n = builder.shl(builder.bitcast(rounded, integers), integers([mantissa] * vector.lanes))
        two_to_n = builder.add(n, builder.bitcast(constant(1.0), integers))
        return builder.fmul(series, builder.bitcast(two_to_n, x.type))

    return vector(vector), _lanewise(emit)
