"""Mean turns with enough digits to be subtracted, and their differences, with error bounds.

Neighbouring squares of a long game have means that share many leading digits, and a float of each
leaves few for their difference. So a mean is kept as an unevaluated sum of floats, with a bound on
its absolute error. The later terms come from a solve in decimals where the chain is small, and
otherwise from one step of iterative refinement.
"""

import decimal
import math
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from ... import limits
from ..._util.array_types import Floats, Mask
from ...errors import LimitError
from ...linalg.elimination import EPSILON, UNIT_ROUNDOFF
from ..chain import Chain

ACCURACY = 1e-6
"""The largest error bound with which an effect is returned."""

_AIM = 1e-10  # Turns. This leaves room for an update or a gradient to magnify the error.
_FLOAT_DIGITS = 16
_SPARE_DIGITS = 30  # A float's own, and those that the roundings of a solve may cost.
_MOST_DIGITS = 320  # With more, the relative error bound would underflow.


class PreciseMeans(NamedTuple):
    """Each mean is the sum of its `terms`, to within its `error`."""

    terms: tuple[Floats, ...]
    error: Floats

    @classmethod
    def of(cls, chain: Chain, aim: float = _AIM) -> "PreciseMeans":
        """The mean turns from each state, until the finish or a closed class.

        More digits are sought only if some error is above so many turns.
        """
        found = chain.mean("turns")
        plain = cls((found.values,), found.error_bound * found.values)
        if not (plain.error > aim).any():
            return plain
        with np.errstate(all="ignore"):
            if len(chain) <= limits.RATIONAL_STATES.most:
                with suppress(LimitError):  # Its elimination may still fill in.
                    return _in_decimals(chain, found.values)
            return _refined(chain, plain)

    @classmethod
    def single(cls, mean: float, error: float = 0) -> "PreciseMeans":
        """One mean, as a float."""
        return cls((np.array(mean),), np.array(error))

    @property
    def values(self) -> Floats:
        """The means as floats."""
        return np.asarray(sum(self.terms))

    def at(self, states: Any) -> "PreciseMeans":
        """The means of these states."""
        return PreciseMeans(tuple(term[states] for term in self.terms), self.error[states])

    def minus(self, other: "PreciseMeans") -> tuple[Floats, Floats]:
        """The differences, and a bound on the absolute error of each."""
        parts = [own - theirs for own, theirs in zip_longest(self.terms, other.terms, fillvalue=0)]
        rounding = len(parts) * EPSILON * sum(np.abs(part) for part in parts)
        return np.asarray(sum(parts)), self.error + other.error + rounding


class Effects(NamedTuple):
    """The answers to some what-ifs: arrays with an entry for each change to a game."""

    means: Floats
    """Infinite if the game may never end, and NaN if beyond a float's range."""
    mean_bounds: Floats
    """Bounds on the relative errors of the means."""
    effects: Floats
    """The new mean less the old."""
    bounds: Floats
    """Bounds on the effects' errors: relative, but in turns for an effect below one turn."""

    @classmethod
    def unknown(cls, shape: int | tuple[int, ...]) -> "Effects":
        """Arrays of NaN, to be filled in by `put`."""
        return cls._make(np.full(shape, np.nan) for _ in cls._fields)

    @classmethod
    def endless(cls, changes: int, old_mean: float) -> "Effects":
        """For so many changes that each make the mean infinite, which is known with no error."""
        means = np.full(changes, np.inf)
        return cls(means, np.zeros(changes), means - old_mean, np.zeros(changes))

    @classmethod
    def of(
        cls, means: Floats, mean_errors: Floats, effects: Floats, errors: Floats, old_mean: float
    ) -> "Effects":
        """From absolute errors. Where either mean is infinite, the means alone give the effect."""
        endless = np.isinf(means) | np.isinf(old_mean)
        in_means = np.where(np.isinf(means), 0, mean_errors / abs(means) + EPSILON)
        in_effects = np.where(endless, 0, errors / np.maximum(abs(effects), 1))
        effects = np.where(endless, means - old_mean, effects)
        return cls(means, in_means, effects, np.maximum(in_means, in_effects))

    @property
    def settled(self) -> Mask:
        """The answers that are within `ACCURACY`."""
        return self.bounds <= ACCURACY

    def at(self, where: Any) -> "Effects":
        """Some of the entries."""
        return Effects._make(each[where] for each in self)

    def put(self, where: Any, others: "Effects") -> None:
        """Overwrite some entries."""
        for own, theirs in zip(self, others, strict=True):
            own[where] = theirs


def _in_decimals(chain: Chain, rough: Floats) -> PreciseMeans:
    """Solve with so many digits that the error stays small if it is made on every turn."""
    longest = rough.max(where=np.isfinite(rough), initial=1)
    digits = min(_SPARE_DIGITS + 2 * math.ceil(math.log10(longest)), _MOST_DIGITS)
    with decimal.localcontext(decimal.Context(prec=digits, traps=[])):
        found = replace(chain, number=decimal.Decimal).mean("turns")
        left, terms = found.values, []
        for _ in range(math.ceil(digits / _FLOAT_DIGITS)):
            terms.append(left.astype(float))
            left = left - np.array([*map(decimal.Decimal, terms[-1])])
    error = found.error_bound * terms[0] + abs(left.astype(float))
    return PreciseMeans(tuple(terms), error)


def _refined(chain: Chain, plain: PreciseMeans) -> PreciseMeans:
    """Add ``N r`` for the residual ``r``, wherever that leaves a smaller error.

    The residual is found from differences between states, so its rounding is on their scale.
    """
    means, turns = np.nan_to_num(plain.values), chain.counts["turns"]

    def change(rows: slice) -> Floats:
        return np.asarray(means.take(chain.targets[rows]) - means[rows, None])

    residual = chain.per_roll(lambda rows: turns[rows] + change(rows))
    rounding = chain.per_roll(lambda rows: turns[rows] + abs(change(rows)))
    # A rounding for each outcome, and one each for the difference, the turn and the chance.
    rounding *= (len(chain.chances) + 3) * UNIT_ROUNDOFF
    # The solver's bounds are for rewards of one sign.
    up, down = (chain.total(np.maximum(part, 0) + rounding) for part in (residual, -residual))
    noise = chain.total(rounding)
    error = sum(part.error_bound * part.values for part in (up, down, noise)) + noise.values
    better = error < plain.error
    correction = np.where(better, up.values - down.values, 0)
    return PreciseMeans((*plain.terms, correction), np.where(better, error, plain.error))
