"""The what-ifs that are asked: jumps to add to a board, or to take from it, one at a time."""

from typing import NamedTuple

import numpy as np

from ..._util.array_types import Ints, Mask
from ...rules.jumps import Jumps


class Changes(NamedTuple):
    """Each change is a jump that replaces any on its start. An end equal to its start is none."""

    starts: Ints
    """In increasing order."""
    ends: Ints
    """A row for each start."""
    wanted: Mask
    """Shaped as `ends`: the entries that are asked about. The others only fill up the rows."""

    @classmethod
    def removing(cls, jumps: Jumps) -> "Changes":
        """Each of these jumps taken away."""
        return cls(jumps.starts, jumps.starts[:, None], np.ones((len(jumps), 1), dtype=bool))


def changed_jumps(jumps: Jumps, starts: Ints, ends: Ints) -> Jumps:
    """The jumps, with all these changes made."""
    kept, is_jump = jumps.where(~np.isin(jumps.starts, starts)), starts != ends
    return Jumps(np.append(kept.starts, starts[is_jump]), np.append(kept.ends, ends[is_jump]))
