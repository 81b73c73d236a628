"""A copy of the user's workbook without some rows of one sheet."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from typing import Any
from xml.parsers.expat import ExpatError

from allennlp_dgot._files import PathLike, replacing
from allennlp_dgot.tables._xlsx import title_of_table
from allennlp_dgot.tables._xlsx_package import (
    WORKBOOK,
    Package,
    children,
    descendants,
    drop_attributes,
    links_of,
    made,
    numbered_rows,
    remove,
    set_text,
    text_of,
)
from allennlp_dgot.tables._xlsx_references import Shift, UnsafeRemoval, lines_of

_CONTENT_TYPES, _CALCULATION_ORDER = "[Content_Types].xml", "xl/calcChain.xml"
_WITH_FORMULAS = re.compile(r"xl/(worksheets|charts)/[^/]+\.xml")
_RULES = ("formula", "formula1", "formula2")
# These lists must not be empty.
_LISTS = (
    *("hyperlinks", "mergeCells", "dataValidations", "conditionalFormattings", "ignoredErrors"),
    *("protectedRanges", "sparklines", "sparklineGroups", "ext", "extLst"),
)
# What a sheet has in other parts, which its copy cannot share.
_ATTACHED = (
    *("drawing", "legacyDrawing", "legacyDrawingHF", "picture", "tableParts", "pageSetup"),
    *("oleObjects", "controls", "AlternateContent", "customProperties", "extLst"),
)
_LONGEST_TITLE = 31


def write_without_rows(
    source: PathLike, target: PathLike, table: Mapping[int, Sequence[str]], lines: Collection[int]
) -> str:
    """Copy a workbook, with the rows below each removed one moved up, as a spreadsheet does it.

    Args:
        source: The workbook.
        target: The copy, which is written whole or not at all.
        table: The cells of each line, as they were read. They tell which sheet is meant.
        lines: Those to remove.

    Returns:
        Nothing, or what the user must be told if the rows could not be removed safely. The sheet
        then stays as it is, and a new first sheet has the values of the rows that are left.

    Raises:
        InputError: No sheet has this table any more.
    """
    from openpyxl.formula.tokenizer import TokenizerError

    title = title_of_table(source, table)
    package, note = Package(source), ""
    try:
        if lines:
            _remove_rows(package, Shift(title, lines))
    except (UnsafeRemoval, TokenizerError, ExpatError) as error:
        cause = str(error) if isinstance(error, UnsafeRemoval) else "a part of it is not understood"
        package = Package(source)
        new_title = _add_copy(package, Shift(title, lines))
        note = (
            f"No row was removed from the sheet {title!r} of {os.path.basename(source)}, since "
            f"{cause}. The rows that stay are on a new sheet, {new_title!r}, as values."
        )
    with replacing(target) as temporary:
        package.save(temporary)
    return note


def _remove_rows(package: Package, shift: Shift) -> None:
    member = package.member_of(shift.title)
    sheet = package.changed(package.root(member))
    tables = list(package.related(member, "table"))
    for table in tables:
        if shift.loses_rows(area := table.getAttribute("ref")):
            shift.names.add(table.getAttribute("displayName").lower())
        if len(set(lines_of(shift.area(area)) or ())) < 2:
            raise UnsafeRemoval("its table would have no row left")
    for name in descendants(package.root(WORKBOOK), "definedName"):
        if _shift_formula(package, shift, name, False):
            shift.names.add(name.getAttribute("name").lower())
    _refuse_lost_cells(package, sheet, shift)

    for part in filter(_WITH_FORMULAS.fullmatch, package.parts):
        _shift_formulas(package, shift, package.root(part), part == member)
    gone = [row for line, row in numbered_rows(sheet).items() if shift.count(line, line)]
    _move_rows(sheet, shift)
    _erase_strings(package, gone)
    _erase_links(package, member)
    for root in (*tables, *package.related(member, "comments", "threadedComment")):
        _shift_areas(package.changed(root), shift)
    for drawing in package.related(member, "drawing"):
        _move_pictures(package.changed(drawing), shift)
    for drawing in package.related(member, "vmlDrawing"):
        _move_comment_boxes(package.changed(drawing), shift)
    # It lists the formulas by their cells, and a spreadsheet makes it anew.
    if package.parts.pop(_CALCULATION_ORDER, None):
        for entry in (*children(package.root(_CONTENT_TYPES)), *_workbook_links(package)):
            if "calcChain" in entry.getAttribute("PartName") + entry.getAttribute("Target"):
                remove(package.changed(entry))


def _erase_strings(package: Package, gone: Sequence[Any]) -> None:
    """A workbook keeps all its texts in one list, where those of removed rows could be read."""

    def places(rows: Iterable[Any]) -> set[int]:
        cells = (cell for row in rows for cell in children(row) if cell.getAttribute("t") == "s")
        return {int(text_of(v)) for cell in cells for v in children(cell, "v") if text_of(v)}

    unused = places(gone)
    for sheet in package.related(WORKBOOK, "worksheet") if unused else ():
        unused -= places(numbered_rows(sheet).values())
    for listing in package.related(WORKBOOK, "sharedStrings") if unused else ():
        # Cells name their texts by their places in the list, so each entry stays.
        for place, entry in enumerate(children(package.changed(listing), "si")):
            if place in unused:
                entry.childNodes[:] = []
                entry.appendChild(made(entry, "t"))


def _erase_links(package: Package, member: str) -> None:
    """The addresses of a sheet's links stand in another part, and would outlive their rows."""
    if links_of(member) not in package.parts:
        return
    sheet = package.root(member)
    links = (link for each in children(sheet, "hyperlinks") for link in children(each))
    used = {key for link in links for name, key in link.attributes.items() if name.endswith(":id")}
    for link in children(package.root(links_of(member))):
        if link.getAttribute("Type").endswith("/hyperlink") and link.getAttribute("Id") not in used:
            remove(package.changed(link))


def _refuse_lost_cells(package: Package, sheet: Any, shift: Shift) -> None:
    for merged in descendants(sheet, "mergeCell"):
        area = merged.getAttribute("ref")
        if shift.is_gone(area.partition(":")[0]) and not shift.is_gone(area):
            raise UnsafeRemoval(f"the merged cells {area} would lose their value")
    for cache in package.related(WORKBOOK, "pivotCacheDefinition"):
        for source in descendants(cache, "worksheetSource"):
            is_named = source.getAttribute("name").lower() in shift.names
            if is_named or source.getAttribute("sheet") == shift.title:
                raise UnsafeRemoval("a pivot table is made from it")


def _shift_formulas(package: Package, shift: Shift, root: Any, is_the_sheet: bool) -> None:
    """A cell's formula keeps its stored result, so it must not read a removed row."""
    formulas = descendants(root, "f")
    # An apostrophe in a title is doubled in a formula.
    title = shift.title.replace("'", "''").lower()
    if is_the_sheet or any(title in text_of(each).lower() for each in formulas):
        _write_out_shared(formulas)
    for formula in formulas:
        is_of_a_cell, cell = (
            formula.parentNode.localName == "c",
            formula.parentNode.getAttribute("r"),
        )
        written = text_of(formula)
        is_affected = _shift_formula(package, shift, formula, is_the_sheet)
        if is_the_sheet and is_of_a_cell:
            filled = formula.getAttribute("ref") or cell
            if shift.is_gone(filled):
                continue
            is_affected |= shift.loses_rows(filled)
        if is_affected and (is_of_a_cell or root.localName == "chartSpace"):
            reader = f"the formula ={written[:40]}" if is_of_a_cell else "a chart"
            raise UnsafeRemoval(f"{reader} points at rows that would go")
    for rule in (each for name in _RULES for each in descendants(root, name)):
        if not children(rule):
            _shift_formula(package, shift, rule, is_the_sheet)
    for link in descendants(root, "hyperlink"):
        if location := link.getAttribute("location"):
            package.changed(link).setAttribute("location", shift.formula(location, is_the_sheet)[0])


def _shift_formula(package: Package, shift: Shift, element: Any, is_on_the_sheet: bool) -> bool:
    """Tells whether its result may change."""
    shifted, is_affected = shift.formula(text_of(element), is_on_the_sheet)
    if shifted != text_of(element):
        set_text(package.changed(element), shifted)
    return is_affected


def _write_out_shared(formulas: Sequence[Any]) -> None:
    """A formula that was filled down is stored once, in a cell that may be among those to go."""
    from openpyxl.formula.translate import Translator

    firsts = {}
    for formula in (each for each in formulas if each.getAttribute("t") == "shared"):
        key, cell = formula.getAttribute("si"), formula.parentNode.getAttribute("r")
        if key not in firsts:
            firsts[key] = Translator(f"={text_of(formula)}", cell)
        set_text(formula, firsts[key].translate_formula(cell)[1:])
        drop_attributes(formula, "t", "si", "ref")


def _move_rows(sheet: Any, shift: Shift) -> None:
    [data], kept = children(sheet, "sheetData"), []
    for line, row in numbered_rows(sheet).items():
        if not shift.count(line, line):
            kept.append(row)
            row.setAttribute("r", str(shift.line(line)))
            for cell in children(row, "c"):
                if place := cell.getAttribute("r"):
                    cell.setAttribute("r", f"{place.rstrip('0123456789')}{shift.line(line)}")
    # To remove the rows one by one would take quadratic time.
    data.childNodes[:] = kept
    for breaks in children(sheet, "rowBreaks"):
        for each in children(breaks):
            each.setAttribute("id", str(shift.line(int(each.getAttribute("id")) + 1) - 1))
    _shift_areas(sheet, shift)


def _shift_areas(root: Any, shift: Shift) -> None:
    """Links, comments, filters, merged cells and rules follow their cells, or go with them."""
    for element in descendants(root.ownerDocument, "*"):
        if element.localName == "sqref":
            set_text(element, left := shift.areas(text_of(element)))
            if not left:
                remove(element.parentNode)
        elif element.localName not in ("selection", "c", "v"):
            for name in filter(element.hasAttribute, ("ref", "sqref")):
                element.setAttribute(name, left := shift.areas(element.getAttribute(name)))
                if not left:
                    remove(element)
    # Backwards, so that a list is emptied before the one that holds it.
    for listing in [each for each in reversed(descendants(root, "*")) if each.localName in _LISTS]:
        if listing.hasAttribute("count"):
            listing.setAttribute("count", str(len(children(listing))))
        if not children(listing):
            remove(listing)


def _move_pictures(drawing: Any, shift: Shift) -> None:
    """Their corners count rows from 0."""
    for row in descendants(drawing, "row"):
        line = int(text_of(row)) + 1
        if row.parentNode.localName == "from" and shift.count(line, line):
            raise UnsafeRemoval(f"a picture or a chart starts in row {line}, which would go")
        set_text(row, str(shift.line(line) - 1))


def _move_comment_boxes(drawing: Any, shift: Shift) -> None:
    for box in descendants(drawing, "ClientData"):
        if box.getAttribute("ObjectType") != "Note":
            raise UnsafeRemoval("it has buttons or other controls")
        [row] = children(box, "Row")
        line = int(text_of(row)) + 1
        set_text(row, str(shift.line(line) - 1))
        for anchor in children(box, "Anchor"):
            # The third and the seventh number are the rows of its corners.
            numbers = [int(number) for number in text_of(anchor).split(",")]
            numbers[2::4] = [max(0, each - shift.count(1, line)) for each in numbers[2::4]]
            set_text(anchor, ", ".join(map(str, numbers)))
        if shift.count(line, line):
            remove(box.parentNode)


def _add_copy(package: Package, shift: Shift) -> str:
    """Put the sheet's values, less the rows, on a new first sheet. Gives its title."""
    original = package.member_of(shift.title)
    members = (f"xl/worksheets/cleaned{number}.xml" for number in count(1))
    member = next(each for each in members if each not in package.parts)
    package.parts[member] = package.parts[original]
    sheet = package.changed(package.root(member))
    for element in children(sheet):
        if element.localName in _ATTACHED:
            remove(element)
        drop_attributes(element, "codeName")
    for formula in descendants(sheet, "f"):
        drop_attributes(formula.parentNode, "cm")
        remove(formula)
    for rule in (each for name in _RULES for each in descendants(sheet, name)):
        _shift_formula(package, shift, rule, True)
    _move_rows(sheet, shift)
    if links_of(original) in package.parts:
        package.parts[links_of(member)] = package.parts[links_of(original)]
        for link in children(package.root(links_of(member))):
            if not link.getAttribute("Type").endswith("/hyperlink"):
                remove(package.changed(link))
    return _list_first(package, member, original, shift.title)


def _list_first(package: Package, member: str, original: str, title: str) -> str:
    """Enter the copy of a sheet in the workbook's three lists, as the only selected sheet."""

    def copied(entry: Any, **changes: str) -> Any:
        copy = entry.parentNode.insertBefore(entry.cloneNode(False), entry.parentNode.firstChild)
        for name, value in changes.items():
            copy.setAttribute(name, value)
        return package.changed(copy)

    workbook = package.root(WORKBOOK)
    sheets = descendants(workbook, "sheet")
    taken = {each.getAttribute("name").lower() for each in sheets}
    endings = (" cleaned" + f" {number}" * (number > 1) for number in count(1))
    titles = (title[: _LONGEST_TITLE - len(ending)] + ending for ending in endings)
    new_title = next(each for each in titles if each.lower() not in taken)
    entry = next(each for each in sheets if each.getAttribute("name") == title)
    number = 1 + max(int(each.getAttribute("sheetId")) for each in sheets)
    [attribute] = (name for name, _ in entry.attributes.items() if name.endswith(":id"))
    key = f"dgot{number}"
    link = next(
        e for e in _workbook_links(package) if e.getAttribute("Id") == entry.getAttribute(attribute)
    )
    copied(entry, name=new_title, sheetId=str(number), **{attribute: key})
    copied(link, Id=key, Target=member.removeprefix("xl/"))
    for kind in children(package.root(_CONTENT_TYPES)):
        if kind.getAttribute("PartName") == f"/{original}":
            copied(kind, PartName=f"/{member}")
    for name in descendants(workbook, "definedName"):
        if place := name.getAttribute("localSheetId"):
            name.setAttribute("localSheetId", str(int(place) + 1))
    for view in descendants(workbook, "workbookView"):
        drop_attributes(view, "activeTab", "firstSheet")
    # What is typed goes into all selected sheets at once.
    for other in package.related(WORKBOOK, "worksheet"):
        for view in descendants(other, "sheetView"):
            if view.hasAttribute("tabSelected") and other is not package.root(member):
                drop_attributes(package.changed(view), "tabSelected")
    return new_title


def _workbook_links(package: Package) -> list[Any]:
    return children(package.root(links_of(WORKBOOK)))
