"""A quick estimate of how the game would play with each jump added.

Let ``S(t)`` be a player's chance of needing more than ``t`` turns. ``F(z) = sum z^t S(t)`` is the
mean length of a game whose every turn is discounted by ``z``, so one rank-one update gives it for
every jump. One player's mean is ``F(1)``, and the variance follows from ``F'(1)``. The mean and
variance of a race are, to first order, weighted sums of ``S(t)``; fitting the weights by a few
exponentials turns them into sums of ``F(z)``.

These estimates only choose what to try. They ignore captures, and take a streak to be broken by
the new jump.
"""

from collections import Counter

import numpy as np

from .._util.array_types import Floats
from ..board import Board, engines_of
from ..markov.rank_one import Update, chances_by_square
from ..markov.step import Step
from .brief import Brief, Draft, Jump

_LEAK = 1e-9  # Discounted by this, a trap is just a very long game.
_NUDGE = 1e-30  # The imaginary part of F(1 + ih) is h F'(1), with no subtraction.
_EXPONENTIALS = 8
_SAMPLES = 200


class Sketch:
    """One player's game from turn to turn, in dense matrices indexed by square."""

    def __init__(self, board: Board) -> None:
        chain, moves, step = (
            engines_of(board).chain,
            engines_of(board).table.moves,
            Step(engines_of(board).chain),
        )
        self.turn, self._last_roll, self._mid_turn = (
            step.gathered(chances_by_square(chain, squares, among))[: board.size + 1]
            for squares, among in (
                (moves.next_state, moves.ends_turn),
                (moves.landed, moves.ends_turn),
                (moves.landed, ~moves.ends_turn),
            )
        )
        self._leak = 0 if chain.sure.all() else _LEAK

    def update(self, discount: complex = 1.0) -> Update:
        """The solved game, in which each turn counts for `discount` times the one before."""
        discount *= 1 - self._leak
        visits = np.linalg.inv(np.eye(len(self.turn)) - discount * self.turn)
        mid_turn = visits @ self._mid_turn if self._mid_turn.any() else self._mid_turn
        landings = discount * visits @ self._last_roll + mid_turn
        return Update(visits[:, :-1].sum(axis=1), landings, mid_turn)


def misses(brief: Brief, draft: Draft, moved: Jump) -> Floats:
    """By start and end, about how far the `draft` would miss the target with `moved` put there."""
    sketch = Sketch(brief.board(draft.placed - {moved}))
    if len(brief.starts) > 1:
        mean, variance = _race(sketch, draft, brief.starts, moved)
    else:
        mean, variance = _alone(sketch, brief.starts[0], brief.target.std is not None)
    # Only the changes are trusted, so that what the estimate ignores mostly cancels.
    std = np.sqrt(np.maximum(draft.std**2 + variance - variance[moved], 0))
    return np.asarray(brief.target.miss(draft.mean + mean - mean[moved], std))


def _alone(sketch: Sketch, start: int, with_variance: bool) -> tuple[Floats, Floats]:
    found = sketch.update(1 + _NUDGE * 1j if with_variance else 1.0).means_from(start)
    mean = found.real
    return mean, 2 * found.imag / _NUDGE + mean - mean**2


def _race(
    sketch: Sketch, draft: Draft, starts: tuple[int, ...], moved: Jump
) -> tuple[Floats, Floats]:
    """The changes in the race's mean and variance."""
    scale, players = draft.mean + draft.std, Counter(starts)
    turns, survival = _survival(Sketch(draft.board), 8 * scale)
    discounts = np.exp(-np.arange(1, _EXPONENTIALS + 1) / scale)
    updates = [sketch.update(discount) for discount in discounts]
    nobody_home = survival[:, starts].prod(axis=1)
    moments = np.column_stack([np.ones(len(turns)), 2 * (turns - draft.mean) + 1])

    changes = np.zeros((2, *sketch.turn.shape))
    for start, count in players.items():
        slope = count * nobody_home / np.maximum(survival[:, start], 1e-300)
        fit = np.linalg.lstsq(discounts ** turns[:, None], slope[:, None] * moments, rcond=1e-10)[0]
        changes += np.tensordot(fit.T, [update.means_from(start) for update in updates], 1)
    mean, square = changes
    return mean, square - (mean - mean[moved]) ** 2


def _survival(sketch: Sketch, horizon: float) -> tuple[Floats, Floats]:
    """Some evenly spaced turns, and for each a row of ``S(t)`` by square."""
    stride = 1 + int(horizon / _SAMPLES)
    turns = np.arange(0, horizon, stride, dtype=float)
    leap = np.linalg.matrix_power(sketch.turn[:-1, :-1], stride)
    survival = np.ones((len(turns), len(leap)))
    for row in range(1, len(turns)):
        survival[row] = leap @ survival[row - 1]
    return turns, survival
