"""A whole run: every game's row, or just the count of each length.

What plays the games is a `Simulator`. Nothing here, or in `workers`, knows how it plays them.
"""

from functools import partial
from typing import Protocol

import numpy as np

from .. import limits
from .._util.array_types import Ints
from .._util.progress import Advance
from .timed_game import Results
from .workers import Workers

_FEWEST_GAMES = 512  # In one call of a simulator. Fewer leave the vector kernel's lanes idle.
_ROWS_HELD = 1 << 15  # The games whose rows are held at once, until their lengths are counted.


class Simulator(Protocol):
    """Plays any of the games of one seeded run, on many threads. Until then, it can be pickled."""

    def fill(self, first: int, out: Results) -> None:
        """Fill `out` with the games from number `first` on. A long loop calls `stop_if_halted`."""


class Lengths:
    """A count of games by their number of turns."""

    def __init__(self) -> None:
        self.counts: Ints = np.zeros(1, np.int64)
        """How many finished in each number of turns."""
        self.unfinished = 0
        self.longest_unfinished = 0, 0
        """The turns and the number of the game at `Results.place_of_longest_unfinished`."""

    def add_games(self, first: int, results: Results) -> None:
        """Count these games, which are numbered from `first`."""
        turns = results.turns
        if not results.finished.all():
            at = results.place_of_longest_unfinished()
            self.longest_unfinished = max(self.longest_unfinished, (int(turns[at]), first + at))
            self.unfinished += int((~results.finished).sum())
            turns = turns[results.finished]
        cure = "use simulate, or leave max_turns out to count such games as unfinished"
        limits.TURNS.check(int(turns.max(initial=0)), "the longest game", cure)
        self._add_counts(np.bincount(turns))

    def add(self, other: "Lengths") -> None:
        """Count the games of `other` too."""
        self.longest_unfinished = max(self.longest_unfinished, other.longest_unfinished)
        self.unfinished += other.unfinished
        self._add_counts(other.counts)

    def _add_counts(self, counts: Ints) -> None:
        if len(counts) > len(self.counts):
            longer = np.zeros(len(counts), np.int64)
            longer[: len(self.counts)] = self.counts
            self.counts = longer
        self.counts[: len(counts)] += counts


def every_game(
    simulator: Simulator, players: int, games: int, workers: Workers, advance: Advance
) -> Results:
    """The rows of the games numbered from 0."""
    results = Results.empty(games, players)

    def fill_in_place(part: range) -> None:
        simulator.fill(part.start, results.part(part.start, len(part)))

    def copy_into_place(part: range, rows: Results) -> None:
        for column, values in zip(results.part(part.start, len(part)), rows, strict=True):
            column[:] = values

    if workers.executor is None:
        workers.share(fill_in_place, range(games), _FEWEST_GAMES, lambda *_: None, advance)
    else:
        task = partial(rows_of, simulator, players)
        workers.share(task, range(games), _FEWEST_GAMES, copy_into_place, advance)
    return results


def every_length(
    simulator: Simulator, players: int, games: int, workers: Workers, advance: Advance
) -> Lengths:
    """The lengths of the games numbered from 0."""
    total, task = Lengths(), partial(_lengths_of, simulator, players)
    workers.share(task, range(games), _FEWEST_GAMES, lambda _, more: total.add(more), advance)
    return total


def rows_of(simulator: Simulator, players: int, games: range) -> Results:
    """The rows of the games with these numbers."""
    rows = Results.empty(len(games), players)
    simulator.fill(games.start, rows)
    return rows


def _lengths_of(simulator: Simulator, players: int, games: range) -> Lengths:
    lengths, held = Lengths(), Results.empty(min(len(games), _ROWS_HELD), players)
    for first in games[::_ROWS_HELD]:
        rows = held.part(0, min(games.stop - first, _ROWS_HELD))
        simulator.fill(first, rows)
        lengths.add_games(first, rows)
    return lengths
