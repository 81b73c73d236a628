"""The static model, whose links no cross-encoder checks unless it is asked to."""

import numpy as np
import pytest

from allennlp_dgot import Index, dedupe, load, match
from allennlp_dgot.duplicates import _work
from allennlp_dgot.duplicates.blocking import neighbours as _neighbours
from allennlp_dgot.inference import _load
from allennlp_dgot.inference.runtime import unit

SENTENCE = "After the last update of the app I {} the list of my recent orders"
CHANGED = [
    ("Take 1.5 mg of it daily", "Take 15 mg of it daily"),
    ("Store the samples at -18 degrees", "Store the samples at 18 degrees"),
    (SENTENCE.format("can open"), SENTENCE.format("cannot open")),
    (SENTENCE.format("see 3 of"), SENTENCE.format("see 120 of")),
]
REWORDED = [
    ("How do I reset my password?", "How can I reset my password?"),
    ("Brisk steel kettle, 1.7 l", "Kettle 1.7 litre steel Brisk"),
]
TEXTS = [text for pair in CHANGED + REWORDED for text in pair]


@pytest.fixture(scope="module")
def tiny():
    return load("tiny")


def joined(found):
    groups = [row["group"] for row in found.groups]
    return [one == other for one, other in zip(groups[::2], groups[1::2], strict=True)]


def test_it_keeps_changed_numbers_and_negations_apart_by_itself(tiny, monkeypatch, caplog):
    monkeypatch.setattr(_load, "_open", lambda *_: pytest.fail("another model was loaded"))
    expected = [False] * len(CHANGED) + [True] * len(REWORDED)
    assert [score >= tiny.threshold for score in tiny.score(CHANGED + REWORDED)] == expected
    assert joined(dedupe(TEXTS, tiny)) == expected
    assert [row["match_id"] is not None for row in match(TEXTS[::2], TEXTS[1::2], tiny)] == expected
    assert "unchecked" not in caplog.text


def test_rereads_and_lookups_are_checked_by_fast(tiny, monkeypatch):
    readers, stock = set(), _work._scores
    monkeypatch.setattr(
        _work, "_scores", lambda by, pairs: readers.add(by.name) or stock(by, pairs)
    )
    assert joined(dedupe(TEXTS, tiny, rereads=2))[-2:] == [True, True] and readers == {"fast"}
    readers.clear()
    [hit] = Index.build(TEXTS[::2], tiny).lookup([REWORDED[0][1]])
    assert hit.text == REWORDED[0][0] and readers == {"fast"}


def test_summaries_are_those_of_encode(tiny, fast):
    texts = [*TEXTS, "word " * 600]
    for scorer in (tiny, fast):
        assert np.array_equal(scorer.summaries(texts), scorer.encode(texts).summaries)


def test_a_long_list_is_told_how_long_it_takes(fast, tiny, monkeypatch, caplog):
    caplog.set_level("INFO")
    monkeypatch.setattr(_work, "_MINUTES_WORTH_SAYING", 0)
    dedupe(TEXTS, tiny)
    assert "may take" not in caplog.text
    dedupe(TEXTS, fast)
    assert "may take" in caplog.text and "--model tiny" in caplog.text


def test_the_coarse_search_finds_near_vectors(monkeypatch):
    monkeypatch.setattr(_neighbours, "_MOST_FOR_FINE_SEARCH", 0)
    draw = np.random.default_rng(0)
    vectors = np.repeat(draw.normal(size=(1000, 64)), 2, axis=0) + draw.normal(0, 0.1, (2000, 64))
    vectors = unit(vectors).astype(np.float32)
    _, found = _neighbours._searcher(False, vectors, 5)(vectors, 2)
    assert (found[:, 1] == np.arange(2000) ^ 1).mean() > 0.98
