"""What a picture of game lengths shows: a board's exact answer, some games, or both."""

import math
from collections.abc import Iterable
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ... import limits
from ..._util.arguments import show, whole
from ..._util.array_types import Floats, Ints
from ...board import Board
from ...checking.observed import Observed, as_width, had_several_players, observe_some, race_behind
from ...markov import distributions, quantiles
from ...markov.races.race import Race
from ...markov.summary import finish_probability
from ...rules.players import as_until

_USUAL_BINS = 60
_CURVE_POINTS = 2_000
_TAIL = 0.001  # The share of finished games that may lie off either end of a picture.
_TURNS_IF_NONE_FINISH = 100
_SMOOTHING_BINS = 8_192
_KERNEL_RADIUS = 4  # In bandwidths.


class Exact(NamedTuple):
    """A game on a board, whose lengths can be found exactly."""

    race: Race
    finish_probability: float

    def pmf(self, turns: int) -> Floats:
        """The chance of each length from 1 to `turns`."""
        listing = distributions.first_turns(self.race, turns, "lower max_turns")
        return np.asarray(listing.pmf, dtype=float)

    def median_and_mode(self) -> tuple[float, float]:
        """Both are of the whole distribution, and are not finite if it has none."""
        return quantiles.median_and_mode(self.race, self.finish_probability)


class Sources(NamedTuple):
    """The things to draw, and the turns worth showing."""

    exact: Exact | None
    seen: Observed | None
    first: int
    last: int
    several_players: bool
    until: int
    """How many must finish for a game to end."""

    @property
    def axis_label(self) -> str:
        """With several players a game's length counts rounds, and the label says so."""
        return f"Length of game, in {'turns per player' if self.several_players else 'turns'}"

    def bin_edges(self, width: int | None) -> Ints:
        """Bins that cover those turns. Bin ``i`` has the turns after edge ``i``, up to the next."""
        span = self.last - self.first + 1
        if width is None:
            round_widths = (digit * 10**power for power in count() for digit in (1, 2, 5))
            width = next(each for each in round_widths if each * _USUAL_BINS >= span)
        width = as_width(width)
        limits.BINS.check(
            math.ceil(span / width), "this histogram", "raise width, or lower max_turns"
        )
        return np.arange((self.first - 1) // width * width, self.last + width, width)

    def curve_edges(self) -> Ints:
        """Bins of one turn, or wider if a curve would have more points than can be seen."""
        return self.bin_edges(math.ceil((self.last - self.first + 1) / _CURVE_POINTS))


def read_sources(
    board: Any,
    games: Any,
    max_turns: int | None,
    players: int,
    starts: Iterable[int] | None,
    until: str | int,
    to_move: int,
) -> Sources:
    """Read the arguments that the three pictures share."""
    board, games = _board_and_games(board, games)
    if max_turns is not None:
        max_turns = whole(max_turns, "max_turns", 1)
        limits.TURNS.check(max_turns, "this max_turns", "lower it")
    seen = None if games is None else observe_some(games)
    race = None if board is None else race_behind(games, board, players, starts, until, to_move)
    exact = None if race is None else Exact(race, finish_probability(race))
    first, last = (1, max_turns) if max_turns else _turns_to_show(exact, seen)
    several = len(exact.race.starts) > 1 if exact else had_several_players(games)
    most_players = len(exact.race.starts) if exact else limits.PLAYERS.most
    return Sources(exact, seen, first, last, several, as_until(until, most_players))


def running_total(by_turn: Floats | Ints, turns: Ints) -> Floats:
    """How much of a distribution from turn 1 lies at or before each of `turns`."""
    return np.append(0.0, by_turn.cumsum())[np.minimum(turns, len(by_turn))]


def known_edges(seen: Observed, edges: Ints) -> Ints:
    """The edges up to the turn at which any unfinished games were stopped."""
    last = max(len(seen.finished), seen.given_up_at or 0) if seen.unfinished else np.inf
    return edges[edges <= last]


def _board_and_games(first: Any, second: Any) -> tuple[Board | None, Any]:
    """The board and the games, which may come in either order."""
    if first is None and second is None:
        raise ValueError("there is nothing to plot; give a board, some games, or both")
    if isinstance(first, Board) and isinstance(second, Board):
        raise ValueError("two boards were given; plot each in turn on the same ax, with a label")
    if first is None or isinstance(first, Board):
        return (second, None) if isinstance(second, Board) else (first, second)
    if second is not None and not isinstance(second, Board):
        raise ValueError(
            f"{show(second)} follows the games; give a Board there, and any option by its name"
        )
    return second, first


def _turns_to_show(exact: Exact | None, seen: Observed | None) -> tuple[int, int]:
    """The first and last turn to show, which leave out only the rarest lengths."""
    ranges = [_central_range(seen.finished)] if seen and seen.finished.any() else []
    if exact and exact.finish_probability > 0:
        if turns := distributions.turns_to_settle(exact.race, _TAIL * exact.finish_probability):
            ranges.append((_central_range(exact.pmf(turns))[0], turns))
        elif not ranges:
            raise exact.race.too_long("this picture", "pass max_turns for its beginning")
    if not ranges:
        return 1, _TURNS_IF_NONE_FINISH
    first, last = min(first for first, _ in ranges), max(last for _, last in ranges)
    # An axis starts at 0 unless that would leave most of it empty.
    margin = max(2, (last - first) // 10)
    return (first - margin, last + margin) if first - margin > last / 2 else (1, last)


def _central_range(by_turn: Floats | Ints) -> tuple[int, int]:
    """The first and last turn, once the rarest lengths at each end are left out."""
    total = by_turn.cumsum()
    first, last = total.searchsorted(total[-1] * np.array([_TAIL, 1 - _TAIL])) + 1
    return int(first), int(last)


def smoothed(seen: Observed) -> Floats:
    """The share of games at each length from 1, by a Gaussian kernel on the log of the length.

    The games must not all have one length. The result sums to the share that finished.
    """
    shares, turns = seen.finished / seen.games, np.flatnonzero(seen.finished) + 1
    bandwidth = _bandwidth(np.log(turns), seen.finished[turns - 1])
    spread = np.exp(_KERNEL_RADIUS * bandwidth)
    last = turns[-1] if seen.unfinished else np.ceil(turns[-1] * min(spread, 2))
    edges = np.log(np.arange(last + 1) + 0.5)
    span = max(edges[0], np.log((turns[0] - 0.5) / spread)), edges[-1]
    mass, grid = np.histogram(np.log(turns), _SMOOTHING_BINS, span, weights=shares[turns - 1])
    # Reflection loses no game off either end, and leaves no false dip where games were cut short.
    mass = gaussian_filter1d(mass, max(bandwidth / (grid[1] - grid[0]), 1), mode="reflect")
    total: Floats = np.interp(edges, grid, np.append(0, mass.cumsum()))
    return np.diff(total)


def _bandwidth(values: Floats, games: Ints) -> float:
    """Silverman's rule of thumb, 0.9 min(sd, IQR / 1.34) n^-0.2, where values have counts."""
    deviation = np.sqrt(np.cov(values, aweights=games, ddof=0))
    lower, upper = values[games.cumsum().searchsorted(games.sum() * np.array([0.25, 0.75]))]
    spread = min(deviation, (upper - lower) / 1.34) if upper > lower else deviation
    return float(0.9 * spread * games.sum() ** -0.2)
