"""The mean length of the game with one jump added or taken away, by two routes.

Where the player's choices stay as they are, `by_updates` answers from the solved game. `solve_anew`
answers all that it leaves, by making each new board and solving it, and so suits any game.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ... import limits
from ..._util.array_types import Ints
from ..._util.progress import progress_bar
from ..._util.threads import run_on_threads
from ...errors import EndlessError, LimitError
from ...model.piece.decisions import policy_of
from ...model.piece.move_table import MoveTable
from ...model.piece.one_roll import build_table
from ...model.piece.states import streak_layers
from ...rules.choice import Strategy
from ...rules.game_rules import GameRules
from ...rules.jumps import Jumps
from ..chain import Chain
from .changes import Changes, changed_jumps
from .low_rank import LowRank, least_work
from .precise_means import Effects, PreciseMeans
from .sites import find_sites

_ROOM_FOR_STREAKS = 10_000_000  # Moves that a table may gain by having every streak: some 500 MB.
_COST_OF_BUILDING_A_MOVE = 30  # Building one move of a changed table, in multiplications.


def by_updates(
    rules: GameRules,
    strategy: Strategy,
    table: MoveTable,
    chain: Chain,
    changes: Changes,
    expect: Callable[[float], None],
) -> Effects:
    """The effects that low-rank updates can settle, in the game of this `table` and its `chain`.

    `expect` is first told about how many multiplications that will take.
    """
    found = Effects.unknown(changes.ends.shape)
    choices_stay = callable(strategy) and not rules.house.optional_ladders
    if (rules.has_choices and not choices_stay) or not _updates_pay(rules, table, changes):
        return found

    def table_of(rules: GameRules) -> MoveTable:
        """A table whose states are the same whatever the jumps."""
        decisions = build_table(rules, every_streak=True)
        if rules.has_choices and callable(strategy):
            return decisions.follow(policy_of(strategy, rules, decisions))
        return decisions.wide

    if streak_layers(rules) > 1:
        table = table_of(rules)
        # A streak's states fill in least if they are eliminated before those of shorter ones.
        by_streak_then_square = table.states.streak * np.int64(table.size + 1) + table.square
        chain = replace(Chain.of(table), position=by_streak_then_square)
    start_count, end_count = changes.ends.shape
    moves = chain.targets.size
    expect(_COST_OF_BUILDING_A_MOVE * end_count * moves + least_work(start_count, moves))
    # One table tries many changes, so it leaves out a jump that shares its moves with another.
    apart = ~np.isin(changes.starts, _reached_by_chains(rules))
    if apart.any():
        tried = Changes._make(each[apart] for each in changes)
        with suppress(LimitError):  # The rank or the fill may still make it too much work.
            sites = find_sites(rules, table, table_of, tried)
            found.put(apart, LowRank(chain, table.start, sites).effects(tried.wanted))
    return found


def solve_anew(
    mean_with: Callable[[Jumps], PreciseMeans],
    old: PreciseMeans,
    jumps: Jumps,
    changes: Changes,
    threads: int = 1,
) -> Effects:
    """The effect of each wanted change, in order, given the mean of the game with any jumps.

    `old` is the mean with `jumps` as they are. So many `threads` solve a game each at once.
    """
    starts, ends = changes.starts[np.nonzero(changes.wanted)[0]], changes.ends[changes.wanted]
    means, mean_errors, effects, errors = np.empty((4, len(starts)))

    def solve(at: int) -> None:
        with np.errstate(all="ignore"):
            try:
                new = mean_with(changed_jumps(jumps, starts[[at]], ends[[at]]))
            except EndlessError:  # A turn or the game could then go on for ever.
                new = PreciseMeans.single(np.inf)
            means[at], mean_errors[at] = new.values, new.error
            effects[at], errors[at] = new.minus(old)

    with progress_bar(len(starts), "jumps", None) as advance:
        for first in range(0, len(starts), threads):
            batch = range(first, min(first + threads, len(starts)))
            if threads == 1:
                solve(first)
            else:
                run_on_threads(partial(solve, at) for at in batch)
            advance(len(batch))
    with np.errstate(all="ignore"):
        return Effects.of(means, mean_errors, effects, errors, float(old.values))


def _updates_pay(rules: GameRules, table: MoveTable, changes: Changes) -> bool:
    """Whether a table with every streak is less work than all the changed games, and not huge."""
    own = table.moves.next_state.size
    moves = streak_layers(rules) * table.turn_states * len(table.weights)
    is_worth_it = moves <= int(changes.wanted.sum()) * own
    fits = moves <= own + _ROOM_FOR_STREAKS
    is_quick = least_work(len(changes.starts), moves) <= limits.UPDATE_WORK.most
    return is_worth_it and fits and is_quick


def _reached_by_chains(rules: GameRules) -> Ints:
    """The starts of the jumps that a piece can take straight after another jump."""
    if not rules.house.chain_jumps:
        return np.empty(0, dtype=np.int64)
    forks = [end for ends in rules.squares.forks().values() for end in ends]
    return np.intersect1d(rules.jumps.starts, [*rules.jumps.ends, *forks])
