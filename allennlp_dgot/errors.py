"""The error that stands for a user's mistake."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Optional, Union


class InputError(ValueError):
    """A problem that the user can mend. `dgot` prints it as one line, without a traceback.

    Args:
        cause: What is wrong, and what to do.
        path: The file, which is put in front of the cause.
        line: The line in that file.

    Examples:
        >>> print(InputError("the text is empty; fill it in", "list.csv", 3))
        list.csv, line 3: the text is empty; fill it in
    """

    def __init__(
        self,
        cause: str,
        path: Union[str, os.PathLike, None] = None,
        line: Optional[int] = None,
    ) -> None:
        super().__init__(cause, path, line)
        self.cause = cause
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = [] if self.path is None else [os.fspath(self.path)]
        if self.line is not None:
            place.append(f"line {self.line}")
        return f"{', '.join(place)}: {self.cause}" if place else self.cause


INSTALL_ALLENNLP = "pip install --no-deps allennlp==2.10.1 allennlp-models==2.10.1"


@contextmanager
def needing_full_install() -> Iterator[None]:
    """Within the block, a missing library is an `InputError` that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        if find_spec("torch") is None:
            remedy = "this needs the full install, not the light one. In a clone of allennlp_dgot"
            remedy += f", run: pip uninstall allennlp_dgot_lite; pip install .; {INSTALL_ALLENNLP}"
            raise InputError(remedy) from error
        if (error.name or "").partition(".")[0] in ("allennlp", "allennlp_models"):
            raise InputError(f"AllenNLP is not installed. Run: {INSTALL_ALLENNLP}") from error
        if sys.version_info < (3, 11):
            remedy = "on Python 3.10 the full install runs only the word-vector models"
            raise InputError(f"{error}: {remedy}. Use the light one, or Python 3.11") from error
        raise
