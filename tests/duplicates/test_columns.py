"""Rows of several columns. customers.csv is model-written, and its people are invented."""

import csv
import json
import pickle
import random
from pathlib import Path

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allennlp_dgot import Index, dedupe, evaluate_groups, match
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import _load
from allennlp_dgot.inputs import joined_cells, split_cells
from allennlp_dgot.tables import write_table
from allennlp_dgot.text import date_readings, number_readings

FILE = Path(__file__).with_name("customers.csv")
ROWS = list(csv.DictReader(FILE.read_text(encoding="utf-8").splitlines()))
ON = ["name", "street", "town", "phone", "born", "spent"]
TRUE = [{"1", "2"}, {"4", "5"}, {"8", "9"}, {"11", "12"}, {"14", "15"}, {"18", "19"}]


def shared(found):
    members = {}
    for row in found.groups:
        members.setdefault(row["group"], set()).add(row["id"])
    return sorted((ids for ids in members.values() if len(ids) > 1), key=lambda s: min(map(int, s)))


def test_a_table_without_prose_is_grouped_with_no_model(monkeypatch, caplog):
    monkeypatch.setattr(_load, "_open", lambda *_: pytest.fail("a model was loaded"))
    caplog.set_level("INFO")
    found = dedupe(FILE, on=ON)
    assert shared(found) == TRUE
    assert "phone:phone, born:date, spent:number" in caplog.text
    assert found.groups[1]["name"] == "Varga, Inés" and found.groups[1]["entity"] == "a"
    assert shared(pickle.loads(pickle.dumps(found)).cut(1)) == TRUE[-1:]


def test_the_order_of_rows_and_the_kind_of_input_change_nothing():
    shuffled = random.Random(0).sample(ROWS, len(ROWS))
    frame = pandas.read_csv(FILE, dtype=str, keep_default_na=False)
    assert shared(dedupe(shuffled, on=ON)) == shared(dedupe(frame, on=",".join(ON))) == TRUE


def test_each_column_has_a_share_and_an_empty_cell_none():
    pairs = {frozenset((p["id1"], p["id2"])): p for p in dedupe(FILE, on=ON).iter_pairs(0)}
    twins, namesakes = pairs[frozenset("45")], pairs[frozenset("67")]
    assert twins["share_phone"] == 0 < twins["share_born"]
    assert namesakes["share_born"] < 0 < namesakes["share_name"]
    assert sum(abs(twins[f"share_{header}"]) for header in ON) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("on", [ON, ON[:-1], ["name", "street", "born"], ON[:4]])
def test_one_couple_among_few_rows_is_clearly_apart(on):
    scores = {
        frozenset((p["id1"], p["id2"])): p["score"] for p in dedupe(FILE, on=on).iter_pairs(0)
    }
    assert max(scores[frozenset("13")], scores[frozenset("23")]) < 0.35


def people(count):
    chance = random.Random(0)

    def word():
        return "".join(chance.choices("abcdefghiklmnoprstuv", k=7))

    return [
        {
            "first": word(),
            "last": word(),
            "code": word(),
            "town": word(),
        }
        for _ in range(count)
    ]


def test_any_one_cell_may_be_wrong():
    rows, on = people(600), ["first", "last", "code", "town"]
    copies = [row | {on[n % 4]: row[on[n % 4]][::-1]} for n, row in enumerate(rows[:200])]
    table = [row | {"entity": n % 600} for n, row in enumerate(rows + copies)]
    found = evaluate_groups(dedupe(table, on=on).groups, "entity")
    # No two rows agree throughout, so a few of the copies look like relatives.
    assert found.precision == 1 and found.recall >= 0.85


def test_an_amount_may_drift_in_every_row():
    ours = [row | {"price": f"{n % 40}.5"} for n, row in enumerate(people(200))]
    theirs = [row | {"price": f"{7 * n % 41}.25"} for n, row in enumerate(ours)]
    found = match(ours, theirs, on="first,last,price")
    assert [row["match_id"] for row in found.rows] == [row["id"] for row in found.rows]


def test_a_rare_equal_value_counts_for_more_than_a_common_one():
    rows = people(300)
    for row in rows[1:150]:
        row["last"] = "smith"
    copies = [row | {"code": ""} for row in rows[:2]]
    found = dedupe(rows + copies, on="first,last,code")
    shares = {min(int(p["id1"]), int(p["id2"])): p["share_last"] for p in found.iter_pairs(0.1)}
    assert shares[0] > 3 * shares[1]


def test_answers_refine_the_weights():
    rows = people(200)
    copies = [row | {"first": "zzzzzzz"} for row in rows[:30]] + [
        row | {"code": ""} for row in rows[30:90]
    ]

    def share(**more):
        pairs = dedupe(rows + copies, on="first,last,code:exact", **more).iter_pairs(0)
        return next(p["share_first"] for p in pairs if {p["id1"], p["id2"]} == {"0", "200"})

    texts = [row["text"] for row in dedupe(rows + copies, on="first,last,code:exact").groups]
    noes = [{"text1": texts[n], "text2": texts[200 + n], "label": 0} for n in range(1, 30)]
    # Where no duplicate has another first name, such a name speaks against a pair more strongly.
    assert share(corrections=noes) < share() - 0.05


def test_only_rows_of_one_block_are_compared():
    rows = [row | {"shop": "north" if row["id"] != "5" else "south"} for row in ROWS]
    rows[-2]["shop"] = "east"
    assert shared(dedupe(rows, on=ON, block="shop")) == [TRUE[0], *TRUE[2:5]]


def test_prose_is_checked_by_the_model(fast):
    body = "It happens on my phone and on my laptop since the update of last week."
    titles = ["How do I enable roaming?", "How can I enable roaming?", "How do I disable roaming?"]
    rows = [{"title": title, "body": body} for title in titles]
    rows.append({"title": "Where is my parcel?", "body": "It was due on Monday and has not come."})
    found = dedupe(rows, fast, on="title,body")
    assert [row["group"] for row in found.groups] == [1, 1, 2, 3] and not found.unchecked


def test_two_tables_with_other_headers_and_other_ways_to_write_values(dgot):
    Path("a.csv").write_text(
        'id,name,price,sold\na1,Oak table,"$1,250.00",01/31/2021\na2,Pine shelf,$89.50,02/03/2021\n'
    )
    Path("b.csv").write_text(
        "id;title;price;sold\nb1;Pine Shelf;89,50 €;3 Feb 2021\n"
        "b2;Oak table;1.250,00 €;31.01.2021\nb3;Oak table;310,00 €;15.06.2019\n",
        encoding="utf-8",
    )
    status, out, _ = dgot("match", "a.csv", "b.csv", "--on", "name=title,price,sold")
    first, second = map(json.loads, out.splitlines())
    assert status == 0 and (first["match_id"], second["match_id"]) == ("b2", "b1")
    assert first["text"] == first["match_text"] == "Oak table | 1250 | 2021-01-31"
    assert first["price"] == "$1,250.00" and second["share_sold"] > 0


@pytest.mark.parametrize(
    ("cell", "values"),
    [
        ("1 234,5", {"1234.5"}),
        ("CHF 1'200", {"1200"}),
        ("(12.50)", {"-12.5"}),
        ("−3", {"-3"}),
        ("1,250", {"1250", "1.25"}),
        ("0,250", {"0.25"}),
        ("12 EUR", {"12"}),
        ("1.2.3", set()),
        ("A4", set()),
    ],
)
def test_numbers_read_as_people_type_them(cell, values):
    assert set(number_readings(cell).values()) == values


@pytest.mark.parametrize(
    ("cell", "values"),
    [
        ("2021-03-04 00:00:00", {"2021-03-04"}),
        ("19840317", {"1984-03-17"}),
        ("March 4th, 2021", {"2021-03-04"}),
        ("04/03/21", {"2021-03-04", "2021-04-03"}),
        ("31/02/2021", set()),
        ("May 2021", set()),
    ],
)
def test_dates_read_as_people_type_them(cell, values):
    assert set(date_readings(cell).values()) == values


def test_an_ambiguous_or_unreadable_value_gets_a_message(caplog):
    rows = [{"name": "A", "day": "03/04/2021"}, {"name": "B", "day": "soon"}]
    assert dedupe(rows, on="name,day:date").groups[0]["text"] == "A | 2021-04-03"
    assert "'03/04/2021' can be read in two ways" in caplog.text and "no date (1," in caplog.text
    caplog.clear()
    rows[1]["day"] = "12/25/2021"
    assert dedupe(rows, on="name,day").groups[0]["text"] == "A | 2021-03-04" and not caplog.text


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text("a |\\").map(str.strip), min_size=1, max_size=4))
def test_joined_cells_come_back(cells):
    assert split_cells(joined_cells(cells), len(cells)) == cells


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--on nmae,town", "line 1: no 'nmae' column among 'id', 'name'"),
        ("--on name,twon", "(the nearest is 'town')"),
        ("--on name,born:dat", "no 'born:dat' column"),
        ("--on name,name", "twice"),
        ("--block town", "needs --on"),
        ("--on name,born --block town --level topic", "does not go with"),
        ("--on name,born --column text=name", "leave out --column"),
    ],
)
def test_mistakes_get_one_line(dgot, flags, words):
    status, _, errors = dgot("dedupe", FILE, *flags.split())
    assert status == 1 and words in errors and errors.count("\n") == 1


def test_rows_without_values_are_kept_and_join_nothing():
    empty = [
        dict.fromkeys(ROWS[0], cell) | {"id": str(21 + n)} for n, cell in enumerate(["", "-"] * 2)
    ]
    found = dedupe(ROWS + empty, on=ON)
    assert [row["id"] for row in found.kept][-4:] == ["21", "22", "23", "24"]


def test_an_index_compares_its_columns_and_returns_the_others(dgot, fast):
    later = [row for row in ROWS if row["id"] in ("2", "5", "7", "15")]
    write_table("first.csv", [row for row in ROWS if row not in later])
    write_table("later.csv", later)
    assert dgot("dedupe", "first.csv", "--on", ",".join(ON), "--index", "index")[0] == 0
    out = dgot("dedupe", "later.csv", "--index", "index")[1]
    rows = list(map(json.loads, out.splitlines()))
    assert [row["duplicate_of"] for row in rows] == ["1", "4", None, "14"]
    assert [row["duplicate_entity"] for row in rows] == ["a", "c", None, "j"]
    assert (
        "the index compares name:name"
        in dgot("dedupe", FILE, "--on", "name,town", "--index", "index")[2]
    )
    asked = [
        ROWS[9] | {"name": ROWS[9]["name"].upper(), "spent": ""},
        ROWS[9] | {"name": "Margit Olson"},
        dict.fromkeys(ON, "") | {"name": "Bo Li"},
    ]
    hit, *misses = pickle.loads(pickle.dumps(Index.load("index", fast))).lookup(asked)
    assert (hit.id, hit.metadata["entity"], misses) == ("10", "g", [None, None])


def test_a_filter_applies_before_the_best_are_chosen(fast):
    texts = [f"How do I reset password number {number}?" for number in range(60)]
    index = Index.build(texts, fast, metadata=[{"team": "it", "floor": 1}] * 60)
    index.add({"far": "Where is the canteen?"}, metadata=[{"team": "hr", "floor": 2}])
    for each in (index, pickle.loads(pickle.dumps(index))):
        for where in ({"team": "hr"}, {"team": ["hr", "legal"], "floor": "2"}):
            [[best]] = each.search([texts[0]], 5, where=where)
            assert (best.id, best.metadata) == ("far", {"team": "hr", "floor": 2})
    assert index.search([texts[0]], where={"team": "none"}) == [[]]
    assert [hit.id for hit in index.search([texts[0]], min_score=0.99)[0]] == ["0"]
    assert index.lookup([texts[0]], where={"team": "hr"}) == [None]
    with pytest.raises(InputError, match="a mapping for each of the 1 texts"):
        index.add(["One text"], metadata=[{}, {}])


def test_groups_are_scored_against_a_column_or_a_file(dgot):
    groups = dict(zip("abcdef", [1, 1, 1, 2, 3, 4], strict=True))
    entities = dict(zip("abcdef", "xxyyzz", strict=True))
    rows = [{"id": n, "text": f"t{n}", "group": groups[n], "entity": entities[n]} for n in groups]
    write_table("out.csv", rows)
    write_table("truth.csv", [{"id": n, "cluster": own} for n, own in entities.items()])
    write_table("pairs.csv", [{"id1": one, "id2": other} for one, other in ("ab", "dc", "ef")])
    for truth in ("entity", "truth.csv", "pairs.csv"):
        status, out, _ = dgot("evaluate", "out.csv", "--truth", truth, "-o", "report.json")
        report = json.loads(Path("report.json").read_text())
        assert status == 0 and "33.3%  (1 of 3 pairs are right)" in out
        assert report["wrong"] == [{"pairs": 2, "rows": ["a: ta", "c: tc"]}]
        assert (report["true"], len(report["missed"])) == (3, 2)
    assert "the nearest is 'entity'" in dgot("evaluate", "out.csv", "--truth", "entitty")[2]


def test_matches_are_scored_against_the_second_table(caplog):
    first, second = ROWS[0:10:3], [ROWS[1], ROWS[5], ROWS[10] | {"entity": "g"}]
    rows = match(first, second, on=ON).rows
    found = evaluate_groups(rows, "entity", second=second)
    assert (found.right, found.found, found.true) == (1, 1, 2) and "Olsen" in str(found)
    assert evaluate_groups(rows, "entity").true == 4 and "give the second table" in caplog.text
