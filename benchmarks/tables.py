"""`dedupe` and `match` on tables of several columns, beside Splink and character TF-IDF.

Each table is scored by the fits that left its family out, which `python -m recipes.list_model`
writes. Splink must be installed for the parts `peers` and `speed`.
"""

import argparse
import csv
import logging
import random
import string
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import allennlp_dgot
from allennlp_dgot.tables import write_table
from benchmarks._results import parse_with_parts, record
from benchmarks._table_peers import assigned_by_tf_idf, splink
from benchmarks.dedupe_speed import measured_process
from recipes.list_model._tables import PUBLIC_TABLES, Table, emptied, public_table

# For each table its family, and the columns that are compared.
TABLES = {name: own[:2] for name, own in PUBLIC_TABLES.items()}
TABLES["questions_english"] = "stack exchange", "title,body"
PEOPLE = TABLES["people"][1]
# The column that seems to tell most by itself, if that is not the title.
_SINGLE_COLUMNS = {
    "people": "address_1",
    "childcare_sites": "Address",
    "settlements": "name",
    "restaurants": "name",
}
_CUT_OFFS = (0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9)
_THINNED_TO, _GENERATED = 0.02, 100_000

Figures = Iterator[tuple[str, dict]]


def _figures(*arguments, **options) -> dict:
    found = allennlp_dgot.evaluate_groups(*arguments, **options)
    return {key: getattr(found, key) for key in ("precision", "recall", "f1")}


def _records(table: Table) -> list[dict]:
    return [cells | {"entity": entity} for cells, entity in table]


def _thinned(tables: list[Table]) -> list[Table]:
    """One row of each entity, and a second for 2% of them. Of two tables the second loses rows."""
    rows_of: dict = {}
    for row in tables[0]:
        rows_of.setdefault(row[1], []).append(row)
    in_second = {entity for _, entity in tables[-1]}
    paired = [e for e, own in rows_of.items() if (e in in_second if tables[1:] else own[1:])]
    kept = set(random.Random(0).sample(paired, round(_THINNED_TO * len(rows_of))))
    if tables[1:]:
        return [tables[0], [row for row in tables[1] if row[1] in kept or row[1] not in rows_of]]
    return [[row for entity, own in rows_of.items() for row in own[: 1 + (entity in kept)]]]


class Tables:
    """Each public method is a part of the benchmark, and gives keys with their figures."""

    def __init__(self, shared: Path, fits: Path) -> None:
        self._shared, self._fits = shared, fits

    @contextmanager
    def _without(self, family: str) -> Iterator[allennlp_dgot.Scorer]:
        scorer, rows = allennlp_dgot.load("fast"), self._fits / f"rows without {family}.json"
        scorer.backend.list_model = self._fits / f"lists without {family}.json"
        models = {"DEFAULT_LIST_MODEL": scorer.backend.list_model}
        # The row model is fitted on no table of prose.
        models |= {} if family == "stack exchange" else {"ROW_MODEL": rows}
        with patch.multiple("allennlp_dgot.duplicates.scoring.row_scores", **models):
            yield scorer

    def _ours(self, name: str, tables: list[Table], on: str, cut_offs: tuple = ()) -> dict:
        first, *second = map(_records, tables)
        with self._without(TABLES[name][0]) as scorer:
            how = {"on": on, "work": self._fits / "encodings"}

            def figures(min_score: float | None = None) -> dict:
                if second:
                    found = allennlp_dgot.match(
                        first, *second, scorer, one_to_one=True, min_score=min_score, **how
                    )
                    return _figures(found.rows, "entity", second=second[0])
                found = allennlp_dgot.dedupe(first, scorer, min_score=min_score, **how)
                return _figures(found.groups, "entity")

            usual = figures()
            best = max([usual["f1"], *(figures(cut_off)["f1"] for cut_off in cut_offs)])
            return usual | ({"best_f1": best} if cut_offs else {})

    def whole(self) -> Figures:
        for name, (_, on) in TABLES.items():
            yield name, self._ours(name, public_table(self._shared, name), on, _CUT_OFFS)

    def changed(self) -> Figures:
        for name, (_, on) in TABLES.items():
            tables = public_table(self._shared, name)
            yield f"{name} thinned", self._ours(name, _thinned(tables), on)
            yield f"{name} emptied", self._ours(name, [emptied(each, on) for each in tables], on)

    def single(self) -> Figures:
        for name in TABLES:
            column = _SINGLE_COLUMNS.get(name, "title")
            tables = [
                [({column: cells[column] or "N/A", "id": cells["id"]}, e) for cells, e in table]
                for table in public_table(self._shared, name)
            ]
            yield f"{name} single", self._ours(name, tables, column)

    def peers(self) -> Figures:
        """Splink on one table, and TF-IDF on two. They get the tables that `whole` does."""
        for name, (_, on) in TABLES.items():
            first, *second = map(_records, public_table(self._shared, name))
            if second:
                yield f"{name} peer", _by_tf_idf(first, second[0], on)
            elif name != "questions_english":
                with TemporaryDirectory() as folder:
                    splink(str(self._shared / f"lists/{name}.csv"), on, out := f"{folder}/out.csv")
                    yield f"{name} peer", _figures(out, "entity")

    def titles(self) -> Figures:
        """One to one on Abt-Buy's titles alone, where nearly every row has a partner."""
        tables = public_table(self._shared, "abt_buy")
        yield "titles", self._ours("abt_buy", tables, "title")
        yield "titles peer", _by_tf_idf(*map(_records, tables), "title")

    def speed(self) -> Figures:
        """Time, memory and figures of a whole process on each side, with the shipped models."""
        peer = "import sys, benchmarks._table_peers as peers; peers.splink(*sys.argv[1:])"
        with TemporaryDirectory() as folder:
            long, out = Path(folder, "people.csv"), Path(folder, "out.csv")
            write_table(long, generated_people(self._shared, _GENERATED))
            for name, path in {
                "people": self._shared / "lists/people.csv",
                "generated": long,
            }.items():
                commands = {
                    "ours": ["-m", "allennlp_dgot", "dedupe", path, "--on", PEOPLE, "-o", out],
                    "splink": ["-c", peer, path, PEOPLE, out],
                }
                for side, command in commands.items():
                    cost, _ = measured_process(*command)
                    yield f"speed {name} {side}", cost | _figures(out, "entity")


def _by_tf_idf(first: list[dict], second: list[dict], on: str) -> dict:
    texts = (
        [" ".join(row[name] for name in on.split(",")) for row in own] for own in (first, second)
    )
    pairs = assigned_by_tf_idf(*texts)
    right = sum(first[one]["entity"] == second[other]["entity"] for one, other in pairs)
    entities = {row["entity"] for row in second}
    true = sum(row["entity"] in entities for row in first)
    return {
        "precision": right / len(pairs),
        "recall": right / true,
        "f1": 2 * right / (true + len(pairs)),
    }


def generated_people(shared: Path, size: int) -> list[dict]:
    """FEBRL's values drawn column by column. Two in five have copies, with slips and gaps."""
    with open(shared / "lists/people.csv", encoding="utf-8", newline="") as file:
        source = list(csv.DictReader(file))
    chance, rows, headers = random.Random(0), [], PEOPLE.split(",")

    def noisy(cell: str) -> str:
        if not cell or (lot := chance.random()) > 0.2:
            return cell
        at, letters = chance.randrange(len(cell)), string.digits if cell.isdigit() else "aeinrst"
        return "" if lot < 0.05 else cell[:at] + chance.choice(letters) + cell[at + 1 :]

    while len(rows) < size:
        person = {header: chance.choice(source)[header] for header in headers}
        born = date(1920, 1, 1) + timedelta(chance.randrange(30_000))
        person["date_of_birth"] = born.strftime("%Y%m%d")
        copies = [
            {k: noisy(v) for k, v in person.items()} for _ in range(chance.choice([0, 0, 0, 1, 2]))
        ]
        entity = len(rows)
        rows += [row | {"entity": entity} for row in [person, *copies]]
    chance.shuffle(rows)
    return [{"id": number} | row for number, row in enumerate(rows[:size])]


def main() -> None:
    parts = [name for name in vars(Tables) if not name.startswith("_")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tables", description=__doc__)
    add = parser.add_argument
    add("shared", type=Path, help="the folder with lists/")
    add("--fits", type=Path, default=Path("runs/list_model"), help="default: %(default)s")
    arguments = parse_with_parts(parser, parts)
    logging.disable(logging.WARNING)
    tables = Tables(arguments.shared, arguments.fits)
    for part in arguments.parts:
        for key, figures in getattr(tables, part)():
            record("tables", key, figures)


if __name__ == "__main__":
    main()
