"""The exact engine on ordinary boards. Every round makes a new board, so nothing is cached."""

import numpy as np
import pytest
from timing import beside

import snakesladders as sl

PMF_20 = 0.02791782087361229


@pytest.mark.benchmark(group="exact_distribution")
def test_exact_distribution(benchmark):
    matrix = sl.Board.classic().transition_matrix().toarray()

    def powers():
        power, cdf = np.eye(101), []
        for _ in range(500):
            power = power @ matrix
            cdf.append(power[0, 100])
        return cdf

    def twenty_boards():  # Which take about as long as the peer does.
        return [sl.Board.classic().exact_distribution() for _ in range(20)][-1]

    listed, cdf = beside(benchmark, twenty_boards, powers, rounds=50, per=20, peer_per=1)
    assert [listed.loc[20, "pmf"], np.diff(cdf)[18]] == pytest.approx([PMF_20] * 2)


@pytest.mark.benchmark(group="fractions")
def test_fractions(benchmark):
    summary = benchmark(lambda: sl.Board.classic(overshoot="exact").summary(rational=True))
    assert len(str(summary["mean_turns"].item().numerator)) == 60


@pytest.mark.benchmark(group="capture")
@pytest.mark.parametrize("players", [2, 3])
def test_capture(benchmark, players):
    def solve():
        return sl.Board.classic(rules=sl.HouseRules(capture=True)).summary(players=players)

    summary = benchmark.pedantic(solve, rounds=5 if players == 2 else 1).iloc[0]
    turns = sl.Board.classic(rules=sl.HouseRules(capture=True)).simulate(
        10**6, seed=0, players=players
    )["turns"]
    assert abs(turns.mean() - summary["mean_turns"]) < 5 * summary["std_turns"] / 1000
