"""GAPX and its baselines from end to end, on tiny random networks."""

import json
import shutil
from statistics import fmean

import pytest
import torch
from allennlp.data import Vocabulary
from allennlp.models import load_archive
from allennlp.predictors import Predictor
from sklearn.metrics import roc_auc_score

import allennlp_dgot
from allennlp_dgot._configs import config_directory
from allennlp_dgot.commands import main
from allennlp_dgot.corpora import prepare, sample_directory
from allennlp_dgot.experiments import Benchmark, Report, _shift, load_records, measure_shift
from allennlp_dgot.experiments._records import predictions_path, read_predictions
from allennlp_dgot.gapx.generator import Generator
from allennlp_dgot.inference import save_explanations
from allennlp_dgot.inputs import read_pairs
from allennlp_dgot.modules.backbones import EmbeddingBackbone

pytestmark = pytest.mark.usefixtures("tiny_models")

ONE_EPOCH = {"trainer.generator.num_epochs": 1, "trainer.discriminator.num_epochs": 1}
PAIRS = [("How do I bake bread?", "What is the way to bake bread?"), ("🙂", "word " * 60)]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """The sample, with its news pairs standing in for PAWS."""
    root = tmp_path_factory.mktemp("gapx")
    corpora = shutil.copytree(sample_directory(), root / "corpora")
    (corpora / "paws_wiki").mkdir()
    for name, part in (("dev", "train"), ("test", "test")):
        pairs = read_pairs(corpora / f"mrpc/msr_paraphrase_{part}.txt")
        rows = [f"{n}\t{p.text1}\t{p.text2}\t{p.label}\n" for n, p in enumerate(pairs)]
        header = "id\tsentence1\tsentence2\tlabel\n"
        (corpora / f"paws_wiki/{name}.tsv").write_text(header + "".join(rows), encoding="utf-8")
    prepare(root / "data", source=corpora, sample=True)
    return root / "data"


@pytest.fixture(scope="module")
def gapx(train, data, tmp_path_factory):
    return train("gapx/gapx", tmp_path_factory.mktemp("run"), ONE_EPOCH, data=data)


def predictor(archive, **settings):
    overrides = {f"model.{key}": value for key, value in settings.items()}
    return Predictor.from_archive(load_archive(archive, overrides=overrides))


def test_prepare_builds_the_splits_of_the_corpora_that_are_present(data):
    corpora = json.loads((data / "gapx/manifest.json").read_text())["corpora"]
    assert list(corpora) == ["qqp", "pit2015", "paws"]
    assert [split["pairs"] for split in corpora["paws"]["splits"].values()] == [48, 16, 24]
    for name in ("qqp", "pit2015"):
        assert all(s["pairs"] == 2 * s["paraphrases"] > 0 for s in corpora[name]["splits"].values())
    dev = {p.text1 for p in read_pairs(sample_directory() / "pit2015/dev.data")}
    assert {p.text1 for p in read_pairs(data / "gapx/pit2015/test.jsonl")} <= dev


def test_a_generator_gives_the_librarys_own_loss(tiny_models):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_models / "bart-base")
    bart = transformers.AutoModelForSeq2SeqLM.from_pretrained(tiny_models / "bart-base")

    def loss(source, *target):
        labels = tokenizer(*target, return_tensors="pt")["input_ids"]
        return bart(**tokenizer(source, return_tensors="pt"), labels=labels).loss.item()

    first, second = ["How do I bake?", "Hi"], ["What is the way to bake?", "Hello there"]
    with torch.no_grad():
        conditional = Generator(Vocabulary()).eval()(first, second)["nll"]
        joined = Generator(Vocabulary(), joined=True).eval()(first, second)["nll"]
    pairs = list(zip(first, second, strict=True))
    assert conditional.tolist() == pytest.approx([(loss(a, b) + loss(b, a)) / 2 for a, b in pairs])
    assert joined.tolist() == pytest.approx([loss("", a, b) for a, b in pairs])


def test_each_generator_trains_on_its_own_class(gapx):
    readers = {
        part.name: json.loads((part / "config.json").read_text())["dataset_reader"]
        for part in (gapx.parent / "parts").iterdir()
    }
    labels = {name: reader.get("only_label") for name, reader in readers.items()}
    assert labels == {"positive": 1, "negative": 0, "distribution": None, "discriminator": None}


def test_one_archive_serves_every_rule(gapx, allennlp, data):
    fitted = json.loads((gapx.parent / "fit.json").read_text())
    assert len(fitted["weibulls"]) + len(fitted["failures"]) == 6
    training = json.loads((gapx.parent / "metrics.json").read_text())
    metrics = allennlp("evaluate", gapx, data / "gapx/qqp/validation.jsonl")
    assert metrics["auroc"] == training["best_validation_auroc"]

    answers = {}
    for rule in ("oodp", "idp", "gap", "gapx", "blend", "mixture"):
        answer, long = (predictor(gapx, rule=rule).predict(*pair) for pair in PAIRS)
        words = sum(answer["contributions1"] + answer["contributions2"])
        assert words + answer["terms"]["discriminator"] == pytest.approx(answer["value"], abs=1e-4)
        assert answer["paraphrase"] == (answer["value"] < 0) == (answer["score"] > 0.5)
        assert answer["tokens1"] == ["How", "do", "I", "bake", "bread", "?"]
        assert len(answer["contributions1"]) == 6 and long["truncated"] and not answer["truncated"]
        answers[rule] = answer
    weight = answers["gap"]["lambda"]
    mixed = weight * answers["oodp"]["value"] + (1 - weight) * answers["idp"]["value"]
    assert answers["gap"]["value"] == pytest.approx(mixed)
    lowered = predictor(gapx, rule="oodp", constant=fitted["constant"] + 2).predict(*PAIRS[0])
    assert lowered["value"] == pytest.approx(answers["oodp"]["value"] - 2)
    assert predictor(gapx, rule="idp", fitted_threshold=True)._model.threshold != pytest.approx(0.5)


def test_explain_draws_the_word_values(gapx, tmp_path):
    explanation = allennlp_dgot.explain(*PAIRS[0], gapx)
    assert f"bread ({explanation.words1[4].weight:+.2f})" in str(explanation)
    save_explanations(explanation, tmp_path / "words.svg")
    assert f">{explanation.words1[4].weight:+.2f}<" in (tmp_path / "words.svg").read_text("utf-8")


def test_a_dg_ot_discriminator_travels_in_the_archive(train, archive, data, tmp_path):
    copy = shutil.copy(archive, tmp_path / "dg_ot.tar.gz")
    overrides = {
        **ONE_EPOCH,
        "model.discriminator_archive": str(copy),
        "trainer.target_labels": 10,
        "trainer.target_data_path": "data/gapx/paws/validation.jsonl",
    }
    trained = train("gapx/variants/gapx_dg_ot", tmp_path / "run", overrides, data=data)
    copy.unlink()
    pairs = [(p.text1, p.text2) for p in read_pairs(data / "gapx/qqp/validation.jsonl")]
    answers = zip(*(allennlp_dgot.load(m).predict(pairs) for m in (trained, archive)), strict=True)
    near = [(ours, theirs) for ours, theirs in answers if ours["lambda"] < 0.9]
    assert near and all((o["terms"]["discriminator"] <= 0) == t["paraphrase"] for o, t in near)


@pytest.mark.slow
def test_the_grid_derives_every_variant_from_shared_parts(data, gapx, tmp_path):
    models = [path.stem for path in (config_directory() / "gapx").rglob("*.jsonnet")]
    assert Benchmark(models, tmp_path, "gapx", data, sources=["qqp"]).run() == []
    # Three generators, four transformers, two models on word vectors, and decatt_ot.
    assert len(list(tmp_path.glob("work/training/*/training.json"))) == 10
    rows = [json.loads(line) for line in (tmp_path / "results.jsonl").read_text().splitlines()]
    cells = {(r["source"], r["target"], r["held_out"]) for r in rows if r["model"] == "gapx"}
    assert cells == {("qqp", "qqp", False), ("qqp", "pit2015", True), ("qqp", "paws", True)}
    assert {r["model"] for r in rows if "target_labels" in r} == {
        f"gapx_{n}_labels" for n in (10, 100)
    }

    # `allennlp train` and the grid make the same detector.
    record = next(record for record in load_records(tmp_path) if record.model == "gapx")
    predictions = read_predictions(predictions_path(record.path(tmp_path)))
    expected = allennlp_dgot.load(gapx).score(read_pairs(data / "gapx/paws/test.jsonl"))
    assert [p["score"] for p in predictions if p["domain"] == "paws"] == pytest.approx(
        expected, abs=1e-4
    )

    report = Report.load(tmp_path)
    report.write(tmp_path)
    table = report.tables["Near pairs: AUROC"]
    assert table.header == ["model", "QQP to QQP", "QQP to PIT", "mean"]
    assert ["roberta, paper", "92.0", "82.0", "87.0"] in table.rows


def test_a_new_rule_needs_only_the_kept_numbers(data, tmp_path):
    def run(model):
        return Benchmark([model], tmp_path, "gapx", data, sources=["qqp"]).run()

    assert run("idp") == run("oodp") == []
    record = load_records(tmp_path)[-1]
    record.path(tmp_path).unlink()
    shutil.rmtree(tmp_path / "work")
    assert run(record.model) == [] and load_records(tmp_path)[-1] == record
    assert not (tmp_path / "work/training").exists()

    record.path(tmp_path).unlink()
    for path in tmp_path.glob("parts/*/*.npz"):
        path.unlink()
    assert "delete this folder to train it again" in run(record.model)[0]


def test_a_classifiers_kept_numbers_serve_a_detector_later(data, tmp_path):
    def run(model):
        return Benchmark([model], tmp_path, "gapx", data, sources=["qqp"]).run()

    assert run("roberta") == []
    shutil.rmtree(tmp_path / "work")
    assert run("gapx") == []
    detector, classifier = sorted(load_records(tmp_path), key=lambda record: record.model)
    assert detector.training["parts"]["discriminator"] == classifier.training
    assert not (tmp_path / "work/training" / classifier.training["folder"]).exists()


@pytest.mark.slow
def test_detectors_and_baselines_run_under_the_four_domain_protocol(data, tmp_path):
    models = ["gapx", "oodp", "roberta", "bert_ep", "bow"]
    assert Benchmark(models, tmp_path, data=data, heldout=["N"]).run() == []
    assert {record.result(True)["target"] for record in load_records(tmp_path)} == {"mrpc"}


def test_shift_subtracts_the_sources_own_loss(data, tmp_path, monkeypatch, capsys):
    measured = iter([90, 88, 70, 87, 73])
    monkeypatch.setattr("allennlp_dgot.experiments._shift._auroc", lambda *_: next(measured))
    target = tmp_path / "unlabelled.csv"
    target.write_text("text1,text2\n" + "".join(f"one {n},two {n}\n" for n in range(20)))
    assert main(["shift", str(data / "qqp"), str(target), "--repeats", "2"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["repeats"], result["rca_star"], result["size"]) == ([18, 14], 16, 15)
    assert result["standard_error"] == pytest.approx(2)


def test_shift_takes_a_table_and_a_classifier_on_word_vectors(data, monkeypatch):
    made, trained = [], _shift._trained

    def spy(folder, device, config, train, *others):
        made.append((trained(folder, device, config, train, *others), train))
        return made[-1][0]

    monkeypatch.setattr(_shift, "_trained", spy)
    source = sample_directory() / "qqp/quora_duplicate_questions.tsv"
    shift = measure_shift(source, data / "mrpc/test.jsonl", classifier="bow", repeats=2, data=data)
    assert [type(scorer.model.backbone) for scorer, _ in made] == [EmbeddingBackbone] * 5
    (first, seen), *others = made
    test = _shift._source_splits(source, None, 0)[2]
    assert len(test) == 16 and not {p.id for p in test} & {p.id for p in seen}

    aurocs = [100 * roc_auc_score([p.label for p in test], s.score(test)) for s, _ in made]
    assert shift.source_auroc == pytest.approx(aurocs[0])
    assert shift.repeats == pytest.approx([aurocs[1] - aurocs[2], aurocs[3] - aurocs[4]])
    # The later classifiers learn from the first one's labels, on pairs that it never saw.
    for (_, pairs), domain in zip(others, ["qqp", "mrpc"] * 2, strict=True):
        assert [p.domain for p in pairs] == [domain] * shift.size and set(pairs).isdisjoint(seen)
        assert [p.label for p in pairs] == [
            score >= first.threshold for score in first.score(pairs)
        ]
    shares = [fmean(p.label for _, pairs in others[n::2] for p in pairs) for n in (0, 1)]
    assert shift.said_paraphrase == pytest.approx({"source": shares[0], "target": shares[1]})


def test_shift_resumes_and_shares_the_sources_classifiers_between_targets(data, tmp_path):
    def measured(target):
        pairs = data / target / "test.jsonl"
        settings = {"classifier": "bow", "repeats": 2, "size": 8, "data": data, "work": tmp_path}
        shift = measure_shift(data / "qqp", pairs, **settings)
        return shift, {(p, p.stat().st_mtime_ns) for p in tmp_path.glob("*/model/best.th")}

    first, kept = measured("mrpc")
    assert len(kept) == 5 and measured("mrpc") == (first, kept)
    _, more = measured("pit2015")
    assert kept < more and len(more) == 7
