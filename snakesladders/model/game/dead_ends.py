"""Positions from which a game can never finish, told from the states of its pieces.

A simulator stops a game on reaching one. The test is safe, and not complete: a game that it misses
runs on to ``max_turns``.
"""

from typing import NamedTuple, Self

import numpy as np

from ..._util.array_types import Ints, Mask
from ..meetings import TO_MOVERS_SQUARE, UNDONE, Meetings
from ..piece.move_table import MoveTable
from ..reachability import Reachability
from .game import Game

MAY_FINISH = 0
"""The label of a state from which a piece may yet finish."""

HOPELESS = -1
"""The label of a state from which no other piece can bring this one back into the game."""

NO_EXIT, OPEN = -1, -2
"""In `DeadEnds.exits`: an unused place, and a way out that no piece can block."""


class DeadEnds(NamedTuple):
    """A game is stuck if every piece has a label and no two share one above 0; or if none can move.

    A piece on the goal counts as `HOPELESS`, and as unable to move.
    """

    labels: Ints
    """For each state: `MAY_FINISH`; `HOPELESS`; or the number of a closed class, from which only
    another piece in the same class could free it."""
    exits: Ints
    """For each row of the move table, the squares to which a piece can move, or `OPEN`. It cannot
    move while other pieces stand on all of them. Without columns if labels tell every dead end."""

    @classmethod
    def none(cls, game: Game) -> Self:
        """For a game that goes on for as long as it is given rolls."""
        states = len(game.table.square)
        return cls(np.zeros(states, dtype=np.int32), np.empty((states, 0), dtype=np.int32))

    @classmethod
    def of(cls, game: Game, alone: Reachability) -> Self:
        """The dead ends of a game, given where the moves of one piece `alone` can lead."""
        table, meetings, after = game.table, game.meetings, game.moves.next_state
        if game.moves is not table.moves:
            alone = Reachability(np.hstack(list(after)) if table.replies else after, table.goal)
        labels = np.where(alone.live, 0, HOPELESS)
        if meetings is not None and _can_be_freed(table, meetings, alone.live):
            labels = _isolated_classes(table, alone.closed_classes)
        exits = cls.none(game).exits
        if meetings is not None and (game.undoes_rolls or game.holds_lone_pieces):
            exits = _exits(game, meetings)
        return cls(labels.astype(np.int32), exits)

    @property
    def suspect(self) -> Mask:
        """The states on which a piece must end its turn for the game to have become stuck."""
        if not self.exits.size:
            return np.asarray(self.labels != 0)
        return np.asarray((self.labels != 0) | (self.exits[:, 0] != OPEN))

    def are_stuck(self, game: Game, pieces: Ints) -> Mask:
        """Whether each row of `pieces`, between two turns, is a dead end."""
        labels = np.sort(np.where(pieces == game.table.goal, HOPELESS, self.labels[pieces]))
        together = (labels[:, 1:] == labels[:, :-1]) & (labels[:, 1:] != HOPELESS)
        stuck: Mask = (labels != MAY_FINISH).all(axis=1) & ~together.any(axis=1)
        if self.exits.size:
            exits, squares = self.exits[game.rows_of(pieces)], game.table.square[pieces]
            taken = (exits[..., None] == squares[:, None, None]).any(axis=-1)
            usable = (exits == OPEN) | ((exits >= 0) & ~taken)
            unable = ~usable.any(axis=-1) | (pieces == game.table.goal)
            stuck |= unable.all(axis=1)
        return stuck


def _can_be_freed(table: MoveTable, meetings: Meetings, live: Mask) -> bool:
    """Whether two pieces that cannot finish alone could give one of them a way to finish."""
    squares = table.square[~live]
    results = meetings.result[squares]
    sent_to = np.append(results[results >= 0], squares if TO_MOVERS_SQUARE in results else [])
    displaced = meetings.standing[:, sent_to.astype(np.intp)]
    return bool(live[displaced].any() or live[meetings.in_company[~live]].any())


def _isolated_classes(table: MoveTable, classes: Ints) -> Ints:
    """The labels of the closed classes from which a piece cannot meet one in another class."""
    waiting = np.flatnonzero(classes[: table.turn_states])
    lowest, highest = np.full(table.size + 1, len(classes) + 1), np.zeros(table.size + 1, np.int64)
    np.minimum.at(lowest, table.square[waiting], classes[waiting])
    np.maximum.at(highest, table.square[waiting], classes[waiting])
    meets_another = (lowest[table.square] < classes) | (highest[table.square] > classes)
    return np.where(np.isin(classes, classes[meets_another]), 0, classes)


def _exits(game: Game, meetings: Meetings) -> Ints:
    """`DeadEnds.exits`, with a column for each other player."""
    table, after = game.table, game.moves.next_state[..., : game.outcomes]
    after = np.hstack(list(after)) if table.replies else after
    own, square = np.arange(len(after))[:, None], table.square[after]
    can_be_blocked = (meetings.result[square] == UNDONE) & (square != table.square[own])
    exits = np.where(after == own, NO_EXIT, np.where(can_be_blocked, square, OPEN))
    is_open = (exits == OPEN).any(axis=1)
    if game.undoes_rolls:  # An undone roll may still lead to a penalty.
        is_open |= (meetings.on_a_longer_streak != own[:, 0]) & game.table.moves.rolls_again.any(1)

    exits.sort()
    exits[:, 1:][exits[:, 1:] == exits[:, :-1]] = NO_EXIT
    is_open |= (exits >= 0).sum(axis=1) >= game.players
    is_open[table.goal] = True
    exits = np.sort(exits)[:, -(game.players - 1) :]
    return np.where(is_open[:, None], OPEN, exits).astype(np.int32)
