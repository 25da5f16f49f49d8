"""The move table: every rule, evaluated once for every state and outcome.

A *state* is a square, plus what the piece must remember. An *outcome* is a face, times a coin
where a square or a function involves chance. The engines read this table and know no rule by name.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntFlag, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._util.array_types import Ints, Mask, Numbers
from ..meetings import Meetings


class Event(IntFlag):
    """What happened on a move, beside its ladders and snakes. The flags fit `EVENT_TYPE`."""

    MISSED_TURN = auto()
    """The piece's turn passed with no roll."""
    IMPRISONED = auto()
    """It missed that turn because it is alone in a `Prison`."""
    SPENT = auto()
    """The face did not free the piece from the start, or from a `Hold`."""
    VOID = auto()
    """The roll did not fit, and is made again."""
    PENALTY = auto()
    """The roll reached the streak limit."""
    STAYED_PUT = auto()
    """The piece stayed put, and the square under it did not act."""
    UNDONE = auto()
    """The roll would have left the piece on another's square, and was taken back."""
    LANDED_BY_CHANCE = auto()
    """A ``move`` or ``overshoot`` function left the landing to chance."""
    CHANCE = auto()
    """A `Chance` on the square landed on decided where the piece goes."""
    CHOICE = auto()
    """The player chose where to go from the square landed on."""
    SHIELD_USED = auto()
    SHIELD_GAINED = auto()
    MOVED = auto()
    """A step function took the piece on from its landing, other than by jumps from there."""
    CHANGED_ANOTHER = auto()
    """A step function changed another piece's memory, or the turns that it must miss."""


EVENT_TYPE = np.min_scalar_type(sum(Event)).type
"""The narrowest unsigned integer that holds every flag."""

_NOT_PLAYED = (
    Event.MISSED_TURN | Event.SPENT | Event.VOID | Event.PENALTY | Event.STAYED_PUT | Event.UNDONE
)


class Moves(NamedTuple):
    """What each outcome does: a row per state, a column per outcome.

    The arrays may share memory, or be broadcast from one row, so they are never written to.
    """

    die: Ints
    """The index of the die that is rolled, where the player has a choice."""
    roll: Ints
    double: Mask
    rolls_again: Mask
    """Whether the roll is one that `roll_again_on` names."""
    landed: Ints
    """The square reached before any jump. A roll that is not played lands where it stands."""
    sent_to: Ints
    """Where a chance or a choice on that square sends the piece; elsewhere, `landed`."""
    next_state: Ints
    ends_turn: Mask
    ladders: Ints
    snakes: Ints
    event: Ints

    @property
    def rolled(self) -> Mask:
        """The moves that count as a roll."""
        return self.without(Event.MISSED_TURN)

    @property
    def played(self) -> Mask:
        """The moves that are landings: the piece arrives on `landed`, and the square there acts."""
        return self.without(_NOT_PLAYED)

    def without(self, events: Event) -> Mask:
        """The moves in which none of these events happens."""
        if self.event.size and not any(self.event.strides):  # One value stands for the whole table.
            return np.broadcast_to(not self.event.flat[0] & events.value, self.event.shape)
        return np.asarray((self.event & events.value) == 0)


class States(NamedTuple):
    """What each state is. States ``0..size`` owe no turns, and hold the shields given at first."""

    square: Ints
    shields: Ints
    turns_owed: Ints
    streak: Ints
    began_on: Ints
    """The square on which the turn began, if a penalty leads back there; else `square`."""


@dataclass(frozen=True, eq=False)
class MoveTable:
    """A game as the engines see it. The goal is one state, and leads only to itself."""

    size: int
    goal: int
    start: int
    weights: tuple[int, ...]
    """The exact weight of each outcome, the same from every state."""
    states: States
    turn_states: int
    """A turn begins and ends on one of the first so many states. The rest lie within a turn."""
    moves: Moves
    meetings: Meetings | None
    """None if the pieces never affect each other."""
    replies: Moves | None = None
    """For two players who play to win: `moves`, with a first axis for the other's turn state."""
    extra_counts: Mapping[str, Callable[[Moves], Numbers]] = field(default_factory=dict)
    """More things for the exact solvers to count, by name. Each gives what every move adds."""

    @property
    def square(self) -> Ints:
        """The square of each state."""
        return self.states.square

    @cached_property
    def moves_in_company(self) -> Moves:
        """The moves of a piece that is never alone in a `Prison`; `moves` itself if it has none."""
        if self.meetings is None or self.moves.without(Event.IMPRISONED).all():
            return self.moves
        return Moves._make(column[self.meetings.in_company] for column in self.moves)
