"""Compiling with numba, no sooner than it pays."""

import importlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from typing import Any, Generic, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_STEPS_BEFORE_COMPILING = 3_000_000  # About what Python does in the time that numba takes to start.


def compiled(function: Function) -> Function:
    """`function` as a serial kernel that releases the GIL.

    Threads come from a pool, never from ``prange``, whose threading layers abort on concurrent
    calls or in a forked child. The disk cache misses edits to a callee in another file, so a
    kernel and its helpers share one.
    """
    numba = _numba()
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        kernel = numba.njit(function, cache=True, **options)
    except RuntimeError:  # No cache folder is writable.
        kernel = numba.njit(function, **options)
    return cast(Function, kernel)


@cache
def _numba() -> Any:
    """Imported on a thread, since an import that Ctrl-C cuts short leaves numba broken for good."""
    with ThreadPoolExecutor(1) as importer:
        return importer.submit(importlib.import_module, "numba").result()


def helper(function: Function) -> Function:
    """Let kernels call `function`. It gets no entry from Python, and so compiles sooner."""
    register = _numba().extending.register_jitable(error_model="numpy", no_cfunc_wrapper=True)
    return cast(Function, register(function))


class Kernel(Generic[Function]):
    """A loop that runs as plain Python until enough work has come its way to repay compiling.

    Both forms do the same arithmetic in the same order, so the answer never shows which ran.
    """

    def __init__(self, function: Function) -> None:
        self.plain = function
        self._steps = 0

    @cached_property
    def compiled(self) -> Function:
        """The loop in machine code."""
        return compiled(self.plain)

    def sized_for(self, steps: int) -> Function:
        """The better form for a job of about this many steps."""
        self._steps += steps
        return self.compiled if self._steps > _STEPS_BEFORE_COMPILING else self.plain
