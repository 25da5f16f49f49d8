"""Game lengths as data, wherever they came from."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .. import limits
from .._util.arguments import is_number, show, whole
from .._util.array_types import Ints, Mask, Numbers
from .._util.frames import frame
from ..board import Board, engines_of
from ..errors import UnfinishedGamesWarning, warn
from ..markov.races import Race
from ..rules.players import ONE

Games: TypeAlias = pd.DataFrame | Iterable[float]
"""A frame from either simulator, or any sequence of game lengths."""


class Observed(NamedTuple):
    """Some games, counted by length."""

    finished: Ints
    """How many took each number of turns, from 1 to the longest."""
    unfinished: int
    given_up_at: int | None
    """The earliest turn at which an unfinished game was left, if that is known."""

    @property
    def games(self) -> int:
        """How many there are in all."""
        return int(self.finished.sum()) + self.unfinished


def histogram(games: Games, width: int = 1) -> pd.DataFrame:
    """Count games in bins that fall on whole turns, from turn 1 until every game is covered.

    Parameters
    ----------
    games : DataFrame or sequence
        A frame from either simulator, or any game lengths.
    width : int
        The turns in each bin.

    Returns
    -------
    DataFrame
        Indexed by ``bin``, with ``first_turn``, ``last_turn`` and ``games``. An unfinished game has
        no length: those are counted in ``attrs["unfinished"]``, with a warning.

    Examples
    --------
    >>> sl.histogram([7, 9, 10, 11], width=5)
         first_turn  last_turn  games
    bin
    0             1          5      0
    1             6         10      3
    2            11         15      1
    """
    width, seen = as_width(width), observe(games)
    if seen.unfinished:
        warn(
            f"{seen.unfinished:,} of {seen.games:,} games did not finish, and are in no bin",
            UnfinishedGamesWarning,
        )
    first = np.arange(0, len(seen.finished), width, dtype=np.int64)
    counts = np.add.reduceat(seen.finished, first)
    columns = {"first_turn": first + 1, "last_turn": first + width, "games": counts}
    return frame(columns, ("bin", 0), unfinished=seen.unfinished)


def as_width(width: Any) -> int:
    """The turns in a bin, checked."""
    turns = whole(width, "width", 1)
    limits.TURNS.check(turns, "this width", "use narrower bins")
    return turns


def observe(games: Any) -> Observed:
    """Count the games in a sequence of lengths, a frame with a row for each, or a tally."""
    if isinstance(games, pd.Series) and (
        _role(games.index.name) == "turns" or games.name == "count"
    ):
        games = games.rename_axis("turn").to_frame("games")
    if not isinstance(games, pd.DataFrame):
        lengths = _numbers(games, "games")
        return _of_lengths(lengths, lengths != np.inf)
    table = games.rename(columns=_role)
    if "turns" not in table and "games" in table and _role(games.index.name) == "turns":
        table = table.rename_axis("turns").reset_index()
    if "turns" not in table or table.columns.has_duplicates or "roll" in table:
        raise ValueError(
            f"games has columns {show(list(games.columns))}; give a frame with each game's "
            "'turns', one with the 'games' for each 'turn', or a sequence of game lengths"
        )
    if "games" in table:
        return _of_counts(table, games.attrs)
    return _of_lengths(_numbers(table["turns"], "turns"), _finished(table))


def observe_some(games: Any) -> Observed:
    """`observe`, for a use that needs at least one game."""
    seen = observe(games)
    if not seen.games:
        raise ValueError("games is empty; give at least one game")
    return seen


def had_several_players(games: Any) -> bool:
    """Whether some games show that they were races. Bare lengths cannot."""
    if isinstance(games, pd.DataFrame) and "winner" in games:
        return True
    return isinstance(games, pd.DataFrame | pd.Series) and games.attrs.get("players", 1) > 1


def race_behind(games: Any, board: Board, players: int, starts: Iterable[int] | None) -> Race:
    """The game that `games` are to be held against, unless they plainly had other players."""
    if players is ONE and starts is None and had_several_players(games):
        raise ValueError("these games had several players; give the same players= or starts=")
    race = engines_of(board).race(players, starts)
    stated = games.attrs if isinstance(games, pd.DataFrame | pd.Series) else {}
    for name, value in (("players", len(race.starts)), ("starts", list(race.starts))):
        if stated.get(name, value) != value:
            raise ValueError(
                f"these games had {name}={show(stated[name])}, not {show(value)}; give the same, "
                "or clear their attrs to hold them against another game"
            )
    return race


def _role(column: Any) -> Any:
    name = column.strip().lower() if isinstance(column, str) else column
    return {"turn": "turns", "count": "games"}.get(name, name)


def _of_lengths(lengths: Numbers, finished: Mask) -> Observed:
    cut = lengths[~finished]
    known = _whole(cut[cut != np.inf], "the length of an unfinished game", 0)
    counts = np.bincount(_turns(lengths[finished] if len(cut) else lengths))
    return Observed(counts[1:].astype(np.int64), len(cut), int(known.min()) if len(known) else None)


def _of_counts(table: pd.DataFrame, attrs: Mapping[Any, Any]) -> Observed:
    turns = _turns(_numbers(table["turns"], "turn"))
    games = _whole(_numbers(table["games"], "games"), "a count of games", 0).astype(np.int64)
    counts = np.zeros(turns.max(initial=0) + 1, dtype=np.int64)
    np.add.at(counts, turns, games)
    unfinished = attrs.get("unfinished", 0)
    if "unfinished" not in attrs and "cdf" in table and games.any() and table["turns"].is_unique:
        # A file drops attrs, but the cdf still shows what share finished.
        unfinished = round(games.sum() * (1 / table["cdf"].max() - 1))
    given_up_at = attrs.get("max_turns") if unfinished else None
    return Observed(np.trim_zeros(counts[1:], "b"), unfinished, given_up_at)


def _finished(games: pd.DataFrame) -> Mask:
    if "finished" not in games:
        return np.asarray(games["turns"] != np.inf)
    flags = games["finished"]
    if flags.dtype != bool:
        for odd in flags[~flags.isin([True, False])].iloc[:1]:
            raise ValueError(f"the finished column holds {show(odd)}; give True or False")
    return flags.to_numpy(dtype=bool)


def _numbers(values: Any, name: str) -> Numbers:
    if not isinstance(values, Iterable) or isinstance(values, str | bytes | Mapping):
        raise ValueError(f"{name} is {show(values)}; give a sequence with each game's length")
    values = values if hasattr(values, "__array__") else list(values)
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"{name} has shape {array.shape}; give one length for each game")
    if array.dtype.kind in "iuf":
        return array
    for value in values:
        if not is_number(value) and not (isinstance(value, float) and value == np.inf):
            raise ValueError(f"{name} holds {show(value)}; give numbers, with inf for unfinished")
    return array.astype(float)


def _whole(values: Numbers, what: str, least: int) -> Numbers:
    valid = values >= least
    if values.dtype.kind == "f":
        if (blank := np.isnan(values)).any():
            raise ValueError(f"{what} is nan, in place {blank.argmax()}; drop blank entries")
        valid &= np.isfinite(values) & (values == np.floor(values))
    if not valid.all():
        whole(values[valid.argmin()], what, least)
    return values


def _turns(lengths: Numbers) -> Ints:
    longest = int(_whole(lengths, "a game's length", 1).max(initial=0))
    limits.TURNS.check(longest, "the longest game", "mark such games as unfinished")
    return lengths.astype(np.intp, copy=False)
