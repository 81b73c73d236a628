"""The three heads on a pretrained encoder, with tiny random networks in its place."""

import json
import shutil
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import torch
from allennlp.training import GradientDescentTrainer
from huggingface_hub.errors import LocalEntryNotFoundError

import allennlp_dgot
from allennlp_dgot._configs import config_directory
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments import Benchmark, load_records
from allennlp_dgot.experiments._budget import SHARED_BUDGET
from allennlp_dgot.experiments._model_configs import load_config
from allennlp_dgot.experiments._records import predictions_path, read_predictions
from allennlp_dgot.inference import export
from allennlp_dgot.inputs import DOMAIN_LETTERS, read_pairs
from allennlp_dgot.modules._pretrained import pools_by_first_subword
from allennlp_dgot.modules.backbones import TransformerBackbone
from allennlp_dgot.modules.heads import CosineHead
from benchmarks.encoders import HEADS

pytestmark = pytest.mark.usefixtures("tiny_models")

TEXTS = ["Is the shop open today?", "Has it opened?"]


@pytest.mark.parametrize("name", HEADS)
def test_a_head_trains_and_ignores_the_order_of_the_texts(name, train, sample_data, tmp_path):
    scorer = allennlp_dgot.load(train(f"{name}_heldout_C", tmp_path, {}))
    pairs = [(p.text1, p.text2) for p in read_pairs(sample_data / "parade/test.jsonl")]
    scores = scorer.score(pairs)
    assert len(set(scores)) == len(pairs)
    assert [scorer.score([pair[::-1]])[0] for pair in pairs] == pytest.approx(scores, abs=1e-4)


def test_the_cosine_head_is_exported(train, tmp_path):
    archive = train("minilm_cosine_heldout_C", tmp_path / "run", {})
    export(archive, tmp_path / "folder")
    pairs = [TEXTS, ("a", "Is it far from here to the shop?")]
    ours, exported = (allennlp_dgot.load(m).predict(pairs) for m in (archive, tmp_path / "folder"))
    assert [p["score"] for p in exported] == pytest.approx([p["score"] for p in ours], abs=1e-3)
    assert exported[0].keys() == ours[0].keys()


def test_the_heads_share_all_but_the_model_and_its_learning_rate():
    def shared(name):
        config = load_config(name, "parade", ["qqp"])
        del config["trainer"]["optimizer"]["lr"], config["trainer"]["callbacks"]
        backbone = config.pop("model")["backbone"]
        return config, [backbone[key] for key in ("model_name", "tuning", "dropout")]

    first, *others = map(shared, HEADS)
    assert others == [first, first]


def test_every_config_on_an_encoder_can_be_read():
    for path in (config_directory() / "encoders").rglob("*.jsonnet"):
        encoder = load_config(path.stem, "parade", ["qqp"])["model"]["backbone"]["model_name"]
        assert path.stem.partition("_")[0] in encoder.lower()


def test_the_cosine_head_scales_its_distance_with_length():
    first, second = TransformerBackbone("all-MiniLM-L6-v2")(TEXTS[:1], TEXTS[1:])
    cosine = torch.cosine_similarity(first.summary, second.summary).item()
    distance = CosineHead(length_exponent=0.5)(first, second).details["distance"]
    assert distance.item() == pytest.approx((1 - cosine) * ((6 + 4) / 2) ** 0.5)


def test_published_pooling_follows_the_encoders_settings(tiny_models, tmp_path):
    def summary(pooling):
        return TransformerBackbone(str(folder), pooling=pooling).encode(TEXTS).summary

    folder = shutil.copytree(tiny_models / "all-MiniLM-L6-v2", tmp_path / "encoder")
    assert torch.equal(summary("published"), summary("mean"))
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    assert torch.equal(summary("published"), summary("first"))
    assert not torch.allclose(summary("first"), summary("mean"))


@pytest.mark.parametrize("status", [404, None])
def test_missing_pooling_settings_are_told_from_a_missing_connection(status, monkeypatch):
    def download(*args, **options):
        cause = OSError()
        cause.response = SimpleNamespace(status_code=status)
        raise LocalEntryNotFoundError("not found") from cause

    monkeypatch.delenv("DGOT_ENCODERS")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    with nullcontext() if status else pytest.raises(InputError, match="cannot be fetched"):
        assert not pools_by_first_subword("someone/encoder")


def test_a_backbone_can_train_without_dropout_and_in_bfloat16():
    def states(**keys):
        return TransformerBackbone("roberta-base", tuning="layers", **keys).train().encode(TEXTS)

    exact = TransformerBackbone("roberta-base").encode(TEXTS).vectors
    assert torch.allclose(states(dropout=False).vectors, exact, atol=1e-5)
    assert not torch.allclose(states().vectors, exact, atol=0.2)
    assert 1e-4 < (states(dropout=False, bfloat16=True).vectors - exact).abs().max() < 0.2


def test_the_link_is_fitted_before_the_first_step(train, tmp_path, monkeypatch):
    train_epoch, errors = GradientDescentTrainer._train_epoch, []

    def note(trainer, epoch):
        with torch.no_grad():
            for batch in trainer.data_loader:
                scores = trainer.model(**{**batch, "label": None})["score"]
                errors.extend((scores - batch["label"]).tolist())
        return train_epoch(trainer, epoch)

    monkeypatch.setattr(GradientDescentTrainer, "_train_epoch", note)
    train("minilm_cosine_heldout_C", tmp_path, {})
    # The errors of a fitted logistic curve sum to 0.
    assert sum(errors) / len(errors) == pytest.approx(0, abs=1e-3)


def test_under_the_cpu_budget_more_domains_are_not_more_pairs():
    for sources in (3, 16):
        config = SHARED_BUDGET.limited(load_config("minilm", "", list(map(str, range(sources)))))
        assert config["dataset_reader"]["pairs_per_file"] * sources == 2400


def test_the_cpu_budget_scores_all_of_the_held_out_domain(sample_data, tmp_path, monkeypatch):
    monkeypatch.setattr(type(SHARED_BUDGET), "source_pairs", lambda *_: 6)
    grid = Benchmark(["minilm_ot"], tmp_path, data=sample_data, heldout=["C"], budget="cpu")
    assert grid.run() == []
    [record] = load_records(tmp_path)
    domains = [row["domain"] for row in read_predictions(predictions_path(record.path(tmp_path)))]
    assert [domains.count(name) for name in DOMAIN_LETTERS.values()] == [6, 6, 6, 14]
    trained = tmp_path / "work/training" / record.training["folder"] / "config.json"
    assert json.loads(trained.read_text())["dataset_reader"]["pairs_per_file"] == 800
