"""Naming what is wrong with a simulator, from the lengths of its games.

Each suspect has an exact distribution of lengths, and so gives the observed lengths a likelihood.
A suspect is ruled out by either of two tests. Pearson's chi-square finds a misfit of any kind. The
likelihood ratio finds a smaller one, if another suspect explains it: under the true game, the ratio
of any other's likelihood to its own has a mean of at most 1, so by Markov's inequality the largest
of ``n`` such ratios reaches ``n / alpha`` with a chance of at most ``alpha``.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from .. import limits
from .._util.arguments import show
from .._util.array_types import Floats
from .._util.progress import progress_bar
from ..board import Board, as_board, engines_of
from ..errors import AccuracyError, BoardError, LimitError, MissingValueWarning, warn
from ..markov.chain import MOVE_COUNTS
from ..markov.counts import by_count
from ..markov.distributions import by_turn
from ..markov.races.race import Race
from ..markov.summary import totals
from ..rules.players import ONE
from .fit import TOO_LONG, Cells, horizon_of
from .observed import Games, observe_some, race_behind
from .suspects import Suspect, suspects

_ALPHA = 0.001  # For each of the two tests, the chance that it rules out the true game.
_IMPOSSIBLE = 1e-300  # In place of a chance of 0, so that fewer impossible games rank higher.


def diagnose(
    board: Board,
    games: Games,
    *,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: str | int = "first",
    to_move: int = 1,
) -> pd.DataFrame:
    """Say which of the usual slips would explain the lengths of some games.

    The slips are about the finish, the start, the die, each jump, another roll on a six, and what
    is counted as a turn. They are tried one at a time.

    Parameters
    ----------
    board : Board
        The game that the simulator is meant to play.
    games, players, starts, until, to_move
        As for `compare_to_exact`.

    Returns
    -------
    DataFrame
        Indexed by ``rank``, from 1, likeliest first, except that the stated board is first whenever
        it fits. ``change`` is the slip in words, or ``"none"``. ``fits`` says that the games do not
        rule it out; the true game is ruled out in about 2 runs of 1,000 at most. ``p_value`` is as
        in `goodness_of_fit`, and ``mean_turns`` is the mean length that the slip would give.
        ``board`` is the game that was really played, or None if the slip is in the counting.

    Warns
    -----
    UserWarning
        If nothing fits.

    Examples
    --------
    >>> games = sl.Board.classic(die=7).simulate(10_000, seed=1)
    >>> sl.diagnose(sl.Board.classic(), games).query("fits")["change"].tolist()
    ['the die has a face too many: 1 to 7']
    """
    board = as_board(board)
    engines_of(board).rules.refuse_step(
        "diagnose", "give goodness_of_fit a board for each slip that you suspect"
    )
    limits.DIAGNOSED_JUMPS.check(len(board.jumps), "this board", "use goodness_of_fit")
    stated, seen = race_behind(games, board, players, starts, until, to_move), observe_some(games)
    horizon, rows, left_out = horizon_of(stated, seen), [], []
    every_suspect = list(suspects(board, len(stated.starts)))
    with progress_bar(len(every_suspect), "suspects", None) as advance:
        for suspect in every_suspect:
            try:
                chances, mean = _lengths_under(suspect, _race_on(suspect, board, stated), horizon)
            except (LimitError, AccuracyError, BoardError):
                if suspect.change == "none":
                    raise
                left_out.append(suspect.change)
            else:
                cells = Cells.of(seen, chances)
                log_likelihood = cells.observed @ np.log(np.maximum(chances, _IMPOSSIBLE))
                rows.append((suspect, log_likelihood, cells.chi_square().p_value, mean))
            advance(1)
    if left_out:
        warn(f"left out, as they cannot be solved exactly: {show(left_out)}", MissingValueWarning)
    tried, *numbers = zip(*rows, strict=True)
    return _ranked(tried, *map(np.array, numbers))


def _ranked(
    tried: tuple[Suspect, ...], log_likelihood: Floats, p_value: Floats, mean: Floats
) -> pd.DataFrame:
    """The table of these suspects, likeliest first. The first in `tried` is the stated board."""
    # Rounded, so that suspects with the same distribution tie, and keep their order.
    shortfall = np.round(log_likelihood.max() - log_likelihood, 6)
    fits = (p_value >= _ALPHA) & (shortfall < np.log(len(tried) / _ALPHA))
    if fits[0]:
        shortfall[0] = -np.inf  # The stated board comes first whenever it fits.
    if not fits.any():
        warn(
            "neither this board nor any one of the usual slips fits these games, so the first row "
            "is only the nearest; there may be two slips, or one of another kind. compare_to_exact "
            "shows which lengths are wrong, and Board.play checks a log of rolls and positions",
            UserWarning,
        )
    order = np.argsort(shortfall, kind="stable")
    ranked = [tried[each] for each in order]
    columns = {
        "change": [each.change for each in ranked],
        "fits": fits[order],
        "p_value": p_value[order],
        "mean_turns": mean[order],
        "board": np.array([None if each.miscounts else each.board for each in ranked], object),
    }
    return pd.DataFrame(columns, pd.RangeIndex(1, len(ranked) + 1, name="rank"))


def _race_on(suspect: Suspect, board: Board, stated: Race) -> Race:
    """The stated players on a suspect's board. Those who began on the start begin on its start."""
    if (other := suspect.board) is board:
        return stated
    starts = (other.start if at == board.start else min(at, other.size) for at in stated.starts)
    return engines_of(other).race_from(tuple(starts), until=stated.until)


def _lengths_under(suspect: Suspect, race: Race, horizon: int) -> tuple[Floats, float]:
    """A suspect's chance of each length from 1 to `horizon` and of any other, and its mean."""
    if suspect.counts == ("turns",):
        listing, first = by_turn(race, horizon + 1, 0, cure=TOO_LONG), 1 + suspect.offset
    else:
        name, counted = suspect.counts[0], race
        if len(suspect.counts) > 1:  # Give the one player's chain their sum as a count of its own.
            chain, name = race.chains[0], "steps"
            steps = np.stack([chain.counts[each] for each in suspect.counts]).sum(axis=0)
            counted = replace(race, chains=(replace(chain, counts={**chain.counts, name: steps}),))
        listing, first = by_count(counted, name, horizon + 1, 0, cure=TOO_LONG), 0
    # The listing begins with the length `first`. Pad it, so that it is indexed by length.
    pmf = np.append(np.zeros(first), listing.pmf)
    survival = np.append(np.ones(first), listing.survival)
    chances = np.append(pmf[1 : horizon + 1], survival[horizon] + pmf[0])
    exact = totals(race)
    means = dict(zip(("turns", *MOVE_COUNTS), (exact.mean, *exact.counts), strict=True))
    return chances, float(sum(means[name] for name in suspect.counts) + suspect.offset)
