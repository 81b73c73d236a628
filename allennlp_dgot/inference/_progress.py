"""A progress bar for long work."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import Any, Optional

import numpy as np


def progress(title: str, unit: str, total: Optional[int] = None, **options: Any) -> Any:
    """A bar on standard error that appears after two seconds. In a log it moves every ten."""
    from tqdm import tqdm

    pause = 0.2 if sys.stderr.isatty() else 10
    return tqdm(desc=title, unit=f" {unit}", total=total, delay=2, mininterval=pause, **options)


def counted(batches: Iterable[np.ndarray], shown: Any, *bar: Any) -> Iterator[np.ndarray]:
    """`shown` says whether to make a `progress` of `bar`, or is a bar that the caller made."""
    is_flag = isinstance(shown, bool)
    with progress(*bar, disable=not shown) if is_flag else nullcontext(shown) as count:
        for batch in batches:
            yield batch
            count.update(len(batch))
