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
from typing import Any, Self, TypeVar

import numpy as np

from .array_types import Ints

Result = TypeVar("Result")

MOST_THREADS = 1_024
"""More than any machine has cores for. A slip in ``threads=`` must not exhaust the system's."""

POLL_SECONDS = 0.1
"""The longest that a caller waits without waking. On Windows, Ctrl-C does not end a wait."""


def _new_flag() -> Ints:
    return np.zeros(1, dtype=np.int32)


_NEVER_SET = _new_flag()
_halt: ContextVar[Ints] = ContextVar("halt", default=_NEVER_SET)


class Halted(BaseException):
    """Ends a task whose caller has given up. Like `KeyboardInterrupt`, it is not an error."""


def halt_flag() -> Ints:
    """The running task's flag. Its one entry becomes 1 when the task should stop."""
    return _halt.get()


def hears_ctrl_c() -> bool:
    """Whether this is the main thread, which must not spend long in compiled code."""
    return threading.current_thread() is threading.main_thread()


def stop_if_halted() -> None:
    """Raise `Halted` if the caller of the running task has given up."""
    if halt_flag()[0]:
        raise Halted


@contextmanager
def halt_on_exit() -> Iterator[Ints]:
    """Give a new halt flag, and set it when the block ends, however it ends."""
    halt = _new_flag()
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


class Threads:
    """Runs each task that it is given on a new thread. Leaving its ``with`` block halts them.

    A ``ThreadPoolExecutor`` would not do, as it refuses tasks once the main thread has ended.
    """

    def __init__(self) -> None:
        self._halt, self._running = _new_flag(), 0
        self._endings: SimpleQueue[tuple[Any, BaseException | None]] = SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._halt[0] = 1

    def start(self, task: Callable[[], Any]) -> None:
        """Begin one more task."""
        threading.Thread(target=self._run, args=(task,), name="snakesladders").start()
        self._running += 1

    def results(self, while_waiting: Callable[[], None] = stop_if_halted) -> list[Any]:
        """Wait for the tasks, and give their results as they end. Raise as soon as one does."""
        results: list[Any] = []
        while len(results) < self._running:
            try:
                result, error = self._endings.get(timeout=POLL_SECONDS)
            except Empty:
                while_waiting()
                continue
            if error is not None:
                raise error
            results.append(result)
        return results

    def _run(self, task: Callable[[], Any]) -> None:
        try:
            self._endings.put((run_until_halted(self._halt, task), None))
        except BaseException as error:
            self._endings.put((None, error))


def run_on_threads(tasks: Iterable[Callable[[], Result]]) -> list[Result]:
    """The results of these tasks, each run on a thread of its own, as they end."""
    with Threads() as threads:
        for task in tasks:
            threads.start(task)
        return threads.results()


def available_cores() -> int:
    """The cores that this process may use, or ``NUMBA_NUM_THREADS`` if that is fewer."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    setting = os.environ.get("NUMBA_NUM_THREADS", "")
    return max(1, min(cores or 1, int(setting) if setting.isdecimal() else MOST_THREADS))
