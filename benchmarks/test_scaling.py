"""Ten times the input should cost about ten times as much."""

import pytest
from boards import needs_sixes
from timing import beside

import snakesladders as sl

CLASSIC, SLOW = sl.Board.classic(), needs_sixes(8)
CALLS = {  # The call's name, the smaller input, and the call.
    "games": ("simulate", 10**7, lambda n: CLASSIC.simulate(n)),
    "turns": ("exact_distribution", 10**6, lambda n: SLOW.exact_distribution(n)),
    "players": ("win_probabilities", 100, lambda n: needs_sixes(5).win_probabilities(n)),
    "faces": ("summary", 10**3, lambda n: sl.Board(1000, die=n).summary()),
}


@pytest.mark.parametrize("of", CALLS)
def test_scaling(benchmark, of):
    name, size, call = CALLS[of]
    call(size)
    lengths = beside(
        benchmark,
        f"`{name}`, {10 * size:,} {of}",
        lambda: len(call(10 * size)),
        f"ten calls with {size:,}",
        lambda: sum(len(call(size)) for _ in range(10)),
        rounds=3,
    )
    assert lengths == ((1, 10) if of == "faces" else (10 * size, 10 * size))
