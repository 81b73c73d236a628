"""Which row of an index may answer for a query. It is the rule for deleting, with a lower bar."""

from collections.abc import Sequence
from typing import Optional

from allennlp_dgot.duplicates._list import WrittenRow
from allennlp_dgot.duplicates.deleting.cells import ComparedColumns
from allennlp_dgot.duplicates.deleting.judges import Judge
from allennlp_dgot.duplicates.deleting.rule import obstacle


def first_hits(
    asked: Sequence[tuple[WrittenRow, Sequence[WrittenRow]]], columns: ComparedColumns, judge: Judge
) -> list[Optional[int]]:
    """For each query with its candidates, the place of the first that can stand for it."""

    def first_hit(query: WrittenRow, candidates: Sequence[WrittenRow]) -> Optional[int]:
        cells = columns.cells(query)
        for place, candidate in enumerate(candidates):
            if not obstacle(cells, columns.cells(candidate), judge.is_sure):
                return place
        return None

    return judge.settled(lambda each: first_hit(*each), asked)
