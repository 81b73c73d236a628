"""DG-OT: a backbone under the transport head."""

from typing import Any, Optional

from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model

from allennlp_dgot.inference.runtime import alignment_fields
from allennlp_dgot.models.pair_classifier import PairClassifier
from allennlp_dgot.modules.backbones import Backbone
from allennlp_dgot.modules.heads import TransportHead

_DETAILS = ("distance", "weights1", "weights2", "plan", "cost", "terms", "strict_score")


@Model.register("dg_ot")
class DgOt(PairClassifier):
    """A `pair_classifier` whose predictions hold word weights and an alignment.

    `head` holds the settings of the `TransportHead`; without it the model is the paper's.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        backbone: Backbone,
        head: Optional[Lazy[TransportHead]] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, backbone, head or Lazy(TransportHead), **kwargs)

    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        readable = super().make_output_human_readable(output_dict)
        arrays = {k: output_dict[k].detach().cpu().numpy() for k in _DETAILS if k in output_dict}
        rows = [
            alignment_fields({k: v[row] for k, v in arrays.items()}, *words, list(self.head.terms))
            for row, words in enumerate(zip(readable["tokens1"], readable["tokens2"], strict=True))
        ]
        return {**readable, **{key: [row[key] for row in rows] for key in rows[0]}}
