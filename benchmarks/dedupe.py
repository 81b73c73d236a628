"""`dgot dedupe` beside sentence-transformers' `paraphrase_mining`, at 20 candidates a text.

Two texts are true duplicates if a chain of labelled paraphrases joins them. Each side runs in a
process of its own, and its time leaves out loading the model.
"""

import argparse
import time
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

import allennlp_dgot
from allennlp_dgot.corpora import read_pairs, tidy
from benchmarks._measure import in_new_process, peak_megabytes
from benchmarks._results import record

_CANDIDATES = 20
# The peer keeps only its best pairs, so ours are cut to as many.
_PEERS_MOST_PAIRS = 250_000


def _texts_and_clusters(files: list[Path], size: int) -> tuple[list[str], np.ndarray]:
    """The first `size` distinct texts, and the number of each one's cluster."""
    linked = DisjointSet()
    for pair in (pair for file in files for pair in read_pairs(file)):
        first, second = tidy(pair.text1), tidy(pair.text2)
        linked.add(first)
        linked.add(second)
        if pair.label:
            linked.merge(first, second)
    texts = list(islice(linked, size))
    numbers: dict[str, int] = {}
    return texts, np.array([numbers.setdefault(linked[text], len(numbers)) for text in texts])


def _ours(texts: list[str], model: str) -> tuple[np.ndarray, dict, list[int]]:
    scorer = allennlp_dgot.load(model)
    scorer.score([("warm", "up")])
    start = time.perf_counter()
    found = allennlp_dgot.dedupe(texts, scorer, candidates=_CANDIDATES)
    cost = {"seconds": time.perf_counter() - start, "megabytes": peak_megabytes()}
    pairs = ((int(pair["id1"]), int(pair["id2"])) for pair in found.iter_pairs(0))
    return np.fromiter(pairs, (int, 2)), cost, [row["group"] for row in found.groups]


def _peer(texts: list[str]) -> tuple[np.ndarray, dict]:
    from sentence_transformers import SentenceTransformer, util

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    model.encode(["warm up"])
    start = time.perf_counter()
    mined = util.paraphrase_mining(model, texts, top_k=_CANDIDATES)
    cost = {"seconds": time.perf_counter() - start, "megabytes": peak_megabytes()}
    return np.array([pair[1:] for pair in mined]), cost


def _pairs_within(labels) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(labels).values())


def _average_precision(pairs: np.ndarray, clusters: np.ndarray) -> float:
    """A true pair that is not in the list counts as precision 0."""
    hits = clusters[pairs[:, 0]] == clusters[pairs[:, 1]]
    precisions = hits.cumsum() / np.arange(1, len(hits) + 1)
    return precisions[hits].sum() / _pairs_within(clusters.tolist())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.dedupe", description=__doc__)
    parser.add_argument("domain", choices=("qqp", "parade"))
    parser.add_argument("size", type=int, help="the most texts")
    parser.add_argument("files", type=Path, nargs="+", help="the corpus")
    parser.add_argument("--model", default="fast")
    arguments = parser.parse_args()
    texts, clusters = _texts_and_clusters(arguments.files, arguments.size)

    pairs, ours, groups = in_new_process(_ours, texts, arguments.model)
    true_pairs = _pairs_within(clusters.tolist())
    grouped_and_true = _pairs_within(zip(groups, clusters.tolist(), strict=True))
    ours["average_precision"] = _average_precision(pairs[:_PEERS_MOST_PAIRS], clusters)
    ours["candidate_recall"] = (clusters[pairs[:, 0]] == clusters[pairs[:, 1]]).sum() / true_pairs
    ours["group_precision"] = grouped_and_true / _pairs_within(groups)
    ours["group_recall"] = grouped_and_true / true_pairs
    key, figures = (
        f"{arguments.domain} {len(texts)}",
        {"true_pairs": true_pairs, arguments.model: ours},
    )
    record("dedupe", key, figures)

    mined, peer = in_new_process(_peer, texts)
    peer["average_precision"] = _average_precision(mined, clusters)
    ours["average_precision"] = _average_precision(pairs[: len(mined)], clusters)
    record("dedupe", key, {**figures, "paraphrase_mining": peer})


if __name__ == "__main__":
    main()
