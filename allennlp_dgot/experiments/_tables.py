"""Tables of text, as Markdown and LaTeX."""

import re
from dataclasses import dataclass

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "†": r"$^\dagger$",
    **{character: f"\\{character}" for character in "&%$#_{}"},
}


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]

    def markdown(self) -> str:
        rule = "|---|" + "---:|" * (len(self.header) - 1)
        header, *rows = (
            "| " + " | ".join(map(_markdown, row)) + " |" for row in [self.header, *self.rows]
        )
        return "\n".join([header, rule, *rows]) + "\n"

    def latex(self) -> str:
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in [self.header, *self.rows])
        lines = [
            r"\begin{table}",
            rf"\caption{{{_latex(self.title)}}}",
            r"\begin{tabular}{l" + "r" * (len(self.header) - 1) + "}",
            *(r"\hline", header, r"\hline", *rows, r"\hline"),
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def _markdown(text: str) -> str:
    # An underscore inside a word means nothing to Markdown.
    return re.sub(r"[\\`*<&|]|\](?=\()|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)
