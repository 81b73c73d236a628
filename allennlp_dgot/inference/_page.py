"""Explanations as one HTML page that needs no other file and runs no script."""

from collections.abc import Iterable
from html import escape

from allennlp_dgot.inference._explanation import Explanation, Word
from allennlp_dgot.inference._picture import MATCHED, UNMATCHED, picture

_HEAD = f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>TITLE</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto; padding: 0 1rem;
  color: #1a1a1a; background: #fff; overflow-wrap: anywhere }}
section {{ border-top: 1px solid #ccc; margin-top: 1.5rem }}
h2 {{ font-size: 1.1rem }}
.yes {{ color: {MATCHED} }}
.no {{ color: {UNMATCHED} }}
.note {{ color: #555; font-size: .9rem }}
table {{ border-collapse: collapse; width: 100%; font-size: .85rem }}
th, td {{ text-align: start; padding: .2rem .5rem; border-bottom: 1px solid #eee;
  overflow-wrap: break-word }}
td[dir] {{ max-width: 18rem }}
svg {{ max-width: 100%; height: auto }}
.words {{ overflow: auto; max-height: 85vh }}
.words svg {{ max-width: none }}
dt {{ font-weight: 600 }}
</style>
</head>
<body>
<h1>TITLE</h1>
"""
_LEGENDS = {
    True: "A bar is a word's weight. Lines join aligned words, and are fainter where the words are "
    "less alike. Bold red words have no partner.",
    False: "A bar is a word's share of the value. Red ones speak against a paraphrase.",
}
_TERMS = {
    "transport": "How far the words must move to reach their nearest words in the other text.",
    "cosine": "How far apart the texts lie as a whole, by the encoder's mean vectors.",
    "length": "A correction for the length of the shorter text.",
    "digits": "The texts have one number or code with different digits.",
    "serial_number": "Those digits are nearly all that differs, so they count again.",
    "numbers": "A number stands in place of another.",
    "names": "A name stands in place of another.",
    "negation": "Only one of the texts has a negation.",
    "signs": "A sign or a unit differs.",
    "word_order": "Two words have changed sides, as in “from Rome to Oslo”.",
    "foreign": "Emoji or words in another script differ.",
    "reader": "The verdict of a small cross-encoder, which reads both texts together.",
    "similarity": "The verdict of a cross-encoder that was trained to rate similarity.",
    "detail": "A cross-encoder's strict verdict, which counts only where few words differ.",
    "same_matter": "A cross-encoder's verdict on whether the texts are about the same matter.",
    "contradiction": "Entailment again, which counts here only where few words differ.",
    "entailment": "Whether each text follows from the other, according to a cross-encoder.",
    "mpnet": "How far apart the texts lie as a whole, by a larger encoder.",
    "difference": "A cross-encoder's verdict, which counts again where the wording is very close.",
    "words": "The sum of the words' shares, which say how unlikely each is in a paraphrase.",
    "discriminator": "The verdict of GAPX's classifier, which reads both texts together.",
}
_HOW_TERMS_ADD_UP = "The terms add up. A larger sum gives a lower score."


def page(explanations: Iterable[Explanation]) -> str:
    sections, legend, terms = [], "", set[str]()
    for explanation in explanations:
        sections.append(_section(explanation))
        legend = f'<p class="note">{_LEGENDS[explanation.value is None]}</p>\n'
        terms.update(explanation.terms)
    return document("Why these texts match or differ", [legend, *sections, _glossary(terms)])


def _glossary(terms: set[str]) -> str:
    entries = "".join(
        f"<dt>{name.replace('_', ' ')}</dt><dd>{meaning}</dd>\n"
        for name, meaning in _TERMS.items()
        if name in terms
    )
    heading = f"<h2>What the terms mean</h2><p>{_HOW_TERMS_ADD_UP}</p>"
    return entries and f"<section>{heading}<dl>{entries}</dl></section>\n"


def document(title: str, parts: Iterable[str]) -> str:
    return "".join([_HEAD.replace("TITLE", title), *parts, "</body>\n</html>\n"])


def _unmatched(words: list[Word]) -> str:
    return escape(", ".join(word.text for word in words if word.unmatched) or "none")


def _section(explanation: Explanation) -> str:
    drawing = picture([explanation], "svg", headed=False).decode()
    notes = [escape(explanation.reasons)]
    if explanation.value is None:
        notes.append(f"Unmatched in 1: {_unmatched(explanation.words1)}")
        notes.append(f"Unmatched in 2: {_unmatched(explanation.words2)}")
    return f"""<section>
<h2 class="{"yes" if explanation.paraphrase else "no"}">\
{escape(explanation.verdict)} <span class="note">(pair {escape(explanation.id)})</span></h2>
<ol><li dir="auto">{escape(explanation.text1)}</li>
<li dir="auto">{escape(explanation.text2)}</li></ol>
<div class="words" tabindex="0">{drawing[drawing.index("<svg") :]}</div>
<p class="note">{"<br>".join(filter(None, notes))}</p>
</section>
"""
