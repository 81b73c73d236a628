"""`dgot prepare --own`, and the configs that it writes."""

import json
import shutil
from collections import Counter

import pytest

from allennlp_dgot._configs import write_examples
from allennlp_dgot.commands import main
from allennlp_dgot.corpora import _catalogue, prepare
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments import load_records
from allennlp_dgot.experiments._model_configs import load_config, model_name
from allennlp_dgot.inputs import SPLITS, read_pairs

NAMES = ("bank", "travel", "software")


@pytest.fixture(autouse=True)
def corpora(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_catalogue, "GLOVE", ())
    monkeypatch.setattr("allennlp_dgot.corpora._sources.fetch", None)
    write_examples(tmp_path, corpora=True)
    return {name: f"{name}.tsv" for name in NAMES}


def table(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("text1,text2,label\n" + "".join(f"{a},{b},{label}\n" for a, b, label in rows))
    return path


def numbered(count, start=0):
    return [(f"left {n}", f"right {n}", int(n % 6 == 0)) for n in range(start, start + count)]


def written(domain, data="data"):
    files = {split: f"{data}/{domain}/{split}.jsonl" for split in SPLITS}
    return {s: [(p.text1, p.text2, p.label) for p in read_pairs(f)] for s, f in files.items()}


@pytest.mark.parametrize("disjoint", [False, True])
def test_every_pair_is_kept_and_copies_share_a_split(tmp_path, disjoint):
    copies = [(b.upper(), a, 1 - label) for a, b, label in numbered(30)]
    rows = numbered(9000) + copies
    manifest = prepare(own={"faq": table(tmp_path / "faq.csv", rows)}, disjoint=disjoint)
    splits = written("faq")
    assert Counter(sum(splits.values(), [])) == Counter(rows)
    assert (list(manifest["corpora"]), manifest["vectors"]) == (["faq"], None)
    assert set(manifest["corpora"]["faq"]["shared_sentences"].values()) == {0}
    assert len(splits["test"]) == pytest.approx(len(rows) / 6, abs=1)
    shares = [sum(row[2] for row in own) / len(own) for own in splits.values()]
    assert shares == pytest.approx([1 / 6] * 3, abs=0.005)


def test_the_splits_do_not_depend_on_the_order_of_rows(tmp_path):
    prepare("one", own={"faq": table(tmp_path / "a.csv", numbered(60))})
    prepare("other", own={"faq": table(tmp_path / "b.csv", numbered(60)[::-1])})
    assert written("faq", "one") == written("faq", "other")


def test_a_folder_keeps_its_own_splits_but_trains_on_no_test_pair(tmp_path):
    rows = {"train": numbered(20), "validation": numbered(8, 20), "test": numbered(9, 18)}
    for name, split in {"faq_train": "train", "Dev": "validation", "test": "test"}.items():
        table(tmp_path / f"faq/{name}.csv", rows[split])
    (tmp_path / "faq/train.py").write_text("print()")
    manifest = prepare(own={"faq": "faq"})
    rows["train"] = numbered(18)
    assert {s: set(own) for s, own in written("faq").items()} == {s: set(rows[s]) for s in rows}
    assert manifest["corpora"]["faq"]["skipped"]["repeated"] == 2
    table(tmp_path / "faq/test.csv", numbered(20))
    with pytest.raises(InputError, match="faq_train.csv: without the pairs that the validation"):
        prepare(own={"faq": "faq"})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"train": 12, "test": 12}, "faq: this folder has no validation file"),
        ({"train": 12, "dev": 12, "val": 12, "test": 12}, "dev.csv and val.csv could both be"),
        ({"train": 12, "dev": 1, "test": 12}, "dev.csv: every pair has the label 1"),
    ],
)
def test_a_wrong_folder_is_named(tmp_path, files, message):
    for name, count in files.items():
        table(tmp_path / f"faq/{name}.csv", numbered(count))
    with pytest.raises(InputError, match=message):
        prepare(own={"faq": "faq"})
    assert not (tmp_path / "data").exists()


def test_too_few_pairs_and_reserved_names_are_refused(tmp_path):
    with pytest.raises(InputError, match="faq.csv: it has 2 paraphrases and 10 other pairs"):
        prepare(own={"faq": table(tmp_path / "faq.csv", numbered(12))})
    with pytest.raises(InputError, match="configs names another folder"):
        prepare(own={"configs": "bank.tsv"})


def test_no_corpus_is_removed_for_want_of_an_option(tmp_path, corpora):
    before = prepare(sample=True)
    with pytest.raises(InputError, match="holds mrpc, parade, pit2015, qqp.*another --out"):
        prepare(own=corpora)
    assert json.loads((tmp_path / "data/manifest.json").read_text()) == before
    assert len(prepare(own=corpora, sample=True)["corpora"]) == 7
    assert (tmp_path / "data/configs/decatt_ot_heldout_mrpc.jsonnet").exists()
    with pytest.raises(InputError, match="holds bank, software, travel"):
        prepare(sample=True)
    for name in corpora:
        shutil.rmtree(tmp_path / "data" / name)
    prepare(sample=True)
    assert not (tmp_path / "data/configs").exists()


def test_an_added_table_needs_none_of_the_papers_corpora(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "v.txt").write_text("the 0.1 0.2\n")
    manifest = prepare(source="own", add={"faq": "bank.tsv"}, vectors="v.txt")
    assert (list(manifest["corpora"]), manifest["vectors"]["rows"]) == (["faq"], 1)


def test_configs_follow_the_domains_and_an_edited_one_is_spared(tmp_path, corpora):
    prepare(own=corpora)
    del corpora["travel"]
    shutil.rmtree(tmp_path / "data/travel")
    prepare(own=corpora)
    folder = tmp_path / "data/configs"
    assert {path.stem for path in folder.glob("*.jsonnet")} == {
        model + ending
        for model in ("minilm", "minilm_cosine", "minilm_ot")
        for ending in ("", "_heldout_bank", "_heldout_software")
    }
    (folder / "minilm.jsonnet").write_text("{}")
    with pytest.raises(InputError, match="minilm.jsonnet: this file has been edited"):
        prepare(own=corpora)
    assert (folder / "minilm.jsonnet").read_text() == "{}"


def test_a_written_config_is_the_shipped_one_on_other_data(corpora):
    prepare(own=corpora, sample=True)
    for model in ("minilm", "minilm_cosine", "minilm_ot", "decatt", "decatt_ot", "bimpm_ot"):
        path = f"data/configs/{model}_heldout_bank.jsonnet"
        assert model_name(path) == model
        assert load_config(path, "travel", ["bank"]) == load_config(model, "travel", ["bank"])


def test_another_encoder_is_one_setting(corpora):
    prepare(own=corpora, encoder="someone/Small-v2@abc")
    config = load_config("data/configs/small-v2_ot.jsonnet", "bank", ["travel"])
    assert config["model"]["backbone"]["model_name"] == "someone/Small-v2@abc"


def test_a_config_trains_as_it_is_after_its_folder_has_moved(tmp_path, corpora, allennlp):
    (tmp_path / "v.txt").write_text("the 0.1 0.2\n")
    prepare(own=corpora, vectors="v.txt")
    (tmp_path / "data").rename("moved")
    allennlp("train", "moved/configs/decatt_ot_heldout_bank.jsonnet", "-s", "run")
    metrics = json.loads((tmp_path / "run/metrics.json").read_text())
    validated = [name for name in NAMES if f"best_validation_{name}_accuracy" in metrics]
    assert validated == ["travel", "software"]


def test_the_benchmark_runs_every_written_config(tiny_models, corpora, capsys):
    assert main(["prepare", "--own", *(f"{name}={file}" for name, file in corpora.items())]) == 0
    assert main(["benchmark", "--heldout", "bank", "--jobs", "0", "--out", "grid"]) == 0
    records = load_records("grid")
    assert [r.model for r in records] == ["minilm", "minilm_cosine", "minilm_ot", "overlap"]
    assert {record.results[0]["source"] for record in records} == {"software+travel"}
    table = capsys.readouterr().out.partition("## Held-out AUROC\n")[2].partition("##")[0]
    assert table.count("[") == 2 * len(records)
