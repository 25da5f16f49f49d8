"""What one more jump does to the mean, by the Sherman-Morrison formula.

A jump from ``s`` to ``e`` moves every landing on ``s`` to ``e``, a change of rank one. With ``m``
the mean from each square and ``G[x, s]`` the expected landings on ``s`` from ``x``, the mean from
``x`` grows by ``G[x, s] (m[e] - m[s]) / (1 + G[s, s] - G[e, s])``.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .._util.array_types import Floats, Ints, Mask, Numbers
from .._util.graph import dense_rows
from .chain import Chain


@dataclass(frozen=True, eq=False)
class Update:
    """A solved board. Its answers have a row for each jump's start, and a column for its end."""

    means: Numbers
    landings: Numbers
    """``G``."""
    mid_turn: Numbers
    """The part of `landings` after which the turn goes on."""

    @cached_property
    def divisor(self) -> Numbers:
        """Zero in truth, though seldom as a float, where the jump makes a trap."""
        return np.asarray(1 + self.landings.diagonal()[:, None] - self.landings.T)

    def means_from(self, start: int) -> Numbers:
        """The mean from `start` with each jump added."""
        gain = self.means - self.means[:, None]
        # A ladder to the finish also ends the turns that would have gone on.
        gain[:, -1] -= self.mid_turn.diagonal()
        means = self.means[start] + self.landings[start, :, None] * gain / self.divisor
        means[:, -1] += self.mid_turn[start]
        return np.asarray(means)

    def adding(self, start: int, end: int) -> Self:
        """The board with one more jump, which must end short of the finish."""
        uses = self.landings[:, start] / self.divisor[start, end]
        parts = (self.means, self.landings, self.mid_turn)
        return type(self)(*(x + np.multiply.outer(uses, x[end] - x[start]) for x in parts))

    def cancellation(self, start: int, means: Floats) -> Floats:
        """The factor by which `means_from`, having given these `means`, magnified rounding."""
        in_divisor = (1 + self.landings.diagonal()[:, None] + self.landings.T) / abs(self.divisor)
        terms = self.landings[start, :, None] * (self.means + self.means[:, None]) / self.divisor
        change = abs(means - self.means[start])
        in_means = (self.means[start] + abs(terms) + change * in_divisor) / abs(means)
        return np.asarray(np.maximum(in_divisor, in_means))


def chances_by_square(chain: Chain, squares: Ints, among: Mask) -> Floats:
    """From each state, the chance of a move `among` those marked, by its entry in `squares`."""
    chances = dense_rows(among * squares, among * chain.chances, chain.finish + 1)
    chances[chain.finish] = 0
    return chances
