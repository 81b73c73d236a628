"""The columns of the model-written tables: their values, and how those are written."""

import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from random import Random
from typing import Any, Optional

from recipes.list_model._written import kinds, look_alike, random_entity, text_of


def _mistyped(value: Any, chance: Random) -> str:
    text = str(value)
    at = chance.randrange(len(text))
    if not text[at].isalnum():
        return text.upper()
    typed = chance.choice(string.digits if text[at].isdigit() else string.ascii_lowercase)
    swapped = text[at + 1 : at + 2] + text[at] if text[at + 1 : at + 2].isalnum() else typed
    slips = [typed + text[at + 1 :], swapped + text[at + len(swapped) :]]
    return text[:at] + chance.choice(slips + [text[at + 1 :]] * (at > 0 and text[at].isalpha()))


@dataclass(frozen=True)
class Field:
    fresh: Callable[[Random], Any]
    plain: Callable[[Any], str] = str
    variant: Optional[Callable[[Any, Random], str]] = None
    """Another way to write a value. By default it has a slip."""
    next: Optional[Callable[[Any, Random], Any]] = None
    """The value of a relative. By default it is a fresh one."""
    repeats: float = 0
    """How often a relative has the same value, though the column is its own."""
    wrong: float = 1
    """How often a duplicate has another value, beside other columns."""
    may_drift: bool = False

    def written(self, value: Any, chance: Random, is_respelled: bool) -> str:
        if not is_respelled:
            return self.plain(value)
        return self.variant(value, chance) if self.variant else _mistyped(self.plain(value), chance)

    def following(self, value: Any, chance: Random) -> Any:
        return self.next(value, chance) if self.next else self.fresh(chance)


def _skewed(choices: Sequence[Any], chance: Random) -> Any:
    """The first choices are much commoner than the last, as with real names."""
    return choices[int(len(choices) * chance.random() ** 2.5)]


def _slot(kind: str, slot: str, table: Random, most: int = 2000, **more: Any) -> Field:
    """A word of the written lists, in any of its spellings."""
    choices = sorted({each for each in kinds()[kind].slots[slot] if each[0]})
    table.shuffle(choices)

    def variant(spellings: Sequence[str], chance: Random) -> str:
        spelled = chance.choice(spellings)
        return spelled if spelled != spellings[0] else _mistyped(spelled, chance)

    return Field(partial(_skewed, choices[:most]), lambda each: each[0], variant, **more)


def _phrase(kind: str, _: Random, slot: Optional[str] = None) -> Field:
    """A whole text of the written lists. That of a relative differs in one `slot`."""
    own = kinds()[kind]

    def following(entity: Any, chance: Random) -> Any:
        if slot and chance.random() < 0.8:
            return entity | {slot: chance.choice(own.slots[slot])}
        is_alike = slot or chance.random() < 0.5
        return look_alike(own, entity, chance) if is_alike else random_entity(own, chance)

    def plain(entity: Any) -> str:
        return text_of(own, entity, Random(0), 0)

    def variant(entity: Any, chance: Random) -> str:
        text = text_of(own, entity, chance, 0.7)
        return text if text != plain(entity) else _mistyped(text, chance)

    return Field(partial(random_entity, own), plain, variant, following, wrong=0.3)


def _title(table: Random) -> Field:
    """Free words, of which a duplicate may lose the last, or gain a number or a remark."""
    slots = [*kinds()["products"].slots.values(), *kinds()["firms"].slots.values()]
    words = sorted({word for slot in slots for each in slot for word in each[0].split()})
    table.shuffle(words)

    def fresh(chance: Random) -> str:
        return " ".join(_skewed(words, chance) for _ in range(chance.choice([1, 2, 2, 3, 3, 4, 6])))

    def variant(title: str, chance: Random) -> str:
        cut, numbered = title[: max(4, len(title) * 3 // 4)], f"{chance.randrange(20):03}-{title}"
        remarked = f"{title} ({chance.choice(words)})"
        return chance.choice([cut, numbered, remarked, *[_mistyped(title, chance)] * 3])

    return Field(fresh, variant=variant, wrong=0.1)


def _date(table: Random, days: int, steps: Sequence[float], form: str, wrong: float) -> Field:
    """The dates of a series lie one step apart. With a step of 0 they are unrelated."""
    step = table.choice(steps)

    def fresh(chance: Random) -> datetime:
        return datetime(2024, 1, 1, 6) - timedelta(
            chance.randrange(days), -chance.randrange(50_000)
        )

    def following(value: datetime, chance: Random) -> datetime:
        if step == 30:
            months = value.year * 12 + value.month
            return value.replace(months // 12, months % 12 + 1, min(value.day, 28))
        return value + timedelta(step * chance.uniform(1, 1.05)) if step else fresh(chance)

    def variant(value: datetime, chance: Random) -> str:
        error = chance.choice([-365, -31, -10, -1, 1, 3, 30, 365, 3652]) * (chance.random() < wrong)
        return (value + timedelta(error)).strftime(form)

    return Field(fresh, lambda value: value.strftime(form), variant, following, wrong=wrong)


def _serial(table: Random) -> Field:
    """Numbers that are given out in turn. A duplicate nearly always has the same one."""
    form = table.choice(["{}", "INV-{}", "K{:05}", "2024/{}"]).format
    start, step = table.choice([0, 1000, 40_000]), table.choice([1, 1, 7])
    numbers = list(range(start + 1, start + 2000 * step, step))
    if table.random() < 0.5:
        numbers[:500] = table.sample(numbers[:500], 500)

    def variant(number: int, chance: Random) -> str:
        return _mistyped(form(number), chance) if chance.random() < 0.05 else form(number)

    return Field(lambda _: numbers.pop(0), form, variant, wrong=0)


def _amount(table: Random) -> Field:
    cents = table.choice([[0.99], [0, 0.5], [n / 100 for n in range(100)]])
    return Field(
        lambda chance: round(chance.lognormvariate(4, 1)) + chance.choice(cents),
        "{:.2f}".format,
        lambda value, chance: f"{value * chance.choice([1, 0.9, 1.02, 1.2]):.2f}",
        repeats=0.3,
        may_drift=True,
    )


def _measure(_: Random) -> Field:
    """A measurement such as a coordinate, which each source takes and rounds for itself."""
    return Field(
        lambda chance: chance.gauss(chance.choice([10, 40, 45]), 3),
        "{:.5f}".format,
        lambda value, chance: f"{chance.gauss(value, 0.004):.{chance.choice([2, 3, 4])}f}",
        lambda value, chance: chance.gauss(value, 0.5),
        wrong=0.2,
    )


def _place(table: Random) -> Field:
    """A name to which some sources add the region."""
    name = _slot("firms", "name", table)

    def variant(value: Any, chance: Random) -> str:
        form = chance.choice(["{}, {}", "{} ({})", "{} {}", "{}"])
        return form.format(name.written(value, chance, form == "{}"), name.fresh(chance)[0])

    return Field(name.fresh, name.plain, variant, wrong=0.1)


def _digits(form: str, low: int, high: int, **more: Any) -> Field:
    return Field(lambda chance: chance.randrange(low, high), form.format, **more)


def _address(form: str) -> Field:
    slots = kinds()["people"].slots
    return Field(lambda chance: form.format(*(chance.choice(slots[s])[0] for s in slots)).lower())


FIELDS: dict[str, Callable[[Random], Field]] = {
    "first": partial(_slot, "people", "first"),
    "last": partial(_slot, "people", "last"),
    "town": lambda table: _slot("firms", "name", table, table.choice([5, 40, 400]), repeats=0.5),
    "category": lambda table: _slot("firms", "trade", table, table.choice([3, 20]), may_drift=True),
    "brand": partial(_slot, "products", "brand"),
    "colour": partial(_slot, "products", "colour", repeats=0.3, wrong=0.1),
    "size": partial(_slot, "products", "size", repeats=0.5, wrong=0.1),
    "person": partial(_phrase, "people", slot="first"),
    "firm": partial(_phrase, "firms"),
    "street": partial(_phrase, "addresses"),
    "address": partial(_phrase, "addresses"),
    "product": partial(_phrase, "products"),
    "request": partial(_phrase, "requests"),
    "title": _title,
    "album": _title,
    "born": partial(_date, days=25_000, steps=[0], form="%Y-%m-%d", wrong=1),
    "day": partial(_date, days=500, steps=[0, 0, 1, 7, 30, 30], form="%Y-%m-%d", wrong=0.05),
    "moment": partial(_date, days=30, steps=[0, 0.02, 0.3, 1], form="%Y-%m-%d %H:%M", wrong=0.02),
    "serial": _serial,
    "amount": _amount,
    "north": _measure,
    "east": _measure,
    "place": _place,
    "code": lambda table: _digits(table.choice(["{}", "AC-{}", "X{}B"]), 10**6, 10**7, wrong=0.5),
    "postcode": lambda table: _digits("{}", 2000, table.choice([2030, 9999]), repeats=0.2),
    "phone": lambda table: _digits("07700 {}", 900_000, table.choice([902_000, 999_999])),
    "quantity": lambda table: _digits("{}", 1, table.choice([4, 15]), repeats=0.1, wrong=0.3),
    "year": lambda _: _digits("{}", 1970, 2024, may_drift=True),
    "length": lambda table: _digits("{}", 100, 500, wrong=table.choice([1, 8])),
    "email": lambda _: _address("{0}.{2}@example.com"),
    "url": lambda _: _address("https://www.{2}{0}.example/"),
}
