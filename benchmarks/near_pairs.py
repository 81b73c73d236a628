"""Models on graded near pairs of the evaluation domains. See docs/ready.md.

The pairs are a list's nearest neighbours, model-labelled from 0 (another matter) to 3 (the same).
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap
from sklearn.metrics import roc_auc_score

from allennlp_dgot.inference import load
from benchmarks._results import record
from recipes.near_pairs import MEASURE, graded_pairs


def _lead(labels: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> list[float]:
    """The difference in AUROC, and the ends of its 95% paired bootstrap interval."""

    def lead(rows: np.ndarray) -> float:
        return roc_auc_score(labels[rows], ours[rows]) - roc_auc_score(labels[rows], theirs[rows])

    rows = np.arange(len(labels))
    found = bootstrap([rows], lead, n_resamples=1000, method="percentile", random_state=0)
    return [lead(rows), *found.confidence_interval]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.near_pairs", description=__doc__)
    parser.add_argument("root", type=Path, help="holds domains/")
    parser.add_argument("models", nargs="+", metavar="MODEL", help="leads are over the first")
    arguments = parser.parse_args()
    pairs = graded_pairs(MEASURE, arguments.root / "domains")
    grades = np.array([pair.grade for pair in pairs])
    scores = {}
    for name in arguments.models:
        model = load(name)
        outputs = model.arrays([(p.text1, p.text2) for p in pairs], ["score", "strict_score"])
        scores[name] = outputs["score"]
        figures = {
            "fingerprint": model.fingerprint[:12],
            "auroc": roc_auc_score(grades >= 2, outputs["score"]),
            # A model without a strict score is ranked by the one score that it has.
            "strict_auroc": roc_auc_score(grades == 3, outputs.get("strict_score", scores[name])),
        }
        for key, values in outputs.items():
            for grade in range(4):
                is_accepted = values[grades == grade] >= model.threshold
                figures[f"{key}_accepts_{grade}"] = is_accepted.mean()
        if name != (first := arguments.models[0]):
            lead = _lead(grades >= 2, scores[name], scores[first])
            figures["lead"] = {"over": first, "auroc": lead}
        record("near_pairs", name, figures)


if __name__ == "__main__":
    main()
