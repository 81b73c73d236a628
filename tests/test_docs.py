import re
import runpy
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"


def test_the_api_reference_is_current():
    script = runpy.run_path(str(DOCS / "update_api.py"))
    page = script["reference"]()
    assert "### `sinkhorn(cost, a, b, *, epsilon=0.1" in page
    assert page == script["PAGE"].read_text(encoding="utf-8"), "run: python docs/update_api.py"


@pytest.mark.parametrize(
    "page", [*DOCS.glob("*.md"), DOCS.parent / "README.md"], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        headings = re.findall(r"(?m)^#+ (.+)", target.read_text(encoding="utf-8")) if anchor else []
        anchors = [
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        ]
        assert not anchor or anchor in anchors, f"{name}#{anchor}"
