"""Lists of sentences with each row's true entity, and their figures counted by rows.

Counting pairs would let a few large groups decide. So a row is right if its group holds another row
of its entity. Precision is over the grouped rows, and recall over those that have a duplicate.
"""

import csv
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path
from random import Random

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from allennlp_dgot.inputs import read_pairs
from allennlp_dgot.text import tidy
from benchmarks._lists import Labelled, labelled, records

_PAIRS, _NEWS_PAIRS, _ROWS, _DISTINCT_ROWS = 500, 400, 1200, 1000
_DOMAINS = "forum_questions", "health_questions", "glosses", "plagiarism", "covid_faq"
_DISTINCT = "biomedical_titles", "stackoverflow_titles", "health_questions"


def of_pairs(path: Path, most: int = _PAIRS) -> Labelled:
    """The distinct texts of some pairs, whose entities the positive pairs connect."""
    pairs, sets = list(read_pairs(path)), DisjointSet()
    for pair in Random(0).sample(pairs, min(most, len(pairs))):
        first, second = tidy(pair.text1), tidy(pair.text2)
        sets.add(first)
        sets.add(second)
        if pair.label:
            sets.merge(first, second)
    return labelled(sets, sets)


def of_entities(rows: Sequence[tuple[str, Hashable]]) -> Labelled:
    """Whole entities, until there are enough rows."""
    members = defaultdict(list)
    for text, entity in rows:
        members[entity].append(text)
    texts, truth = [], []
    for number, own in enumerate(Random(0).sample(list(members.values()), len(members))):
        if len(texts) < _ROWS:
            texts += own
            truth += [number] * len(own)
    return texts, np.array(truth)


def table(path: Path) -> list[dict]:
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def with_duplicates(shared: Path) -> dict[str, Labelled]:
    lists = {name: of_pairs(shared / f"domains/{name}.jsonl") for name in _DOMAINS}
    lists["mrpc"] = of_pairs(shared / "corpora/mrpc/msr_paraphrase_test.txt", _NEWS_PAIRS)
    questions = table(shared / "lists/questions_english.csv")
    lists["questions_english"] = of_entities([(r["title"], r["entity"]) for r in questions])
    for name in ("groups_bugs", "groups_banking"):
        rows = records(shared / f"domains/{name}.jsonl")
        lists[name] = of_entities([(row["text"], row["group"]) for row in rows])
    return lists


def distinct_texts(shared: Path, name: str, part: int = 0) -> list[str]:
    """Texts that are all taken to differ. Each `part` is another thousand."""
    texts = [row["text"] for row in records(shared / f"pool/texts_{name}.jsonl")]
    return Random(0).sample(texts, len(texts))[part * _DISTINCT_ROWS :][:_DISTINCT_ROWS]


def without_duplicates(shared: Path) -> dict[str, list[str]]:
    return {name: distinct_texts(shared, name) for name in _DISTINCT}


def row_figures(groups: Sequence[Hashable], truth: np.ndarray) -> dict[str, float]:
    grouped, true, right = (
        sum(size for size in Counter(keys).values() if size > 1)
        for keys in (groups, truth.tolist(), zip(groups, truth.tolist(), strict=True))
    )
    return {"precision": right / max(grouped, 1), "recall": right / true}
