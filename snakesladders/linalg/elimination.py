"""Solve ``(I - Q) x = b`` by Gaussian elimination that never subtracts.

Ordinary elimination takes each pivot as ``1 - Q[i, i]``, and loses a digit for every digit of the
mean. Here the pivot is the sum of the chances of going anywhere else, the exit included, so every
entry of the answer keeps its relative accuracy however long the game (Grassmann, Taksar and Heyman,
Operations Research 33, 1985).

States are eliminated from the last to the first. A finished row then refers only to the ends of
the backward moves that pass over it, so short moves cause little fill in a chain of any size.
"""

import decimal
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._util import graph
from .._util.array_types import Floats, Ints, Numbers
from .._util.jit import Kernel
from .._util.progress import progress_bar
from ..limits import Budget

EXIT = -1
"""In a table of targets, a move that leaves the system.

As an index it means the last entry, so an array with one extra entry holds a value for the exit.
"""

EPSILON = 2.0**-52
"""The gap between 1 and the next float."""
UNIT_ROUNDOFF = EPSILON / 2
"""The largest relative error of one rounding."""

LEAST_PIVOT = 1e-290
"""A smaller pivot is a sum of terms that may have lost digits to underflow."""

_WORK_PER_CALL = 5_000_000  # Between calls, Ctrl-C gets through and the budget is checked.
_MANY_ENTRIES = 100_000  # With fewer entries, a numpy call for each is quicker than compiling.
_MUCH_FILL = 5_000_000  # Past so many entries, their final number is estimated from a sample.
_SAMPLED_ROWS = 16  # Each costs a search of the graph.
_LITTLE_FILL = 10  # Entries for each move. No estimate is needed while there are fewer.
_FIRST_ROOM, _FIRST_WORK = 3, 10  # Entries and work for each move: enough if little fills in.
_GROWTH = 1.5  # Of full buffers. Doubling would waste more of a large budget.


class Solution(NamedTuple):
    """An answer, how it was found, and a bound on its relative error."""

    values: Numbers
    method: str
    error_bound: float


@dataclass(frozen=True, eq=False)
class Factors:
    """The two triangular factors, interleaved from the last state to the first.

    State ``i`` owns ``bounds[2*i + 2]:bounds[2*i + 1]``, its weights on higher states, and then
    ``bounds[2*i + 1]:bounds[2*i]``, its chances of next being on each lower state.
    """

    bounds: Ints
    columns: Ints
    weights: Numbers
    pivots: Numbers
    work: int
    used_often: bool = False
    """Whether so many solves will follow that compiling them pays from the first."""

    @property
    def provenance(self) -> tuple[str, float]:
        """The method and the error bound of every solve with these factors."""
        # Each answer is a ratio of sums of products that are linear in each row, so one rounding
        # in one row moves it by at most one epsilon.
        roundings = 2 * (self.work + len(self.columns))
        if self.pivots.dtype != object:
            return "elimination", roundings * EPSILON
        if isinstance(self.pivots[0], decimal.Decimal):
            return "decimals", roundings * 10.0 ** (1 - decimal.getcontext().prec)
        return "fractions", 0.0

    def solve(self, rewards: Numbers, overwrite: bool = False) -> Solution:
        """The expected total of a per-visit reward, from each state. A column per reward."""
        return self._run(_substitute, rewards, overwrite)

    def solve_transposed(self, mass: Numbers, overwrite: bool = False) -> Solution:
        """The expected visits to each state, from a starting distribution."""
        return self._run(_substitute_transposed, mass, overwrite)

    def _run(self, kernel: Kernel[Any], vector: Numbers, overwrite: bool) -> Solution:
        values = vector if overwrite else np.array(vector, dtype=self.pivots.dtype, order="C")
        if values.dtype != object and values.ndim == 1:
            loop = kernel.compiled if self.used_often else kernel.for_next_job(len(self.columns))
        elif values.dtype != object and kernel is _substitute and len(self.columns) > _MANY_ENTRIES:
            loop = _substitute_columns.compiled
        else:
            loop = kernel.plain  # On several columns it works a row at a time.
        with np.errstate(all="ignore"):
            view = _view_for(loop is kernel.plain)
            loop(view(self.bounds), view(self.columns), self.weights, self.pivots, values)
        return Solution(values, *self.provenance)


def factorise(targets: Ints, chances: Numbers, budget: Budget) -> Factors | None:
    """Factorise, or give up on passing `budget`. Every state must be able to reach an `EXIT`."""
    states, outcomes = targets.shape
    # Unsigned indices spare the compiled loops a test for wraparound.
    bounds = np.zeros(2 * states + 1, dtype=np.uint32)
    pivots, exits, row = np.zeros((3, states), dtype=chances.dtype)
    marks, (lower, higher) = np.full(states, -1, np.int32), np.empty((2, states), np.uint32)
    columns = np.empty(_FIRST_ROOM * targets.size + states, dtype=np.uint32)
    weights = np.empty(len(columns), dtype=chances.dtype)

    # The kernel is called with a growing allowance of work. Between calls, the budget is checked
    # and the buffers are enlarged.
    remaining, work, allowance, fill = states, 0, _FIRST_WORK * targets.size, 0
    most = budget.entries + budget.entries_per_move * targets.size
    with progress_bar(states, "states", None) as advance, np.errstate(all="ignore"):
        while remaining:
            loop = (
                _eliminate.plain if chances.dtype == object else _eliminate.for_next_job(allowance)
            )
            view = _view_for(loop is _eliminate.plain)
            left, done = loop(
                view(targets), chances, remaining, min(allowance, _WORK_PER_CALL, int(budget.work)),
                view(bounds), view(columns), weights, pivots, exits, row,
                view(marks), view(lower), view(higher),
            )  # fmt: skip
            advance(remaining - left)
            remaining, work, allowance = left, work + int(done), 2 * allowance
            used, moves = int(bounds[2 * remaining]), (states - remaining) * outcomes
            if not fill and used > _MUCH_FILL + _LITTLE_FILL * moves:
                fill = _estimated_fill(targets)
            if remaining and (
                fill > most
                or used > budget.entries + budget.entries_per_move * moves
                or work > budget.work + budget.work_per_move * moves
            ):
                return None
            if remaining and used + states + outcomes > len(columns):
                room = int(min(_GROWTH * len(columns), most + states + outcomes)) + 1
                for buffer in columns, weights:  # In place, so that no second copy is held.
                    buffer.resize(room, refcheck=False)
    if pivots.dtype != object:
        pivots[pivots < LEAST_PIVOT] = np.nan  # And so is every answer that depends on one.
    return Factors(bounds, columns[: bounds[0]], weights[: bounds[0]], pivots, work)


def _view_for(plain: bool) -> Callable[[Any], Any]:
    """The wrapper for arrays of indices. Plain Python reads a memoryview faster than an array."""
    return memoryview if plain else np.asarray


def _estimated_fill(targets: Ints) -> int:
    """About how many entries the lower factor would have, from a sample of its rows.

    A row has an entry for each lower state that a path through higher states leads to.
    """
    own, entries = np.arange(len(targets), dtype=np.int32)[:, None], 0
    middles = (np.arange(_SAMPLED_ROWS) + 0.5) / _SAMPLED_ROWS
    for row in (middles * len(targets)).astype(int):
        stopping_below = np.where((own < row) | (targets == EXIT), own, targets)
        entries += int(graph.reachable(stopping_below, row)[:row].sum())
    return entries * len(targets) // _SAMPLED_ROWS


@Kernel
def _eliminate(
    targets: Ints, chances: Numbers, remaining: int, allowance: int,
    bounds: Ints, columns: Ints, weights: Numbers, pivots: Numbers,
    exits: Numbers, row: Numbers, marks: Ints, lower: Ints, higher: Ints,
) -> tuple[int, int]:  # fmt: skip
    """Eliminate states below `remaining` until the allowance of work or the buffers run out.

    Returns the states that still remain, and the work done. The last four arrays are a sparse
    accumulator for the current state's row: ``row[column]`` is in use if ``marks[column]`` is that
    state. `lower` lists the columns in use below it, and `higher` those above it, in order.
    """
    work, used = 0, int(bounds[2 * remaining])
    zero = chances[0] * 0  # In the chances' own kind of number.
    spare = len(columns) - len(chances)
    for state in range(remaining - 1, -1, -1):
        if work >= allowance or used + len(targets) > spare:
            return state + 1, work
        # Write the state's own moves at the end of the buffers, laid out as a finished row is.
        first = last = spare
        leaving, previous = zero, EXIT
        for outcome in range(len(chances)):
            target = targets[state, outcome]
            if target == EXIT:
                leaving += chances[outcome]
            elif target == previous:
                weights[last - 1] += chances[outcome]
            else:
                columns[last], weights[last], previous = target, chances[outcome], target
                last += 1

        # Add those to the row. Then replace each higher state, highest first, by where it leads.
        below = above = 0
        weight = zero + 1
        work += len(chances)
        while True:
            for at in range(first, last):
                column, share = columns[at], weight * weights[at]
                if marks[column] == state:
                    row[column] += share
                    continue
                marks[column], row[column] = state, share
                if column < state:
                    lower[below] = column
                    below += 1
                elif column > state:
                    slot = above
                    while slot > 0 and higher[slot - 1] > column:
                        higher[slot] = higher[slot - 1]
                        slot -= 1
                    higher[slot] = column
                    above += 1
            if above <= 0:
                break
            above -= 1
            highest = higher[above]
            columns[used] = highest
            weights[used] = weight = row[highest]
            used += 1
            leaving += weight * exits[highest]
            first, last = int(bounds[2 * highest + 1]), int(bounds[2 * highest])
            work += last - first + 1

        pivot = leaving
        for at in range(below):
            pivot += row[lower[at]]
        pivots[state], exits[state] = pivot, leaving / pivot
        bounds[2 * state + 1] = used
        for at in range(below):
            columns[used], weights[used] = lower[at], row[lower[at]] / pivot
            used += 1
        bounds[2 * state] = used
    return 0, work


@Kernel
def _substitute(bounds: Ints, columns: Ints, weights: Numbers, pivots: Numbers, x: Numbers) -> None:
    for state in range(len(x) - 1, -1, -1):
        total = x[state]
        for at in range(bounds[2 * state + 2], bounds[2 * state + 1]):
            total += weights[at] * x[columns[at]]
        x[state] = total / pivots[state]
    for state in range(len(x)):
        total = x[state]
        for at in range(bounds[2 * state + 1], bounds[2 * state]):
            total += weights[at] * x[columns[at]]
        x[state] = total


@Kernel
def _substitute_columns(
    bounds: Ints, columns: Ints, weights: Floats, pivots: Floats, x: Floats
) -> None:
    """`_substitute` for a matrix, with an inner loop that compiles to vector instructions."""

    def add_known(total: Floats, first: int, last: int) -> None:
        for at in range(first, last):
            weight, known = weights[at], x[columns[at]]
            for column in range(len(total)):
                total[column] += weight * known[column]

    for state in range(len(x) - 1, -1, -1):
        add_known(x[state], bounds[2 * state + 2], bounds[2 * state + 1])
        for column in range(x.shape[1]):
            x[state, column] /= pivots[state]
    for state in range(len(x)):
        add_known(x[state], bounds[2 * state + 1], bounds[2 * state])


@Kernel
def _substitute_transposed(
    bounds: Ints, columns: Ints, weights: Numbers, pivots: Numbers, x: Numbers
) -> None:
    for state in range(len(x) - 1, -1, -1):
        for at in range(bounds[2 * state + 1], bounds[2 * state]):
            x[columns[at]] += weights[at] * x[state]
    for state in range(len(x)):
        x[state] /= pivots[state]
        for at in range(bounds[2 * state + 2], bounds[2 * state + 1]):
            x[columns[at]] += weights[at] * x[state]
