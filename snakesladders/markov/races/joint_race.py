"""Players who meet or watch each other, followed one go at a time over all their positions.

`JointRace` lists every joint move, and so has a chain on which to solve and to search.
`axis_race` is for games that are too large for that to be quick.
"""

# ruff: noqa: D102 - Overrides share the docstrings of their base.

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ... import limits
from ..._util import graph
from ..._util.array_types import Floats, Ints, Mask, Numbers
from ..._util.threads import stop_if_halted
from .. import possible_lengths
from ..step import Step
from ..walk import CHANCES, PENDING, STUCK, WON, Negligible, cost_per_step, walk
from .race import Odds, Race, Rounds

_MOSTLY_PENDING = 0.9  # `most_left` looks ahead until at most this share is pending from anywhere.


class JointRace(Race):
    """Several players who move by one table."""

    def rounds(
        self, counting: bool = False, negligible: Negligible | None = None
    ) -> Iterator[Rounds]:
        for steps in _regrouped(self._steps(counting, negligible), self.steps_per_round):
            wins, pending, stuck = steps[..., WON], steps[:, -1, PENDING], steps[:, -1, STUCK]
            yield Rounds(wins, pending + stuck, pending, steps[..., CHANCES:].sum(axis=1))

    def odds(self, line_ups: Ints) -> Iterator[Odds]:
        wins = np.zeros(line_ups.shape)
        for goes in _regrouped(self._goes_from(self.joint.states_of(line_ups)), len(self.starts)):
            wins += goes[..., WON].sum(axis=0).T
            yield Odds(wins, goes[-1, -1, :, PENDING].max(), len(goes))

    @property
    def parts(self) -> dict[Step, list[int]]:
        is_listed = self.joint.moves <= limits.JOINT_MOVES.most
        return {self._step: [self.joint.start]} if is_listed else {}

    @property
    def steps_per_round(self) -> int:
        return len(self.starts) if self.count == "turns" else 1

    @property
    def cost(self) -> int:
        return cost_per_step(self._step, 1) * self.steps_per_round

    @property
    def every_go_is_one_roll(self) -> bool:
        counts, positions = self.chain.counts, slice(self.chain.finish)
        return bool(counts["turns"][positions].all() and counts["rolls"][positions].all())

    @property
    def sure(self) -> bool:
        return bool(self.chain.sure[self.joint.start])

    def endless(self, count: str) -> bool:
        return bool(self.chain.endless(count)[self.joint.start])

    @cached_property
    def shortest(self) -> float:
        return self._in_rounds(possible_lengths.fewest_turns(self.chain)[self.joint.start])

    def longest(self) -> float:
        return self._in_rounds(possible_lengths.longest_game(self.chain, self.joint.start))

    @property
    def contenders(self) -> Mask:
        return np.full(len(self.starts), self.chain.live[self.joint.start])

    @cached_property
    def most_left(self) -> Floats:
        # If from every position at most r is pending after k goes, the mean is below k / (1 - r).
        shares, per_go = self._worst_case()
        most = min(self.affordable(limits.LISTING_WORK) * len(self.starts), limits.BOUNDING_STEPS)
        goes = np.inf
        for taken, share in zip(range(1, most), shares, strict=False):
            if share <= _MOSTLY_PENDING:
                goes = taken / (1 - share)
                break
        with np.errstate(invalid="ignore"):
            return np.append(goes / len(self.starts) + 1, goes * per_go)

    @cached_property
    def _step(self) -> Step:
        return Step(self.chain, self.count)

    def _steps(self, counting: bool, negligible: Negligible | None) -> Iterator[Numbers]:
        """Blocks with a row for each step, and a column for each reading of a `walk`."""

        def in_steps(mass: float, delay: float) -> bool:
            return negligible is not None and negligible(mass, delay / self.steps_per_round)

        start = np.array([self.joint.start])
        for block in walk(self._step, start, counting, in_steps if negligible else None):
            yield block[:, 0]

    def _goes_from(self, positions: Ints) -> Iterator[Floats]:
        """Blocks by go and position, of the chances that this go wins and that it ends pending."""
        return walk(self._step, positions)

    def _worst_case(self) -> tuple[Iterator[float], Floats]:
        """The most that any position has pending after each go, and that one go adds to counts."""
        reached = graph.reachable(self.chain.targets, self.joint.start)

        def shares() -> Iterator[float]:
            pending = self.chain.numbers(self.chain.transient & reached)
            while True:
                stop_if_halted()
                pending = self._step.expected(pending)
                yield pending.max(where=reached, initial=0)

        return shares(), self._step.mean_counts.max(axis=0, where=reached[:, None], initial=0)

    def _in_rounds(self, goes: float) -> float:
        return float(np.ceil(goes / len(self.starts)))


def _regrouped(blocks: Iterator[Numbers], length: int) -> Iterator[Numbers]:
    """Split the first axis of a walk's blocks in two: the round, and the step within it."""
    left: Sequence[Numbers] = []
    for block in blocks:
        steps = np.concatenate([*left, block])
        whole = len(steps) // length * length
        left = [steps[whole:]]
        if whole:
            yield steps[:whole].reshape(-1, length, *steps.shape[1:])
