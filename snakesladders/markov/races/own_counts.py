"""One player's chances by turn and by count, for `separate_counts` to combine."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from ... import limits
from ..._util.array_types import Floats, Mask
from ..._util.graph import matrix_of
from ..._util.threads import stop_if_halted
from ..chain import Chain
from .count_kernel import CountedMoves, Runs, add_runs, move_runs

_MOST_POWERS = 12  # A turn of more than 2^12 rolls is too rare to repay another squaring.
_SPARSE_ROW = 4  # A matrix is squared only while it has fewer entries than this for each state.

_Matrices = dict[int, Any]
"""For each count, the sparse matrix of the moves that add so many."""


def by_turn_and_count(
    chain: Chain, name: str, start: int, negligible: float, rivals: int
) -> Iterator[tuple[Floats, Floats]]:
    """For each turn, the chances of still playing after it and of finishing on it, by count.

    The race is over once any of so many `rivals`, who have the same start, has finished. As that
    grows likely a chance matters less, and it is dropped when it is `negligible` in the race.
    """
    counts, ends_turn, finish = chain.counts[name], chain.counts["turns"], chain.finish

    def matrices(moves: Mask) -> _Matrices:
        return {
            int(count): matrix_of(chain.targets, (moves & (counts == count)) * chain.chances)
            for count in np.unique(counts[moves])
        }

    def moved(mass: Runs, moves: CountedMoves, least: float) -> Runs:
        after, _ = move_runs(mass, moves, finish, least)
        return after

    def check_size(mass: Runs) -> None:
        limits.CELLS.check(len(mass.chances), f"counting {name} for several players", "simulate")

    ending_turn = _counted_moves(matrices(ends_turn & ~chain.mask(finish)[:, None]))
    powers = [_counted_moves(each) for each in _powers(matrices(~ends_turn), negligible)]

    mass, least = Runs.at_start(len(chain), start), negligible  # A chance below `least` is dropped.
    spare = None
    while True:
        # A turn is any number of moves A that keep it, and one that ends it. With B the last of
        # the powers, the sum I + A + A^2 + ... is (I + A)(I + A^2)...(I + B + B^2 + ...).
        for power in powers[:-1]:
            check_size(mass)
            mass = add_runs(mass, moved(mass, power, least))
        if powers:
            rolling = moved(mass, powers[-1], least)
            while not rolling.is_empty.all():
                stop_if_halted()
                check_size(mass)
                mass, rolling = add_runs(mass, rolling), moved(rolling, powers[-1], least)
        check_size(mass)
        after, playing = move_runs(mass, ending_turn, finish, least, spare)
        least = negligible / max(playing.sum() ** rivals, negligible)
        mass, spare = after, mass.chances
        low, high, origin = mass.low[finish], mass.high[finish], mass.origin[finish]
        yield playing, np.append(np.zeros(low), mass.chances[origin + low : origin + high])


def _powers(matrices: _Matrices, negligible: float) -> Iterator[_Matrices]:
    """``A``, ``A^2``, ``A^4`` and so on, for as long as they are sparse and not negligible."""
    for _ in range(_MOST_POWERS):
        if not matrices:
            return
        yield matrices
        if sum(each.nnz / each.shape[0] for each in matrices.values()) >= _SPARSE_ROW:
            return
        squared: _Matrices = {}
        for (first, one), (second, other) in itertools.product(matrices.items(), repeat=2):
            squared[first + second] = squared.get(first + second, 0) + one @ other
        matrices = {count: each for count, each in squared.items() if each.sum() >= negligible}


def _counted_moves(matrices: _Matrices) -> CountedMoves:
    """The entries of all these matrices, by the state that they lead to."""
    stacked = sparse.vstack(list(matrices.values()), format="csc")
    which, sources = np.divmod(stacked.indices.astype(np.int64), stacked.shape[0] // len(matrices))
    counts = np.array(list(matrices), dtype=np.int64)[which]
    return CountedMoves(stacked.indptr.astype(np.int64), sources, counts, stacked.data)
