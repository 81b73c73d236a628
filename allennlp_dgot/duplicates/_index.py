"""Texts and their groups, kept for searching and for checking new texts against them."""

import logging
import os
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any, Optional

import numpy as np

from allennlp_dgot._files import PathLike, check_writable
from allennlp_dgot.duplicates._addition import Addition, Placing
from allennlp_dgot.duplicates._corrections import Corrections
from allennlp_dgot.duplicates._list import TextList, Texts
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._pipeline import Comparison, Job, Old, compare
from allennlp_dgot.duplicates._scoring import Earlier
from allennlp_dgot.duplicates._store import Mirror, Store, holds_index
from allennlp_dgot.duplicates._work import Work, encoder_name
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import READY_MODELS, ModelLike, Scorer, is_model_folder, load
from allennlp_dgot.inputs import Text

logger = logging.getLogger(__name__)

_SEARCH_CANDIDATES = 20
_OLD_TEXTS_FOR_TOPICS = 3000


@dataclass(frozen=True)
class Match:
    """A text that `Index.search` found."""

    id: str
    text: str
    score: float
    group: int


class Entry(dict[str, Any]):
    """The `id` and `group` of a text that `Index.add` stored, as keys and as attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Index:
    """Texts in groups whose numbers stay. Threads and processes may share one.

    >>> index = Index.build({"a": "How do I pay?", "b": "Where is the station?"})
    >>> [[best]] = index.search(["How can I pay?"], k=1)
    >>> best.id, best.group
    ('a', 1)
    """

    def __init__(self, scorer: Scorer, store: Store) -> None:
        self.scorer, self._store = scorer, store
        self._work = Work(scorer)

    @classmethod
    def build(
        cls,
        texts: Texts,
        model: ModelLike = None,
        *,
        level: str = "same",
        min_score: Optional[float] = None,
    ) -> "Index":
        """In memory, with the groups that `dedupe` gives. `texts` may be empty."""
        options = Options(level, min_score=min_score)
        index = cls._empty(load(model), options)
        if (new := TextList(texts, allow_empty=True)).texts:
            index._add(new)
        return index

    @classmethod
    def _empty(cls, scorer: Scorer, options: Options) -> "Index":
        source = scorer.origin[0] if scorer.origin else scorer.name
        settings = {
            "model": READY_MODELS.get(source, source),
            "fingerprint": scorer.fingerprint,
            "encoder": encoder_name(scorer) or READY_MODELS.get(source, source),
            "level": options.level,
            "scores": "model" if options.uses_model_scores(scorer) else "list",
            "min_score": options.min_score,
            "is_chosen": options.min_score is not None,
            "groups": 0,
            "token": uuid.uuid4().hex,
        }
        return cls(scorer, Store(None, settings))

    @classmethod
    def load(cls, folder: PathLike, model: ModelLike = None) -> "Index":
        """With the model that built it. An archive is code, and so must be given as `model`."""
        if not holds_index(Path(folder)):
            raise InputError("there is no index here; `dgot dedupe --index` makes one", folder)
        store = Store(Path(folder).resolve())
        name = store.settings["model"]
        if model is None and name not in READY_MODELS and not is_model_folder(name):
            raise InputError(f"the index was built with {name}; give that with --model", folder)
        scorer = load(model or name)
        if store.settings["fingerprint"] not in scorer.backend.fingerprints:
            cause = f"the index was built with another model ({name}); use that, or build anew"
            raise InputError(cause, folder)
        return cls(scorer, store)

    def save(self, folder: PathLike) -> None:
        """Replace any index in `folder`. From then on, changes are on disk when they return."""
        if Path(folder).resolve() != self._store.folder:
            check_writable(folder)
            Path(folder).mkdir(parents=True, exist_ok=True)
            self._store.move_to(Path(folder).resolve())

    def __reduce__(self) -> tuple[Any, ...]:
        if self._store.folder:
            return type(self).load, (self._store.folder, self.scorer)
        return _restored, (self.scorer, self._store.settings, self._store.dump())

    def __len__(self) -> int:
        with self._store.reading() as mirror:
            return len(mirror.by_id)

    def search(self, texts: Sequence[str], k: int = 10) -> list[list[Match]]:
        """For each text its `k` best matches, best first, whatever their scores."""
        if isinstance(texts, (str, os.PathLike)) or not isinstance(k, int) or k < 1:
            raise InputError('give a list of texts and a k from 1, as in search(["text"], 5)')
        asked = TextList(texts, allow_empty=True)
        found = [self._search(text, k) for text in asked.texts]
        return [list(found[number]) if number >= 0 else [] for number in asked.of_row.tolist()]

    def _search(self, text: str, k: int) -> list[Match]:
        """Each text is a job of its own, so that its scores do not depend on the other queries."""

        def hits(compared: Comparison) -> np.ndarray:
            graph = compared.graph
            return graph.best_first(np.flatnonzero(graph.scores >= compared.threshold))[:k]

        with self._store.reading() as mirror:
            if not mirror.by_id:
                return []
            scores = self._store.settings["scores"]
            options = Options(scores=scores, candidates=max(k, _SEARCH_CANDIDATES) + 1)
            job = Job([text], _as_old(mirror), is_within=False)
            compared, _ = compare(self._work, options, job, hits)
            # A placeholder is in no pair, but it is still listed if nothing better is there.
            of_old = np.zeros(len(compared.old))
            of_old[compared.graph.pairs[:, 1] - 1] = compared.graph.scores
            matches = (
                Match(row.id, row.text, float(of_old[number]), row.group)
                for number in np.argsort(-of_old, kind="stable")
                for row in mirror.rows[compared.old[number]]
            )
            return list(islice(matches, k))

    def add(self, texts: Texts) -> list[Entry]:
        """Each text joins the group of its duplicates, or a new one. Old groups never merge.

        A list gets unused numbers as ids. An id that is there with the same text changes nothing.
        """
        new = TextList(texts, allow_empty=True)
        is_plain = new.frame is None and not isinstance(texts, (Mapping, str, os.PathLike))
        ids = "fresh" if is_plain else "strict" if isinstance(texts, Mapping) else "own"
        if not new.texts:
            return []
        return [Entry(id=row.id, group=row.group) for row in self._add(new, ids=ids).rows]

    def remove(self, ids: Iterable[Any]) -> int:
        """How many of the ids were there. The numbers of their groups are not used again."""
        if isinstance(ids, str) or not isinstance(ids, Iterable):
            raise InputError('give a list of ids, as in remove(["7"])')
        with self._store.writing() as mirror:
            rows = [mirror.by_id[each] for each in set(map(str, ids)) if each in mirror.by_id]
            self._store.delete(rows)
        return len(rows)

    def _add(
        self,
        new: TextList,
        options: Optional[Options] = None,
        work: Optional[Work] = None,
        corrections: Optional[Corrections] = None,
        ids: str = "own",
    ) -> Addition:
        corrections = corrections or Corrections()
        with self._store.writing() as mirror:
            settings, names = self._store.settings, _names(new.good, mirror, ids)
            options = _as_built(options or Options(), settings)
            placing = partial(Placing, new, mirror, corrections, options)
            job = Job(new.texts, _old_for_adding(mirror, new, corrections, options))
            compared, vectors = compare(
                work or self._work, options, job, lambda so_far: placing(so_far).links()
            )
            placed = placing(compared)
            placed.warn_of_unused_answers()
            groups = placed.groups_of_rows(names, settings["groups"])
            numbers = new.of_row[new.of_row >= 0].tolist()
            stored = [
                (name, _storable(row.text), group, vectors[number])
                for name, row, group, number in zip(names, new.good, groups, numbers, strict=True)
                if name not in mirror.by_id
            ]
            # Where the user chose none, the threshold is stored only for earlier releases to read.
            threshold = settings["min_score"] if settings["is_chosen"] else compared.threshold
            self._store.insert(stored, groups=max(settings["groups"], *groups), min_score=threshold)
            return placed.addition(names)


def _as_built(options: Options, settings: Mapping[str, Any]) -> Options:
    """An index keeps its level, its kind of scores and the first `min_score` that it was given."""
    if options.min_score is None and settings["is_chosen"]:
        options = replace(options, min_score=settings["min_score"])
    return replace(options, level=settings["level"], scores=settings["scores"])


def _as_old(mirror: Mirror) -> Old:
    vectors = mirror.vectors[: len(mirror.texts)]
    return Old(mirror.texts, mirror.places, vectors, mirror.statistics, skipped=mirror.emptied)


def _old_for_adding(
    mirror: Mirror, new: TextList, corrections: Corrections, options: Options
) -> Old:
    """A text that the list has too stands in the graph once, among the new ones."""
    repeated = {mirror.places[text] for text in new.texts if text in mirror.places}
    named = {text for answer in corrections.answers for text in (answer.text1, answer.text2)}
    wanted = {mirror.places[text] for text in named if text in mirror.places}
    if options.level == "topic" and mirror.texts:
        size = len(mirror.texts)
        wanted.update(range(0, size, -(-size // _OLD_TEXTS_FOR_TOPICS)))
    earlier = Earlier(len(mirror.texts) - len(mirror.emptied), mirror.grouped)
    return replace(
        _as_old(mirror), earlier=earlier, skipped=repeated | mirror.emptied, wanted=wanted
    )


def _restored(scorer: Scorer, settings: dict[str, Any], rows: list[Any]) -> Index:
    store = Store(None, settings)
    store.insert(rows)
    return Index(scorer, store)


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _names(rows: Sequence[Text], mirror: Mirror, ids: str) -> list[str]:
    """An id that another text has gets #2, #3 and so on; line numbers recur in each week's file."""
    if ids == "fresh":
        unused = (name for name in map(str, count(mirror.last)) if name not in mirror.by_id)
        return [next(unused) for _ in rows]
    names, tried, renamed = dict[str, None](), dict[str, int](), 0
    for row in rows:
        own = name = _storable(row.id)
        while name in names or (name in mirror.by_id and mirror.by_id[name].text != row.text):
            if ids == "strict":
                raise InputError(f"the id {own!r} has another text; remove it first")
            tried[own] = tried.get(own, 1) + 1
            name = f"{own}#{tried[own]}"
        names[name], renamed = None, renamed + (name != own)
    if renamed:
        logger.warning("%d ids were taken in the index; those rows have # and a number.", renamed)
    return list(names)
