"""The usual remedies for a domain shift, as losses over the domains of each batch."""

import warnings
import zlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import torch
from allennlp.common.checks import ConfigurationError

from allennlp_dgot.modules.heads import HeadOutput
from allennlp_dgot.modules.loss import Loss

_BATCHES_BEFORE_WARNING = 20


class _DomainLoss(Loss):
    """A domain's risk is the mean of the head's own loss over its pairs in the batch."""

    def __init__(self, **settings: float) -> None:
        super().__init__()
        for name, value in settings.items():
            if not value >= 0:
                raise ConfigurationError(f"the loss's {name} must be 0 or more, not {value}")
        self._batches = self._mixed_batches = 0

    def forward(
        self, output: HeadOutput, label: torch.Tensor, domains: Sequence[str]
    ) -> torch.Tensor:
        assert output.loss is not None
        rows = defaultdict(list)
        for row, domain in enumerate(domains):
            rows[domain].append(row)
        self._batches += 1
        self._mixed_batches += len(rows) > 1
        if self._batches == _BATCHES_BEFORE_WARNING and not self._mixed_batches:
            warnings.warn(
                "No batch has held two domains, so the loss has none to compare; name each "
                "file's domain, and shuffle the batches.",
                stacklevel=1,
            )
        risks = torch.stack([output.loss[own].mean() for own in rows.values()])
        return self._combine(risks, rows, output, label)

    def _combine(
        self,
        risks: torch.Tensor,
        rows: dict[str, list[int]],
        output: HeadOutput,
        label: torch.Tensor,
    ) -> torch.Tensor:
        raise NotImplementedError


@Loss.register("group_dro")
class GroupDroLoss(_DomainLoss):
    """sum(q_d R_d), where each batch first multiplies q_d by exp(`step_size` R_d), and q sums to 1.

    A domain that the batch lacks has the risk 0. q is saved with the weights, which have room for
    `max_domains`.
    """

    keys: torch.Tensor
    log_weights: torch.Tensor

    def __init__(self, step_size: float = 0.01, max_domains: int = 64) -> None:
        super().__init__(step_size=step_size, max_domains=max_domains)
        self._step_size = step_size
        self.register_buffer("keys", torch.full((max_domains,), -1))
        self.register_buffer("log_weights", torch.zeros(max_domains))

    def _combine(self, risks: torch.Tensor, rows: dict[str, list[int]], *_: object) -> torch.Tensor:
        present = [zlib.crc32(domain.encode()) for domain in rows]
        known = list(dict.fromkeys(key for key in self.keys.tolist() + present if key >= 0))
        if len(known) > len(self.keys):
            raise ConfigurationError(f"more than {len(self.keys)} domains; raise max_domains")
        self.keys[: len(known)] = self.keys.new_tensor(known)
        slots = [known.index(key) for key in present]
        self.log_weights[slots] += self._step_size * risks.detach()
        return (self.log_weights[: len(known)].softmax(0)[slots] * risks).sum()


@Loss.register("coral")
class CoralLoss(_DomainLoss):
    """The mean risk, plus `weight` times the mean gap between two domains' features.

    A gap is the mean squared difference of their means, plus that of their covariances. A domain
    with one pair in the batch has none. The features are the head's own, or else each text's mean
    token state.
    """

    reads_features = True

    def __init__(self, weight: float = 1.0) -> None:
        super().__init__(weight=weight)
        self._weight = weight

    def _combine(
        self, risks: torch.Tensor, rows: dict[str, list[int]], output: HeadOutput, *_: object
    ) -> torch.Tensor:
        samples = [output.details["features"][own].float() for own in rows.values() if len(own) > 1]
        moments = [(sample.mean(0), sample.T.cov()) for sample in samples]
        gaps = [
            (mean1 - mean2).square().mean() + (covariance1 - covariance2).square().mean()
            for (mean1, covariance1), (mean2, covariance2) in combinations(moments, 2)
        ]
        return risks.mean() + self._weight * sum(gaps) / max(len(gaps), 1)


@Loss.register("irm")
class IrmLoss(_DomainLoss):
    """IRMv1: the mean risk, plus `weight` times the mean of each domain's squared slope.

    The slope is that of the cross-entropy of sigmoid(w z) at w = 1, where z is the score's logit:
    the mean of (score - label) z. Its square is estimated without bias, from products of distinct
    pairs. For `warmup_steps` batches the weight is at most 1. A weight above 1 divides the whole
    loss, which keeps the gradients' size.
    """

    steps: torch.Tensor

    def __init__(self, weight: float = 10.0, warmup_steps: int = 200) -> None:
        super().__init__(weight=weight, warmup_steps=warmup_steps)
        self._weight, self._warmup_steps = weight, warmup_steps
        self.register_buffer("steps", torch.tensor(0))

    def _combine(
        self,
        risks: torch.Tensor,
        rows: dict[str, list[int]],
        output: HeadOutput,
        label: torch.Tensor,
    ) -> torch.Tensor:
        # In closed form, because Sinkhorn has no second derivatives.
        slopes = (output.score - label) * output.score.logit(eps=1e-6)
        squares = [
            (slopes[own].sum().square() - slopes[own].square().sum()) / (len(own) * (len(own) - 1))
            for own in rows.values()
            if len(own) > 1
        ]
        weight = self._weight if self.steps >= self._warmup_steps else min(self._weight, 1.0)
        self.steps += 1
        return (risks.mean() + weight * sum(squares) / max(len(squares), 1)) / max(weight, 1.0)
