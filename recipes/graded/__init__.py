"""What the models learn from near pairs that are graded from 0 (another matter) to 3 (the same)."""

from recipes.graded._doubt import fitted_doubt
from recipes.graded._fitting import fit_strict_link, graded_weighing_pairs
from recipes.graded._lessons import GRADED_OUTPUTS, graded_lessons

__all__ = [
    "GRADED_OUTPUTS",
    "fit_strict_link",
    "fitted_doubt",
    "graded_lessons",
    "graded_weighing_pairs",
]
