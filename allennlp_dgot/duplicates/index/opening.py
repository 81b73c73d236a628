"""The index that `dedupe` is given as a folder."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Optional

from allennlp_dgot._files import PathLike, check_writable
from allennlp_dgot.duplicates._options import Options
from allennlp_dgot.duplicates._schema import Schema
from allennlp_dgot.duplicates.index.index import Index
from allennlp_dgot.duplicates.index.store import Store, holds_index, locked
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer


def index_settings(folder: PathLike) -> Optional[dict[str, Any]]:
    """None if the folder holds no index yet."""
    check_writable(folder)
    return Store(Path(folder).resolve()).settings if holds_index(Path(folder)) else None


def schema_for_index(
    settings: dict[str, Any], given: Optional[Schema], folder: PathLike
) -> Optional[Schema]:
    """An index keeps its columns and their kinds. A later file may have other headers for them."""
    stored = Schema.from_stored(settings.get("columns"))
    if given is None or (stored is None and given.is_plain):
        return given or stored
    kinds = [column.kind for column in stored.columns] if stored else []
    pairs = list(zip(given.columns, kinds, strict=False))
    if len(given.columns) != len(kinds) or any(own.kind not in (None, kind) for own, kind in pairs):
        cause = f"the index compares {stored or 'one column of texts'}; use another folder"
        raise InputError(cause, folder)
    return Schema(tuple(replace(own, kind=kind) for own, kind in pairs))


def opened_index(folder: PathLike, scorer: Scorer, options: Options, level: Optional[str]) -> Index:
    """The folder's index, which is made if there is none."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    with locked(Path(folder)):
        if holds_index(Path(folder)):
            index = Index.load(folder, scorer)
        else:
            index = Index._empty(scorer, options)
            index.save(folder)
    for flag, given in {"level": level, "scores": options.scores}.items():
        if given not in (None, stored := index._store.settings[flag]):
            raise InputError(f"the index has --{flag} {stored}; use another folder", folder)
    return index
