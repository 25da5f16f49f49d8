"""Quantiles and the mode, read from as little of the distribution as will show them.

Lengths are floats: inf where the cdf never reaches a level, and NaN where that is out of reach.
Throughout, `top` is the chance of finishing at all, to which the cdf rises.
"""

import numpy as np

from .. import limits
from .._util.array_types import Floats, Mask
from ..errors import LimitError
from .distributions import Listing, collect
from .races import Race, Rounds

_TIE = 1e-12  # Chances closer than this, relatively, are taken as equal.


def quantile_turns(race: Race, levels: Floats, top: float) -> Floats:
    """The first turn at which the cdf reaches each level."""
    inner = levels[_crossed(levels, top)]
    listing = _up_to(race, inner.max(initial=0), top, limits.LISTING_WORK)
    most = race.affordable(limits.LISTING_WORK)
    if len(listing.pmf) < most:  # If the highest level was hopeless, a lower one may not be.
        for level in sorted(inner[np.isnan(_first_turn(listing, inner))], reverse=True):
            if race.settles_by(1 - level / top, most):
                listing = _up_to(race, level, top, limits.LISTING_WORK)
                break
    return _read(race, listing, levels, top)


def median_and_mode(race: Race, top: float) -> tuple[float, float]:
    """The median, and the first of the likeliest lengths."""
    if top == 0:
        return np.inf, np.nan
    half = np.array([0.5])
    listing = _up_to(
        race,
        half[_crossed(half, top)].max(initial=0),
        top,
        limits.SIDE_LISTING_WORK,
        past_mode=True,
    )
    peak = listing.pmf.max()
    found = peak > 0 and listing.pending[-1] <= peak
    mode = np.argmax(listing.pmf >= peak * (1 - _TIE)) + 1.0 if found else np.nan
    return _read(race, listing, half, top)[0], mode


def _at_top(levels: Floats, top: float) -> Mask:
    """The levels that the cdf meets only if some game is the longest."""
    tie = max(_TIE * min(top, 1 - top), 2.0**-51 * top)
    return np.asarray(levels == 1 if top == 1 else (abs(levels - top) <= tie) & (levels < 1))


def _crossed(levels: Floats, top: float) -> Mask:
    """The levels that the cdf passes on its way up."""
    return np.asarray((levels > 0) & (levels < top) & ~_at_top(levels, top))


def _read(race: Race, listing: Listing, levels: Floats, top: float) -> Floats:
    """The levels on the way come from the listing, and those at either end from the graph."""
    turns = np.where(_crossed(levels, top), _first_turn(listing, levels), np.inf)
    if (at_top := _at_top(levels, top)).any():
        try:
            turns[at_top] = race.longest()
        except LimitError:
            turns[at_top] = np.nan
    if (levels == 0).any():
        turns[levels == 0] = race.shortest()
    return turns


def _up_to(race: Race, level: float, top: float, work: int, past_mode: bool = False) -> Listing:
    total, peak = 0.0, 0.0

    def done(_: int, block: Rounds) -> bool:
        nonlocal total, peak
        pmf = block.wins.sum(axis=1)
        total, peak = total + pmf.sum(), max(peak, pmf.max())
        passed = total >= level if level <= 0.5 else block.survival[-1] <= 1 - level
        return bool(passed and (not past_mode or block.pending[-1] <= peak))

    tail = 1 - level / top if level else 0.5
    return collect(race.within(race.rounds(), work, lambda most: race.settles_by(tail, most)), done)


def _first_turn(listing: Listing, levels: Floats) -> Floats:
    """Read each level from the side on which it is small, and so has all its digits."""
    low = np.searchsorted(listing.cdf, levels * (1 - _TIE))
    high = np.searchsorted(-np.minimum.accumulate(listing.survival), (levels - 1) * (1 + _TIE))
    index = np.where(levels <= 0.5, low, high)
    return np.where(index < len(listing.pmf), index + 1, np.nan)
