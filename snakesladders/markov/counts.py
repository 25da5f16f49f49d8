"""The distribution of a total over all the players: of rolls, ladders, snakes or landings.

There are three routes. None of them subtracts, so a small chance is not lost in a large one.

- Where every go is one roll, the rolls are read off the race's own rounds.
- One piece, or pieces that meet, make one chain. It is walked with one count as its step.
- Players who never meet are followed one by one, by turn and count, and combined by convolution.
  If they all play to the end, their turns do not matter.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import limits
from .._util.array_types import Floats, Mask
from .._util.graph import matrix_of
from .._util.progress import progress_bar
from ..errors import LimitError
from ..model.piece.move_table import Moves
from .chain import Chain
from .distributions import Listing, by_turn, collected, sum_after
from .races.joint_race import JointRace
from .races.race import Race, Rounds
from .races.separate_race import SeparateRace

Counted = str | int
"""One of `MOVE_COUNTS`, or the square whose landings are counted."""

_Matrices = dict[int, Any]
"""For each count, the sparse matrix that moves mass by the moves that add so many."""

_USUAL_WIDTH = 100  # About how many different counts a piece can have after a given turn.
_ENOUGH = 1e-17  # A chance that cannot show in a sum near 1.


def name_of(counted: Counted) -> str:
    """What the rows of a listing count."""
    return counted if isinstance(counted, str) else "landings"


def by_count(race: Race, counted: Counted, rows: int | None, tol: float, *, cure: str) -> Listing:
    """List the total with which a game finishes, from 0. `rows` and `tol` are as in `Lister`."""
    name, players = name_of(counted), len(race.starts)
    if players > 1 and counted == "rolls" and _every_go_is_one_roll(race):
        goes = by_turn(race, rows, tol, cure=cure, read=_by_go)
        no_rolls = Listing(np.zeros(1), np.ones(1), np.ones(1))
        return Listing._make(np.append(*each)[:rows] for each in zip(no_rolls, goes, strict=True))
    if counted == "rolls" and isinstance(race, JointRace):
        return by_turn(replace(race, count=name), rows, tol, cure=cure)
    if players == 1 or isinstance(race, JointRace):
        chain, start = _whole_chain(race, counted)
        return by_turn(SeparateRace((chain,), (start,), count=name), rows, tol, cure=cure)
    # Chances below this are dropped. They are far below `tol`, but above a float's underflow.
    negligible = max(1e-13 * min(tol or 1, 1e-7), 1e-305)
    if race.until == players:
        blocks = _until_all_finish(race, counted, rows, negligible, cure)
    else:
        blocks = _round_by_round(race, counted, rows, tol or negligible, negligible)
    if (listing := collected(blocks, rows, tol)) is None:
        raise LimitError(f"the {name} of {players} players here are too many to list; {cure}")
    return listing


def rolls_in(minutes: float, seconds_per_roll: float) -> int:
    """How many rolls fit in a time, allowing for the rounding of `minutes`."""
    return math.floor(min(60 * minutes / seconds_per_roll * (1 + 1e-14), 1e18))


def chance_within(race: Race, rolls: list[int]) -> Floats:
    """For each number of rolls, the chance that the game takes at most so many."""
    cure = "ask about a shorter time, or simulate"
    cdf = by_count(race, "rolls", max(rolls, default=0) + 1, _ENOUGH, cure=cure).cdf
    return cdf[[min(each, len(cdf) - 1) for each in rolls]]


def _every_go_is_one_roll(race: Race) -> bool:
    moves = race.game.moves
    return race.until == 1 and bool(moves.ends_turn.all() and moves.rolled.all())


def _by_go(rounds: Rounds) -> Listing:
    """A row for each player's go in each of these rounds."""
    later = sum_after(rounds.wins)
    survival, pending = (each[:, None] + later for each in (rounds.survival, rounds.pending))
    return Listing(rounds.wins.ravel(), survival.ravel(), pending.ravel())


def _whole_chain(race: Race, counted: Counted) -> tuple[Chain, int]:
    """A chain that counts this, and its start. It is one piece's, unless the pieces meet."""
    together = isinstance(race, JointRace)
    chain, start = (race.chain, race.joint.start) if together else race.players[0]
    if isinstance(counted, str):
        return chain, start
    game = race.game
    landings = _landings(game.moves, counted, game.table.goal)
    landings = race.joint.per_move(landings) if together else landings
    return replace(chain, counts={**chain.counts, "landings": landings}), start


def _landings(moves: Moves, square: int, goal: int) -> Mask:
    """The moves that count as a landing on this square."""
    lands = (moves.landed == square) & moves.played
    lands[..., goal, :] = False  # A piece that has finished does not roll.
    return np.asarray(lands)


@dataclass(frozen=True, eq=False)
class _ByCount:
    """Chances, split along their last axis by a count that runs up from `lowest`.

    It is a polynomial in which the count is the power. A sum is the chance of either of two
    disjoint events. A product is the chance of both of two independent ones, whose counts add.
    """

    lowest: int
    chances: Floats

    def __len__(self) -> int:
        return int(self.chances.shape[-1])

    def __add__(self, other: "_ByCount") -> "_ByCount":
        if not self or not other:
            return self or other
        lowest = min(self.lowest, other.lowest)
        width = max(self.lowest + len(self), other.lowest + len(other)) - lowest
        chances = np.zeros((*self.chances.shape[:-1], width))
        for each in (self, other):
            chances[..., each.lowest - lowest :][..., : len(each)] += each.chances
        return _ByCount(lowest, chances)

    def __mul__(self, other: "_ByCount") -> "_ByCount":
        if not self or not other:
            return _NEVER
        return _ByCount(self.lowest + other.lowest, np.convolve(self.chances, other.chances))

    def trimmed(self, negligible: float) -> "_ByCount":
        """Without the counts at either end whose chance is negligible."""
        kept = np.flatnonzero(np.atleast_2d(self.chances).sum(axis=0) >= negligible)
        if not len(kept):
            return _NEVER
        return _ByCount(self.lowest + int(kept[0]), self.chances[..., kept[0] : kept[-1] + 1])


_NEVER, _ALWAYS = _ByCount(0, np.zeros(0)), _ByCount(0, np.ones(1))


@dataclass(frozen=True)
class _Player:
    """One player's chances by count after some turn."""

    playing: _ByCount
    finished: _ByCount
    just_finished: _ByCount
    """The part of `finished` that finished on this very turn."""


def _until_all_finish(
    race: Race, counted: Counted, rows: int | None, negligible: float, cure: str
) -> Iterator[Listing]:
    """Blocks of the listing for players who never meet, and each play their own game to its end."""
    chain, name = _whole_chain(race, counted)[0], name_of(counted)
    own = {
        start: by_turn(SeparateRace((chain,), (start,), count=name), rows, negligible, cure=cure)
        for start in set(race.starts)
    }
    total, unlisted = _ALWAYS, 0.0  # `unlisted` is the chance that a player outlasts their rows.
    for listing in map(own.__getitem__, race.starts):
        if len(total) * len(listing.pmf) * len(race.starts) > limits.LISTING_WORK:
            return
        unlisted += total.chances.sum() * listing.survival[-1]
        total = (total * _ByCount(0, listing.pmf).trimmed(negligible)).trimmed(negligible)
    pmf = (total + _ByCount(0, np.zeros(1))).chances
    later, pending = sum_after(pmf), sum(own[start].pending[-1] for start in race.starts)
    yield Listing(pmf, later + unlisted, later + pending)
    yield from _empty_rows(unlisted, pending)


def _empty_rows(survival: float, pending: float) -> Iterator[Listing]:
    """Endless blocks of rows in which no game ends, for a caller who wants a set number of rows."""
    zeros = np.zeros(1024)
    return itertools.repeat(Listing(zeros, zeros + survival, zeros + pending))


def _round_by_round(
    race: Race, counted: Counted, rows: int | None, tol: float, negligible: float
) -> Iterator[Listing]:
    """Blocks of the listing for players who never meet. They stop if the work limit is hit.

    A row is given out as soon as every game that is still going has a higher count.
    """
    chain, _ = _whole_chain(race, counted)
    origins, terms = set(race.starts), len(race.starts) * race.until
    cost = len(origins) * _USUAL_WIDTH * chain.targets.size + (terms + 10) * 10 * limits.CALL_COST
    most = limits.LISTING_WORK // cost
    few_rolls = counted == "rolls" and rows is not None and rows <= most
    if not few_rolls and not race.settles_by(tol, most):
        return
    name = name_of(counted)
    walks = {start: _by_turn_and_count(chain, name, start, negligible) for start in origins}
    after = {start: next(walk) for start, walk in walks.items()}
    ended, listed, spent = _NEVER, 0, 0
    with progress_bar(None, "turns", None) as advance:
        for pending in itertools.chain.from_iterable(block.pending for block in race.rounds()):
            before, after = after, {start: next(walk) for start, walk in walks.items()}
            players = [(before[start], after[start]) for start in race.starts]
            ending, going = _one_round(players, race.until, negligible)
            ended += ending
            settled = pending < negligible or not going
            # No game that is still going can add to the rows from `listed` up to `known`.
            known = max(ended.lowest + len(ended) if settled else going.lowest, listed)
            padded = ended + _ByCount(listed, np.zeros(known - listed + 1))
            pmf = padded.chances[listed - padded.lowest :]
            later = sum_after(pmf)
            if known > listed:
                block = pmf, later + going.chances.sum(), later + pending
                yield Listing._make(column[: known - listed] for column in block)
            ended, listed = _ByCount(known, pmf[known - listed :]).trimmed(1e-308), known
            if settled:
                yield from _empty_rows(going.chances.sum(), 0)
            advance(1)
            if (spent := spent + cost + terms * len(going) ** 2) > limits.LISTING_WORK:
                return


def _by_turn_and_count(chain: Chain, name: str, start: int, negligible: float) -> Iterator[_Player]:
    """One player's chances by count, before the first turn and then after each."""
    counts, ends_turn = chain.counts[name], chain.counts["turns"]

    def matrices(moves: Mask) -> _Matrices:
        return {
            int(count): matrix_of(chain.targets, (moves & (counts == count)) * chain.chances).T
            for count in np.unique(counts[moves])
        }

    def moved(mass: _ByCount, by: _Matrices) -> _ByCount:
        limits.CELLS.check(mass.chances.size, f"counting {name} for several players", "simulate")
        parts = (_ByCount(mass.lowest + count, by[count] @ mass.chances) for count in by if mass)
        return sum(parts, _NEVER).trimmed(negligible)

    # A turn is any number of moves A that keep it, and one that ends it. The sum I + A + A^2 + ...
    # takes fewer products as (I + A)(I + A^2)...(I + B + B^2 + ...), while the powers stay sparse.
    ending_turn, powers = matrices(ends_turn), [matrices(~ends_turn)]
    while len(powers) < 12 and 0 < sum(each.nnz for each in powers[-1].values()) < 4 * len(chain):
        powers.append(_squared(powers[-1], negligible))
    mass, finished = _ByCount(0, chain.numbers(chain.mask(start))[:, None]), _NEVER
    yield _Player(_ALWAYS, _NEVER, _NEVER)
    while mass:
        for power in powers[:-1]:
            mass += moved(mass, power)
        rolling = mass
        while rolling := moved(rolling, powers[-1]):
            mass += rolling
        if not (mass := moved(mass, ending_turn)):
            break
        just_finished = _ByCount(mass.lowest, mass.chances[chain.finish].copy()).trimmed(negligible)
        mass.chances[chain.finish] = 0
        finished += just_finished
        yield _Player(_ByCount(mass.lowest, mass.chances.sum(axis=0)), finished, just_finished)
    yield from itertools.repeat(_Player(_NEVER, finished, _NEVER))


def _squared(matrices: _Matrices, negligible: float) -> _Matrices:
    """The matrices of two such moves in a row, whose counts add."""
    both: _Matrices = {}
    for (first, one), (second, other) in itertools.product(matrices.items(), repeat=2):
        both[first + second] = both.get(first + second, 0) + one @ other
    return {count: each for count, each in both.items() if each.sum() >= negligible}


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
