import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

from allennlp_dgot.errors import InputError
from allennlp_dgot.statistics._few_labels import Goal, estimates_for, threshold_for
from allennlp_dgot.statistics._logistic import fit_link, fit_log_factors


def sample(seed, size=100):
    """Logits are normal around 0 and 2, so the best threshold is at 1 and not at the default."""
    labels = np.arange(size) % 2
    return expit(np.random.default_rng(seed).normal(2.0 * labels)), labels


def truth(threshold, share=0.5):
    cut = np.log(threshold / (1 - threshold))
    right, wrong = share * norm.sf(cut, 2), (1 - share) * norm.sf(cut)
    return {"accuracy": right + 1 - share - wrong, "precision": right / (right + wrong)}


def test_a_hundred_labels_come_close_to_the_best_threshold():
    found = [truth(threshold_for(Goal(), *sample(seed), 0.5))["accuracy"] for seed in range(20)]
    assert truth(0.5)["accuracy"] < 0.75 and np.mean(found) > norm.cdf(1) - 0.01


def test_intervals_cover_the_truth():
    covered = 0
    for seed in range(20):
        accuracy = truth(threshold_for(Goal(), *sample(seed, 40), 0.5))["accuracy"]
        estimate = estimates_for(Goal(), *sample(seed, 40), 0.5)["accuracy"]
        covered += estimate["low"] <= accuracy <= estimate["high"]
        assert estimate["high"] - estimate["low"] < 0.4
    assert covered >= 18


def test_a_target_precision_is_mostly_met_also_where_duplicates_are_rare():
    for share, target in ((0.5, 0.9), (0.05, 0.5)):
        goal = Goal("precision", target, share)
        found = [truth(threshold_for(goal, *sample(n), 0.5), share)["precision"] for n in range(20)]
        assert np.mean(np.array(found) >= target) >= 0.7


def test_rare_duplicates_raise_the_threshold_and_widen_the_interval():
    common, rare = Goal("f1"), Goal("f1", prevalence=0.01)
    assert threshold_for(rare, *sample(0), 0.5) > threshold_for(common, *sample(0), 0.5) + 0.1
    assert estimates_for(rare, *sample(0), 0.5)["precision"]["low"] < 0.1


def test_a_precision_out_of_reach_is_refused():
    scores, labels = sample(0)
    with pytest.raises(InputError, match="no threshold that reaches precision 0.99"):
        threshold_for(Goal("precision", 0.99), scores, np.roll(labels, 1), 0.5)


def test_two_labels_and_equal_scores_still_give_a_threshold():
    assert 0 < threshold_for(Goal(), [1.0, 1.0], [0, 1], 0.5) < 1
    assert estimates_for(Goal(), [0.1, 0.9], [0, 1], 0.5)["accuracy"]["low"] < 0.3


def test_logistic_fits_recover_their_numbers():
    draw = np.random.default_rng(0)
    terms, equal = draw.random((20000, 2)), np.ones(20000)
    distances = terms @ [2, 0.5]
    labels = (draw.random(20000) < expit(4 * (1.2 - distances))).astype(int)
    assert fit_link(distances, labels, equal) == pytest.approx((4, 1.2), rel=0.05)
    assert np.exp(fit_log_factors(terms, labels, equal, 1e-4)) == pytest.approx([2, 0.5], rel=0.1)
    assert np.exp(fit_log_factors(terms, labels, equal, 1e3)) == pytest.approx([1, 1], rel=0.01)
