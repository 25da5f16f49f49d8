"""Telling a tally of games from their lengths, and what a tally says of its unfinished games.

A frame's ``attrs`` cannot be trusted here: ``concat`` and files drop them, and a sum keeps those of
one side. So they are held against the ``pmf`` and ``cdf``, which show what share of a run finished.
"""

import math
import re
from typing import Any

import numpy as np
import pandas as pd

from .._util.arguments import show
from ..errors import UnfinishedGamesWarning, warn

_LENGTH_WORDS = {"turn", "length", "move", "round", "roll", "throw", "step"}
SEVERAL_RUNS = "to pool several runs, give their frames in a list, as [first, second]"


def is_tally(series: "pd.Series[Any]") -> bool:
    """Whether a Series holds the games of each length, and not the length of each game."""
    labels = series.index
    words = {word.removesuffix("s") for word in re.findall("[a-z]+", str(labels.names).lower())}
    if words & _LENGTH_WORDS and series.name in (None, "count", "games", "size"):
        return True
    if words & {"turn"} and "game" not in words:
        return True
    if "game" in words or series.empty:
        return False
    numeric = labels.dtype.kind in "iuf"
    numbered = numeric and labels.min() in (0, 1) and labels.max() - labels.min() < len(labels)
    could_be_turns = numeric and not numbered
    if series.name == "count" and labels.name is None and could_be_turns:
        return True
    if series.name in ("count", "games") or (
        series.name is None and labels.name is not None and could_be_turns
    ):
        raise ValueError(
            f"games holds counts by {show(labels.name or 'an unnamed index')}, which could be the "
            "games of each length or the turns of each game; for the first give "
            "games.rename_axis('turns'), and for the second games.to_numpy()"
        )
    return False


def runs_in(tally: pd.DataFrame) -> list[pd.DataFrame]:
    """The frames from `simulate_distribution` that were put end to end, or else the one tally."""
    turns = tally["turns"].to_numpy()
    firsts = np.flatnonzero(turns == 1)
    if "cdf" not in tally or len(firsts) < 2:
        return [tally]
    lengths = np.diff(firsts, append=len(turns))
    if not np.array_equal(turns, np.concatenate([np.arange(1, n + 1) for n in lengths])):
        return [tally]
    return [tally.iloc[first : first + n] for first, n in zip(firsts, lengths, strict=True)]


def unlisted_games(tally: pd.DataFrame, stated: int | None) -> int:
    """The unfinished games that a tally has no row for, of which its attrs `stated` so many."""
    finished = int(tally["games"].sum())
    if not finished:
        return stated or 0
    unfinished = _shown_by_shares(tally, stated) if "cdf" in tally else stated or 0
    confirmed = stated is not None and "cdf" in tally
    if unfinished and not confirmed:
        warn(
            f"games is read as one run of {finished + unfinished:,}, with {unfinished:,} "
            f"unfinished, which is wrong if it is a sum of runs; {SEVERAL_RUNS}",
            UnfinishedGamesWarning,
        )
    return unfinished


def _shown_by_shares(tally: pd.DataFrame, stated: int | None) -> int:
    """The unfinished games of one run, or none for several runs whose every game finished."""
    cdf, finished = tally.sort_values("turns")["cdf"], int(tally["games"].sum())
    if tally["turns"].is_unique and cdf.is_monotonic_increasing and 0 < cdf.max() <= 1:
        shown = round(finished * (1 / cdf.max() - 1))
        if stated is None:
            return int(shown)
        if stated == 0 or math.isclose(finished + shown, finished + stated, rel_tol=1e-12):
            return stated
    elif not stated and "pmf" in tally:
        runs = tally["pmf"].sum()
        if runs >= 0.5 and math.isclose(runs, round(runs), rel_tol=1e-12):
            return 0
    raise ValueError(
        "the pmf and cdf of games are not those of one whole run, so they cannot show how many "
        f"games were unfinished; {SEVERAL_RUNS}, or drop the cdf and attrs if none were"
    )
