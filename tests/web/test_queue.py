from itertools import islice

import numpy as np
import pytest

from allennlp_dgot.web._queue import Queue

NONE = np.empty(0, int)


def population(seed, size=5000):
    """Most pairs are unrelated, and the chance of a yes rises with the score."""
    draw = np.random.default_rng(seed)
    scores = np.where(draw.random(size) < 0.7, draw.beta(1, 12, size), draw.beta(2.5, 0.8, size))
    return scores, draw.random(size) < 1 / (1 + np.exp(-9 * (scores - 0.65)))


def asked(queue, cut, count, drawn=NONE):
    taken = set(drawn.tolist())
    return np.array(list(islice(queue.upcoming(cut, drawn, lambda at: at not in taken), count)))


def weights_of(queue, pairs):
    return queue.weights(pairs, np.full(len(pairs), np.nan), np.ones(len(pairs), bool))


@pytest.mark.parametrize("cut", [0.3, 0.5, 0.8])
def test_the_queue_is_densest_near_the_cut_off_and_reaches_every_score(cut):
    scores, _ = population(0)
    pairs = asked(queue := Queue(scores), cut, 200)
    density = np.histogram(scores[pairs], 10, (0, 1))[0] / np.histogram(scores, 10, (0, 1))[0]
    assert abs((density.argmax() + 0.5) / 10 - cut) < 0.16
    assert weights_of(queue, pairs[:20]).sum() == pytest.approx(len(scores))
    assert asked(Queue(scores), cut, 50, pairs[:150]).tolist() == pairs[150:].tolist()


def test_weights_undo_the_design_though_the_cut_off_moves():
    errors, unweighted, covered = [], [], []
    for seed in range(100):
        scores, truth = population(seed)
        first = asked(queue := Queue(scores), 0.35, 30)
        pairs = np.append(first, asked(queue, 0.6, 40, first))
        found = queue.precision(0.55, pairs, truth[pairs], weights_of(queue, pairs))
        real = truth[scores >= 0.55].mean()
        errors.append(found.value - real)
        unweighted.append(truth[pairs][scores[pairs] >= 0.55].mean() - real)
        covered.append(found.low <= real <= found.high)
    assert abs(np.mean(errors)) < 0.02 < 0.08 < abs(np.mean(unweighted))
    assert np.mean(covered) >= 0.93


def test_an_interval_is_wide_while_strata_are_unseen_and_closes_when_all_is_answered():
    scores, truth = population(1, 300)
    pairs = asked(queue := Queue(scores), 0.5, 1000)
    assert sorted(pairs) == list(range(300))
    found = queue.precision(0.5, pairs, truth[pairs], weights_of(queue, pairs))
    assert [found.low, found.value, found.high] == pytest.approx([truth[scores >= 0.5].mean()] * 3)
    lowest = np.flatnonzero((scores >= 0.5) & (scores < 0.6))
    assert queue.precision(0.5, lowest, truth[lowest], weights_of(queue, lowest)).high > 0.85
    assert queue.precision(0.7, lowest, truth[lowest], weights_of(queue, lowest)) is None


def test_answers_drawn_by_another_model_keep_their_ratios():
    queue = Queue(np.full(60, 0.55))
    weights = queue.weights(np.arange(3), np.array([1, 3, np.nan]), np.ones(3, bool))
    assert weights == pytest.approx([10, 30, 20])
