"""Rare situations in which a command once lost work, or gave a wrong result without a word."""

import builtins
import errno
import json
import mimetypes
import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from allennlp_dgot import Index, adapt, dedupe, evaluate, load, score_file, tables
from allennlp_dgot.duplicates import _work
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference.runtime import READY_DIRECTORY, Description
from allennlp_dgot.tables import _parquet, write_table
from allennlp_dgot.web import Review, create_app, create_review_app, open_source

PAY, PARCEL, GAME = "How do I pay?", "Where is my parcel?", "Who won the game?"


def write(name, *texts):
    write_table(name, [{"text": text} for text in texts])


def rows_of(output):
    return [json.loads(line) for line in output.splitlines()]


def test_a_line_number_is_no_id_and_a_second_run_changes_nothing(dgot):
    write("week1.csv", PAY, PARCEL)
    write("week2.csv", PAY, GAME)

    def run(file):
        rows = rows_of(dgot("dedupe", file, "--index", "index")[1])
        return [(row["index_id"], row["duplicate_of"], row["exact_copy"]) for row in rows]

    first, second = run("week1.csv"), run("week2.csv")
    assert first == [("2", None, False), ("3", None, False)]
    assert second == [("2#2", "2", True), ("3#2", None, False)]
    assert (run("week1.csv"), run("week2.csv"), len(Index.load("index"))) == (first, second, 4)


def test_the_id_of_a_removed_text_is_not_used_again(fast, tmp_path):
    (index := Index.build([PAY, PARCEL], fast)).save(tmp_path)
    index.remove(["1"])
    assert Index.load(tmp_path, fast).add([GAME])[0].id == "2"


def test_a_full_disk_and_damaged_settings_get_their_own_messages(fast, tmp_path):
    (index := Index.build([PAY], fast)).save(tmp_path)
    index._store._database.execute("PRAGMA max_page_count = 1")
    with TestClient(create_app(fast, index), "http://localhost") as client:
        assert client.post("/add", json={"texts": ["parcel " * 2000]}).status_code == 507
    with closing(sqlite3.connect(tmp_path / "index.sqlite")) as database, database:
        database.execute("DELETE FROM settings")
    with pytest.raises(InputError, match="settings are missing"):
        Index.load(tmp_path)
    described = json.loads((READY_DIRECTORY / "fast@2/model.json").read_text())
    (tmp_path / "model.json").write_text(json.dumps(described | {"fingerprints": []}))
    with pytest.raises(InputError, match="export it again"):
        Description.load(tmp_path)


def test_an_output_that_excel_holds_is_found_first(dgot, monkeypatch):
    def locked(file, mode="r", *arguments, stock=open, **options):
        if str(file) == "out.csv" and mode != "r":
            raise PermissionError(errno.EACCES, "Permission denied")
        return stock(file, mode, *arguments, **options)

    write("in.csv", PAY)
    write("out.csv", PARCEL)
    monkeypatch.setattr(builtins, "open", locked)
    assert "has this file open" in dgot("dedupe", "in.csv", "-o", "out.csv")[2]


def test_the_work_is_kept_until_the_output_is_written(dgot, monkeypatch, tmp_path):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write("in.csv", PAY, PARCEL)
    monkeypatch.setattr(_work, "_FEWEST_TO_KEEP", 1)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with monkeypatch.context() as failing:
        failing.setattr("allennlp_dgot.duplicates.revising._writing.write_table", full)
        assert dgot("dedupe", "in.csv", "-o", "out.csv")[0] == 1
    assert list(tmp_path.rglob("*.sqlite"))
    assert dgot("dedupe", "in.csv", "-o", "out.csv")[0] == 0 and not list(
        tmp_path.rglob("*.sqlite")
    )


def test_the_page_does_not_rely_on_the_systems_file_types(fast, tmp_path):
    mimetypes.add_type("text/plain", ".js")
    write(file := tmp_path / "in.csv", PAY)
    app = create_review_app(Review(open_source(file), tmp_path / "labels.csv"), fast, "in.csv")
    assert (
        "javascript"
        in TestClient(app, "http://localhost").get("/review.js").headers["content-type"]
    )


def test_nanoseconds_are_read_without_pandas():
    import pyarrow

    def refused():
        raise ValueError("Nanosecond resolution temporal type is not safely convertible")

    times = pyarrow.array([1], pyarrow.timestamp("ns"))
    column = SimpleNamespace(to_pylist=refused, cast=times.cast)
    assert _parquet._values(column) == ["1970-01-01 00:00:00.000000001"]


def test_corrections_may_be_empty_have_a_total_or_name_other_texts(dgot, caplog):
    write("in.csv", PAY, GAME)
    assert dgot("dedupe", "in.csv", "--pairs", "pairs.csv")[0] == 0
    assert dgot("dedupe", "in.csv", "--corrections", "pairs.csv")[0] == 0
    Path("labels.csv").write_text(
        f"text1,text2,label\n{PAY},{GAME},1\n{PAY.upper()},{GAME},1\nTotal,,2\n"
    )
    status, output, _ = dgot("dedupe", "in.csv", "--corrections", "labels.csv")
    assert status == 0 and [row["group"] for row in rows_of(output)] == [1, 1]
    assert "line 4: text2 is empty" in caplog.text and "not here (line 3)" in caplog.text


def test_one_class_gives_no_metric(fast, tmp_path):
    (file := tmp_path / "in.csv").write_text(f"text1,text2,label\n{PAY},{PAY},1\n{PAY},{GAME},-1\n")
    assert score_file(file, tmp_path / "out.csv", model=fast).metrics == {}


def test_a_representative_is_spelled_as_its_id(dgot):
    Path("in.csv").write_text(f"id,text\n@home,{PAY}\n")
    assert dgot("dedupe", "in.csv", "--format", "csv")[1].splitlines()[1].count("'") == 0


def test_a_number_is_no_text_of_a_pair(fast):
    with pytest.raises(InputError, match="this has a number"):
        fast.score([(1, "b")])


def test_evaluate_warns_of_labels_that_a_model_learned_from(fast, tmp_path, caplog):
    labels = [
        (f"Order {n} is late", f"Order {n} is {'late!' if n % 2 else 'a hat'}", n % 2)
        for n in range(20)
    ]
    adapt(labels, tmp_path / "mine", fast)
    report = evaluate([*labels[:3], (PAY, GAME, 0)], [fast, load(tmp_path / "mine")])
    assert "learned from 3 of the 4 pairs" in caplog.text
    report.save(page := tmp_path / "report.html")
    assert "learned from 3 of the 4 pairs" in page.read_text(encoding="utf-8")
    assert [bool(result.lead) for result in report.sets["pairs"].models.values()] == [False, False]


def test_an_error_about_the_header_names_the_headers_line(dgot):
    Path("list.csv").write_text("id,title,body\n1,a,b\n")
    Path("pairs.csv").write_text("A title\ntext1,sentence1,text2\na,b,c\n")
    assert "list.csv, line 1: any of the columns" in dgot("dedupe", "list.csv")[2]
    assert "pairs.csv, line 2: any of the columns" in dgot("score", "pairs.csv")[2]


@pytest.mark.parametrize("command", ["score", "dedupe"])
def test_a_capital_id_and_a_trailing_separator_add_no_column(dgot, command):
    names = "text1;text2" if command == "score" else "text;note"
    Path("clean.csv").write_text(f"id;{names}\n7;{PAY};{GAME}\n")
    Path("saved.csv").write_text(f"ID;{names};\n7;{PAY};{GAME};\n")
    assert dgot(command, "saved.csv")[1] == dgot(command, "clean.csv")[1] != ""
    Path("used.csv").write_text(f"id;{names};\n7;{PAY};{GAME};kept\n")
    assert rows_of(dgot(command, "used.csv")[1])[0]["[column 4]"] == "kept"


def test_colour_codes_change_no_score(fast):
    coloured = "\x1b[1;31mHow\x1b[0m can I \x1b[32mpay\x1b[m?"
    assert fast.score([(PAY, coloured)]) == fast.score([(PAY, "How can I pay?")])


@pytest.mark.parametrize("ending", ["csv", "tsv"])
def test_texts_come_back_from_an_output_as_they_went_in(dgot, ending):
    texts = ["=1+1 is two", "'=1+1 is two", "-v fails", "'+' is a sign", "@ann hi", "''@ann hi"]
    write("in.jsonl", *texts)
    dgot("dedupe", "in.jsonl", "--level", "exact", "-o", f"out.{ending}")
    assert [row.cells["text"] for row in tables.read_table(f"out.{ending}")] == texts
    # A table that no command wrote keeps its apostrophes.
    Path("own.csv").write_text("id,text\n1,'+' is a sign\n")
    assert next(tables.read_table("own.csv")).cells["text"] == "'+' is a sign"


def test_copies_in_other_capitals_need_no_model(fast, monkeypatch):
    texts = ["Größe ändern", "GRÖSSE ÄNDERN", "ＯＫ then", "ok then"]
    monkeypatch.setattr(_work, "_scores", lambda _, pairs: [0.0] * len(pairs))
    found = dedupe(texts, fast)
    assert [row["group"] for row in found.groups] == [1, 1, 2, 2]
    assert len(found.kept) == 2 and not any(row["exact_copy"] for row in found.groups)


def test_a_search_does_not_wait_for_another_but_a_change_does(fast):
    index = Index.build([PAY, PARCEL], fast)
    with ThreadPoolExecutor(2) as others:
        with index._store.reading():
            assert others.submit(index.search, [PAY], 1).result(60)[0][0].text == PAY
            removal = others.submit(index.remove, ["0"])
            assert not wait([removal], 0.05).done
        assert removal.result(60) == 1
