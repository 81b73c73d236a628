"""`dedupe` and `match` beside sentence-transformers with all-MiniLM-L6-v2, on labelled lists.

Both sides get 20 candidates a text. For average precision our list of pairs is cut to the length of
the peer's.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

import allennlp_dgot
from benchmarks._lists import (
    Labelled,
    average_precision,
    labelled,
    linked,
    pairwise_figures,
    records,
)
from benchmarks._results import parse_with_parts, record

LISTS = ("products", "bugs", "banking", "qqp", "parade")
_QUESTIONS = 10_000


@cache
def peer():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")


def labelled_list(name: str, shared: Path) -> Labelled:
    if name == "qqp":
        # The last questions that are in neither the training nor the validation split.
        sets = linked(shared / "corpora/qqp/quora_duplicate_questions.tsv")
        seen = linked(Path("data/qqp/train.jsonl"), Path("data/qqp/validation.jsonl"))
        return labelled([text for text in sets if text not in seen][-_QUESTIONS:], sets)
    if name == "parade":
        sets = linked(shared / "corpora/parade/PARADE_test.txt")
        return labelled(sets, sets)
    rows = records(shared / f"domains/groups_{name}.jsonl")
    groups = np.unique([row["group"] for row in rows], return_inverse=True)[1]
    return [row["text"] for row in rows], groups


def _ranked(found, most: int) -> np.ndarray:
    pairs: Iterator = ((int(pair["id1"]), int(pair["id2"])) for pair in found.iter_pairs(0))
    return np.array(list(islice(pairs, most)))


def groups(name: str, shared: Path, scorer) -> None:
    from sentence_transformers.util import paraphrase_mining

    texts, truth = labelled_list(name, shared)
    mined = np.array([pair[1:] for pair in paraphrase_mining(peer(), texts, top_k=20)])
    figures = {"texts": len(texts), "peer_average_precision": average_precision(mined, truth)}
    for level in ("same", "topic") if name == "banking" else ("same",):
        found = allennlp_dgot.dedupe(texts, scorer, level=level)
        numbers = [row["group"] for row in found.groups]
        figures[level] = {
            "average_precision": average_precision(_ranked(found, len(mined)), truth),
            "min_score": found.min_score,
            "groups": len(set(numbers)),
            **pairwise_figures(numbers, truth),
        }
    record("dedupe", f"{name} {scorer.name}", figures)


def matching(shared: Path, scorer) -> None:
    """The products with exactly two titles, of which the first in the file goes to table A."""
    titles = defaultdict(list)
    for row in records(shared / "domains/groups_products.jsonl"):
        titles[row["group"]].append(row["text"])
    first, second = zip(*(each[:2] for each in titles.values() if len(each) == 2), strict=True)
    # In the harder tables, half the rows of each have no partner.
    third = len(first) // 3
    tables = {"all": (0, len(first)), "half": (third, 2 * third)}
    for name, (start, end) in tables.items():
        ours, theirs = dict(enumerate(first[:end])), dict(list(enumerate(second))[start:])
        figures: dict = {"partners": end - start}
        for one_to_one in (True, False) if name == "all" else (True,):
            found = allennlp_dgot.match(ours, theirs, scorer, one_to_one=one_to_one)
            figures["one_to_one" if one_to_one else "best"] = {
                "right": sum(row["id"] == row["match_id"] for row in found.rows),
                "matched": sum(row["match_id"] is not None for row in found.rows),
                "min_score": found.min_score,
            }
        record("dedupe", f"match {name} {scorer.name}", figures)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.dedupe", description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with domains/ and corpora/")
    parser.add_argument("--model", default="fast")
    arguments = parse_with_parts(parser, (*LISTS, "match"))
    scorer = allennlp_dgot.load(arguments.model)
    for part in arguments.parts:
        if part == "match":
            matching(arguments.shared, scorer)
        else:
            groups(part, arguments.shared, scorer)


if __name__ == "__main__":
    main()
