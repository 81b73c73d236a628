import copy
import json
from pathlib import Path

import _jsonnet
import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp_models import pair_classification  # noqa: F401 (registers the stock model)
from torch.testing import assert_close

from allennlp_dgot.modules.backbones import Backbone, BiMpmBackbone, bimpm

LIBRARY = Path(__file__).parents[3] / "training_config" / "lib" / "bimpm.libsonnet"
MATCHERS = ["word", "forward1", "backward1", "forward2", "backward2"]
LENGTHS = [7, 1, 19, 4, 1], [9, 6, 3, 4, 1]


def vocabulary():
    vocab = Vocabulary()
    vocab.add_tokens_to_namespace(list("abcdefghij"), "token_characters")
    return vocab


@pytest.fixture
def config():
    embedder = "{type: 'embedding', num_embeddings: 40, embedding_dim: 300}"
    program = f"(import {json.dumps(str(LIBRARY))})({embedder}, 300)"
    return json.loads(_jsonnet.evaluate_snippet("config", program))


def build(config):
    torch.manual_seed(0)
    backbone = Backbone.from_params(Params(copy.deepcopy(config["backbone"])), vocab=vocabulary())
    assert isinstance(backbone, BiMpmBackbone)
    for name, parameter in backbone.named_parameters():
        if "bias" in name:
            torch.nn.init.normal_(parameter, std=0.1)
    return backbone.eval()


def build_with_stock(config):
    backbone = build(config)
    settings = {**config["backbone"], "classifier_feedforward": config["classifier"]}
    stock = Model.from_params(Params(copy.deepcopy(settings)), vocab=vocabulary()).eval()
    missing, unexpected = stock.load_state_dict(backbone.state_dict(), strict=False)
    assert not unexpected and all(key.startswith("classifier_feedforward") for key in missing)
    return backbone, stock


def texts(lengths, seed):
    """Words from a list of 40, so some repeat. Word 0 is padding."""
    generator = torch.Generator().manual_seed(0)
    spellings = torch.randint(1, 12, (40, 6), generator=generator)
    spellings *= torch.arange(6) <= torch.randint(6, (40, 1), generator=generator)
    spellings[0] = 0
    words = torch.randint(
        1, 40, (len(lengths), max(lengths)), generator=generator.manual_seed(seed)
    )
    words *= torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    return {"tokens": {"tokens": words}, "token_characters": {"token_characters": spellings[words]}}


def pairs(lengths=LENGTHS):
    return texts(lengths[0], 1), texts(lengths[1], 2)


def assert_same_as_stock(backbone, stock):
    label = torch.tensor([0, 1, 1, 0, 1])
    expected = stock(*pairs(), label)
    expected["loss"].backward()
    first, second = backbone(*pairs())
    logits = stock.classifier_feedforward(torch.cat([first.summary, second.summary], dim=1))
    torch.nn.functional.cross_entropy(logits, label).backward()
    assert_close(logits, expected["logits"], atol=1e-6, rtol=1e-5)
    stock_parameters = dict(stock.named_parameters())
    for name, parameter in backbone.named_parameters():
        grad = stock_parameters[name].grad
        assert grad.norm() > 0 and (parameter.grad - grad).norm() < 1e-4 * grad.norm(), name


def test_logits_and_gradients_are_the_stock_models(config):
    backbone, stock = build_with_stock(config)
    assert (backbone.get_word_dim(), backbone.aggregator.get_input_dim()) == (400, 264)
    assert_same_as_stock(backbone, stock)


def test_the_path_for_other_devices_gives_them_too(config):
    # Like a GPU, float64 has no kernels.
    assert_same_as_stock(*(model.double() for model in build_with_stock(config)))


def test_a_batch_that_goes_in_pieces_gives_them_too(config, monkeypatch):
    monkeypatch.setattr(bimpm, "_TOKENS_AT_ONCE", 20)
    assert_same_as_stock(*build_with_stock(config))


def test_every_option_of_the_stock_parts_is_honoured(config):
    parts = config["backbone"]
    parts["matcher_word"].update(num_perspectives=20, with_attentive_match=False)
    parts["matcher_forward1"].update(share_weights_between_directions=False)
    parts["matcher_backward1"].update(with_maxpool_match=False)
    parts["matcher_forward2"].update(with_max_attentive_match=False)
    parts["encoder1"].update(type="gru")
    parts["encoder2"] = {"type": "pass_through", "input_dim": 400}
    parts["aggregator"].update(input_size=252, hidden_size=200, bidirectional=False)
    assert_same_as_stock(*build_with_stock(config))


def test_token_states_pool_to_the_summary(config):
    backbone = build(config)
    for states, text, lengths in zip(backbone(*pairs()), pairs(), LENGTHS, strict=True):
        assert states.vectors.shape == (5, max(lengths), backbone.get_output_dim())
        assert states.mask.sum(1).tolist() == lengths
        last = states.vectors[range(5), torch.tensor(lengths) - 1]
        assert_close(torch.cat([last[:, :100], states.vectors[:, 0, 100:]], 1), states.summary)
        assert_close(states.word_vectors, backbone.text_field_embedder(text))


def test_a_pair_does_not_depend_on_its_batch(config):
    backbone = build(config)
    together = backbone(*pairs())
    for k in range(5):
        alone = [
            {key: {key: tensors[key][k : k + 1, : lengths[k]]} for key, tensors in text.items()}
            for text, lengths in zip(pairs(), LENGTHS, strict=True)
        ]
        for single, batched in zip(backbone(*alone), together, strict=True):
            assert_close(single.vectors[0], batched.vectors[k, batched.mask[k]], atol=2e-6, rtol=0)


def outcome(backbone, lengths=LENGTHS):
    torch.manual_seed(0)
    first, second = backbone(*pairs(lengths))
    loss = first.vectors.square().sum() + second.summary.sum()
    return first.summary, second.summary, *torch.autograd.grad(loss, list(backbone.parameters()))


def test_an_empty_text_gives_a_zero_summary_and_finite_gradients(config):
    first, second, *grads = outcome(build(config), ([0, 3, 0, 2], [2, 3, 0, 0]))
    assert first.any(1).tolist() == [False, True, False, True]
    assert second.any(1).tolist() == [True, True, False, False]
    assert all(grad.isfinite().all() for grad in grads)


def test_training_follows_the_seed_on_any_number_of_threads(config):
    backbone, before = build(config).train(), torch.get_num_threads()
    try:
        torch.set_num_threads(1)
        single = outcome(backbone)
        torch.set_num_threads(3)
        assert_close(outcome(backbone), single, atol=1e-4, rtol=1e-4)
    finally:
        torch.set_num_threads(before)
    assert 0.05 < (single[0] == 0).float().mean() < 0.15


def test_pieces_are_computed_again_with_the_same_dropout(config, monkeypatch):
    monkeypatch.setattr(bimpm, "_TOKENS_AT_ONCE", 20)
    backbone = build(config).train()
    recomputed = outcome(backbone)
    monkeypatch.setattr(bimpm, "checkpoint", lambda run, *piece, use_reentrant: run(*piece))
    assert_close(recomputed, outcome(backbone))


def test_bfloat16_autocast_stays_close_to_float32(config):
    backbone = build(config)
    with torch.autocast("cpu", dtype=torch.bfloat16):
        lowered = outcome(backbone)
    for rough, exact in zip(lowered, outcome(backbone), strict=True):
        assert 0 < (rough - exact).norm() < 0.1 * exact.norm()


def test_saved_memory_grows_with_the_tokens_not_with_their_pairs(config, monkeypatch):
    backbone = build(config)

    def saved_elements(length):
        sizes = []
        with torch.autograd.graph.saved_tensors_hooks(lambda x: sizes.append(x.numel()), print):
            backbone(*pairs(([length], [length])))
        return sum(sizes)

    small, medium, large = map(saved_elements, (100, 150, 200))
    assert large - medium < 1.02 * (medium - small)
    monkeypatch.setattr(bimpm, "_TOKENS_AT_ONCE", 399)
    assert saved_elements(200) < large / 20


@pytest.mark.parametrize(
    "part, change, message",
    [
        ("matcher_backward2", {"hidden_dim": 7}, "matcher_backward2"),
        ("encoder1", {"input_size": 7}, "encoder1 input"),
        ("aggregator", {"input_size": 7}, "aggregator input"),
    ],
)
def test_sizes_are_checked_at_construction(config, part, change, message):
    config["backbone"][part].update(change)
    with pytest.raises(ConfigurationError, match=message):
        build(config)


def test_an_aggregator_without_token_states_is_refused(config):
    config["backbone"]["aggregator"] = {"type": "boe", "embedding_dim": 264}
    with pytest.raises(ConfigurationError, match="lstm, gru or rnn"):
        build(config)


@torch.no_grad()
def test_each_tap_gives_its_layers_states(config):
    usual = build(config)
    text = pairs()[1]
    expected = usual(*pairs())[1]
    lower = usual.encoder1(usual.text_field_embedder(text), expected.mask)
    context = torch.cat([lower, usual.encoder2(lower, expected.mask)], dim=-1)
    taps = {"encoder": context, "joined": torch.cat([context, expected.vectors], dim=-1)}
    for tap, vectors in taps.items():
        backbone = build({"backbone": {**config["backbone"], "tap": tap}})
        assert not backbone.load_state_dict(usual.state_dict(), strict=False).missing_keys
        states = backbone(*pairs())[1]
        assert_close(states.vectors[states.mask], vectors[states.mask], atol=1e-5, rtol=0)
        assert states.vectors.size(2) == backbone.get_output_dim()
        assert states.summary.size(1) == backbone.get_summary_dim()
    assert_close(states.summary, expected.summary)
    assert_close(states.vectors[..., slice(*config["aggregator_features"])], expected.vectors)
    with pytest.raises(ConfigurationError, match="tap must be one of"):
        build({"backbone": {**config["backbone"], "tap": "top"}})


@torch.no_grad()
def test_word_features_give_the_heads_the_word_vectors_without_the_characters(config):
    usual = build(config)
    sliced = build({"backbone": {**config["backbone"], "word_features": config["word_features"]}})
    text = pairs()[1]
    states = sliced(*pairs())[1]
    embedder = sliced.text_field_embedder.token_embedder_tokens
    assert sliced.get_word_dim() == 300
    assert_close(states.word_vectors, embedder(text["tokens"]["tokens"]))
    assert_close(states.vectors, usual(*pairs())[1].vectors)
    with pytest.raises(ConfigurationError, match="within 0 to 400"):
        build({"backbone": {**config["backbone"], "word_features": [100, 500]}})
