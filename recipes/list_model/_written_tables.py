"""Model-written tables, with the look-alikes that public tables lack.

Members of a household share an address, branches of a firm a name, and sizes of a product nearly
everything. A duplicate has other spellings, slips and empty cells, and now and then a new value.
"""

import random
from collections.abc import Callable, Hashable
from datetime import date, timedelta

from recipes.list_model._written import (
    kinds,
    look_alike,
    random_entity,
    text_of,
)

# Each table's family, and the sets of its columns that a user might name.
WRITTEN_TABLES = {
    "customers": (
        "written people",
        "name,address,phone,born,segment",
        "name,address",
        "name,born,segment",
        "name,email,phone",
    ),
    "suppliers": ("written firms", "name,address,phone,segment", "name,address", "name,segment"),
    "mentions": ("written firms", "name,address,phone", "name,detail,born,code,segment"),
    "stock": ("written products", "name,price,segment", "name,price,code", "name:text,price"),
    "tickets": ("written requests", "name,detail", "name,detail,born,segment"),
}
_KIND_OF_NAME = {
    "customers": "people",
    "suppliers": "firms",
    "mentions": "firms",
    "stock": "products",
    "tickets": "requests",
}
_ROWS = 900
_COPIES = {"mentions": (0, 0, 1, 2, 5, 12, 30, 60)}

_Truth = dict[str, object]


def _fresh(kind: str, chance: random.Random) -> _Truth:
    return {
        "name": random_entity(kinds()[kind], chance),
        "address": random_entity(kinds()["addresses"], chance),
        "detail": random_entity(kinds()["statements"], chance),
        "phone": f"0{chance.randrange(10**8, 10**9)}",
        "born": date(1950, 1, 1) + timedelta(chance.randrange(20_000)),
        "segment": chance.choice(["Retail", "Trade", "Online", "Export", "Public sector"]),
        "price": round(chance.lognormvariate(3, 1)) + 0.99,
        "code": f"{chance.choice('ABKMT')}{chance.choice('DLRX')}-{chance.randrange(1000, 9999)}",
    }


def _relative(table: str, truth: _Truth, chance: random.Random) -> _Truth:
    """Another entity that has much in common with this one."""
    kind = _KIND_OF_NAME[table]
    other, name = _fresh(kind, chance), truth["name"]
    assert isinstance(name, dict)
    alike = look_alike(kinds()[kind], name, chance)
    kept = {"segment": truth["segment"]}
    if table == "customers" and chance.random() < 0.7:
        first = random_entity(kinds()[kind], chance)["first"]
        shared = ["address", "phone"][: chance.choice([1, 2])]
        alike = {**name, "first": first} if first != name["first"] else alike
        return other | kept | {key: truth[key] for key in shared} | {"name": alike}
    if table == "suppliers" and chance.random() < 0.3:
        return other | {"address": truth["address"]}
    if table == "stock" and chance.random() < 0.6:
        kept["price"] = truth["price"]
    return other | kept | {"name": name if table != "stock" and chance.random() < 0.3 else alike}


def _cells(table: str, truth: _Truth, chance: random.Random, noise: float) -> dict[str, str]:
    kind = _KIND_OF_NAME[table]
    if noise and chance.random() < 0.25:
        changed = chance.choice(["phone", "address", "segment", "detail"])
        truth = truth | {changed: _fresh(kind, chance)[changed]}
    cells = {key: str(value) for key, value in truth.items()}
    written: Callable[..., str] = text_of
    for key, own in (("name", kind), ("address", "addresses"), ("detail", "statements")):
        cells[key] = written(kinds()[own], truth[key], chance, noise)
    plainest = written(kinds()[kind], truth["name"], chance, 0)
    cells["email"] = f"{'.'.join(plainest.lower().split()[:2])}@example.com"
    if noise:
        cells["price"] = f"{float(cells['price']) * chance.choice([1, 1, 0.9, 1.05, 1.2]):.2f}"
        if chance.random() < 0.1:
            cells["phone"] = cells["phone"][:-1] + str(chance.randrange(10))
        if table == "tickets":
            cells["born"] = str(date.fromisoformat(cells["born"]) + timedelta(chance.randrange(30)))
    return {
        key: "" if key != "name" and chance.random() < 0.05 + 0.1 * noise else cell
        for key, cell in cells.items()
    }


def written_table(table: str) -> list[tuple[dict[str, str], Hashable]]:
    chance, rows = random.Random(table), list[tuple[dict[str, str], Hashable]]()
    while len(rows) < _ROWS:
        first = _fresh(_KIND_OF_NAME[table], chance)
        relatives = [_relative(table, first, chance) for _ in range(chance.choice([0, 0, 1, 1, 3]))]
        for truth in [first, *relatives]:
            entity, copies = len(rows), chance.choice(_COPIES.get(table, (0, 0, 0, 1, 1, 2)))
            rows += [
                (_cells(table, truth, chance, noise), entity) for noise in [0, *[0.7] * copies]
            ]
    return rows
