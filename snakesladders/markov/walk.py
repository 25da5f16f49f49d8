"""Following the probability mass step by step, and reading a few sums off it each time.

Only sums and products of non-negative numbers occur, so the far tail is as accurate, relatively,
as the peak. Nothing of size steps x states is ever stored.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from .. import limits
from .._util.array_types import Floats, Ints, Numbers
from .._util.products import matmul
from ..linalg.elimination import EPSILON
from .step import Step

_DENSE_STATES = 1_000  # The most states whose matrix is held in full.
_FEW_STATES = 200  # Up to this many, making that matrix is quicker than importing scipy.
_SQUARING_GAIN = 5  # Squaring the matrix of n states costs about n^3 / 5 sparse multiplications.
_SPARSE_STEPS = 64  # The most sparse steps in a block,
_SPARSE_WORK = 10_000_000  # and the most multiplications, so that few are made in vain.
_LEAPS = 32  # The leaps in a block of dense steps.
_LONGEST_LEAP = 1_024  # Steps. Longer leaps would save no more time.
_READINGS_PER_BLOCK = 1 << 21  # With many starts, leaps stay short enough to keep within this.
_SERIES_TERMS = 256  # The terms in a block of a geometric series.
_CACHED_STATES = 1 << 15  # Arrays of this length stay in the processor's cache.
_UNLISTED = 1e-13  # A chance that is too small to have a row in a listing, by default.
_HIDDEN_RESIDUAL = 4 * EPSILON  # The share of the mass by which rounding may hide a misfit.

STEADY = 2.0**-44
"""Rates of decay this close, relatively, differ by little more than rounding."""

WON, PENDING, STUCK = 0, 1, 2
"""A walk's first readings: the chances that a step wins, ends pending, and ends stuck."""
CHANCES = 3
"""How many readings are chances. Any others are counts."""

Negligible = Callable[[float, float], bool]
"""Whether a share of the games is too small to matter. It is given that share, and the mean number
of steps that those games wait before they are played to their end."""


class GeometricFit(NamedTuple):
    """How nearly one step of a walk shrank the chance of every state by the same `rate`.

    A walk is power iteration, so that rate tends to the leading eigenvalue, and the rest of the
    walk to a geometric series. With ``r = after - rate * before``, the true mass is that series
    plus a signed mass ``r rate^k`` that joins the game at each later step ``k``. In all, that comes
    to ``|r| / (1 - rate)``.
    """

    rate: float
    residual: float
    """``|r|``, summed over the states."""
    is_steady: bool
    """Whether every entry of ``r`` is no more than rounding."""

    @classmethod
    def of(cls, before: Floats, after: Floats) -> "GeometricFit":
        """The fit to a step, found a block of states at a time to spare memory."""
        total_before, total_after = before.sum(), after.sum()
        rate = total_after / total_before if total_after else 0.0
        if rate >= 1:
            return NO_FIT
        residual, is_steady = _HIDDEN_RESIDUAL * total_before, True
        for first in range(0, len(after), _CACHED_STATES):
            block = slice(first, first + _CACHED_STATES)
            errors = abs(after[block] - rate * before[block])
            residual += errors.sum()
            is_steady = is_steady and bool((errors <= STEADY * after[block]).all())
        return cls(rate, residual, is_steady)

    def is_close_enough(self, negligible: Negligible | None) -> bool:
        """Whether the series has a negligible error."""
        delay = 1 / (1 - self.rate)
        return negligible is not None and self.rate > 0 and negligible(self.residual * delay, delay)

    def series(self, last: Floats) -> Iterator[Floats]:
        """Blocks of the terms that follow the `last`, for ever, along a new first axis."""
        powers = self.rate ** np.arange(1, _SERIES_TERMS + 1)[:, None, None]
        while True:
            yield powers * last
            last = powers[-1] * last


NO_FIT = GeometricFit(rate=0, residual=np.inf, is_steady=False)
"""The fit to a step that shrank nothing, or that was not examined. It is never close enough."""


def walk(
    step: Step, starts: Ints, counting: bool = False, negligible: Negligible | None = None
) -> Iterator[Numbers]:
    """Blocks of what each step does, for ever, indexed by step, start and reading.

    The readings begin with the `CHANCES`. A piece is *pending* while it can still finish, and else
    *stuck*. If `counting`, it is pending until it is in a closed class, and the other readings are
    the means of `Step.mean_counts`. With `negligible`, the walk may end as a `GeometricFit`.
    """
    won = np.arange(len(step)) == step.chain.finish
    pending = step.chain.transient if counting else step.live & ~won
    readings = step.chain.numbers(np.column_stack([won, pending, ~won & ~pending]))
    if counting:
        readings = np.hstack([readings, step.mean_counts])
    if step.chain.rational:
        blocks = _in_fractions(step, starts, readings)
    else:
        blocks = _in_floats(step, starts, readings, negligible)

    # A step's chances are read from the mass after it, and its counts from the mass before it.
    rows = np.empty((0, len(starts), readings.shape[1]), dtype=readings.dtype)
    for block in blocks:
        rows = np.concatenate([rows[-1:], block])
        if len(rows) > 1:
            yield np.concatenate([rows[1:, :, :CHANCES], rows[:-1, :, CHANCES:]], axis=-1)


def cost_per_step(step: Step, starts: int) -> int:
    """About the work of each step of a long walk, in sparse multiplications."""
    if _fits_dense(step):
        return starts * len(step)
    vectors = starts if step.chain.rational else min(starts, CHANCES)
    return vectors * (step.cost + limits.CALL_COST)


def _in_floats(
    step: Step, starts: Ints, readings: Floats, negligible: Negligible | None
) -> Iterator[Floats]:
    """Blocks of ``mass @ readings`` after 0, 1, 2... steps: first sparse, and then dense."""
    # With many starts it is cheaper to keep the mass in place, and bring the readings back to it.
    backward = len(starts) > readings.shape[1]
    vectors = list(readings.T if backward else _unit_mass(step, starts, float))
    for length in _sparse_blocks(step, len(vectors)):
        rows = []
        for _ in range(length):
            before = vectors
            if backward:
                rows.append(np.array([values[starts] for values in before]).T)
                vectors = [step.expected(values) for values in before]
            else:
                rows.append(np.array([matmul(mass, readings) for mass in before]))
                vectors = [step.advance(mass) for mass in before]
        yield np.array(rows)
        if len(starts) == 1 and (negligible or step.iteration_error):
            fit = GeometricFit.of(before[0], vectors[0])
            # Iteration may misplace this much in every step, so more of it would be no better.
            is_as_good = fit.residual < min(step.iteration_error * before[0].sum(), _UNLISTED)
            if is_as_good or fit.is_close_enough(negligible):
                yield from fit.series(rows[-1])
                return
    matrix = step.matrix(np.arange(len(step)))
    if backward:
        yield from _leap(matrix, _unit_mass(step, starts, float), np.array(vectors).T)
    else:
        yield from _leap(matrix, np.array(vectors), readings)


def _sparse_blocks(step: Step, vectors: int) -> Iterator[int]:
    """The length of each block of sparse steps, until they have cost as much as going dense."""
    if len(step) <= _FEW_STATES:
        return
    cost = vectors * (step.cost + limits.CALL_COST)
    longest = min(_SPARSE_STEPS, 1 + _SPARSE_WORK // cost)
    work_left = len(step) ** 3 / _SQUARING_GAIN if _fits_dense(step) else np.inf
    length = 1
    while work_left > 0:
        yield length
        work_left -= length * cost
        length = min(2 * length, longest)


def _fits_dense(step: Step) -> bool:
    return len(step) <= _DENSE_STATES and not step.chain.rational


def _leap(power: Floats, mass: Floats, readings: Floats) -> Iterator[Floats]:
    """Take ``k`` steps at once with ``M^k``, and read the steps between with ``M^j @ readings``.

    `power` is ``M^stride``, and `ahead` holds ``M^j @ readings`` side by side for each ``j`` below
    the stride. The stride doubles from block to block, so that a short walk pays for few squarings.
    """
    starts, width = len(mass), readings.shape[1]
    longest = min(_LONGEST_LEAP, _READINGS_PER_BLOCK // (_LEAPS * starts * width))
    stride, ahead = 1, readings
    while True:
        wanted = min(max(_LEAPS, 2 * stride), longest)
        while 2 * stride <= wanted:
            ahead = np.hstack([ahead, matmul(power, ahead)])
            stride, power = 2 * stride, matmul(power, power)
        masses = []
        for _ in range(_LEAPS):
            masses.append(mass)
            mass = matmul(mass, power)
        block = matmul(np.concatenate(masses), ahead).reshape(_LEAPS, starts, stride, width)
        yield block.swapaxes(1, 2).reshape(-1, starts, width)


def _in_fractions(step: Step, starts: Ints, readings: Numbers) -> Iterator[Numbers]:
    """The walk in whole numbers over one common denominator, which is quicker than fractions."""
    mass, scale, total = _unit_mass(step, starts, object), Fraction(1), sum(step.chain.weights)
    while True:
        yield (mass @ readings * scale)[None]
        mass, scale = np.array([step.advance_scaled(row) for row in mass]), scale / total


def _unit_mass(step: Step, starts: Ints, kind: type) -> Numbers:
    """A row for each start, with all the mass on that state."""
    mass: Numbers = np.zeros((len(starts), len(step)), dtype=kind)
    mass[np.arange(len(starts)), starts] = 1
    return mass
