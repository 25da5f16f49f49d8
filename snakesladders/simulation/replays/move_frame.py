"""A record of moves as a table for a person to read."""

from collections.abc import Collection, Iterator, Sequence
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from ..._util.array_types import Ints, Mask
from ...model.piece.move_table import Event
from ...rules.choice import Choice
from ...rules.game_rules import GameRules
from ...rules.house import DOUBLES
from ...rules.special_squares import Chance
from .move_record import Column, Move, MoveRecord, Notes

Player = int | str
"""A player's number or name."""

COLUMNS = ("turn", "player", "roll", "from_square", "landed", "to_square")
"""A frame that has all of these columns is taken to be a replay."""

BLOCKED = "blocked"
"""The word for a roll that was undone."""


def displaces(rules: GameRules) -> bool:
    """Whether one piece's move can send another away."""
    return rules.has_step or rules.house.meeting_rule not in (None, "block")


def move_columns(
    record: MoveRecord,
    rules: GameRules,
    line_ups: Sequence[Sequence[Player]],
    compact: bool,
    uses: Collection[str] = (),
) -> dict[str, Any]:
    """The columns of a replay. If `compact`, numbers have 32 bits and words are categories.

    `line_ups` has the player in each seat: a list for each game, or one list for all the games.
    A step function's columns are there if any move fills them, or it `uses` that part of a piece.
    """
    moves, number = record.moves, np.int32 if compact else np.int64
    players = [player for line_up in line_ups for player in line_up]
    # For each move, where its game's line-up begins in `players`.
    if len(line_ups) == 1:
        offset: Ints = np.zeros(len(moves.seat), dtype=np.int32)
    else:
        sizes = np.array([len(line_up) for line_up in line_ups], dtype=np.int32)
        offset = (sizes.cumsum(dtype=np.int32) - sizes).repeat(record.lengths)
    missed = _has(moves, Event.MISSED_TURN)

    def numbers(values: Column, missing: Mask | None = None) -> Any:
        column: Any = values.astype(number, copy=False)
        return column if missing is None else pd.arrays.IntegerArray(column, missing)

    if any(isinstance(player, str) for player in players):
        mover = _text([str(player) for player in players], offset + moves.seat, compact)
    else:
        mover = np.array(players, dtype=np.int16 if compact else number)[offset + moves.seat]
    columns = {
        "turn": numbers(moves.turn),
        "player": mover,
        "roll": numbers(moves.roll, missed),
        "from_square": numbers(moves.from_square),
        "landed": numbers(moves.landed),
        "to_square": numbers(moves.to_square),
        "event": _text(*_events(moves, rules), compact),
    }
    if isinstance(rules.die, Choice):
        chosen = np.where(missed, -1, moves.die.astype(np.int32))  # To pandas, -1 is NA.
        columns["die"] = pd.Categorical.from_codes(chosen, pd.Index(rules.die.options))
    if rules.house.roll_again_on == DOUBLES:
        columns["double"] = moves.double & ~missed
    (_, chances), (_, choices) = rules.squares.of_kind(Chance), rules.squares.of_kind(Choice)
    if chances or choices or rules.house.optional_ladders:
        columns["sent_to"] = numbers(moves.sent_to, ~_has(moves, Event.CHANCE | Event.CHOICE))
    if rules.has_shields:
        used, gained = _has(moves, Event.SHIELD_USED), _has(moves, Event.SHIELD_GAINED)
        columns["shields"] = numbers(moves.shields) - used + gained
    may_displace = displaces(rules) and any(len(line_up) > 1 for line_up in line_ups)
    if rules.has_step:
        columns |= _noted(moves.notes, uses)
        may_displace &= "others" in uses or any(moves.displaced)
    if may_displace:
        displacing = _displacing(moves)
        names, squares = [""], [0]  # Entry 0 serves every move that displaces nobody.
        for displaced, at in zip(moves.displaced[displacing], offset[displacing], strict=True):
            names.append(_listed([players[at + seat] for seat, _ in displaced]))
            squares.append(displaced[0][1])
        index = np.where(displacing, displacing.cumsum(dtype=np.int32), 0)
        columns["displaced"] = _text(names, index, compact)
        columns["displaced_to"] = numbers(np.array(squares, dtype=number)[index], ~displacing)
    return columns


def _noted(notes: Sequence[Notes], uses: Collection[str]) -> dict[str, Any]:
    """The columns for a step function's draws and memories."""
    columns: dict[str, Any] = {}
    for name, part in ("drew", "draw"), ("memory", "memory"), ("shared", "shared"):
        values = np.fromiter(map(attrgetter(name), notes), dtype=object)
        if part in uses or any(value is not None for value in values):
            columns[name] = values
    return columns


def games_and_moves(labels: pd.Index, lengths: Ints) -> pd.MultiIndex:
    """The index of many games, which have these labels and these numbers of moves."""
    game = np.arange(len(labels), dtype=np.int32).repeat(lengths)
    first_rows = (lengths.cumsum() - lengths).astype(np.int32)
    move = np.arange(len(game), dtype=np.int32) - first_rows.repeat(lengths)
    levels: Any = [labels, np.arange(1, lengths.max(initial=0) + 1)]
    codes: Any = [game, move]
    return pd.MultiIndex(levels, codes, names=["game", "move"], verify_integrity=False)


def _has(moves: Move[Column], events: Event) -> Mask:
    """The moves in which any of these events happens."""
    return np.asarray((moves.event & events.value) != 0)


def _displacing(moves: Move[Column]) -> Mask:
    """The moves whose tuple of displaced pieces is not empty."""
    return np.asarray(moves.displaced.astype(bool))  # An empty tuple is false.


def _happenings(moves: Move[Column], rules: GameRules) -> Iterator[tuple[str, Mask]]:
    """Each word for an event, in the order of one roll, and the moves in which it happens."""
    yield "missed turn", _has(moves, Event.MISSED_TURN)
    yield "in prison", _has(moves, Event.IMPRISONED)
    yield "held", _has(moves, Event.SPENT)
    yield "does not fit", _has(moves, Event.VOID)
    yield "penalty", _has(moves, Event.PENALTY)
    yield BLOCKED, _has(moves, Event.UNDONE)
    yield "chance", _has(moves, Event.CHANCE | Event.LANDED_BY_CHANCE)
    yield "choice", _has(moves, Event.CHOICE)
    yield "ladder", moves.ladders > 0
    yield "snake", moves.snakes > 0
    yield "moved", _has(moves, Event.MOVED)
    yield "shield used", _has(moves, Event.SHIELD_USED)
    yield "shield gained", _has(moves, Event.SHIELD_GAINED)
    if displaces(rules):
        yield rules.house.meeting_rule or "moves another", _displacing(moves)
    yield "changes another", _has(moves, Event.CHANGED_ANOTHER)
    yield "roll again", ~moves.ends_turn
    yield "finish", moves.to_square == rules.goal


def _events(moves: Move[Column], rules: GameRules) -> tuple[list[str], Ints]:
    """The texts of the ``event`` column, and for each move the index of its own."""
    # Give each word that occurs a bit, so that each combination of words is joined only once.
    words: list[str] = []
    bits = np.zeros(len(moves.turn), dtype=np.uint32)
    for word, happens in _happenings(moves, rules):
        if happens.any():
            bits[happens] |= 1 << len(words)
            words.append(word)
    index, combinations = pd.factorize(bits)
    texts = [
        ", ".join(word for bit, word in enumerate(words) if each & (1 << bit))
        for each in combinations.tolist()
    ]
    return texts, index


def _listed(players: list[Player]) -> str:
    """Such as "2, 10" or "Ann, Bo": numbers in order, and then names."""
    if len(players) == 1:  # It nearly always is, and there may be millions of such moves.
        return str(players[0])
    numbers = sorted(each for each in players if not isinstance(each, str))
    names = sorted(each for each in players if isinstance(each, str))
    return ", ".join(map(str, [*numbers, *names]))


def _text(words: list[str], index: Ints, compact: bool) -> Any:
    """A column of ``words[index]``."""
    text = pd.Series(words, dtype=str)
    return (text.astype("category") if compact else text).array.take(index)
