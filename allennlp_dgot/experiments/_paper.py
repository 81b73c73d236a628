"""Table 3 of Shen and Lam (2021), in percent."""

from typing import Optional

FOLD_ORDER = ("parade", "qqp", "pit2015", "mrpc")
# By model and whether the domain is held out: accuracy, then F1, in the folds' order.
_TABLE_3 = {
    ("decatt", False): ((61.2, 56.7, 65.5, 57.3), (63.5, 62.9, 62.4, 63.2)),
    ("decatt", True): ((58.3, 50.4, 56.4, 52.9), (60.1, 58.7, 58.1, 58.2)),
    ("decatt_ot", False): ((63.9, 64.8, 70.9, 63.2), (68.8, 67.2, 68.4, 62.8)),
    ("decatt_ot", True): ((58.7, 62.1, 65.4, 57.1), (64.1, 63.3, 63.2, 60.7)),
    ("bimpm", False): ((65.2, 63.2, 68.8, 71.8), (66.7, 68.7, 64.9, 73.5)),
    ("bimpm", True): ((62.7, 58.3, 61.2, 52.9), (61.4, 47.4, 53.5, 57.7)),
    ("bimpm_ot", False): ((67.1, 63.8, 72.1, 72.6), (70.3, 67.5, 68.2, 73.2)),
    ("bimpm_ot", True): ((64.1, 61.9, 65.3, 64.5), (65.9, 57.6, 64.9, 61.6)),
}
_METRICS = ("accuracy", "f1")

MODEL_ORDER = ("decatt", "decatt_ot", "bimpm", "bimpm_ot")


def paper_figure(model: str, heldout: str, held_out: bool, metric: str) -> Optional[float]:
    """As a fraction, or None where the paper has no such cell."""
    model = model.removesuffix("_paper")
    if model not in MODEL_ORDER or heldout not in FOLD_ORDER or metric not in _METRICS:
        return None
    cell = _TABLE_3[model, held_out][_METRICS.index(metric)][FOLD_ORDER.index(heldout)]
    return round(cell / 100, 3)
