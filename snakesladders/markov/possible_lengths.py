"""Which lengths a game can have at all, from the graph alone."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from .. import limits
from .._util import graph
from .._util.array_types import Floats, Ints, Mask
from .chain import Chain

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_COST_OF_A_MOVE = 5  # Following one move from a frontier, in operations.
_STATES_PER_OPERATION = 4  # Clearing and reading the masks of all the states is cheaper.


def shortest_game(chain: Chain, start: int) -> list[int]:
    """The outcomes of a game with the fewest turns, and among those the fewest rolls.

    Ties are broken from the finish backward: by the highest state from which a move can be made,
    and then by the first outcome.
    """
    lengths = _move_lengths(chain)
    distance = _distances(_shortest_moves(chain), start)
    if distance[chain.finish] == np.inf:
        return []
    nearer = np.flatnonzero(distance < distance[chain.finish])
    came_from = np.full(len(chain), -1)
    for outcome in range(len(chain.weights)):
        targets = chain.targets[nearer, outcome]
        on_a_path = distance[nearer] + lengths[nearer, outcome] == distance.take(targets)
        np.maximum.at(came_from, targets[on_a_path], nearer[on_a_path])
    backward = [chain.finish]
    while backward[-1] != start:
        backward.append(came_from.item(backward[-1]))
    path = np.flip(backward)
    before, after = path[:-1], path[1:, None]
    is_shortest = distance[before, None] + lengths[before] == distance[after]
    return list(((chain.targets[before] == after) & is_shortest).argmax(axis=1).tolist())


def fewest_turns(chain: Chain) -> Floats:
    """The length of the shortest game from each state."""
    backward = _shortest_moves(chain).T.tocsr()
    return np.floor(_distances(backward, chain.finish) / len(chain))


def _distances(moves: "csr_array", start: int) -> Floats:
    """In a sparse matrix of lengths, the distance from `start` to each state."""
    from scipy.sparse.csgraph import dijkstra

    return np.asarray(dijkstra(moves, indices=[start], min_only=True))


def _move_lengths(chain: Chain) -> Ints:
    """A length for each move: 1 for a roll, and for a turn more than any path's rolls add to."""
    return np.asarray(chain.counts["turns"] * np.int64(len(chain)) + chain.counts["rolls"])


def _shortest_moves(chain: Chain) -> "csr_array":
    """A sparse matrix with the length of the shortest move from each state to each other."""
    from scipy.sparse import csr_array

    # Each row is sorted by target and then by length, so a target's first move is its shortest.
    span = len(chain) + 2  # More than any length.
    keys = np.sort(chain.targets * np.int64(span) + _move_lengths(chain), axis=1)
    targets, lengths = np.divmod(keys, span)
    is_first = np.ones(targets.shape, dtype=bool)
    is_first[:, 1:] = targets[:, 1:] != targets[:, :-1]
    bounds = np.append(0, is_first.sum(axis=1).cumsum()).astype(np.int32)
    entries = lengths[is_first].astype(float), targets[is_first].astype(np.int32), bounds
    return csr_array(entries, shape=(len(chain), len(chain)))


def longest_game(chain: Chain, start: int, count: str = "turns") -> float:
    """The most turns, or the most rolls, that a finished game can have."""
    useful = graph.reachable(chain.targets, start) & chain.live & ~chain.mask(chain.finish)
    component = graph.components(chain.targets)
    circling = component[chain.targets[useful]] == component[useful, None]
    if not useful.any() or (circling & chain.counts[count][useful]).any():
        return np.inf
    return sum(1 for _ in _frontiers(chain, start, count))


def possible_turns(chain: Chain, start: int, max_turns: int) -> Mask:
    """Whether a game can end on each turn from 1 to `max_turns`."""
    possible = np.zeros(max_turns, dtype=bool)
    if max_turns < fewest_turns(chain)[start]:
        return possible
    # Once a frontier comes again, all that follows repeats. Brent's method finds such a cycle by
    # comparing each frontier with a marked one, and moving the mark at doubling intervals.
    marked: Ints = np.empty(0, dtype=np.int32)
    mark = 0
    for turn, frontier in enumerate(islice(_frontiers(chain, start, "turns"), max_turns)):
        if np.array_equal(frontier, marked):
            cycle = possible[mark:turn]
            possible[turn:] = np.tile(cycle, max_turns // len(cycle))[: max_turns - turn]
            break
        possible[turn] = chain.finish in frontier
        if turn >= 2 * mark:
            marked, mark = frontier, turn
    return possible


def _frontiers(chain: Chain, start: int, count: str) -> Iterator[Ints]:
    """The live states on which each turn, or each roll, can end, for as long as there are any."""
    frontier: Ints = np.array([start])
    work, is_counted = 0, chain.counts[count]
    what = f"following every game on {len(chain):,} states"
    while True:
        rolling = frontier[frontier != chain.finish]
        seen, ended = chain.mask(rolling), chain.mask([])
        while len(rolling):
            targets, ends = chain.targets[rolling], is_counted[rolling]
            ended[targets[ends]] = True
            rolling = np.unique(targets[~ends & ~seen[targets]])
            seen[rolling] = True
            work += _COST_OF_A_MOVE * targets.size + len(chain) // _STATES_PER_OPERATION
        frontier = np.flatnonzero(ended & chain.live)
        if not len(frontier):
            return
        limits.PATH_WORK.check(work, what, "ask about fewer turns")
        yield frontier
