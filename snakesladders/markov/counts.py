"""The distribution of a total over all the players: of rolls, ladders, snakes or landings.

There are three routes. None of them subtracts, so a small chance is not lost in a large one.

- Where every go is one roll, the rolls are read off the race's own rounds.
- One piece, or pieces that meet, make one chain. It is walked with one count as its step.
- Players who never meet are combined in `races.separate_counts`.
"""

import math
from dataclasses import replace

import numpy as np

from .._util.array_types import Floats
from ..errors import LimitError
from ..linalg.elimination import EPSILON
from .chain import Chain
from .distributions import Listing, by_go, by_turn, collected, share_of
from .possible_lengths import longest_game
from .races.joint_race import JointRace
from .races.race import Race
from .races.separate_counts import round_by_round, until_all_finish
from .races.separate_race import SeparateRace

Counted = str | int
"""One of `MOVE_COUNTS`, or the square whose landings are counted."""

_UNSEEN = EPSILON / 20  # A chance that cannot show in a sum near 1.
_DROPPED = 1e-20  # Players who never meet drop a chance only if it is below this,
_DROPPED_SHARE = 1e-13  # and below this share of `tol`.
_MINUTES_ERROR = 1e-14  # Minutes that were worked out from rolls may be short by this share.
_MOST_ROLLS = 2**62  # More than any listing could reach, and still a 64-bit integer.


def name_of(counted: Counted) -> str:
    """What the rows of a listing count."""
    return counted if isinstance(counted, str) else "landings"


def by_count(race: Race, counted: Counted, rows: int | None, tol: float, *, cure: str) -> Listing:
    """List the total with which a game finishes, from 0. `rows` and `tol` are as in `Lister`."""
    name, players = name_of(counted), len(race.starts)
    if players > 1 and counted == "rolls" and race.until == 1 and race.every_go_is_one_roll:
        goes = by_go(race, rows, tol, cure=cure)
        no_rolls = Listing(np.zeros(1), np.ones(1), np.ones(1))
        return Listing.joined([no_rolls, goes]).head(rows)
    if counted == "rolls" and isinstance(race, JointRace):  # Even a game too large for a chain.
        return by_turn(replace(race, count=name), rows, tol, cure=cure)
    chain, start = _whole_chain(race, counted)
    if players == 1 or isinstance(race, JointRace):
        # The whole chain is walked as one piece. A game of k counts takes k + 1 steps, so the
        # listing's first row is for a count of 0.
        walked = SeparateRace((chain,), (start,), count=name, serves=race)
        return by_turn(walked, rows, tol, cure=cure)
    negligible = min(_DROPPED, share_of(tol, _DROPPED_SHARE)) if tol else _DROPPED
    if race.until == players:
        blocks = until_all_finish(race, chain, name, rows, negligible, cure)
    else:
        blocks = round_by_round(race, chain, name, rows, tol or negligible, negligible)
    if (listing := collected(blocks, rows, tol)) is None:
        raise LimitError(f"the {name} of {players} players here are too many to list; {cure}")
    return listing


def rolls_in(minutes: float, seconds_per_roll: float) -> int:
    """How many rolls fit in a time."""
    rolls = 60 * minutes / seconds_per_roll * (1 + _MINUTES_ERROR)
    return math.floor(min(rolls, _MOST_ROLLS))


def most_rolls(race: Race) -> float | None:
    """The most rolls that a finished game can have; or None if the graph of moves does not say."""
    if len(race.starts) == 1 or isinstance(race, JointRace):
        return longest_game(*_whole_chain(race, "rolls"), count="rolls")
    if race.longest() == math.inf:
        return math.inf
    # Players who begin together can all play the same game, and so hold out for each other.
    begin_together = len(set(race.players)) == 1
    if begin_together and longest_game(*race.players[0], count="rolls") == math.inf:
        return math.inf
    return None


def chance_within(race: Race, rolls: list[int]) -> Floats:
    """For each number of rolls, the chance that the game takes at most so many."""
    cure = "ask about a shorter time, or simulate"
    cdf = by_count(race, "rolls", max(rolls, default=0) + 1, _UNSEEN, cure=cure).cdf
    return cdf[[min(each, len(cdf) - 1) for each in rolls]]


def _whole_chain(race: Race, counted: Counted) -> tuple[Chain, int]:
    """A chain that counts this, and its start. It is one piece's, unless the pieces meet."""
    together = isinstance(race, JointRace)
    chain, start = (race.chain, race.joint.start) if together else race.players[0]
    if isinstance(counted, str):
        return chain, start
    game = race.game
    landings = game.moves.played & (game.moves.landed == counted)
    landings[..., game.table.goal, :] = False  # A piece that has finished does not roll.
    if together:
        landings = race.joint.per_move(landings)
    return replace(chain, counts={**chain.counts, "landings": landings}), start
