"""The last digits of one player's mean, by placing two jumps at once.

In the terms of `markov.update`, let ``H[x, s] = G[x, s] + m[x] G[start, s] / d``. Two jumps
``s_i -> e_i`` together add exactly ``d`` to the mean when the 2 x 2 matrix
``M[i, j] = (i == j) + H[s_i, s_j] - H[e_i, s_j]`` is singular: when its rows have the same slope.
With the starts fixed, each row depends on one end alone. So dropping the ``2n`` slopes into buckets
finds the close ones among all ``n^2`` pairs of ends.

The closest of many pairs is closest where their means lie thickest, which is where the jumps start
on squares that are seldom visited. So a third jump is first placed to make such squares.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._util.array_types import Floats, Ints, Mask
from .._util.jit import Kernel
from ..markov.rank_one import Update
from .brief import Jump, Placement

_STARTS = 48  # Tried for each jump of a pair.
_NEAR = 200  # Places for the third jump that are ranked by the quiet squares they make.
_BUCKETS = 4096
_FINE = 2.0**14  # Buckets to a unit of slope.
_TRAP = 1e-6  # A determinant that would be zero but for rounding is below this.


@dataclass(frozen=True, eq=False)
class PairFinder:
    """A solved board, the mean wanted from `start`, and by start and end where each jump may go."""

    update: Update
    start: int
    mean: float
    rooms: Mask

    def thirds(self, room: Mask) -> Iterator[Jump]:
        """Jumps in `room` that leave the pair an easy task, those that make quiet squares first."""
        update, means = self.update, self.update.means_from(self.start)
        effects = means - update.means[self.start]
        usual = sum(np.median(effects[at][own[at]]) for own, at in self._with_starts())
        starts, ends = np.nonzero(room)
        near = np.argsort(abs(means[starts, ends] + usual - self.mean))[:_NEAR]
        starts, ends = starts[near], ends[near]
        uses = self._landings[starts] / update.divisor[starts, ends]
        landings = self._landings + uses[:, None] * (
            update.landings[ends] - update.landings[starts]
        )
        thickness = np.square([_thickness(own, landings) for own in self.rooms]).sum(axis=(0, 2))
        best = np.argsort(-thickness, kind="stable")
        return zip(starts[best].tolist(), ends[best].tolist(), strict=True)

    def after(self, third: Jump) -> "PairFinder":
        """The same task once this jump is on the board."""
        free = np.ones(len(self._landings), dtype=bool)
        free[list(third)] = False
        rooms = self.rooms & free & free[:, None]
        return PairFinder(self.update.adding(*third), self.start, self.mean, rooms)

    def best(self) -> tuple[float, Placement]:
        """About the closest pair's miss, and that pair; inf if none comes near."""
        update, wanted = self.update, self.mean - self.update.means[self.start]
        pull = update.landings + np.outer(update.means, self._landings / wanted)
        one, other = ((starts, *_listed(room[starts])) for room, starts in self._with_starts())
        miss, *squares = _match.compiled(pull.T.copy(), update.landings, *one, *other)
        return miss * abs(wanted), frozenset(zip(squares[::2], squares[1::2], strict=True))

    @property
    def _landings(self) -> Floats:
        return np.asarray(self.update.landings[self.start])

    def _with_starts(self) -> Iterator[tuple[Mask, Ints]]:
        """Each room, and the starts in it whose effects lie thickest."""
        for room in self.rooms:
            yield room, np.argsort(-_thickness(room, self._landings), kind="stable")[:_STARTS]


def _thickness(room: Mask, landings: Floats) -> Floats:
    """For each start, its ends per landing; in single precision, so that rounding breaks no tie."""
    return np.where(landings > 1e-9, room.sum(axis=1) / landings, 0).astype(np.float32)


def _listed(room: Mask) -> tuple[Ints, Ints]:
    """The ends that each row allows, end to end, and where each row's begin."""
    return np.flatnonzero(room) % room.shape[1], np.append(0, room.sum(axis=1).cumsum())


@Kernel
def _match(
    pull: Floats, landings: Floats,
    starts: Ints, ends: Ints, bounds: Ints,
    other_starts: Ints, other_ends: Ints, other_bounds: Ints,
) -> tuple[float, int, int, int, int]:  # fmt: skip
    """The least miss, in units of ``d``, with its jumps ``a -> b`` and ``c -> e``.

    `pull` is ``H`` transposed. A bucket holds an end, and the pair of starts that filled it.
    """
    best = np.inf, 0, 0, 0, 0
    filled_by, held = np.zeros((2, _BUCKETS), dtype=np.int32)
    stamp = 0
    for i, a in enumerate(starts):
        for j, c in enumerate(other_starts):
            stamp += 1
            aa, ac, ca, cc = 1 + pull[a, a], pull[c, a], pull[a, c], 1 + pull[c, c]
            for b in ends[bounds[i] : bounds[i + 1]]:
                bucket = np.int64(_FINE * (ac - pull[c, b]) / (aa - pull[a, b])) % _BUCKETS
                filled_by[bucket], held[bucket] = stamp, b
            for e in other_ends[other_bounds[j] : other_bounds[j + 1]]:
                bucket = np.int64(_FINE * (cc - pull[c, e]) / (ca - pull[a, e])) % _BUCKETS
                b = held[bucket]
                if filled_by[bucket] != stamp or a in (c, e) or b in (c, e):
                    continue
                # The miss is det(M) over the same determinant with G for H.
                top = (aa - pull[a, b]) * (cc - pull[c, e]) - (ac - pull[c, b]) * (ca - pull[a, e])
                own = (1 + landings[a, a] - landings[b, a]) * (1 + landings[c, c] - landings[e, c])
                cross = (landings[a, c] - landings[b, c]) * (landings[c, a] - landings[e, a])
                if abs(top) < best[0] * abs(own - cross) and abs(own - cross) > _TRAP:
                    best = abs(top / (own - cross)), a, b, c, e
    return best
