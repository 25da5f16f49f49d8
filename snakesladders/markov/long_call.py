"""Telling the user, at its outset, that an exact answer will take minutes."""

import math
from dataclasses import dataclass

import numpy as np

from .. import limits
from .._util.arguments import counted
from ..errors import LongCallWarning, warn
from .chain import Chain

_COST_OF_AN_ITERATED_MOVE = 400  # In multiplications, as timed on drama and on best play.
_LONGEST_ITERATED = 1_000  # Moves. Solving a game that is longer still takes little more time.


@dataclass
class LongCall:
    """The warning for one call, which is given at most once."""

    games: int = 1
    """How many games of about the same size the call solves."""
    work: float = 0
    """The largest estimate so far for one of them, in multiplications."""
    has_warned: bool = False

    @property
    def has_estimate(self) -> bool:
        """Whether any work has been expected yet."""
        return self.work > 0

    def expect(self, work: float, instead: str) -> None:
        """Warn if this much work on each game will take over a minute. Advise what is quicker."""
        self.work = max(self.work, work)
        minutes = self.games * self.work / limits.WORK_PER_MINUTE
        if minutes > 1 and not self.has_warned:
            self.has_warned = True
            wait = counted(round(minutes), "minute")
            warn(f"this exact answer will take roughly {wait}; {instead}", LongCallWarning)


def work_for_two(moves: int, alone: Chain) -> float:
    """About the work of solving two players' game of so many moves, from one player's chain.

    A large one is solved by iteration, whose steps grow as the square root of the game's length.
    """
    longest = np.fmin(alone.steps.values.max(), _LONGEST_ITERATED)
    return _COST_OF_AN_ITERATED_MOVE * moves * math.sqrt(longest)
