"""One step of a game of several pieces, without a list of all its moves.

The chance of every position is held as a matrix, with a row for each state of the mover and a
column for each *placing* of the others. Most moves meet nobody and end the turn. Those are all made
at once, by one product with the mover's own small matrix, and writing the product transposed hands
the turn on. That product is wrong only where the mover arrives on an occupied square, so those
entries are cleared, and the moves that lead there are made one by one, as `Game.advance` says.

Moves that do not end the turn are listed too. As in `markov.step`, those that do not end a step
are *free*, and any run of them is summed by elimination.
"""

import math
from array import array
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ... import limits
from ..._util.array_types import Floats, Ints, Mask, Numbers
from ..._util.products import matmul
from ..._util.progress import progress_bar
from ..._util.threads import available_cores, run_on_threads
from ...linalg.elimination import EXIT, Factors
from ...linalg.solver import eliminate
from ...model.game.joint_table import JointTable
from ..chain import MOVE_COUNTS
from .axis_kernels import ByTile, Matrix, Tiles, add_moves, backward, forward, matrix

_TILE = 264  # Placings in a tile. With a power of 2, its rows would compete for the cache.
_PER_PART = 2_000_000  # Fewer positions than this do not repay another thread.
_BLOCK = 1 << 21  # Moves that are sifted at once, of which a few in a hundred are listed.
# In multiplications: a position and a listed move in each step, and listing that move beforehand.
_COST_OF_A_POSITION, _COST_OF_A_LISTED_MOVE, _COST_OF_LISTING_A_MOVE = 2.2, 2, 200
_BYTES_PER_POSITION, _BYTES_PER_LISTED_MOVE, _BYTES_PER_FREE_ROW = 27, 12, 120


class _OwnMoves(NamedTuple):
    """The different moves of one piece. Outcomes that always do the same are one move."""

    row: Ints
    """The mover's place along its axis."""
    outcome: Ints
    chance: Floats
    after: Ints
    """The mover's next state, if it meets nobody."""
    counts: Ints
    """A column for each of `AxisStep.count_names`, likewise."""
    is_plain: Mask
    """Whether it then ends both the turn and the step."""
    by_outcome: Ints
    """For each row and outcome, the number of its move."""


class _Listed(NamedTuple):
    """Some joint moves that are made one by one."""

    sources: Ints
    targets: Ints
    moves: Ints
    """The number of each among the mover's own."""


class AxisStep:
    """One player's go, or with ``count="rolls"`` one roll. No move is free from a `dead` position.

    A vector here has an entry for each position of `joint`, and none for the finish.
    """

    def __init__(
        self, joint: JointTable, chances: Floats, count: str = "turns", dead: Mask | None = None
    ) -> None:
        self.joint, self._placings = joint, joint.size // len(joint.movers)
        self._tiles = math.ceil(self._placings / _TILE)
        self._between_turns = joint.waiting**joint.players  # These positions come first.
        self._own = _own_moves(joint, chances, count)
        self.count_names = [*MOVE_COUNTS, *joint.game.table.extra_counts]
        check_memory(joint, chances, count)

        self._forward, self._backward = _own_matrices(joint, self._own)
        self._list_moves(chances, count, dead)

    def advance(self, mass: Floats, out: Floats) -> tuple[float, Floats]:
        """Write where the mass is a step later into `out`. Give what won, and the mean counts.

        `mass` is overwritten, since a copy may take gigabytes.
        """
        chances, joined = self._own.chance, self._with_free_moves
        if self._free:
            mass[joined] = self._free.solve_transposed(mass[joined]).values
        sums = np.zeros((self._tiles, 1 + len(self.count_names)))

        def move(tiles: Tiles) -> None:
            forward(
                self._forward, mass.reshape(-1, self._placings), self._by_placing(out), sums, tiles,
                self._crowded, self._onward_bounds, self._onward, chances,
            )  # fmt: skip

        self._in_parts(move)
        out[self._between_turns :] = 0
        sources, targets, moves = self._mid_turn
        add_moves(mass, sources, moves, chances, out, targets)

        totals = sums.sum(axis=0)
        won, counts = totals[0], totals[1:]
        won += (chances[self._winning.moves] * mass[self._winning.sources]).sum()
        recounted = chances[self._recounted.moves] * mass[self._recounted.sources]
        return won, np.maximum(counts + matmul(recounted, self._changes), 0)

    def expected(self, values: Floats, out: Floats, at_the_finish: float = 0) -> None:
        """Write into `out` the mean of these values a step later, from each position."""
        arrays = self._by_placing(values), float(at_the_finish), out.reshape(-1, self._placings)
        self._in_parts(lambda tiles: backward(self._backward, *arrays, tiles, self._crowded))
        chances = self._own.chance
        for sources, targets, moves in self._onward, self._mid_turn:
            add_moves(values, targets, moves, chances, out, sources)
        np.add.at(out, self._winning.sources, at_the_finish * chances[self._winning.moves])
        self._total_over_step(out)

    def may_count(self, count: str) -> Mask:
        """The positions from which this step can add to one of `count_names`."""
        own, column = self._own, self.count_names.index(count)
        tally = np.bincount(own.row, own.counts[:, column]).astype(float).repeat(self._placings)
        np.add.at(tally, self._recounted.sources, self._changes[:, column])
        self._total_over_step(tally)
        return tally > 0

    def most_counts(self) -> Floats:
        """Upper bounds on the mean of each count over one step, from any position."""
        per_move = self._own.counts.max(axis=0) + self._changes.max(axis=0, initial=0)
        moves = self._free.solve(np.ones(len(self._free.pivots))).values.max() if self._free else 1
        return np.asarray(per_move * moves)

    def _by_placing(self, vector: Floats) -> Floats:
        """The positions between turns, with a column for each state of the last to move."""
        return vector[: self._between_turns].reshape(self._placings, -1)

    def _in_parts(self, work: Callable[[Tiles], None]) -> None:
        """Do the work for all the tiles, which are shared among the cores."""
        parts = min(available_cores(), 1 + self.joint.size // _PER_PART)
        edges = (self._tiles * part // parts for part in range(parts + 1))
        ranges = [Tiles(first, stop, _TILE) for first, stop in pairwise(edges)]
        if parts == 1:
            work(ranges[0])
        else:
            run_on_threads(partial(work, tiles) for tiles in ranges)

    def _total_over_step(self, rewards: Floats) -> None:
        """Turn a reward for the next move into its total over the step, in place."""
        if self._free:
            rewards[self._with_free_moves] = self._free.solve(rewards[self._with_free_moves]).values

    def _list_moves(self, chances: Floats, count: str, dead: Mask | None) -> None:
        """Make the moves that the product gets wrong, and sort them by what they do."""
        joint, own = self.joint, self._own
        onward, mid_turn, winning, recounted, free = (_GrowingList(len(own.row)) for _ in range(5))
        crowded, changes = [], []
        for cleared, moves, pieces, sources in self._moves_to_list():
            targets, cell = joint.advance(pieces, own.outcome[moves])
            counts = joint.game.counts(cell)
            wins = targets == joint.finish
            is_free = ~counts[count] & ~wins
            if dead is not None:
                is_free &= ~dead[sources]
            listed = _Listed(sources, targets, moves)
            crowded.append(cleared.astype(np.uint32))
            onward.add(listed, ~is_free & (targets < self._between_turns))
            mid_turn.add(listed, ~is_free & (targets >= self._between_turns) & ~wins)
            winning.add(listed, wins)
            free.add(listed, is_free)
            # A meeting can change what a move counts as, by undoing it or by freeing a prisoner.
            change = _as_columns(counts) - own.counts[moves]
            differs = np.asarray(change.any(axis=1))
            recounted.add(listed, differs)
            changes.append(change[differs])
        self._changes = np.concatenate(changes, dtype=float)
        self._onward, self._mid_turn = onward.listed(), mid_turn.listed()
        self._winning, self._recounted = winning.listed(), recounted.listed()

        entries = np.concatenate(crowded)  # They are in order already.
        self._crowded = ByTile(self._tile_bounds(entries), entries)
        by_tile = np.argsort(self._tile_of(self._onward.targets), kind="stable")
        self._onward = _only(self._onward, by_tile)
        self._onward_bounds = self._tile_bounds(self._onward.targets)
        self._with_free_moves, self._free = self._eliminated(free.listed(), chances)

    def _tile_of(self, positions: Ints) -> Ints:
        """The tile that writes each of these positions between turns."""
        return positions // (_TILE * self.joint.waiting)

    def _tile_bounds(self, positions: Ints) -> Ints:
        """In a list of positions by tile, where each tile's begin; and then where the last end."""
        return np.searchsorted(self._tile_of(positions), np.arange(self._tiles + 1))

    def _moves_to_list(self) -> Iterator[tuple[Ints, Ints, Ints, Ints]]:
        """For a block of placings at a time: the product's wrong entries, and the moves to list.

        Each move is given by its number, the pieces before it, and their position.
        """
        joint, own, square = self.joint, self._own, self.joint.game.table.square
        waiting_squares = square[joint.movers[: joint.waiting]]
        length = max(1, _BLOCK // len(own.row))
        with progress_bar(self._placings, "placings", None) as advance:
            for first in range(0, self._placings, length):
                placings = np.arange(first, min(first + length, self._placings))
                pieces = joint.pieces(placings)
                occupied = np.zeros((joint.game.table.size + 1, len(placings)), dtype=bool)
                occupied[square[pieces[:, 1:]], placings[:, None] - first] = True
                is_crowded = occupied[waiting_squares].T  # By placing and state, as `_by_placing`.
                crowded = np.flatnonzero(is_crowded)
                wrong = occupied[square[own.after]] | ~own.is_plain[:, None]
                moves, placing = np.divmod(np.flatnonzero(wrong), len(placings))
                pieces = pieces[placing]
                pieces[:, 0] = joint.movers[own.row[moves]]
                sources = own.row[moves] * self._placings + first + placing
                yield first * joint.waiting + crowded, moves, pieces, sources
                advance(len(placings))

    def _eliminated(self, free: _Listed, chances: Floats) -> tuple[Ints, Factors | None]:
        """The positions that these free moves join, and the factors of ``I - A`` on them."""
        if not len(free.moves):
            return free.sources, None
        joined = np.zeros(self.joint.size, dtype=bool)
        joined[free.sources] = joined[free.targets] = True
        place, own = np.cumsum(joined, dtype=np.int32) - 1, self._own

        # Outcomes that make the same free move from every row share a column of the table.
        free_moves = np.where(np.isin(own.by_outcome, free.moves), own.by_outcome, -1)
        kinds, kind_of = np.unique(free_moves, axis=1, return_inverse=True)
        table = np.full((place[-1] + 1, kinds.shape[1]), EXIT, dtype=np.int32)
        for column, kind in enumerate(kinds.T):
            made = _only(free, np.isin(free.moves, kind))
            table[place[made.sources], column] = place[made.targets]
        factors = eliminate(table, np.bincount(kind_of.ravel(), chances))
        return np.flatnonzero(joined), replace(factors, used_often=True)


def check_memory(joint: JointTable, chances: Floats, count: str = "turns") -> None:
    """Refuse at once a game whose steps would need too much memory."""
    listed, free = _sizes(joint, _own_moves(joint, chances, count))
    needed = _BYTES_PER_POSITION * joint.size + _BYTES_PER_LISTED_MOVE * listed
    joint.check(limits.JOINT_BYTES, needed + _BYTES_PER_FREE_ROW * free)


def work_of(joint: JointTable, chances: Floats, steps: float) -> float:
    """About the multiplications that it takes to make a step, and to take it so many times."""
    listed, free = _sizes(joint, _own_moves(joint, chances, "turns"))
    per_step = _COST_OF_A_POSITION * joint.size + _COST_OF_A_LISTED_MOVE * (listed + free)
    return _COST_OF_LISTING_A_MOVE * listed + steps * per_step


def _sizes(joint: JointTable, own: _OwnMoves) -> tuple[int, int]:
    """About how many moves are listed, and how many positions have a free move."""
    placings = joint.size // len(joint.movers)
    meetings = int(own.is_plain.sum()) * (joint.players - 1) * placings // joint.waiting
    listed = meetings + int((~own.is_plain).sum()) * placings
    return listed, len(np.unique(own.row[~own.is_plain])) * placings


def _own_moves(joint: JointTable, chances: Floats, count: str) -> _OwnMoves:
    game, movers = joint.game, joint.movers
    row, outcome = np.indices((len(movers), game.outcomes)).reshape(2, -1)
    # What an outcome does may depend on company, and on whether it is undone.
    effects: list[Numbers] = [row]
    alone = movers[row]
    for state in [alone] if game.meetings is None else [alone, game.meetings.in_company[alone]]:
        for column in range(0, game.moves.roll.shape[1], game.outcomes):
            cell = state, column + outcome
            effects += [game.moves.next_state[cell], *game.counts(cell).values()]
    _, first, move = np.unique(effects, axis=1, return_index=True, return_inverse=True)
    cell = alone[first], outcome[first]
    counts = game.counts(cell)
    return _OwnMoves(
        row[first],
        outcome[first],
        np.bincount(move.ravel(), chances[outcome]).astype(float),
        game.moves.next_state[cell],
        _as_columns(counts),
        np.logical_and(counts["turns"], counts[count]),
        move.reshape(len(movers), -1),
    )


def _own_matrices(joint: JointTable, own: _OwnMoves) -> tuple[Matrix, Matrix]:
    """The mover's plain moves as two matrices: to carry mass forward, and values backward.

    The first has a row for each next state, then one for winning, and then one for each count.
    """
    win_row, first_count_row = joint.waiting, joint.waiting + 1
    wins = (own.after == joint.game.table.goal) & (joint.game.until == 1)
    sources, chances = own.row[own.is_plain], own.chance[own.is_plain]
    targets = np.where(wins, win_row, joint.place[own.after])[own.is_plain]
    move, which_count = np.nonzero(own.counts)
    onward = matrix(
        rows=np.append(targets, first_count_row + which_count),
        columns=np.append(sources, own.row[move]),
        values=np.append(chances, own.chance[move] * own.counts[move, which_count]),
        height=first_count_row + own.counts.shape[1],
    )
    return onward, matrix(rows=sources, columns=targets, values=chances, height=len(joint.movers))


def _as_columns(counts: dict[str, Ints | Mask]) -> Ints:
    return np.column_stack([counts[name] for name in counts if name != "turns"]).astype(np.int32)


def _only(moves: _Listed, wanted: Mask | Ints) -> _Listed:
    return _Listed._make(column[wanted] for column in moves)


class _GrowingList:
    """Listed moves, gathered in buffers that grow in place.

    Thousands of small arrays would hold their memory even after they were joined and freed.
    """

    def __init__(self, own_moves: int) -> None:
        self._buffers = array("I"), array("I"), array("H" if own_moves <= 2**16 else "I")

    def add(self, moves: _Listed, wanted: Mask) -> None:
        for buffer, column in zip(self._buffers, moves, strict=True):
            buffer.frombytes(column[wanted].astype(buffer.typecode).tobytes())

    def listed(self) -> _Listed:
        return _Listed._make(np.frombuffer(each, each.typecode) for each in self._buffers)
