"""Where a game can and must end, decided from the graph of moves and never from a float."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._util import graph
from .._util.array_types import Ints, Mask


@dataclass(frozen=True, eq=False)
class Reachability:
    """The state that each outcome leads to from each state, and the state that wins."""

    targets: Ints
    finish: int

    def __len__(self) -> int:
        return len(self.targets)

    def mask(self, states: Any) -> Mask:
        """True on the given states."""
        chosen = np.zeros(len(self), dtype=bool)
        chosen[states] = True
        return chosen

    def reaching(self, wanted: Mask) -> Mask:
        """The states from which one of those `wanted` can be reached."""
        return graph.reaching(self.targets, wanted) if wanted.any() else wanted

    @cached_property
    def live(self) -> Mask:
        """The states from which the game can finish."""
        return self.reaching(self.mask(self.finish))

    @cached_property
    def sure(self) -> Mask:
        """The states from which the game must finish."""
        return ~self.reaching(~self.live)

    @cached_property
    def closed_classes(self) -> Ints:
        """A label above 0 for each set of states that a trapped piece circles for ever."""
        return graph.closed_classes(self.targets, ~self.live)

    @cached_property
    def transient(self) -> Mask:
        """The states that a piece visits only finitely often."""
        return np.logical_not(self.closed_classes) & ~self.mask(self.finish)
