"""Building the move table, by the steps of one roll. See ``docs/rules.md``."""

from collections import defaultdict
from typing import Any

import numpy as np

from ..._util.array_types import Ints, Mask
from ..._util.blockwise import each_looked_up, looked_up
from ...rules.game_rules import GameRules
from ...rules.overshoot import reroll
from ...rules.special_squares import Hold, Prison, RollAgain
from ..meetings import UNDONE, Meetings, meeting_results, pieces_interact
from .arrivals import Arrivals
from .columns import Columns, lay_out
from .decisions import DecisionTable
from .landings import Landings
from .move_table import EVENT_TYPE, Event, Moves, MoveTable, States
from .states import Streaks, TurnStates

Cells = tuple[Ints, Ints]
"""Rows and columns of the table, which broadcast against each other."""


def build_table(rules: GameRules, every_streak: bool = False) -> DecisionTable:
    """Evaluate checked rules, for every state, every option and every outcome.

    With `every_streak`, the table also has the states within a turn that no piece can reach on this
    board, but could if a jump were changed.
    """
    landings, arrivals = Landings(rules), Arrivals(rules)
    columns = lay_out(rules, arrivals.options, landings.coin, arrivals.coin)
    turn_states = TurnStates(rules, len(columns.roll))
    states, landed = turn_states.described(), landings.by_column(columns)
    unplayed = _unplayed(rules, columns, turn_states, states, landings, landed)
    moves = _played(rules, columns, turn_states, states, landed, arrivals)
    moves = _with_unplayed(moves, turn_states, states, unplayed)
    if (by_chance := landings.by_chance(columns)) is not None:
        drawn = by_chance[states.square] & (moves.played | ~moves.without(Event.STAYED_PUT))
        moves = moves._replace(event=moves.event | drawn * EVENT_TYPE(Event.LANDED_BY_CHANCE))

    results = meeting_results(rules) if pieces_interact(rules) else None
    longer = None
    if rules.house.streak_limit:
        may_be_undone = results is not None and bool((results == UNDONE).any())
        streaks = Streaks(rules, turn_states, states, moves, may_be_undone)
        states, moves, longer = streaks.counted(every_streak)
    meetings = None if results is None else _meetings(results, turn_states, states, longer)
    table = MoveTable(
        rules.size, rules.goal, rules.start, columns.weights, states, turn_states.count, moves,
        meetings,
    )  # fmt: skip
    return DecisionTable(table, len(rules.dice), arrivals.options)


def _meetings(
    results: Ints, turn_states: TurnStates, states: States, on_a_longer_streak: Ints | None
) -> Meetings:
    """The meetings table, with its states numbered as in this move table."""
    own = np.arange(len(states.square), dtype=np.int32)
    in_company = own.copy()
    in_company[turn_states.imprisoned(states)] = own[turn_states.count : turn_states.rows]
    longer = own if on_a_longer_streak is None else on_a_longer_streak
    return Meetings(results, in_company, turn_states.standing(), longer)


def _played(
    rules: GameRules,
    columns: Columns,
    turn_states: TurnStates,
    states: States,
    landed: Ints,
    arrivals: Arrivals,
) -> Moves:
    """Every roll as if it were played: the piece lands, the square acts, and the piece rests."""
    # What follows each arrival is worked out once for each number of shields, and then looked up.
    layers = []
    for shields in sorted(turn_states.layers):
        ride, event, shields_left = arrivals.followed(shields)
        rest = turn_states.at_rest(ride.end, shields_left)
        layers.append((rest, ride.ladders, ride.snakes, event))
    rest, ladders, snakes, event = map(np.concatenate, zip(*layers, strict=True))

    arrival = arrivals.by_column(landed, columns)
    forked = arrival is not landed
    if turn_states.rows > len(landed):
        landed = landed.take(states.square, axis=0)

    def arrival_in(rows: slice) -> Ints:
        """For the moves from these states, an index into the arrays above."""
        if len(layers) == 1 and len(landed) == len(arrival):
            return arrival[rows]
        layer = states.shields[rows, None].astype(np.intp) * (len(rest) // len(layers))
        return np.asarray(arrival.take(states.square[rows], axis=0) + layer)

    wanted = {"next_state": rest, "ladders": ladders, "snakes": snakes}
    if forked:
        wanted["sent_to"] = np.tile(arrivals.sent_to, len(layers))
    if event.any():
        wanted["event"] = event
    found = each_looked_up(wanted, landed.shape, arrival_in)

    def everywhere(row: Any) -> Any:
        return np.broadcast_to(row, landed.shape)

    next_state = found["next_state"]
    again = columns.rolls_again | earns_a_roll(rules, found["ladders"], found["snakes"])
    return Moves(
        everywhere(columns.die.astype(np.int16)),
        everywhere(columns.roll),
        everywhere(columns.double),
        everywhere(columns.rolls_again),
        landed,
        found.get("sent_to", landed),
        next_state,
        turn_ends(rules, again, states, next_state),
        found["ladders"],
        found["snakes"],
        found.get("event", everywhere(EVENT_TYPE(0))),
    )


def earns_a_roll(rules: GameRules, ladders: Any, snakes: Any) -> Any:
    """Whether taking so many jumps of each kind earns another roll, under `roll_again_after`."""
    earned: Any = np.False_
    for kind in rules.house.roll_again_after:
        earned = earned | ((ladders if kind == "ladder" else snakes) > 0)
    return earned


def turn_ends(rules: GameRules, rolls_again: Mask, states: States, next_state: Ints) -> Mask:
    """Whether each move ends the turn.

    It does unless the roll earns another. But a `RollAgain` square keeps every turn going, and the
    goal, a `Prison` and a `MissTurn` end every turn.
    """
    again_squares = rules.squares.where(RollAgain)
    ends = np.ones(next_state.shape, dtype=bool)
    if rolls_again.any():
        stopping = np.isin(states.square, [rules.goal, *rules.squares.where(Prison)])
        ends = looked_up(stopping | (states.turns_owed > 0), next_state) | ~rolls_again
    if len(again_squares):
        ends &= looked_up(~np.isin(states.square, again_squares), next_state)
    return ends


def _unplayed(
    rules: GameRules,
    columns: Columns,
    turn_states: TurnStates,
    states: States,
    landings: Landings,
    landed: Ints,
) -> list[tuple[Event, Cells]]:
    """The moves in which the piece goes nowhere, by kind. The later kinds take precedence."""
    first, stays = landings.staying_put(landed, columns)
    found = [(Event.STAYED_PUT, _staying_put(rules, states, first, stays))]
    every_column = np.arange(len(columns.roll))
    if rules.overshoot is reroll:
        found.append((Event.VOID, _void(rules, columns, states)))
    for faces, squares in _held_squares(rules).items():
        held = np.flatnonzero(np.isin(states.square, squares))
        found.append((Event.SPENT, (held[:, None], every_column[~np.isin(columns.roll, faces)])))
    if len(owing := np.arange(turn_states.ready, turn_states.count)):
        found.append((Event.MISSED_TURN, (owing[:, None], every_column)))
    if len(alone := turn_states.imprisoned(states)):
        found.append((Event.MISSED_TURN | Event.IMPRISONED, (alone[:, None], every_column)))
    return [(event, (rows, columns)) for event, (rows, columns) in found if len(rows)]


def _with_unplayed(
    moves: Moves, turn_states: TurnStates, states: States, unplayed: list[tuple[Event, Cells]]
) -> Moves:
    """Overwrite the `unplayed` moves, so that the piece stays on its square."""
    if not unplayed:
        return moves
    moves = moves._replace(event=np.require(moves.event, requirements="W"))
    for event, (rows, columns) in unplayed:
        cells, ends_turn = rows * moves.event.shape[1] + columns, ~moves.rolls_again[0, columns]
        if event & (Event.VOID | Event.MISSED_TURN):
            ends_turn[:] = Event.MISSED_TURN in event
        waiting = turn_states.owing_nothing(states.square[rows], states.shields[rows])
        unmoved = {
            "landed": states.square[rows],
            "sent_to": states.square[rows],
            "next_state": np.where(ends_turn, waiting, rows),
            "ends_turn": ends_turn,
            "ladders": 0,
            "snakes": 0,
            "event": event.value,
        }
        for name, value in unmoved.items():
            getattr(moves, name).put(cells, np.broadcast_to(value, cells.shape))
    owing = slice(turn_states.ready, turn_states.count)
    moves.next_state[owing] = turn_states.after_a_missed_turn(states)[:, None]
    return moves


def _staying_put(rules: GameRules, states: States, first: int, stays: Mask) -> Cells:
    """The moves in which the piece stays put, unless the jump under it acts all the same."""
    jumps = rules.jumps
    stands = np.where(
        jumps.ends > jumps.starts, rules.can_stand_on_ladders, rules.can_stand_on_snakes
    )
    stays[jumps.starts[~stands & (jumps.starts >= first)] - first] = False
    near = np.flatnonzero(states.square >= first)
    row, column = np.nonzero(stays[states.square[near] - first])
    return near[row], column


def _void(rules: GameRules, columns: Columns, states: States) -> Cells:
    """The rows and columns of the rolls that pass the last square, though their die could fit."""
    room = rules.size - states.square
    near = np.flatnonzero((room < rules.faces[-1]) & (states.square != rules.goal))
    lowest = np.array([die.faces[0] for die in rules.dice])[columns.die]
    row, column = np.nonzero((lowest <= room[near, None]) & (room[near, None] < columns.roll))
    return near[row], column


def _held_squares(rules: GameRules) -> dict[tuple[int, ...], list[int]]:
    """The squares that a piece leaves only on some faces, by those faces."""
    squares = defaultdict(list)
    held, holds = rules.squares.of_kind(Hold)
    for square, hold in zip(held.tolist(), holds, strict=True):
        squares[hold.until].append(square)
    if rules.house.enter_on:
        squares[rules.house.enter_on].append(rules.start)
    return squares
