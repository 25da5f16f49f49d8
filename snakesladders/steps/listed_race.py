"""The race of pieces that affect each other, on the positions that a search has listed."""

# ruff: noqa: D102 - These members are those of `JointTable` and `Race`.

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._util.array_types import Ints, Numbers
from ..markov.chain import Chain
from ..markov.races.joint_race import JointRace


@dataclass(frozen=True)
class _ListedPositions:
    """What a race reads of a `JointTable`. Here the state of every piece is the whole position."""

    size: int
    moves: int
    start: int = 0

    def states_of(self, pieces: Ints) -> Ints:
        return pieces[..., 0]

    def per_move(self, values: Numbers) -> Numbers:
        return values


class ListedRace(JointRace):
    """A race whose `table` has a state for each position: the opening first, and the finish last.

    Each player's chain is the chain of that table.
    """

    @property
    def outset(self) -> Ints:
        return np.zeros(len(self.starts), dtype=np.intp)

    @cached_property
    def joint(self) -> Any:
        return _ListedPositions(len(self.chain) - 1, self.chain.targets.size)

    @cached_property
    def chain(self) -> Chain:
        return self.chains[0]
