"""The simulator in plain numpy. The compiled kernels must match it.

The players move in turn, and each move uses up the game's next outcome. That is so even for a
missed turn, and for the go of a piece that has finished, though neither counts as a roll.
"""

import numpy as np

from .._util.array_types import Ints
from ..model.game.game import Positions
from .dice import Dice, outcomes
from .timed_game import COUNTS, Results, TimedGame


def play_side_by_side(
    game: TimedGame, dice: Dice, most_moves: int, first: int, out: Results, halt: Ints
) -> bool:
    """Play games as `Play` describes, making one move in all of them at a time."""
    games = len(out.turns)
    # Both have a row for each of `COUNTS`. `so_far` keeps a column only while its game goes on.
    totals = np.zeros((len(COUNTS), games), np.int64)
    so_far = totals.copy()
    winner = np.zeros(games, dtype=np.int32)
    positions, playing, block = game.opening(games), np.arange(games), 0
    out.finished[:] = False
    # `playing` holds the games that go on, and `lane` the column of each in the block of dice.
    while len(playing):
        if halt[0] or block * 2 * dice.rolls_per_word >= most_moves:
            return False
        drawn, lane = outcomes(dice, first + playing, block), np.arange(len(playing))
        block += 1
        for outcome in drawn:
            after, cell, _ = game.advance(positions, outcome[lane])
            counts, state = game.counts(cell), game.moves.next_state[cell]
            for total, name in zip(so_far, COUNTS, strict=True):
                total += counts[name]

            goes = so_far[COUNTS.index("turns")]  # Each player's turns, which become rounds below.
            over = goes == game.max_turns * game.players
            stopping = np.flatnonzero(counts["turns"] & game.may_stop[state])
            if len(stopping):
                first_home = (state[stopping] == game.table.goal) & (winner[playing[stopping]] == 0)
                winner[playing[stopping[first_home]]] = positions.seat[stopping[first_home]] + 1
                out.finished[playing[stopping]] = game.is_finished(after.pieces[stopping])
                over[stopping] |= game.is_over(after.pieces[stopping])

            ended, going = np.flatnonzero(over), np.flatnonzero(~over)
            totals[:, playing[ended]] = so_far[:, ended]
            positions = Positions(after.pieces.take(going, axis=0), after.seat[going])
            playing, lane, so_far = playing[going], lane[going], so_far.take(going, axis=1)
            if not len(playing):
                break

    total_of = dict(zip(COUNTS, totals, strict=True))
    out.turns[:] = (total_of["turns"] - 1) // game.players + 1
    out.rolls[:] = total_of["rolls"]
    out.ladders[:] = total_of["ladders"]
    out.snakes[:] = total_of["snakes"]
    if game.players > 1:
        out.winner[:] = winner
    return True
