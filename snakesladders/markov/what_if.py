"""The mean length of the game with each jump that could be added.

There are three routes, each slower and more general than the last.

1. Rank-one updates of one factorisation. They subtract, and know nothing of traps.
2. A factorisation for each start ``s``, of the game that stops on landing there. With ``a`` its
   mean, ``h`` its chance of that landing and ``w`` of winning first, a jump to ``e`` makes the mean
   from ``x`` equal to ``a[x] + h[x] a[e] / w[e]``. Nothing is subtracted, and the stopped game's
   graph tells which jumps make a trap and which mend one.
3. A factorisation for each jump, where a rule remembers something inside a turn: a jump then
   changes which states there are.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import limits
from .._util.array_types import Floats, Ints, Mask, Numbers
from ..linalg.solver import eliminate
from ..model.arrivals import rides
from ..model.move_table import MoveTable
from ..rules.jumps import Jumps
from .chain import Chain, representable
from .rank_one import Update, chances_by_square

_CURE = "try the jumps that interest you with replace()"
_MOST_CANCELLATION = 1e3  # The factors are good to about 1e-13, and the promise is 1e-9.
_MOVES_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class WhatIf:
    """A game, its jumps, and the way to `build` the same game with other jumps."""

    table: MoveTable
    chain: Chain
    jumps: Jumps
    chained: bool
    build: Callable[[Jumps], MoveTable]

    def every_jump(self) -> tuple[Ints, Ints, Floats]:
        """The start and end of each jump that could be added, and the mean turns with it."""
        size = self.table.size
        limits.WHAT_IF_SQUARES.check(size, "jump_effects on this board", _CURE)
        squares = np.arange(size + 1)
        rests = rides(size, self.jumps, True).end if self.chained else squares
        free = np.setdiff1d(squares[1:-1], self.jumps.starts)
        row, ends = np.nonzero(free[:, None] != rests)  # Else it goes nowhere, or in a cycle.
        starts = free[row]
        if len(self.chain) > size + 1:
            return starts, ends, self._jump_by_jump(starts, ends)
        return starts, ends, self._by_start(free)[starts, rests[ends]]

    def _by_start(self, starts: Ints) -> Floats:
        """The means by start and resting square: updated where that is safe, else solved anew."""
        self._afford(len(starts))
        means = np.full((len(self.chain),) * 2, np.nan)
        with np.errstate(all="ignore"):
            if self.chain.sure.all():
                means = self._updated()
            for start in starts[np.isnan(means[starts]).any(axis=1)]:
                means[start] = self._stopping_at(start)
        return means

    def _updated(self) -> Floats:
        """NaN wherever too many digits cancel, as they all do for a jump that makes a trap."""
        chain, start, ends_turn = self.chain, self.table.start, self.table.moves.ends_turn
        rewards = (
            (ends_turn @ chain.chances)[:, None],
            chances_by_square(chain, self._landed, self._played),
            chances_by_square(chain, self._landed, self._played & ~ends_turn),
        )
        turns, *landings = np.hsplit(_totals(chain, np.hstack(rewards)), [1, 1 + len(chain)])
        update = Update(turns[:, 0], *landings)
        means = update.means_from(start)
        return np.where(update.cancellation(start, means) < _MOST_CANCELLATION, means, np.nan)

    def _stopping_at(self, square: int) -> Floats:
        """The mean with a jump from `square` to each other."""
        chain, start, ends_turn = self.chain, self.table.start, self.table.moves.ends_turn
        lands, wins = self._played & (self._landed == square), chain.targets == chain.finish
        wins[chain.finish] = False  # In the stopped game a landing leads there too.
        stopped = replace(chain, targets=np.where(lands, chain.finish, chain.targets))
        rewards = np.stack([ends_turn, lands, wins, lands & ~ends_turn]) @ chain.chances
        turns, landing, winning, mid_turn = _totals(stopped, rewards.T).T

        means = np.full(len(chain), turns[start])
        sure = np.full(len(chain), stopped.sure[start])
        if stopped.reaching(lands.any(axis=1))[start]:
            means[:-1] += landing[start] * turns[:-1] / winning[:-1]
            means[-1] += mid_turn[start]
            sure[:-1] &= (stopped.sure & stopped.reaching(wins.any(axis=1)))[:-1]
        return _infinite_unless(sure, means)

    def _jump_by_jump(self, starts: Ints, ends: Ints) -> Floats:
        self._afford(len(starts))
        means, batch = np.empty(len(starts)), 1 + _MOVES_AT_ONCE // self.chain.targets.size
        for first in range(0, len(starts), batch):
            some = slice(first, first + batch)
            means[some] = _side_by_side(list(map(self._with, starts[some], ends[some])))
        return means

    def _with(self, start: int, end: int) -> MoveTable:
        jumps = self.jumps
        return self.build(Jumps(np.append(jumps.starts, start), np.append(jumps.ends, end)))

    def _afford(self, solves: int) -> None:
        limits.SOLVED_MOVES.check(
            solves * self.chain.targets.size, "jump_effects on this board", _CURE
        )

    @property
    def _landed(self) -> Ints:
        """The square from which each move would take a new jump."""
        return self.table.moves.next_state if self.chained else self.table.moves.landed

    @cached_property
    def _played(self) -> Mask:
        """The moves that may take a jump: those that do, when every square has one."""
        size = self.table.size
        everywhere = Jumps(np.arange(1, size), np.full(size - 1, size))
        return self.build(everywhere).moves.ladders > 0


def _side_by_side(tables: list[MoveTable]) -> Floats:
    """The means of several games, solved as one chain, since setting one up is most of the cost."""
    first = tables[0]
    offsets = np.cumsum([0] + [len(table.square) for table in tables[:-1]])
    targets = [
        np.where(table.moves.next_state == first.size, first.size, table.moves.next_state + offset)
        for table, offset in zip(tables, offsets, strict=True)
    ]
    squares = np.concatenate([table.square for table in tables])
    chain = Chain(np.vstack(targets).astype(np.int32), first.size, {}, first.weights, squares)
    turns = np.vstack([table.moves.ends_turn for table in tables]) @ chain.chances
    starts = offsets + first.start
    return _infinite_unless(chain.sure[starts], _totals(chain, turns)[starts])


def _totals(chain: Chain, rewards: Numbers) -> Floats:
    """`Chain.total`, but always by elimination, under which a tiny total keeps its digits."""
    totals = eliminate(chain.within(chain.transient), chain.chances).solve(rewards).values
    totals[~chain.transient] = 0
    return totals


def _infinite_unless(sure: Mask, means: Floats) -> Floats:
    representable(means[sure], "the mean with some jump added")
    return np.where(sure, means, np.inf)
