"""How far the groups of `dedupe` and the partners of `match` can be trusted, with no flags.

A list that the list model is fitted on, or whose relative is, is scored by the fit that left its
family out. `python -m recipes.list_model` writes those fits.
"""

import argparse
import csv
import json
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

import allennlp_dgot
from allennlp_dgot.inference.runtime import DEFAULT_LIST_MODEL
from benchmarks._lists import pairs_within, pairwise_figures, records
from benchmarks._results import RESULTS, parse_with_parts, record
from benchmarks.dedupe import labelled_list

_OTHER_TEXTS = 2000
_PLOTTED = {
    "groups products": "product titles",
    "groups shop": "shop titles",
    "groups qqp": "Quora's questions",
    "groups bugs": "bug titles",
    "names": "names",
}
_BINS = (0.1, 0.3, 0.5, 0.7, 0.9, 1.01)


def _rows(path: Path) -> list[dict]:
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _reliability(scored: list[tuple[float, bool]]) -> list[dict]:
    """For each range of scores the number of pairs, their mean score and how many are right."""
    scores, is_right = np.array(scored).reshape(-1, 2).T
    bins = [(scores >= low) & (scores < high) for low, high in zip(_BINS, _BINS[1:], strict=False)]
    return [
        {"pairs": int(own.sum()), "scores": scores[own].sum(), "right": int(is_right[own].sum())}
        for own in bins
    ]


class Lists:
    """Each public method is a part of the benchmark, and gives keys with their figures."""

    def __init__(self, shared: Path, fits: Path) -> None:
        self._shared, self._fits = shared, fits
        self._scorer = allennlp_dgot.load("fast")

    def _without(self, family: str):
        path = self._fits / f"lists without {family}.json"
        self._scorer.backend.list_model = path if family else DEFAULT_LIST_MODEL
        return self._scorer

    def _name_tasks(self) -> Iterator[tuple[str, list[dict], list[dict]]]:
        for path in sorted(self._shared.glob("lists/names/*_a.csv")):
            name = path.stem.removesuffix("_a")
            yield name, _rows(path), _rows(path.with_name(f"{name}_b.csv"))

    def names(self) -> Iterator[tuple[str, dict]]:
        for name, reference, asked in self._name_tasks():
            ours, theirs = ([row["title"] for row in rows] for rows in (asked, reference))
            found = allennlp_dgot.match(ours, theirs, self._without(name), min_score=_BINS[0])
            scored = [
                (row["score"], asked[place]["entity"] == reference[int(row["match_id"])]["entity"])
                for place, row in enumerate(found)
                if row["match_id"] is not None
            ]
            found = allennlp_dgot.match(ours, theirs, self._scorer)
            chosen = [
                (place, row["match_id"]) for place, row in enumerate(found) if row["match_id"]
            ]
            right = sum(asked[a]["entity"] == reference[int(b)]["entity"] for a, b in chosen)
            entities = {row["entity"] for row in reference}
            true = sum(row["entity"] in entities for row in asked)
            yield (
                f"names {name}",
                {
                    "precision": right / len(chosen),
                    "recall": right / true,
                    "f1": 2 * right / (true + len(chosen)),
                    "reliability": _reliability(scored),
                },
            )

    def distinct(self) -> Iterator[tuple[str, dict]]:
        lists = {name: [row["title"] for row in rows] for name, rows, _ in self._name_tasks()}
        for name in ("texts_health_questions", "texts_biomedical_titles"):
            lists[name] = [row["text"] for row in records(self._shared / f"pool/{name}.jsonl")]
        for name, texts in lists.items():
            found = allennlp_dgot.dedupe(texts, self._without(name))
            grouped = sum(row["group_size"] > 1 for row in found.groups)
            figures = {"texts": len(texts), "grouped": grouped, "removed": len(found.removed)}
            yield f"distinct {name}", figures

    def groups(self) -> Iterator[tuple[str, dict]]:
        shop = _rows(self._shared / "lists/shop_titles_id.csv")
        entities = np.unique([row["entity"] for row in shop], return_inverse=True)[1]
        lists = {
            "products": (labelled_list("products", self._shared), "abt-buy"),
            "shop": (([row["title"] for row in shop], entities), ""),
            "qqp": (labelled_list("qqp", self._shared), ""),
            "bugs": (labelled_list("bugs", self._shared), "bugs"),
        }
        for name, ((texts, truth), family) in lists.items():
            yield f"groups {name}", self._group_figures(texts, truth, family)

    def _group_figures(self, texts: list[str], truth: np.ndarray, family: str) -> dict:
        found = allennlp_dgot.dedupe(texts, self._without(family))
        scored = [
            (pair["score"], truth[int(pair["id1"])] == truth[int(pair["id2"])])
            for pair in found.iter_pairs(_BINS[0])
        ]
        removals = [truth[int(row["id"])] == truth[int(row["kept_id"])] for row in found.removed]
        return {
            "texts": len(texts),
            **pairwise_figures([row["group"] for row in found.groups], truth),
            "duplicates": len(texts) - len(set(truth.tolist())),
            "removed": len(removals),
            "rightly_removed": int(sum(removals)),
            "reliability": _reliability(scored),
        }

    def look_alikes(self) -> Iterator[tuple[str, dict]]:
        pool = records(self._shared / "pool/texts_news_headlines.jsonl")
        others = [row["text"] for row in islice(pool, _OTHER_TEXTS)]
        for key, more in (("alone", []), ("among others", others)):
            counts = Counter[str]()
            for path in sorted(self._shared.glob("cases/look_alikes/*.csv")):
                rows = _rows(path)
                found = allennlp_dgot.dedupe(
                    [row["text"] for row in rows] + more, self._without("")
                )
                groups = [row["group"] for row in found.groups[: len(rows)]]
                wanted = [row["want"] for row in rows]
                right = pairs_within(zip(groups, wanted, strict=True))
                counts.update(right=right, wrong=pairs_within(groups) - right)
                counts.update(true=pairs_within(wanted))
            yield f"look_alikes {key}", dict(counts)


def plot_reliability() -> None:
    """From the recorded figures. The ten tables of names count as one."""
    from matplotlib.figure import Figure

    recorded = json.loads((RESULTS / "lists.json").read_text())
    figure = Figure(figsize=(5, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="lightgrey")
    for prefix, label in _PLOTTED.items():
        parts = [own["reliability"] for key, own in recorded.items() if key.startswith(prefix)]
        totals = np.sum([[list(each.values()) for each in part] for part in parts], axis=0)
        pairs, scores, right = totals[totals[:, 0] > 0].T
        axes.plot(scores / pairs, right / pairs, marker="o", label=label)
    axes.set(xlabel="mean score", ylabel="share of the pairs that are right")
    axes.legend(frameon=False)
    figure.savefig("docs/reliability.png", dpi=110)


def main() -> None:
    parts = [name for name in vars(Lists) if not name.startswith("_")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.lists", description=__doc__)
    add = parser.add_argument
    add("shared", type=Path, help="the folder with lists/, pool/, domains/, cases/ and corpora/")
    add("--fits", type=Path, default=Path("runs/list_model"), help="default: %(default)s")
    arguments = parse_with_parts(parser, parts)
    lists = Lists(arguments.shared, arguments.fits)
    for part in arguments.parts:
        for key, figures in getattr(lists, part)():
            record("lists", key, figures)
    plot_reliability()


if __name__ == "__main__":
    main()
