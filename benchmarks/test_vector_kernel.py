"""The vector kernel beside the scalar one, on one thread, under each rule that has code in it.

Run this file with NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES=+avx2 for AVX2 alone.
"""

from functools import partial

import pytest
from timing import beside

import snakesladders as sl
from snakesladders.simulation import _simd

CLASSIC = sl.Board.classic()
FOUR = {"players": 4}
SHIELDS = dict.fromkeys([12, 40], sl.Shield())
RUNS = {
    "classic board": (CLASSIC, {}),
    "two dice": (CLASSIC.replace(die=sl.Die.fair(6, count=2)), {}),
    "four players, capture": (CLASSIC.replace(capture=True), FOUR),
    "four players, a six rolls again": (CLASSIC.replace(roll_again_on=6), FOUR),
    "four players, swap": (CLASSIC.replace(swap=True), FOUR),
    "four players, capture and shields": (CLASSIC.replace(capture=True, squares=SHIELDS), FOUR),
    "four players, until the last": (CLASSIC, FOUR | {"until": "last"}),
    "four players, the Goose": (sl.Board.preset("goose"), FOUR),
}


@pytest.mark.filterwarnings("ignore::snakesladders.UnfinishedGamesWarning")
@pytest.mark.parametrize("name", RUNS)
def test_beside_the_scalar_kernel(benchmark, monkeypatch, name):
    board, options = RUNS[name]
    ours = partial(board.simulate, 10**6, seed=0, threads=1, **options)
    monkeypatch.setattr(_simd, "_ROLLS_TO_REPAY", 0)

    def scalar():
        with monkeypatch.context() as patch:
            patch.setattr(_simd, "_MOST_PLAYERS", 0)
            return ours()

    ours(), scalar()
    work = f"`simulate`, {name}, in vectors"
    timing = {"rounds": 3, "per": 10**6, "unit": "game", "rehearse": True}
    played, plain = beside(benchmark, work, ours, "the scalar kernel", scalar, **timing)
    assert played.equals(plain)
