"""The candidate pairs of a labelled list, with their features and their labels."""

from dataclasses import dataclass, field

import numpy as np

from allennlp_dgot.duplicates._blocking import blocked_for_list_model, copies
from allennlp_dgot.duplicates._job import Job, Old
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.duplicates.blocking.candidates import Candidates
from allennlp_dgot.duplicates.scoring.overlap import Features
from allennlp_dgot.duplicates.scoring.spelling import ListFeatures
from recipes.list_model._labelled import LabelledList


@dataclass(frozen=True)
class Sample:
    """Some pairs of a list, from which a stage is fitted."""

    places: np.ndarray
    features: Features
    labels: np.ndarray
    weights: np.ndarray


def job_of(source: LabelledList) -> Job:
    bank = source.bank or {}
    old = Old(list(bank), {text: place for place, text in enumerate(bank)})
    return Job(list(source.entities), old, is_within=not bank)


def labels_of(source: LabelledList, candidates: Candidates) -> np.ndarray:
    """Whether the texts of each pair are one entity."""
    of_old = list((source.bank or {}).values())
    truth = [*source.entities.values(), *(of_old[place] for place in candidates.old.tolist())]
    numbers = {entity: number for number, entity in enumerate(dict.fromkeys(truth))}
    first, second = np.array([numbers[entity] for entity in truth])[candidates.pairs.T]
    return first == second


@dataclass
class Examples:
    """One list's candidates, as the pipeline finds them."""

    source: LabelledList
    work: Work
    samples: dict[str, Sample] = field(default_factory=dict)
    """For each stage of the list model."""

    def __post_init__(self) -> None:
        job = job_of(self.source)
        self.candidates, vocabulary, statistics = blocked_for_list_model(self.work, Options(), job)
        self.features = ListFeatures(self.candidates, vocabulary, statistics.frequencies)
        self.is_copy = copies(job, self.candidates)
        self.labels = labels_of(self.source, self.candidates)
        # Neither a long list nor one with large groups may outweigh the others.
        self._weight = self.source.weight / max(len(job.texts), self.labels.sum())

    def sample(self, places: np.ndarray, features: Features, chances: np.ndarray) -> Sample:
        """`chances` are those with which the pairs were drawn."""
        labels, weights = self.labels[places], self._weight / chances
        if not self.source.is_complete and "same_words" in features:
            # Such a pair is far more likely a duplicate that nobody linked than a look-alike.
            weights = np.where(features["same_words"] & ~labels, 0, weights)
        return Sample(places, features, labels, weights)
