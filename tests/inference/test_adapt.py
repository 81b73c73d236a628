import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest

from allennlp_dgot import Index, dedupe
from allennlp_dgot.adaptation import _adapt, adapt, calibrate
from allennlp_dgot.errors import InputError
from allennlp_dgot.evaluation import evaluate
from allennlp_dgot.inference import Scorer, explain, export, load
from allennlp_dgot.inference._adapted import AdaptedBackend, Learned
from allennlp_dgot.inference.runtime import Encoding
from allennlp_dgot.tables import write_table

THINGS = ["lamp", "chair", "kettle", "jacket", "bottle", "pillow", "helmet", "basket"]


def catalogue(seed, size=80):
    """Here a code names the product and the words around it do not, which fast cannot know."""
    draw, pairs = Random(seed), []
    for number in range(size):
        a, b = draw.sample(THINGS, 2)
        code, other = draw.sample(range(1000, 9999), 2)
        second = f"{b} x{code}" if number % 2 else f"{draw.choice([a, b])} y{other}"
        pairs.append((f"{a} x{code}", second, number % 2))
    return pairs


def rows(pairs, **more):
    return [{"text1": a, "text2": b, "label": label, **more} for a, b, label in pairs]


@pytest.fixture(scope="module")
def learned(fast, tmp_path_factory):
    """Made in one place, and used from another."""
    root = tmp_path_factory.mktemp("adapted")
    report = adapt(catalogue(0), root / "made", fast)
    return report, (root / "made").rename(root / "moved")


@pytest.fixture(scope="module")
def adapted(learned):
    return load(learned[1])


def test_an_index_opens_the_adapted_model_that_built_it(adapted, tmp_path):
    built = Index.build(THINGS, adapted)
    built.save(tmp_path)
    assert Index.load(tmp_path).search(["a lamp"]) == built.search(["a lamp"])


def test_a_gain_is_shown_and_holds_on_new_pairs(learned, adapted, fast):
    report = learned[0]
    assert report.changed == "correction" and report.gain["accuracy"]["low"] > 0
    assert adapted.threshold == report.threshold and adapted.fingerprint != fast.fingerprint
    found = evaluate(catalogue(1), [fast, adapted]).means["moved"]
    assert found.lead["accuracy"]["low"] > 0 and found.metrics["accuracy"]["value"] > 0.95


def test_every_way_of_scoring_agrees(adapted):
    pairs = [pair[:2] for pair in catalogue(2, 10)] + [("?", "a long, long way"), ("a b", "a b")]
    scores = np.array(adapted.score(pairs))
    assert scores[-1] == 1 and adapted.score(pairs[:1]) == pytest.approx(scores[:1], abs=1e-4)
    assert adapted.score([pair[::-1] for pair in pairs]) == pytest.approx(scores, abs=1e-3)
    encoded = adapted.encode([text for pair in pairs for text in pair])
    indices = np.arange(len(encoded)).reshape(-1, 2)
    assert adapted.score_encoded(encoded, indices) == pytest.approx(scores, abs=0.005)
    unread = adapted.score_encoded(encoded, indices, reread_from=np.inf)
    some = adapted.score_encoded(encoded, indices, reread_from=np.median(unread))
    assert some == pytest.approx(np.where(unread >= np.median(unread), scores, unread), abs=0.005)
    explanation = explain(*pairs[1], adapted)
    assert explanation.score == pytest.approx(scores[1], abs=1e-4)
    assert "before adapting" in str(explanation) and explanation.links


def test_it_is_pickled_exported_and_calibrated(adapted, fast, tmp_path):
    pairs = catalogue(3, 20)
    export(adapted, tmp_path / "copy")
    calibration = calibrate(pairs, adapted)
    for other in (
        pickle.loads(pickle.dumps(adapted)),
        load(tmp_path / "copy", calibration=calibration),
    ):
        assert other.score(pairs) == adapted.score(pairs)
    with pytest.raises(InputError, match="another model"):
        load(fast, calibration=calibration)


def test_dedupe_follows_what_was_learned(dgot, learned):
    Path("list.txt").write_text("lamp x4711\nhelmet x4711\nlamp y2093\n")
    status, out, _ = dgot("dedupe", "list.txt", "--model", learned[1], "--format", "jsonl")
    groups = [json.loads(line)["group"] for line in out.splitlines()]
    assert status == 0 and groups[0] == groups[1] != groups[2]


def test_a_threshold_alone_leaves_a_list_as_it_was(fast):
    texts = ["How do I pay?", "How can I pay?", "What are the ways to pay?", "Who won the game?"]

    def pairs(objective):
        learned = Learned(0.999, None, fast.fingerprint, {"objective": objective})
        return dedupe(texts, Scorer(AdaptedBackend(fast.backend, learned), "mine")).pairs

    assert pairs("f1") == dedupe(texts, fast).pairs != []
    assert pairs("precision") == []


def test_weighted_labels_get_a_threshold_for_f1(fast, learned, tmp_path):
    labels = [row | {"weight": 1 if row["label"] else 50} for row in rows(catalogue(0, 40))]
    assert learned[0].objective == "accuracy"
    assert adapt(labels, tmp_path / "mine", fast).objective == "f1"
    assert adapt(labels, tmp_path / "mine", fast, objective="accuracy").objective == "accuracy"


def test_without_a_gain_no_score_changes(dgot, fast, learned):
    pairs, draw = catalogue(4, 60), Random(0)
    write_table("noise.csv", rows((a, b, draw.randrange(2)) for a, b, _ in pairs))
    shutil.copytree(learned[1], "mine")
    status, out, _ = dgot("adapt", "noise.csv", "-o", "mine", "--model", "mine")
    assert status == 0 and "show no gain" in out and "threshold stays at 0.500" in out
    assert load("mine").score(pairs) == fast.score(pairs)
    assert sorted(path.name for path in Path().iterdir()) == ["mine", "noise.csv"]


def test_one_text_in_every_pair_teaches_only_a_threshold(fast, tmp_path):
    same = [f"Where is my {word} parcel?" for word in ("new", "little", "first", "lost", "own")]
    others = [f"This {thing} is broken." for thing in THINGS]
    star = [("Where is my parcel?", text, int(text in same)) for text in same + others]
    report = adapt(star, tmp_path / "star", fast)
    assert (report.changed, report.labels_per_fold) == ("threshold", 0)
    assert load(tmp_path / "star").threshold == report.threshold != fast.threshold


def test_labels_of_weight_0_teach_but_do_not_testify(fast, tmp_path):
    drawn = rows(catalogue(5, 20), weight=3)
    report = adapt(drawn + rows(catalogue(6), weight=0), tmp_path / "out", fast)
    alone = evaluate(drawn, fast).means["fast"].metrics
    assert report.before["accuracy"] == pytest.approx(alone["accuracy"])
    assert report.changed == "correction" and report.labels_per_fold == 90


def test_groups_are_learned_from_without_torch(tmp_path):
    groups = [
        {"text": f"{thing} x{code}", "group": code}
        for code in Random(0).sample(range(1000, 9999), 40)
        for thing in Random(code).sample(THINGS, 2)
    ]
    write_table(tmp_path / "groups.xlsx", groups)
    script = (
        "import sys; sys.modules.update(torch=None, sklearn=None)\n"
        "from allennlp_dgot.commands import main\n"
        "assert main(['adapt', 'groups.xlsx', '-o', 'out', '--group-pairs', '120']) == 0"
    )
    root = str(Path(__file__).parents[2])
    script = f"import sys; sys.path.insert(0, {root!r})\n{script}"
    out = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert "From 80 texts in 40 groups" in out and "keeps a learned correction" in out


def test_a_failure_leaves_the_earlier_model(learned, fast, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = (learned[1] / "adapted.json").read_bytes()
    monkeypatch.setattr(_adapt, "_features", interrupt)
    with pytest.raises(KeyboardInterrupt):
        adapt(catalogue(7), learned[1], fast)
    assert (learned[1] / "adapted.json").read_bytes() == before
    assert list(learned[1].parent.iterdir()) == [learned[1]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["few.csv", "-o", "out"], "at least 5 of each"),
        (["few.csv", "-o", "."], "holds other things"),
        (["few.csv", "-o", "few.csv/out"], "nothing can be written"),
        (["few.csv", "-o", "out", "--device", "0"], "runs on the CPU"),
    ],
)
def test_a_mistake_gives_one_line(dgot, arguments, message):
    write_table("few.csv", rows(catalogue(0, 8)))
    status, out, err = dgot("adapt", *arguments)
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda stored: stored.update(format_version=3), "needs a newer"),
        (lambda stored: stored.update(base_fingerprint="x"), "holds another model"),
        (lambda stored: stored["correction"].update(bias=None), "not a whole adapted model"),
        (lambda stored: stored["correction"]["of_measures"].pop(), "damaged"),
    ],
)
def test_a_damaged_folder_is_refused(learned, tmp_path, change, message):
    stored = json.loads((learned[1] / "adapted.json").read_text())
    change(stored)
    (tmp_path / "adapted.json").write_text(json.dumps(stored))
    shutil.copytree(learned[1] / "base", tmp_path / "base")
    with pytest.raises(InputError, match=message):
        load(tmp_path)


class Letters:
    """A base that never changes: a word's state counts some of its letters."""

    threshold, rereads, english, fingerprints = 0.5, None, False, ["letters"]

    def encode(self, texts):
        states = [
            np.float32([[word.count("a"), word.count("e") + 1] for word in text.split()])
            for text in texts
        ]
        summaries = np.stack([each.mean(axis=0) for each in states])
        lengths = np.array(list(map(len, states)))
        return Encoding(lengths, {"vectors": np.vstack(states)}, {"summary": summaries})

    def compare(self, texts, pairs, reread_from):
        return np.full(len(pairs), 0.4)


def test_the_first_format_keeps_its_scores():
    stored = Learned.load(Path(__file__).parent / "adapted_1")
    pairs = [
        ("a banana kx-tg67 at 5", "the KXTG67 bananas at 7 or 5"),
        ("tea b200x", "alpaca 1234"),
    ]
    found = Scorer(AdaptedBackend(Letters(), stored)).score(pairs)
    assert found == pytest.approx([0.502946, 0.478014], abs=1e-5)
