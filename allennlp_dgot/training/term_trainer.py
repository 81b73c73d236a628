"""A trainer for a frozen backbone under a head of terms."""

from collections import Counter
from typing import Optional

import numpy as np
import torch
from allennlp.common import Tqdm
from allennlp.common.checks import ConfigurationError
from allennlp.data import DataLoader
from allennlp.models import Model
from allennlp.training import Trainer

from allennlp_dgot.corpora import EDITED_DOMAIN
from allennlp_dgot.modules.heads.link import LogisticLink
from allennlp_dgot.statistics import fit_link, fit_log_factors, metrics_by_domain
from allennlp_dgot.training.fitting_trainer import FittingTrainer


@Trainer.register("fit_terms")
class TermTrainer(FittingTrainer):
    """Fits the terms' weights on the training data, and the link on the validation data.

    Each takes one pass, and every class of every domain counts the same. The score is then the
    probability of a paraphrase where half the pairs are, and the threshold stays at 0.5.

    A few corpora teach their own habits as readily as anything general, so `penalty` (0.2, also
    spelled `stiffness`) holds each weight near the config's. Hard negatives together count as
    `edited_share` of the data. With `label_smoothing` the link expects that share of the labels to
    be wrong, and so is less sure in a new domain.
    """

    def __init__(
        self,
        serialization_dir: str,
        model: Model,
        data_loader: DataLoader,
        validation_data_loader: DataLoader,
        stiffness: Optional[float] = None,
        edited_share: float = 0.05,
        cuda_device: int = -1,
        penalty: Optional[float] = None,
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(serialization_dir, model, validation_data_loader, cuda_device)
        head = getattr(model, "head", None)
        if not getattr(head, "terms", None) or not isinstance(model.head.link, LogisticLink):
            raise ConfigurationError("fit_terms needs a head with terms and a logistic link")
        if type(model.head.link).loss is not LogisticLink.loss:
            raise ConfigurationError(
                "fit_terms fits by cross-entropy; the link's loss has no effect"
            )
        given = [value for value in (penalty, stiffness) if value is not None]
        if len(given) > 1:
            raise ConfigurationError("stiffness is another name for penalty; give one of them")
        if not 0 <= label_smoothing < 0.5:
            raise ConfigurationError(f"label_smoothing must lie in [0, 0.5), not {label_smoothing}")
        self._label_smoothing = label_smoothing
        self._penalty = given[0] if given else 0.2
        self._data_loader = data_loader
        self._edited_share = edited_share

    @torch.no_grad()
    def fit(self) -> dict[str, float]:
        head = self.model.to(self.cuda_device).eval().head
        terms, labels, domains = self._measure(self._data_loader)
        factors = fit_log_factors(terms, labels, self._weights(labels, domains), self._penalty)
        for term, log_factor in zip(head.terms.values(), factors, strict=True):
            term.log_weight += log_factor

        terms, labels, domains = self._measure(self._validation_data_loader)
        distances = terms.sum(axis=1)
        smoothed = labels + self._label_smoothing * (1 - 2 * labels)
        head.link.assign(*fit_link(distances, smoothed, self._weights(labels, domains)))

        scores = head.link.score(torch.tensor(distances, device=self.cuda_device)).tolist()
        threshold = self.model.threshold
        return {**metrics_by_domain(scores, labels, domains, threshold), "threshold": threshold}

    def _measure(self, loader: DataLoader) -> tuple[np.ndarray, np.ndarray, list[str]]:
        terms, labels, domains = [], [], []
        loader.set_target_device(self.cuda_device)
        for batch in Tqdm.tqdm(loader):
            labels += batch.pop("label").tolist()
            domains += [pair["domain"] for pair in batch["metadata"]]
            terms += self.model(**batch)["terms"].tolist()
        return np.array(terms), np.array(labels), domains

    def _weights(self, labels: np.ndarray, domains: list[str]) -> np.ndarray:
        groups = list(zip(domains, (labels >= 0.5).tolist(), strict=True))
        sizes = Counter(groups)
        natural = sum(domain != EDITED_DOMAIN for domain, _ in sizes)
        shares = {
            group: self._edited_share
            if group[0] == EDITED_DOMAIN
            else (1 - self._edited_share) / natural
            for group in sizes
        }
        return np.array([shares[group] / sizes[group] for group in groups])
