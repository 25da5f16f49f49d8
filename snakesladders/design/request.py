"""What a designer asks for: where jumps may go, and how the game should play."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._util import graph
from .._util.array_types import Ints, Mask
from ..board import Board, engines_of
from ..errors import AccuracyError, EndlessError
from ..geometry import Legibility
from ..markov.counts import chance_within
from ..markov.races.race import Race
from ..markov.races.winning import win_chances
from ..markov.summary import totals
from ..rules.jumps import Jumps

LEAST_CHANCE = 1e-300
"""Stands in for a chance of 0 that is to be divided by."""
_MOST_CHANCE = 1 - 1e-15  # Likewise for a chance of 1.
_SPARE_CHANCE = 0.02  # A deadline may be met this much too often: the game is then not too short.

PlacedJump = tuple[int, int]
"""A start and an end."""
Placement = frozenset[PlacedJump]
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


class Figures(NamedTuple):
    """How one board plays, as numbers; or the forecasts for many boards, as arrays.

    A figure that the target does not need may be NaN.
    """

    mean: Any
    std: Any
    edge: Any
    """The first player's chance of winning, less ``1 / players``."""
    in_time: Any
    """The chance that the game is over by the `Deadline`."""


class Deadline(NamedTuple):
    """A time by which the game is to be over, with at least `chance` and at most `most_chance`."""

    minutes: float
    rolls: int
    chance: float

    @property
    def most_chance(self) -> float:
        """The highest chance that still meets the target."""
        return min(self.chance + _SPARE_CHANCE, 1)

    @property
    def aim(self) -> float:
        """The middle of the chances that meet the target."""
        return (self.chance + self.most_chance) / 2


class Target(NamedTuple):
    """The game that is wanted. It has a `mean` or a `deadline`, and the rest may be None."""

    mean: float | None
    std: float | None
    tol: float
    max_edge: float | None = None
    deadline: Deadline | None = None

    @property
    def needs_spread(self) -> bool:
        """Whether the standard deviation matters: as a target, or to forecast a chance."""
        return self.std is not None or self.deadline is not None

    def miss(self, found: Figures) -> Any:
        """How far these figures are from the target: the largest of their errors, in turns.

        An edge that passes its cap by a tenth counts as missing by a tenth of the mean. A chance
        counts by its log-odds, so that progress shows even where it is near 0 or 1.
        """
        if self.deadline is not None:
            miss = abs(log_odds(found.in_time) - log_odds(self.deadline.aim))
        else:
            miss = abs(found.mean - self.mean)
        if self.std is not None:
            miss = np.maximum(miss, abs(found.std - self.std))
        if self.max_edge is not None:
            mean = self.mean or found.mean
            miss = np.maximum(miss, self.tol + mean * (found.edge / self.max_edge - 1))
        return miss

    def is_met(self, found: Figures) -> bool:
        """Whether a board with these figures is an answer."""
        if (deadline := self.deadline) is not None:
            if not deadline.chance <= found.in_time <= deadline.most_chance:
                return False
            found = found._replace(in_time=deadline.aim)
        return bool(self.miss(found) <= self.tol)


class Candidate(NamedTuple):
    """A playable board, its exact figures, and their `Target.miss`."""

    placed: Placement
    board: Board
    figures: Figures
    miss: float


@dataclass(frozen=True, eq=False)
class Request:
    """A checked request. The numbers of `ladders` and `snakes` are those still to be placed."""

    bare: Board
    """The board with only the kept jumps."""
    starts: tuple[int, ...]
    ladders: int
    snakes: int
    min_span: int
    max_span: int
    target: Target
    legibility: Legibility

    def board(self, placed: Placement) -> Board:
        """The board with these jumps beside the kept ones."""
        return self.bare.replace(jumps=Jumps(*self.with_kept(placed).T))

    def candidate(self, placed: Placement) -> Candidate | None:
        """The measured board; None if it may never end, or has a jump that nobody can reach."""
        try:
            board = self.board(placed)
        except EndlessError:
            return None
        if engines_of(board).can_trap(self._origins):
            return None
        if not self._landed_on(board)[board.jumps.starts].all():
            return None
        try:
            race = engines_of(board).race_from(self.starts)
        except (EndlessError, AccuracyError):  # Players who choose can reach a stalemate.
            return None
        if not race.sure:  # Pieces can block each other, or all be left alone in prisons.
            return None
        figures = self._figures(race)
        return Candidate(placed, board, figures, float(self.target.miss(figures)))

    def usable(self) -> Mask:
        """The free squares that a piece can reach on the bare board.

        If that board has a trap, a jump may lead anywhere past it, so every free square counts.
        """
        free, moves = self.free(frozenset()), engines_of(self.bare).table.moves_in_company
        if engines_of(self.bare).can_trap(self._origins):
            return free
        visited = self._landed_on(self.bare)
        visited[moves.landed[graph.reachable(moves.next_state, self._origins)]] = True
        return free & visited

    def free(self, placed: Placement) -> Mask:
        """The squares on the board that hold no special, and at which no jump starts or ends."""
        free = self._plain_squares.copy()
        free[self.with_kept(placed)] = False
        return free

    def places(self, placed: Placement, ladder: bool) -> Mask:
        """By start and end, where one more ladder, or snake, may go."""
        free = self.free(placed)
        return self.spans[ladder] & free & free[:, None]

    @cached_property
    def spans(self) -> dict[bool, Mask]:
        """`places` on an empty board, for a ladder (True) and for a snake (False)."""
        squares = np.arange(self.bare.size + 1)
        rise = squares - squares[:, None]
        fits = (self.min_span <= abs(rise)) & (abs(rise) <= self.max_span)
        fits &= self.legibility.steep()
        goal = engines_of(self.bare).rules.goal
        fits[[*self._origins, goal]] = False
        return {True: fits & (rise > 0), False: fits & (rise < 0) & (squares != goal)}

    def with_kept(self, placed: Placement) -> Ints:
        """The kept jumps and then these, as rows of a start and an end."""
        kept = np.column_stack([self.bare.jumps.starts, self.bare.jumps.ends])
        return np.vstack([kept, np.array(list(placed), dtype=np.int64).reshape(-1, 2)])

    @cached_property
    def _plain_squares(self) -> Mask:
        """Every square except 0, the special squares, and those to which a special square leads."""
        specials, plain = self.bare.squares, np.ones(self.bare.size + 1, dtype=bool)
        ends = [end for fork in specials.forks().values() for end in fork]
        plain[[0, *specials, *ends]] = False
        return plain

    @cached_property
    def _origins(self) -> list[int]:
        return sorted({self.bare.start, *self.starts})

    def _landed_on(self, board: Board) -> Mask:
        """The squares whose jump, if they had one, some player could take."""
        moves = engines_of(board).table.moves_in_company
        taken = graph.reachable(moves.next_state, self._origins)[:, None] & moves.played
        landed = np.zeros(board.size + 1, dtype=bool)
        landed[moves.landed[taken]] = True
        if board.rules.chain_jumps:
            landed[moves.sent_to[taken]] = True
            for _ in board.jumps:  # No chain is longer than all the jumps.
                landed[board.jumps.ends[landed[board.jumps.starts]]] = True
        return landed

    def _figures(self, race: Race) -> Figures:
        """The figures that the target needs, as `summary` and `finishes_within` would give them."""
        target, players = self.target, len(self.starts)
        variance = edge = in_time = math.nan
        if players > 1:
            found = totals(race)
            mean, variance = found.mean, found.variance
        else:
            mean = race.moments.mean.values[self.starts[0]]
            if target.needs_spread:
                variance = race.moments.variance.values[self.starts[0]]
        if target.max_edge is not None:
            edge = float(win_chances(race)[0]) - 1 / players
        if target.deadline is not None:
            in_time = float(chance_within(race, [target.deadline.rolls])[0])
        return Figures(float(mean), math.sqrt(variance), edge, in_time)


def log_odds(chance: Any) -> Any:
    """``log(chance / (1 - chance))``, kept finite at 0 and 1."""
    chance = np.clip(chance, LEAST_CHANCE, _MOST_CHANCE)
    return np.log(chance / (1 - chance))


def is_ladder(jump: PlacedJump) -> bool:
    """Whether the jump goes up."""
    return jump[1] > jump[0]
