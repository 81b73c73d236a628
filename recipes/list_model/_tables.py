"""Labelled tables of several columns, public and model-written, for fitting the row model."""

import csv
import random
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

from allennlp_dgot.duplicates._list import read_lists
from allennlp_dgot.duplicates._schema import Schema
from recipes.list_model._labelled import (
    LabelledList,
    enriched,
    entities_of,
    shortened,
    thinned,
)
from recipes.list_model._public import RETOLD_PRODUCTS, read_entities
from recipes.list_model._written_tables import WRITTEN_TABLES, written_table

Table = list[tuple[dict[str, str], Hashable]]
"""Each row's cells, with its entity."""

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
    "questions_english": ("stack exchange", "title,body"),
}
# Households are the commonest trap in real tables. The questions' duplicates have so little in
# common that they would flatten the scores of all other tables.
_WEIGHTS = {"customers": 3, "catalogues": 2, "questions_english": 0.1}
# In these a title is nearly all the evidence.
RETOLD_TABLES = dict.fromkeys(
    ("catalogues", "sellers"), ("walmart-amazon", "title,price", "title,price,blurb")
)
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


def _labelled(name: str, family: str, tables: Sequence[Table], on: str) -> LabelledTable:
    given = [([cells for cells, _ in table], {"id": None}) for table in tables]
    lists, schema = read_lists(given, Schema.parse(on, None))
    assert schema is not None
    first, *second = (
        entities_of((row.text, table[int(row.id)][1]) for row in own.good)
        for own, table in zip(lists, tables, strict=True)
    )
    return LabelledTable(LabelledList(name, family, first, second[0] if second else None), schema)


def _variants(whole: LabelledList) -> Iterator[LabelledList]:
    """The table as it is, with fewer duplicates, shorter, and as one table or as two."""
    if whole.bank is not None:
        yield whole
        for share, weight in ((0.5, 0.4), (0.9, 0.2)):
            asked = sorted(set(whole.entities.values()), key=str)
            gone = set(random.Random(0).sample(asked, int(share * len(asked))))
            bank = {text: entity for text, entity in whole.bank.items() if entity not in gone}
            yield replace(whole.variant(f"without {share}", whole.entities, weight), bank=bank)
        whole = replace(whole.variant("joined", {**whole.entities, **whole.bank}, 0.5), bank=None)
    entities = shortened(whole.entities, _MOST_ROWS)
    yield replace(whole, entities=entities)
    # Most users' tables have few duplicates, and most public ones many.
    yield whole.variant("few duplicates", thinned(entities, 0.1), 2.4)
    if len(many := enriched(entities)) < len(entities):
        yield whole.variant("many duplicates", many, 0.4)
    yield whole.variant("200 rows", shortened(entities, 200), 0.2)
    for number, size in enumerate((4, 10, 30, 30)):
        yield whole.variant(f"{size} rows {number}", shortened(entities, size, 30 * number), 0.03)
    texts = list(entities.items())
    for name, some, weight in (("split", texts, 0.4), ("short split", texts[:24], 0.04)):
        bank = dict(some[1::3] + some[2::3])
        yield replace(whole.variant(name, dict(some[::3]), weight), bank=bank)


def labelled_tables(data: Path, only: Optional[Sequence[str]] = None) -> Iterator[LabelledTable]:
    """`data` has the folder `lists`. A table's sets of columns share its weight."""
    for name, (family, *column_sets) in (PUBLIC_TABLES | WRITTEN_TABLES | RETOLD_TABLES).items():
        if only and name not in only:
            continue
        if name in WRITTEN_TABLES:
            tables = [written_table(name)]
        else:
            tables = (retold_table if name in RETOLD_TABLES else public_table)(data, name)
        for on in column_sets:
            whole = _labelled(f"{name} on {on}", family, tables, on)
            for variant in _variants(
                replace(whole.rows, weight=_WEIGHTS.get(name, 1) / len(column_sets))
            ):
                if len(variant.entities) > 1:
                    yield replace(whole, rows=variant)
