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

_NEAR = 64  # A move is long if it covers more positions than this plus the number of outcomes.
_FEW_BACKWARD = 0.01  # If a larger share of moves are short and backward, elimination is quicker.
_RECENT_GHOSTS = 1024  # Sharing only the latest ghosts keeps a sweep's reads in the cache.


@dataclass(frozen=True, eq=False)
class Split:
    """The near moves and the ghosts. An extra ghost, after those of `ends`, is the exit."""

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
        """Solve the near moves into `x`, with these values on the ghosts.

        Returns the values that this gives to the ghosts' ends. In the `transposed` system, a
        ghost's value is the mass that flows through it.
        """
        states = len(self.targets)
        x[:states], x[states:] = b, 0
        if transposed:
            np.add.at(x, self.ends, ghosts)
        else:
            x[states:-1] = ghosts
        if self.factors:
            solve = self.factors.solve_transposed if transposed else self.factors.solve
            solve(x, overwrite=True)
        else:
            sweep = _sweep_transposed if transposed else _sweep
            # Unsigned indices spare the compiled loops a test for wraparound.
            sweep(self.targets.view(np.uint32), self.chances, x)
        return x[states:-1].copy() if transposed else x.take(self.ends)


def suits_sweeps(targets: Ints, position: Ints) -> bool:
    """Whether so few short moves lead back that they may as well count as far."""
    rows = sample_of(len(targets))
    return bool(
        (_is_backward(targets, rows) & ~_is_long(targets, position, rows)).mean() < _FEW_BACKWARD
    )


def swept(targets: Ints, chances: Floats, position: Ints) -> Split:
    """The split whose near moves are the short ones to higher states, which one sweep solves."""
    far = over_rows(
        targets, lambda rows: _is_long(targets, position, rows) | _is_backward(targets, rows)
    )
    near, ends = _with_ghosts(targets, far)
    return Split(near, chances, ends)


def banded(targets: Ints, chances: Floats, position: Ints, budget: Budget) -> Split | None:
    """The split whose near moves are all the short ones; None if they exceed the `budget`."""
    near, ends = _with_ghosts(
        targets, over_rows(targets, lambda rows: _is_long(targets, position, rows))
    )
    padded = np.pad(near, [(0, len(ends) + 1), (0, 0)], constant_values=EXIT)
    factors = factorise(padded, chances, budget)
    return Split(padded[: len(near)], chances, ends, factors) if factors else None


def _is_long(targets: Ints, position: Ints, rows: slice) -> Mask:
    span = position.take(targets[rows]) - position[rows, None]
    return np.asarray((abs(span) > _NEAR + targets.shape[1]) & (targets[rows] != EXIT))


def _is_backward(targets: Ints, rows: slice) -> Mask:
    own = np.arange(*rows.indices(len(targets)), dtype=np.int32)[:, None]
    return np.asarray((targets[rows] <= own) & (targets[rows] != EXIT))


def _with_ghosts(targets: Ints, far: Mask) -> tuple[Ints, Ints]:
    """The table with ghosts for its far moves, and the end of each ghost."""
    near, cells = targets.astype(np.int32, order="C"), np.flatnonzero(far)
    ghosts = np.empty(len(cells), dtype=np.int32)
    # If sharing the recent ghosts leaves too many, share all: a slot for every state.
    for slots in _RECENT_GHOSTS, 1 << len(near).bit_length():
        ends = near.take(cells)
        count = _number_ghosts(ends, ghosts, np.zeros(slots, dtype=np.int32))
        if count <= len(near) // 2:
            break
    near.put(cells, len(near) + ghosts)
    near[near == EXIT] = len(near) + count
    return near, ends[:count].astype(np.intp)


@compiled
def _number_ghosts(ends: Ints, ghosts: Ints, recent: Ints) -> int:
    """Number the ghosts of moves to these `ends`, and return how many there are.

    `recent` is a hash table of ghosts by their end, and a move shares a ghost that it finds there.
    On return, `ghosts` has each move's ghost, and `ends` begins with each ghost's end.
    """
    count = 0
    for move in range(len(ends)):
        end = ends[move]
        slot = end & (len(recent) - 1)  # The remainder, as the length is a power of 2.
        if not count or ends[recent[slot]] != end:
            ends[count], recent[slot] = end, count
            count += 1
        ghosts[move] = recent[slot]
    return count


@compiled
def _sweep(targets: Ints, chances: Floats, x: Floats) -> None:
    for state in range(len(targets) - 1, -1, -1):
        row, total = targets[state], x[state]
        for outcome in range(len(chances) - 1, -1, -1):  # Read the newest value last, for speed.
            total += chances[np.uint64(outcome)] * x[row[np.uint64(outcome)]]
        x[state] = total


@compiled
def _sweep_transposed(targets: Ints, chances: Floats, x: Floats) -> None:
    for state in range(len(targets)):
        mass = x[state]
        for outcome in range(len(chances)):
            x[targets[state, outcome]] += chances[outcome] * mass
