"""The positions of all the pieces at once, numbered, and the moves between them.

A position lists the piece about to roll, then the others in the order in which they follow. The
list rotates when a turn ends, so it need not record whose turn it is. Its number is its place in
an array with an axis for each piece, and the number after the last is the finish. Until enough
have finished, a piece on the goal keeps its place in the list, and passes.
"""

from functools import cached_property

import numpy as np

from ... import limits
from ..._util import graph
from ..._util.array_types import Ints, Numbers
from .game import Cell, Game, Positions

FEW_MOVES = 300_000
"""So many joint moves are quick to list, and to search with no compiled code."""


class JointTable:
    """Every way to place these players' pieces. The moves are listed only when asked for."""

    def __init__(self, game: Game) -> None:
        self.game, self.players = game, game.players
        self.movers = _reached(game)
        """The states along the mover's axis."""
        self.waiting = int((self.movers < game.table.turn_states).sum())
        """The other axes have only the first so many, on which a turn can end."""
        self.shape = len(self.movers), *[self.waiting] * (self.players - 1)
        self.size: int = len(self.movers) * self.waiting ** (self.players - 1)
        """How many positions there are."""
        self.finish = self.size
        """The number that stands for the finish."""
        self.moves = self.size * game.outcomes
        """How many entries a list of all the moves would have."""
        self.place = np.zeros(len(game.table.square), dtype=np.intp)
        """For each state in `movers`, its place along an axis."""
        self.place[self.movers] = np.arange(len(self.movers))

    @property
    def start(self) -> int:
        """The position in which the game begins."""
        return int(self.states_of(np.array(self.game.starts)))

    def states_of(self, pieces: Ints) -> Ints:
        """The positions of pieces whose states lie along the last axis, the mover's first."""
        return np.asarray(self.place[pieces] @ self.waiting ** np.arange(self.players)[::-1])

    def pieces(self, positions: Ints | None = None) -> Ints:
        """The reverse of `states_of`: a row for each of these positions, or for all."""
        chosen = np.arange(self.size) if positions is None else positions
        return self.movers[np.stack(np.unravel_index(chosen, self.shape), axis=-1)]

    def advance(self, pieces: Ints, outcomes: Ints | int) -> tuple[Ints, Cell]:
        """Where the first piece's move leads from each row, and its cell in `Game.moves`."""
        after, cell = after_move(self.game, pieces, outcomes)
        return np.where(self.game.is_finished(after), self.finish, self.states_of(after)), cell

    def check(self, limit: limits.Limit, amount: int) -> None:
        """Refuse this game if it needs more than the limit."""
        what = f"an exact answer for {self.players} players on this board"
        limit.check(amount, what, f"use simulate(games, players={self.players})")

    @property
    def targets(self) -> Ints:
        """The next position, by position and outcome. The finish leads to itself."""
        return self._listed[0]

    @cached_property
    def counts(self) -> dict[str, Numbers]:
        """`Game.counts`, shaped as `targets`."""
        every_cell = np.ix_(*map(np.arange, self.game.moves.roll.shape))
        counts = {name: self.per_move(each) for name, each in self.game.counts(every_cell).items()}
        counts["turns"][self.finish] = True
        return counts

    def per_move(self, values: Numbers) -> Numbers:
        """Lay out a table shaped as those of `Game.moves` as `targets` is, with 0 at the finish."""
        return np.pad(values[self._listed[1]], ((0, 1), (0, 0)))

    @cached_property
    def _listed(self) -> tuple[Ints, Cell]:
        """`targets`, and the cell of each move but those at the finish."""
        self.check(limits.JOINT_MOVES, self.moves)
        pieces, outcomes = self.pieces(), self.game.outcomes
        targets = np.full((self.size + 1, outcomes), self.finish, dtype=np.int32)
        columns = np.empty((self.size, outcomes), dtype=np.min_scalar_type(2 * outcomes))
        for outcome in range(outcomes):
            targets[:-1, outcome], (*rows, columns[:, outcome]) = self.advance(pieces, outcome)
        return targets, (*(row[:, None].copy() for row in rows), columns)


def after_move(game: Game, pieces: Ints, outcomes: Ints | int) -> tuple[Ints, Cell]:
    """Move the first piece in each row, and put the next to move first. Give the cells too."""
    before = Positions(pieces, np.zeros(len(pieces), dtype=np.int32))
    (after, seat), cell, *_ = game.advance(before, outcomes)
    return np.where(seat[:, None] > 0, np.roll(after, -1, axis=1), after), cell


def _reached(game: Game) -> Ints:
    """The states that a piece can be on while the game lasts, and perhaps a few more."""
    table, meetings, after = game.table, game.meetings, game.moves.next_state
    ways = list(after) if table.replies else [after]
    if meetings is not None:
        # A swap sends a piece to a square that another has reached, but with its own shields.
        sent_to = np.where(meetings.result >= 0, meetings.result, np.arange(table.size + 1))
        displaced = meetings.standing[:, sent_to[table.square]].T
        ways = [*ways, *(way[meetings.in_company] for way in ways), displaced]
    reached = graph.reachable(np.hstack(ways), game.starts)
    reached[table.goal] = game.until > 1
    return np.flatnonzero(reached).astype(np.int32)
