"""The distribution that turns a measure of distance from the source into GAPX's lambda."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from typing import Optional

import numpy as np

# The largest gap between the fitted and the observed distribution, beyond sampling noise.
_MOST_GAP = 0.1
# A shape, and a margin below the least value. The likelihood has ridges that stall one search.
_STARTS = ((2.0, 0.5), (0.7, 0.01), (6.0, 3.0))

_Search = Callable[[np.ndarray, float, float], Sequence[float]]


class FitError(ValueError):
    pass


@dataclass(frozen=True)
class Weibull:
    """The four parameters of `scipy.stats.exponweib`."""

    a: float
    c: float
    loc: float
    scale: float

    def cdf(self, values: np.ndarray) -> np.ndarray:
        from scipy.stats import exponweib

        with np.errstate(all="ignore"):
            return exponweib.cdf(values, *astuple(self))

    @classmethod
    def fit(cls, values: np.ndarray) -> "Weibull":
        """By maximum likelihood, or where that misses the data, by least squares on the CDF.

        The first is thrown off by a spike with a long tail, as a discriminator's energies have.
        """
        if len(values) < 4 or not np.isfinite(values).all() or np.ptp(values) == 0:
            raise FitError("it needs at least 4 finite values that are not all equal")
        gaps = []
        for search in (_most_likely, _nearest):
            gap, best = _best_of_starts(search, values)
            if best is not None and gap <= _MOST_GAP + 1.63 / len(values) ** 0.5:
                return best
            gaps.append(gap)
        raise FitError(f"the best curve misses the data's distribution by {min(gaps):.2f}")


def _best_of_starts(search: _Search, values: np.ndarray) -> tuple[float, Optional[Weibull]]:
    from scipy.stats import kstest

    least, spread = values.min(), values.std()
    fits = []
    for shape, margin in _STARTS:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            try:
                a, c, loc, scale = search((values - least) / spread, shape, margin)
            except (RuntimeError, ValueError):
                continue
        fit = Weibull(*map(float, (a, c, least + loc * spread, scale * spread)))
        fits.append((np.nan_to_num(kstest(values, fit.cdf).statistic, nan=1.0), fit))
    return min(fits, key=lambda each: each[0], default=(1.0, None))


def _most_likely(values: np.ndarray, shape: float, margin: float) -> Sequence[float]:
    from scipy.stats import exponweib

    return exponweib.fit(values, 1.0, shape, loc=-margin, scale=1 + margin)


def _nearest(values: np.ndarray, shape: float, margin: float) -> Sequence[float]:
    from scipy.optimize import least_squares
    from scipy.stats import exponweib, rankdata

    observed = (rankdata(values) - 0.5) / len(values)

    def parameters(logs: np.ndarray) -> list[float]:
        return (np.exp(logs) * [1, 1, -1, 1]).tolist()

    start = np.log([1.0, shape, margin, 1 + margin])
    found = least_squares(
        lambda logs: exponweib.cdf(values, *parameters(logs)) - observed, start, max_nfev=100
    )
    return parameters(found.x)
