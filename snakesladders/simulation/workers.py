"""Sharing a run of games, or of boards, among threads, processes or a cluster."""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar

from .._util.arguments import show, whole
from .._util.progress import Advance
from .._util.threads import (
    MOST_THREADS,
    POLL_SECONDS,
    Threads,
    available_cores,
    halt_on_exit,
    run_until_halted,
    stop_if_halted,
)

Result = TypeVar("Result")
Task = Callable[[Any], Result]
"""Does the work for a slice of the items."""
Keep = Callable[[range, Result], None]
"""Takes the places of some items, and the task's result for them."""

_LARGEST_PART = 1 << 22  # The rows of so many games are 88 MB for a worker to send back.
_MOVES_WORTH_A_THREAD = 1_000_000  # Fewer take about as long as starting a thread and waking again.
_ASSUMED_WIDTH = 32  # An executor does not tell its width. Too high a guess only lengthens a queue.


class _Pace(NamedTuple):
    """The seconds that a part should take."""

    shortest: float
    """Enough to hide the cost of handing it out."""
    longest: float
    """Little enough for a progress bar to move, and for an abandoned part to end soon."""


_THREAD_PACE, _EXECUTOR_PACE = _Pace(0.0002, 0.02), _Pace(0.02, 0.25)


class Workers(NamedTuple):
    """Where a call's tasks run."""

    executor: Any
    """The user's executor or Dask client, which stays open; or None for threads of our own."""
    width: int
    """How many tasks can run at once."""
    held_back: int = 0
    """So many of our threads start only if the run lasts. Until then the caller works instead."""

    @classmethod
    def of(cls, threads: int | None, executor: Any) -> Self:
        """From a user's arguments."""
        width = None if threads is None else min(whole(threads, "threads", 1), MOST_THREADS)
        if executor is None:
            return cls(None, width or available_cores())
        if isinstance(executor, Executor):
            return cls(executor, width or max(_ASSUMED_WIDTH, os.cpu_count() or 1))
        if hasattr(executor, "get_executor"):  # A Dask client, which may have no workers yet.
            return cls(executor, width or sum(executor.nthreads().values()) or _ASSUMED_WIDTH)
        raise ValueError(
            f"executor is {show(executor)}; give a concurrent.futures.Executor or a Dask Client"
        )

    def for_games(self, moves: int) -> Self:
        """The same, for a simulation of roughly so many moves, which is often over in a moment."""
        return self._replace(held_back=self.width if moves < _MOVES_WORTH_A_THREAD else 1)

    def share(
        self,
        task: Task[Result],
        items: Sequence[Any],
        least: int,
        keep: Keep[Result],
        advance: Advance,
    ) -> None:
        """Run `task` on slices of `items`, each of `least` items or more until the last.

        `keep` gets each result, and `advance` the progress. Both run on the calling thread.
        """
        pace = _THREAD_PACE if self.executor is None else _EXECUTOR_PACE
        parts = _Parts(items, least, self.width, pace)
        if self.executor is None:
            _on_threads(task, parts, keep, advance, self.held_back)
        elif isinstance(self.executor, Executor):
            _on_executor(self.executor, task, parts, keep, advance)
        else:
            from .dask_plugin import sent_once

            with sent_once(self.executor, task) as stored_task:
                executor = self.executor.get_executor(pure=False)
                _on_executor(executor, stored_task, parts, keep, advance)


class _Parts:
    """Hands out consecutive parts of the items, to any thread that asks.

    A part is a share of what is left, so that parts shrink and the workers finish together
    (guided self-scheduling). But it keeps within the pace, to judge by the last part to be timed.
    """

    def __init__(self, items: Sequence[Any], least: int, width: int, pace: _Pace) -> None:
        self.items, self.width, self._least, self._pace = items, width, least, pace
        self.left = range(len(items))
        self._per_second: float | None = None
        self._lock = threading.Lock()

    def take(self) -> range:
        """The places of the next items. The range is empty when all have been taken."""
        with self._lock:
            count = self._next_length()
            part, self.left = self.left[:count], self.left[count:]
        return part

    def record_speed(self, items_per_second: float) -> None:
        """Size the next parts by the speed of one that has just been done."""
        self._per_second = items_per_second

    def _next_length(self) -> int:
        if self._per_second is None:  # No part has been timed yet.
            return self._least
        shortest, longest = (int(self._per_second * seconds) for seconds in self._pace)
        share = max(len(self.left) // self.width, shortest)
        return max(min(share, longest, _LARGEST_PART), self._least)


def _on_threads(
    task: Task[Result], parts: _Parts, keep: Keep[Result], advance: Advance, held_back: int
) -> None:
    """Each thread takes one part after another, until none is left."""
    done: deque[tuple[range, Result]] = deque()

    def work(deadline: float = math.inf) -> None:
        while time.perf_counter() < deadline and (part := parts.take()):
            stop_if_halted()
            result, per_second = _timed(task, parts.items[part.start : part.stop])
            parts.record_speed(per_second)
            done.append((part, result))

    def keep_what_is_done() -> None:
        ready = [done.popleft() for _ in range(len(done))]
        for part, result in ready:
            keep(part, result)
        advance(sum(len(part) for part, _ in ready))

    def start(count: int) -> None:
        for _ in range(count):
            if parts.left:
                threads.start(work)

    with Threads() as threads:
        start(parts.width - held_back)
        if held_back:
            work(deadline=time.perf_counter() + _THREAD_PACE.longest)
            start(held_back)
        threads.results(while_waiting=keep_what_is_done)
    keep_what_is_done()


def _on_executor(
    executor: Executor, task: Task[Result], parts: _Parts, keep: Keep[Result], advance: Advance
) -> None:
    """Each part is a task of the executor's. Every worker has one in hand, and one waiting."""
    in_flight: dict[Future[tuple[Result, float]], range] = {}
    with halt_on_exit() as halt:  # It reaches the executor's threads, but no other process.
        try:
            while in_flight or parts.left:
                while len(in_flight) < 2 * parts.width and (part := parts.take()):
                    call = partial(_timed, task, parts.items[part.start : part.stop])
                    in_flight[executor.submit(run_until_halted, halt, call)] = part
                ready, _ = wait(in_flight, timeout=POLL_SECONDS, return_when=FIRST_COMPLETED)
                advance(sum(len(in_flight[future]) for future in ready))
                for future in ready:
                    result, per_second = future.result()
                    parts.record_speed(per_second)
                    keep(in_flight.pop(future), result)
        finally:
            for future in in_flight:
                future.cancel()


def _timed(task: Task[Result], items: Sequence[Any]) -> tuple[Result, float]:
    """The task's result, and the items that it did in a second."""
    began = time.perf_counter()
    result = task(items)
    return result, len(items) / (time.perf_counter() - began)
