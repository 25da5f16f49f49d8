"""One game as a table for a person to read."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from .._util.array_types import Ints
from ..model.move_table import Event
from ..rules.choice import Choice
from ..rules.game_rules import GameRules
from ..rules.house import DOUBLES
from ..rules.special_squares import Chance, Shield
from .dice import Dice, outcomes
from .history import History

COLUMNS = ("turn", "player", "roll", "from_square", "landed", "to_square")
"""The columns of every replay. Boards with more than the basic rules have others after these."""

_BLOCKS_AT_ONCE = 32


def seeded_outcomes(dice: Dice, game: int) -> Iterator[int]:
    """The endless outcomes of one numbered game."""
    for block in count(0, _BLOCKS_AT_ONCE):
        yield from outcomes(dice, game, block + np.arange(_BLOCKS_AT_ONCE)).T.ravel().tolist()


def replay_columns(history: History, rules: GameRules) -> dict[str, Any]:
    """The columns of the frame that `replay` and `play` give."""
    moves, states = history.moves, history.game.table.states
    squares = states.square[history.state], moves.landed, states.square[moves.next_state]
    values = history.turn, history.seat + 1, moves.roll, *squares
    columns: dict[str, Any] = dict(zip(COLUMNS, np.array(values, dtype=np.int64), strict=True))
    if rules.is_basic:
        return columns

    columns["roll"] = pd.arrays.IntegerArray(columns["roll"], ~moves.rolled)
    columns["event"] = _events(history)
    if isinstance(rules.die, Choice):
        chosen = np.where(moves.rolled, moves.die, -1)
        columns["die"] = pd.Categorical.from_codes(chosen, pd.Index(rules.die.options))
    if rules.house.roll_again_on == DOUBLES:
        columns["double"] = moves.double & moves.rolled
    forks = rules.squares.of_kind(Chance)[1] or rules.squares.of_kind(Choice)[1]
    if forks or rules.house.optional_ladders:
        unsent = moves.without(Event.CHANCE | Event.CHOICE)
        columns["sent_to"] = pd.arrays.IntegerArray(moves.sent_to.astype(np.int64), unsent)
    if rules.house.shields or rules.squares.of_kind(Shield)[1]:
        columns["shields"] = _shields(history)
    return columns


def _shields(history: History) -> Ints:
    """The mover's shields after each move. The goal is one state, and does not remember them."""
    moves, table = history.moves, history.game.table
    used, gained = ~moves.without(Event.SHIELD_USED), ~moves.without(Event.SHIELD_GAINED)
    return np.asarray(table.states.shields[history.state].astype(np.int64) - used + gained)


def _events(history: History) -> Any:
    """What happened on each move, in words and in the order of one roll."""
    moves, goal = history.moves, history.game.table.goal
    happened = {
        "missed turn": ~moves.rolled,
        "held": ~moves.without(Event.SPENT),
        "does not fit": ~moves.without(Event.VOID),
        "penalty": ~moves.without(Event.PENALTY),
        "chance": ~moves.without(Event.CHANCE),
        "choice": ~moves.without(Event.CHOICE),
        "ladder": moves.ladders > 0,
        "snake": moves.snakes > 0,
        "shield used": ~moves.without(Event.SHIELD_USED),
        "shield gained": ~moves.without(Event.SHIELD_GAINED),
        "capture": np.isin(np.arange(len(history)), history.captures[:, 0]),
        "roll again": ~moves.ends_turn,
        "finish": moves.next_state == goal,
    }
    bits = sum(mask * (1 << bit) for bit, mask in enumerate(happened.values()))
    kinds, kind = np.unique(bits, return_inverse=True)
    words = [
        ", ".join(word for bit, word in enumerate(happened) if each >> bit & 1) for each in kinds
    ]
    return pd.Series(words, dtype=str).array.take(kind)
