"""Which pairs each judge reads, and what stands for its judgement of the others.

The arrays may be NumPy's or torch's, so that a model folder and its AllenNLP model decide alike.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Optional

from allennlp_dgot.text.frozen import FOREIGN_CHARACTER

Linear = Mapping[str, float]
"""A linear function: a weight for some quick judgements, for `cosine`, and for `constant`."""


@dataclass(frozen=True)
class Triage:
    """No judge reads a pair under `min_cosine`, which gets the log-odds of `otherwise`.

    The judgements in `stand_ins` are slow. Their judges read only the pairs for which `doubt` lies
    between -1 and 1, and the other pairs get the stand-in's value. An English reader takes all
    emoji and other scripts for much the same, so a pair that differs in those is always in doubt.
    """

    names_by_judge: Mapping[str, Sequence[str]]
    min_cosine: Optional[float]
    otherwise: Mapping[str, float]
    doubt: Linear
    stand_ins: Mapping[str, Linear]

    def __post_init__(self) -> None:
        names = {name for own in self.names_by_judge.values() for name in own}
        slow = {name for own in self.names_by_judge.values() if self._is_slow(own) for name in own}
        if slow != self.stand_ins.keys() or bool(slow) != bool(self.doubt):
            raise ValueError("doubt goes with a stand-in for each judgement of the slow judges")
        weighed = {name for own in (self.doubt, *self.stand_ins.values()) for name in own}
        if unknown := weighed - (names - slow) - {"cosine", "constant"}:
            raise ValueError(f"doubt and stand_ins cannot weigh {sorted(unknown)}")

    def _is_slow(self, names: Sequence[str]) -> bool:
        return any(name in self.stand_ins for name in names)

    def are_close(self, cosines: Any) -> Any:
        return cosines >= (-float("inf") if self.min_cosine is None else self.min_cosine)

    def unread(self, cosines: Any) -> dict[str, Any]:
        names = (name for own in self.names_by_judge.values() for name in own)
        return {name: 0 * cosines + self.otherwise.get(name, 0) for name in names}

    def judgements(
        self, pairs: Iterable[Sequence[str]], cosines: Any, read: Callable[[str, list[int]], Any]
    ) -> dict[str, Any]:
        """`read` gives a judge's log-odds of the pairs at some places. Shape of each: (pairs,)"""
        judged, is_close = self.unread(cosines), self.are_close(cosines)
        unreadable = _differing_in_foreign_characters(pairs) if self.doubt else []

        def value(function: Linear) -> Any:
            known = {**judged, "cosine": cosines, "constant": 1 + 0 * cosines}
            return sum(weight * known[name] for name, weight in function.items())

        quick_first = sorted(self.names_by_judge.items(), key=lambda own: self._is_slow(own[1]))
        for judge, names in quick_first:
            is_read = is_close
            if self._is_slow(names):
                is_in_doubt = abs(value(self.doubt)) < 1
                is_in_doubt[unreadable] = True
                is_read = is_close & is_in_doubt
                for name in names:
                    judged[name][is_close] = value(self.stand_ins[name])[is_close]
            if places := [place for place, chosen in enumerate(is_read.tolist()) if chosen]:
                columns = read(judge, places).reshape(len(places), -1).T
                for name, column in zip(names, columns, strict=True):
                    judged[name][places] = column
        return judged


def _differing_in_foreign_characters(pairs: Iterable[Sequence[str]]) -> list[int]:
    found = (map(FOREIGN_CHARACTER.findall, pair) for pair in pairs)
    return [place for place, (one, other) in enumerate(found) if one != other]
