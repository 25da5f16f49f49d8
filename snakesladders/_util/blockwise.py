"""Array work on a table too large for temporaries of its own size."""

from collections.abc import Callable

import numpy as np

from .array_types import Ints, Numbers

_CELLS = 1 << 15  # Temporaries of this size stay in the cache.
_SAMPLE = 10_000  # So many rows tell a share of them to about one part in a hundred.


def over_rows(table: Numbers, compute: Callable[[slice], Numbers]) -> Numbers:
    """Join the results of `compute` on one slice of the table's rows after another."""
    step = max(1, _CELLS // table.shape[1])
    part = compute(slice(0, step))
    joined = np.empty((len(table), *part.shape[1:]), dtype=part.dtype)
    joined[:step] = part
    for first in range(step, len(table), step):
        joined[first : first + step] = compute(slice(first, first + step))
    return joined


def looked_up(values: Numbers, table: Ints) -> Numbers:
    """``values[table]``, without first copying the whole table as 64-bit indices."""
    return over_rows(table, lambda rows: values.take(table[rows]))


def each_looked_up(
    values: dict[str, Numbers], shape: tuple[int, ...], indices: Callable[[slice], Ints]
) -> dict[str, Numbers]:
    """`looked_up` for several arrays, in a table of `indices` made a slice of rows at a time."""
    found = {name: np.empty(shape, dtype=each.dtype) for name, each in values.items()}
    step = max(1, _CELLS // shape[1])
    for first in range(0, shape[0], step):
        rows = slice(first, first + step)
        block = indices(rows).astype(np.intp, copy=False)
        for name, each in values.items():
            # No index is out of range. In its usual mode, `take` would write to a copy of `out`.
            each.take(block, out=found[name][rows], mode="clip")
    return found


def sample_of(rows: int) -> slice:
    """About `_SAMPLE` of so many rows, evenly spaced. An odd step takes odd and even rows alike."""
    step = rows // _SAMPLE
    return slice(None, None, step if step % 2 == 1 else step + 1)
