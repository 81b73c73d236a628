"""What `dedupe` and `match` tell the user when they are done."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

logger = logging.getLogger(__name__)

_SCORES_COUNTED = (0.9, 0.7, 0.5, 0.3, 0.1)
_MOST_REASONS, _MOST_IDS = 5, 3
# Groups under this share of a list say nothing of what it is mostly about.
_TINY_SHARE = 0.02


def say_what_was_compared(columns: Sequence[str], others: Sequence[str] = ()) -> None:
    """`others` are those that count for deleting, since the user named none."""
    if not columns:
        return
    compared = f"Compared the column{'s' * (len(columns) > 1)} {', '.join(columns)}"
    if others:
        compared += f", and for deleting also {', '.join(others)}"
    if others and "[" not in "".join(columns):
        compared += f" (--column text={columns[0]} leaves those out)"
    logger.info("%s.", compared)


def say_what_was_learned(weights: Sequence[Any]) -> None:
    if weights:
        logger.info("In this table, a pair's odds with equal cells, and with different ones, are:")
    for header, kind, if_equal, if_different in weights:
        raised, lowered = (f"{float(f'{each:.2g}'):,g}" for each in (if_equal, 1 / if_different))
        logger.info("  %s (%s): multiplied by %s; divided by %s", header, kind, raised, lowered)


def say_what_stayed(found: Any, is_proven: bool) -> None:
    if conflicts := found.conflicts:
        logger.info("Some rows that went had another value than the kept row, under:")
        _list_counts(conflicts)
        logger.info("--removed FILE shows both values, and --on compares more columns.")
    if doubts := found.doubts:
        logger.info("Likely duplicates that stayed: %s.", f"{found.doubtful:,}")
        _list_counts(doubts)
        flag = "leaving out --proven" if is_proven else f"--min-score {found.min_score:g}"
        on_score = f"{flag} deletes them on their score alone"
        remedy = "Confirm them with `dgot review`, and give its answers as --corrections"
        logger.info("%s; or %s.", remedy, on_score)


def _list_counts(ids: Mapping[str, list[str]]) -> None:
    """A line for each of the commonest keys, with its count and its first ids."""
    for key, own in list(ids.items())[:_MOST_REASONS]:
        shown = ", ".join(own[:_MOST_IDS]) + (", ..." if own[_MOST_IDS:] else "")
        logger.info("  %s: %s (id %s)", key, f"{len(own):,}", shown)
    if rest := sum(map(len, list(ids.values())[_MOST_REASONS:])):
        logger.info("  others: %s", f"{rest:,}")


def say_if_groups_are_tiny(sizes: Sequence[int]) -> None:
    if sizes and max(sizes) < _TINY_SHARE * sum(sizes):
        logger.info("The groups are small. To group by the kind of request, give --level topic.")


def say_how_near_the_bank(found: Any) -> None:
    """A leak costs more than a lost row, so the user should see what a lower cut-off would take."""
    best: dict[tuple[str, str], float] = {}
    for pair in found.iter_pairs(min(_SCORES_COUNTED)):
        best.setdefault((pair["id1"], pair["text1"]), pair["score"])
    counts = (
        f"{lowest:g}: {sum(score >= lowest for score in best.values()):,}"
        for lowest in _SCORES_COUNTED
    )
    logger.info("Rows whose best score with the bank is at least %s.", "; ".join(counts))
