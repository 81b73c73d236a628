"""The pool's graded near pairs, divided into those that teach and those that are held out."""

import json
from pathlib import Path
from random import Random

from recipes.near_pairs import TRAIN, GradedPair, graded_pairs

# No network learns the grades of these sources.
_LEFT_OUT = ("texts_review_sentences", "texts_support_chats", "texts_tweets")
# Of each other source, so many pairs are held out to fit the terms' weights.
_HELD_OUT_SHARE = 0.15


def divided_grades(pool: Path) -> tuple[list[GradedPair], list[GradedPair]]:
    """The pairs that teach, and the held-out ones. A pair's domain names its file in the pool."""
    rows = map(json.loads, (pool / "graded_neighbours.jsonl").read_bytes().splitlines())
    pairs = [GradedPair(r["text1"], r["text2"], r["grade"], f"texts_{r['domain']}") for r in rows]
    pairs += graded_pairs(TRAIN, pool)
    return [p for p in pairs if not _is_held_out(p)], [p for p in pairs if _is_held_out(p)]


def _is_held_out(pair: GradedPair) -> bool:
    return pair.domain in _LEFT_OUT or Random(pair.text1 + pair.text2).random() < _HELD_OUT_SHARE
