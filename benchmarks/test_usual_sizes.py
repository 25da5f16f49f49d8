"""Runs of the sizes that people ask for, beside a plain loop and beside one thread.

A short run is repeated, on both sides, so that each timing covers a million games or more.
"""

from functools import cache, partial

import numpy as np
import peers
import pytest
from timing import beside

import snakesladders as sl

CLASSIC = sl.Board.classic()
CALLS = {  # The call, and how many play.
    "`simulate({:_})`": (CLASSIC.simulate, 1),
    "`simulate_distribution({:_})`": (CLASSIC.simulate_distribution, 1),
    "`simulate({:_}, players=4)`": (CLASSIC.simulate, 4),
}
each_call = pytest.mark.parametrize("name", CALLS, ids=["rows", "lengths", "four players"])


@cache
def plain_loop(players):
    loop = peers.prange_loop(CLASSIC) if players == 1 else peers.prange_party(CLASSIC, players)
    loop(1000)
    return loop


def repeated(call, times):
    """A function that makes the call so many times, and gives its last result."""

    def calls():
        for _ in range(times - 1):
            call()
        return call()

    return calls


def mean_turns(result):
    return result["turns"].mean() if "turns" in result else result["pmf"] @ result.index


@each_call
@pytest.mark.parametrize("games", [10**4, 10**5, 10**6, 10**7])
def test_beside_a_plain_loop(benchmark, name, games):
    (call, players), times = CALLS[name], max(1, 10**6 // games)
    call(10**6, players=players)
    ours = repeated(partial(call, games, players=players), times)
    peer = repeated(partial(plain_loop(players), games), times)
    options = {"rounds": 5 if games < 10**7 else 3, "per": times, "rehearse": True}
    work = f"{name.format(games)}, classic board"
    played, turns = beside(benchmark, work, ours, "a plain `prange` loop", peer, **options)
    exact = CLASSIC.summary(players=players).iloc[0]
    for mean in mean_turns(played), np.mean(turns):
        assert abs(mean - exact["mean_turns"]) < 5 * exact["std_turns"] / games**0.5


@each_call
@pytest.mark.parametrize("games", [10**5, 10**6, 10**7])
def test_two_threads(benchmark, name, games):
    (call, players), times = CALLS[name], 10**7 // games
    run = partial(call, games, players=players, seed=0)
    run()
    two, one = (repeated(partial(run, threads=threads), times) for threads in (2, 1))
    work = f"{name.format(games)}, two threads"
    shared, alone = beside(benchmark, work, two, "one thread", one, rounds=5, per=times)
    assert shared.equals(alone)


@pytest.mark.parametrize("count", [10**4, 10**5, 10**6])
def test_two_threads_on_random_boards(benchmark, count):
    boards, times = sl.random_boards(count, seed=1), max(1, 10**5 // count)
    run = partial(sl.compare_boards, columns="mean_turns", progress=False)
    run(boards[: 10**4])
    two, one = (repeated(partial(run, boards, threads=threads), times) for threads in (2, 1))
    work = f"`compare_boards`, the means of {count:,} random boards, two threads"
    shared, alone = beside(benchmark, work, two, "one thread", one, rounds=3, per=times)
    assert shared.equals(alone)
