"""Compiling kernels, and running one on several threads.

numba's own `parallel=True` is not used: depending on the threading library that it finds, it
aborts in a forked process or when two Python threads call it at once.
"""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numba
import numpy
import torch
from numba.extending import intrinsic

from allennlp_dgot.ot.compiled.simd import VECTOR_BYTES

# Kernels do not allocate. In return they compile faster, and slicing counts no references.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# Parts of kernels, which Python cannot call.
part = numba.njit(no_cpython_wrapper=True, **_OPTIONS)
inlined = numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)


def kernel(function: Callable) -> Callable:
    """Compile `function` at its first call, and keep the result on disk if there is a place."""
    try:
        return numba.njit(nogil=True, cache=True, **_OPTIONS)(function)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        return numba.njit(nogil=True, **_OPTIONS)(function)


@intrinsic
def take_next(_typing: Any, counter: Any) -> Any:
    """The next number that no thread has taken from the counter that `share_work` passes."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer = context.make_array(counter)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", pointer, pointer.type.pointee(1), "monotonic")

    return numba.int64(counter), generate


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One pool for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="dgot-kernel")


def share_work(function: Callable, items: int, allocate: Callable, *arguments: Any) -> None:
    """Call `function(counter, *allocate(), *arguments)` on up to `items` of torch's threads.

    The threads draw items from the counter, so a thread that starts late holds nobody up.
    `allocate` makes one thread's working memory.
    """
    counter = numpy.zeros(1, numpy.int64)
    helpers = [
        _pool(os.getpid()).submit(function, counter, *allocate(), *arguments)
        for _ in range(min(torch.get_num_threads(), items) - 1)
    ]
    try:
        function(counter, *allocate(), *arguments)
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()


def as_array(tensor: torch.Tensor) -> numpy.ndarray:
    """A CPU tensor's values in C order, shared with it if it is contiguous."""
    return tensor.detach().contiguous().numpy()


def scratch(*shape: int, dtype: Any = numpy.float32) -> numpy.ndarray:
    """Unset working memory that starts on a cache line, where vectors load twice as fast."""
    spare = numpy.empty(math.prod(shape) + VECTOR_BYTES, dtype)
    start = -spare.ctypes.data % VECTOR_BYTES // spare.itemsize
    return spare[start : start + math.prod(shape)].reshape(shape)
