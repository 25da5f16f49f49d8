"""A game to be simulated: when to stop it, and what is kept of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from .. import limits
from .._util.array_types import Ints, Mask
from ..model.game.dead_ends import DeadEnds
from ..model.game.game import Game

COUNTS = ("turns", "rolls", "ladders", "snakes")

_MOVES_BETWEEN_CHECKS = 2**17  # Far more than any kernel makes before it looks at `most_moves`.


class Results(NamedTuple):
    """A column per field and an entry per game. With one player, `winner` is empty."""

    turns: Ints
    rolls: Ints
    ladders: Ints
    snakes: Ints
    finished: Mask
    winner: Ints

    @classmethod
    def empty(cls, games: int, players: int) -> Self:
        """Room for so many games.

        The counts share one block of memory, which the system is quicker to supply. For a million
        games, separate arrays took as long to touch for the first time as the games did to play.
        """
        if players == 1:
            turns, rolls, ladders, snakes = np.empty((4, games), dtype=np.int32)
            winner = np.empty(0, dtype=np.int32)
        else:
            turns, rolls, ladders, snakes, winner = np.empty((5, games), dtype=np.int32)
        return cls(turns, rolls, ladders, snakes, np.empty(games, dtype=bool), winner)

    def part(self, first: int, count: int) -> "Results":
        """A view of some of the games."""
        return Results._make(column[first : first + count] for column in self)

    def place_of_longest_unfinished(self) -> int:
        """The place of the longest game that did not finish; of several such, the last."""
        turns = np.where(self.finished, 0, self.turns)
        return int(np.flatnonzero(turns == turns.max())[-1])


Play = Callable[[int, int, Results, Ints], bool]
"""A kernel, ``play(most_moves, first, out, halt)``. It fills `out` with the games from `first` on,
and returns True; or it gives up, once a game has made about `most_moves` or ``halt[0]`` is set."""


@dataclass(frozen=True, eq=False)
class TimedGame(Game):
    """A game that stops when it is finished, after `max_turns` rounds, or at a dead end."""

    max_turns: int
    dead_ends: DeadEnds

    @cached_property
    def may_stop(self) -> Mask:
        """The states on which a piece must end its turn for the game to be finished or stuck."""
        may_stop = self.dead_ends.suspect.copy()
        may_stop[self.table.goal] = True
        return may_stop

    def is_over(self, pieces: Ints) -> Mask:
        """Whether each row of `pieces`, between two turns, is finished or stuck."""
        finished = self.is_finished(pieces)
        return finished if finished.all() else finished | self.dead_ends.are_stuck(self, pieces)

    @cached_property
    def most_jumps(self) -> int:
        """The most ladders, or snakes, that one move takes; at least 1."""
        return int(max(1, self.moves.ladders.max(), self.moves.snakes.max()))

    @property
    def most_moves(self) -> int:
        """So many that every count fits 32 bits, with room for the moves between two checks."""
        return (2**31 - _MOVES_BETWEEN_CHECKS) // self.most_jumps

    @cached_property
    def rolled(self) -> Mask:
        """Which of `moves` count as a roll. The go of a player who has finished does not."""
        in_play = np.arange(len(self.table.square))[:, None] != self.table.goal
        return np.asarray(self.moves.rolled & in_play)


def usual_max_turns(size: int) -> int:
    """So many turns that no ordinary game on a board of this size is cut short."""
    return min(max(1_000_000, 100 * size), limits.SIMULATED_TURNS.most)
