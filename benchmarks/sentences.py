"""How well `dedupe`, `search` and `--against` find rewordings, each beside MiniLM's cosine."""

import argparse
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np

import allennlp_dgot
from allennlp_dgot.duplicates.grouping.clustering import components
from allennlp_dgot.inference.runtime import unit
from allennlp_dgot.inputs import read_pairs
from benchmarks._results import parse_with_parts, record
from benchmarks._sentence_lists import row_figures, table, with_duplicates, without_duplicates

_COSINE, _CANDIDATES = 0.8, 5
_TRANSLATED = 300
_LEAKS, _OTHER_TEST_ITEMS, _OTHER_ROWS = 40, 200, 1000
# That of the tutorial on cleaning a training set.
_LEAK_SCORE = 0.5
_REPORTS = {"questions_english": ["title", "body"], "bugs_hadoop": ["Summary", "Description"]}

Figures = Iterator[tuple[str, dict]]


class Sentences:
    """Each public method is a part of the benchmark, and gives keys with their figures."""

    def __init__(self, shared: Path) -> None:
        self._shared = shared

    @cached_property
    def _model(self) -> allennlp_dgot.Scorer:
        return allennlp_dgot.load("fast")

    def _cosines(self, texts: list[str]) -> np.ndarray:
        """Of each two texts, and -1 for a text with itself."""
        vectors = unit(self._model.summaries(texts))
        return vectors @ vectors.T - 2 * np.eye(len(texts))

    def _groups(self, texts: list[str]) -> dict[str, list[int]]:
        found = allennlp_dgot.dedupe(texts, self._model)
        by_cosine = components(len(texts), np.argwhere(self._cosines(texts) >= _COSINE))
        return {"dedupe": [row["group"] for row in found.groups], "cosine": by_cosine.tolist()}

    def lists(self) -> Figures:
        for name, (texts, truth) in with_duplicates(self._shared).items():
            figures = {way: row_figures(own, truth) for way, own in self._groups(texts).items()}
            yield f"lists {name}", {"texts": len(texts), **figures}

    def distinct(self) -> Figures:
        for name, texts in without_duplicates(self._shared).items():
            groups = self._groups(texts).items()
            shares = {way: np.mean(np.bincount(own)[own] > 1) for way, own in groups}
            yield f"distinct {name}", shares

    def search(self) -> Figures:
        """Every other row that has a duplicate is looked for in its whole table."""
        for name, on in _REPORTS.items():
            rows = table(self._shared / f"lists/{name}.csv")
            entities = {row["id"]: row.pop("entity") for row in rows}
            sizes = Counter(entities.values())
            # The others chose the weights.
            places = [at for at, row in enumerate(rows) if sizes[entities[row["id"]]] > 1][::2]
            asked = [rows[place] for place in places]
            found = allennlp_dgot.search(asked, self._model, against=rows, on=on, k=_CANDIDATES)
            hits = {row["id"] for row in found if entities[row["id"]] == entities[row["match_id"]]}
            cosines = self._cosines([" ".join(row[header] for header in on) for row in rows])
            nearest, truth = (
                np.argsort(-cosines[places])[:, :_CANDIDATES],
                np.array([*entities.values()]),
            )
            by_cosine = (truth[nearest] == truth[places, None]).any(axis=1).sum()
            yield (
                f"search {name}",
                {"asked": len(asked), "search": len(hits), "cosine": int(by_cosine)},
            )

    def translations(self) -> Figures:
        """One list of English sentences of STS-B and their German translations."""
        files = (self._shared / f"languages/stsb_{language}.jsonl" for language in ("en", "de"))
        german = {
            one.text1: other.text1 for one, other in zip(*map(read_pairs, files), strict=True)
        }
        english = list(german)[:_TRANSLATED]
        found = allennlp_dgot.dedupe(english + [german[text] for text in english], "multilingual")
        groups = np.reshape([row["group"] for row in found.groups], (2, -1))
        yield "translations", {"found": int((groups[0] == groups[1]).sum()), "of": len(english)}

    def leaks(self) -> Figures:
        """Rewordings of some test questions of QQP, among other questions."""
        pairs = list(read_pairs(Path("data/qqp/test.jsonl")))
        same = Random(0).sample([pair for pair in pairs if pair.label], _LEAKS)
        others = [pair.text1 for pair in read_pairs(Path("data/qqp/train.jsonl"))]
        others = Random(0).sample(sorted(set(others)), _OTHER_TEST_ITEMS + _OTHER_ROWS)
        test = [pair.text1 for pair in same] + others[_OTHER_ROWS:]
        train = [pair.text2 for pair in same] + others[:_OTHER_ROWS]
        found = allennlp_dgot.dedupe(train, self._model, against=test, min_score=_LEAK_SCORE)
        leaks = sum(int(row["id"]) < _LEAKS for row in found.removed)
        yield "leaks", {"leaks": leaks, "of": _LEAKS, "others": len(found.removed) - leaks}


def main() -> None:
    parts = [name for name in vars(Sentences) if not name.startswith("_")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sentences", description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with lists/, pool/ and domains/")
    arguments = parse_with_parts(parser, parts)
    sentences = Sentences(arguments.shared)
    for part in arguments.parts:
        for key, figures in getattr(sentences, part)():
            record("sentences", key, figures)


if __name__ == "__main__":
    main()
