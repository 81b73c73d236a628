"""Adding rows to an index: comparing them with its texts, and storing them with their groups."""

import dataclasses
import logging
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import count, filterfalse, islice
from typing import Any, Optional

import numpy as np

from allennlp_dgot.duplicates._job import Job, Old
from allennlp_dgot.duplicates._list import TextList
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._pipeline import compare
from allennlp_dgot.duplicates._schema import Schema
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.index.addition import Addition, Placing
from allennlp_dgot.duplicates.index.metadata import (
    Metadata,
    stored_metadata,
)
from allennlp_dgot.duplicates.index.names import (
    names_of_lines,
    outdated_ids,
    own_names,
    rows_to_replace,
    storable,
)
from allennlp_dgot.duplicates.index.search import as_old
from allennlp_dgot.duplicates.index.store import Mirror, NewRow, Row, Store
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import Text

logger = logging.getLogger(__name__)


def add_rows(
    store: Store,
    work: Work,
    options: Options,
    new: TextList,
    corrections: Corrections,
    ids: str = "own",
    metadata: Optional[Iterable[Metadata]] = None,
    replace: bool = False,
) -> Addition:
    """`ids` is `fresh` for unused numbers, and else `own`, or `strict` to refuse a changed text."""
    if replace and (ids == "fresh" or not (new.has_ids or new.shares_ids)):
        raise InputError("replace finds a row by its id, and these have none", new.name)
    cells = _with_metadata(new, metadata)
    has_metadata = metadata is not None or any(cells)
    with store.writing() as mirror:
        stale = rows_to_replace(new.good, mirror) if replace else []
        with store.leaving_out(stale):
            settings = store.settings
            names, changed = _names(store, new, mirror, ids)
            options = _as_built(options, settings)
            placing = partial(Placing, new, mirror, corrections, options)
            old = _old_for_adding(mirror, as_old(mirror, options, settings), new, corrections)
            compared, candidates = compare(
                work,
                options,
                Job(new.texts, old),
                lambda so_far: placing(so_far).links(),
                corrections.answers,
            )
            placed, applied = placing(compared), settings.get("corrections", [])
            groups = placed.groups_of_rows(names, settings["groups"], applied)
            numbers = new.of_row[new.of_row >= 0].tolist()
            texts = (storable(row.text) for row in new.good)
            own_vectors = (candidates.vectors[number] for number in numbers)
            rows = zip(names, texts, groups, own_vectors, cells, strict=True)
            stored, moved, updated = _changes(rows, mirror, has_metadata)
            changed["groups"] = max(settings["groups"], *groups)
            if keys := placed.keys_of_corrections():
                changed["corrections"] = sorted({*applied, *keys})
            if compared.evidence is not None and len(stored) > len(moved):
                earlier = np.array(settings.get("level_counts", 0))
                counts = earlier + compared.evidence.level_counts
                changed["level_counts"] = counts.round(2).tolist()
            store.insert(stored, [*stale, *moved], updated, **changed)
        if updated:
            logger.info("%d rows of the index have new values in other columns.", len(updated))
        return placed.addition(names)


def _names(
    store: Store, new: TextList, mirror: Mirror, ids: str
) -> tuple[list[str], dict[str, Any]]:
    """The id in the index of each good row, and the settings that must change with those."""
    settings, changed = store.settings, dict[str, Any]()
    outdated = set(settings.get("outdated", ()))
    if ids == "fresh":
        unused = map(str, count(store.last_number))
        names = list(islice(filterfalse(mirror.by_id.get, unused), len(new.good)))
    elif ids == "own" and not (new.has_ids or new.shares_ids):
        names, changed = names_of_lines(new.good, mirror, settings)
    else:
        names = own_names(new.good, mirror, is_strict=ids == "strict")
        outdated |= outdated_ids(new.good, mirror, outdated)
    changed["outdated"] = sorted(name for name in outdated - set(names) if name in mirror.by_id)
    return names, changed


def _changes(
    rows: Iterable[NewRow], mirror: Mirror, has_metadata: bool
) -> tuple[list[NewRow], list[Row], dict[str, Optional[str]]]:
    """The rows to store, the known ones that those replace, and the new metadata of the others."""
    stored, moved, updated = list[NewRow](), [], {}
    for name, text, group, vector, metadata in rows:
        held = mirror.by_id.get(name)
        if held and not has_metadata:
            metadata = held.metadata
        if held is None or held.group != group:
            # A row that the corrections move is stored anew, so that other processes notice it.
            stored.append((name, text, group, vector, metadata))
            moved += [held] if held else []
        elif held.metadata != metadata:
            updated[name] = metadata
    return stored, moved, updated


def _as_built(options: Options, settings: Mapping[str, Any]) -> Options:
    """An index keeps its level, its kind of scores and the first `min_score` that it was given."""
    if options.min_score is None and settings["is_chosen"]:
        options = dataclasses.replace(options, min_score=settings["min_score"])
    schema = options.schema or Schema.from_stored(settings.get("columns"))
    return dataclasses.replace(
        options, level=settings["level"], scores=settings["scores"], schema=schema
    )


def _old_for_adding(mirror: Mirror, old: Old, new: TextList, corrections: Corrections) -> Old:
    """A text that the list has too stands in the graph once, among the new ones."""
    repeated = {mirror.places[text] for text in new.texts if text in mirror.places}
    named = {text for each in corrections.answers for text in (each.text1, each.text2)}
    wanted = {*old.wanted, *(mirror.places[text] for text in named if text in mirror.places)}
    texts = len(mirror.texts) - len(mirror.emptied)
    earlier = dataclasses.replace(old.earlier, texts=texts, grouped=mirror.grouped)
    return dataclasses.replace(
        old, earlier=earlier, skipped=repeated | mirror.emptied, wanted=wanted
    )


def _with_metadata(new: TextList, given: Optional[Iterable[Metadata]]) -> list[Optional[str]]:
    """What is stored beside each good row: its other columns, and then what is `given`."""
    more = [{}] * len(new.rows) if given is None else list(given)
    if isinstance(given, Mapping) or len(more) != len(new.rows):
        raise InputError(
            f"give metadata as a list with a mapping for each of the {len(new.rows)} texts"
        )
    return [
        stored_metadata({**row.cells, **own} if isinstance(own, Mapping) else own)
        for row, own in zip(new.rows, more, strict=True)
        if isinstance(row, Text)
    ]
