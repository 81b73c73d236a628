"""sentence-transformers' models under the commands, on tiny random networks."""

import json
import sys

import pytest
from sentence_transformers import CrossEncoder, SentenceTransformer, models

import allennlp_dgot
from allennlp_dgot.commands import main
from allennlp_dgot.errors import InputError

pytestmark = pytest.mark.usefixtures("tiny_models")

PAIR = "How do I bake bread?", "What is the way to bake?"


def test_an_encoder_keeps_its_own_pooling_and_prompt(tiny_models, tmp_path):
    parts = [models.Transformer(str(tiny_models / "bert-base-uncased")), models.Pooling(16, "cls")]
    own = SentenceTransformer(modules=parts, prompts={"q": "query: "}, default_prompt_name="q")
    own.save(str(tmp_path))
    scorer = allennlp_dgot.load(tmp_path)
    cosine = own.similarity(*own.encode(list(PAIR))).item()
    assert scorer.score([PAIR]) == pytest.approx([(1 + cosine) / 2], abs=1e-6)
    assert [word.text for word in allennlp_dgot.explain(*PAIR, scorer).words1][-2:] == [
        "bread",
        "?",
    ]
    [pair] = allennlp_dgot.dedupe(PAIR, scorer, min_score=0).pairs
    assert pair["score"] == pytest.approx((1 + cosine) / 2, abs=1e-6)


def test_a_cross_encoder_gives_the_chance_of_its_agreeing_label(tiny_models):
    own = CrossEncoder(str(tiny_models / "nli-MiniLM2-L6-H768")).predict([PAIR], apply_softmax=True)
    assert allennlp_dgot.load("someone/nli-MiniLM2-L6-H768").score([PAIR]) == pytest.approx(
        own[:, 1]
    )
    own = CrossEncoder(str(tiny_models / "stsb-roberta-base")).predict([PAIR])
    assert allennlp_dgot.load("someone/stsb-roberta-base").score([PAIR]) == pytest.approx(own)


@pytest.mark.parametrize("name", ["roberta-base", "bart-base"])
def test_a_model_that_was_not_trained_to_compare_is_refused(name):
    with pytest.raises(InputError, match="neither a sentence encoder nor a trained classifier"):
        allennlp_dgot.load(f"someone/{name}")


def test_a_users_own_term_needs_its_package_until_it_is_exported(
    train, tmp_path, monkeypatch, capsys
):
    (tmp_path / "own_terms.py").write_text(
        "from allennlp_dgot.modules.heads import Term\n"
        "@Term.register('squared')\n"
        "class Squared(Term):\n"
        "    def value(self, match):\n"
        "        return match.distance**2\n"
    )
    (tmp_path / "pairs.json").write_text(json.dumps([{"text1": PAIR[0], "text2": PAIR[1]}]))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    registry = __import__("own_terms").Term._registry[sys.modules["own_terms"].Term]
    archive = train("fast_heldout_C", tmp_path / "run", {"model.head.terms.cosine.type": "squared"})

    def without_the_package(*arguments):
        registry.pop("squared", None)
        sys.modules.pop("own_terms", None)
        capsys.readouterr()
        return main(list(map(str, arguments))), *capsys.readouterr()

    status, _, error = without_the_package("score", "pairs.json", "--model", archive)
    assert status == 1 and "--include-package" in error
    included = "--include-package", "own_terms"
    expected = json.loads(
        without_the_package("score", "pairs.json", "--model", archive, *included)[1]
    )
    assert without_the_package("export", archive, "-o", "folder", *included)[0] == 0
    exported = json.loads(without_the_package("score", "pairs.json", "--model", "folder")[1])
    assert exported["score"] == pytest.approx(expected["score"], abs=1e-5)
