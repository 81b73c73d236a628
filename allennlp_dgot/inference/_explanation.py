"""Why a model gave a pair its score."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Optional

from allennlp_dgot.errors import InputError

# Transport sends every word somewhere. A link is a match if its ground cost is at most this, or at
# most the second where each word is the other's nearest.
_MOST_COST, _MOST_MUTUAL_COST = 0.3, 0.65
_REORDERING = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def visible(text: str) -> str:
    """Control characters spelled out, since they would steer a terminal or break XML."""
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs", "Cn") or c in _REORDERING else c
        for c in " ".join(text.split())
    )


@dataclass(frozen=True)
class Word:
    text: str
    weight: float
    """Its mass in transport; for GAPX its share of the value, above 0 against a paraphrase."""
    unmatched: bool = False


@dataclass(frozen=True)
class Link:
    index1: int
    index2: int
    mass: float
    cost: float


def _matches(alignment: Iterable[Mapping[str, Any]]) -> list[Link]:
    links = [Link(**{key.name: link[key.name] for key in fields(Link)}) for link in alignment]
    dearest_first = sorted(links, key=lambda link: -link.cost)
    nearest1 = {link.index1: link for link in dearest_first}
    nearest2 = {link.index2: link for link in dearest_first}

    def most_cost(link: Link) -> float:
        is_mutual = nearest1[link.index1] is link is nearest2[link.index2]
        return _MOST_MUTUAL_COST if is_mutual else _MOST_COST

    return [link for link in links if link.cost <= most_cost(link)]


@dataclass(frozen=True)
class Explanation:
    """The score of one pair, with its words, their weights and the links between them. Print it."""

    id: str
    text1: str
    text2: str
    score: float
    threshold: float
    words1: list[Word]
    words2: list[Word]
    links: list[Link]
    """Between matched words, heaviest first."""
    terms: dict[str, float]
    """What adds up to the distance, or to GAPX's value."""
    truncated: bool
    value: Optional[float] = None
    """GAPX's value, which is below 0 for a paraphrase. Such a model has no links."""
    base_score: Optional[float] = None
    """An adapted model's score before its correction. The terms account for this one."""

    @classmethod
    def of(
        cls, texts: tuple[str, str], prediction: Mapping[str, Any], threshold: float
    ) -> "Explanation":
        key = "contributions" if "contributions1" in prediction else "weights"
        if f"{key}1" not in prediction:
            raise InputError("this model has no alignment or word values; give a dg_ot or gapx one")
        links = _matches(prediction.get("alignment", ()))

        def words(side: int) -> list[Word]:
            matched = {link.index1 if side == 1 else link.index2 for link in links}
            read = zip(prediction[f"tokens{side}"], prediction[f"{key}{side}"], strict=True)
            return [
                Word(visible(text), weight, key == "weights" and place not in matched)
                for place, (text, weight) in enumerate(read)
            ]

        return cls(
            id=visible(prediction["id"]),
            text1=visible(texts[0]),
            text2=visible(texts[1]),
            score=prediction["score"],
            threshold=threshold,
            words1=words(1),
            words2=words(2),
            links=links,
            terms=prediction.get("terms", {}),
            truncated=prediction["truncated"],
            value=prediction.get("value"),
            base_score=prediction.get("base_score"),
        )

    @property
    def paraphrase(self) -> bool:
        return self.score >= self.threshold

    @property
    def verdict(self) -> str:
        decision = "Paraphrase" if self.paraphrase else "Not a paraphrase"
        value = "" if self.value is None else f", value {self.value:+.2f}"
        if self.base_score is not None:
            value += f"; {self.base_score:.2f} before adapting"
        cut = "; a text was cut short" if self.truncated else ""
        return f"{decision}: score {self.score:.2f}, threshold {self.threshold:.2f}{value}{cut}"

    @property
    def reasons(self) -> str:
        """The terms that matter, largest first, or an empty string."""
        terms = sorted(self.terms.items(), key=lambda term: -abs(term[1]))
        parts = [
            f"{name.replace('_', ' ')} {size:.2f}" for name, size in terms if abs(size) >= 0.005
        ]
        total = "Distance" if self.value is None else "Value"
        return f"{total} from {', '.join(parts)}" if parts else ""

    def shown_weight(self, word: Word) -> str:
        return f"{word.weight:.0%}" if self.value is None else f"{word.weight:+.2f}"

    def __str__(self) -> str:
        lines = [
            f"1: {self.text1}",
            f"2: {self.text2}",
            self.verdict,
            *filter(None, [self.reasons]),
        ]

        def listed(words: list[Word]) -> str:
            return ", ".join(f"{word.text} ({self.shown_weight(word)})" for word in words) or "none"

        if self.value is not None:
            lines.append("Each word's share of the value; above 0 it speaks against a paraphrase.")
            return "\n".join(
                [*lines, f"In 1: {listed(self.words1)}", f"In 2: {listed(self.words2)}"]
            )
        rows = [("text 1", "weight", "text 2", "weight", "cost")]
        for link in sorted(self.links, key=lambda link: (link.index1, link.index2)):
            one, other = self.words1[link.index1], self.words2[link.index2]
            weights = map(self.shown_weight, (one, other))
            rows.append((one.text, next(weights), other.text, next(weights), f"{link.cost:.2f}"))
        left, right = (min(30, max(len(row[column]) for row in rows)) for column in (0, 2))
        if self.links:
            lines += [f"  {a:{left}} {b:>6}   {c:{right}} {d:>6} {e:>6}" for a, b, c, d, e in rows]
        for side, words in (("1", self.words1), ("2", self.words2)):
            lines.append(f"Unmatched in {side}: {listed([w for w in words if w.unmatched])}")
        return "\n".join(lines)
