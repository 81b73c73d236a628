import json

import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader
from allennlp.models import load_archive
from allennlp.predictors import Predictor
from allennlp.training import GradientDescentTrainer, Trainer

from allennlp_dgot.inputs import read_pairs
from allennlp_dgot.statistics import fit_threshold

CONFIG = "decatt_ot_heldout_C"


def metrics_of(archive):
    return json.loads((archive.parent / "metrics.json").read_text())


def best_threshold(archive, files):
    """Worked out again from the archive's own scores."""
    pairs = [pair for path in files for pair in read_pairs(path)]
    predictions = Predictor.from_archive(load_archive(archive)).predict_rows(pairs)
    return fit_threshold([p["score"] for p in predictions], [pair.label for pair in pairs])


@pytest.fixture
def validation(sample_data):
    return [sample_data / name / "validation.jsonl" for name in ("mrpc", "pit2015", "qqp")]


@pytest.mark.parametrize("averaging", [None, {"type": "exponential", "decay": 0.9}])
def test_the_threshold_is_that_of_the_saved_weights(train, validation, tmp_path, averaging):
    overrides = {
        "trainer.num_epochs": 3,
        "trainer.moving_average": averaging,
        "test_data_path": "data/parade/test.jsonl",
        "evaluate_on_test": True,
    }
    archive = train(CONFIG, tmp_path, overrides)
    threshold = load_archive(archive).model.threshold
    assert threshold == pytest.approx(best_threshold(archive, validation), abs=1e-5)
    assert metrics_of(archive)["test_threshold"] == threshold


def test_recover_keeps_the_threshold(train, validation, tmp_path, monkeypatch):
    train_epoch = GradientDescentTrainer._train_epoch

    def crash(trainer, epoch):
        if epoch == 1:
            raise MemoryError
        return train_epoch(trainer, epoch)

    # Nothing is learned, so the best epoch stays the one before the crash.
    overrides = {"trainer.num_epochs": 3, "trainer.optimizer.lr": 0}
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(GradientDescentTrainer, "_train_epoch", crash)
        train(CONFIG, tmp_path, overrides)
    before = json.loads((tmp_path / "metrics_epoch_0.json").read_text())["validation_threshold"]
    archive = train(CONFIG, tmp_path, overrides, "--recover")
    assert (metrics_of(archive)["epoch"], metrics_of(archive)["best_epoch"]) == (2, 0)
    assert load_archive(archive).model.threshold == before
    assert before == pytest.approx(best_threshold(archive, validation), abs=1e-5)


@pytest.mark.slow
def test_two_workers_agree_with_an_odd_count_and_a_domain_on_one_only(train, validation, tmp_path):
    lines = [path.read_text().splitlines(keepends=True) for path in validation]
    files = [tmp_path / "many.jsonl", tmp_path / "one.jsonl"]
    files[0].write_text("".join(lines[0][:6] + lines[1][:6]))
    files[1].write_text(lines[2][0])
    overrides = {
        "distributed": {"cuda_devices": [-1, -1]},
        "train_data_path": list(map(str, files)),
        "validation_data_path": list(map(str, files)),
        "data_loader.batch_sampler.batch_size": 3,
        "trainer.num_epochs": 2,
    }
    archive = train(CONFIG, tmp_path / "run", overrides)
    metrics = metrics_of(archive)
    assert "best_validation_qqp_accuracy" in metrics
    assert metrics["best_validation_threshold"] == load_archive(archive).model.threshold
    assert metrics["best_validation_threshold"] == pytest.approx(
        best_threshold(archive, files), abs=1e-5
    )


def test_a_missing_callback_is_noticed(train, tmp_path):
    with pytest.warns(UserWarning, match="fit_threshold"):
        train(CONFIG, tmp_path, {"trainer.num_epochs": 1, "trainer.callbacks": []})


@pytest.mark.parametrize("name", ["decatt", "decatt_ot", "bimpm_ot"])
def test_bfloat16_trains_close_to_float32(name, train, tmp_path):
    products = set()

    def note(module, inputs, output):
        if isinstance(module, torch.nn.Linear):
            products.add((module.training, output.dtype))

    def loss(precision):
        overrides = {
            "trainer.num_epochs": 1,
            "dataset_reader.max_instances": 12,
            "model.precision": precision,
        }
        return metrics_of(train(f"{name}_heldout_C", tmp_path / precision, overrides))[
            "validation_loss"
        ]

    with torch.nn.modules.module.register_module_forward_hook(note):
        lowered = loss("bfloat16")
    assert products == {(True, torch.bfloat16), (False, torch.float32)}
    assert lowered == pytest.approx(loss("float32"), rel=0.1)


def test_recover_under_the_cosine_scheduler(train, tmp_path):
    scheduler = {"type": "cosine", "t_initial": 4}
    overrides = {"trainer.num_epochs": 2, "trainer.learning_rate_scheduler": scheduler}
    overrides["dataset_reader.max_instances"] = 12
    train(CONFIG, tmp_path, overrides).unlink()
    assert train(CONFIG, tmp_path, overrides, "--recover").exists()


def test_a_gpu_is_not_taken_unasked(train, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    # AllenNLP would ask a GPU that it counts for its peak memory.
    monkeypatch.setattr("allennlp.common.util.peak_gpu_memory", dict)
    monkeypatch.setattr(torch.nn.Module, "cuda", None)
    archive = train(CONFIG, tmp_path, {"trainer.num_epochs": 1, "dataset_reader.max_instances": 6})
    assert metrics_of(archive)["epoch"] == 0


@pytest.mark.parametrize("name", ["threshold_only", "fit_terms", "gapx"])
def test_a_fitting_trainer_says_that_it_cannot_be_distributed(name, allennlp):
    with pytest.raises(ConfigurationError, match="fits in one process"):
        Trainer.from_params(Params({"type": name, "distributed": True, "world_size": 2}))


def test_each_file_of_a_list_is_a_domain(tmp_path, allennlp):
    names = ["faq_train.csv", "bugs/train.csv", "a/chat.csv", "b/chat.csv"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("text1,text2,label\na,b,1\n")
    (tmp_path / "stated.csv").write_text("text1,text2,label,domain\na,b,1,legal\n")
    reader = DatasetReader.by_name("multi_domain")(raw_text=True)
    instances = reader.read([str(tmp_path / name) for name in [*names, "stated.csv"]])
    domains = [instance["metadata"]["domain"] for instance in instances]
    assert domains == ["faq", "bugs", "chat_1", "chat_2", "legal"]
