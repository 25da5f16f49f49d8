"""Many small chains at once, each of which watches a game only at the sites of one jump.

A chain has a row for each site, and a last row for the start. Its columns hold the chance of next
passing each site, the chance of winning first, and then the rewards earned on the way. The row's
*origin* is the state from which the game goes on. Elimination takes each pivot as a sum, as in
`linalg.elimination`, so a narrow escape from a trap keeps its digits.
"""

import numpy as np

from ..._util.array_types import Floats, Ints, Mask
from ...linalg.elimination import LEAST_PIVOT
from ..chain import Chain


def reached_and_sure(stopped: Chain, stops: Mask, origins: Ints) -> tuple[Mask, Mask]:
    """For each chain, the rows that a game can reach, and whether it must be won.

    `stops` marks the states with a move through each site, and lastly those with a winning move.
    """
    if not stopped.sure[origins[0, -1]]:
        return np.zeros(origins.shape, dtype=bool), np.zeros(len(origins), dtype=bool)
    steps = np.column_stack([stopped.reaching(states) for states in stops.T])[origins]
    wins = steps[:, :, -1] | (origins == stopped.finish)
    steps[:, :, -1] = False  # Nothing leads back to the start's row.
    paths = np.linalg.matrix_power(steps | np.eye(origins.shape[1], dtype=bool), origins.shape[1])
    safe = (paths & wins[:, None]).any(axis=2) & stopped.sure[origins]
    return paths[:, -1], (safe | ~paths[:, -1]).all(axis=1)


def totals_from_start(small: Floats, reached: Mask) -> Floats:
    """The totals of the rewards from each chain's start, by eliminating its sites in place."""
    rank = small.shape[1] - 1
    small[~reached] = 0
    for site in range(rank):
        row = small[:, site]
        pivot = np.where(reached[:, site], row[:, site + 1 : rank + 1].sum(axis=1), 1)
        row /= np.where(pivot < LEAST_PIVOT, np.nan, pivot)[:, None]
        small[:, site + 1 :] += small[:, site + 1 :, site, None] * row[:, None]
    return small[:, -1, rank + 1 :]
