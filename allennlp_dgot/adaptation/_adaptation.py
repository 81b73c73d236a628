"""What `adapt` did, and the evidence for it."""

from dataclasses import dataclass
from typing import Optional

from allennlp_dgot.evaluation import aligned, comparison_table
from allennlp_dgot.inference import visible
from allennlp_dgot.statistics import Estimates

_LEARNED = {"correction": "a learned correction", "encoder": "a tuned encoder with a correction"}


@dataclass(frozen=True)
class Adaptation:
    """Print it. The folder's adapted.json keeps it as `report`."""

    model: str
    """The one that it started from."""
    changed: str
    """`nothing`, `threshold`, `correction` or `encoder`; each includes those before it."""
    threshold: float
    objective: str
    labels: int
    paraphrases: int
    method: str
    """How the pairs were drawn or weighted, if that needs saying."""
    folds: int
    labels_per_fold: int
    """How many a fold could learn from, on average."""
    before: Estimates
    after: Estimates
    gain: Estimates
    """As in `evaluate`, from cross-validation. The gain's intervals are paired."""
    evidence: dict[str, dict[str, float]]
    """For each level that was tried: by how much it lowers the log loss of the model with its odds
    rescaled (`value`), a 90% interval of that (`low`, `high`), and its gain in `auroc`."""
    caveat: Optional[str] = None
    """Why the threshold was not fitted, if it was not."""

    def __str__(self) -> str:
        both = {"before": self.before, "after": self.after}
        lines = [
            visible(
                f"{self.model}, with {self.labels:,} labels ({self.paraphrases:,} paraphrases). "
                f"{self.method}"
            ),
            f"{self.folds} folds, each learning from about {self.labels_per_fold:,} pairs that "
            "share no text with it. In percent, with 95% intervals:",
            aligned(comparison_table(both, {"gain": self.gain})),
        ]
        lines += [
            "With {0}, the log loss falls by {value:.3f} (90% interval {low:.3f} to {high:.3f}), "
            "and AUROC moves by {1:+.1f}.".format(_LEARNED[level], 100 * found["auroc"], **found)
            for level, found in self.evidence.items()
        ]
        if self.changed in _LEARNED:
            lines.append(f"That shows a gain, so the model keeps {_LEARNED[self.changed]}.")
        else:
            left = (
                "only the threshold changes" if self.changed == "threshold" else "no score changes"
            )
            lines.append(f"These labels show no gain from learning, so {left}. More labels may.")
        if self.caveat:
            lines.append(f"The threshold stays at {self.threshold:.3f}: {self.caveat}.")
        else:
            lines.append(f"The threshold for {self.objective} is {self.threshold:.3f}.")
        return "\n".join(lines)
