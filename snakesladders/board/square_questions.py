"""Exact answers square by square."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

import snakesladders as sl

from .. import limits
from .._util import graph
from .._util.arguments import is_whole, iterated, show, whole
from .._util.array_types import Mask, Numbers
from .._util.frames import frame
from ..errors import MissingValueWarning, warn
from ..markov.chain import provenance, representable
from ..markov.moments import Moments, square_root
from ..markov.positions import visits
from ..rules.jumps import Jumps
from ..rules.special_squares import Specials


def expected_turns(self: "sl.Board", *, rational: bool = False) -> pd.DataFrame:
    """How long the game has left, for a turn begun on each square.

    The piece owes no turns, and holds the shields that it began with.

    Returns
    -------
    DataFrame
        Indexed by ``square``, with ``mean_turns``, ``var_turns``, ``std_turns`` and
        ``finish_probability``. The first three are ``inf`` where the game may never end.

    Examples
    --------
    >>> sl.Board(3, die=2).expected_turns(rational=True)
           mean_turns var_turns  std_turns finish_probability
    square
    0             9/4      3/16   0.433013                  1
    1             3/2       1/4   0.500000                  1
    2               1         0   0.000000                  1
    3               0         0   0.000000                  1
    """
    self._engines.check_squares(range(self.size + 1))
    chain = self._engines.chain_in(rational)
    moments, squares = Moments(chain), slice(self.size + 1)
    mean, variance, finish = moments.mean, moments.variance, chain.finish_probability
    sure = chain.sure[squares]
    representable(mean.values[squares][sure], "the mean number of turns")
    variances = np.where(sure, _or_missing(variance.values[squares], "var_turns", sure), np.inf)
    roots = np.array([*map(square_root, variances)]) if rational else np.sqrt(variances)
    columns = {
        "mean_turns": np.where(sure, mean.values[squares], np.inf),
        "var_turns": variances,
        "std_turns": roots,
        "finish_probability": _or_missing(finish.values[squares], "finish_probability"),
    }
    return frame(columns, ("square", 0), **provenance([mean, variance, finish]))


def expected_visits(self: "sl.Board") -> pd.DataFrame:
    """How often a game uses each square, on average.

    Returns
    -------
    DataFrame
        Indexed by ``square``, with ``visits`` (turns begun there, which sum to the mean turns)
        and ``landings`` (rolls that land there before any jump). A missed turn is a visit.
        A roll that is stopped, held, void, undone or penalised is no landing, unless the jump
        under the piece acts.

    Examples
    --------
    >>> sl.Board.classic().expected_visits().loc[[24, 87]].round(3)
            visits  landings
    square
    24       0.804     0.325
    87       0.000     0.479
    """
    table, chain = self._engines.table, self._engines.chain
    made = visits.moves_from(chain, self.start)
    columns = {
        "visits": visits.turns_begun(table, chain, made.values),
        "landings": visits.landings(table, chain, made.values),
    }
    return frame(columns, ("square", 0), **provenance([made]))


def position_distribution(self: "sl.Board", turns: int) -> pd.DataFrame:
    """Where the piece is after each turn, up to `turns`. A winner stays on the goal.

    Returns
    -------
    DataFrame
        Indexed by ``turn``, from 0, with a column for each ``square``.

    Examples
    --------
    >>> sl.Board(3, die=2).position_distribution(2)
    square    0    1     2     3
    turn
    0       1.0  0.0  0.00  0.00
    1       0.0  0.5  0.50  0.00
    2       0.0  0.0  0.25  0.75
    """
    turns = whole(turns, "turns")
    limits.CELLS.check((turns + 1) * (self.size + 1), "this distribution", "ask for fewer turns")
    return pd.DataFrame(
        visits.positions(self._engines.table, self._engines.chain, turns),
        index=pd.RangeIndex(turns + 1, name="turn"),
        columns=pd.RangeIndex(self.size + 1, name="square"),
        copy=False,
    )


def reach_probability(
    self: "sl.Board",
    target: int | Iterable[int],
    *,
    avoid: int | Iterable[int] = (),
    on: str = "either",
    rational: bool = False,
) -> pd.DataFrame:
    """The chance of reaching `target`, or any of several, before any of `avoid`.

    Parameters
    ----------
    target, avoid : int or iterable of int
        A piece that begins on one of these has reached it.
    on : {"either", "rest"}
        By default a square counts when a piece lands or rests on it, or passes through it in a
        chain of jumps. With "rest", only the square where the piece ends up after each roll and its
        jump counts, and so not the foot of a ladder.
    rational : bool
        Give exact ``Fraction`` values.

    Returns
    -------
    DataFrame
        Indexed by the ``square`` on which the piece begins, with ``probability``.

    Examples
    --------
    >>> sl.Board.classic().reach_probability(100, avoid=[87]).loc[[0, 90]].round(3)
            probability
    square
    0             0.680
    90            0.792

    The chance of winning without meeting a snake:

    >>> board = sl.Board.classic(overshoot="exact")
    >>> board.reach_probability(100, avoid=board.snakes).loc[0].round(4).item()
    0.1065
    """
    targets, avoided = _squares(self, target, "target"), _squares(self, avoid, "avoid")
    if not targets.any():
        raise ValueError("target is empty; give at least one square")
    if (both := targets & avoided).any():
        raise ValueError(f"square {both.argmax()} is both a target and to be avoided; choose one")
    if not isinstance(on, str) or on not in ("either", "rest"):
        raise ValueError(f"on is {show(on)}; give 'either' or 'rest'")
    self._engines.check_squares(range(self.size + 1))
    chain, table = self._engines.chain_in(rational), self._engines.table_for(1, rational)
    if on == "either":
        passed = self._engines.jumps_passed(table)
        chain = visits.ending_at_landings(table, chain, passed, targets | avoided)
    found = visits.reach_probability(table, chain, targets, avoided)
    chances = _or_missing(found.values[: self.size + 1], "probability")
    return frame({"probability": chances}, ("square", 0), **provenance([found]))


def traps(self: "sl.Board") -> pd.DataFrame:
    """The squares from which the game can never be finished, decided from the graph of moves.

    They are those of a piece that holds the shields that it began with.

    Returns
    -------
    DataFrame
        Indexed by ``square``, with ``reachable``: whether a game can ever be there.

    Examples
    --------
    >>> sl.Board(8, die=2, ladders={1: 6}, snakes={4: 2, 5: 3}).traps()
            reachable
    square
    1           False
    2            True
    3            True
    """
    self._engines.check_squares(range(self.size + 1))
    chain, table = self._engines.chain, self._engines.table
    squares = np.flatnonzero(~chain.live[: self.size + 1]).astype(np.int64)
    reached = table.square[graph.reachable(chain.targets, self.start) & ~chain.live]
    return frame({"reachable": np.isin(squares, reached)}, pd.Index(squares, name="square"))


def _squares(self: "sl.Board", given: Any, name: str) -> Mask:
    """The squares that a user names, read no further than the first fault."""
    named = np.zeros(self.size + 1, dtype=bool)
    squares = given.keys() if isinstance(given, Jumps | Specials) else given
    for square in iterated(squares, name, any_order=True):
        if not is_whole(square) or not 0 <= square <= self.size:
            raise ValueError(f"{name} has {show(square)}; give squares from 0 to {self.size}")
        named[int(square)] = True
    return named


def _or_missing(values: Numbers, column: str, wanted: Mask | bool = True) -> Numbers:
    """A copy with NaN, and a warning, wherever floats could not find a `wanted` value."""
    values = values.copy()
    if values.dtype != object and (lost := wanted & ~np.isfinite(values)).any():
        values[lost] = np.nan
        warn(
            f"{column} is left missing on {lost.sum():,} squares, where it depends on chances too "
            "small to resolve in floats",
            MissingValueWarning,
        )
    return values
