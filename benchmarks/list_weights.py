"""Fit the weights in allennlp_dgot/duplicates/_same.py, and print them.

The lists come from the training pool, QQP's training and validation splits, and PARADE's validation
split. Each has an offset of its own in the fit, since they are labelled with unlike strictness.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import lsq_linear

import allennlp_dgot
from allennlp_dgot.corpora import tidy
from allennlp_dgot.duplicates import _same
from allennlp_dgot.duplicates._neighbours import distinct_pairs, near_pairs
from allennlp_dgot.duplicates._spelling import Frequencies, Spellings
from allennlp_dgot.duplicates._work import Work
from benchmarks._lists import labelled, linked, records, some_groups

# The file, the most texts, the share of groups that are thinned to one text, and the weight.
_POOL = (
    ("match_walmart_amazon", 5000, 0, 1.5),
    ("match_dblp_scholar", 1500, 0, 0.5),
    ("match_songs", 900, 0, 0.3),
    ("match_beer", 900, 0, 0.3),
    ("match_restaurants", 900, 0, 0.2),
    ("para_schema_descriptions", 2000, 0, 0.5),
    ("para_tatoeba", 2000, 0.5, 1),
    ("para_stackexchange_rewrites", 2000, 0.7, 0.5),
    ("parasci_acl", 1500, 0.6, 1),
)
_COPIES = (0, 0, 1, 2, 4, 8, 20)
_AGAINST = {"other_code", "other_word", "behind"}
_EITHER_WAY = {"constant", "level"}


def _retyped(text: str, chance: random.Random) -> str:
    """With a slip or two: a typing error, capitals, or a word dropped, moved or added."""
    words = text.split()
    for _ in range(chance.choice([1, 1, 2])):
        at, kind = chance.randrange(len(words)), chance.random()
        word = words[at]
        if kind < 0.4 and word.isalpha() and len(word) > 3:
            cut = chance.randrange(1, len(word))
            words[at] = word[:cut] + chance.choice(["", chance.choice("aeinrst")]) + word[cut + 1 :]
        elif kind < 0.6 and len(words) > 5 and word.isalpha():
            del words[at]
        elif kind < 0.75:
            words[at] = word.upper()
        elif kind < 0.85:
            words.append(words.pop(0))
        else:
            words.append(chance.choice(["new", "(copy)", "-", "2nd", "ok", "!"]))
    return " ".join(words)


def training_lists(shared: Path, data: Path, encode) -> Iterator[tuple]:
    """Each list's name, weight, texts, groups and vectors."""

    def with_parts(name, weight, texts, truth, **parts):
        vectors, chance = encode(texts), np.random.default_rng(0)
        draws = chance.random(truth.max() + 1)[truth], chance.random(len(texts))
        for part, (own, rule) in {"": (weight, lambda *_: draws[0] < 2), **parts}.items():
            kept = np.flatnonzero(rule(np.bincount(truth)[truth], *draws))
            if own:
                yield f"{name} {part}", own, [texts[i] for i in kept], truth[kept], vectors[kept]

    def short(texts):
        return 0.3, lambda sizes, group, text: group < 300 / len(texts)

    for name, size, thinned, weight in _POOL:
        texts, truth = some_groups(linked(shared / f"pool/{name}.jsonl"), size, thinned)
        parts = {"short": short(texts)} if "walmart" in name or "schema" in name else {}
        if "walmart" in name:
            parts["matched"] = 1, lambda sizes, *_: sizes > 1
        if "parasci" in name:  # Its mined pairs chain into a few huge groups.
            weight, parts["small groups"] = 0, (weight, lambda sizes, *_: sizes < 8)
        yield from with_parts(name, weight, texts, truth, **parts)
        if name in ("match_walmart_amazon", "match_dblp_scholar", "match_restaurants"):
            chance, crowd = random.Random(0), {}
            for number in sorted(np.unique(truth, return_index=True)[1], key=texts.__getitem__)[
                :150
            ]:
                copies = (_retyped(texts[number], chance) for _ in range(chance.choice(_COPIES)))
                crowd |= dict.fromkeys([texts[number], *copies], number)
            yield from with_parts(f"{name} retyped", 0.4, list(crowd), np.array([*crowd.values()]))
    splits = linked(data / "qqp/train.jsonl", data / "qqp/validation.jsonl")
    qqp = labelled(sorted(splits), linked(shared / "corpora/qqp/quora_duplicate_questions.tsv"))
    half, fifth = (3, lambda _, group, __: group < 0.4), (3, lambda _, __, text: text < 0.2)
    yield from with_parts("qqp", 3, *qqp, half=half, fifth=fifth, short=short(qqp[0]))
    parade = some_groups(linked(shared / "corpora/parade/PARADE_validation.txt"), 9999)
    yield from with_parts("parade", 1, *parade, short=short(parade[0]))
    # Questions from templates, of which no two are the same.
    rows = records(shared / "pool/texts_health_questions.jsonl")
    texts = list(dict.fromkeys(tidy(row["text"]) for row in rows))[:800]
    yield from with_parts("health", 0.3, texts, np.arange(len(texts)))


def examples(texts: list[str], truth: np.ndarray, vectors: np.ndarray) -> tuple:
    """The terms and labels of a list's likeliest pairs."""
    spellings, size = Spellings(texts), len(texts)
    frequencies = Frequencies(spellings)
    pairs = distinct_pairs(size, near_pairs(vectors, 20), spellings.sharing_a_code(4))
    terms = _same.pair_terms(pairs, vectors, spellings, frequencies)
    terms |= _same.neighbour_terms(size, pairs, terms["nearness"])
    labels, share = truth[pairs[:, 0]] == truth[pairs[:, 1]], _same.sentence_share(frequencies)
    kept = np.argsort(terms["level"] / 3 - terms["nearness"])[: max(4 * size, 2 * labels.sum())]
    kept = kept[~spellings.only_serials_differ(pairs[kept])]
    values = np.stack([terms[name][kept] for name in _same.WEIGHTS], axis=1)
    return np.hstack([(1 - share) * values, share * values]), labels[kept]


def fitted(lists: list[tuple]) -> dict[str, tuple[float, float]]:
    """Logistic regression by Newton's method, with the sign of each weight fixed."""
    parts = [examples(*each[2:]) for each in lists]
    owners = np.repeat(np.arange(len(lists)), [len(labels) for _, labels in parts])
    inputs, labels = map(np.concatenate, zip(*parts, strict=True))
    inputs = np.hstack([inputs, 0.3 * np.eye(len(lists))[owners]])
    weights = np.array(
        [each[1] / (y.sum() or 500) for each, (_, y) in zip(lists, parts, strict=True)]
    )
    names = [*_same.WEIGHTS] * 2 + ["constant"] * len(lists)
    low = [-np.inf if name in _AGAINST | _EITHER_WAY else 0 for name in names]
    high = [0 if name in _AGAINST else np.inf for name in names]
    penalty = np.array([1e-7 if name == "constant" else 3e-4 for name in names])
    penalty[-len(lists) :] = 0.03
    best, weights = np.zeros(len(names)), weights[owners]
    for _ in range(10):
        chances = _same.expit(inputs @ best)
        slope = inputs.T @ (weights * (chances - labels)) + penalty * best
        bend = (inputs.T * (weights * chances * (1 - chances))) @ inputs + np.diag(penalty)
        root = np.linalg.cholesky(bend).T
        best = lsq_linear(root, root @ best - np.linalg.solve(root.T, slope), (low, high), "bvls").x
    both = best[: -len(lists)].round(1).reshape(2, -1).T.tolist()
    return dict(zip(_same.WEIGHTS, map(tuple, both), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.list_weights", description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with pool/ and corpora/")
    parser.add_argument("--data", type=Path, default="data", help="made by `dgot prepare`")
    arguments = parser.parse_args()
    encode = Work(allennlp_dgot.load("fast")).vectors
    for name, weights in fitted(
        list(training_lists(arguments.shared, arguments.data, encode))
    ).items():
        print(f'    "{name}": {weights},')


if __name__ == "__main__":
    main()
