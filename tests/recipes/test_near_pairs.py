"""The mining of near pairs, and the grades that are stored without their texts."""

import json
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import allennlp_dgot
from recipes._pairs import source_files
from recipes.near_pairs import MEASURE, TRAIN, GradedPair, graded_pairs, mine, write_grades

SHARED = Path(__file__).parents[3] / "shared"
PAIRS = [
    GradedPair("Où est\tma carte ?", "Where is my card?", 3, "messages"),
    GradedPair("Book a table for 2", "Book a table for 6", 1, "requests"),
]


@pytest.fixture
def folder(tmp_path):
    """A file of texts and a file of pairs, which hold the texts of PAIRS."""
    files = {
        "messages": [{"text": PAIRS[0].text2}, {"text": PAIRS[0].text1}],
        "requests": [
            {"text1": "Book a table for 2", "text2": "book a table for 2!", "label": 1},
            {"text1": "Cancel it", "text2": "Book a table for 6", "label": 0},
        ],
    }
    for name, rows in files.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path


def use_vectors(monkeypatch, vectors):
    model = SimpleNamespace(summaries=lambda texts: np.array([vectors[text] for text in texts]))
    monkeypatch.setattr(allennlp_dgot, "load", lambda name: model)


def test_the_model_pairs_rewordings_and_not_copies_or_strangers():
    texts = ["How do I reset my password?", "how do I reset my PASSWORD", "Volcanoes emit ash."]
    assert mine([*texts, "How can I change my password?"], 10) == [
        ("How do I reset my password?", "How can I change my password?")
    ]
    assert mine(texts[:2], 10) == []


def test_rare_cosines_are_drawn_as_often_as_common_ones(monkeypatch):
    cosines = [0.62] * 30 + [0.82] * 4 + [0.97] * 4 + [0.55] * 4
    axes = np.eye(2 * len(cosines))
    vectors = {}
    for n, cosine in enumerate(cosines):
        vectors[f"first {n}"] = axes[2 * n]
        vectors[f"second {n}"] = cosine * axes[2 * n] + np.sqrt(1 - cosine**2) * axes[2 * n + 1]
    use_vectors(monkeypatch, vectors)

    def drawn(count):
        return Counter(round(vectors[a] @ vectors[b], 2) for a, b in mine(vectors, count))

    assert drawn(9) == {0.62: 3, 0.82: 3, 0.97: 3}
    assert drawn(100) == {0.62: 30, 0.82: 4, 0.97: 4}


def test_the_draw_is_seeded_and_uses_a_text_at_most_twice(monkeypatch):
    crowd = np.random.default_rng(0).normal(1, 0.5, (40, 8))
    vectors = {f"text {n}": vector for n, vector in enumerate(crowd)}
    use_vectors(monkeypatch, vectors)
    pairs = mine(vectors, 100, seed=1)
    assert pairs == mine(vectors, 100, seed=1) != mine(vectors, 100, seed=2)
    assert len(set(map(frozenset, pairs))) == len(pairs)
    assert max(Counter(text for pair in pairs for text in pair).values()) == 2


def test_grades_are_stored_without_text_and_joined_again(folder):
    write_grades(PAIRS, folder / "grades.tsv")
    assert "table" not in (folder / "grades.tsv").read_text()
    assert graded_pairs(folder / "grades.tsv", folder) == PAIRS


def test_a_changed_text_is_refused(folder):
    write_grades(PAIRS, folder / "grades.tsv")
    source = folder / "requests.jsonl"
    source.write_text(source.read_text().replace("for 6", "for 7"))
    with pytest.raises(ValueError, match=r"grades.tsv, line 4: .*requests.jsonl lacks a text"):
        graded_pairs(folder / "grades.tsv", folder)


def test_another_version_is_refused(folder):
    grades = folder / "grades.tsv"
    write_grades(PAIRS, grades)
    grades.write_text(grades.read_text().replace("version 1", "version 2"))
    with pytest.raises(ValueError, match=r"line 1: .*version 1"):
        graded_pairs(grades, folder)


@pytest.mark.skipif(not (SHARED / "pool").is_dir(), reason="needs the pool and the domains")
def test_the_stored_sets_are_whole_and_apart():
    measure = graded_pairs(MEASURE, SHARED / "domains")
    train = graded_pairs(TRAIN, SHARED / "pool")
    assert (len(measure), len(train)) == (1000, 3000)
    assert {pair.domain for pair in train} <= {path.stem for path in source_files(SHARED / "pool")}
    measured = {text for pair in measure for text in (pair.text1, pair.text2)}
    assert not measured & {text for pair in train for text in (pair.text1, pair.text2)}
