"""Choosing how to solve a chain's linear system."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from .. import limits
from .._util import graph
from .._util.array_types import Ints, Numbers
from .._util.blockwise import looked_up
from ..errors import AccuracyError, LimitError
from .elimination import EXIT, Factors, Solution, factorise

if TYPE_CHECKING:
    from .iteration import Iteration

    Method = Factors | Iteration
    Way = Callable[[Ints, Numbers, Ints], Method | None]


def eliminate(targets: Ints, chances: Numbers) -> Factors:
    """Factorise at any cost that is within reason."""
    if chances.dtype == object:
        cure = "leave rational=False"
        limits.RATIONAL_STATES.check(len(targets), "this game", cure)
        budget = limits.RATIONAL_ELIMINATION
    else:
        budget, cure = limits.LAST_RESORT_ELIMINATION, "use a smaller board, or simulate"
    factors = factorise(targets, chances, budget)
    if factors is None:
        raise LimitError(
            f"eliminating this game's {len(targets):,} states is past the limit of "
            f"{budget.work:,.0f} operations or {budget.entries:,.0f} stored numbers; {cure}"
        )
    return factors


class Solver:
    """Elimination where it is cheap; else iteration; and if that fails, elimination after all."""

    def __init__(self, targets: Ints, chances: Numbers, square: Ints) -> None:
        # Both methods want the states in order along the board, or they fill in.
        self._order: Ints | slice = slice(None)
        self._place: Ints | slice = slice(None)
        if (square[1:] < square[:-1]).any():
            self._order = np.argsort(square, kind="stable")
            place = np.full(len(square) + 1, EXIT, dtype=np.int32)  # EXIT is -1.
            place[self._order] = np.arange(len(square))
            targets, square = (
                looked_up(place, targets.take(self._order, axis=0)),
                square[self._order],
            )
            self._place = place[:-1]
        self._system = targets, chances, square
        ways = (_at_any_cost,) if chances.dtype == object else _WAYS
        self._chosen: tuple[Method | None, tuple[Way, ...]] = None, ways

    def solve(self, rewards: Numbers, closer_looks: int = 8) -> Solution:
        """The expected total of a per-visit reward, from each state.

        Iteration loses small totals in the error of large ones. Those are solved again on their
        own, each time for a few more digits, and are NaN if so many `closer_looks` are not enough.
        """
        rewards = rewards[self._order]
        values, method, bound = self._attempt(lambda method: method.solve(rewards))
        if (
            method == "iteration"
            and closer_looks
            and len(small := np.flatnonzero(np.isnan(values)))
        ):
            closer = self._solve_among(small, rewards, values, closer_looks - 1)
            values[small], bound = closer.values, bound + closer.error_bound
        return Solution(values[self._place], method, bound)

    def solve_transposed(self, mass: Numbers) -> Solution:
        """The expected visits to each state, from a starting distribution."""
        found = self._attempt(lambda method: method.solve_transposed(mass[self._order]))
        return found._replace(values=found.values[self._place])

    def _solve_among(self, states: Ints, rewards: Numbers, known: Numbers, looks: int) -> Solution:
        """Solve for these states, on leaving which a piece earns the `known` total."""
        targets, chances, square = self._system
        onward, count = targets[states], len(states)
        renumbered = np.full(len(targets) + 1, EXIT, dtype=np.int32)  # EXIT is -1.
        renumbered[states] = np.arange(count)
        inner = renumbered[onward]
        earned = (
            rewards[states]
            + np.where((inner == EXIT) & (onward != EXIT), known[onward], 0) @ chances
        )
        # A total of exactly 0 would be too small at any scale, so the graph finds those.
        own = np.arange(count, dtype=np.int32)[:, None]
        earning = graph.reaching(np.where(inner == EXIT, own, inner), earned != 0)
        inner[~earning] = EXIT
        found = Solver(inner, chances, square[states]).solve(earned, looks)
        return found._replace(values=np.where(earning, found.values, 0))

    def _attempt(self, solve: Callable[["Method"], Solution]) -> Solution:
        (method, untried), failure = self._chosen, ""
        while True:
            try:
                if method:
                    return solve(method)
            except AccuracyError as error:
                failure = str(error)
            try:
                method, untried = self._chosen = untried[0](*self._system), untried[1:]
            except LimitError as refusal:
                raise AccuracyError(f"{failure}, and {refusal}") if failure else refusal from None


def _cheaply(targets: Ints, chances: Numbers, _: Ints) -> Factors | None:
    return factorise(targets, chances, limits.CHEAP_ELIMINATION)


def _by_sweeps(targets: Ints, chances: Numbers, square: Ints) -> "Iteration | None":
    from . import iteration, splitting

    if not splitting.suits_sweeps(targets, square):
        return None
    return iteration.Iteration(targets, chances, square, splitting.swept(targets, chances, square))


def _by_bands(targets: Ints, chances: Numbers, square: Ints) -> "Iteration | None":
    """If the bands fill in, sweeps will have to do, unless they have been tried."""
    from . import iteration, splitting

    near = splitting.banded(targets, chances, square, limits.CHEAP_ELIMINATION)
    if not near and not splitting.suits_sweeps(targets, square):
        near = splitting.swept(targets, chances, square)
    return iteration.Iteration(targets, chances, square, near) if near else None


def _at_any_cost(targets: Ints, chances: Numbers, _: Ints) -> Factors:
    return eliminate(targets, chances)


_WAYS = _cheaply, _by_sweeps, _by_bands, _at_any_cost
