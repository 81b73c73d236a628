"""Texts and their groups, kept for searching and for checking new texts against them."""

import copy
import logging
import os
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, Optional

import numpy as np

from allennlp_dgot._files import PathLike, check_writable
from allennlp_dgot.corpora import Text
from allennlp_dgot.duplicates._corrections import Corrections
from allennlp_dgot.duplicates._groups import Graph
from allennlp_dgot.duplicates._list import TextList, Texts
from allennlp_dgot.duplicates._method import Method
from allennlp_dgot.duplicates._neighbours import (
    distinct_pairs,
    exact_nearest,
    near_pairs,
    nearest_pairs,
)
from allennlp_dgot.duplicates._result import checked_score
from allennlp_dgot.duplicates._spelling import Spellings
from allennlp_dgot.duplicates._store import Mirror, Row, Store, holds_index
from allennlp_dgot.duplicates._work import Work
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import READY_MODELS, ModelLike, Scorer, is_model_folder, load

logger = logging.getLogger(__name__)

_SEARCH_CANDIDATES, _SEARCH_REREADS = 20, 3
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


@dataclass(frozen=True)
class Addition:
    """What became of a list. In `graph` its texts come first, and then some that were there."""

    entries: list[Entry]
    graph: Graph
    min_score: float
    earlier: list[Optional[Row]]
    """For each text of the graph, a row that held it before, and is none of the list's."""
    groups: dict[int, tuple[int, str]]
    """The size and the oldest id of each group of the entries."""


class Index:
    """Texts in groups whose numbers stay. Threads and processes may share one.

    >>> index = Index.build({"a": "How do I pay?", "b": "Where is the station?"})
    >>> [[best]] = index.search(["How can I pay?"], k=1)
    >>> best.id, best.group
    ('a', 1)
    """

    def __init__(self, scorer: Scorer, store: Store) -> None:
        self.scorer, self._store = scorer, store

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
        checked_score(min_score)
        index = cls._empty(load(model), Method(level), min_score)
        index._add(TextList(texts, allow_empty=True))
        return index

    @classmethod
    def _empty(cls, scorer: Scorer, method: Method, min_score: Optional[float]) -> "Index":
        source = scorer.origin[0] if scorer.origin else scorer.name
        settings = {
            "model": READY_MODELS.get(source, source),
            "fingerprint": scorer.fingerprint,
            "level": method.level,
            "scores": "model" if method.uses_model_scores(scorer) else "list",
            "min_score": min_score,
            "is_chosen": min_score is not None,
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
        asked, work = TextList(texts, allow_empty=True), Work(self.scorer)
        vectors = work.vectors(asked.texts)
        found = [self._search(work, *each, k) for each in zip(asked.texts, vectors, strict=True)]
        return [list(found[number]) if number >= 0 else [] for number in asked.of_row.tolist()]

    def _search(self, work: Work, text: str, vector: np.ndarray, k: int) -> list[Match]:
        """The text and its nearest are scored as a short list, under the index's frequencies."""
        with self._store.reading() as mirror:
            if not mirror.by_id:
                return []
            among, own = mirror.vectors[: len(mirror.texts)], mirror.places.get(text)
            near = exact_nearest(vector[None], among, max(k, _SEARCH_CANDIDATES) + 1)[1][0]
            near = [place for place in near.tolist() if place != own and mirror.rows[place]]
            rows = [() if own is None else mirror.rows[own], *(mirror.rows[at] for at in near)]
            texts, vectors = [text, *(mirror.texts[at] for at in near)], among[near]
        pairs = np.array([(0, number) for number in range(1, len(texts))], int).reshape(-1, 2)
        method = Method(scores=self._store.settings["scores"])
        graph, _ = method.graph(
            work, texts, np.vstack([vector, vectors]), pairs, mirror.frequencies, _SEARCH_REREADS
        )
        scores = [1.0, *graph.scores.tolist()]
        order = sorted(range(len(texts)), key=lambda number: -scores[number])
        return [Match(r.id, r.text, scores[at], r.group) for at in order for r in rows[at][:k]][:k]

    def add(self, texts: Texts) -> list[Entry]:
        """Each text joins the group of its duplicates, or a new one. Old groups never merge.

        A list gets unused numbers as ids. An id that is there with the same text changes nothing.
        """
        new = TextList(texts, allow_empty=True)
        is_plain = new.frame is None and not isinstance(texts, (Mapping, str, os.PathLike))
        ids = "fresh" if is_plain else "strict" if isinstance(texts, Mapping) else "own"
        return self._add(new, ids=ids).entries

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
        work: Optional[Work] = None,
        method: Optional[Method] = None,
        corrections: Optional[Corrections] = None,
        min_score: Optional[float] = None,
        ids: str = "own",
    ) -> Addition:
        work, corrections = work or Work(self.scorer), corrections or Corrections()
        if not new.texts:
            return Addition([], Graph(0, np.empty((0, 2), int), np.empty(0)), 0, [], {})
        vectors = work.vectors(new.texts)
        with self._store.writing() as mirror:
            settings, names = self._store.settings, _names(new.good, mirror, ids)
            method = replace(method or Method(), level=settings["level"], scores=settings["scores"])
            texts, graph, least = _compared(method, work, new, vectors, mirror, corrections)
            # A few new texts say less about the cut-off than the many before them did.
            is_settled = settings["is_chosen"] or len(new.texts) < mirror.frequencies.texts
            kept = settings["min_score"] if is_settled else least
            used = (
                min_score if min_score is not None else least if method.level == "topic" else kept
            )
            used = kept if settings["is_chosen"] and min_score is None else used
            held = [mirror.rows[mirror.places[t]] if t in mirror.places else () for t in texts]
            old = np.array([rows[0].group if rows else 0 for rows in held])
            numbers = {text: number for number, text in enumerate(texts)}
            corrections.warn_of_strangers(numbers)
            labels = corrections.groups(graph, used, numbers, old)
            group_of = dict(zip(labels[old > 0].tolist(), old[old > 0].tolist(), strict=True))
            last, entries, stored = settings["groups"], [], []
            good_numbers = new.of_row[new.of_row >= 0].tolist()
            for row, name, number in zip(new.good, names, good_numbers, strict=True):
                if labels[number] not in group_of:
                    last = group_of[labels[number]] = last + 1
                entries.append(Entry(id=name, group=group_of[labels[number]]))
                if name not in mirror.by_id:
                    stored.append((name, _storable(row.text), entries[-1].group, vectors[number]))
            self._store.insert(stored, groups=last, min_score=kept)
            ours = set(names)
            earlier = [next((row for row in rows if row.id not in ours), None) for rows in held]
            members = {entry.group: mirror.members[entry.group] for entry in entries}
            groups = {group: (len(each), next(iter(each))) for group, each in members.items()}
        return Addition(entries, graph, used, earlier, groups)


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


def _compared(
    method: Method,
    work: Work,
    new: TextList,
    vectors: np.ndarray,
    mirror: Mirror,
    corrections: Corrections,
) -> tuple[list[str], Graph, float]:
    """The new texts and the old ones near them, with their graph and its cut-off."""
    if not mirror.by_id:
        return new.texts, *method.graph(work, new.texts, vectors)
    size, among = len(new.texts), mirror.vectors[: len(mirror.texts)]
    near = nearest_pairs(vectors, among, method.count(size))
    named = {text for answer in corrections.answers for text in (answer.text1, answer.text2)}
    places = {*near[:, 1].tolist(), *(mirror.places[text] for text in named & mirror.places.keys())}
    if method.level == "topic":
        places.update(range(0, len(among), -(-len(among) // _OLD_TEXTS_FOR_TOPICS)))
    alive = [place for place in sorted(places) if mirror.rows[place]]
    others = [place for place in alive if mirror.texts[place] not in new.numbers]
    texts = new.texts + [mirror.texts[place] for place in others]
    numbers = new.numbers | {text: number for number, text in enumerate(texts[size:], size)}
    near = near[np.isin(near[:, 1], alive)]
    near[:, 1] = [numbers[mirror.texts[place]] for place in near[:, 1].tolist()]
    pairs = distinct_pairs(len(texts), near, near_pairs(vectors, method.count(size)))
    frequencies = copy.deepcopy(mirror.frequencies)
    frequencies.update(Spellings(new.texts))
    vectors = np.vstack([vectors, among[others]])
    return texts, *method.graph(work, texts, vectors, pairs, frequencies)
