"""Which column of a user's table holds what."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, Optional

from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs._pair import abridged

# The user's choices: a column's name or number, or None or "" for a key that has no column.
Choices = Mapping[str, Optional[str]]

_STEMS = ("text", "sentence", "question", "sent", "string", "phrase", "definition", "s", "q")
CHAT_COLUMNS = {"messages", "conversation", "conversations"}


def _text_names(digit: str, letter: str, ordinal: str, *others: str) -> set[str]:
    names = {stem + digit for stem in _STEMS} | set(others)
    for stem in _STEMS[:-2]:
        names |= {stem + letter, ordinal + stem}
    return names


# For each key, its usual names in tiers; a later tier counts only if the earlier ones are absent.
_NAMES: dict[str, tuple[set[str], ...]] = {
    "text1": (_text_names("1", "a", "first", "premise"),),
    "text2": (_text_names("2", "b", "second", "hypothesis"),),
    "label": (
        {"label", "labels", "goldlabel", "isduplicate", "isparaphrase"},
        {"duplicate", "paraphrase", "gold"},
    ),
    "id": ({"id"}, {"pairid", "testid", "rowid"}, {"idx", "index"}),
    "domain": ({"domain"},),
    # For a list of single texts.
    "text": (
        {"text", "texts"},
        {stem + ending for stem in (*_STEMS[1:3], *_STEMS[4:-2], "query") for ending in ("", "s")},
        {"title", "subject", "content", "body", "description", "message", "utterance"},
        CHAT_COLUMNS,
    ),
}
_PAIR_KEYS = ("text1", "text2", "label", "id", "domain")


@lru_cache(maxsize=256)
def simplified(name: str) -> str:
    """A column's name without case, spaces and punctuation, or the mark of a repeated name."""
    return re.sub(r"[\W_]+", "", re.sub(r" \[column \d+\]$", "", name).casefold())


def checked_choices(columns: Optional[Choices], keys: Sequence[str] = _PAIR_KEYS) -> dict[str, str]:
    choices = {key: "" if name is None else str(name) for key, name in (columns or {}).items()}
    for key, name in choices.items():
        if key not in keys:
            raise InputError(f"{abridged(key)} is not a column key; use {', '.join(keys)}")
        if not name and key.startswith("text"):
            raise InputError(f"{key} needs the name or number of a column")
    return choices


def implies_no_header(choices: Mapping[str, str], first_row: Sequence[str]) -> bool:
    """True if the columns were chosen by number alone, and the row does not look like names."""
    texts = [choices.get(key, "") for key in ("text1", "text2")]
    by_number = all(texts) and all(name.isdecimal() for name in choices.values() if name)
    return by_number and not set(texts) <= set(first_row) and not has_texts(first_row, {})


def matches(key: str, names: Sequence[str], choices: Mapping[str, str]) -> list[str]:
    if key not in choices:
        free = [n for n in names if simplified(n) not in map(simplified, choices.values())]
        tiers = ([name for name in free if simplified(name) in tier] for tier in _NAMES[key])
        found = next(filter(None, tiers), [])
        # An output has our id beside the user's ID.
        return [name for name in found if name == key or name.lower() != key or key not in found]
    choice = choices[key].strip()
    if not choice:
        return []
    exact = [name for name in names if name.strip() == choice]
    alike = [name for name in names if simplified(name) == simplified(choice) != ""]
    number = int(choice) if choice.isdecimal() and len(choice) < 9 else 0
    return exact or alike or ([names[number - 1]] if 0 < number <= len(names) else [])


def is_unnamed(name: str) -> bool:
    """True for a column without a header, also after pandas has read and saved it."""
    return bool(re.fullmatch(r"|\[column \d+\]|Unnamed: \d+|__index_level_\d+__", name))


def has_texts(names: Sequence[str], choices: Mapping[str, str]) -> bool:
    return all(matches(key, names, choices) for key in ("text1", "text2"))


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(map(abridged, names[:12])) or "none"
    return shown if len(names) <= 12 else f"{shown} and {len(names) - 12} more"


def no_such_column(wanted: str, names: Sequence[str]) -> str:
    """The start of an error, with the header that was most likely meant."""
    spellings = {name.casefold(): name for name in names}
    nearest = get_close_matches(wanted.casefold(), spellings, n=1)
    guess = f" (the nearest is {abridged(spellings[nearest[0]])})" if nearest else ""
    return f"no {abridged(wanted)} column among {listed(names)}{guess}"


def how_to_choose(*keys: str) -> str:
    flags = " ".join(f"--column {key}=NAME" for key in keys)
    return f"{flags} (`columns` in Python and in configs)"


def no_texts(names: Sequence[str], choices: Mapping[str, str]) -> InputError:
    """The error for a table in which `has_texts` finds none."""
    lacking = [key for key in ("text1", "text2") if not matches(key, names, choices)]
    wanted = " or ".join(abridged(choices[key]) if key in choices else key for key in lacking)
    return InputError(
        f"no {wanted or 'text'} column among {listed(names)}; name the columns text1 and text2, "
        f"or choose with {how_to_choose(*(lacking or ('text1', 'text2')))}"
    )


def column_for(key: str, names: Sequence[str], choices: Mapping[str, str]) -> Optional[str]:
    """Nothing is guessed: a tie is an error."""
    found = matches(key, names, choices)
    if len(found) > 1:
        raise InputError(
            f"any of the columns {listed(found)} could be {key}; choose with {how_to_choose(key)}"
        )
    if not found and choices.get(key):
        raise InputError(f"{no_such_column(choices[key], names)}; choose with {how_to_choose(key)}")
    return found[0] if found else None


def resolve(names: Sequence[str], choices: Mapping[str, str]) -> dict[str, str]:
    """The column for each key that has one."""
    if not has_texts(names, choices):
        raise no_texts(names, choices)
    columns = {key: name for key in _PAIR_KEYS if (name := column_for(key, names, choices))}
    if columns["text1"] == columns["text2"]:
        raise InputError(f"text1 and text2 are both {abridged(columns['text1'])}; choose two")
    return columns


def respelled(cells: Mapping[str, Any], names: Sequence[str]) -> Mapping[str, Any]:
    """With a header such as "Score" spelled as in `names`, unless that is there too."""
    usual = {simplified(str(header)): header for header in cells}
    absent = ((simplified(name), name) for name in names if name not in cells)
    renamed = {usual[key]: name for key, name in absent if key in usual}
    return {renamed.get(name, name): cell for name, cell in cells.items()} if renamed else cells
