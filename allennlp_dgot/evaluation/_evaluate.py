"""Comparing models on labelled pairs or groups."""

import logging
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Optional, Union

import numpy as np

from allennlp_dgot._cache import through_cache
from allennlp_dgot.errors import InputError
from allennlp_dgot.evaluation._evaluation import Evaluation, Result, SetResults
from allennlp_dgot.evaluation._labels import Labels, LabelsLike, read_labels
from allennlp_dgot.inference import AdaptedBackend, CalibrationLike, ModelLike, Scorer, load
from allennlp_dgot.inputs import Choices
from allennlp_dgot.statistics import Resampled, precision_recall
from allennlp_dgot.tables import shown_name

logger = logging.getLogger(__name__)

_CURVE_POINTS = 500


def evaluate(
    files: Union[LabelsLike, Mapping[str, LabelsLike]],
    models: Union[ModelLike, Sequence[ModelLike], Mapping[str, ModelLike]] = None,
    *,
    calibration: CalibrationLike = None,
    mistakes: int = 5,
    group_pairs: Optional[int] = None,
    columns: Optional[Choices] = None,
    device: int = -1,
    encoding: Optional[str] = None,
) -> Evaluation:
    """Measure models on labelled data, each at its own threshold.

    Args:
        files: One set of labelled pairs or groups (a file, a frame or a list), a list of files, or
            a mapping from names to sets.
        models: What `load` takes, a list of those, or a mapping from names to them.
        calibration: Replaces the threshold of the first model.
        mistakes: How many false matches and misses are kept for each set and model.
        group_pairs: The most pairs that are drawn from groups.
        columns: The name or number of the column for any of `text1`, `text2`, `label` and `id`.
        device: The number of a GPU, or -1 for the CPU.
        encoding: The file's encoding, if it is neither Unicode nor Windows-1252.

    Returns:
        Each model's metrics with their intervals, and its lead over the first model.

    Raises:
        InputError: A set has no labels, or a model cannot be loaded.

    Examples:
        >>> pairs = [("How do I pay?", "How can I pay?", 1), ("How do I pay?", "It rains.", 0)]
        >>> evaluate(pairs, "fast").means["fast"].metrics["auroc"]["value"]
        1.0
    """
    if mistakes < 0:
        raise InputError("--mistakes cannot be negative")
    is_files = isinstance(files, (list, tuple)) and all(map(_is_path, files))
    sets = {
        name: read_labels(source, columns, encoding, group_pairs).random()
        for name, source in _named(files if is_files else _listed(files), "pairs").items()
    }
    chosen = _named(models if isinstance(models, (list, tuple)) else _listed(models), "fast")
    if not sets or not chosen:
        raise InputError("give at least one model, and some labelled pairs")
    # A mistake in the last name should not wait for the first model's scores.
    scorers = [
        load(model, calibration=None if place else calibration, device=device)
        for place, model in enumerate(chosen.values())
    ]
    results: dict[str, dict[str, Result]] = {name: {} for name in sets}
    means: dict[str, Result] = {}
    first: list[Resampled] = []
    warnings: dict[str, dict[str, str]] = {name: {} for name in sets}

    def is_comparable(model: str, *names: str) -> bool:
        """A difference from the first model means nothing if either has learned from the labels."""
        both = {model, next(iter(chosen))}
        return len(both) == 2 and not any(both & warnings[name].keys() for name in names)

    for model, scorer in zip(chosen, scorers, strict=True):
        draws, seconds = [], []
        for seed, (name, given) in enumerate(sets.items()):
            if warning := _warning_if_seen(model, scorer, name, given):
                warnings[name][model] = warning
            scores, taken = _timed_scores(scorer, given)
            draws.append(Resampled.of(given.sample, scores, scorer.threshold, seed))
            seconds.append(taken)
            results[name][model] = Result(
                draws[-1].estimates(),
                (draws[-1] - first[seed]).estimates() if is_comparable(model, name) else {},
                scorer.threshold,
                len(scores) / taken if taken else None,
                _mistakes(given, scores, scorer.threshold, mistakes),
                _curve(given, scores),
            )
        mean, total = Resampled.mean(draws), sum(len(given.pairs) for given in sets.values())
        lead = (mean - Resampled.mean(first)).estimates() if is_comparable(model, *sets) else {}
        speed = total / sum(seconds) if all(seconds) else None
        means[model] = Result(mean.estimates(), lead, scorer.threshold, speed)
        first = first or draws
    return Evaluation(
        {
            name: SetResults(
                len(given.pairs),
                int(given.labels.sum()),
                " ".join([given.method, *warnings[name].values()]).strip(),
                results[name],
            )
            for name, given in sets.items()
        },
        means,
    )


def _is_path(value: Any) -> bool:
    return isinstance(value, (str, os.PathLike))


def _listed(one: Any) -> Any:
    return one if isinstance(one, Mapping) else [one]


def _named(given: Any, otherwise: str) -> dict[str, Any]:
    """By file name, or by path where those are alike."""
    if isinstance(given, Mapping):
        return {str(name): each for name, each in given.items()}
    names = [
        os.fspath(shown_name(each))
        if _is_path(each)
        else each.name
        if isinstance(each, Scorer)
        else otherwise
        for each in given
    ]
    short = [Path(name).name or name if os.path.exists(name) else name for name in names]
    for tried in (short, names):
        if len(set(tried)) == len(tried):
            return dict(zip(tried, given, strict=True))
    raise InputError(f"{max(names, key=names.count)} is given twice; give each once")


def _warning_if_seen(model: str, scorer: Scorer, name: str, given: Labels) -> Optional[str]:
    """It goes to the terminal, and is returned for the report."""
    if not isinstance(scorer.backend, AdaptedBackend):
        return None
    seen = set(scorer.backend.learned.report.get("seen", ()))
    if not (count := sum(digest in seen for digest in given.digests)):
        return None
    warning = f"{model} learned from {count} of the {len(given.pairs)} pairs of {name}"
    logger.warning("%s, which flatters it; use other labels.", warning)
    return f"{warning}, which flatters it, so no difference is given."


def _timed_scores(scorer: Scorer, given: Labels) -> tuple[np.ndarray, float]:
    """Scores that a benchmark had cached took no time."""
    texts, seconds = tuple((pair.text1, pair.text2) for pair in given.pairs), 0.0

    def score(_: Any) -> list[np.ndarray]:
        nonlocal seconds
        scorer.score(given.pairs[:1])  # A network's first run is slow.
        start = time.perf_counter()
        scores = scorer.score(given.pairs, show_progress=True)
        seconds = time.perf_counter() - start
        return [np.array(scores)]

    return through_cache(scorer.fingerprint, [texts], score)[0], seconds


def _mistakes(
    given: Labels, scores: np.ndarray, threshold: float, most: int
) -> list[dict[str, Any]]:
    order = np.argsort(-np.abs(scores - threshold), kind="stable")
    wrong = order[((scores >= threshold) != given.labels)[order]]
    worst = [index for label in (0, 1) for index in wrong[given.labels[wrong] == label][:most]]
    keys = "id", "text1", "text2", "label"
    return [
        {**{key: getattr(given.pairs[index], key) for key in keys}, "score": float(scores[index])}
        for index in worst
    ]


def _curve(given: Labels, scores: np.ndarray) -> list[list[float]]:
    if given.labels.all() or not given.labels.any():
        return []
    precision, recall = precision_recall(scores, given.labels, given.weights)
    kept = np.unique(np.linspace(0, len(recall) - 1, _CURVE_POINTS).round().astype(int))
    return np.stack([recall, precision], axis=1)[kept].round(4).tolist()
