"""How the lead changes hands between two players.

Each answer is the expected total of a reward on the chain of both pieces. Who is ahead is judged
whenever a round ends with no winner.
"""

from dataclasses import replace

import numpy as np

from ... import limits
from ..._util.array_types import Floats
from ..._util.products import matmul
from ...linalg.elimination import Solution
from ..chain import Chain, representable
from ..long_call import work_for_two
from .race import Race, with_seats

_NOBODY, _FIRST, _SECOND = 0, 1, 2  # Who leads.


class Duel:
    """Two players, and how far the first is ahead after each move that ends a round.

    Each answer is a `Solution` with the one value from the start.
    """

    def __init__(self, race: Race) -> None:
        cure = "count them in games from replays"
        limits.DRAMA_MOVES.check(race.joint.moves, "drama on this board", cure)
        work = work_for_two(race.joint.moves, race.chains[0])
        race.long_call.expect(work, f"for a quick estimate, {cure}")
        self._chain = chain = with_seats(race.chain, 2)
        squares, self._start = race.game.table.square[race.joint.pieces()], race.joint.start
        self._positions, self._wins = race.joint.size, chain.targets == chain.finish
        # A round that has no winner ends on a position in which the first player is to move.
        ends_round = chain.counts["turns"] & ~self._wins
        lead = squares[:, 0] - squares[:, 1]
        self._ahead = np.zeros(ends_round.shape, dtype=lead.dtype)
        self._ahead[ends_round] = lead[chain.targets[ends_round]]

    def lead_changes(self) -> Solution:
        """The chain gets a copy for each last leader. A game begins in that of nobody."""
        chain, outcomes = self._chain, len(self._chain.weights)
        before = np.array([_NOBODY, _FIRST, _SECOND], dtype=np.uint8)[:, None, None]
        leader = np.select([self._ahead > 0, self._ahead < 0], [_FIRST, _SECOND], _NOBODY)
        after = np.where(leader == _NOBODY, before, leader.astype(np.uint8))
        changes = ((before != _NOBODY) & (after != before)).reshape(-1, outcomes)
        targets = after.astype(np.int32) * len(chain) + chain.targets
        targets[:, self._wins] = chain.finish
        targets, position = targets.reshape(-1, outcomes), np.tile(chain.position, len(before))
        remembering = Chain(targets, chain.finish, {"changes": changes}, chain.weights, position)
        if remembering.endless("changes")[self._start]:
            return Solution(np.array([np.inf]), "graph", 0.0)
        return _total_from(self._start, remembering, remembering.mean_per_move("changes"))

    def comeback(self, behind: int) -> Solution:
        """For each player, the game stops when they fall so far behind, and pays their odds."""
        chain = self._chain
        first_to_move = np.arange(len(chain)) < self._positions
        wins = chain.total(chain.chance_to_finish_next() * first_to_move)
        # The players follow one table, so the second's odds are the first's in the other seat.
        on_own_go, on_others_go = np.split(wins.values[:-1], 2)
        odds = wins.values, np.concatenate([on_others_go, on_own_go, [0]])
        each = []
        for own, falls in zip(odds, (self._ahead <= -behind, self._ahead >= behind), strict=True):
            stopped = replace(chain, targets=np.where(falls, chain.finish, chain.targets))
            paid = matmul(np.where(falls, own[chain.targets], 0), chain.chances)
            each.append(_total_from(self._start, stopped, paid))
        error = wins.error_bound + max(found.error_bound for found in each)
        return Solution(each[0].values + each[1].values, wins.method, error)


def _total_from(start: int, chain: Chain, rewards: Floats) -> Solution:
    """`Chain.total` from one state."""
    found = chain.total(rewards)
    return found._replace(values=representable(found.values[[start]], "this measure of drama"))
