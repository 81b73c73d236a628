"""Small float32 matrix products inside a kernel, where BLAS would bring threads of its own."""

from typing import Any

from numba.core.imputils import impl_ret_borrowed
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy import ndarray

from allennlp_dgot.ot.compiled.jit import inlined, part
from allennlp_dgot.ot.compiled.simd import (
    VECTOR_BYTES,
    filled,
    load,
    load_within,
    store,
    store_within,
)

LANES = VECTOR_BYTES // 4
# Only AVX-512 has the registers for a tile two vectors wide.
_HAS_AVX512 = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
PANEL = 2 * LANES if _HAS_AVX512 else LANES


@intrinsic
def _strided(_typing: Any, array: Any) -> Any:
    """The array with its layout forgotten, so that a function compiles once for all layouts."""
    general = array.copy(layout="A")

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return impl_ret_borrowed(context, builder, general, arguments[0])

    return general(array), generate


@inlined
def add_within(row: ndarray, start: int, value: Any) -> None:
    store_within(row, start, load_within(row, start) + value)


@part
def _multiply(left: ndarray, right: ndarray, out: ndarray) -> None:
    last = len(left) - 1
    for start in range(0, right.shape[1], LANES):
        # Six rows of sums fill the registers of AVX2. Past the end, the last row is repeated.
        for i in range(0, len(left), 6):
            i1, i2, i3 = min(i + 1, last), min(i + 2, last), min(i + 3, last)
            i4, i5 = min(i + 4, last), min(i + 5, last)
            a0, a1, a2, a3, a4, a5 = left[i], left[i1], left[i2], left[i3], left[i4], left[i5]
            s0 = s1 = s2 = s3 = s4 = s5 = filled(right, 0.0)
            for k in range(len(right)):
                b = load_within(right[k], start)
                s0 += a0[k] * b
                s1 += a1[k] * b
                s2 += a2[k] * b
                s3 += a3[k] * b
                s4 += a4[k] * b
                s5 += a5[k] * b
            store_within(out[i], start, s0)
            store_within(out[i1], start, s1)
            store_within(out[i2], start, s2)
            store_within(out[i3], start, s3)
            store_within(out[i4], start, s4)
            store_within(out[i5], start, s5)


@part
def multiply_panels(left: ndarray, panels: ndarray, out: ndarray) -> None:
    """`multiply` for a `right` that is used often and so was cut into strips `PANEL` wide.

    `out` must be as wide as all the strips.
    """
    left, last = _strided(left), len(left) - 1
    for strip in range(len(panels)):
        right, start = panels[strip], strip * PANEL
        if not _HAS_AVX512:
            multiply(left, right, out[:, start : start + PANEL])
            continue
        for i in range(0, len(left), 4):
            rows = i, min(i + 1, last), min(i + 2, last), min(i + 3, last)
            a0, a1, a2, a3 = left[rows[0]], left[rows[1]], left[rows[2]], left[rows[3]]
            s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = filled(right, 0.0)
            for k in range(len(right)):
                b, c = load(right[k], 0), load(right[k], LANES)
                s0, t0 = s0 + a0[k] * b, t0 + a0[k] * c
                s1, t1 = s1 + a1[k] * b, t1 + a1[k] * c
                s2, t2 = s2 + a2[k] * b, t2 + a2[k] * c
                s3, t3 = s3 + a3[k] * b, t3 + a3[k] * c
            for row, sums in enumerate(((s0, t0), (s1, t1), (s2, t2), (s3, t3))):
                store(out[rows[row]], start, sums[0])
                store(out[rows[row]], start + LANES, sums[1])


@inlined
def multiply(left: ndarray, right: ndarray, out: ndarray) -> None:
    """`out[:] = left @ right`. In `right` and `out`, a row's elements must be adjacent."""
    _multiply(_strided(left), _strided(right), _strided(out))
