"""The two ratios that noise moves most, from many back-to-back pairs. Run it as a script.

The best of some short rounds catches a quiet moment that no long round does. A pair meets the same
noise on both sides, and two separate processes show what a second core is worth here at all.
"""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import snakesladders as sl

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from boards import scattered


def play(games, threads=1):
    sl.Board.classic().simulate(games, threads=threads)


def solve(jumps, size, times=1):
    for _ in range(times):
        sl.Board.from_jumps(jumps, size).expected_turns()


def seconds(call):
    """By the clock, and in this process outside the operating system."""
    began = time.perf_counter(), os.times().user
    call()
    return time.perf_counter() - began[0], os.times().user - began[1]


def timed(rounds, *calls):
    """Indexed by call, round and kind of time, less a first round to warm up."""
    return np.array([[*map(seconds, calls)] for _ in range(rounds + 1)])[1:].swapaxes(0, 1)


def show(name, ratios):
    print(name, "quartiles:", np.quantile(ratios, [0.25, 0.5, 0.75]).round(2))


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        one, threads, processes = timed(
            60,
            lambda: play(10**7),
            lambda: play(10**7, threads=2),
            lambda: list(pool.map(play, [10**7 // 2] * 2)),
        )[:, :, 0]
    show("two threads", one / threads)
    show("two processes", one / processes)
    small, large = (scattered(size, 50, seed=1) for size in (10**6, 10**7))
    once, tenfold = timed(7, lambda: solve(large, 10**7), lambda: solve(small, 10**6, times=10))
    clock, user = (10 * once / tenfold).T
    show("ten times the squares", clock)
    show("the same, in user time", user)
