"""What the page must know of a run of `dedupe` or `match` in order to repeat it."""

import os
from collections.abc import Mapping
from typing import Any, Union

from allennlp_dgot.duplicates._match import Matches
from allennlp_dgot.duplicates._result import Duplicates
from allennlp_dgot.duplicates._schema import BLOCK, KINDS, Column
from allennlp_dgot.inference import READY_MODELS

# They take 9 bytes each, and a record is read up to 10 MB.
_MOST_DIGESTS = 1_000_000


def settings_of(options: Mapping[str, Any], found: Union[Duplicates, Matches]) -> dict[str, Any]:
    """`options` are the run's keywords, with its `files`, and the second table under `against`."""
    settings = dict(options)
    if "-" in settings["files"]:
        settings["files"] = None
    if settings.get("against") in (None, "-"):
        settings |= dict.fromkeys(("against", "against_columns"))
    if (model := settings["model"]) and model not in READY_MODELS and os.path.exists(model):
        settings |= {"model": None, "model_path": model}
    if settings["corrections"] == "-":
        settings["corrections"] = None
    result = found._pairing if isinstance(found, Matches) else found._grouping
    settings["done"] = " ".join(result.corrections.digests[:_MOST_DIGESTS]) or None
    # An output holds standardised cells, from which the kinds might be seen otherwise.
    if (schema := result.options.schema) is not None:
        on = (schema.columns[place] for place in schema.places_of(*KINDS))
        block = (schema.columns[place] for place in schema.places_of(BLOCK))
        settings["on"] = [f"{_headers(each)}:{each.kind}" for each in on]
        settings["block"] = list(map(_headers, block))
    return settings


def _headers(column: Column) -> str:
    return "=".join(dict.fromkeys((column.header, column.second_header)))
