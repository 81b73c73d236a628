"""Each new row's best candidates in a bank or an index, for a person to judge."""

import logging
from collections.abc import Iterator
from itertools import islice
from typing import Any, Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.duplicates._job import Job, Old
from allennlp_dgot.duplicates._list import Record, TextList, Texts, read_lists
from allennlp_dgot.duplicates._match import match_columns
from allennlp_dgot.duplicates._options import Options, scorer_for
from allennlp_dgot.duplicates._schema import ColumnNames, Schema
from allennlp_dgot.duplicates._work import working
from allennlp_dgot.duplicates.grouping.ranking import ranked_candidates
from allennlp_dgot.duplicates.index.index import Index, Match
from allennlp_dgot.duplicates.index.opening import schema_for_index
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import ModelLike
from allennlp_dgot.inputs import Choices, Text

logger = logging.getLogger(__name__)

_FIELDS = ("rank", "match_id", "match_text", "score")
_FEWEST_CANDIDATES = 20


def search(
    texts: Texts,
    model: ModelLike = None,
    *,
    against: Optional[Texts] = None,
    index: Optional[PathLike] = None,
    k: int = 5,
    on: ColumnNames = None,
    block: ColumnNames = None,
    columns: Optional[Choices] = None,
    against_columns: Optional[Choices] = None,
    lines: bool = False,
    device: int = -1,
    encoding: Optional[str] = None,
) -> list[Record]:
    """Find the best candidates of each new row, whatever their scores. Nothing is changed.

    Args:
        texts: The new rows, of any kind that `dedupe` takes.
        model: Anything that `load` takes. The default is `fast`, or the index's own.
        against: The table to look in.
        index: The folder of an index to look in instead.
        k: How many candidates each row gets.
        on: The columns to compare, as in `["title", "body"]`.
        block: Only rows that agree in these columns are compared.
        columns: The name or number of the column for any of `text` and `id`.
        against_columns: The same for the bank.
        lines: Take each line of a file as one text.
        device: The number of a GPU, or -1 for the CPU.
        encoding: The file's encoding, if it is neither Unicode nor Windows-1252.

    Returns:
        A record for each candidate: the new row's `id`, `text` and other columns, then `rank`,
        `match_id`, `match_text`, `score`, and the candidate's other columns after `match_`. A row
        is never its own candidate, and one without any has a record with none.

    Raises:
        InputError: There is not just one of `against` and `index`, or a table cannot be read.

    Examples:
        >>> bank = {"a": "Where is the station?", "b": "How do I pay?"}
        >>> [row["match_id"] for row in search(["How can I pay?"], against=bank)]
        ['b', 'a']
    """
    if (against is None) == (index is None):
        raise InputError("give one of --against and --index, to say where to look")
    if not isinstance(k, int) or k < 1:
        raise InputError("-k is the number of candidates for each row, and must be at least 1")
    schema, how = Schema.parse(on, block), dict[str, Any](lines=lines, encoding=encoding)
    # One more, since a row that is in both tables finds itself.
    if index is not None:
        opened = Index.load(index, model)
        schema = schema_for_index(opened._store.settings, schema, index)
        [new], _ = read_lists([(texts, columns)], schema, **how)
        found = opened._searched(new, k + 1, None, None, needs_a_hit=False)
    else:
        tables: Any = [(texts, columns), (against, against_columns or columns)]
        (new, bank), schema = read_lists(tables, schema, **how)
        options = Options(candidates=max(k + 1, _FEWEST_CANDIDATES), schema=schema)
        found = _in_bank(new, bank, options, scorer_for(options, model, None, device), k + 1)
    if headers := new.compared_columns:
        logger.info("Compared the column%s %s.", "s" * (len(headers) > 1), ", ".join(headers))
    return list(_records(new, found, k))


def _in_bank(
    new: TextList, bank: TextList, options: Options, scorer: Any, k: int
) -> list[list[Match]]:
    job = Job(new.texts, Old(bank.texts, bank.numbers), is_within=False)
    with working(scorer, new.texts + bank.texts, None, None) as work:
        ranked, _ = ranked_candidates(work, options, job, k)

    def best(text: int) -> list[Match]:
        rows = ((row, each.score) for each in ranked[text] for row in bank.copies(each.place))
        return [
            Match(row.id, row.text, score, 0, dict(row.cells)) for row, score in islice(rows, k)
        ]

    return list(map(best, new.of_row.tolist()))


def _records(new: TextList, found: list[list[Match]], k: int) -> Iterator[Record]:
    headers = dict.fromkeys(name for own in found for each in own for name in each.metadata)
    columns = match_columns(headers, _FIELDS)
    empty = dict.fromkeys((*_FIELDS, *columns))
    starts = new.records(({} for _ in new.rows), set(empty), own=False)
    for row, start, matches in zip(new.rows, starts, found, strict=True):
        itself = (row.id, row.text) if isinstance(row, Text) else None
        others = [each for each in matches if (each.id, each.text) != itself][:k]
        for rank, each in enumerate(others, 1):
            ours = zip(_FIELDS, (rank, each.id, each.text, each.score), strict=True)
            yield start | dict(ours) | {key: each.metadata.get(at) for key, at in columns.items()}
        if not others:
            yield start | empty
