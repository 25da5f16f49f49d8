"""`Board.summary`: the chance that a game ends, and the moments of its length and counts.

One player's are linear solves. Several players' rounds are summed until the rest is proved to be
negligible; if that would take too long, they are solved on the chain of all the pieces.
"""

import math
from collections.abc import Collection
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .. import limits
from .._util.array_types import Floats
from ..errors import AccuracyError, BoardError
from .chain import (
    MOVE_COUNTS,
    NEAR_UNDERFLOW,
    Chain,
    GivenFinish,
    mean_count,
    provenance,
    representable,
    strictly_between_0_and_1,
)
from .counts import by_count
from .moments import Moments, skewness, square_root
from .quantiles import quantiles_and_mode
from .races.race import Race
from .races.separate_race import SeparateRace
from .races.winning import win_chances

SUMMARY_COLUMNS = (
    "finish_probability",
    *(f"{name}_turns" for name in ("mean", "var", "std", "skew", "min", "mode", "median")),
    *(f"mean_{name}" for name in MOVE_COUNTS),
)

_LEAST_CONDITION = 1e-200  # Among games rarer than this, the late turns would underflow.
# The tail adds more to a mean than to a chance, and more again to a third moment. So beyond a
# race's tolerance, they need the games that are about so much rarer.
_RARER_FOR_A_MEAN, _RARER_FOR_A_SKEW = 5e-4, 1e-6
_RETEST = 1e-3  # A mass that was far from negligible is tested again when it has shrunk so much.


class Totals(NamedTuple):
    """A game's moments, as floats or Fractions: inf if truly infinite, and NaN if too large."""

    finish_probability: Any
    mean: Any
    variance: Any
    third: Any
    counts: list[Any]
    """The mean of each of the race's `count_names`."""
    provenance: dict[str, Any]


class SummaryRow(NamedTuple):
    """Some columns of a summary."""

    values: dict[str, Any]
    missing: list[str]
    """The columns that are NaN because they are out of reach, and not undefined."""
    provenance: dict[str, Any]


def summary_row(
    race: Race,
    names: Collection[str] = SUMMARY_COLUMNS,
    in_fractions: Race | None = None,
    given_finish: bool = False,
) -> SummaryRow:
    """The named columns. The moments are those of the same race `in_fractions`, if it is given."""
    found = totals(in_fractions or race, given_finish)
    std, attrs = square_root(found.variance), dict(found.provenance)
    counts = zip(race.count_names, found.counts, strict=True)
    row = {
        "finish_probability": found.finish_probability,
        "mean_turns": found.mean,
        "var_turns": found.variance,
        "std_turns": std,
        "skew_turns": skewness(found.variance, found.third),
        **{f"mean_{name}": mean for name, mean in counts},
    }
    if "min_turns" in names:
        row["min_turns"] = race.shortest
    if "median_turns" in names or "mode_turns" in names:
        finish_chance, work = float(found.finish_probability), limits.SIDE_LISTING_WORK
        half = np.array([finish_chance / 2 if given_finish else 0.5])
        lengths = quantiles_and_mode(
            race, half, finish_chance, work, wants_mode="mode_turns" in names
        )
        row["median_turns"], row["mode_turns"] = lengths.quantiles[0], lengths.mode
        attrs["error_bound"] = max(attrs["error_bound"], lengths.error_bound)
    undefined = {"skew_turns": std in (0, math.inf), "mode_turns": not found.finish_probability}
    missing = [name for name in names if pd.isna(row[name]) and not undefined.get(name)]
    return SummaryRow({name: row[name] for name in names}, missing, attrs)


def totals(race: Race, given_finish: bool = False, means_only: bool = False) -> Totals:
    """The chance that the game ends, and the moments of all games, or of those that do end.

    With `means_only` a sum of rounds stops sooner, and leaves the higher moments NaN.
    """
    finish_chance = finish_to_condition_on(race) if given_finish else None
    can_be_summed = len(race.starts) > 1 and not race.rational
    if can_be_summed and (summed := _RoundSums(race, given_finish, means_only).totals()):
        return _with_counts_given_finish(race, summed) if given_finish else summed
    chain, start = _single_chain(race)
    if given_finish:
        conditioned = Moments(GivenFinish.of_chain(chain))
        return _solved(conditioned, start)._replace(finish_probability=finish_chance)
    return _solved(race.moments if len(race.starts) == 1 else Moments(chain), start)


def finish_probability(race: Race) -> Any:
    """The chance that the game ends."""
    if race.sure:
        return race.chains[0].number(1)
    if len(race.starts) == 1 or race.rational:
        return _finish_probability(*_single_chain(race))
    return _clipped_finish_probability(race, win_chances(race).sum())


def finish_to_condition_on(race: Race) -> Any:
    """The chance that the game ends. Raise if it is too small to divide by."""
    if (finish_chance := finish_probability(race)) == 0:
        raise BoardError("no game can finish, so given_finish=True has no answer; see traps()")
    if finish_chance < _LEAST_CONDITION and not race.rational:
        raise AccuracyError(
            f"the chance of finishing is below {_LEAST_CONDITION}, which is too small for "
            "given_finish in floats; on a small board, summary is exact with rational=True"
        )
    return finish_chance


def _single_chain(race: Race) -> tuple[Chain, int]:
    """The chain whose turns are the race's rounds, and its start."""
    return race.players[0] if len(race.starts) == 1 else (race.seated, race.joint.start)


def _with_counts_given_finish(race: Race, summed: Totals) -> Totals:
    """Replace the means of the counts, which a sum of rounds gives only over all games."""
    names = race.count_names
    if isinstance(race, SeparateRace):
        tol = race.tolerance * _RARER_FOR_A_MEAN * summed.finish_probability
        pmfs = (by_count(race, name, None, tol, cure="simulate").pmf for name in names)
        return summed._replace(counts=[pmf @ np.arange(len(pmf)) / pmf.sum() for pmf in pmfs])
    chain = GivenFinish.of_chain(race.chain)
    counts = [mean_count(chain, name, race.joint.start) for name in names]
    solved = provenance(map(chain.mean, names))
    worse = max(summed.provenance, solved, key=lambda each: each["error_bound"])
    return summed._replace(counts=counts, provenance=worse)


def _solved(moments: Moments, start: int) -> Totals:
    """The totals of one chain, by linear solves."""
    chain, names = moments.chain, ("turns", *moments.chain.count_names)
    turns, *counts = (mean_count(chain, name, start) for name in names)
    used = [chain.finish_probability, *map(chain.mean, names)]
    variance, third = math.inf, math.nan
    if chain.sure[start]:
        used.append(moments.variance)
        variance = _nan_if_overflowed(moments.variance.values[start])
        third = _nan_if_overflowed(moments.third[start])
    finish_chance = _finish_probability(chain, start)
    return Totals(finish_chance, turns, variance, third, counts, provenance(used))


class _RoundSums:
    """The rounds of a race, added up. `given_finish` takes moments over the games that end."""

    def __init__(self, race: Race, given_finish: bool, means_only: bool) -> None:
        self._has_moments, self._means_only = race.sure or given_finish, means_only
        self._race = race
        self._pmf: list[Floats] = []
        self._counts = np.zeros(len(race.count_names))
        self._endless = np.array([race.endless(name) for name in race.count_names])

    def totals(self) -> Totals | None:
        """None if the race is too long to sum, or if what is left of it has no bound."""
        race = self._race
        rounds = race.rounds_to_settle(race.tolerance * _RARER_FOR_A_SKEW, counting=True)
        if rounds > race.affordable(limits.LISTING_WORK) or not np.isfinite(race.most_left[0]):
            return None
        blocks = race.rounds(counting=True, negligible=self._is_negligible)
        next_test = race.tolerance  # The test reads every round so far, so it is made seldom.
        for block in race.within(blocks, limits.LISTING_WORK, lambda: rounds):
            self._pmf.append(block.wins.sum(axis=1))
            self._counts += block.counts.sum(axis=0)
            pending = block.pending[-1]
            if pending <= next_test:
                negligible = self._negligible_mass()
                if pending == 0 or pending <= negligible:
                    return self._result()
                next_test = max(negligible, pending * _RETEST)
            if pending < NEAR_UNDERFLOW:
                break
        return None

    def _is_negligible(self, mass: float, delay: float) -> bool:
        """The `Negligible` test, by the rounds that have been summed so far."""
        may_be = len(self._pmf) > 0 and mass <= self._race.tolerance
        return may_be and mass <= self._negligible_mass(delay)

    def _negligible_mass(self, delay: float = 0) -> float:
        """The most mass that could not move any total, however long it played after this delay.

        A wait whose mean is at most ``m`` from every state has a ``k``-th moment of at most
        ``k! m^k``, by Kac's moment formula.
        """
        pmf = np.concatenate(self._pmf)
        if not pmf.any():  # No game has finished yet, so any that does will matter.
            return 0
        rounds, *counts = self._race.most_left
        with np.errstate(all="ignore"):
            # For each total: its size so far, and the most that a unit of mass could add to it.
            totals = [(pmf.sum(), 1)]
            for size, most, is_endless in zip(self._counts, counts, self._endless, strict=True):
                if most != 0 and not is_endless:
                    totals.append((size, most * (1 + delay / rounds)))
            if self._has_moments:
                mean, variance, third = _central_moments(pmf)
                reach = len(pmf) + delay + rounds
                totals.append((pmf.sum() * mean, reach))
                if not self._means_only:
                    totals.append((pmf.sum() * variance, 2 * reach**2))
                    totals.append((pmf.sum() * max(abs(third), variance**1.5), 6 * reach**3))
            allowed = np.min([size / most for size, most in totals], initial=1)
        return float(self._race.tolerance * allowed)

    def _result(self) -> Totals:
        race, pmf = self._race, np.concatenate(self._pmf)
        counts = np.where(self._endless, math.inf, self._counts).tolist()
        finish_chance = 1.0 if race.sure else _clipped_finish_probability(race, pmf.sum())
        moments = _central_moments(pmf) if self._has_moments else (math.inf, math.inf, math.nan)
        if self._means_only:
            moments = moments[0], math.nan, math.nan
        return Totals(finish_chance, *moments, counts, race.summation(len(pmf)))


def _central_moments(pmf: Floats) -> tuple[float, float, float]:
    """The mean, variance and third central moment of a distribution from 1, scaled to sum to 1."""
    pmf, mode = pmf / pmf.sum(), int(pmf.argmax())
    offsets = np.arange(len(pmf), dtype=float) - mode  # So that a sure length is exactly itself.
    shift = float(pmf @ offsets)
    offsets -= shift
    return mode + 1 + shift, pmf @ offsets**2, pmf @ offsets**3


def _finish_probability(chain: Chain, start: int) -> Any:
    return representable(chain.finish_probability.values[[start]], "the chance of finishing")[0]


def _clipped_finish_probability(race: Race, chance: float) -> float:
    """Keep the chance of finishing from rounding to 1, or to 0 unless no game can end."""
    return float(strictly_between_0_and_1(chance)) if race.shortest < math.inf else 0.0


def _nan_if_overflowed(value: Any) -> Any:
    return value if isinstance(value, Fraction) or math.isfinite(value) else math.nan
