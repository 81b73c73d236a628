"""A model folder, run on ONNX Runtime."""

import logging
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, Optional

import numpy as np

from allennlp_dgot.errors import InputError
from allennlp_dgot.inference.runtime._alignment import alignment_fields
from allennlp_dgot.inference.runtime._checksums import DAMAGED, verify_checksums, write_checksums
from allennlp_dgot.inference.runtime._description import (
    DESCRIPTION,
    ENCODER,
    HEAD,
    LIST_MODEL,
    Description,
)
from allennlp_dgot.inference.runtime._encoded import Arrays, EncodedTexts, Encoding
from allennlp_dgot.inference.runtime._hub import READY_DIRECTORY, is_pinned
from allennlp_dgot.inference.runtime._judges import cosines
from allennlp_dgot.inference.runtime._network import (
    OnnxNetwork,
    in_threads,
    pretrained_config,
    pretrained_graph,
    pretrained_tokenizer,
    write_network,
)
from allennlp_dgot.inference.runtime._notices import write_notices
from allennlp_dgot.inference.runtime._session import has_external_tensors, open_session
from allennlp_dgot.inference.runtime._subwords import SubwordTokenizer, Words
from allennlp_dgot.inputs import Pair
from allennlp_dgot.text import plain_form, tidy
from allennlp_dgot.text.frozen import spelling_keys, standard_values

logger = logging.getLogger(__name__)

DEFAULT_LIST_MODEL = READY_DIRECTORY / LIST_MODEL


class FolderBackend:
    """An encoder gives each word a state, judges may reread the pair, and a head weighs both."""

    is_separable = True
    is_thread_safe = True
    suits_list_model = True

    def __init__(self, folder: Path) -> None:
        self.folder, self.description = folder, Description.load(folder)
        self.threshold = self.description.threshold
        self.fingerprints = self.description.fingerprints
        self.english = self.description.english
        self.rereads = self.description.rereads
        self.list_model = folder / LIST_MODEL
        if not self.list_model.exists():
            self.list_model = DEFAULT_LIST_MODEL
        self._has_warned = False
        self.networks: dict[str, tuple[SubwordTokenizer, OnnxNetwork]] = {}
        verify_checksums(folder)
        with _whole(folder / DESCRIPTION):
            self._triage = self.description.triage
        for name, part in self.description.parts.items():
            with _whole(source := self._source(name)):
                tokenizer = pretrained_tokenizer(source)
                graph = pretrained_graph(source, part.is_classifier, part.int8)
                self.networks[name] = (
                    SubwordTokenizer(tokenizer, part.max_subwords, part.whole_texts),
                    OnnxNetwork(self._self_contained(graph, source)),
                )
        self.is_static = pretrained_config(self._source(ENCODER)).get("num_hidden_layers") == 0
        """Whether the encoder is a table of subwords, which sees no context."""
        with _whole(head := folder / HEAD):
            self._head = open_session(self._self_contained(head.read_bytes(), head))
        # The export leaves out inputs that the head does not read.
        self._inputs = [each.name for each in self._head.get_inputs()]
        self._judges = {n: p.judging for n, p in self.description.parts.items() if p.judging}

    def _source(self, name: str) -> str:
        """A part comes from its own subfolder or from a pinned name, and from no other path."""
        own, named = self.folder / name, self.description.parts[name].source
        if own.is_dir():
            return str(own.resolve())
        if not is_pinned(named):
            raise InputError(DAMAGED.format(f"the subfolder {name} is not there"), self.folder)
        return named

    def _self_contained(self, graph: bytes, path: Any) -> bytes:
        # The package's own graphs are spared the check, which would slow every start.
        if self.folder.parent != READY_DIRECTORY and has_external_tensors(graph):
            cause = "a graph keeps tensors in other files, and so is refused; export it again"
            raise InputError(cause, path)
        return graph

    def export(self, folder: Path) -> None:
        """Write a folder that needs no other file."""
        self.description.save(folder)
        shutil.copyfile(self.folder / HEAD, folder / HEAD)
        shutil.copyfile(self.list_model, folder / LIST_MODEL)
        for name, part in self.description.parts.items():
            source = self._source(name)
            graph = pretrained_graph(source, part.is_classifier, part.int8)
            write_network(
                folder / name, pretrained_config(source), pretrained_tokenizer(source), graph
            )
        write_notices(folder)
        write_checksums(folder)

    def prepared(self, text: str) -> str:
        text = plain_form(text) if self.description.nfkc else tidy(text)
        return standard_values(text) if self.description.standard_values else text

    def encode(self, texts: Sequence[str]) -> Encoding:
        return self._read(list(map(self.prepared, texts)))[0]

    def summaries(self, texts: Sequence[str]) -> np.ndarray:
        """Those of `encode`, without the work of finding the words."""
        tokenizer, network = self.networks[ENCODER]
        encodings, states = tokenizer.read(list(map(self.prepared, texts)), network)
        self._warn_if_cut(encodings)
        return np.stack([each.mean(axis=0) for each in states])

    def _warn_if_cut(self, encodings: Sequence[Any]) -> None:
        tokenizer, _ = self.networks[ENCODER]
        if not (self._has_warned or tokenizer.whole_texts) and any(
            e.overflowing for e in encodings
        ):
            self._has_warned = True
            limit = tokenizer.max_subwords
            logger.warning("Some texts are long; only their first %d subwords count.", limit)

    def _read(self, texts: list[str]) -> tuple[Encoding, list[Words]]:
        """A word's state is the sum of its subwords' states, and the summary is their mean."""
        tokenizer, network = self.networks[ENCODER]
        encodings, states = tokenizer.read(texts, network)
        as_words = partial(Words.of, split_unspaced=self.description.split_unspaced)
        words = list(map(as_words, texts, encodings))
        self._warn_if_cut(encodings)
        keys = [spelling_keys(text, own.words) for text, own in zip(texts, words, strict=True)]
        by_token = {
            "vectors": np.concatenate(list(map(Words.summed, words, states))),
            "spelling": np.array([row for own in keys for row in own.words]),
        }
        lengths = [len(each.words) for each in words]
        if "signs1" in self._inputs:
            by_token["signs"] = np.array([row for own in keys for row in own.signs])
        by_text = {
            "summary": np.stack([each.mean(axis=0) for each in states]),
            "text_keys": np.array([own.text for own in keys]),
        }
        return Encoding(np.array(lengths), by_token, by_text), words

    def compare(self, texts: EncodedTexts, pairs: np.ndarray, reread_from: float) -> np.ndarray:
        if not reread_from:
            return self._outputs(texts, pairs, self._judged(texts, pairs), ["score"])["score"]
        alike = cosines(*texts.summaries[pairs.T])
        scores = self._outputs(texts, pairs, self._triage.unread(alike), ["score"])["score"]
        if len(wanted := np.flatnonzero((scores >= reread_from) & self._triage.are_close(alike))):
            scores[wanted] = self.compare(texts, pairs[wanted], 0)
        return scores

    def outputs(
        self, pairs: Sequence[Pair], keys: Sequence[str], judged: Optional[Arrays] = None
    ) -> Arrays:
        """`judged` may hold each judge's log-odds, if they are known."""
        texts, indices, _ = self._encoded(pairs)
        known = {each.name for each in self._head.get_outputs()}
        judged = self._judged(texts, indices, judged)
        return self._outputs(texts, indices, judged, [key for key in keys if key in known])

    def align(self, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
        texts, indices, words = self._encoded(pairs)
        judged = self._judged(texts, indices)
        keys, predictions = [each.name for each in self._head.get_outputs()], {}
        for batch, outputs in self._batches(texts, indices, judged, keys):
            for row, index in enumerate(batch.tolist()):
                one, other = (words[side] for side in indices[index])
                own = {key: values[row] for key, values in outputs.items()}
                predictions[index] = {
                    "score": float(own["score"]),
                    "truncated": one.truncated or other.truncated,
                    "tokens1": one.words,
                    "tokens2": other.words,
                    **alignment_fields(own, one.words, other.words, self.description.terms),
                }
        return [predictions[index] for index in range(len(pairs))]

    def _encoded(self, pairs: Sequence[Pair]) -> tuple[EncodedTexts, np.ndarray, list[Words]]:
        numbers: dict[str, int] = {}
        both = (text for pair in pairs for text in (pair.text1, pair.text2))
        indices = np.array([numbers.setdefault(text, len(numbers)) for text in both])
        encoding, words = self._read(list(map(self.prepared, numbers)))
        texts = EncodedTexts(list(numbers), [(np.arange(len(numbers)), encoding)], np.float32)
        return texts, indices.reshape(-1, 2), words

    def _judged(
        self, texts: EncodedTexts, pairs: np.ndarray, known: Optional[Arrays] = None
    ) -> Arrays:
        prepared = cache(lambda number: self.prepared(texts.texts[number]))

        def read(judge: str, places: list[int]) -> np.ndarray:
            if known:
                return known[judge][places]
            chosen = [(prepared(one), prepared(other)) for one, other in pairs[places].tolist()]
            return self._judges[judge](*self.networks[judge], chosen)

        as_read = ((prepared(one), prepared(other)) for one, other in pairs.tolist())
        return self._triage.judgements(as_read, cosines(*texts.summaries[pairs.T]), read)

    def _batches(
        self, texts: EncodedTexts, pairs: np.ndarray, judged: Arrays, keys: Sequence[str]
    ) -> list[tuple[np.ndarray, Arrays]]:
        def run(batch: np.ndarray) -> tuple[np.ndarray, Arrays]:
            inputs = {f"judge_{name}": odds[batch] for name, odds in judged.items()}
            for side, indices in enumerate(pairs[batch].T, 1):
                inputs |= {f"{name}{side}": rows for name, rows in texts.padded(indices).items()}
            outputs = self._head.run(keys, {name: inputs[name] for name in self._inputs})
            return batch, dict(zip(keys, outputs, strict=True))

        return in_threads(run, texts.pair_batches(pairs))

    def _outputs(
        self, texts: EncodedTexts, pairs: np.ndarray, judged: Arrays, keys: Sequence[str]
    ) -> Arrays:
        return in_order(self._batches(texts, pairs, judged, keys)) if keys else {}


def in_order(batches: Sequence[tuple[np.ndarray, Mapping[str, np.ndarray]]]) -> Arrays:
    """Batches of rows, each with the rows' indices, as whole arrays. Narrow rows are padded."""
    size, arrays = sum(len(indices) for indices, _ in batches), {}
    for key, first in batches[0][1].items() if batches else ():
        widths = np.max([outputs[key].shape for _, outputs in batches], axis=0)[1:]
        arrays[key] = np.zeros((size, *widths), first.dtype)
        for indices, outputs in batches:
            cells: Any = (indices, *map(slice, outputs[key].shape[1:]))
            arrays[key][cells] = outputs[key]
    return arrays


@contextmanager
def _whole(path: Any) -> Iterator[None]:
    try:
        yield
    except (InputError, ImportError):
        raise
    except Exception as error:  # ONNX Runtime and tokenizers raise plain exceptions.
        cause = " ".join(str(error).split())[:120]
        raise InputError(DAMAGED.format(cause), path) from error
