"""The distribution of a game's length, listed for as long as a question needs it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from .. import limits
from .._util.array_types import Numbers
from .._util.progress import progress_bar
from ..errors import LimitError
from .races import Race, Rounds

_GLANCE = 20_000_000  # Spent before asking whether the rest is worth it, as asking costs a solve.


class Listing(NamedTuple):
    """A distribution from turn 1, and the mass that could still finish after each turn."""

    pmf: Numbers
    survival: Numbers
    pending: Numbers

    @property
    def cdf(self) -> Numbers:
        """The running total of `pmf`."""
        total = np.cumsum(self.pmf)
        return total if total.dtype == object else np.minimum(total, 1.0)

    def head(self, turns: int) -> "Listing":
        """The first so many turns."""
        return Listing._make(column[:turns] for column in self)


def affordable_turns(race: Race, work: int) -> int:
    """How many turns can be listed with this much work."""
    if race.solo.rational:
        return min(limits.RATIONAL_TURNS.most, work // 2_000 // race.cost)
    return min(limits.TURNS.most, work // race.cost)


def rounds_within(race: Race, work: int, tail: float, counting: bool = False) -> Iterator[Rounds]:
    """The race's rounds until `work` is spent; or just a glance, if `tail` is out of reach."""
    listed, most, glancing = 0, affordable_turns(race, work), True
    for block in race.rounds(counting):
        yield block
        listed += len(block.wins)
        if glancing and listed * (race.cost + 1_000) > _GLANCE:
            glancing = False
            if not race.settles_by(tail, most, counting):
                return
        if listed >= most:
            return


def too_long(race: Race, what: str, cure: str) -> LimitError:
    """The refusal of a distribution that is too long to follow."""
    return LimitError(
        f"{what} is too long to list: it runs past the limit, for this game, of "
        f"{affordable_turns(race, limits.LISTING_WORK):,} {race.count}; {cure}"
    )


def first_turns(race: Race, turns: int, cure: str) -> Listing:
    """The distribution up to a given turn."""
    if turns > (most := affordable_turns(race, limits.CHOSEN_LISTING_WORK)):
        raise LimitError(
            f"listing {turns:,} {race.count} is past the limit, for this game, of {most:,}; {cure}"
        )
    return collect(race.rounds(), lambda listed, *_: listed >= turns, turns).head(turns)


def whole_distribution(race: Race, tol: float, cure: str) -> Listing:
    """The distribution up to the first turn after which less than `tol` can still finish."""
    listing = _until_settled(race, tol, limits.LISTING_WORK)
    if listing is None:
        raise too_long(race, "the whole distribution", cure)
    return listing


def turns_to_settle(race: Race, tol: float) -> int:
    """The length of `whole_distribution`, or 0 if that is not quickly found."""
    listing = _until_settled(race, tol, limits.SIDE_LISTING_WORK)
    return 0 if listing is None else len(listing.pmf)


def _until_settled(race: Race, tol: float, work: int) -> Listing | None:
    listing = collect(rounds_within(race, work, tol), lambda _, block: block.pending[-1] < tol)
    settled = listing.pending < tol
    return listing.head(int(settled.argmax()) + 1) if settled[-1] else None


def collect(
    blocks: Iterator[Rounds], done: Callable[[int, Rounds], bool], total: int | None = None
) -> Listing:
    """Join blocks until `done`, given the number of turns listed and the last block."""
    parts, listed = [], 0
    with progress_bar(total, "turns", None) as advance:
        for block in blocks:
            parts.append((block.wins.sum(axis=1), block.survival, block.pending))
            listed += len(block.wins)
            if done(listed, block):
                break
            advance(len(block.wins))
    return Listing._make(map(np.concatenate, zip(*parts, strict=True)))
