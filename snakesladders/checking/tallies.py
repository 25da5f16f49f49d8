"""The forms in which users hold their games.

A *tally* says how many games had each length: ``{7: 19, 8: 61, ...}``. It looks just like the
length of each numbered game, ``{1: 35, 2: 18, ...}``. So a few exact labels tell the two apart, and
anything else is refused with both spellings.
"""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._util.arguments import is_keyed, show
from ..errors import UnfinishedGamesWarning, warn

SEVERAL_RUNS = "to pool several runs, give their frames in a list, as [first, second]"
_COLUMNS_OF_SIMULATE = {"turns", "rolls", "ladders", "snakes", "finished", "winner"}


def as_table(games: "pd.DataFrame | pd.Series[Any] | Mapping[Any, Any]") -> pd.DataFrame:
    """A table with the ``turns`` of each game or, for a tally, of each group of ``games``."""
    if isinstance(games, Mapping):
        return _of_mapping(games)
    return _of_series(games) if isinstance(games, pd.Series) else _of_frame(games)


def _of_mapping(counts: Mapping[Any, Any]) -> pd.DataFrame:
    """A mapping is a tally, unless its keys could be the names or the numbers of games."""
    games = pd.Series(dict(counts), dtype=None if counts else int)
    if all(isinstance(key, str) and key.isdecimal() for key in counts):  # As JSON stores numbers.
        games.index = games.index.astype(int)
    if games.index.dtype.kind not in "iuf" or _may_number_games(games, isinstance(counts, Counter)):
        raise _two_readings(counts, "pd.Series(games).rename_axis('turns')", "list(games.values())")
    return games.rename_axis("turns").reset_index(name="games")


def _may_number_games(counts: "pd.Series[Any]", is_counted: bool) -> bool:
    """Whether the labels are consecutive, and every count could be the length of a game.

    Lengths that were counted may well have no gaps, but then they seldom begin at 1.
    """
    labels = counts.index
    are_consecutive = labels.max() - labels.min() < len(labels)
    return bool(are_consecutive and (labels.min() <= 1 or not is_counted) and 0 not in counts.array)


def _of_series(series: "pd.Series[Any]") -> pd.DataFrame:
    """A Series is a tally if indexed by ``turns``, and lengths if by ``game`` or by row."""
    index_names = [_usual_name(name) for name in series.index.names]
    if "turns" in index_names:
        return series.rename_axis(index_names).reset_index(name="games")
    if series.name == "count":  # From value_counts(), which has counted either lengths or rows.
        is_unnamed = index_names == [None] and series.index.dtype.kind in "iuf"
        if is_unnamed and not _may_number_games(series, is_counted=True):
            return series.rename_axis("turns").reset_index(name="games")
    elif index_names == ["game"] or _usual_name(series.name) == "turns" or not is_keyed(series):
        return series.to_frame("turns")
    raise _two_readings(series, "games.rename_axis('turns')", "games.to_numpy()")


def _of_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame needs ``turns``. It is a tally if it has ``games``, and else has a row for each."""
    table = frame.rename(columns=_usual_name).rename_axis(index=_usual_name)
    if "turns" not in table and "games" in table and "turns" in table.index.names:
        table = table.reset_index()
    if "turns" not in table or table.columns.has_duplicates or _is_log(frame):
        raise ValueError(
            f"games has columns {show(list(frame.columns))}; give a frame with each game's "
            "'turns', one with the 'games' for each 'turn', or a sequence of game lengths. "
            "To check a log of rolls, use Board.play"
        )
    if not {"games", "game"} & {*table.columns, *table.index.names}:
        for column, cells in frame.items():  # Any other number may count the games.
            if _usual_name(column) not in _COLUMNS_OF_SIMULATE and _holds_numbers(cells):
                as_tally = f"games.rename(columns={{{column!r}: 'games'}})"
                raise _two_readings(frame, as_tally, "games.rename_axis('game')")
    return table


def _holds_numbers(cells: "pd.Series[Any]") -> bool:
    """Whether any cell is a whole number, even as text: one ``1,200`` makes a column text."""
    return cells.dtype.kind in "iuf" or any(str(cell).isdecimal() for cell in cells)


def _two_readings(games: Any, as_tally: str, as_lengths: str) -> ValueError:
    return ValueError(
        f"games is {show(games)}, which could be the games of each length or the turns of each "
        f"game; for the first give {as_tally}, and for the second {as_lengths}. A log may have "
        "several rows for a turn, so take its lengths as log.groupby('game')['turn'].max()"
    )


def _usual_name(column: Any) -> Any:
    name = column.strip().lower() if isinstance(column, str) else column
    return {"turn": "turns", "count": "games"}.get(name, name)


def _is_log(frame: pd.DataFrame) -> bool:
    """Whether a frame has a row for each roll or turn of a game, and not one for the whole game."""
    names = {str(column).strip().lower(): column for column in frame}
    game = frame[names["game"]] if "game" in names else frame.index
    games_repeat = _usual_name(game.name) == "game" and not game.is_unique
    return "roll" in names or ("turn" in names and games_repeat)


def runs_in(tally: pd.DataFrame) -> list[pd.DataFrame]:
    """The frames from `simulate_distribution` that ``concat`` has joined, or else the one tally.

    Each such frame has a ``cdf``, and counts its turns 1, 2, 3, ... afresh.
    """
    turns = tally["turns"].to_numpy()
    firsts = np.flatnonzero(turns == 1)
    if "cdf" not in tally or len(firsts) < 2:
        return [tally]
    lengths = np.diff(firsts, append=len(turns))
    if not np.array_equal(turns, np.concatenate([np.arange(1, n + 1) for n in lengths])):
        return [tally]
    return [tally.iloc[first : first + n] for first, n in zip(firsts, lengths, strict=True)]


def unfinished_games(tally: pd.DataFrame, stated: int | None) -> int:
    """How many games of a frame from `simulate_distribution` did not finish, and have no row.

    Its attrs have `stated` that number, but ``concat`` and CSV files drop attrs, and a sum of two
    frames keeps those of one. The ``cdf`` shows it too, since it ends at the share that finished.
    The number is trusted where both agree, and comes with a warning where there is only one.
    """
    finished = int(tally["games"].sum())
    if not finished:
        return stated or 0
    unfinished = _unfinished_by_cdf(tally, stated) if "cdf" in tally else stated or 0
    if unfinished and (stated is None or "cdf" not in tally):
        warn(
            f"games is read as one run of {finished + unfinished:,}, with {unfinished:,} "
            f"unfinished, which is wrong if it is a sum of runs; {SEVERAL_RUNS}",
            UnfinishedGamesWarning,
        )
    return unfinished


def _unfinished_by_cdf(tally: pd.DataFrame, stated: int | None) -> int:
    """The unfinished games that the ``cdf`` shows. It must not contradict the `stated` number."""
    cdf, finished = tally.sort_values("turns")["cdf"], int(tally["games"].sum())
    is_one_run = tally["turns"].is_unique and cdf.is_monotonic_increasing and 0 < cdf.max() <= 1
    if is_one_run:
        shown = round(finished * (1 / cdf.max() - 1))
        if stated is None:
            return int(shown)
        # If every game finished, a cdf that ends below 1 means that the user kept only some rows.
        if stated == 0 or math.isclose(finished + shown, finished + stated, rel_tol=1e-12):
            return stated
    elif not stated and "pmf" in tally:
        # In a sum of runs whose every game finished, each run adds exactly 1 to the total pmf.
        runs = tally["pmf"].sum()
        if runs >= 0.5 and math.isclose(runs, round(runs), rel_tol=1e-12):
            return 0
    raise ValueError(
        "the pmf and cdf of games are not those of one whole run, so they cannot show how many "
        f"games were unfinished; {SEVERAL_RUNS}, or drop the cdf and attrs if none were"
    )
