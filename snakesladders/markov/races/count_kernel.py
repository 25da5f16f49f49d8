"""The compiled loop of `own_counts`: moving chances that are split by state and by a count."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..._util.array_types import Floats, Ints, Mask
from ..._util.jit import compiled, inlined
from ..._util.threads import Threads, available_cores

_CHANCES_WORTH_A_THREAD = 200_000  # Moving fewer takes about as long as starting one.


class Runs(NamedTuple):
    """For each state, the chances of a run of counts, from `low` up to but not including `high`.

    A piece that has come far has usually counted more, so each state's run is short and its own.
    """

    low: Ints
    high: Ints
    origin: Ints
    """A state's chance of count ``c`` is ``chances[origin + c]``."""
    chances: Floats

    @classmethod
    def at_start(cls, states: int, start: int) -> "Runs":
        """All the chance is on one state, with a count of 0."""
        low, high, origin = np.zeros((3, states), dtype=np.int64)
        high[start] = 1
        return cls(low, high, origin, np.ones(1))

    @property
    def is_empty(self) -> Mask:
        """The states that have no run."""
        return np.equal(self.low, self.high)


class CountedMoves(NamedTuple):
    """Moves that each add to a count. Those to state ``s`` are ``bounds[s]:bounds[s + 1]``."""

    bounds: Ints
    sources: Ints
    counts: Ints
    chances: Floats


def add_runs(one: Runs, other: Runs) -> Runs:
    """Their sum, in which each state's run covers both of its own."""
    high = np.max([np.where(each.is_empty, 0, each.high) for each in (one, other)], axis=0)
    low = np.min([np.where(each.is_empty, high, each.low) for each in (one, other)], axis=0)
    ends = np.cumsum(high - low)
    total = Runs(low, high, ends - high, np.zeros(ends[-1]))
    _add_into(total, one)
    _add_into(total, other)
    return total


def move_runs(
    runs: Runs, moves: CountedMoves, finish: int, negligible: float, spare: Floats | None = None
) -> tuple[Runs, Floats]:
    """Where these moves take the runs, less the `negligible` ends of each; and their total.

    The total is by count, from 0, over every state but the `finish`. The new chances are written
    into `spare` if it has room, since fresh memory takes longer to touch than the sums do.
    """
    low, high = _counts_received(runs, moves)
    ends = np.cumsum(high - low)
    size = int(ends[-1])
    if spare is None or len(spare) < size:
        spare = np.empty(size + size // 8)  # With room to grow.
    after = Runs(low, high, ends - high, spare)

    parts = min(available_cores(), 1 + size // _CHANCES_WORTH_A_THREAD)
    edges = [0, *ends.searchsorted(size * np.arange(1, parts) // parts).tolist(), len(ends)]
    totals = np.zeros((parts, high.max()))
    own, *others = (
        partial(_fill, after, first, stop, runs, moves, finish, negligible, total)
        for (first, stop), total in zip(pairwise(edges), totals, strict=True)
    )
    with Threads() as threads:
        for other in others:
            threads.start(other)
        own()
        threads.results()
    return after, totals.sum(axis=0)


@compiled
def _add_into(total: Runs, runs: Runs) -> None:
    """Add each state's run to its run in `total`, which covers it."""
    for state in range(len(runs.low)):
        first, length = runs.low[state], runs.high[state] - runs.low[state]
        read_at, write_at = runs.origin[state] + first, total.origin[state] + first
        _add(1.0, runs.chances, read_at, total.chances, write_at, length)


@compiled
def _counts_received(runs: Runs, moves: CountedMoves) -> tuple[Ints, Ints]:
    """The `low` and `high` of the counts that each state can receive."""
    states = len(moves.bounds) - 1
    low, high = np.full(states, np.iinfo(np.int64).max), np.zeros(states, dtype=np.int64)
    for state in range(states):
        for move in range(moves.bounds[state], moves.bounds[state + 1]):
            source, count = moves.sources[move], moves.counts[move]
            if runs.low[source] < runs.high[source]:
                low[state] = min(low[state], runs.low[source] + count)
                high[state] = max(high[state], runs.high[source] + count)
    return np.minimum(low, high), high


@compiled
def _fill(
    after: Runs,
    first_state: int,
    stop_state: int,
    runs: Runs,
    moves: CountedMoves,
    finish: int,
    negligible: float,
    total: Floats,
) -> None:
    """Work out these states' runs in `after`, and add them to `total`."""
    low, high, origin, chances = after
    # All the work on one state is done together, while its run is in the processor's cache.
    for state in range(first_state, stop_state):
        own = origin[state]
        chances[own + low[state] : own + high[state]] = 0
        for move in range(moves.bounds[state], moves.bounds[state + 1]):
            source = moves.sources[move]
            first, length = runs.low[source], runs.high[source] - runs.low[source]
            read_at, write_at = runs.origin[source] + first, own + first + moves.counts[move]
            _add(moves.chances[move], runs.chances, read_at, chances, write_at, length)
        while low[state] < high[state] and chances[own + low[state]] < negligible:
            low[state] += 1
        while low[state] < high[state] and chances[own + high[state] - 1] < negligible:
            high[state] -= 1
        if state != finish:
            _add(1.0, chances, own + low[state], total, low[state], high[state] - low[state])


@inlined
def _add(
    factor: float, given: Floats, read_at: int, out: Floats, write_at: int, length: int
) -> None:
    """Add `factor` times a stretch of `given` to a stretch of `out`."""
    # Unsigned indices need no test for wraparound, so the loop can be vectorised.
    read, write = np.uintp(read_at), np.uintp(write_at)
    for at in range(np.uintp(length)):
        out[write + at] += factor * given[read + at]
