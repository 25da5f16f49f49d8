"""What can happen at all, decided from the graph of moves and never from a float.

A graph here is a table of `targets`: a row per state, listing the states that it can step to.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..jit import Kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SMALL = 5_000  # Moves. Below this a few array passes beat setting up a search.
_LARGE = 1_000_000  # Above this a search waits on the cache at every step.


def sparse_rows(targets: Ints, values: Any) -> "csr_array":
    """A square matrix with `values` at `targets`. Repeats stay apart, and `targets` is shared."""
    from scipy.sparse import csr_array

    states, width = targets.shape
    bounds = np.arange(0, targets.size + 1, width, dtype=targets.dtype)
    data = np.broadcast_to(values, targets.shape).ravel()
    return csr_array((data, targets.ravel(), bounds), shape=(states, states))


def dense_rows(targets: Ints, values: Any, width: int) -> Floats:
    """A matrix of this width with `values` at `targets`, and repeats added up."""
    cells = np.arange(len(targets))[:, None] * width + targets
    flat = np.bincount(cells.ravel(), values.ravel(), len(targets) * width)
    return flat.reshape(-1, width).astype(float, copy=False)


def reachable(targets: Ints, sources: Any) -> Mask:
    """The states that some path from `sources` leads to, themselves included."""
    return _search(sparse_rows(targets, True), np.atleast_1d(sources))


def reaching(targets: Ints, goal: Mask) -> Mask:
    """The states from which some path leads to `goal`, itself included."""
    if targets.size <= _SMALL:
        for _ in range(50):
            wider = goal | goal[targets].any(axis=1)
            if wider.all() or np.array_equal(wider, goal):
                return wider
            goal = wider
    if targets.size >= _LARGE:
        found = goal.copy()
        _sweep_down.compiled(targets, found)
        if 2 * np.count_nonzero(found) > len(found):
            return _search_the_rest(targets, found)
    return _search_back(targets, goal)


@Kernel
def _sweep_down(targets: Ints, found: Mask) -> None:
    """Mark the states that step to a marked one. Most moves go up, so this finds most paths."""
    for _ in range(2):
        for state in range(len(targets) - 1, -1, -1):
            for face in range(targets.shape[1]):
                if found[state]:
                    break
                found[state] = found[targets[state, face]]


def _search_the_rest(targets: Ints, found: Mask) -> Mask:
    """Finish `found`, on a smaller graph where all that it holds is one last state."""
    rest = np.flatnonzero(~found)
    renumbered = np.full(len(targets), len(rest), dtype=np.int32)
    renumbered[rest] = np.arange(len(rest))
    inner = np.pad(renumbered[targets[rest]], [(0, 1), (0, 0)], constant_values=len(rest))
    found[rest] = _search_back(inner, np.arange(len(inner)) == len(rest))[:-1]
    return found


def _search_back(targets: Ints, goal: Mask) -> Mask:
    return _search(sparse_rows(targets, True).T.tocsr(), np.flatnonzero(goal))


def _search(graph: "csr_array", sources: Ints) -> Mask:
    """Breadth-first search from one extra state that steps to every source."""
    from scipy.sparse import csgraph, csr_array

    states = graph.shape[0]
    indices = np.concatenate([graph.indices, sources], dtype=np.int32)
    bounds = np.append(graph.indptr, len(indices)).astype(np.int32)
    ones = np.broadcast_to(1.0, len(indices))  # csgraph wants floats, but never reads them.
    extended = csr_array((ones, indices, bounds), shape=(states + 1, states + 1))
    found = np.zeros(states + 1, dtype=bool)
    found[csgraph.breadth_first_order(extended, states, return_predecessors=False)] = True
    return found[:-1]


def components(targets: Ints) -> Ints:
    """A label for each state, shared by the states that can all reach each other."""
    from scipy.sparse import csgraph

    graph = sparse_rows(targets.copy(), 1.0)
    graph.sum_duplicates()
    return csgraph.connected_components(graph, connection="strong")[1]


def closed_classes(targets: Ints, among: Mask) -> Ints:
    """Number from 1 the components that nothing leaves, within a set that nothing leaves."""
    labels = np.zeros(len(targets), dtype=np.int32)
    if among.any():
        inner = (np.cumsum(among, dtype=np.int32) - 1)[targets[among]]
        component = components(inner)
        leaky = component[(component[inner] != component[:, None]).any(axis=1)]
        labels[among] = np.where(np.isin(component, leaky), 0, component + 1)
    return labels


def shortest_paths(targets: Ints, lengths: Floats, sources: Any) -> tuple[Floats, Ints]:
    """The distance to each state from the nearest source, and the state before it on the way."""
    from scipy.sparse import csgraph

    found = csgraph.dijkstra(
        sparse_rows(targets, lengths), indices=sources, return_predecessors=True, min_only=True
    )
    return found[0], found[1]
