"""GAPX's formulas, against values worked out by hand."""

import itertools
import math

import numpy as np
import pytest
from scipy.stats import exponweib

from allennlp_dgot.errors import InputError
from allennlp_dgot.gapx._detector import AT_ZERO, Detector, score_of
from allennlp_dgot.gapx._distance_measures import Reference, distance
from allennlp_dgot.gapx._source_fit import SourceFit
from allennlp_dgot.gapx._weibull import FitError, Weibull

# With this exponential distribution, lambda is 0.5 for the first pair and 0.95 for the second.
NUMBERS = {
    "positive.nll": np.array([2.0, 4.0]),
    "negative.nll": np.array([2.5, 1.0]),
    "distribution.nll": np.log([2, 20]),
    "discriminator.score": np.array([0.2, 0.9]),
}
FIT = SourceFit(3.0, {"perplexity": Weibull(1, 1, 0, 1)}, {}, NUMBERS, np.array([1, 0]), None)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"rule": "oodp"}, [-1, 1]),
        ({"rule": "oodp", "constant": 1}, [1, 3]),
        ({"rule": "oodp", "constant": {"paws": 5}}, [-3, 1]),
        ({"rule": "idp"}, [-0.5, 3]),
        ({"rule": "gap"}, [2 - 1.25 - 1.5, 4 - 0.05 - 2.85]),
        ({"rule": "thresholded_gap"}, [-0.5, 1.1]),
        ({"rule": "gapx"}, [-0.5 + 300, 1.1]),
    ],
)
def test_values(settings, expected):
    combination = Detector(**settings).combination(FIT, NUMBERS, ["paws", "other"])
    assert combination.values(NUMBERS) == pytest.approx(expected)


def test_the_score_falls_strictly_and_decides_at_zero():
    scores = score_of(np.array([-500.001, -500, -1e-9, 0, 1e-9, 500, 500.001]))
    assert (np.diff(scores) < 0).all() and 0 < scores.min() < scores.max() < 1
    assert (scores >= AT_ZERO).tolist() == [True] * 3 + [False] * 4


def test_the_smallest_of_the_best_constants_is_taken():
    assert Detector("oodp").best_constant(FIT, NUMBERS, FIT.labels) == 2.05


def test_measures_rise_with_distance():
    logits = {"discriminator.logits": np.log([[1, 3], [2, 2]])}
    assert distance("softmax", logits, None) == pytest.approx([0.25, 0.5])
    assert distance("energy", logits, None) == pytest.approx([-math.log(4)] * 2)
    # Class means (0, 0) and (10, 0); variances 2 and 0.5.
    around = np.array([[2.0, 0], [-2, 0], [0, 1], [0, -1]])
    reference = Reference(np.vstack([around, around + [10, 0]]), np.repeat([0, 1], 4))
    features = {"discriminator.features": np.array([[12.0, 1], [3, 3]])}
    assert distance("mahalanobis", features, reference) == pytest.approx([2 + 2, 4.5 + 18])
    assert distance("cosine", features, reference)[1] == pytest.approx(-11 / math.sqrt(202))


def test_a_weibull_fit_finds_the_distribution_or_says_that_it_failed():
    true = exponweib(2, 1.5, loc=30, scale=0.2)
    values = true.rvs(1000, random_state=0)
    assert np.abs(Weibull.fit(values).cdf(values) - true.cdf(values)).max() < 0.04
    with pytest.raises(FitError, match="misses"):
        Weibull.fit(np.concatenate([values, values + 100]))


def test_a_spike_with_a_long_tail_is_fitted_too():
    draw = np.random.default_rng(0)
    values = np.sort([*draw.normal(0, 0.1, 820), *draw.uniform(-3, -0.1, 180)])
    assert np.abs(Weibull.fit(values).cdf(values) - np.arange(1000) / 1000).max() < 0.15


def source(size=400):
    draw = np.random.default_rng(0)
    labels = np.arange(size) % 2
    numbers = {
        "positive.nll": draw.normal(3.5 - labels, 0.7),
        "distribution.nll": draw.gamma(9, 0.3, size),
        "distribution.total_nll": np.full(size, 7.0),
        "discriminator.score": 1 / (1 + np.exp(-draw.normal(4 * labels - 2, 1.5))),
    }
    return SourceFit.of(numbers, labels)


def test_a_source_fit_survives_saving_and_keeps_its_failures():
    fit = source()
    loaded = SourceFit.from_bytes(fit.to_bytes())
    assert (loaded.constant, loaded.weibulls) == (fit.constant, fit.weibulls)
    assert fit.constant == pytest.approx(3, abs=0.3)
    with pytest.raises(InputError, match="Weibull fit of neg_log failed.*not all equal"):
        Detector("gap", "neg_log").combination(loaded, fit.numbers, [""] * 400)


def test_the_blend_follows_the_discriminator_when_near_and_oodp_when_far():
    fit, domains = source(), [""] * 400
    for perplexity, leader in ((0, "discriminator.score"), (99, "positive.nll")):
        numbers = {**fit.numbers, "distribution.nll": np.full(400, perplexity)}
        scores = Detector("blend").scores(fit, numbers, domains)
        sign = -1 if leader == "positive.nll" else 1
        assert (np.argsort(scores) == np.argsort(sign * numbers[leader])).all()


def test_the_blend_mixes_log_odds():
    # Each part is right on three pairs in four, so its two values are at log-odds of ± log 3.
    of_source = {
        "positive.nll": np.repeat([2.0, 4.0], 4),
        "discriminator.score": np.repeat([0.9, 0.2], 4),
    }
    fit = SourceFit(3.0, FIT.weibulls, {}, of_source, np.array([1, 1, 1, 0, 0, 0, 0, 1]), None)
    shares, oodp = np.array([0.5, 0.95]) ** 6, math.log(3) * np.array([-1, 1])
    values = Detector("blend").combination(fit, NUMBERS, ["", ""]).values(NUMBERS)
    assert values == pytest.approx(shares * oodp + (1 - shares) * -oodp, abs=1e-3)


def test_the_mixture_joins_oodp_and_a_regression_on_all_parts():
    # The odds against a paraphrase start at 1/4, and each part's worse value multiplies them.
    factors = [{2.0: 1, 4.0: 2}, {2.5: 1, 1.0: 3}, {0.9: 1, 0.2: 5}]
    rows, labels = [], []
    for cell in itertools.product(*factors):
        others = math.prod(factor[value] for factor, value in zip(factors, cell, strict=True))
        rows += [cell] * (4 + others)
        labels += [1] * 4 + [0] * others
    names = ("positive.nll", "negative.nll", "discriminator.score")
    of_source = dict(zip(names, np.transpose(rows), strict=True))
    fit = SourceFit(3.0, FIT.weibulls, {}, of_source, np.array(labels), None)
    shares = np.array([0.475, 0.93175])
    expected = shares * np.log(2) * [-0.5, 0.5] + (1 - shares) * np.log([5 / 4, 6 / 4])
    values = Detector("mixture").combination(fit, NUMBERS, ["", ""]).values(NUMBERS)
    assert values == pytest.approx(expected, abs=1e-3)
