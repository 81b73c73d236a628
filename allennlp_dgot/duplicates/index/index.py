"""Texts and their groups, kept for searching and for checking new texts against them."""

import os
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Optional

from allennlp_dgot._files import PathLike, check_writable
from allennlp_dgot.duplicates._list import TextList, Texts, read_lists
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._schema import ColumnNames, Schema
from allennlp_dgot.duplicates._work import Work, encoder_name
from allennlp_dgot.duplicates.deleting.cells import ComparedColumns, written_row
from allennlp_dgot.duplicates.deleting.hits import first_hits
from allennlp_dgot.duplicates.deleting.judges import ACCEPTED, Judge, by_meaning
from allennlp_dgot.duplicates.editing.corrections import Corrections
from allennlp_dgot.duplicates.index.adding import add_rows
from allennlp_dgot.duplicates.index.addition import Addition
from allennlp_dgot.duplicates.index.metadata import (
    Metadata,
    Where,
    current_row,
    read_metadata,
)
from allennlp_dgot.duplicates.index.search import Search, as_old
from allennlp_dgot.duplicates.index.store import Mirror, Store, holds_index
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import (
    READY_MODELS,
    ModelLike,
    Scorer,
    is_model_folder,
    list_traits,
    load,
)
from allennlp_dgot.text import tidy

_SEARCH_CANDIDATES = 20


@dataclass(frozen=True)
class Match:
    """A text that `Index.search` found."""

    id: str
    text: str
    score: float
    group: int
    metadata: dict[str, Any] = field(default_factory=dict, compare=False)
    """The other columns that the text was added with."""


class Entry(dict[str, Any]):
    """The `id` and `group` of a text that `Index.add` stored, as keys and as attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Index:
    """Texts in groups whose numbers stay, for searching and for checking new texts.

    Make one with `build` or `load`. Threads and processes may share one.

    Examples:
        >>> index = Index.build({"a": "How do I pay?", "b": "Where is the station?"})
        >>> [[best]] = index.search(["How can I pay?"], k=1)
        >>> best.id, best.group
        ('a', 1)
    """

    def __init__(self, scorer: Scorer, store: Store) -> None:
        self.scorer, self._store = scorer, store
        self._work = Work(scorer)
        self._work.encode_with(_recorded_encoder(scorer, store))

    @classmethod
    def build(
        cls,
        texts: Texts,
        model: ModelLike = None,
        *,
        level: str = "same",
        min_score: Optional[float] = None,
        on: ColumnNames = None,
        block: ColumnNames = None,
        metadata: Optional[Iterable[Metadata]] = None,
    ) -> "Index":
        """Make an index in memory, with the groups that `dedupe` gives.

        Args:
            texts: Anything that `dedupe` takes. It may be empty.
            model: Anything that `load` takes. The default is `fast`.
            level: `same` or `topic`.
            min_score: The threshold, which the index keeps.
            on: The columns to compare. What is added and searched for later are then mappings too.
            block: Only rows that agree in these columns are compared.
            metadata: A mapping for each text, which is stored with it.

        Returns:
            The index. `save` puts it on disk.

        Raises:
            InputError: A text cannot be read.
        """
        [new], schema = read_lists([(texts, None)], Schema.parse(on, block), allow_empty=True)
        index = cls._empty(load(model), Options(level, min_score=min_score, schema=schema))
        if new.texts:
            index._add(new, metadata=metadata)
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
            "columns": options.schema and options.schema.stored,
            "groups": 0,
            "token": uuid.uuid4().hex,
        }
        return cls(scorer, Store(None, settings))

    @classmethod
    def load(cls, folder: PathLike, model: ModelLike = None) -> "Index":
        """Open an index that was saved.

        Args:
            folder: Its folder.
            model: Needed only if an archive or a name on the hub built it.

        Returns:
            The index, with the model that built it.

        Raises:
            InputError: The folder holds no index, or `model` is not the one that built it.
        """
        if not holds_index(Path(folder)):
            raise InputError("there is no index here; `dgot dedupe --index` makes one", folder)
        store = Store(Path(folder).resolve())
        name = store.settings["model"]
        if model is None and name not in READY_MODELS and not is_model_folder(name):
            raise InputError(f"the index was built with {name}; give that with --model", folder)
        scorer = load(version_for_index(model, name) or name)
        if store.settings["fingerprint"] not in scorer.backend.fingerprints:
            cause = f"the index was built with another model ({name}); use that, or build anew"
            raise InputError(cause, folder)
        return cls(scorer, store)

    def save(self, folder: PathLike, *, replace: bool = False) -> None:
        """Put the index on disk, for its owner only. Changes are then on disk when they return.

        Args:
            folder: Where it goes.
            replace: Overwrite an index that is there.

        Raises:
            InputError: The folder cannot be written, or holds another index.
        """
        if Path(folder).resolve() != self._store.folder:
            check_writable(folder)
            Path(folder).mkdir(parents=True, exist_ok=True)
            self._store.move_to(Path(folder).resolve(), replace)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._store.folder:
            return type(self).load, (self._store.folder, self.scorer)
        return _restored, (self.scorer, self._store.settings, self._store.dump())

    def __len__(self) -> int:
        with self._store.reading() as mirror:
            return len(mirror.by_id)

    @property
    def columns(self) -> list[str]:
        """The headers that the index compares. Empty for an index of plain texts."""
        return self._schema.headers() if self._schema else []

    @property
    def _schema(self) -> Optional[Schema]:
        return Schema.from_stored(self._store.settings.get("columns"))

    def _read(self, texts: Texts) -> TextList:
        [rows], _ = read_lists([(texts, None)], self._schema, allow_empty=True)
        return rows

    def search(
        self,
        texts: Sequence[Any],
        k: int = 10,
        *,
        where: Where = None,
        min_score: Optional[float] = None,
    ) -> list[list[Match]]:
        """Find the best matches of each text.

        Args:
            texts: The queries.
            k: How many matches each gets at most.
            where: Keep only the rows whose metadata has these values, or one of a list of values.
            min_score: Leave out the matches that score less. By default none is left out.

        Returns:
            For each query its matches, best first.

        Raises:
            InputError: `texts` is not a list of texts, or `k` is under 1.

        Examples:
            >>> apps = [{"app": "mail"}, {"app": "crm"}]
            >>> index = Index.build(["Reset password"] * 2, metadata=apps)
            >>> [[best]] = index.search(["Reset my password"], 1, where={"app": "crm"})
            >>> best.id, best.metadata
            ('1', {'app': 'crm'})
        """
        if not isinstance(k, int) or k < 1:
            raise InputError('give a list of texts and a k from 1, as in search(["text"], 5)')
        asked = self._queries(texts)
        found = self._searched(asked, k, where, min_score, needs_a_hit=min_score is not None)
        return [sorted(matches, key=lambda each: -each.score) for matches in found]

    def lookup(
        self, texts: Sequence[Any], *, where: Where = None, min_score: Optional[float] = None
    ) -> list[Optional[Match]]:
        """Find each text's best match that reaches the threshold, and is a copy or a rewording.

        That suits an FAQ or a cache of answers, where no answer is better than a wrong one. So a
        row with another name, number, code or symbol is no match, whatever its score.

        Args:
            texts: The queries.
            where: Keep only the rows whose metadata has these values, or one of a list of values.
            min_score: Replaces the index's threshold.

        Returns:
            For each query its match, or None.

        Raises:
            InputError: `texts` is not a list of texts.

        Examples:
            >>> answers = [{"answer": "In Settings."}]
            >>> faq = Index.build(["How do I enable roaming?"], metadata=answers)
            >>> hit, miss = faq.lookup(["How can I enable roaming?", "How do I disable roaming?"])
            >>> hit.metadata["answer"], miss
            ('In Settings.', None)
        """
        asked = self._queries(texts)
        found = self._searched(asked, _SEARCH_CANDIDATES, where, min_score, needs_a_hit=True)
        with self._store.reading() as mirror:
            outdated = set(self._store.settings.get("outdated", ()))
            current = [
                list(filter(None, (_as_it_stands(each, mirror, where, outdated) for each in own)))
                for own in found
            ]
        return self._first_hits(asked, current, min_score)

    def _first_hits(
        self, asked: TextList, found: list[list[Match]], min_score: Optional[float]
    ) -> list[Optional[Match]]:
        """For each query the best of its matches that the rule for deleting lets stand for it."""
        schema, places = self._schema, [place for place, own in enumerate(found) if own]
        candidates = [
            [written_row(each.id, each.text, each.metadata, schema) for each in found[place]]
            for place in places
        ]
        queries = list(zip(map(asked.written, places), candidates, strict=True))
        bar = ACCEPTED if min_score is None else min(min_score, ACCEPTED)
        judge = Judge(partial(by_meaning, bar=bar, loaded=self.scorer))
        chosen = first_hits(queries, ComparedColumns(schema), judge)
        hits = {at: found[at][n] for at, n in zip(places, chosen, strict=True) if n is not None}
        return list(map(hits.get, range(len(found))))

    def _queries(self, texts: Any) -> TextList:
        if isinstance(texts, (str, os.PathLike)):
            raise InputError('give a list of texts and a k from 1, as in search(["text"], 5)')
        return self._read(texts)

    def _searched(
        self, asked: TextList, k: int, where: Where, min_score: Optional[float], needs_a_hit: bool
    ) -> list[list[Match]]:
        settings = self._store.settings
        if min_score is None and settings["is_chosen"] and settings["level"] == "same":
            min_score = settings["min_score"]
        count = max(k, _SEARCH_CANDIDATES) + 1
        # A search has few candidates, so `fast` reads them even for a static model.
        rereads = count if list_traits(self.scorer).is_static else None
        options = Options("same", settings["scores"], count, rereads, min_score, self._schema)
        with self._store.reading() as mirror:
            search = Search(self._work, options, mirror, as_old(mirror, options, settings), where)
            found = [
                [
                    Match(row.id, row.text, score, row.group, read_metadata(row.metadata))
                    for row, score in search.best(text, k, needs_a_hit)
                ]
                for text in asked.texts
            ]
        return [list(found[number]) if number >= 0 else [] for number in asked.of_row.tolist()]

    def add(
        self, texts: Texts, metadata: Optional[Iterable[Metadata]] = None, *, replace: bool = False
    ) -> list[Entry]:
        """Add texts. Each joins the group of its duplicates, or a new one; old groups never merge.

        Args:
            texts: Anything that `dedupe` takes. A list gets unused numbers as ids. A row whose id
                is there with the same text is not added again, but its metadata is the new one.
            metadata: A mapping for each text, which is stored with a table's other columns. With
                neither, a known row keeps its own.
            replace: A text takes the place of another that has its id.

        Returns:
            The `id` and the `group` of each text.

        Raises:
            InputError: A mapping gives another text to an id that is there, without `replace`.

        Examples:
            >>> faq = Index.build({"pay": "How do I pay?"}, metadata=[{"answer": "By card."}])
            >>> _ = faq.add({"pay": "How do I pay my bill?"}, [{"answer": "Online."}], replace=True)
            >>> len(faq), faq.lookup(["How do I pay my bill?"])[0].metadata
            (1, {'answer': 'Online.'})
        """
        new = self._read(texts)
        is_plain = new.frame is None and not isinstance(texts, (Mapping, str, os.PathLike))
        has_ids = any("id" in row.all_cells for row in new.good)
        ids = "strict" if isinstance(texts, Mapping) else "own"
        if not new.texts:
            return []
        ids = "fresh" if is_plain and not has_ids else ids
        added = self._add(new, ids=ids, metadata=metadata, replace=replace)
        return [Entry(id=row.id, group=row.group) for row in added.rows]

    def remove(self, ids: Iterable[Any]) -> int:
        """Remove texts. The numbers of their groups are not used again.

        Args:
            ids: Their ids.

        Returns:
            How many of them were there.

        Raises:
            InputError: `ids` is not a list.
        """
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
        **how: Any,
    ) -> Addition:
        work = work or self._work
        work.encode_with(_recorded_encoder(self.scorer, self._store))
        corrections = corrections or Corrections()
        return add_rows(self._store, work, options or Options(), new, corrections, **how)


def _recorded_encoder(scorer: Scorer, store: Store) -> Optional[str]:
    """The ready model that made the index's vectors, or None if `scorer` makes the same ones."""
    model = store.settings["model"]
    # The first indexes name no encoder, and had this one for any model that cannot encode.
    implied = model if scorer.is_separable or model in READY_MODELS else "fast@2"
    recorded = store.settings.get("encoder", implied)
    if recorded == model and scorer.is_separable:
        return None
    if recorded not in READY_MODELS:
        cause = f"the index holds the vectors of {recorded}, which cannot be made here"
        raise InputError(f"{cause}; use that model as it was built, or build anew", store.folder)
    return recorded


def _as_it_stands(hit: Match, mirror: Mirror, where: Where, outdated: set[str]) -> Optional[Match]:
    """A hit, with the row that answers for its text now."""
    place = mirror.places.get(tidy(hit.text))
    row = None if place is None else current_row(mirror.rows[place], where, outdated)
    return row and Match(row.id, row.text, hit.score, row.group, read_metadata(row.metadata))


def version_for_index(model: ModelLike, stored: str) -> ModelLike:
    """`model`, but a name without a number, such as `fast`, means the version that is `stored`."""
    family = stored.partition("@")[0]
    if stored not in READY_MODELS or READY_MODELS[family] == stored:
        return model
    if not isinstance(model, Scorer):
        return stored if model == family else model
    is_calibrated = model.threshold != model.backend.threshold
    if model.origin and model.origin[0] == family and not is_calibrated:
        return load(stored, device=model.origin[1])
    return model


def _restored(scorer: Scorer, settings: dict[str, Any], rows: list[Any]) -> Index:
    store = Store(None, settings)
    store.insert(rows)
    return Index(scorer, store)
