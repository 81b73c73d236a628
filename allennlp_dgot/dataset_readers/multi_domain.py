"""Several domains as one data set."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, Optional

from allennlp.data import DatasetReader
from more_itertools import roundrobin

from allennlp_dgot._files import PathLike
from allennlp_dgot.corpora import with_hard_negatives
from allennlp_dgot.dataset_readers.sentence_pairs import SentencePairsReader
from allennlp_dgot.inputs import DEFAULT_DOMAIN, SPLIT_WORDS, Pair


@DatasetReader.register("multi_domain")
class MultiDomainReader(SentencePairsReader):
    """Reads a list of files, an object from domain names to files, or one file.

    Each file may have any layout that `sentence_pairs` reads. Under `max_instances` the files take
    turns, so that each is represented. In a list of several files, rows that state no domain get
    one named after their file: `faq` for faq.csv, faq_train.csv and faq/train.csv.

    Each file gives at most its first `pairs_per_file` pairs. `hard_negatives` is the share of those
    that are followed by one of their texts beside a copy with another meaning, in the domain
    `edited`. Give it to the training reader only. `only_label` keeps one class.
    """

    def __init__(
        self,
        pairs_per_file: Optional[int] = None,
        hard_negatives: float = 0.0,
        only_label: Optional[int] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._pairs_per_file = pairs_per_file
        self._hard_negatives = hard_negatives
        self._only_label = only_label

    def _pairs_of_file(self, path: PathLike, domain: Optional[str]) -> Iterator[Pair]:
        pairs = islice(super()._pairs_of_file(path, domain), self._pairs_per_file)
        chosen = (pair for pair in pairs if self._only_label in (None, (pair.label or 0) >= 0.5))
        return with_hard_negatives(chosen, self._hard_negatives)

    def _pairs(self, file_path: Any) -> Iterator[Pair]:
        if isinstance(file_path, Mapping):
            files = [self._pairs_of_file(path, domain) for domain, path in file_path.items()]
        elif isinstance(file_path, (list, tuple)):
            files = [self._pairs_of_file(path, self._domain) for path in file_path]
            if len(files) > 1 and self._domain is None:
                files = list(map(_with_default_domain, files, _domain_names(file_path)))
        else:
            files = [self._pairs_of_file(file_path, self._domain)]
        join = chain if self.max_instances is None else roundrobin
        return join(*files)


def _with_default_domain(pairs: Iterator[Pair], domain: str) -> Iterator[Pair]:
    return (replace(p, domain=domain) if p.domain == DEFAULT_DOMAIN else p for p in pairs)


def _domain_names(paths: Sequence[PathLike]) -> list[str]:
    """A name for each file that its other splits get too. Files of one name are numbered."""
    names = []
    for path in map(Path, paths):
        words = re.findall(r"[^\W_]+", path.name.partition(".")[0])
        own = "_".join(word for word in words if word.lower() not in SPLIT_WORDS)
        names.append(own or path.resolve().parent.name)
    return [
        f"{name}_{names[: place + 1].count(name)}" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]
