"""Step functions, beside what people would write in their place."""

import random

import icepool
import numpy as np
import pytest
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import spsolve
from step_rules import GAMES, SMALL, bites_once
from timing import beside

import snakesladders as sl

CLASSIC = dict(sl.Board.classic().jumps)


def test_two_sixes_running(benchmark):
    def step(square, last, roll):
        if square == 100:
            return square, last
        square = 0 if roll == last == 6 else min(square + roll, 100)
        square = CLASSIC.get(square, square)
        return square, 0 if square == 100 else roll

    def with_icepool():
        start = icepool.Die([(0, 0)])
        return float(
            icepool.mean_time_to_absorb(lambda at, roll: step(*at, roll), start, icepool.d6)
        )

    ours, theirs = beside(
        benchmark, "a `step`: two sixes running, the exact mean",
        lambda: GAMES["two sixes running"]().expected_turns()["mean_turns"][0],
        "icepool", with_icepool, rounds=2, rehearse=True,
    )  # fmt: skip
    assert ours == pytest.approx(theirs)


def search_then_spsolve():
    """The mean turns when snakes bite once, from a dict of the states that a game can reach."""
    states, rows, columns = [(0, frozenset())], [], []
    number = {states[0]: 0}
    for row, (square, bitten) in enumerate(states):
        for roll in range(1, 7):
            head = min(square + roll, 100)
            end = head if head in bitten else CLASSIC.get(head, head)
            if end < 100:
                state = end, bitten | {head} if end < head else bitten
                if state not in number:
                    number[state] = len(states)
                    states.append(state)
                rows.append(row)
                columns.append(number[state])
    moves = csr_array((np.full(len(rows), 1 / 6), (rows, columns)), shape=[len(states)] * 2)
    return spsolve((eye_array(len(states)) - moves).tocsc(), np.ones(len(states)))[0]


def test_snakes_that_bite_once(benchmark):
    ours, theirs = beside(
        benchmark, "a `step`: snakes that bite once, `expected_turns`",
        lambda: GAMES["snakes bite once"]().expected_turns()["mean_turns"][0],
        "a dict, then `spsolve`", search_then_spsolve, rounds=5,
    )  # fmt: skip
    assert ours == pytest.approx(theirs)


def python_loop(games, players=1, size=100, jumps=CLASSIC):
    """The rounds of games in which snakes bite once."""
    dice, lengths = random.Random(0), []
    for _ in range(games):
        squares, bitten, goes = [0] * players, set(), 0
        while True:
            seat, goes = goes % players, goes + 1
            head = min(squares[seat] + dice.randint(1, 6), size)
            squares[seat] = head if head in bitten else jumps.get(head, head)
            if squares[seat] < head:
                bitten.add(head)
            if squares[seat] == size:
                break
        lengths.append((goes - 1) // players + 1)
    return np.mean(lengths)


def counts_its_rolls(piece):
    """The same game, but with too many states to list."""
    bites_once(piece)
    piece.memory += 1


@pytest.mark.parametrize(
    ("work", "make", "games", "players"),
    [
        ("a million games", GAMES["snakes bite once"], 10**6, 1),
        ("a million games of three on 20 squares", GAMES["snakes bite once, small"], 10**6, 3),
        (
            "called for each roll",
            lambda: sl.Board.classic(step=counts_its_rolls, memory=0, shared=frozenset()),
            20_000,
            1,
        ),
        ("called for each roll of three", GAMES["snakes bite once, small"], 9_000, 3),
    ],
)
def test_simulating_snakes_that_bite_once(benchmark, work, make, games, players):
    board = make()
    board.simulate(games, players=players)  # The search and the compile are done once.
    jumps = CLASSIC if board.size == 100 else SMALL
    ours, theirs = beside(
        benchmark, f"a `step`: snakes that bite once, {work}",
        lambda: board.simulate(games, seed=1, players=players)["turns"].mean(),
        "a Python loop", lambda: python_loop(20_000, players, board.size, jumps),
        rounds=5, per=games, peer_per=20_000, unit="game",
    )  # fmt: skip
    assert ours == pytest.approx(theirs, rel=0.02)
