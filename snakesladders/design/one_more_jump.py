"""What one more jump does to the mean, by the Sherman-Morrison formula.

A jump from ``s`` to ``e`` moves every landing on ``s`` to ``e``, a change of rank one. With ``m``
the mean from each square and ``G[x, s]`` the expected landings on ``s`` from ``x``, the mean from
``x`` grows by ``G[x, s] (m[e] - m[s]) / (1 + G[s, s] - G[e, s])``.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .._util.array_types import Numbers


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
    def divisor(self) -> Numbers:
        """The formula's denominator. Where the jump makes a trap it is zero, but for rounding."""
        return np.asarray(1 + self.landings.diagonal()[:, None] - self.landings.T)

    def means_from(self, start: int) -> Numbers:
        """The mean from `start` with each jump added."""
        gain = self.means - self.means[:, None]
        # A ladder to the goal also ends the turns that would have gone on.
        gain[:, self.goal] -= self.mid_turn.diagonal()
        means = self.means[start] + self.landings[start, :, None] * gain / self.divisor
        means[:, self.goal] += self.mid_turn[start]
        return np.asarray(means)

    def adding(self, start: int, end: int) -> Self:
        """The board with one more jump, which must not end on the goal."""
        uses = self.landings[:, start] / self.divisor[start, end]
        parts = (self.means, self.landings, self.mid_turn)
        changed = (part + np.multiply.outer(uses, part[end] - part[start]) for part in parts)
        return type(self)(self.goal, *changed)
