"""Who says whether two English texts surely mean the same."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from typing import Optional, TypeVar

from allennlp_dgot.duplicates.deleting.passages import differing_passages
from allennlp_dgot.duplicates.scoring.word_edits import has_only_small_edits
from allennlp_dgot.inference import READY_MODELS, Scorer, load
from allennlp_dgot.text import words_of

SURE = 0.9
"""A score from which a pair is no longer doubtful."""
SURELY_THE_SAME = 0.94
"""The judge's bar for deleting. All 68 held-out graded pairs that reach it, and that differ only in
ordinary words, are the same."""
ACCEPTED = 0.5
"""Its bar for a lookup, which loses no row."""

_JUDGE_NAMES = "fast", READY_MODELS["fast"]

TextPair = tuple[str, str]
Task = TypeVar("Task")
Result = TypeVar("Result")


class Judge:
    """Remembers the verdicts that `verdicts_of` gives on pairs of texts."""

    def __init__(self, verdicts_of: Callable[[Sequence[TextPair]], list[bool]]) -> None:
        self._verdicts_of = verdicts_of
        self._verdicts: dict[TextPair, bool] = {}
        self._unread: list[TextPair] = []

    def settled(self, decide: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
        """What `decide`, which may call `is_sure`, gives for each task.

        A model is quick only on many pairs at once. So `is_sure` presumes yes for an unread pair,
        and a task that met one is done again when all such pairs have been read.
        """
        results: dict[int, Result] = {}
        while waiting := [number for number in range(len(tasks)) if number not in results]:
            for number in waiting:
                unread = len(self._unread)
                result = decide(tasks[number])
                if len(self._unread) == unread:
                    results[number] = result
            self._read()
        return [results[number] for number in range(len(tasks))]

    def is_sure(self, one: str, other: str) -> bool:
        if (one, other) not in self._verdicts:
            self._unread.append((one, other))
        return self._verdicts.get((one, other), True)

    def _read(self) -> None:
        if pairs := list(dict.fromkeys(self._unread)):
            self._verdicts.update(zip(pairs, self._verdicts_of(pairs), strict=True))
        self._unread = []


def by_spelling(pairs: Sequence[TextPair]) -> list[bool]:
    """For the levels that run no model."""
    return [has_only_small_edits(words_of(one), words_of(other)) for one, other in pairs]


def by_meaning(
    pairs: Sequence[TextPair], bar: float, loaded: Optional[Scorer] = None
) -> list[bool]:
    """Whether `fast` gives a `strict_score` of `bar` to each passage in which two texts differ.

    It judges whichever model has formed the groups, since the bars were measured for it, and
    since several others do not see opposites or negations. `loaded` may be that model already.
    """
    passages = [differing_passages(*pair) for pair in pairs]
    scorer = loaded if loaded is not None and loaded.name in _JUDGE_NAMES else _judge()
    read = scorer.arrays([each for own in passages for each in own], ["strict_score"])
    scores = iter(read.get("strict_score", ()))
    # With no passage the texts differ in something that words do not show.
    return [min(islice(scores, len(own)), default=-1) >= bar for own in passages]


@cache
def _judge() -> Scorer:
    return load("fast")
