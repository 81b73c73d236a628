"""Whether a transport model's plans align words, and how its distance moves with length.

python -m benchmarks.plans ARCHIVE PAIRS
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Optional

from scipy.stats import spearmanr

import allennlp_dgot
from allennlp_dgot.inputs import read_pairs


def diagnose(predictions: Sequence[dict], labels: Sequence[int]) -> dict[str, Optional[float]]:
    """From a `dg_ot` model's predictions.

    `twins_aligned` is, of the words that stand exactly once in both texts, the share that sends
    most of its mass to its twin. `twins_by_chance` is that share under a random choice, and
    `twins_by_position` under the choice of the nearest relative position. `length_correlation` is
    Spearman's, of the distance with the number of words, as the mean over the classes.
    """
    twins = [twin for prediction in predictions for twin in _twins(prediction)]
    names = ("twins_aligned", "twins_by_chance", "twins_by_position")
    shares = {name: fmean(t[n] for t in twins) if twins else None for n, name in enumerate(names)}
    correlations = []
    for label in set(labels):
        own = [each for each, given in zip(predictions, labels, strict=True) if given == label]
        lengths = [len(each["tokens1"]) + len(each["tokens2"]) for each in own]
        if len(set(lengths)) > 1:
            correlations.append(spearmanr(lengths, [each["distance"] for each in own])[0])
    return {
        **shares,
        "length_correlation": fmean(correlations) if correlations else None,
        "mean_distance": fmean(each["distance"] for each in predictions),
        "said_paraphrase": fmean(each["paraphrase"] for each in predictions),
    }


def _twins(prediction: dict) -> list[tuple[bool, float, bool]]:
    first, second = ([w.lower() for w in prediction[key]] for key in ("tokens1", "tokens2"))
    counts = Counter(first), Counter(second)
    lightest_first = sorted(prediction["alignment"], key=lambda entry: entry["mass"])
    partner = {entry["index1"]: entry["index2"] for entry in lightest_first}
    return [
        (
            second[partner[index]] == word,
            1 / len(second),
            second[int((index + 0.5) / len(first) * len(second))] == word,
        )
        for index, word in enumerate(first)
        if counts[0][word] == counts[1][word] == 1
    ]


def diagnose_file(scorer, path) -> dict[str, Optional[float]]:
    pairs = list(read_pairs(path))
    predictions = scorer.predict(pairs)
    if "alignment" not in predictions[0]:
        raise SystemExit(f"{scorer.name} makes no plans; give a dg_ot model")
    return diagnose(predictions, [pair.label for pair in pairs])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.plans", description=__doc__)
    parser.add_argument("model", metavar="ARCHIVE", help="or a folder of a benchmark's --work")
    parser.add_argument("pairs", metavar="PAIRS", help="a table of labelled pairs")
    arguments = parser.parse_args()
    print(json.dumps(diagnose_file(allennlp_dgot.load(arguments.model), arguments.pairs), indent=2))
