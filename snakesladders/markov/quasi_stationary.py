"""A game that has gone on very long: how fast such games end, and where the piece then is.

The rate is the leading eigenvalue ``r`` of the turn matrix ``M``, over the states that a game can
reach, and the quasi-stationary distribution is its left eigenvector. Both come from power iteration
on ``K = M + M^2 + ...``, a product with which is one linear solve. ``K`` has the same eigenvectors
as ``M`` and is never periodic. Its leading eigenvalue is the *odds* ``r / (1 - r)``, which keep
their digits whether ``r`` is near 0 or near 1.

A *class* is a set of states that can all reach each other. Each has a rate of its own, and those
with the largest rate are *dominant*.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import limits
from .._util import graph
from .._util.array_types import Floats, Ints, Mask
from .._util.progress import progress_bar
from ..errors import AccuracyError
from ..linalg.elimination import EXIT, Solution
from ..linalg.solver import Solver
from .chain import Chain, representable

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CONVERGED = 1e-14  # A relative change this small is only rounding.
_GROWTH_SLACK = 10  # The distribution must grow by the odds, to within so many times their error.
_SLIGHT_DISCOUNT = 1e-12  # A game given up with this chance a turn shows where a trap's mass is.
_PRODUCTS_PER_STEP = 10  # An iteration costs about as much as so many sparse products.
_PLAIN_STEPS, _SHIFTED_STEPS = 100, 20  # The two kinds of step alternate in runs of these lengths.
_SHIFT_MARGIN = 1e-6  # A shift closer to the eigenvalue would converge sooner, but lose digits.


class Decay(NamedTuple):
    """The odds of lasting another turn: 0 if the length is bounded, and inf with a trap."""

    odds: float
    error_bound: float
    dominant: Mask
    """The states of the dominant classes."""


@dataclass(frozen=True, eq=False)
class LongRun:
    """One player's game from a start, in the limit of many turns."""

    chain: Chain
    start: int

    @cached_property
    def decay(self) -> Decay:
        """Iterate on every class at once, leaving out the moves between classes.

        A class's odds lie between the least and the greatest factor by which its entries grow in a
        step (the Collatz-Wielandt bounds). It stops contending once those show it is not dominant.
        """
        chain, label, reached = self.chain, self._classes, self._reachable(np.array([self.start]))
        if (trapped := reached & (chain.closed_classes > 0)).any():
            return Decay(np.inf, 0.0, trapped)
        circling = reached & (self._within_class & chain.counts["turns"]).any(axis=1)
        members = np.flatnonzero(np.isin(label, label[circling]))
        if not len(members):
            return Decay(0.0, 0.0, circling)
        _, groups = np.unique(label[members], return_inverse=True)
        power = _PowerIteration(chain, "tail_decay")
        steps = power.steps(members, self._within_class[members], np.ones(len(members)), groups)
        for before, (image, _, error) in steps:
            with np.errstate(all="ignore"):
                growth = representable(image / before, "the rate of decay")
            low, high = _by_group(np.minimum, growth, groups), _by_group(np.maximum, growth, groups)
            contending = high * (1 + 2 * error + _CONVERGED) >= low.max()
            gap = (high[contending] / low[contending]).max() - 1
            if gap <= error + _CONVERGED:
                break
        odds = (low.max() + high.max()) / 2
        return Decay(odds, gap + error, chain.mask(members[contending]))

    def distribution(self) -> Floats:
        """The chance of each state at the end of a late turn, given that the game is not over.

        If one dominant class leads to another, very long games are almost all in the later one.
        So the dominant classes are taken in layers. The mass converges with the later layers cut
        off, and what then flows out of this layer is the starting mass for the next.
        """
        chain, (odds, _, dominant) = self.chain, self.decay
        if odds == np.inf:
            return self._in_traps(dominant)
        to_another = ~self._within_class & chain.reaching(dominant)[chain.targets]
        last = dominant & ~np.isin(self._classes, self._classes[to_another.any(axis=1)])
        mass, layer = chain.numbers(chain.mask(self.start)), dominant
        if len(np.unique(self._classes[last])) == 1:  # It does not matter how the mass got there.
            mass, layer = chain.numbers(last), last
        power = _PowerIteration(chain, "quasi_stationary", left=True, odds=odds)
        while True:
            later = self._reachable(chain.targets[layer][~self._within_class[layer]]) & dominant
            cut_off = self._reachable(np.flatnonzero(later))
            states = self._reachable(np.flatnonzero(mass)) & ~cut_off
            mass = self._limit(power, states, mass)
            if not later.any():
                return np.where(self._reachable(np.flatnonzero(layer)), mass, 0)
            # A flow that arrives a turn later counts for 1 / r times as much.
            inside = np.where(states[:, None], chain.within(states), EXIT)
            rolls = Solver(inside, chain.chances, chain.position).solve_transposed(mass).values
            mass = _inflow(chain, rolls, np.where(chain.counts["turns"], 1 + 1 / odds, 1)) * later
            layer = later

    def _limit(self, power: "_PowerIteration", states: Mask, mass: Floats) -> Floats:
        """The distribution to which this mass converges, given that it stays on these states."""
        members, (odds, odds_error, _) = np.flatnonzero(states), self.decay
        kept, one_group = states[self.chain.targets[members]], np.zeros_like(members)
        for before, (image, method, error) in power.steps(members, kept, mass[members], one_group):
            change = abs(image / image.sum() - before / before.sum()).sum()
            # The mass may linger on a class that is not dominant, so its growth is checked too.
            growth = image.sum() / before.sum()
            growth_is_right = abs(growth / odds - 1) <= _GROWTH_SLACK * (error + odds_error)
            if growth_is_right and change <= (error if method == "iteration" else _CONVERGED):
                break
        return np.asarray(np.bincount(members, image / image.sum(), len(states)), dtype=float)

    def _in_traps(self, trapped: Mask) -> Floats:
        """Each closed class's stationary distribution, times the chance of falling into it.

        That distribution is in proportion to the visits on a *tour*, from one state of the class
        until the piece first comes back to it.
        """
        chain, classes = self.chain, self.chain.closed_classes
        mass = chain.numbers(chain.mask(self.start))
        if not trapped[self.start]:
            mass = _inflow(chain, chain.solver.solve_transposed(mass).values, 1) * trapped
        homes = self._often_visited(trapped)
        on_tour = np.where(trapped[:, None], chain.within(trapped & ~homes), EXIT)
        tours = Solver(on_tour, chain.chances, chain.position)
        rolls = tours.solve_transposed(chain.numbers(homes)).values * trapped
        with np.errstate(all="ignore"):
            turns = _inflow(chain, rolls, chain.counts["turns"])
            per_turn = np.bincount(classes, mass / mass.sum()) / np.bincount(classes, turns)
            found = np.where(trapped, turns * per_turn[classes], 0)
        return representable(found, "the quasi-stationary distribution")

    def _often_visited(self, trapped: Mask) -> Mask:
        """One state of each closed class, from which tours are short enough to count in floats."""
        chain, states = self.chain, np.flatnonzero(trapped)
        solver = chain.discounted(trapped, _SLIGHT_DISCOUNT)
        visits = solver.solve_transposed(chain.numbers(trapped)).values
        likeliest_first = states[np.argsort(-visits[states])]
        _, first_of_class = np.unique(chain.closed_classes[likeliest_first], return_index=True)
        return chain.mask(likeliest_first[first_of_class])

    def _reachable(self, states: Ints) -> Mask:
        """The states, other than the finish, that can be reached from these."""
        return graph.reachable(self.chain.targets, states) & ~self.chain.mask(self.chain.finish)

    @cached_property
    def _classes(self) -> Ints:
        return graph.components(self.chain.targets)

    @cached_property
    def _within_class(self) -> Mask:
        """The moves that stay within their class."""
        return np.asarray(self._classes[self.chain.targets] == self._classes[:, None])


class _PowerIteration:
    """Power iteration on ``K``, within the work that one question may spend.

    It finds the right eigenvector, or the `left` one. Give the `odds` if they are known. Where the
    next eigenvalue is close, plain steps are slow. So between runs of them come steps of inverse
    iteration, shifted to just above ``r``. Those subtract, so only plain steps are yielded.
    """

    def __init__(
        self, chain: Chain, question: str, left: bool = False, odds: float | None = None
    ) -> None:
        self._chain, self._question, self._left, self._odds = chain, question, left, odds
        self._work_left = limits.DECAY_WORK

    def steps(
        self, members: Ints, kept: Mask, vector: Floats, groups: Ints
    ) -> Iterator[tuple[Floats, Solution]]:
        """Each vector and its product with ``K``, on the `members` and their `kept` moves.

        Each of the `groups` of members is rescaled by itself, so that none underflows. The steps
        never run out: once the work is spent, they raise `AccuracyError`.
        """
        chain, left = self._chain, self._left
        targets = np.where(kept, members.searchsorted(chain.targets[members]), 0).astype(np.int32)
        solver = Solver(np.where(kept, targets, EXIT), chain.chances, chain.position[members])
        ends_turn = chain.counts["turns"][members]
        ending, again = (
            graph.sparse_rows(targets, (kept & moves) * chain.chances)
            for moves in (ends_turn, ~ends_turn)
        )

        def rescaled(image: Floats) -> Floats:
            with np.errstate(all="ignore"):
                largest = _by_group(np.maximum, image, groups)
                return representable(image / largest, f"the {self._question}")

        with progress_bar(None, "iterations", None) as advance:
            for step in itertools.count(1):
                self._spend(_PRODUCTS_PER_STEP * (targets.size + limits.CALL_COST))
                found = solver.solve_transposed(vector) if left else solver.solve(ending @ vector)
                image = np.maximum(found.values, 0) @ ending if left else found.values
                before, vector = vector, rescaled(image)
                yield before, found._replace(values=image)
                advance(1)
                if step % _PLAIN_STEPS:
                    continue
                odds = (image / before).max() if self._odds is None else self._odds
                if found.method == "elimination" and odds < 1 / _SHIFT_MARGIN:
                    factors = _shifted_factors(again, ending, odds)
                    for _ in range(_SHIFTED_STEPS):
                        vector = rescaled(
                            factors.solve(vector, "T") @ ending
                            if left
                            else factors.solve(ending @ vector)
                        )

    def _spend(self, work: int) -> None:
        if self._work_left <= 0:
            raise AccuracyError(
                f"{self._question} has not settled within the limit of {limits.DECAY_WORK:,} "
                "multiplications; read late turns from exact_distribution or position_distribution"
            )
        self._work_left -= work


def _shifted_factors(again: "csr_array", ending: "csr_array", odds: float) -> Any:
    """The LU factors of ``I - A - E / s``, for a rate ``s`` just above that of these odds.

    ``E`` holds the moves that end a turn, and ``A`` the others. With the pivots taken from the
    diagonal, a solve keeps a positive vector positive.
    """
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import splu

    shifted = odds * (1 + _SHIFT_MARGIN * (1 + odds))
    matrix = eye_array(again.shape[0]) - again - ending * (1 + 1 / shifted)
    return splu(matrix.tocsc(), diag_pivot_thresh=0, options={"SymmetricMode": True})


def _by_group(extreme: np.ufunc, values: Floats, groups: Ints) -> Floats:
    """For each value, the minimum or the maximum of its group."""
    found = np.empty(groups.max() + 1)
    found[groups] = values  # Each group begins with any one of its own.
    extreme.at(found, groups, values)
    return found[groups]


def _inflow(chain: Chain, rolls: Floats, weights: Floats | Mask | float) -> Floats:
    """The weighted moves onto each state, given the rolls made from each."""
    return np.asarray(rolls @ graph.sparse_rows(chain.targets, weights * chain.chances))
