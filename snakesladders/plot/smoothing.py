"""A smooth estimate of the chance of each length, from some games.

The kernel is Gaussian in the logarithm of the length, so it is narrow at the steep start of the
distribution and wide in its thin tail. Its width is Silverman's rule of thumb.
"""

import numpy as np

from .._util.array_types import Floats, Ints
from ..checking.observed import Observed

_CELLS = 8_192
_REACH = 4  # In bandwidths.


def smoothed(seen: Observed) -> Floats:
    """The share of games at each length from 1, if some differ. It sums to the share finished."""
    from scipy.ndimage import gaussian_filter1d

    shares, turns = seen.finished / seen.games, np.flatnonzero(seen.finished) + 1
    bandwidth = _bandwidth(np.log(turns), seen.finished[turns - 1])
    spread = np.exp(_REACH * bandwidth)
    last = turns[-1] if seen.unfinished else np.ceil(turns[-1] * min(spread, 2))
    edges = np.log(np.arange(last + 1) + 0.5)
    span = max(edges[0], np.log((turns[0] - 0.5) / spread)), edges[-1]
    mass, grid = np.histogram(np.log(turns), _CELLS, span, weights=shares[turns - 1])
    # Reflection loses no game off either end, and leaves no false dip where games were cut short.
    mass = gaussian_filter1d(mass, max(bandwidth / (grid[1] - grid[0]), 1), mode="reflect")
    total: Floats = np.interp(edges, grid, np.append(0, mass.cumsum()))
    return np.diff(total)


def _bandwidth(values: Floats, games: Ints) -> float:
    deviation = np.sqrt(np.cov(values, aweights=games, ddof=0))
    lower, upper = values[games.cumsum().searchsorted(games.sum() * np.array([0.25, 0.75]))]
    return float(0.9 * min(deviation, (upper - lower) / 1.34 or deviation) * games.sum() ** -0.2)
