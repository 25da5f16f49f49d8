"""Who wins: from the outset, and from every position of a game."""

from functools import partial
from typing import Any

import numpy as np

from ... import limits
from ..._util.array_types import Floats, Ints, Numbers
from ..chain import provenance, representable
from .race import Race

_ODDS_ERROR = 1e-15  # The most that is left out of any odds, however small they are.


def win_chances(race: Race) -> Numbers:
    """Each player's chance of making the move that ends the game."""
    return win_chances_and_provenance(race)[0]


def win_chances_and_provenance(race: Race) -> tuple[Numbers, dict[str, Any]]:
    """Those chances, and their method and error bound."""
    rounds, wins, outset = 0, np.zeros(len(race.starts)), race.outset
    if race.rational or len(race.starts) == 1:
        return _solved(race, outset)
    contenders = race.contenders

    def negligible(mass: float, _delay: float = 0) -> bool:
        """Whether this mass is too small to change the `wins` that have been summed so far."""
        least = wins[contenders].min(initial=1)
        return bool(mass <= max(race.tolerance * least, race.least_chance))

    needed = partial(race.rounds_to_settle, race.tolerance)
    for block in race.within(race.rounds(negligible=negligible), limits.LISTING_WORK, needed):
        wins += block.wins.sum(axis=0)
        rounds += block.length
        if negligible(block.pending[-1]):
            return wins, race.summation(rounds)
    return _solved(race, outset)


def odds_from(race: Race, line_ups: Ints) -> Floats:
    """Each player's chance of winning from each row of states, which has the mover's first.

    The game must not be over in any row.
    """
    if len(race.starts) > 1:
        needed = partial(race.rounds_to_settle, _ODDS_ERROR)
        for block in race.within(race.odds(line_ups), limits.LISTING_WORK, needed):
            if block.pending <= _ODDS_ERROR:
                return block.wins
    return _solved(race, line_ups)[0]


def _solved(race: Race, line_ups: Ints) -> tuple[Numbers, dict[str, Any]]:
    """The chances from these states by linear solves, one for each player."""
    if len(race.starts) == 1:
        alone = race.chains[0].finish_probability
        return representable(alone.values[line_ups], "this chance"), provenance([alone])
    chain, players = race.seated, len(race.starts)
    winning, seat = chain.chance_to_finish_next(), np.arange(len(chain)) // race.joint.size
    solved = [chain.total(winning * (seat == each)) for each in range(players)]
    chances = np.stack([each.values for each in solved], axis=-1)[race.joint.states_of(line_ups)]
    return representable(chances, "a chance of winning"), provenance(solved)
