"""A model as a scikit-learn classifier. The light install needs `pip install scikit-learn`."""

from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Optional, Union

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from allennlp_dgot.adaptation import Adaptation, adapt, calibrate
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Calibration, ModelLike, Scorer, load
from allennlp_dgot.inputs import as_pairs

_METHODS = ("calibrate", "adapt")


class ParaphraseClassifier(ClassifierMixin, BaseEstimator):
    """Decides whether two texts are paraphrases. `X` holds pairs of texts, and `y` 1 or 0.

    `X` is a list of pairs, an array or a frame of two columns, or a frame with the columns `text1`
    and `text2`. As in scikit-learn's `TunedThresholdClassifierCV`, `predict` decides at the fitted
    threshold, and not at a probability of 0.5.

    Args:
        model: Anything that `load` takes. The default is `fast`.
        method: What `fit` does. `calibrate` fits the threshold, and `adapt` also learns a
            correction to the scores.
        objective: The metric that the threshold maximises, `accuracy` or `f1`.
        precision: Ask instead for the most recall at this precision.
        prevalence: The share of paraphrases in use, if `y` has another.

    Attributes:
        report_: What `calibrate` or `adapt` returned.

    Examples:
        >>> from sklearn.model_selection import cross_val_score
        >>> from allennlp_dgot.inputs import read_pairs
        >>> pairs = list(read_pairs("pairs.csv"))
        >>> X, y = [(p.text1, p.text2) for p in pairs], [p.label for p in pairs]
        >>> bool(cross_val_score(ParaphraseClassifier(), X, y, scoring="roc_auc").mean() > 0.9)
        True
    """

    report_: Union[Calibration, Adaptation]

    def __init__(
        self,
        model: ModelLike = None,
        *,
        method: str = "calibrate",
        objective: Optional[str] = None,
        precision: Optional[float] = None,
        prevalence: Optional[float] = None,
    ) -> None:
        self.model = model
        self.method = method
        self.objective = objective
        self.precision = precision
        self.prevalence = prevalence

    def fit(self, X: Any, y: ArrayLike) -> "ParaphraseClassifier":
        """Calibrate or adapt the model. A loaded model that was given stays as it is."""
        if self.method not in _METHODS:
            raise InputError(f"method is {' or '.join(_METHODS)}, not {self.method!r}")
        pairs, labels = _text_pairs(X), column_or_1d(y)
        if len(pairs) != len(labels):
            raise InputError(f"X has {len(pairs):,} pairs and y {len(labels):,} labels")
        if set(labels.tolist()) != {0, 1}:
            raise InputError("y must hold both 1, for a paraphrase, and 0, and nothing else")
        rows = [(*pair, int(label)) for pair, label in zip(pairs, labels, strict=True)]
        goal: dict[str, Any] = {
            key: getattr(self, key) for key in ("objective", "precision", "prevalence")
        }
        self._fitted: Union[Scorer, _AdaptedFolder]
        if self.method == "calibrate":
            scorer = load(self.model)
            self.report_ = calibrate(rows, scorer, **goal)
            self._fitted = load(scorer, calibration=self.report_)
        else:
            folder = _AdaptedFolder({})
            self.report_ = adapt(rows, folder.path, self.model, **goal)
            self._fitted = folder
        self.classes_ = np.unique(labels)
        return self

    @property
    def scorer_(self) -> Scorer:
        """The fitted model, for `dedupe` and the other calls."""
        check_is_fitted(self, "classes_")
        return self._fitted if isinstance(self._fitted, Scorer) else self._fitted.scorer

    def predict_proba(self, X: Any) -> np.ndarray:
        """For each pair 1 minus its score, and its score."""
        scores = np.array(self.scorer_.score(_text_pairs(X)))
        return np.column_stack([1 - scores, scores])

    def decision_function(self, X: Any) -> np.ndarray:
        """Each pair's score minus the threshold."""
        return self.predict_proba(X)[:, 1] - self.scorer_.threshold

    def predict(self, X: Any) -> np.ndarray:
        """1 for each paraphrase, and 0 for each other pair, in the type of `y`."""
        is_paraphrase = self.decision_function(X) >= 0
        return self.classes_[is_paraphrase.astype(int)]


class _AdaptedFolder:
    """A model folder that lasts as long as this object, and is pickled with its files."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self._directory = TemporaryDirectory(ignore_cleanup_errors=True)
        self.path = Path(self._directory.name, "adapted")
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content)

    @cached_property
    def scorer(self) -> Scorer:
        return load(self.path)

    def __reduce__(self) -> tuple[Any, ...]:
        files = filter(Path.is_file, self.path.rglob("*"))
        contents = {file.relative_to(self.path).as_posix(): file.read_bytes() for file in files}
        return type(self), (contents,)


def _text_pairs(X: Any) -> list[tuple[str, str]]:
    # A frame of two columns can only mean the two texts, whatever they are named.
    rows = X.to_numpy() if len(getattr(X, "columns", ())) == 2 else X
    return [(pair.text1, pair.text2) for pair in as_pairs(rows)]
