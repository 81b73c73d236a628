"""Model-written lists of people, firms, addresses, products and sentences, with look-alikes.

Public lists hold few rows that differ in only a size, an initial or a flat's letter. Here an entity
is a choice for each of some slots. A look-alike has another choice in one slot, and a duplicate
has the same choices in other spellings.
"""

import random
import string
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from recipes.list_model._labelled import Entities, LabelledList, entities_of

Spellings = tuple[str, ...]
Choices = Mapping[str, Sequence[Spellings]]
Slots = dict[str, str]
Entity = dict[str, Spellings]

_NOTHING: list[Spellings] = [("",)]
_SENTENCE_SECTIONS = ("requests", "statements", "footers")


@cache
def _words() -> dict[str, list[Spellings]]:
    sections: dict[str, list[Spellings]] = {}
    for line in Path(__file__).with_name("words.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            name = line.strip("[]")
            sections[name] = []
        elif line and not line.startswith("#"):
            choices = [line] if name in _SENTENCE_SECTIONS else line.split(", ")
            sections[name] += [_spellings(choice) for choice in choices]
    return sections


def _spellings(choice: str) -> Spellings:
    """Split at slashes, except at that of the one fraction."""
    return tuple(each.replace("¾", "3/4") for each in choice.replace("3/4", "¾").split("/"))


def _each(values: Sequence[object]) -> list[Spellings]:
    return [(str(value),) for value in values]


def _coined() -> list[Spellings]:
    return _each([start + end for (start,) in _words()["starts"] for (end,) in _words()["ends"]])


def _optional(choices: Sequence[Spellings], times_absent: int) -> list[Spellings]:
    return [*choices, *_NOTHING * times_absent * len(choices)]


@dataclass(frozen=True)
class _Kind:
    slots: Choices
    written: Callable[[Slots, random.Random], str]
    """From a spelling for each slot to a text."""
    must_stay_filled: tuple[str, ...] = ()
    """A row that only lacks one of these may be the same thing, so no look-alike does."""


def _person(slots: Slots, chance: random.Random) -> str:
    initial = slots["initial"] + chance.choice(["", "."]) * bool(slots["initial"])
    given = f"{slots['first']} {initial}"
    if chance.random() < 0.2:
        return f"{slots['last']}, {given} {slots['suffix']}"
    title = chance.choice(["Dr", "Prof."]) if chance.random() < 0.05 else ""
    return f"{title} {given} {slots['last']} {slots['suffix']}"


def _firm(slots: Slots, chance: random.Random) -> str:
    partner = f"{chance.choice(['&', 'and'])} {slots['partner']}" if slots["partner"] else ""
    form = "" if chance.random() < 0.25 else _legal_form(slots["name"], chance)
    return f"{slots['name']} {partner} {slots['trade']} {slots['field']} {slots['series']} {form}"


def _legal_form(name: str, chance: random.Random) -> str:
    """It follows from the name, so that no two entities differ in it alone."""
    return chance.choice(random.Random(name).choice(_words()["legal forms"]))


def _institution(slots: Slots, chance: random.Random) -> str:
    if not slots["kind"]:
        return slots["town"]
    forms = ["{town} {kind}", "{town} {kind}", "The {town} {kind}", "{kind} of {town}"]
    return chance.choice(forms).format(**slots)


def _part(slots: Slots, _: random.Random) -> str:
    """One of many that bear the name of a whole, which is in the list too."""
    return f"{slots['whole']} {slots['part'].lower()}"


def _address(slots: Slots, chance: random.Random) -> str:
    street = f"{slots['number']} {slots['compass']} {slots['name']} {slots['street']}"
    door = chance.choice(["Apt", "Apartment", "Flat", "Unit", "#"]) + f" {slots['door']}"
    parts = [street, door] if slots["door"] else [street]
    if chance.random() < 0.2:
        parts.reverse()
    return chance.choice([", ", ", ", " "]).join([*parts, slots["town"]])


def _product(slots: Slots, chance: random.Random) -> str:
    details = [slots[name] for name in ("colour", "size", "amount", "flavour") if slots[name]]
    if chance.random() < 0.3:
        chance.shuffle(details)
    name = " ".join(slots[name] for name in ("brand", "wearer", "material", "good", "edition"))
    return chance.choice([", ", " ", " - "]).join([name, *details])


def _other_script(slots: Slots, chance: random.Random) -> str:
    """Rare Chinese characters, which an English encoder reads as one unknown word."""
    letters = [random.Random(slots[name]).choices(range(0x6000, 0x7000), k=3) for name in slots]
    words = ["".join(map(chr, each)) for each in letters]
    return chance.choice(["", " ", "，"]).join(words) + chance.choice(["", "。"])


def _sentence(slots: Slots, _: random.Random) -> str:
    return slots["frame"].format(**slots)


@cache
def kinds() -> dict[str, _Kind]:
    words, coined = _words(), _coined()
    alike = _each([name for names in words["look-alike first names"] for name in names])
    letters = _each(string.ascii_uppercase[:12])
    person = {
        "first": words["first names"] + alike,
        "initial": _optional(letters, 2),
        "last": words["surnames"] * 10 + coined[::4],
        "suffix": _optional([("Jr", "Jr.", "Junior"), ("Sr", "Sr."), ("III",)], 6),
    }
    firm = {
        "name": coined,
        "partner": _optional(coined, 4),
        "trade": words["trades"],
        "field": _optional(words["trades"], 2),
        "series": _optional(_each(["I", "II", "III", "IV", "2019", "2021", "Europe", "Asia"]), 5),
    }
    address = {
        "number": _each(range(1, 400)),
        "compass": _optional(words["compass"], 3),
        "name": words["street names"] * 10 + coined[::5],
        "street": words["streets"],
        "door": _optional(letters[:5] + _each(range(1, 12)), 2),
        "town": coined[::40],
    }
    product = {
        "brand": coined[::20],
        "wearer": _optional(words["wearers"], 4),
        "material": _optional(words["materials"], 2),
        "good": words["goods"],
        "edition": _optional(words["editions"], 3),
        "colour": _optional(words["colours"], 1),
        "size": _optional(words["sizes"], 2),
        "amount": _optional(words["amounts"], 1),
        "flavour": _optional(words["flavours"], 4),
    }
    numbers = _each([*range(2, 12), 15, 25, 40, 404, 500, 1.5, 2.5, 0.5])
    statement = {"frame": words["statements"], "place": coined, "other": coined, "number": numbers}
    request = {"frame": words["requests"], "verb": words["verbs"], "thing": words["things"]}
    details = ("wearer", "material", "colour", "size", "amount", "flavour")
    return {
        "people": _Kind(person, _person, ("initial", "suffix")),
        "firms": _Kind(firm, _firm, ("field",)),
        "institutions": _Kind(
            {"town": coined, "kind": words["institutions"] + _NOTHING * 2}, _institution
        ),
        "series": _Kind({"whole": coined[::30], "part": coined + _NOTHING * 60}, _part),
        "addresses": _Kind(address, _address, ("compass", "door")),
        "products": _Kind(product, _product, details),
        "other scripts": _Kind({"town": coined, "trade": coined[::9]}, _other_script),
        "requests": _Kind(request, _sentence),
        "statements": _Kind(statement, _sentence),
    }


def _mistyped(text: str, chance: random.Random) -> str:
    """With one slip inside one long word."""
    words = text.split()
    long_words = [place for place, word in enumerate(words) if len(word) > 5 and word.isalpha()]
    if long_words:
        place = chance.choice(long_words)
        word = words[place]
        at = chance.randrange(1, len(word) - 2)
        slips = (word[at + 1], word[at + 1] + word[at], word[at] * 2 + word[at + 1])
        words[place] = word[:at] + chance.choice(slips) + word[at + 2 :]
    return " ".join(words)


def text_of(kind: _Kind, entity: Entity, chance: random.Random, noise: float) -> str:
    """With a `noise` of 0 each entity of a family is written in the same, first way."""
    slots = {
        name: chance.choice(spellings) if chance.random() < noise else spellings[0]
        for name, spellings in entity.items()
    }
    text = kind.written(slots, chance if noise else random.Random(0))
    if chance.random() < 0.25 * noise:
        text = _mistyped(text, chance)
    if chance.random() < 0.3 * noise:
        text = chance.choice([text.upper(), text.lower()])
    return " ".join(text.split()).replace(" ,", ",")


def random_entity(kind: _Kind, chance: random.Random) -> Entity:
    return {name: chance.choice(choices) for name, choices in kind.slots.items()}


def look_alike(kind: _Kind, entity: Entity, chance: random.Random) -> Entity:
    name = chance.choice(list(entity))
    choice = chance.choice(kind.slots[name])
    if name in kind.must_stay_filled and not (choice[0] and entity[name][0]):
        return look_alike(kind, entity, chance)
    if name == "first":
        twins = [names for names in _words()["look-alike first names"] if entity[name][0] in names]
        choice = (chance.choice(twins[0]),) if twins else choice
    if name == "other" and chance.random() < 0.5:
        return {**entity, "place": entity["other"], "other": entity["place"]}
    return {**entity, name: choice} if choice != entity[name] else look_alike(kind, entity, chance)


def written_list(
    kind: _Kind, size: int, duplicated: float, copies: Sequence[int], seed: int
) -> Entities:
    """About `size` texts. A share `duplicated` of the entities have one of `copies` duplicates."""
    chance = random.Random(seed)
    rows: dict[str, str] = {}
    while len(rows) < size:
        first = random_entity(kind, chance)
        others = [look_alike(kind, first, chance) for _ in range(chance.choice([0, 0, 1, 1, 2, 4]))]
        for entity in [first, *others]:
            # Not every slot shows in every text, so an entity is known by its plainest text.
            plainest = text_of(kind, entity, chance, noise=0)
            rows.setdefault(text_of(kind, entity, chance, chance.choice([0, 0, 0.5])), plainest)
            for _ in range(chance.choice(copies) if chance.random() < duplicated else 0):
                rows.setdefault(text_of(kind, entity, chance, noise=0.7), plainest)
    return entities_of(rows.items())


def _with_footers(entities: Entities) -> Entities:
    """Half of the footers follow no full stop, and so cannot be told from the message."""
    chance = random.Random(0)
    footers = [footer for (footer,) in _words()["footers"]] + [""]
    return entities_of(
        (f"{text.rstrip('.?')}{chance.choice(['.', ''])} {chance.choice(footers)}", entity)
        for text, entity in entities.items()
    )


def written_lists(unrelated: Sequence[str]) -> Iterator[LabelledList]:
    """Each kind in long and short lists, in large groups, among other texts, and as two tables."""
    for name, kind in kinds().items():
        entities = written_list(kind, 600, 0.4, (1, 1, 2), 0)
        whole = LabelledList(f"written {name}", f"written {name}", entities, weight=0.6)
        yield whole
        yield whole.variant("few duplicates", written_list(kind, 400, 0.03, (1,), 1), 0.4)
        yield whole.variant("large groups", written_list(kind, 400, 0.5, (5, 30, 120), 2), 0.4)
        for seed, size in enumerate((2, 2, 4, 4, 8, 8, 25, 25, 25, 25, 60, 60), 3):
            short = written_list(kind, size, 0.3, (1, 1, 2), seed)
            yield whole.variant(f"{size} texts {seed}", short, size / 300)
        hidden = {**written_list(kind, 150, 0.3, (1, 1, 2), 20), **{t: t for t in unrelated}}
        yield whole.variant("among other texts", hidden, 0.6)
        if name in ("requests", "statements"):
            yield whole.variant("footers", _with_footers(whole.entities), 0.3)
            for seed in range(30, 36):
                short = _with_footers(written_list(kind, 12, 0.3, (1,), seed))
                yield whole.variant(f"footers {seed}", short, 0.03)
        texts = list(whole.entities.items())
        if name == "series":
            wholes = {text: entity for text, entity in texts if " " not in text}
            parts = {text: entity for text, entity in texts[::2] if text not in wholes}
            yield replace(whole.variant("parts", parts, 1), bank=wholes | dict(texts[1::6]))
        yield replace(
            whole.variant("split", dict(texts[::3]), 0.5), bank=dict(texts[1::3] + texts[2::3])
        )
        for start in range(0, 96, 12):
            short_bank = dict(texts[start + 1 : start + 12 : 2])
            short = dict(texts[start : start + 12 : 2])
            yield replace(whole.variant(f"short split {start}", short, 0.04), bank=short_bank)
