"""`Race`: a game of one or more players, as every question about its length sees it.

A race lists its rounds one block after another, and says from the graph of moves whether it must
end. `separate_race` does so for players who never affect each other, and `joint_race` for those
who do.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from ... import limits
from ..._util.array_types import Floats, Ints, Mask, Numbers
from ..._util.progress import progress_bar
from ...errors import LimitError
from ...linalg.elimination import EPSILON
from ...model.game.game import Game
from ...model.game.joint_table import JointTable
from ...model.piece.move_table import MoveTable
from ..chain import NEAR_UNDERFLOW, Chain
from ..long_call import LongCall
from ..moments import Moments
from ..step import Step
from ..walk import Negligible

_COST_OF_A_FRACTION = 2_000  # One operation on fractions, in multiplications of floats.
_COST_OF_A_ROW = 1_000  # Listing one round of even the smallest game, likewise.


class Rounds(NamedTuple):
    """Some consecutive rounds, a row each."""

    wins: Numbers
    """A column per player: the chance that their move ends the game in this round."""
    survival: Numbers
    """The chance that the game is not over after it."""
    pending: Numbers
    """The part of `survival` that may still add to the totals. The rest is stuck for ever."""
    counts: Numbers
    """If asked for, a column for each of `count_names`: what this round adds, on average."""

    @property
    def length(self) -> int:
        """How many rounds these are."""
        return len(self.wins)


class Odds(NamedTuple):
    """Some consecutive rounds of the games from several positions."""

    wins: Floats
    """By position and player, the chance of having won by the last of these rounds."""
    pending: float
    """A bound on what any position has yet to add to that."""
    length: int
    """How many rounds these are."""


Block = TypeVar("Block", Rounds, Odds)


@dataclass(frozen=True, eq=False)
class Race(ABC):
    """Each player's chain and first square, in order of play."""

    chains: tuple[Chain, ...]
    starts: tuple[int, ...]
    until: int = 1
    """How many must finish for the game to end."""
    count: str = "turns"
    """What each row of `rounds` stands for."""
    table: MoveTable | None = None
    """The board that the players share, if they do."""
    long_call: LongCall = field(default_factory=LongCall)
    """The warning of the call that this race serves. A race is made anew for each call."""
    serves: "Race | None" = None
    """The race that the user asked about, if this one is only a step in answering for it."""

    tolerance: ClassVar[float] = 1e-13
    """Relative to each result, the most that a sum over the rounds may leave out."""
    drift: ClassVar[float] = 0
    """The most that each round adds to the relative error of a chance, besides rounding."""
    least_chance: ClassVar[float] = NEAR_UNDERFLOW
    """Games that are rarer than this in all are not followed."""

    @abstractmethod
    def rounds(
        self, counting: bool = False, negligible: Negligible | None = None
    ) -> Iterator[Rounds]:
        """Blocks of rounds, for ever.

        A game is pending while it can still finish, or if `counting`, until it is in a closed
        class. With `negligible`, late rounds may be extrapolated, to an error that it accepts.
        """

    @abstractmethod
    def odds(self, line_ups: Ints) -> Iterator[Odds]:
        """Blocks of rounds from each row of states, which has the mover's first, for ever.

        The chance of finishing is carried back from the goal, so one walk serves all the rows.
        """

    @property
    @abstractmethod
    def parts(self) -> dict[Step, list[int]]:
        """The independent games that make up the race: for each step, the start of each.

        It is empty if the chains are too large to list.
        """

    @property
    @abstractmethod
    def steps_per_round(self) -> int:
        """How many steps each of the `parts` takes in a round."""

    @property
    @abstractmethod
    def cost(self) -> int:
        """About the multiplications in each round."""

    @property
    @abstractmethod
    def every_go_is_one_roll(self) -> bool:
        """Whether no move keeps the turn, and no turn is missed."""

    @property
    @abstractmethod
    def sure(self) -> bool:
        """Whether the game must end."""

    @abstractmethod
    def endless(self, count: str) -> bool:
        """Whether the expected `count` is infinite."""

    @property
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

    @property
    @abstractmethod
    def most_left(self) -> Floats:
        """Upper bounds on the mean rounds, and then the counts, left in any pending game."""

    @property
    def outset(self) -> Ints:
        """The state of each player's chain in which the game begins."""
        return np.array(self.starts)

    @property
    def players(self) -> list[tuple[Chain, int]]:
        """Each player's chain and start."""
        return list(zip(self.chains, self.outset.tolist(), strict=True))

    @property
    def count_names(self) -> list[str]:
        """What its chains count beside turns."""
        return self.chains[0].count_names

    @property
    def rational(self) -> bool:
        """Whether its answers are fractions."""
        return self.chains[0].rational

    @property
    def moments(self) -> Moments:
        """Those of the first player alone."""
        return self._moments[self.chains[0]]

    @cached_property
    def game(self) -> Game:
        """The game of all the pieces, for players who share a board."""
        assert self.table is not None
        return Game(self.table, self.starts, self.until)

    @cached_property
    def joint(self) -> JointTable:
        """The positions of that game."""
        return JointTable(self.game)

    @cached_property
    def chain(self) -> Chain:
        """The chain of those positions, in which a turn is one player's go."""
        joint, own, targets = self.joint, self.chains[0], self.joint.targets
        # Ordered by how far all have come, most moves are short and lead on, as solvers like.
        progress = own.position[joint.pieces()].sum(axis=1)
        order = np.append(progress, joint.players * own.position.max()).astype(np.int32)
        return Chain(targets, joint.finish, joint.counts, own.weights, order, own.number)

    @cached_property
    def seated(self) -> Chain:
        """`with_seats`, for the linear solves that answer where the rounds cannot be summed."""
        players = len(self.starts)
        if self.table is None:
            raise self.too_long("this race", "compare the boards' summaries, or simulate each")
        moves = players * self.joint.moves
        if self.rational:
            states, cure = players * self.joint.size, "leave rational=False"
            limits.RATIONAL_RACE_STATES.check(states, f"a race of {players} players", cure)
        elif moves > limits.SEATED_MOVES.most:
            cure = f"use simulate(games, players={players})"
            raise self.too_long(f"the race of {players} players", cure)
        return with_seats(self.chain, players)

    def summation(self, rounds: int) -> dict[str, Any]:
        """The method and the relative error bound, for ``attrs``, of a walk of so many rounds."""
        if self.rational:
            return {"method": "fractions", "error_bound": 0.0}
        per_round = sum(len(chain.chances) + 2 for chain in self.chains) * EPSILON + self.drift
        return {"method": "summation", "error_bound": rounds * per_round + 2 * self.tolerance}

    def affordable(self, work: int) -> int:
        """How many rounds can be listed with this much work."""
        if self.rational:
            return min(limits.RATIONAL_TURNS.most, work // _COST_OF_A_FRACTION // self.cost)
        return min(limits.TURNS.most, work // self.cost)

    def expect(self, rounds: float) -> None:
        """Say that about so many rounds will be listed, and warn if that will take minutes."""
        work = rounds * self.cost * (_COST_OF_A_FRACTION if self.rational else 1)
        self.expect_work(work)

    def expect_work(self, work: float) -> None:
        """Say that this race will take so many multiplications, and warn if that is minutes."""
        asked = self if self.serves is None else self.serves
        instead = f"for a quick estimate, use simulate(100_000, players={len(asked.starts)})"
        asked.long_call.expect(work, instead)

    def expect_races(self, races: int, work_to_make: float) -> None:
        """Say that the call solves so many races like this one, which all share its `long_call`."""
        self.long_call.games = races
        self.expect_work(work_to_make)

    def expect_to_settle(self, tail: float) -> None:  # noqa: B027
        """Say that rounds will be listed until only `tail` is pending.

        Only a race that is slow to begin need act on it. For any other, `within` is soon enough.
        """

    @property
    def first_few(self) -> int:
        """So many rounds take less time to list than `rounds_to_settle` takes to estimate."""
        return limits.FIRST_LISTING_WORK // (self.cost + _COST_OF_A_ROW)

    def within(
        self,
        blocks: Iterator[Block],
        work: int,
        estimate: Callable[[], float] | None = None,
        total: int | None = None,
    ) -> Iterator[Block]:
        """Pass on the blocks until `work` is spent, with a progress bar that runs to `total`.

        If the caller wants more than the `first_few` rounds, `estimate` is asked how many. The
        blocks stop there if the work does not allow so many.
        """
        listed, most, needed = 0, self.affordable(work), None
        with progress_bar(total, self.count, None) as advance:
            for block in blocks:
                yield block
                listed += block.length
                advance(block.length)
                if estimate is not None and needed is None and listed > self.first_few:
                    needed = estimate()
                    if needed > most:
                        return
                    self.expect(needed)
                if listed >= most:
                    return

    def rounds_to_settle(self, tail: float, counting: bool = False) -> float:
        """About how many rounds bring the pending chance down to `tail`.

        This is an estimate, from the moments of each player's game alone. In fractions it is 0,
        since those moments would cost more than the listing.
        """
        hopeful = [(chain, start) for chain, start in self.players if chain.live[start]]
        if self.rational or not hopeful:
            return 0
        moments = self._moments if counting else self._moments_while_live
        needed = min(self.until, len(hopeful))
        # The game goes on only if `slow` players all do, and they can be picked in so many ways.
        slow = len(hopeful) - needed + 1
        log_rarity = (math.log(math.comb(len(hopeful), slow)) - math.log(tail)) / slow
        rounds = [moments[chain].rare_count(start, log_rarity) for chain, start in hopeful]
        return sorted(rounds)[needed - 1]

    def may_end_early(self, chance: float, rounds: int) -> bool:
        """Whether this share of the games seems to end within `rounds`, whatever the rest do."""

        def in_all(alone: Callable[[Chain], Floats]) -> float:
            found = {chain: alone(chain) for chain in set(self.chains)}
            each = np.array([found[chain][start] for chain, start in self.players])
            return float(at_least(self.until, each, 1 - each))

        def discounted(chain: Chain) -> Floats:
            """The chance of finishing before a random time, whose mean is `rounds`."""
            winning = chain.chance_to_finish_next()
            return chain.discounted(chain.transient, 1 / (rounds + 1)).solve(winning).values

        # The bound from the moments comes first, since it needs no new elimination.
        if in_all(lambda chain: self._moments_while_live[chain].most_within(rounds)) < chance:
            return False
        return in_all(discounted) >= chance

    def too_long(self, what: str, cure: str) -> LimitError:
        """The refusal of something that is too long to follow."""
        return LimitError(
            f"{what} is too long to list: it runs past the limit, for this game, of "
            f"{self.affordable(limits.LISTING_WORK):,} {self.count}; {cure}"
        )

    @cached_property
    def _moments(self) -> dict[Chain, Moments]:
        return {chain: Moments(chain, self.count) for chain in dict.fromkeys(self.chains)}

    @cached_property
    def _moments_while_live(self) -> dict[Chain, Moments]:
        """For each chain, the moments of the count until a piece finishes or no longer can."""
        found = dict(self._moments)
        for chain in found:
            if (doomed := chain.transient & ~chain.live).any():
                found[chain] = Moments(chain.stopped_on(doomed), self.count)
        return found


def with_seats(joint: Chain, players: int) -> Chain:
    """A copy of a joint chain for each player to move, so that a turn is a whole round."""
    states = len(joint) - 1  # All but the finish, which is the last, and which the copies share.
    finish = players * states
    targets, ends = joint.targets[:states], joint.counts["turns"][:states]
    seat, wins = np.arange(players, dtype=np.int32)[:, None, None], targets == joint.finish

    def stacked(by_seat: Numbers, at_the_finish: int) -> Numbers:
        """The copies' rows one after another, and then a row for the finish."""
        rows = np.concatenate(np.broadcast_to(by_seat, (players, *targets.shape)))
        return np.pad(rows, ((0, 1), (0, 0)), constant_values=at_the_finish)

    next_seat = np.where(ends, (seat + 1) % players, seat)
    onward = next_seat * states + targets
    counts = {name: stacked(count[:states], 0) for name, count in joint.counts.items()}
    counts["turns"] = stacked(wins | (ends & (seat == players - 1)), at_the_finish=True)
    return replace(
        joint,
        targets=stacked(np.where(wins, finish, onward), finish),
        counts=counts,
        finish=finish,
        position=np.append(np.tile(joint.position[:states], players), joint.position[-1]),
    )


def at_least(count: int, happens: Numbers, fails: Numbers) -> Numbers:
    """The chance that at least `count` of some independent events happen.

    The events lie along the last axis. The chance that each `fails` is given too, so that nothing
    is subtracted.
    """
    if count == happens.shape[-1]:
        return np.asarray(happens.prod(axis=-1))
    return np.asarray((happens * exactly_before(count, happens, fails)[-1]).sum(axis=-1))


def exactly_before(count: int, happens: Numbers, fails: Numbers) -> Numbers:
    """For each of those events, the chance that exactly ``j`` of the earlier ones happen.

    A new first axis has ``j``, from 0 up to but not including `count`.
    """
    chances = np.zeros((count, *fails.shape), dtype=fails.dtype)
    chances[0, ..., 0], chances[0, ..., 1:] = 1, fails[..., :-1].cumprod(axis=-1)
    if count > 1:
        for event in range(fails.shape[-1] - 1):
            so_far = chances[..., event]
            chances[1:, ..., event + 1] = (
                so_far[1:] * fails[..., event] + so_far[:-1] * happens[..., event]
            )
    return chances


def exactly_after(count: int, happens: Numbers, fails: Numbers) -> Numbers:
    """The same for the later events."""
    return exactly_before(count, happens[..., ::-1], fails[..., ::-1])[..., ::-1]
