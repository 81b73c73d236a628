"""What follows from a review's answers and edits: groups or partners, and their downloads."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Optional

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot._output_settings import command_line
from allennlp_dgot.duplicates.revising import (
    CLEANED,
    PARTNER,
    REMOVED,
    SUMMARY,
    Given,
    Outcome,
)
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import abridged
from allennlp_dgot.web._match_source import MatchSource, Partners
from allennlp_dgot.web._saved import SavedLabels
from allennlp_dgot.web._source import GroupSource, NumberPair, Source


class Results(SavedLabels):
    """A `cut` of None is the file's own."""

    def __init__(self, source: Source, path: PathLike) -> None:
        super().__init__(source, path)
        self._results: dict[str, tuple[Any, Any]] = {}

    def idle(self) -> int:
        """The number of answers and edits that name a row which is not here."""
        strangers = sum(row.pair is None and row.label is not None for row in self.labels)
        return strangers + sum(not self.source.applies(edit) for edit in self.edits)

    def contradicted(self) -> set[NumberPair]:
        """Each no whose texts a chain of yeses joins, and the yeses of the shortest such chain."""
        chains = self.source.contradictions(self._given)
        pairs = (self.labels[answer.line].pair for chain in chains for answer in chain)
        return set(filter(None, pairs))

    def overruled(self, cut: Optional[float]) -> set[NumberPair]:
        """The answers that the result does not obey, since a later edit says otherwise."""
        answers = self.answers if self.edits else {}
        together = zip(answers, self.source.joins(cut, self._given, list(answers)), strict=True)
        return {pair for pair, joins in together if joins != answers[pair]} - self.contradicted()

    def groups(self, cut: Optional[float]) -> tuple[np.ndarray, Outcome]:
        """For each item the one that represents its group, and which items would go."""
        source = self._grouped
        return self._result(source.heads, cut), self._result(source.outcome, cut)

    def partners(self, cut: Optional[float]) -> Partners:
        """Of two tables: at the place of each row of the first that has a partner, that partner."""
        return self._result(self.matches.partners, cut)

    def checked(self, cut: Optional[float]) -> set[int]:
        """The rows whose partners the user has kept or chosen."""
        source, answers = self.matches, self.answers
        chosen = (edit for edit in self.edits if edit.action == PARTNER)
        named = {source.first.place_of(edit.text1, edit.id1) for edit in chosen}
        return {
            row
            for row, partner in self.partners(cut).items()
            if row in named or answers.get(source.pair_of_rows(row, partner.place))
        }

    @property
    def matches(self) -> MatchSource:
        if not isinstance(self.source, MatchSource):
            raise InputError("only the rows of two tables have partners")
        return self.source

    @property
    def _grouped(self) -> GroupSource:
        if not isinstance(self.source, GroupSource):
            raise InputError("two tables have partners, and no groups")
        return self.source

    def _result(
        self, compute: Callable[[Optional[float], Given], Any], cut: Optional[float]
    ) -> Any:
        key, name = (cut, self._given), compute.__name__
        if name not in self._results or self._results[name][0] != key:
            self._results[name] = key, compute(cut, self._given)
        return self._results[name][1]

    def write(self, output: str, path: Path, cut: Optional[float]) -> str:
        """Write one of the source's outputs. Gives what the user must be told of it."""
        if output not in self.source.outputs:
            raise InputError(f"this file has no output called {abridged(output)}")
        return self.source.write(output, path, cut, self._given)

    def command(self, cut: Optional[float], names: dict[str, str]) -> Optional[str]:
        """What to type in order to write the outputs under these names, if a command can."""
        settings = {**self.source.settings, "corrections": self.path if self._given else None}
        settings |= {} if cut is None else {"min_score": cut}
        if not (command := self.source.command(cut)) or Path("-") in map(Path, settings["files"]):
            return None
        if CLEANED not in names:
            return command_line(command, settings, ["-o", *names.values()])
        # A cut-off of the user's own would delete on the score alone, which the page never does.
        flags = ["--keep", "one"] + ["--proven"] * (settings.get("min_score") is not None)
        flags += ["-o", names[CLEANED], "--removed", names[REMOVED], "--summary", names[SUMMARY]]
        return command_line(command, settings, flags)
