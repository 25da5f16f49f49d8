"""Cutting the far moves out of a system, so that the rest can be solved exactly.

A far move is sent to a *gate*: an extra state that stands in for its true end, and leads nowhere.
Given a value on each gate, one solve of the near moves gives a value on every state. The answer is
right once each gate holds the value of its end, and there are usually far fewer gates than states.
"""

from dataclasses import dataclass

import numpy as np

from .._util.array_types import Floats, Ints, Mask
from .._util.blockwise import over_rows, sample_of
from .._util.jit import compiled
from ..limits import Budget
from .elimination import EXIT, Factors, factorise

_NEAR = 64  # Squares, beyond the number of faces.
_RARE = 0.01  # Of the moves. More short loops than this are cheaper to eliminate.
_RECENT = 1024  # If only recent gates are shared, a sweep meets them in order, and in the cache.


@dataclass(frozen=True, eq=False)
class Split:
    """The near moves and the gates. The last gate is the way out, and has no end."""

    targets: Ints
    chances: Floats
    ends: Ints
    """The state that each gate stands in for."""
    factors: Factors | None = None
    """None if every near move leads to a higher state, so that one sweep solves them."""

    def vector(self) -> Floats:
        """Uninitialised room for a number on each state and gate."""
        return np.empty(len(self.targets) + len(self.ends) + 1)

    def across(self, x: Floats, b: Floats | float, gates: Floats | float, back: bool) -> Floats:
        """Solve into `x` with these values on the gates, and return what they should have been.

        Going `back` solves the transposed system, where a gate holds the mass that passes it.
        """
        states = len(self.targets)
        x[:states], x[states:-1], x[-1] = b, 0 if back else gates, 0
        if back:
            np.add.at(x, self.ends, gates)
        if self.factors:
            (self.factors.solve_transposed if back else self.factors.solve)(x, overwrite=True)
        else:
            (_spread if back else _gather)(self.targets.view(np.uint32), self.chances, x)
        return x[states:-1].copy() if back else x.take(self.ends)


def suits_sweeps(targets: Ints, square: Ints) -> bool:
    """Whether so few short moves lead back that they may as well count as far."""
    rows = sample_of(len(targets))
    return bool((_back(targets, rows) & ~_long(targets, square, rows)).mean() < _RARE)


def swept(targets: Ints, chances: Floats, square: Ints) -> Split:
    """Keep only the short moves to higher states."""
    far = over_rows(targets, lambda rows: _long(targets, square, rows) | _back(targets, rows))
    near, ends = _cut(targets, far)
    return Split(near, chances, ends)


def banded(targets: Ints, chances: Floats, square: Ints, budget: Budget) -> Split | None:
    """Keep all the short moves, unless eliminating them is past the budget."""
    near, ends = _cut(targets, over_rows(targets, lambda rows: _long(targets, square, rows)))
    with_gates = np.pad(near, [(0, len(ends) + 1), (0, 0)], constant_values=EXIT)
    factors = factorise(with_gates, chances, budget)
    return Split(with_gates[: len(near)], chances, ends, factors) if factors else None


def _long(targets: Ints, square: Ints, rows: slice) -> Mask:
    span = square.take(targets[rows]) - square[rows, None]
    return np.asarray((abs(span) > _NEAR + targets.shape[1]) & (targets[rows] != EXIT))


def _back(targets: Ints, rows: slice) -> Mask:
    own = np.arange(*rows.indices(len(targets)), dtype=np.int32)[:, None]
    return np.asarray((targets[rows] <= own) & (targets[rows] != EXIT))


def _cut(targets: Ints, far: Mask) -> tuple[Ints, Ints]:
    """The table with gates for its far moves, and the end of each gate."""
    near, cells = targets.astype(np.int32, order="C"), np.flatnonzero(far)
    gates = np.empty(len(cells), dtype=np.int32)
    for memory in (_RECENT, 1 << len(near).bit_length()):  # The second forgets no gate.
        ends = near.take(cells)
        count = _number_gates(ends, gates, np.zeros(memory, dtype=np.int32))
        if count <= len(near) // 2:
            break
    near.put(cells, len(near) + gates)
    near[near == EXIT] = len(near) + count
    return near, ends[:count].astype(np.intp)


@compiled
def _number_gates(ends: Ints, gates: Ints, recent: Ints) -> int:
    """Give each move a gate, shared if `recent` recalls one. Leave their ends first in `ends`."""
    count = 0
    for move in range(len(ends)):
        end = ends[move]
        slot = end & len(recent) - 1
        if not count or ends[recent[slot]] != end:
            ends[count], recent[slot] = end, count
            count += 1
        gates[move] = recent[slot]
    return count


@compiled
def _gather(targets: Ints, chances: Floats, x: Floats) -> None:
    for state in range(len(targets) - 1, -1, -1):
        row, total = targets[state], x[state]
        for face in range(len(chances) - 1, -1, -1):  # The newest value is wanted last.
            total += chances[np.uint64(face)] * x[row[np.uint64(face)]]
        x[state] = total


@compiled
def _spread(targets: Ints, chances: Floats, x: Floats) -> None:
    for state in range(len(targets)):
        mass = x[state]
        for face in range(len(chances)):
            x[targets[state, face]] += chances[face] * mass
