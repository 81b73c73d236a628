"""The files that `dedupe`, `match` and `search` read and write."""

import argparse
import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Optional

from allennlp_dgot.errors import InputError


def check_list_files(
    arguments: argparse.Namespace,
    other_outputs: Sequence[Optional[str]],
    first: Sequence[str],
    second: Optional[str],
) -> Callable[[], None]:
    """Refuse, before any work, outputs that cannot be written or would replace an input.

    Args:
        arguments: Those of the command.
        other_outputs: The outputs beside --out.
        first: The files and folders of the table whose rows are written.
        second: The table that they are compared with.

    Returns:
        What to call once the outputs are written, so that no later run takes them for data.
    """
    from allennlp_dgot._files import check_outputs
    from allennlp_dgot.inputs import files_in, record_outputs
    from allennlp_dgot.tables import format_of

    outputs = [arguments.out or "-", *filter(None, other_outputs)]
    sources = [file for path in first for file in files_in(path)]
    inputs = [*sources, *(files_in(second) if second else [])]
    named = (getattr(arguments, name, None) for name in ("corrections", "model", "calibration"))
    inputs += filter(None, named)
    check_outputs(outputs, inputs)
    if max(outputs.count("-"), inputs.count("-")) > 1:
        raise InputError("only one file can be standard input, and only one standard output")
    for output in outputs:
        format_of(output, arguments.format)
    folders = [path for path in (*first, second) if path and os.path.isdir(path)]
    return partial(record_outputs, outputs, sources, folders)
