"""A `JointRace` with too many moves to list, followed by an `AxisStep`."""

# ruff: noqa: D102 - Overrides share the docstrings of their base.

from collections.abc import Iterator
from functools import cached_property
from itertools import count
from math import isclose
from typing import TYPE_CHECKING

import numpy as np

from ... import limits
from ..._util.array_types import Floats, Ints, Mask, Numbers
from ..._util.progress import progress_bar
from ...model.game.game import Game
from ...model.game.joint_table import FEW_MOVES
from ..chain import Chain
from ..walk import STEADY, GeometricFit, Negligible
from .joint_race import JointRace

if TYPE_CHECKING:
    from .axis_step import AxisStep

# Asking whether the tail has turned geometric costs about two goes. So it is asked only once in
# a few rounds, and only when the rate at which games end has almost stopped changing.
_ROUNDS_PER_CHECK, _SETTLED = 4, 1e-5

_Round = tuple[Floats, GeometricFit]
"""A step by each player, and its fit. Each row has what a step won, left pending, newly left stuck,
and added to each count."""


def joint_race(chain: Chain, game: Game) -> "JointRace":
    """The race of a game by the route that suits its size, or a refusal if neither can take it."""
    fields = (chain,) * game.players, game.starts, game.until, "turns", game.table
    race = JointRace(*fields)
    if race.joint.moves <= FEW_MOVES or race.rational or game.table.replies:
        race.joint.check(limits.JOINT_MOVES, race.joint.moves)
        return race
    from .axis_step import check_memory  # Only now, since it loads numba.

    check_memory(race.joint, chain.chances)
    return AxisRace(*fields)


class AxisRace(JointRace):
    """A large game. What the listed chain tells from its graph is found here by stepping back.

    Its rounds are kept, since one question may go through them several times.
    """

    tolerance, drift, least_chance = 1e-12, STEADY, 1e-30

    def affordable(self, work: int) -> int:
        return max(super().affordable(work), limits.LEAST_JOINT_ROUNDS)

    @property
    def cost(self) -> int:
        return self.joint.finish * self.steps_per_round

    @cached_property
    def sure(self) -> bool:
        return not self._reaching(~self._live[0])[0][self.joint.start]

    def endless(self, count: str) -> bool:
        return not self.sure and (count == "turns" or count in self._counting[1])

    def shortest(self) -> float:
        return self._in_rounds(self._live[1])

    @property
    def contenders(self) -> Mask:
        return np.full(len(self.starts), self._live[0][self.joint.start])

    def dead(self) -> Ints:
        """The pieces in some of the positions from which the game cannot end, if it may not."""
        found = np.empty(0, dtype=np.intp) if self.sure else np.flatnonzero(~self._live[0])
        return self.joint.pieces(found[:: len(found) // FEW_MOVES + 1])

    @cached_property
    def _go(self) -> "AxisStep":
        return self._axis_step("turns")

    def _axis_step(self, count: str, dead: Mask | None = None) -> "AxisStep":
        from .axis_step import AxisStep

        return AxisStep(self.joint, self.chains[0].chances, count, dead)

    @cached_property
    def _live(self) -> tuple[Mask, float]:
        """The positions from which the game can finish, and its fewest goes from the start."""
        return self._reaching(np.zeros(self._go.joint.finish, dtype=bool), or_finish=True)

    @cached_property
    def _counting(self) -> tuple[Mask, list[str]]:
        """The positions that may add to a finite mean, and the counts whose mean is infinite.

        A count is endless from a position that may lead to one from which the game can neither
        finish nor come to the last of that count.
        """
        pending, endless = self._live[0], list[str]()
        for name in () if self.sure else self.count_names:
            goes_on = self._reaching(self._go.may_count(name))[0]
            can_stop = self._reaching(self._live[0] | ~goes_on)[0]
            is_endless = self._reaching(~can_stop)[0]
            if is_endless[self.joint.start]:
                endless.append(name)
            else:
                pending = pending | goes_on & ~is_endless
        return pending, endless

    def _reaching(self, wanted: Mask, or_finish: bool = False) -> tuple[Mask, float]:
        """The positions that can lead to those `wanted`, and in how few goes the start can."""
        found, known, fewest = wanted.copy(), np.count_nonzero(wanted), np.inf
        values, before = np.empty((2, len(found)))
        with progress_bar(None, "goes searched", None) as advance:
            for goes in count(1):
                if known == len(found) or not (known or or_finish):
                    break
                np.copyto(values, found)
                self._go.expected(values, before, or_finish)
                found |= before > 0
                fewest = min(fewest, goes) if found[self.joint.start] else fewest
                if known == (known := np.count_nonzero(found)):
                    break
                advance(1)
        return found, fewest

    def _worst_case(self) -> tuple[Iterator[float], Floats]:
        def shares() -> Iterator[float]:
            is_pending = self._counting[0]
            pending, spare = is_pending.astype(float), np.empty(len(is_pending))
            with progress_bar(None, "goes bounded", None) as advance:
                while True:
                    self._go.expected(pending, spare)
                    pending, spare = spare, pending
                    if not self.sure:
                        pending *= is_pending
                    advance(1)
                    yield pending.max()

        return shares(), self._go.most_counts()

    def _goes_from(self, positions: Ints) -> Iterator[Floats]:
        live = self._live[0]
        wins, pending, spare = np.zeros(len(live)), live.astype(float), np.empty(len(live))
        for go in count():
            self._go.expected(wins, spare, at_the_finish=go == 0)
            self._go.expected(pending, wins)
            wins, pending, spare = spare, wins, pending
            yield np.column_stack([wins[positions], pending[positions]])[None]

    def _steps(self, counting: bool, negligible: Negligible | None) -> Iterator[Numbers]:
        if counting and negligible:
            self.most_left  # noqa: B018 - Its arrays are then freed before the walk's are made.
        if self.count != "turns":
            # No game is won without a roll.
            yield np.array([[0.0, 1, 0, *[0] * len(self.count_names)]])
        stuck = 0.0
        for block in self._with_geometric_tail(counting and not self.sure, negligible):
            steps = block.copy()
            steps[:, 2] = stuck + steps[:, 2].cumsum()
            stuck = steps[-1, 2]
            yield steps

    def _with_geometric_tail(
        self, counting: bool, negligible: Negligible | None
    ) -> Iterator[Floats]:
        """The steps of each round, and once that is accurate enough, of a geometric series."""
        if counting not in self._walks:
            self._walks[counting] = [], self._walk(counting)
        kept, walking = self._walks[counting]
        for number in count():
            if number == len(kept):
                try:
                    kept.append(next(walking))
                except BaseException:  # Such as Ctrl-C, after which the walk cannot go on.
                    del self._walks[counting]
                    raise
            steps, fit = kept[number]
            yield steps
            if fit.is_steady or fit.is_close_enough(negligible):
                yield from map(np.concatenate, fit.series(steps))

    @cached_property
    def _walks(self) -> dict[bool, tuple[list[_Round], Iterator[_Round]]]:
        return {}

    def _walk(self, counting: bool) -> Iterator[_Round]:
        is_stuck = None if self.sure else ~(self._counting if counting else self._live)[0]
        step = self._go if self.count == "turns" else self._axis_step(self.count, ~self._live[0])
        return _walk(step, is_stuck)


def _walk(step: "AxisStep", is_stuck: Mask | None) -> Iterator[_Round]:
    """Follow the mass from the start for ever, taking out what is stuck."""
    mass, spare, before = np.zeros((3, step.joint.finish))
    mass[step.joint.start] = 1
    pending = [1.0] * 3  # After each round.
    for number in count(1):
        is_settled = isclose(pending[-1] * pending[-3], pending[-2] ** 2, rel_tol=_SETTLED)
        if checking := is_settled and number % _ROUNDS_PER_CHECK == 0:
            before[:] = mass
        steps = np.zeros((step.joint.players, 3 + len(step.count_names)))
        for row in steps:
            row[0], row[3:] = step.advance(mass, spare)
            mass, spare = spare, mass
            if is_stuck is not None:
                row[2], mass[is_stuck] = mass[is_stuck].sum(), 0
        # What was pending after a step is what is pending now, and all that has left since.
        left = steps[:, 0] + steps[:, 2]
        steps[:, 1] = np.append(mass.sum(), left[:0:-1]).cumsum()[::-1]
        pending.append(steps[-1, 1])
        yield steps, GeometricFit.of(before, mass) if checking else GeometricFit()
