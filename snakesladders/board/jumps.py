"""Exact answers jump by jump."""

from functools import partial

import numpy as np
import pandas as pd

from .. import limits
from ..arrays import Floats
from ..errors import MissingValueWarning, warn
from ..markov import visits
from ..markov.outcomes import mean_count, provenance
from ..markov.whatif import WhatIf
from ..rules.table import build_table
from .frames import frame
from .layout import Layout

_BOTH_INFINITE = "the mean is infinite both with and without the jump"


class JumpQuestions(Layout):
    """What each jump does to one player's game."""

    def jump_stats(self) -> pd.DataFrame:
        """How often each jump is taken, and what it does to the length of one player's game.

        Returns
        -------
        DataFrame
            Indexed by ``start``, with ``end``, ``kind``, ``mean_uses``, and ``effect``: the mean
            turns with the jump, less the mean turns without it. That needs a solve per jump, so on
            a very large board it is NaN, with a warning, as it is if both means are infinite.

        Examples
        --------
        >>> sl.Board.classic().jump_stats().loc[[28, 87]].round(2)
               end    kind  mean_uses  effect
        start
        28      84  ladder       0.56  -10.35
        87      24   snake       0.48    6.77
        """
        rolls = visits.rolls_from(self._chain, self.start)
        jumps = self.to_frame()
        columns = {
            "end": jumps["end"].array,
            "kind": jumps["kind"].array,
            "mean_uses": visits.jump_uses(self._table, self._chain, rolls.values, self.jumps),
            "effect": self._effects_of_own_jumps(),
        }
        return frame(columns, pd.Index(jumps["start"]), **provenance([rolls]))

    def jump_effects(self) -> pd.DataFrame:
        """What each jump that could be added would do to the length of one player's game.

        Every square without a jump is tried with every end, short of closing a cycle of chained
        jumps. The means agree with solving each board anew to 1e-9, relatively.

        Returns
        -------
        DataFrame
            Indexed by ``start`` and ``end``, with ``mean_turns``, which is ``inf`` if the game may
            then never end, and ``effect``: that mean less this board's. Where both are infinite
            the effect is NaN, with a warning.

        Raises
        ------
        LimitError
            Past 2,000 squares; or past about 180 with a ``streak_limit``, which needs a solve for
            each jump.

        Examples
        --------
        A ladder can lengthen the game, and a snake can shorten it.

        >>> sl.Board.classic(overshoot="exact").jump_effects().loc[[(79, 81), (29, 27)]].round(2)
                   mean_turns  effect
        start end
        79    81        41.95    2.72
        29    27        38.05   -1.18
        """
        fields = {name: getattr(self, name) for name in ("die", "overshoot", "start", "rules")}
        build = partial(build_table, self.size, **fields)
        what_if = WhatIf(self._table, self._chain, self.jumps, self.rules.chain_jumps, build)
        starts, ends, means = what_if.every_jump()
        with np.errstate(invalid="ignore"):
            effects = means - self._mean_turns()
        if np.isnan(effects).any():
            warn(f"effect is left missing where {_BOTH_INFINITE}", MissingValueWarning)
        index = pd.MultiIndex.from_arrays([starts, ends], names=["start", "end"])
        return frame({"mean_turns": means, "effect": effects}, index)

    def _effects_of_own_jumps(self) -> Floats:
        count = len(self.jumps)
        if count * self._chain.targets.size > limits.SOLVED_MOVES.most:
            why = f"it needs a solve for each of {count:,} jumps; compare a few with replace()"
            effects = np.full(count, np.nan)
        else:
            why = _BOTH_INFINITE
            others = (self.jumps.where(np.arange(count) != at) for at in range(count))
            mean = self._mean_turns()
            effects = np.array([mean - self.replace(jumps=rest)._mean_turns() for rest in others])
        if np.isnan(effects).any():
            warn(f"effect is left missing where {why}", MissingValueWarning)
        return effects

    def _mean_turns(self) -> float:
        return float(mean_count(self._chain, "turns", self.start))
