"""The XML parts of a workbook that is the user's own.

A library that loads a workbook and saves it again drops what it does not know, such as charts and
the results of formulas. So only the parts that must change are changed, and the others are copied.
"""

import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.dom import minidom

from allennlp_dgot._files import PathLike
from allennlp_dgot.tables._xlsx_details import WorkbookDetails

WORKBOOK = "xl/workbook.xml"


class Package:
    """Namespaces are ignored, since Strict OOXML has others."""

    def __init__(self, path: PathLike) -> None:
        with zipfile.ZipFile(path) as archive:
            self.parts = {name: archive.read(name) for name in archive.namelist()}
            self.member_of = WorkbookDetails(archive, path).member_of
        self._documents: dict[str, Any] = {}
        self._changed: set[Any] = set()

    def root(self, member: str) -> Any:
        """A part's outermost element. A change to it is saved once `changed` has been told."""
        if member not in self._documents:
            self._documents[member] = minidom.parseString(self.parts[member])
        return self._documents[member].documentElement

    def changed(self, node: Any) -> Any:
        self._changed.add(node.ownerDocument)
        return node

    def related(self, member: str, *kinds: str) -> Iterator[Any]:
        """The roots of the parts of these kinds that a part refers to."""
        links = children(self.root(links_of(member))) if links_of(member) in self.parts else []
        for link in links:
            if link.getAttribute("Type").rpartition("/")[2] in kinds:
                target = posixpath.join("/", posixpath.dirname(member), link.getAttribute("Target"))
                yield self.root(posixpath.normpath(target).lstrip("/"))

    def save(self, target: PathLike) -> None:
        with zipfile.ZipFile(target, "w") as archive:
            for name, content in self.parts.items():
                if self._documents.get(name) in self._changed:
                    content = self._documents[name].toxml("UTF-8")
                # With no date, equal workbooks are equal files.
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def links_of(member: str) -> str:
    """The part that lists what another refers to."""
    folder, name = posixpath.split(member)
    return f"{folder}/_rels/{name}.rels"


def children(element: Any, name: str = "") -> list[Any]:
    return [each for each in element.childNodes if each.localName and name in ("", each.localName)]


def descendants(element: Any, name: str) -> list[Any]:
    return element.getElementsByTagNameNS("*", name)


def made(parent: Any, name: str) -> Any:
    """A new element in the namespace of `parent`, which is not yet in the tree."""
    prefix = f"{parent.prefix}:" if parent.prefix else ""
    return parent.ownerDocument.createElementNS(parent.namespaceURI, prefix + name)


def remove(element: Any) -> None:
    element.parentNode.removeChild(element)


def drop_attributes(element: Any, *names: str) -> None:
    for name in filter(element.hasAttribute, names):
        element.removeAttribute(name)


def text_of(element: Any) -> str:
    return "".join(child.nodeValue or "" for child in element.childNodes)


def set_text(element: Any, text: str) -> None:
    element.childNodes[:] = []
    element.appendChild(element.ownerDocument.createTextNode(text))


def numbered_rows(sheet: Any) -> dict[int, Any]:
    """A row need not state its line, if it follows the one before."""
    [data] = children(sheet, "sheetData")
    rows, line = {}, 0
    for row in children(data, "row"):
        line = int(row.getAttribute("r") or line + 1)
        rows[line] = row
    return rows
