"""Splitting ``Q`` into near moves, which can be solved exactly, and far moves.

As in domain decomposition, a far move is sent to a *ghost*: an absorbing copy of its true end.
Given a value on each ghost, one solve of the near moves gives a value on every state. The answer
is right once each ghost holds the value of its end. That condition is a Schur complement system,
with usually far fewer unknowns than there are states.
"""

from dataclasses import dataclass

import numpy as np

from .._util.array_types import Floats, Ints, Mask
from .._util.blockwise import over_rows, sample_of
from .._util.jit import compiled
from ..limits import Budget
from .elimination import EXIT, Factors, factorise

_NEAR = 64  # The longest near move, less the number of outcomes.
_RARE = 0.01  # Of the moves. More short loops than this are cheaper to eliminate.
_RECENT = 1024  # If only recent ghosts are shared, a sweep meets them in order, and in the cache.


@dataclass(frozen=True, eq=False)
class Split:
    """The near moves and the ghosts. The last ghost is the exit, and has no end."""

    targets: Ints
    chances: Floats
    ends: Ints
    """The state that each ghost stands in for."""
    factors: Factors | None = None
    """None if every near move leads to a higher state, so that one sweep solves them."""

    def vector(self) -> Floats:
        """Uninitialised room for a number on each state and ghost."""
        return np.empty(len(self.targets) + len(self.ends) + 1)

    def solve_near(
        self, x: Floats, b: Floats | float, ghosts: Floats | float, transposed: bool
    ) -> Floats:
        """Solve into `x` with these values on the ghosts, and return what they should have been.

        In the `transposed` system, a ghost holds the mass that passes it.
        """
        states = len(self.targets)
        x[:states], x[states:-1], x[-1] = b, 0 if transposed else ghosts, 0
        if transposed:
            np.add.at(x, self.ends, ghosts)
        if self.factors:
            (self.factors.solve_transposed if transposed else self.factors.solve)(x, overwrite=True)
        else:
            sweep = _sweep_transposed if transposed else _sweep
            sweep(self.targets.view(np.uint32), self.chances, x)
        return x[states:-1].copy() if transposed else x.take(self.ends)


def suits_sweeps(targets: Ints, position: Ints) -> bool:
    """Whether so few short moves lead back that they may as well count as far."""
    rows = sample_of(len(targets))
    return bool((_back(targets, rows) & ~_long(targets, position, rows)).mean() < _RARE)


def swept(targets: Ints, chances: Floats, position: Ints) -> Split:
    """Keep only the short moves to higher states."""
    far = over_rows(targets, lambda rows: _long(targets, position, rows) | _back(targets, rows))
    near, ends = _cut(targets, far)
    return Split(near, chances, ends)


def banded(targets: Ints, chances: Floats, position: Ints, budget: Budget) -> Split | None:
    """Keep all the short moves, unless eliminating them is past the budget."""
    near, ends = _cut(targets, over_rows(targets, lambda rows: _long(targets, position, rows)))
    with_ghosts = np.pad(near, [(0, len(ends) + 1), (0, 0)], constant_values=EXIT)
    factors = factorise(with_ghosts, chances, budget)
    return Split(with_ghosts[: len(near)], chances, ends, factors) if factors else None


def _long(targets: Ints, position: Ints, rows: slice) -> Mask:
    span = position.take(targets[rows]) - position[rows, None]
    return np.asarray((abs(span) > _NEAR + targets.shape[1]) & (targets[rows] != EXIT))


def _back(targets: Ints, rows: slice) -> Mask:
    own = np.arange(*rows.indices(len(targets)), dtype=np.int32)[:, None]
    return np.asarray((targets[rows] <= own) & (targets[rows] != EXIT))


def _cut(targets: Ints, far: Mask) -> tuple[Ints, Ints]:
    """The table with ghosts for its far moves, and the end of each ghost."""
    near, cells = targets.astype(np.int32, order="C"), np.flatnonzero(far)
    ghosts = np.empty(len(cells), dtype=np.int32)
    for slots in (_RECENT, 1 << len(near).bit_length()):  # The second has a slot for every end.
        ends = near.take(cells)
        count = _number_ghosts(ends, ghosts, np.zeros(slots, dtype=np.int32))
        if count <= len(near) // 2:
            break
    near.put(cells, len(near) + ghosts)
    near[near == EXIT] = len(near) + count
    return near, ends[:count].astype(np.intp)


@compiled
def _number_ghosts(ends: Ints, ghosts: Ints, recent: Ints) -> int:
    """Give each move a ghost, shared with a `recent` one to the same end. Pack `ends` to match."""
    count = 0
    for move in range(len(ends)):
        end = ends[move]
        slot = end & len(recent) - 1
        if not count or ends[recent[slot]] != end:
            ends[count], recent[slot] = end, count
            count += 1
        ghosts[move] = recent[slot]
    return count


@compiled
def _sweep(targets: Ints, chances: Floats, x: Floats) -> None:
    for state in range(len(targets) - 1, -1, -1):
        row, total = targets[state], x[state]
        for outcome in range(len(chances) - 1, -1, -1):  # The newest value is wanted last.
            total += chances[np.uint64(outcome)] * x[row[np.uint64(outcome)]]
        x[state] = total


@compiled
def _sweep_transposed(targets: Ints, chances: Floats, x: Floats) -> None:
    for state in range(len(targets)):
        mass = x[state]
        for outcome in range(len(chances)):
            x[targets[state, outcome]] += chances[outcome] * mass
