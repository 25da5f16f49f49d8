"""A coarse board, on which each run of neighbouring squares is one state.

Iteration soon smooths an error that differs from gate to gate, but hardly touches one that is
shared by a whole stretch of the board. The coarse board is small enough to solve for those.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ..arrays import Floats, Ints
from ..rows import over_rows
from .split import Split

_FILL = 10_000_000


class Coarse:
    """A preconditioner for the gates of a `Split`."""

    def __init__(self, split: Split, square: Ints) -> None:
        states, faces = split.targets.shape
        cells = np.flatnonzero(split.targets >= states)
        row, face = np.divmod(cells, faces)
        gate = split.targets.take(cells) - states
        some = np.flatnonzero(gate < len(split.ends))[:: len(gate) // 10_000 | 1]
        spans = abs(square[split.ends[gate[some]]] - square[row[some]])
        width = max(8, int(np.median(spans) if len(spans) else states) // 4)
        while True:
            lump = square // width
            count = int(lump.max()) + 1
            beyond = np.append(lump[split.ends], np.int32(count))
            entering = _matrix(split.chances[face], lump[row], gate, (count, len(beyond)))
            leading = _matrix(1.0, np.arange(len(beyond)), beyond, (len(beyond), count + 1))
            moves = _near_moves(split, lump, count) + entering @ leading
            # Fill lies within the envelope, and shrinks with the square of the width.
            excess = _envelope(moves[:, :-1]) / _FILL
            if excess <= 1:
                break
            width = int(width * 1.2 * np.sqrt(excess))
        self._entering, self._beyond = entering[:, :-1], beyond[:-1].astype(np.intp)
        self._factors = _factorised(moves)

    def corrected(self, gates: Floats, back: bool) -> Floats:
        """A residual on the gates, plus all that would follow from it on the coarse board."""
        if back:
            mass = np.bincount(self._beyond, gates, self._entering.shape[0])
            later = self._entering.T @ self._factors.solve(mass, "T")
        else:
            later = self._factors.solve(self._entering @ gates).take(self._beyond)
        later += gates
        return np.asarray(later)


def _matrix(values: Any, rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csc_array:
    return sparse.csc_array((np.broadcast_to(values, rows.shape), (rows, columns)), shape=shape)


def _near_moves(split: Split, lump: Ints, count: int) -> sparse.csc_array:
    """The chances of the near moves from one lump to another, with a column for the way out."""
    targets = split.targets

    def crossing(rows: slice) -> Ints:
        elsewhere = lump.take(targets[rows], mode="clip") != lump[rows, None]
        return np.asarray(elsewhere & (targets[rows] < len(lump)))

    row, face = np.divmod(np.flatnonzero(over_rows(targets, crossing)), targets.shape[1])
    return _matrix(split.chances[face], lump[row], lump[targets[row, face]], (count, count + 1))


def _envelope(moves: sparse.csc_array) -> float:
    lower, upper = moves.nonzero()
    reach = np.zeros(moves.shape[0], dtype=lower.dtype)
    np.maximum.at(reach, np.minimum(lower, upper), abs(lower - upper))
    return float(reach.sum(dtype=float))


def _factorised(moves: sparse.csc_array) -> Any:
    moves = moves - sparse.diags_array(moves.diagonal(), shape=moves.shape)
    leaving = moves.sum(axis=1)
    # The slight excess keeps the matrix regular when rounding swallows the way out.
    matrix = sparse.diags_array(leaving * (1 + 1e-14) + (leaving == 0)) - moves[:, :-1]
    return splu(sparse.csc_array(matrix), permc_spec="NATURAL")
