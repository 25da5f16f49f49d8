"""What a whole game comes to: who wins, and the moments of its length and counts."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .. import limits
from .._util.array_types import Floats, Numbers
from ..errors import LimitError
from ..linalg.elimination import Solution
from .chain import COUNTS, Chain, representable, strictly_between_0_and_1
from .distributions import rounds_within, too_long
from .joint_chain import with_seats
from .moments import Moments
from .races import Race

_NEGLIGIBLE = 1e-16
_UNDERFLOW = 1e-300


class Outcome(NamedTuple):
    """Moments are floats or Fractions: inf where the graph says so, NaN beyond a float's range."""

    finish_probability: Any
    mean: Any
    variance: Any
    third: Any
    counts: list[Any]
    """The mean of each of `COUNTS`."""
    provenance: dict[str, Any]


def provenance(solutions: Iterable[Solution]) -> dict[str, Any]:
    """The method and error bound, for ``attrs``, of the least accurate of some solutions."""
    worst = max(solutions, key=lambda found: (found.error_bound, found.method != "graph"))
    return {"method": worst.method, "error_bound": float(worst.error_bound)}


def outcome(race: Race) -> Outcome:
    """By linear solves for one player; for several, by summing the rounds if there are few."""
    if len(race.starts) == 1:
        return _solved(race.moments, race.starts[0])
    summed = None if race.solo.rational else _summed(race)
    if summed:
        return summed
    return _solved(Moments(_seated(race)), race.joint[1])


def finish_probability(race: Race) -> float:
    """The chance that somebody wins."""
    if race.sure:
        return 1.0
    if len(race.starts) == 1:
        return float(_finish_probability(race.solo, race.starts[0]))
    return _chance_of_any(race, win_chances(race))


def win_chances(race: Race) -> Floats:
    """Each player's chance of winning."""
    players = len(race.starts)
    if players == 1:
        return np.array([finish_probability(race)])
    wins, contenders = np.zeros(players), race.contenders
    for block in rounds_within(race, limits.LISTING_WORK, _NEGLIGIBLE):
        wins += block.wins.sum(axis=0)
        if block.pending[-1] <= max(_NEGLIGIBLE * wins[contenders].min(initial=1), _UNDERFLOW):
            return wins
    chain, start = _seated(race), race.joint[1]
    visits = chain.solver.solve_transposed(chain.numbers(chain.mask(start))).values
    winning = chain.per_roll(lambda rows: chain.targets[rows] == chain.finish)
    return representable((visits * winning)[:-1].reshape(players, -1).sum(axis=1), "the length")


def mean_count(chain: Chain, count: str, start: int) -> Any:
    """The mean of a count for one player's game from `start`."""
    if chain.endless(count)[start]:
        return math.inf
    return representable(chain.mean(count).values[[start]], f"the mean number of {count}")[0]


def _solved(moments: Moments, start: int) -> Outcome:
    chain, names = moments.chain, ("turns", *COUNTS)
    turns, *counts = (mean_count(chain, name, start) for name in names)
    used = [chain.finish_probability, *map(chain.mean, names)]
    variance, third = math.inf, math.nan
    if chain.sure[start]:
        used.append(moments.variance)
        variance = _nan_if_overflowed(moments.variance.values[start])
        third = _nan_if_overflowed(moments.third[start])
    finish = _finish_probability(chain, start)
    return Outcome(finish, turns, variance, third, counts, provenance(used))


def _summed(race: Race) -> Outcome | None:
    """Sum the rounds until what is pending could not move even the third moment."""
    means = race.moments.mean.values
    slowest = min(float(np.nan_to_num(means, nan=np.inf).max()), 1e100)
    pmfs, counts, listed, ended = [], np.zeros(len(COUNTS)), 0, 0.0
    for block in rounds_within(race, limits.LISTING_WORK, _NEGLIGIBLE, counting=True):
        pmfs.append(block.wins.sum(axis=1))
        counts += block.counts.sum(axis=0)
        listed, ended = listed + len(block.wins), ended + pmfs[-1].sum()
        if block.pending[-1] <= max(_NEGLIGIBLE * ended / (listed + slowest) ** 3, _UNDERFLOW):
            break
    else:
        return None
    pmf = np.concatenate(pmfs)
    totals = [math.inf if race.endless(name) else n for name, n in zip(COUNTS, counts, strict=True)]
    method = {"method": "summation", "error_bound": listed * len(race.starts) * _rounding(race)}
    if not race.sure:
        return Outcome(_chance_of_any(race, pmf), math.inf, math.inf, math.nan, totals, method)
    mode = int(pmf.argmax())
    offsets = np.arange(len(pmf), dtype=float) - mode  # So that a sure length is exactly itself.
    shift = pmf @ offsets
    variance, third = (pmf @ (offsets - shift) ** power for power in (2, 3))
    return Outcome(1.0, mode + 1 + shift, variance, third, totals, method)


def _rounding(race: Race) -> float:
    """About the relative error that one player's turn adds."""
    return (len(race.solo.chances) + 2) * 2.0**-52


def _seated(race: Race) -> Chain:
    """The chain on which linear solves answer for a race whose rounds cannot be summed."""
    players = len(race.starts)
    cure = (
        "leave rational=False" if race.solo.rational else f"use simulate(games, players={players})"
    )
    what = f"solving for {players} players{' in fractions' * race.solo.rational}"
    try:
        joint = race.joint[0]
        limits.SEATED_MOVES.check(joint.targets.size * players, what, cure)
    except LimitError:
        if race.solo.rational:
            raise
        raise too_long(race, f"the race of {players} players", cure) from None
    return with_seats(joint, players)


def _finish_probability(chain: Chain, start: int) -> Any:
    return representable(chain.finish_probability.values[[start]], "the chance of finishing")[0]


def _chance_of_any(race: Race, chances: Numbers) -> float:
    """The total of these chances of winning, in a race that may never end."""
    return float(strictly_between_0_and_1(chances.sum())) if race.shortest() < math.inf else 0.0


def _nan_if_overflowed(value: Any) -> Any:
    return value if isinstance(value, Fraction) or math.isfinite(value) else math.nan
