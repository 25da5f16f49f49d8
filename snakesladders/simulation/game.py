"""A game to be played: the table, the players, and when to give up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import limits
from .._util.arguments import whole
from .._util.array_types import Ints, Mask
from ..model.move_table import MoveTable

HOPELESS = -1


@dataclass(frozen=True, eq=False)
class Game:
    """A game stops when it is won, after `max_turns` rounds, or once every piece is stuck."""

    table: MoveTable
    starts: tuple[int, ...]
    max_turns: int
    stuck: Ints
    """For each state: 0 if a piece there has hope, `HOPELESS`, or a label above 0 for a pit from
    which only another piece in the same pit can free it, by capture."""

    @cached_property
    def most_jumps(self) -> int:
        """The most ladders, or snakes, that one roll takes; at least 1."""
        return int(max(1, self.table.moves.ladders.max(), self.table.moves.snakes.max()))

    @property
    def gets_stuck(self) -> Mask:
        """The moves that end a turn on a state in `stuck`."""
        moves = self.table.moves
        return np.asarray(moves.ends_turn & (self.stuck != 0)[moves.next_state])


def usual_max_turns(size: int) -> int:
    """So many turns that no ordinary game on a board of this size is cut short."""
    return min(max(1_000_000, 100 * size), limits.SIMULATED_TURNS.most)


def new_game(
    table: MoveTable, live: Mask, pits: Ints, starts: tuple[int, ...], max_turns: int | None
) -> Game:
    """Set a game up, given the states that can finish and the pits that the rest end in."""
    if max_turns is None:
        max_turns = usual_max_turns(table.size)
    max_turns = whole(max_turns, "max_turns", 1)
    limits.SIMULATED_TURNS.check(max_turns, "this max_turns", "lower it, or use summary")
    rescues = len(starts) > 1 and table.captured_to is not None and live[table.captured_to].any()
    stuck = _kept_apart(pits, table.square) if rescues else np.where(live, 0, HOPELESS)
    return Game(table, starts, max_turns, stuck.astype(np.int32))


def _kept_apart(pits: Ints, square: Ints) -> Ints:
    """Leave out each pit that, in the middle of a turn, passes over a square of another."""
    beneath = pits[square]
    return np.where(np.isin(pits, pits[(beneath != 0) & (beneath != pits)]), 0, pits)


def all_stuck(game: Game, states: list[int]) -> bool:
    """Whether no piece can ever finish."""
    labels = [label for label in game.stuck[states].tolist() if label != HOPELESS]
    return 0 not in labels and len(set(labels)) == len(labels)
