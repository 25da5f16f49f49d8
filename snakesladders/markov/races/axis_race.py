"""A `JointRace` with too many moves to list, followed by an `AxisStep`."""

# ruff: noqa: D102 - Overrides share the docstrings of their base.

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import isclose
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ... import limits
from ..._util.array_types import Floats, Ints, Mask, Numbers
from ..._util.progress import progress_bar
from ...model.game.game import Game
from ...model.game.joint_table import FEW_MOVES
from ..chain import NEAR_UNDERFLOW, Chain
from ..distributions import sum_after
from ..long_call import LongCall
from ..walk import CHANCES, NO_FIT, PENDING, STEADY, STUCK, WON, GeometricFit, Negligible
from .joint_race import JointRace

if TYPE_CHECKING:
    from .axis_step import AxisStep

# Asking whether the tail has turned geometric costs about two goes. So it is asked only once in
# a few rounds, and only when the rate at which games end has almost stopped changing.
_ROUNDS_PER_CHECK, _SETTLED_RATE = 4, 1e-5
_GEOMETRIC_BY = 1e-7  # When so little is pending, the rest is usually a geometric series.
_SAMPLED_POSITIONS = 300_000  # An even sample of so many is quick to search for a deadlock.
_SEARCH_GOES = 40  # Finding the positions that can finish takes about as long as so many goes.

_Round = tuple[Floats, GeometricFit]
"""A step by each player, and its fit. Each row has what a step won, left pending, newly left stuck,
and added to each count."""


class _Search(NamedTuple):
    """The positions that can lead to some others."""

    found: Mask
    goes: float
    """The fewest goes in which the start can, or inf."""


class _Counting(NamedTuple):
    """What decides the mean counts of a game that may not end."""

    pending: Mask
    """The positions that may add to a finite mean."""
    endless: list[str]
    """The counts whose mean is infinite."""


def joint_race(chain: Chain, game: Game, long_call: LongCall) -> JointRace:
    """The race of a game by the route that suits its size, or a refusal if neither can take it."""
    chains = (chain,) * game.players
    race = JointRace(chains, game.starts, game.until, table=game.table, long_call=long_call)
    if race.joint.moves <= FEW_MOVES or race.rational or game.table.replies is not None:
        race.joint.check(limits.JOINT_MOVES, race.joint.moves)
        return race
    from .axis_step import check_memory  # Only now, since it loads numba.

    check_memory(race.joint, chain.chances)
    return AxisRace(chains, game.starts, game.until, table=game.table, long_call=long_call)


@dataclass(frozen=True, eq=False)
class AxisRace(JointRace):
    """A large game. What the listed chain tells from its graph is found here by stepping back.

    Its rounds are kept, since one question may go through them several times. Each is so costly
    that a sum stops a little sooner than in a smaller game.
    """

    tolerance = 1e-12
    drift = STEADY
    least_chance = 1e-30

    _walks: dict[bool, tuple[list[_Round], Iterator[_Round]]] = field(
        default_factory=dict, init=False
    )
    """By whether they follow games that cannot end: the rounds walked so far, and the rest."""

    def affordable(self, work: int) -> int:
        return max(super().affordable(work), limits.LEAST_JOINT_ROUNDS)

    @property
    def cost(self) -> int:
        return self.joint.size * self.steps_per_round

    def expect(self, rounds: float) -> None:
        self._expect_steps(min(rounds * self.steps_per_round, self._steps_to_settle(_GEOMETRIC_BY)))

    def expect_to_settle(self, tail: float) -> None:
        self._expect_steps(self._steps_to_settle(tail))

    @property
    def every_go_is_one_roll(self) -> bool:
        return bool(self.game.moves.ends_turn.all() and self.game.moves.rolled.all())

    @cached_property
    def sure(self) -> bool:
        return not self._reaching(~self._live.found).found[self.joint.start]

    def endless(self, count: str) -> bool:
        return not self.sure and (count == "turns" or count in self._counting.endless)

    @cached_property
    def shortest(self) -> float:
        return self._in_rounds(self._live.goes)

    @property
    def contenders(self) -> Mask:
        return np.full(len(self.starts), self._live.found[self.joint.start])

    def dead(self) -> Ints:
        """The pieces in some of the positions from which the game cannot end, if it may not."""
        found = np.empty(0, dtype=np.intp) if self.sure else np.flatnonzero(~self._live.found)
        stride = len(found) // _SAMPLED_POSITIONS + 1
        return self.joint.pieces(found[::stride])

    def _steps_to_settle(self, tail: float) -> float:
        """About the steps after which only `tail` is pending, or as many as the limit allows."""
        players, tail = len(self.starts), max(tail, _GEOMETRIC_BY)
        if not self.chains[0].sure[self.outset].all():
            # If the others can be stuck, one piece may have to become so rare by itself.
            tail = max(tail**players, NEAR_UNDERFLOW)
        most = self.affordable(limits.LISTING_WORK) * self.steps_per_round
        return min(players * self.rounds_to_settle(tail), most)

    def _expect_steps(self, steps: float) -> None:
        from .axis_step import work_of

        self.expect_work(work_of(self.joint, self.chains[0].chances, _SEARCH_GOES + steps))

    @cached_property
    def _go(self) -> "AxisStep":
        return self._axis_step("turns")

    def _axis_step(self, count: str, dead: Mask | None = None) -> "AxisStep":
        from .axis_step import AxisStep

        # Making a step is slow, so if there is no estimate yet, the warning cannot wait for one.
        if not self.long_call.has_estimate:
            self.expect_to_settle(_GEOMETRIC_BY)
        return AxisStep(self.joint, self.chains[0].chances, count, dead)

    @cached_property
    def _live(self) -> _Search:
        """The positions from which the game can finish, and its fewest goes from the start."""
        return self._reaching(np.zeros(self.joint.size, dtype=bool), or_finish=True)

    @cached_property
    def _counting(self) -> _Counting:
        """Search for the positions and counts that decide the means.

        A count is endless from a position that may lead to one from which the game can neither
        finish nor come to the last of that count.
        """
        pending = self._live.found
        endless: list[str] = []
        if self.sure:
            return _Counting(pending, endless)
        for name in self.count_names:
            goes_on = self._reaching(self._go.may_count(name)).found
            can_stop = self._reaching(self._live.found | ~goes_on).found
            is_endless = self._reaching(~can_stop).found
            if is_endless[self.joint.start]:
                endless.append(name)
            else:
                pending = pending | (goes_on & ~is_endless)
        return _Counting(pending, endless)

    def _reaching(self, wanted: Mask, or_finish: bool = False) -> _Search:
        """The positions that can lead to those `wanted`, themselves included."""
        found, fewest = wanted.copy(), np.inf
        if not wanted.any() and not or_finish:
            return _Search(found, fewest)
        go = self._go
        values, a_go_earlier = np.empty((2, len(found)))
        with progress_bar(None, "goes searched", None) as advance:
            for goes in itertools.count(1):
                known = np.count_nonzero(found)
                np.copyto(values, found)
                go.expected(values, a_go_earlier, at_the_finish=float(or_finish))
                found |= a_go_earlier > 0
                if found[self.joint.start]:
                    fewest = min(fewest, goes)
                if np.count_nonzero(found) == known or found.all():
                    break
                advance(1)
        return _Search(found, fewest)

    def _worst_case(self) -> tuple[Iterator[float], Floats]:
        def shares() -> Iterator[float]:
            is_pending = self._counting.pending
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
        live = self._live.found
        wins, pending, spare = np.zeros(len(live)), live.astype(float), np.empty(len(live))
        for go in itertools.count():
            self._go.expected(wins, spare, at_the_finish=1 if go == 0 else 0)
            wins, spare = spare, wins
            self._go.expected(pending, spare)
            pending, spare = spare, pending
            block = np.zeros((1, len(positions), CHANCES))
            block[..., WON], block[..., PENDING] = wins[positions], pending[positions]
            yield block

    def _steps(self, counting: bool, negligible: Negligible | None) -> Iterator[Numbers]:
        if self.count != "turns":
            no_rolls = np.zeros((1, CHANCES + len(self.count_names)))
            no_rolls[0, PENDING] = 1  # Before the first roll, every game is pending.
            yield no_rolls
        stuck = 0.0
        follows_doomed = counting and not self.sure  # A game that cannot end may still add counts.
        for block in self._with_geometric_tail(follows_doomed, negligible):
            steps = block.copy()
            steps[:, STUCK] = stuck + steps[:, STUCK].cumsum()
            stuck = steps[-1, STUCK]
            yield steps

    def _with_geometric_tail(
        self, follows_doomed: bool, negligible: Negligible | None
    ) -> Iterator[Floats]:
        """The steps of each round, and once that is accurate enough, of a geometric series."""
        if follows_doomed not in self._walks:
            self._walks[follows_doomed] = [], self._walk(follows_doomed)
        so_far, later = self._walks[follows_doomed]
        for number in itertools.count():
            if number == len(so_far):
                so_far.append(next(later))
            steps, fit = so_far[number]
            yield steps
            if fit.is_steady or fit.is_close_enough(negligible):
                yield from map(np.concatenate, fit.series(steps))
                return

    def _walk(self, follows_doomed: bool) -> Iterator[_Round]:
        live = self._live.found
        is_stuck = None if self.sure else ~(self._counting.pending if follows_doomed else live)
        step = self._go if self.count == "turns" else self._axis_step(self.count, dead=~live)
        return _following_the_mass(step, is_stuck)


def _following_the_mass(step: "AxisStep", is_stuck: Mask | None) -> Iterator[_Round]:
    """Follow the mass from the start for ever, taking out what is stuck."""
    mass, spare, before = np.zeros((3, step.joint.size))
    mass[step.joint.start] = 1
    pending, rates = 1.0, [1.0, 1.0]  # Each rate is the share of the pending that a round leaves.
    for number in itertools.count(1):
        is_settled = isclose(rates[-1], rates[-2], rel_tol=_SETTLED_RATE)
        checking = is_settled and number % _ROUNDS_PER_CHECK == 0
        if checking:
            before[:] = mass
        steps = np.zeros((step.joint.players, CHANCES + len(step.count_names)))
        for row in steps:
            row[WON], row[CHANCES:] = step.advance(mass, spare)
            mass, spare = spare, mass
            if is_stuck is not None:
                row[STUCK] = mass[is_stuck].sum()
                mass[is_stuck] = 0
        # What was pending after a step is what is pending now, and all that has left since.
        left = steps[:, WON] + steps[:, STUCK]
        steps[:, PENDING] = mass.sum() + sum_after(left)
        rates.append(steps[-1, PENDING] / pending if pending else 0)
        pending = steps[-1, PENDING]
        yield steps, GeometricFit.of(before, mass) if checking else NO_FIT
