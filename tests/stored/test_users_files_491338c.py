"""What users stored with 491338c opens whole. These files are never made again."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import allennlp_dgot
from allennlp_dgot import Index, dedupe
from allennlp_dgot.inference.runtime import READY_DIRECTORY, pretrained_graph
from allennlp_dgot.web._labels import read_labels

NETWORKS = {"encoder": "all-MiniLM-L6-v2", "reader": "reader"}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """The archive leaves out the large files, which equal those in the package."""
    root = tmp_path_factory.mktemp("stored")
    shutil.unpack_archive(Path(__file__).with_name("users_files_491338c.tar.gz"), root)
    for folder in ("model", "adapted/base"):
        for part, name in NETWORKS.items():
            graph = pretrained_graph(f"allennlp_dgot/{name}", part == "reader", int8=True)
            (root / folder / part / "network.onnx").write_bytes(graph)
            shutil.copy(READY_DIRECTORY / f"networks/{name}/tokenizer.json", root / folder / part)
    return root


@pytest.fixture(scope="module")
def pinned(stored):
    return json.loads((stored / "pinned.json").read_text())


@pytest.mark.parametrize("name", ["model", "adapted"])
def test_a_folder_scores_as_it_did_and_finds_duplicates(stored, pinned, name):
    scorer = allennlp_dgot.load(stored / name)
    assert scorer.score(pinned["pairs"]) == pytest.approx(pinned[name]["scores"], abs=0.03)
    assert scorer.threshold == pinned[name]["threshold"]
    assert scorer.fingerprint == pinned[name]["fingerprint"]
    [pair] = dedupe(pinned["pairs"][0], scorer, scores="model").pairs
    assert pair["score"] == pytest.approx(pinned[name]["scores"][0], abs=0.03)


@pytest.mark.parametrize(("name", "groups"), [("index", [1, 6]), ("strict_index", [4, 5])])
def test_an_index_keeps_its_rows_its_group_numbers_and_its_chosen_cut_off(
    stored, pinned, name, groups
):
    index = Index.load(stored / name)
    [found] = index.search(["anything"], 99)
    assert {match.id: [match.text, match.group] for match in found} == pinned[name]
    # This scores between the usual cut-off and the chosen one, which is 0.95.
    reworded = "My password needs changing, what are the steps?"
    added = index.add({"x": reworded, "y": "Who won the match?"})
    assert [entry.group for entry in added] == groups


@pytest.mark.parametrize("name", ["labels.csv", "labels.xlsx"])
def test_a_labels_file_keeps_its_meaning(stored, pinned, fast, name):
    labels = [(row.label, row.weight) for row in read_labels(stored / name)]
    assert labels == [(0, 3), (1, 0), (None, 2.5)]
    found = dedupe(pinned["texts"], fast, corrections=stored / name)
    assert [row["group"] for row in found.groups] == pinned["groups_under_labels"]


def test_an_index_of_format_1_is_migrated_only_by_a_change(stored, pinned, fast, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("users_files_491338c.tar.gz"), tmp_path)
    before = (file := tmp_path / "index/index.sqlite").read_bytes()
    reader, writer = (Index.load(file.parent, fast) for _ in range(2))
    assert reader.search(["anything"], 1)[0][0].metadata == {} and file.read_bytes() == before
    writer.add({"x": "Who won the match?"}, metadata=[{"team": "sport"}])
    [found] = reader.search(["Who won the match?"], 99)
    assert (found[0].id, found[0].metadata) == ("x", {"team": "sport"})
    assert {match.id: [match.text, match.group] for match in found[1:]} == pinned["index"]
    with closing(sqlite3.connect(file)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)


def test_the_name_fast_means_the_model_that_an_index_was_built_with(dgot, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("users_files_491338c.tar.gz"), tmp_path)
    Path("new.txt").write_text("Who won the match?\n")
    assert dgot("dedupe", "new.txt", "--index", "index", "--model", "fast")[0] == 0
    assert Index.load("index", "fast").scorer.name == "fast@2"
    assert "another model" in dgot("dedupe", "new.txt", "--index", "index", "--model", "fast@3")[2]
