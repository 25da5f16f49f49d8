"""Solve ``(I - Q) x = b`` exactly, by solving it again and again in floats.

Elimination in fractions is slow once the rows fill in, since every entry has thousands of digits.
Here each solve in floats adds some forty bits to the answer, and its residual is found exactly, in
whole numbers. With twice as many bits as the answer's denominator has, continued fractions recover
it. The answer is then put back into the equations, so a wrong one is never returned.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from .. import limits
from .._util.array_types import Ints, Numbers
from ..errors import AccuracyError
from .elimination import Factors, Solution

_BITS = 62  # Each solve in floats is given so many leading bits of the residual.
_LEAST_GAIN = 8  # If a solve gains fewer bits, the game is too long for floats.
_FIRST_TRY, _GROWTH = 256, 1.5  # The bits at which fractions are first sought, and then again.

_as_ints: Any = np.frompyfunc(int, 1, 1)
_as_fractions: Any = np.frompyfunc(Fraction, 2, 1)


class Refinement:
    """The same two solves as `Factors`, for chances that are fractions."""

    def __init__(self, targets: Ints, chances: Numbers, in_floats: Factors) -> None:
        self._targets, self._in_floats = targets, in_floats
        self._weights, self._total = _over_one_denominator(chances)

    def solve(self, rewards: Numbers) -> Solution:
        """The expected total of a per-visit reward, from each state."""
        return self._exactly(rewards, transposed=False)

    def solve_transposed(self, mass: Numbers) -> Solution:
        """The expected visits to each state, from a starting distribution."""
        return self._exactly(mass, transposed=True)

    def _times(self, x: Numbers, transposed: bool) -> Numbers:
        """``A x`` in whole numbers, where ``A`` is ``I - Q`` times the total weight."""
        if not transposed:
            return np.asarray(self._total * x - np.append(x, 0)[self._targets] @ self._weights)
        inflow = np.zeros(len(x) + 1, dtype=object)  # The last is for `EXIT`.
        np.add.at(inflow, self._targets, x[:, None] * self._weights)
        return np.asarray(self._total * x - inflow[:-1])

    def _exactly(self, b: Numbers, transposed: bool) -> Solution:
        solve = self._in_floats.solve_transposed if transposed else self._in_floats.solve
        wanted, scale = _over_one_denominator(b * self._total)
        # Throughout, A x + residual = wanted * 2^bits.
        x, residual, bits, enough = np.zeros_like(wanted), wanted, 0, _FIRST_TRY
        least_size = _BITS + self._total.bit_length()
        while True:
            # Scale up a residual that has shrunk, and give its leading bits to the floats.
            grown = max(least_size - _size(residual), 0)
            x, residual, bits = x << grown, residual << grown, bits + grown
            size = _size(residual)
            dropped = max(size - least_size, 0)
            step = solve(((residual >> dropped) / self._total).astype(float)).values
            if np.isfinite(step).all():
                step = _as_ints(step)
                x += step << dropped
                residual = residual - (self._times(step, transposed) << dropped)
            if size and _size(residual) > size - _LEAST_GAIN:
                raise AccuracyError("this game is too long to refine from floats")
            if bits >= enough:
                whole, denominator = _recovered(x, bits)
                if (self._times(whole, transposed) == wanted * denominator).all():
                    return Solution(_as_fractions(whole, denominator * scale), "fractions", 0.0)
                if bits > limits.RATIONAL_BITS:
                    raise AccuracyError(f"this game's fractions have over {bits // 2:,} bits")
                enough = int(bits * _GROWTH)


def _size(numbers: Numbers) -> int:
    """The bits in the largest of some whole numbers."""
    return int(abs(numbers).max()).bit_length()


def _over_one_denominator(fractions: Any) -> tuple[Numbers, int]:
    """Whole numerators, and their least common denominator."""
    common = math.lcm(*{each.denominator for each in fractions})
    numerators = [each.numerator * (common // each.denominator) for each in fractions]
    return np.array(numerators, dtype=object), common


def _recovered(x: Numbers, bits: int) -> tuple[Numbers, int]:
    """The likeliest fractions for ``x / 2^bits``, as numerators and one denominator."""
    # The denominator so far usually fits the next entry too. If not, it gains the missing factor.
    denominator, one = 1, 1 << bits
    largest = 1 << (bits // 2 - _BITS)  # The largest denominator that so many bits can settle.
    for each in x:
        rest = each * denominator % one
        is_whole = min(rest, one - rest) * largest <= one // 2
        if not is_whole and denominator <= largest // 2:
            nearest = Fraction(rest, one).limit_denominator(largest // denominator)
            denominator *= nearest.denominator
    return (x * denominator + one // 2) >> bits, denominator
