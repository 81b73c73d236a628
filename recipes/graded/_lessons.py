"""What the cross-encoder of `fast@4` is taught."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Optional

from allennlp_dgot.inputs import Pair
from recipes._lessons import LOOSE_SOURCES, Lesson, as_read, shuffled, smoothed
from recipes._pairs import source_files
from recipes._rewrites import as_sentence
from recipes.graded._grades import divided_grades
from recipes.near_pairs import GradedPair

GRADED_OUTPUTS = ("similarity", "entailment", "same_matter", "sameness")
"""The last two are the chance of grade 2 or 3, and that of grade 3."""

# These sizes keep the teaching to about half an hour of one core. No others were tried.
_TIMES_A_GRADE = 2
_LABELLED_OF_A_FILE, _JUDGED = 200, 22_000
_OPEN_DETAILS, _DETAILS = 4000, 26_000
# A rule's change leaves two texts not the same, and mostly gives them another matter too.
_SAME_MATTER_AFTER_A_CHANGE = 0.25
_SHARE_IN_CONTEXT = 0.12
# In characters: a pair that may get shared sentences, and each of those.
_LONGEST_IN_CONTEXT, _LONGEST_CONTEXT = 200, 100


def graded_lessons(pool: Path, judged: Sequence[Lesson], details: Sequence[Lesson]) -> list[Lesson]:
    """The grades and people's labels, beside draws of the two lists of `lessons_from`.

    The teachers' judgements keep the network's skill at entailment. No held-out pair is taught.
    """
    graded, held_out = map(_of_grades, divided_grades(pool))
    labelled = [lesson for path in source_files(pool) for lesson in _of_labels(path)]
    # Of a first, smaller draw of the rules' pairs, the changed ones teach only sameness.
    labelled += [_of_detail(each, None) for each in _drawn(details, _OPEN_DETAILS, Random(0))]

    draw = Random(0)
    lessons = graded * _TIMES_A_GRADE + _without(labelled, graded + held_out)
    lessons += _drawn(_without(judged, graded + held_out), _JUDGED, draw)
    for detail in _drawn(_without(details, held_out), _DETAILS, draw):
        lessons.append(_of_detail(detail, _SAME_MATTER_AFTER_A_CHANGE))
    return shuffled(lessons + _copies_in_context(lessons))


def _drawn(lessons: Sequence[Lesson], most: int, draw: Random) -> list[Lesson]:
    return draw.sample(lessons, min(len(lessons), most))


def _of_detail(detail: Lesson, after_a_change: Optional[float]) -> Lesson:
    is_twin = detail.sameness == smoothed(1)
    return replace(detail, same_matter=detail.sameness if is_twin else after_a_change)


def _lesson(first: str, second: str, **targets: float) -> Lesson:
    pair = as_read(Pair("", first, second, None, ""))
    return Lesson(pair.text1, pair.text2, **targets)


def _of_grades(pairs: Iterable[GradedPair]) -> list[Lesson]:
    return [
        _lesson(
            p.text1, p.text2, same_matter=smoothed(p.grade >= 2), sameness=smoothed(p.grade == 3)
        )
        for p in pairs
    ]


def _without(lessons: Iterable[Lesson], others: Iterable[Lesson]) -> list[Lesson]:
    """The lessons whose pair of texts is not among `others`, in either order."""
    taken = {frozenset(lesson.texts) for lesson in others}
    return [lesson for lesson in lessons if frozenset(lesson.texts) not in taken]


def _of_labels(path: Path) -> Iterator[Lesson]:
    """A label settles only some of the grades, and the other output is left untaught."""
    if path.stem.startswith(("texts_", *LOOSE_SOURCES)):
        return
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    rows = [row for row in rows if row["label"] is not None]
    for row in Random(0).sample(rows, min(len(rows), _LABELLED_OF_A_FILE)):
        targets = dict.fromkeys(("same_matter", "sameness"), smoothed(row["label"]))
        if row.get("relation") == "neutral":  # It may only add a detail.
            del targets["same_matter"]
        elif path.stem.startswith("match_") and row["label"]:  # One record may say more.
            del targets["sameness"]
        yield _lesson(row["text1"], row["text2"], **targets)


def _copies_in_context(lessons: Sequence[Lesson]) -> list[Lesson]:
    """Some of the lessons again, each amid one to three sentences that both its texts share.

    A copy keeps its targets, so that a shared opening or ending does not dilute a difference.
    """
    draw = Random(0)
    sentences = [each.text1 for each in lessons if len(each.text1) <= _LONGEST_CONTEXT]
    short = [each for each in lessons if len(each.text1 + each.text2) <= _LONGEST_IN_CONTEXT]
    copies = []
    for lesson in draw.sample(short, round(_SHARE_IN_CONTEXT * len(short))):
        shared = draw.sample(sentences, draw.choice([1, 1, 2, 3]))
        place = draw.randint(0, len(shared))
        first, second = (
            " ".join(map(as_sentence, [*shared[:place], text, *shared[place:]]))
            for text in lesson.texts
        )
        copies.append(replace(lesson, text1=first, text2=second))
    return copies
