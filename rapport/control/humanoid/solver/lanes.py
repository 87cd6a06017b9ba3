"""A Numba number that is really 16 floats side by side, one for each of 16 frames.

The kernels are written as if for one frame, and LLVM turns each operation into the processor's widest
vector instructions. Its own vectoriser cannot do that for loops that walk a kinematic tree.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 16
type Lanes = Any
type Vector = tuple[Lanes, Lanes, Lanes]

# Numba's type stubs know neither all of these options, nor that an intrinsic's first argument is implicit.
_njit: Callable[..., Any] = njit
_intrinsic: Callable[..., Any] = intrinsic

# Kernels allocate nothing, so they need no reference counts, which would cost more than their arithmetic.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
entry: Callable[..., Any] = _njit(cache=True, **_OPTIONS)
kernel: Callable[..., Any] = _njit(no_cpython_wrapper=True, **_OPTIONS)
inline: Callable[..., Any] = _njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_FLAGS = ("contract", "nsz")


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def scratch(rows: int) -> np.ndarray:
    """Zeroed rows of lanes, each within one cache line."""
    flat = np.zeros((rows + 1) * WIDTH, np.float32)
    start = -flat.ctypes.data % (4 * WIDTH) // 4
    return flat[start : start + rows * WIDTH].reshape(rows, WIDTH)


def _widened(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments as lanes, with a plain number repeated in each."""
    wide = []
    for value, kind in zip(values, signature.args, strict=True):
        if kind != _LANES:
            number = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(_FLOATS(None), number, cgutils.int32_t(0))
            value = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, WIDTH)(None))
        wide.append(value)
    return wide


def _define(function: Any, emit: Callable[..., Any]) -> None:
    """Let a Python operator or function of two numbers take lanes."""

    def result_type(a: Any, b: Any) -> Any:
        numbers = all(isinstance(kind, _LanesType | types.Integer | types.Float) for kind in (a, b))
        return _LANES if numbers and _LANES in (a, b) else None

    type_callable(function)(lambda _: result_type)
    for kinds in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(function, *kinds)(lambda *call: emit(call[1], *_widened(*call)))


for _name, _instruction in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    for _prefix in ("", "i"):
        _define(
            getattr(operator, _prefix + _name),
            lambda builder, a, b, name=_instruction: getattr(builder, name)(a, b, flags=_FLAGS),
        )
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@_intrinsic
def spread(_: Any, number: Any) -> Any:
    return _LANES(number), lambda *call: _widened(*call)[0]


@_intrinsic
def sqrt(_: Any, x: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f32"), values
        )

    return _LANES(_LANES), emit


@_intrinsic
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b, then, otherwise = _widened(context, builder, signature, values)
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return _LANES(a, b, then, otherwise), emit


@_intrinsic
def any_less(_: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        less = builder.fcmp_ordered("<", *_widened(context, builder, signature, values))
        return builder.icmp_unsigned("!=", builder.bitcast(less, ir.IntType(WIDTH)), ir.IntType(WIDTH)(0))

    return types.boolean(a, b), emit


@_intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """Which bit of a plain integer is the lowest that is set."""
    return bits(bits), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    element = cgutils.get_item_pointer(
        context, builder, signature.args[0], array, values[1:3], wraparound=False
    )
    return builder.bitcast(element, _FLOATS.as_pointer())


@_intrinsic
def load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """Lanes from a float32 table, which must go on for WIDTH columns from this one."""
    return _LANES(array, types.intp, types.intp), lambda *call: call[1].load(_address(*call), align=4)


@_intrinsic
def store(_: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[3], _address(context, builder, signature, values), align=4)
        return context.get_dummy_value()

    return types.none(array, types.intp, types.intp, _LANES), emit


@inline
def get(rows: np.ndarray, row: int) -> Lanes:
    """A row of a scratch table. Its constant width spares a multiplication."""
    return load(rows, 0, row * WIDTH)


@inline
def put(rows: np.ndarray, row: int, value: Lanes) -> None:
    store(rows, 0, row * WIDTH, value)


@inline
def bump(rows: np.ndarray, row: int, value: Lanes) -> None:
    put(rows, row, get(rows, row) + value)


@inline
def get3(rows: np.ndarray, row: int) -> Vector:
    return get(rows, row), get(rows, row + 1), get(rows, row + 2)


@inline
def put3(rows: np.ndarray, row: int, v: Vector) -> None:
    put(rows, row, v[0])
    put(rows, row + 1, v[1])
    put(rows, row + 2, v[2])


@inline
def constant3(table: np.ndarray, start: int) -> Vector:
    """Three numbers of a robot's table, counted as if it were flat, and the same in every lane."""
    return spread(table.flat[start]), spread(table.flat[start + 1]), spread(table.flat[start + 2])


@inline
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inline
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def times(a: Vector, factor: Lanes) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inline
def dot(a: Vector, b: Vector) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def sin_cos(angle: Lanes) -> tuple[Lanes, Lanes]:
    """To float32's precision within a full turn either way: a series for a quarter, then doubled twice."""
    x = angle * 0.25
    x2 = x * x
    sin = x + x * x2 * (-1 / 6 + x2 * (1 / 120 + x2 * (-1 / 5040 + x2 * (1 / 362880 - x2 * (1 / 39916800)))))
    cos = 1 / 24 + x2 * (-1 / 720 + x2 * (1 / 40320 + x2 * (-1 / 3628800 + x2 * (1 / 479001600))))
    cos = 1.0 + x2 * (-0.5 + x2 * cos)
    for _ in range(2):
        sin, cos = 2.0 * sin * cos, 1.0 - 2.0 * sin * sin
    return sin, cos
