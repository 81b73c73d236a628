"""Reading and writing the benchmark's CSV files, in either environment."""

import csv
from collections.abc import Iterable, Sequence
from os import PathLike

CALLS = 50
"""How many queries a side asks, where it asks one at a time."""


def columns(path: str | PathLike, *headers: str) -> list[tuple[str, ...]]:
    with open(path, encoding="utf-8", newline="") as file:
        return [tuple(row[header] for header in headers) for row in csv.DictReader(file)]


def texts_of(path: str | PathLike) -> list[str]:
    return [text for (text,) in columns(path, "text")]


def pairs_of(path: str | PathLike) -> list[tuple[str, ...]]:
    return columns(path, "text1", "text2")


def requests_of(path: str | PathLike, one_at_a_time: str) -> list[list[tuple[str, ...]]]:
    """All the pairs as one request, or some of them each as a request of its own."""
    pairs = pairs_of(path)
    return [[pair] for pair in pairs[:CALLS]] if one_at_a_time else [pairs]


def write(path: str | PathLike, headers: Sequence[str], rows: Iterable[Sequence]) -> None:
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(headers)
        writer.writerows(rows)
