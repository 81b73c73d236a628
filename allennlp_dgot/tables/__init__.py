"""Reading tables as people save them, and writing them: CSV, TSV, JSON Lines, JSON and xlsx."""

from allennlp_dgot.tables._read import read_lines, read_table
from allennlp_dgot.tables._rows import (
    MAX_LINE_CHARACTERS,
    MAX_NESTING,
    BadRow,
    Header,
    NoHeaderError,
    Row,
)
from allennlp_dgot.tables._text import rereadable, shown_name
from allennlp_dgot.tables._write import format_of, not_a_formula, write_table

__all__ = [
    "MAX_LINE_CHARACTERS",
    "MAX_NESTING",
    "BadRow",
    "Header",
    "NoHeaderError",
    "Row",
    "format_of",
    "not_a_formula",
    "read_lines",
    "read_table",
    "rereadable",
    "shown_name",
    "write_table",
]
