"""Bounds on the chance of having finished by a turn that is too far off to list.

There are two methods. The first is for a tail that has become geometric. Let ``w`` hold each
state's chance of finishing after turn ``T``, and ``p`` its chance of finishing on turn ``T + 1``.
The ratio ``p / w`` is the state's *hazard*. Since ``M w = w - p`` for the turn matrix ``M``, if
every hazard lies between ``a`` and ``b`` then

    (1 - b)^k w <= M^k w <= (1 - a)^k w,

which is the Collatz-Wielandt bound. The hazards converge as ``T`` grows and the starting state
ceases to matter. They keep their digits even where ``1 - a`` would round to 1.

The hazards do not converge if the chain is periodic, or if two equally hard stretches follow each
other. The second method, for small boards only, squares ``M`` again and again in long integers.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from .. import limits
from .._util import graph
from .._util.array_types import Floats, Mask, Numbers
from .._util.threads import stop_if_halted
from ..errors import LimitError
from ..linalg.elimination import EPSILON
from .chain import NEAR_UNDERFLOW
from .step import Step

_COST_OF_A_STEP = 6 * limits.CALL_COST  # The Python in one step towards a geometric tail.
_FEWEST_STEPS = 100  # Hazards seldom converge sooner, so with less work they are not tried.
_FIRST_CHECK = 16  # Steps. After each comparison of the hazards, they grow by half.
_LEAST_LATER = 1e-200  # With a smaller w from every state, p is too near underflow to go on.
_QUICK = 1e-20  # A state whose w is below this share of the largest is past the hard stretches.
# Such states are left out if their w is below this share of every other state's p. It is about the
# square of a rounding, so that they change no digit even when added up over all the states.
_LEFT_OUT = 1e-33
_LAST_DOUBLINGS = 8  # After 2^8 times the longest mean, under 1e-40 is still in play.
_SMALL_INTEGER_BITS = 200  # Each further so many bits make a product cost as much again.
_LARGEST_GAP = 1e-7  # Hazards that differ by more, relatively, cannot place a quantile.
_SPARE_BITS = 160  # The precision that is left after each squaring has lost one bit.

Bounds = tuple[Floats, Floats]
"""The chances of having finished, and of not. Each has a row of lower bounds and a row of upper
bounds, with a column for each start."""


@dataclass(frozen=True, eq=False)
class GeometricTail:
    """A tail whose hazards have converged. Each array has a row of lower and of upper bounds."""

    first: int
    """``T``: the bounds hold from so many steps on."""
    hazard: Floats
    finished: Floats
    """The chance of finishing within the `first` steps."""
    later: Floats
    """The chance of finishing after them."""
    never: Floats
    """The chance of not finishing at all."""

    @property
    def least_hazard(self) -> float:
        """The lower bound on every state's hazard."""
        return float(self.hazard.min())

    @property
    def greatest_hazard(self) -> float:
        """The upper bound."""
        return float(self.hazard.max())

    def after(self, steps: int) -> Bounds:
        """The bounds after so many steps."""
        decay = np.log1p(-self.hazard) * float(steps - self.first)
        finished = self.finished - self.later * np.expm1(decay)
        # The greatest hazard leaves the least unfinished.
        return finished, self.never + self.later * np.exp(decay[::-1])


def geometric_tail(
    step: Step, starts: list[int], work: int, shortest: float
) -> GeometricTail | None:
    """Raise ``T`` until the hazards converge. None if `work` is not enough.

    Every hazard is 0 before the `shortest` game, so if `work` would end sooner it is not begun.
    """
    chain, most = step.chain, work // (2 * step.cost + _COST_OF_A_STEP)
    if most < max(shortest, _FEWEST_STEPS):
        return None
    finishing = chain.finish_probability
    in_play = graph.reachable(chain.targets, starts) & chain.live & ~chain.mask(chain.finish)
    next_step = np.where(in_play, step.expected(chain.numbers(chain.mask(chain.finish))), 0)  # p
    later, finished = np.where(in_play, finishing.values, 0), np.zeros(len(starts))  # w
    next_check = _FIRST_CHECK
    for steps in range(1, most + 1):
        stop_if_halted()
        finished += next_step[starts]
        next_step, later = step.expected(next_step), step.expected(later)
        if steps < min(next_check, most):
            continue
        next_check += next_check // 2
        if not later[in_play].max(initial=0) > _LEAST_LATER:  # It may be NaN.
            break
        error = (steps + 1) * step.rounding + finishing.error_bound
        if (hazards := _hazard_range(step, next_step, later, in_play)) is None:
            continue
        low, high = hazards
        allowed_gap = _LARGEST_GAP if steps == most else error  # The last try settles for less.
        if high < 1 and high / low - 1 <= allowed_gap:
            widen = np.array([[1 - error], [1 + error]])  # Makes a lower and an upper bound.
            least_finishing, most_finishing = finishing.values[starts] * widen
            never = np.clip([1 - most_finishing, 1 - least_finishing], 0, 1)
            never[:, chain.sure[starts]] = 0
            # A hazard is a ratio, so it has the errors of both its terms.
            hazard = np.minimum([[low], [high]] * widen**2, np.nextafter(1, 0))
            return GeometricTail(steps, hazard, finished * widen, later[starts] * widen, never)
    return None


def _hazard_range(
    step: Step, next_step: Floats, later: Floats, in_play: Mask
) -> tuple[float, float] | None:
    """The least and the greatest hazard, or None if they cannot yet be trusted.

    From the states past the last hard stretch, games end at a quicker rate, so their hazards never
    meet the others. They are left out once their ``w`` is far below the rounding of every other
    state's ``p``.
    """
    slow = in_play & step.chain.reaching(in_play & (later > _QUICK * later[in_play].max()))
    left_out = later[in_play & ~slow].max(initial=0)
    if not next_step[slow].min() > max(left_out / _LEFT_OUT, NEAR_UNDERFLOW):  # It may be NaN.
        return None
    hazards = next_step[slow] / later[slow]
    return hazards.min(), hazards.max()


# The states of a `SquaredTail`: the finish, one that stands for every trap, and then the live ones.
_FINISH, _TRAP, _FIRST_LIVE = range(3)


class SquaredTail:
    """A tail from the powers ``M^(2^k)``, in fixed-point arithmetic on Python's integers.

    Every product is rounded down, so each chance is a lower bound. The amount by which they sum to
    less than 1 bounds their error.
    """

    first = 0  # Its bounds hold from the beginning.

    def __init__(self, matrix: Numbers, starts: Sequence[int], doublings: int) -> None:
        self._bits, self._last = doublings + _SPARE_BITS, 2**doublings
        self._powers = [np.frompyfunc(math.floor, 1, 1)(matrix * 2**self._bits)]
        at_first = np.identity(len(matrix), dtype=object)[list(starts)] << self._bits
        self._masses: dict[int, Numbers] = {0: at_first}

    def after(self, steps: int) -> Bounds:
        """The bounds after so many steps."""
        mass, one = self._mass_after(min(steps, self._last)), 1 << self._bits
        finished, stuck = mass[:, _FINISH], mass[:, _TRAP]
        unfinished = stuck + mass[:, _FIRST_LIVE:].sum(axis=1)
        least = unfinished if steps <= self._last else stuck
        bounds = np.array([[finished, one - least], [least, one - finished]]) / one
        widened = bounds.astype(float) * [[1 - EPSILON], [1 + EPSILON]]
        return widened[0], widened[1]

    def _mass_after(self, steps: int) -> Numbers:
        """The mass after so many steps, from the mass for `steps` without its lowest set bit.

        A bisection has already asked for that one, so each call costs one product.
        """
        if steps not in self._masses:
            lowest_bit = next(bit for bit in range(steps.bit_length()) if (steps >> bit) & 1)
            while len(self._powers) <= lowest_bit:
                self._powers.append((self._powers[-1] @ self._powers[-1]) >> self._bits)
            earlier = self._mass_after(steps - 2**lowest_bit)
            self._masses[steps] = (earlier @ self._powers[lowest_bit]) >> self._bits
        return self._masses[steps]


def squared_tail(step: Step, starts: list[int], work: int) -> SquaredTail | None:
    """The `SquaredTail` of these starts, or None if its powers would take more than `work`."""
    chain = step.chain
    if len(chain) > limits.RATIONAL_STATES.most:
        return None
    reached = graph.reachable(chain.targets, starts)
    longest = chain.mean("turns").values[reached].max()
    resting = chain.mask(starts)
    resting[chain.targets[reached][chain.counts["turns"][reached]]] = True
    states = np.flatnonzero(resting & chain.live & ~chain.mask(chain.finish))
    if not 0 < longest < math.inf:
        return None
    doublings = math.ceil(math.log2(longest)) + _LAST_DOUBLINGS
    if len(states) ** 3 * doublings * (1 + doublings / _SMALL_INTEGER_BITS) > work:
        return None
    try:
        turn = Step(replace(chain, number=Fraction)).matrix(np.append(chain.finish, states))
    except LimitError:
        return None
    matrix, live = np.identity(_FIRST_LIVE + len(states), dtype=object), slice(_FIRST_LIVE, None)
    matrix[live, _FINISH], matrix[live, live] = turn[1:, 0], turn[1:, 1:]
    matrix[live, _TRAP] = 1 - turn[1:].sum(axis=1)  # All the rest falls into a trap.
    place = np.full(len(chain), _TRAP)
    place[states] = _FIRST_LIVE + np.arange(len(states))
    return SquaredTail(matrix, place[starts].tolist(), doublings)
