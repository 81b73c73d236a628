import sys
from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import squareform

from allennlp_dgot.duplicates.blocking.neighbours import near_pairs
from allennlp_dgot.duplicates.blocking.statistics import ListStatistics
from allennlp_dgot.duplicates.blocking.vocabulary import Vocabulary
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.grouping.assignment import best_assignment
from allennlp_dgot.duplicates.grouping.clustering import clusters_under, spanning_links
from allennlp_dgot.duplicates.scoring.graph import Graph, Linkage
from allennlp_dgot.duplicates.scoring.overlap import pair_features
from allennlp_dgot.inference.runtime import unit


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
    ours = clusters_under(
        Corrections(), Graph(60, pairs, 1 - distances, Linkage[method.upper()]), 0.87, {}
    )
    theirs = fcluster(linkage(distances, method), 0.13, "distance")
    assert ((ours == ours[:, None]) == (theirs == theirs[:, None])).all()


@pytest.mark.parametrize("seed", range(10))
def test_the_assignment_is_as_good_as_the_dense_solvers(seed, monkeypatch):
    monkeypatch.setattr("allennlp_dgot.duplicates.grouping.assignment._EDGES_AT_A_TIME", 3)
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
    monkeypatch.setattr("allennlp_dgot.duplicates.blocking.neighbours._MOST_FOR_EXACT_SEARCH", 10)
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
    frequencies = ListStatistics().including(texts).frequencies
    pairs, vectors = np.array([[0, 1], [0, 2], [0, 80]]), vectors_of(len(texts), 4)
    features = pair_features(pairs, vectors, Vocabulary(texts), frequencies)
    assert features["contained"][0] > 0.99 and (features["contained"][1:] < 0.01).all()
    assert features["shared_code"][0] > 0.8 and features["other_code"][1] > 0.8


@pytest.mark.parametrize("seed", range(5))
def test_the_spanning_links_are_the_best_that_hold_a_group_together(seed):
    pairs = np.array([*combinations(range(25), 2)])
    scores = np.random.default_rng(seed).uniform(0.5, 1, len(pairs))
    graph = Graph(25, pairs, scores, is_checked=np.zeros(len(pairs), bool))
    links = spanning_links(graph, np.zeros(25, int), 0.5, np.arange(25))
    tree = minimum_spanning_tree(squareform(2 - scores))
    assert len(links) == 24 and (2 - scores[links]).sum() == pytest.approx(tree.sum())
