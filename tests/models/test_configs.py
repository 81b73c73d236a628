"""The shipped configs on word vectors, through `allennlp train` and `allennlp evaluate`."""

import json
from collections import ChainMap, Counter
from pathlib import Path

import pytest
import torch
from allennlp.common import Params
from allennlp.data import Batch
from allennlp.models import load_archive
from allennlp.nn.util import move_to_device
from allennlp.predictors import Predictor

from allennlp_dgot._configs import config_directory
from allennlp_dgot.experiments import load_records
from allennlp_dgot.inputs import DOMAIN_LETTERS, read_pairs
from benchmarks._studies import SETTINGS

PAPER_MODELS = ["decatt", "decatt_ot", "bimpm", "bimpm_ot"]
# Each model once: the folds of a model differ only in their files.
OTHER_CONFIGS = [
    str(path.relative_to(config_directory()).with_suffix(""))
    for path in sorted(config_directory().rglob("*.jsonnet"))
    if path.stem.partition("_heldout_")[0] not in PAPER_MODELS
    and path.stem.partition("_heldout_")[2] in ("", "C")
    and path.relative_to(config_directory()).parts[0] not in ("gapx", "ready", "settings", "tasks")
    and not path.stem.startswith(("fast", "accurate", "minilm", "granite"))
]
CONFIGS = [f"{name}_heldout_{fold}" for name in PAPER_MODELS for fold in "NTQC"] + OTHER_CONFIGS
# Other configs hold every part of these.
REPEATS = (
    *("_N", "_T", "_Q", "_erm", "_erm_ot", "_group_dro", "_irm"),
    *("_joined", "_split", "_static_untrained"),
)


def number_of(device):
    return -1 if device.type == "cpu" else 0


@pytest.fixture(scope="module")
def trained(train, tmp_path_factory):
    archives = {}

    def get(name, device=-1):
        if (name, device) not in archives:
            overrides = {"dataset_reader.max_instances": 12, "trainer.cuda_device": device}
            if "num_epochs" in Params.from_file(config_directory() / f"{name}.jsonnet")["trainer"]:
                overrides["trainer.num_epochs"] = 1
            archives[name, device] = train(name, tmp_path_factory.mktemp("run"), overrides)
        return archives[name, device]

    return get


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * name.endswith(REPEATS)) for name in CONFIGS],
)
def test_a_config_trains_on_three_domains_and_evaluates_on_the_fourth(
    name, trained, allennlp, sample_data, device
):
    heldout = DOMAIN_LETTERS[name.partition("_heldout_")[2] or "C"]
    archive = trained(name, number_of(device))
    training = json.loads((archive.parent / "metrics.json").read_text())
    validated = {d for d in DOMAIN_LETTERS.values() if f"best_validation_{d}_accuracy" in training}
    assert validated == set(DOMAIN_LETTERS.values()) - {heldout}
    assert heldout not in (archive.parent / "config.json").read_text()

    flags = "--batch-size", 5, "--cuda-device", number_of(device)
    metrics = allennlp("evaluate", archive, sample_data / heldout / "test.jsonl", *flags)
    assert metrics["threshold"] == training["best_validation_threshold"] != 0.5
    for metric in ("accuracy", "f1", "macro_f1", "auroc"):
        assert 0 <= metrics[metric] == metrics[f"{heldout}_{metric}"] <= 1


@pytest.mark.parametrize(
    "name",
    [f"{name}_heldout_C" for name in (*PAPER_MODELS, "decatt_ot_plus", "bimpm_ot_plus")]
    + ["wmd", "wrd", "ablations/bimpm_ot_encoder", "ablations/bimpm_ot_aggregator"],
)
def test_a_score_depends_on_its_two_texts_alone(name, trained, sample_data, device):
    predictor = Predictor.from_archive(load_archive(trained(name), number_of(device)))
    assert predictor.cuda_device == number_of(device)
    texts = [(p.text1, p.text2) for p in read_pairs(sample_data / "parade/test.jsonl")][:4]
    texts += [("NaN", "null"), ("n/a", "?"), ("🙂", "a"), ("a", "word " * 60)]

    def scores(pairs):
        records = [{"text1": first, "text2": second} for first, second in pairs]
        return [prediction["score"] for prediction in predictor.predict_batch_json(records)]

    together = scores(texts)
    assert len(set(together)) > len(texts) / 2
    assert all(0 <= score <= 1 for score in together)
    assert [scores([pair])[0] for pair in texts] == pytest.approx(together, abs=1e-5)
    assert scores((f" \t{a}", f"{b}\n") for a, b in texts) == pytest.approx(together, abs=1e-5)
    if "_ot" in name:
        assert scores((b, a) for a, b in texts) == pytest.approx(together, abs=1e-3)


@pytest.mark.filterwarnings("ignore:The threshold is not being fitted")
@pytest.mark.parametrize("name", [name for name in CONFIGS if not name.endswith(REPEATS)])
def test_every_parameter_has_a_gradient(name, trained, sample_data, device):
    """Distributed training fails on one that has none."""
    archive = load_archive(trained(name), number_of(device))
    batch = Batch(list(archive.dataset_reader.read(sample_data / "qqp/test.jsonl"))[:4])
    batch.index_instances(archive.model.vocab)
    parameters = dict(archive.model.named_parameters())
    assert bool(parameters) == (name not in ("wmd", "wrd"))
    if parameters:
        archive.model.train()(**move_to_device(batch.as_tensor_dict(), device))["loss"].backward()
    assert [key for key, value in parameters.items() if value.grad is None] == []


def leaves(name):
    return Params.from_file(config_directory() / f"{name}.jsonnet").as_flat_dict()


@pytest.mark.parametrize("head", ["", "_ot"])
def test_the_single_settings_lead_from_the_tuned_config_to_the_papers(head):
    tuned, paper = leaves(f"decatt{head}_heldout_C"), leaves(f"decatt{head}_paper_heldout_C")

    def changes(config):
        keys = config.keys() | tuned.keys()
        return {key: config.get(key) for key in keys if config.get(key) != tuned.get(key)}

    moved = {name: changes(leaves(f"settings/decatt_{name}{head}")) for name in SETTINGS}
    assert moved.pop("dropout_xavier") == moved["dropout"] | moved["xavier"]
    steps = list(moved.values())
    stopping = {"num_epochs": 140, "patience": 20, "validation_metric": "+f1"}
    steps.append({f"trainer.{key}": value for key, value in stopping.items()})
    assert all(steps)
    assert sum(map(len, steps)) == len(changes(paper))
    assert dict(ChainMap(*steps)) == changes(paper)


def test_a_model_without_parameters_predicts_where_its_buffers_are(trained):
    class OnSecondGpu(torch.Tensor):
        is_cuda, get_device = True, lambda self: 1

    model = load_archive(trained("wmd")).model
    model._metrics.threshold = model._metrics.threshold.as_subclass(OnSecondGpu)
    assert not list(model.parameters()) and model._get_prediction_device() == 1


@pytest.mark.parametrize("backbone", ["decatt", "bimpm"])
def test_a_baseline_differs_from_dg_ot_in_its_head_alone(backbone):
    baseline, transport = (
        Params.from_file(config_directory() / f"{name}_heldout_C.jsonnet").as_dict()
        for name in (backbone, f"{backbone}_ot")
    )
    # `joined` keeps every layer, and only shows the head more of their states.
    tap = {"tap": "joined"} if backbone == "bimpm" else {}
    assert baseline.pop("model")["backbone"] | tap == transport.pop("model")["backbone"]
    assert baseline == transport


@pytest.mark.parametrize("fold", DOMAIN_LETTERS)
def test_bimpm_ot_has_the_tap_that_did_best_on_validation(fold):
    accuracy = Counter()
    for record in load_records(Path(__file__).parents[2] / "results/taps"):
        accuracy[record.model] += record.result(True)["accuracy"]
    shipped, best = (
        Params.from_file(config_directory() / f"{name}.jsonnet")["model"].as_dict(quiet=True)
        for name in (f"bimpm_ot_heldout_{fold}", f"ablations/{max(accuracy, key=accuracy.get)}")
    )
    assert shipped == best
