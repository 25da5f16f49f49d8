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
from .step import Step

_DENSE_STATES = 1_000
_BLOCK = 1 << 21  # The most numbers in one block of readings.
STEADY = 2.0**-44  # Rates of decay this close, relatively, differ by little more than rounding.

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

    rate: float = 0
    residual: float = np.inf
    """``|r|``, summed over the states."""
    is_steady: bool = False
    """Whether every entry of ``r`` is no more than rounding."""

    @classmethod
    def of(cls, before: Floats, after: Floats) -> "GeometricFit":
        """The fit to a step, found a block of states at a time to spare memory."""
        total_before, total_after = before.sum(), after.sum()
        if (rate := total_after and total_after / total_before) >= 1:
            return cls()
        residual, is_steady = 2.0**-50 * total_before, True  # Rounding may hide so much.
        for first in range(0, len(after), 1 << 15):
            block = slice(first, first + (1 << 15))
            errors = abs(after[block] - rate * before[block])
            residual += errors.sum()
            is_steady = is_steady and bool((errors <= STEADY * after[block]).all())
        return cls(rate, residual, is_steady)

    def is_close_enough(self, negligible: Negligible | None) -> bool:
        """Whether the error of the series is negligible."""
        delay = 1 / (1 - self.rate)
        return bool(negligible and self.rate and negligible(self.residual * delay, delay))

    def series(self, last: Floats) -> Iterator[Floats]:
        """Blocks of the terms that follow the `last`, for ever, along a new first axis."""
        powers = self.rate ** np.arange(1, 257)[:, None, None]
        while True:
            yield powers * last
            last = powers[-1] * last


def walk(
    step: Step,
    starts: Ints,
    readings: Numbers,
    negligible: Negligible | None = None,
) -> Iterator[Numbers]:
    """Blocks of ``mass @ readings`` before each step, for ever, indexed by step, start and reading.

    With `negligible`, the blocks may go on as a geometric series: see `GeometricFit`.
    """
    if step.chain.rational:
        yield from _in_fractions(step, _unit_mass(step, starts, object), readings)
        return
    # With many starts it is cheaper to keep the mass in place, and bring the readings back to it.
    backward = len(starts) > readings.shape[1]
    masses = [] if backward else list(_unit_mass(step, starts, float))
    brought_back = list(readings.T)
    cost = min(len(starts), readings.shape[1]) * (step.cost + limits.CALL_COST)

    # Take sparse steps until they have cost as much as it would to set up the dense matrix.
    spent, length = 0, 1
    while not _fits_dense(step) or spent < len(step) ** 3 - 200**3:
        block = np.empty((length, readings.shape[1], len(starts))).swapaxes(1, 2)
        for row in block:
            if backward:
                for reading, values in zip(row.T, brought_back, strict=True):
                    values.take(starts, out=reading, mode="clip")  # This mode is unbuffered.
                brought_back = [step.expected(values) for values in brought_back]
            else:
                row[:] = [mass @ readings for mass in masses]
                before, masses = masses, [step.advance(mass) for mass in masses]
        yield block
        if negligible and len(starts) == 1:
            fit = GeometricFit.of(before[0], masses[0])
            if fit.is_close_enough(negligible):
                yield from fit.series(block[-1])
        spent += 5 * length * cost
        length = min(2 * length, 6 + 10**7 // cost, 64)
    readings = np.array(brought_back).T
    mass: Floats = _unit_mass(step, starts, float) if backward else np.array(masses)
    yield from _leap(step.matrix(np.arange(len(step))), mass, readings)


def cost_per_step(step: Step, starts: int) -> int:
    """About the work of each step of a long walk, in sparse multiplications."""
    if _fits_dense(step):
        return starts * len(step)
    return (starts if step.chain.rational else min(starts, 3)) * (step.cost + limits.CALL_COST)


def _unit_mass(step: Step, starts: Ints, kind: type) -> Numbers:
    mass: Numbers = np.zeros((len(starts), len(step)), dtype=kind)
    mass[np.arange(len(starts)), starts] = 1
    return mass


def _fits_dense(step: Step) -> bool:
    return len(step) <= _DENSE_STATES and not step.chain.rational


def _leap(power: Floats, mass: Floats, readings: Floats) -> Iterator[Floats]:
    """Take ``k`` steps at once with ``M^k``, and read the steps between with ``M^j @ readings``.

    `power` is ``M^stride``, and `ahead` holds ``M^j @ readings`` side by side for each ``j`` below
    the stride. The stride grows from block to block, so that a short walk pays for few squarings.
    """
    starts, width = len(mass), readings.shape[1]
    stride, ahead, leaps = 1, readings, 32
    while True:
        wanted = max(32, 2 * stride)
        while stride < wanted and stride < 1024 and 2 * stride * leaps * starts * width <= _BLOCK:
            stride, ahead, power = 2 * stride, np.hstack([ahead, power @ ahead]), power @ power
        trail = np.empty((leaps, *mass.shape))
        for landing in trail:
            landing[:] = mass
            mass = mass @ power
        block = (trail.reshape(leaps * starts, -1) @ ahead).reshape(leaps, starts, stride, width)
        yield block.swapaxes(1, 2).reshape(-1, starts, width)


def _in_fractions(step: Step, mass: Numbers, readings: Numbers) -> Iterator[Numbers]:
    """The walk in whole numbers over one common denominator, which is quicker than fractions."""
    scale, total = Fraction(1), sum(step.chain.weights)
    while True:
        yield (mass @ readings * scale)[None]
        mass, scale = np.array([step.advance_scaled(row) for row in mass]), scale / total
