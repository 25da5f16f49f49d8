"""What a designer asks for: where jumps may go, and how the game should play."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._util import graph
from .._util.array_types import Ints, Mask
from ..board import Board, engines_of
from ..markov.summary import outcome
from ..rules.jumps import Jumps
from ..rules.players import ONE

Jump = tuple[int, int]
Placement = frozenset[Jump]
"""The jumps that the search placed, and may move: all but the kept ones."""


class DesignError(ValueError):
    """No board was found that meets the target.

    Attributes
    ----------
    board : Board or None
        The playable board that came closest, or None if there was none.

    Examples
    --------
    >>> try:
    ...     sl.design_board(20, mean_turns=500, ladders=1, snakes=1, max_steps=20, seed=1)
    ... except sl.DesignError as miss:
    ...     miss.board
    Board(size=20, 1 ladder, 1 snake)
    """

    def __init__(self, message: str, board: Board | None = None) -> None:
        super().__init__(message)
        self.board = board


class Target(NamedTuple):
    """The length of game that is wanted."""

    mean: float
    std: float | None
    tol: float

    def miss(self, mean: Any, std: Any) -> Any:
        """The larger of the two errors, for numbers or arrays."""
        miss = abs(mean - self.mean)
        return miss if self.std is None else np.maximum(miss, abs(std - self.std))


class Draft(NamedTuple):
    """A playable board, as the ordinary solver measures it."""

    placed: Placement
    board: Board
    mean: float
    std: float
    miss: float


@dataclass(frozen=True, eq=False)
class Brief:
    """A checked request. The numbers of `ladders` and `snakes` are those still to be placed."""

    bare: Board
    """The board with only the kept jumps."""
    starts: tuple[int, ...]
    ladders: int
    snakes: int
    min_span: int
    max_span: int
    target: Target

    def board(self, placed: Placement) -> Board:
        """The board with these jumps beside the kept ones."""
        return self.bare.replace(jumps=Jumps(*self._with_kept(placed).T))

    def draft(self, placed: Placement) -> Draft | None:
        """The measured board; None if it has a trap, or a jump that nobody can reach."""
        board = self.board(placed)
        if not (self.always_ends(board) and self.landed_on(board)[board.jumps.starts].all()):
            return None
        mean, std = self._measure(board)
        return Draft(placed, board, mean, std, float(self.target.miss(mean, std)))

    def always_ends(self, board: Board) -> bool:
        """Whether no player can be trapped."""
        return bool(engines_of(board).chain.sure[self._origins].all())

    def landed_on(self, board: Board) -> Mask:
        """The squares whose jump, if they had one, some player could take."""
        moves = engines_of(board).table.moves
        reached = graph.reachable(moves.next_state, self._origins)
        landed = np.zeros(board.size + 1, dtype=bool)
        landed[moves.landed[reached]] = True
        while board.rules.chain_jumps:
            onward = board.jumps.ends[landed[board.jumps.starts]]
            if landed[onward].all():
                break
            landed[onward] = True
        return landed

    def free(self, placed: Placement) -> Mask:
        """The squares on the board at which no jump starts or ends."""
        free = np.ones(self.bare.size + 1, dtype=bool)
        free[self._with_kept(placed)] = free[0] = False
        return free

    def room(self, placed: Placement, ladder: bool) -> Mask:
        """By start and end, where one more ladder, or snake, may go."""
        free = self.free(placed)
        return self.spans[ladder] & free & free[:, None]

    @cached_property
    def spans(self) -> dict[bool, Mask]:
        """`room` on an empty board, for a ladder (True) and for a snake (False)."""
        squares = np.arange(self.bare.size + 1)
        rise = squares - squares[:, None]
        fits = (self.min_span <= abs(rise)) & (abs(rise) <= self.max_span)
        fits[[*self._origins, self.bare.size]] = False
        return {True: fits & (rise > 0), False: fits & (rise < 0)}

    @cached_property
    def _origins(self) -> list[int]:
        return sorted({self.bare.start, *self.starts})

    def _measure(self, board: Board) -> tuple[float, float]:
        """The mean and standard deviation of `Board.summary`; the latter may be NaN if unwanted."""
        race = engines_of(board).race(ONE, self.starts)
        if len(self.starts) > 1:
            found = outcome(race)
            return float(found.mean), math.sqrt(found.variance)
        start, moments = self.starts[0], race.moments
        variance = math.nan if self.target.std is None else moments.variance.values[start]
        return float(moments.mean.values[start]), math.sqrt(variance)

    def _with_kept(self, placed: Placement) -> Ints:
        kept = np.column_stack([self.bare.jumps.starts, self.bare.jumps.ends])
        return np.vstack([kept, np.array(list(placed), dtype=np.int64).reshape(-1, 2)])


def is_ladder(jump: Jump) -> bool:
    """Whether the jump goes up."""
    return jump[1] > jump[0]
