"""Solve ``(I - Q) x = b`` by Gaussian elimination that never subtracts.

Ordinary elimination takes each pivot as ``1 - Q[i, i]``, and loses a digit for every digit of the
mean. Here the pivot is the sum of the chances of going anywhere else, the exit included, so every
entry of the answer keeps its relative accuracy however long the game (Grassmann, Taksar and Heyman,
Operations Research 33, 1985).

States are eliminated from the last to the first. A finished row then refers only to the ends of
the snakes that pass over it, so short jumps cause little fill on a board of any size.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._util.array_types import Ints, Numbers
from .._util.jit import Kernel
from ..limits import Budget

EXIT = -1
"""In a table of targets, a move that leaves the system."""

_LEAST_PIVOT = 1e-290  # A smaller one is a sum of terms that have lost digits to underflow.
_WORK_PER_CALL = 5_000_000  # Between calls, Ctrl-C gets through and the budget is checked.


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

    def solve(self, rewards: Numbers, overwrite: bool = False) -> Solution:
        """The expected total of a per-visit reward, from each state. A column per reward."""
        return self._run(_substitute, rewards, overwrite)

    def solve_transposed(self, mass: Numbers, overwrite: bool = False) -> Solution:
        """The expected visits to each state, from a starting distribution."""
        return self._run(_substitute_transposed, mass, overwrite)

    def _run(self, kernel: Kernel[Any], vector: Numbers, overwrite: bool) -> Solution:
        values = vector if overwrite else np.array(vector, dtype=self.pivots.dtype, order="C")
        rational = values.dtype == object
        # On several columns the plain loop works a row at a time, and needs no second compile.
        loop = kernel.plain if rational or values.ndim > 1 else kernel.sized_for(len(self.columns))
        # Unsigned indices skip numba's test for wraparound.
        bounds, columns = self.bounds.view(np.uint64), self.columns.view(np.uint32)
        with np.errstate(all="ignore"):
            loop(bounds, columns, self.weights, self.pivots, values)
        if rational:
            return Solution(values, "fractions", 0.0)
        # Each answer is a ratio of sums of products that are linear in each row, so one rounding
        # in one row moves it by at most one epsilon.
        return Solution(values, "elimination", 2 * (self.work + len(self.columns)) * 2.0**-52)


def factorise(targets: Ints, chances: Numbers, budget: Budget) -> Factors | None:
    """Factorise, or give up on passing `budget`. Every state must be able to reach an `EXIT`."""
    states, faces = targets.shape
    bounds = np.zeros(2 * states + 1, dtype=np.int64)
    pivots, exits, row = np.zeros((3, states), dtype=chances.dtype)
    marks, touched = np.full((2, states), -1, dtype=np.int32)
    columns = np.empty(3 * targets.size + states, dtype=np.int32)
    weights = np.empty(len(columns), dtype=chances.dtype)

    remaining, work, stint = states, 0, 10 * targets.size
    while remaining:
        loop = _eliminate.plain if chances.dtype == object else _eliminate.sized_for(stint)
        with np.errstate(all="ignore"):
            remaining, done = loop(
                targets, chances, remaining, min(stint, _WORK_PER_CALL, int(budget.work)),
                bounds, columns, weights, pivots, exits, row, marks, touched,
            )  # fmt: skip
        work, stint = work + int(done), 2 * stint
        used, moves = bounds[2 * remaining], (states - remaining) * faces
        if remaining and (
            used > budget.entries + budget.entries_per_move * moves
            or work > budget.work + budget.work_per_move * moves
        ):
            return None
        if remaining and used + states + faces > len(columns):
            columns, weights = _grown(columns, used), _grown(weights, used)
    if pivots.dtype != object:
        pivots[pivots < _LEAST_PIVOT] = np.nan  # And so is every answer that depends on one.
    return Factors(bounds, columns[: bounds[0]], weights[: bounds[0]], pivots, work)


def _grown(buffer: Numbers, used: int) -> Numbers:
    larger = np.empty(2 * len(buffer), dtype=buffer.dtype)
    larger[:used] = buffer[:used]
    return larger


@Kernel
def _eliminate(
    targets: Ints, chances: Numbers, remaining: int, allowance: int,
    bounds: Ints, columns: Ints, weights: Numbers, pivots: Numbers,
    exits: Numbers, row: Numbers, marks: Ints, touched: Ints,
) -> tuple[int, int]:  # fmt: skip
    """Eliminate states below `remaining` until the allowance of work or the buffers run out.

    `row` holds the current state's chances, at the `count` columns listed in order in `touched`.
    """
    work, used, faces = 0, bounds[2 * remaining], len(chances)
    spare = len(columns) - faces
    for face in range(faces):
        weights[spare + face] = chances[face]
    while remaining and work < allowance and used + len(targets) <= spare:
        remaining = state = remaining - 1
        count, leaving = 0, chances[0] * 0
        # Spread the state's own moves, which wait at the end of the buffers. Then replace each
        # higher state, highest first, by where that one leads.
        for face in range(faces):
            columns[spare + face] = targets[state, face]
        first, last, weight = spare, spare + faces, leaving + 1
        while True:
            work += last - first + 1
            for at in range(first, last):
                column, share = columns[at], weight * weights[at]
                if column == EXIT:
                    leaving += share
                elif marks[column] == state:
                    row[column] += share
                elif column != state:
                    marks[column], row[column] = state, share
                    slot = count
                    while slot and touched[slot - 1] > column:
                        touched[slot] = touched[slot - 1]
                        slot -= 1
                    touched[slot] = column
                    count += 1
            if count == 0 or touched[count - 1] < state:
                break
            count -= 1
            higher = touched[count]
            weight = row[higher]
            columns[used], weights[used] = higher, weight
            used += 1
            leaving += weight * exits[higher]
            first, last = bounds[2 * higher + 1], bounds[2 * higher]

        pivot = leaving
        for at in range(count):
            pivot += row[touched[at]]
        pivots[state], exits[state] = pivot, leaving / pivot
        bounds[2 * state + 1] = used
        for at in range(count):
            columns[used], weights[used] = touched[at], row[touched[at]] / pivot
            used += 1
        bounds[2 * state] = used
    return remaining, work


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
