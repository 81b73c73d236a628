"""Models on sets that they were not trained on, each at its own threshold. See docs/ready.md."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np

import allennlp_dgot
from allennlp_dgot._cache import cached_outputs, through_cache
from allennlp_dgot.corpora import DOMAIN_LETTERS, Pair, read_pairs
from allennlp_dgot.scoring import calibration_error, classification_metrics
from benchmarks._results import record

# The most pairs of a file, drawn with seed 0.
_MOST = {"domains": 500, "paraphrasus": 200, "paws": 1000, "corpora": 1200, "languages": 300}
_OBJECTIVES = (
    ("paws_x", "mrpc", "sts_h"),
    ("snli", "anli", "xnli", "sts", "sick"),
    ("true", "simp"),
)
_MOST["across"] = 200
_SUITES = ("everyday", *_MOST)
_RESAMPLES = 1000


def _sets(suite: str, root: Path) -> Iterator[tuple[str, list[Pair]]]:
    files = {
        "everyday": [root / "cases/everyday.jsonl"],
        "domains": [p for p in root.glob("domains/*.jsonl") if not p.stem.startswith("groups_")],
        "paraphrasus": root.glob("domains/paraphrasus/*.jsonl"),
        "paws": [root / "corpora/paws_wiki/test.tsv"],
        "corpora": [Path("data", domain, "test.jsonl") for domain in DOMAIN_LETTERS.values()],
        "languages": root.glob("languages/*.jsonl"),
        "across": [root / f"languages/stsb_{language}.jsonl" for language in ("de", "es", "fr")],
    }
    for path in sorted(files[suite]):
        pairs = list(read_pairs(path))
        if suite == "across":  # The files hold the same pairs in the same order.
            english = read_pairs(path.with_name("stsb_en.jsonl"))
            pairs = [replace(p, text1=own.text1) for p, own in zip(pairs, english, strict=True)]
        Random(0).shuffle(pairs)
        yield path.parent.name if suite == "corpora" else path.stem, pairs[: _MOST.get(suite)]


def _scored(scorer: allennlp_dgot.Scorer, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
    texts = tuple((pair.text1, pair.text2) for pair in pairs)
    [scores] = through_cache(scorer.fingerprint, [texts], lambda _: [scorer.score(texts)])
    return scores, np.array([pair.label for pair in pairs])


def _figures(scores: np.ndarray, labels: np.ndarray, threshold: float) -> dict[str, float]:
    metrics, is_right = (
        classification_metrics(scores, labels, threshold),
        (scores >= threshold) == labels,
    )
    return {
        **{name: metrics[name] for name in ("accuracy", "auroc") if name in metrics},
        "balanced_accuracy": fmean(is_right[labels == label].mean() for label in set(labels)),
        "calibration_error": calibration_error(scores, labels),
    }


def _means(suite: str, sets: dict[str, dict[str, float]]) -> dict[str, float]:
    if suite == "paraphrasus":
        return {"error": 1 - fmean(fmean(sets[n]["accuracy"] for n in own) for own in _OBJECTIVES)}
    return {name: fmean(each[name] for each in sets.values()) for name in next(iter(sets.values()))}


def _lead(ours: list, theirs: list) -> list[float]:
    """In mean AUROC, with a 95% interval from resampling each set's pairs for both alike."""

    def lead(draw: np.random.Generator | None) -> float:
        gaps = []
        for (one, labels), (other, _) in zip(ours, theirs, strict=True):
            rows = draw.integers(len(labels), size=len(labels)) if draw else slice(None)
            first, second = (classification_metrics(s[rows], labels[rows], 0) for s in (one, other))
            gaps.append(first["auroc"] - second["auroc"])
        return fmean(gaps)

    resampled = [lead(np.random.default_rng(seed)) for seed in range(_RESAMPLES)]
    return [lead(None), *np.quantile(resampled, [0.025, 0.975])]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.unseen", description=__doc__)
    parser.add_argument("root", type=Path, help="holds domains/, languages/, cases/ and corpora/")
    parser.add_argument("models", nargs="+", metavar="[NAME=]MODEL")
    parser.add_argument("--suites", nargs="+", choices=_SUITES, default=_SUITES[:-2])
    parser.add_argument("--over", metavar="MODEL", help="also give each one's lead over this")
    arguments = parser.parse_args()
    other = arguments.over and allennlp_dgot.load(arguments.over)
    with cached_outputs(Path("runs/unseen.sqlite")):
        for model in arguments.models:
            scorer = allennlp_dgot.load(model.rpartition("=")[2])
            for suite in arguments.suites:
                sets = dict(_sets(suite, arguments.root))
                scored = {name: _scored(scorer, pairs) for name, pairs in sets.items()}
                each = {name: _figures(*own, scorer.threshold) for name, own in scored.items()}
                figures = {"fingerprint": scorer.fingerprint[:12], **_means(suite, each)}
                if other and suite != "paraphrasus":
                    theirs = [_scored(other, pairs) for pairs in sets.values()]
                    figures["lead"] = {
                        "over": other.name,
                        "auroc": _lead([*scored.values()], theirs),
                    }
                record(suite, model.partition("=")[0], {**figures, "sets": each})


if __name__ == "__main__":
    main()
