"""A progress bar that appears only when someone is waiting for it."""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from .arguments import switch
from .threads import stop_if_halted

Advance = Callable[[int], None]

_PATIENCE = 2.0  # Seconds. A bar for a shorter wait would only flicker.


@contextmanager
def progress_bar(total: int | None, unit: str, show: bool | None) -> Iterator[Advance]:
    """Give a function to call with each amount of work done. It also ends a task that is halted.

    With ``show=None`` the bar appears after a couple of seconds, in a terminal or a notebook.
    """
    wanted = _someone_is_watching() if show is None else switch(show, "progress")
    due = time.monotonic() + (_PATIENCE if show is None else 0)
    bar, done = None, 0

    def advance(amount: int) -> None:
        nonlocal bar, done
        stop_if_halted()
        done += amount
        if bar is not None:
            bar.update(amount)
        elif wanted and time.monotonic() >= due:
            bar = _open_bar(total, unit, done)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()


def _someone_is_watching() -> bool:
    with suppress(AttributeError, ValueError):  # The stream may be None, a stand-in, or closed.
        return "ipykernel" in sys.modules or sys.stderr.isatty()
    return False


def _open_bar(total: int | None, unit: str, done: int) -> Any:
    with warnings.catch_warnings():
        # Without ipywidgets tqdm warns, then draws a text bar that does as well.
        warnings.filterwarnings("ignore", "IProgress not found")
        from tqdm.auto import tqdm

    return tqdm(total=total, initial=done, unit=f" {unit}", unit_scale=True, miniters=0)
