"""A coarse board, on which each run of neighbouring squares is one state.

Iteration soon smooths an error that differs from gate to gate, but hardly touches one that is
shared by a whole stretch of the board. The coarse board is small enough to solve for those.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from .._util.array_types import Floats, Ints, Mask
from .._util.blockwise import over_rows, sample_of
from .splitting import Split

_FILL = 10_000_000  # Numbers in the factors. More would cost more than a solve of the near moves.


class Coarse:
    """A preconditioner for the gates of a `Split`. A *lump* is one state of the coarse board."""

    def __init__(self, split: Split, square: Ints) -> None:
        states, faces = split.targets.shape
        cells = np.flatnonzero(split.targets >= states)
        (row, face), gate = np.divmod(cells, faces), split.targets.take(cells) - states
        width = max(8, _typical_span(split.ends, square, row, gate) // 4)
        while True:
            lump = square // width
            lumps, gates = int(lump.max()) + 1, len(split.ends) + 1
            end_lump = np.append(lump[split.ends], np.int32(lumps))
            into_gates = _matrix(split.chances[face], lump[row], gate, (lumps, gates))
            out_of_gates = _matrix(1.0, np.arange(gates), end_lump, (gates, lumps + 1))
            moves = _near_moves(split, lump, lumps) + into_gates @ out_of_gates
            # Fill lies within the envelope, and shrinks with the square of the width.
            excess = _envelope(moves[:, :-1]) / _FILL
            if excess <= 1:
                break
            width = int(width * 1.2 * np.sqrt(excess))
        self._into_gates, self._end_lump = into_gates[:, :-1], end_lump[:-1].astype(np.intp)
        self._factors = _factorised(moves)

    def corrected(self, gates: Floats, back: bool) -> Floats:
        """A residual on the gates, plus all that would follow from it on the coarse board."""
        if back:
            mass = np.bincount(self._end_lump, gates, self._into_gates.shape[0])
            later = self._into_gates.T @ self._factors.solve(mass, "T")
        else:
            later = self._factors.solve(self._into_gates @ gates).take(self._end_lump)
        later += gates
        return np.asarray(later)


def _typical_span(ends: Ints, square: Ints, row: Ints, gate: Ints) -> int:
    """The median length of the moves from these rows through these gates, but for the way out."""
    far = np.flatnonzero(gate < len(ends))
    far = far[sample_of(len(far))]
    spans = abs(square[ends[gate[far]]] - square[row[far]])
    return int(np.median(spans)) if len(spans) else len(square)


def _matrix(values: Any, rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csc_array:
    return sparse.csc_array((np.broadcast_to(values, rows.shape), (rows, columns)), shape=shape)


def _near_moves(split: Split, lump: Ints, lumps: int) -> sparse.csc_array:
    """The chances of the near moves from one lump to another, with a column for the way out."""
    targets = split.targets

    def crossing(rows: slice) -> Mask:
        elsewhere = lump.take(targets[rows], mode="clip") != lump[rows, None]
        return np.asarray(elsewhere & (targets[rows] < len(lump)))

    row, face = np.divmod(np.flatnonzero(over_rows(targets, crossing)), targets.shape[1])
    return _matrix(split.chances[face], lump[row], lump[targets[row, face]], (lumps, lumps + 1))


def _envelope(moves: sparse.csc_array) -> float:
    rows, columns = moves.nonzero()
    reach = np.zeros(moves.shape[0], dtype=rows.dtype)
    np.maximum.at(reach, np.minimum(rows, columns), abs(rows - columns))
    return float(reach.sum(dtype=float))


def _factorised(moves: sparse.csc_array) -> Any:
    moves = moves - sparse.diags_array(moves.diagonal(), shape=moves.shape)
    leaving = moves.sum(axis=1)
    # The slight excess keeps the matrix regular when rounding swallows the way out.
    matrix = sparse.diags_array(leaving * (1 + 1e-14) + (leaving == 0)) - moves[:, :-1]
    return splu(sparse.csc_array(matrix), permc_spec="NATURAL")
