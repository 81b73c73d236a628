"""Labelled lists from public data whose terms allow fitting. docs/lists.md names them."""

import csv
import json
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet

from allennlp_dgot.text import tidy
from recipes.list_model._labelled import (
    Entities,
    LabelledList,
    enriched,
    entities_of,
    members,
    shortened,
    thinned,
)
from recipes.list_model._retold import Retelling

# Each table's family, the columns that are joined into its text, and the most texts to use.
_TABLES = {
    "childcare_sites": ("childcare", ("Site name", "Address"), 2500),
    "restaurants": ("restaurants", ("name", "address", "city"), 900),
    "people": ("people", ("given_name", "surname", "street_number", "address_1", "suburb"), 2000),
    "citations": ("papers", ("author", "title"), 1300),
    "settlements": ("settlements", ("name",), 2000),
    "bugs_hadoop": ("bugs", ("Summary",), 2500),
    "questions_english": ("stack exchange", ("title",), 1400),
}
_TABLE_PAIRS = {"abt_buy": "abt-buy", "walmart_amazon": "walmart-amazon"}
# Each file of pairs, with its family and the most texts to use.
_PAIR_FILES = {
    "match_walmart_amazon": ("walmart-amazon", 3000),
    "match_songs": ("songs", 900),
    "para_tatoeba": ("tatoeba", 3000),
    "para_stackexchange_rewrites": ("stack exchange", 3000),
    "stsb_train": ("sts", 4000),
}
# As lists these would hold too many duplicates that nobody linked, so only their pairs are used.
_PAIRS_ALONE = {
    "match_dblp_scholar": "papers",
    "match_beer": "beers",
    "para_schema_descriptions": "schemas",
    "negation_semantoneg": "negations",
}
RETOLD_PRODUCTS = {
    "catalogues": Retelling(0.5, 0.9, 4, (1, 2, 2, 2)),
    "sellers": Retelling(0.7, 0.5, 5, (1, 2, 2, 3, 4, 8)),
    "foreign sellers": Retelling(0.7, 0.5, 5, (2, 2, 3, 4, 12), is_foreign=True),
}
_RETOLD_REPORTS = Retelling(0.6, 0.6, 4, (1, 1, 2, 2, 3))
_RETOLD_TEXTS = 1500
_LONE_PAIRS = 100
# Titles and questions that are all taken to differ.
_DISTINCT_TEXTS = {"texts_health_questions": 2500, "texts_biomedical_titles": 2000}


def read_entities(path: Path, columns: tuple[str, ...] = ("title",)) -> Entities:
    """From a CSV file with a column `entity`."""
    with open(path, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return entities_of((" ".join(row[name] for name in columns), row["entity"]) for row in rows)


def _records(path: Path) -> list[dict]:
    with open(path, encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def _linked(path: Path) -> Entities:
    """Two texts are one entity if a chain of labelled duplicates joins them."""
    sets = DisjointSet()
    for pair in _records(path):
        if pair["label"] is None:
            continue
        first, second = tidy(pair["text1"]), tidy(pair["text2"])
        sets.add(first)
        sets.add(second)
        if pair["label"]:
            sets.merge(first, second)
    return {text: sets[text] for text in sets}


def _lone_pairs(path: Path, family: str) -> Iterator[LabelledList]:
    """Lists of two texts, in which the list says nothing and the models must decide alone."""
    pairs = [pair for pair in _records(path) if pair["label"] is not None]
    for number, pair in enumerate(random.Random(0).sample(pairs, _LONE_PAIRS)):
        entities = entities_of([(pair["text1"], 1), (pair["text2"], pair["label"])])
        if len(entities) == 2:
            whole = LabelledList(f"{path.stem}, pair {number}", family, entities, weight=0.004)
            first, second = ({text: entity} for text, entity in entities.items())
            yield replace(whole, entities=first, bank=second) if number % 2 else whole


def _one_list(whole: LabelledList) -> Iterator[LabelledList]:
    """The list as it is, with fewer duplicates, shorter, and as two tables to match."""
    entities = whole.entities
    yield whole
    yield whole.variant("fewer duplicates", thinned(entities, 0.3), 0.5)
    yield whole.variant("few duplicates", thinned(entities, 0.05), 0.3)
    if len(many := enriched(entities)) < len(entities):
        yield whole.variant("many duplicates", many, 0.5)
    yield whole.variant("300 texts", shortened(entities, 300), 0.2)
    for number in range(5):
        yield whole.variant(f"20 texts {number}", shortened(entities, 20, 30 * number), 0.02)
    chance = random.Random(0)
    asked = {text: entity for text, entity in entities.items() if chance.random() < 0.25}
    bank = {text: entity for text, entity in entities.items() if text not in asked}
    yield replace(whole.variant("split", asked, 0.4), bank=bank)


def _two_lists(whole: LabelledList) -> Iterator[LabelledList]:
    """The tables as they are, with fewer partners, as one list, and the reference table alone."""
    assert whole.bank is not None
    yield whole
    asked = [whole.entities[group[0]] for group in members(whole.entities)]
    for name, share, weight in (("fewer partners", 0.5, 0.3), ("few partners", 0.9, 0.15)):
        gone = set(asked[: int(share * len(asked))])
        bank = {text: entity for text, entity in whole.bank.items() if entity not in gone}
        yield replace(whole.variant(name, whole.entities, weight), bank=bank)
    alone = replace(whole, bank=None)
    yield alone.variant("joined", {**whole.entities, **whole.bank}, 1)
    yield alone.variant("reference", whole.bank, 0.5)


def public_lists(data: Path) -> Iterator[LabelledList]:
    """`data` has the folders `lists` and `pool`."""
    for path in sorted(data.glob("lists/names/*_a.csv")):
        name = path.stem.removesuffix("_a")
        asked = read_entities(path.with_name(f"{name}_b.csv"))
        yield from _two_lists(LabelledList(name, name, asked, read_entities(path), weight=0.5))
    for name, family in _TABLE_PAIRS.items():
        first, second = (read_entities(data / f"lists/{name}_{side}.csv") for side in "ab")
        for variant in _two_lists(LabelledList(name, family, first, second)):
            # Amazon lists many products twice, and the labels join no two rows of one table.
            if variant.bank or family != "walmart-amazon":
                yield variant
    products = list(read_entities(data / "lists/walmart_amazon_a.csv"))
    for name, retelling in RETOLD_PRODUCTS.items():
        entities = retelling.of(products, _RETOLD_TEXTS)
        yield from _one_list(LabelledList(name, "walmart-amazon", entities, weight=1.5))
    reports = _RETOLD_REPORTS.of(unrelated_texts(data), _RETOLD_TEXTS)
    yield from _one_list(LabelledList("reports", "titles of issues", reports, weight=1.5))
    for name, (family, columns, size) in _TABLES.items():
        entities = shortened(read_entities(data / f"lists/{name}.csv", columns), size)
        yield from _one_list(LabelledList(name, family, entities, weight=1.5, is_complete=False))
    for name, (family, size) in _PAIR_FILES.items():
        entities = shortened(_linked(data / f"pool/{name}.jsonl"), size)
        yield from _one_list(LabelledList(name, family, entities, is_complete=False))
        yield from _lone_pairs(data / f"pool/{name}.jsonl", family)
    for name, family in _PAIRS_ALONE.items():
        yield from _lone_pairs(data / f"pool/{name}.jsonl", family)
    for name, size in _DISTINCT_TEXTS.items():
        texts = [row["text"] for row in _records(data / f"pool/{name}.jsonl")][:size]
        entities = entities_of((text, text.casefold()) for text in texts)
        yield LabelledList(name, name, entities, is_complete=False)


def unrelated_texts(data: Path) -> list[str]:
    """Titles that the written lists are hidden among."""
    return [tidy(row["text"]) for row in _records(data / "pool/texts_issue_titles.jsonl")][:1500]
