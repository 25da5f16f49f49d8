"""A quick estimate of how the game would play with each jump added.

A jump from ``s`` to ``e`` moves every landing on ``s`` to ``e``, a change of rank one. With ``m``
the mean from each square and ``G[x, s]`` the expected landings on ``s`` from ``x``, the mean from
``x`` grows by ``G[x, s] (m[e] - m[s]) / (1 + G[s, s] - G[e, s])``.

Let ``S(t)`` be a player's chance of needing more than ``t`` turns. ``F(z) = sum z^t S(t)`` is the
mean length of a game whose every turn is discounted by ``z``, so the same update gives it for
every jump. One player's mean is ``F(1)``, and the variance follows from ``F'(1)``. The mean and
variance of a race, and the first player's chance, are to first order weighted sums of ``S(t)``;
fitting the weights by a few exponentials turns them into sums of ``F(z)``.

These estimates only choose what to try. They ignore meetings, shields and `roll_again_after`, take
a streak to be broken by the new jump, and take the player's choices to stay as they are.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .._util.array_types import Floats, Ints, Mask, Numbers
from .._util.graph import dense_rows
from .._util.products import matmul
from ..board import Board, engines_of
from ..markov.sensitivity.low_rank import woodbury
from ..markov.step import Step
from ..model.piece.move_table import Event
from ..rules.special_squares import Shield
from .request import LEAST_CHANCE, Candidate, Figures, PlacedJump, Request, log_odds

_TRAP_DISCOUNT = 1e-9  # Discounted by this, a trap is just a very long game.
_COMPLEX_STEP = 1e-30  # The imaginary part of F(1 + ih) is h F'(1), with no subtraction.
_EXPONENTIALS = 8  # They fit a race's weights to a few digits, and each costs an inverse.
_RCOND = 1e-10  # The exponentials are nearly dependent, so the fit drops what is below this.
_HORIZON = 8  # The fit runs to so many times the mean plus the spread. Few games last longer.
_SAMPLES = 200  # Turns at which a race's weights are fitted.


@dataclass(frozen=True, eq=False)
class SolvedGame:
    """A solved board. Its answers have a row for each jump's start, and a column for its end."""

    goal: int
    means: Numbers
    landings: Numbers
    """``G``."""
    mid_turn: Numbers
    """The part of `landings` after which the turn goes on."""

    @cached_property
    def growth(self) -> Numbers:
        """The factor by which each jump multiplies the landings on its start; huge for a trap."""
        kept, after = 1 + self.landings.diagonal()[:, None], self.landings.T
        return woodbury(kept[..., None, None], after[..., None, None], np.eye(1))[..., 0, 0]

    def means_from(self, start: int) -> Numbers:
        """The mean from `start` with each jump added."""
        gain = self.means - self.means[:, None]
        # A ladder to the goal also ends the turns that would have gone on.
        gain[:, self.goal] -= self.mid_turn.diagonal()
        means = self.means[start] + self.landings[start, :, None] * gain * self.growth
        means[:, self.goal] += self.mid_turn[start]
        return np.asarray(means)

    def adding(self, start: int, end: int) -> Self:
        """The board with one more jump, which must not end on the goal."""
        uses = self.landings[:, start] * self.growth[start, end]
        parts = (self.means, self.landings, self.mid_turn)
        changed = (part + np.multiply.outer(uses, part[end] - part[start]) for part in parts)
        return type(self)(self.goal, *changed)


class DenseGame:
    """One player's game from turn to turn, in dense matrices with a row for each turn state."""

    def __init__(self, board: Board) -> None:
        engines = engines_of(_without_shields(board))
        chain, table, step = engines.chain, engines.table, Step(engines.chain)
        moves, self._goal, self._squares = table.moves, table.goal, table.size + 1

        def per_turn(columns: Ints, width: int, among: Mask) -> Floats:
            chances = dense_rows(np.where(among, columns, 0), among * chain.chances, width)
            chances[table.goal] = 0
            return step.total_over_step(chances)[: table.turn_states]

        lands = moves.without(Event.VOID)
        self.turn = per_turn(moves.next_state, table.turn_states, moves.ends_turn)
        self._last_roll = per_turn(moves.landed, self._squares, lands & moves.ends_turn)
        self._mid_turn = per_turn(moves.landed, self._squares, lands & ~moves.ends_turn)
        self._playing = np.arange(table.turn_states) != table.goal
        self._discount = 1 if chain.sure.all() else 1 - _TRAP_DISCOUNT

    def solved(self, discount: complex = 1.0) -> SolvedGame:
        """The game in which each turn counts for `discount` times the one before."""
        discount *= self._discount
        visits = np.linalg.inv(np.eye(len(self.turn)) - discount * self.turn)[: self._squares]
        mid_turn = self._mid_turn[: self._squares]
        if self._mid_turn.any():
            mid_turn = matmul(visits, self._mid_turn)
        landings = matmul(discount * visits, self._last_roll) + mid_turn
        means = visits.compress(self._playing, axis=1).sum(axis=1)
        return SolvedGame(self._goal, means, landings, mid_turn)

    def survival(self, horizon: float, starts: tuple[int, ...]) -> tuple[Floats, Floats]:
        """Evenly spaced turns ``t``, and each player's ``S`` at ``t``, ``t + 1`` and ``t + 2``."""
        stride = 1 + int(horizon / _SAMPLES)
        turns = np.arange(0, horizon, stride, dtype=float)
        with np.errstate(all="ignore"):  # As in `matmul`.
            leap = np.linalg.matrix_power(self.turn, stride)
        survival = np.tile(self._playing.astype(float), (3, len(turns), 1))
        for row in range(1, len(turns)):
            survival[0, row] = matmul(leap, survival[0, row - 1])
        for later in (1, 2):
            survival[later] = matmul(survival[later - 1], self.turn.T)
        return turns, survival[:, :, starts]


def misses(request: Request, candidate: Candidate, moved: PlacedJump) -> Floats:
    """By start and end, about how far the candidate would miss with `moved` put there."""
    game = DenseGame(request.board(candidate.placed - {moved}))
    now, target = candidate.figures, request.target
    if len(request.starts) > 1:
        mean, variance, edge = _race(game, candidate, request.starts, moved)
    else:
        mean, variance = _alone(game, request.starts[0], target.needs_spread)
        edge = np.zeros_like(mean)
    # Only the changes are trusted, so that what the estimate ignores mostly cancels.
    mean, edge = now.mean + mean - mean[moved], now.edge + edge - edge[moved]
    std = np.sqrt(np.maximum(now.std**2 + variance - variance[moved], 0))
    in_time = np.nan if target.deadline is None else _in_time(now, mean, std)
    return np.asarray(target.miss(Figures(mean, std, edge, in_time)))


def _in_time(now: Figures, mean: Floats, std: Floats) -> Floats:
    """The chance of being over in time, if the game's mean and spread changed to these.

    The logarithm of a game's length is taken to be logistic. The deadline is put where that gives
    the present board its exact chance.
    """

    def middle_and_scale(mean: Floats, std: Floats) -> tuple[Floats, Floats]:
        variance = np.log1p((std / mean) ** 2)  # Of the logarithm, were the length lognormal.
        return np.log(mean) - variance / 2, np.sqrt(3 * variance) / np.pi

    middle, scale = middle_and_scale(now.mean, now.std)
    deadline = middle + scale * log_odds(now.in_time)
    middle, scale = middle_and_scale(mean, std)
    return np.asarray(1 / (1 + np.exp((middle - deadline) / scale)))


def _without_shields(board: Board) -> Board:
    shield_squares, _ = board.squares.of_kind(Shield)
    if not board.rules.shields and not len(shield_squares):
        return board
    squares = {at: special for at, special in board.squares.items() if at not in shield_squares}
    return board.replace(squares=squares, shields=0)


def _alone(game: DenseGame, start: int, with_variance: bool) -> tuple[Floats, Floats]:
    """One player's mean and variance, with each jump added."""
    found = game.solved(1 + _COMPLEX_STEP * 1j if with_variance else 1.0).means_from(start)
    mean = found.real
    return mean, 2 * found.imag / _COMPLEX_STEP + mean - mean**2


def _race(
    game: DenseGame, candidate: Candidate, starts: tuple[int, ...], moved: PlacedJump
) -> tuple[Floats, Floats, Floats]:
    """A race's mean, its variance and the first player's chance, with each jump added.

    Each is right only up to an added constant, which `misses` takes away.
    """
    scale = candidate.figures.mean + candidate.figures.std
    turns, survival = DenseGame(candidate.board).survival(_HORIZON * scale, starts)
    discounts = np.exp(-np.arange(1, _EXPONENTIALS + 1) / scale)
    solved = [game.solved(discount) for discount in discounts]

    of_mean = _product_of_others(survival[0])
    of_square = of_mean * (2 * (turns - candidate.figures.mean) + 1)[:, None]
    slopes = np.stack([of_mean, of_square, _slopes_of_first_win(*survival)], axis=2)
    changes = np.zeros((3, *solved[0].landings.shape))
    for start in dict.fromkeys(starts):
        slope = slopes[:, np.equal(starts, start)].sum(axis=1)
        fit = np.linalg.lstsq(discounts ** turns[:, None], slope, rcond=_RCOND)[0]
        fit[:, 2] /= discounts  # Its slopes are in S(t + 1).
        means = np.array([each.means_from(start) for each in solved])
        changes += matmul(fit.T, means.reshape(len(solved), -1)).reshape(changes.shape)
    mean, square, first_wins = changes
    return mean, square - (mean - mean[moved]) ** 2, first_wins


def _slopes_of_first_win(before: Floats, now: Floats, after: Floats) -> Floats:
    """The derivative of the first player's chance in each player's ``S`` `now`.

    That chance is the sum over ``t`` of ``S_1(t) - S_1(t + 1)`` times the others' ``S(t)``.
    """
    own = now[:, 1:].prod(axis=1) - before[:, 1:].prod(axis=1)
    others = (now[:, :1] - after[:, :1]) * _product_of_others(now[:, 1:])
    return np.column_stack([own, others])


def _product_of_others(survival: Floats) -> Floats:
    """For each turn and player, the chance that none of the other players has finished."""
    return np.asarray(survival.prod(axis=1, keepdims=True) / np.maximum(survival, LEAST_CHANCE))
