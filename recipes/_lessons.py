"""What the reader is taught: pairs, each with a target for some of the reader's outputs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Optional

import numpy as np
from scipy.special import expit

from allennlp_dgot.inference.runtime import Judging, pretrained_config
from allennlp_dgot.inputs import Pair, read_pairs
from allennlp_dgot.text import plain_form
from allennlp_dgot.text.frozen import standard_values
from recipes._pairs import source_files
from recipes._teacher import teacher_logits
from recipes.details import detail_pairs

OUTPUTS = ("similarity", "entailment", "sameness")

_SIMILARITY_TEACHER = "cross-encoder/stsb-roberta-base"
_ENTAILMENT_TEACHER = "cross-encoder/nli-deberta-v3-base"
# The teachers are sure of most pairs. Halving their log-odds of entailment keeps the order among
# those pairs in the targets (Hinton et al. 2015).
_TEMPERATURE = 2
# The share of the labels, of people or of rules, that is taken to be wrong.
_NOISE = 0.02
# A pair of these sources may add a detail, so its label does not say that the texts are the same.
LOOSE_SOURCES = ("parasci_", "para_stackexchange")
# A pair that both teachers are this sure of serves as a paraphrase.
_SURE = 0.85
_LONGEST_PARAPHRASE = 160
_SHARE_JUDGED = 0.12


@dataclass(frozen=True)
class Lesson:
    """A pair with a probability for each output of a network. None leaves an output untaught."""

    text1: str
    text2: str
    similarity: Optional[float] = None
    entailment: Optional[float] = None
    sameness: Optional[float] = None
    same_matter: Optional[float] = None

    @property
    def texts(self) -> tuple[str, str]:
        return self.text1, self.text2

    def targets(self, outputs: Sequence[str]) -> list[float]:
        """In the order of `outputs`, with NaN for None."""
        values = (getattr(self, name) for name in outputs)
        return [np.nan if value is None else value for value in values]


def smoothed(label: Optional[float]) -> float:
    """The target that a label of 0 or 1 gives."""
    return 1 - _NOISE if label else _NOISE


def shuffled(lessons: Sequence[Lesson]) -> list[Lesson]:
    """In a seeded order, and without the pairs of two equal texts."""
    return [each for each in Random(0).sample(lessons, len(lessons)) if each.text1 != each.text2]


def lessons_from(
    pool: Path, pairs: Sequence[Pair], teachers: Path, parser: str, details: int
) -> tuple[list[Lesson], list[Lesson]]:
    """`pairs` with the teachers' judgements, and about `details` pairs that rules label."""
    pairs = list(map(as_read, pairs))
    judged = _judged(pairs, _labels_of_people(pool), teachers)
    paraphrases = [
        (lesson.text1, lesson.text2)
        for lesson, pair in zip(judged, pairs, strict=True)
        if pair.domain in ("given", "mined") and _is_sure_paraphrase(lesson)
    ]
    made = list(map(as_read, detail_pairs(pool, parser, paraphrases, details)))
    return judged, _of_details(made, teachers)


def as_read(pair: Pair) -> Pair:
    """As the reader will get it, with each value in its standard spelling."""
    first, second = (standard_values(plain_form(text)) for text in (pair.text1, pair.text2))
    return replace(pair, text1=first, text2=second)


def _is_sure_paraphrase(lesson: Lesson) -> bool:
    is_short = len(lesson.text1 + lesson.text2) <= _LONGEST_PARAPHRASE
    return is_short and min(lesson.sameness or 0, lesson.similarity or 0) > _SURE


def _of_details(pairs: Sequence[Pair], teachers: Path) -> list[Lesson]:
    """All teach sameness. The first few also teach the other outputs, which takes the teachers."""
    count = round(_SHARE_JUDGED * len(pairs))
    sure = smoothed(1)
    # The teachers would take a greeting for an added detail, so they judge no twins.
    twins = [Lesson(p.text1, p.text2, sure, sure, sure) for p in pairs[:count] if p.label]
    different = _judged([pair for pair in pairs[:count] if not pair.label], {}, teachers)
    others = [Lesson(p.text1, p.text2, None, None, smoothed(p.label)) for p in pairs[count:]]
    return twins + [replace(lesson, sameness=smoothed(0)) for lesson in different] + others


def _labels_of_people(pool: Path) -> dict[frozenset[str], float]:
    return {
        frozenset((pair.text1, pair.text2)): smoothed(pair.label)
        for path in source_files(pool)
        if not path.stem.startswith(("texts_", *LOOSE_SOURCES))
        for pair in map(as_read, read_pairs(path, require_labels=False))
        if pair.label is not None
    }


def similarities(pairs: Sequence[Pair], teachers: Path) -> np.ndarray:
    """The teacher's grade of each pair, from 0 to 1."""
    return expit(teacher_logits(_SIMILARITY_TEACHER, Judging(), pairs, teachers)[:, 0, 0])


def _judged(
    pairs: Sequence[Pair], labels: dict[frozenset[str], float], teachers: Path
) -> list[Lesson]:
    """Two texts are the same where people say so, or else where each entails the other."""
    classes = pretrained_config(_ENTAILMENT_TEACHER)["label2id"]
    entails = Judging(True, classes["entailment"], classes["contradiction"], True, -2)
    logits = teacher_logits(_ENTAILMENT_TEACHER, entails, pairs, teachers)
    entailment = expit(entails.log_odds(logits) / _TEMPERATURE)
    one_way = Judging(label=classes["entailment"])
    weaker_way = np.minimum(one_way.log_odds(logits[:, :1]), one_way.log_odds(logits[:, 1:]))
    sameness = expit(weaker_way).clip(_NOISE, 1 - _NOISE)
    similarity = similarities(pairs, teachers)
    return [
        Lesson(
            pair.text1,
            pair.text2,
            float(similarity[row]),
            float(entailment[row]),
            labels.get(frozenset((pair.text1, pair.text2)), float(sameness[row])),
        )
        for row, pair in enumerate(pairs)
    ]
