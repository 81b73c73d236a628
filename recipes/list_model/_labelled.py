"""A list, or two lists to match, in which each text's true entity is known."""

import random
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Optional

from allennlp_dgot.text import tidy

Entities = Mapping[str, Hashable]
"""The entity of each distinct text."""
_SHORT = 200


@dataclass(frozen=True)
class LabelledList:
    name: str
    family: str
    """Lists of one family share rows or sources, and so are left out of a fit together."""
    entities: Entities
    bank: Optional[Entities] = None
    """If this is given, the task is to match `entities` with it."""
    weight: float = 1.0
    """How much the list counts in a fit, whatever its length."""
    is_complete: bool = True
    """False if some duplicates were never linked, or differ only in a column that is left out."""

    @property
    def is_distinct(self) -> bool:
        """Whether it is a long list without duplicates."""
        return self.bank is None and len(set(self.entities.values())) == len(self.entities) > _SHORT

    def variant(self, name: str, entities: Entities, weight: float) -> "LabelledList":
        """The same task on other texts, with a share `weight` of this list's weight."""
        return replace(
            self, name=f"{self.name}, {name}", entities=entities, weight=self.weight * weight
        )


def entities_of(rows: Iterable[tuple[str, Hashable]]) -> dict[str, Hashable]:
    """From texts with their entities. A repeated text keeps its first entity."""
    entities: dict[str, Hashable] = {}
    for text, entity in rows:
        if text := tidy(text):
            entities.setdefault(text, entity)
    return entities


def members(entities: Entities) -> list[list[str]]:
    """The texts of each entity, in an order that is random but always the same."""
    groups: dict[Hashable, list[str]] = {}
    for text, entity in entities.items():
        groups.setdefault(entity, []).append(text)
    shuffled = list(groups.values())
    random.Random(0).shuffle(shuffled)
    return shuffled


def shortened(entities: Entities, size: int, skip: int = 0) -> Entities:
    """Whole entities, after the first `skip`, until there are `size` texts."""
    texts: list[str] = []
    for group in members(entities)[skip:]:
        if len(texts) >= size:
            break
        texts += group
    return {text: entities[text] for text in texts}


def thinned(entities: Entities, share: float) -> Entities:
    """The list in which only a `share` of the entities keep their duplicates."""
    chance = random.Random(1)
    kept = (group if chance.random() < share else group[:1] for group in members(entities))
    return {text: entities[text] for group in kept for text in group}


def enriched(entities: Entities) -> Entities:
    """The list with at most one single text for two that have a duplicate."""
    groups = members(entities)
    shared = [text for group in groups if len(group) > 1 for text in group]
    single = [group[0] for group in groups if len(group) == 1]
    return {text: entities[text] for text in shared + single[: len(shared) // 2]}
