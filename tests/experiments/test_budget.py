import pytest
import torch

from allennlp_dgot.experiments._budget import BUDGETS
from allennlp_dgot.experiments._model_configs import load_config
from allennlp_dgot.gapx import part_config


@pytest.fixture(scope="module")
def parts():
    config = load_config("gapx", "", ["paws"])
    return {name: part_config(config, name) for name in config["model"]["parts"]}


@pytest.fixture
def precision(monkeypatch):
    def chosen(config, budget="cpu", device=-1, has_bfloat16=True):
        monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: has_bfloat16)
        return BUDGETS[budget].on_device(config, device)["model"].get("precision", "float32")

    return chosen


def test_the_cpu_budget_lowers_the_precision_of_the_generators_only(parts, precision):
    assert {name: precision(config) for name, config in parts.items()} == {
        "positive": "bfloat16",
        "negative": "bfloat16",
        "distribution": "bfloat16",
        "discriminator": "float32",
    }
    assert precision(load_config("bert_ep", "", ["paws"])) == "float32"


@pytest.mark.parametrize("elsewhere", [{"budget": "paper"}, {"device": 0}, {"has_bfloat16": False}])
def test_a_generator_stays_in_float32_elsewhere(parts, precision, elsewhere):
    assert precision(parts["positive"], **elsewhere) == "float32"


@pytest.mark.parametrize(("part", "own"), [("positive", "float32"), ("discriminator", "bfloat16")])
def test_a_config_keeps_its_own_precision(parts, precision, part, own):
    config = {**parts[part], "model": {**parts[part]["model"], "precision": own}}
    assert precision(config) == own
