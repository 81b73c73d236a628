import json
from itertools import combinations

import numpy as np
import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError

from allennlp_dgot.modules.heads import HeadOutput
from allennlp_dgot.training import Loss

DOMAINS = np.array(list("abcabcaabbd"))


def build(**config):
    return Loss.from_params(Params(config))


def batch(seed=0):
    generator = torch.Generator().manual_seed(seed)
    logits, features = torch.randn(11, generator=generator), torch.randn(11, 3, generator=generator)
    label = (torch.rand(11, generator=generator) < 0.5).long()
    score = logits.requires_grad_().sigmoid()
    details = {"features": features.requires_grad_(), "z": logits}
    return HeadOutput(score, (score - label).square(), details), label


def risks(output):
    return np.array([output.loss[domain == DOMAINS].mean().item() for domain in "abcd"])


def test_group_dro_is_the_exponentiated_gradient_update():
    loss, q = build(type="group_dro", step_size=2.0), np.full(4, 0.25)
    for seed in range(3):
        output, label = batch(seed)
        q *= np.exp(2 * risks(output))
        q /= q.sum()
        value = loss(output, label, DOMAINS)
        assert value.item() == pytest.approx(q @ risks(output), rel=1e-5)
    # q is a constant to the gradient.
    shares = [q["abcd".index(domain)] / (domain == DOMAINS).sum() for domain in DOMAINS]
    assert torch.autograd.grad(value, output.loss)[0].tolist() == pytest.approx(shares, rel=1e-5)

    resumed = build(type="group_dro", step_size=2.0)
    resumed.load_state_dict(loss.state_dict())
    risk = output.loss.mean().item()
    q[2] *= np.exp(2 * risk)
    assert resumed(output, label, "c" * 11).item() == pytest.approx(q[2] / q.sum() * risk, rel=1e-5)


def test_coral_compares_means_and_covariances():
    output, label = batch()
    samples = [output.details["features"].detach().numpy()[domain == DOMAINS] for domain in "abc"]
    gaps = [
        np.mean((x.mean(0) - y.mean(0)) ** 2) + np.mean((np.cov(x.T) - np.cov(y.T)) ** 2)
        for x, y in combinations(samples, 2)
    ]
    value = build(type="coral", weight=3.0)(output, label, DOMAINS)
    assert value.item() == pytest.approx(risks(output).mean() + 3 * np.mean(gaps), rel=1e-5)
    assert torch.autograd.grad(value, output.details["features"])[0][:-1].all()


def test_irm_penalises_the_slope_of_a_scale_on_the_logits():
    output, label = batch()
    scale = torch.ones(11, requires_grad=True)
    entropy = torch.nn.functional.binary_cross_entropy_with_logits(
        scale * output.details["z"], label.float(), reduction="sum"
    )
    slopes = torch.autograd.grad(entropy, scale)[0].numpy()
    penalty = np.mean(
        [np.mean([x * y for x, y in combinations(slopes[d == DOMAINS], 2)]) for d in "abc"]
    )
    loss, risk = build(type="irm", weight=50.0, warmup_steps=2), risks(output).mean()
    values = [loss(output, label, DOMAINS).item() for _ in range(3)]
    assert values == pytest.approx([risk + penalty] * 2 + [risk / 50 + penalty], rel=1e-4)


@pytest.mark.parametrize("name", ["group_dro", "coral", "irm"])
def test_one_domain_alone_gives_the_heads_loss_and_a_warning(name):
    loss, (output, label) = build(type=name), batch()
    single = HeadOutput(output.score[:1], output.loss[:1], output.details)
    with pytest.warns(UserWarning, match="No batch has held two domains"):
        values = [loss(single, label[:1], ["a"]).item() for _ in range(20)]
    assert values == pytest.approx([output.loss[0].item()] * 20)


def test_settings_out_of_range_are_named():
    with pytest.raises(ConfigurationError, match="weight must be 0 or more"):
        build(type="coral", weight=-1.0)
    with pytest.raises(ConfigurationError, match="raise max_domains"):
        build(type="group_dro", max_domains=3)(*batch(), DOMAINS)


@pytest.mark.parametrize("name", ["gapx/bert", "minilm_ot_frozen_heldout_C"])
def test_coral_finds_features_in_a_transformer(name, train, tiny_models, sample_data, tmp_path):
    files = [str(sample_data / domain / "train.jsonl") for domain in ("qqp", "mrpc")]
    overrides = {
        **dict.fromkeys(("train_data_path", "validation_data_path"), files),
        "trainer.num_epochs": 1,
        "dataset_reader.max_instances": 12,
        "model.loss": {"type": "coral", "weight": 1e6},
    }
    train(name, tmp_path / "run", overrides)
    metrics = json.loads((tmp_path / "run/metrics.json").read_text())
    assert metrics["training_loss"] > 100 > metrics["validation_loss"]
