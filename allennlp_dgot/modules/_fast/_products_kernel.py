"""Weighted dot products and squared norms of two matrices' rows, a few rows at a time.

In torch each elementwise product would be another trip through memory.
"""

from numpy import ndarray

from allennlp_dgot.ot.compiled.jit import kernel, part, scratch, take_next
from allennlp_dgot.ot.compiled.matrices import LANES, multiply
from allennlp_dgot.ot.compiled.simd import load_within as load
from allennlp_dgot.ot.compiled.simd import store_within as store

BLOCK = 32


def allocate(size: int) -> tuple[ndarray]:
    return (scratch(3 * BLOCK, size + -size % LANES),)


@part
def _fill(x: ndarray, y: ndarray, products: ndarray) -> None:
    """Three rows for each row of `x`: x * y, x * x and y * y."""
    for i in range(len(x)):
        for k in range(0, x.shape[1], LANES):
            u, v = load(x[i], k), load(y[i], k)
            store(products[3 * i], k, u * v)
            store(products[3 * i + 1], k, u * u)
            store(products[3 * i + 2], k, v * v)


@kernel
def forward(
    counter: ndarray,
    memory: ndarray,
    x: ndarray,
    y: ndarray,
    squares_by_column: ndarray,
    sums: ndarray,
) -> None:
    """Fill in `sums`: (3 * rows, perspectives)."""
    while True:
        start = BLOCK * take_next(counter)
        if start >= len(x):
            return
        end = min(start + BLOCK, len(x))
        products = memory[: 3 * (end - start), : x.shape[1]]
        _fill(x[start:end], y[start:end], products)
        multiply(products, squares_by_column, sums[3 * start : 3 * end])


@kernel
def backward(
    counter: ndarray,
    memory: ndarray,
    x: ndarray,
    y: ndarray,
    squares: ndarray,
    grad_sums: ndarray,
    grad_x: ndarray,
    grad_y: ndarray,
    grad_squares: ndarray,
) -> None:
    """Fill in the last three. `grad_squares` has a matrix for each block, so threads never meet."""
    while True:
        block = take_next(counter)
        if block >= len(grad_squares):
            return
        start, end = block * BLOCK, min((block + 1) * BLOCK, len(x))
        upstream = grad_sums[3 * start : 3 * end]
        products = memory[: len(upstream), : x.shape[1]]
        _fill(x[start:end], y[start:end], products)
        multiply(upstream.T, products, grad_squares[block])
        multiply(upstream, squares, memory)
        for row in range(start, end):
            grads = memory[3 * (row - start) :]
            for k in range(0, x.shape[1], LANES):
                u, v, grad_dot = load(x[row], k), load(y[row], k), load(grads[0], k)
                store(grad_x[row], k, grad_dot * v + 2.0 * load(grads[1], k) * u)
                store(grad_y[row], k, grad_dot * u + 2.0 * load(grads[2], k) * v)
