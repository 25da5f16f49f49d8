"""One board under every combination of some settings."""

import copy
import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .. import limits
from .._util.arguments import is_keyed, is_number, is_several, keyed, listed, show
from .._util.frames import as_pandas
from ..board import Board
from ..board.board import as_board
from ..errors import BoardError, NoEffectWarning, warn
from ..rules.house import HOUSE_RULES
from ..rules.players import ONE
from ..rules.user_functions import name_of
from .comparing import Comparison, Contest

_KEYWORDS = [
    *(field.name for field in dataclasses.fields(Board)),
    "jumps",
    *HOUSE_RULES,
    "players",
]
_ROUNDING = 1e-12  # Results that differ by no larger a share than this count as the same.


def sweep(
    board: Board,
    *,
    columns: str | Iterable[str] | None = None,
    starts: Any = None,
    until: str | int | Iterable[str | int] = "first",
    threads: int | None = None,
    progress: bool | None = None,
    executor: Executor | Any = None,
    **values: Any,
) -> pd.DataFrame:
    """The `Board.summary` under every combination of some fields, house rules and players.

    Parameters
    ----------
    board : Board
        What the games have in common.
    columns, threads, progress, executor
        As in `compare_boards`.
    starts : list of line-ups, optional
        The line-ups to try, each with a square for every player, as in ``[[0, 0], [0, 10]]``.
        They make a level after those of `values`.
    until
        As in `Board.summary`. Several values, such as ``[1, 2, 3]``, make the last level.
    **values
        For any field of `Board` or of `HouseRules`, or for ``players``, the values to try: a list,
        a range or the like, a mapping ``{"name": value}``, or a single value.

    Returns
    -------
    DataFrame
        With a level for each keyword, the last changing fastest, and the columns of
        `Board.summary`. A level holds its values if they are all numbers, all text or all True and
        False; otherwise it holds their names or their text.

    Raises
    ------
    ValueError
        If any combination is not a game that can be answered. All are checked before any is solved.

    Warns
    -----
    NoEffectWarning
        If a keyword's values all give the same results.

    Examples
    --------
    >>> sl.sweep(sl.Board.classic(), die=[4, 6], players=[1, 2], columns="mean_turns").round(1)
                 mean_turns
    die players
    4   1              53.6
        2              34.2
    6   1              35.8
        2              24.0
    """
    board, comparison = as_board(board), Comparison.of(columns, values.get("players", ONE), starts)
    if unknown := [keyword for keyword in values if keyword not in _KEYWORDS]:
        raise BoardError(f"there is no {unknown[0]!r} to sweep; use {', '.join(_KEYWORDS)}")
    starts = _reusable(starts, "starts")
    if _lists_line_ups(starts):
        values["starts"] = starts
    if is_several(until):
        values["until"] = until
    if not values:
        raise ValueError("there is nothing to sweep; give values to try, as in die=[4, 6, 8]")
    axes = {keyword: _labelled(keyword, given) for keyword, given in values.items()}
    limits.BOARDS.check(math.prod(map(len, axes.values())), "this sweep", "try fewer values")

    games = []
    for combination in itertools.product(*(axis.values() for axis in axes.values())):
        settings = dict(zip(axes, combination, strict=True))
        try:
            game = _game(board, {"players": ONE, "starts": starts, "until": until} | settings)
            game.check()
        except ValueError as error:
            error.add_note(f"That was with {', '.join(f'{k}={show(settings[k])}' for k in axes)}.")
            raise
        games.append(_without_tables(game))

    levels = [pd.Index(list(axis), name=keyword) for keyword, axis in axes.items()]
    index = pd.MultiIndex.from_product(levels) if len(levels) > 1 else levels[0]
    task = partial(comparison.answer, _without_tables)
    table = comparison.table(task, games, index, threads, progress, executor)
    _warn_of_idle_keywords(table, levels)
    return table


def _lists_line_ups(starts: Any) -> bool:
    """Whether `starts` holds line-ups to try. It may instead be one square, or {player: square}."""
    if not is_several(starts):
        return False
    if is_keyed(starts):
        return any(is_several(each) for _, each in starts.items())
    given = listed(starts, limits.PLAYERS.most + 1, name="starts", any_order=True, error=BoardError)
    if len(given) > 1 and not any(map(is_several, given)):
        raise BoardError(
            f"starts is {show(given)}; give a list of line-ups, each with a square for every "
            f"player: starts={show([given])} for one game of them all, or "
            f"starts={show([[each] for each in given])} to try each square for one player"
        )
    return any(map(is_several, given))


def _labelled(keyword: str, given: Any) -> dict[Any, Any]:
    """The values to try for one keyword, by their labels in the index."""
    given = as_pandas(given)
    if is_keyed(given) and len(given) and all(isinstance(name, str) for name, _ in given.items()):
        named = keyed(given, keyword, "{name: value}")
        return {name: _reusable(value, keyword) for name, value in named.items()}
    if isinstance(given, range):
        limits.BOARDS.check(len(given), "this sweep", "try fewer values")
    is_one = isinstance(given, Mapping | pd.DataFrame)
    several = [given] if is_one else listed(given, name=keyword, any_order=True)
    values = [_reusable(value, keyword) for value in several]
    plain = all(map(is_number, values)) or all(isinstance(each, bool | np.bool_) for each in values)
    labelled = {value if plain else _text(value): value for value in values}
    if len(labelled) < len(values):
        raise ValueError(
            f"{keyword} has two values with one label, among {show(list(labelled))}; give each "
            f"once, or name them, as in {keyword}={{'first': ..., 'second': ...}}"
        )
    return labelled


def _reusable(value: Any, keyword: str) -> Any:
    """`value`, in a form that serves for more than one combination."""
    return listed(value, name=keyword) if isinstance(value, Iterator) else as_pandas(value)


def _text(value: Any) -> str:
    return name_of(value) if callable(value) else str(value)


def _game(board: Board, settings: dict[str, Any]) -> Contest:
    """The game on `board` with these settings."""
    fields = dict(settings)
    players, starts, until = fields.pop("players"), fields.pop("starts"), fields.pop("until")
    return Contest(board.replace(**fields), players, starts, until)


def _without_tables(game: Contest) -> Contest:
    """The game on a copy of its board. A board keeps its tables, and all of them might not fit."""
    return game._replace(board=copy.copy(game.board))


def _warn_of_idle_keywords(table: pd.DataFrame, levels: list[pd.Index]) -> None:
    """Warn of each keyword whose values give the same results, whatever the other settings are."""
    results = table.to_numpy().reshape(*map(len, levels), table.shape[1])
    finite = results[np.isfinite(results)]
    if np.allclose(finite, finite.round(), rtol=_ROUNDING, atol=0):
        return  # Different games often share a whole number, such as a median or a chance of 1.
    for axis, level in enumerate(levels):
        first = results.take([0], axis)
        if len(level) > 1 and np.allclose(results, first, rtol=_ROUNDING, atol=0, equal_nan=True):
            warn(
                f"every value of {level.name} gives the same results. Another rule may override "
                "it, as move does overshoot; or it may need what this game lacks, as capture needs "
                "players=2",
                NoEffectWarning,
            )
