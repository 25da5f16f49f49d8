"""The exact engine on ordinary boards. Every round makes a new board, so nothing is cached."""

import math
import subprocess
import sys

import numpy as np
import pytest
from boards import needs_sixes
from timing import alone, beside, self_timed

import snakesladders as sl

PMF_20 = 0.02791782087361229
CAPTURE = sl.HouseRules(capture=True)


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

    listed, cdf = beside(
        benchmark, "`exact_distribution`, classic", twenty_boards, "500 dense powers", powers,
        rounds=50, per=20, peer_per=1,
    )  # fmt: skip
    assert [listed.loc[20, "pmf"], np.diff(cdf)[18]] == pytest.approx([PMF_20] * 2)


def test_fractions(benchmark):
    def solve():
        return sl.Board.classic(overshoot="exact").summary(rational=True)

    summary = alone(benchmark, "`summary` in fractions, classic", solve, rounds=5)
    assert len(str(summary["mean_turns"].item().numerator)) == 60


@pytest.mark.parametrize("players", [2, 3])
def test_capture(benchmark, players):
    def solve():
        return sl.Board.classic(rules=CAPTURE).summary(players=players)

    work = f"`summary`, {players} players with capture, classic"
    summary = alone(benchmark, work, solve, rounds=3).iloc[0]
    turns = sl.Board.classic(rules=CAPTURE).simulate(10**6, seed=0, players=players)["turns"]
    assert abs(turns.mean() - summary["mean_turns"]) < 5 * summary["std_turns"] / 1000


def test_a_first_race_under_three_sixes(benchmark):
    program = """
import time, snakesladders as sl
began = time.perf_counter()
rules = sl.HouseRules(roll_again_on=6, streak_limit=3, capture=True)
chance = sl.Board.classic(rules=rules).win_probabilities().loc[1, "probability"]
print(time.perf_counter() - began, chance)
"""

    def measure():
        runs = [subprocess.check_output([sys.executable, "-c", program]).split() for _ in range(3)]
        seconds, chances = np.array(runs, dtype=float).T
        assert chances == pytest.approx(0.507303, abs=1e-6)
        return {"seconds": seconds.tolist()}

    work = "`win_probabilities` with three sixes and capture, in a new process"
    self_timed(benchmark, work, measure)


def test_a_far_median(benchmark):
    work = "`summary`, with a median of 2.4e19 turns"
    summary = alone(benchmark, work, lambda: needs_sixes(25).summary(), rounds=5).iloc[0]
    assert summary["median_turns"] == pytest.approx(math.log(2) * 6 * (6**25 - 1) / 5)


def test_odds(benchmark):
    game = sl.Board.classic(rules=CAPTURE).replay(0, seed=1, players=2)
    work = "`odds` of a game with capture, classic"
    odds = alone(benchmark, work, lambda: sl.Board.classic(rules=CAPTURE).odds(game), rounds=5)
    assert odds.sum(axis=1).to_numpy() == pytest.approx(1)


def test_drama(benchmark):
    drama = alone(benchmark, "`drama`, classic", lambda: sl.Board.classic().drama(), rounds=3)
    assert drama["lead_changes"].item() == pytest.approx(2.911583)
