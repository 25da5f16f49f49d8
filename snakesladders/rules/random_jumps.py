"""Jumps placed at random.

They start on distinct squares, all equally likely. Each ends on a square within its span that holds
no jump and no special, again all equally likely. If there is no such square, it ends on any there.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .. import limits
from .._util.arguments import whole
from .._util.array_types import Floats, Ints, Mask
from .._util.jit import Kernel
from ..errors import BoardError
from .game_rules import as_goal, as_size
from .jumps import Jumps
from .players import as_start
from .special_squares import as_specials


class Draws:
    """Random whole numbers from the raw PCG64 stream, which numpy keeps the same in every release.

    numpy makes no such promise for the methods of `Generator`. These draw what its ``integers``
    and ``choice`` do in numpy 1.26 to 2.4, and must never change, so that a seed keeps its board.
    """

    def __init__(self, seed: int) -> None:
        self._stream = np.random.PCG64(seed)
        self._unread = np.empty(0, dtype=np.uint32)

    def below(self, bounds: Ints) -> Ints:
        """A number from 0 up to, but not including, each bound.

        It is the high half of a 32-bit word times the bound. To keep the chances even, a word is
        passed over if the low half is below ``2**32 % bound``. A bound of 1 takes no word.
        """
        drawn, waiting = np.zeros(len(bounds), dtype=np.int64), np.flatnonzero(bounds > 1)
        while len(waiting):
            wanted = bounds[waiting[:1024]].astype(np.int64)
            if len(self._unread) < len(wanted):
                halves = self._stream.random_raw(len(wanted)).astype("<u8").view("<u4")
                self._unread = np.append(self._unread, halves)
            high, low = np.divmod(self._unread[: len(wanted)] * wanted, 2**32)
            passed_over = low < 2**32 % wanted
            kept = int(passed_over.argmax()) if passed_over.any() else len(wanted)
            drawn[waiting[:kept]] = high[:kept]
            waiting, self._unread = waiting[kept:], self._unread[min(kept + 1, len(wanted)) :]
        return drawn

    def sample(self, population: int, count: int) -> Ints:
        """So many distinct numbers below `population`, in random order."""
        if population > 10_000 and count > population // 50:
            numbers, shuffled = np.arange(population), min(count, population - 1)
        else:
            # Floyd's method: draw from ever longer ranges, and in place of a repeat take the top.
            tops, chosen = np.arange(population - count, population), dict[int, None]()
            for top, number in zip(tops.tolist(), self.below(tops + 1).tolist(), strict=True):
                chosen[top if number in chosen else number] = None
            numbers, shuffled = np.array([*chosen], dtype=np.int64), count - 1
        partners = self.below(len(numbers) - np.arange(shuffled))
        _shuffle_the_end.for_next_job(len(partners))(numbers, partners)
        return numbers[len(numbers) - count :]


@dataclass(frozen=True)
class Scatter:
    """A checked request for so many random jumps."""

    size: int
    ladders: int
    snakes: int
    max_span: int
    start: int
    reserved: tuple[int, ...]
    """The special squares, and the goal if it is not the last square."""
    goal: int | None = None
    """None if it is the last square."""

    @classmethod
    def of(
        cls, size: int, ladders: int, snakes: int, max_span: int | None, fields: Mapping[str, Any]
    ) -> Self:
        """From a user's arguments, and the other `fields` of the board."""
        size = as_size(size)
        goal = as_goal(fields.get("goal"), size)
        taken = {goal, *as_specials(fields.get("squares"))}
        scatter = cls(
            size,
            whole(ladders, "the number of ladders", 0, BoardError),
            whole(snakes, "the number of snakes", 0, BoardError),
            size if max_span is None else min(whole(max_span, "max_span", 1, BoardError), size),
            as_start(fields.get("start", 0), size, goal),
            tuple(sorted(at for at in taken if 0 <= at <= size and not at == goal == size)),
            None if goal == size else goal,
        )
        if scatter.jumps > (room := len(scatter.sites())):
            raise BoardError(
                f"{scatter.ladders:,} ladders and {scatter.snakes:,} snakes do not fit the "
                f"{room:,} squares that can hold one; ask for fewer, or a larger size"
            )
        return scatter

    @property
    def jumps(self) -> int:
        """How many there are of both kinds."""
        return self.ladders + self.snakes

    @property
    def draws(self) -> int:
        """How many boards to draw before giving up: fewer if they are large."""
        return min(limits.RANDOM_DRAWS, max(5, 10**7 // self.size))

    def sites(self) -> Ints:
        """The squares on which a jump may start."""
        allowed = self._unreserved()
        allowed[[0, self.start, self.size]] = False
        return np.flatnonzero(allowed)

    def by_draws(self, draws: Draws) -> Jumps:
        """One board's jumps. Seeded boards rest on these draws, in this order."""
        sites = self.sites()
        starts = sites[draws.sample(len(sites), self.jumps)]
        rises = np.arange(self.jumps) < self.ladders
        low = np.where(rises, starts + 1, np.maximum(starts - self.max_span, 0))
        high = np.where(rises, np.minimum(starts + self.max_span, self.size), starts - 1)

        is_free = self._unreserved()
        is_free[starts] = False
        free = np.flatnonzero(is_free)
        first, last = free.searchsorted(low), free.searchsorted(high, side="right")
        on_free = free.take(first + draws.below(np.maximum(last - first, 1)), mode="clip")
        anywhere = low + draws.below(high + 1 - low)
        return Jumps(starts, np.where(last > first, on_free, anywhere))

    def by_fractions(self, fractions: Floats) -> Ints:
        """Many boards' jumps, each from its own fractions in [0, 1).

        Both arrays are indexed by board, by jump, with the ladders first, and by start or end.
        """
        jumps = np.empty(fractions.shape, dtype=np.int32)
        place = _place.for_next_job(len(fractions) * (5 * self.size + 50 * self.jumps))
        place(fractions, self.sites(), self._unreserved(), self.ladders, self.max_span, jumps)
        return jumps

    def _unreserved(self) -> Mask:
        unreserved = np.ones(self.size + 1, dtype=bool)
        unreserved[list(self.reserved)] = False
        return unreserved


@Kernel
def _shuffle_the_end(numbers: Ints, partners: Ints) -> None:
    """The first steps of a Fisher-Yates shuffle that works down from the last number."""
    for step in range(len(partners)):
        at, partner = len(numbers) - 1 - step, partners[step]
        numbers[at], numbers[partner] = numbers[partner], numbers[at]


@Kernel
def _place(
    fractions: Floats, sites: Ints, unreserved: Mask, ladders: int, max_span: int, jumps: Ints
) -> None:
    """Fill in `jumps`. The starts are the beginning of a Fisher-Yates shuffle of the `sites`."""
    size, count = len(unreserved) - 1, jumps.shape[1]
    order, is_free = sites.copy(), unreserved.copy()
    free = np.empty(size + 2, dtype=np.int32)
    free_below = np.zeros(size + 2, dtype=np.int32)
    for board in range(len(jumps)):
        for at in range(len(sites)):
            order[at] = sites[at]
        for jump in range(count):
            pick = jump + int(fractions[board, jump, 0] * (len(sites) - jump))
            jumps[board, jump, 0] = order[pick]
            is_free[order[pick]] = False
            order[pick] = order[jump]

        listed = 0
        for square in range(size + 1):
            free[listed] = square
            listed += int(is_free[square])
            free_below[square + 1] = listed

        for jump in range(count):
            start, fraction = jumps[board, jump, 0], fractions[board, jump, 1]
            is_free[start] = True
            low = start + 1 if jump < ladders else max(start - max_span, 0)
            high = min(start + max_span, size) if jump < ladders else start - 1
            choices = free_below[high + 1] - free_below[low]
            if choices:
                jumps[board, jump, 1] = free[free_below[low] + int(fraction * choices)]
            else:
                jumps[board, jump, 1] = low + int(fraction * (high - low + 1))
