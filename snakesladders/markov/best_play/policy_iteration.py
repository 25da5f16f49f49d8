"""Policy iteration (Howard, 1960), with no discount, for any cost that a policy can be scored by.

A policy is evaluated exactly, and every choice that one change would improve is changed, until
none is left. That last round is the check that no single change of choice does better.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from ..._util import graph
from ..._util.array_types import Ints, Mask, Numbers
from ..._util.progress import progress_bar
from ...errors import AccuracyError

LARGEST_LOSS = 1e-6
"""The most that another policy may be able to gain over one that is returned as the best."""

_NOISE = 1e-10  # A relative gain below this may be only the solver's rounding.
_NOISY_ROUNDS = 10  # After so many rounds with no larger gain, each doubles the tolerance.


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A policy, and by node and option the cost of taking that option once and then the policy."""

    policy: Ints
    costs: Numbers
    tolerance: Any
    """Two costs are a tie if their relative difference is no more than this."""
    steps: float
    """The most steps that a game has left, on average: the factor by which an error adds up."""
    overflowed: bool = False
    """Whether games are too long for floats, so that no option can be told from another."""

    @property
    def loss_bound(self) -> float:
        """An estimate of the largest relative gain that any other policy could make."""
        return float(self.tolerance * self.steps)

    @cached_property
    def ties(self) -> Mask:
        """The options that are as good as the best."""
        if self.overflowed:
            return np.ones(self.costs.shape, dtype=bool)
        best = reduce(np.minimum, self.costs.T)  # Far quicker than min(axis=1) on so few columns.
        return np.asarray(self.costs <= (best + self.tolerance * abs(best))[:, None])

    @cached_property
    def is_best(self) -> bool:
        """Whether no single change of choice does better."""
        return bool(chosen(self.ties, self.policy).all())

    @property
    def gains_may_be_rounding(self) -> bool:
        """Whether the costs are floats, and no change of choice gains more than their noise."""
        return self.costs.dtype == float and replace(self, tolerance=_NOISE).is_best

    def improved(self) -> Ints:
        """The policy with each choice that is not among the best changed to the first that is."""
        ties, policy = self.ties, self.policy.copy()
        worse = ~chosen(ties, policy)
        policy[worse] = ties[worse].argmax(axis=1)
        return policy


@dataclass(frozen=True, eq=False)
class PolicyIteration(ABC):
    """A decision problem: the next node, by node, option and outcome, and the node that ends it."""

    targets: Ints
    finish: int

    @abstractmethod
    def evaluate(self, policy: Ints) -> Evaluation:
        """Solve the game under `policy`."""

    def cycle_error(self, found: Evaluation) -> AccuracyError:
        """The error for an iteration that has come back to this policy."""
        return AccuracyError(
            f"games here last up to {found.steps:.2g} rolls on average, and rounding keeps "
            "changing which choices seem best; give a strategy function"
        )

    def solve(self, policy: Ints) -> Evaluation:
        """The best policy, from one that finishes wherever a best one does.

        A tie goes to the first option, unless the game could then never finish.
        """
        found = self.evaluate(policy)
        found = self._improved(self._with_first_options(found))
        # Improving can make new ties, so they are broken once more.
        return self._improved(self._with_first_options(found))

    def live_under(self, policy: Ints) -> Mask:
        """The nodes from which `policy` can finish."""
        return graph.reaching(chosen(self.targets, policy), np.arange(len(policy)) == self.finish)

    def _with_first_options(self, found: Evaluation) -> Evaluation:
        """Take the first of each node's best options, wherever the game can then finish."""
        first = found.ties.argmax(axis=1)
        if np.array_equal(first, found.policy):
            return found
        # Each of these is as good as the best, yet together they may form an endless loop.
        first = np.where(self.live_under(first), first, found.improved())
        return found if np.array_equal(first, found.policy) else self.evaluate(first)

    def _improved(self, found: Evaluation) -> Evaluation:
        """Improve the policy until no single change of choice does better."""
        tried, noisy_rounds = set(), 0
        with progress_bar(None, "policies", None) as advance:
            while not found.is_best:
                fingerprint = hash(found.policy.tobytes())  # A policy can take megabytes.
                if found.gains_may_be_rounding:
                    noisy_rounds += 1
                elif fingerprint in tried:
                    raise self.cycle_error(found)
                else:
                    tried.add(fingerprint)
                found = self.evaluate(found.improved())
                if noisy_rounds > _NOISY_ROUNDS:
                    widening = 2 ** (noisy_rounds - _NOISY_ROUNDS)
                    found = replace(found, tolerance=found.tolerance * widening)
                advance(1)
        return found


def chosen(by_option: Numbers, policy: Ints) -> Numbers:
    """Each node's entry for the option that `policy` takes."""
    nodes, options, *rest = by_option.shape
    rows = np.arange(nodes) * options + policy
    return np.asarray(by_option.reshape(-1, *rest).take(rows, axis=0))
