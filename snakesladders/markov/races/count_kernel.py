"""The compiled loop of `own_counts`: moving chances that are split by state and by a count."""

from typing import NamedTuple

import numpy as np

from ..._util.array_types import Floats, Ints
from ..._util.jit import compiled, inlined


class Runs(NamedTuple):
    """For each state, the chances of a run of counts, from `low` up to but not including `high`.

    A piece that has come far has usually counted more, so each state's run is short and its own.
    """

    low: Ints
    high: Ints
    origin: Ints
    """A state's chance of count ``c`` is ``chances[origin + c]``."""
    chances: Floats


class CountedMoves(NamedTuple):
    """Moves that each add to a count. Those to state ``s`` are ``bounds[s]:bounds[s + 1]``."""

    bounds: Ints
    sources: Ints
    counts: Ints
    chances: Floats


@compiled
def move_runs(
    runs: Runs, moves: CountedMoves, finish: int, negligible: float, spare: Floats
) -> tuple[Runs, Floats]:
    """Where these moves take the runs, less the `negligible` ends of each; and their total.

    The total is by count, from 0, over every state but the `finish`. The new chances are written
    into `spare` if it has room, since fresh memory takes longer to touch than the sums do.
    """
    # Find the counts that each state can receive.
    states = len(moves.bounds) - 1
    low, high = np.full(states, np.iinfo(np.int64).max), np.zeros(states, dtype=np.int64)
    for state in range(states):
        for move in range(moves.bounds[state], moves.bounds[state + 1]):
            source, count = moves.sources[move], moves.counts[move]
            if runs.low[source] < runs.high[source]:
                low[state] = min(low[state], runs.low[source] + count)
                high[state] = max(high[state], runs.high[source] + count)
    low = np.minimum(low, high)
    ends = np.cumsum(high - low)
    origin, size, total = ends - high, ends[-1], np.zeros(high.max())
    chances = spare if size <= len(spare) else np.empty(size + size // 8)  # With room to grow.

    # All the work on one state is done together, while its run is in the processor's cache.
    for state in range(states):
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
    return Runs(low, high, origin, chances), total


@inlined
def _add(
    factor: float, given: Floats, read_at: int, out: Floats, write_at: int, length: int
) -> None:
    """Add `factor` times a stretch of `given` to a stretch of `out`."""
    # Unsigned indices need no test for wraparound, so the loop can be vectorised.
    read, write = np.uintp(read_at), np.uintp(write_at)
    for at in range(np.uintp(length)):
        out[write + at] += factor * given[read + at]
