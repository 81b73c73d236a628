"""Edits of a real sentence that follow its parse. Each returns None where it does not apply."""

from random import Random
from typing import Optional

from spacy.tokens import Doc, Span, Token

from recipes._rewrites import Rule, capitalized
from recipes.details._material import drawn_phrase, uncapitalized

ParsedEdit = Rule[Doc]

# Dropping one of these changes the tone, and not the matter.
_FILLER_WORDS = "just really actually please kindly basically simply exactly also currently totally"
_FILLERS = set(_FILLER_WORDS.split())
# Whether dropping one of these changes the matter is unclear, so they always stay.
_VAGUE = {"specific", "particular", "certain", "good", "great", "nice", "proper", "right", "little"}
_OWNING = ("'s", "")
_CLAUSES = ("prep", "advcl", "relcl", "acl", "npadvmod")
_SYMMETRIC_WORDS = {"and", "or", "between", "vs", "vs.", "versus", "with", "compare", "same", "&"}
_FEWEST_WORDS_LEFT = 3


def _phrase_of(token: Token) -> Span:
    return token.doc[token.left_edge.i : token.right_edge.i + 1]


def _replaced(doc: Doc, *changes: tuple[Span, str]) -> str:
    text = doc.text
    for span, new in sorted(changes, key=lambda change: -change[0].start_char):
        text = text[: span.start_char] + new + text[span.end_char :]
    text = " ".join(text.split()).lstrip(", ")
    for mark in ".,?!":
        text = text.replace(f" {mark}", mark) if text.endswith(mark) else text
    return capitalized(text) if doc.text[0].isupper() else text


def _has_content(span: Span) -> bool:
    kinds = ("NOUN", "PROPN", "NUM", "ADJ")
    return any(t.pos_ in kinds and t.lower_ not in _VAGUE and not t.is_stop for t in span)


def _modifiers(doc: Doc) -> list[Span]:
    """The phrases that narrow down a sentence, and that it can do without."""
    phrases = [_phrase_of(t) for t in doc if t.dep_ in _CLAUSES and t.lower_ != "of"]
    return [p for p in phrases if _has_content(p) and len(doc) - len(p) > _FEWEST_WORDS_LEFT]


def _without_modifier(doc: Doc, draw: Random) -> Optional[str]:
    phrases = _modifiers(doc)
    return _replaced(doc, (draw.choice(phrases), "")) if phrases else None


def _without_adjective(doc: Doc, draw: Random) -> Optional[str]:
    words = [
        _phrase_of(token)
        for token in doc
        if token.dep_ in ("amod", "compound", "conj") and token.head.pos_ == "NOUN"
    ]
    if not (words := [word for word in words if _has_content(word)]):
        return None
    word = draw.choice(words)
    has_joiner = word.root.dep_ == "conj" and doc[word.start - 1].dep_ == "cc"
    return _replaced(doc, (doc[word.start - has_joiner : word.end], ""))


def _roles_exchanged(doc: Doc, draw: Random) -> Optional[str]:
    if any(token.lower_ in _SYMMETRIC_WORDS for token in doc):
        return None
    # In "A is B" the two sides may change places.
    chunks = [c for c in doc.noun_chunks if _has_content(c) and c.root.head.lemma_ != "be"]
    chunks = [c for c in chunks if c[0].tag_ not in ("WDT", "WP", "WRB") and c.root.dep_ != "ROOT"]
    if len(chunks) < 2:
        return None
    one, other = draw.sample(chunks, 2)
    is_same_role = one.root.head.lower_ == other.root.head.lower_ and one.root.dep_ == "pobj"
    return None if is_same_role else _replaced(doc, (one, other.text), (other, one.text))


def _name_altered(doc: Doc, draw: Random) -> Optional[str]:
    """A name gets another part, or one more."""
    names = [token for token in doc if token.pos_ == "PROPN" and token.is_title and token.i]
    if not names:
        return None
    name = draw.choice(names)
    before = draw.choice(["North", "South", "East", "West", "New", "Upper", "Old", "Little"])
    after = draw.choice(["II", "III", "Jr.", "Pro", "Plus", "Lite", "2", "X", "Express", "Heights"])
    other = drawn_phrase(draw.choice(["surname", "first_name", "city"]), draw)
    new = draw.choice([f"{before} {name}", f"{name} {after}", other, other])
    return _replaced(doc, (doc[name.i : name.i + 1], new))


def _modifier_moved(doc: Doc, draw: Random) -> Optional[str]:
    phrases = [p for p in _modifiers(doc) if p.root.head.dep_ == "ROOT" and p.start]
    if not phrases:
        return None
    phrase = draw.choice(phrases)
    return f"{capitalized(phrase.text)}, {uncapitalized(_replaced(doc, (phrase, '')))}"


def _modifiers_reordered(doc: Doc, draw: Random) -> Optional[str]:
    phrases = _modifiers(doc)
    adjacent = [(one, other) for one in phrases for other in phrases if one.end == other.start]
    if not adjacent:
        return None
    one, other = draw.choice(adjacent)
    return _replaced(doc, (one, other.text), (other, one.text))


def _conjuncts_exchanged(doc: Doc, draw: Random) -> Optional[str]:
    chunks = {chunk.root: chunk for chunk in doc.noun_chunks}
    seconds = [root for root in chunks if root.dep_ == "conj" and root.head in chunks]
    if not seconds:
        return None
    second = draw.choice(seconds)
    one, other = chunks[second.head], chunks[second]
    return _replaced(doc, (one, other.text), (other, one.text))


def _of_as_compound(doc: Doc, draw: Random) -> Optional[str]:
    """Turns "the price of bread" into "bread price" or "bread's price"."""
    for token in doc:
        owners = [child for child in token.children if child.dep_ == "pobj"]
        if token.lower_ == "of" and token.head.i == token.i - 1 and owners and token.head.i:
            owner = _phrase_of(owners[0])
            if len(owner) <= 3 and token.nbor(-2).lower_ == "the":
                whole = doc[token.i - 2 : owner.end]
                return _replaced(doc, (whole, f"{owner}{draw.choice(_OWNING)} {token.head}"))
    return None


def _without_filler(doc: Doc, draw: Random) -> Optional[str]:
    words = [t for t in doc if t.lower_ in _FILLERS and t.dep_ in ("advmod", "intj") and t.i]
    return _replaced(doc, (_phrase_of(draw.choice(words)), "")) if words else None


PARSED_CHANGES: dict[ParsedEdit, float] = {
    _without_modifier: 5,
    _without_adjective: 2,
    _roles_exchanged: 2,
    _name_altered: 1,
}
PARSED_REWORDINGS: dict[ParsedEdit, float] = {
    _modifier_moved: 2,
    _modifiers_reordered: 3,
    _conjuncts_exchanged: 3,
    _of_as_compound: 3,
    _without_filler: 2,
}
