"""How long a game lasts: exact answers."""

import sys
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import snakesladders as sl

from .. import limits
from .._util.arguments import is_number, is_whole, listed, real, show, switch, whole
from .._util.array_types import Floats
from .._util.frames import frame
from ..errors import AccuracyError, MissingValueWarning, warn
from ..markov import counts, distributions, possible_lengths
from ..markov.chain import MOVE_COUNTS, NEAR_UNDERFLOW
from ..markov.quantiles import quantiles_and_mode, quantiles_of_rolls
from ..markov.quasi_stationary import LongRun
from ..markov.races.race import Race
from ..markov.summary import finish_probability, finish_to_condition_on, summary_row
from ..rules.players import ONE

_USUAL_LEVELS = 0.025, 0.25, 0.5, 0.75, 0.975
_LEAST_TOL = NEAR_UNDERFLOW / 10  # `tol` must be above this.
_LEAST_SHARE = 1e-8  # The chance of finishing has too few digits to show a smaller share of itself.


def exact_distribution(
    self: "sl.Board",
    max_turns: int | None = None,
    *,
    tol: float = 1e-12,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    to_move: int = 1,
    until: int | str = "first",
    rational: bool = False,
    given_finish: bool = False,
) -> pd.DataFrame:
    """The chance that the game ends on each turn.

    Parameters
    ----------
    max_turns : int, optional
        List exactly this many turns.
    tol : float
        Otherwise, list turns until the chance of finishing later is below this.
    players, starts
        How many play, or the square on which each begins. A turn is then a whole round.
    to_move : int
        The player whose turn it is, in a game in progress. Rounds are counted from that turn.
    until : {"first", "last"} or int
        The game ends when the first player finishes, when all have, or when so many have.
    rational : bool
        Give exact ``Fraction`` values.
    given_finish : bool
        Leave out the games that never end, and scale the rest up to a total of 1.

    Returns
    -------
    DataFrame
        Indexed by ``turn``, from 1, with ``pmf``, ``cdf`` and ``survival``. The last is the
        chance of not having finished, games that never will included. It is accurate however
        small it is. For several players, ``attrs`` have the ``method`` and a relative
        ``error_bound``, unless `given_finish` leaves games out.

    Examples
    --------
    >>> sl.Board.classic().exact_distribution().loc[6:8]
               pmf       cdf  survival
    turn
    6     0.000000  0.000000  1.000000
    7     0.001908  0.001908  0.998092
    8     0.006131  0.008038  0.991962
    """
    game = self._engines.race(players, starts, rational, until, to_move)
    rows, tol, cure = _extent(game, max_turns, "max_turns", 1, tol)
    lister = partial(distributions.by_turn, game, cure=cure)
    if is_conditional := _leaves_games_out(game, given_finish):
        lister = partial(distributions.given_finish, lister, finish_to_condition_on(game))
    found = _listing_frame(lister(rows, tol), ("turn", 1))
    if len(game.starts) > 1 and not is_conditional:
        found.attrs.update(game.summation(len(found)))
    return found


def count_distribution(
    self: "sl.Board",
    of: str | int,
    max_count: int | None = None,
    *,
    tol: float = 1e-12,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    to_move: int = 1,
    until: int | str = "first",
) -> pd.DataFrame:
    """The chance that the game ends with each number of rolls, ladders, snakes or landings.

    Parameters
    ----------
    of : {"rolls", "ladders", "snakes"} or int
        What to count. A square counts the rolls that land on it, as `expected_visits` does.
    max_count : int, optional
        List the counts up to this one.
    tol : float
        Otherwise, list them until the chance of finishing with more is below this.
    players, starts, to_move, until
        As in `exact_distribution`. The count is the total over all the players.

    Returns
    -------
    DataFrame
        Indexed by `of`, or for a square by ``landings``, from 0, with ``pmf``, ``cdf`` and
        ``survival``. Games that never end stay in ``survival``.

    Examples
    --------
    How often does a game of three meet the long snake on 87?

    >>> sl.Board.classic().count_distribution(87, 2, players=3).round(3)
                pmf    cdf  survival
    landings
    0         0.650  0.650     0.350
    1         0.233  0.883     0.117
    2         0.078  0.961     0.039
    """
    counted = of.strip().lower() if isinstance(of, str) else of
    if is_whole(of) and 0 <= int(of) <= self.size:
        counted = int(of)
    elif not isinstance(counted, str) or counted not in MOVE_COUNTS:
        raise ValueError(
            f"cannot count {show(of)}; use {', '.join(map(repr, MOVE_COUNTS))}, a square from 0 to "
            f"{self.size} for the landings on it, or exact_distribution for turns"
        )
    game = self._engines.race(players, starts, until=until, to_move=to_move)
    rows, tol, cure = _extent(game, max_count, "max_count", 0, tol)
    listing = counts.by_count(game, counted, rows, tol, cure=cure)
    return _listing_frame(listing, (counts.name_of(counted), 0))


def summary(
    self: "sl.Board",
    *,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    to_move: int = 1,
    until: int | str = "first",
    rational: bool = False,
    given_finish: bool = False,
) -> pd.DataFrame:
    """The game in one row. The options are those of `exact_distribution`.

    Returns
    -------
    DataFrame
        Indexed by the number of ``players``, with ``finish_probability``; the ``mean_turns``,
        ``var_turns``, ``std_turns``, ``skew_turns``, ``min_turns``, ``mode_turns`` and
        ``median_turns`` of its length; and ``mean_rolls``, ``mean_ladders`` and
        ``mean_snakes``, totalled over the players. If the game may never end, its mean is
        ``inf``; with `given_finish`, every column but the first is over the games that do end.
        A value that is out of reach is NaN, with a warning. ``attrs`` holds the ``method`` and
        the relative ``error_bound`` of the moments and the median.

    Examples
    --------
    The row is too wide for most screens, so turn it into a column with ``.T``:

    >>> sl.Board.classic().summary().T.round(2)
    players                  1
    finish_probability    1.00
    mean_turns           35.83
    var_turns           545.40
    std_turns            23.35
    skew_turns            1.88
    min_turns             7.00
    mode_turns           20.00
    median_turns         29.00
    mean_rolls           35.83
    mean_ladders          3.22
    mean_snakes           3.95
    """
    game = self._engines.race(players, starts, until=until, to_move=to_move)
    rational = switch(rational, "rational")
    in_fractions = self._engines.race_from(game.starts, True, game.until) if rational else None
    row, missing, provenance = summary_row(
        game, in_fractions=in_fractions, given_finish=_leaves_games_out(game, given_finish)
    )
    if missing:
        warn(
            f"{', '.join(missing)}: left missing, as games on this board are too long to list "
            "or to hold in a float",
            MissingValueWarning,
        )
    exact = {"finish_probability", "var_turns", *(name for name in row if "mean" in name)}
    columns = {
        name: np.array([value], dtype=object if rational and name in exact else float)
        for name, value in row.items()
    }
    return frame(columns, pd.Index([len(game.starts)], name="players"), **provenance)


def quantiles(
    self: "sl.Board",
    q: float | Iterable[float] = _USUAL_LEVELS,
    *,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    to_move: int = 1,
    until: int | str = "first",
    given_finish: bool = False,
) -> pd.DataFrame:
    """For each `q`, the smallest number of turns ``t`` with ``cdf(t) >= q``.

    The options are those of `exact_distribution`.

    Returns
    -------
    DataFrame
        Indexed by ``q``, with ``turns`` as floats: ``inf`` if the cdf never gets there, and
        NaN, with a warning, if the turn is out of reach. ``q=0`` gives the shortest game.
        ``attrs`` holds the relative ``error_bound``, which is 0 unless a quantile is past a million
        turns, and never above 1e-6.

    Examples
    --------
    >>> sl.Board.classic(overshoot="exact").quantiles([0.5, 0.9])
         turns
    q
    0.5   32.0
    0.9   72.0
    """
    levels, game = _levels(q), self._engines.race(players, starts, until=until, to_move=to_move)
    of_all_games, finish = _of_all_games(levels, game, given_finish)
    turns, _, error = quantiles_and_mode(game, of_all_games, finish, limits.LISTING_WORK)
    _warn_of_missing(levels, turns)
    return frame({"turns": turns}, pd.Index(levels, name="q"), error_bound=error)


def playing_time(
    self: "sl.Board",
    q: float | Iterable[float] = _USUAL_LEVELS,
    *,
    seconds_per_roll: float = 10,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    to_move: int = 1,
    until: int | str = "first",
    given_finish: bool = False,
) -> pd.DataFrame:
    """The time within which a share `q` of games are over.

    It comes from the exact distribution of the rolls of all the players together. Every roll takes
    `seconds_per_roll`, and a missed turn takes no time. The other options are those of
    `exact_distribution`.

    Returns
    -------
    DataFrame
        Indexed by ``q``, with ``rolls`` and ``minutes`` as floats: ``inf`` if too few games end.

    Examples
    --------
    >>> sl.Board.classic().playing_time([0.5, 0.9], players=3).round(1)
         rolls  minutes
    q
    0.5   53.0      8.8
    0.9   92.0     15.3
    """
    levels = _levels(q, ", or use finishes_within for a number of minutes")
    seconds = real(seconds_per_roll, "seconds_per_roll")
    game = self._engines.race(players, starts, until=until, to_move=to_move)
    cure = "ask finishes_within about a shorter time, or simulate"
    lister = partial(counts.by_count, game, "rolls", cure=cure)
    rolls = quantiles_of_rolls(game, lister, *_of_all_games(levels, game, given_finish))
    _warn_of_missing(levels, rolls)
    return frame({"rolls": rolls, "minutes": rolls * seconds / 60}, pd.Index(levels, name="q"))


def finishes_within(
    self: "sl.Board",
    minutes: float | Iterable[float],
    *,
    seconds_per_roll: float = 10,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    to_move: int = 1,
    until: int | str = "first",
) -> pd.DataFrame:
    """The chance that the game is over within so many minutes, as `playing_time` counts them.

    Returns
    -------
    DataFrame
        Indexed by ``minutes``, with the ``probability`` that the game needs no more rolls than fit.

    Examples
    --------
    >>> sl.Board.classic().finishes_within([10, 15], players=3).round(3)
             probability
    minutes
    10.0           0.619
    15.0           0.892
    """
    given, seconds = listed(minutes, name="minutes"), real(seconds_per_roll, "seconds_per_roll")
    for each in given:
        if not is_number(each) or not 0 <= each <= sys.float_info.max:
            raise ValueError(f"minutes is {show(each)}; give a number from 0 up, such as 15")
    game = self._engines.race(players, starts, until=until, to_move=to_move)
    times = [*map(float, given)]
    chances = counts.chance_within(game, [counts.rolls_in(each, seconds) for each in times])
    return frame({"probability": chances}, pd.Index(times, float, name="minutes"))


def impossible_turns(self: "sl.Board", max_turns: int) -> pd.DataFrame:
    """The lengths up to `max_turns` that no game can have, decided from the graph of moves.

    Returns
    -------
    DataFrame
        A ``row`` for each such ``turn``.

    Examples
    --------
    >>> sl.Board.preset("reddit").impossible_turns(10_000)["turn"].tolist()
    [1, 2, 3, 4, 5, 6]
    """
    max_turns = whole(max_turns, "max_turns")
    limits.TURNS.check(max_turns, "this max_turns", "lower it")
    possible = possible_lengths.possible_turns(self._engines.chain, self.start, max_turns)
    return frame({"turn": np.flatnonzero(~possible).astype(np.int64) + 1}, ("row", 0))


def tail_decay(self: "sl.Board") -> pd.DataFrame:
    """How fast long games end: in the long run, ``survival`` shrinks by one factor every turn.

    Returns
    -------
    DataFrame
        One row, indexed by the ``start``. ``rate`` is the limit of ``survival(t + 1) /
        survival(t)``, or its geometric mean if that goes round a cycle. ``half_life`` is the
        turns in which that halves ``survival``. They are 0 if no game lasts beyond some turn, and
        1 and ``inf`` if a game may never end. ``attrs`` holds their relative ``error_bound``.

    Examples
    --------
    >>> sl.Board.classic().tail_decay().round(4)
             rate  half_life
    start
    0      0.9571    15.8215
    """
    odds, error, _ = LongRun(self._engines.chain, self.start).decay
    with np.errstate(divide="ignore"):
        against = 1 / np.array([odds])
        columns = {"rate": 1 / (1 + against), "half_life": np.log(2) / np.log1p(against)}
    return frame(columns, pd.Index([self.start], name="start"), error_bound=float(error))


def quasi_stationary(self: "sl.Board") -> pd.DataFrame:
    """Where the piece is, in a game that has gone on very long and is not over.

    This is the distribution that another turn leaves unchanged, among the games that survive it.
    If a game may never end, it lies in the traps. If the piece goes round a cycle of squares in a
    fixed number of turns, no single turn looks like it: it mixes the turns of the cycle.

    Returns
    -------
    DataFrame
        Indexed by ``square``, with ``probability``. If no game lasts beyond some turn it has no
        value, and is NaN, with a warning.

    Examples
    --------
    >>> sl.Board.classic().quasi_stationary().nlargest(2, "probability").round(3)
            probability
    square
    84            0.032
    44            0.028
    """
    game = LongRun(self._engines.chain, self.start)
    if game.decay.odds:
        chances = np.bincount(self._engines.table.square, game.distribution(), self.size + 1)
    else:
        chances = np.full(self.size + 1, np.nan)
        warn(
            "probability: left missing, as no game on this board goes on very long; "
            "quantiles(1) gives the longest",
            MissingValueWarning,
        )
    return frame({"probability": chances}, ("square", 0))


def _extent(
    game: Race, last: int | None, name: str, first: int, tol: float
) -> tuple[int | None, float, str]:
    """The ``rows`` and ``tol`` of a listing from `first` to `last`, and the cure if it is too long.

    `name` is the user's name for `last`.
    """
    tol = real(tol, "tol", _LEAST_TOL, 1)
    if last is None:
        return None, tol, f"pass {name} for its beginning"
    rows = whole(last, name) + 1 - first
    limit = limits.RATIONAL_TURNS if game.rational else limits.TURNS
    limit.check(rows, f"this {name}", "lower it, or use summary and quantiles")
    return rows, 0, f"lower {name}, or use summary or a simulation"


def _listing_frame(listing: distributions.Listing, index: tuple[str, int]) -> pd.DataFrame:
    return frame({"pmf": listing.pmf, "cdf": listing.cdf, "survival": listing.survival}, index)


def _levels(q: Any, hint: str = "") -> Floats:
    given = listed(q, name="q")
    for level in given:
        if not is_number(level) or not 0 <= level <= 1:
            raise ValueError(f"q is {show(level)}; give a chance from 0 to 1, such as 0.9{hint}")
    return np.array(given, dtype=float)


def _leaves_games_out(game: Race, given_finish: Any) -> bool:
    """Whether a user's `given_finish` changes anything."""
    return switch(given_finish, "given_finish") and not game.sure


def _of_all_games(levels: Floats, game: Race, given_finish: Any) -> tuple[Floats, float]:
    """The levels as shares of all games, whether or not they end; and the share that do end."""
    game.expect_to_settle(1 - levels.max(where=levels < 1, initial=0))
    if not _leaves_games_out(game, given_finish):
        return levels, finish_probability(game)
    if (too_close := (levels > 1 - _LEAST_SHARE) & (levels < 1)).any():
        raise AccuracyError(
            f"q is {levels[too_close][0]}, too close to 1 with given_finish; "
            f"give at most 1 - {_LEAST_SHARE:g}, or read survival from exact_distribution"
        )
    finish = finish_to_condition_on(game)
    return levels * finish, finish


def _warn_of_missing(levels: Floats, found: Floats) -> None:
    if np.isnan(found).any():
        warn(
            f"the quantiles at q={show(levels[np.isnan(found)].tolist())} are left missing, "
            "as games on this board are too long to list",
            MissingValueWarning,
        )
