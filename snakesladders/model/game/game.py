"""The game of one or more pieces, and how one position follows another.

`Game.advance` is the one statement of what a move does. The exact chain, the reference simulator,
replays and best play all call it, and the tests hold the compiled kernels to it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._util.array_types import Ints, Mask
from ..meetings import NOTHING, TO_MOVERS_SQUARE, UNDONE, Meetings
from ..piece.move_table import EVENT_TYPE, Event, Moves, MoveTable

Cell = tuple[Ints, ...]
"""An index into the arrays of `Game.moves`. Its last two parts are the row and the column."""


class Positions(NamedTuple):
    """Any number of positions: where each piece is, and whose turn it is."""

    pieces: Ints
    """A row for each position, with the state of the piece in each seat."""
    seat: Ints
    """For each position, the seat of the player who moves next, from 0."""


class Advanced(NamedTuple):
    """What one move did in each of some positions."""

    after: Positions
    cell: Cell
    """Where `Game.moves` describes the move."""
    displaced: Mask
    """Shaped as the pieces: those that the move sent away."""


@dataclass(frozen=True, eq=False)
class Game:
    """Players who take turns on one board. The turn of a piece that has finished just passes."""

    table: MoveTable
    starts: tuple[int, ...]
    """The square on which each piece begins, in order of play."""
    until: int
    """How many must finish for the game to end."""

    @property
    def players(self) -> int:
        """How many play."""
        return len(self.starts)

    @property
    def meetings(self) -> Meetings | None:
        """The meetings table, unless the pieces never meet."""
        return self.table.meetings if self.players > 1 else None

    @property
    def independent(self) -> bool:
        """Whether each piece moves just as it would alone."""
        return self.meetings is None and self.table.replies is None

    @property
    def weights(self) -> tuple[int, ...]:
        """Those of the outcomes of a roll."""
        return self.table.weights

    @property
    def outcomes(self) -> int:
        """How many results a roll can have."""
        return int(self.table.moves.next_state.shape[1])

    @cached_property
    def undoes_rolls(self) -> bool:
        """Whether a meeting can take a roll back."""
        return self.meetings is not None and UNDONE in self.meetings.result

    @cached_property
    def holds_lone_pieces(self) -> bool:
        """Whether a piece can move differently when another shares its square."""
        own_rows = np.arange(len(self.table.square))
        return self.meetings is not None and bool((self.meetings.in_company != own_rows).any())

    @cached_property
    def moves(self) -> Moves:
        """What each outcome does from each state.

        If two players watch each other, a first axis gives the other's state. If a roll can be
        undone, `outcomes` more columns say what each outcome does then.
        """
        moves = self.table.replies or self.table.moves
        if self.meetings is None or not self.undoes_rolls:
            return moves
        halves = zip(moves, _undone(self.table, self.meetings, moves), strict=True)
        return Moves._make(np.concatenate(each, axis=-1) for each in halves)

    def opening(self, games: int = 1) -> Positions:
        """So many copies of the position in which the game begins."""
        pieces = np.tile(np.array(self.starts, dtype=np.int32), (games, 1))
        return Positions(pieces, np.zeros(games, dtype=np.int32))

    def rows_of(self, pieces: Ints) -> Ints:
        """The row of the move table by which each of these pieces would move."""
        if self.meetings is None or not self.holds_lone_pieces:
            return pieces
        square = self.table.square[pieces]
        has_company = (square[:, :, None] == square[:, None]).sum(axis=2) > 1
        return np.where(has_company, self.meetings.in_company[pieces], pieces)

    def rows(self, positions: Positions) -> Cell:
        """The row of `moves` by which the next move is made in each position."""
        pieces, seat = positions
        row = self.rows_of(pieces).take(self._flat_index(seat)).astype(np.intp)
        return (pieces.take(self._flat_index(1 - seat)), row) if self.table.replies else (row,)

    def advance(self, positions: Positions, outcomes: Ints | int) -> Advanced:
        """Make one move in each position, with these outcomes of the roll."""
        (pieces, seat), rows, moves = positions, self.rows(positions), self.moves
        column = np.full(len(seat), outcomes, dtype=np.intp)
        pieces, displaced = pieces.copy(), np.zeros(pieces.shape, dtype=bool)
        if (meetings := self.meetings) is not None:
            square, shields = self.table.square, self.table.states.shields
            left, reached = square[rows[-1]], square[moves.next_state[*rows, column]]
            result = np.where(reached == left, NOTHING, meetings.result[reached])
            sent_to = np.where(result == TO_MOVERS_SQUARE, left, result)
            game, other = np.nonzero(square[pieces] == reached[:, None])

            undone = np.zeros(len(pieces), dtype=bool)
            undone[game] = result[game] == UNDONE
            column = column + self.outcomes * undone

            game, other = game[sent_to[game] >= 0], other[sent_to[game] >= 0]
            pieces[game, other] = meetings.standing[shields[pieces[game, other]], sent_to[game]]
            displaced[game, other] = True
        cell = (*rows, column)
        pieces.put(self._flat_index(seat), moves.next_state[cell])
        next_seat = (seat + moves.ends_turn[cell]) % self.players
        return Advanced(Positions(pieces, next_seat), cell, displaced)

    def counts(self, cell: Cell) -> dict[str, Ints | Mask]:
        """Whether each of these moves ends a turn, and its rolls, jumps and extra counts."""
        moves = self.moves
        missed = (moves.event[cell] & Event.MISSED_TURN.value) > 0
        return {
            "turns": moves.ends_turn[cell],
            "rolls": ~missed & (cell[-2] != self.table.goal),
            "ladders": moves.ladders[cell],
            "snakes": moves.snakes[cell],
            **{name: marked(moves)[cell] for name, marked in self.table.extra_counts.items()},
        }

    def is_finished(self, pieces: Ints) -> Mask:
        """Whether enough of the pieces in each row are on the goal."""
        return np.asarray((pieces == self.table.goal).sum(axis=-1) >= self.until)

    def _flat_index(self, seat: Ints) -> Ints:
        """Where each position's piece in that seat lies. It is quicker than a pair of indices."""
        return np.arange(len(seat)) * self.players + seat


def _undone(table: MoveTable, meetings: Meetings, moves: Moves) -> Moves:
    """The same rolls, taken back. A roll-again face keeps the turn, and a penalty stands."""
    states, is_penalty = table.states, ~moves.without(Event.PENALTY)
    waiting = meetings.standing[states.shields, states.square]
    unmoved = moves._replace(
        landed=states.square[:, None],
        sent_to=states.square[:, None],
        next_state=np.where(
            moves.rolls_again, meetings.on_a_longer_streak[:, None], waiting[:, None]
        ),
        ends_turn=~moves.rolls_again,
        ladders=np.zeros_like(moves.ladders),
        snakes=np.zeros_like(moves.snakes),
        event=np.full_like(moves.event, EVENT_TYPE(Event.UNDONE)),
    )
    return Moves._make(np.where(is_penalty, *pair) for pair in zip(moves, unmoved, strict=True))
