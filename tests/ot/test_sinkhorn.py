import doctest
import math
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import ot
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

from allennlp_dgot.ot import Transport, _cpu, _reference, _sinkhorn, sinkhorn
from tests.devices import needs_gpu


@pytest.fixture(params=["kernel", "cpu", pytest.param("cuda", marks=needs_gpu)])
def solve(request):
    """The kernel, and the torch solver on each device. Tensors come from and go back to the CPU."""

    def on_device(cost, a, b, *settings):
        result = _reference.solve(*(each.to(request.param) for each in (cost, a, b)), *settings)
        assert all(each.device.type == request.param for each in result)
        named = {**result._asdict(), **vars(result)}
        return result._replace(**{name: each.cpu() for name, each in named.items()})

    return _cpu.solve if request.param == "kernel" else on_device


def problems(batch, m, n, *, seed=0, spread=1.0, padding=0.0, dtype=torch.float64):
    """Costs in [0, 2] and softmax weights, with padding anywhere but at one position."""
    generator = torch.Generator().manual_seed(seed)
    tensors = [2 * torch.rand(batch, m, n, generator=generator, dtype=dtype)]
    for size in (m, n):
        logits = spread * torch.randn(batch, size, generator=generator, dtype=dtype)
        padded = torch.rand(batch, size, generator=generator) < padding
        padded[:, seed % size] = False
        tensors.append(logits.masked_fill(padded, -math.inf).softmax(1))
    return [tensor.requires_grad_() for tensor in tensors]


def gradients(result, inputs):
    """Gradients through all three differentiable outputs at once."""
    probe = torch.arange(result.plan.numel()).view_as(result.plan).cos().to(result.plan.device)
    loss = result.cost.sum() + 0.3 * result.objective.sum() + (result.plan * probe).sum()
    return torch.autograd.grad(loss, inputs)


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_the_docstring_example_runs():
    assert tuple(doctest.testmod(_sinkhorn)) == (0, 3)


@pytest.mark.parametrize("epsilon, iterations", [(0.1, 50), (0.1, 1), (0.001, 50)])
def test_values_and_gradients_are_pots_even_before_convergence(solve, epsilon, iterations):
    cost, a, b = inputs = problems(4, 7, 10)
    options = {"max_iter": iterations, "tol": 0, "method": "log_sinkhorn", "grad": "autodiff"}
    oracle = ot.solve_batch(cost, epsilon, a, b, **options)
    result = solve(cost, a, b, epsilon, iterations, 0.0)
    assert_close(result.plan, oracle.plan)
    assert_close(result.cost, oracle.value_linear)
    assert_close(
        torch.autograd.grad(result.cost.sum(), inputs),
        torch.autograd.grad(oracle.value_linear.sum(), inputs),
    )


def test_objective_and_error_are_as_documented(solve):
    cost, a, b = problems(3, 5, 9, padding=0.3)
    result = solve(cost, a, b, 0.05, 3, 0.0)
    plan = result.plan
    entropy = -(torch.xlogy(plan, plan) - plan).sum((1, 2))
    assert_close(result.objective, (plan * cost).sum((1, 2)) - 0.05 * entropy)
    error = (plan.sum(2) - a).abs().sum(1) + (plan.sum(1) - b).abs().sum(1)
    assert_close(result.marginal_error, error)
    assert error.min() > 1e-3 and not result.marginal_error.requires_grad


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_converged_and_iterations_are_each_problems_own(solve, dtype):
    inputs = problems(8, 6, 9, dtype=dtype)
    needed = solve(*inputs, 0.1, 1000, 1e-4).iterations
    most = int(needed.median()) + 1
    assert needed.min() < most < needed.max() < 1000
    result = solve(*inputs, 0.1, most, 1e-4)
    assert result.iterations.tolist() == needed.clamp(max=most).tolist()
    assert result.converged.tolist() == (needed <= most).tolist()
    exactly = solve(*inputs, 0.1, int(needed[0]), 0.0)
    assert_close(exactly.plan[0], solve(*inputs, 0.1, 1000, 1e-4).plan[0], atol=0, rtol=0)
    assert not exactly.converged.any()


def test_float32_converges_at_the_default_tolerance_and_near_float64(solve):
    inputs = problems(16, 20, 24, dtype=torch.float32)
    for epsilon, bound in ((0.1, 1e-5), (0.02, 5e-5)):
        result = solve(*inputs, epsilon, 3000, 1e-6)
        precise = _cpu.solve(*(each.double() for each in inputs), epsilon, 3000, 1e-6)
        assert result.converged.all()
        assert_close(result.cost.double(), precise.cost, atol=bound, rtol=0)


def test_the_result_is_still_a_tuple_of_four():
    inputs = [each.detach() for each in problems(8, 6, 9)]
    result = sinkhorn(*inputs, max_iterations=60, symmetric=True)
    cost, objective, plan, marginal_error = result
    assert Transport(cost, objective, plan, marginal_error)._asdict().keys() == {*result._fields}
    swapped = inputs[0].transpose(1, 2), inputs[2], inputs[1]
    one, other = (sinkhorn(*each, max_iterations=60) for each in (inputs, swapped))
    for copy in (result, result._replace(cost=None), pickle.loads(pickle.dumps(result))):
        assert copy.converged.equal(one.converged & other.converged)
        assert copy.iterations.equal(one.iterations.maximum(other.iterations))


def test_the_torch_solver_stays_in_float32_and_seldom_waits_for_its_device(device):
    waits, types = [], set()

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, _types, args=(), kwargs=None):
            result = function(*args, **(kwargs or {}))
            waits.append("_local_scalar_dense" in str(function))
            types.add(getattr(result, "dtype", None))
            return result

    inputs = [each.to(device) for each in problems(4, 6, 9, dtype=torch.float32)]
    with Watch():
        result = _reference.solve(*inputs, 0.01, 40, 1e-6)
        result.cost.sum().backward()
    assert result.iterations.max() == 40 and sum(waits) == 2
    assert torch.float32 in types and torch.float64 not in types


def test_a_tiny_epsilon_reaches_the_exact_distance_where_the_scaling_form_underflows():
    cost, a, b = (tensor.detach() for tensor in problems(6, 12, 17))
    cost = cost + 1
    assert torch.exp(-cost / 0.001).max() == 0
    result = sinkhorn(cost.float(), a.float(), b.float(), epsilon=0.001, max_iterations=100_000)
    exact = torch.stack([ot.emd2(a[k], b[k], cost[k]) for k in range(len(cost))])
    assert_close(result.cost.double(), exact, atol=2e-4, rtol=0)


@pytest.mark.parametrize("epsilon, iterations", [(0.5, 2), (0.1, 8)])
def test_gradcheck_of_every_output_for_every_input(solve, epsilon, iterations):
    def outputs(*inputs):
        return solve(*inputs, epsilon, iterations, 0.0)[:3]

    assert torch.autograd.gradcheck(outputs, problems(2, 3, 4))


@pytest.mark.parametrize(
    "options", [{}, {"symmetric": True}, {"epsilon": 0.001, "max_iterations": 2000, "tolerance": 0}]
)
def test_gradcheck_of_the_public_function(options, device):
    def outputs(*inputs):
        return sinkhorn(*(each.to(device) for each in inputs), **options)[:3]

    assert torch.autograd.gradcheck(outputs, problems(2, 3, 4), eps=1e-8)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    shape=st.tuples(st.integers(1, 4), st.integers(1, 26), st.integers(1, 26)),
    seed=st.integers(0, 1000),
    spread=st.sampled_from([0.0, 1.0, 5.0, 40.0]),
    padding=st.sampled_from([0.0, 0.4]),
    epsilon=st.sampled_from([0.001, 0.004, 0.03, 0.1, 1.0]),
    iterations=st.sampled_from([1, 2, 17, 150]),
    tolerance=st.sampled_from([0.0, 1e-6, 1e-2]),
)
def test_the_kernel_agrees_with_the_reference(
    shape, seed, spread, padding, epsilon, iterations, tolerance
):
    _, a, b = inputs = problems(*shape, seed=seed, spread=spread, padding=padding)
    outcomes = []
    for solve in (_cpu.solve, _reference.solve):
        result = solve(*inputs, epsilon, iterations, tolerance)
        grad_cost, grad_a, grad_b = gradients(result, inputs)
        outcomes.append(
            [*result, result.iterations, grad_cost, grad_a * a, grad_b * b]
        )  # as log weights get them
    assert_close(*outcomes, atol=1e-7, rtol=1e-7)


@pytest.mark.parametrize("epsilon", [0.001, 0.01, 0.1, 1.0])
def test_extreme_logits_and_zero_vectors_stay_finite(solve, epsilon):
    torch.manual_seed(0)
    x, y = torch.randn(2, 16, 6, 3)
    x[:, 0], y[0] = 0, 0
    logits = torch.tensor([-100.0, 0, 20, 35, 100])[torch.randint(5, (2, 16, 6))]
    inputs = [tensor.clone().requires_grad_() for tensor in (x, y, logits)]
    x, y = (torch.nn.functional.normalize(vectors, dim=2) for vectors in inputs[:2])
    result = solve(1 - x @ y.transpose(1, 2), *inputs[2].softmax(2), epsilon, 30, 1e-6)
    assert all(tensor.isfinite().all() for tensor in (*result, *gradients(result, inputs)))
    assert_close(result.plan.sum((1, 2)), torch.ones(16), atol=1e-5 + 2e-7 / epsilon, rtol=0)


def test_padding_gets_no_mass_or_gradient_and_a_batch_changes_nothing(solve):
    cost, a, b = problems(5, 9, 12, padding=0.4, dtype=torch.float32)
    padded = (a == 0)[:, :, None] | (b == 0)[:, None, :]
    cost = cost.detach().masked_fill(padded, math.nan).requires_grad_()
    result = solve(cost, a, b, 0.1, 500, 1e-3)
    grad_cost, grad_a, grad_b = gradients(result, (cost, a, b))
    for on_padding in (result.plan[padded], grad_cost[padded], grad_a[a == 0], grad_b[b == 0]):
        assert on_padding.numel() > 0 and not on_padding.any()
    for k in range(len(cost)):
        rows, columns = a[k] > 0, b[k] > 0
        trimmed = cost[k, rows][:, columns], a[k, rows], b[k, columns]
        alone = solve(*(tensor[None] for tensor in trimmed), 0.1, 500, 1e-3)
        assert_close(alone.plan[0], result.plan[k, rows][:, columns], atol=1e-6, rtol=0)
    assert 1e-4 < result.marginal_error.max() < 1e-3


@pytest.mark.parametrize("m, n", [(1, 1), (1, 5), (5, 1)])
def test_a_single_token_has_only_one_plan(solve, m, n):
    cost, a, b = problems(2, m, n)
    assert_close(solve(cost, a, b, 0.001, 100, 1e-6).plan, a[:, :, None] * b[:, None, :])


@pytest.mark.parametrize("shape", [(0, 3, 4), (2, 0, 4), (2, 3, 0), (2, 3, 4)])
def test_nothing_to_move_gives_zeros(solve, shape):
    inputs = torch.ones(shape), torch.zeros(shape[:2]), torch.full(shape[::2], 0.25)
    result = solve(*(tensor.requires_grad_() for tensor in inputs), 0.1, 5, 1e-6)
    assert not any(tensor.any() for tensor in (*result[:3], *gradients(result, inputs)))
    assert_close(result.marginal_error, inputs[2].sum(1))


@pytest.mark.parametrize("spoiled", range(3))
def test_nan_shows_in_its_own_problem_only(solve, spoiled):
    inputs = [tensor.detach() for tensor in problems(3, 4, 5)]
    inputs[spoiled][1].view(-1)[2] = math.nan
    assert solve(*inputs, 0.1, 20, 1e-6).cost.isnan().tolist() == [False, True, False]


def test_symmetric_results_survive_swapping_the_sides_before_convergence(device):
    cost, a, b = (each.to(device) for each in problems(8, 6, 9, spread=4.0, dtype=torch.float32))
    options = {"epsilon": 0.01, "max_iterations": 10}
    swapped = cost.transpose(1, 2), b, a
    gap = sinkhorn(cost, a, b, **options).cost - sinkhorn(*swapped, **options).cost
    assert gap.abs().max() > 1e-2
    one, other = (sinkhorn(*each, symmetric=True, **options) for each in ((cost, a, b), swapped))
    assert_close(one, other._replace(plan=other.plan.transpose(1, 2)), atol=0, rtol=0)


def test_float32_under_autocast(device):
    inputs = [
        tensor.detach().to(device).bfloat16().requires_grad_() for tensor in problems(2, 4, 5)
    ]
    with torch.autocast(device.type, dtype=torch.bfloat16):
        result = sinkhorn(*inputs)
    assert_close(result, sinkhorn(*(tensor.float() for tensor in inputs)), atol=0, rtol=0)
    assert result.plan.dtype == torch.float32
    assert all(grad.isfinite().all() for grad in gradients(result, inputs))


def test_saved_memory_does_not_grow_with_iterations_times_the_plan(solve):
    def saved_elements(iterations):
        saved = {}

        def keep(tensor):
            saved[tensor.data_ptr()] = tensor
            return tensor

        with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
            solve(*problems(1, 100, 100), 0.1, iterations, 0.0)
        return sum(tensor.numel() for tensor in saved.values())

    assert saved_elements(21) - saved_elements(1) <= 20 * 4 * (100 + 100)


def test_threads_change_nothing(two_threads):
    inputs = problems(64, 24, 24, dtype=torch.float32)

    def solved(_=None):
        result = sinkhorn(*inputs)
        return [*result, *gradients(result, inputs)]

    with ThreadPoolExecutor(3) as callers:
        threaded = list(callers.map(solved, range(3)))
    torch.set_num_threads(1)
    assert_close(threaded, [solved()] * 3, atol=0, rtol=0)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_can_solve_after_its_parent_did(two_threads):
    inputs = [tensor.detach() for tensor in problems(32, 24, 24, dtype=torch.float32)]
    expected = sinkhorn(*inputs).cost.tolist()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(sinkhorn(*inputs).cost.tolist() != expected), daemon=True
    )
    child.start()
    child.join(30)
    assert child.exitcode == 0


def test_a_new_process_imports_numba_late_and_finds_the_kernel_compiled():
    sinkhorn(torch.ones(1, 1, 1), torch.ones(1, 1), torch.ones(1, 1))
    program = """
import sys, torch
from allennlp_dgot.ot import sinkhorn
assert "numba" not in sys.modules
sinkhorn(torch.ones(1, 1, 1), torch.ones(1, 1), torch.ones(1, 1))
from allennlp_dgot.ot._kernel import forward
assert forward.stats.cache_hits and not forward.stats.cache_misses
assert "allennlp" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"epsilon": 0}, "epsilon"),
        ({"epsilon": math.nan}, "epsilon"),
        ({"max_iterations": 0}, "max_iterations"),
        ({"tolerance": -1}, "tolerance"),
        ({"cost": torch.ones(2, 3)}, "shapes"),
        ({"b": torch.ones(1, 2)}, "shapes"),
        ({"a": torch.tensor([[1.5, -0.5]])}, "negative"),
        ({"a": torch.ones(1, 2, device="meta")}, "one device"),
    ],
)
def test_bad_arguments_are_named(change, message):
    arguments = {"cost": torch.ones(1, 2, 3), "a": torch.ones(1, 2), "b": torch.ones(1, 3)}
    with pytest.raises(ValueError, match=message):
        sinkhorn(**{**arguments, **change})
