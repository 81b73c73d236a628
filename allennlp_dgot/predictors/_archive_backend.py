"""An AllenNLP model with its dataset reader, as a backend."""

import hashlib
import json
import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Optional

import numpy as np
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.meta import META_NAME, Meta
from allennlp.data import Batch, DatasetReader, Instance, Vocabulary
from allennlp.models import Model, load_archive
from allennlp.models.archival import CONFIG_NAME, archive_model
from allennlp.nn.util import move_to_device

from allennlp_dgot._files import (
    PathLike,
    blaming_temporary_folder,
    replacing,
    temporary_folder,
    write_json,
)
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference.runtime import (
    DESCRIPTION,
    NOTICES,
    RECIPE,
    Arrays,
    Description,
    EncodedTexts,
    Encoding,
    batches_by_length,
    in_order,
    write_notices,
)
from allennlp_dgot.inputs import DOMAIN_LETTERS, Pair
from allennlp_dgot.modules.backbones import SeparableBackbone, TokenStates
from allennlp_dgot.predictors._onnx_export import export_folder

_PAIRS_OF_TOKENS = 64
_CHARACTERS = 80_000


class ArchiveBackend:
    """Any model whose outputs have a `score`, or class probabilities as allennlp-models' do."""

    rereads: Optional[float] = None

    def __init__(self, model: Model, reader: DatasetReader, config: dict[str, Any]) -> None:
        self.model, self.config, self._dataset_reader = model.eval(), config, reader
        self.threshold: float = getattr(model, "threshold", 0.5)
        self.fingerprints = _fingerprints(model, config["model"])
        self.is_separable = isinstance(getattr(model, "backbone", None), SeparableBackbone)
        paths = config.get("train_data_path")
        paths = [paths] if isinstance(paths, str) else paths
        self.english = isinstance(paths, list) and all(
            Path(path).parent.name in DOMAIN_LETTERS.values() for path in paths
        )

    @classmethod
    def open(cls, path: PathLike, device: int = -1) -> "ArchiveBackend":
        """An archive, or the folder of a training."""
        try:
            archive = load_archive(Path(path), cuda_device=device)
        except ConfigurationError as error:
            raise InputError(" ".join(str(error).split())[:400], path) from error
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            raise InputError(
                "not a whole model archive; give the model.tar.gz of `allennlp train`", path
            ) from error
        config = archive.config.as_dict(quiet=True)
        return cls(archive.model, archive.validation_dataset_reader, config)

    @classmethod
    def of_recipe(cls, folder: Path, device: int = -1) -> "ArchiveBackend":
        """A ready model, from the config and the few fitted numbers that ship with it."""
        stored = json.loads((folder / RECIPE).read_bytes())
        config, weights = stored["config"], stored["weights"].items()
        model = Model.from_params(Params(config["model"]).duplicate(), vocab=Vocabulary())
        model.load_state_dict({key: torch.tensor(v, dtype=torch.float64) for key, v in weights})
        reader = DatasetReader.from_params(Params(config["validation_dataset_reader"]).duplicate())
        backend = cls(model.to(device) if device >= 0 else model, reader, config)
        if (folder / DESCRIPTION).exists():
            backend.english = Description.load(folder).english
        return backend

    def write_archive(self, out: PathLike) -> None:
        with temporary_folder() as folder, replacing(out) as temporary:
            with blaming_temporary_folder():
                write_json(folder / CONFIG_NAME, self.config)
                Meta.new().to_file(folder / META_NAME)
                torch.save(self.model.state_dict(), folder / "best.th")
                self.model.vocab.save_to_files(str(folder / "vocabulary"))
                write_notices(folder)
            archive_model(folder, archive_path=str(temporary), include_in_archive=list(NOTICES))

    def export(self, folder: Path, with_networks: bool = True) -> None:
        export_folder(self.model, folder, self.fingerprints, self.english, with_networks)

    def outputs(self, pairs: Sequence[Pair], keys: Sequence[str]) -> Arrays:
        def arrays(outputs: dict[str, Any]) -> Arrays:
            if list(keys) == ["score"]:
                outputs = {**outputs, "score": _paraphrase_scores(outputs)}
            return {key: outputs[key].cpu().numpy() for key in keys if key in outputs}

        return in_order([(indices, arrays(outputs)) for indices, outputs in self._forward(pairs)])

    def align(self, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
        predictions = {}
        for indices, outputs in self._forward(pairs):
            columns = self.model.make_output_human_readable(outputs) if "score" in outputs else {}
            columns = {**columns, "score": _paraphrase_scores(outputs).tolist()}
            for row, index in enumerate(indices.tolist()):
                predictions[index] = {key: values[row] for key, values in columns.items()}
        return [predictions[index] for index in range(len(pairs))]

    @torch.no_grad()
    def encode(self, texts: Sequence[str]) -> Encoding:
        pairs = [Pair("", text, text, None, "") for text in texts]
        arrays = self.model.backbone.encode(self._tensors(pairs)["premise"]).as_arrays()
        mask = arrays.pop("mask")
        by_text = {key: arrays.pop(key) for key in ("summary", "text_keys") if key in arrays}
        return Encoding(mask.sum(axis=1), {k: rows[mask] for k, rows in arrays.items()}, by_text)

    @torch.no_grad()
    def compare(self, texts: EncodedTexts, pairs: np.ndarray, reread_from: float) -> np.ndarray:
        scores, device = np.zeros(len(pairs)), next(self.model.buffers()).device
        for batch in texts.pair_batches(pairs):
            sides = (
                TokenStates.of({k: torch.as_tensor(v, device=device) for k, v in side.items()})
                for side in map(texts.padded, pairs[batch].T)
            )
            scores[batch] = self.model.head(*sides).score.cpu().numpy()
        return scores

    def _forward(self, pairs: Sequence[Pair]) -> Iterator[tuple[np.ndarray, dict[str, Any]]]:
        # A transformer makes its own batches.
        most = len(pairs) if getattr(self._dataset_reader, "_raw_text", False) else _PAIRS_OF_TOKENS
        lengths = [max(len(pair.text1), len(pair.text2)) for pair in pairs]
        for indices in batches_by_length(lengths, most, _CHARACTERS):
            with torch.no_grad():
                outputs = self.model(**self._tensors([pairs[index] for index in indices]))
            yield indices, outputs

    def _tensors(self, pairs: list[Pair]) -> dict[str, Any]:
        batch = Batch(list(map(self._instance, pairs)))
        batch.index_instances(self.model.vocab)
        return move_to_device(batch.as_tensor_dict(), self.model._get_prediction_device())

    def _instance(self, pair: Pair) -> Instance:
        if hasattr(self._dataset_reader, "pair_to_instance"):
            instance = self._dataset_reader.pair_to_instance(pair)
        else:
            instance = self._dataset_reader.text_to_instance(pair.text1, pair.text2)
        self._dataset_reader.apply_token_indexers(instance)
        return instance


def _fingerprints(model: Model, config: dict[str, Any]) -> list[str]:
    """Of the config, the weights and the pretrained networks' revisions.

    A second one leaves out the revisions, as the calibrations that release 0.2.0 stored do.
    """
    digest = hashlib.sha256(json.dumps(config, sort_keys=True).encode())
    for values in model.state_dict().values():
        digest.update(values.cpu().numpy().tobytes())
    without_revisions = digest.hexdigest()
    digest.update("".join(getattr(part, "revision", "") for part in model.modules()).encode())
    return list(dict.fromkeys([digest.hexdigest(), without_revisions]))


def _paraphrase_scores(outputs: dict[str, Any]) -> torch.Tensor:
    if "score" in outputs:
        return outputs["score"]
    for key in ("label_probs", "probs"):
        if key in outputs:
            return outputs[key][:, 1]
    raise InputError("the model's output has no score, label_probs or probs")
