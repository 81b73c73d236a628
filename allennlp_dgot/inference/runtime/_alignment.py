"""From a transport plan to the fields of a prediction."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np


def alignment_fields(
    outputs: Mapping[str, np.ndarray], words1: list[str], words2: list[str], terms: Sequence[str]
) -> dict[str, Any]:
    """`outputs` are a transport head's for one pair, and may be padded.

    The alignment holds the plan's largest entry for each word of either text, heaviest first.
    A head without a plan has none of these fields.
    """
    if "plan" not in outputs:
        return {}
    plan = outputs["plan"][: len(words1), : len(words2)]
    links = set(enumerate(plan.argmax(axis=1).tolist()))
    links |= {(row, column) for column, row in enumerate(plan.argmax(axis=0).tolist())}
    fields = {
        "distance": float(outputs["distance"]),
        "weights1": outputs["weights1"][: len(words1)].tolist(),
        "weights2": outputs["weights2"][: len(words2)].tolist(),
        "alignment": [
            {
                "index1": row,
                "index2": column,
                "word1": words1[row],
                "word2": words2[column],
                "mass": float(plan[row, column]),
                "cost": float(outputs["cost"][row, column]),
            }
            for row, column in sorted(links, key=lambda link: (-plan[link], link))
        ],
    }
    if terms:
        fields["terms"] = dict(zip(terms, outputs["terms"].tolist(), strict=True))
    if "strict_score" in outputs:
        fields["strict_score"] = float(outputs["strict_score"])
    return fields
