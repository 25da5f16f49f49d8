"""The distribution of a game's length, listed for as long as a question needs it."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .. import limits
from .._util.array_types import Numbers
from ..errors import LimitError
from .chain import NEAR_UNDERFLOW
from .races.race import Race, Rounds

_LEAST_REMAINDER = 1e-3  # A subtraction that leaves a smaller share has lost too many digits.


class Listing(NamedTuple):
    """Consecutive rows of a distribution."""

    pmf: Numbers
    survival: Numbers
    """The chance of not having finished by this row, whether or not the game ever will."""
    pending: Numbers
    """An upper bound on the chance of finishing in a later row."""

    @classmethod
    def of(cls, rounds: Rounds) -> "Listing":
        """A row for each of these rounds."""
        return cls(rounds.wins.sum(axis=1), rounds.survival, rounds.pending)

    @classmethod
    def of_goes(cls, rounds: Rounds) -> "Listing":
        """A row for each player's go in each of these rounds."""
        later = sum_after(rounds.wins)
        survival, pending = (each[:, None] + later for each in (rounds.survival, rounds.pending))
        return cls(rounds.wins.ravel(), survival.ravel(), pending.ravel())

    @classmethod
    def joined(cls, parts: Iterable["Listing"]) -> "Listing":
        """The rows of these listings, one after another."""
        return cls._make(np.concatenate(columns) for columns in zip(*parts, strict=True))

    @property
    def cdf(self) -> Numbers:
        """The running total of `pmf`."""
        total = np.cumsum(self.pmf)
        return total if total.dtype == object else np.minimum(total, 1.0)

    def head(self, rows: int | None) -> "Listing":
        """The first so many rows, or with None all of them."""
        return Listing._make(column[:rows] for column in self)


Lister = Callable[[int | None, float], Listing]
"""Lists a distribution, given ``rows`` and ``tol``. It stops after so many rows, or after the first
row at which less than ``tol`` is pending, whichever is sooner. None and 0 turn those stops off."""


def by_turn(
    race: Race, rows: int | None, tol: float, *, cure: str, work: int = limits.LISTING_WORK
) -> Listing:
    """List a race's length, from turn 1. `rows` and `tol` are as in `Lister`.

    If the listing takes more than `work`, the error advises `cure`.
    """
    blocks = _affordable_rounds(race, rows, tol, cure, work)
    if (listing := collected(map(Listing.of, blocks), rows, tol)) is None:
        raise race.too_long("the whole distribution", cure)
    return listing


def by_go(race: Race, goes: int | None, tol: float, *, cure: str) -> Listing:
    """The same with a row for each player's go, up to so many `goes`."""
    rounds = None if goes is None else math.ceil(goes / len(race.starts))
    blocks = _affordable_rounds(race, rounds, tol, cure, limits.LISTING_WORK)
    if (listing := collected(map(Listing.of_goes, blocks), goes, tol)) is None:
        raise race.too_long("the whole distribution", cure)
    return listing


def _affordable_rounds(
    race: Race, rounds: int | None, tol: float, cure: str, work: int
) -> Iterator[Rounds]:
    """Blocks for a listing of so many rounds, or down to `tol`. They stop at the limit on work."""
    most = race.affordable(limits.CHOSEN_LISTING_WORK)
    if rounds is not None and rounds <= most:
        race.expect(rounds)
        return race.within(race.rounds(), limits.CHOSEN_LISTING_WORK, total=rounds)
    if tol:
        return race.within(race.rounds(), work, partial(race.rounds_to_settle, tol))
    raise LimitError(
        f"listing {rounds:,} {race.count} is past the limit, for this game, of {most:,}; {cure}"
    )


def first_turns(race: Race, turns: int, cure: str) -> Listing:
    """The distribution up to a given turn."""
    return by_turn(race, turns, 0, cure=cure)


def turns_to_settle(race: Race, tol: float) -> int:
    """The first turn after which less than `tol` is pending, or 0 if that is not quickly found."""
    try:
        return len(by_turn(race, None, tol, cure="simulate", work=limits.SIDE_LISTING_WORK).pmf)
    except LimitError:
        return 0


def collected(blocks: Iterable[Listing], rows: int | None, tol: float) -> Listing | None:
    """Join blocks of rows up to where a `Lister` stops. None if the blocks run out first."""
    parts, listed = [], 0
    for block in blocks:
        settled = block.pending < tol
        parts.append(block.head(int(settled.argmax()) + 1) if settled.any() else block)
        listed += len(block.pmf)
        if settled.any() or (rows is not None and listed >= rows):
            return Listing.joined(parts).head(rows)
    return None


def given_finish(lister: Lister, finish_chance: Any, rows: int | None, tol: float) -> Listing:
    """What `lister` lists, but among the games that end."""
    listing = lister(rows, share_of(tol, finish_chance))
    later = finish_chance - listing.pmf.sum()
    if listing.pmf.dtype != object and later < _LEAST_REMAINDER * finish_chance:
        # That subtraction has lost digits, so add up the later rows instead.
        longer = lister(None, max(Race.tolerance * listing.pending[-1], NEAR_UNDERFLOW))
        later = longer.pmf[len(listing.pmf) :].sum()
    survival = (later + sum_after(listing.pmf)) / finish_chance
    return Listing(listing.pmf / finish_chance, survival, survival)


def share_of(tol: float, share: Any) -> float:
    """A share of a `Lister`'s `tol`. It does not underflow to 0, which would turn that stop off."""
    return max(float(tol * share), sys.float_info.min) if tol else 0


def sum_after(values: Numbers) -> Numbers:
    """For each place along the last axis, the sum of the values after it."""
    sums = np.zeros_like(values)
    sums[..., :-1] = np.flip(np.flip(values[..., 1:], -1).cumsum(axis=-1), -1)
    return sums
