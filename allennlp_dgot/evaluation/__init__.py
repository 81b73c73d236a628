"""Labels in, a report out."""

from allennlp_dgot.evaluation._evaluate import evaluate
from allennlp_dgot.evaluation._evaluation import (
    Evaluation,
    aligned,
    check_report_names,
    comparison_table,
)
from allennlp_dgot.evaluation._groups import GroupEvaluation, evaluate_groups
from allennlp_dgot.evaluation._labels import Labels, LabelsLike, read_labels

__all__ = [
    "Evaluation",
    "GroupEvaluation",
    "Labels",
    "LabelsLike",
    "aligned",
    "check_report_names",
    "comparison_table",
    "evaluate",
    "evaluate_groups",
    "read_labels",
]
