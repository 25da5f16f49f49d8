"""Telling the user, at its outset, that an exact answer will take minutes."""

from dataclasses import dataclass

from .. import limits
from .._util.arguments import counted
from ..errors import LongCallWarning, warn


@dataclass
class LongCall:
    """The warning for one call, which is given at most once."""

    work: float = 0
    """The largest estimate so far, in multiplications."""

    def expect(self, work: float, players: int) -> None:
        """Warn if this much work on a game of so many players will take more than a minute."""
        has_warned = self.work > limits.WORK_PER_MINUTE
        self.work = max(self.work, work)
        if work > limits.WORK_PER_MINUTE and not has_warned:
            minutes = counted(round(work / limits.WORK_PER_MINUTE), "minute")
            warn(
                f"this exact answer will take roughly {minutes}; for a quick estimate, "
                f"use simulate(100_000, players={players})",
                LongCallWarning,
            )
