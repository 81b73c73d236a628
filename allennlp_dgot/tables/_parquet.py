"""Parquet, through pyarrow, which is optional."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Optional

from allennlp_dgot._files import PathLike
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables._grid import column_names
from allennlp_dgot.tables._rows import Cell, Heading, Row

_ROWS_AT_A_TIME = 1024


def import_pyarrow(name: Optional[PathLike]) -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise InputError("Parquet needs pyarrow; run: pip install pyarrow", name) from None
    return pyarrow


def read_parquet(file: IO[bytes], name: PathLike) -> Iterator[Row]:
    pyarrow = import_pyarrow(name)
    number = 0
    try:
        table = pyarrow.parquet.ParquetFile(file)
        schema = table.schema_arrow
        names = list(map(Heading.of, column_names(schema.names), schema.names, schema.types))
        for batch in table.iter_batches(_ROWS_AT_A_TIME):
            for values in zip(*map(_values, batch.columns), strict=True):
                number += 1
                yield Row(number, number, dict(zip(names, values, strict=True)))
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = f"the Parquet file cannot be read ({' '.join(str(error).split())[:100]})"
        raise InputError(f"{cause}; copy or save it again", name) from error


def _values(column: Any) -> list[Any]:
    try:
        return column.to_pylist()
    except ValueError:
        # Without pandas, Python has no type for nanoseconds, and a text keeps them all.
        return column.cast("string").to_pylist()


def write_parquet(
    names: Sequence[str], rows: Iterator[list[Any]], path: Path, as_text: Callable[[Any], str]
) -> None:
    """A column from Parquet keeps its type. Any other becomes text if its values have several."""
    pyarrow = import_pyarrow(None)

    def array(name: str, cells: Sequence[Any]) -> Any:
        if isinstance(name, Heading) and name.arrow_type is not None:
            with suppress(pyarrow.ArrowException, OverflowError, TypeError):
                # A table may have joined files with other types, and those must not be cut to fit.
                typed = pyarrow.array(cells, name.arrow_type)
                if repr(typed.to_pylist()) == repr(list(cells)):
                    return typed
        values = [_typed(cell) for cell in cells]
        kinds = {type(value) for value in values if value not in (None, "")}
        if (len(kinds) == 1 and kinds != {str}) or kinds == {int, float}:
            try:
                return pyarrow.array([None if value == "" else value for value in values])
            except (pyarrow.ArrowException, OverflowError, UnicodeError):
                pass
        return pyarrow.array([c if c is None else as_text(c) for c in cells], pyarrow.string())

    columns = list(zip(*rows, strict=True)) or [()] * len(names)
    table = pyarrow.table(list(map(array, names, columns)), names=list(map(str, names)))
    pyarrow.parquet.write_table(table, path)


def _typed(cell: Any) -> Any:
    # 007 would lose its zeros, and an error cell has no value.
    if isinstance(cell, Cell):
        return str(cell) if cell.value is None or re.fullmatch(r"-?0\d+", cell) else cell.value
    return cell
