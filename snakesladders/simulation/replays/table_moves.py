"""The moves of a game that has a move table, as the record of moves tells them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from ...model.game.game import Game, Positions
from ...model.piece.move_table import Event
from .move_record import Move, Option

Pieces = tuple[int, ...]
"""The state of the piece in each seat."""
Describe = Callable[[Game, tuple[Any, ...]], dict[str, Any]]
"""`described`, or a function that adds to what it gives."""

_IN_THE_TABLE = (
    "die", "roll", "double", "landed", "sent_to", "ends_turn", "ladders", "snakes", "event",
)  # fmt: skip


def described(game: Game, cell: tuple[Any, ...]) -> dict[str, Any]:
    """The fields of `Move` that a cell of `game.moves` settles. The cell may be of arrays."""
    moves, states = game.moves, game.table.states
    *_, state, _outcome = cell
    return {name: getattr(moves, name)[cell] for name in _IN_THE_TABLE} | {
        "from_square": states.square[state],
        "to_square": states.square[moves.next_state[cell]],
        "shields": states.shields[state],
    }


class TableGame:
    """A `Game` played one move at a time. It is `Playable`.

    `Game.advance` takes as long for one position as for hundreds. So it is asked only when another
    piece may matter, and any other move is read from the mover's row of the table.
    """

    def __init__(self, game: Game):
        self.opening: Pieces = game.starts
        self._game, self._moves, self._independent = game, game.moves, game.independent

    def square(self, pieces: Pieces, seat: int) -> int:
        """Where this seat's piece stands."""
        return self._square_of(pieces[seat])

    def die(self, pieces: Pieces, seat: int) -> int | None:
        """The index of the die that this seat rolls, or None if it must miss the turn."""
        cell = (*self._row(pieces, seat), 0)  # Every outcome in a row has the same die.
        missed = self._moves.event.item(cell) & Event.MISSED_TURN.value
        return None if missed else int(self._moves.die.item(cell))

    def options(self, pieces: Pieces, turn: int, seat: int, roll: int | None) -> list[Option]:
        """Every move that this roll can lead to. A `roll` of None is the missed turn."""
        moves, row, options = self._moves, self._row(pieces, seat), []
        faces = moves.roll[row][: self._game.outcomes]
        outcomes = [0] if roll is None else (faces == roll).nonzero()[0].tolist()
        for outcome in outcomes:
            after, cell, displaced = self.advance(pieces, seat, outcome)
            # If the roll is undone, `cell` no longer shows where its chances led.
            drawn = moves.landed.item(*row, outcome), moves.sent_to.item(*row, outcome)
            move = Move(turn=turn, seat=seat, displaced=displaced, **described(self._game, cell))
            options.append(Option(move, after, drawn))
        return options

    def moves_alone(self, outcomes: Iterable[int], describe: Describe) -> Iterator[Move[int]]:
        """The moves of a game for one player, whose rolls have these outcomes."""
        pieces, turn = self.opening, 1
        for outcome in outcomes:
            pieces, cell, displaced = self.advance(pieces, 0, outcome)
            yield Move(turn=turn, seat=0, displaced=displaced, **describe(self._game, cell))
            turn += self._moves.ends_turn.item(cell)

    def advance(
        self, pieces: Pieces, seat: int, outcome: int
    ) -> tuple[Pieces, tuple[int, ...], tuple[tuple[int, int], ...]]:
        """Make one move. Return the pieces after it, its cell, and whom it displaced to where."""
        cell = (*self._row(pieces, seat), outcome)
        state = self._moves.next_state.item(cell)
        if self._independent or not self._has_company(pieces, seat, state):
            return (*pieces[:seat], state, *pieces[seat + 1 :]), cell, ()
        made = self._game.advance(Positions(np.array([pieces]), np.array([seat])), outcome)
        after, others = made.after.pieces[0].tolist(), np.flatnonzero(made.displaced).tolist()
        displaced = tuple((other, self._square_of(after[other])) for other in others)
        return tuple(after), tuple(index.item() for index in made.cell), displaced

    def _row(self, pieces: Pieces, seat: int) -> tuple[int, ...]:
        """The row of `game.moves` by which this seat moves."""
        game = self._game
        in_company = game.holds_lone_pieces and self._has_company(pieces, seat, pieces[seat])
        if in_company or game.table.replies is not None:
            row = game.rows(Positions(np.array([pieces]), np.array([seat])))
            return tuple(index.item() for index in row)
        return (pieces[seat],)

    def _square_of(self, state: int) -> int:
        return self._game.table.square.item(state)

    def _has_company(self, pieces: Pieces, seat: int, state: int) -> bool:
        """Whether this seat's piece, in this state, would share its square with another."""
        return self._square_of(state) in map(self._square_of, pieces[:seat] + pieces[seat + 1 :])
