"""Losses, soft labels, and config keys that would have no effect."""

import json

import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.models import load_archive

from allennlp_dgot._configs import config_directory
from allennlp_dgot.dataset_readers import MultiDomainReader, SentencePairsReader
from allennlp_dgot.errors import InputError
from allennlp_dgot.modules.heads import HeadOutput, Link
from allennlp_dgot.modules.heads.link import LogisticLink
from allennlp_dgot.training import CrossEntropyLoss, Loss
from allennlp_dgot.training._unused_keys import refuse_unused_keys

SHORT = {"trainer.num_epochs": 1, "dataset_reader.max_instances": 12}


@Loss.register("test_mean_label")
class MeanLabel(Loss):
    def forward(self, output, label, domains):
        return 0 * output.score.sum() + 10 + label.float().mean()


@Link.register("test_own_loss")
class LinkWithItsOwnLoss(LogisticLink):
    def loss(self, distance, label):
        return distance


def metrics_of(archive):
    return json.loads((archive.parent / "metrics.json").read_text())


@pytest.fixture
def soft(tmp_path):
    path = tmp_path / "soft.csv"
    path.write_text("text1,text2,label\na b,a b,0.75\na c,b d,0.25\nc,c,1\nd,e f,0.4\n")
    return path


def test_a_users_loss_gets_the_soft_labels_and_metrics_round_them(train, soft, tmp_path):
    overrides = {
        **SHORT,
        "model.loss": "test_mean_label",
        "dataset_reader.soft_labels": True,
        "train_data_path": str(soft),
        "validation_data_path": str(soft),
    }
    metrics = metrics_of(train("decatt_ot_heldout_C", tmp_path / "run", overrides))
    assert metrics["training_loss"] == pytest.approx(10.6)
    # The two pairs of equal texts are the two whose labels round to 1.
    assert metrics["validation_accuracy"] == metrics["validation_auroc"] == 1


def test_rank_within_domains_is_the_ranking_loss(train, tmp_path):
    settings = [{"model.rank_within_domains": True}, {"model.loss": "ranking"}, {}]
    key, named, default = (
        metrics_of(train("decatt_ot_heldout_C", tmp_path / str(n), SHORT | each))["training_loss"]
        for n, each in enumerate(settings)
    )
    assert key == named != default
    with pytest.raises(ConfigurationError, match="not both"):
        train("decatt_ot_heldout_C", tmp_path / "both", SHORT | settings[0] | settings[1])


def test_cross_entropy_is_least_at_the_soft_label():
    score = torch.tensor([0.3, 0.6], requires_grad=True)
    CrossEntropyLoss()(HeadOutput(score), torch.tensor([0.3, 0.9]), "aa").backward()
    assert score.grad[0] == pytest.approx(0, abs=1e-6) and score.grad[1] < -0.1


def test_a_soft_reader_picks_a_class_and_scans_for_predictions(soft):
    reader = MultiDomainReader(soft_labels=True, only_label=1)
    assert [each["label"].tensor.item() for each in reader.read(soft)] == [0.75, 1]
    assert [pair.text1 for pair in reader.scan(soft)] == ["a b", "a c", "c", "d"]
    assert reader.text_to_instance("a", "b", 0.5)["label"].tensor == 0.5


@pytest.mark.parametrize("label", ["1.5", "-1", "nan", "", "maybe"])
def test_a_bad_soft_label_names_its_line(label, tmp_path):
    (path := tmp_path / "bad.csv").write_text(f"text1,text2,p\na,b,0.5\nc,d,{label}\n")
    with pytest.raises(InputError, match="line 3: a soft label is a number from 0 to 1"):
        list(SentencePairsReader(soft_labels=True, columns={"label": "p"}).read(path))
    with pytest.raises(InputError, match="no column 'label'"):
        list(SentencePairsReader(soft_labels=True).read(path))


def check(name, folder, overrides=None):
    Params.from_file(config_directory() / name, overrides or {}).to_file(folder / "config.json")
    refuse_unused_keys(folder)


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("wmd", "model.loss", "ranking"),
        ("wmd", "model.precision", "bfloat16"),
        ("wmd", "model.regularizer", {"regexes": [["weight", "l2"]]}),
        ("ablations/decatt_ot_plus_untrained", "model.backbone.attend_feedforward.dropout", 0.2),
        ("minilm_ot_full_heldout_C", "model.backbone.adapter_rank", 4),
        ("gapx/roberta", "dataset_reader.max_tokens", 20),
        ("gapx/bert_ep", "model.loss", "ranking"),
        ("gapx/gapx", "model.regularizer", {"regexes": []}),
    ],
)
def test_a_key_without_effect_is_refused(name, key, value, tmp_path):
    with pytest.raises(ConfigurationError, match=f"{key} has no effect"):
        check(f"{name}.jsonnet", tmp_path, {key: value})


def test_target_labels_beside_a_fixed_constant_are_refused(tmp_path):
    with pytest.raises(ConfigurationError, match="trainer.target_labels has no effect"):
        check("gapx/variants/gapx_10_labels.jsonnet", tmp_path, {"model.constant": 3})


@pytest.mark.filterwarnings("ignore:model.rank_within_domains has no effect")
@pytest.mark.slow
def test_no_shipped_config_is_refused(tmp_path):
    for path in config_directory().rglob("*.jsonnet"):
        if path.stem[-2:] not in ("_N", "_T", "_Q"):
            check(path, tmp_path)


TERMS = {
    "model.head.terms": {"transport": {"type": "transport"}, "length": {"type": "length"}},
    "model.head.link": "logistic",
    "trainer": {"type": "fit_terms"},
    "dataset_reader.max_instances": 12,
}


@pytest.mark.parametrize(
    ("name", "overrides"),
    [
        ("wmd", {"model.loss": "ranking"}),
        ("wmd", {**TERMS, "model.rank_within_domains": True}),
        ("wmd", {**TERMS, "model.head.link": "test_own_loss"}),
        ("decatt_heldout_C", {"dataset_reader.raw_text": True, "dataset_reader.max_instances": 2}),
    ],
)
def test_training_stops_at_such_a_key(name, overrides, train, tmp_path):
    with pytest.raises(ConfigurationError, match="has no effect"):
        train(name, tmp_path, overrides)


def test_penalty_and_stiffness_are_one_setting(train, tmp_path):
    def weight(key, value):
        overrides = {**TERMS, "trainer": {"type": "fit_terms", key: value}}
        model = load_archive(train("wmd", tmp_path / f"{key}{value}", overrides)).model
        return model.head.terms["length"].log_weight.item()

    assert weight("penalty", 0.001) == weight("stiffness", 0.001) != weight("penalty", 10)
