"""What the runs of one grid share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from allennlp_dgot.experiments._budget import Budget
from allennlp_dgot.experiments._data import PreparedData
from allennlp_dgot.experiments._protocols import Protocol
from allennlp_dgot.experiments._records import Record
from allennlp_dgot.experiments._shortcut import with_cue
from allennlp_dgot.inputs import Pair


@dataclass(frozen=True)
class Setting:
    protocol: Protocol
    split: str
    data: PreparedData
    out: Path
    work: Path
    packages: Sequence[str]
    budget: Budget

    def pairs(self, domain: str, split: str, most: Optional[int], cue: Optional[str]) -> list[Pair]:
        return [with_cue(p, cue) if cue else p for p in self.data.pairs(domain, split)[:most]]

    def data_identity(self) -> dict[str, Any]:
        budget = {"budget": self.budget.name} if self.budget.name else {}
        return {**self.data.identity(), **budget}

    def matches(self, record: Record) -> bool:
        mine = self.protocol.name, self.split, self.data_identity()
        return mine == (record.protocol, record.split, record.data)
