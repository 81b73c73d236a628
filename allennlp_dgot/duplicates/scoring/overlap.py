"""Features that are cheap enough for every candidate pair: shared spelling, and neighbours."""

import numpy as np

from allennlp_dgot.duplicates.blocking.neighbours import cosines, in_parts
from allennlp_dgot.duplicates.blocking.vocabulary import Frequencies, Vocabulary, spans
from allennlp_dgot.text import Kind

Features = dict[str, np.ndarray]
"""A value for each pair, under each feature's name."""

# One bit stands for each target of a block, in a few words of 64 bits.
_WORDS_OF_BITS = 8
_TARGETS_AT_A_TIME = 64 * _WORDS_OF_BITS
_PAIRS_AT_A_TIME = 2048
_NEIGHBOURS = 10
_CONTAINED = 0.95


def pair_features(
    pairs: np.ndarray, vectors: np.ndarray, vocabulary: Vocabulary, frequencies: Frequencies
) -> Features:
    """The features that depend on no other pair."""
    return {"cosine": cosines(vectors, pairs)} | spelling_features(pairs, vocabulary, frequencies)


def spelling_features(
    pairs: np.ndarray, vocabulary: Vocabulary, frequencies: Frequencies
) -> Features:
    # Shape of each: (2, pairs), for each text of a pair beside the other.
    covered, worst_word, worst_code, best_code, length = _transport(pairs, vocabulary, frequencies)
    return {
        "spelling": np.sqrt(covered.prod(axis=0)),
        "contained": covered.max(axis=0),
        "shared_code": best_code.max(axis=0),
        "other_code": worst_code.min(axis=0),
        "other_word": worst_word.min(axis=0),
        "words": length.min(axis=0),
    }


class Neighbours:
    """How each pair stands among the other pairs of its two texts.

    In a crowd of look-alikes a high similarity says little, and far from all others a low one
    says much. `pairs` are numbers of `size` texts, and `features` are their `pair_features`.
    """

    def __init__(self, size: int, pairs: np.ndarray, features: Features) -> None:
        measures = _measures(features).items()
        self._best = {name: _best_values(size, pairs, values) for name, values in measures}
        # A short text that many others hold, such as the name of a town, is the same as none.
        contained = pairs[features["contained"] > _CONTAINED]
        self._holders = np.bincount(contained.ravel(), minlength=size)

    def features(self, pairs: np.ndarray, features: Features) -> Features:
        """For some of the pairs, with their own `pair_features`."""
        found = {}
        for name, values in _measures(features).items():
            best = self._best[name]
            leads = _leads(pairs, values, best)
            found[f"{name}_lead"] = leads.min(axis=1)
            found[f"{name}_best_lead"] = leads.max(axis=1)
            found[f"{name}_over_tenth"] = values - best[pairs, -1].mean(axis=1)
        # These two are of the last measure, which holds both the others.
        found["first_text_lead"] = leads[:, 0]
        found["over_third"] = values - best[pairs, 2].mean(axis=1)
        found["holders"] = self._holders[pairs].max(axis=1)
        return found


def _measures(features: Features) -> Features:
    cosine, spelling = features["cosine"], features["spelling"]
    return {"cosine": cosine, "spelling": spelling, "both": (cosine + spelling) / 2}


def leads_over_rivals(size: int, pairs: np.ndarray, values: np.ndarray) -> np.ndarray:
    """By how much each pair's value passes the best other one of each of its texts.

    Where a text has no other pair, that counts as a value of 0. Shape: (pairs, 2)
    """
    return _leads(pairs, values, _best_values(size, pairs, values))


def margins(size: int, pairs: np.ndarray, values: np.ndarray, rank: int) -> np.ndarray:
    """By how much each pair's value passes that of its texts' pairs at this `rank`, or NaN."""
    usual = _best_values(size, pairs, values)[:, rank - 1]
    return values - np.where(usual > 0, usual, np.nan)[pairs].mean(axis=1)


def _leads(pairs: np.ndarray, values: np.ndarray, best: np.ndarray) -> np.ndarray:
    first, second = best[pairs, 0], best[pairs, 1]
    return values[:, None] - np.where(first <= values[:, None], second, first)


def _best_values(size: int, pairs: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each text's highest values in falling order, padded with 0. Shape: (size, neighbours)"""
    by_value = np.argsort(-values)
    # One plain sort orders the pairs' ends by their text, and each text's by the rank of its value.
    keys = pairs[by_value].astype(np.int64) * len(pairs)
    keys += np.arange(len(pairs))[:, None]
    (keys := keys.ravel()).sort()
    counts = np.bincount(pairs.ravel(), minlength=size)
    starts, best = counts.cumsum() - counts, np.zeros((size, _NEIGHBOURS), values.dtype)
    for rank in range(_NEIGHBOURS):
        texts = np.flatnonzero(counts > rank)
        best[texts, rank] = values[by_value[keys[starts[texts] + rank] % len(pairs)]]
    return best


def _transport(pairs: np.ndarray, vocabulary: Vocabulary, frequencies: Frequencies) -> np.ndarray:
    """Relaxed transport of each text's words onto the other text, by their spelling.

    A word weighs its inverse document frequency. Its cost is the share of its 4-grams that the
    other text lacks, so `kdl46v51` is nearly at home beside `kdl46v51b`.

    Shape: (5, 2, pairs). The five are the weighted share of grams that the other text has, the
    highest cost of a word, the weight of the rarest code that is missing, that of the rarest code
    that is shared, and the number of words.
    """
    word_weights = frequencies.weights(vocabulary.buckets)
    gram_weights = frequencies.weights(vocabulary.grams) ** 2
    has_digits = vocabulary.is_of(Kind.NUMBER, Kind.CODE)
    distinct, gram_numbers = np.unique(vocabulary.grams, return_inverse=True)
    # For each gram, a bit for each target of the current block that has it.
    holders = np.zeros(len(distinct) * _WORDS_OF_BITS, np.uint64)

    def in_holders(spelled: _Spelled) -> np.ndarray:
        return gram_numbers[spelled.grams] * _WORDS_OF_BITS + spelled.words_of_bits

    def terms_of(sources: np.ndarray, slots: np.ndarray) -> tuple[np.ndarray, ...]:
        spelled = _Spelled(vocabulary, sources, slots)
        is_held = (holders[in_holders(spelled)] & spelled.bits).astype(bool)
        shares = np.add.reduceat(is_held, spelled.word_starts, dtype=np.float32) / spelled.sizes
        weights, by_gram = gram_weights[spelled.grams], spelled.word_starts[spelled.text_starts]
        rarities, is_code = word_weights[spelled.words], has_digits[spelled.words]
        missing_codes = rarities * is_code * (shares < 0.8)
        shared_codes = rarities * is_code * (spelled.sizes > 2) * shares**2
        return (
            np.add.reduceat(weights * is_held, by_gram) / np.add.reduceat(weights, by_gram),
            np.maximum.reduceat(rarities * (1 - shares), spelled.text_starts),
            np.maximum.reduceat(missing_codes, spelled.text_starts),
            np.maximum.reduceat(shared_codes, spelled.text_starts),
            np.diff(spelled.text_starts, append=len(spelled.words)),
        )

    sources = pairs.T.ravel()
    targets, ranks = np.unique(pairs.T[::-1].ravel(), return_inverse=True)
    blocks, slots = np.divmod(ranks, _TARGETS_AT_A_TIME)
    order = np.argsort(ranks, kind="stable")
    places_by_block = np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1)
    terms = np.zeros((5, len(order)), np.float32)
    for own, places in zip(in_parts(targets, _TARGETS_AT_A_TIME), places_by_block, strict=False):
        held = _Spelled(vocabulary, own, np.arange(len(own)))
        np.bitwise_or.at(holders, marked := in_holders(held), held.bits)
        for part in in_parts(places, _PAIRS_AT_A_TIME):
            terms[:, part] = terms_of(sources[part], slots[part])
        holders[marked] = 0
    return terms.reshape(5, 2, -1)


class _Spelled:
    """The words and grams of some texts, end to end. Each gram has the bit of its text's slot."""

    def __init__(self, vocabulary: Vocabulary, texts: np.ndarray, slots: np.ndarray) -> None:
        places, self.text_starts, lengths = spans(vocabulary.starts, texts)
        self.words = vocabulary.words[places]
        self.grams, self.word_starts, self.sizes = spans(vocabulary.gram_starts, self.words)
        grams_a_text = np.add.reduceat(self.sizes, self.text_starts)
        self.words_of_bits = (slots // 64).repeat(grams_a_text)
        self.bits = (np.uint64(1) << (slots % 64).astype(np.uint64)).repeat(grams_a_text)
