"""Learning a domain from its texts. The clinics here are invented."""

import json
import pickle
import random
import shutil

import numpy as np
import pandas
import pytest

from allennlp_dgot import adapt_to_texts, dedupe, load
from allennlp_dgot.errors import InputError
from allennlp_dgot.statistics import logit
from allennlp_dgot.tables import write_table

FORMS = ["{} Community Health Centre", "{} Family Clinic", "The {} Medical Practice", "{} Surgery"]


def clinics():
    """Pairs of one clinic under two of its names, and of two clinics whose names have one form."""
    chance, pairs = random.Random(0), []

    def place():
        return "".join(chance.choice("bdfklmnprstv") + chance.choice("aeiou") for _ in range(3))

    for _ in range(50):
        first, second = chance.sample(FORMS, 2)
        name, other = place().title(), place().title()
        pairs += [
            (first.format(name), second.format(name)),
            (first.format(name), first.format(other)),
        ]
    return pairs, [1, 0] * 50


PAIRS, LABELS = clinics()
TEXTS = [text for pair in PAIRS for text in pair]


@pytest.fixture(scope="module")
def folder(fast, tmp_path_factory):
    adapt_to_texts(TEXTS, path := tmp_path_factory.mktemp("adapted") / "clinics", fast)
    return path


@pytest.fixture(scope="module")
def adapted(folder):
    return load(folder)


def test_what_a_narrow_domain_shares_counts_for_less(fast, adapted):
    before, after = (np.array(model.score(PAIRS)) for model in (fast, adapted))
    assert after[1::2].mean() < before[1::2].mean() / 3
    leads = [(logit(scores[::2]) - logit(scores[1::2])).mean() for scores in (before, after)]
    assert leads[1] > leads[0] + 1 and adapted.threshold == fast.threshold


def test_scores_are_symmetric_and_the_same_in_any_batch(adapted):
    together = adapted.score(PAIRS[:12])
    assert [adapted.score([(b, a)])[0] for a, b in PAIRS[:12]] == pytest.approx(together, abs=1e-4)
    assert adapted.score([(TEXTS[0], TEXTS[0])]) == [1]
    assert adapted.predict(PAIRS[:1])[0]["score"] == pytest.approx(together[0], abs=1e-4)
    assert pickle.loads(pickle.dumps(adapted)).score(PAIRS[:12]) == together


def test_a_refused_opposite_is_not_lifted(fast, adapted):
    pairs = [("The Kelora clinic is open today.", "The Kelora clinic is not open today.")]
    assert adapted.score(pairs)[0] <= fast.score(pairs)[0] + 1e-6 < 0.5


def test_files_frames_and_any_order_give_one_model(fast, adapted, dgot):
    rows = [{"text1": a, "text2": b, "label": "to do"} for a, b in PAIRS[::-1]]
    write_table("pairs.csv", rows)
    write_table("list.xlsx", [{"name": text, "town": "Leith"} for text in TEXTS])
    assert dgot("adapt", "pairs.csv", "--no-labels", "-o", "model")[0] == 0
    assert load("model").fingerprint == adapted.fingerprint != fast.fingerprint
    assert dgot("adapt", "list.xlsx", "--column", "text=name", "--no-labels", "-o", "model")[0] == 0
    assert load("model").fingerprint == adapted.fingerprint
    adapt_to_texts(pandas.DataFrame({"text": TEXTS}), "model", fast)
    assert load("model").fingerprint == adapted.fingerprint
    assert [
        row["group"] for row in dedupe(["How do I pay?", "How can I pay?"], adapted).groups
    ] == [1, 1]


def test_the_threshold_follows_the_prevalence(fast, tmp_path):
    report = adapt_to_texts(PAIRS, tmp_path / "model", fast, prevalence=0.2)
    model = load(tmp_path / "model")
    assert sum(score >= model.threshold for score in model.score(PAIRS)) == 20
    assert "accepts 20% of these pairs" in str(report)


@pytest.mark.parametrize(
    ("flags", "count", "words"),
    [
        ("--no-labels", 20, "at least 100"),
        ("--no-labels --prevalence 0.1", 200, "give pairs"),
        ("--no-labels --prevalence 10", 200, "between 0 and 1"),
        ("--no-labels --tune", 200, "needs labels"),
        ("--lines", 200, "--no-labels"),
    ],
)
def test_mistakes_get_one_line(dgot, tmp_path, flags, count, words):
    write_table("list.csv", [{"text": text} for text in TEXTS[:count]])
    status, _, errors = dgot("adapt", "list.csv", *flags.split(), "-o", "model")
    assert status == 1 and words in errors and not (tmp_path / "model").exists()


def test_a_damaged_domain_is_refused(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert json.loads((copy / "adapted.json").read_text())["format_version"] == 2
    (copy / "domain.npz").write_bytes(b"\0" * 100)
    with pytest.raises(InputError, match="run `dgot adapt` again"):
        load(copy)
