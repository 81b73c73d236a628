"""`fast@4`, which tells the same from the same matter and from the alike."""

import numpy as np
import pytest

import allennlp_dgot
from allennlp_dgot.inference import export

SAME = ("How do I reset my password?", "What are the steps to reset my password?")
SAME_MATTER = ("Acme buys Birch", "Acme to pay $2bn for Birch")
ALIKE = ("How do I cancel my order?", "How do I change my order?")
IDENTICAL = ("zxq 17 %", "zxq 17 %")
PAIRS = [SAME, SAME_MATTER, ALIKE, IDENTICAL]


@pytest.fixture(scope="module")
def model():
    return allennlp_dgot.load("fast@4")


def scores(model, pairs=PAIRS):
    return np.array([[each["score"], each["strict_score"]] for each in model.predict(pairs)])


def test_the_name_keeps_its_weights(model):
    assert model.fingerprint.startswith("04f818742c5d")


def test_the_two_scores_tell_three_grades_apart(model):
    found = scores(model)
    assert (found[:3] >= 0.5).tolist() == [[True, True], [True, False], [False, False]]
    assert (found[:3, 1] < found[:3, 0]).all() and found[3].tolist() == [1, 1]
    assert scores(model, [pair[::-1] for pair in PAIRS]) == pytest.approx(found, abs=1e-5)


@pytest.mark.parametrize(
    "pair",
    [
        ALIKE,
        ("Book a table for two", "Reserve a table for six"),
        ("Where is parcel 883412?", "Parcel 883421 has not come yet, where is it?"),
        ("Show rows where x > 5", "Show rows where x < 5"),
    ],
)
@pytest.mark.parametrize(
    "frame",
    [
        "{}",
        "Hello, I have been a customer of yours for many years. {} Thank you for all your help.",
        "hello there, I have been a customer of yours for many years and {} thanks for the help",
    ],
)
def test_shared_openings_and_endings_do_not_hide_a_difference(model, pair, frame):
    [[score, strict_score]] = scores(model, [tuple(map(frame.format, pair))])
    assert score < 0.5 and strict_score < 0.1


def test_an_export_holds_the_whole_network_and_both_scores(model, tmp_path):
    export("fast@4", tmp_path / "folder")
    assert (tmp_path / "folder/reader/network.onnx").exists()
    assert scores(allennlp_dgot.load(tmp_path / "folder")) == pytest.approx(scores(model))


def test_its_archive_has_both_scores(model, tmp_path):
    export("fast@4", tmp_path / "model.tar.gz")
    archive = allennlp_dgot.load(tmp_path / "model.tar.gz")
    assert scores(archive) == pytest.approx(scores(model), abs=1e-4)
