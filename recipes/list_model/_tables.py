"""Labelled tables of several columns, public and model-written, for fitting the row model."""

import csv
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from allennlp_dgot.duplicates._list import read_lists
from allennlp_dgot.duplicates._schema import Schema
from recipes.list_model._labelled import (
    LabelledList,
    entities_of,
    shortened,
    thinned,
)
from recipes.list_model._public import RETOLD_PRODUCTS, read_entities
from recipes.list_model._written_tables import SUBJECTS, Table, written_table

# Each table's family, and the sets of its columns that a user might name.
PUBLIC_TABLES = {
    "people": (
        "people",
        "given_name,surname,street_number,address_1,address_2,suburb,postcode,state,date_of_birth",
        "given_name,surname,date_of_birth",
        "surname,address_1,postcode,state",
    ),
    "childcare_sites": (
        "childcare",
        "Site name,Address,Zip,Phone",
        "Site name,Address",
        "Source,Site name,Address,Zip,Phone,Fax,Program Name,Length of Day",
    ),
    "settlements": ("settlements", "name,longtitude,latitude"),
    "citations": (
        "papers",
        "author,title,venue,year,pages",
        "address,author,editor,institution,month,note,pages,publisher,title,venue,volume,year",
    ),
    "restaurants": ("restaurants", "name,address,city,cuisine", "name,address", "name,city"),
    "dblp_acm": ("papers", "title,authors,venue,year", "title,year"),
    "abt_buy": ("abt-buy", "title,description,price", "title,price"),
    "walmart_amazon": (
        "walmart-amazon",
        "title,modelno,price,shipweight,brand,dimensions",
        "title,brand,price",
    ),
}
# In these a title is nearly all the evidence.
RETOLD_TABLES = dict.fromkeys(
    ("catalogues", "sellers"), ("walmart-amazon", "title,price", "title,price,blurb")
)
WRITTEN = "written"
"""The family of the model-written tables."""
# So many tables of each subject are written. Together they weigh about as much as a public table.
_WRITTEN_TABLES = 60
_MOST_ROWS = 2500


@dataclass(frozen=True)
class LabelledTable:
    rows: LabelledList
    """Its texts are the rows' joined cells."""
    schema: Schema


def public_table(data: Path, name: str) -> list[Table]:
    """One table, or two to match."""
    paths = sorted(data.glob(f"lists/{name}_[ab].csv")) or [data / f"lists/{name}.csv"]
    tables = []
    for path in paths:
        with open(path, encoding="utf-8", newline="") as file:
            tables.append([(row, row.pop("entity")) for row in csv.DictReader(file)])
    return tables


def retold_table(data: Path, name: str) -> list[Table]:
    """Retold product titles, with a price and a blurb that often say little. Catalogues are two."""
    chance, rows = random.Random(name), Table()
    products = list(read_entities(data / "lists/walmart_amazon_a.csv"))
    for title, entity in RETOLD_PRODUCTS[name].of(products, _MOST_ROWS).items():
        price = random.Random(str(entity)).lognormvariate(4, 1) * chance.uniform(0.6, 1.2)
        words = title.split()[:3] + " ".join(chance.sample(products, 2)).split()
        cells = {"price": f"{price:.2f}", "blurb": " ".join(chance.sample(words, len(words) // 2))}
        filled = {header: cell if chance.random() < 0.6 else "" for header, cell in cells.items()}
        rows.append(({"title": title} | filled, entity))
    return [rows[::2], rows[1::2]] if name == "catalogues" else [rows]


def _labelled(
    name: str, family: str, tables: Sequence[Table], on: str, weight: float
) -> LabelledTable:
    given = [([cells for cells, _ in table], {"id": None}) for table in tables]
    lists, schema = read_lists(given, Schema.parse(on, None))
    assert schema is not None
    first, *second = (
        entities_of((row.text, table[int(row.id)][1]) for row in own.good)
        for own, table in zip(lists, tables, strict=True)
    )
    bank = second[0] if second else None
    return LabelledTable(LabelledList(name, family, first, bank, weight), schema)


def _without_partners(whole: LabelledList, share: float, weight: float) -> LabelledList:
    asked = sorted(set(whole.entities.values()), key=str)
    gone = set(random.Random(0).sample(asked, int(share * len(asked))))
    bank = {text: entity for text, entity in (whole.bank or {}).items() if entity not in gone}
    return replace(whole.variant(f"without {share}", whole.entities, weight), bank=bank)


def _split(whole: LabelledList, weight: float, size: int = _MOST_ROWS) -> LabelledList:
    texts = list(shortened(whole.entities, size).items())
    bank = dict(texts[1::3] + texts[2::3])
    return replace(whole.variant(f"split {size}", dict(texts[::3]), weight), bank=bank)


def _variants(whole: LabelledList) -> Iterator[LabelledList]:
    """The table as it is, with fewer duplicates, shorter, and as one table or as two."""
    if whole.bank is not None:
        yield from (whole, _without_partners(whole, 0.5, 0.4), _without_partners(whole, 0.9, 0.3))
        whole = replace(whole.variant("joined", {**whole.entities, **whole.bank}, 0.3), bank=None)
    entities = shortened(whole.entities, _MOST_ROWS)
    yield replace(whole, entities=entities)
    # Most users' tables have few duplicates, and most public ones many.
    yield whole.variant("few duplicates", thinned(entities, 0.05), 1)
    yield whole.variant("200 rows", shortened(entities, 200), 0.2)
    for number, size in enumerate((4, 10, 30, 30)):
        yield whole.variant(f"{size} rows {number}", shortened(entities, size, 30 * number), 0.03)
    yield from (_split(whole, 0.4), _split(whole, 0.04, 24))


def emptied(table: Table, on: str, share: float = 1 / 3) -> Table:
    """With a `share` of the cells in the columns `on` emptied at random."""
    chance = random.Random(0)
    return [
        (cells | {name: "" for name in on.split(",") if chance.random() < share}, entity)
        for cells, entity in table
    ]


def labelled_tables(data: Path) -> Iterator[LabelledTable]:
    """`data` has the folder `lists`. A table's sets of columns share its weight."""
    for name, (family, *column_sets) in (PUBLIC_TABLES | RETOLD_TABLES).items():
        tables = (retold_table if name in RETOLD_TABLES else public_table)(data, name)
        weight = 0.4 if name in RETOLD_TABLES else 1
        for on in column_sets:
            whole = _labelled(f"{name} on {on}", family, tables, on, weight / len(column_sets))
            variants = (each for each in _variants(whole.rows) if len(each.entities) > 1)
            yield from (replace(whole, rows=each) for each in variants)
        on = column_sets[0]
        yield _labelled(f"{name} emptied", family, [emptied(t, on) for t in tables], on, weight / 2)
    for subject, seed in product(SUBJECTS, range(_WRITTEN_TABLES)):
        table = written_table(subject, seed)
        # A few rows give a few pairs, which must not weigh as much as a long table's many.
        weight = 2.5 * min(1, len(table) / 100) ** 0.25 / _WRITTEN_TABLES
        on = ",".join(table[0][0])
        whole = _labelled(f"{subject} {seed}", WRITTEN, [table], on, weight)
        if len(whole.rows.entities) > 2:
            yield whole if seed % 5 else replace(whole, rows=_split(whole.rows, 1))
