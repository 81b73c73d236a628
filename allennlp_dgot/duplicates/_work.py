"""Running the model over a long list: in chunks, on any workers, and kept on disk for a restart."""

import hashlib
import logging
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, Optional, Union

import numpy as np
from more_itertools import chunked, constrained_batches
from platformdirs import user_cache_path

from allennlp_dgot._cache import cached_outputs, through_cache
from allennlp_dgot._files import PathLike, check_writable, delete_when_done
from allennlp_dgot._parallel import Workers, open_workers
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import READY_MODELS, Scorer, list_traits, load, progress
from allennlp_dgot.inference.runtime import unit

logger = logging.getLogger(__name__)

_TEXTS_AT_A_TIME, _PAIRS_AT_A_TIME, _CHARACTERS_AT_A_TIME = 2048, 1024, 300_000
_CHARACTERS_FOR_A_BAR = 10_000
# On 100,000 of Quora's questions, the whole run takes this many times as long as encoding them all
# would at the pace of the first ones.
_WHOLE_OVER_ENCODING, _MINUTES_WORTH_SAYING = 4, 2
_FEWEST_TO_KEEP = 20_000

LazyScorer = Union[Scorer, Callable[[], Scorer]]


class Work:
    """`scorer` may be a function that loads one, for a job that may need none."""

    def __init__(
        self, scorer: LazyScorer, workers: Optional[Workers] = None, cache: Optional[Path] = None
    ) -> None:
        self._scorer, self.workers, self._cache = scorer, workers or Workers(), cache
        self._known: Optional[dict[tuple[str, str], float]] = None
        self._chosen_encoder: Optional[str] = None

    def remember_scores(self) -> None:
        """From now on read no pair twice. That pays where a job is finished several times."""
        self._known = {}

    @cached_property
    def scorer(self) -> Scorer:
        return self._scorer if isinstance(self._scorer, Scorer) else self._scorer()

    def encode_with(self, name: Optional[str]) -> None:
        """Let this ready model make the vectors, as an index requires. None is the usual one."""
        self._chosen_encoder = name

    @cached_property
    def encoder(self) -> Scorer:
        """The model whose vectors find the candidates."""
        name = self._chosen_encoder or encoder_name(self.scorer)
        if name is None:
            return self.scorer
        if not self.scorer.is_separable and self.scorer.name not in READY_MODELS:
            cause = "%s reads both texts together, so its candidates are found with %s."
            logger.warning(cause, self.scorer.name, name)
        return load(name)

    @cached_property
    def checker(self) -> Scorer:
        """The model that reads pairs of sentences."""
        return load("fast") if list_traits(self.scorer).is_static else self.scorer

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Of unit length."""
        if not self.workers.is_here:
            self.encoder.warn_of_languages(texts)
        chunks = constrained_batches(texts, _CHARACTERS_AT_A_TIME, _TEXTS_AT_A_TIME, strict=False)
        vectors, done = np.empty((len(texts), 0), np.float32), 0
        is_slow = sum(map(len, texts)) > _CHARACTERS_FOR_A_BAR
        bar, start = ("Encoding", "texts", len(texts)) if is_slow else None, time.monotonic()
        for part in self._map_chunks(_vectors, self.encoder, chunks, bar):
            if not done and self.workers.is_here and not list_traits(self.encoder).is_static:
                _log_time_estimate(time.monotonic() - start, texts, len(part))
            vectors = vectors if done else np.empty((len(texts), part.shape[1]), np.float32)
            vectors[done : done + len(part)] = part
            done += len(part)
        return vectors

    def scores(
        self, texts: Sequence[str], pairs: np.ndarray, scorer: Optional[Scorer] = None
    ) -> np.ndarray:
        """Those of `scorer`, or else of the job's own model, for pairs of numbers in `texts`."""
        asked = [(texts[one], texts[other]) for one, other in pairs.tolist()]
        known = {} if self._known is None else self._known
        missing = [pair for pair in asked if pair not in known]
        chunks = constrained_batches(
            missing, _CHARACTERS_AT_A_TIME, _PAIRS_AT_A_TIME, _characters, strict=False
        )
        is_slow = sum(map(_characters, missing)) > _CHARACTERS_FOR_A_BAR
        bar = ("Rereading", "pairs", len(missing)) if is_slow else None
        parts = self._map_chunks(_scores, scorer or self.scorer, chunks, bar)
        known.update(zip(missing, chain.from_iterable(parts), strict=True))
        return np.array([known[pair] for pair in asked], float)

    def encoded_scores(
        self, texts: Sequence[str], pairs: np.ndarray, reread_from: float
    ) -> np.ndarray:
        """Score pairs from their texts' encodings. This pays off when each text is in many pairs.

        Each worker gets one share of the pairs, and encodes the texts of that share once.
        """

        def task(some: np.ndarray) -> tuple:
            used, ends = np.unique(some, return_inverse=True)
            own = [texts[number] for number in used.tolist()]
            return self.scorer, own, ends.reshape(-1, 2), self.workers.is_here, reread_from

        shares = [some for some in np.array_split(pairs, self.workers.slots) if len(some)]
        return np.concatenate([np.empty(0), *self.workers.map(_compared, map(task, shares))])

    def _map_chunks(
        self, task: Callable, scorer: Scorer, chunks: Any, bar: Optional[tuple[str, str, int]]
    ) -> Iterator[np.ndarray]:
        def compute(some: Sequence[Any]) -> list[np.ndarray]:
            return list(self.workers.map(partial(task, scorer), some))

        name = f"{task.__name__} {scorer.fingerprint}"
        with progress(*bar) if bar else nullcontext() as count:
            for some in chunked(chunks, 1 if self.workers.is_here else 8 * self.workers.slots):
                for part in self._cached(name, some, compute) if self._cache else compute(some):
                    yield part
                    if count is not None:
                        count.update(len(part))

    def _cached(self, *arguments: Any) -> Sequence[np.ndarray]:
        assert self._cache is not None
        try:
            with cached_outputs(self._cache):
                return through_cache(*arguments)
        except sqlite3.DatabaseError as error:
            raise InputError(f"{error}; delete it, or choose another --work", self._cache) from None


def encoder_name(scorer: Scorer) -> Optional[str]:
    """The ready model that encodes for a model that cannot. None for one that can."""
    # On a GPU a ready model may be unable to encode, though its own folder can.
    return None if scorer.is_separable else READY_MODELS.get(scorer.name, READY_MODELS["fast"])


def _log_time_estimate(seconds: float, texts: Sequence[str], done: int) -> None:
    """From the time of the first texts, say how long a long list will take."""
    characters = sum(map(len, texts)) / sum(map(len, texts[:done]))
    if (minutes := _WHOLE_OVER_ENCODING * seconds * characters / 60) >= _MINUTES_WORTH_SAYING:
        logger.info(
            "This may take about %.0f minutes. --model tiny is several times as quick and finds "
            "light rewordings; --level near and --level exact are quicker still, and find copies.",
            minutes,
        )


def _characters(pair: tuple[str, str]) -> int:
    return len(pair[0]) + len(pair[1])


def _vectors(scorer: Scorer, texts: Sequence[str]) -> np.ndarray:
    return unit(scorer.summaries(texts)).astype(np.float16)


def _scores(scorer: Scorer, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    return np.array(scorer.score(pairs))


def _compared(task: tuple) -> np.ndarray:
    scorer, texts, pairs, show_progress, reread_from = task
    encoded = scorer.encode(texts, show_progress)
    return scorer.score_encoded(encoded, pairs, show_progress, reread_from)


@contextmanager
def working(
    scorer: LazyScorer, texts: Sequence[str], scheduler: Optional[str], folder: Optional[PathLike]
) -> Iterator[Work]:
    """Without a `folder`, a long list has a file in the user's cache until the block succeeds."""
    cache = None
    if folder is not None:
        check_writable(folder)
        cache = Path(folder, "encodings.sqlite")
    elif len(texts) >= _FEWEST_TO_KEEP:
        cache = _file_for(texts)
    if cache and cache.exists():
        logger.info("Going on from the encodings in %s.", cache)
    with open_workers(scheduler) as workers:
        yield (work := Work(scorer, workers, cache))
    if cache and folder is None:
        work._cache = None
        delete_when_done(cache)


def _file_for(texts: Sequence[str]) -> Optional[Path]:
    digest = hashlib.sha256(repr((len(texts), texts[::100])).encode()).hexdigest()[:16]
    folder = user_cache_path("allennlp_dgot", appauthor=False) / "lists"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        check_writable(folder)
    except (OSError, InputError):
        logger.warning("%s cannot be written; give --work DIR to be able to resume.", folder)
        return None
    return folder / f"{digest}.sqlite"
