"""Sharing out work, whatever does it."""

import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext
from multiprocessing import get_context

import numpy as np
import pytest

from snakesladders._util.threads import (
    Halted,
    run_on_threads,
    stop_if_halted,
)
from snakesladders.simulation.run import every_game, every_length
from snakesladders.simulation.workers import Workers

EXECUTORS = {
    "our threads": nullcontext,
    "a pool of threads": lambda: ThreadPoolExecutor(2),
    "a process": lambda: ProcessPoolExecutor(1, get_context("spawn")),
}


class ByNumber:
    """A simulator in plain Python, whose games can be told from their numbers."""

    def fill(self, first, out):
        for at in range(len(out.turns)):
            out.turns[at], out.rolls[at] = 1 + (first + at) % 7, first + at
            out.finished[at], out.winner[at] = (first + at) % 1000 != 0, 1 + (first + at) % 2


@pytest.mark.parametrize("make", EXECUTORS.values(), ids=EXECUTORS)
def test_any_simulator_plays_each_game_once(make):
    numbers, progress = np.arange(20_001), []
    with make() as executor:
        workers = Workers.of(3, executor)
        rows = every_game(ByNumber(), 2, len(numbers), workers, progress.append)
        lengths = every_length(ByNumber(), 2, len(numbers), workers, progress.append)
    assert rows.rolls.tolist() == numbers.tolist()
    assert rows.winner.tolist() == (1 + numbers % 2).tolist()
    assert lengths.counts.tolist() == np.bincount(rows.turns[rows.finished]).tolist()
    assert lengths.unfinished == (~rows.finished).sum() > 0
    assert lengths.longest_unfinished == (7, 15_000)
    assert rows.place_of_longest_unfinished() == 15_000
    assert sum(progress) == 2 * len(numbers)


def test_slow_work_gets_every_thread_and_reports_on_the_callers_before_any_is_done():
    all_at_work, reported, kept, reporters = threading.Barrier(3), threading.Event(), {}, set()

    def task(part):
        all_at_work.wait(30)
        assert reported.wait(30)
        return part

    def advance(_):
        reporters.add(threading.current_thread())
        reported.set()

    Workers.of(3, None).share(task, "abc", 1, kept.__setitem__, advance)
    assert kept == {range(1): "a", range(1, 2): "b", range(2, 3): "c"}
    assert reporters == {threading.current_thread()}


def test_a_task_that_fails_halts_the_others_and_not_its_caller():
    halted = threading.Event()

    def endless():
        deadline = time.monotonic() + 30
        try:
            while time.monotonic() < deadline:
                stop_if_halted()
                time.sleep(0.01)
        except Halted:
            halted.set()

    with pytest.raises(ZeroDivisionError):
        run_on_threads([endless, lambda: 1 / 0])
    assert halted.wait(30)
    stop_if_halted()


def test_a_run_that_proves_long_goes_from_the_caller_to_the_threads():
    caller, both_at_work, kept = threading.current_thread(), threading.Barrier(2), {}

    def task(part):
        if threading.current_thread() is caller:
            time.sleep(0.1)
        else:
            both_at_work.wait(30)
        return part

    Workers.of(2, None).for_games(1).share(task, "abc", 1, kept.__setitem__, lambda _: None)
    assert kept == {range(1): "a", range(1, 2): "b", range(2, 3): "c"}
