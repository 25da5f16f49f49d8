"""Players who never affect each other, and so need only their own distributions.

With ``p`` a player's chance of finishing on turn ``t`` and ``S`` of not having finished by it,
player ``i`` wins in round ``t`` with chance ``p_i(t) prod_{j<i} S_j(t) prod_{j>i} S_j(t - 1)``.
To come in place ``k``, exactly ``k - 1`` of the others must have finished by those same turns.
Nothing is subtracted, so a small chance keeps its relative accuracy.
"""

# ruff: noqa: D102 - Overrides share the docstrings of their base.

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..._util import graph
from ..._util.array_types import Floats, Ints, Mask, Numbers
from .. import possible_lengths
from ..chain import Chain
from ..step import Step
from ..walk import CHANCES, PENDING, STUCK, WON, Negligible, cost_per_step, walk
from .race import Odds, Race, Rounds, at_least, exactly_after, exactly_before

_CELLS_COMBINED = 1 << 17  # The most turns times players times places that are combined at once.
_COST_OF_A_CELL = 50  # Combining one of those, in multiplications.


class SeparateRace(Race):
    """Any number of players, on one board or each on their own."""

    def rounds(
        self, counting: bool = False, negligible: Negligible | None = None
    ) -> Iterator[Rounds]:
        # Players with the same chain and start share one column of the walks' readings.
        walked = self._distinct_starts_on.items()
        walks = [walk(self._step_of[chain], np.array(starts), counting) for chain, starts in walked]
        columns = [(chain, start) for chain, starts in walked for start in starts]
        seats = [columns.index(player) for player in self.players]
        cdf = np.zeros((1, len(seats)), dtype=self.chains[0].chances.dtype)
        for block in _side_by_side(walks):
            parts = 1 + len(block) * self._cells_per_round // _CELLS_COMBINED
            for part in np.array_split(block, min(len(block), parts)):
                own = part[:, seats]
                cdf = np.concatenate([cdf[-1:], own[..., WON]]).cumsum(axis=0)
                yield _until_last(own, cdf) if self._all_finish else _until(self.until, own, cdf)

    def odds(self, line_ups: Ints) -> Iterator[Odds]:
        step = self._step_of[self.chains[0]]  # Only players who share a board have positions.
        states, columns = np.unique(line_ups, return_inverse=True)
        seats = columns.reshape(line_ups.shape).T
        wins = np.zeros(seats.shape)
        for block in walk(step, states):
            # A row for each state, with its turns side by side, is quick to look up.
            won, pending, stuck = (block[..., each].T.copy() for each in (WON, PENDING, STUCK))
            unfinished = pending + stuck
            parts = 1 + len(block) * seats.size // _CELLS_COMBINED
            for games in np.array_split(np.arange(len(line_ups)), parts):
                pieces = seats[:, games]
                wins[:, games] += _first_to_finish(won[pieces], unfinished[pieces])
            any_pending, none_finished = pending[seats, -1].sum(0), unfinished[seats, -1].prod(0)
            undecided = np.minimum(any_pending, none_finished)
            yield Odds(wins.T, undecided.max(), len(block))

    @property
    def parts(self) -> dict[Step, list[int]]:
        return {self._step_of[chain]: starts for chain, starts in self._starts_on.items()}

    @property
    def steps_per_round(self) -> int:
        return 1

    @cached_property
    def cost(self) -> int:
        starts = self._distinct_starts_on
        walks = (cost_per_step(self._step_of[chain], len(starts[chain])) for chain in starts)
        return sum(walks) + _COST_OF_A_CELL * self._cells_per_round

    @property
    def every_go_is_one_roll(self) -> bool:
        return all(
            chain.counts[name].all() for chain in self._starts_on for name in ("turns", "rolls")
        )

    @cached_property
    def sure(self) -> bool:
        return sum(bool(chain.sure[start]) for chain, start in self.players) >= self.until

    def endless(self, count: str) -> bool:
        return not self.sure and any(
            chain.endless(count)[starts].any() for chain, starts in self._starts_on.items()
        )

    @cached_property
    def shortest(self) -> float:
        fewest = [possible_lengths.fewest_turns(chain)[at] for chain, at in self._starts_on.items()]
        return float(np.sort(np.concatenate(fewest))[self.until - 1])

    def longest(self) -> float:
        # If enough players must finish, they bound the game. If not, it can wait for any player.
        if self.contenders.sum() < self.until:
            return np.inf
        able = [
            (chain, start)
            for chain, start in self.players
            if (chain.sure if self.sure else chain.live)[start]
        ]
        longest = {player: possible_lengths.longest_game(*player) for player in set(able)}
        lengths = sorted(longest[player] for player in able)
        return lengths[self.until - 1] if self.sure else lengths[-1]

    @property
    def contenders(self) -> Mask:
        return np.array([chain.live[start] for chain, start in self.players])

    @cached_property
    def most_left(self) -> Floats:
        # The game is settled once every piece is, which is within the sum of their waits.
        rounds, per_round = 0.0, np.zeros(len(self.count_names))
        for chain, starts in self._starts_on.items():
            reached = graph.reachable(chain.targets, starts)
            rounds += len(starts) * chain.mean("turns").values[reached].max()
            per_round += len(starts) * self._step_of[chain].mean_counts[reached].max(axis=0)
        return np.append(rounds, per_round * rounds)

    @property
    def _all_finish(self) -> bool:
        return len(self.starts) > 1 and self.until == len(self.starts)

    @property
    def _cells_per_round(self) -> int:
        return len(self.starts) * (1 if self._all_finish else self.until)

    @cached_property
    def _step_of(self) -> dict[Chain, Step]:
        """One turn on each chain."""
        return {chain: Step(chain, self.count) for chain in self._starts_on}

    @cached_property
    def _starts_on(self) -> dict[Chain, list[int]]:
        """The starts of the players on each chain."""
        starts: dict[Chain, list[int]] = {}
        for chain, start in self.players:
            starts.setdefault(chain, []).append(start)
        return starts

    @cached_property
    def _distinct_starts_on(self) -> dict[Chain, list[int]]:
        return {chain: sorted(set(starts)) for chain, starts in self._starts_on.items()}


def _until(place: int, own: Numbers, cdf: Numbers) -> Rounds:
    """The rounds of a game that ends when this place is filled, from each player's readings.

    The players' `cdf` runs from the turn before those readings to their last.
    """
    won, pending, stuck = own[..., WON], own[..., PENDING], own[..., STUCK]
    unfinished = pending + stuck

    def too_few(earlier: Numbers, later: Numbers) -> Numbers:
        """The chance that fewer than `place` have finished, given the chances on either side."""
        return np.asarray((earlier[::-1] * later.cumsum(axis=0)).sum(axis=0))

    # When a player's go comes, the earlier seats have had this turn and the later ones have not.
    earlier = exactly_before(place, cdf[1:], unfinished)
    later = exactly_after(place, cdf[:-1], unfinished + won)
    # A pending game is counted once, under the first of its players who is pending.
    first_pending = pending * too_few(
        exactly_before(place, cdf[1:], stuck), exactly_after(place, cdf[1:], unfinished)
    )
    return Rounds(
        won * (earlier * later[::-1]).sum(axis=0),
        at_least(won.shape[-1] - place + 1, unfinished, cdf[1:]),
        first_pending.sum(axis=-1),
        (too_few(earlier, later)[..., None] * own[..., CHANCES:]).sum(axis=-2),
    )


def _first_to_finish(won: Floats, unfinished: Floats) -> Floats:
    """By player and game, the wins in some turns. Both arguments are by player, game and turn."""
    others = np.ones_like(won)
    for seat in range(1, len(won)):
        np.multiply(others[seat - 1], unfinished[seat - 1], out=others[seat])
    later = np.ones_like(won[0])
    for seat in range(len(won) - 1, 0, -1):
        later *= unfinished[seat] + won[seat]
        others[seat - 1] *= later
    return np.asarray(np.einsum("pgt,pgt->pg", won, others))


def _until_last(own: Numbers, cdf: Numbers) -> Rounds:
    """`_until` for the last place, in time that does not grow as the square of the players."""
    won, pending, stuck = own[..., WON], own[..., PENDING], own[..., STUCK]
    unfinished = pending + stuck
    # The chances that none of the earlier players is unfinished, and none of the later.
    earlier = exactly_before(1, unfinished, cdf[1:])[0]
    later = exactly_after(1, unfinished + won, cdf[:-1])[0]
    return Rounds(
        won * earlier * later,
        at_least(1, unfinished, cdf[1:]),
        at_least(1, pending, cdf[1:] + stuck),
        own[..., CHANCES:].sum(axis=-2),
    )


def _side_by_side(walks: list[Iterator[Numbers]]) -> Iterator[Numbers]:
    """Join the starts of several walks, whose blocks may differ in length."""
    held = [next(each) for each in walks]
    while True:
        steps = min(map(len, held))
        yield np.hstack([block[:steps] for block in held])
        held = [
            block[steps:] if len(block) > steps else next(each)
            for block, each in zip(held, walks, strict=True)
        ]
