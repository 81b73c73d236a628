import numpy as np
import ot
import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax

from allennlp_dgot._configs import config_directory
from allennlp_dgot.modules.backbones import TokenStates
from allennlp_dgot.modules.heads import Head

WIDTH = 8
LENGTHS = [(5, 7), (1, 1), (1, 6), (7, 3)]
LABELS = torch.tensor([1, 0, 0, 1])


def build(**config):
    torch.manual_seed(0)
    return Head.from_params(Params(config), state_dim=WIDTH, word_dim=WIDTH, summary_dim=WIDTH)


@pytest.fixture
def sides():
    generator = torch.Generator().manual_seed(1)

    def side(lengths):
        states, words = torch.randn(2, len(lengths), 7, WIDTH, generator=generator)
        return TokenStates(states.requires_grad_(), torch.arange(7) < lengths.unsqueeze(1), words)

    return [side(lengths) for lengths in torch.tensor(LENGTHS).T]


def real(tensors, index):
    """One pair's two sides without padding, as float64 arrays."""
    return [
        tensor[index, :length].detach().double().numpy()
        for tensor, length in zip(tensors, LENGTHS[index], strict=True)
    ]


@pytest.mark.parametrize("entropy_term", [False, True])
def test_the_papers_formulas(sides, entropy_term):
    head = build(solver={"entropy_term": entropy_term, "max_iterations": 5000, "tolerance": 1e-6})
    output = head(*sides, LABELS)
    vectors = [head._vectors._projection(side.vectors) for side in sides]
    logits = [head._weights._logit(side.vectors).squeeze(-1) for side in sides]
    for index, label in enumerate(LABELS.tolist()):
        cost = cdist(*real(vectors, index), "cosine")
        plan = ot.sinkhorn(*map(softmax, real(logits, index)), cost, 0.1, numItermax=5000)
        distance = (plan * cost).sum() + entropy_term * 0.1 * (plan * (np.log(plan) - 1)).sum()
        raw = np.exp(-distance)
        score = raw / (1 + raw) if entropy_term else raw
        assert output.score[index].item() == pytest.approx(score, abs=1e-4)
        assert output.loss[index].item() == pytest.approx((raw - label) ** 2, abs=1e-4)


@pytest.mark.parametrize(("name", "metric"), [("wmd", "euclidean"), ("wrd", "cosine")])
def test_the_classic_distances_agree_with_exact_transport(sides, name, metric):
    config = Params.from_file(config_directory() / f"{name}.jsonnet")["model"]["head"].as_dict()
    distances = build(**config)(*sides).details["distance"]
    for index in range(len(LENGTHS)):
        words = real([side.word_vectors for side in sides], index)
        masses = [np.linalg.norm(side, axis=1) ** (name == "wrd") for side in words]
        exact = ot.emd2(*(mass / mass.sum() for mass in masses), cdist(*words, metric))
        assert distances[index].item() == pytest.approx(exact, abs=2e-3)


def test_the_parts_beyond_the_paper(sides):
    head = build(
        vectors={"type": "mixed", "context_share": 0.25},
        weights={"bound": 0.5, "prior": {"type": "norm", "power": 3}},
        cost={"sharpness": 2},
        solver={"max_iterations": 5000, "tolerance": 1e-6},
        link={"type": "logistic", "slope": 2, "midpoint": 1},
        length_exponent=0.5,
    )
    output = head(*sides, LABELS)
    words = real([side.word_vectors for side in sides], 0)
    contextual = real([head._vectors._projection(side.vectors) for side in sides], 0)
    logits = real([head._weights._logit(side.vectors).squeeze(-1) for side in sides], 0)
    cosine = 1 - 0.25 * cdist(*contextual, "cosine") - 0.75 * cdist(*words, "cosine")
    weights = [
        softmax(0.5 * np.tanh(logit / 0.5) + 3 * np.log(np.linalg.norm(word, axis=1)))
        for logit, word in zip(logits, words, strict=True)
    ]
    distance = ot.sinkhorn2(*weights, 1 - cosine.clip(min=0) ** 2, 0.1) * 6**0.5
    assert output.score[0].item() == pytest.approx(expit(2 * (1 - distance)), abs=1e-4)
    assert output.loss[0].item() == pytest.approx(-np.log(expit(2 * (1 - distance))), abs=1e-3)


@pytest.mark.parametrize("epsilon", [0.001, 0.1, 1])
@pytest.mark.parametrize("logit", [-100, 100, "mixed"])
@pytest.mark.parametrize("solver", ["sinkhorn", "relaxed"])
def test_extremes_stay_finite_and_off_the_padding(sides, epsilon, logit, solver):
    head = build(solver={"type": solver, "epsilon": epsilon})
    with torch.no_grad():
        head._vectors._projection.bias.zero_()
        head._weights._logit.weight.copy_(torch.eye(1, WIDTH))
        for side in sides:
            side.vectors[..., 0] = 100 * side.vectors[..., 0].sign() if logit == "mixed" else logit
        sides[0].vectors[0, 0] = 0
    output = head(*sides, LABELS)
    output.loss.sum().backward()
    assert ((output.score >= 0) & (output.score <= 1)).all()
    assert not output.details["plan"][~sides[0].mask].any()
    assert not output.details["weights2"][~sides[1].mask].any()
    for side in sides:
        assert side.vectors.grad.isfinite().all()
        assert not side.vectors.grad[~side.mask].any()
    torch.testing.assert_close(head(*sides[::-1]).score, output.score, rtol=0, atol=1e-3)


def test_transport_is_float32_under_autocast(sides):
    head = build()
    with torch.autocast("cpu", torch.bfloat16):
        lowered = head(*sides)
    assert lowered.details["plan"].dtype == lowered.score.dtype == torch.float32
    torch.testing.assert_close(lowered.score, head(*sides).score, rtol=0, atol=0.01)


def test_weight_entropy_shows_a_collapse(sides):
    assert build(weights="uniform")(*sides).diagnostics["weight_entropy"].tolist() == (
        pytest.approx([1] * 4)
    )
    head = build()
    with torch.no_grad():
        head._weights._logit.weight.mul_(1000)
    assert head(*sides).diagnostics["weight_entropy"][0] < 0.01


def test_relaxed_transport_tends_to_each_words_nearest_neighbour(sides):
    solver = {"type": "relaxed", "epsilon": 1e-4}
    output = build(vectors="static", weights="uniform", solver=solver)(*sides)
    for index in range(len(LENGTHS)):
        cost = cdist(*real([side.word_vectors for side in sides], index), "cosine")
        expected = (cost.min(axis=0).mean() + cost.min(axis=1).mean()) / 2
        assert output.details["distance"][index].item() == pytest.approx(expected, abs=1e-4)
    assert output.details["plan"].sum(dim=(1, 2)).tolist() == pytest.approx([1] * 4)


def test_costs_and_weights_can_read_different_features(sides):
    output = build(vectors={"features": [0, 5]}, weights={"features": [5, 8]})(*sides)
    for name, read in (("cost", range(5)), ("weights1", range(5, 8))):
        total = output.details[name].square().sum()
        [grad] = torch.autograd.grad(total, sides[0].vectors, retain_graph=True)
        assert grad.abs().sum((0, 1)).nonzero().flatten().tolist() == list(read)
    with pytest.raises(ConfigurationError, match="within 0 to 8"):
        build(vectors={"features": [0, 9]})


def test_the_unbalanced_distance_is_pots_cost_and_penalty(sides):
    output = build(vectors="static", weights="uniform", solver="unbalanced")(*sides)
    for index, (m, n) in enumerate(LENGTHS):
        cost = cdist(*real([side.word_vectors for side in sides], index), "cosine")
        plan = ot.sinkhorn_unbalanced(ot.unif(m), ot.unif(n), cost, 0.1, (0.1, np.inf))
        expected = (plan * cost).sum() + 0.1 * plan.sum(1) @ np.log(plan.sum(1) * m)
        assert output.details["distance"][index].item() == pytest.approx(expected, abs=1e-4)


def test_the_twin_penalty_adds_the_mean_cost_between_equal_words(sides):
    first, second = sides
    # The first pair has two twins. The second has one only among its padding.
    second.word_vectors[0, [3, 6]] = first.word_vectors[0, [0, 4]]
    second.word_vectors[1, 2] = first.word_vectors[1, 0]
    plain, penalised = build()(*sides, LABELS), build(twin_penalty=2)(*sides, LABELS)
    twins = plain.details["cost"][0, [0, 4], [3, 6]].mean().item()
    assert (penalised.loss - plain.loss).tolist() == pytest.approx([2 * twins, 0, 0, 0], abs=1e-6)
    assert torch.equal(penalised.score, plain.score)
