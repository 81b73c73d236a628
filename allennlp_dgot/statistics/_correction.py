"""A correction to a model's log-odds, learned from few labels under a prior that expects none."""

from dataclasses import dataclass
from typing import Optional

import numpy as np

from allennlp_dgot.statistics._few_labels import logit, sigmoid

# The prior's standard deviations, in log-odds. They were chosen on validation data.
_BIAS, _SLOPE, _EACH_MEASURE, _KERNEL = 2.0, 0.6, 0.24, 1.35
_USUAL_SPREAD = 1.2
_LANDMARKS = 256


@dataclass(frozen=True)
class Features:
    """A row for each pair."""

    scores: np.ndarray
    """The model's own."""
    measures: np.ndarray
    """A few numbers, each with a meaning of its own."""
    vectors: np.ndarray
    """Shape: (pairs, kinds, width)"""

    def __getitem__(self, rows: np.ndarray) -> "Features":
        return Features(self.scores[rows], self.measures[rows], self.vectors[rows])


@dataclass(frozen=True)
class Correction:
    """Log-odds that are linear in the model's and in the features, plus a Gaussian kernel's."""

    bias: np.ndarray
    slope: np.ndarray
    centres: np.ndarray
    spreads: np.ndarray
    """With `centres`, what standardises the measures."""
    landmarks: np.ndarray
    of_measures: np.ndarray
    of_landmarks: np.ndarray
    of_vectors: np.ndarray

    def scores(self, features: Features) -> np.ndarray:
        measures = _standardised(features.measures, self.centres, self.spreads)
        log_odds = self.bias + self.slope * logit(features.scores) + measures @ self.of_measures
        log_odds += _kernel(measures, self.landmarks) @ self.of_landmarks
        log_odds += np.tensordot(features.vectors, self.of_vectors.astype(np.float32))
        # Identical texts stay certain.
        return np.where(features.scores >= 1, 1.0, sigmoid(log_odds))

    @classmethod
    def fit(
        cls,
        features: Features,
        labels: np.ndarray,
        weights: np.ndarray,
        vector_priors: Optional[np.ndarray],
    ) -> "Correction":
        """The most probable one. `vector_priors` has a standard deviation for each kind of vector.

        Without them only the bias and the slope are fitted, which is Platt's scaling.
        """
        own, size = logit(features.scores), len(labels)
        centre, spread = own.mean(), max(own.std(), _USUAL_SPREAD)
        own = (own - centre) / spread
        centres, spreads = features.measures.mean(axis=0), features.measures.std(axis=0) + 0.03
        measures = _standardised(features.measures, centres, spreads)
        # Nyström's approximation keeps the work linear in the number of labels.
        landmarks = measures[np.random.default_rng(0).permutation(size)[:_LANDMARKS]]
        values, axes = np.linalg.eigh(_kernel(landmarks, landmarks))
        whitening = _KERNEL * axes / np.sqrt(values.clip(min=1e-3))
        means = features.vectors.mean(axis=0)
        vectors = features.vectors - means
        norms = np.sqrt((vectors**2).sum(axis=2).mean(axis=0)).clip(min=0.05)
        factors = (0 if vector_priors is None else vector_priors) / norms

        blocks = [
            np.full((size, 1), _BIAS),
            _SLOPE * own[:, None],
            _EACH_MEASURE * measures,
            _kernel(measures, landmarks) @ whitening,
            (vectors * factors.astype(np.float32)[:, None]).reshape(size, -1),
        ]
        ends = np.cumsum([block.shape[1] for block in blocks])
        inputs = np.hstack(blocks[: 2 if vector_priors is None else None], dtype=np.float32)
        found = np.zeros(ends[-1])
        found[: inputs.shape[1]] = _ridge_logistic(inputs, labels, weights, _USUAL_SPREAD * own)
        [bias], [slope], of_measures, of_kernel, of_vectors = np.split(found, ends[:-1])
        slope = (_USUAL_SPREAD + _SLOPE * slope) / spread
        of_vectors = of_vectors.reshape(means.shape) * factors[:, None]
        return cls(
            _BIAS * bias - slope * centre - (means * of_vectors).sum(),
            slope,
            centres,
            spreads,
            landmarks,
            _EACH_MEASURE * of_measures,
            whitening @ of_kernel,
            of_vectors,
        )


def _standardised(measures: np.ndarray, centres: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    # The labels say nothing of pairs that lie far outside them.
    return ((measures - centres) / spreads).clip(-4, 4)


def _kernel(rows: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    squares = (rows**2).sum(axis=1)[:, None] + (landmarks**2).sum(axis=1) - 2 * rows @ landmarks.T
    return np.exp(-0.5 * squares / rows.shape[1])


def _ridge_logistic(
    inputs: np.ndarray, labels: np.ndarray, weights: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """Under a standard normal prior, by Newton's method with conjugate gradients."""
    from scipy.optimize import minimize

    # The inputs have thousands of columns, so products with them stay in single precision.
    def log_odds(numbers: np.ndarray) -> np.ndarray:
        return offsets + inputs @ numbers.astype(np.float32)

    def loss(numbers: np.ndarray) -> tuple[float, np.ndarray]:
        own = log_odds(numbers)
        value = weights @ (np.logaddexp(0, own) - labels * own) + numbers @ numbers / 2
        errors = weights * (sigmoid(own) - labels)
        return value, errors.astype(np.float32) @ inputs + numbers

    def hessian_times(numbers: np.ndarray, direction: np.ndarray) -> np.ndarray:
        chances = sigmoid(log_odds(numbers))
        bent = weights * chances * (1 - chances) * (inputs @ direction.astype(np.float32))
        return bent.astype(np.float32) @ inputs + direction

    start, options = np.zeros(inputs.shape[1]), {"gtol": 1e-3 * len(labels) ** 0.5}
    found = minimize(
        loss, start, method="trust-ncg", jac=True, hessp=hessian_times, options=options
    )
    return found.x
