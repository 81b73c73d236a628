"""The ids that the rows of a list get in an index. A row whose id is there is not added again."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import count, takewhile
from typing import Any

from allennlp_dgot.duplicates.index.store import Mirror, Row
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import Text

logger = logging.getLogger(__name__)


def storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def own_names(rows: Sequence[Text], mirror: Mirror, is_strict: bool) -> list[str]:
    """The user's ids. One that another text has gets #2, #3 and so on, or is refused."""
    names = _distinct_names(rows, mirror)
    renamed = [row.id for row, name in zip(rows, names, strict=True) if name != storable(row.id)]
    if renamed and is_strict:
        remedy = "give replace, or remove it first"
        raise InputError(f"the id {storable(renamed[0])!r} has another text; {remedy}")
    if renamed:
        logger.warning(
            "%d ids, such as %r, have another text in the index. Both texts stay, the new one "
            "with # and a number after its id; with --replace it takes the old one's place.",
            len(renamed),
            renamed[0],
        )
    return names


def other_versions(rows: Sequence[Text], mirror: Mirror) -> list[Row]:
    """The rows of the index that were added under one of these ids, with another text."""
    texts = defaultdict(set)
    for row in rows:
        texts[storable(row.id)].add(storable(row.text))
    found = []
    for name, own in texts.items():
        held = _versions(name, mirror)
        found += [row for row in held if row.text not in texts.get(row.id, own)]
    return found


def rows_to_replace(rows: Sequence[Text], mirror: Mirror) -> list[Row]:
    """`other_versions`, and the rows that got #2 because of one, and now get the id itself."""
    stale = {row.id: row for row in other_versions(rows, mirror)}
    for name in {storable(row.id) for row in rows} & stale.keys():
        stale |= {row.id: row for row in _versions(name, mirror)}
    return list(stale.values())


def outdated_ids(rows: Sequence[Text], mirror: Mirror, already: Collection[str]) -> set[str]:
    """The ids of the rows of which these are edits, beside those that are outdated `already`.

    If most ids of a table have other texts, it numbers its rows anew, as a week's tickets may.
    """
    edited = {row.id for row in other_versions(rows, mirror) if row.id not in already}
    return set() if len(edited) > max(1, len(rows) / 2) else edited


def names_of_lines(
    rows: Sequence[Text], mirror: Mirror, settings: Mapping[str, Any]
) -> tuple[list[str], dict[str, Any]]:
    """Ids for rows that have only line numbers, and the settings that remember them.

    Line numbers recur in each week's file. So a file is known by its content, and those lines of
    a new one that are taken get an ending such as #2, which no earlier file has.
    """
    digest = sha256(ascii([(row.id, row.text) for row in rows]).encode()).hexdigest()[:16]
    endings = dict(settings.get("files", {}))
    # Rows up to this one were added by a release that did not remember files.
    unrecorded = settings.get("rows_before_files", mirror.last)
    is_new = digest not in endings
    if is_new:
        names = _distinct_names(rows, mirror)
        if all(name in mirror.by_id and mirror.by_id[name].number <= unrecorded for name in names):
            return names, {}
        taken = set(endings.values())
        untried = (f"#{number}" if number > 1 else "" for number in count(1))
        endings[digest] = next(
            ending
            for ending in untried
            if ending not in taken and all(row.id + ending not in mirror.by_id for row in rows)
        )
    ending = endings[digest]
    ended = [
        replace(row, id=row.id + ending)
        if row.id + ("" if is_new else ending) in mirror.by_id
        else row
        for row in rows
    ]
    return _distinct_names(ended, mirror), {"files": endings, "rows_before_files": unrecorded}


def _versions(name: str, mirror: Mirror) -> list[Row]:
    """The rows with this id, and with #2, #3 and so on after it."""
    later = takewhile(mirror.by_id.__contains__, (f"{name}#{number}" for number in count(2)))
    return [mirror.by_id[each] for each in (name, *later) if each in mirror.by_id]


def _distinct_names(rows: Sequence[Text], mirror: Mirror) -> list[str]:
    names, tried = dict[str, None](), dict[str, int]()
    for row in rows:
        own = name = storable(row.id)
        text = storable(row.text)
        while name in names or (name in mirror.by_id and mirror.by_id[name].text != text):
            tried[own] = tried.get(own, 1) + 1
            name = f"{own}#{tried[own]}"
        names[name] = None
    return list(names)
