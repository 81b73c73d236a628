import sys
from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment

from allennlp_dgot.duplicates._assignment import best_assignment
from allennlp_dgot.duplicates._corrections import Corrections
from allennlp_dgot.duplicates._groups import Graph
from allennlp_dgot.duplicates._neighbours import near_pairs, unit
from allennlp_dgot.duplicates._spelling import Frequencies, Spellings


def vectors_of(size, width):
    return unit(np.random.default_rng(0).normal(size=(size, width)).astype(np.float32))


@pytest.mark.parametrize("method", ["average", "complete"])
@pytest.mark.parametrize("seed", range(3))
def test_groups_agree_with_scipy(method, seed):
    points, pairs = (
        np.random.default_rng(seed).random((60, 2)),
        np.array([*combinations(range(60), 2)]),
    )
    distances = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1) / 2
    ours = Corrections().groups(Graph(60, pairs, 1 - distances, method == "complete"), 0.87, {})
    theirs = fcluster(linkage(distances, method), 0.13, "distance")
    assert ((ours == ours[:, None]) == (theirs == theirs[:, None])).all()


@pytest.mark.parametrize("seed", range(10))
def test_the_assignment_is_as_good_as_scipys(seed):
    chance = np.random.default_rng(seed)
    gains = chance.random((30, 20)).round(1 + seed % 3) * (chance.random((30, 20)) < 0.03 * seed)
    rows, columns = np.nonzero(gains)
    chosen = best_assignment(rows, columns, gains[rows, columns])
    assert len(set(rows[chosen])) == len(set(columns[chosen])) == len(chosen)
    best = gains[linear_sum_assignment(gains, maximize=True)].sum()
    assert gains[rows[chosen], columns[chosen]].sum() == pytest.approx(best, abs=1e-4)


def test_beside_torch_faiss_runs_elsewhere_and_finds_what_exact_search_does(monkeypatch):
    vectors = vectors_of(1000, 8)
    exact = near_pairs(vectors, 5) @ [1000, 1]
    monkeypatch.setattr("allennlp_dgot.duplicates._neighbours._MOST_FOR_EXACT_SEARCH", 10)
    monkeypatch.setitem(sys.modules, "torch", sys.modules.get("torch"))
    monkeypatch.setitem(sys.modules, "faiss", None)
    assert np.isin(exact, near_pairs(vectors, 5) @ [1000, 1]).mean() > 0.95
    assert 4500 <= len(exact) <= 5000


def test_a_crowd_gets_all_its_pairs_and_a_loner_still_its_nearest():
    vectors = vectors_of(300, 32)
    vectors[:40] = unit(vectors[:40] + 1)
    pairs = set(map(tuple, near_pairs(vectors, 6).tolist()))
    assert len(pairs) <= 6 * 300 and pairs >= set(combinations(range(40), 2))
    for text, nearest in enumerate(np.argsort(-vectors @ vectors.T)[:, 1:4].tolist()):
        assert {(min(text, other), max(text, other)) for other in nearest} <= pairs


def test_a_rare_spelling_weighs_more_than_a_common_one():
    texts = ["sony KDL-46V51", "acme kdl46v51", "sony zxq88p12", *(f"sony {n}" for n in range(80))]
    spellings = Spellings(texts)
    terms = spellings.transport(np.array([[0, 1], [0, 2], [0, 80]]), Frequencies(spellings))
    grams, unshared = terms[:2, 0]
    assert grams[0] > 0.99 and grams[1] == grams[2] < 0.01 and (unshared == 1).all()
