"""What becomes of a piece that lands: the jump, chance or choice there, and then where it rests.

A *fork* is a square with several ways on: a `Chance`, a `Choice`, or an optional ladder. Each way
out of each fork is a *branch*. An *arrival* is the square landed on or, on a fork, the branch
taken. With the piece's shields, it decides the rest of the move.
"""

from collections import defaultdict
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..._util.array_types import Ints, Mask
from ..._util.blockwise import over_rows
from ...errors import EndlessError
from ...rules.choice import Choice
from ...rules.game_rules import GameRules
from ...rules.jumps import Jumps
from ...rules.special_squares import Chance, Shield
from .columns import Coin, Columns
from .move_table import EVENT_TYPE, Event

_JUMPS_SHOWN = 20  # Of a cycle, in its error message.


class Rides(NamedTuple):
    """For each square or arrival, where the piece comes to rest, and by how many jumps."""

    end: Ints
    ladders: Ints
    snakes: Ints


def rides(size: int, jumps: Jumps, chained: bool) -> Rides:
    """Follow the plain jump on each square, and if `chained` those that it leads to."""
    end = np.arange(size + 1, dtype=np.int32)
    ladders, snakes = np.zeros((2, size + 1), dtype=np.int32 if chained else np.int8)
    starts = jumps.starts
    end[starts] = jumps.ends
    ladders[starts], snakes[starts] = jumps.ends > starts, jumps.ends < starts
    if not chained:
        return Rides(end, ladders, snakes)

    is_start = (ladders + snakes) > 0
    for _ in range(len(jumps).bit_length()):  # Each pass doubles the length followed.
        starts = starts[is_start[end[starts]]]
        onward = end[starts]
        ladders[starts] += ladders[onward]
        snakes[starts] += snakes[onward]
        end[starts] = end[onward]
    endless = starts[is_start[end[starts]]]
    if len(endless):
        raise _cycle_error(jumps, int(end[endless[0]]))
    return Rides(end, ladders, snakes)


class Arrivals:
    """All the arrivals: each square has its own number, and the forks' branches come after."""

    def __init__(self, rules: GameRules) -> None:
        self._rules, jumps = rules, rules.jumps
        self._chance_squares, self._chances = rules.squares.of_kind(Chance)
        self._choice_squares, self._choices = rules.squares.of_kind(Choice)
        self._optional = jumps.where((jumps.ends > jumps.starts) & rules.house.optional_ladders)
        self._forks = np.concatenate(
            [self._chance_squares, self._choice_squares, self._optional.starts]
        )
        self.coin = Coin({chance.weights for chance in self._chances})
        counts = [len(choice.options) for choice in self._choices]
        self.options = max([*counts, 2 if rules.house.optional_ladders else 1])
        """The most options that any landing has. One with fewer repeats its last."""

    def by_column(self, landed: Ints, columns: Columns) -> Ints:
        """The arrival in each cell of a table of squares landed on."""
        if not len(self._forks):
            return landed
        squares, sides, first = self._rules.size + 1, len(self.coin), self._first_arrivals()
        branch = (columns.option * sides + columns.chance_side).astype(np.int32)

        def arrivals(rows: slice) -> Ints:
            arrival = first.take(landed[rows])
            arrival += (arrival >= squares) * branch
            return arrival

        return over_rows(landed, arrivals)

    def by_square(self, options: Ints) -> Ints:
        """The arrival on each square, by the side of the coin, given the option taken there."""
        first, sides = self._first_arrivals()[:, None], len(self.coin)
        branch = options[:, None] * sides + np.arange(sides)
        return np.asarray(first + (first > self._rules.size) * branch)

    def _first_arrivals(self) -> Ints:
        """For each square, its own number, or if it is a fork that of its first branch."""
        first = np.arange(self._rules.size + 1, dtype=np.int32)
        branches = self.options * len(self.coin)
        first[self._forks] = len(first) + branches * np.arange(len(self._forks))
        return first

    @cached_property
    def sent_to(self) -> Ints:
        """For each arrival, the square itself or the end of the branch."""
        ends = np.empty((len(self._forks), self.options, len(self.coin)), dtype=np.int32)
        forks_by_weights = defaultdict(list)
        for fork, chance in enumerate(self._chances):
            forks_by_weights[chance.weights].append(fork)
        for weights, forks in forks_by_weights.items():
            each = chain.from_iterable([self._chances[fork].ends for fork in forks])
            listed = np.fromiter(each, np.int32).reshape(len(forks), -1)
            ends[forks] = listed[:, None, self.coin.picks(weights)]
        for fork, choice in enumerate(self._choices, len(self._chances)):
            ends[fork] = np.take(choice.options, range(self.options), mode="clip")[:, None]
        ladders = ends[len(ends) - len(self._optional) :]  # Option 0 climbs, and the others stay.
        ladders[:] = self._optional.starts[:, None, None]
        ladders[:, 0] = self._optional.ends[:, None]
        return np.concatenate([np.arange(self._rules.size + 1, dtype=np.int32), ends.ravel()])

    def followed(self, shields: int) -> tuple[Rides, Ints, Ints]:
        """For a piece with so many shields: each arrival's ride, events, and shields after it."""
        rules, jumps = self._rules, self._rules.jumps
        falls = jumps.ends < jumps.starts
        ride = self._plain_rides
        if shields:  # The piece stops on the first snake's head, and spends a shield there.
            ride = rides(rules.size, jumps.where(~falls), rules.house.chain_jumps)
        used = np.zeros(rules.size + 1, dtype=bool)
        used[jumps.starts[falls]] = shields > 0
        if rules.house.chain_jumps:
            used = used[ride.end]
        event: Ints = used * EVENT_TYPE(Event.SHIELD_USED)
        if len(self._forks):
            ride, event = self._with_branches(ride, event)

        left = np.int16(shields) - ((event & Event.SHIELD_USED.value) > 0)
        if len(shield_squares := rules.squares.of_kind(Shield)[0]):
            gained: Mask = np.isin(ride.end, shield_squares) & (left == 0)
            event[gained] |= Event.SHIELD_GAINED.value
            left[gained] = 1
        return ride, event, left

    @cached_property
    def _plain_rides(self) -> Rides:
        return rides(self._rules.size, self._rules.jumps, self._rules.house.chain_jumps)

    def _with_branches(self, ride: Rides, event: Ints) -> tuple[Rides, Ints]:
        """Extend the squares' rides and events with those of the branches.

        A branch is one jump, or none if it stays. Under `chain_jumps`, plain jumps follow it.
        """
        branches = self.options * len(self.coin)
        fork, sent = self._forks.repeat(branches), self.sent_to[self._rules.size + 1 :]
        goes_on = (sent != fork) & self._rules.house.chain_jumps
        is_chance = np.arange(len(sent)) < len(self._chances) * branches
        kind = np.where(is_chance, Event.CHANCE, Event.CHOICE).astype(EVENT_TYPE)
        more = Rides(
            np.where(goes_on, ride.end[sent], sent),
            (sent > fork) + goes_on * ride.ladders[sent],
            (sent < fork) + goes_on * ride.snakes[sent],
        )
        joined = Rides._make(map(np.concatenate, zip(ride, more, strict=True)))
        return joined, np.concatenate([event, kind | goes_on * event[sent]])


def _cycle_error(jumps: Jumps, first: int) -> EndlessError:
    cycle = [first, jumps[first]]
    while cycle[-1] != first and len(cycle) <= _JUMPS_SHOWN:
        cycle.append(jumps[cycle[-1]])
    shown = " -> ".join(map(str, cycle)) + ("" if cycle[-1] == first else " -> ...")
    return EndlessError(
        f"chained jumps go round in a cycle, {shown}; remove one, or set chain_jumps=False"
    )
