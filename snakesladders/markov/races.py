"""How a game of one or more players unfolds, round by round.

Players who do not interact need only their own distributions. With ``p`` a player's chance of
finishing on turn ``t`` and ``S`` of not having finished by it, player ``i`` wins in round ``t``
with chance ``p_i(t) prod_{j<i} S_j(t) prod_{j>i} S_j(t - 1)``. Players who capture need the joint
chain. Neither route subtracts, so a small chance keeps its relative accuracy.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._util.array_types import Mask, Numbers
from ..model.move_table import MoveTable
from . import possible_lengths
from .chain import COUNTS, Chain
from .joint_chain import joint_chain
from .moments import Moments
from .step import Step
from .walk import cost_per_step, walk


class Rounds(NamedTuple):
    """Some consecutive rounds, a row each."""

    wins: Numbers
    """A column per player: the chance of winning in this round."""
    survival: Numbers
    """The chance that the game is not over after it."""
    pending: Numbers
    """The part of `survival` whose fate is still open."""
    counts: Numbers
    """If asked for, a column for each of `COUNTS`: how many this round adds, on average."""


@dataclass(frozen=True, eq=False)
class Race(ABC):
    """A board and the squares on which its players begin."""

    table: MoveTable
    solo: Chain
    starts: tuple[int, ...]
    count: str = "turns"

    @abstractmethod
    def rounds(self, counting: bool = False) -> Iterator[Rounds]:
        """Blocks of rounds, for ever.

        A game is pending while it can still finish, or if `counting`, until it is in a pit.
        """

    @property
    @abstractmethod
    def cost(self) -> int:
        """About the multiplications in each round."""

    @property
    @abstractmethod
    def sure(self) -> bool:
        """Whether the game must end."""

    @abstractmethod
    def endless(self, count: str) -> bool:
        """Whether the expected `count` is infinite."""

    @abstractmethod
    def shortest(self) -> float:
        """The fewest rounds that a game can have."""

    @abstractmethod
    def longest(self) -> float:
        """The most rounds that a finished game can have."""

    @property
    @abstractmethod
    def contenders(self) -> Mask:
        """False for the players who are known to have no chance."""

    @cached_property
    def joint(self) -> tuple[Chain, int]:
        """The joint chain, and the state in which it begins."""
        return joint_chain(self.table, self.solo, self.starts)

    @cached_property
    def moments(self) -> Moments:
        """Those of a player alone."""
        return Moments(self.solo, self.count)

    @cached_property
    def _moments_while_live(self) -> Moments:
        doomed = self.solo.transient & ~self.solo.live
        return Moments(self.solo.stopped_on(doomed), self.count) if doomed.any() else self.moments

    def settles_by(self, tail: float, rounds: int, counting: bool = False) -> bool:
        """Whether the moments suggest that so many rounds bring the pending chance to `tail`."""
        hopeful = [start for start in self.starts if self.solo.live[start]]
        if self.solo.rational or not hopeful:
            return True
        surprise = -np.log(tail) / len(hopeful)
        moments = self.moments if counting else self._moments_while_live
        return any(moments.settles_by(start, surprise, rounds) for start in set(hopeful))


def race(table: MoveTable, solo: Chain, starts: tuple[int, ...]) -> Race:
    """The kind of race that these rules make."""
    interacting = len(starts) > 1 and (table.captured_to is not None or table.replies)
    return (CaptureRace if interacting else IndependentRace)(table, solo, starts)


class IndependentRace(Race):
    """Any number of players who never affect each other."""

    def rounds(self, counting: bool = False) -> Iterator[Rounds]:
        distinct, of_player = np.unique(self.starts, return_inverse=True)
        for block in walk(self._step, distinct.tolist(), _gauges(self._step, counting)):
            for part in np.array_split(block, 1 + len(block) * len(of_player) // 2**17):
                yield _combine(part[:, of_player])

    @cached_property
    def _step(self) -> Step:
        return Step(self.solo, self.count)

    @property
    def cost(self) -> int:
        return cost_per_step(self._step, len(set(self.starts))) + 50 * len(self.starts)

    @property
    def sure(self) -> bool:
        return bool(self.solo.sure[list(self.starts)].any())

    def endless(self, count: str) -> bool:
        return not self.sure and bool(self.solo.endless(count)[list(self.starts)].any())

    def shortest(self) -> float:
        return possible_lengths.shortest_game(self.solo, self.starts)[0]

    def longest(self) -> float:
        # A player who must finish bounds the game. Without one, any player may be the last hope.
        able = (self.solo.sure if self.sure else self.solo.live).__getitem__
        lengths = [
            possible_lengths.longest_game(self.solo, start)
            for start in filter(able, set(self.starts))
        ]
        return (min if self.sure else max)(lengths, default=np.inf)

    @property
    def contenders(self) -> Mask:
        return self.solo.live[list(self.starts)]


class CaptureRace(Race):
    """Players who send each other back, followed one go at a time on their joint chain."""

    def rounds(self, counting: bool = False) -> Iterator[Rounds]:
        blocks = walk(self._step, [self.joint[1]], _gauges(self._step, counting))
        for goes in _in_groups(blocks, len(self.starts)):
            wins, pending, stuck = goes[:, :, 0], goes[:, -1, 1], goes[:, -1, 2]
            yield Rounds(wins, pending + stuck, pending, goes[:, :, 3:].sum(axis=1))

    @cached_property
    def _step(self) -> Step:
        return Step(self.joint[0])

    @property
    def cost(self) -> int:
        return cost_per_step(self._step, 1) * len(self.starts)

    @property
    def sure(self) -> bool:
        chain, start = self.joint
        return bool(chain.sure[start])

    def endless(self, count: str) -> bool:
        chain, start = self.joint
        return bool(chain.endless(count)[start])

    def shortest(self) -> float:
        chain, start = self.joint
        return float(np.ceil(possible_lengths.shortest_game(chain, [start])[0] / len(self.starts)))

    def longest(self) -> float:
        return float(np.ceil(possible_lengths.longest_game(*self.joint) / len(self.starts)))

    @property
    def contenders(self) -> Mask:
        return self.solo.live[list(self.starts)] | bool(self.solo.live[self.table.start])


def _gauges(step: Step, counting: bool) -> Numbers:
    """From each state: the chances that a step wins, ends pending, or ends stuck; then counts."""
    chain = step.chain
    won = np.arange(len(step)) == chain.finish
    pending = chain.transient if counting else step.live & ~won
    gauges = [step.chance_of(ending) for ending in (won, pending, ~won & ~pending)]
    for name in COUNTS if counting else ():
        gauges.append(step.gathered(chain.per_roll(chain.counts[name].__getitem__)) * ~won)
    return np.stack(gauges, axis=1)


def _combine(own: Numbers) -> Rounds:
    """The rounds of a race, from readings indexed by turn, player and gauge."""
    finish, pending, stuck = own[:, :, 0], own[:, :, 1], own[:, :, 2]
    after = pending + stuck
    if own.shape[1] == 1:
        return Rounds(finish, after[:, 0], pending[:, 0], own[:, 0, 3:])
    gets_to_play = _earlier(after) * _later(after + finish)
    first_pending = _earlier(stuck) * pending * _later(after)
    counts = (gets_to_play[:, :, None] * own[:, :, 3:]).sum(axis=1)
    return Rounds(gets_to_play * finish, after.prod(axis=1), first_pending.sum(axis=1), counts)


def _earlier(chances: Numbers) -> Numbers:
    """For each player, the product over the players before."""
    return np.hstack([np.ones_like(chances[:, :1]), chances[:, :-1].cumprod(axis=1)])


def _later(chances: Numbers) -> Numbers:
    return _earlier(chances[:, ::-1])[:, ::-1]


def _in_groups(blocks: Iterator[Numbers], size: int) -> Iterator[Numbers]:
    """Regroup one start's readings, to be indexed by round, player and gauge."""
    left: Sequence[Numbers] = []
    for block in blocks:
        goes = np.concatenate([*left, block[:, 0]])
        whole = len(goes) // size * size
        left = [goes[whole:]]
        if whole:
            yield goes[:whole].reshape(-1, size, goes.shape[1])
