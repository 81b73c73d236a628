import math

import numpy as np
import ot
import pytest
import torch
from torch.testing import assert_close

from allennlp_dgot.ot import sinkhorn, unbalanced_sinkhorn


def problems(device, m=4, n=6):
    generator = torch.Generator().manual_seed(0)
    cost, a, b = (
        torch.rand(shape, generator=generator, dtype=torch.float64)
        for shape in ((2, m, n), (2, m), (2, n))
    )
    return [tensor.to(device) for tensor in (2 * cost, a.softmax(1), b.softmax(1))]


@pytest.mark.parametrize("penalties", [(0.1, math.inf), (math.inf, 0.5), (1.0, 0.3), (0, math.inf)])
@pytest.mark.parametrize("iterations", [2, 200])
def test_plan_and_values_are_pots(device, penalties, iterations):
    inputs = problems(device)
    result = unbalanced_sinkhorn(*inputs, penalties=penalties, iterations=iterations)
    for k in range(2):
        cost, a, b = (tensor[k].cpu().numpy() for tensor in inputs)
        options = {"numItermax": iterations, "stopThr": 0, "log": True}
        plan, log = ot.unbalanced.sinkhorn_knopp_unbalanced(a, b, cost, 0.1, penalties, **options)
        assert result.plan[k].cpu().numpy() == pytest.approx(plan, abs=1e-9)
        assert result.cost[k].item() == pytest.approx(log["cost"])
        marginals = zip(penalties, (plan.sum(1), plan.sum(0)), (a, b), strict=True)
        penalty = sum(
            r * (p * np.log(p / q) - p + q).sum() for r, p, q in marginals if r < math.inf
        )
        assert result.penalty[k].item() == pytest.approx(penalty)


def test_infinite_penalties_give_balanced_transport(device):
    inputs = problems(device)
    result = unbalanced_sinkhorn(*inputs, penalties=(math.inf, math.inf), iterations=500)
    assert_close(result.plan, sinkhorn(*inputs, max_iterations=500, tolerance=0).plan)


def test_gradcheck(device):
    inputs = [tensor.requires_grad_() for tensor in problems(device, 2, 3)]
    assert torch.autograd.gradcheck(lambda *x: unbalanced_sinkhorn(*x, iterations=4), inputs)


@pytest.mark.parametrize("epsilon", [0.001, 0.1])
@pytest.mark.parametrize("penalties", [(0.1, math.inf), (0.5, 0.5)])
def test_padding_changes_nothing_and_gets_no_gradient(device, epsilon, penalties):
    cost, a, b = (tensor.float() for tensor in problems(device))
    pad, options = torch.nn.functional.pad, {"epsilon": epsilon, "penalties": penalties}
    inputs = pad(cost, (0, 2, 0, 1), value=math.nan), pad(a, (0, 1)), pad(b, (0, 2))
    padded = unbalanced_sinkhorn(*(tensor.requires_grad_() for tensor in inputs), **options)
    plain = unbalanced_sinkhorn(cost, a, b, **options)
    assert_close(padded, plain._replace(plan=pad(plain.plan, (0, 2, 0, 1))), atol=1e-4, rtol=1e-3)
    grads = torch.autograd.grad((padded.cost + padded.penalty).sum(), inputs)
    assert all(grad.isfinite().all() and not grad[:, -1].any() for grad in grads)


def test_a_negative_penalty_is_refused():
    with pytest.raises(ValueError, match="penalties"):
        unbalanced_sinkhorn(*problems("cpu"), penalties=(-1, 1))
