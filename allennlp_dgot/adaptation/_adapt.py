"""Learning from a user's labels, as far as cross-validation shows that it helps."""

import hashlib
import logging
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Optional

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.adaptation._adaptation import Adaptation
from allennlp_dgot.adaptation._calibrate import supported_threshold
from allennlp_dgot.adaptation._folder import check_folder, new_folder, unadapted
from allennlp_dgot.errors import InputError, needing_full_install
from allennlp_dgot.evaluation import Labels, LabelsLike, read_labels
from allennlp_dgot.inference import (
    VECTOR_PRIORS,
    Backend,
    Learned,
    ModelLike,
    Scorer,
    counted,
    features_of,
    load,
    progress,
)
from allennlp_dgot.inference.runtime import (
    ENCODER,
    FolderBackend,
    OnnxNetwork,
    batches_by_length,
    in_order,
    pretrained_config,
    pretrained_tokenizer,
    write_checksums,
    write_network,
)
from allennlp_dgot.inputs import Choices, Pair
from allennlp_dgot.statistics import (
    Correction,
    Features,
    Goal,
    Resampled,
    disjoint_folds,
    fitting_weights,
    logit,
    threshold_for,
)

logger = logging.getLogger(__name__)

_MOST_LABELS = 50_000
_FEWEST_TO_LEARN = 10
# It needs torch, and is imported when it is asked for.
_TUNER = "allennlp_dgot.training.encoder_tuner:EncoderTuner"


def adapt(
    labels: LabelsLike,
    out: PathLike,
    model: ModelLike = None,
    *,
    tune: bool = False,
    objective: Optional[str] = None,
    precision: Optional[float] = None,
    prevalence: Optional[float] = None,
    group_pairs: Optional[int] = None,
    columns: Optional[Choices] = None,
    encoding: Optional[str] = None,
) -> Adaptation:
    """Learn from labelled pairs or corrected groups, and write a model folder for `load`.

    It learns a correction to the scores, which is kept only if cross-validation shows a gain. The
    threshold is fitted as by `calibrate`, but for weighted labels by F1.

    Args:
        labels: A file, a frame or records, of labelled pairs or of texts with their groups.
        out: The folder. An earlier adapted model there is replaced.
        model: Anything that `load` takes. The default is `fast`.
        tune: Also tune the encoder, which needs the full install.
        objective: The metric that the threshold maximises, `accuracy` or `f1`.
        precision: Ask instead for the most recall at this precision.
        prevalence: The share of paraphrases in use, if the labels have another.
        group_pairs: The most pairs that are drawn from groups.
        columns: The name or number of the column for any of `text1`, `text2`, `label` and `id`.
        encoding: The file's encoding, if it is neither Unicode nor Windows-1252.

    Returns:
        A report of what changed, and of the metrics before and after.

    Raises:
        InputError: There are too few labels of one class, or `out` holds something else.

    Examples:
        >>> report = adapt("pairs.csv", "mine", "tiny")
        >>> report.labels
        20
    """
    goal = Goal.of(objective, precision, prevalence)
    check_folder(out)
    given = read_labels(labels, columns, encoding, group_pairs)
    if len(given.pairs) > _MOST_LABELS:
        raise InputError(
            f"there are {len(given.pairs):,} labels and the limit is {_MOST_LABELS:,}; give a "
            "sample, or use `allennlp train`",
            given.name,
        )
    random = given.random()
    random.check_classes()
    # Weighted labels stand for a list's candidates, where refusing all is the most accurate.
    if objective is None and precision is None and np.ptp(random.weights):
        goal = Goal.of("f1", None, prevalence)
    with needing_full_install(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        make_tuner = resolve_name(_TUNER) if tune else None
    start = unadapted(load(model))
    with new_folder(out, start) as (staged, base):
        learner = _Learner(base, given, make_tuner(base) if make_tuner else None)
        report = _cross_validated(start, learner, random, goal)
        correction, graph = None, None
        if report.changed in report.evidence:
            correction, graph = learner.fit(
                np.arange(len(given.pairs)), report.changed == "encoder"
            )
        fingerprint = _with_encoder(base, graph) if graph else base.fingerprints[0]
        stored = asdict(report) | {"seen": sorted(set(given.digests))}
        Learned(report.threshold, correction, fingerprint, stored).save(staged)
    return report


def _features(backend: Backend, pairs: Sequence[Pair]) -> Features:
    lengths = [max(len(pair.text1), len(pair.text2)) for pair in pairs]
    batches = counted(batches_by_length(lengths, 512, 80_000), True, "Scoring", "pairs", len(pairs))
    found = [(batch, vars(features_of(backend, [pairs[i] for i in batch]))) for batch in batches]
    return Features(**in_order(found))


class _Learner:
    """Fits each level to some of the labels."""

    def __init__(self, base: FolderBackend, given: Labels, tuner: Any) -> None:
        self.given, self._base, self._tuner = given, base, tuner
        self.features = _features(base, given.pairs)
        self._weights = fitting_weights(self.features.scores, given.weights)
        numbers: dict[str, int] = {}
        keys = ("".join(t.casefold().split()) for p in given.pairs for t in (p.text1, p.text2))
        texts = np.reshape([numbers.setdefault(key, len(numbers)) for key in keys], (-1, 2))
        self.folds = disjoint_folds(texts, *((5, 5) if tuner else (10, 40)))

    def fit(self, rows: np.ndarray, tune: bool) -> tuple[Correction, Optional[bytes]]:
        """The correction, and the graph of an encoder that is tuned on what that leaves wrong."""
        features, labels, weights = (
            self.features[rows],
            self.given.labels[rows],
            self._weights[rows],
        )
        correction = Correction.fit(features, labels, weights, VECTOR_PRIORS)
        if not tune:
            return correction, None
        pairs = [self.given.pairs[row] for row in rows]
        return correction, self._tuner.tuned(pairs, logit(correction.scores(features)), weights)

    def held_out_scores(self) -> dict[str, np.ndarray]:
        levels = ["rescaled", "correction", *(["encoder"] if self._tuner else [])]
        scores = {level: self.features.scores.astype(float) for level in levels}
        for train, test in progress("Learning", "folds", len(self.folds), iterable=self.folds):
            if len(train) < _FEWEST_TO_LEARN:
                continue
            sample = self.features[train], self.given.labels[train], self._weights[train]
            scores["rescaled"][test] = Correction.fit(*sample, None).scores(self.features[test])
            correction, graph = self.fit(train, bool(self._tuner))
            scores["correction"][test] = correction.scores(self.features[test])
            if graph:
                networks = self._base.networks
                networks[ENCODER] = networks[ENCODER][0], OnnxNetwork(graph)
                anew = _features(self._base, [self.given.pairs[row] for row in test])
                scores["encoder"][test] = correction.scores(anew)
        return scores


def _cross_validated(start: Scorer, learner: _Learner, random: Labels, goal: Goal) -> Adaptation:
    """Choose the level and the threshold, by the labels that were drawn at random."""
    given, own = learner.given, learner.features.scores.astype(float)
    drawn, held_out = given.weights > 0, learner.held_out_scores()
    before = Resampled.of(random.sample, own[drawn], start.threshold)
    if before.estimates()["auroc"]["high"] < 0.5:
        logger.warning("Your paraphrases score below the rest; check that 1 means the same.")
    rescaled = Resampled.of(random.sample, held_out.pop("rescaled")[drawn], 0.5)
    evidence = {}
    for level, scores in held_out.items():
        learned = Resampled.of(random.sample, scores[drawn], 0.5)
        # The log loss shows a gain with fewer labels than AUROC does.
        fall = (rescaled - learned).estimates(0.9)["log_loss"]
        evidence[level] = {**fall, "auroc": round(float((learned - before).draws["auroc"][0]), 8)}
    shown = [level for level, found in evidence.items() if found["low"] > 0 <= found["auroc"]]
    changed = max(shown, key=lambda level: evidence[level]["value"], default="threshold")
    scores, default = (held_out[changed], 0.5) if shown else (own, start.threshold)

    threshold, caveat, thresholds = default, None, np.full(len(own), default)
    try:
        threshold = supported_threshold(goal, random, scores[drawn], default)[0]
    except InputError as error:
        if goal.precision is not None:
            raise
        caveat, changed = error.cause, changed if shown else "nothing"
    for train, test in () if caveat else learner.folds:
        rows = train[drawn[train]]
        if len(rows) >= _FEWEST_TO_LEARN:
            thresholds[test] = np.inf
            with suppress(InputError):  # No threshold is safe, so none of these is accepted.
                sample = scores[rows], given.labels[rows], default, given.weights[rows]
                thresholds[test] = threshold_for(goal, *sample)

    shares = random.at_prevalence(goal.prevalence).sample
    before = Resampled.of(shares, own[drawn], start.threshold)
    after = Resampled.of(shares, scores[drawn], thresholds[drawn])
    return Adaptation(
        model=start.name,
        changed=changed,
        threshold=threshold,
        objective=goal.objective,
        labels=len(given.pairs),
        paraphrases=int(given.labels.sum()),
        method=given.method,
        folds=len(learner.folds),
        labels_per_fold=round(float(np.mean([len(train) for train, _ in learner.folds]))),
        before=before.estimates(),
        after=after.estimates(),
        gain=(after - before).estimates(),
        evidence=evidence,
        caveat=caveat,
    )


def _with_encoder(base: FolderBackend, graph: bytes) -> str:
    """Put another encoder in the folder, and return the fingerprint that this gives it."""
    folder = str(base.folder / ENCODER)
    write_network(Path(folder), pretrained_config(folder), pretrained_tokenizer(folder), graph)
    fingerprint = hashlib.sha256(base.fingerprints[0].encode() + graph).hexdigest()
    replace(base.description, fingerprints=[fingerprint]).save(base.folder)
    write_checksums(base.folder)
    return fingerprint
