"""The time loop of an LSTM or GRU layer, forward and backward, on packed sequences.

A thread takes one direction of one group of sequences. Those come longest first, so the ones that
are still running at any step are the first rows of its state.
"""

from typing import Any

from numpy import ndarray

from allennlp_dgot.ot.compiled import simd
from allennlp_dgot.ot.compiled.jit import inlined, kernel, part, scratch, take_next
from allennlp_dgot.ot.compiled.matrices import LANES, PANEL, multiply_panels
from allennlp_dgot.ot.compiled.simd import load_within as load
from allennlp_dgot.ot.compiled.simd import store_within as store

_LSTM_GATES = 4


def allocate(sequences: int, gate_count: int, size: int) -> tuple[ndarray, ndarray]:
    """One thread's working memory: two states and one row of gates a sequence, in whole panels."""
    narrow, wide = (width + -width % PANEL for width in (size, gate_count * size))
    return scratch(2, sequences, narrow), scratch(sequences, wide)


@part
def _cleared(matrix: ndarray) -> ndarray:
    for row in range(len(matrix)):
        for k in range(0, matrix.shape[1], LANES):
            simd.store(matrix[row], k, 0.0)
    return matrix


@inlined
def _sigmoid(x: Any) -> Any:
    return 1.0 / (1.0 + simd.exp(0.0 - x))


@inlined
def _tanh(x: Any) -> Any:
    return 2.0 * _sigmoid(2.0 * x) - 1.0


@part
def _lstm_step(
    gates: ndarray, recurrent: ndarray, state: ndarray, cell: ndarray, memory: ndarray
) -> None:
    """Activate `gates` and advance `state` and `cell`. `memory` keeps the cell that came in."""
    size = len(memory)
    for k in range(0, size, LANES):
        write = _sigmoid(load(gates[0], k) + load(recurrent, k))
        keep = _sigmoid(load(gates[1], k) + load(recurrent, size + k))
        candidate = _tanh(load(gates[2], k) + load(recurrent, 2 * size + k))
        show = _sigmoid(load(gates[3], k) + load(recurrent, 3 * size + k))
        store(gates[0], k, write)
        store(gates[1], k, keep)
        store(gates[2], k, candidate)
        store(gates[3], k, show)
        old_cell = load(cell, k)
        new_cell = keep * old_cell + write * candidate
        store(memory, k, old_cell)
        store(cell, k, new_cell)
        store(state, k, show * _tanh(new_cell))


@part
def _lstm_step_back(
    gates: ndarray,
    memory: ndarray,
    grad_state: ndarray,
    grad_cell: ndarray,
    grad_gates: ndarray,
) -> None:
    for k in range(0, len(memory), LANES):
        write, keep, candidate = load(gates[0], k), load(gates[1], k), load(gates[2], k)
        show, old_cell, upstream = load(gates[3], k), load(memory, k), load(grad_state, k)
        squashed = _tanh(keep * old_cell + write * candidate)
        grad = load(grad_cell, k) + upstream * show * (1.0 - squashed * squashed)
        store(grad_gates[0], k, grad * candidate * write * (1.0 - write))
        store(grad_gates[1], k, grad * old_cell * keep * (1.0 - keep))
        store(grad_gates[2], k, grad * write * (1.0 - candidate * candidate))
        store(grad_gates[3], k, upstream * squashed * show * (1.0 - show))
        store(grad_cell, k, grad * keep)


@part
def _gru_step(
    gates: ndarray, recurrent: ndarray, bias: ndarray, state: ndarray, memory: ndarray
) -> None:
    """Activate `gates` and advance `state`. `memory` keeps the term that the reset gate scales."""
    size = len(memory)
    for k in range(0, size, LANES):
        reset = _sigmoid(load(gates[0], k) + load(recurrent, k))
        keep = _sigmoid(load(gates[1], k) + load(recurrent, size + k))
        recalled = load(recurrent, 2 * size + k) + load(bias, k)
        candidate = _tanh(load(gates[2], k) + reset * recalled)
        store(gates[0], k, reset)
        store(gates[1], k, keep)
        store(gates[2], k, candidate)
        store(memory, k, recalled)
        store(state, k, candidate + keep * (load(state, k) - candidate))


@part
def _gru_step_back(
    gates: ndarray,
    memory: ndarray,
    previous: ndarray,
    grad_state: ndarray,
    grad_kept: ndarray,
    grad_gates: ndarray,
    grad_recurrent: ndarray,
) -> None:
    for k in range(0, len(memory), LANES):
        reset, keep, candidate = load(gates[0], k), load(gates[1], k), load(gates[2], k)
        upstream = load(grad_state, k) + load(grad_kept, k)
        grad_candidate = upstream * (1.0 - keep) * (1.0 - candidate * candidate)
        grad_reset = grad_candidate * load(memory, k) * reset * (1.0 - reset)
        grad_keep = upstream * (load(previous, k) - candidate) * keep * (1.0 - keep)
        store(grad_gates[0], k, grad_reset)
        store(grad_gates[1], k, grad_keep)
        store(grad_gates[2], k, grad_candidate)
        store(grad_recurrent[0], k, grad_reset)
        store(grad_recurrent[1], k, grad_keep)
        store(grad_recurrent[2], k, grad_candidate * reset)
        store(grad_kept, k, upstream * keep)


@inlined
def _row(bounds: ndarray, sequence: int, direction: int, step: int) -> int:
    return bounds[sequence + 1] - 1 - step if direction else bounds[sequence] + step


@part
def _running(bounds: ndarray, sequences: ndarray, step: int) -> int:
    count = 0
    while count < len(sequences) and bounds[sequences[count] + 1] - bounds[sequences[count]] > step:
        count += 1
    return count


@kernel
def forward(
    counter: ndarray,
    states: ndarray,
    wide: ndarray,
    bounds: ndarray,
    longest_first: ndarray,
    groups: int,
    panels: ndarray,
    gates: ndarray,
    reset_bias: ndarray,
    output: ndarray,
    previous: ndarray,
    memory: ndarray,
) -> None:
    """Activate `gates` (tokens, directions, gates, size), which hold the inputs' share.

    Fills in the last three, each (tokens, directions, size). `panels` holds each direction's
    transposed recurrent weights, cut into strips.
    """
    _, directions, gate_count, size = gates.shape
    while True:
        item = take_next(counter)
        if item >= directions * groups:
            return
        direction, sequences = item % directions, longest_first[item // directions :: groups]
        state, cell, recurrent = _cleared(states[0]), _cleared(states[1]), _cleared(wide)
        for step in range(bounds[sequences[0] + 1] - bounds[sequences[0]]):
            running = _running(bounds, sequences, step)
            if step > 0:
                multiply_panels(state[:running], panels[direction], recurrent)
            for s in range(running):
                at = _row(bounds, sequences[s], direction, step), direction
                for k in range(0, size, LANES):
                    store(previous[at], k, load(state[s], k))
                if gate_count == _LSTM_GATES:
                    _lstm_step(gates[at], recurrent[s], state[s], cell[s], memory[at])
                else:
                    _gru_step(gates[at], recurrent[s], reset_bias[direction], state[s], memory[at])
                for k in range(0, size, LANES):
                    store(output[at], k, load(state[s], k))


@kernel
def backward(
    counter: ndarray,
    states: ndarray,
    wide: ndarray,
    bounds: ndarray,
    longest_first: ndarray,
    groups: int,
    panels: ndarray,
    gates: ndarray,
    previous: ndarray,
    memory: ndarray,
    grad_output: ndarray,
    grad_gates: ndarray,
    grad_recurrent: ndarray,
) -> None:
    """Fill in the gradients of the inputs' and the state's shares of the gates.

    For an LSTM those are one array. Here `panels` holds the recurrent weights untransposed.
    """
    _, directions, gate_count, size = gates.shape
    while True:
        item = take_next(counter)
        if item >= directions * groups:
            return
        direction, sequences = item % directions, longest_first[item // directions :: groups]
        grad_state, carried, gathered = _cleared(states[0]), _cleared(states[1]), wide
        for step in range(bounds[sequences[0] + 1] - bounds[sequences[0]] - 1, -1, -1):
            running = _running(bounds, sequences, step)
            for s in range(running):
                at = _row(bounds, sequences[s], direction, step), direction
                upstream, grad = grad_state[s], grad_recurrent[at]
                for k in range(0, size, LANES):
                    store(upstream, k, load(upstream, k) + load(grad_output[at], k))
                if gate_count == _LSTM_GATES:
                    _lstm_step_back(gates[at], memory[at], upstream, carried[s], grad)
                else:
                    saved = gates[at], memory[at], previous[at]
                    _gru_step_back(*saved, upstream, carried[s], grad_gates[at], grad)
                for gate in range(gate_count):
                    for k in range(0, size, LANES):
                        store(gathered[s], gate * size + k, load(grad[gate], k))
            if step > 0:
                multiply_panels(gathered[:running], panels[direction], grad_state)
