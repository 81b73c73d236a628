import copy
import json
import pickle
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from allennlp_dgot import Index, dedupe
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference.runtime import READY_DIRECTORY, Description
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
