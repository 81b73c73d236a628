"""The weights of the three gaps by which `dgot adapt --no-labels` moves a pair's log-odds."""

import argparse
from pathlib import Path
from random import Random

import numpy as np

from allennlp_dgot.inference import Domain, Scorer, load
from allennlp_dgot.inputs import read_pairs
from allennlp_dgot.statistics import logit

# Those files of the pool that have both classes, and were not made to mislead by their wording.
_SOURCES = ("stsb_train", "para_schema_descriptions", "para_restaurant_descriptions", "nli_scitail")
_MATCHES = ("match_dblp_scholar", "match_walmart_amazon", "match_beer", "match_songs")
_PAIRS, _MOST_ODDS = 700, 8
# The weakest penalty at which no validation set lost 2 points of AUROC.
_INVERSE_PENALTY = 3
# Columns that are scaled up by this much are hardly penalised.
_FREE = 30


def _examples(path: Path, scorer: Scorer) -> tuple[np.ndarray, np.ndarray]:
    """The model's log-odds beside the gaps, and the labels. Each source is a domain of its own."""
    pairs = list(read_pairs(path, require_labels=False))
    # In inference data a missing label stands for entailment.
    pairs = [pair for pair in pairs if pair.label is not None or path.stem.startswith("nli")]
    Random(0).shuffle(pairs)
    both = [(pair.text1, pair.text2) for pair in pairs[:_PAIRS]]
    texts, numbers = np.unique(np.array(both, object), return_inverse=True)
    encoded, numbers = scorer.encode(texts.tolist()), numbers.reshape(-1, 2)
    odds = logit(scorer.score_encoded(encoded, numbers)).clip(-_MOST_ODDS, _MOST_ODDS)
    domain = Domain.fit(encoded)
    inputs = np.column_stack([_FREE * odds, domain.strength * domain.gaps(encoded, numbers)])
    return inputs, np.array([pair.label != 0 for pair in pairs[:_PAIRS]])


def fitted_weights(pool: Path) -> np.ndarray:
    """By logistic regression with an intercept for each source, in units of the model's odds."""
    from sklearn.linear_model import LogisticRegression

    scorer = load("fast")
    parts = [_examples(pool / f"{name}.jsonl", scorer) for name in (*_SOURCES, *_MATCHES)]
    inputs, labels = map(np.concatenate, zip(*parts, strict=True))
    sources = _FREE * np.eye(len(parts)).repeat([len(own) for own, _ in parts], axis=0)
    regression = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cholesky")
    [weights] = regression.fit(np.hstack([inputs, sources]), labels).coef_
    return weights[1 : inputs.shape[1]] / (_FREE * weights[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(f"python -m {__spec__.name}", description=__doc__)
    parser.add_argument("pool", type=Path, help="the folder of labelled pairs")
    print("_WEIGHTS =", tuple(fitted_weights(parser.parse_args().pool).round(1).tolist()))
