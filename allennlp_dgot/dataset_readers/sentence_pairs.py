"""The reader that all others build on."""

import os
from collections import UserDict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Optional, Union

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance, TokenIndexer, Tokenizer
from allennlp.data.fields import LabelField, MetadataField, TensorField, TextField
from allennlp.data.token_indexers import SingleIdTokenIndexer

from allennlp_dgot._files import PathLike
from allennlp_dgot.dataset_readers._soft_labels import read_soft_pairs, soft_label
from allennlp_dgot.dataset_readers.raw_text_field import RawTextField
from allennlp_dgot.dataset_readers.word_tokenizer import WordTokenizer
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import SPLITS, Pair, pair_from_record, read_pairs, scan_pairs
from allennlp_dgot.tables import BadRow

_TEXT_FIELDS = ("premise", "hypothesis")


class _BinaryLabelField(LabelField):
    """Puts "0" at index 0 and "1" at index 1; AllenNLP would order them by frequency."""

    def __init__(self, label: int) -> None:
        super().__init__(label, skip_indexing=True)

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        counter["labels"]["0"] += 2
        counter["labels"]["1"] += 1


class _Metadata(UserDict):
    """Not a dict, which AllenNLP would search word by word for tensors at every batch."""

    def to_json(self) -> dict[str, Any]:
        return self.data


@DatasetReader.register("sentence_pairs")
class SentencePairsReader(DatasetReader):
    """Reads a table of labelled pairs: a user's own, a prepared split or a publisher's file.

    The fields are `premise`, `hypothesis`, `label` and `metadata`, as allennlp-models' pair
    classifiers expect. A text is cut after `max_tokens` tokens, and its metadata says so.
    `columns` maps `text1`, `text2`, `label`, `id` or `domain` to the table's own header where that
    is not recognised. `domain` names the domain of rows that state none. With `raw_text` the texts
    stay whole, for a model that has a tokenizer of its own. With `soft_labels` a label is any
    number from 0 to 1, such as a teacher's probability.
    """

    _corpus: ClassVar[Optional[str]] = None

    def __init__(
        self,
        tokenizer: Optional[Tokenizer] = None,
        token_indexers: Optional[dict[str, TokenIndexer]] = None,
        max_tokens: int = 200,
        columns: Optional[dict[str, str]] = None,
        domain: Optional[str] = None,
        raw_text: bool = False,
        soft_labels: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs
        )
        if max_tokens < 1:
            raise ConfigurationError(f"max_tokens must be at least 1, not {max_tokens}")
        self._tokenizer = tokenizer or WordTokenizer()
        self._token_indexers = token_indexers or {"tokens": SingleIdTokenIndexer()}
        self._max_tokens = max_tokens
        self._columns = columns
        self._domain = domain
        self._raw_text = raw_text
        self._soft_labels = soft_labels

    def _read(self, file_path: Any) -> Iterator[Instance]:
        return map(self.pair_to_instance, self.shard_iterable(self._pairs(file_path)))

    def _pairs(self, file_path: Any) -> Iterator[Pair]:
        return self._pairs_of_file(file_path, self._domain)

    def _pairs_of_file(self, path: PathLike, domain: Optional[str]) -> Iterator[Pair]:
        prepared_names = [f"{split}.jsonl" for split in SPLITS]
        if Path(path).name in prepared_names and not os.path.exists(path):
            raise InputError(
                "no such file; make the splits with `dgot prepare` (`make data`)", path
            )
        read = read_soft_pairs if self._soft_labels else read_pairs
        return read(path, corpus=self._corpus, domain=domain, columns=self._columns)

    def scan(self, path: PathLike) -> Iterator[Union[Pair, BadRow]]:
        """Every row of a file, labelled or not, good or bad."""
        columns = {**(self._columns or {}), **({"label": ""} if self._soft_labels else {})}
        return scan_pairs(path, corpus=self._corpus, domain=self._domain, columns=columns)

    def text_to_instance(
        self, premise: str, hypothesis: str, label: Union[float, str, None] = None
    ) -> Instance:
        record = {"text1": premise, "text2": hypothesis}
        if self._soft_labels and label is not None:
            return self.pair_to_instance(replace(pair_from_record(record), label=soft_label(label)))
        return self.pair_to_instance(pair_from_record({**record, "label": label}))

    def pair_to_instance(self, pair: Pair) -> Instance:
        fields: dict[str, Any] = {}
        metadata = _Metadata(id=pair.id, domain=pair.domain, truncated=False)
        for name, text in zip(_TEXT_FIELDS, (pair.text1, pair.text2), strict=True):
            if self._raw_text:
                fields[name] = RawTextField(text)
                continue
            tokens = self._tokenizer.tokenize(text)
            metadata["truncated"] |= len(tokens) > self._max_tokens
            del tokens[self._max_tokens :]
            metadata[f"{name}_tokens"] = [token.text for token in tokens]
            fields[name] = TextField(tokens)
        if pair.label is not None and self._soft_labels:
            fields["label"] = TensorField(torch.tensor(float(pair.label)))
        elif pair.label is not None:
            fields["label"] = _BinaryLabelField(pair.label)
        return Instance({**fields, "metadata": MetadataField(metadata)})

    def apply_token_indexers(self, instance: Instance) -> None:
        for name in () if self._raw_text else _TEXT_FIELDS:
            instance[name].token_indexers = self._token_indexers
