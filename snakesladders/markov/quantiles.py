"""Quantiles and the mode, read from as little of the distribution as will show them.

The distribution is listed from its beginning. If a quantile seems far off, it is found instead by
bisection on the bounds of `tails`. A quantile is a float: inf if the cdf never reaches its level,
and NaN if it cannot be found. The `finish_chance` is the chance that the game ends at all, which is
the limit of the cdf.
"""

import math
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from .. import limits
from .._util.array_types import Floats, Mask
from ..errors import LimitError
from ..linalg.elimination import EPSILON
from .counts import most_rolls
from .distributions import Lister, share_of
from .races.race import Race, Rounds, at_least
from .step import Step
from .tails import GeometricTail, SquaredTail, geometric_tail, squared_tail

Tail = TypeVar("Tail", bound=GeometricTail | SquaredTail)

_TIE = 1e-12  # Chances closer than this, relatively, are taken as equal.
# To list so few rounds, or with so little work, is no slower than to find a geometric tail.
_FEW_ROUNDS, _QUICK_LISTING = 500, limits.TAIL_WORK // 3
_QUANTILE_ERROR = 1e-6  # A quantile whose relative error may be larger is not returned.
_MOST_BITS = 1_000  # In a number of rounds: times the players, it must still fit in a float.
_BITS_KEPT = sys.float_info.mant_dig + 1  # Of those, a float holds only the first so many.
_GOING_AT_MEDIAN = 0.5  # The mode is taken to be out of reach if the median is.
_MODE_TAIL = 1e-3  # The mode is usually known once only this share of the games is still going.
# The first and last counts with any chance are sought down to one chance, and believed only above
# another. Below that, a more extreme count may have been lost to underflow.
_LEAST_SOUGHT, _LEAST_BELIEVED = 1e-280, 1e-250


class QuantilesAndMode(NamedTuple):
    """The quantiles that were asked for, and the mode."""

    quantiles: Floats
    mode: float
    """The first of the likeliest lengths, or NaN if it was not asked for."""
    error_bound: float
    """The relative error of the quantiles, which is 0 where each is known to the very turn."""


def quantiles_and_mode(
    race: Race, levels: Floats, finish_chance: float, work: int, wants_mode: bool = False
) -> QuantilesAndMode:
    """The first turn at which the cdf reaches each level, from a listing of at most `work`."""
    passed, at_limit = _passed_and_at_limit(levels, finish_chance)
    search = _QuantileSearch(race, levels[passed], finish_chance, wants_mode and finish_chance > 0)
    search.run(work)
    turns = np.full(len(levels), np.inf)
    turns[passed], turns[at_limit] = search.turns, np.nan
    if at_limit.any():
        with suppress(LimitError):
            turns[at_limit] = race.longest()
    if (levels == 0).any():
        turns[levels == 0] = race.shortest
    return QuantilesAndMode(turns, search.mode, search.error)


def median_and_mode(race: Race, finish_chance: float) -> tuple[float, float]:
    """The median and the mode, with no more work than a summary spends on them."""
    half = np.array([0.5])
    found = quantiles_and_mode(race, half, finish_chance, limits.SIDE_LISTING_WORK, wants_mode=True)
    return found.quantiles[0], found.mode


def quantiles_of_rolls(race: Race, lister: Lister, levels: Floats, finish_chance: float) -> Floats:
    """The fewest rolls at which the cdf reaches each level. `lister` lists this race's rolls."""
    passed, at_limit = _passed_and_at_limit(levels, finish_chance)
    rows = np.full(len(levels), np.inf)
    if passed.any():
        # List until what is pending is well below the gap between any level and either end.
        gap = min(levels[passed].min(), finish_chance - levels[passed].max())
        listing = lister(None, share_of(gap, 0.5))
        cdf = listing.cdf
        rows[passed] = [_reached(each, cdf, listing.survival).argmax() for each in levels[passed]]
    # Levels 0 and 1 are the first and last rows with any chance.
    if finish_chance and (levels == 0).any():
        length = 2
        while not (pmf := lister(length, _LEAST_SOUGHT).pmf).any() and len(pmf) == length:
            length *= 2
        first = np.argmax(pmf > 0)
        rows[levels == 0] = first if pmf[first] > _LEAST_BELIEVED else np.nan
    if at_limit.any():
        rows[at_limit] = np.nan
        with suppress(LimitError):
            rows[at_limit] = _last_possible_roll(race, lister)
    return rows


def _last_possible_roll(race: Race, lister: Lister) -> float:
    """The most rolls: from the graph where it says, and otherwise from the end of the listing."""
    if (most := most_rolls(race)) is not None:
        return most
    pmf = np.trim_zeros(lister(None, _LEAST_SOUGHT).pmf, "b")
    return len(pmf) - 1 if pmf[-1] > _LEAST_BELIEVED else np.nan


def _passed_and_at_limit(levels: Floats, finish_chance: float) -> tuple[Mask, Mask]:
    """The levels that the cdf rises past; and those equal to its limit.

    The cdf reaches its limit only if the length is bounded, and then with the longest game.
    """
    at_limit = (levels == 1) & (finish_chance == 1)
    if 0 < finish_chance < 1:
        tie = max(_TIE * min(finish_chance, 1 - finish_chance), 2 * EPSILON * finish_chance)
        at_limit = (abs(levels - finish_chance) <= tie) & (levels < 1)
    return (levels > 0) & (levels < finish_chance) & ~at_limit, at_limit


def _reached(level: Floats | float, cdf: Floats, survival: Floats) -> Mask:
    """Whether the cdf has reached a level. Above one half, `survival` has more of the digits."""
    return np.where(level <= 0.5, cdf >= level * (1 - _TIE), survival <= (1 - level) * (1 + _TIE))


class _Reached(NamedTuple):
    """Whether a level is reached by some round, as far as bounds on the cdf can tell."""

    surely: bool
    possibly: bool


class _QuantileSearch:
    """The search for some levels that the cdf rises past, and perhaps for the mode.

    It lists rounds until everything is found. After the first few, it asks whether the rest is
    worth listing: it then takes what it can from the geometric tail, and gives up on whatever seems
    out of reach. Levels that are still missing at the end are looked for in the tails.
    """

    def __init__(self, race: Race, levels: Floats, finish_chance: float, wants_mode: bool) -> None:
        self.turns, self.mode, self.error = np.full(len(levels), np.nan), np.nan, 0.0
        self._race, self._levels, self._finish_chance = race, levels, finish_chance
        # What the listing is still expected to find.
        self._wanted, self._wants_mode = np.ones(len(levels), dtype=bool), wants_mode
        # How many rounds are listed, the cdf after them, and their largest chance.
        self._listed, self._cdf, self._peak = 0, 0.0, 0.0
        self._pmf: list[Floats] = []
        # From round `_hazard_from` on, a round ends at most this share of the games that will end.
        self._hazard, self._hazard_from = 1.0, 0
        # A later round that could beat the peak by no more than this factor counts as a tie.
        self._tie_factor = 1.0

    def run(self, work: int) -> None:
        """Fill in `turns`, `mode` and `error`, as far as they can be found."""
        if not self._wants_more_rounds:
            return
        race, has_planned = self._race, False
        for block in race.within(race.rounds(), work):
            self._read(block)
            if self._wants_more_rounds and not has_planned and self._listed > race.first_few:
                self._plan_the_rest(race.affordable(work))
                has_planned = True
            if not self._wants_more_rounds:
                break
        if np.isnan(self.turns).any():
            self._bisect(self._geometric or self._tails(squared_tail, limits.SQUARING_WORK))

    @property
    def _wants_more_rounds(self) -> bool:
        return bool(self._wanted.any() or self._wants_mode)

    def _read(self, block: Rounds) -> None:
        """Record the levels reached in these rounds; and the mode, if no later one can beat it."""
        pmf, levels = block.wins.sum(axis=1), self._levels
        cdf = self._cdf + pmf.cumsum()
        for at in np.flatnonzero(self._wanted & _reached(levels, cdf[-1], block.survival.min())):
            self.turns[at] = self._listed + 1 + _reached(levels[at], cdf, block.survival).argmax()
            self._wanted[at] = False
        self._listed, self._cdf = self._listed + len(pmf), cdf[-1]
        if self._wants_mode:
            self._pmf.append(pmf)
            self._peak = max(self._peak, pmf.max())
            hazard = self._hazard if self._listed >= self._hazard_from else 1
            later = block.pending[-1]
            if 2 * self._cdf < self._finish_chance:  # This subtraction then keeps its digits.
                later = min(later, self._finish_chance - self._cdf)
            if self._peak > 0 and hazard * later <= self._peak * self._tie_factor:
                self.mode = np.argmax(np.concatenate(self._pmf) >= self._peak * (1 - _TIE)) + 1.0
                self._wants_mode = False

    def _plan_the_rest(self, most: int) -> None:
        """Narrow the search if it would be long, and warn if what is left still takes minutes."""
        race = self._race
        highest = self._levels[self._wanted].max(initial=0) / self._finish_chance
        tail = min(1 - highest, _MODE_TAIL) if self._wants_mode else 1 - highest
        rounds = race.rounds_to_settle(tail)
        if rounds > min(most, max(race.affordable(_QUICK_LISTING), _FEW_ROUNDS)):
            self._narrow_the_search(most)
        if self._wants_more_rounds:
            race.expect(min(rounds, most))

    def _narrow_the_search(self, most: int) -> None:
        """Take what the geometric tail gives, and give up on what lies beyond `most` rounds."""
        race = self._race
        self._bisect(self._geometric)
        for at in np.flatnonzero(self._wanted):
            level = self._levels[at]
            likely = race.rounds_to_settle(1 - level / self._finish_chance) <= most
            self._wanted[at] = likely or race.may_end_early(level, most)
        if self._geometric and race.until == 1:
            tails = self._geometric.values()
            # The player who finishes at the quickest rate has a hazard between these.
            least = max(each.least_hazard for each in tails)
            greatest = max(each.greatest_hazard for each in tails)
            # A round's hazard is at most the sum of the players'.
            self._hazard = min(1, len(race.starts) * greatest)
            self._hazard_from = max(each.first for each in tails)
            # Both the hazard and the listed chances are known only to within these bounds. Without
            # a tie, the search would wait for ever for a round that seems about to beat the peak.
            self._tie_factor = (greatest / least) ** 2
        elif not self._wanted.any() and race.rounds_to_settle(_GOING_AT_MEDIAN) > most:
            self._wants_mode = False

    @cached_property
    def _geometric(self) -> Mapping[Step, GeometricTail]:
        shortest = self._race.shortest * self._race.steps_per_round
        return self._tails(
            lambda step, starts, work: geometric_tail(step, starts, work, shortest),
            limits.TAIL_WORK,
        )

    def _tails(
        self, find: Callable[[Step, list[int], int], Tail | None], work: int
    ) -> Mapping[Step, Tail]:
        """A tail for every independent part of the race; or none, if any part has none."""
        parts = self._race.parts
        tails = {step: find(step, starts, work // len(parts)) for step, starts in parts.items()}
        found = {step: tail for step, tail in tails.items() if tail}
        return found if len(found) == len(parts) else {}

    def _bisect(self, tails: Mapping[Step, GeometricTail | SquaredTail]) -> None:
        """Find each missing level, if the earliest and latest round that it can be are close."""
        if not tails:
            return
        race = self._race
        first = math.ceil(max(each.first for each in tails.values()) / race.steps_per_round)

        def reached(level: float, rounds: int) -> _Reached:
            bounds = [each.after(rounds * race.steps_per_round) for each in tails.values()]
            finished, unfinished = map(np.hstack, zip(*bounds, strict=True))
            games = finished.shape[1]
            needed = min(race.until, games)  # A joint chain is one game, which must finish.
            cdf = at_least(needed, finished, unfinished)
            survival = at_least(games - needed + 1, unfinished, finished)
            # The least cdf goes with the greatest survival, and the other way round.
            return _Reached(*_reached(level, cdf, survival[::-1]))

        def latest_and_earliest(level: float) -> tuple[float, float]:
            return (
                _first_true(lambda rounds: reached(level, max(rounds, first)).surely),
                _first_true(lambda rounds: reached(level, max(rounds, first)).possibly),
            )

        for at in np.flatnonzero(np.isnan(self.turns)):
            level = self._levels[at]
            if reached(level, first).possibly:  # It may lie before the bounds begin to hold.
                continue
            latest, earliest = latest_and_earliest(level)
            if latest - earliest <= _QUANTILE_ERROR * earliest:
                self.turns[at], self._wanted[at] = np.ceil((earliest + latest) / 2), False
                self.error = max(self.error, (latest - earliest) / earliest)


def _first_true(holds: Callable[[int], bool]) -> float:
    """The least whole number above 0 from which something holds; NaN if beyond a float's range."""
    bits = next((bits for bits in range(_MOST_BITS) if holds(1 << bits)), None)
    if bits is None:
        return np.nan
    below = 0  # Bisection: set each bit in turn, from the highest, if it still does not hold.
    for bit in reversed(range(max(0, bits - _BITS_KEPT), bits)):
        if not holds(below + (1 << bit)):
            below += 1 << bit
    return float(below + 1)
