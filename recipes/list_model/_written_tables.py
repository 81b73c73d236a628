"""Model-written tables, drawn at random, with the look-alikes that public tables lack.

Relatives share some columns and have their own values in the others: members of a household,
branches of a firm, sizes of a product, tracks of an album, or payments to one payee. Each table has
its own size, columns, share of duplicates, rates of error, and share of relatives, often none.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from recipes.list_model._fields import FIELDS, Field

Table = list[tuple[dict[str, str], Hashable]]
"""Each row's cells, with its entity."""

# For each kind of table, the columns that relatives share, and those that each has for itself.
# The table always has the first of each.
SUBJECTS = {
    "people": ("last street town postcode phone category", "first born email code"),
    "customers": ("street town postcode phone category", "person born email amount"),
    "firms": ("firm url category phone", "address town postcode"),
    "products": ("title brand amount", "colour size serial"),
    "stock": ("brand category amount", "product code"),
    "payments": ("firm code amount category", "day serial"),
    "charges": ("firm person amount", "moment serial"),
    "orders": ("person address phone", "serial day title quantity amount"),
    "songs": ("person album year category", "title length quantity"),
    "places": ("category brand", "place north east"),
    "tickets": ("person category", "request day"),
}
_SIZES = (4, 6, 10, 20, 40, 40, 80, 150, 300, 300, 600, 600, 1000)
_COPIES = ((1,), (1,), (1, 1, 1, 2), (1, 2, 3, 4), (1, 2, 3, 5, 8), (1, 2, 5, 12, 30))
_RELATIVES = ((1,), (1, 1, 2, 3), (1, 2, 3, 5), (5, 11))


@dataclass(frozen=True)
class _Column:
    field: Field
    is_shared: bool
    empty: float
    respelled: float
    replaced: float
    """The shares of the duplicates in which the cell is empty, written otherwise, and wrong."""

    def cell(self, value: Any, chance: Random, noise: float) -> str:
        if chance.random() < self.empty * (0.5 + noise / 2):
            return ""
        if chance.random() < self.replaced * noise:
            value = self.field.fresh(chance)
        return self.field.written(value, chance, chance.random() < self.respelled * noise)


def _columns(subject: str, chance: Random) -> dict[str, _Column]:
    noise, gaps = chance.choice([0.1, 0.2, 0.4, 0.6]), chance.choice([0, 0, 0.1, 0.3, 0.5])
    kept, columns = chance.choice([0.5, 0.8, 1]), {}
    # In a few tables every column is often wrong.
    least_replaced = chance.choice([0, 0, 0, 0.1, 0.25])
    for is_shared, names in zip((True, False), SUBJECTS[subject], strict=True):
        for place, name in enumerate(names.split()):
            if place and chance.random() > kept:
                continue
            field = FIELDS[name](chance)
            replaced = max(least_replaced, chance.choice([0, 0.1, 0.3]) * noise) * field.wrong
            # Two sources may have their own prices or categories, so that duplicates seldom agree.
            if is_shared and field.may_drift and chance.random() < 0.25:
                replaced = chance.uniform(0.3, 0.9)
            empty = gaps * chance.uniform(0, 1.5 if place else 0.5)
            respelled = noise * chance.uniform(0.3, 1.5)
            columns[name] = _Column(field, is_shared, empty, respelled, replaced)
    return columns


def _relative(truth: Mapping[str, Any], columns: Mapping[str, _Column], chance: Random) -> dict:
    """A shared column now and then has another value, and an own column the same."""
    return {
        name: truth[name]
        if chance.random() < (0.93 if column.is_shared else column.field.repeats)
        else column.field.following(truth[name], chance)
        for name, column in columns.items()
    }


def _misplaced(cells: dict[str, str], chance: Random) -> dict[str, str]:
    """With two names in each other's columns, or one cell in another."""
    if "first" in cells:
        return cells | {"first": cells["last"], "last": cells["first"]}
    worded = [name for name in cells if name in ("title", "person", "album", "brand", "product")]
    if len(worded) < 2:
        return cells
    home, moved = chance.sample(worded, 2)
    return cells | {home: f"{cells[moved]} {cells[home]}".strip(), moved: ""}


def _lowered(cells: dict[str, str]) -> dict[str, str]:
    return {name: cell.lower() for name, cell in cells.items()}


def written_table(subject: str, seed: int) -> Table:
    chance, rows = Random(f"{subject} {seed}"), Table()
    columns, size = _columns(subject, chance), chance.choice(_SIZES)
    duplicated, copies = (
        chance.choice([0, 0.02, 0.05, 0.15, 0.4, 0.7, 0.95]),
        chance.choice(_COPIES),
    )
    related, relatives = chance.choice([0, 0, 0, 0, 0.05, 0.2, 0.6, 1]), chance.choice(_RELATIVES)
    misplaced, noise_of_first = chance.choice([0, 0, 0.05, 0.2]), chance.choice([0, 0, 0.5, 1])
    is_lower_case = chance.random() < 0.25
    while len(rows) < size:
        family = [{name: column.field.fresh(chance) for name, column in columns.items()}]
        for _ in range(chance.choice(relatives) * (chance.random() < related)):
            family.append(_relative(family[-1], columns, chance))
        for truth in family:
            count = chance.choice(copies) * (chance.random() < duplicated)
            for noise in [noise_of_first, *[1] * count]:
                cells = {name: columns[name].cell(truth[name], chance, noise) for name in columns}
                if chance.random() < misplaced * noise:
                    cells = _misplaced(cells, chance)
                # Relatives with the same value in every column are one entity to this table.
                rows.append((_lowered(cells) if is_lower_case else cells, repr(truth)))
    return rows
