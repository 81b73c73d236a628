"""The part of BiMPM's matching that compares every token of a text with every token of the other.

A perspective's cosine is `sum(x * y * squares[p]) * scales[x, p] * scales[y, p]`: `squares` are its
squared weights and `scales` the tokens' inverse norms under it. Perspective 0 is the plain cosine.
Only one pair's cosines exist at a time, and the backward pass computes them again.
"""

import math
from typing import NamedTuple

import numpy
from numpy import ndarray

from allennlp_dgot.ot.compiled import simd
from allennlp_dgot.ot.compiled.jit import inlined, kernel, part, scratch, take_next
from allennlp_dgot.ot.compiled.matrices import LANES, add_within, multiply
from allennlp_dgot.ot.compiled.simd import filled, if_less
from allennlp_dgot.ot.compiled.simd import load_within as load
from allennlp_dgot.ot.compiled.simd import store_within as store


class Pooled(NamedTuple):
    """For each token x, pooled over the tokens y of the other text; or the gradients of that."""

    highest: ndarray  # (tokens, perspectives): the largest cosine
    mean: ndarray  # (tokens, perspectives): the mean cosine
    attended: ndarray  # (tokens, size): the sum of plain cosine * y
    peak: ndarray  # (tokens, size): the largest of plain cosine * y


class Choices(NamedTuple):
    """Which y of the other text gave each maximum."""

    highest: ndarray
    peak: ndarray


def allocate(bounds: ndarray, size: int, perspectives: int) -> tuple[ndarray, ...]:
    """One thread's working memory, with room for the largest pair's cosines and their gradient."""
    # With an axis of 1 the swapped view would be contiguous, a new type to compile for.
    m, n = numpy.diff(bounds).reshape(2, -1).max(axis=1, initial=2).tolist()
    width = perspectives + -perspectives % LANES
    tables = scratch(2, m, n, width)
    return scratch(size, width), tables, tables.swapaxes(1, 2), scratch(max(m, n, width), size)


@inlined
def _texts(bounds: ndarray, pair: int) -> tuple[int, int, int, int]:
    """Each text's first row and length. All first texts come before all second texts."""
    other = pair + len(bounds) // 2
    first, second = bounds[pair], bounds[other]
    return first, bounds[pair + 1] - first, second, bounds[other + 1] - second


@part
def _compare(
    tokens: ndarray,
    scales: ndarray,
    squares_by_column: ndarray,
    first: int,
    second: int,
    weighted: ndarray,
    cosines: ndarray,
) -> None:
    m, n, width = cosines.shape
    for i in range(m):
        x = tokens[first + i]
        for p in range(0, width, LANES):
            scale = load(scales[first + i], p)
            for k in range(len(x)):
                simd.store(weighted[k], p, x[k] * scale * simd.load(squares_by_column[k], p))
        multiply(tokens[second : second + n], weighted, cosines[i])
        for j in range(n):
            for p in range(0, width, LANES):
                store(cosines[i, j], p, load(cosines[i, j], p) * load(scales[second + j], p))


@part
def _pool(cosines: ndarray, others: ndarray, first: int, pooled: Pooled, choices: Choices) -> None:
    m, n, width = cosines.shape
    multiply(cosines[:, :, 0], others, pooled.attended[first : first + m])
    for i in range(m):
        for p in range(0, width, LANES):
            best, choice, total = filled(others, -math.inf), filled(others, 0), filled(others, 0)
            for j in range(n):
                value = load(cosines[i, j], p)
                total += value
                choice, best = if_less(best, value, j, choice), if_less(best, value, value, best)
            store(pooled.highest[first + i], p, best)
            store(choices.highest[first + i], p, choice)
            store(pooled.mean[first + i], p, total / n)
        plain = cosines[i, :, 0]
        for k in range(0, others.shape[1], LANES):
            best, choice = filled(others, -math.inf), filled(others, 0)
            for j in range(n):
                value = plain[j] * load(others[j], k)
                choice, best = if_less(best, value, j, choice), if_less(value, best, best, value)
            store(pooled.peak[first + i], k, best)
            store(choices.peak[first + i], k, choice)


@kernel
def forward(
    counter: ndarray,
    weighted: ndarray,
    tables: ndarray,
    swapped_tables: ndarray,
    spare: ndarray,
    bounds: ndarray,
    tokens: ndarray,
    scales: ndarray,
    squares_by_column: ndarray,
    pooled: Pooled,
    choices: Choices,
) -> None:
    """Fill in `pooled` and `choices`. The perspectives are padded to whole vectors."""
    while True:
        pair = take_next(counter)
        if pair >= len(bounds) // 2:
            return
        first, m, second, n = _texts(bounds, pair)
        if m == 0 or n == 0:
            continue
        cosines = tables[0, :m, :n]
        _compare(tokens, scales, squares_by_column, first, second, weighted, cosines)
        _pool(cosines, tokens[second : second + n], first, pooled, choices)
        _pool(swapped_tables[0, :n, :m], tokens[first : first + m], second, pooled, choices)


@part
def _pool_back(
    cosines: ndarray,
    others: ndarray,
    first: int,
    grads: Pooled,
    choices: Choices,
    spare: ndarray,
    grad_cosines: ndarray,
    grad_others: ndarray,
) -> None:
    m, n, width = cosines.shape
    size = others.shape[1]
    multiply(cosines[:, :, 0].T, grads.attended[first : first + m], spare)
    for j in range(n):
        for k in range(0, size, LANES):
            add_within(grad_others[j], k, load(spare[j], k))
    for i in range(m):
        row, plain, grad_plain = first + i, cosines[i, :, 0], grad_cosines[i, :, 0]
        for j in range(n):
            for p in range(0, width, LANES):
                gap = load(choices.highest[row], p) - j
                chosen = if_less(gap * gap, 0.5, load(grads.highest[row], p), 0.0)
                add_within(grad_cosines[i, j], p, chosen + load(grads.mean[row], p) * (1 / n))
        for j in range(n):
            total = filled(others, 0.0)
            for k in range(0, size, LANES):
                gap = load(choices.peak[row], k) - j
                chosen = if_less(gap * gap, 0.5, load(grads.peak[row], k), 0.0)
                total += (chosen + load(grads.attended[row], k)) * load(others[j], k)
                add_within(grad_others[j], k, chosen * plain[j])
            grad_plain[j] += simd.total(total)


@part
def _scale_back(
    cosines: ndarray,
    scales: ndarray,
    first: int,
    second: int,
    grad_cosines: ndarray,
    grad_log_scales: ndarray,
) -> None:
    """Turn `grad_cosines` into the gradient of the weighted dot products."""
    m, n, width = cosines.shape
    for i in range(m):
        for j in range(n):
            for p in range(0, width, LANES):
                grad = load(grad_cosines[i, j], p)
                grad_log = grad * load(cosines[i, j], p)
                add_within(grad_log_scales[first + i], p, grad_log)
                add_within(grad_log_scales[second + j], p, grad_log)
                scale = load(scales[first + i], p) * load(scales[second + j], p)
                store(grad_cosines[i, j], p, grad * scale)


@part
def _dot_back(
    grad_dots: ndarray,
    tokens: ndarray,
    others: ndarray,
    squares: ndarray,
    spare: ndarray,
    grad_tokens: ndarray,
    grad_squares: ndarray,
) -> None:
    """Add one text's gradient, and that of the squares unless `grad_squares` has no rows."""
    perspectives, size = squares.shape
    for i in range(len(tokens)):
        multiply(grad_dots[i, :, :perspectives].T, others, spare)
        for k in range(0, size, LANES):
            total, x = load(grad_tokens[i], k), load(tokens[i], k)
            for p in range(perspectives):
                total += load(spare[p], k) * load(squares[p], k)
            store(grad_tokens[i], k, total)
            for p in range(len(grad_squares)):
                add_within(grad_squares[p], k, load(spare[p], k) * x)


@kernel
def backward(
    counter: ndarray,
    weighted: ndarray,
    tables: ndarray,
    swapped_tables: ndarray,
    spare: ndarray,
    bounds: ndarray,
    tokens: ndarray,
    scales: ndarray,
    squares_by_column: ndarray,
    squares: ndarray,
    grads: Pooled,
    choices: Choices,
    grad_tokens: ndarray,
    grad_log_scales: ndarray,
    grad_squares: ndarray,
) -> None:
    """Add to the last three. `grad_squares` has a matrix for each pair, so threads never meet."""
    while True:
        pair = take_next(counter)
        if pair >= len(bounds) // 2:
            return
        first, m, second, n = _texts(bounds, pair)
        if m == 0 or n == 0:
            continue
        x, grad_x = tokens[first : first + m], grad_tokens[first : first + m]
        y, grad_y = tokens[second : second + n], grad_tokens[second : second + n]
        cosines = tables[0, :m, :n]
        grad = tables[1, :m, :n]
        for i in range(m):
            for j in range(n):
                for p in range(0, grad.shape[2], LANES):
                    simd.store(grad[i, j], p, 0.0)
        swapped, grad_swapped = swapped_tables[0, :n, :m], swapped_tables[1, :n, :m]

        _compare(tokens, scales, squares_by_column, first, second, weighted, cosines)
        _pool_back(cosines, y, first, grads, choices, spare, grad, grad_y)
        _pool_back(swapped, x, second, grads, choices, spare, grad_swapped, grad_x)
        _scale_back(cosines, scales, first, second, grad, grad_log_scales)
        _dot_back(grad, x, y, squares, spare, grad_x, grad_squares[pair])
        _dot_back(grad_swapped, y, x, squares, spare, grad_y, grad_squares[pair, :0])
