"""From a file to pairs: one path for prepared splits, publishers' files and users' tables."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.corpora._columns import (
    Choices,
    checked_choices,
    has_texts,
    implies_no_header,
    no_texts,
)
from allennlp_dgot.corpora._layouts import CORPORA, Layout, published_header
from allennlp_dgot.corpora._pair import DEFAULT_DOMAIN, Pair, Skippable, abridged
from allennlp_dgot.corpora._records import Scanned, Schema, stated_id
from allennlp_dgot.corpora._wmt17 import find_package, scan_wmt17
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables import BadRow, Header, NoHeaderError, read_table, shown_name

logger = logging.getLogger(__name__)

# After this many rows without one that has text columns, a file is not a table of pairs.
_MAX_LEADING_BAD_ROWS = 1000

Cells = Mapping[str, Any]


def scan_pairs(
    path: PathLike,
    *,
    corpus: Optional[str] = None,
    domain: Optional[str] = None,
    columns: Optional[Choices] = None,
) -> Iterator[Union[Pair, BadRow]]:
    """Stream every row of a file as a `Pair` or a `BadRow`, in file order and constant memory.

    The format is recognised by content, and "-" is standard input. `corpus` insists on one
    corpus, in a publisher's layout or as a prepared split. `domain` replaces each pair's domain.
    `columns` maps any of text1, text2, label, id and domain to a column's name or number.

    An empty or foreign file raises `InputError`. A row with an empty text is a `BadRow`. A
    missing label, and PIT-2015's debatable one, is None.
    """
    for row, _ in scan_with_cells(path, corpus, columns):
        yield replace(row, domain=domain) if domain and isinstance(row, Pair) else row


def scan_with_cells(
    path: PathLike, corpus: Optional[str], columns: Optional[Choices]
) -> Iterator[tuple[Union[Pair, BadRow], Cells]]:
    """`scan_pairs`, with all the cells of each row that could be split into them."""
    for scanned, cells in _scan(path, corpus, columns):
        yield scanned.row if isinstance(scanned, Skippable) else scanned, cells


def read_pairs(
    path: PathLike,
    *,
    corpus: Optional[str] = None,
    domain: Optional[str] = None,
    columns: Optional[Choices] = None,
    require_labels: bool = True,
) -> Iterator[Pair]:
    """Stream the pairs to train or evaluate on. The arguments are those of `scan_pairs`.

    Debatable pairs and pairs with an empty text are skipped, and a warning counts them. Any other
    bad row raises `InputError`, and so does a missing label if `require_labels`.
    """
    skipped: Counter[str] = Counter()
    for pair in usable_pairs(path, corpus, columns, skipped, require_labels):
        yield replace(pair, domain=domain) if domain else pair
    if skipped:
        counts = " and ".join(f"{count:,} {reason}" for reason, count in sorted(skipped.items()))
        noun = "pair" if skipped.total() == 1 else "pairs"
        logger.warning("%s: skipped %s %s", os.fspath(shown_name(path)), counts, noun)


def usable_pairs(
    path: PathLike,
    corpus: Optional[str],
    columns: Optional[Choices],
    skipped: Counter[str],
    require_labels: bool = True,
    wanted: Optional[Callable[[str], bool]] = None,
) -> Iterator[Pair]:
    """`read_pairs`, which only counts in `skipped`, and ignores rows whose id is not `wanted`."""
    name = shown_name(path)
    found = False
    for row, _ in _scan(path, corpus, columns):
        if wanted and not wanted((row.row if isinstance(row, Skippable) else row).id):
            continue
        if isinstance(row, Skippable):
            skipped[row.reason] += 1
        elif isinstance(row, BadRow):
            raise InputError(row.error, name, row.line)
        elif require_labels and row.label is None:
            raise InputError(
                "the pair has no label, so it can be predicted but not trained or evaluated on; "
                "give it 1 or 0 in a column named label, or choose one with --column label=NAME "
                "(`columns` in Python and in configs)",
                name,
                row.line,
            )
        else:
            found = True
            yield row
    if not found:
        raise InputError("every pair is debatable or has an empty text; give another file", name)


def _scan(
    path: PathLike, corpus: Optional[str], columns: Optional[Choices]
) -> Iterator[tuple[Scanned, Cells]]:
    if corpus is not None and corpus not in CORPORA:
        raise InputError(f"{abridged(corpus)} is not a corpus; use one of {', '.join(CORPORA)}")
    choices = checked_choices(columns)
    package = None if os.fspath(path) == "-" else find_package(path)
    if package is None:
        return _scan_table(path, corpus, choices)
    if corpus not in (None, "wmt17"):
        raise _other_corpus(corpus, "an archive", path, None)
    return ((scanned, {}) for scanned in scan_wmt17(package))


def _find_header(choices: Mapping[str, str], cells: list[str]) -> Optional[Header]:
    if header := published_header(cells):
        return header
    if not has_texts(cells, choices):
        return None
    if implies_no_header(choices, cells):
        return Header([str(number) for number in range(1, len(cells) + 1)], is_data=True)
    return Header(cells)


def _other_corpus(
    corpus: Optional[str], found: str, path: PathLike, line: Optional[int]
) -> InputError:
    return InputError(
        f"expected the {corpus} corpus but found {found}; give one of its files, "
        "or read any table with the sentence_pairs reader",
        path,
        line,
    )


def _domain_of(layout: Layout, corpus: Optional[str], path: PathLike) -> str:
    named = corpus == layout.corpus or layout.corpus in "/".join(Path(path).parts[-3:]).lower()
    return layout.corpus if named or not layout.common else DEFAULT_DOMAIN


def _scan_table(
    path: PathLike, corpus: Optional[str], choices: Mapping[str, str]
) -> Iterator[tuple[Scanned, Cells]]:
    name = shown_name(path)

    @lru_cache(maxsize=64)
    def reading(names: tuple[str, ...]) -> tuple[Schema, str]:
        schema = Schema.of(names, choices)
        return schema, _domain_of(schema.layout, corpus, path)

    # Bad rows wait here until some row shows that this is a table of pairs at all.
    waiting: list[tuple[BadRow, Cells]] = []
    recognised = False

    try:
        for row in read_table(path, partial(_find_header, choices)):
            scanned: Scanned
            cells = {} if isinstance(row, BadRow) else row.cells
            if isinstance(row, BadRow):
                scanned = row
            else:
                try:
                    schema, domain = reading(tuple(row.cells))
                except InputError as error:
                    scanned = BadRow(stated_id(row.cells) or str(row.number), row.line, error.cause)
                else:
                    recognised = True
                    scanned = schema.read(row, domain)
            if corpus and isinstance(scanned, Pair) and scanned.domain != corpus:
                found = "another table" if scanned.domain == DEFAULT_DOMAIN else scanned.domain
                raise _other_corpus(corpus, found, name, row.line)
            if recognised:
                yield from waiting
                waiting.clear()
                yield scanned, cells
            elif isinstance(scanned, BadRow):
                waiting.append((scanned, cells))
                if len(waiting) > _MAX_LEADING_BAD_ROWS:
                    break
    except NoHeaderError as error:
        raise InputError(no_texts(error.columns, choices).cause, name, error.line) from None
    if waiting:
        first, _ = waiting[0]
        raise InputError(first.error, name, first.line)
