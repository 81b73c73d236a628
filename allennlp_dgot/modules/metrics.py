"""The metrics that every model reports."""

import json
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, Optional

import torch
from allennlp.common.util import is_distributed

from allennlp_dgot.statistics import fit_threshold, metrics_by_domain

logger = logging.getLogger(__name__)


class PairMetrics(torch.nn.Module):
    """Collects scores, and holds the threshold as a buffer, so that it is saved with the weights.

    The threshold moves only while `is_fitting` is set, and only on a pass made in evaluation mode:
    that is the trainer's validation. `allennlp evaluate` never sets it. Soft labels are rounded,
    and add the metric `spearman`, which takes them as they are.
    """

    threshold: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("threshold", torch.tensor(0.5, dtype=torch.float64))
        self.is_fitting = False
        self._clear()

    def _clear(self) -> None:
        self._columns: dict[str, list[Any]] = defaultdict(list)
        self._correct = 0

    def forward(
        self,
        scores: torch.Tensor,
        labels: torch.Tensor,
        domains: Sequence[str],
        diagnostics: Optional[Mapping[str, torch.Tensor]] = None,
    ) -> None:
        self._correct += int((self.decide(scores) == (labels >= 0.5)).sum())
        self._columns["domain"] += domains
        for name, values in {"score": scores, "label": labels, **(diagnostics or {})}.items():
            self._columns[name] += values.tolist()

    def decide(self, scores: torch.Tensor) -> torch.Tensor:
        return scores.double() >= self.threshold

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        """Without `reset`, only this worker's running accuracy: it is asked after every batch."""
        if not reset:
            return {"accuracy": self._correct / max(1, len(self._columns["label"]))}
        columns = self._gathered()
        self._clear()
        scores, labels, domains = (columns.pop(name, []) for name in ("score", "label", "domain"))
        if labels and self.is_fitting and not self.training:
            self.threshold.fill_(fit_threshold(scores, labels))
        metrics = {
            **metrics_by_domain(scores, labels, domains, self.threshold.item()),
            **{name: fmean(values) for name, values in columns.items()},
            "threshold": self.threshold.item(),
        }
        if any(isinstance(label, float) for label in labels):
            metrics["spearman"] = _spearman(scores, labels)
        if not (self.is_fitting or self.training):
            # `allennlp evaluate` shows its result only when it is given a file to write.
            logger.info("Metrics: %s", json.dumps(metrics, indent=2))
        return metrics

    def _gathered(self) -> dict[str, list[Any]]:
        if not is_distributed():
            return self._columns
        shares: list[Any] = [None] * torch.distributed.get_world_size()
        torch.distributed.all_gather_object(shares, self._columns)
        columns: dict[str, list[Any]] = defaultdict(list)
        for share in shares:
            for name, values in share.items():
                columns[name] += values
        return columns


def _spearman(scores: Sequence[float], labels: Sequence[float]) -> float:
    """0 where a side is constant, so that a trainer can always compare epochs by it."""
    from scipy.stats import spearmanr

    is_constant = len(set(scores)) == 1 or len(set(labels)) == 1
    return 0.0 if is_constant else float(spearmanr(scores, labels)[0])
