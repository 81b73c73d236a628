"""Data as it comes: several files, nested fields, and a Hugging Face Dataset."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from allennlp_dgot import Index, dedupe
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables import read_table, write_table

PAY, PARCEL = "How do I pay?", "Where is my parcel?"


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "parts").joinpath("later").mkdir(parents=True)
    write_table(folder / "a.csv", [{"text": PAY, "team": "x"}, {"text": PARCEL, "team": "y"}])
    write_table(folder / "later/b.jsonl.gz", [{"Text": "new"}, {"Text": PAY.upper()}])
    (folder / ".DS_Store").write_bytes(b"\0")
    (folder / "logo.png").write_bytes(b"\0")
    return folder


def test_a_folder_and_its_files_are_one_table(dgot, folder, caplog):
    rows = lines(dgot("dedupe", folder, "--level", "exact")[1])
    assert [row["group"] for row in rows] == [1, 2, 3, 1]
    assert [rows[0]["id"], rows[3]["id"]] == ["a.csv:2", "later/b.jsonl.gz:2"]
    assert "logo.png" in caplog.text and ".DS_Store" not in caplog.text
    files = folder / "a.csv", folder / "later/b.jsonl.gz"
    assert lines(dgot("dedupe", *files, files[0], "--level", "exact")[1]) == rows
    assert dedupe(list(files), level="exact").groups == rows
    assert "overwrite" in dgot("dedupe", folder, "-o", folder / "a.csv")[2]


def test_ids_that_differ_between_files_stay_as_they_are(tmp_path):
    for name in "ab":
        write_table(tmp_path / f"{name}.csv", [{"id": f"{name}1", "text": PAY}])
    assert [row["id"] for row in dedupe(tmp_path, level="exact").groups] == ["a1", "b1"]
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="this folder has no file"):
        dedupe(tmp_path / "empty", level="exact")


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
def test_a_nested_field_is_named_by_its_path(dgot, ending):
    rows = [
        {"meta": {"key": f"k{n}"}, "messages": [{"content": text} for text in texts]}
        for n, texts in enumerate([[PAY, "By card."], [PAY.lower(), "In cash."], [], [PARCEL]])
    ]
    write_table(file := f"chats.{ending}", rows)
    flags = "--column", "text=messages[0].content", "--column", "id=meta.key", "--level", "exact"
    found = lines(dgot("dedupe", file, *flags)[1])
    assert [(row["id"], row.get("group")) for row in found] == [
        ("k0", 1),
        ("k1", 1),
        ("k2", None),
        ("k3", 2),
    ]
    assert "messages[0].content" in found[2]["error"]
    flags += "--keep", "one", "-o", "kept.jsonl"
    assert dgot("dedupe", file, *flags)[0] == 0
    assert lines(Path("kept.jsonl").read_text()) == rows
    assert dgot("dedupe", file, *flags, "--min-score", 1)[0] == 0
    assert lines(Path("kept.jsonl").read_text()) == [rows[0], *rows[2:]]
    assert "meta.title" in dgot("dedupe", file, "--column", "text=meta.title")[2]


class Dataset:
    """The part of Hugging Face's that is used, since that library is no dependency."""

    features = None

    def __init__(self, rows):
        self.rows = rows

    @classmethod
    def from_list(cls, rows):
        return cls(rows)

    @classmethod
    def from_dict(cls, columns):
        rows = zip(*columns.values(), strict=True)
        return cls([dict(zip(columns, row, strict=True)) for row in rows])

    def to_list(self):
        return self.rows

    def select(self, places):
        return Dataset([self.rows[place] for place in places])


def test_a_dataset_gives_a_dataset():
    given = Dataset.from_dict({"text": [PAY, "", PAY, PARCEL], "n": [0, 1, 0, 3]})
    found = dedupe(given, level="exact")
    assert [row["n"] for row in found.kept.rows] == [0, 1, 3]
    assert [row["group"] for row in found.to_frame().rows] == [1, None, 1, 2]


def kept_texts(path):
    return [row.cells["text"] for row in read_table(path)]


@pytest.fixture
def tickets(tmp_path):
    (folder := tmp_path / "tickets").mkdir()
    write_table(folder / "a.csv", [{"text": PAY}, {"text": "Old wording"}, {"text": PAY}])
    write_table(folder / "b.csv", [{"text": PARCEL}, {"text": PAY}])
    (folder / "README.txt").write_text("Tickets of the year.\n")
    return folder


def test_a_folder_s_outputs_are_not_read_as_its_data(dgot, tickets):
    flags = ["--level", "exact", "--keep", "one"]
    for name in ("removed", "pairs", "summary"):
        flags += [f"--{name}", tickets / f"{name}.csv"]
    assert dgot("dedupe", tickets, *flags, "-o", tickets / "clean.csv")[0] == 0
    write_table(tickets / "a.csv", [{"text": PAY}, {"text": "New wording"}])
    for name in ("clean.csv", "again.csv"):
        assert dgot("dedupe", tickets, *flags, "-o", tickets / name)[0] == 0
        assert kept_texts(tickets / name) == [PAY, "New wording", PARCEL]
    assert len(dedupe(tickets, level="exact").groups) == 4


def test_a_result_of_another_run_is_known_by_its_headers(dgot, tickets):
    dgot("dedupe", tickets / "a.csv", "--level", "exact", "-o", tickets / "groups.xlsx")
    assert len(dedupe(tickets, level="exact").groups) == 5


def test_an_output_whose_sources_are_gone_is_data(dgot, tickets):
    command = "dedupe", tickets, "--level", "exact", "--keep", "one", "-o", tickets / "clean.csv"
    dgot(*command)
    for name in "ab":
        (tickets / f"{name}.csv").unlink()
    write_table(tickets / "c.csv", [{"text": "Hello"}])
    assert "overwrite" in dgot(*command)[2]
    assert len(dedupe(tickets, level="exact").groups) == 4


def test_rows_kept_into_the_bank_from_elsewhere_join_it(dgot, tickets):
    write_table("new.csv", [{"text": "Hello"}, {"text": PAY}])
    flags = "--against", tickets, "--level", "exact", "--keep", "one"
    dgot("dedupe", "new.csv", *flags, "-o", tickets / "c.csv")
    assert kept_texts(tickets / "c.csv") == ["Hello"]
    assert dedupe(["Hello"], against=tickets, level="exact").kept == []


def test_a_table_is_not_compared_with_itself(dgot, tickets):
    one, other = tickets / "a.csv", tickets / "b.csv"
    assert dedupe(one, against=tickets, level="exact").kept == [{"text": "Old wording"}]
    assert dedupe(tickets, against=other, level="exact").kept == [{"text": "Old wording"}]
    matched = lines(dgot("match", one, tickets)[1])
    assert [row["match_text"] for row in matched] == [PAY, None, PAY]
    Path("link.csv").symlink_to(one)
    for texts, bank in ((one, "link.csv"), (tickets, tickets), ([one, other], other)):
        with pytest.raises(InputError, match="the bank is the list itself"):
            dedupe(texts, against=bank, level="exact")


def test_an_id_is_no_compared_column_where_files_share_one(fast, tmp_path):
    (folder := tmp_path / "parts").mkdir()
    write_table(folder / "a.csv", [{"id": 1, "text": PAY}, {"id": 2, "text": PARCEL}])
    write_table(folder / "b.csv", [{"id": 2, "text": PAY}])
    assert len(dedupe(folder, fast, index=tmp_path / "index").kept) == 2
    write_table(folder / "b.csv", [{"id": 2, "text": "Who won?"}])
    dedupe(folder, fast, index=tmp_path / "index", replace=True)
    assert len(Index.load(tmp_path / "index", fast)) == 3


def test_what_the_shell_sends_into_the_folder_is_an_output_too(tickets):
    command = [sys.executable, "-m", "allennlp_dgot", "dedupe", tickets, "--level", "exact"]
    with open(tickets / "clean.jsonl", "wb") as file:
        subprocess.run([*command, "--keep", "one"], stdout=file, check=True)
    assert len(kept_texts(tickets / "clean.jsonl")) == 3
    assert len(dedupe(tickets, level="exact").groups) == 5
