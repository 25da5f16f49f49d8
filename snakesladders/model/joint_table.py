"""The table of all the players at once, for pieces that meet or that watch each other.

A joint state lists the piece about to roll, then the others' turn states in the order that they
follow. The list rotates when a turn ends, so the table need not record whose turn it is. The last
joint state is the finish.
"""

from collections.abc import Sequence

import numpy as np

from .. import limits
from .._util import graph
from .._util.array_types import Ints, Numbers
from .move_table import MoveTable


class JointTable:
    """Where each outcome leads from each joint state that these players' pieces can make up."""

    def __init__(self, table: MoveTable, starts: Sequence[int]) -> None:
        self._table, self.moves = table, table.replies or table.moves
        self._movers = movers = _reached(table, starts)
        self._waiting = waiting = int((movers < table.turn_states).sum())
        self._line_ups = waiting ** (len(starts) - 1)
        self.finish = len(movers) * self._line_ups
        _check_size(table, len(starts), self.finish)
        self._index = np.zeros(len(table.square), dtype=np.int32)
        self._index[movers] = np.arange(len(movers))
        self.start = sum(int(self._index[s]) * waiting**at for at, s in enumerate(starts[::-1]))
        self.targets = self._targets(len(starts) - 1)

    def by_joint_state(self, column: Numbers) -> Numbers:
        """One of the arrays of `moves`, with a row for each joint state."""
        shape = len(self._movers), self._line_ups, len(self._table.weights)
        rows = np.broadcast_to(self._by_mover(column), shape).reshape(self.finish, -1)
        return np.vstack([rows, column.reshape(-1, shape[-1])[self._table.goal]])

    def _by_mover(self, column: Numbers) -> Numbers:
        """Indexed by the mover's state, the others' states as one number, and the outcome."""
        if self._table.replies is None:
            return column[self._movers, None, :]
        return column[self._movers[: self._waiting], self._movers[:, None]]

    def _targets(self, others: int) -> Ints:
        table, index, base = self._table, self._index, self._waiting
        after, ends_turn = map(self._by_mover, (self.moves.next_state, self.moves.ends_turn))
        line_up = lined_up = np.arange(self._line_ups, dtype=np.int32)[:, None]
        if table.captured_to is not None:
            rest = np.where(self._by_mover(self.moves.rests), table.square[after], -1)
            for place in (base**power for power in range(others)):
                digit = lined_up // place % base
                other = self._movers[digit]
                sent_home = (index[table.captured_to[other]] - digit) * place
                line_up = line_up + (table.square[other] == rest) * sent_home
        targets = np.where(
            ends_turn, line_up * base + index[after], index[after] * self._line_ups + line_up
        )
        targets = np.where(after == table.goal, self.finish, targets).reshape(self.finish, -1)
        return np.vstack([targets, np.full_like(targets[:1], self.finish)]).astype(np.int32)


def _reached(table: MoveTable, starts: Sequence[int]) -> Ints:
    """The states that a piece can be on, short of the goal."""
    targets = table.moves.next_state
    if table.replies:
        targets = np.hstack(list(table.replies.next_state))
    homes = [] if table.captured_to is None else np.unique(table.captured_to).tolist()
    reached = graph.reachable(targets, [*starts, *homes])
    reached[table.goal] = False
    return np.flatnonzero(reached)


def _check_size(table: MoveTable, players: int, states: int) -> None:
    what, cure = f"an exact answer for {players} players", f"use simulate(games, players={players})"
    if table.captured_to is not None:
        what, cure = f"{what} with capture", f"{cure}, or leave capture out"
    limits.JOINT_MOVES.check(states * len(table.weights), f"{what} on this board", cure)
