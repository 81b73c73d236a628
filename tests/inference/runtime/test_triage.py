"""Which pairs each judge reads."""

import numpy as np
import pytest
import torch

from allennlp_dgot import load
from allennlp_dgot.inference.runtime import Triage

SETTINGS = {
    "names_by_judge": {"large": ["large"], "reader": ["alike", "same"]},
    "min_cosine": 0.3,
    "otherwise": {"large": -9, "alike": -8, "same": -7},
    "doubt": {"alike": 0.5},
    "stand_ins": {"large": {"alike": 2, "cosine": 10, "constant": 1}},
}


@pytest.mark.parametrize("array", [np.array, torch.tensor])
def test_a_slow_judge_reads_only_the_close_pairs_that_are_in_doubt(array):
    odds = {
        "reader": array([[0.0, 1], [-3, 2], [1, 3], [4, 4]]),
        "large": array([50.0, 51, 52, 53]),
    }
    read = []

    def reading(judge, places):
        read.append((judge, places))
        return odds[judge][places]

    pairs = [("a 😀", "b"), ("a", "b"), ("a", "b"), ("a 😀", "b 😀")]
    judged = Triage(**SETTINGS).judgements(pairs, array([0.25, 0.5, 0.5, 1]), reading)
    assert read == [("reader", [1, 2, 3]), ("large", [2])]
    assert {name: values.tolist() for name, values in judged.items()} == {
        "large": [-9, 0, 52, 19],
        "alike": [-8, -3, 1, 4],
        "same": [-7, 2, 3, 4],
    }


@pytest.mark.parametrize("array", [np.array, torch.tensor])
def test_a_reader_is_not_trusted_where_the_texts_differ_in_what_it_cannot_read(array):
    odds = {"reader": array([[4.0, 4]] * 3), "large": array([50.0, 51, 52])}
    pairs = [("Well done", "Good job"), ("Good job 😀", "Good job 😡"), ("Say 是", "Say 不")]
    judged = Triage(**SETTINGS).judgements(pairs, array([1.0] * 3), lambda j, at: odds[j][at])
    assert judged["large"].tolist() == [19, 51, 52]


@pytest.mark.parametrize(
    "changed",
    [
        {"doubt": {}},
        {"stand_ins": {}},
        {"doubt": {"large": 1}},
        {"stand_ins": {"alike": {"cosine": 1}}},
        {"stand_ins": {"large": {"length": 1}}},
    ],
)
def test_settings_that_cannot_work_are_refused(changed):
    with pytest.raises(ValueError, match="doubt"):
        Triage(**SETTINGS | changed)


@pytest.mark.slow
def test_accurate_leaves_a_clear_pair_to_its_reader(monkeypatch):
    model, read = load("accurate"), []
    tokenizer, network = model.backend.networks["stsb"]

    def counted(encodings):
        read.extend(encodings)
        return network(encodings)

    monkeypatch.setitem(model.backend.networks, "stsb", (tokenizer, counted))
    assert model.score([("How do I pay my bill?", "How can I pay my bill?")])[0] > 0.9
    assert not read
    model.score([("The app crashes at start", "Crash on launch after updating")])
    assert len(read) == 1
