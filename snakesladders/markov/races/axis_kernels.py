"""The compiled loops of `axis_step`.

The chances of all the positions are far too many for the processor's cache. So the loops take a
*tile* of placings at a time, and do all their work on it before they go on to the next.
"""

from typing import NamedTuple

import numpy as np

from ..._util.array_types import Floats, Ints, Numbers
from ..._util.jit import compiled, inlined


class Tiles(NamedTuple):
    """The tiles from `first` up to `stop`."""

    first: int
    stop: int
    width: int
    """The placings in each. Given a constant, LLVM transposes with slow gather instructions."""


class ByTile(NamedTuple):
    """Some positions. Those of tile ``t`` are ``positions[bounds[t]:bounds[t + 1]]``."""

    bounds: Ints
    positions: Ints


class Matrix(NamedTuple):
    """A sparse matrix by rows, each padded with zeros to a multiple of three entries."""

    bounds: Ints
    columns: Ints
    values: Floats


def matrix(rows: Numbers, columns: Numbers, values: Numbers, height: int) -> Matrix:
    """The matrix with these entries. Those in one place are added up."""
    (rows, columns), cell = np.unique([rows, columns], axis=1, return_inverse=True)
    threes = np.ceil(np.bincount(rows, minlength=height) / 3).astype(np.intp)
    bounds = np.append(0, np.cumsum(3 * threes))
    place_in_row = np.arange(len(rows)) - rows.searchsorted(rows)
    slots = bounds[rows] + place_in_row
    padded = np.zeros(bounds[-1], dtype=np.intp)
    padded[slots] = columns
    summed = np.bincount(slots[cell.ravel()], values, bounds[-1])
    return Matrix(bounds, padded, summed.astype(float))


@compiled
def forward(
    own: Matrix, mass: Floats, out: Floats, sums: Floats, tiles: Tiles,
    crowded: ByTile, listed_bounds: Ints, listed: tuple[Ints, Ints, Ints], chances: Floats,
) -> None:  # fmt: skip
    """Write ``(own @ mass).T`` into `out` for these tiles, and correct it.

    The product's last rows are added up instead, into a row of `sums` for each tile. The `crowded`
    entries are cleared, and the `listed` moves are added. Those too are in order of tile.
    """
    sources, targets, moves = listed
    waiting, flat_mass, flat_out = out.shape[1], mass.reshape(-1), out.reshape(-1)
    product = np.empty((len(own.bounds) - 1, tiles.width))
    for tile in range(tiles.first, tiles.stop):
        begin, end = tile * tiles.width, min((tile + 1) * tiles.width, len(out))
        _multiply(own, mass, begin, product, 0, end - begin)
        for at in range(end - begin):
            for state in range(waiting):
                out[begin + at, state] = product[state, at]
        for row in range(waiting, len(product)):
            sums[tile, row - waiting] = product[row, : end - begin].sum()
        for at in range(crowded.bounds[tile], crowded.bounds[tile + 1]):
            flat_out[crowded.positions[at]] = 0
        for at in range(listed_bounds[tile], listed_bounds[tile + 1]):
            flat_out[targets[at]] += chances[moves[at]] * flat_mass[sources[at]]


@compiled
def backward(
    own: Matrix, values: Floats, at_the_finish: float, out: Floats, tiles: Tiles, crowded: ByTile
) -> None:
    """Write ``own @ values.T`` into `out` for these tiles, taking the `crowded` values as 0.

    The finish follows the last column of `values`.
    """
    waiting = values.shape[1]
    transposed = np.full((waiting + 1, tiles.width), at_the_finish)
    for tile in range(tiles.first, tiles.stop):
        begin, end = tile * tiles.width, min((tile + 1) * tiles.width, len(values))
        for at in range(end - begin):
            for state in range(waiting):
                transposed[state, at] = values[begin + at, state]
        for at in range(crowded.bounds[tile], crowded.bounds[tile + 1]):
            placing, state = divmod(crowded.positions[at], waiting)
            transposed[state, placing - begin] = 0
        _multiply(own, transposed, 0, out, begin, end - begin)


@compiled
def add_moves(
    given: Floats, read_at: Ints, moves: Ints, chances: Floats, out: Floats, write_at: Ints
) -> None:
    """For each of the `moves`, add its chance times an entry of `given` to an entry of `out`."""
    for at in range(len(moves)):
        out[write_at[at]] += chances[moves[at]] * given[read_at[at]]


@inlined
def _multiply(
    own: Matrix, given: Floats, read_at: int, out: Floats, write_at: int, width: int
) -> None:
    """``out = own @ given`` for `width` columns, which begin at `read_at` and at `write_at`."""
    bounds, columns, values = own
    # Unsigned indices need no test for wraparound, so the inner loop can be vectorised.
    read, write, across = np.uintp(read_at), np.uintp(write_at), np.uintp(width)
    for row in range(len(out)):
        for at in range(across):
            out[row, write + at] = 0
        for entry in range(bounds[row], bounds[row + 1], 3):  # Three a pass, to store less.
            a, b, c = values[entry], values[entry + 1], values[entry + 2]
            i, j, k = columns[entry], columns[entry + 1], columns[entry + 2]
            for at in range(across):
                x = read + at
                out[row, write + at] += a * given[i, x] + b * given[j, x] + c * given[k, x]
