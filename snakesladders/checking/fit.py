"""Whether some games could have come from a board, and at which turns they could not."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import limits
from .._util.arguments import real
from .._util.array_types import Floats, Ints, Numbers
from .._util.frames import frame
from ..board import Board
from ..errors import UnfinishedGamesWarning, warn
from ..markov import distributions
from ..markov.races.race import Race
from ..markov.summary import totals
from ..rules.players import ONE
from .observed import Games, Observed, observe_some, race_behind

_NEGLIGIBLE = 1e-6  # Where so few games are expected, a single one proves a fault.
_GAMES_IN_A_BIN = 5, 20  # The least for which chi-square holds, and what a large sample gets.
_BINS_WANTED = 20  # A sample that would have fewer gets smaller bins.
TOO_LONG = "compare the games' mean with summary's, or give them all a lower max_turns"


class ChiSquare(NamedTuple):
    """Pearson's test."""

    statistic: float
    dof: int
    p_value: float


class Cells(NamedTuple):
    """A cell for each turn up to a horizon, and a last one for every game that outlasts it."""

    observed: Ints
    expected: Floats
    pool: Ints
    """The bin of each cell. A cell in which no game is expected is a bin by itself."""

    @classmethod
    def of(cls, seen: Observed, chances: Floats) -> "Cells":
        """Some games, beside the chance of each cell."""
        observed, within = np.zeros(len(chances), dtype=np.int64), seen.finished[: len(chances) - 1]
        observed[: len(within)], observed[-1] = within, seen.games - within.sum()
        return cls(observed, seen.games * chances, _pool(seen.games * chances))

    def pooled(self) -> tuple[Floats, Floats]:
        """The observed and expected games in each bin."""
        observed = np.bincount(self.pool, weights=self.observed).astype(float)
        return observed, np.bincount(self.pool, weights=self.expected).astype(float)

    def chi_square(self) -> ChiSquare:
        """The test over the bins. If only one bin expects games, all of them must be in it."""
        from scipy.special import chdtrc

        observed, expected = self.pooled()
        tested = (expected > _NEGLIGIBLE) | (observed > 0)
        with np.errstate(divide="ignore", over="ignore"):
            statistic = ((observed - expected)[tested] ** 2 / expected[tested]).sum()
        dof = max(0, int((expected > _NEGLIGIBLE).sum()) - 1)
        return ChiSquare(statistic, dof, chdtrc(dof, statistic) if dof else float(statistic < 1))


def compare_to_exact(
    board: Board,
    games: Games,
    *,
    alpha: float = 0.01,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: str | int = "first",
    to_move: int = 1,
) -> pd.DataFrame:
    """Say at which turns some games do not fit a board.

    Turns where few games are expected are pooled with their neighbours, and share a p-value. Each
    bin has a two-sided binomial test, corrected by Holm's method for the number of bins.

    Parameters
    ----------
    board : Board
    games : DataFrame, iterable or mapping
        A frame from either simulator, a list of such frames, any game lengths, or
        ``{length: games}``. A game with ``finished=False``, or of length ``inf``, counts as having
        outlasted the table.
    alpha : float
        The chance that an honest run has any suspicious turn is at most about this.
    players, starts, until, to_move
        As the games were played.

    Returns
    -------
    DataFrame
        Indexed by ``turn``, from 1, with the ``observed`` and ``expected`` numbers of games, the
        corrected ``p_value``, and ``suspicious`` where that is below `alpha`. ``attrs["beyond"]``
        has the same four for the games that outlast the table.

    Examples
    --------
    >>> board = sl.Board.classic()
    >>> turns = board.simulate(100_000, seed=1)["turns"]
    >>> sl.compare_to_exact(board, turns[turns != 90]).query("suspicious").index.tolist()
    [90]
    """
    from scipy.special import betainc

    alpha = real(alpha, "alpha", 0, 0.5)  # A larger one is surely a confidence, such as 0.95.
    race = race_behind(games, board, players, starts, until, to_move)
    cells = _tabulate(race, observe_some(games))
    observed, expected = cells.pooled()
    total = observed.sum()
    chance = np.clip(expected / total, 0, 1)
    # The binomial tails, as incomplete beta functions: those take counts of any size.
    at_least = np.where(observed > 0, betainc(observed, total - observed + 1, chance), 1)
    at_most = np.where(observed < total, betainc(total - observed, observed + 1, 1 - chance), 1)
    tests = max(1, int((expected > _NEGLIGIBLE).sum()))
    p_value = _holm(2 * np.minimum(at_least, at_most), tests)[cells.pool]
    columns = {
        "observed": cells.observed,
        "expected": cells.expected,
        "p_value": p_value,
        "suspicious": p_value < alpha,
    }
    beyond = {name: column[-1].item() for name, column in columns.items()}
    by_turn = {name: column[:-1] for name, column in columns.items()}
    return frame(by_turn, ("turn", 1), beyond=beyond)


def goodness_of_fit(
    board: Board,
    games: Games,
    *,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: str | int = "first",
    to_move: int = 1,
) -> pd.DataFrame:
    """Say whether some games fit a board, by Pearson's chi-square on `compare_to_exact`'s bins.

    It takes the same `games`, `players`, `starts`, `until` and `to_move`.

    Returns
    -------
    DataFrame
        One row, indexed by the number of ``games``, with ``statistic``, ``dof``, ``p_value``,
        ``observed_mean`` and ``exact_mean``. If some games are unfinished, both means are over the
        games that finish before the first was given up. One game of an impossible length gives a
        p-value of 0.

    Examples
    --------
    >>> seven_sided = sl.Board.classic(die=7).simulate(10_000, seed=1)
    >>> sl.goodness_of_fit(sl.Board.classic(), seven_sided)["p_value"].item() < 1e-9
    True
    """
    race, seen = race_behind(games, board, players, starts, until, to_move), observe_some(games)
    cells = _tabulate(race, seen)
    test, lengths_vary = cells.chi_square(), seen.games - cells.expected[:-1].max() > _NEGLIGIBLE
    if test.dof == 0 and test.p_value == 1 and lengths_vary:
        raise ValueError(
            f"{seen.games:,} games fill only one bin, which can show nothing; give more "
            "games, or let them run longer"
        )
    row = {
        **test._asdict(),
        "dof": np.int64(test.dof),
        "observed_mean": _mean(cells.observed[:-1]),
        "exact_mean": _mean(cells.expected[:-1]) if seen.unfinished else totals(race).mean,
    }
    index = pd.Index([seen.games], name="games")
    return frame({name: np.array([value]) for name, value in row.items()}, index)


def horizon_of(race: Race, seen: Observed) -> int:
    """The last turn that has a cell of its own."""
    if not seen.unfinished:  # Go on to where no game is expected, so that dropped long games show.
        return max(len(seen.finished), distributions.turns_to_settle(race, 0.5 / seen.games))
    if not race.sure or seen.given_up_at is None:
        # A trapped game may be given up on any turn, which does not show the cap on the others.
        return max(len(seen.finished), 1)
    horizon = min(seen.given_up_at, limits.TURNS.most)
    if later := seen.finished[horizon:].sum():
        warn(
            f"a game was given up at turn {horizon:,}, so the lengths of the {later:,} that "
            "finished later go unchecked; give every game the same limit",
            UnfinishedGamesWarning,
        )
    return max(horizon, 1)


def _tabulate(race: Race, seen: Observed) -> Cells:
    listing = distributions.first_turns(race, horizon_of(race, seen), TOO_LONG)
    return Cells.of(seen, np.append(listing.pmf, listing.survival[-1]))


def _pool(expected: Floats) -> Ints:
    """Each cell's bin. Neighbouring cells are pooled until they expect enough games."""
    enough = np.clip(expected.sum() / _BINS_WANTED, *_GAMES_IN_A_BIN)
    # No game belongs on an impossible turn, or beyond where all the rest of the tail is negligible.
    usual = (expected > 0) & (np.cumsum(expected[::-1])[::-1] > _NEGLIGIBLE)
    running = np.cumsum(expected[usual])
    opens, reached = np.zeros(len(running), dtype=bool), 0.0
    while (at := int(running.searchsorted(reached + enough))) < len(running) - 1:
        reached = running[at]
        opens[at + 1] = running[-1] - reached >= enough
    pool = np.empty(len(expected), dtype=np.intp)
    pool[usual] = np.cumsum(opens)
    pool[~usual] = opens.sum() + 1 + np.arange((~usual).sum())
    return pool


def _holm(p_values: Floats, tests: int) -> Floats:
    """The p-values, corrected by Holm's step-down method for so many tests."""
    order = np.argsort(p_values)
    scaled = p_values[order] * np.maximum(tests - np.arange(len(order)), 1)
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return corrected


def _mean(games: Numbers) -> float:
    """The mean length, from the games of each length from 1."""
    return float(np.arange(1.0, len(games) + 1) @ games / games.sum()) if games.any() else np.nan
