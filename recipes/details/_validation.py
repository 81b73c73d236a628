"""Pairs that no reader is taught on: model-written ones, and longer texts made of short pairs."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from allennlp_dgot.inputs import Pair
from recipes._rewrites import as_sentence

_SENTENCES, _SHARE_REWORDED = 16, 0.3


def written_pairs(half: int) -> list[Pair]:
    """Half 0 fits the terms' weights, and half 1 measures. A pair's domain is its kind."""
    with Path(__file__).with_name("validation.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))[half::2]
    return [
        Pair(f"{number}.{label}", row["text"], row[column], label, row["kind"])
        for number, row in enumerate(rows, 1)
        for label, column in enumerate(("different", "same"))
    ]


def after_a_sentence(pairs: Sequence[Pair], sentences: Sequence[str]) -> Iterator[Pair]:
    """Each pair after a sentence that both its texts share."""
    for pair in pairs:
        start = as_sentence(Random(pair.text1).choice(sentences))
        first, second = (f"{start} {text}" for text in (pair.text1, pair.text2))
        yield replace(pair, text1=first, text2=second, domain="after a sentence")


def long_pairs(short: Sequence[Pair], count: int) -> Iterator[Pair]:
    """Long texts, each beside a rewording of it, and beside that with one unrelated sentence."""
    draw = Random(0)
    twins = [(as_sentence(p.text1), as_sentence(p.text2)) for p in short if p.label]
    for number in range(count):
        *chosen, (unrelated, _) = draw.sample(twins, _SENTENCES + 1)
        text = " ".join(first for first, _ in chosen)
        reworded = [both[draw.random() < _SHARE_REWORDED] for both in chosen]
        yield Pair(f"{number}.1", text, " ".join(reworded), 1, "long")
        reworded[number % _SENTENCES] = unrelated
        yield Pair(f"{number}.0", text, " ".join(reworded), 0, "long")
