"""Reading tables as people save them, and writing them: CSV, TSV, JSON, xlsx and Parquet."""

from allennlp_dgot.tables._formulas import not_a_formula, spellings
from allennlp_dgot.tables._read import read_lines, read_table
from allennlp_dgot.tables._rows import (
    MAX_LINE_CHARACTERS,
    MAX_NESTING,
    BadRow,
    Cell,
    Header,
    NoHeaderError,
    Row,
    RowOrBad,
)
from allennlp_dgot.tables._source import rereadable, shown_name
from allennlp_dgot.tables._spool import look_ahead
from allennlp_dgot.tables._text import check_encoding
from allennlp_dgot.tables._unreadable import UNREADABLE_COLUMN
from allennlp_dgot.tables._write import FORMATS, format_of, write_table
from allennlp_dgot.tables._xlsx import ANSWERS_SHEET
from allennlp_dgot.tables._xlsx_editing import EditedSheet
from allennlp_dgot.tables._xlsx_removal import write_without_rows

__all__ = [
    "ANSWERS_SHEET",
    "FORMATS",
    "MAX_LINE_CHARACTERS",
    "MAX_NESTING",
    "UNREADABLE_COLUMN",
    "BadRow",
    "Cell",
    "EditedSheet",
    "Header",
    "NoHeaderError",
    "Row",
    "RowOrBad",
    "check_encoding",
    "format_of",
    "look_ahead",
    "not_a_formula",
    "read_lines",
    "read_table",
    "rereadable",
    "shown_name",
    "spellings",
    "write_table",
    "write_without_rows",
]
