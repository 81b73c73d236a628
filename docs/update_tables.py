"""Rewrites the tables of results.md and gapx.md from the records in results/.

A table follows a comment `<!-- FOLDER | TITLE | MODELS -->`, and keeps the rows of those models.
"""

import re
from functools import cache
from pathlib import Path

from allennlp_dgot.experiments import Report

PAGES = [Path(__file__).with_name(name) for name in ("results.md", "gapx.md")]
_RESULTS = Path(__file__).parents[1] / "results"
_TABLE = re.compile(r"(<!-- ([\w/-]+) \| (.+?) \| (.+?) -->\n)(?:\|.*\n)*")


@cache
def _report(folder: str, models: str) -> Report:
    return Report.load(_RESULTS / folder, models.split(","))


def updated(text: str) -> str:
    def table(found: re.Match[str]) -> str:
        comment, folder, title, models = found.groups()
        return comment + _report(folder, models).tables[title].markdown()

    return _TABLE.sub(table, text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(updated(page.read_text(encoding="utf-8")), encoding="utf-8")
