"""The shipped models with their real encoders."""

import json

import numpy as np
import pytest

import allennlp_dgot
from allennlp_dgot.commands import main
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import read_pairs
from allennlp_dgot.statistics import classification_metrics

SAME = [
    ("How do I reset my password?", "How can I reset the password?"),
    ("The shop opens at 9.", "The shop opens at nine."),
    ("Cats and dogs are welcome here.", "Dogs and cats are welcome here."),
]
DIFFERENT = [
    ("How do I reset my password?", "Where is the nearest station?"),
    ("The parcel has arrived.", "The parcel has not arrived."),
    ("The fee is 20 euros a month.", "The fee is 35 euros a month."),
    ("The meeting will be held in Oslo.", "The meeting will be held in Lima."),
    ("Flights from London to Paris are full.", "Flights from Paris to London are full."),
]


@pytest.fixture(scope="module")
def pairs(sample_data):
    return [p for d in ("qqp", "mrpc") for p in read_pairs(sample_data / d / "test.jsonl")]


@pytest.mark.parametrize("name", ["fast", pytest.param("accurate", marks=pytest.mark.slow)])
def test_a_ready_model_decides_plain_cases_in_either_order(name):
    scorer = allennlp_dgot.load(name)
    scores = scorer.score(SAME + DIFFERENT)
    assert [score >= scorer.threshold for score in scores] == [True] * 3 + [False] * 5
    assert scorer.score((b, a) for a, b in SAME + DIFFERENT) == pytest.approx(scores, abs=1e-4)
    assert scorer.score([("?", "?"), ("not 5", "not  5")]) == [1, 1]


def test_fast_ranks_the_sample_and_agrees_with_itself_when_encoded(fast, pairs):
    scores = fast.score(pairs)
    assert classification_metrics(scores, [p.label for p in pairs], 0.5)["auroc"] > 0.7
    assert fast.score(pairs[:1]) == pytest.approx(scores[:1], abs=1e-4)
    encoded = fast.encode([text for pair in pairs for text in (pair.text1, pair.text2)])
    numbers = np.arange(2 * len(pairs)).reshape(-1, 2)
    assert fast.score_encoded(encoded, numbers) == pytest.approx(scores, abs=0.005)
    assert fast.score_encoded(encoded, [(3, 3)]) == [1]
    with pytest.raises(InputError, match="two of the texts"):
        fast.score_encoded(encoded, [(0, -1)])


def test_the_terms_shown_explain_the_score():
    scorer = allennlp_dgot.load("fast@1")
    [prediction] = scorer.predict(DIFFERENT[1:2])
    assert max(prediction["terms"], key=prediction["terms"].get) == "negation"
    # The score is worked out again from the terms shown and the link that ships.
    fitted = json.loads((scorer.backend.folder / "recipe.json").read_text())["weights"]
    margin = fitted["head._link._midpoint"] - sum(prediction["terms"].values())
    logit = np.exp(fitted["head._link._log_slope"]) * margin
    assert prediction["score"] == pytest.approx(1 / (1 + np.exp(-logit)), abs=1e-5)


def test_an_exported_model_works_with_allennlp(fast, allennlp, sample_data, tmp_path):
    archive, test = tmp_path / "model.tar.gz", sample_data / "qqp/test.jsonl"
    assert main(["export", "fast", "-o", str(archive)]) == 0
    assert archive.stat().st_size < 20_000
    allennlp("predict", archive, test, "--silent", "--output-file", tmp_path / "out")
    predicted = [json.loads(line)["score"] for line in (tmp_path / "out").read_text().splitlines()]
    assert predicted == pytest.approx(fast.score(read_pairs(test)), abs=1e-4)
    assert allennlp("evaluate", archive, test)["threshold"] == 0.5
    assert allennlp_dgot.load(archive).fingerprint == fast.fingerprint


@pytest.mark.parametrize(
    ("given", "message"),
    [(["ab", "cd"], "line 1: give a list of pairs"), ([("a", "b"), ("a", " ")], "line 2: text2")],
)
def test_a_bad_pair_is_named(fast, given, message):
    with pytest.raises(InputError, match=message):
        fast.score(given)


def test_what_is_no_model_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    for name, message in (("fsat", "no such model"), (tmp_path / "notes.txt", "not a whole")):
        with pytest.raises(InputError, match=message):
            allennlp_dgot.load(name)
    with pytest.raises(InputError):
        allennlp_dgot.load(tmp_path)


@pytest.mark.parametrize("place", [0, 6, 12])
def test_an_unrelated_passage_counts_wherever_it_stands(fast, place):
    rooms = [f"Room {number} has a desk, a lamp and a view of the yard." for number in range(12)]

    def text(passage):
        return " ".join([*rooms[:place], passage, *rooms[place:]])

    own = text("Breakfast is served in the hall. Guests may borrow a bicycle.")
    reworded = text("We serve breakfast in the hall. Guests can borrow a bike.")
    unrelated = text("The senate passed the tax bill. Storms closed the harbour.")
    accepted, refused = fast.score([(own, reworded), (own, unrelated)])
    assert accepted >= fast.threshold > refused
