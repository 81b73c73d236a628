"""A backbone beside pretrained models, whose verdicts the head can weigh."""

from dataclasses import replace
from typing import Any, Optional

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError

from allennlp_dgot.inference.runtime import Judging, Triage, cosines, shorter_first
from allennlp_dgot.modules._pretrained import Network, load_tokenizer, raw_texts
from allennlp_dgot.modules.backbones.backbone import Backbone, TokenStates
from allennlp_dgot.text import plain_form
from allennlp_dgot.text.frozen import standard_values as in_standard_spelling


class Judge(torch.nn.Module, Registrable):
    default_implementation = "cross_encoder"

    def forward(self, first: list[str], second: list[str]) -> torch.Tensor:
        """Log-odds, higher for a paraphrase and the same in either order. Shape: (batch,)

        A judge with several `names` gives a column for each.
        """
        raise NotImplementedError

    def names(self, own_name: str) -> list[str]:
        """What the head calls this judge's judgements."""
        return [own_name]


class _Pretrained(Judge):
    judging: Judging

    def __init__(self, model_name: str, max_pieces: int, whole_texts: bool, **network: Any) -> None:
        super().__init__()
        self.tokenizer = load_tokenizer(model_name, max_pieces, whole_texts)
        self._network = Network(model_name, **network)

    def names(self, own_name: str) -> list[str]:
        return self.judging.names(own_name)

    def forward(self, first: list[str], second: list[str]) -> torch.Tensor:
        pairs, network = list(zip(first, second, strict=True)), self._network
        if network.tuning != "frozen":
            ordered = zip(*map(shorter_first, pairs), strict=True)
            return torch.cat(network(self.tokenizer(*ordered)))[:, 0].float()
        odds = self.judging(self.tokenizer, lambda e: [o.cpu().numpy() for o in network(e)], pairs)
        return torch.as_tensor(odds, device=network._place.device)


@Judge.register("bi_encoder")
class BiEncoder(_Pretrained):
    """The cosine of the two texts' mean states, taken as a probability."""

    def __init__(
        self, model_name: str, int8: bool = False, max_pieces: int = 256, whole_texts: bool = False
    ) -> None:
        super().__init__(model_name, max_pieces, whole_texts, int8=int8)
        self.judging = Judging(cross_encoder=False)


@Judge.register("cross_encoder")
class CrossEncoder(_Pretrained):
    """A pair classifier's log-odds of `label`, less those of `against`, or its only logit.

    It reads the shorter text first, or with `both_ways` each first, so the result is symmetric.
    Log-odds under `settled_below` with the longer text first spare it the other order. One that has
    a single logit and reads one way can be tuned. With `whole_texts` it reads a long pair in
    passages, at the places where the texts differ; with `by_sentences` too, those places are
    sentences. With `separate_outputs` each logit is a judgement, under the name of its label.
    """

    def __init__(
        self,
        model_name: str,
        label: Optional[str] = None,
        both_ways: bool = False,
        int8: bool = False,
        max_pieces: int = 512,
        against: Optional[str] = None,
        settled_below: Optional[float] = None,
        tuning: str = "frozen",
        whole_texts: bool = False,
        by_sentences: bool = False,
        separate_outputs: bool = False,
    ) -> None:
        super().__init__(
            model_name, max_pieces, whole_texts, int8=int8, classifier=True, tuning=tuning
        )
        labels = self._network.config.label2id
        outputs = sorted(labels, key=labels.get) if separate_outputs else []
        if outputs and (label or tuning != "frozen"):
            raise ConfigurationError("separate_outputs is for a frozen network, and takes no label")
        if by_sentences and not whole_texts:
            raise ConfigurationError("by_sentences has no effect without whole_texts")
        labels = labels if len(labels) > 1 and not outputs else {}
        if (labels and label not in labels) or against not in (None, *labels):
            raise ConfigurationError(f"label must be one of {list(labels)} for {model_name}")
        if tuning != "frozen" and (labels or both_ways or whole_texts):
            raise ConfigurationError("a tuned cross-encoder has one logit, and reads one way, once")
        if settled_below is not None and not both_ways:
            raise ConfigurationError("settled_below has no effect without both_ways")
        chosen = labels.get(label), labels.get(against)
        self.judging = Judging(True, *chosen, both_ways, settled_below, outputs, by_sentences)


@Backbone.register("judged")
class JudgedBackbone(Backbone):
    """The states of `backbone`, with the log-odds of each of `judges` under its name.

    The judges read only pairs whose summaries have at least `min_cosine`; the others get each
    judge's log-odds in `otherwise`. The judges that have `stand_ins` read only the pairs that are
    in `doubt`, as `Triage` says, and the others get the stand-in. Both are linear functions, given
    as weights of the other judgements, of `cosine` and of `constant`.

    With `nfkc` all parts read full-width letters as plain ones. With `standard_values` they read
    each number, quantity, time and date in one spelling.
    """

    def __init__(
        self,
        backbone: Backbone,
        judges: dict[str, Judge],
        min_cosine: Optional[float] = None,
        otherwise: Optional[dict[str, float]] = None,
        nfkc: bool = False,
        standard_values: bool = False,
        doubt: Optional[dict[str, float]] = None,
        stand_ins: Optional[dict[str, dict[str, float]]] = None,
    ) -> None:
        super().__init__()
        self._backbone = backbone
        self._judges = torch.nn.ModuleDict(judges)
        self.min_cosine, self.otherwise, self.nfkc = min_cosine, otherwise or {}, nfkc
        self.standard_values = standard_values
        self.doubt, self.stand_ins = doubt or {}, stand_ins or {}
        names_by_judge = {own: judge.names(own) for own, judge in judges.items()}
        names = [name for own in names_by_judge.values() for name in own]
        if len(set(names)) < len(names):
            raise ConfigurationError(f"two judgements have the same name: {names}")
        if self.otherwise.keys() != set(() if min_cosine is None else names):
            raise ConfigurationError("min_cosine goes with log-odds for each judge in otherwise")
        try:
            self._triage = Triage(
                names_by_judge, min_cosine, self.otherwise, self.doubt, self.stand_ins
            )
        except ValueError as error:
            raise ConfigurationError(str(error)) from None

    def get_output_dim(self) -> int:
        return self._backbone.get_output_dim()

    def _prepared(self, text: str) -> str:
        text = plain_form(text) if self.nfkc else text
        return in_standard_spelling(text) if self.standard_values else text

    def forward(self, first: Any, second: Any) -> tuple[TokenStates, TokenStates]:
        texts = [list(map(self._prepared, raw_texts(side))) for side in (first, second)]
        one, other = self._backbone(*texts)
        alike = torch.zeros(len(first), device=one.mask.device)
        if self.min_cosine is not None or self.doubt:
            summaries = (side.summary.detach().float().cpu().numpy() for side in (one, other))
            alike = torch.as_tensor(cosines(*summaries), device=alike.device)

        def read(judge: str, places: list[int]) -> torch.Tensor:
            return self._judges[judge](*([side[place] for place in places] for side in texts))

        judgements = self._triage.judgements(zip(*texts, strict=True), alike, read)
        return replace(one, judgements=judgements), replace(other, judgements=judgements)
