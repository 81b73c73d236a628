"""How the ready models are made, on the sample and on tiny networks."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch

import allennlp_dgot
from allennlp_dgot.corpora.vectors import VectorTable
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference.runtime import Judging
from allennlp_dgot.inputs import Pair, read_pairs, write_pairs
from allennlp_dgot.modules.heads import HeadOutput
from allennlp_dgot.training import DistillationLoss
from recipes._data import write_labelled
from recipes._package import write_ready
from recipes._pairs import training_pairs
from recipes._rewrites import framed_pair, rewritten
from recipes._teacher import labelled_by, teacher_logits


@pytest.fixture(scope="module")
def pool(sample_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pool")
    write_pairs(folder / "questions.jsonl", read_pairs(sample_data / "qqp/train.jsonl"))
    write_pairs(folder / "match_songs.jsonl", read_pairs(sample_data / "mrpc/train.jsonl"))
    write_pairs(folder / "graded_neighbours.jsonl", read_pairs(sample_data / "mrpc/train.jsonl"))
    texts = (pair.text1 for pair in read_pairs(sample_data / "pit2015/train.jsonl"))
    (folder / "texts_a.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in texts))
    return folder


def test_pairs_are_distinct_repeatable_and_spare_the_held_out_sources(pool, sample_data, tmp_path):
    vectors = VectorTable.load(sample_data / "vectors.npz")
    pairs = training_pairs(pool, vectors, 100)
    assert pairs == training_pairs(pool, vectors, 100)
    assert len({frozenset((pair.text1, pair.text2)) for pair in pairs}) == len(pairs) > 90
    assert {pair.domain for pair in pairs} == {"given", "mined", "rewritten", "framed"}
    write_labelled(pool, tmp_path)
    held_out = list(read_pairs(tmp_path / "held_out.jsonl"))
    assert {pair.domain for pair in held_out} == {"match_songs", "everyday"}
    taught = {text for pair in pairs for text in (pair.text1, pair.text2)}
    assert taught.isdisjoint(pair.text1 for pair in held_out)


def test_rules_change_a_text_and_fill_every_slot():
    text = "Enable the alarm at 7 in the morning"
    results = {rewritten(text, {"alarm": ["siren"]}, Random(seed)) for seed in range(300)}
    assert results >= {
        "Disable the alarm at 7 in the morning",
        "Enable the siren at 7 in the morning",
        "Enable the alarm at seven in the morning",
    }
    assert not any("{" in "".join(framed_pair(Random(seed))) for seed in range(500))


def test_the_teacher_reads_a_pair_once_and_keeps_no_text(tmp_path, monkeypatch):
    pairs = [Pair("1", "Turn it on", "Turn it off", None, ""), Pair("2", "Hi", "Hello", None, "")]
    model = allennlp_dgot.load("fast@2")
    labels = [pair.label for pair in labelled_by(model.backend, pairs, tmp_path)]
    assert labels == pytest.approx(model.score(pairs), abs=2e-3)
    with np.load(tmp_path / "reader.npz") as store:
        assert {array.dtype.kind for key, array in store.items() if key != "judge"} == {*"iuf"}

    monkeypatch.setattr(Judging, "logits", None)
    swapped = [replace(pair, text1=pair.text2, text2=pair.text1) for pair in pairs]
    again = labelled_by(model.backend, swapped, tmp_path)
    assert [pair.label for pair in again] == pytest.approx(labels, abs=1e-5)
    with pytest.raises(InputError, match="another judge"):
        teacher_logits("allennlp_dgot/reader", Judging(both_ways=True), pairs, tmp_path)


def test_distillation_is_cross_entropy_at_a_temperature():
    score, label = torch.tensor([0.9]), torch.tensor([0.2])
    # At temperature 2, odds of 9 and 1/4 become 3 and 1/2.
    expected = -(np.log(3 / 4) / 3 + 2 * np.log(1 / 4) / 3)
    assert DistillationLoss()(HeadOutput(score), label, [""]).item() == pytest.approx(expected)


def test_a_fitted_model_is_packaged_with_its_scores(train, fast, sample_data, tmp_path):
    pairs = list(read_pairs(sample_data / "qqp/train.jsonl"))
    write_pairs(tmp_path / "data/ready/weighed.jsonl", pairs)
    fitted = allennlp_dgot.load(train("ready/fast_3", tmp_path / "fit", {}, data=tmp_path / "data"))
    write_ready(fitted.backend, "fast", tmp_path, english=True)
    packaged = allennlp_dgot.load(tmp_path / "fast")
    assert packaged.score(pairs) == pytest.approx(fitted.score(pairs), abs=1e-5)
    assert packaged.fingerprint != fast.fingerprint
