"""The default predictor of every model here."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Union

from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader
from allennlp.models import Model
from allennlp.predictors import Predictor
from more_itertools import chunked

from allennlp_dgot._files import PathLike
from allennlp_dgot.dataset_readers import SentencePairsReader
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import Pair, pair_from_record, stated_id
from allennlp_dgot.tables import BadRow

Prediction = dict[str, Any]


@Predictor.register("paraphrase")
class ParaphrasePredictor(Predictor):
    """Gives each pair `{"id", "score", "paraphrase", ...}`, or `{"id", "line", "error"}`."""

    def __init__(self, model: Model, dataset_reader: DatasetReader, frozen: bool = True) -> None:
        if not isinstance(dataset_reader, SentencePairsReader):
            raise ConfigurationError("The paraphrase predictor needs a reader of allennlp_dgot.")
        # Predictor.__init__ fails on a model without parameters, such as `wmd`.
        self._model = model.eval() if frozen else model
        self._dataset_reader = dataset_reader
        self.cuda_device = model._get_prediction_device()
        self._token_offsets: list[Any] = []

    def predict(self, text1: str, text2: str) -> Prediction:
        return self.predict_json({"text1": text1, "text2": text2})

    def predict_json(self, inputs: dict[str, Any]) -> Prediction:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: list[dict[str, Any]]) -> list[Prediction]:
        """The `line` of an error is its record's place in `inputs`, from 1."""
        rows = [_parse(record, line) for line, record in enumerate(inputs, 1)]
        return list(self.predict_rows(rows, max(1, len(rows))))

    def predict_file(self, path: PathLike, batch_size: int = 32) -> Iterator[Prediction]:
        """One answer for each row of any file that the reader knows, in constant memory."""
        return self.predict_rows(self._dataset_reader.scan(path), batch_size)

    def predict_rows(
        self, rows: Iterable[Union[Pair, BadRow]], batch_size: int = 32
    ) -> Iterator[Prediction]:
        for batch in chunked(rows, batch_size):
            # Without labels the model keeps no scores for its metrics.
            instances = [
                self._dataset_reader.pair_to_instance(replace(row, label=None))
                for row in batch
                if isinstance(row, Pair)
            ]
            answers = iter(self.predict_batch_instance(instances) if instances else [])
            for row in batch:
                if isinstance(row, Pair):
                    yield next(answers)
                else:
                    yield row.as_record()


def _parse(record: Any, line: int) -> Union[Pair, BadRow]:
    try:
        return pair_from_record(record, line)
    except InputError as error:
        return BadRow(stated_id(record) or str(line), line, error.cause)
