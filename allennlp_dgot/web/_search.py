"""Finding rows by the words in any of their columns."""

from collections.abc import Iterable, Sequence

import numpy as np

from allennlp_dgot.inputs import Text


class Search:
    """Over items that have some rows each, such as a text with its copies."""

    def __init__(self, items: Iterable[Sequence[Text]]) -> None:
        self._folded = ["\n".join(map(folded, rows)) for rows in items]

    def found(self, query: str) -> np.ndarray:
        """Which items have every word. A word such as #12 finds only the rows with that id."""
        numbers: Sequence[int] = range(len(self._folded))
        for word in sorted(set(query.casefold().split())):
            numbers = [number for number in numbers if word in self._folded[number]]
            if word.startswith("#"):
                numbers = [n for n in numbers if f"\t{word}\t" in self._folded[n]] or numbers
        found = np.full(len(self._folded), not query.strip())
        found[list(numbers) if query.strip() else []] = True
        return found


def folded(row: Text) -> str:
    return "\t".join([row.text, f"#{row.id}", "", *map(shown, row.cells.values())]).casefold()


def shown(cell: object) -> str:
    return "" if cell is None else str(cell)
