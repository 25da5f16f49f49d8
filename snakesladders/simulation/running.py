"""A whole run: every game's row, or just the count of each length."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .._util.array_types import Ints
from .game import Results
from .plan import Plan
from .workers import Workers, run_in_chunks


def every_game(plan: Plan, workers: Workers, advance: Callable[[int], None]) -> Results:
    """Play all the plan's games."""
    results = plan.game.empty_results(plan.games)

    def in_place(games: range) -> None:
        plan.play(games.start, results.part(games.start, len(games)), workers.halt)

    def keep(first: int, part: Results | None) -> None:
        for column, values in zip(results, part or (), strict=part is not None):
            column[first : first + len(values)] = values

    task = in_place if workers.shares_memory else partial(_elsewhere, plan, workers.halt)
    run_in_chunks(workers, task, range(plan.games), _first_chunk(plan, workers), keep, advance)
    return results


def every_length(plan: Plan, workers: Workers, advance: Callable[[int], None]) -> Ints:
    """How many games took each number of turns; at 0, how many did not finish."""
    games = np.zeros(1, dtype=np.int64)

    def keep(_: int, part: Ints) -> None:
        nonlocal games
        if len(part) > len(games):
            games = np.pad(games, (0, len(part) - len(games)))
        games[: len(part)] += part

    task = partial(plan.count_lengths, halt=workers.halt)
    run_in_chunks(workers, task, range(plan.games), _first_chunk(plan, workers), keep, advance)
    return games[: np.flatnonzero(games).max(initial=0) + 1]


def _elsewhere(plan: Plan, halt: Ints, games: range) -> Results:
    part = plan.game.empty_results(len(games))
    plan.play(games.start, part, halt)
    return part


def _first_chunk(plan: Plan, workers: Workers) -> int:
    """Enough games to fill the lanes. If games are long, fewer, so that every worker gets some."""
    brief = 2**22 // (plan.game.table.size * len(plan.game.starts))
    return max(min(brief, 4_096), min(-(-plan.games // workers.width), 512), 1)
