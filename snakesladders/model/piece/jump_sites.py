"""The moves that the jump on a square acts on, and what they would do with another jump there.

On a plain board, every move that lands on square 28 has the same result, wherever it came from. So
giving 28 another jump redirects all those moves to one new state. With more rules, the result also
depends on the move's *context*:

- the shields that the piece holds;
- whether it has earned another roll;
- whether it stayed put on the square, rather than arriving there;
- under a streak limit, the length of the streak and the square on which the turn began.

A *site* is a square together with one context. All the moves through a site have one result,
whatever jump is put there. That makes a change of jump a change of low rank, one for each site.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._util import graph
from ..._util.array_types import Ints, Mask, Numbers
from ...rules.game_rules import GameRules
from ...rules.special_squares import RollAgain
from .arrivals import Arrivals
from .decisions import packed
from .jumps_taken import jump_ends
from .move_table import Event, MoveTable
from .one_roll import earns_a_roll, turn_ends
from .states import TurnStates, streak_layer


class _Context(NamedTuple):
    """What decides the result of a jump, apart from its square. An entry for each move or site."""

    shields: Ints
    earned_a_roll: Mask
    stayed_put: Mask
    layer: Ints
    """The `streak_layer` that the piece is in afterwards, if its turn goes on."""


class JumpSites:
    """The sites on the squares `starts`, in a table built with ``every_streak``.

    Attributes
    ----------
    rank
        The most sites on any one start. A start with fewer is padded with sites that no move
        passes through, and that lead to the goal at no cost.
    next_state, ends_turn
        What the moves through each site do now: a row for each start, and `rank` columns.
    """

    def __init__(self, rules: GameRules, table: MoveTable, starts: Ints) -> None:
        self._rules, self._table, self.starts = rules, table, starts
        self._columns = table.moves.next_state.shape[1]
        cells, square, earned = self._moves_acted_on()
        possible = self._can_occur(cells, square)
        cells, square = cells[possible], square[possible]
        context = self._context(cells, earned[possible])

        # Number the distinct sites, keep one move as an example of each, and give each its place.
        key = packed(square, *context)
        _, examples, site = np.unique(key, return_index=True, return_inverse=True)
        row = starts.searchsorted(square[examples])
        column = np.arange(len(row)) - row.searchsorted(row)
        self.rank = int(column.max(initial=0)) + 1
        order = np.argsort(site, kind="stable")
        self._cells, self._site_of_cell = cells[order], (row * self.rank + column)[site[order]]

        def by_site(values: Numbers, padding: int) -> Numbers:
            padded = np.full((len(starts), self.rank), padding, dtype=values.dtype)
            padded[row, column] = values
            return padded

        self._is_padding = by_site(np.zeros(len(row), dtype=bool), True)
        self._contexts = _Context._make(by_site(each[examples], 0) for each in context)
        self.next_state = by_site(table.moves.next_state.take(cells[examples]), table.goal)
        self.ends_turn = by_site(table.moves.ends_turn.take(cells[examples]), False)

    def moves_through(self, rows: slice) -> tuple[Ints, Ints, Ints]:
        """The moves through the sites of these starts: their states, their columns and their sites.

        The sites are numbered from 0, at the first of these starts.
        """
        first_site, last_site = rows.start * self.rank, rows.stop * self.rank
        first, last = self._site_of_cell.searchsorted([first_site, last_site])
        state, column = np.divmod(self._cells[first:last], self._columns)
        return state, column, self._site_of_cell[first:last] - first_site

    def redirected(self, rows: slice, ends: Ints) -> tuple[Ints, Mask]:
        """`next_state` and `ends_turn` by start, end and site, with a jump to each of `ends`.

        `ends` has a row for each of these rows' starts. An end equal to its start means no jump.
        """
        rules, table = self._rules, self._table
        start, end = self.starts[rows, None, None], ends[:, :, None]
        shields, again, stayed_put, layer = (each[rows, None] for each in self._contexts)
        state_after_jump, chain_earns_a_roll = self._after_a_jump

        can_stand = np.where(end > start, rules.can_stand_on_ladders, rules.can_stand_on_snakes)
        acts = (end != start) & ~(stayed_put & can_stand)
        shielded = acts & (end < start) & (shields > 0)
        taken = acts & ~shielded
        not_moved = self._turn_states.owing_nothing(start, shields - shielded)
        state = np.where(taken, state_after_jump[shields, end], not_moved)
        if rules.house.roll_again_after:
            earned = earns_a_roll(rules, end > start, end < start)
            again = again | (taken & (earned | chain_earns_a_roll[shields, end]))

        flat = state.reshape(-1, self.rank)
        rolls_again = np.broadcast_to(again, state.shape).astype(bool).reshape(flat.shape)
        ends_turn = turn_ends(rules, rolls_again, table.states, flat).reshape(state.shape)
        next_state = state + np.where(ends_turn, 0, layer * self._turn_states.rows)
        is_padding = self._is_padding[rows, None]
        return np.where(is_padding, table.goal, next_state), ends_turn & ~is_padding

    def _moves_acted_on(self) -> tuple[Ints, Ints, Mask]:
        """The moves that land on one of the starts or, under `chain_jumps`, jump to one.

        The arrays give each move's flat index in the table, that start, and whether the jumps that
        led there have earned another roll.
        """
        rules, moves = self._rules, self._table.moves
        is_start = np.isin(np.arange(rules.size + 1), self.starts)
        lands = moves.played | ~moves.without(Event.STAYED_PUT)
        landing = np.flatnonzero(lands & is_start[moves.landed])
        found: list[tuple[Ints, Ints, Mask]]
        found = [(landing, moves.landed.take(landing), np.zeros(len(landing), dtype=bool))]
        if rules.house.chain_jumps:
            reached, earned = moves.landed.flatten(), np.zeros(moves.landed.size, dtype=bool)
            for cells, end, _ in jump_ends(moves, rules.jumps):
                earned[cells] |= earns_a_roll(rules, end > reached[cells], end < reached[cells])
                reached[cells], on_a_start = end, cells[is_start[end]]
                found.append((on_a_start, reached[on_a_start], earned[on_a_start]))
        cells, squares, earned_before = map(np.concatenate, zip(*found, strict=True))
        return cells, squares, earned_before

    def _can_occur(self, cells: Ints, square: Ints) -> Mask:
        """False for each move whose turn began too far away ever to have reached its square.

        A table with every streak has a row for each pair of a square and a square on which the
        turn began. Until a turn first comes to `square`, the jump there makes no difference to it.
        So a pair that cannot occur now cannot with any other jump, and needs no site.
        """
        rules, table, state = self._rules, self._table, cells // self._columns
        if not rules.house.streak_limit:
            return np.ones(len(cells), dtype=bool)
        began_on = streak_layer(rules, np.zeros_like(state), table.states.began_on[state])
        pair, in_a_streak = packed(square, np.asarray(began_on)), self._layer_after(cells) > 0
        occurs = graph.reachable(table.moves.next_state, np.arange(self._turn_states.rows))[state]
        return np.asarray(~in_a_streak | np.isin(pair, pair[in_a_streak & occurs]))

    def _context(self, cells: Ints, earned_by_jumps: Mask) -> _Context:
        moves, (state, column) = self._table.moves, np.divmod(cells, self._columns)
        return _Context(
            self._table.states.shields[state],
            moves.rolls_again[state, column] | earned_by_jumps,
            moves.event[state, column] & Event.STAYED_PUT.value > 0,
            self._layer_after(cells),
        )

    def _layer_after(self, cells: Ints) -> Ints:
        """`_Context.layer` for these moves. It is 0 where no jump could let the turn go on."""
        rules, states = self._rules, self._table.states
        if not rules.house.streak_limit:
            return np.zeros(len(cells), dtype=np.int64)
        state, column = np.divmod(cells, self._columns)
        again = self._table.moves.rolls_again[state, column]
        jump_may_earn = bool(len(rules.squares.where(RollAgain)) or rules.house.roll_again_after)
        layer = streak_layer(
            rules, states.streak[state] + again.astype(int), states.began_on[state]
        )
        return np.where(again | jump_may_earn, layer, 0)

    @cached_property
    def _turn_states(self) -> TurnStates:
        return TurnStates(self._rules, self._columns)

    @cached_property
    def _after_a_jump(self) -> tuple[Ints, Mask]:
        """What follows a jump, by the piece's shields and the jump's end.

        The arrays give the turn state in which it rests, and whether chained jumps earn a roll.
        """
        rules = self._rules
        chained = rules.jumps.where(np.full(len(rules.jumps), rules.house.chain_jumps))
        arrivals, states, earned = Arrivals(replace(rules, jumps=chained)), [], []
        for ride, _, shields_left in map(arrivals.followed, sorted(self._turn_states.layers)):
            states.append(self._turn_states.at_rest(ride.end, shields_left))
            earned.append(earns_a_roll(rules, ride.ladders, ride.snakes))
        return np.array(states), np.array(earned)
