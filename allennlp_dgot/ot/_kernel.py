"""Sinkhorn on the CPU, one problem at a time and at its true size.

The plan is kept as `P[i, j] = x[i] * K[i, j] * y[j]` with `K = exp(scores + f[i] + g[j])`. A step
rescales one side with a matrix-vector product. When a sum gets too small to trust, the scalings
are absorbed into the potentials f and g and K is rebuilt (Schmitzer 2019), so the iterates equal
those of the log domain at any epsilon.

The backward pass replays the forward one, keeping two vectors a step, then walks it in reverse.
"""

import math
from typing import Any, NamedTuple

import numpy
from numpy import ndarray

from allennlp_dgot.ot._transport import SMALLEST_WEIGHT
from allennlp_dgot.ot.compiled import simd
from allennlp_dgot.ot.compiled.jit import inlined, kernel, part, scratch, take_next
from allennlp_dgot.ot.compiled.simd import filled, if_less, load, store

_LANES = simd.VECTOR_BYTES // 8
# As plain ints, these would make numba compile a function once for each.
_ROWS, _COLUMNS = numpy.int64(0), numpy.int64(1)
# Sums above 1e-60 keep scalings below 1e60, so entries of K below 1e-150 cannot matter. Making
# them 0 keeps every product clear of denormal numbers, which are very slow.
_SMALLEST_SUM = 1e-60
_SMALLEST_EXPONENT = math.log(1e-150)


class _Problem(NamedTuple):
    """One thread's working memory. A first axis of 2 is the side: rows or columns."""

    sizes: ndarray  # (2,)
    positions: ndarray  # (2, width): where each real row and column lies in the padded input
    weights: ndarray  # (2, width)
    potentials: ndarray  # (2, width)
    scalings: ndarray  # (2, width)
    sums: ndarray  # (2, width)
    scores: ndarray  # (width, width): -cost / epsilon
    matrices: ndarray  # (2, width, width): K transposed, and K


class _Tape(NamedTuple):
    """What each step leaves for the backward pass."""

    factors: ndarray  # (2, steps, width): 1 / sums on the side scaled, the scalings on the other
    potentials: ndarray  # (2, steps, width): those of a rebuilt K, else infinity at [0, step, 0]


def allocate(longest: int, steps: int) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """One thread's working memory, for texts up to `longest` and a tape of `steps`."""
    width = max(-(-longest // _LANES), 1) * _LANES
    rows = scratch(12 + 4 * width + 4 * steps, width, dtype=numpy.float64)
    vectors, squares, history = rows[:12], rows[12 : 12 + 4 * width], rows[12 + 4 * width :]
    return (
        numpy.empty((3, width), numpy.int64),
        vectors.reshape(6, 2, width),
        squares.reshape(4, width, width),
        history.reshape(4, steps, width),
    )


@inlined
def _arrange(
    integers: ndarray, vectors: ndarray, squares: ndarray, history: ndarray
) -> tuple[_Problem, _Tape]:
    """Name the parts of what `allocate` made. The rest is the backward pass's."""
    lines = vectors[0], vectors[1], vectors[2], vectors[3]
    problem = _Problem(integers[2], integers[:2], *lines, squares[0], squares[1:3])
    return problem, _Tape(history[:2], history[2:])


@part
def _read_side(problem: _Problem, side: Any, weights: ndarray) -> None:
    for start in range(0, len(weights), _LANES):
        store(problem.weights[side], start, 0.0)
        store(problem.potentials[side], start, 0.0)
        store(problem.scalings[side], start, 1.0)
    size = 0
    for position in range(len(weights)):
        if not weights[position] < SMALLEST_WEIGHT:  # NaN is no padding: it must show.
            problem.positions[side, size] = position
            problem.weights[side, size] = weights[position]
            size += 1
    problem.sizes[side] = size


@part
def _read(problem: _Problem, cost: ndarray, a: ndarray, b: ndarray, epsilon: float) -> bool:
    """Copy a problem without its padding, and tell whether anything is left."""
    _read_side(problem, _ROWS, a)
    _read_side(problem, _COLUMNS, b)
    m, n = problem.sizes[_ROWS], problem.sizes[_COLUMNS]
    scale = -1 / epsilon
    for i in range(m):
        row, scores = cost[problem.positions[_ROWS, i]], problem.scores[i]
        store(scores, max(n - 1, 0) // _LANES * _LANES, -math.inf)
        for j in range(n):
            scores[j] = scale * row[numpy.uint64(problem.positions[_COLUMNS, j])]
    return m > 0 and n > 0


@inlined
def _combine(rows: ndarray, weights: ndarray, count: int, start: int) -> ndarray:
    """One vector, from column `start`, of `weights[:count] @ rows[:count]`."""
    # Four sums, because each addition must wait for the one before it.
    first = second = third = fourth = filled(rows, 0.0)
    for group in range(count >> 2):
        k = 4 * group
        first += weights[k] * load(rows[k], start)
        second += weights[k + 1] * load(rows[k + 1], start)
        third += weights[k + 2] * load(rows[k + 2], start)
        fourth += weights[k + 3] * load(rows[k + 3], start)
    for k in range(count & ~3, count):
        fourth += weights[k] * load(rows[k], start)
    return (first + second) + (third + fourth)


@part
def _build_matrices(problem: _Problem, f: ndarray, g: ndarray) -> None:
    m, n = problem.sizes[_ROWS], problem.sizes[_COLUMNS]
    transposed, matrix = problem.matrices[_ROWS], problem.matrices[_COLUMNS]
    for i in range(m):
        for start in range(0, n, _LANES):
            exponent = load(problem.scores[i], start) + load(g, start) + f[i]
            store(matrix[i], start, if_less(exponent, _SMALLEST_EXPONENT, 0.0, simd.exp(exponent)))
    for j in range(n):
        store(transposed[j], (m - 1) // _LANES * _LANES, 0.0)
        for i in range(m):
            transposed[j, i] = matrix[i, j]


@part
def _absorb(problem: _Problem, side: Any) -> None:
    """Rebuild K so that its largest entry in each line of `side` is 1."""
    other = 1 - side
    own, opposite = problem.potentials[side], problem.potentials[other]
    for line in range(problem.sizes[side]):
        own[line] = math.inf
    for k in range(problem.sizes[other]):
        opposite[k] += math.log(problem.scalings[other, k])
        problem.scalings[other, k] = 1.0
        for line in range(problem.sizes[side]):
            score = problem.scores[line, k] if side == _ROWS else problem.scores[k, line]
            own[line] = min(own[line], -score - opposite[k])
    _build_matrices(problem, problem.potentials[_ROWS], problem.potentials[_COLUMNS])


@inlined
def _sum_lines(problem: _Problem, side: Any) -> tuple[bool, float]:
    """Set `sums[side]`. Returns whether they can be trusted, and that side's marginal error."""
    other = 1 - side
    matrix, given = problem.matrices[side], problem.scalings[other]
    too_small = error = filled(matrix, 0.0)
    for start in range(0, problem.sizes[side], _LANES):
        sums = _combine(matrix, given, problem.sizes[other], start)
        weights = load(problem.weights[side], start)
        gap = sums * load(problem.scalings[side], start) - weights
        error += if_less(gap, 0.0, 0.0 - gap, gap)
        sums = if_less(weights, SMALLEST_WEIGHT, 1.0, sums)  # lanes past the end
        too_small += if_less(sums, _SMALLEST_SUM, 1.0, 0.0)
        store(problem.sums[side], start, sums)
    return simd.total(too_small) == 0, simd.total(error)


@part
def _iterate(problem: _Problem, tape: _Tape, max_steps: int, tolerance: float) -> int:
    """Scale rows and columns in turn, recording if the tape has room. Returns the steps taken."""
    recording = tape.factors.shape[1] > 0
    for step in range(max_steps):
        side, other = step & 1, ~step & 1
        trusted = False
        if step > 0:
            trusted, error = _sum_lines(problem, side)
            if side == _ROWS and error < tolerance:
                return step
        if not trusted:
            _absorb(problem, side)
            _sum_lines(problem, side)
        for start in range(0, problem.sizes[side], _LANES):
            inverse = 1.0 / load(problem.sums[side], start)
            store(problem.scalings[side], start, load(problem.weights[side], start) * inverse)
            if recording:
                store(tape.factors[side, step], start, inverse)
        if recording:
            tape.potentials[_ROWS, step, 0] = math.inf
            for start in range(0, problem.sizes[other], _LANES):
                store(tape.factors[other, step], start, load(problem.scalings[other], start))
            if not trusted:
                for k in range(problem.potentials.shape[1]):
                    tape.potentials[side, step, k] = problem.potentials[side, k]
                    tape.potentials[other, step, k] = problem.potentials[other, k]
    return max_steps


@part
def _finish_potentials(problem: _Problem) -> None:
    """Make `log P = scores + f + g`. K and the scalings stay as they are."""
    for side in range(2):
        for k in range(problem.sizes[side]):
            problem.potentials[side, k] += math.log(problem.scalings[side, k])


@part
def _write(
    problem: _Problem, cost: ndarray, epsilon: float, plan: ndarray
) -> tuple[float, float, float]:
    """Fill in `plan`. Returns the cost, the objective and the marginal error."""
    error = _sum_lines(problem, _ROWS)[1] + _sum_lines(problem, _COLUMNS)[1]
    _finish_potentials(problem)
    objective = 0.0
    for side in range(2):
        for k in range(problem.sizes[side]):
            mass = problem.scalings[side, k] * problem.sums[side, k]
            objective += epsilon * mass * (problem.potentials[side, k] - 0.5)
    transport_cost = 0.0
    for i in range(problem.sizes[_ROWS]):
        row, x = problem.positions[_ROWS, i], problem.scalings[_ROWS, i]
        for j in range(problem.sizes[_COLUMNS]):
            column = numpy.uint64(problem.positions[_COLUMNS, j])
            mass = x * problem.matrices[_COLUMNS, i, j] * problem.scalings[_COLUMNS, j]
            plan[row, column] = mass
            transport_cost += mass * cost[row, column]
    return transport_cost, objective, error


@kernel
def forward(
    counter: ndarray,
    integers: ndarray,
    vectors: ndarray,
    squares: ndarray,
    history: ndarray,
    cost: ndarray,
    a: ndarray,
    b: ndarray,
    epsilon: float,
    max_iterations: int,
    tolerance: float,
    plan: ndarray,
    values: ndarray,
    steps: ndarray,
) -> None:
    """Fill in `plan`, `values` (cost, objective and error, by problem) and `steps`, all zeroed."""
    problem, no_tape = _arrange(integers, vectors, squares, history)
    while True:
        k = take_next(counter)
        if k >= len(cost):
            return
        if _read(problem, cost[k], a[k], b[k], epsilon):
            steps[k] = _iterate(problem, no_tape, 2 * max_iterations, tolerance)
            values[0, k], values[1, k], values[2, k] = _write(problem, cost[k], epsilon, plan[k])
        else:
            for side in range(2):
                for line in range(problem.sizes[side]):
                    values[2, k] += problem.weights[side, line]


@part
def _seed_gradients(
    problem: _Problem,
    epsilon: float,
    grad_cost: float,
    grad_objective: float,
    grad_plan: ndarray,
    grad_scores: ndarray,
    grad_logs: ndarray,
) -> None:
    """The gradients for the scores and the last log scalings, were these independent."""
    _finish_potentials(problem)
    f, g = problem.potentials[_ROWS], problem.potentials[_COLUMNS]
    for i in range(problem.sizes[_ROWS]):
        for start in range(0, problem.sizes[_COLUMNS], _LANES):
            store(grad_scores[i], start, 0.0)
        if len(grad_plan) > 0:
            row = grad_plan[problem.positions[_ROWS, i]]
            for j in range(problem.sizes[_COLUMNS]):
                grad_scores[i, j] = row[problem.positions[_COLUMNS, j]]
        row_total = filled(f, 0.0)
        for start in range(0, problem.sizes[_COLUMNS], _LANES):
            mass = load(problem.matrices[_COLUMNS, i], start) * problem.scalings[_ROWS, i]
            mass *= load(problem.scalings[_COLUMNS], start)
            slope = load(grad_scores[i], start) + epsilon * grad_objective * (f[i] + load(g, start))
            slope -= epsilon * grad_cost * load(problem.scores[i], start)
            grad_log_plan = if_less(mass, 1e-300, 0.0, mass * slope)  # not 0 * inf past the end
            row_total += grad_log_plan
            store(grad_logs[_COLUMNS], start, load(grad_logs[_COLUMNS], start) + grad_log_plan)
            direct = epsilon * (grad_cost + grad_objective) * mass
            store(grad_scores[i], start, grad_log_plan - direct)
        grad_logs[_ROWS, i] = simd.total(row_total)


@part
def _unwind(
    problem: _Problem,
    tape: _Tape,
    first: int,
    end: int,
    grad_scores: ndarray,
    grad_logs: ndarray,
    grad_log_weights: ndarray,
) -> None:
    """Take the gradients back through steps that all used the present K."""
    for step in range(end - 1, first - 1, -1):
        side, other = step & 1, ~step & 1
        pull, given = tape.factors[side, step], tape.factors[other, step]
        for start in range(0, problem.sizes[side], _LANES):
            grad = load(grad_logs[side], start)
            store(grad_logs[side], start, 0.0)
            store(grad_log_weights[side], start, load(grad_log_weights[side], start) + grad)
            store(pull, start, grad * load(pull, start))
        for start in range(0, problem.sizes[other], _LANES):
            sums = _combine(problem.matrices[other], pull, problem.sizes[side], start)
            grad = load(grad_logs[other], start) - sums * load(given, start)
            store(grad_logs[other], start, grad)
    # Each step adds an outer product to the gradient of K; together they are one matrix product.
    left, right = tape.factors[_ROWS, first:end], tape.factors[_COLUMNS, first:end]
    for i in range(problem.sizes[_ROWS]):
        for start in range(0, problem.sizes[_COLUMNS], _LANES):
            grad = _combine(right, left[:, i], end - first, start)
            grad *= load(problem.matrices[_COLUMNS, i], start)
            store(grad_scores[i], start, load(grad_scores[i], start) - grad)


@kernel
def backward(
    counter: ndarray,
    integers: ndarray,
    vectors: ndarray,
    squares: ndarray,
    history: ndarray,
    cost: ndarray,
    a: ndarray,
    b: ndarray,
    epsilon: float,
    steps: ndarray,
    grad_values: ndarray,
    grad_plan: ndarray,
    grad_cost: ndarray,
    grad_a: ndarray,
    grad_b: ndarray,
) -> None:
    """Fill in the last three, all zeroed. A `grad_plan` without rows stands for zeros."""
    problem, tape = _arrange(integers, vectors, squares, history)
    grad_logs, grad_log_weights, grad_scores = vectors[4], vectors[5], squares[3]
    while True:
        k = take_next(counter)
        if k >= len(cost):
            return
        if not _read(problem, cost[k], a[k], b[k], epsilon):
            continue
        end = _iterate(problem, tape, steps[k], 0.0)
        for side in range(2):
            for start in range(0, len(grad_scores), _LANES):
                store(grad_logs[side], start, 0.0)
                store(grad_log_weights[side], start, 0.0)
        upstream = grad_values[0, k], grad_values[1, k], grad_plan[k]
        _seed_gradients(problem, epsilon, *upstream, grad_scores, grad_logs)
        for step in range(end - 1, -1, -1):
            if tape.potentials[_ROWS, step, 0] != math.inf or step == 0:
                if end < steps[k]:
                    potentials = tape.potentials
                    _build_matrices(problem, potentials[_ROWS, step], potentials[_COLUMNS, step])
                _unwind(problem, tape, step, end, grad_scores, grad_logs, grad_log_weights)
                end = step

        rows, columns = problem.positions[_ROWS], problem.positions[_COLUMNS]
        scale = -1 / epsilon
        for i in range(problem.sizes[_ROWS]):
            grad_a[k, rows[i]] = grad_log_weights[_ROWS, i] / problem.weights[_ROWS, i]
            for j in range(problem.sizes[_COLUMNS]):
                grad_cost[k, rows[i], numpy.uint64(columns[j])] = scale * grad_scores[i, j]
        for j in range(problem.sizes[_COLUMNS]):
            grad_b[k, columns[j]] = grad_log_weights[_COLUMNS, j] / problem.weights[_COLUMNS, j]
