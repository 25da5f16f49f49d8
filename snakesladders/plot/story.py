"""What happened in a game, read back from its rolls."""

from typing import Any

import numpy as np
import pandas as pd

from .._util.arguments import show
from ..board import Board
from ..simulation.replay import COLUMNS

_STAGGER = 0.6


def timed(rolls: Any) -> pd.DataFrame:
    """The rolls, each with its place in a ``streak``, when it ``began``, and its end ``time``."""
    cure = "give a frame from replay, play or shortest_game"
    if not isinstance(rolls, pd.DataFrame):
        raise ValueError(f"rolls is {show(rolls)}; {cure}")
    if lacking := [name for name in COLUMNS if name not in rolls]:
        raise ValueError(f"rolls has no column {lacking[0]!r}; {cure}")
    if rolls.empty:
        raise ValueError("rolls is empty; give a game with at least one roll")
    rolls = rolls[list(COLUMNS)].reset_index(drop=True)
    turns = rolls.groupby(["turn", "player"])["roll"]
    streak = turns.cumcount() + 1
    # Earlier players end their turn a little sooner, so that no jump hides another.
    width = 1 - _STAGGER * (1 - rolls["player"] / rolls["player"].max())
    time = rolls["turn"] - 1 + width * streak / turns.transform("size")
    began = time.groupby(rolls["player"]).shift().fillna(rolls["turn"] - 1)
    return pd.DataFrame({**rolls, "streak": streak, "began": began, "time": time})


def leaps(rolls: pd.DataFrame, board: Board | None) -> pd.DataFrame:
    """Each move that was no roll's own: its ``player``, ``time``, ``start``, ``end``, ``kind``."""
    own = rolls.assign(start=rolls["landed"], end=rolls["to_square"], kind=_kinds(rolls, board))
    captures = rolls.assign(start=rolls["to_square"], end=_next_squares(rolls, board))
    every = pd.concat([own, captures.assign(kind="Captured")], ignore_index=True)
    return every.loc[every["start"] != every["end"], ["player", "time", "start", "end", "kind"]]


def _kinds(rolls: pd.DataFrame, board: Board | None) -> Any:
    """What took each piece on from where it landed, if anything did."""
    jump = np.where(rolls["to_square"] > rolls["landed"], "Ladder", "Snake")
    if board is not None:
        rules = board.rules
        unplayed = (rolls["streak"] == rules.streak_limit) & rolls["roll"].isin(rules.roll_again_on)
        return np.where(unplayed, "Penalty", jump)
    # A roll that is not played lands where it stands. So does a blocked one, which then takes any
    # jump from there; but no jump starts where a roll has been seen to come to rest.
    moved = rolls["landed"] != rolls["from_square"]
    plain = rolls.loc[moved & (rolls["landed"] == rolls["to_square"]), "landed"]
    return np.where(
        moved, jump, np.where(rolls["landed"].isin(plain), "Penalty", "Jump or penalty")
    )


def _next_squares(rolls: pd.DataFrame, board: Board | None) -> "pd.Series[Any]":
    """Where each piece stands when it next rolls, or when the game stops."""
    rests, after = rolls["to_square"], rolls.groupby("player")["from_square"].shift(-1)
    homes = after[after.notna() & (after != rests)].tolist()
    if board is not None and board.rules.capture:
        homes = [board.start]
    if homes:  # No later roll of its own shows that a piece was captured after its last.
        after = after.mask(after.isna() & rests.duplicated(keep="last"), homes[0])
    return after.fillna(rests)
