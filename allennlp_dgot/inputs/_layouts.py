"""The layouts in which the corpora are published and passed on."""

import ast
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Optional

from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs._columns import simplified
from allennlp_dgot.inputs._pair import DebatablePair, abridged, parse_label
from allennlp_dgot.tables import Header

CORPORA = ("mrpc", "pit2015", "qqp", "parade", "paws", "wmt17")

_VOTES = re.compile(r"\(([0-5]), ?[0-5]\)")
_BYTES_LITERAL = re.compile(r"""b'(?:[^'\\]|\\.)*'|b"(?:[^"\\]|\\.)*\"""")


def _pit_label(text: str) -> Optional[int]:
    """Five crowd workers' votes, for and against, or an expert's grade from 0 to 5."""
    if votes := _VOTES.fullmatch(text):
        grade, debatable = int(votes.group(1)), 2
    elif re.fullmatch("[0-5]", text):
        grade, debatable = int(text), 3
    else:
        raise InputError(
            f"{abridged(text)} is neither votes, such as (3, 2), nor a grade of 0 to 5"
        )
    if grade == debatable:
        raise DebatablePair
    return int(grade > debatable)


def _from_bytes_literal(text: str) -> str:
    """Undo the b'...' that a Python 2 script leaves around a text when Python 3 runs it."""
    if not _BYTES_LITERAL.fullmatch(text):
        return text
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.literal_eval(text).decode("utf-8").strip()
    except (SyntaxError, ValueError):
        return text


@dataclass(frozen=True)
class Layout:
    """A header, and how to read the rows under it. Columns are positions in `names`."""

    corpus: str
    names: tuple[str, ...]
    columns: Mapping[str, int]
    # Columns that make the id when joined.
    id_parts: tuple[int, ...] = ()
    literal_quotes: bool = False
    # Users' own tables have this header too, so alone it does not name the domain.
    common: bool = False
    # For a layout without a header: a pattern for each cell of its first row.
    first_row: tuple[str, ...] = ()
    label: Callable[[str], Optional[int]] = parse_label
    text: Callable[[str], str] = str


_MRPC = ("#1 ID", "#2 ID", "#1 String", "#2 String")
_LAYOUTS = (
    Layout(
        "mrpc",
        ("Quality", *_MRPC),
        {"label": 0, "text1": 3, "text2": 4},
        id_parts=(1, 2),
        literal_quotes=True,
    ),
    Layout(
        "mrpc", ("index", *_MRPC), {"text1": 3, "text2": 4}, id_parts=(1, 2), literal_quotes=True
    ),
    Layout(
        "pit2015",
        ("Topic_Id", "Topic_Name", "Sent_1", "Sent_2", "Label", "Sent_1_tag", "Sent_2_tag"),
        {"text1": 2, "text2": 3, "label": 4},
        literal_quotes=True,
        first_row=(r"\d+", ".*", ".*", ".*", rf"{_VOTES.pattern}|[0-5]", r".*/.*", r".*/.*"),
        label=_pit_label,
    ),
    Layout("pit2015", ("Q1", "Q2", "result"), {"text1": 0, "text2": 1, "label": 2}),
    Layout(
        "qqp",
        ("id", "qid1", "qid2", "question1", "question2", "is_duplicate"),
        {"id": 0, "text1": 3, "text2": 4, "label": 5},
    ),
    # The partition of BiMPM's authors. An id of 0 or 1 could as well be a user's label.
    Layout(
        "qqp",
        ("is_duplicate", "question1", "question2", "id"),
        {"label": 0, "text1": 1, "text2": 2, "id": 3},
        literal_quotes=True,
        first_row=("[01]", ".*", ".*", r"[2-9]|\d{2,}"),
    ),
    # The unlabelled test files of GLUE and Kaggle.
    Layout("qqp", ("id", "question1", "question2"), {"id": 0, "text1": 1, "text2": 2}, common=True),
    Layout("qqp", ("test_id", "question1", "question2"), {"id": 0, "text1": 1, "text2": 2}),
    Layout(
        "parade",
        ("Four-class labels", "Binary labels", "Entity", "Definition1", "Definition2"),
        {"label": 1, "text1": 3, "text2": 4},
        literal_quotes=True,
    ),
    Layout(
        "paws",
        ("id", "sentence1", "sentence2", "label"),
        {"id": 0, "text1": 1, "text2": 2, "label": 3},
        common=True,
        text=_from_bytes_literal,
    ),
)


def layout_of(names: Sequence[str]) -> Optional[Layout]:
    """The layout with these columns. A distinctive one is known in any order, among others."""
    found = [simplified(name) for name in names]
    for layout in _LAYOUTS:
        published = [simplified(name) for name in layout.names]
        distinctive = not (layout.common or layout.first_row)
        if found == published or (distinctive and set(published) <= set(found)):
            return layout
    return None


def published_header(cells: list[str]) -> Optional[Header]:
    if layout := layout_of(cells):
        return Header(cells, literal_quotes=layout.literal_quotes and not layout.first_row)
    for layout in _LAYOUTS:
        patterns = layout.first_row
        if len(patterns) == len(cells) and all(map(re.fullmatch, patterns, map(str.strip, cells))):
            return Header(layout.names, is_data=True, literal_quotes=layout.literal_quotes)
    return None
