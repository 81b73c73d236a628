"""The manual: its links, its tutorials, its tables and the docstrings of its reference."""

import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

import allennlp_dgot
from benchmarks import tutorials, update_docs

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("docs/**/*.md"), *ROOT.glob("*.md"), ROOT / "results/README.md"]
REFERENCE = [
    name
    for page in sorted(ROOT.glob("docs/api/*.md"))
    for name in re.findall(r"(?m)^::: (.+)", page.read_text())
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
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


@pytest.mark.parametrize(
    "page",
    [
        # That tutorial downloads an encoder and tunes it.
        pytest.param(page, id=page.stem, marks=[pytest.mark.slow] * (page.stem == "own-corpora"))
        for page in [*tutorials.PAGES, ROOT / "README.md"]
    ],
)
def test_a_page_shows_what_its_commands_print(page, dgot):
    """Decimals are left out, since they move a little between processors."""
    written = page.read_text(encoding="utf-8")
    printed = tutorials.with_real_output(written)
    assert "$ dgot" in written
    shown, real = (re.sub(r"[-+]?\d+\.\d+†?", "#", text) for text in (written, printed))
    assert real == shown


@pytest.mark.parametrize("name", ["../README", "ready", "lists", "adapt", "using", "performance"])
def test_the_tables_of_figures_are_those_of_the_records(name):
    text = (ROOT / f"docs/{name}.md").read_text(encoding="utf-8")
    assert "<!-- figures" in text and update_docs.with_figures(text) == text, "run: make tables"


def test_the_reference_has_every_name_of_the_package():
    assert {f"allennlp_dgot.{name}" for name in allennlp_dgot.__all__} <= set(REFERENCE)


@pytest.mark.parametrize("name", [n for n in REFERENCE if n.rpartition(".")[2].islower()])
def test_a_function_documents_its_arguments_its_result_and_an_example(name):
    function = resolve_name(name)
    signature, text = inspect.signature(function), inspect.getdoc(function)
    arguments = text.partition("Args:")[2].partition("\n\n")[0]
    assert set(re.findall(r"(?m)^    (\w+): ", arguments)) == set(signature.parameters)
    assert ("Returns:" in text) == (signature.return_annotation is not None)
    assert ">>>" in text


def test_the_version_is_the_same_everywhere():
    version = allennlp_dgot.__version__
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text()
    assert f"\n## {version}" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
