"""The mean, variance and skewness of a game's length, each from a linear solve.

Let a roll earn ``r`` turns and lead to a state of mean ``m'``. The variance is the expected total,
over the game, of the one-roll variance of ``r + m'``. That is a sum of squares, so it keeps its
digits when it is tiny beside the mean squared, where ``E[T^2] - m^2`` has none. On a very long
game the roles reverse: neighbouring means differ by less than their rounding, and the raw moments
are the accurate route. Each state takes the better of the two.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

import numpy as np

from .._util.array_types import Floats, Mask, Numbers
from ..linalg.elimination import Solution
from .chain import Chain

_LONG = 1e8  # A mean below which the central formulas lose at most four digits.
_VERY_LONG = 1e16  # One turn is lost in rounding such a mean, and the central formulas fail.
_WIDE = 1e-4  # From this variance over the squared mean, the raw formulas lose no more.
_LONGEST_CERTAIN = 1e8  # A longer mean may be too rounded to be trusted as a whole number.
_TINY_VARIANCE = 1e-9  # A variance below this may be only the rounding of the means.


@dataclass(frozen=True, eq=False)
class Moments:
    """The moments of a count from each state, until the finish or a closed class."""

    chain: Chain
    count: str = "turns"

    @property
    def mean(self) -> Solution:
        """The mean."""
        return self.chain.mean(self.count)

    @cached_property
    def variance(self) -> Solution:
        """The variance; not finite where it is beyond a float's range."""
        with np.errstate(all="ignore"):
            found = self._central(
                lambda rows: self._innovation(rows) ** 2, lambda: self._square - self.mean.values**2
            )
            values = np.maximum(found.values, self.chain.number(0))
            if not self.chain.rational and ((values > 0) & (values < _TINY_VARIANCE)).any():
                values[self._certain()] = 0
            return found._replace(values=values)

    @cached_property
    def third(self) -> Numbers:
        """The third central moment."""
        mean, variance, targets = self.mean.values, self.variance.values, self.chain.targets

        def central(rows: slice) -> Numbers:
            innovation = self._innovation(rows)
            return np.asarray(
                innovation * (innovation**2 + 3 * self._centred(variance[targets[rows]], rows))
            )

        def raw(rows: slice) -> Numbers:
            earned, onward = self._earned(rows), targets[rows]
            later = earned * mean[onward] + self._square[onward]
            return np.asarray(earned**3 + 3 * earned * later)

        with np.errstate(all="ignore"):
            return self._central(
                central, lambda: self._total(raw).values - mean * (3 * variance + mean**2)
            ).values

    def rare_count(self, state: int, log_rarity: float) -> float:
        """The count that seems to be exceeded from this state with chance ``exp(-log_rarity)``.

        The estimate is that of a shifted exponential distribution with the same mean and variance.
        """
        mean, variance = self.mean.values[state], self.variance.values[state]
        if not np.isfinite(mean):
            return math.inf
        spread = math.sqrt(variance) if np.isfinite(variance) else float(mean)
        return float(mean) + spread * (log_rarity - 1)

    def most_within(self, count: int) -> Floats:
        """From each state, Cantelli's upper bound on the chance of at most this count."""
        with np.errstate(all="ignore"):
            gap, variance = np.maximum(self.mean.values - count, 0), self.variance.values
            return np.asarray(np.nan_to_num(variance / (variance + gap**2), nan=1))

    def _certain(self) -> Mask:
        """The states from which every game has the same count, decided in whole numbers."""
        chain, whole_mean = self.chain, np.rint(self.mean.values)
        varies = whole_mean[chain.targets] + chain.counts[self.count] != whole_mean[:, None]
        varies &= chain.chances_from(slice(None)) > 0
        uncertain = varies.any(axis=1) | (whole_mean > _LONGEST_CERTAIN)
        return ~chain.reaching(chain.transient & uncertain)

    def _central(self, local: Callable[[slice], Numbers], raw: Callable[[], Numbers]) -> Solution:
        """A central moment: from `raw` on the states that need it, else the total of `local`.

        That total stops at the first such state, and takes its value from `raw`. So the rounding in
        its own `local` terms cannot spoil a game that only rarely goes there.
        """
        chain, known = self.chain, self._needs_raw
        if not known.any():
            return self._total(local)
        given = np.where(known, raw(), 0)
        rewards = chain.per_roll(lambda rows: local(rows) + given[chain.targets[rows]])
        found = self._stopped_on_raw.total(rewards)
        return found._replace(values=np.where(known, given, found.values))

    @cached_property
    def _stopped_on_raw(self) -> Chain:
        return self.chain.stopped_on(self._needs_raw)

    @cached_property
    def _needs_raw(self) -> Mask:
        """The states whose mean is so long that their central moments come from the raw ones."""
        mean = self.mean.values
        if self.chain.rational or not (mean > _LONG).any():
            return np.zeros(len(mean), dtype=bool)
        wide = self._square > (1 + _WIDE) * mean**2
        return np.asarray((mean > _LONG) & (wide | (mean > _VERY_LONG)))

    @cached_property
    def _square(self) -> Floats:
        """The mean of the count's square."""

        def raw(rows: slice) -> Numbers:
            earned = self._earned(rows)
            return np.asarray(earned * (earned + 2 * self.mean.values[self.chain.targets[rows]]))

        return self._total(raw).values

    def _total(self, values: Callable[[slice], Numbers]) -> Solution:
        return self.chain.total(self.chain.per_roll(values))

    def _earned(self, rows: slice) -> Numbers:
        return self.chain.counts[self.count][rows].astype(self.chain.chances.dtype)

    def _innovation(self, rows: slice) -> Numbers:
        """How much each outcome changes the expected final count."""
        final = self._earned(rows) + self.mean.values.take(self.chain.targets[rows])
        return self._centred(final, rows)

    def _centred(self, values: Numbers, rows: slice) -> Numbers:
        """Each row less its mean. One entry is subtracted first, so a constant row gives 0."""
        likeliest = self.chain.chances_from(rows).argmax(axis=1)
        offsets = values - values[np.arange(len(values)), likeliest][:, None]
        return np.asarray(offsets - self.chain.averaged(offsets, rows)[:, None])


def square_root(variance: float | Fraction) -> float:
    """The root as a float, even of a Fraction too large for one. NaN if the root is too large."""
    if not isinstance(variance, Fraction):
        return math.sqrt(variance)
    root = float((Decimal(variance.numerator) / variance.denominator).sqrt())
    return root if root < math.inf else math.nan


def skewness(variance: float | Fraction, third: float | Fraction) -> float:
    """The standardised third moment; NaN unless the variance is positive and finite."""
    std = square_root(variance)
    return float(third / variance) / std if 0 < std < math.inf else math.nan
