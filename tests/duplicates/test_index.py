import copy
import json
import os
import pickle
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from allennlp_dgot import Index, dedupe
from allennlp_dgot.duplicates import _work
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import READY_MODELS
from allennlp_dgot.inference.runtime import READY_DIRECTORY, Description
from allennlp_dgot.tables import write_table
from tests.duplicates.test_dedupe import GROUPS, REQUESTS, TEXTS

WRITER = """
import itertools, sys, allennlp_dgot
index = allennlp_dgot.Index.load(sys.argv[1])
for number in itertools.count():
    print(index.add({f"w{number}": f"Parcel {number} is late"})[0].id, flush=True)
"""
FORMAT_1 = """
PRAGMA user_version = 1;
CREATE TABLE settings (json TEXT);
CREATE TABLE texts (number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, text, grp, vector);
"""


@pytest.fixture
def index(fast, tmp_path):
    index = Index.build(TEXTS, fast)
    index.save(tmp_path / "index")
    return index


def test_changes_last_and_group_numbers_stay(index, fast, tmp_path):
    assert [index.search([text], 1)[0][0].group for text in TEXTS] == GROUPS
    assert index.remove(["3", "unknown"]) == 1
    added = index.add(["How to reset my password?", "Is the shop open on Sundays?"])
    assert added == [{"id": "6", "group": 1}, {"id": "7", "group": 4}]
    for again in (Index.load(tmp_path / "index", fast), pickle.loads(pickle.dumps(index))):
        [found] = again.search([TEXTS[0]], 100)
        assert len(again) == 7 and {match.id for match in found} == set("0124567")
        assert [(match.id, match.score) for match in found[:2]] == [("0", 1), ("4", 1)]


def test_an_id_keeps_its_text(index):
    assert index.add({"0": TEXTS[0]})[0].group == 1 and len(index) == 6
    with pytest.raises(InputError, match="remove it first"):
        index.add({"new": "Hello", "0": "Goodbye"})
    assert len(index) == 6


def test_an_empty_index_fills_and_pickles(fast):
    index = Index.build([], fast)
    assert index.search(["anything"]) == [[]] and index.search([]) == index.add([]) == []
    assert [index.add([text])[0].group for text in TEXTS] == GROUPS
    assert pickle.loads(pickle.dumps(index)).search(TEXTS[:1]) == index.search(TEXTS[:1])


def test_this_weeks_rows_against_last_weeks(dgot):
    Path("one.txt").write_text("\n".join(TEXTS[:2]))
    Path("two.txt").write_text("\n".join(TEXTS[:1:-1]))
    assert dgot("dedupe", "one.txt", "--index", "kept")[0] == 0
    flags = "--index", "kept", "--pairs", "p.csv", "--summary", "s.csv"
    for _ in range(2):
        rows = list(map(json.loads, dgot("dedupe", "two.txt", *flags)[1].splitlines()))
        found = [(r["index_id"], r["group"], r["duplicate_of"], r["group_size"]) for r in rows]
        assert found == [
            ("1#2", 2, "2", 2),
            ("2#2", 1, "1", 3),
            ("3", 3, None, 1),
            ("4", 1, "1", 3),
        ]
    kept = dgot("dedupe", "two.txt", *flags, "--keep", "one", "--min-score", 0.5)[1]
    assert json.loads(kept) == {"text": TEXTS[3]}
    assert "--level same" in dgot("dedupe", "two.txt", *flags, "--level", "topic")[2]


def test_topics_last_too(fast, tmp_path):
    for texts in (REQUESTS[::2], REQUESTS[1::2]):
        found = dedupe(texts, fast, index=tmp_path, level="topic")
        assert [row["group"] for row in found.groups] == [1] * 9 + [2] * 9 + [3] * 9


def test_another_model_a_newer_format_and_damage_are_refused(index, fast, tmp_path):
    other, folder = copy.copy(fast), tmp_path / "index"
    other.backend = copy.copy(fast.backend)
    other.backend.fingerprints = ["other"]
    with pytest.raises(InputError, match="another model"):
        Index.load(folder, other)
    with closing(sqlite3.connect(folder / "index.sqlite")) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(InputError, match="format 3"):
        Index.load(folder, fast)
    (folder / "index.sqlite").write_text("not a database" * 100)
    with pytest.raises(InputError, match="cannot be used"):
        Index.load(folder, fast)


def test_format_1_opens(fast, tmp_path):
    fingerprint = Description.load(READY_DIRECTORY / "fast@2").fingerprints[0]
    settings = {"model": "fast@2", "fingerprint": fingerprint, "level": "same", "token": "t"}
    settings |= {"scores": "list", "min_score": 0.4, "is_chosen": False, "groups": 9}
    [vector] = fast.encode(TEXTS[:1]).summaries
    blob = (vector / (vector @ vector) ** 0.5).astype("<f2").tobytes()
    with closing(sqlite3.connect(tmp_path / "index.sqlite")) as database, database:
        database.executescript(FORMAT_1)
        database.execute("INSERT INTO settings VALUES (?)", [json.dumps(settings)])
        database.execute("INSERT INTO texts VALUES (1, 'a', ?, 7, ?)", [TEXTS[0], blob])
    assert [entry.group for entry in Index.load(tmp_path, fast).add(TEXTS[1:3])] == [10, 7]


def test_threads_a_second_writer_and_a_kill_lose_nothing(index, fast, tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path / "index"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        try:
            names = [writer.stdout.readline().strip()]
            with ThreadPoolExecutor(4) as pool:
                searches = [pool.submit(index.search, TEXTS[3:4], 1) for _ in range(6)]
                added = pool.map(index.add, ({f"t{n}": f"Invoice {n}"} for n in range(4)))
                names += [entry.id for [entry] in added] + [writer.stdout.readline().strip()]
        finally:
            writer.kill()
    assert {search.result()[0][0].id for search in searches} == {"3"}
    [found] = Index.load(tmp_path / "index", fast).search(["anything"], 10_000)
    groups = {match.id: match.group for match in found}
    assert len({groups[name] for name in names}) == 6 and len(index) == len(groups)


REFUND, DOOR, PAY, BILL = (
    "What is the refund period?",
    "What is the door code?",
    "How do I pay?",
    "Where is my bill?",
)


def faq(name, *rows):
    write_table(
        name, [{"id": n, "text": text, "answer": own} for n, (text, own) in enumerate(rows)]
    )
    return name


def answers(index, *texts, **options):
    return [hit and hit.metadata["answer"] for hit in index.lookup(texts, **options)]


def test_an_open_index_follows_the_changed_columns_of_another_writer(dgot):
    dgot("dedupe", faq("v1.csv", (REFUND, "30 days"), (REFUND, "30 days")), "--index", "faq")
    served = Index.load("faq")
    assert answers(served, REFUND) == ["30 days"]
    output = dgot("dedupe", faq("v2.csv", (REFUND, "14 days")), "--index", "faq")[1]
    assert json.loads(output)["representative"] == "0" and len(served) == 2
    assert answers(served, REFUND, where={"answer": "14 days"}) == ["14 days"]
    served.add({"0": REFUND, "1": REFUND}, [{"answer": "7 days"}] * 2)
    served.add({"0": REFUND, "1": REFUND})
    assert answers(served, REFUND) == answers(Index.load("faq"), REFUND) == ["7 days"]


def test_an_edited_text_answers_no_more_and_replace_removes_it(dgot, caplog):
    same = (REFUND, "30 days"), (DOOR, "4711")
    dgot("dedupe", faq("v1.csv", *same, (PAY, "By card")), "--index", "faq")
    dgot("dedupe", faq("v2.csv", *same, (BILL, "Online")), "--index", "faq")
    served = Index.load("faq")
    assert "--replace" in caplog.text and len(served) == 4
    assert answers(served, PAY, BILL) == [None, "Online"]
    dgot("dedupe", "v1.csv", "--index", "faq")
    assert answers(served, PAY, BILL) == ["By card", None]
    dgot("dedupe", "v2.csv", "--index", "faq", "--replace")
    assert len(served) == 3 and served.lookup([BILL])[0].id == "2"
    assert PAY.encode() not in Path("faq/index.sqlite").read_bytes()


def test_a_table_that_numbers_its_rows_anew_outdates_none(dgot):
    dgot("dedupe", faq("week1.csv", (REFUND, "a"), (DOOR, "b")), "--index", "all")
    dgot("dedupe", faq("week2.csv", (PAY, "c"), (BILL, "d")), "--index", "all")
    dgot("dedupe", "week1.csv", "--index", "all")
    assert answers(Index.load("all"), REFUND, PAY) == ["a", "c"]


def test_without_ids_the_latest_answer_holds(fast):
    index = Index.build([REFUND], fast, metadata=[{"answer": "30 days"}])
    index.add([REFUND], [{"answer": "14 days"}])
    assert answers(index, REFUND) == ["14 days"]
    with pytest.raises(InputError, match="these have none"):
        index.add([REFUND], replace=True)


def test_a_replaced_text_is_no_duplicate_of_its_old_self(fast, tmp_path):
    dedupe({"a": PAY}, fast, index=tmp_path)
    found = dedupe({"a": PAY.lower()}, fast, index=tmp_path, replace=True)
    assert len(found.kept) == 1 and found.groups[0]["duplicate_of"] is None


def test_a_replacement_that_fails_loses_nothing(index):
    index._store._database.execute("PRAGMA max_page_count = 1")
    with pytest.raises(OSError, match="No space"):
        index.add({"3": "parcel " * 2000}, replace=True)
    assert len(index) == 6 and index.lookup(TEXTS[3:4])[0].id == "3"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_an_index_is_its_owner_s_alone(index, fast, tmp_path):
    dedupe(TEXTS, fast, index=tmp_path / "other")
    with index._store.writing(), index._store._database as database:
        database.execute("DELETE FROM texts")
        made = list(tmp_path.rglob("*"))
        assert {"index.sqlite-journal", "lock"} <= {path.name for path in made}
        assert {path.stat().st_mode & 0o077 for path in made} == {0}


def test_saving_does_not_replace_another_index_unasked(index, fast, tmp_path):
    other = Index.build([PAY], fast)
    with pytest.raises(InputError, match="an index is here already"):
        other.save(tmp_path / "index")
    assert len(index) == 6
    other.save(tmp_path / "index", replace=True)
    assert len(index) == 1


@pytest.mark.parametrize("recorded", ["fast@2", None])
def test_an_index_keeps_the_encoder_of_its_vectors(fast, monkeypatch, recorded):
    loaded, cross_encoder = [], copy.copy(fast)
    cross_encoder.is_separable, cross_encoder.name, cross_encoder.origin = False, "own", None
    monkeypatch.setattr(_work, "load", lambda name: loaded.append(name) or fast)
    index = Index.build([PAY], cross_encoder)
    settings = index._store.settings
    assert loaded == [settings.pop("encoder")] == [READY_MODELS["fast"]]
    settings |= {"encoder": recorded} if recorded else {}
    assert Index(cross_encoder, index._store).lookup([PAY])[0].id == "0"
    assert loaded[1:] == ["fast@2"]
    settings["encoder"] = "own"
    with pytest.raises(InputError, match="holds the vectors of own"):
        Index(cross_encoder, index._store)
