"""The total of a count over several players who never meet.

Each player is followed alone, by turn and by count. Their counts are independent, so the chances of
their sum are a convolution. If they all play to the end, their turns do not matter.
"""

import itertools
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ... import limits
from ..._util.array_types import Floats
from ..._util.progress import progress_bar
from ..chain import Chain
from ..distributions import Listing, by_turn, sum_after
from .race import Race
from .separate_race import SeparateRace

# A run of counts grows as the square root of the count. Moving one costs about so many sparse
# multiplications, times that root.
_COST_OF_A_RUN = 1.5
_COST_OF_A_PLAYER = 4 * limits.CALL_COST  # The Python that combines one player for one place.
_CONVOLUTION_GAIN = 10  # So many of a convolution's multiplications cost as much as a sparse one.
_EMPTY_ROWS = 1_024  # The rows in a block that holds no games.


@dataclass(frozen=True, eq=False)
class _ByCount:
    """Chances, split by a count that runs up from `lowest`.

    It is a polynomial in which the count is the power. A sum is the chance of either of two
    disjoint events. A product is the chance of both of two independent ones, whose counts add.
    """

    lowest: int
    chances: Floats

    def __len__(self) -> int:
        return len(self.chances)

    def __add__(self, other: "_ByCount") -> "_ByCount":
        if len(self) == 0 or len(other) == 0:
            return other if len(self) == 0 else self
        lowest = min(self.lowest, other.lowest)
        chances = np.zeros(max(self.stop, other.stop) - lowest)
        for each in self, other:
            first = each.lowest - lowest
            chances[first : first + len(each)] += each.chances
        return _ByCount(lowest, chances)

    def __mul__(self, other: "_ByCount") -> "_ByCount":
        if len(self) == 0 or len(other) == 0:
            return _NEVER
        return _ByCount(self.lowest + other.lowest, np.convolve(self.chances, other.chances))

    @property
    def stop(self) -> int:
        """The count after its last."""
        return self.lowest + len(self)

    def padded(self, first: int, last: int) -> Floats:
        """The chances from count `first` on, with zeros where needed to reach count `last`."""
        chances = np.zeros(max(last + 1, self.stop) - first)
        if (lowest := max(self.lowest, first)) < self.stop:
            chances[lowest - first : self.stop - first] = self.chances[lowest - self.lowest :]
        return chances

    def trimmed(self, negligible: float) -> "_ByCount":
        """Without the counts at either end whose chance is negligible."""
        kept = np.flatnonzero(self.chances >= negligible)
        if not len(kept):
            return _NEVER
        return _ByCount(self.lowest + int(kept[0]), self.chances[kept[0] : kept[-1] + 1])


_NEVER, _ALWAYS = _ByCount(0, np.zeros(0)), _ByCount(0, np.ones(1))


@dataclass(frozen=True)
class _Player:
    """One player's chances by count after some turn."""

    playing: _ByCount
    finished: _ByCount
    just_finished: _ByCount
    """The part of `finished` that finished on this very turn."""


def until_all_finish(
    race: Race, chain: Chain, name: str, rows: int | None, negligible: float, cure: str
) -> Iterator[Listing]:
    """Blocks of the listing of one of the `chain`'s counts, if every player plays to the end."""
    own = {}
    for start in set(race.starts):
        alone = SeparateRace((chain,), (start,), count=name, serves=race)
        own[start] = by_turn(alone, rows, negligible, cure=cure)
    total, unlisted = _ALWAYS, 0.0  # `unlisted` is the chance that a player outlasts their rows.
    for start in race.starts:
        listing = own[start]
        if len(total) * len(listing.pmf) * len(race.starts) > limits.LISTING_WORK:
            return
        unlisted += total.chances.sum() * listing.survival[-1]
        total = (total * _ByCount(0, listing.pmf).trimmed(negligible)).trimmed(negligible)
    pmf = total.padded(0, 0)
    later, pending = sum_after(pmf), sum(own[start].pending[-1] for start in race.starts)
    yield Listing(pmf, later + unlisted, later + pending)
    yield from _empty_rows(unlisted, pending)


def round_by_round(
    race: Race, chain: Chain, name: str, rows: int | None, tol: float, negligible: float
) -> Iterator[Listing]:
    """Blocks of the listing of one of the `chain`'s counts. They stop if the work limit is hit.

    A row is given out as soon as every game that is still going has a higher count.
    """
    origins, terms = set(race.starts), len(race.starts) * race.until
    rounds = race.rounds_to_settle(tol)
    if name == "rolls" and rows is not None:
        rounds = min(rounds, rows)
    usual_count = np.fmin(chain.mean(name).values[list(origins)].max(), max(rounds, 0))
    per_move = _COST_OF_A_RUN * math.sqrt(1 + usual_count)
    cost = len(origins) * per_move * chain.targets.size + (terms + 1) * _COST_OF_A_PLAYER
    if rounds * cost > limits.LISTING_WORK:
        return
    rivals = {start: race.starts.count(start) - 1 if race.until == 1 else 0 for start in origins}
    walks = {at: _after_each_turn(chain, name, at, negligible, rivals[at]) for at in origins}
    after = {start: next(walk) for start, walk in walks.items()}
    ended, listed, spent = _NEVER, 0, 0.0
    with progress_bar(None, "turns", None) as advance:
        for pending in itertools.chain.from_iterable(block.pending for block in race.rounds()):
            before, after = after, {start: next(walk) for start, walk in walks.items()}
            players = [(before[start], after[start]) for start in race.starts]
            ending, going = _one_round(players, race.until, negligible)
            ended += ending
            settled = pending < negligible or len(going) == 0
            # No game that is still going can add to the rows from `listed` up to `known`.
            known = max(ended.stop if settled else going.lowest, listed)
            pmf = ended.padded(listed, known)
            later = sum_after(pmf)
            if known > listed:
                block = Listing(pmf, later + going.chances.sum(), later + pending)
                yield block.head(known - listed)
            ended = _ByCount(known, pmf[known - listed :]).trimmed(sys.float_info.min)
            listed = known
            if settled:
                yield from _empty_rows(going.chances.sum(), 0)
                return
            advance(1)
            spent += cost + terms * len(going) ** 2 // _CONVOLUTION_GAIN
            if spent > limits.LISTING_WORK:
                return


def _empty_rows(survival: float, pending: float) -> Iterator[Listing]:
    """Endless blocks of rows in which no game ends, for a caller who wants a set number of rows."""
    columns = (np.full(_EMPTY_ROWS, float(chance)) for chance in (0, survival, pending))
    return itertools.repeat(Listing(*columns))


def _after_each_turn(
    chain: Chain, name: str, start: int, negligible: float, rivals: int
) -> Iterator[_Player]:
    """One player's chances by count, before the first turn and then after each."""
    from .own_counts import by_turn_and_count  # Only now, since it loads numba.

    finished = _NEVER
    yield _Player(_ALWAYS, _NEVER, _NEVER)
    for chances in by_turn_and_count(chain, name, start, negligible, rivals):
        playing, just_finished = (_ByCount(0, each).trimmed(negligible) for each in chances)
        finished += just_finished
        yield _Player(playing, finished, just_finished)


def _one_round(
    players: list[tuple[_Player, _Player]], until: int, negligible: float
) -> tuple[_ByCount, _ByCount]:
    """By total count, the chance that the game ends in a round, and that it goes on after it.

    Each player is given as they are before the round and after it. The game ends on the go of a
    player who finishes when exactly ``until - 1`` others have. Those who come earlier in the
    order have then played this round, and those who come later have not.
    """

    def joined_by(others: list[_ByCount], player: _Player) -> list[_ByCount]:
        return [
            (same * player.playing + one_fewer * player.finished).trimmed(negligible)
            for same, one_fewer in zip(others, [_NEVER, *others], strict=False)
        ]

    # Each list covers the players so far, and is indexed by how many of them have finished.
    # In `ending` one of them ends the game, and is not counted among those.
    going, ending = [_ALWAYS] + [_NEVER] * (until - 1), [_NEVER] * until
    for before, after in players:
        ending = [
            earlier + others * after.just_finished
            for earlier, others in zip(joined_by(ending, before), going, strict=True)
        ]
        going = joined_by(going, after)
    return ending[-1], sum(going, _NEVER)
