"""What users stored with 94a2d24 opens whole. These files are never made again."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import allennlp_dgot
from allennlp_dgot import Index, evaluate_groups
from allennlp_dgot._output_settings import read_settings
from allennlp_dgot.duplicates.scoring.list_model import ListModel
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import list_traits
from allennlp_dgot.inference.runtime import READY_DIRECTORY
from allennlp_dgot.web._labels import read_labels

NETWORKS = {"encoder": "all-MiniLM-L6-v2", "reader": "reader_3"}


@pytest.fixture
def pinned(tmp_path, monkeypatch):
    """The values that the release gave. Its files are unpacked into the current folder."""
    shutil.unpack_archive(Path(__file__).with_name("users_files_94a2d24.tar.gz"), tmp_path)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("pinned.json").read_text())


def completed(name):
    """The archive leaves out a model's large files, which equal those in the package."""
    [description] = Path(name).rglob("model.json")
    for part, network in NETWORKS.items():
        for file in ("network.onnx", "tokenizer.json"):
            shutil.copy(READY_DIRECTORY / "networks" / network / file, description.parent / part)
    return name


def rows_of(path):
    with open(path, encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", ["model", "adapted_to_texts", "adapted_to_labels"])
def test_a_folder_scores_as_it_did(pinned, name):
    scorer = allennlp_dgot.load(completed(name))
    assert scorer.score(pinned["pairs"]) == pytest.approx(pinned[name]["scores"], abs=0.03)
    assert scorer.threshold == pinned[name]["threshold"]
    assert scorer.fingerprint == pinned[name]["fingerprint"]


def test_a_learned_domain_still_lowers_a_shared_form(pinned):
    # These scores lie too near 0 for the tolerance above to tell them apart.
    scorer = allennlp_dgot.load(completed("adapted_to_texts"))
    [prediction] = scorer.predict([pinned["pairs"][3]])
    assert prediction["score"] < prediction["base_score"] / 5


def test_checksums_still_notice_a_changed_file(pinned):
    with open(f"{completed('model')}/reader/config.json", "a") as config:
        config.write("\n")
    with pytest.raises(InputError, match="reader/config.json is not what was exported"):
        allennlp_dgot.load("model")


def test_a_folder_keeps_its_own_list_model(pinned):
    file = list_traits(allennlp_dgot.load(completed("model"))).list_model
    assert file.samefile("model/list_model.json")
    stored = json.loads(file.read_text())
    assert stored["fingerprint"] == pinned["list_model"]
    assert ListModel.load(file).align.calibration == stored["align"]["calibration"]


def test_an_index_keeps_its_rows_and_groups(pinned):
    index = Index.load("index")
    assert index.scorer.name in ("fast", "fast@3")
    [found] = index.search(["anything"], 99)
    assert {m.id: [m.text, m.group, m.metadata] for m in found} == pinned["index"]
    added = index.add({"x": "The discount code isn't working.", "y": "Who won the match?"})
    assert [entry.group for entry in added] == [8, 12]


def test_an_index_of_columns_keeps_its_columns_and_metadata(pinned):
    index, priya = Index.load("row_index"), {"name": "Priya Raman", "town": "Stirling"}
    priya["born"] = "1990-07-25"
    [found] = index.search([priya], 99)
    assert {m.id: [m.text, m.group, m.metadata] for m in found} == pinned["row_index"]
    assert index.lookup([priya])[0].id == "c"
    assert index.lookup([priya], where={"tier": "gold"}) == [None]


@pytest.mark.parametrize("name", ["labels.csv", "labels.xlsx"])
def test_a_labels_file_keeps_its_answers_and_edits(pinned, dgot, name):
    labels = list(read_labels(Path(name)))
    assert [(row.label, row.weight) for row in labels[:3]] == [(1, 2.5), (0, 1), (None, 3)]
    edits = [(row.edit.action, row.edit.step, row.edit.id1) for row in labels[3:]]
    assert edits == [("move out", 1, "103"), ("merge", 2, "109"), ("move", 3, "107")]

    assert dgot("dedupe", "tickets.csv", "--corrections", name, "-o", "again.csv")[0] == 0
    group = {row["id"]: row["group"] for row in rows_of("again.csv")}
    for one, other in [("102", "116"), ("109", "110"), ("107", "104")]:
        assert group[one] == group[other]
    for one, other in [("111", "115"), ("103", "101")]:
        assert group[one] != group[other]


def test_the_settings_beside_an_output(pinned, dgot):
    of_groups = {"model_path": "model", "corrections": "labels.csv", "min_score": 0.6}
    assert read_settings("groups.csv", "dedupe") == of_groups
    of_matches = {"against": "supplier.csv", "on": ["title"], "one_to_one": True}
    assert read_settings("matches.csv", "match") == of_matches
    completed("model")
    for output in ("groups.csv", "matches.csv"):
        assert dgot("review", output, "--export", f"sheet_of_{output}")[0] == 0
        assert rows_of(f"sheet_of_{output}")


def test_a_groups_report_is_written_again_with_every_field(pinned):
    evaluate_groups("groups.csv", "truth.csv").save("again.json")
    stored, again = (json.loads(Path(n).read_text()) for n in ("groups_report.json", "again.json"))
    assert (stored["right"], stored["found"], stored["true"]) == (2, 4, 8)
    assert {key: again[key] for key in stored} == stored
