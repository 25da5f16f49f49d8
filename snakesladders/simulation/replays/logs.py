"""Reading the rolls and the logs that users give."""

import os
import re
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ... import limits
from ..._util.arguments import YES_OR_NO, is_several, is_whole, iterated, show, word
from ...errors import BoardError
from ...rules.die import Die, is_pair
from ...rules.game_rules import GameRules
from ...rules.user_functions import name_of
from .move_frame import BLOCKED, COLUMNS, Player, displaces

_OTHER_NAMES = {"position": "to_square", "pos": "to_square", "square": "to_square"}
_POSITIONS = ["from_square", "landed", "to_square"]
_NUMBERS = ["move", "roll", "turn", *_POSITIONS, "sent_to", "displaced_to"]
_CHECKED = [*_NUMBERS, "player", "die", "double", "displaced", "drew"]
_KNOWN = [*_CHECKED, "game", "event", "shields", "memory", "shared"]
_TRUTH_OF = YES_OR_NO | {"1": True, "0": False}
_WHOLE_NUMBER = re.compile(r"(-?\d{1,18})(\.0*)?")  # Up to 18 digits fit in 64 bits.


class Seen(NamedTuple):
    """What is known of a move, named as a replay's columns. With no `roll`, it is a missed turn."""

    roll: int | None = None
    double: bool | None = None
    turn: int | None = None
    player: Player | None = None
    die: Any = None
    from_square: int | None = None
    landed: int | None = None
    sent_to: int | None = None
    to_square: int | None = None
    displaced: tuple[Player, ...] | None = None
    displaced_to: int | None = None
    blocked: bool | None = None
    drew: str | None = None
    move: int | None = None
    pair: tuple[int, ...] | None = None
    """Both dice, if they were given."""
    row: Hashable = None
    """Its label in the index of the user's frame."""


class Log(NamedTuple):
    """What a user's frame says."""

    games: list[list[Seen]]
    labels: pd.Index | None
    """What the ``game`` column calls each game, if there is one."""
    is_replay: bool
    is_anonymous: bool
    """Whether it has no ``game`` column, and calls any players 1, 2, ... rather than by name."""
    attrs: dict[Hashable, Any]


@contextmanager
def naming_game(labels: pd.Index | None, game: int) -> Iterator[None]:
    """Let any `BoardError` say which of a log's games it is about."""
    try:
        yield
    except BoardError as error:  # Replace the error, but keep what caused it.
        raise _in_game(labels, game, error) from error.__cause__


def _in_game(labels: pd.Index | None, game: int, error: BoardError) -> BoardError:
    """The same error, saying which game it is about if the log labels its games."""
    return error if labels is None else type(error)(f"in game {labels[game]}, {error}")


def at_move(number: int, seen: Seen, error: BoardError) -> BoardError:
    """The same error, saying which move it is about."""
    row = "" if seen.row is None else f" (the move is in the row labelled {show(seen.row)})"
    return type(error)(f"on move {number}, {error}{row}")


def read_rolls(rolls: Any, rules: GameRules) -> Iterable[Seen]:
    """Faces, or pairs of faces. An iterator is read only as far as it is needed."""
    if isinstance(rolls, str | os.PathLike):
        raise BoardError(
            f"rolls is {show(str(rolls))}; give a list of faces, or for a file, pd.read_csv(path)"
        )
    given = iterated(rolls, "rolls", error=BoardError)
    seen = map(partial(_read_roll, rules, frozenset(rules.faces)), given)
    return seen if isinstance(rolls, Iterator) else list(seen)


def _read_roll(rules: GameRules, faces: frozenset[int], roll: Any) -> Seen:
    if isinstance(roll, np.ndarray):
        roll = roll.tolist()
    if is_whole(roll) and roll in faces:
        return Seen(int(roll))
    if pd.api.types.is_scalar(roll) and pd.isna(roll):
        return Seen()
    pair = list(roll) if isinstance(roll, tuple | list) else []
    sides = max(map(sides_of_pair, rules.dice))
    if len(pair) == 2 and all(is_whole(each) and 0 < each <= sides for each in pair):
        return Seen(int(sum(pair)), bool(pair[0] == pair[1]), pair=tuple(map(int, pair)))
    pairs = ", or pairs such as (1, 2)" if sides else ""
    log = ", or a frame with 'roll' and 'position'" if is_several(roll) else ""
    raise BoardError(
        f"{rules.die} cannot roll {show(roll)}; give faces among {show(rules.faces)}{pairs}{log}"
    )


def sides_of_pair(die: Die) -> int:
    """The sides of each die in a pair; 0 if this is no pair."""
    return die.faces[-1] // 2 if is_pair(die) else 0


def read_log(frame: pd.DataFrame, rules: GameRules) -> Log:
    """A frame that has a ``roll`` for each move, and perhaps its game, player and squares."""
    table = _with_our_names(frame)
    is_replay = set(COLUMNS) <= set(table)
    # An empty row is no move. But among rolls alone, it is how a missed turn is written.
    if {"game", "player", *_POSITIONS} & set(table):
        table = table.dropna(how="all")
    game, labels = np.zeros(len(table), dtype=np.intp), None
    if "game" in table:  # People often number only a game's first row.
        game, labels = pd.factorize(table["game"].ffill())
        if (game < 0).any():
            raise BoardError("the log's first row is in no game; fill in its 'game'")
        if labels.dtype.kind == "f":  # Empty cells have turned the numbers into floats.
            labels = pd.Index([_as_number(label) for label in labels])

    columns = {name: _cells(table[name]) for name in _CHECKED if name in table}
    for name in columns.keys() & _NUMBERS:
        columns[name] = map(_as_number, columns[name])
    if "double" in columns:
        columns["double"] = map(_as_truth, columns["double"])
    if "drew" in columns:
        columns["drew"] = [None if cell is None else as_text(cell) for cell in columns["drew"]]
    columns |= _players_of(table, rules)
    columns["row"] = frame.index[table.index].tolist()
    if "event" in table and rules.house.meeting_rule:
        # Only a replay tells of every roll that is blocked.
        unmarked = False if is_replay else None
        events = (map(word, str(event).split(",")) for event in table["event"])
        columns["blocked"] = [True if BLOCKED in words else unmarked for words in events]

    games: list[list[Seen]] = [[] for _ in range(1 if labels is None else len(labels))]
    blank, faces = [None] * len(table), frozenset(rules.faces)
    rows = zip(*(columns.get(name, blank) for name in Seen._fields), strict=True)
    for at, seen in zip(game.tolist(), map(Seen._make, rows), strict=True):
        try:
            games[at].append(_with_its_roll_read(seen, rules, faces))
        except BoardError as error:
            raise _in_game(labels, at, at_move(len(games[at]) + 1, seen, error)) from None
    movers = set(columns.get("player", ())) - {None}
    is_anonymous = labels is None and all(isinstance(each, int) and each > 0 for each in movers)
    return Log(games, labels, is_replay, is_anonymous, frame.attrs)


def _with_its_roll_read(seen: Seen, rules: GameRules, faces: frozenset[int]) -> Seen:
    """A row of a log, whose ``roll`` may hold a face or a pair."""
    thrown = _read_roll(rules, faces, seen.roll)
    if thrown.pair is None:
        return seen._replace(roll=thrown.roll)
    if seen.double not in (None, thrown.double):
        raise BoardError(
            f"'double' is {show(seen.double)}, but the dice show {thrown.pair}; correct one of them"
        )
    return seen._replace(roll=thrown.roll, double=thrown.double, pair=thrown.pair)


def _with_our_names(frame: pd.DataFrame) -> pd.DataFrame:
    """The log with a replay's column names, its index as columns, and NA for any blank text."""
    table = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    table = table.reset_index(drop=True).rename(columns=lambda name: str(name).strip().lower())
    # These hold the row numbers or the spare cells of a CSV file, as polars and pandas name them.
    nameless = [name for name in table.columns if name == "" or name.startswith("unnamed:")]
    table = table.drop(columns=nameless).rename(columns=_OTHER_NAMES)
    if "player" not in table:
        table = table.rename(columns={"name": "player"})
    if "roll" not in table:
        raise BoardError(f"the log has columns {show(list(frame))}; name one of them 'roll'")
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        names = [twice, *(name for name, ours in _OTHER_NAMES.items() if ours == twice)]
        raise BoardError(f"the log has two columns named {' or '.join(map(repr, names))}; drop one")
    for name in table.select_dtypes(exclude=["number", "bool"]):
        is_blank = np.array([_is_blank(cell) for cell in table[name].tolist()], dtype=bool)
        table[name] = table[name].mask(is_blank)
    unknown = [name for name in table if name not in _KNOWN]
    if unknown and len(table) and table.filter(_POSITIONS).isna().all(axis=None):
        raise BoardError(
            f"the log's column {unknown[0]!r} would go unchecked, and the log has no position; "
            "name it 'position' if it is the square after the move, 'from_square' if before, "
            "'player' if it says who moved or 'game' if it tells games apart, or else drop it"
        )
    return table


def _is_blank(cell: Any) -> bool:
    return isinstance(cell, str) and not cell.strip()


def _cells(column: pd.Series) -> Iterable[Any]:
    """A column's values, with None for an empty cell."""
    return column.astype(object).where(column.notna(), None).tolist()


def _as_number(cell: Any) -> Any:
    """A whole number as an int, even if a file has made it a float or text. Blank text is None."""
    if isinstance(cell, str):
        if digits := _WHOLE_NUMBER.fullmatch(cell.strip()):
            return int(digits[1])
        return cell.strip() or None
    return int(cell) if is_whole(cell) else cell


def _as_truth(cell: Any) -> Any:
    """True or False, even if it is written as a word. Anything else is left as it is."""
    return _TRUTH_OF.get(word(cell), cell)


def as_text(option: Any) -> str:
    """What to call the result of a chance or a draw. A file may have made 3 into 3.0."""
    return name_of(option) if callable(option) else str(int(option) if is_whole(option) else option)


def as_player(cell: Any) -> Player | None:
    """A player's number, or else their name. A number that no seat could have is a name."""
    cell = _as_number(cell)
    is_number = is_whole(cell) and 0 <= cell <= limits.PLAYERS.most
    return cell if cell is None or is_number else str(cell)


def _players_of(table: pd.DataFrame, rules: GameRules) -> dict[str, Iterable[Any]]:
    """The columns ``player`` and ``displaced``, with one spelling for each player."""
    spellings: dict[Player | None, Player | None] = {}

    def spelt(cell: Any) -> Any:
        player = as_player(cell)
        return spellings.setdefault(folded(player), player)

    columns: dict[str, Iterable[Any]] = {}
    if "player" in table:
        columns["player"] = [spelt(cell) for cell in _cells(table["player"])]
    unclear = [name for name in spellings.values() if "," in str(name)]
    if unclear and displaces(rules):
        raise BoardError(
            f"a player is called {show(unclear[0])}, but commas part the names in 'displaced'; "
            "write the name without one"
        )
    if "displaced" in table:
        lists = (
            [] if cell is None else str(cell).split(",") for cell in _cells(table["displaced"])
        )
        columns["displaced"] = [
            tuple(sorted((spelt(name) for name in names if name.strip()), key=str))
            for names in lists
        ]
    return columns


def folded(player: Any) -> Any:
    """A name in lower case, by which its spellings are matched."""
    return player.casefold() if isinstance(player, str) else player
