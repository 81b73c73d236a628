"""Transformer backbones and the ready models' recipes, on tiny random networks."""

import json

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.models import load_archive

import allennlp_dgot
from allennlp_dgot._cache import cached_outputs
from allennlp_dgot._configs import config_directory
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments import Benchmark, load_records
from allennlp_dgot.experiments._records import predictions_path
from allennlp_dgot.inference import export
from allennlp_dgot.inputs import read_pairs
from allennlp_dgot.modules._pretrained import Network
from allennlp_dgot.modules.backbones import JointTransformerBackbone, TransformerBackbone

pytestmark = pytest.mark.usefixtures("tiny_models")

ODD_PAIRS = [("NaN", "null"), ("🙂", "a"), ("a", "word " * 400), ("\u0301", "[SEP] </s>")]
ODD_PAIRS.insert(0, ("🙂 " * 9000, "🙃 " * 9000))


@pytest.mark.parametrize("name", ["all-MiniLM-L6-v2", "roberta-base"])
def test_a_words_state_is_the_sum_of_its_pieces(name, tiny_models):
    import transformers

    text = "Don't pay 1,250.50 for xylophones!"
    states = TransformerBackbone(name).eval().encode([text, "short"])
    assert states.words == [["Don't", "pay", "1,250.50", "for", "xylophones", "!"], ["short"]]
    assert states.mask.sum(dim=1).tolist() == [6, 1]

    encoded = transformers.AutoTokenizer.from_pretrained(tiny_models / name)(
        text, return_tensors="pt"
    )
    pieces = transformers.AutoModel.from_pretrained(tiny_models / name)(**encoded)[0][0]
    start = text.index("xylophones")
    places = sorted({encoded.char_to_token(place) for place in range(start, start + 10)})
    places += [p for p in [places[0] - 1] if encoded.tokens()[p] == "Ġ"]
    assert len(places) > 1
    assert torch.allclose(states.vectors[0, 4], pieces[places].sum(dim=0), atol=1e-5)
    assert torch.allclose(states.summary[0], pieces.mean(dim=0), atol=1e-5)


def test_a_joint_backbone_gives_each_text_its_own_words():
    backbone = JointTransformerBackbone(model_name="roberta-base", symmetric=True).eval()
    first, second = backbone(["a much longer text", "hi"], ["tiny one", "hello there"])
    assert (first.words[0], second.words[1]) == (
        ["a", "much", "longer", "text"],
        ["hello", "there"],
    )
    swapped, _ = backbone(["tiny one"], ["a much longer text"])
    assert torch.allclose(swapped.vectors[0], second.vectors[0], atol=1e-5)


def test_a_backbone_asks_for_raw_text():
    with pytest.raises(ConfigurationError, match="raw_text"):
        TransformerBackbone("roberta-base").encode({"tokens": {}})


def test_a_missing_encoder_is_named_with_the_remedy():
    with pytest.raises(InputError, match=r"DGOT_ENCODERS.*has no absent-model"):
        Network("someone/absent-model")


def test_cached_outputs_are_reused_by_their_own_network_only(tmp_path, monkeypatch):
    one, other = TransformerBackbone("roberta-base"), TransformerBackbone("bart-base")
    with cached_outputs(tmp_path / "outputs"):
        before = one.encode(["a text"]).vectors
        assert not torch.allclose(other.encode(["a text"]).vectors, before)
        monkeypatch.setattr(Network, "_run", None)
        assert torch.equal(one.encode(["a text"]).vectors, before)


@pytest.mark.parametrize(
    "name", ["minilm_ot_frozen", "minilm_ot_adapters", "minilm_ot_full", "fast", "accurate"]
)
def test_a_config_trains_and_scores_pairs_alone(name, train, allennlp, sample_data, tmp_path):
    path = train(f"{name}_heldout_C", tmp_path / "run", {})
    training = json.loads((path.parent / "metrics.json").read_text())
    metrics = allennlp("evaluate", path, sample_data / "parade/test.jsonl")
    assert metrics["threshold"] == training["best_validation_threshold"]
    assert "best_validation_parade_accuracy" not in training

    scorer = allennlp_dgot.load(path)
    pairs = [(p.text1, p.text2) for p in read_pairs(sample_data / "parade/test.jsonl")] + ODD_PAIRS
    together = scorer.score(pairs)
    assert len(set(together)) > len(pairs) / 2
    assert [scorer.score([pair])[0] for pair in pairs] == pytest.approx(together, abs=1e-5)
    assert scorer.score((f" {b}\n", a) for a, b in pairs) == pytest.approx(together, abs=1e-4)
    assert scorer.score([("the  same", "the same"), ("?", "?")]) == [1, 1]
    predictions = scorer.predict(pairs)
    assert [p["truncated"] for p in predictions[-3:]] == [False, True, False]
    assert all(sum(p["weights1"]) == pytest.approx(1, abs=1e-4) for p in predictions)

    export(path, tmp_path / "folder")
    exported = allennlp_dgot.load(tmp_path / "folder")
    assert (exported.threshold, exported.fingerprint) == (scorer.threshold, scorer.fingerprint)
    assert exported.score(pairs) == pytest.approx(together, abs=1e-3)
    assert exported.predict(pairs)[-1].keys() == predictions[-1].keys()
    texts = [text for pair in pairs[:8] for text in pair]
    listed = (allennlp_dgot.dedupe(texts, model).iter_pairs(0) for model in (scorer, exported))
    of_archive, of_export = (sorted(pair["score"] for pair in own) for own in listed)
    assert of_export == pytest.approx(of_archive, abs=0.01)

    saved = load_archive(path).model.state_dict()
    assert any("attention" in key for key in saved) == name.endswith("full")
    moved = [value.abs().max() > 0 for key, value in saved.items() if "adapters.0.1" in key]
    assert moved == ([True] if name.endswith("adapters") else [])


def test_the_ablations_of_the_ready_models_run_at_one_seed(sample_data, tmp_path):
    files = sorted((config_directory() / "ablations").iterdir())
    names = [file.stem for file in files if file.stem.startswith(("fast", "accurate"))]
    assert Benchmark(names, tmp_path, data=sample_data, heldout=["C"], seeds=2).run() == []
    records = load_records(tmp_path)
    assert sorted((record.model, record.seed) for record in records) == [(n, 0) for n in names]
    # An ablation that left its model as it was would score as another does.
    kept = {(predictions_path(record.path(tmp_path))).read_bytes() for record in records}
    assert len(kept) == len(names)
