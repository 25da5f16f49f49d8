"""Numbering the rows of the move table: a square, and all that a piece must remember.

A *turn state* is one on which a turn can begin: a square, the piece's shields and the turns that it
owes. `TurnStates` numbers those. Under a streak limit, `Streaks` adds the states within a turn,
which also remember the length of the streak and the square on which the turn began.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ... import limits
from ..._util.array_types import Ints, Mask, Numbers
from ...rules.game_rules import GameRules
from ...rules.special_squares import MissTurn, Prison
from .columns import SHRINK
from .move_table import Event, Moves, States

_SAMPLE = 64  # Squares whose turns are followed, to refuse a table before it is built.
_WORTH_SAMPLING = 4 * _SAMPLE  # With fewer, following them all is about as quick.
_SAMPLE_MARGIN = 0.8  # The sample's estimate is lowered, so that it refuses no table that fits.


class TurnStates:
    """The first rows of the move table, in three groups, each with a layer per number of shields.

    First come the squares, for a piece that owes no turns. The first layer holds the shields that
    a piece begins with, and it alone has the goal. Then come the states that owe turns. Last are
    the rows by which a piece leaves a `Prison` that it shares; no turn ends on one of those.
    """

    def __init__(self, rules: GameRules, columns: int) -> None:
        house, given = rules.house, rules.house.shields
        most = max(given, rules.has_shields)
        self.layers = [given, *(shields for shields in range(most + 1) if shields != given)]
        self._goal, self._squares = rules.goal, rules.size + 1
        self._prisons = rules.squares.where(Prison).astype(np.int32)

        waits, misses = rules.squares.of_kind(MissTurn)
        self._asked = np.zeros(self._squares, dtype=np.int32)
        """For each square, the turns that a piece owes for coming to rest there."""
        self._asked[waits] = [miss.turns for miss in misses]
        most_owed = self._asked
        if house.streak_limit and house.streak_penalty == "miss_turn":
            most_owed = np.maximum(most_owed, 1)
            most_owed[rules.goal] = 0
            waits = np.flatnonzero(most_owed)
        self._waits, self._turns = waits, most_owed[waits]

        self.ready = 1 + len(self.layers) * rules.size
        """How many states owe no turn."""
        self.count = self.ready + len(self.layers) * int(self._turns.sum())
        """How many states a turn can end on."""
        self.rows = self.count + len(self.layers) * len(self._prisons)
        streaks = house.streak_limit or 1  # Each length of streak needs about as many again.
        limits.MOVES.check((self.rows + (streaks - 1) * self.ready) * columns, "this board", SHRINK)

    def owing_nothing(self, square: Ints, shields: Ints) -> Ints:
        """The state on each square, with so many shields, that owes no turn."""
        if len(self.layers) == 1:
            return square
        layer = self._layer(shields)
        later = layer * (self._squares - 1) + square + (square < self._goal)
        return np.where((layer == 0) | (square == self._goal), square, later)

    def owing(self, square: Ints, shields: Ints, turns: Ints | int) -> Ints:
        """The state on each square, with so many shields, that owes one or more turns."""
        before = np.zeros(self._squares, dtype=np.int32)
        before[self._waits] = self._turns.cumsum() - self._turns
        first = self.ready + self._layer(shields) * int(self._turns.sum())
        return np.asarray(first + before[square] + turns - 1)

    def at_rest(self, square: Ints, shields: Ints) -> Ints:
        """The state of a piece that has just come to rest, and owes what that square asks."""
        state = self.owing_nothing(square, shields)
        if not len(self._waits):
            return state
        asked = self._asked[square]
        return np.where(asked > 0, self.owing(square, shields, asked), state)

    def after_a_missed_turn(self, states: States) -> Ints:
        """Where each of the states that owe a turn leads."""
        square, shields, owed, *_ = (column[self.ready : self.count] for column in states)
        one_fewer = np.arange(self.ready, self.count, dtype=np.int32) - 1
        return np.where(owed > 1, one_fewer, self.owing_nothing(square, shields))

    def imprisoned(self, states: States) -> Ints:
        """For each of the last group of rows, the state of the same piece when it is alone."""
        freed = slice(self.count, self.rows)
        return self.owing_nothing(states.square[freed], states.shields[freed])

    def standing(self) -> Ints:
        """`owing_nothing` as a table, by shields and square."""
        shields, square = np.indices((len(self.layers), self._squares), dtype=np.int32)
        return self.owing_nothing(square, shields)

    def described(self) -> States:
        """What each state is."""
        every = np.arange(self._squares, dtype=np.int32)
        zeros = np.broadcast_to(np.int16(0), self.rows)
        if self.rows == self._squares:
            return States(every, zeros, zeros, zeros, every)
        layers, waits = len(self.layers), self._waits.repeat(self._turns).astype(np.int32)
        ready = [every, *[np.delete(every, self._goal)] * (layers - 1)]
        parts = [*ready, *[waits] * layers, *[self._prisons] * layers]
        square = np.concatenate(parts)
        shields = np.array(self.layers * 3, dtype=np.int16).repeat([*map(len, parts)])
        owed = zeros.copy()
        before = (self._turns.cumsum() - self._turns).repeat(self._turns)
        owed[self.ready : self.count] = np.tile(np.arange(len(waits)) - before + 1, layers)
        return States(square, shields, owed, zeros, square)

    def _layer(self, shields: Ints) -> Ints:
        """The index in `layers` of each number of shields."""
        return np.argsort(self.layers).astype(np.int32)[shields]


@dataclass(frozen=True, eq=False)
class Streaks:
    """Adds a streak limit to the `states` and `moves` of a table that was built without one.

    A state within a turn is found by its *key*, which packs the streak, the origin and the turn
    state. The origin is the square on which the turn began, plus 1; or 0 if the piece is still
    there, or no penalty leads back to it. So a turn state is its own key.
    """

    rules: GameRules
    turn_states: TurnStates
    states: States
    moves: Moves
    may_be_undone: bool
    """Whether a roll can be taken back, so that a streak can grow on any square."""

    @cached_property
    def grows(self) -> Mask:
        """The moves that add to a streak."""
        grows = self.moves.rolls_again & self.moves.without(Event.MISSED_TURN | Event.VOID)
        grows[self.rules.goal] = False
        return np.asarray(grows)

    def counted(self, every_streak: bool = False) -> tuple[States, Moves, Ints]:
        """The states and moves with the limit, and `Meetings.on_a_longer_streak`.

        The states are those that can occur. With `every_streak`, they are all the turn states,
        once for each of the `streak_layers`.
        """
        if every_streak:
            count, memory = self.turn_states.rows, np.arange(streak_layers(self.rules))
            memory *= 1 if self._remembers_origin else self.rules.size + 2
            keys = (memory[:, None] * count + np.arange(count)).ravel()
        else:
            keys = np.concatenate(list(self._every_key()))
        streak, began_on, own = self._unpacked(keys)
        states = States._make(column[own] for column in self.states)
        moves = Moves._make(_rows(column, own) for column in self.moves)
        moves = moves._replace(event=moves.event.copy())

        # A roll that reaches the limit is not played, and ends the turn with the penalty.
        row, column = np.nonzero(self.grows[own] & (streak + 1 == self._limit)[:, None])
        moves.next_state[row, column] = self._penalised(
            states.square[row], states.shields[row], began_on[row]
        )
        moves.landed[row, column] = moves.sent_to[row, column] = states.square[row]
        moves.ladders[row, column] = moves.snakes[row, column] = 0
        moves.ends_turn[row, column], moves.event[row, column] = True, Event.PENALTY

        # A move after which the turn goes on leads to a state that remembers the streak.
        row, column = np.nonzero(~moves.ends_turn)
        moves.next_state[row, column] = keys.searchsorted(self._after(keys[row], column))
        longer = keys.searchsorted(keys + self._one_more_roll).clip(max=len(keys) - 1)
        states = states._replace(streak=streak.astype(np.int16), began_on=began_on)
        return states, moves, longer.astype(np.int32)

    @property
    def _one_more_roll(self) -> int:
        """What a key gains when its streak grows and nothing else changes."""
        return (self.rules.size + 2) * self.turn_states.rows

    @property
    def _limit(self) -> int:
        return self.rules.house.streak_limit or 1

    @property
    def _remembers_origin(self) -> bool:
        return self.rules.house.streak_penalty == "cancel"

    def _penalised(self, square: Ints, shields: Ints, began_on: Ints) -> Ints:
        """The state to which the penalty sends each piece."""
        penalty = self.rules.house.streak_penalty
        if penalty == "miss_turn":
            return self.turn_states.owing(square, shields, 1)
        named: dict[str | int, Ints | int]
        named = {"restart": self.rules.start, "forfeit": square, "cancel": began_on}
        sent_to = np.broadcast_to(named.get(penalty, penalty), square.shape)
        return self.turn_states.owing_nothing(sent_to, shields)

    def _every_key(self) -> Iterator[Ints]:
        """For each length of streak, the keys that can occur."""
        every = np.arange(self.turn_states.rows)
        if self._remembers_origin and len(every) > _WORTH_SAMPLING:
            # Turns from different squares share no state, so a sample shows how many there are.
            sample = every[:: len(every) // _SAMPLE]
            stands_for = _SAMPLE_MARGIN * len(every) / len(sample)
            list(self._by_streak(sample, stands_for))  # Raises if there are too many.
        return self._by_streak(every, 1)

    def _by_streak(self, keys: Ints, stands_for: float) -> Iterator[Ints]:
        """For each length of streak, the sorted keys that turns begun on these can reach.

        Each key counts for `stands_for` rows against the limit on the size of the table.
        """
        shorter = 0
        for streak in range(self._limit):
            fresh = keys
            while len(fresh):
                cells = int((shorter + len(keys)) * stands_for) * self.grows.shape[1]
                limits.MOVES.check(cells, "this board", SHRINK)
                fresh = np.setdiff1d(self._onward(fresh, False), keys, assume_unique=True)
                keys = np.insert(keys, keys.searchsorted(fresh), fresh)
            yield keys
            shorter += len(keys)
            if streak + 1 < self._limit:
                keys = self._onward(keys, True)

    def _onward(self, keys: Ints, growing: bool) -> Ints:
        """The keys on which the turn can go on from these, with the streak growing or not."""
        own = keys % self.turn_states.rows
        row, column = np.nonzero(~self.moves.ends_turn[own] & (self.grows[own] == growing))
        after = self._after(keys[row], column)
        if growing and self.may_be_undone:
            after = np.append(after, keys[self.grows[own].any(axis=1)] + self._one_more_roll)
        after = np.sort(after)  # With the next line, far quicker than np.unique, which hashes.
        return after[np.diff(after, prepend=-1) > 0]

    def _after(self, keys: Ints, column: Ints) -> Ints:
        """The key after each of these moves, if the turn goes on."""
        streak, began_on, own = self._unpacked(keys)
        state = self.moves.next_state[own, column]
        away = (began_on != self.states.square[state]) & self._remembers_origin
        origin = np.where(away, began_on + 1, 0)
        memory = (streak + self.grows[own, column]) * (self.rules.size + 2) + origin
        return np.asarray(memory * self.turn_states.rows + state)

    def _unpacked(self, keys: Ints) -> tuple[Ints, Ints, Ints]:
        """The streak, the square on which the turn began, and the turn state."""
        memory, own = np.divmod(keys, self.turn_states.rows)
        streak, origin = np.divmod(memory, self.rules.size + 2)
        began_on = np.where(origin > 0, origin - 1, self.states.square[own])
        return streak, began_on.astype(np.int32), own


def streak_layers(rules: GameRules) -> int:
    """How many copies of the turn states a table with every streak has."""
    limit = rules.house.streak_limit
    if limit and rules.house.streak_penalty == "cancel":
        return limit * (rules.size + 2)  # One for each length of streak and each origin.
    return limit or 1


def _rows(table: Numbers, rows: Ints) -> Numbers:
    """``table[rows]``, still broadcast if all the rows are one."""
    if table.strides[0] == 0:
        return np.broadcast_to(table[0], (len(rows), table.shape[1]))
    return table.take(rows, axis=0)
