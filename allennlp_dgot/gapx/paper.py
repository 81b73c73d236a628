"""Tables 3 to 9 of the appendix of Zhou et al. (2022), in percent."""

from typing import Optional

_SHORT_NAMES = {"qqp": "QQP", "pit2015": "PIT", "paws": "PAWS", "wmt17": "WMT"}
SHIFTED = (
    "QQP to WMT",
    "PIT to WMT",
    "PIT to PAWS",
    "PAWS to QQP",
    "PAWS to PIT",
    "PAWS to WMT",
    "QQP to PAWS",
)
NEAR = ("QQP to QQP", "PAWS to PAWS", "PIT to PIT", "QQP to PIT", "PIT to QQP")

# The shifted pairs and then the near ones, in the order above. A dash is a cell that it lacks.
_FIGURES = {
    "auroc": {
        "bow": "51.9 52.5 49.0 56.1 44.0 53.2 49.1 60.9 57.7 47.7 47.4 61.3",
        "bilstm": "50.1 51.5 49.3 50.4 50.6 49.8 50.1 64.6 49.6 50.9 52.8 49.0",
        "bert": "75.0 70.7 51.2 69.2 58.2 70.7 54.7 90.0 97.6 85.1 77.3 73.4",
        "bert_ep": "73.5 74.6 52.2 66.9 62.3 69.4 53.4 89.8 95.8 82.7 76.1 73.7",
        "bart": "75.7 76.4 53.3 71.7 65.0 77.6 56.6 90.6 98.2 89.1 78.2 77.9",
        "roberta": "77.9 76.9 52.4 77.4 71.2 80.6 54.3 92.0 98.7 90.2 82.0 80.0",
        "idp": "71.0 65.7 63.9 56.0 55.0 50.3 67.0 88.1 95.4 86.8 77.9 74.6",
        "oodp": "85.0 85.0 67.2 76.7 77.5 84.9 74.4 79.6 84.6 73.6 72.8 76.4",
        "gap": "85.1 84.7 66.4 76.2 77.5 84.9 74.7 78.9 92.3 84.5 72.3 76.4",
        "gapx": "83.8 81.1 58.3 77.7 77.5 84.6 59.5 90.7 98.1 87.4 72.5 79.2",
    },
    "accuracy": {
        "gapx_paper_constant": "75.5 74.5 55.5 70.8 70.2 76.4 54.3 84.5 92.7 79.3 63.4 72.4",
        "gapx_neg_log": "75.9 74.8 61.7 65.9 63.4 72.4 63.0 83.4 91.5 80.9 70.1 72.7",
        "gapx_idp": "73.4 74.0 61.6 58.3 54.7 67.9 66.5 - - - - -",
        "gap_thresholded": "- - - - - - - 78.3 86.8 77.7 68.5 69.8",
        "gapx_bart": "74.6 74.6 55.4 70.8 70.2 76.0 56.0 82.8 93.1 79.4 63.4 71.5",
        "gapx_bert": "72.6 74.7 55.2 70.2 70.2 75.9 56.3 82.7 92.0 76.8 63.4 69.9",
        "gapx_cosine": "66.9 59.4 45.4 63.5 63.9 62.8 46.7 82.8 93.5 81.1 67.2 74.0",
        "gapx_softmax": "71.1 65.7 45.4 63.5 63.9 62.8 48.2 82.5 93.5 82.6 72.4 74.6",
        "gapx_mahalanobis": "66.9 63.6 46.8 64.8 65.7 63.0 46.5 84.5 92.2 81.3 68.6 73.2",
        "gapx_energy": "70.8 68.2 45.4 70.8 70.0 76.7 48.4 83.0 92.2 81.5 72.3 74.3",
        "gapx_10_labels": "- - 51.5 69.5 70.2 - 52.4 - - - 64.0 72.7",
        "gapx_100_labels": "- - 50.7 71.5 71.3 - 54.4 - - - 67.1 72.6",
    },
}

MODEL_ORDER = (*_FIGURES["auroc"], "gapx_blend", "gapx_mixture", *_FIGURES["accuracy"])


def column(source: str, target: str) -> str:
    return " to ".join(_SHORT_NAMES.get(name, name) for name in (source, target))


def figure(model: str, pair: str, metric: str) -> Optional[float]:
    """As a fraction, or None where the paper has no such cell."""
    row = _FIGURES.get(metric, {}).get(model, "").split()
    cell = dict(zip(SHIFTED + NEAR, row, strict=False)).get(pair, "-")
    return None if cell == "-" else round(float(cell) / 100, 3)
