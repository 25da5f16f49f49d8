"""Choosing how to solve a chain's linear system."""

from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from .. import limits
from .._util import graph
from .._util.array_types import Ints, Numbers
from .._util.blockwise import over_rows
from .._util.products import matmul
from ..errors import AccuracyError, LimitError
from .elimination import EXIT, Factors, Solution, factorise
from .refinement import Refinement

if TYPE_CHECKING:
    from .iteration import Iteration

    Method = Factors | Iteration | Refinement
    MethodFactory = Callable[[Ints, Numbers, Ints], Method | None]

_FEW_FRACTIONS = 200  # Up to so many states, elimination in fractions is quicker than refinement.
_RESCALINGS = 8  # Each reaches totals that are a few digits smaller, and costs a solve.


def eliminate(targets: Ints, chances: Numbers, budget: limits.Budget | None = None) -> Factors:
    """Factorise within `budget`, by default the largest, or refuse."""
    if chances.dtype == object:
        cure = "leave rational=False"
        limits.RATIONAL_STATES.check(len(targets), "this game", cure)
        budget = budget or limits.RATIONAL_ELIMINATION
    else:
        budget, cure = budget or limits.LAST_RESORT_ELIMINATION, "use a smaller board, or simulate"
    factors = factorise(targets, chances, budget)
    if factors is None:
        raise LimitError(
            f"eliminating this game's {len(targets):,} states is past the limit of "
            f"{budget.work:,.0f} operations or {budget.entries:,.0f} stored numbers; {cure}"
        )
    return factors


class Solver:
    """Elimination where it is cheap; else iteration; and if that fails, elimination after all."""

    def __init__(self, targets: Ints, chances: Numbers, position: Ints) -> None:
        # Every method needs the states in order of position. Those at one position usually lead
        # to the first of them, so they are reversed: moves to higher states cause the least fill.
        self._order: Ints | slice = slice(None)
        self._place: Ints | slice = slice(None)
        if (position[1:] < position[:-1]).any():
            order = len(position) - 1 - np.argsort(position[::-1], kind="stable")
            place, given = _places(order, len(order)), targets
            targets = over_rows(given, lambda rows: place.take(given.take(order[rows], axis=0)))
            self._order, self._place, position = order, place[:-1], position[order]
        self._system = targets, chances, position
        self._factors: Factors | None = None  # Those that `solve_columns` had to make.
        methods: tuple[MethodFactory, ...]
        if chances.dtype == object:
            methods = _refinement, _full_elimination
        else:
            methods = _cheap_elimination, _sweeps_if_suited, _banded_iteration, _full_elimination
        # The method in use, and those left to try. They change together, as threads may share them.
        self._chosen: tuple[Method | None, tuple[MethodFactory, ...]] = None, methods

    def solve(self, rewards: Numbers, rescalings: int = _RESCALINGS) -> Solution:
        """The expected total of a per-visit reward, from each state.

        Iteration loses small totals in the error of large ones. Those are solved again on their
        own, each time for a few more digits, and are NaN if so many `rescalings` are not enough.
        """
        rewards = rewards[self._order]
        values, method, bound = self._attempt(lambda method: method.solve(rewards))
        if method == "iteration" and rescalings and np.isnan(values).any():
            small = np.flatnonzero(np.isnan(values))
            finer = self._solve_among(small, rewards, values, rescalings - 1)
            values[small], bound = finer.values, bound + finer.error_bound
        return Solution(values[self._place], method, bound)

    def solve_columns(self, rewards: Numbers, budget: limits.Budget) -> Solution:
        """`solve` for a column of rewards each, always by elimination, within `budget`."""
        factors, (targets, chances, _) = self._factors or self._chosen[0], self._system
        if not isinstance(factors, Factors) or len(factors.columns) > budget.entries:
            factors = self._factors = eliminate(targets, chances, budget)
        found = factors.solve(rewards[self._order])
        return found._replace(values=found.values[self._place])

    def solve_transposed(self, mass: Numbers) -> Solution:
        """The expected visits to each state, from a starting distribution."""
        found = self._attempt(lambda method: method.solve_transposed(mass[self._order]))
        return found._replace(values=found.values[self._place])

    def _solve_among(
        self, states: Ints, rewards: Numbers, known: Numbers, rescalings: int
    ) -> Solution:
        """Solve for these states, given the `known` totals of the others."""
        targets, chances, position = self._system
        onward = targets[states]
        inner = _places(states, len(targets))[onward]
        leads_to_known = (inner == EXIT) & (onward != EXIT)
        earned = rewards[states] + matmul(np.where(leads_to_known, known[onward], 0), chances)
        # A total of exactly 0 would be too small at any scale, so the graph finds those.
        own = np.arange(len(states), dtype=np.int32)[:, None]
        earning = graph.reaching(np.where(inner == EXIT, own, inner), earned != 0)
        inner[~earning] = EXIT
        found = Solver(inner, chances, position[states]).solve(earned, rescalings)
        return found._replace(values=np.where(earning, found.values, 0))

    def _attempt(self, solve: Callable[["Method"], Solution]) -> Solution:
        """Solve by the method that last worked, and move on to the next whenever one fails."""
        (method, untried), failure = self._chosen, ""
        while True:
            try:
                if method:
                    return solve(method)
            except AccuracyError as error:
                failure = str(error)
            try:
                method, untried = untried[0](*self._system), untried[1:]
            except LimitError as refusal:
                if failure:
                    raise AccuracyError(f"{failure}, and {refusal}") from None
                raise
            self._chosen = method, untried


def _places(states: Ints, among: int) -> Ints:
    """Each state's index in `states`, or `EXIT` if it is not there. The last is for `EXIT`."""
    places = np.full(among + 1, EXIT, dtype=np.int32)
    places[states] = np.arange(len(states), dtype=np.int32)
    return places


def _cheap_elimination(targets: Ints, chances: Numbers, _: Ints) -> Factors | None:
    return factorise(targets, chances, limits.CHEAP_ELIMINATION)


def _sweeps_if_suited(targets: Ints, chances: Numbers, position: Ints) -> "Iteration | None":
    from . import iteration, splitting

    if not splitting.suits_sweeps(targets, position):
        return None
    split = splitting.swept(targets, chances, position)
    return iteration.Iteration(targets, chances, position, split)


def _banded_iteration(targets: Ints, chances: Numbers, position: Ints) -> "Iteration | None":
    """Iterate on the banded split; if that fills in, on the swept one, unless it was tried."""
    from . import iteration, splitting

    near = splitting.banded(targets, chances, position, limits.CHEAP_ELIMINATION)
    if not near and not splitting.suits_sweeps(targets, position):
        near = splitting.swept(targets, chances, position)
    return iteration.Iteration(targets, chances, position, near) if near else None


def _refinement(targets: Ints, chances: Numbers, _: Ints) -> Refinement | None:
    """Refinement from floats, for many fractions. Decimals are always eliminated."""
    if len(targets) <= _FEW_FRACTIONS or not isinstance(chances[0], Fraction):
        return None
    return Refinement(targets, chances, eliminate(targets, chances.astype(float)))


def _full_elimination(targets: Ints, chances: Numbers, _: Ints) -> Factors:
    return eliminate(targets, chances)
