"""Products of dense arrays of floats."""

import numpy as np

from .array_types import Numbers


def matmul(left: Numbers, right: Numbers) -> Numbers:
    """``left @ right``, without numpy's floating-point warnings.

    On an Apple M4, some releases of numpy report an overflow or a division by zero in a sound
    product (numpy issues 28687 and 29820). A true overflow still shows, as inf in the result.
    """
    with np.errstate(all="ignore"):
        return np.asarray(left @ right)
