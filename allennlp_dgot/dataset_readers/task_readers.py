"""Readers for graded similarity and entailment."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar, Union

from allennlp.data import DatasetReader

from allennlp_dgot._files import PathLike
from allennlp_dgot.dataset_readers.sentence_pairs import SentencePairsReader
from allennlp_dgot.inputs import ENTAILMENT, SIMILARITY, Pair, Task
from allennlp_dgot.tables import BadRow


class _TaskReader(SentencePairsReader):
    _task: ClassVar[Task]

    def _pairs(self, file_path: Any) -> Iterator[Pair]:
        for path in file_path if isinstance(file_path, (list, tuple)) else [file_path]:
            for pair in self._task.read(path, self._columns):
                yield replace(pair, domain=self._domain or pair.domain)

    def scan(self, path: PathLike) -> Iterator[Union[Pair, BadRow]]:
        return self._task.scan(path, self._columns)


@DatasetReader.register("stsb")
class StsbReader(_TaskReader):
    """The STS benchmark, from one file or a list. A label is the grade divided by 5."""

    _task = SIMILARITY

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._soft_labels = True


# allennlp-models has taken the name `snli`.
@DatasetReader.register("nli")
class NliReader(_TaskReader):
    """SNLI and MultiNLI, from one file or a list, as entailment (1) against the rest (0)."""

    _task = ENTAILMENT
