"""The simulator as a plain numba loop: one game after another, a move at a time.

It plays any game on any processor, with the results of `reference`. Importing it imports numba.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy import uint64

from .._util.array_types import Ints
from .._util.jit import compiled, inlined
from ..model.game.dead_ends import HOPELESS, MAY_FINISH, OPEN
from ..model.meetings import NOTHING, TO_MOVERS_SQUARE, UNDONE
from .dice import HALF, LOW, PHILOX_MULTIPLIERS, PHILOX_ROUNDS, SPARE_AT, Dice
from .timed_game import Results, TimedGame

Records = Any
"""A structured array. Its type is the same for every game, so numba need not compile again."""


class ScalarKernel:
    """`_play_games`, given one game's tables."""

    def __init__(self, game: TimedGame, dice: Dice) -> None:
        moves, table, meetings = game.moves, game.table, game.meetings
        by_move = _records(
            next_state=moves.next_state,
            ladders=moves.ladders,
            snakes=moves.snakes,
            ends_turn=moves.ends_turn,
            rolled=game.rolled,
        )
        in_company: Ints
        if meetings is None:
            result, in_company, standing = np.array(NOTHING), np.arange(len(table.square)), None
        else:
            result, in_company = meetings.result[table.square], meetings.in_company
            standing = np.array(meetings.standing, np.int32, order="C")
        by_state = _records(
            square=table.square,
            shields=table.states.shields,
            result=result,
            in_company=in_company,
            label=game.dead_ends.labels,
            may_stop=game.may_stop,
        )
        may_stick = game.dead_ends.suspect.any()
        exits = np.array(game.dead_ends.exits, np.int32, order="C") if may_stick else None
        tables = by_move.reshape(-1, *by_move.shape[-2:]), by_state, standing, exits
        ending = table.goal, game.until, game.max_turns
        self._game = game
        self._play_games = partial(_play_games, *tables, np.array(game.starts), *ending, dice)

    def play(self, most_moves: int, first: int, out: Results, halt: Ints) -> bool:
        """Play games as `Play` describes."""
        completed, _ = self._play_games(most_moves, first, out, halt)
        return completed

    def last_position(self, number: int, halt: Ints) -> Ints:
        """The state of each piece when one game stops."""
        out = Results.empty(1, self._game.players)
        with np.errstate(over="ignore"):  # Under NUMBA_DISABLE_JIT, the dice overflow in numpy.
            _, pieces = self._play_games(self._game.most_moves, number, out, halt)
        return pieces


def _records(**columns: Any) -> Records:
    kinds = [(name, bool if each.dtype == bool else np.int32) for name, each in columns.items()]
    return np.rec.fromarrays(np.broadcast_arrays(*columns.values()), np.dtype(kinds, align=True))


@compiled
def _play_games(
    moves: Records,
    states: Records,
    standing: Ints | None,
    exits: Ints | None,
    starts: Ints,
    goal: int,
    until: int,
    max_turns: int,
    dice: Dice,
    most_moves: int,
    first: int,
    out: Results,
    halt: Ints,
) -> tuple[bool, Ints]:
    """Play games as `Play` describes, and give the last game's pieces too.

    Each move is made as `Game.advance` makes it.

    The first axis of `moves` has length 1, unless moves depend on the other player's state.
    `standing` is None if the pieces never meet, and `exits` if the game has no dead ends. numba
    then leaves out the code for those, and compiles sooner. An index is cast to ``uint64`` to spare
    numba's check for a negative one.
    """
    players, pieces = len(starts), np.empty(len(starts), np.int32)
    outcomes = np.empty(2 * dice.rolls_per_word, np.int32)
    for game in range(len(out.turns)):
        for seat in range(players):
            pieces[seat] = starts[seat]
        seat = block = rolls = ladders = snakes = home = winner = 0
        turn, over = 1, False
        while not over:
            if halt[0] or block * len(outcomes) >= most_moves:
                return False, pieces
            _roll(dice, first + game, block, outcomes)
            block += 1
            for at in range(len(outcomes)):
                other = pieces[1 - seat] if len(moves) > 1 else 0
                row = _row(states, pieces, seat) if standing is not None else pieces[seat]
                move = moves[uint64(other), uint64(row), uint64(outcomes[at])]
                if standing is not None:
                    is_undone = _displace_or_block(states, standing, pieces, row, move.next_state)
                    if is_undone:  # The second half of a row holds the same rolls, undone.
                        move = moves[other, row, outcomes[at] + dice.faces]
                pieces[seat] = move.next_state
                rolls += move.rolled
                ladders += move.ladders
                snakes += move.snakes
                if not move.ends_turn:
                    continue
                if states[uint64(move.next_state)].may_stop:
                    if move.next_state == goal and row != goal:
                        home += 1
                        if home == 1:
                            winner = seat + 1
                    over = home == until
                    if exits is not None and not over:
                        over = _is_stuck(states, exits, pieces, goal)
                over |= turn == max_turns and seat == players - 1
                if over:
                    break
                seat += 1
                if seat == players:
                    seat, turn = 0, turn + 1
        out.turns[game], out.rolls[game], out.finished[game] = turn, rolls, home == until
        out.ladders[game], out.snakes[game] = ladders, snakes
        if players > 1:
            out.winner[game] = winner
    return True, pieces


@inlined
def _roll(dice: Dice, game: int, block: int, outcomes: Ints) -> None:
    """Fill `outcomes` with this block of a game's rolls, as `dice.outcomes` does.

    Every number is cast, because numba turns a ``uint64`` and a plain int into a signed result.
    """
    c0, c1 = uint64(game) & LOW, uint64(game) >> HALF
    c2, c3 = uint64(block), dice.key[SPARE_AT]
    for step in range(PHILOX_ROUNDS):
        p0, p1 = c0 * PHILOX_MULTIPLIERS[0], c2 * PHILOX_MULTIPLIERS[1]
        c0, c1 = (p1 >> HALF) ^ c1 ^ dice.key[2 * step], p1 & LOW
        c2, c3 = (p0 >> HALF) ^ c3 ^ dice.key[2 * step + 1], p0 & LOW
    faces, shift, fraction = uint64(dice.faces), uint64(dice.alias_shift), uint64(0)
    for at in range(len(outcomes)):
        if at == 0 or at == dice.rolls_per_word:
            fraction = (c0 << HALF) | c1 if at == 0 else (c2 << HALF) | c3
            if len(dice.alias):
                column = fraction >> shift
                is_above = fraction - (column << shift) >= dice.alias[column, 0]
                fraction = dice.alias[column, 2 if is_above else 1]
        carry = ((fraction & LOW) * faces) >> HALF
        outcomes[at] = ((fraction >> HALF) * faces + carry) >> HALF
        fraction *= faces


@inlined
def _pieces_on(states: Records, pieces: Ints, square: int) -> int:
    """How many pieces stand on a square."""
    count = 0
    for seat in range(len(pieces)):
        count += states[uint64(pieces[seat])].square == square
    return count


@inlined
def _row(states: Records, pieces: Ints, seat: int) -> Any:
    """The row of the move table by which this player moves."""
    own = states[uint64(pieces[seat])]
    if own.in_company != pieces[seat] and _pieces_on(states, pieces, own.square) > 1:
        return own.in_company
    return pieces[seat]


@inlined
def _displace_or_block(
    states: Records, standing: Ints, pieces: Ints, row: int, next_state: int
) -> bool:
    """Displace the pieces that this move meets, or return True if they undo it."""
    left, reached = states[uint64(row)].square, states[uint64(next_state)]
    if reached.square == left or reached.result == NOTHING:
        return False
    for seat in range(len(pieces)):
        other = states[uint64(pieces[seat])]
        if other.square == reached.square:
            if reached.result == UNDONE:
                return True
            sent_to = left if reached.result == TO_MOVERS_SQUARE else reached.result
            pieces[seat] = standing[other.shields, sent_to]
    return False


@inlined
def _is_stuck(states: Records, exits: Ints, pieces: Ints, goal: int) -> bool:
    """`DeadEnds.are_stuck` for one position."""
    may_finish = False
    may_move = exits.shape[1] == 0  # Exits are listed only where pieces can be kept from moving.
    for seat in range(len(pieces)):
        if pieces[seat] == goal:
            continue
        label = states[pieces[seat]].label
        may_finish |= label == MAY_FINISH
        if label != HOPELESS:
            for other in range(seat):
                may_finish |= states[pieces[other]].label == label
        for way_out in range(exits.shape[1]):
            square = exits[_row(states, pieces, seat), way_out]
            is_free = square >= 0 and _pieces_on(states, pieces, square) == 0
            may_move |= square == OPEN or is_free
        if may_finish and may_move:
            return False
    return True
