"""Several cells of a row as one text, from which they can be had back.

So a row that is compared on several columns is still known by a text, in outputs, in a user's
answers and in an index.
"""

import re
from collections.abc import Iterable

_SEPARATOR = re.compile(r"(?<!\\)\|")


def joined_cells(cells: Iterable[str]) -> str:
    r"""
    >>> joined_cells(["Oak table", "", "A|B"])
    'Oak table |  | A\\|B'
    """
    return " | ".join(cell.replace("|", r"\|") for cell in cells).strip()


def split_cells(text: str, count: int) -> list[str]:
    """The `count` cells of a text that `joined_cells` gave."""
    parts = _SEPARATOR.split(text, count - 1) if "\\" in text else text.split("|", count - 1)
    cells = [cell.strip().replace(r"\|", "|") for cell in parts]
    return cells + [""] * (count - len(cells))
