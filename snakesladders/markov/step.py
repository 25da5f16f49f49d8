"""One step of a count: from one turn, roll, ladder or snake to the next.

Split the moves into those that count, ``E``, and those that are free, ``A``. A step is any number
of free moves and then one that counts: ``M = (I - A)^-1 E``. The winning move always ends a step,
and mass on the finish then leaves the system.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .. import limits
from .._util.array_types import Floats, Ints, Mask, Numbers
from .._util.graph import matrix_of, sparse_rows
from .._util.progress import progress_bar
from ..linalg.elimination import EPSILON, EXIT, Factors, factorise
from ..linalg.solver import Solver, eliminate
from .chain import Chain, representable

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

_PLAIN_STATES = 400  # Up to this many, elimination in plain Python is quicker than importing scipy.
_SHORT_RUN = 8  # Runs of free moves that are all shorter than this are summed term by term.
_FLOATS_AT_ONCE = 4_000_000  # The numbers in a block of a matrix's columns: about a second's work.
_FRACTIONS_AT_ONCE = 10_000  # The same in fractions.
_MANY_STATES = 20_000  # Up to this many, elimination is quick even if it fills in.
_STATES_WORTH_COMPILING = 5_000  # With more, a few hundred plain steps outlast numba's start.
_COST_OF_A_FACTOR = 3  # Using one entry of elimination's factors, in sparse multiplications.
_READS_PER_MOVE = 25  # About how often an iterative solve reads each move.
_ITERATION_ERROR = 1e-9  # The relative error at which an iterative solve stops.


class Step:
    """The matrix ``M``, kept as its parts, since it can be far denser than they are.

    The first states are the chain's. A move that counts as several, such as a chain of ladders,
    passes through extra states called *stops*, one for each step.

    A game of ``k`` turns takes ``k`` steps; one of ``k`` ladders takes ``k + 1``.
    """

    def __init__(self, chain: Chain, count: str = "turns") -> None:
        self.chain = chain
        targets, counts, position = chain.targets, chain.counts[count], chain.position
        if count != "turns":
            # A trapped piece might move for ever without counting, so let its every move count.
            counts = np.where(chain.live[:, None], counts.astype(np.int32), 1)
            counts[targets == chain.finish] += 1  # Winning is one more step.
            targets, counts, ends = _one_at_a_time(targets, counts)
            position = np.append(chain.position, chain.position[ends])
        counted, free = counts > 0, counts == 0
        counted[chain.finish] = free[chain.finish] = False  # So mass on the finish leaves.
        self._targets, self._counted = targets, counted
        may_iterate = count != "turns"  # The tails of a length need a finite bound on `rounding`.
        self._free = (
            _free_moves(targets, free, chain, position, may_iterate) if free.any() else None
        )
        # Mass at a stop on the way to a trap is taken as live for those few steps.
        self.live = np.append(chain.live, np.ones(len(targets) - len(chain), dtype=bool))

    def __len__(self) -> int:
        return len(self._targets)

    @property
    def cost(self) -> int:
        """About the multiplications in one sparse step."""
        return self._targets.size + (self._free.cost if self._free else 0)

    @property
    def rounding(self) -> float:
        """A bound on the relative error that one step adds to non-negative numbers."""
        return _rounding(self.chain) + (self._free.rounding if self._free else 0)

    @property
    def iteration_error(self) -> float:
        """The relative error of a step whose free moves are solved by iteration, and else 0."""
        return self._free.iteration_error if self._free else 0

    def total_over_step(self, rewards: Numbers) -> Numbers:
        """The expected total of a reward per roll over one step, from each state."""
        if self._free is None:
            return rewards
        return representable(self._free.solve(rewards), "the wait between two counts")

    @cached_property
    def mean_counts(self) -> Numbers:
        """From each state, the mean of each of the chain's `count_names` over one turn."""
        per_move = map(self.chain.mean_per_move, self.chain.count_names)
        counts = np.array([self.total_over_step(each) for each in per_move]).T
        counts[self.chain.finish] = 0
        return counts

    def expected(self, values: Floats) -> Floats:
        """From each state, the mean of these values a step later."""
        return self.total_over_step(self._counted_moves @ values)

    def advance(self, mass: Floats) -> Floats:
        """Where the mass is a step later."""
        return np.asarray(self._arriving_moves @ self._passing(mass))

    def advance_scaled(self, mass: Numbers) -> Numbers:
        """`advance` exactly, times the die's total weight, so that integers stay integers."""
        flow = self._passing(mass)[:, None] * np.array(self.chain.weights, dtype=object)
        after = np.zeros(len(self), dtype=object)
        np.add.at(after, self._targets[self._counted], flow[self._counted])
        return after

    def matrix(self, states: Ints) -> Numbers:
        """The rows and columns of ``M`` for these states, as a dense array."""
        return self.endings(states, self.total_over_step)

    def endings(self, states: Ints, total: Callable[[Numbers], Numbers]) -> Numbers:
        """From each of these states, the expected number of steps that end on each.

        `total` adds up a reward per roll over the time in question, such as one step or the game.
        """
        chances = self.chain.chances
        column_of = np.full(len(self), -1)
        column_of[states] = np.arange(len(states))
        columns = np.where(self._counted, column_of[self._targets], -1)
        matrix = np.empty((len(states), len(states)), dtype=chances.dtype)
        width = 1 + (_FRACTIONS_AT_ONCE if self.chain.rational else _FLOATS_AT_ONCE) // len(self)
        with progress_bar(len(states), "columns", None) as advance:
            for first in range(0, len(states), width):
                block = matrix[:, first : first + width]
                state, outcome = np.nonzero((first <= columns) & (columns < first + width))
                rewards = np.full((len(self), block.shape[1]), self.chain.number(0))
                np.add.at(rewards, (state, columns[state, outcome] - first), chances[outcome])
                block[:] = representable(total(rewards)[states], "an entry of this matrix")
                advance(block.shape[1])
        return matrix

    def _passing(self, mass: Numbers) -> Numbers:
        """All the mass that is on each state at some time in a step, before its counted move."""
        if self._free is None:
            return mass
        return representable(self._free.solve_transposed(mass), "the wait between two counts")

    @cached_property
    def _counted_moves(self) -> "csr_array":
        return sparse_rows(self._targets, self._counted * self.chain.chances)

    @cached_property
    def _arriving_moves(self) -> "csc_array":
        """``E`` transposed. It is kept, as on a small chain it takes longer to make than to use."""
        return self._counted_moves.T


class _FreeMoves(NamedTuple):
    """Products with ``(I - A)^-1`` and with its transpose, and the work and the error of each."""

    solve: Callable[[Numbers], Numbers]
    solve_transposed: Callable[[Numbers], Numbers]
    cost: int
    rounding: float
    iteration_error: float = 0


def _free_moves(
    targets: Ints, free: Mask, chain: Chain, position: Ints, may_iterate: bool
) -> _FreeMoves:
    """The quickest way to apply ``(I - A)^-1``."""
    if len(targets) > _PLAIN_STATES and not chain.rational:
        # Where every run of free moves is short, I + A + A^2 + ... ends, and needs no compile.
        moves, runs_on = matrix_of(targets, free * chain.chances), np.ones(len(targets), dtype=bool)
        for run in range(_SHORT_RUN):
            runs_on = moves @ runs_on > 0
            if not runs_on.any():
                solve, transposed = (partial(_series, each, run) for each in (moves, moves.T))
                return _FreeMoves(solve, transposed, run * moves.nnz, run * _rounding(chain))
    system = np.where(free, targets, EXIT), chain.chances
    if not may_iterate or len(targets) <= _MANY_STATES:
        return _by_elimination(eliminate(*system))
    if factors := factorise(*system, limits.CHEAP_ELIMINATION):
        return _by_elimination(factors)
    solver = Solver(*system, position)
    return _FreeMoves(
        lambda rewards: solver.solve(rewards).values,
        lambda mass: np.maximum(solver.solve_transposed(mass).values, 0),
        cost=_READS_PER_MOVE * targets.size,
        rounding=np.inf,
        iteration_error=_ITERATION_ERROR,
    )


def _by_elimination(factors: Factors) -> _FreeMoves:
    factors = replace(factors, used_often=len(factors.pivots) > _STATES_WORTH_COMPILING)
    _, error_bound = factors.provenance
    return _FreeMoves(
        lambda rewards: factors.solve(rewards).values,
        lambda mass: factors.solve_transposed(mass).values,
        cost=_COST_OF_A_FACTOR * len(factors.columns),
        rounding=error_bound,
    )


def _rounding(chain: Chain) -> float:
    """The relative error of one move: a rounding for each outcome, its chance, and the product."""
    return (len(chain.weights) + 2) * EPSILON


def _series(moves: "csr_array | csc_array", terms: int, vector: Floats) -> Floats:
    """``(I + A + ... + A^terms) @ vector``."""
    total = vector
    for _ in range(terms):
        total = vector + moves @ total
    return total


def _one_at_a_time(targets: Ints, counts: Ints) -> tuple[Ints, Ints, Ints]:
    """Send a move that counts ``c`` through ``c - 1`` stops, in a queue before its target.

    Returns the targets and counts with rows for the stops, and the state that each stop leads to.
    """
    states, outcomes = targets.shape
    several = counts > 1
    queue = np.zeros(states, dtype=np.int64)  # How many stops each state has before it.
    np.maximum.at(queue, targets[several], counts[several] - 1)
    stops = int(queue.sum())
    limits.MOVES.check((states + stops) * outcomes, "this count", "use shorter chains")

    # A queue's stops are numbered from its front. Each leads to the one before it, and the front
    # to the queue's state. A move joins the queue with c - 2 stops ahead of it.
    front = states + np.cumsum(queue) - queue
    onward = np.arange(states, states + stops) - 1
    onward[front[queue > 0] - states] = np.flatnonzero(queue)
    routed = np.where(several, front[targets] + counts - 2, targets)
    from_stops = np.repeat(onward[:, None], outcomes, axis=1)
    return (
        np.vstack([routed, from_stops]).astype(np.int32),
        np.vstack([counts, np.ones_like(from_stops)]),
        np.arange(states).repeat(queue),
    )
