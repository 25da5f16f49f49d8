"""Game lengths as data, wherever they came from."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .. import limits
from .._util.arguments import if_stated, is_number, is_several, show, whole
from .._util.array_types import Ints, Mask, Numbers
from .._util.frames import as_pandas, frame
from ..board import Board, engines_of
from ..errors import UnfinishedGamesWarning, warn
from ..markov.races.race import Race
from .tallies import SEVERAL_RUNS, as_table, runs_in, unfinished_games

Games: TypeAlias = pd.DataFrame | Sequence[pd.DataFrame] | Iterable[float] | Mapping[int, int]
"""A frame from either simulator, a list of such frames, game lengths, or the games by length."""

_Labelled = pd.DataFrame | pd.Series


class Observed(NamedTuple):
    """Some games, counted by length."""

    finished: Ints
    """How many took each number of turns, from 1 to the longest."""
    unfinished: int
    given_up_at: int | None
    """The earliest turn at which an unfinished game was given up, if that is known."""

    @property
    def games(self) -> int:
        """How many there are in all."""
        return int(self.finished.sum()) + self.unfinished


def histogram(games: Games, width: int = 1) -> pd.DataFrame:
    """Count games in bins that fall on whole turns, from turn 1 until every game is covered.

    Parameters
    ----------
    games : DataFrame, iterable or mapping
        As for `compare_to_exact`.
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
    return _pooled([_observe_run(run) for run in _runs(games)])


def observe_some(games: Any) -> Observed:
    """`observe`, for a use that needs at least one game."""
    seen = observe(games)
    if not seen.games:
        raise ValueError("games is empty; give at least one game")
    return seen


def had_several_players(games: Any) -> bool:
    """Whether some games show that they were races. Bare lengths cannot."""
    return any(
        (isinstance(run, pd.DataFrame) and "winner" in run) or _attrs(run).get("players", 1) > 1
        for run in _runs(games)
    )


def race_behind(
    games: Any,
    board: Board,
    players: int,
    starts: Iterable[int] | None,
    until: str | int = "first",
    to_move: int = 1,
) -> Race:
    """The race that the user says `games` come from. Raise if their ``attrs`` say otherwise."""
    if if_stated(players) is None and starts is None and had_several_players(games):
        raise ValueError("these games had several players; give the same players= or starts=")
    race = engines_of(board).race(players, starts, until=until, to_move=to_move)
    by_player = np.roll(race.starts, int(to_move) - 1).tolist()
    asked: dict[str, Any] = {"players": len(race.starts), "starts": by_player}
    if len(set(race.starts)) > 1:  # From one square, it is the same race whoever begins.
        asked |= {"to_move": to_move}
    if len(race.starts) > 1:
        asked |= {"until": {1: "first", len(race.starts): "last"}.get(race.until, race.until)}
    for attrs, (name, value) in product(map(_attrs, _runs(games)), asked.items()):
        stated = {"until": "first", "to_move": 1, **attrs} if "players" in attrs else attrs
        if stated.get(name, value) != value:
            raise ValueError(
                f"these games had {name}={show(stated[name])}, not {show(value)}; give the same, "
                "or clear their attrs to hold them against another game"
            )
    return race


def _runs(games: Any) -> Sequence[Any]:
    """The frames in a list of frames; anything else is one run."""
    if isinstance(games, list | tuple) and games and isinstance(as_pandas(games[0]), _Labelled):
        return [as_pandas(run) for run in games]
    return [as_pandas(games)]


def _attrs(run: Any) -> Mapping[Any, Any]:
    return run.attrs if isinstance(run, _Labelled) else {}


def _pooled(runs: list[Observed]) -> Observed:
    """Several runs as one. Where a run's cap on turns is unknown, its longest game is used."""
    if len(runs) == 1:
        return runs[0]
    finished = np.zeros(max(len(run.finished) for run in runs), dtype=np.int64)
    for run in runs:
        finished[: len(run.finished)] += run.finished
    cut = [run for run in runs if run.unfinished]
    earliest = min((run.given_up_at or len(run.finished) for run in cut), default=None)
    return Observed(finished, sum(run.unfinished for run in cut), earliest)


def _observe_run(games: Any) -> Observed:
    if not isinstance(games, _Labelled | Mapping):
        return _counted(_numbers(games, "games"))
    table = as_table(games)
    if "games" in table:
        return _pooled([_of_tally(run, _attrs(games)) for run in runs_in(table)])
    return _counted(_numbers(table["turns"], "turns"), _finished(table))


def _of_tally(tally: pd.DataFrame, attrs: Mapping[Any, Any]) -> Observed:
    games = _numbers(tally["games"], "games")
    if np.isnan(games).any():
        raise ValueError(f"a count of games is nan; drop blank entries, or {SEVERAL_RUNS}")
    games = _whole(games, "a count of games", 0).astype(np.int64)
    rows = tally[games > 0]  # A row with no games may have any length, as np.bincount's 0 does.
    seen = _counted(_numbers(rows["turns"], "turn"), _finished(rows), games[games > 0])
    if seen.unfinished:
        return seen
    unfinished = unfinished_games(tally, attrs.get("unfinished"))
    return Observed(seen.finished, unfinished, attrs.get("max_turns") if unfinished else None)


def _counted(lengths: Numbers, finished: Mask | bool = True, games: Ints | None = None) -> Observed:
    """Count these lengths, each of which stands for so many `games`, or for one."""
    finished = finished & (lengths != np.inf)
    if games is None:
        cut = lengths[~finished]
        counts = np.bincount(_turns(lengths[finished] if len(cut) else lengths))
        unfinished = len(cut)
    else:
        cut, turns = lengths[~finished], _turns(lengths[finished])
        counts = np.zeros(turns.max(initial=0) + 1, dtype=np.int64)
        np.add.at(counts, turns, games[finished])
        unfinished = int(games[~finished].sum())
    known = _whole(cut[cut != np.inf], "the length of an unfinished game", 0)
    by_turn = np.trim_zeros(counts[1:], "b").astype(np.int64)
    return Observed(by_turn, unfinished, int(known.min()) if len(known) else None)


def _finished(games: pd.DataFrame) -> Mask | bool:
    if "finished" not in games:
        return True
    flags = games["finished"]
    if flags.dtype != bool and len(odd := flags[~flags.isin([True, False])]):
        raise ValueError(f"the finished column holds {show(odd.iloc[0])}; give True or False")
    return flags.to_numpy(dtype=bool)


def _numbers(values: Any, name: str) -> Numbers:
    if not is_several(values) or isinstance(values, Set):  # A set has lost its repeats.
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
    """These values. Raise on the first that is not a whole number from `least` up."""
    valid = values >= least
    if values.dtype.kind == "f":
        if (blank := np.isnan(values)).any():
            raise ValueError(f"{what} is nan, in place {blank.argmax()}; drop blank entries")
        valid &= np.isfinite(values) & (values == np.floor(values))
    if not valid.all():
        whole(values[valid.argmin()], what, least)
    return values


def _turns(lengths: Numbers) -> Ints:
    if len(lengths) and lengths[0] == 0:
        raise ValueError(
            "the first game's length is 0; give whole numbers from 1 up or, if these count the "
            "games of each length as np.bincount does, give dict(enumerate(counts))"
        )
    longest = int(_whole(lengths, "a game's length", 1).max(initial=0))
    limits.TURNS.check(longest, "the longest game", "mark such games as unfinished")
    return lengths.astype(np.intp, copy=False)
