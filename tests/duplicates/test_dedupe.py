import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import allennlp_dgot
from allennlp_dgot.duplicates._groups import complete_groups
from allennlp_dgot.duplicates._neighbours import near_pairs

TEXTS = [
    "How do I reset my password?",
    "Where is the nearest station?",
    "How can I reset my password?",
    "What does a ticket cost?",
    "How do I  reset my password?",
    "Where's the closest station?",
]


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_groups_and_ranked_pairs(dgot):
    Path("in.txt").write_text("\n".join([*TEXTS, "x" * 20001]))
    status, out, _ = dgot("dedupe", "in.txt", "--pairs", "pairs.jsonl")
    *rows, bad = records(out)
    assert status == 0 and [row["group"] for row in rows] == [1, 2, 1, 3, 1, 2]
    assert rows[4] == {"id": "5", "text": TEXTS[4], "group": 1} and bad["line"] == 7
    pairs = records(Path("pairs.jsonl").read_text())
    assert sorted("".join(sorted(p["id1"] + p["id2"])) for p in pairs) == ["13", "15", "26", "35"]
    assert pairs[0]["score"] == 1 and pairs == sorted(pairs, key=lambda pair: -pair["score"])


def test_new_texts_against_a_bank(dgot):
    Path("bank.csv").write_text(f"id,question\n007,{TEXTS[0]}\n008,{TEXTS[1]}\n009,{TEXTS[5]}\n")
    Path("new.json").write_text(json.dumps([TEXTS[3], TEXTS[2], TEXTS[4]]))
    rows = records(dgot("dedupe", "new.json", "--against", "bank.csv", "--pairs", "p.csv")[1])
    assert [(row["duplicate_of"], row["group"]) for row in rows] == [
        (None, 1),
        ("007", 2),
        ("007", 2),
    ]
    assert rows[2]["score"] == 1
    assert [line[:5] for line in Path("p.csv").read_text().splitlines()] == [
        "id1,i",
        "3,007",
        "2,007",
    ]


def test_each_text_is_encoded_once_and_a_cap_is_reported(fast, monkeypatch, caplog):
    network, seen = fast.backend.networks["encoder"][1], []
    stock = network.run
    monkeypatch.setattr(network, "run", lambda inputs: seen.extend(inputs) or stock(inputs))
    texts = [f"How do I reset my password{'?' * count}" for count in range(12)]
    found = allennlp_dgot.dedupe(texts * 2, fast, candidates=4)
    assert len(seen) == 12 and {row["group"] for row in found.groups} == {1}
    assert found.capped and "raise --candidates" in caplog.text
    pairs = [frozenset((pair["id1"], pair["id2"])) for pair in found.pairs]
    assert len(pairs) == len(set(pairs)) <= 12 + 4 * 4 * 12


def test_one_text_and_a_model_that_reads_pairs(fast, archive):
    assert allennlp_dgot.dedupe(["alone"], fast).groups == [
        {"id": "0", "text": "alone", "group": 1}
    ]
    best = allennlp_dgot.dedupe(TEXTS[:3], archive, min_score=0).pairs[0]
    texts = [TEXTS[int(best[key])] for key in ("id1", "id2")]
    assert best["score"] == pytest.approx(allennlp_dgot.load(archive).score([texts])[0], abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_every_two_texts_of_a_group_are_duplicates_and_no_groups_could_merge(seed):
    places = np.random.default_rng(seed).uniform(0, 10, 60)

    def are_duplicates(pairs):
        return np.abs(places[pairs[:, 0]] - places[pairs[:, 1]]) < 1

    pairs = np.array(list(combinations(range(60), 2)))
    group = complete_groups(60, pairs[are_duplicates(pairs)], are_duplicates)
    assert are_duplicates(pairs[group[pairs[:, 0]] == group[pairs[:, 1]]]).all()
    for one, other in combinations(set(group), 2):
        assert np.ptp(places[(group == one) | (group == other)]) >= 1


def test_the_graph_index_finds_what_exact_search_does(monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(500, 8)).astype(np.float32)
    exact = near_pairs(vectors, 5)
    monkeypatch.setattr("allennlp_dgot.duplicates._neighbours._MOST_FOR_EXACT_SEARCH", 10)
    assert np.isin(exact, near_pairs(vectors, 5)).mean() > 0.98
    assert 2250 <= len(exact) <= 2500


def test_a_crowd_gets_all_its_pairs_and_a_loner_still_its_nearest():
    vectors = np.random.default_rng(0).normal(size=(300, 32)).astype(np.float32)
    vectors[:40] += 5
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    keys = near_pairs(vectors, 6).tolist()
    pairs = {divmod(key, 300) for key in keys}
    assert keys == sorted(set(keys)) and len(keys) <= 6 * 300
    assert pairs >= set(combinations(range(40), 2))
    for text, nearest in enumerate(np.argsort(-vectors @ vectors.T)[:, 1:4].tolist()):
        assert {(min(text, other), max(text, other)) for other in nearest} <= pairs


@pytest.mark.parametrize("size", [1, 2, 7, 11])
@pytest.mark.parametrize("spread", [0, 1])
def test_a_short_list_has_every_pair_as_a_candidate(size, spread):
    vectors = np.random.default_rng(0).normal(1, spread, (size, 4)).astype(np.float32)
    pairs = [divmod(key, size) for key in near_pairs(vectors, 10).tolist()]
    assert pairs == list(combinations(range(size), 2))


def test_a_new_text_gets_its_own_nearest_from_the_bank():
    vectors = np.array([[1, 0], [0, 1], [1, 0.1], [1, 1], [0.1, 1]], np.float32)
    pairs = [divmod(key, 5) for key in near_pairs(vectors, 2, bank_start=2).tolist()]
    assert pairs == [(0, 2), (0, 3), (1, 3), (1, 4)]


def test_a_bad_row_keeps_its_other_columns(dgot):
    Path("in.csv").write_text(f"id,question,owner\n007,,desk 1\n008,{TEXTS[0]},desk 2\n")
    bad, good = records(dgot("dedupe", "in.csv")[1])
    assert (bad["id"], bad["owner"], bad["line"], good["owner"]) == ("007", "desk 1", 2, "desk 2")
