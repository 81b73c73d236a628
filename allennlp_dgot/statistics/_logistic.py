"""Logistic models of a distance: P(paraphrase) = sigmoid(slope x (midpoint - distance))."""

import numpy as np


def _minimise(
    terms: np.ndarray, labels: np.ndarray, weights: np.ndarray, penalty: float
) -> tuple[np.ndarray, float, float]:
    from scipy.optimize import minimize
    from scipy.special import expit

    weights = weights / weights.sum()

    def loss(numbers: np.ndarray) -> tuple[float, np.ndarray]:
        log_factors, slope, midpoint = numbers[2:], np.exp(numbers[0]), numbers[1]
        scaled = terms * np.exp(log_factors)
        logits = slope * (midpoint - scaled.sum(axis=1))
        errors = weights * (expit(logits) - labels)
        value = weights @ (np.logaddexp(0, logits) - labels * logits)
        of_factors = -slope * errors @ scaled + 2 * penalty * log_factors
        gradient = np.array([errors @ logits, slope * errors.sum(), *of_factors])
        return value + penalty * log_factors @ log_factors, gradient

    start = [1.0, weights @ terms.sum(axis=1), *np.zeros(terms.shape[1])]
    # Pairs that a threshold separates would drive the slope to infinity.
    bounds = [(-5, 5), (None, None), *[(-5, 5)] * terms.shape[1]]
    found = minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-13}).x
    return found[2:], float(np.exp(found[0])), float(found[1])


def fit_log_factors(
    terms: np.ndarray, labels: np.ndarray, weights: np.ndarray, penalty: float
) -> np.ndarray:
    """The log of the factor for each column of `terms`, whose sum is the distance.

    Each costs `penalty` times its square, beside the weighted mean cross-entropy.
    """
    return _minimise(terms, labels, weights, penalty)[0]


def fit_link(distances: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The slope and the midpoint."""
    # The slope can do all that a lone factor does, so any penalty keeps that at 1.
    return _minimise(distances[:, None], labels, weights, penalty=1.0)[1:]
