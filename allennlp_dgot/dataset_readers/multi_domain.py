"""Several domains as one data set."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any, Optional

from allennlp.data import DatasetReader
from more_itertools import roundrobin

from allennlp_dgot._files import PathLike
from allennlp_dgot.corpora import with_hard_negatives
from allennlp_dgot.dataset_readers.sentence_pairs import SentencePairsReader
from allennlp_dgot.inputs import Pair


@DatasetReader.register("multi_domain")
class MultiDomainReader(SentencePairsReader):
    """Reads a list of files, an object from domain names to files, or one file.

    Each file may have any layout that `sentence_pairs` reads. Under `max_instances` the files take
    turns, so that each is represented.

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
            files = list(file_path.items())
        elif isinstance(file_path, (list, tuple)):
            files = [(self._domain, path) for path in file_path]
        else:
            files = [(self._domain, file_path)]
        join = chain if self.max_instances is None else roundrobin
        return join(*[self._pairs_of_file(path, domain) for domain, path in files])
