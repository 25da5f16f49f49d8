"""What can happen at all, decided from the graph of moves and never from a float.

A graph here is a table of `targets`: a row per state, listing the states that it can step to.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from .array_types import Floats, Ints, Mask

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SMALL = 5_000  # With so few moves, passes over the whole table beat setting up a search.
_MOST_PASSES = 50  # Each goes one step further. Along a longer path, the search is quicker.


def sparse_rows(targets: Ints, values: Any) -> "csr_array":
    """A square matrix with `values` at `targets`. Repeats stay apart, and `targets` is shared."""
    from scipy.sparse import csr_array

    states, width = targets.shape
    bounds = np.arange(0, targets.size + 1, width, dtype=targets.dtype)
    data = np.broadcast_to(values, targets.shape).ravel()
    return csr_array((data, targets.ravel(), bounds), shape=(states, states))


def matrix_of(targets: Ints, values: Any) -> "csr_array":
    """`sparse_rows` in canonical form, without zeros, and sharing no memory with `targets`."""
    matrix = sparse_rows(targets, values).copy()
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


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
        for _ in range(_MOST_PASSES):
            wider = goal | goal[targets].any(axis=1)
            if wider.all() or np.array_equal(wider, goal):
                return wider
            goal = wider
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


def next_steps(targets: Ints, goal: int) -> Ints:
    """For each state, the next on a shortest path to `goal`; negative if there is none."""
    from scipy.sparse import csgraph

    return csgraph.breadth_first_order(sparse_rows(targets, 1.0).T.tocsr(), goal)[1]


def components(targets: Ints) -> Ints:
    """A label for each state, shared by the states that can all reach each other."""
    from scipy.sparse import csgraph

    return csgraph.connected_components(matrix_of(targets, 1.0), connection="strong")[1]


def closed_classes(targets: Ints, among: Mask) -> Ints:
    """Number from 1 the components that nothing leaves, within a set that nothing leaves."""
    labels = np.zeros(len(targets), dtype=np.int32)
    if among.any():
        inner = (np.cumsum(among, dtype=np.int32) - 1)[targets[among]]
        component = components(inner)
        leaky = component[(component[inner] != component[:, None]).any(axis=1)]
        labels[among] = np.where(np.isin(component, leaky), 0, component + 1)
    return labels
