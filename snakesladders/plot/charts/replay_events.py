"""A replay's frame as steps and events in time, ready to draw. No rule is known here."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..._util.arguments import show
from ..._util.frames import as_pandas
from ...board import Board
from ...rules.players import ONE
from ...simulation.replays.move_frame import COLUMNS

# Patterns for the events that do not move a piece. A turn in prison is not marked as missed too.
_IN_PLACE = ("missed turn$", "in prison", "blocked", "shield used", "shield gained")


def steps_of(
    rolls: Any, board: Board | None, players: int = ONE, starts: Iterable[int] | None = None
) -> pd.DataFrame:
    """A row for each move, and for each piece that a move displaced, indexed by move from 0.

    Each runs from ``began``, when that piece last moved, to ``time``. Both are in turns.
    """
    rolls, cure = as_pandas(rolls), "give a frame from replay, play or shortest_game"
    if not isinstance(rolls, pd.DataFrame):
        raise ValueError(f"rolls is {show(rolls)}; {cure}")
    if lacking := [name for name in COLUMNS if name not in rolls]:
        raise ValueError(f"rolls has no column {lacking[0]!r}; {cure}")
    if rolls.empty:
        raise ValueError("rolls is empty; give a game with at least one roll")
    if not rolls["turn"].is_monotonic_increasing:
        raise ValueError("the turns in rolls are out of order; give one game, as in replays.loc[0]")
    if "event" not in rolls:
        if board is None:
            raise ValueError("rolls has no column 'event'; give the board too, which fills it in")
        rolls = board.play(rolls, players=players, starts=starts)

    steps: pd.DataFrame = rolls.reset_index(drop=True)
    turns = steps.groupby("turn")["turn"]
    steps["time"] = steps["turn"] - 1 + (turns.cumcount() + 1) / turns.transform("size")
    steps["event"] = steps["event"].astype(object).fillna("").astype(str)
    if not is_numeric_dtype(steps["player"]):
        steps["player"] = steps["player"].astype(str)
    if "displaced" in steps:
        steps = pd.concat([steps, _displacements(steps)]).sort_index(kind="stable")
        steps = _joined_up(steps, rolls.attrs.get("starts", ()))
    began = steps.groupby("player")["time"].shift()
    return steps.assign(began=began.mask(began.isna(), steps["turn"] - 1))


def _displacements(moves: pd.DataFrame) -> pd.DataFrame:
    """A step for each displaced piece, which waits on its square and is then sent away."""
    moves = moves[moves["displaced_to"].notna()]
    names = moves["displaced"].astype(str).str.split(",").explode().str.strip()
    # A file may have turned player "2" into 2.0.
    players = names.astype(float).astype(int) if is_numeric_dtype(moves["player"]) else names
    moves = moves.loc[players.index]
    return moves[["turn", "time"]].assign(
        player=players,
        from_square=moves["to_square"],
        landed=moves["to_square"],
        to_square=moves["displaced_to"].astype(int),
        event="",
        rule=moves["event"]
        .str.extract("(capture|swap|bump)", expand=False)
        .fillna("moved by another"),
    )


def _joined_up(steps: pd.DataFrame, starts: Sequence[int]) -> pd.DataFrame:
    """Let each displacement run from where the piece was to where its next move begins.

    A step function can move pieces that it has not met, and each to a square of its own.
    """
    is_move = steps["rule"].isna()
    began_on = steps["player"].map(dict(enumerate(starts, 1))).fillna(steps["from_square"])
    next_move = steps["from_square"].where(is_move).groupby(steps["player"]).shift(-1)
    steps["to_square"] = steps["to_square"].where(is_move | next_move.isna(), next_move)
    before = steps.groupby("player")["to_square"].shift().fillna(began_on)
    for name in "from_square", "landed":
        steps[name] = steps[name].where(is_move, before)
    return steps


def events_of(steps: pd.DataFrame) -> pd.DataFrame:
    """Everything to mark, by move: its ``kind``, and its ``start`` and ``end`` squares."""
    landed, rest, event = steps["landed"], steps["to_square"], steps["event"]
    # A chance or a choice takes the piece from `landed` to `sent`, and a leap on to `rest`.
    sent = steps.get("sent_to", landed).fillna(landed).astype(np.int64)
    fork = event.str.extract("(chance|choice)", expand=False)
    leap = (rest > sent).map({True: "ladder", False: "snake"})
    leap = leap.mask(event.str.contains("moved"), "moved")
    leap = steps.get("rule", leap).fillna(leap).mask(event.str.contains("penalty"), "penalty")
    parts = [
        steps.assign(kind=fork, start=landed, end=sent)[fork.notna()],
        steps.assign(kind=leap, start=sent, end=rest)[(sent != rest) | (leap == "penalty")],
    ]
    for pattern in _IN_PLACE:
        kind = event.str.extract(f"({pattern})", expand=False)
        parts.append(steps.assign(kind=kind, start=rest, end=rest)[kind.notna()])
    return pd.concat(parts)[["player", "time", "kind", "start", "end"]]


def events_with_swings(moves: pd.DataFrame, per_cent: pd.DataFrame) -> pd.DataFrame:
    """The events, each with its player's ``chance`` afterwards, and the ``swing`` in it."""
    # A missed turn changes no odds. Prison does, on the move before the first turn spent there.
    waits = moves["event"].str.contains("in prison")
    enters = moves[waits.groupby(moves["player"]).shift(-1, fill_value=False) & ~waits]
    prison = enters.assign(kind="in prison", start=enters["to_square"], end=enters["to_square"])
    events = events_of(moves).query("kind not in ('missed turn', 'in prison')")
    events = pd.concat([events, prison[events.columns]])
    column = per_cent.columns.get_indexer(pd.Index(events["player"]))
    before, after = (per_cent.to_numpy()[events.index + step, column] for step in (0, 1))
    return events.assign(chance=after, swing=after - before)
