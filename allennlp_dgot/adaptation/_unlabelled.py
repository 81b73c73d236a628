"""Learning a domain from its texts alone."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from itertools import accumulate
from random import Random
from typing import Any, Optional

import numpy as np

from allennlp_dgot._files import PathLike
from allennlp_dgot.adaptation._folder import check_folder, new_folder, unadapted
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import (
    AdaptedBackend,
    Domain,
    Learned,
    ModelLike,
    Scorer,
    load,
    visible,
)
from allennlp_dgot.inputs import (
    BadRows,
    Choices,
    Pair,
    Text,
    as_pairs,
    frame_records,
    holds_pairs,
    record_texts,
    scan_pairs,
    scan_texts,
)
from allennlp_dgot.statistics import Goal
from allennlp_dgot.tables import rereadable, shown_name
from allennlp_dgot.text import is_placeholder, tidy

_FEWEST_TEXTS = 100
# A sample of this size takes about half a minute to encode, and more changes little.
_MOST_TEXTS, _MOST_CHARACTERS = 20_000, 2_000_000
_MOST_PAIRS = 5000
_WEAK_STRENGTH = 0.25


@dataclass(frozen=True)
class DomainAdaptation:
    """What `adapt_to_texts` did. Print it. The folder's adapted.json keeps it as `report`."""

    model: str
    """The one that it started from."""
    texts: int
    """How many distinct texts it learned from."""
    strength: float
    """From 0 to 1: how far the scores follow the domain. Broad domains and templates get less."""
    threshold: float
    prevalence: Optional[float] = None

    def __str__(self) -> str:
        lines = [
            f"{visible(self.model)}, with {self.texts:,} texts and no labels. What they have in "
            f"common now counts for less, at a strength of {self.strength:.2f} out of 1."
        ]
        if self.strength < _WEAK_STRENGTH:
            lines.append("The texts are on many subjects, or fill templates, so little changes.")
        if self.prevalence is None:
            lines.append(f"The threshold stays at {self.threshold:.3f}.")
        else:
            share = f"{100 * self.prevalence:g}%"
            lines.append(f"The threshold {self.threshold:.3f} accepts {share} of these pairs.")
        lines.append("No gain can be measured without labels; `dgot evaluate` does that with some.")
        return "\n".join(lines)


def adapt_to_texts(
    texts: Any,
    out: PathLike,
    model: ModelLike = None,
    *,
    prevalence: Optional[float] = None,
    columns: Optional[Choices] = None,
    encoding: Optional[str] = None,
    lines: bool = False,
) -> DomainAdaptation:
    """Learn a domain from its unlabelled texts, and write a model folder for `load`.

    Args:
        texts: A file, a frame or a list, of texts or of pairs.
        out: The folder. An earlier adapted model there is replaced.
        model: Anything that `load` takes. The default is `fast`.
        prevalence: The share of the pairs that match. The threshold then accepts that share.
        columns: The name or number of the column for `text`, or `text1` and `text2`.
        encoding: The file's encoding, if it is neither Unicode nor Windows-1252.
        lines: Take each line of a file as one text.

    Returns:
        A report of what was learned.

    Raises:
        InputError: There are fewer than 100 distinct texts, or `prevalence` comes without pairs.

    Examples:
        >>> texts = [f"Invoice {number} is overdue" for number in range(100)]
        >>> adapt_to_texts(texts, "mine", "tiny").texts
        100
    """
    Goal(prevalence=prevalence)
    check_folder(out)
    name = shown_name(texts) if isinstance(texts, (str, os.PathLike)) else None
    given, pairs = _read(texts, columns, encoding, lines) if name else _of_python(texts, columns)
    if prevalence is not None and not pairs:
        raise InputError("--prevalence is a share of pairs, and this is a list; give pairs", name)
    sample = _sample(given)
    if len(sample) < _FEWEST_TEXTS:
        raise InputError(
            f"there are {len(sample)} distinct texts; give at least {_FEWEST_TEXTS}", name
        )
    start = unadapted(load(model))
    with new_folder(out, start) as (staged, base):
        domain = Domain.fit(Scorer(base, start.name).encode(sample, show_progress=True))
        threshold = start.threshold
        if prevalence is not None:
            learned = Learned(threshold, None, base.fingerprints[0], {}, domain)
            threshold = _accepting(prevalence, Scorer(AdaptedBackend(base, learned)), pairs)
        report = DomainAdaptation(start.name, len(sample), domain.strength, threshold, prevalence)
        Learned(threshold, None, base.fingerprints[0], asdict(report), domain).save(staged)
    return report


def _read(
    path: PathLike, columns: Optional[Choices], encoding: Optional[str], lines: bool
) -> tuple[list[str], list[Pair]]:
    with rereadable(path) as file:
        if lines or not holds_pairs(file, columns, encoding):
            rows = scan_texts(file, columns=columns, encoding=encoding, lines=lines)
            return [row.text for row in BadRows(path).noted(rows) if isinstance(row, Text)], []
        scanned = scan_pairs(file, columns={**(columns or {}), "label": None}, encoding=encoding)
        return _with_texts([row for row in BadRows(path).noted(scanned) if isinstance(row, Pair)])


def _of_python(given: Any, columns: Optional[Choices]) -> tuple[list[str], list[Pair]]:
    if not isinstance(given, Iterable):
        raise InputError("give a file, a frame, or a list of texts or of pairs")
    items: list[Any] = frame_records(given) if hasattr(given, "columns") else list(given)
    if all(isinstance(item, str) for item in items):
        return items, []
    if isinstance(items[0], Mapping) and ("text" in items[0] or "text" in (columns or {})):
        rows = BadRows("the list").noted(record_texts(enumerate(items), columns, (), "the list"))
        return [row.text for row in rows if isinstance(row, Text)], []
    return _with_texts(as_pairs(items))


def _with_texts(pairs: list[Pair]) -> tuple[list[str], list[Pair]]:
    return [text for pair in pairs for text in (pair.text1, pair.text2)], pairs


def _sample(texts: list[str]) -> list[str]:
    """Distinct texts, drawn with a fixed seed, whatever the order of the rows."""
    distinct = sorted(text for text in set(map(tidy, texts)) if not is_placeholder(text))
    drawn = Random(0).sample(distinct, min(len(distinct), _MOST_TEXTS))
    return drawn[: sum(total <= _MOST_CHARACTERS for total in accumulate(map(len, drawn)))]


def _accepting(share: float, scorer: Scorer, pairs: list[Pair]) -> float:
    ordered = sorted((pair.text1, pair.text2) for pair in pairs)
    drawn = Random(0).sample(ordered, min(len(pairs), _MOST_PAIRS))
    return float(np.quantile(scorer.score(drawn, show_progress=True), 1 - share))
