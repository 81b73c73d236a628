"""Who says whether two English texts surely mean the same."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from typing import Optional, TypeVar

from allennlp_dgot.duplicates.deleting.passages import differing_passages
from allennlp_dgot.duplicates.scoring.word_edits import has_only_small_edits, has_opposite_words
from allennlp_dgot.inference import READY_MODELS, Scorer, load
from allennlp_dgot.text import words_of

SURE = 0.9
"""The score that two rows need in the list before the judge is asked about a rewording."""
SURELY_THE_SAME = 0.94
"""The judge's bar for deleting. Of the graded near pairs of the training pool that reach it, and
that differ only in ordinary words, 99% are the same. At 0.9 it is 96%."""
ACCEPTED = 0.5
"""The threshold of `fast`, which is enough for a lookup, since that loses no row."""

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
    """Whether `fast` gives `bar` to each passage in which two texts differ.

    It judges whichever model has formed the groups, since the bars were measured for it, and
    since several others do not see opposites or negations. `loaded` may be that model already.
    """
    passages = [differing_passages(*pair) for pair in pairs]
    scorer = loaded if loaded is not None and loaded.name in _JUDGE_NAMES else _judge()
    scores = iter(scorer.score([each for own in passages for each in own]))
    # With no passage the texts differ in something that words do not show.
    lowest = [min(islice(scores, len(own)), default=-1) for own in passages]
    # The model is often sure where one short word is turned round, as "to" is in "from".
    return [
        score >= bar and not any(has_opposite_words(*map(words_of, each)) for each in own)
        for score, own in zip(lowest, passages, strict=True)
    ]


@cache
def _judge() -> Scorer:
    return load("fast")
