"""Running tasks on threads, and stopping them when their caller gives up.

Only the main thread hears Ctrl-C, and it cannot stop another. So the tasks of one call share a
*halt flag*, which their caller sets as it leaves. A long loop in Python checks the flag whenever
it reports progress. A compiled kernel reads it directly, which is why it is an array.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from queue import Empty, SimpleQueue
from typing import TypeVar

import numpy as np

from .array_types import Ints

Result = TypeVar("Result")

MOST_THREADS = 1_024

POLL_SECONDS = 0.1
"""The longest that a caller waits without waking. On Windows, Ctrl-C does not end a wait."""

_NEVER_SET = np.zeros(1, dtype=np.int32)
_halt: ContextVar[Ints] = ContextVar("halt", default=_NEVER_SET)


class Halted(BaseException):
    """Ends a task whose caller has given up. Like `KeyboardInterrupt`, it is not an error."""


def halt_flag() -> Ints:
    """The running task's flag. Its one entry becomes 1 when the task should stop."""
    return _halt.get()


def stop_if_halted() -> None:
    """Raise `Halted` if the caller of the running task has given up."""
    if halt_flag()[0]:
        raise Halted


@contextmanager
def halt_on_exit() -> Iterator[Ints]:
    """Give a new halt flag, and set it when the block ends, however it ends."""
    halt = np.zeros(1, dtype=np.int32)
    try:
        yield halt
    finally:
        halt[0] = 1


def run_until_halted(halt: Ints, task: Callable[[], Result]) -> Result:
    """Call `task` with `halt` as its flag."""
    previous = _halt.set(halt)
    try:
        return task()
    finally:
        _halt.reset(previous)


def run_on_threads(
    tasks: Iterable[Callable[[], Result]], while_waiting: Callable[[], None] = stop_if_halted
) -> list[Result]:
    """Run each task on a new thread, and give their results in the order in which they end.

    If one raises, or Ctrl-C is pressed, the call raises at once and the other tasks are halted.
    A ``ThreadPoolExecutor`` would not do, as it refuses tasks once the main thread has ended.
    """
    results: list[Result] = []
    endings: SimpleQueue[BaseException | None] = SimpleQueue()

    def run(halt: Ints, task: Callable[[], Result]) -> None:
        try:
            results.append(run_until_halted(halt, task))
        except BaseException as error:
            endings.put(error)
        else:
            endings.put(None)

    with halt_on_exit() as halt:
        running = 0
        for task in tasks:
            threading.Thread(target=run, args=(halt, task), name="snakesladders").start()
            running += 1
        while running:
            try:
                error = endings.get(timeout=POLL_SECONDS)
            except Empty:
                while_waiting()
                continue
            if error is not None:
                raise error
            running -= 1
    return results


def available_cores() -> int:
    """The cores that this process may use, or ``NUMBA_NUM_THREADS`` if that is fewer."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    setting = os.environ.get("NUMBA_NUM_THREADS", "")
    return max(1, min(cores or 1, int(setting) if setting.isdecimal() else MOST_THREADS))
