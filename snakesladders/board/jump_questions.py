"""Exact answers jump by jump."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .. import limits
from .._util.array_types import Floats
from .._util.frames import frame
from ..errors import MissingValueWarning, warn
from ..markov import visits
from ..markov.summary import mean_count, provenance
from ..markov.what_if import WhatIf
from ..model.move_table import MoveTable
from ..model.one_roll import build_table
from ..rules.jumps import Jumps

if TYPE_CHECKING:
    from .board import Board

_BOTH_INFINITE = "the mean is infinite both with and without the jump"


def jump_stats(self: "Board") -> pd.DataFrame:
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
    rolls = visits.moves_from(self._engines.chain, self.start)
    jumps = self.to_frame()
    columns = {
        "end": jumps["end"].array,
        "kind": jumps["kind"].array,
        "mean_uses": visits.jump_uses(
            self._engines.table, self._engines.chain, rolls.values, self.jumps
        ),
        "effect": _effects_of_own_jumps(self),
    }
    return frame(columns, pd.Index(jumps["start"]), **provenance([rolls]))


def jump_effects(self: "Board") -> pd.DataFrame:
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

    def build(jumps: Jumps) -> MoveTable:
        return build_table(replace(self._engines.rules, jumps=jumps)).wide

    what_if = WhatIf(
        self._engines.table, self._engines.chain, self.jumps, self.rules.chain_jumps, build
    )
    starts, ends, means = what_if.every_jump()
    with np.errstate(invalid="ignore"):
        effects = means - _mean_turns(self)
    if np.isnan(effects).any():
        warn(f"effect is left missing where {_BOTH_INFINITE}", MissingValueWarning)
    index = pd.MultiIndex.from_arrays([starts, ends], names=["start", "end"])
    return frame({"mean_turns": means, "effect": effects}, index)


def _effects_of_own_jumps(self: "Board") -> Floats:
    count = len(self.jumps)
    if count * self._engines.chain.targets.size > limits.SOLVED_MOVES.most:
        why = f"it needs a solve for each of {count:,} jumps; compare a few with replace()"
        effects = np.full(count, np.nan)
    else:
        why = _BOTH_INFINITE
        others = (self.jumps.where(np.arange(count) != at) for at in range(count))
        mean = _mean_turns(self)
        effects = np.array([mean - _mean_turns(self.replace(jumps=rest)) for rest in others])
    if np.isnan(effects).any():
        warn(f"effect is left missing where {why}", MissingValueWarning)
    return effects


def _mean_turns(self: "Board") -> float:
    return float(mean_count(self._engines.chain, "turns", self.start))
