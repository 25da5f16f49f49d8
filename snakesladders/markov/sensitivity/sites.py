"""The moves that a change of jump redirects, found by building changed tables and comparing.

On a plain board, every move that lands on square 28 has the same result, wherever it came from, and
whatever jump is put there. Under other rules there are a few results: a piece may hold a shield, or
have earned another roll. A *site* is a set of moves to one square that have the same result as each
other in every table. So a change of jump is a change of low rank, one for each site of its start.

A move meets at most one of the changed jumps, so one table can try a change on every start at once.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..._util import graph
from ..._util.array_types import Ints, Mask
from ..._util.progress import progress_bar
from ...model.piece.decisions import packed
from ...model.piece.move_table import MoveTable
from ...rules.game_rules import GameRules
from .changes import Changes, changed_jumps


@dataclass(frozen=True, eq=False)
class Sites:
    """The sites of some changes. Each has the `row` of its start, and a `place` in that row.

    Every row has `rank` places. One that no move passes through leads to the goal at no cost.
    """

    state: Ints
    outcome: Ints
    row: Ints
    place: Ints
    """These four have an entry for each move that is redirected, in order of row."""
    next_state: Ints
    ends_turn: Mask
    """With `next_state`, what the moves do now, by row and place."""
    new_state: Ints
    new_ends_turn: Mask
    """With `new_state`, what they would do, by row, end and place."""

    @property
    def rank(self) -> int:
        """The most sites of any one start."""
        return int(self.next_state.shape[1])

    def of_rows(self, rows: slice) -> "Sites":
        """The sites of just these starts, with no more places than those need."""
        moves = slice(*self.row.searchsorted([rows.start, rows.stop]))
        rank = int(self.place[moves].max(initial=0)) + 1
        return Sites(
            self.state[moves], self.outcome[moves], self.row[moves] - rows.start, self.place[moves],
            self.next_state[rows, :rank], self.ends_turn[rows, :rank],
            self.new_state[rows, :, :rank], self.new_ends_turn[rows, :, :rank],
        )  # fmt: skip


def find_sites(
    rules: GameRules, table: MoveTable, table_of: Callable[[GameRules], MoveTable], changes: Changes
) -> Sites:
    """Compare `table` with those that `table_of` builds, which must have the same states."""
    starts, ends, wanted = changes
    cells, row = _moves_to(table, starts)
    # On a plain board the states are the squares, so each new state is just the jump's end. One
    # changed table then shows all the rest.
    is_plain = not (rules.house.in_use or rules.squares)
    tried = range(1 if is_plain else ends.shape[1])

    def results() -> Iterable[Ints]:
        yield _results(table, cells)
        with progress_bar(len(tried), "tables", None) as advance:
            for column in tried:
                made = wanted[:, column]
                jumps = changed_jumps(rules.jumps, starts[made], ends[made, column])
                yield _results(table_of(replace(rules, jumps=jumps)), cells)
                advance(1)

    group, by_table = _grouped(row, results())
    is_changed = (by_table != by_table[:, :1]).any(axis=1)
    next_states, ends_turns = _unpacked(by_table)
    turn_may_go_on = np.asarray(~ends_turns.all(axis=1))
    kept = is_changed[group] & _can_occur(table, cells, row, turn_may_go_on[group])
    cells, row, group = cells[kept], row[kept], group[kept]

    # Each group that is left is a site. The groups are in order of start, so give each its place.
    groups, examples, site = np.unique(group, return_index=True, return_inverse=True)
    site_row = row[examples]
    place = np.arange(len(groups)) - site_row.searchsorted(site_row)
    rank = int(place.max(initial=0)) + 1
    next_state = np.full((len(starts), 1 + len(tried), rank), table.goal, dtype=np.int32)
    ends_turn = np.zeros(next_state.shape, dtype=bool)
    next_state[site_row, :, place] = next_states[groups]
    ends_turn[site_row, :, place] = ends_turns[groups]

    order = np.argsort(site, kind="stable")
    state, outcome = np.divmod(cells[order], len(table.weights))
    new_state = ends[:, :, None] if is_plain else next_state[:, 1:]
    new_ends_turn = np.broadcast_to(ends_turn[:, 1:], new_state.shape)
    return Sites(
        state, outcome, row[order], place[site[order]],
        next_state[:, 0], ends_turn[:, 0], new_state, new_ends_turn,
    )  # fmt: skip


def _moves_to(table: MoveTable, starts: Ints) -> tuple[Ints, Ints]:
    """The flat index of each move that lands on one of the starts or rests there, and which."""
    row_of = np.full(table.size + 1, -1)
    row_of[starts] = np.arange(len(starts))
    landed_on, rests_on = row_of[table.moves.landed], row_of[table.square[table.moves.next_state]]
    row = np.where(landed_on >= 0, landed_on, rests_on).ravel()
    cells = np.flatnonzero(row >= 0)
    return cells, row[cells]


def _results(table: MoveTable, cells: Ints) -> Ints:
    """What each of these moves does, as one number by which moves can be grouped."""
    return 2 * table.moves.next_state.take(cells) + table.moves.ends_turn.take(cells)


def _unpacked(results: Ints) -> tuple[Ints, Mask]:
    """The next state in each of `_results`, and whether it ends the turn."""
    return results // 2, results % 2 == 1


def _grouped(labels: Ints, columns: Iterable[Ints]) -> tuple[Ints, Ints]:
    """Group the rows that agree in their label and in every column, in order of label.

    Returns each row's group, and each group's values. The columns can be many and long, so only
    one value is kept for each group, and a group is split when a column shows that it must be.
    """
    _, examples, group = np.unique(labels, return_index=True, return_inverse=True)
    values: list[Ints] = []
    for column in columns:
        if (column != column[examples][group]).any():
            before = group
            _, examples, group = np.unique(
                packed(before, column), return_index=True, return_inverse=True
            )
            values = [earlier[before[examples]] for earlier in values]
        values.append(column[examples])
    return group, np.column_stack(values)


def _can_occur(table: MoveTable, cells: Ints, row: Ints, turn_may_go_on: Mask) -> Mask:
    """False for the moves that would need a site of their own, but that no changed game can make.

    Where a state remembers the square on which its turn began, a turn that goes on has a site for
    each such square and each length of streak, and most are too far away. Until a turn first comes
    to a start, the jump there makes no difference to it. So in no changed game can it come there,
    and go on, with a shorter streak than it can now.
    """
    if not turn_may_go_on.any():
        return np.ones(len(cells), dtype=bool)
    state = cells // len(table.weights)
    reached = graph.reachable(table.moves.next_state, np.arange(table.turn_states))
    occurs_now, streak = turn_may_go_on & reached[state], table.states.streak[state]
    journey = packed(table.states.began_on[state], row)
    shortest_streak = np.full(journey.max() + 1, np.inf)
    np.minimum.at(shortest_streak, journey[occurs_now], streak[occurs_now].astype(float))
    return np.asarray(~turn_may_go_on | (streak >= shortest_streak[journey]))
