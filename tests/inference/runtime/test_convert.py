"""Our graphs against transformers' own forward pass, on small random networks."""

import numpy as np
import pytest
import torch
import transformers as hf

from allennlp_dgot.errors import InputError
from allennlp_dgot.inference.runtime import OnnxNetwork, convert

SIZES = {
    "vocab_size": 50,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "initializer_range": 0.2,
}
DEBERTA = {
    "relative_attention": True,
    "position_buckets": 16,
    "norm_rel_ebd": "layer_norm",
    "share_att_key": True,
    "pos_att_type": ["p2c", "c2p"],
    "position_biased_input": False,
    "pooler_hidden_size": 32,
}
CONFIGS = {
    "bert": hf.BertConfig(**SIZES),
    "roberta": hf.RobertaConfig(**SIZES, type_vocab_size=1),
    "mpnet": hf.MPNetConfig(**SIZES),
    "deberta": hf.DebertaV2Config(**SIZES, **DEBERTA),
}


def networks(name, classifier, int8):
    torch.manual_seed(0)
    kind = hf.AutoModelForSequenceClassification if classifier else hf.AutoModel
    model = kind.from_config(CONFIGS[name]).eval().requires_grad_(False)
    for key, values in model.named_parameters():
        if key.endswith("bias") or "LayerNorm" in key:  # They start as 0 and 1, and would hide.
            values += 0.2 * torch.randn_like(values)
    weights = {key: values.numpy() for key, values in model.state_dict().items()}
    return model, OnnxNetwork(convert(CONFIGS[name].to_dict(), weights, classifier, int8))


def sequences(*lengths):
    draw = np.random.default_rng(0)
    return [
        (draw.integers(2, 50, n).tolist(), [0] * (n // 2) + [1] * (n - n // 2)) for n in lengths
    ]


@pytest.mark.parametrize("classifier", [False, True])
@pytest.mark.parametrize("name", CONFIGS)
def test_float32_gives_the_librarys_outputs(name, classifier):
    model, network = networks(name, classifier, int8=False)
    inputs = sequences(1, 7, 7, 200)
    for (ids, types), ours in zip(inputs, network.run(inputs), strict=True):
        typed = {"token_type_ids": torch.tensor([types])} if name == "bert" else {}
        theirs = model(torch.tensor([ids]), **typed)[0].numpy()
        np.testing.assert_allclose(ours, theirs.reshape(ours.shape), atol=3e-3)


@pytest.mark.parametrize("name", CONFIGS)
def test_int8_is_close_and_does_not_depend_on_the_batch(name):
    (_, exact), (_, rounded) = (networks(name, False, int8) for int8 in (False, True))
    inputs = sequences(9, 9, 9, 30, 9)
    together = rounded.run(inputs)
    for alone, ours, theirs in zip(inputs, together, exact.run(inputs), strict=True):
        assert np.array_equal(rounded.run([alone])[0], ours)
        assert 0 < np.linalg.norm(ours - theirs) < 0.1 * np.linalg.norm(theirs)


@pytest.mark.parametrize(
    "config", [hf.T5Config(), hf.BertConfig(hidden_act="relu"), hf.DebertaV2Config()]
)
def test_another_architecture_is_refused(config):
    with pytest.raises(InputError, match="only plain BERT"):
        convert(config.to_dict(), {}, False, False)
