"""Reasons why two texts are far apart. A transport head can add them up."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError

from allennlp_dgot.modules.backbones.backbone import TokenStates
from allennlp_dgot.modules.backbones.spelling import Spelling
from allennlp_dgot.text.frozen import FOREIGN, WordKind

# Outside these numbers of words, a text's length changes no term. They were chosen on validation
# pairs.
_SHORTEST, _LONGEST = 7, 30


@dataclass(frozen=True)
class Match:
    """A batch of pairs after transport."""

    first: TokenStates
    second: TokenStates
    cost: torch.Tensor
    plan: torch.Tensor
    """Both of shape (batch, m, n)."""
    distance: torch.Tensor
    """Shape: (batch,)"""

    @property
    def spellings(self) -> tuple[Spelling, Spelling]:
        if self.first.spelling is None or self.second.spelling is None:
            raise ConfigurationError("This term needs a backbone that reads raw text.")
        return self.first.spelling, self.second.spelling

    @cached_property
    def same_word(self) -> torch.Tensor:
        """Shape: (batch, m, n)"""
        one, other = self.spellings
        return (one.keys.unsqueeze(2) == other.keys.unsqueeze(1)) & self.first.mask.unsqueeze(2)

    @cached_property
    def _is_lacked(self) -> tuple[torch.Tensor, torch.Tensor]:
        same = self.same_word
        return self.first.mask & ~same.any(dim=2), self.second.mask & ~same.any(dim=1)

    @cached_property
    def lacked_shapes(self) -> list[torch.Tensor]:
        """For each text the shapes of the words that the other lacks, and 0 for the rest."""
        sides = zip(self.spellings, self._is_lacked, strict=True)
        return [is_lacked * side.shapes for side, is_lacked in sides]

    def lacked(self, kind: WordKind) -> torch.Tensor:
        """How many words of a kind each text has that the other lacks. Shape: (batch, 2)"""
        sides = zip(self.spellings, self._is_lacked, strict=True)
        return torch.stack([((side.kinds == kind) & own).sum(dim=1) for side, own in sides], dim=1)

    def relative_length(self, shortest: int = _SHORTEST, longest: int = _LONGEST) -> torch.Tensor:
        """The shorter text's words, kept within the two bounds, over `shortest`. Shape: (batch,)"""
        words = torch.minimum(self.first.mask.sum(dim=1), self.second.mask.sum(dim=1))
        return words.float().clamp(shortest, longest) / shortest

    @cached_property
    def surplus_words(self) -> list[torch.Tensor]:
        """How many words each text has that the other lacks, or has less often. Shape: (batch,)"""
        in_other = self.same_word.sum(dim=2), self.same_word.sum(dim=1)
        masks, counts = (self.first.mask, self.second.mask), []
        for side, mask, theirs in zip(self.spellings, masks, in_other, strict=True):
            ours = (side.keys.unsqueeze(2) == side.keys.unsqueeze(1)).sum(dim=2)
            # Each use of a word carries an equal share of that word's surplus.
            shares = (1 - theirs.float() / ours.float()).clamp(min=0)
            counts.append((shares * (mask & (side.kinds != WordKind.JOINER))).sum(dim=1))
        return counts


def judgement(states: TokenStates, judge: str) -> torch.Tensor:
    """The log-odds that the backbone's judge of this name gives each pair. Shape: (batch,)"""
    if judge not in states.judgements:
        raise ConfigurationError(f"The backbone has no judge named {judge!r}.")
    return states.judgements[judge]


class Term(torch.nn.Module, Registrable):
    """A symmetric, non-negative value times a positive weight, which is learned from `weight`."""

    def __init__(self, weight: float = 1.0) -> None:
        super().__init__()
        if not weight > 0:
            raise ConfigurationError(f"a term's weight must be positive, not {weight}")
        self.log_weight = torch.nn.Parameter(torch.tensor(float(weight)).log())

    def value(self, match: Match) -> torch.Tensor:
        """Shape: (batch,)"""
        raise NotImplementedError

    def forward(self, match: Match) -> torch.Tensor:
        return self.log_weight.exp() * self.value(match)


@Term.register("transport")
class TransportTerm(Term):
    def value(self, match: Match) -> torch.Tensor:
        return match.distance


@Term.register("cosine")
class CosineTerm(Term):
    """The cosine distance between the two summaries."""

    def value(self, match: Match) -> torch.Tensor:
        first, second = match.first.summary, match.second.summary
        if first is None or second is None:
            raise ConfigurationError("This term needs a backbone that gives summaries.")
        return (1 - torch.cosine_similarity(first.float(), second.float())).clamp(min=0)


@Term.register("length")
class LengthTerm(Term):
    """The log of the shorter text's words, between `shortest` and `longest`.

    The other terms are means, in which one difference counts for less the longer the texts are.
    """

    def __init__(self, shortest: int = _SHORTEST, longest: int = _LONGEST, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._shortest, self._longest = shortest, longest

    def value(self, match: Match) -> torch.Tensor:
        return match.relative_length(self._shortest, self._longest).log()


@Term.register("judgement")
class JudgementTerm(Term):
    """1 - p for the probability p that the backbone's `judge` gives, or with `surprisal` -log p.

    `midpoint` is taken from the judge's log-odds first. With `within` the term fades by 1/e for
    each such step of the transport distance, and so counts only where the wording is close.
    """

    def __init__(
        self,
        judge: str,
        surprisal: bool = False,
        midpoint: float = 0.0,
        within: float = math.inf,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._judge, self._surprisal = judge, surprisal
        self._midpoint, self._within = midpoint, within

    def value(self, match: Match) -> torch.Tensor:
        against = self._midpoint - judgement(match.first, self._judge)
        value = torch.nn.functional.softplus(against) if self._surprisal else against.sigmoid()
        return value * (-match.distance / self._within).exp()


@Term.register("detail")
class DetailTerm(JudgementTerm):
    """A judgement that counts only where few words differ.

    There the differing words are the whole difference, and a strict judge is right. Between freely
    reworded texts the same judge would refuse too much. An added word counts 1 and a replaced word
    4. The term counts almost in full up to half of `reach`, and 1/e as much at `reach`.

    A judge that was taught on short texts errs more on long ones. So the term is divided by the
    shorter text's length, as the `length` term measures it, to the power `length_exponent`.
    """

    # These two, and the default reach, were chosen on validation pairs.
    _REPLACED_WORD, _STEEPNESS = 4, 4

    def __init__(self, reach: float = 6.0, length_exponent: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._reach, self._length_exponent = reach, length_exponent

    def value(self, match: Match) -> torch.Tensor:
        one, other = match.surplus_words
        added, replaced = (one - other).abs(), torch.minimum(one, other)
        changed = added + self._REPLACED_WORD * replaced
        fading = (-((changed / self._reach) ** self._STEEPNESS)).exp()
        return super().value(match) * fading / match.relative_length() ** self._length_exponent


class _Conflict(Term):
    """A small difference that changes the meaning, and that encoders hardly see.

    It counts in full where the texts have the same plain words, and 1/e as much where they differ
    in `reach` of them: in freely reworded texts such a difference often means nothing.
    """

    def __init__(self, reach: float = 5.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._reach = reach

    def strength(self, match: Match) -> torch.Tensor:
        """In [0, 1]. Shape: (batch,)"""
        raise NotImplementedError

    def value(self, match: Match) -> torch.Tensor:
        return self.strength(match) * (-match.lacked(WordKind.PLAIN).sum(dim=1) / self._reach).exp()


class _Replacement(_Conflict):
    """Each text has a word of one kind that the other lacks."""

    _kind: WordKind

    def strength(self, match: Match) -> torch.Tensor:
        return (match.lacked(self._kind) > 0).all(dim=1).float()


@Term.register("numbers")
class NumbersTerm(_Replacement):
    _kind = WordKind.NUMBER


@Term.register("names")
class NamesTerm(_Replacement):
    _kind = WordKind.NAME


@Term.register("digits")
class DigitsTerm(_Conflict):
    """Each text has a word that the other has only with other digits, as 10001 and 10002.

    Numbers of unlike form, such as 3 pm and 15:00, may be one quantity, and do not count.
    """

    def strength(self, match: Match) -> torch.Tensor:
        one, other = match.lacked_shapes
        alike = (one.unsqueeze(2) == other.unsqueeze(1)) & (one > 0).unsqueeze(2)
        return alike.float().amax(dim=(1, 2))


@Term.register("signs")
class SignsTerm(_Conflict):
    """The texts settle one thing in two ways, as -50 and 50, > and <, or 5 mg and 5 g do."""

    def strength(self, match: Match) -> torch.Tensor:
        one, other = (side.signs for side in match.spellings)
        if one is None or other is None:
            raise ConfigurationError("This term needs a backbone that reads signs.")
        one, other = one.unsqueeze(2), other.unsqueeze(1)
        # Shape: (batch, m, n)
        same_subject = (one[..., 0] == other[..., 0]) & (one[..., 0] > 0)
        same = (same_subject & (one[..., 1] == other[..., 1])).float()
        is_matched = same.amax(dim=2, keepdim=True) + same.amax(dim=1, keepdim=True) > 0
        return (same_subject & ~is_matched).float().amax(dim=(1, 2))


@Term.register("foreign")
class ForeignTerm(Term):
    """Each text has words in other scripts, or emoji, that the other lacks.

    An English encoder reads them all as much the same. This is the root of their smaller share.
    """

    def value(self, match: Match) -> torch.Tensor:
        sides = zip(match.lacked_shapes, (match.first.mask, match.second.mask), strict=True)
        one, other = ((own == FOREIGN).float().sum(dim=1) / mask.sum(dim=1) for own, mask in sides)
        return torch.minimum(one, other).sqrt()


@Term.register("negation")
class NegationTerm(_Conflict):
    """Only one of the texts has a negation."""

    def strength(self, match: Match) -> torch.Tensor:
        one, other = ((side.kinds == WordKind.NEGATION).any(dim=1) for side in match.spellings)
        return (one != other).float()


@Term.register("word_order")
class WordOrderTerm(_Conflict):
    """Two words or phrases have changed sides around a third, as in "A beat B" and "B beat A".

    Moving a phrase makes no such pattern. "A and B" does not count, nor do sides of unlike length,
    such as a quotation and its speaker.
    """

    def strength(self, match: Match) -> torch.Tensor:
        plan, (one, other) = match.plan, match.spellings
        rows, columns = plan.sum(dim=2, keepdim=True), plan.sum(dim=1, keepdim=True)
        # Near 1 where two alike words send their mass to each other and nowhere else.
        is_mutual = plan.square() / (rows * columns).clamp(min=1e-12)
        links = (2 * is_mutual - 1).clamp(min=0) * (2 - 3 * match.cost).clamp(0, 1)
        # The states of "from" and "to" can be so alike that the plan blurs them.
        same = match.same_word.float()
        is_only_match = same.sum(dim=2, keepdim=True) * same.sum(dim=1, keepdim=True) == 1
        links = torch.maximum(links, same * is_only_match)
        is_joiner = (one.kinds == WordKind.JOINER).unsqueeze(2)
        links = links.masked_fill(is_joiner | (other.kinds == WordKind.JOINER).unsqueeze(1), 0)
        # For each cell, the links that start before it and end after it, and the reverse.
        before_both = links.cumsum(dim=1).cumsum(dim=2)
        overtaking = before_both[:, :, -1:] - before_both
        overtaken = before_both[:, -1:, :] - before_both
        is_balanced = (2 - (overtaking - overtaken).abs() / 1.5).clamp(0, 1)
        exchanged = links * torch.minimum(overtaking, overtaken).clamp(0, 1) * is_balanced
        return exchanged.amax(dim=(1, 2))
