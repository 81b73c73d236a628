"""Drawing the pairs: from frames, from real sentences, and inside longer texts."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random

import spacy
from spacy.tokens import Doc

from allennlp_dgot.inputs import Pair, Text, read_pairs, scan_texts
from allennlp_dgot.text import tidy
from recipes._pairs import source_files
from recipes._rewrites import capitalized, first_that_applies
from recipes.details import _material as material
from recipes.details._syntax import PARSED_CHANGES, PARSED_REWORDINGS
from recipes.details._wording import (
    CHANGES,
    harmless_twin,
    with_condition,
)

_Texts = tuple[str, str]

_FEWEST_WORDS, _MOST_WORDS = 4, 16
# So that no source's style outweighs the others'.
_MOST_OF_A_SOURCE = 2500
# Titles of papers and products are left to people's labels, which allow added words.
_UNPARSED = ("match_", "parasci_", "texts_biomedical")
_SHARES = {"framed": 0.36, "parsed": 0.44, "paraphrased": 0.2}
_SHARE_WITH_CONDITION, _SHARE_COURTEOUS, _SHARE_IN_CONTEXT = 0.15, 0.22, 0.05


def detail_pairs(pool: Path, parser: str, paraphrases: Sequence[_Texts], size: int) -> list[Pair]:
    """About `size` pairs, half of them the same in meaning.

    `parser` names a spaCy pipeline. Changes to `paraphrases` hide a detail among other words.
    """
    draw = Random(0)
    sentences = list(_sentences(pool))
    parsed = list(spacy.load(parser, exclude=["ner"]).pipe(sentences, batch_size=500))
    pairs: dict[frozenset[str], Pair] = {}
    for kind in draw.choices(list(_SHARES), list(_SHARES.values()), k=size):
        is_same = draw.random() < 0.5
        if kind == "framed":
            texts = _framed(is_same, draw)
        elif kind == "paraphrased":
            texts = _maybe_changed(draw.choice(paraphrases), is_same, draw)
        else:
            texts = _from_parse(draw.choice(parsed), is_same, draw)
        first, second = _disguised(texts, draw)
        if draw.random() < _SHARE_IN_CONTEXT:
            first, second = _in_context((first, second), sentences, draw)
        if first != second:
            pair = Pair(str(len(pairs) + 1), first, second, int(is_same), kind)
            pairs.setdefault(frozenset((first, second)), pair)
    return list(pairs.values())


def _sentences(pool: Path) -> Iterator[str]:
    for path in source_files(pool):
        if path.stem.startswith(_UNPARSED):
            continue
        if path.stem.startswith("texts_"):
            texts = [row.text for row in scan_texts(path) if isinstance(row, Text)]
        elif path.stem.startswith("para_"):
            texts = [pair.text2 for pair in read_pairs(path, require_labels=False)]
        else:
            # Inference data is nearly all statements, and there is much of it.
            texts = [pair.text2 for pair in read_pairs(path, require_labels=False)][::10]
        suited = sorted({tidy(t) for t in texts if _FEWEST_WORDS <= len(t.split()) <= _MOST_WORDS})
        yield from Random(0).sample(suited, min(len(suited), _MOST_OF_A_SOURCE))


def _framed(is_same: bool, draw: Random) -> _Texts:
    """Two wordings of one meaning; or else another meaning, another slot, or one more condition."""
    families = material.families()
    [family] = draw.choices(families, [len(each) + 2 for each in families])
    slots = material.drawn_slots(" ".join(map(" ".join, family)), draw)
    meaning, other = draw.sample(family, 2)
    first, second, other_slots = draw.choice(meaning), draw.choice(meaning), slots
    change = None if is_same else draw.choices(["meaning", "slot", "condition"], [5, 3, 2])[0]
    if change == "meaning":
        # Wordings in the same place on their lines tend to be the most alike.
        place = min(meaning.index(first), len(other) - 1)
        second = draw.choice([other[place], draw.choice(other)])
    elif change == "slot":
        name = draw.choice(material.slot_names(second))
        new = material.other_meaning(name.rstrip("2"), slots[name], draw)
        second, other_slots = draw.choice([first, second]), slots | {name: new}
    first = capitalized(material.filled(first, slots, draw))
    second = capitalized(material.filled(second, other_slots, draw))
    return (
        _with_other_condition((first, second), draw) if change == "condition" else (first, second)
    )


def _from_parse(doc: Doc, is_same: bool, draw: Random) -> _Texts:
    edited = partial(first_that_applies, subject=doc, draw=draw, tries=4)
    reworded = (draw.random() < 0.4 and edited(PARSED_REWORDINGS)) or doc.text
    if not is_same and draw.random() < 0.5 and (changed := edited(PARSED_CHANGES)):
        return reworded, changed
    return _maybe_changed((reworded, doc.text), is_same, draw)


def _maybe_changed(texts: _Texts, is_same: bool, draw: Random) -> _Texts:
    if is_same:
        return texts
    if draw.random() < 0.6 and (changed := first_that_applies(CHANGES, texts[1], draw, tries=8)):
        return texts[0], changed
    return _with_other_condition(texts, draw)


def _with_other_condition(texts: _Texts, draw: Random) -> _Texts:
    """The second text gets a condition, and the first another one or none."""
    first, second = texts
    condition = material.drawn_meaning("conditions", draw)
    if draw.random() < 0.25:
        other = material.other_meaning("conditions", condition, draw)
        first = with_condition(first, draw.choice(other), draw)
    return first, with_condition(second, draw.choice(condition), draw)


def _disguised(texts: _Texts, draw: Random) -> _Texts:
    """Harmless edits, which both classes get alike, so that no edit gives the label away."""
    condition = draw.random() < _SHARE_WITH_CONDITION and material.drawn_meaning("conditions", draw)
    twins = []
    for text in texts:
        text = with_condition(text, draw.choice(condition), draw) if condition else text
        twins.append(harmless_twin(text, draw, draw.random() < _SHARE_COURTEOUS))
    return twins[0], twins[1]


def _in_context(texts: _Texts, sentences: Sequence[str], draw: Random) -> _Texts:
    """Among sentences that both texts share, so that a difference counts wherever it stands."""
    others = draw.sample(sentences, draw.choice([1, 1, 2, 3]))
    place = draw.randint(0, len(others))
    reworded = [harmless_twin(sentence, draw, is_courteous=False) for sentence in others]
    others.insert(place, texts[0])
    reworded.insert(place, texts[1])
    return " ".join(others), " ".join(reworded)
