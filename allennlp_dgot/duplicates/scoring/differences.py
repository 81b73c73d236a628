"""Features from aligning the words of two texts: what is left over on each side, and its kind."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from allennlp_dgot.duplicates.blocking.vocabulary import Frequencies, Vocabulary, rarity_in_english
from allennlp_dgot.duplicates.scoring.overlap import Features
from allennlp_dgot.text import CLASSES, EDITIONS, Kind, Relation, relation, words_of

# Relating all leftover words takes quadratic time, and texts that differ so much gain nothing.
_MOST_RELATIONS = 400
_MOST_PIECES = 6
# A contrast is certain only if little else differs: at most this many other words on a side.
_MOST_OTHER_DIFFERENCES = 1
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ]\w+")
# What stands in brackets or after a comma often only says which thing of that name is meant.
_ASIDE = re.compile(r"\([^()]*\)|, [^,]*$")
_COORDINATORS = {"and", "or", "vs", "versus", "with", "plus"}
_LABELS = (Kind.NUMBER, Kind.LETTER)

_Offer = tuple[Relation, str, str]


class _Word(NamedTuple):
    spelling: str
    kind: Kind
    weight: float
    """Its inverse document frequency in the list."""
    rarity: float
    texts: int
    """How many texts of the list have it."""
    classes: int


class _Text(NamedTuple):
    words: dict[str, _Word]
    """Its distinct words, in their order."""
    fillers: dict[str, int]
    names: frozenset[str]
    asides: frozenset[str]
    joined: str
    initials: str
    weight: float
    rarity: float
    function_words: int
    is_negated: bool


class _Leftover(NamedTuple):
    """The words of a text that have no counterpart in the other text."""

    words: int
    main_words: int
    """Those that stand in no aside."""
    weight: float
    share: float
    share_by_rarity: float
    heaviest: float
    rarest: float
    numbers: int
    codes: int
    letters: int
    alternatives: int
    editions: int
    names: int
    fillers: int
    first_word: bool
    function_words: int


class _Shared(NamedTuple):
    """What holds of a pair as a whole."""

    variants: int
    abbreviations: int
    words_cut_short: int
    """Abbreviations that are words themselves, such as mad beside madhouse."""
    initials: int
    slips: int
    slips_to_words: int
    """Those between two words that both exist, such as Austria and Australia."""
    slip_fillers: int
    shortest_slip: int
    parts_of_codes: int
    opposites: bool
    """The leftovers hold two opposites or alternatives, such as lock and unlock."""
    exclusive: bool
    negated: bool
    exchanged: bool
    disorder: float
    shared_weight: float
    shared_rarity: float
    shared_numbers: int
    prose: float
    contrast: bool
    """The texts are alike but for a number, size, direction, negation, edition or name."""
    opposed: bool
    """It is a contrast in which the two cannot both be true, so not one of names."""


class Differences:
    """Aligns pairs of `texts`, whose words `vocabulary` holds."""

    def __init__(
        self, texts: Sequence[str], vocabulary: Vocabulary, frequencies: Frequencies
    ) -> None:
        self._texts, self._vocabulary = texts, vocabulary
        self._weights = frequencies.weights(vocabulary.buckets)
        self._counts = frequencies.counts(vocabulary.buckets)
        self._word = lru_cache(maxsize=1 << 16)(self._read_word)
        self._text = lru_cache(maxsize=1 << 16)(self._read_text)

    def features(self, pairs: np.ndarray) -> Features:
        """Each measure of the leftovers is given for the text with less of it, and with more.

        `same_words` says that the texts differ only in function words, spelling and order.
        """
        width = len(_Leftover._fields)
        rows = (_compared(self._text(one), self._text(other)) for one, other in pairs.tolist())
        table = np.fromiter(rows, (np.float32, 2 * width + len(_Shared._fields)), len(pairs)).T
        features = dict(zip(_Shared._fields, table[2 * width :], strict=True))
        for place, name in enumerate(_Leftover._fields):
            features[f"less_{name}"] = np.minimum(table[place], table[width + place])
            features[f"more_{name}"] = np.maximum(table[place], table[width + place])
        changes = ("more_words", "abbreviations", "slips", "parts_of_codes", "initials", "contrast")
        features["same_words"] = sum(features[name] for name in changes) == 0
        return features

    def _read_word(self, number: int) -> _Word:
        spelling, kind = self._vocabulary.spellings[number], self._vocabulary.kinds[number]
        rarity = 0.1 if kind is Kind.FUNCTION_WORD else rarity_in_english(spelling)
        weight, texts = float(self._weights[number]), int(self._counts[number])
        return _Word(spelling, kind, weight, rarity, texts, CLASSES.get(spelling, 0))

    def _read_text(self, number: int) -> _Text:
        span = slice(*self._vocabulary.starts[number : number + 2])
        words = [self._word(each) for each in self._vocabulary.words[span].tolist()]
        spellings = [word.spelling for word in words]
        content = [word.spelling for word in words if word.kind is not Kind.FUNCTION_WORD]
        return _Text(
            words=dict(zip(spellings, words, strict=True)),
            fillers=dict(zip(spellings, self._vocabulary.fillers[span].tolist(), strict=True)),
            names=frozenset(words_of(" ".join(_CAPITALISED.findall(self._texts[number])))),
            asides=frozenset(words_of(" ".join(_ASIDE.findall(self._texts[number])))),
            joined="".join(spellings),
            initials="".join(spelling[0] for spelling in content),
            weight=sum(word.weight for word in words),
            rarity=sum(word.rarity for word in words),
            function_words=len(words) - len(content),
            is_negated=any(word.kind is Kind.NEGATION for word in words),
        )


def _compared(one: _Text, other: _Text) -> tuple[float, ...]:
    ours = {spelling: word for spelling, word in one.words.items() if spelling not in other.words}
    theirs = {spelling: word for spelling, word in other.words.items() if spelling not in one.words}
    compounds = _drop_compounds(ours, theirs, other) + _drop_compounds(theirs, ours, one)
    offers = _relations(ours, theirs)
    related = _drop_related(ours, theirs, offers)
    relations = [found for found, _, _ in related]
    slips = [(word, twin) for found, word, twin in related if found is Relation.SLIP]
    first, second = _leftover(one, ours), _leftover(other, theirs)

    order = [spelling for spelling in one.words if spelling in other.words]
    other_order = [spelling for spelling in other.words if spelling in one.words]
    exchanged = order != other_order and _is_exchange(order, other_order, one)
    # Of the related words, only opposites are left on both sides.
    opposites = any(spelling in ours and twin in theirs for _, spelling, twin in offers)
    exclusive = opposites or _have_other_labels(ours, theirs)
    negated = one.is_negated != other.is_negated
    is_opposed = exclusive or negated or exchanged or first.editions != second.editions
    is_contrast = _is_contrast(first, second, is_opposed)
    shared = _Shared(
        variants=relations.count(Relation.VARIANT) + compounds,
        abbreviations=relations.count(Relation.ABBREVIATION),
        words_cut_short=sum(
            min(word, twin, key=lambda each: len(each.spelling)).rarity < 1
            for found, word, twin in related
            if found is Relation.ABBREVIATION
        ),
        initials=relations.count(Relation.INITIAL),
        slips=len(slips),
        slips_to_words=sum(word.rarity < 1 and twin.rarity < 1 for word, twin in slips),
        slip_fillers=max((min(word.texts, twin.texts) for word, twin in slips), default=0),
        shortest_slip=min((len(each.spelling) for slip in slips for each in slip), default=20),
        parts_of_codes=relations.count(Relation.PART_OF_CODE),
        opposites=opposites,
        exclusive=exclusive,
        negated=negated,
        exchanged=exchanged,
        disorder=_disorder(order, other_order),
        shared_weight=one.weight + other.weight - first.weight - second.weight,
        shared_rarity=max((one.words[spelling].rarity for spelling in order), default=0),
        shared_numbers=sum(one.words[spelling].kind is Kind.NUMBER for spelling in order),
        prose=(one.function_words + other.function_words) / (len(one.words) + len(other.words)),
        contrast=is_contrast,
        opposed=is_contrast and is_opposed,
    )
    return *first, *second, *shared


def _drop_compounds(ours: dict[str, _Word], theirs: dict[str, _Word], other: _Text) -> int:
    """Drop each of `ours` that the other text has in pieces or spelled out, with those words.

    So "tshirt" meets "t shirt", and "ibm" meets "International Business Machines".
    """
    dropped = 0
    for spelling in [each for each in ours if each in other.joined or each in other.initials]:
        # Short numbers in pieces are other numbers: 15 is not 1 and 5.
        if len(spelling) >= (2 if spelling.isalpha() else 4):
            pieces = _pieces(spelling, other)
            # By chance, a word may be the initials of words that both texts have.
            are_enough = any if "".join(pieces) == spelling else all
            if pieces and are_enough(piece in theirs for piece in pieces):
                dropped += 1
                del ours[spelling]
                for piece in pieces:
                    theirs.pop(piece, None)
    return dropped


def _pieces(spelling: str, text: _Text) -> list[str]:
    words = list(text.words)
    for start in (place for place, word in enumerate(words) if spelling.startswith(word)):
        for end in range(start + 2, min(start + _MOST_PIECES, len(words)) + 1):
            if "".join(words[start:end]) == spelling:
                return words[start:end]
    is_acronym = spelling.isalpha() and (len(spelling) > 2 or spelling in ("us", "uk", "eu"))
    if is_acronym and (start := text.initials.find(spelling)) >= 0:
        content = [each for each in words if text.words[each].kind is not Kind.FUNCTION_WORD]
        return content[start : start + len(spelling)]
    return []


def _relations(ours: dict[str, _Word], theirs: dict[str, _Word]) -> list[_Offer]:
    """Each two leftover words that are related at all, closest first."""
    if len(ours) * len(theirs) > _MOST_RELATIONS:
        return []
    unrelated = Relation.NONE
    return sorted(
        (found, spelling, twin)
        for spelling in ours
        for twin in theirs
        if (found := relation(spelling, twin)) is not unrelated
    )


def _drop_related(
    ours: dict[str, _Word], theirs: dict[str, _Word], offers: list[_Offer]
) -> list[tuple[Relation, _Word, _Word]]:
    """Pair off words that may stand for one another. Opposites stay."""
    related: list[tuple[Relation, _Word, _Word]] = []
    for found, spelling, twin in offers:
        if found is not Relation.OPPOSITE and spelling in ours and twin in theirs:
            related.append((found, ours.pop(spelling), theirs.pop(twin)))
    return related


def _leftover(text: _Text, left: dict[str, _Word]) -> _Leftover:
    function_word = Kind.FUNCTION_WORD
    content = [word for word in left.values() if word.kind is not function_word]
    columns = zip(*content, strict=True) if content else [()] * len(_Word._fields)
    spellings, kinds, weights, rarities, _, classes = columns
    weight = sum(weights)
    return _Leftover(
        words=len(content),
        main_words=len(content) - len(text.asides.intersection(spellings)),
        weight=weight,
        share=weight / text.weight,
        share_by_rarity=sum(rarities) / text.rarity,
        heaviest=max(weights, default=0),
        rarest=max(rarities, default=0),
        numbers=kinds.count(Kind.NUMBER),
        codes=kinds.count(Kind.CODE),
        letters=kinds.count(Kind.LETTER),
        alternatives=len(classes) - classes.count(0),
        editions=len(EDITIONS.intersection(left)),
        names=len(text.names.intersection(spellings)),
        fillers=max(map(text.fillers.__getitem__, spellings), default=0),
        first_word=bool(content) and spellings[0] == next(iter(text.words)),
        function_words=len(left) - len(content),
    )


def _have_other_labels(ours: dict[str, _Word], theirs: dict[str, _Word]) -> bool:
    """Whether the leftovers hold two numbers or two letters."""
    if len(ours) * len(theirs) > _MOST_RELATIONS:
        return False
    ours_label, theirs_label = (any(w.kind in _LABELS for w in s.values()) for s in (ours, theirs))
    # "A" and "I" are function words, unless they stand against a letter or a number.
    return (ours_label and (theirs_label or "a" in theirs or "i" in theirs)) or (
        theirs_label and ("a" in ours or "i" in ours)
    )


def _is_exchange(order: list[str], other_order: list[str], text: _Text) -> bool:
    """Whether two words have changed places, as in "from Rome to Oslo" or in 3/4 and 4/3."""
    places = [
        at for at, pair in enumerate(zip(order, other_order, strict=True)) if len({*pair}) > 1
    ]
    if len(places) != 2:
        return False
    kinds = {text.words[order[place]].kind for place in places}
    between = set(order[places[0] + 1 : places[1]])
    is_across_words = bool(between - _COORDINATORS) and Kind.FUNCTION_WORD not in kinds
    return is_across_words or kinds == {Kind.NUMBER}


def _disorder(order: list[str], other_order: list[str]) -> float:
    """The share of shared words that follow another word in the one text than in the other."""
    if order == other_order:
        return 0.0
    steps = set(zip(order, order[1:], strict=False))
    kept = sum(step in steps for step in zip(other_order, other_order[1:], strict=False))
    return 1 - kept / len(steps)


def _is_contrast(first: _Leftover, second: _Leftover, is_opposed: bool) -> bool:
    if is_opposed:
        return max(first.words, second.words) <= 1 + _MOST_OTHER_DIFFERENCES
    is_replaced = first.words == second.words == 1
    return is_replaced and min(first.names + first.codes, second.names + second.codes) > 0
