"""From a file to pairs: one path for prepared splits, publishers' files and users' tables."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs._columns import (
    Choices,
    checked_choices,
    has_texts,
    how_to_choose,
    implies_no_header,
    matches,
    no_texts,
)
from allennlp_dgot.inputs._layouts import CORPORA, Layout, published_header
from allennlp_dgot.inputs._pair import DEFAULT_DOMAIN, Pair, Skippable, abridged
from allennlp_dgot.inputs._records import Scanned, Schema, stated_id
from allennlp_dgot.inputs._survey import leading_columns, with_spare_ids, without_margin
from allennlp_dgot.inputs._wmt17 import find_package, scan_wmt17
from allennlp_dgot.tables import BadRow, Header, NoHeaderError, Row, read_table, shown_name

logger = logging.getLogger(__name__)

Cells = Mapping[str, Any]
_ROWS_SEEN = 20


def scan_pairs(
    path: PathLike,
    *,
    corpus: Optional[str] = None,
    domain: Optional[str] = None,
    columns: Optional[Choices] = None,
    encoding: Optional[str] = None,
) -> Iterator[Union[Pair, BadRow]]:
    """Stream every row of a table of pairs, the bad ones too, in constant memory.

    Args:
        path: The file, or "-" for standard input. Its format is recognised by its content.
        corpus: Insist on this corpus, in its publisher's layout or as a prepared split.
        domain: Replaces the domain of each pair.
        columns: The name or number of the column for any of `text1`, `text2`, `label`, `id` and
            `domain`.
        encoding: The file's encoding, if it is neither Unicode nor Windows-1252.

    Returns:
        A `Pair` or a `BadRow` for each row. A missing or debatable label is None.

    Raises:
        InputError: The file is empty, or is not a table of pairs.

    Examples:
        >>> sum(isinstance(row, Pair) for row in scan_pairs("pairs.csv"))
        20
    """
    for row, _ in scan_with_cells(path, corpus, columns, encoding=encoding):
        yield replace(row, domain=domain) if domain and isinstance(row, Pair) else row


def scan_with_cells(
    path: PathLike,
    corpus: Optional[str],
    columns: Optional[Choices],
    *,
    encoding: Optional[str] = None,
) -> Iterator[tuple[Union[Pair, BadRow], Cells]]:
    """`scan_pairs`, with all the cells of each row that could be split into them."""
    for scanned, cells in _scan(path, corpus, columns, encoding):
        yield scanned.row if isinstance(scanned, Skippable) else scanned, without_margin(cells)


def holds_pairs(path: PathLike, columns: Optional[Choices], encoding: Optional[str]) -> bool:
    """Whether a file that may also be a list of texts is a table of pairs."""
    if columns and {"text", "text1", "text2"} & set(columns):
        return "text" not in columns
    with suppress(InputError):
        start = islice(scan_with_cells(path, None, None, encoding=encoding), _ROWS_SEEN)
        return not any({"text", "group"} <= set(cells) for _, cells in start)
    return False


def read_pairs(
    path: PathLike,
    *,
    corpus: Optional[str] = None,
    domain: Optional[str] = None,
    columns: Optional[Choices] = None,
    require_labels: bool = True,
    encoding: Optional[str] = None,
) -> Iterator[Pair]:
    """Stream the pairs to train or evaluate on.

    Debatable pairs and pairs with an empty text are skipped, and a warning counts them.

    Args:
        path: The file, or "-" for standard input. Its format is recognised by its content.
        corpus: Insist on this corpus, in its publisher's layout or as a prepared split.
        domain: Replaces the domain of each pair.
        columns: The name or number of the column for any of `text1`, `text2`, `label`, `id` and
            `domain`.
        encoding: The file's encoding, if it is neither Unicode nor Windows-1252.
        require_labels: Whether a missing label is an error.

    Returns:
        The pairs, in the file's order.

    Raises:
        InputError: The file is not a table of pairs, or has any other bad row.

    Examples:
        >>> first = next(read_pairs("pairs.csv"))
        >>> first.text1, first.label
        ('How do I pay my bill?', 1)
    """
    skipped: Counter[str] = Counter()
    for pair in usable_pairs(path, corpus, columns, skipped, require_labels, encoding=encoding):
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
    encoding: Optional[str] = None,
) -> Iterator[Pair]:
    """`read_pairs`, which only counts in `skipped`, and ignores rows whose id is not `wanted`."""
    name = shown_name(path)
    found = False
    for row, _ in _scan(path, corpus, columns, encoding):
        if wanted and not wanted((row.row if isinstance(row, Skippable) else row).id):
            continue
        if isinstance(row, Skippable):
            skipped[row.reason] += 1
        elif isinstance(row, BadRow):
            raise InputError(row.error, name, row.line)
        elif require_labels and row.label is None:
            raise InputError(
                "the pair has no label, so it can be predicted but not trained or evaluated on; "
                "give it 1 or 0 (-1 means none) in a column named label, or choose one with "
                + how_to_choose("label"),
                name,
                row.line,
            )
        else:
            found = True
            yield row
    if not found:
        raise InputError("every pair is debatable or has an empty text; give another file", name)


def _scan(
    path: PathLike, corpus: Optional[str], columns: Optional[Choices], encoding: Optional[str]
) -> Iterator[tuple[Scanned, Cells]]:
    if corpus is not None and corpus not in CORPORA:
        raise InputError(f"{abridged(corpus)} is not a corpus; use one of {', '.join(CORPORA)}")
    choices = checked_choices(columns)
    package = None if os.fspath(path) == "-" else find_package(path)
    if package is None:
        return _scan_table(path, corpus, choices, encoding)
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
    path: PathLike, corpus: Optional[str], choices: Mapping[str, str], encoding: Optional[str]
) -> Iterator[tuple[Scanned, Cells]]:
    name = shown_name(path)
    try:
        table = read_table(path, partial(_find_header, choices), encoding=encoding)
        column_sets, rows = leading_columns(table)
    except NoHeaderError as error:
        raise InputError(no_texts(error.columns, choices).cause, name, error.line) from None
    known = list(dict.fromkeys(chain(*column_sets)))
    usual = {key: matches(key, known, choices) for key in ("label", "id") if key not in choices}

    @lru_cache(maxsize=64)
    def reading(names: tuple[str, ...]) -> Union[tuple[Schema, str], InputError]:
        # A JSON row that lacks the file's label or id must not fall back on another column.
        lacking = {
            key: ""
            for key, found in usual.items()
            if found and set(matches(key, [*found, *names], choices)).isdisjoint(names)
        }
        try:
            schema = Schema.of(names, {**choices, **lacking})
        except InputError as error:
            return error
        return schema, _domain_of(schema.layout, corpus, path)

    def id_of(row: Row) -> str:
        found = reading(tuple(row.cells))
        return found[0].stated_id(row.cells) if isinstance(found, tuple) else stated_id(row.cells)

    schemas = [found[0] for found in map(reading, column_sets) if isinstance(found, tuple)]
    has_ids = any(schema.id_columns for schema in schemas)
    labels: Counter[Optional[int]] = Counter()
    for row, spare_id in with_spare_ids(rows, id_of if has_ids else None):
        scanned: Scanned
        if isinstance(row, BadRow):
            scanned = replace(row, id=spare_id)
        elif isinstance(found := reading(tuple(row.cells)), InputError):
            scanned = BadRow(stated_id(row.cells) or spare_id, row.line, found.cause)
        else:
            schema, domain = found
            scanned = schema.read(row, domain, spare_id)
        if isinstance(scanned, BadRow) and not schemas:
            header_line = row.header_line if isinstance(row, Row) else None
            raise InputError(scanned.error, name, header_line or row.line)
        if isinstance(scanned, Pair):
            if corpus and scanned.domain != corpus:
                other = "another table" if scanned.domain == DEFAULT_DOMAIN else scanned.domain
                raise _other_corpus(corpus, other, name, row.line)
            written = str(row.cells.get(schema.columns.get("label", "")))
            labels[-1 if written.strip().startswith("-1") else scanned.label] += 1
        yield scanned, row.cells
    if labels[-1] and labels[1] and not labels[0]:
        logger.warning(
            '%s: -1 means no label, and %d rows have it. If it means "different" here, write 0.',
            os.fspath(name),
            labels[-1],
        )
