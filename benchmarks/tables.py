"""`dedupe` and `match` on tables of several columns, beside Splink and character TF-IDF.

Each table is scored by the fits that left its family out, which `python -m recipes.list_model`
writes. Splink must be installed for the part `peers`.
"""

import argparse
import logging
import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import allennlp_dgot
from benchmarks._results import parse_with_parts, record
from benchmarks._table_peers import assigned_by_tf_idf, splink
from recipes.list_model._tables import PUBLIC_TABLES, Table, emptied, public_table

# For each table its family, and the columns that are compared.
TABLES = {name: own[:2] for name, own in PUBLIC_TABLES.items()}
TABLES["questions_english"] = "stack exchange", "title,body"
# The column that seems to tell most by itself, if that is not the title.
_SINGLE_COLUMNS = {
    "people": "address_1",
    "childcare_sites": "Address",
    "settlements": "name",
    "restaurants": "name",
}
_CUT_OFFS = (0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9)
_THINNED_TO = 0.02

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
