"""The pairs that fit the terms' weights and the link of `fast@3` and `accurate@3`.

The reader would be too sure of the pairs that it was taught on, so none of those is here.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from allennlp_dgot.inputs import Pair, read_pairs
from allennlp_dgot.text import tidy, words_of
from recipes._data import EVERYDAY
from recipes._lessons import similarities
from recipes.details import after_a_sentence, long_pairs, written_pairs

_DESCRIPTIONS = "para_schema_descriptions"
_SOURCES = (
    *("match_beer", "match_restaurants", "match_songs", "match_dblp_scholar"),
    *("match_walmart_amazon", _DESCRIPTIONS, "para_restaurant_descriptions", "parasci_arxiv"),
)
# How many times a set counts, where that is not once. These were chosen on validation pairs: the
# written pairs make the models strict with details, and the others lenient with free rewordings.
_COUNTS = {"written": 5, "neighbours": 6, "parasci_arxiv": 3, "para_restaurant_descriptions": 2}
_MOST_OF_A_CLASS, _NEIGHBOURS, _LONG_TEXTS = 100, 600, 24
# In the STS benchmark a grade of 4 out of 5 is a paraphrase, and one of 3 is not.
_SIMILAR_ENOUGH = 0.7
# The `detail` term counts a replaced word as four added ones, and fades out at six.
_REPLACED_WORD, _FEW_WORDS = 4, 6


def weighing_pairs(
    pool: Path, taught: Sequence[Pair], untaught: Sequence[Pair], teachers: Path
) -> list[Pair]:
    sets = labelled_sets(pool, _SOURCES, taught)
    sets["neighbours"] = _labelled_neighbours(untaught, teachers)
    return dealt(sets, _COUNTS)


def labelled_sets(
    pool: Path, sources: Sequence[str], taught: Sequence[Pair]
) -> dict[str, list[Pair]]:
    """Some untaught pairs of each of `sources`, and the model-written ones, short and long."""
    sets = {name: _unseen(pool / f"{name}.jsonl", taught) for name in sources}
    written, descriptions = written_pairs(0), sets[_DESCRIPTIONS]
    return sets | {
        "written": written,
        "everyday": list(read_pairs(EVERYDAY)),
        "after a sentence": list(after_a_sentence(written, [p.text1 for p in descriptions])),
        "long": list(long_pairs(descriptions, _LONG_TEXTS)),
    }


def without_close_neighbours(pairs: Sequence[Pair]) -> list[Pair]:
    """The teacher passes an added condition, so where few words differ its label misleads."""
    return [pair for pair in pairs if not (_is_neighbour(pair) and _differs_little(pair))]


def _is_neighbour(pair: Pair) -> bool:
    return pair.domain.startswith("neighbours")


def _differs_little(pair: Pair) -> bool:
    first, second = (Counter(words_of(text)) for text in (pair.text1, pair.text2))
    replaced, changed = sorted(((first - second).total(), (second - first).total()))
    return changed - replaced + _REPLACED_WORD * replaced <= _FEW_WORDS


def _unseen(path: Path, taught: Sequence[Pair]) -> list[Pair]:
    """Some pairs of each class."""
    seen = {frozenset((pair.text1, pair.text2)) for pair in taught}
    given = read_pairs(path, require_labels=False)
    unseen = [p for p in given if frozenset((tidy(p.text1), tidy(p.text2))) not in seen]
    Random(0).shuffle(unseen)
    classes = ([pair for pair in unseen if pair.label == label] for label in (0, 1))
    return [pair for own in classes for pair in own[:_MOST_OF_A_CLASS]]


def _labelled_neighbours(pairs: Sequence[Pair], teachers: Path) -> list[Pair]:
    """Texts beside their nearest neighbours, which are the pairs that a list of texts has."""
    mined = [pair for pair in pairs if pair.domain == "mined"][:_NEIGHBOURS]
    labels = (similarities(mined, teachers) >= _SIMILAR_ENOUGH).astype(int).tolist()
    return [replace(pair, label=label) for pair, label in zip(mined, labels, strict=True)]


def dealt(sets: dict[str, list[Pair]], counts: dict[str, int]) -> list[Pair]:
    """Each class of each domain counts once in the fit, so a set is dealt into several domains."""
    return [
        replace(pair, domain=f"{name} {number % counts.get(name, 1)}")
        for name, pairs in sets.items()
        for number, pair in enumerate(sorted(pairs, key=lambda pair: pair.label or 0))
    ]
