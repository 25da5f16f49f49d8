"""Following the probability mass step by step, and reading a few sums off it each time.

Only sums and products of non-negative numbers occur, so the far tail is as accurate, relatively,
as the peak. Nothing of size steps x states is ever stored.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from .._util.array_types import Floats, Numbers
from .step import Step

_DENSE_STATES = 1_000
_BLOCK = 1 << 21  # The most numbers in one block of readings.
_CALL = 5_000  # The cost of one sparse product's Python, in multiplications.


def walk(step: Step, starts: Sequence[int], gauges: Numbers) -> Iterator[Numbers]:
    """Blocks of ``mass @ gauges`` before each step, for ever, indexed by step, start and gauge."""
    mass = np.zeros((len(starts), len(step)), dtype=gauges.dtype)
    mass[np.arange(len(starts)), starts] = 1
    if step.chain.rational:
        yield from _walk_in_fractions(step, mass, gauges)

    # Sparse steps are cheaper to begin. Go dense once they have cost what its set-up will.
    spent, length = 0, 1
    while not _fits_dense(step) or spent < len(step) ** 3 - 200**3:
        block = np.empty((length, len(starts), gauges.shape[1]))
        for readings in block:
            readings[:] = mass @ gauges
            mass = np.array([step.advance(row) for row in mass])
        yield block
        spent += 5 * length * len(starts) * (step.cost + _CALL)
        length = min(2 * length, 1 + 10**7 // (len(starts) * (step.cost + _CALL)), 64)
    yield from _leap(step.dense(), mass, gauges)


def cost_per_step(step: Step, starts: int) -> int:
    """About the work of each step of a long walk, in sparse multiplications."""
    return starts * (len(step) if _fits_dense(step) else step.cost + _CALL)


def _fits_dense(step: Step) -> bool:
    return len(step) <= _DENSE_STATES and not step.chain.rational


def _leap(power: Floats, mass: Floats, gauges: Floats) -> Iterator[Floats]:
    """Leap ``k`` steps at once with ``M^k``, and read the steps between with ``M^j @ gauges``."""
    starts, width = len(mass), gauges.shape[1]
    stride, ahead, leaps = 1, gauges, 32
    while True:
        wanted = max(32, 2 * stride)
        while stride < wanted and stride < 1024 and 2 * stride * leaps * starts * width <= _BLOCK:
            stride, ahead, power = 2 * stride, np.hstack([ahead, power @ ahead]), power @ power
        trail = np.empty((leaps, *mass.shape))
        for landing in trail:
            landing[:] = mass
            mass = mass @ power
        readings = (trail.reshape(leaps * starts, -1) @ ahead).reshape(leaps, starts, stride, width)
        yield readings.swapaxes(1, 2).reshape(-1, starts, width)


def _walk_in_fractions(step: Step, mass: Numbers, gauges: Numbers) -> Iterator[Numbers]:
    scale, total = Fraction(1), sum(step.chain.weights)
    while True:
        yield (mass @ gauges * scale)[None]
        mass, scale = np.array([step.advance_scaled(row) for row in mass]), scale / total
