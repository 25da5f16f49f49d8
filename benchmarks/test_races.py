"""Exact answers for several players. Every round makes a new board, so nothing is cached."""

import subprocess
import sys
import time
import tracemalloc

import numba
import numpy as np
import pytest
from boards import scattered
from timing import alone, self_timed

import snakesladders as sl

pytestmark = pytest.mark.filterwarnings("ignore::snakesladders.LongCallWarning")
CAPTURE = sl.HouseRules(capture=True)
SPECIAL = {10: sl.MissTurn(), 30: sl.RollAgain(), 50: sl.MissTurn(2), 70: sl.RollAgain()}
FOUR_WINS = [0.25636189556, 0.25189502519, 0.24773411455, 0.24400896470]
PEER_ROUNDS, ALL_ROUNDS = 8, 235


@numba.njit(parallel=True)
def plain_go(mass, after, moves):
    """Move the first piece and put it last. Return the chance that it finished."""
    n, won = len(mass), 0.0
    for b in numba.prange(n):
        for c in range(n):
            moved = np.zeros((n, n))
            for a in range(n):
                for to in moves[a]:
                    if to < 0:
                        won += mass[a, b, c].sum() / 6
                    else:
                        for d in range(n):
                            moved[to, d] += mass[a, b, c, d] * (1 / 6)
            after[b, c] = moved.T
    for to in numba.prange(1, n):  # Whoever stood there goes to the start.
        for x in range(n):
            for y in range(n):
                after[0, x, y, to] += after[to, x, y, to]
                after[x, 0, y, to] += after[x, to, y, to]
                after[x, y, 0, to] += after[x, y, to, to]
                after[to, x, y, to] = after[x, to, y, to] = after[x, y, to, to] = 0
    return won


def plain_rounds(board, rounds):
    """The loop that one would write for four players with capture: its seconds, and the pmf."""
    squares = [square for square in range(board.size) if square not in board.jumps]
    place = {square: at for at, square in enumerate(squares)}
    rests = [[board.jumps.get(s + roll, s + roll) for roll in range(1, 7)] for s in squares]
    moves = np.array([[place.get(rest, -1) for rest in row] for row in rests])
    mass, after = np.zeros((2, *[len(squares)] * 4))
    plain_go(mass, after, moves), plain_go(after, mass, moves)  # To compile, and touch the memory.
    mass[0, 0, 0, 0], pmf, began = 1, np.zeros(rounds), time.perf_counter()
    for go in range(4 * rounds):
        pmf[go // 4] += plain_go(mass, after, moves)
        mass, after = after, mass
    return time.perf_counter() - began, pmf


def test_four_players_with_capture(benchmark):
    """The loop needs 235 rounds, which take minutes, so a few are timed and the time is scaled."""
    board = sl.Board.classic(rules=CAPTURE)
    board.win_probabilities(3)  # To compile.

    def measure():
        peer_seconds, pmf = plain_rounds(board, PEER_ROUNDS)
        listed = board.exact_distribution(PEER_ROUNDS, players=4)
        assert listed["pmf"].to_numpy() == pytest.approx(pmf, rel=1e-9)
        began = time.perf_counter()
        wins = board.win_probabilities(4)
        seconds = time.perf_counter() - began
        assert wins["probability"].tolist() == pytest.approx(FOUR_WINS, abs=1e-10)
        return {"seconds": [seconds], "peer_seconds": [peer_seconds * ALL_ROUNDS / PEER_ROUNDS]}

    peer = f"a plain `prange` loop, {PEER_ROUNDS} rounds scaled to {ALL_ROUNDS}"
    self_timed(benchmark, "`win_probabilities`, 4 players with capture, classic", measure, peer)


@pytest.mark.parametrize(
    ("name", "board", "players"),
    [
        ("with capture, classic", sl.Board.classic(rules=CAPTURE), 2),
        ("with capture, classic", sl.Board.classic(rules=CAPTURE), 3),
        ("with capture and special squares", sl.Board.classic(rules=CAPTURE, squares=SPECIAL), 3),
        ("in the Goose", sl.Board.preset("goose"), 4),
    ],
)
def test_pieces_that_meet(benchmark, name, board, players):
    def solve():
        return board.replace().summary(players=players)

    work = f"`summary`, {players} players {name}"
    summary = alone(benchmark, work, solve, rounds=1 if players == 4 else 3).iloc[0]
    turns = board.simulate(10**6, seed=0, players=players)["turns"]
    assert abs(turns.mean() - summary["mean_turns"]) < 5 * summary["std_turns"] / 1000


@pytest.mark.parametrize(("rule", "gigabytes"), [({"swap": True}, 2), ({"bump": 3}, 3)], ids=str)
def test_four_players_fit_in_memory(rule, gigabytes):
    """All the memory that a walk needs is taken within its first few rounds."""
    tracemalloc.start()
    sl.Board.classic(rules=sl.HouseRules(**rule)).exact_distribution(5, players=4)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < gigabytes * 1e9


@pytest.mark.parametrize("of", ["snakes", "ladders"])
def test_counts_of_three_pieces_that_meet(benchmark, of):
    board = sl.Board.classic(capture=True)
    board.count_distribution(of, 0, players=3)  # To compile.
    work = f"`count_distribution` of {of}, 3 players with capture, classic"
    listed = alone(benchmark, work, lambda: board.replace().count_distribution(of, players=3))
    mean = board.summary(players=3)[f"mean_{of}"].item()
    assert listed["pmf"] @ listed.index == pytest.approx(mean, rel=1e-8)


@pytest.mark.parametrize("span", [None, 50])
@pytest.mark.parametrize("size", [1_000, 10_000])
def test_counts_of_three_pieces_that_never_meet(benchmark, size, span):
    board = sl.Board.from_jumps(scattered(size, span=span), size)
    sl.Board.classic().count_distribution("snakes", players=3)  # To compile.
    jumps = f"jumps of up to {span}" if span else "jumps anywhere"
    work = f"`count_distribution` of snakes, 3 players, {size:,} squares, {jumps}"
    listed = alone(benchmark, work, lambda: board.replace().count_distribution("snakes", players=3))
    mean = board.summary(players=3)["mean_snakes"].item()
    assert listed["pmf"] @ listed.index == pytest.approx(mean, rel=1e-9)


def test_a_race_in_fractions(benchmark):
    def solve():
        ladders, snakes = {3: 22, 5: 8, 11: 26, 20: 29}, {27: 1, 21: 9, 17: 4, 19: 7}
        return sl.Board(30, ladders=ladders, snakes=snakes, rules=CAPTURE).win_probabilities(
            rational=True
        )

    work = "`win_probabilities` in fractions, with capture on 30 squares"
    assert alone(benchmark, work, solve, rounds=3)["probability"].sum() == 1


def test_odds_on_a_long_board(benchmark):
    board = sl.Board.from_jumps(scattered(10_000, span=50), 10_000)
    game = board.replay(0, seed=1, players=2)
    odds = alone(
        benchmark, "`odds` of a game on 10,000 squares", lambda: board.replace().odds(game)
    )
    assert odds.sum(axis=1).to_numpy() == pytest.approx(1)


def test_drama_on_a_long_board(benchmark):
    board = sl.Board.random(1000, ladders=50, snakes=50, max_span=100, seed=1)
    drama = alone(benchmark, "`drama`, 1,000 squares", board.drama)
    assert drama.attrs["error_bound"] < 1e-6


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


def test_odds(benchmark):
    game = sl.Board.classic(rules=CAPTURE).replay(0, seed=1, players=2)
    work = "`odds` of a game with capture, classic"
    odds = alone(benchmark, work, lambda: sl.Board.classic(rules=CAPTURE).odds(game), rounds=5)
    assert odds.sum(axis=1).to_numpy() == pytest.approx(1)


def test_drama(benchmark):
    drama = alone(benchmark, "`drama`, classic", lambda: sl.Board.classic().drama(), rounds=3)
    assert drama["lead_changes"].item() == pytest.approx(2.911583)
