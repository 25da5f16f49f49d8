"""Compiling with numba, no sooner than it pays."""

import importlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import Any, Generic, TypeVar, cast

from .threads import run_on_threads

Function = TypeVar("Function", bound=Callable[..., Any])

STEPS_PER_MOVE = 10
"""About the steps of plain Python that a loop over a table takes for each move."""

_STEPS_BEFORE_COMPILING = 3_000_000  # About what Python does in the time that numba takes to start.


def compiled(function: Function) -> Function:
    """`function` as a serial kernel that releases the GIL.

    Threads come from `run_on_threads`, never from ``prange``, whose threading layers abort on
    concurrent calls or in a forked child. Its cache on disk notices an edit anywhere in its folder.
    """
    numba = load_numba()
    from .kernel_cache import OptionalCache

    kernel = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    with suppress(RuntimeError, OSError):  # No cache folder is writable.
        kernel._cache = OptionalCache(function)  # Where ``cache=True`` would put numba's own.
    return cast(Function, kernel)


@cache
def load_numba() -> Any:
    """Import numba, and the parts of it that our cache uses.

    That is done on a thread, since an import that Ctrl-C cuts short leaves numba broken.
    """
    run_on_threads([partial(importlib.import_module, ".kernel_cache", __package__)])
    return importlib.import_module("numba")


def helper(function: Function) -> Function:
    """Let kernels call `function`. It gets no entry from Python, and so compiles sooner."""
    register = load_numba().extending.register_jitable(error_model="numpy", no_cfunc_wrapper=True)
    return cast(Function, register(function))


def inlined(function: Function) -> Function:
    """A `helper` that allocates nothing, and is always written into its caller's loop."""
    # Without its runtime, ``_nrt``, numba counts no references to the arrays that are passed.
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "forceinline": True, "_nrt": False}
    return cast(Function, load_numba().extending.register_jitable(**options)(function))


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

    def for_next_job(self, steps: int) -> Function:
        """Count a job of about so many steps towards compiling, and give the form to run it."""
        self._steps += steps
        return self.compiled if self._steps > _STEPS_BEFORE_COMPILING else self.plain
