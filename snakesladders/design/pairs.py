"""Meeting a very small tolerance on one player's mean, by placing two jumps at once.

In the terms of `forecast`, let ``H[x, s] = G[x, s] + m[x] G[start, s] / d``. Two jumps
``s_i -> e_i`` together add exactly ``d`` to the mean when the 2 x 2 matrix
``M[i, j] = (i == j) + H[s_i, s_j] - H[e_i, s_j]`` is singular: when its rows have the same slope.
With the starts fixed, each row depends on one end alone. So dropping the ``2n`` slopes into buckets
finds the close ones among all ``n^2`` pairs of ends.

The closest of many pairs is closest where their means are densest, which is where the jumps start
on squares that are seldom visited. So a third jump is first placed to make such squares.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._util.array_types import Floats, Ints, Mask
from .._util.jit import Kernel
from .forecast import SolvedGame
from .request import PlacedJump, Placement

_STARTS = 48  # Squares tried as the start of each jump of a pair.
_NEAR = 200  # Places for the third jump that are ranked by how seldom squares are then visited.
_BUCKETS = 4096  # Several for each end, so that few slopes overwrite another.
_SLOPE_SCALE = 2.0**14  # Buckets to a unit of slope.
_TRAP = 1e-6  # A determinant that would be zero but for rounding is below this.
_UNVISITED = 1e-9  # Landings that would be zero but for rounding are below this.


@dataclass(frozen=True, eq=False)
class PairFinder:
    """A solved board, the mean wanted from `start`, and by start and end where each jump may go."""

    game: SolvedGame
    start: int
    mean: float
    allowed: Mask

    def third_jumps(self, places: Mask) -> Iterator[PlacedJump]:
        """Jumps in `places`, first those after which a pair is likeliest to meet the target."""
        game, means = self.game, self.game.means_from(self.start)
        effects = means - game.means[self.start]
        usual = sum(np.median(effects[at][own[at]]) for own, at in self._with_starts())
        starts, ends = np.nonzero(places)
        near = np.argsort(abs(means[starts, ends] + usual - self.mean))[:_NEAR]
        starts, ends = starts[near], ends[near]
        uses = self._landings[starts] * game.growth[starts, ends]
        landings = self._landings + uses[:, None] * (game.landings[ends] - game.landings[starts])
        density = np.square([_density(own, landings) for own in self.allowed]).sum(axis=(0, 2))
        best = np.argsort(-density, kind="stable")
        return zip(starts[best].tolist(), ends[best].tolist(), strict=True)

    def after(self, third: PlacedJump) -> "PairFinder":
        """The search for a pair, once this third jump is on the board."""
        free = np.ones(len(self._landings), dtype=bool)
        free[list(third)] = False
        allowed = self.allowed & free & free[:, None]
        return PairFinder(self.game.adding(*third), self.start, self.mean, allowed)

    def best(self) -> tuple[float, Placement]:
        """The closest pair's forecast miss, or inf if none comes near; and that pair."""
        game, wanted = self.game, self.mean - self.game.means[self.start]
        coupling = game.landings + np.outer(game.means, self._landings / wanted)
        one, other = (
            (starts, *_compressed(places[starts])) for places, starts in self._with_starts()
        )
        miss, a, b, c, e = _closest_pair.compiled(coupling.T.copy(), game.landings, *one, *other)
        return miss * abs(wanted), frozenset({(a, b), (c, e)})

    @property
    def _landings(self) -> Floats:
        return np.asarray(self.game.landings[self.start])

    def _with_starts(self) -> Iterator[tuple[Mask, Ints]]:
        """For each jump of the pair, where it may go, and its starts of highest `_density`."""
        for places in self.allowed:
            yield places, np.argsort(-_density(places, self._landings), kind="stable")[:_STARTS]


def _density(places: Mask, landings: Floats) -> Floats:
    """How closely spaced the effects of the jumps from each start are: its ends per landing.

    It is cut to single precision, so that the machine's rounding does not decide a tie.
    """
    return np.where(landings > _UNVISITED, places.sum(axis=1) / landings, 0).astype(np.float32)


def _compressed(places: Mask) -> tuple[Ints, Ints]:
    """The mask as compressed sparse rows: the columns, and the bounds of each row."""
    return np.flatnonzero(places) % places.shape[1], np.append(0, places.sum(axis=1).cumsum())


@Kernel
def _closest_pair(
    coupling: Floats, landings: Floats,
    starts: Ints, ends: Ints, bounds: Ints,
    other_starts: Ints, other_ends: Ints, other_bounds: Ints,
) -> tuple[float, int, int, int, int]:  # fmt: skip
    """The least miss, in units of ``d``, with its jumps ``a -> b`` and ``c -> e``.

    `coupling` is ``H`` transposed. A bucket holds an end, and the pair of starts that filled it.
    """
    best = np.inf, 0, 0, 0, 0
    filled_by, held = np.zeros((2, _BUCKETS), dtype=np.int32)
    stamp = 0
    for i, a in enumerate(starts):
        for j, c in enumerate(other_starts):
            stamp += 1
            aa, ac, ca, cc = 1 + coupling[a, a], coupling[c, a], coupling[a, c], 1 + coupling[c, c]
            for b in ends[bounds[i] : bounds[i + 1]]:
                slope = (ac - coupling[c, b]) / (aa - coupling[a, b])
                bucket = np.int64(_SLOPE_SCALE * slope) % _BUCKETS
                filled_by[bucket], held[bucket] = stamp, b
            for e in other_ends[other_bounds[j] : other_bounds[j + 1]]:
                slope = (cc - coupling[c, e]) / (ca - coupling[a, e])
                bucket = np.int64(_SLOPE_SCALE * slope) % _BUCKETS
                b = held[bucket]
                if filled_by[bucket] != stamp or a in (c, e) or b in (c, e):
                    continue
                # The miss is det(M) over the same determinant with G for H.
                diagonal = (aa - coupling[a, b]) * (cc - coupling[c, e])
                top = diagonal - (ac - coupling[c, b]) * (ca - coupling[a, e])
                own = (1 + landings[a, a] - landings[b, a]) * (1 + landings[c, c] - landings[e, c])
                cross = (landings[a, c] - landings[b, c]) * (landings[c, a] - landings[e, a])
                if abs(top) < best[0] * abs(own - cross) and abs(own - cross) > _TRAP:
                    best = abs(top / (own - cross)), a, b, c, e
    return best
