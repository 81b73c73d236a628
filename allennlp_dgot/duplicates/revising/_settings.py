"""What the page must know of a run of `dedupe` or `match` in order to repeat it."""

import os
from collections.abc import Mapping
from typing import Any, Union

from allennlp_dgot.duplicates._match import Matches
from allennlp_dgot.duplicates._result import Duplicates
from allennlp_dgot.duplicates._schema import BLOCK, KINDS
from allennlp_dgot.inference import READY_MODELS


def settings_of(options: Mapping[str, Any], found: Union[Duplicates, Matches]) -> dict[str, Any]:
    """`options` are the run's keywords, with the second table under `against`."""
    settings = dict(options)
    # An output calls its columns text and id, so only the second table is read as it was.
    columns = settings.pop("columns")
    settings["against_columns"] = settings.get("against_columns") or columns
    if settings.get("against") in (None, "-"):
        settings |= dict.fromkeys(("against", "against_columns", "encoding", "lines"))
    if (model := settings["model"]) and model not in READY_MODELS and os.path.exists(model):
        settings |= {"model": None, "model_path": model}
    if settings["corrections"] == "-":
        settings["corrections"] = None
    # An output holds standardised cells, from which the kinds might be seen otherwise.
    result = found._pairing if isinstance(found, Matches) else found._grouping
    if (schema := result.options.schema) is not None:
        on = (schema.columns[place] for place in schema.places_of(*KINDS))
        block = (schema.columns[place] for place in schema.places_of(BLOCK))
        settings["on"] = [f"{each.header}={each.second_header}:{each.kind}" for each in on]
        settings["block"] = [f"{each.header}={each.second_header}" for each in block]
    return settings
